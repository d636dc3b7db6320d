//! `ashlab reproduce`: repeats a published study, and writes a report.

use std::path::PathBuf;

use ashlab_core::json::StudyJson;
use ashlab_core::{Depth, Study};

use super::progress::with_progress;
use super::run_options::settings;
use crate::wording::Flags;
use crate::{Result, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab reproduce p2life -o p2life-report
  ashlab reproduce asynchronous --quick")]
pub(crate) struct Args {
    /// p2life, p2life-objects, life, asynchronous, sir, sis, predator-prey, forest-fire or strategies
    name: String,
    /// The folder for report.html, the plots and their data; an interrupted study resumes from it [default:
    /// NAME-report]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Take seconds rather than minutes, with wide intervals
    #[arg(long, conflicts_with = "thorough")]
    quick: bool,
    /// Take some ten times as long, with narrow intervals
    #[arg(long)]
    thorough: bool,
    /// Fix the seeds of all runs [default: that of the work to resume, or drawn and reported]
    #[arg(long, value_name = "N")]
    seed: Option<String>,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let (study, mut settings): (Study, _) = (args.name.parse()?, settings(&args.seed, None, &args.threads)?);
    let depth = match (args.quick, args.thorough) {
        (true, _) => Depth::Quick,
        (_, true) => Depth::Thorough,
        _ => Depth::Normal,
    };
    let folder = args.output.clone().unwrap_or_else(|| format!("{study}-report").into());
    let is_new = !folder.exists();
    let outcome = with_progress(None, 1000, |control| {
        let mut scheduler = Study::prepare(&folder)?;
        settings.seed = scheduler.choose_seed(settings.seed, args.seed.is_some())?;
        study.run(depth, &folder, &settings, &Flags, &mut scheduler, control).inspect(|_| scheduler.finish())
    });
    // This removes only an empty folder.
    let (report, interruption) = outcome.inspect_err(|_| _ = is_new.then(|| std::fs::remove_dir(&folder)))?;
    console::print(&if args.json {
        interruption.json(StudyJson::new(study, &report, settings.seed))
    } else {
        let is_open = report.verdicts.iter().any(|verdict| verdict.published.is_some() && verdict.agrees.is_none());
        let advice = match depth {
            Depth::Quick if is_open => "Without --quick, the intervals are narrower.\n",
            Depth::Normal if is_open => "With --thorough, the intervals are narrower.\n",
            _ => "",
        };
        let (table, page) = (console::table(&report.table(), &[]), report.files[0].display());
        format!("{}\n\n{table}{advice}\nseed        {}\nreport      {page}\n", report.conclusion, settings.seed)
    })
}
