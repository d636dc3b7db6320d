//! `ashlab meanfield`: derives a rule's mean-field map and its fixed points.

use std::path::PathBuf;

use ashlab_core::json::{self, MeanFieldJson};
use ashlab_core::{FixedPoint, MeanField, Plot, Rule};

use super::parse_values::{expecting, read};
use super::run_options::settings;
use super::start_flags::RuleFolders;
use crate::wording::in_flag;
use crate::{Result, console};

/// A species' map that is longer than this is only in the JSON.
const MAX_SHOWN_LENGTH: usize = 2000;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab meanfield --rule p2life --plot map.svg
  ashlab meanfield --rule B36/S23 --at 0.5 --json")]
pub(crate) struct Args {
    /// A rule or a model of range 1, with up to six states [default: Life]
    #[arg(short, long, value_name = "R")]
    rule: Option<String>,
    /// The same as --rule
    #[arg(value_name = "RULE", conflicts_with = "rule")]
    named: Option<String>,
    /// Also give the density that follows this one
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    at: Option<String>,
    /// Set a model's parameter; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// sync or alpha:P
    #[arg(long, value_name = "U")]
    update: Option<String>,
    #[command(flatten)]
    rules: RuleFolders,
    /// Draw the map beside one simulated step, as .svg or .png
    #[arg(long, short = 'o', visible_alias = "output", value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Fix the soups of the plot [default: drawn, and reported]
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
    let settings = settings(&args.seed, None, &args.threads)?;
    let options = args.rules.options(args.rule.as_ref().or(args.named.as_ref()), None)?;
    let rule =
        args.set.iter().try_fold(options.rule.unwrap_or_default(), |rule, setting| rule.with_setting(setting))?;
    let rule = read("--update", &args.update, str::parse)?.into_iter().try_fold(rule, Rule::with_order)?;
    let at = read("--at", &args.at, expecting("a number between 0 and 1"))?;
    let map = MeanField::of(&rule)?;
    let next = at.map(|density| map.next(density)).transpose().map_err(in_flag("--at"))?;
    args.plot.as_deref().map(Plot::check_path).transpose()?;
    args.plot.iter().try_for_each(|path| map.to_plot(&settings)?.save(path))?;
    let seed = args.plot.as_ref().map(|_| settings.seed);
    console::print(&match args.json {
        true => json::to_string(&MeanFieldJson::new(&rule, &map, next, seed)) + "\n",
        false => text(&rule, &map, at.zip(next), seed),
    })
}

fn text(rule: &Rule, map: &MeanField, step: Option<(f64, f64)>, seed: Option<u64>) -> String {
    let ([peak, highest], species) = (map.maximum(), map.species());
    let meaning = match species.len() {
        1 => "p is the density, and q = 1 - p",
        _ if map.is_closed() => "p is the density, which the species share equally, and q = 1 - p",
        _ => {
            "p is the density of a soup, and q = 1 - p. It holds for one step; the fixed points are those of the maps \
             below."
        }
    };
    let mut rows =
        vec![("rule", rule.to_string()), ("map", format!("p' = {}", map.polynomial())), ("", meaning.into())];
    rows.push(("maximum", format!("{highest:.5} at {peak:.4}")));
    rows.extend(step.map(|(density, next)| ("next", format!("{next:.5} after {density}"))));
    let point = |point: &FixedPoint| {
        let states = species.iter().zip(&point.densities).filter(|_| !map.is_closed());
        let states: String = states.map(|((name, _), density)| format!(", {name} {density:.5}")).collect();
        let stability = if point.stable { "stable" } else { "unstable" };
        let remark = if point.ends_a_range { "in a whole range of them" } else { stability };
        format!("{:.5} {remark} (slope {:.3}{states})", point.density, point.slope)
    };
    let points = map.fixed_points().map_or(vec!["every density".into()], |points| points.iter().map(point).collect());
    rows.extend(points.into_iter().enumerate().map(|(number, point)| (if number == 0 { "fixed" } else { "" }, point)));
    for (number, (name, own)) in species.iter().enumerate().filter(|_| species.len() > 1) {
        let own = if own.len() > MAX_SHOWN_LENGTH { "a long sum, which --json gives" } else { own };
        rows.push((if number == 0 { "species" } else { "" }, format!("{name}' = {own}")));
    }
    rows.extend(seed.map(|seed| ("seed", seed.to_string())));
    rows.into_iter().map(|(label, value)| format!("{label:<12}{value}\n")).collect()
}
