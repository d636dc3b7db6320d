//! The means of a sweep, for each combination of values, and their plot.

use std::path::Path;

use ashlab_base::{Error, Result, nearest, quoted};
use ashlab_format::Reading;
use ashlab_format::render::{Axis, Content, Curve, Panel, Plot, Style};
use rustc_hash::FxHashMap;

use crate::record::OUTCOMES;
use crate::statistics::{Estimate, Moments};
use crate::variation::Variation;

const SETTLED_AT: &str = "settled_at";

/// The runs with one combination of values.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// One for each varied name.
    pub values: Vec<String>,
    /// How many are done.
    pub runs: u64,
    outcomes: [u64; OUTCOMES.len()],
    moments: Vec<Moments>,
    /// Of the generation at which each run settled or, if it did not, ended.
    unsettled_until: Moments,
}

impl Group {
    /// Each outcome that occurred, with its number of runs.
    pub fn outcomes(&self) -> Vec<(&'static str, u64)> {
        OUTCOMES.into_iter().zip(self.outcomes).filter(|(_, runs)| *runs > 0).collect()
    }

    /// The same in words, as in `17 chaotic, 3 stable`.
    pub fn outcomes_in_words(&self) -> String {
        self.outcomes().iter().map(|(outcome, runs)| format!("{runs} {outcome}")).collect::<Vec<_>>().join(", ")
    }
}

/// What a [`Sweep`](crate::Sweep) found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// What was varied.
    pub varied: Vec<Variation>,
    /// Those that have a run, with the last name varying fastest.
    pub groups: Vec<Group>,
    /// The runs that are done.
    pub runs: u64,
    /// How many of them the file had already.
    pub resumed: u64,
    /// What all runs have in common, in words.
    pub description: String,
    /// Where reading a file may not have given what was meant.
    pub warnings: Vec<String>,
    /// How each file of data was read.
    pub readings: Vec<Reading>,
    /// Those of a record.
    pub(crate) columns: Vec<String>,
    /// Those of them that are outputs of every rule.
    pub outputs: Vec<String>,
    /// The totals that stand for the size of a run, where no rule has live cells.
    pub(crate) totals: Vec<String>,
    /// For each column, whether it is an output or a share that has been 0 or 1 in every run.
    pub(crate) is_probability: Vec<bool>,
}

/// What the plot of a sweep shows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Figure {
    /// A panel for each. Without any, it is the first of the usual ones.
    pub measures: Vec<String>,
    /// The one of two varied names whose values each get a curve.
    pub curves: Option<String>,
    /// In place of the description of the runs.
    pub title: Option<String>,
}

impl Summary {
    pub fn new(varied: Vec<Variation>, columns: Vec<String>, description: String) -> Self {
        Self {
            varied,
            groups: Vec::new(),
            runs: 0,
            resumed: 0,
            description,
            warnings: Vec::new(),
            readings: Vec::new(),
            is_probability: vec![false; columns.len()],
            columns,
            outputs: Vec::new(),
            totals: Vec::new(),
        }
    }

    /// Takes the fields of the next run's record.
    pub fn add(&mut self, values: &[&str], fields: &[String]) {
        if self.groups.last().is_none_or(|group| group.values != values) {
            let values = values.iter().map(|&value| value.into()).collect();
            self.groups.push(Group {
                values,
                runs: 0,
                outcomes: Default::default(),
                moments: vec![Moments::default(); self.columns.len()],
                unsettled_until: Moments::default(),
            });
        }
        let Some(group) = self.groups.last_mut() else { return };
        (self.runs, group.runs) = (self.runs + 1, group.runs + 1);
        let number = |name: &str| fields[self.columns.iter().position(|column| column == name)?].parse().ok();
        number(SETTLED_AT).or(number("generation")).into_iter().for_each(|value| group.unsettled_until.add(value));
        for ((moments, is_probability), field) in group.moments.iter_mut().zip(&mut self.is_probability).zip(fields) {
            if let Ok(value) = field.parse() {
                moments.add(value);
                *is_probability &= value == 0.0 || value == 1.0;
            }
            OUTCOMES
                .iter()
                .position(|outcome| outcome == field)
                .into_iter()
                .for_each(|outcome| group.outcomes[outcome] += 1);
        }
    }

