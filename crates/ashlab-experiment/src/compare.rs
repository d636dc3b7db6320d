//! Compares several rules on the same starts.

use ashlab_base::{Control, Error, Result};
use ashlab_format::render::{Curve, Panel, Plot, Style};
use ashlab_run::{Settings, Setup};

use crate::run_measurements::Record;
use crate::statistics::Moments;
use crate::{Group, Summary, Sweep, Variation};

/// The approximate number of points in a curve.
const SAMPLES: u64 = 200;

/// The results of several rules on the same starts.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// It has a group for each rule.
    pub summary: Summary,
    /// For each rule, at every `spacing` generations: the population, and whether the run has yet to settle.
    samples: Vec<Vec<[Moments; 2]>>,
    spacing: u64,
}

impl Comparison {
    /// Life, and three rules that differ from it by one count.
    pub const DEFAULT_RULES: [&str; 4] = ["B3/S23", "B3/S123", "B3/S3", "B4/S23"];

    /// Runs each rule from the same `runs` seeds, and reports how many runs are done.
    pub fn run(rules: &[String], setup: &Setup, runs: u64, settings: &Settings, control: &Control) -> Result<Self> {
        if let Some((_, twice)) = rules.iter().enumerate().find(|(place, rule)| rules[..*place].contains(rule)) {
            return Err(Error::input(format!("{twice} is named twice")));
        }
        let mut setup = setup.clone();
        setup.until_settled = false;
        let sweep =
            Sweep { setup, varied: vec![Variation { name: "rule".into(), values: rules.into() }], runs, output: None };
        let check = sweep.check(settings)?;
        let column = |name: &str| check.columns.iter().position(|column| column == name).unwrap_or_default();
        let (mut samples, mut spacing) = (vec![Vec::new(); rules.len()], 1);
        let add_samples = |rule: usize, record: &Record| {
            let number = |name| record.fields[column(name)].parse::<f64>().unwrap_or(f64::INFINITY);
            let lifespan = number("settled_at") - (number("generation") - sweep.setup.generations as f64);
            spacing = record.spacing;
            samples[rule].resize(record.populations.len(), [Moments::default(); 2]);
            for ((moments, &population), sample) in samples[rule].iter_mut().zip(&record.populations).zip(0..) {
                moments[0].add(population);
                moments[1].add((((sample * spacing) as f64) < lifespan).into());
            }
        };
        let summary = sweep.run_with(settings, control, SAMPLES, |job| job % runs, add_samples)?;
        Ok(Self { summary, samples, spacing })
    }

    /// The mean populations, and how long the runs last and how they end.
    pub fn to_plot(&self) -> Plot {
        let curves = |measure: usize| {
            let curve = |(group, samples): (&Group, &Vec<[Moments; 2]>)| {
                let points = samples.iter().zip(0..).filter_map(|(moments, sample)| {
                    let estimate = moments[measure].estimate()?;
                    let estimate = if measure == 0 { estimate } else { estimate.into_probability() };
                    Some(estimate.point((sample * self.spacing) as f64))
                });
                let outcomes = if measure == 0 { String::new() } else { format!(": {}", group.outcomes_in_words()) };
                let name = group.values[0].clone() + &outcomes;
                Curve { name, points: points.collect(), style: Style::Line, colour: None }
            };
            self.summary.groups.iter().zip(&self.samples).map(curve).collect()
        };
        let title = format!("Population: {}", self.summary.description);
        Plot(vec![
            Panel::of_curves(&title, ["generation", "mean population, with 95% band"], curves(0)),
            Panel::of_curves("Lifespan and outcome", ["generation", "share not yet settled, with 95% band"], curves(1)),
        ])
    }
}
