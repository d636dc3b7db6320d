//! `ashlab compose`: puts patterns together, crops the result, or runs it backward.

use std::path::PathBuf;

use ashlab_core::{Inquiry, Region};

use super::parse_values::{count, read};
use super::picture_style::PictureStyle;
use super::placed_sources::PlacedSources;
use super::progress::with_progress;
use crate::{Result, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab compose gosper-gun eater@40,27 -o eaten.rle
  ashlab compose glider@0,0,stream=5x30 block@30,27,gen=1
  ashlab compose pentadecathlon-synthesis --rewind 40 -o earlier.rle
  ashlab compose giant.mc --crop -500,-500,1000,1000 -o middle.rle")]
pub(crate) struct Args {
    /// A file, a name from `ashlab patterns` or an apgcode. After an @ come X,Y for its top-left corner, and any of
    /// clockwise, anticlockwise, half, flip-x, flip-y, gen=N (run it; negative is backward) and stream=COUNTxDELAY
    #[arg(required = true, value_name = "SOURCE[@PLACE]")]
    sources: Vec<String>,
    /// Keep only these cells: the top-left one, then width and height
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true)]
    crop: Option<String>,
    /// Then run its spaceships and oscillators backward by N generations
    #[arg(long, value_name = "N")]
    rewind: Option<String>,
    /// A file to write, in any format of `ashlab convert`; may be repeated [default: print RLE]
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    style: PictureStyle,
    #[command(flatten)]
    start: PlacedSources,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let (picture, options) = (args.style.options(&args.output)?, args.start.options(args.sources.first())?);
    let (crop, rewind) = (read("--crop", &args.crop, str::parse::<Region>)?, read("--rewind", &args.rewind, count)?);
    let parts = args.sources.iter().map(|text| PlacedSources::load(text, &options)).collect::<Result<Vec<_>>>()?;
    let (pattern, _) = with_progress(None, 0, |control| {
        let whole = Inquiry::default().compose(&parts, control)?;
        let mut cropped = crop.iter().try_fold(whole.clone(), |whole, region| whole.within(region))?;
        if cropped.population() != whole.population() {
            cropped.notes = Default::default();
        }
        rewind
            .iter()
            .try_fold(cropped, |cropped, &generations| Inquiry::default().rewind(&cropped, generations, control))
    })?;
    if crop.is_some() && pattern.bounds().is_none() {
        console::warn(&["--crop leaves no live cell".into()]);
    }
    if args.output.is_empty() {
        return console::stream(|out| pattern.write_rle(out));
    }
    for file in &args.output {
        console::warn(&ashlab_core::save_pattern(&pattern, file, &picture, &Default::default())?);
    }
    Ok(())
}