    /// The columns that have a mean.
    pub fn measures(&self) -> Vec<&str> {
        self.columns.iter().map(String::as_str).filter(|&column| column != "seed" && column != "outcome").collect()
    }

    /// The mean of a measure over the runs of a group to which it applies. `settled_at` has none unless all of them
    /// settled, but only a [lower bound](Self::lower_bound).
    pub fn estimate(&self, group: &Group, measure: &str) -> Option<Estimate> {
        let column = self.columns.iter().position(|column| column == measure)?;
        let estimate =
            group.moments[column].estimate().filter(|own| measure != SETTLED_AT || own.count == group.runs)?;
        Some(if self.is_probability[column] { estimate.into_probability() } else { estimate })
    }

    /// For `settled_at`, where only some runs settled: the mean if the others had done so as they ended, and how many did.
    pub fn lower_bound(&self, group: &Group, measure: &str) -> Option<(f64, u64)> {
        let column = self.columns.iter().position(|column| column == measure).filter(|_| measure == SETTLED_AT)?;
        let settled = group.moments[column].estimate()?.count;
        (settled < group.runs).then_some((group.unsettled_until.estimate()?.mean, settled))
    }

    /// `final_density`, or `population` on the plane, or the first totals of a model that has only fields; and a
    /// model's first outputs.
    pub fn usual_measures(&self) -> Vec<String> {
        const MOST: usize = 3;
        let is_bounded = self.groups.iter().all(|group| self.estimate(group, "final_density").is_some());
        let size = self.totals.is_empty().then(|| if is_bounded { "final_density" } else { "population" }.into());
        size.into_iter().chain(self.totals.iter().take(MOST).chain(self.outputs.iter().take(MOST)).cloned()).collect()
    }

    /// For each output that some runs ended without.
    pub(crate) fn gaps(&self) -> Vec<String> {
        let gap = |output: &String| {
            let counts = self.groups.iter().filter_map(|group| self.estimate(group, output));
            let lacking = self.runs - counts.map(|estimate| estimate.count).sum::<u64>();
            let cause = "as after 0 / 0 in any cell, so its means leave them out";
            (lacking > 0).then(|| format!("{output} has no value in {lacking} of {} runs, {cause}", self.runs))
        };
        self.outputs.iter().filter_map(gap).collect()
    }

    /// Refuses what [`plot`](Self::plot) would.
    pub fn check_plot(&self, path: Option<&Path>, figure: &Figure) -> Result<()> {
        if let Some(unknown) = figure.measures.iter().find(|measure| !self.measures().contains(&measure.as_str())) {
            let help = nearest(unknown, self.measures()).map(|meant| format!("did you mean {meant}?"));
            let help = help.unwrap_or(format!("the measures are {}", self.measures().join(", ")));
            return Err(Error::input(format!("this sweep has no measure {}", quoted(unknown))).help(help));
        } else if path.is_some() && !(1..=2).contains(&self.varied.len()) {
            return Err(Error::input("a plot needs one or two varied names"));
        } else if let Some(name) = &figure.curves
            && (self.varied.len() != 2 || self.axis_of(name).is_none())
        {
            return Err(Error::input(format!(
                "{} is not one of two varied names, so it cannot give the curves",
                quoted(name)
            )));
        }
        path.map(Plot::check_path).transpose().map(drop)
    }

    fn axis_of(&self, name: &str) -> Option<usize> {
        self.varied.iter().position(|variation| variation.name == name)
    }

    /// Writes a `.svg` or `.png` with a panel for each measure: a curve for one varied name, and a heat map for two. If
    /// just one of two has values that are no numbers, each of those gets a curve instead.
    pub fn plot(&self, path: &Path, figure: &Figure) -> Result<()> {
        self.check_plot(Some(path), figure)?;
        let is_empty = |measure: &String| {
            self.groups
                .iter()
                .all(|group| self.estimate(group, measure).is_none() && self.lower_bound(group, measure).is_none())
        };
        let mut usual = self.usual_measures();
        let outputs = usual.split_off(1);
        usual.extend(outputs.into_iter().filter(|output| !is_empty(output)));
        let measures = if figure.measures.is_empty() { &usual } else { &figure.measures };
        if let Some(empty) = measures.iter().find(|measure| is_empty(measure)) {
            return Err(Error::input(format!("no run has a {empty}, so there is nothing to plot")));
        }
        Plot(measures.iter().map(|measure| self.panel(measure, figure)).collect()).save(path)
    }

