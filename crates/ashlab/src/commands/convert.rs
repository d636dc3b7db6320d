//! `ashlab convert`: writes a pattern in another format.

use std::path::PathBuf;

use super::picture_style::{PictureStyle, set_view};
use super::start_flags::{self, StartFlags};
use crate::{Result, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab convert old.lif new.rle
  ashlab convert xq4_153 glider.svg
  ashlab convert gosper-gun gun.gif --theme light
  ashlab convert acorn.rle acorn.html

To size a picture, use `ashlab run SOURCE -g 0 -o FILE`.")]
pub(crate) struct Args {
    /// A pattern file, - for standard input, a name from `ashlab patterns`, or an apgcode
    source: PathBuf,
    /// The file to write: .rle, .mc, .cells (each perhaps with .gz), .png, .svg, .html (a page that plays it), .gif (if
    /// it repeats) or any other of `run` that holds one generation; - prints RLE
    #[arg(required_unless_present = "output")]
    file: Option<PathBuf>,
    /// The same as FILE
    #[arg(short, long, value_name = "FILE", conflicts_with = "file")]
    output: Option<PathBuf>,
    /// The cells to keep or show: the top-left one, then width and height; or all [default: all, but a picture leaves out
    /// spaceships that have escaped far]
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true, help_heading = "Output")]
    view: Option<String>,
    #[command(flatten)]
    style: PictureStyle,
    #[command(flatten)]
    start: StartFlags,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let file = args.file.as_ref().or(args.output.as_ref()).ok_or("there is no file to write")?;
    let mut options = args.style.options(std::slice::from_ref(file))?;
    set_view(&mut options, &args.view)?;
    let pattern = args.start.pattern(Some(&args.source), &Default::default(), &Default::default())?;
    let warnings = if start_flags::is_standard_stream(file) {
        let pattern = options.view.iter().try_fold(pattern, |pattern, view| pattern.within(view))?;
        console::stream(|out| pattern.write_rle(out))?;
        pattern.warnings().to_vec()
    } else {
        ashlab_core::remove_leftovers(file);
        ashlab_core::save_pattern(&pattern, file, &options, &Default::default())?
    };
    console::warn(&warnings);
    Ok(())
}
