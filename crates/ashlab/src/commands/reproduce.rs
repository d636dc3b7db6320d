//! `ashlab reproduce`.

use std::path::PathBuf;
use std::process::ExitCode;

use ashlab_core::{Depth, Study, Verdict};
use serde_json::json;

use super::options::settings;
use super::watching::watched;
use crate::wording::Flags;
use crate::{Failure, console};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ashlab reproduce p2life -o p2life-report\n  ashlab reproduce asynchronous --quick"
)]
pub(crate) struct Args {
    /// p2life, life, asynchronous, sir, sis, predator-prey or forest-fire
    name: String,
    /// The folder for report.html, the plots and their data [default: NAME-report]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Take seconds rather than minutes, with wide intervals
    #[arg(long, conflicts_with = "thorough")]
    quick: bool,
    /// Take some ten times as long, with narrow intervals
    #[arg(long)]
    thorough: bool,
    /// Fix the seeds of all runs [default: drawn, and reported]
    #[arg(long, value_name = "N")]
    seed: Option<String>,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn main(args: &Args) -> Result<ExitCode, Failure> {
    let (study, settings): (Study, _) = (args.name.parse()?, settings(&args.seed, None, &args.threads)?);
    let depth = if args.quick {
        Depth::Quick
    } else if args.thorough {
        Depth::Thorough
    } else {
        Depth::Usual
    };
    let folder = args.output.clone().unwrap_or_else(|| format!("{study}-report").into());
    let is_new = !folder.exists();
    let (report, ending) = watched(None, 1000, |control| study.run(depth, &folder, &settings, &Flags, control))
        // That removes only a folder with nothing in it.
        .inspect_err(|_| _ = is_new.then(|| std::fs::remove_dir(&folder)))?;
    let verdict = |Verdict { quantity, published, ours, agrees, words, .. }: &Verdict| json!({ "quantity": quantity, "published": published, "value": ours.mean, "interval": ours.interval, "agrees": agrees, "verdict": words });
    console::print(&if args.json {
        let (verdicts, files): (Vec<_>, Vec<_>) = (
            report.verdicts.iter().map(verdict).collect(),
            report.files.iter().map(|file| file.to_string_lossy()).collect(),
        );
        ending.json(json!({ "study": study.to_string(), "seed": settings.seed, "conclusion": report.conclusion, "results": verdicts, "files": files })
        )
    } else {
        let is_open = report.verdicts.iter().any(|verdict| verdict.published.is_some() && verdict.agrees.is_none());
        let advice = match depth {
            Depth::Quick if is_open => "Without --quick, the intervals are narrower.\n",
            Depth::Usual if is_open => "With --thorough, the intervals are narrower.\n",
            _ => "",
        };
        format!(
            "{}\n\n{}{advice}\nseed        {}\nreport      {}\n",
            report.conclusion,
            console::table(&report.table(), &[]),
            settings.seed,
            report.files[0].display()
        )
    })?;
    Ok(ExitCode::SUCCESS)
}