    /// A measure against the name at `axis`, for the groups that pass a test.
    pub(crate) fn curve(&self, name: &str, measure: &str, axis: usize, is_wanted: impl Fn(&Group) -> bool) -> Curve {
        self.curve_of(name, axis, |group| self.estimate(group, measure).filter(|_| is_wanted(group)))
    }

    /// The same, and the lower bounds of those groups that have no mean.
    fn curves(&self, name: &str, measure: &str, axis: usize, is_wanted: impl Fn(&Group) -> bool) -> Vec<Curve> {
        let bound = |group: &Group| {
            self.lower_bound(group, measure)
                .filter(|_| is_wanted(group))
                .map(|(least, runs)| Estimate::new(least, None, runs))
        };
        let bounds = self.curve_of(format!("{name} at least: some runs did not settle").trim(), axis, bound);
        let bounds = (!bounds.points.is_empty()).then_some(Curve { style: Style::Dots, ..bounds });
        [self.curve(name, measure, axis, &is_wanted)].into_iter().chain(bounds).collect()
    }

    fn curve_of(&self, name: &str, axis: usize, estimate: impl Fn(&Group) -> Option<Estimate>) -> Curve {
        let (variation, numbers) = (&self.varied[axis], self.varied[axis].numbers());
        let has_scale = variation.suits_a_scale();
        let places: FxHashMap<_, _> =
            variation.values.iter().enumerate().rev().map(|(place, value)| (value, place as f64)).collect();
        let x = |group: &Group| {
            if has_scale { group.values[axis].parse().ok() } else { places.get(&group.values[axis]).copied() }
        };
        let point = |group: &Group| Some(estimate(group)?.point(x(group)?));
        let mut points: Vec<_> = self.groups.iter().filter_map(point).collect();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Curve {
            name: name.into(),
            points,
            style: if numbers.is_some() { Style::Measured } else { Style::Dots },
            ink: None,
        }
    }

    fn panel(&self, measure: &str, figure: &Figure) -> Panel {
        let is_partial = self
            .groups
            .iter()
            .any(|group| self.estimate(group, measure).is_some_and(|estimate| estimate.count < group.runs));
        let words = measure.replace('_', " ") + if is_partial { " (some runs have none)" } else { "" };
        let is_numeric = |axis: usize| self.varied[axis].numbers().is_some();
        let axis = |axis: usize, is_named: bool| {
            let Variation { name, values } = &self.varied[axis];
            Axis {
                label: if name == "density" { "starting density".into() } else { name.clone() },
                names: if is_named { values.clone() } else { Vec::new() },
            }
        };
        let measured = Axis::from(&*if is_partial { words.clone() } else { format!("{words}, with 95% interval") });
        let (axes, content) = match &self.varied[..] {
            [_] => (
                [axis(0, !self.varied[0].suits_a_scale()), measured],
                Content::Curves(self.curves("", measure, 0, |_| true)),
            ),
            _ if is_numeric(0) == is_numeric(1) && figure.curves.is_none() => {
                let means = self.groups.iter().map(|group| self.estimate(group, measure).map(|estimate| estimate.mean));
                let has_gaps = measure == SETTLED_AT && means.clone().any(|mean| mean.is_none());
                let words = words + if has_gaps { " (blank unless all runs settled)" } else { "" };
                ([axis(0, true), axis(1, true)], Content::Heat(words, means.collect()))
            }
            _ => {
                let across = figure.curves.as_ref().and_then(|name| self.axis_of(name)).unwrap_or(is_numeric(0).into());
                let (along, prefix) = (
                    1 - across,
                    if is_numeric(across) { format!("{} ", self.varied[across].name) } else { String::new() },
                );
                let curve = |value: &String| {
                    self.curves(&format!("{prefix}{value}"), measure, along, |group| group.values[across] == *value)
                };
                (
                    [axis(along, !self.varied[along].suits_a_scale()), measured],
                    Content::Curves(self.varied[across].values.iter().flat_map(curve).collect()),
                )
            }
        };
        Panel { title: figure.title.as_ref().unwrap_or(&self.description).clone(), axes, content }
    }
}
