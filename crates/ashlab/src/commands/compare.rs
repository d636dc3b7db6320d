//! `ashlab compare`: runs several rules from the same starts.

use std::path::PathBuf;
use std::time::Instant;

use ashlab_core::json::SweepJson;
use ashlab_core::{Comparison, Plot, ReadOptions, Setup, Source};

use super::parse_values::{count, read};
use super::progress::with_progress;
use super::run_options::{SoupOptions, Speed};
use super::start_flags::RuleFolders;
use super::sweep::table;
use crate::{Result, console};

const DEFAULT_GRID: &str = "torus:128x128";
const DEFAULT_RUNS: u64 = 20;
const DEFAULT_GENERATIONS: u64 = 3000;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab compare --plot rules.svg
  ashlab compare Life HighLife p2life --density 0.3
  ashlab compare --start acorn -g 100")]
pub(crate) struct Args {
    /// The rules [default: B3/S23 B3/S123 B3/S3 B4/S23]
    #[arg(value_name = "RULE")]
    compared: Vec<String>,
    /// Starts for each rule [default: 20; 1 with --start]
    #[arg(long, value_name = "N")]
    runs: Option<String>,
    /// Generations in a run [default: 3,000]
    #[arg(short, long, value_name = "N", allow_negative_numbers = true)]
    generations: Option<String>,
    /// Start from this pattern, in place of soups
    #[arg(long = "start", value_name = "SOURCE", help_heading = "Start")]
    source: Option<PathBuf>,
    #[command(flatten)]
    soup: SoupOptions,
    /// As for `run` [default: torus:128x128; the plane for --start or a soup with a size]
    #[arg(long, value_name = "G", help_heading = "Start")]
    grid: Option<String>,
    /// As for `run`
    #[arg(long, value_name = "U", help_heading = "Start")]
    update: Option<String>,
    #[command(flatten)]
    rules: RuleFolders,
    /// Fix the seeds of all runs [default: drawn, and reported]
    #[arg(long, value_name = "N", help_heading = "Start")]
    seed: Option<String>,
    /// Draw populations, lifespans and outcomes as .svg or .png
    #[arg(long, short = 'o', visible_alias = "output", value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    speed: Speed,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let (settings, mut setup) = (args.speed.settings(&args.seed, None)?, Setup::default());
    let default_rules = Comparison::DEFAULT_RULES.map(String::from).into();
    let mut rules = if args.compared.is_empty() { default_rules } else { args.compared.clone() };
    setup.options = args.rules.options(None, None)?;
    setup.source = args.source.clone().map(Source::Named);
    setup.soup = args.soup.soup()?.or(Some(Default::default()));
    setup.options.update = read("--update", &args.update, str::parse)?;
    setup.options.rule_folders.insert(0, ".".into());
    let is_sized = setup.source.is_some() || setup.soup.is_some_and(|soup| soup.size.is_some());
    setup.grid =
        shared_grid(&mut rules, args.grid.clone(), &setup.options)?.or((!is_sized).then(|| DEFAULT_GRID.into()));
    setup.generations = read("-g", &args.generations, count)?.unwrap_or(DEFAULT_GENERATIONS);
    let runs = read("--runs", &args.runs, count)?.unwrap_or(if setup.source.is_some() { 1 } else { DEFAULT_RUNS });
    args.plot.as_deref().map(Plot::check_path).transpose()?;

    warn_of_models(&rules, &setup.options);
    let (jobs, started) = (runs.saturating_mul(rules.len() as u64), Instant::now());
    let (comparison, interruption) =
        with_progress(Some("run"), jobs, |control| Comparison::run(&rules, &setup, runs, &settings, control))?;
    let summary = &comparison.summary;
    console::warn(&summary.warnings);
    let printed = console::print(&if args.json {
        interruption.json(SweepJson::new(summary, settings.seed).with_seconds(started.elapsed().as_secs_f64()))
    } else {
        let measures = ["population", "mean_population", "settled_at"].map(String::from);
        format!("runs        {}\nseed        {}\n\n{}", summary.description, settings.seed, table(summary, &measures))
    });
    args.plot.iter().filter(|_| summary.runs > 0).try_for_each(|path| comparison.to_plot().save(path))?;
    printed
}

/// A rule that cannot be read is reported when the runs are checked.
fn with_rule(options: &ReadOptions, rule: &str) -> Option<ReadOptions> {
    let mut options = options.clone();
    options.set_rule(rule).ok().map(|()| options)
}

/// Models are written for grids and starts of their own, which a comparison replaces.
fn warn_of_models(rules: &[String], options: &ReadOptions) {
    let is_model = |rule: &&String| {
        let rule = with_rule(options, rule).and_then(|own| own.rule);
        rule.is_some_and(|rule| rule.has_own_start() || !rule.about().is_empty())
    };
    if let Some(model) = rules.iter().find(is_model) {
        let help = "`ashlab sweep --vary rule=A,B` compares models on theirs";
        console::warn(&[format!("{model} runs here without its own grid and start; {help}")]);
    }
}

/// Removes the grid suffixes from `rules`. All rules get the same starts, so one rule's grid applies to all.
fn shared_grid(rules: &mut [String], mut grid: Option<String>, options: &ReadOptions) -> Result<Option<String>> {
    for rule in rules {
        let Some(colon) = rule.rfind(':') else { continue };
        let Some(own) = with_rule(options, rule).and_then(|own| own.grid) else { continue };
        let shared = grid.get_or_insert_with(|| own.to_string());
        if options.find_grid(shared)? != own {
            let help = "all rules need the same grid";
            return Err(format!("{rule} runs on {own}, and the others on {shared}\nhelp: {help}").into());
        }
        rule.truncate(colon);
    }
    Ok(grid)
}
