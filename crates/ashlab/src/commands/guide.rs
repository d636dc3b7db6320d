//! `ashlab guide`: writes the lessons, or a page on one rule, as a PDF.

use std::path::PathBuf;

use ashlab_core::Files;
use ashlab_lab::lessons::Course;

use super::start_flags::RuleFolders;
use crate::{Failure, Result, console, guide};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ashlab guide -o rules.pdf\n  ashlab guide --rule HighLife -o highlife.pdf")]
pub(crate) struct Args {
    /// The PDF file to write
    #[arg(short, long, value_name = "FILE", default_value = "guide.pdf")]
    output: PathBuf,
    /// Write one page on this rule instead: a notation, a name, a model, or a .rule or .toml file
    #[arg(short, long, value_name = "R")]
    rule: Option<String>,
    #[command(flatten)]
    rules: RuleFolders,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    Files::default().check_output(&args.output, &[".pdf"])?;
    let options = args.rules.options(args.rule.as_ref(), None)?;
    let pdf = match args.rule {
        Some(_) => guide::rule_sheet(&options),
        None => Course::load().and_then(|course| guide::book(&course)),
    };
    let pdf = pdf.map_err(|error| error as Failure)?;
    Files::default().write(&args.output, |out| out.write_all(&pdf))?;
    console::print(&format!("wrote {}\n", args.output.display()))
}
