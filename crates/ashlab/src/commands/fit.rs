//! `ashlab fit`: searches for the parameters with which a model matches observed data.

use std::path::{Path, PathBuf};

use ashlab_core::json::FitJson;
use ashlab_core::{Fit, FitReport, Plot, Score, name_and_file};

use super::parse_values::{count, expecting, read};
use super::progress::with_progress;
use super::run_options::{SoupOptions, Speed};
use super::start_flags::StartFlags;
use crate::wording::in_flag;
use crate::{Result, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab fit --rule sir --vary infection=0.05:0.5 --vary recovery=0.02:0.3 --observed infected=cases.csv --plot fit.svg
  ashlab fit --rule city --field urban=1990.png --vary spread --vary dispersion=0:30 --map 2020.png -g 30")]
#[command(group = clap::ArgGroup::new("data").required(true).args(["observed", "map"]))]
pub(crate) struct Args {
    /// The start, as for `run` [default: the model's own]
    source: Option<PathBuf>,
    /// NAME=FROM:TO, or NAME for a parameter's whole range, or values as for `sweep`; may be repeated
    #[arg(long, value_name = "NAME=RANGE", required = true)]
    vary: Vec<String>,
    /// Match the model's series NAME to the column of that name in a CSV file, or to NAME=FILE:COLUMN; may be repeated
    #[arg(long, value_name = "NAME=FILE")]
    observed: Vec<String>,
    /// Match a map that is above 0 where cells are alive, or in these states, after -g generations
    #[arg(long, value_name = "[STATES=]FILE", requires = "generations")]
    map: Option<String>,
    /// The generations from the start to the map
    #[arg(short, long, value_name = "N", conflicts_with = "observed", allow_negative_numbers = true)]
    generations: Option<String>,
    /// The share of a series, at its end, that is kept to test the fit [default: 0.3]
    #[arg(long, value_name = "SHARE", conflicts_with = "map")]
    hold_out: Option<String>,
    /// Runs of each candidate [default: 8]
    #[arg(long, value_name = "N")]
    runs: Option<String>,
    #[command(flatten)]
    soup: SoupOptions,
    #[command(flatten)]
    start: StartFlags,
    /// Fix the seeds of all runs [default: drawn, and reported]
    #[arg(long, value_name = "N", help_heading = "Start")]
    seed: Option<String>,
    /// Draw the data beside the best model, as .svg or .png
    #[arg(long, short = 'o', visible_alias = "output", value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    speed: Speed,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let (settings, mut fit) = (args.speed.settings(&args.seed, None)?, Fit::default());
    fit.setup = args.start.setup(args.source.as_deref(), &args.soup, &args.generations, 0, &settings)?;
    let observed =
        args.observed.iter().map(|value| name_and_file(value).map(|(name, file)| (name.into(), file.into())));
    fit.series = observed.collect::<Result<_, _>>().map_err(in_flag("--observed"))?;
    fit.varied.clone_from(&args.vary);
    if let Some(map) = &args.map {
        // An `=` after a colon is one of the map's choices.
        let parts = map.split_once('=').filter(|(states, _)| !states.contains(':') && !Path::new(map).exists());
        let (states, file) = parts.unwrap_or(("", map));
        fit.map = Some((states.into(), file.into()));
    }
    fit.held_out = read("--hold-out", &args.hold_out, expecting("a number between 0 and 1"))?.unwrap_or(fit.held_out);
    fit.runs = read("--runs", &args.runs, count)?.unwrap_or(fit.runs);
    args.plot.as_deref().map(Plot::check_path).transpose()?;

    let (report, interruption) = with_progress(None, 1000, |control| fit.run(&settings, control))?;
    console::warn(&report.warnings);
    let printed = console::print(&match args.json {
        true => interruption.json(FitJson::new(&report, settings.seed)),
        false => text(&report, settings.seed),
    });
    args.plot.iter().try_for_each(|path| report.to_plot().save(path))?;
    printed
}

fn text(report: &FitReport, seed: u64) -> String {
    let row = |score: &Score| {
        let verdict = if score.held_out < score.baseline { "beats no change" } else { "does not beat no change" };
        let [fitted, held_out, baseline] = [score.fitted, score.held_out, score.baseline].map(console::rounded);
        vec![score.measure.clone(), fitted, held_out, baseline, verdict.into()]
    };
    let header = ["lower is better", "fitted", "held out", "no change", ""].map(String::from).to_vec();
    let values: Vec<_> = report.values.iter().map(|(name, value)| format!("{name}={value}")).collect();
    let table = console::table(&[header].into_iter().chain(report.scores.iter().map(row)).collect::<Vec<_>>(), &[]);
    let read = console::readings(&report.readings);
    format!("{read}best        {}\nheld out    {}\nseed        {seed}\n\n{table}", values.join(" "), report.split)
}
