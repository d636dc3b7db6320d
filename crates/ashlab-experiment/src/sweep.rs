//! Repeated runs over every combination of some values.

use std::collections::HashMap;
use std::path::PathBuf;

use ashlab_base::{Control, Draws, Error, Purpose, Result, STORED_OPTION_PREFIX, quoted, with_commas};
use ashlab_engine::Workers;
use ashlab_format::{Pattern, Reading};
use ashlab_run::{Settings, Setup, Start, Universe};
use xxhash_rust::xxh3::Xxh3Default;

use crate::fingerprint;
use crate::outdated::ran_otherwise_in_version_1;
use crate::record::{self, Record};
use crate::rows::{self, Recalled, Rows};
use crate::summary::Summary;
use crate::variation::{MAX_POINTS, Variation};
use crate::vary::with_values;

/// How often the population of a run is sampled for its mean.
pub(crate) const SAMPLES: u64 = 16;

const MAX_RUNS: u64 = 1 << 40;

/// Seeds have few enough digits for a spreadsheet to keep them.
const SEED_BITS: u32 = 48;

/// An experiment.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_experiment::*, ashlab_run::*}; }
/// use ashlab_core::{Control, Settings, Sweep};
///
/// let mut sweep = Sweep::default();
/// sweep.setup.grid = Some("torus:32x32".into());
/// sweep.varied = vec!["density=0,0.4".parse()?];
/// let summary = sweep.run(&Settings::default(), &Control::default())?;
/// assert_eq!(summary.groups[0].outcomes(), [("extinct", 10)]);
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// What all runs have in common.
    pub setup: Setup,
    /// What differs between them. The last varies fastest.
    pub varied: Vec<Variation>,
    /// The repeats of each combination: 10 by default.
    pub runs: u64,
    /// A `.csv` that gets a row for each run. If it has some already, the sweep goes on from there.
    pub output: Option<PathBuf>,
}

impl Default for Sweep {
    fn default() -> Self {
        Self { setup: Setup::default(), varied: Vec::new(), runs: 10, output: None }
    }
}

pub(crate) fn seed_of_run(seed: u64, number: u64) -> u64 {
    Draws { seed, purpose: Purpose::RUN, generation: number }.digit(0, 0, 0)[0] >> (64 - SEED_BITS)
}

/// A job has one thread, and that thread's share of the memory.
pub(crate) fn for_one_job(settings: &Settings, workers: &Workers, seed: u64) -> Settings {
    settings.for_job(seed, Some(settings.budget().bytes() / workers.threads() as u64))
}

/// Runs on the very grid of `start`. Returns the series at each of some generations, and the last pattern.
pub(crate) fn trace(
    start: &Start,
    generations: &[u64],
    settings: &Settings,
    control: &Control,
) -> Result<(Vec<Vec<f64>>, Pattern)> {
    let (mut universe, mut age) = (Universe::new(start.pattern(settings)?, settings)?, 0);
    let mut rows = Vec::new();
    for &generation in generations {
        universe.advance(generation - std::mem::replace(&mut age, generation), control)?;
        rows.push(universe.series());
        if control.is_cancelled() {
            break;
        }
    }
    Ok((rows, universe.pattern()))
}

impl Sweep {
    /// The seed of the sweep that the output holds, if it holds one.
    pub fn saved_seed(&self) -> Result<Option<u64>> {
        Ok(self.output.as_deref().map(rows::saved_terms).transpose()?.flatten().map(|saved| saved.seed))
    }

    /// The number of all runs.
    pub fn jobs(&self) -> u64 {
        self.points().saturating_mul(self.runs)
    }

    pub(crate) fn points(&self) -> u64 {
        self.varied.iter().fold(1, |points, variation| points.saturating_mul(variation.values.len() as u64))
    }

    pub(crate) fn values(&self, mut point: u64) -> Vec<&str> {
        let mut values = vec![""; self.varied.len()];
        for (value, Variation { values, .. }) in values.iter_mut().zip(&self.varied).rev() {
            (*value, point) = (&values[(point % values.len() as u64) as usize], point / values.len() as u64);
        }
        values
    }

    pub(crate) fn stage(&self, point: u64, seed: u64) -> Result<Start> {
        let named: Vec<_> = self.varied.iter().map(|variation| &*variation.name).zip(self.values(point)).collect();
        let placed = |error: Error| {
            named.iter().fold(error, |error, (name, value)| error.help(format!("this is where {name} is {value}")))
        };
        with_values(&self.setup, &named)?.resolve(seed).map_err(placed)
    }

    /// If the rule is varied, gives all runs the longest of the lengths that those rules ask for.
    pub fn take_length_from_rules(&mut self) {
        let own = |rule: &String| with_values(&self.setup, &[("rule", rule)]).ok()?.options.default_generations();
        let rules = self.varied.iter().filter(|variation| variation.name == "rule").flat_map(|varied| &varied.values);
        let longest = rules.map(|rule| own(rule).unwrap_or(Setup::default().generations)).max();
        self.setup.generations = longest.unwrap_or(self.setup.generations);
    }

    /// Checks each value, and gives a summary of no runs.
    pub fn check(&self, settings: &Settings) -> Result<Summary> {
        self.plan(settings).map(|(summary, _)| summary)
    }

    /// With the terms that a file must have to be resumed.
    fn plan(&self, settings: &Settings) -> Result<(Summary, String)> {
        if let Some((_, twice)) = self
            .varied
            .iter()
            .enumerate()
            .find(|(place, own)| self.varied[..*place].iter().any(|other| other.name == own.name))
        {
            return Err(Error::input(format!("{} is varied twice", quoted(&twice.name))));
        } else if !(1..=MAX_POINTS).contains(&self.points()) || !(1..=MAX_RUNS).contains(&self.jobs()) {
            return Err(Error::limit(format!(
                "a sweep has 1 to {} combinations of values, and 1 to 2^40 runs in all",
                with_commas(MAX_POINTS)
            )));
        } else if self.setup.generations >= 1 << 62 {
            return Err(Error::limit("the runs of a sweep must have fewer than 2^62 generations"));
        }
        // Each value is tried beside the first of every other name.
        let (mut points, mut step) = (vec![0], 1);
        for variation in self.varied.iter().rev() {
            points.extend((1..variation.values.len() as u64).map(|place| place * step));
            step *= variation.values.len() as u64;
        }
        let (mut columns, mut hasher, mut common) = (Vec::new(), Xxh3Default::new(), None::<Vec<String>>);
        let (mut warnings, mut outputs) = (Vec::new(), None::<Vec<String>>);
        let (mut totals, mut any_outputs) = (None::<Vec<String>>, Vec::new());
        let mut readings = Vec::new();
        for point in points {
            let mut stage = self.stage(point, settings.seed)?;
            fingerprint::digest(&stage, stage.soup.or(self.setup.soup), &mut hasher)?;
            Universe::new(stage.redraw(settings)?, settings)?;
            let rule = stage.pattern.rule();
            let own = record::columns(rule);
            if let Some(clash) = rule
                .output_names()
                .iter()
                .find(|&name| name == "job" || own.iter().filter(|column| *column == name).count() > 1)
            {
                return Err(Error::input(format!(
                    "{} is also the name of a column, so the model must call its output otherwise",
                    quoted(clash)
                )));
            }
            let doubts = stage.pattern.warnings().iter().cloned().chain(rule.background_warning());
            warnings.extend(doubts.filter(|warning| !warnings.contains(warning)).collect::<Vec<_>>());
            let own = &rule.output_names()[rule.input_names().len()..];
            outputs.get_or_insert_with(|| own.to_vec()).retain(|name| own.contains(name));
            any_outputs
                .extend(rule.possible_probabilities().filter(|name| !any_outputs.contains(name)).collect::<Vec<_>>());
            let is_new = |own: &&Reading| {
                readings.iter().all(|known: &Reading| (&known.file, &known.role) != (&own.file, &own.role))
            };
            readings.extend(stage.pattern.readings().iter().filter(is_new).cloned().collect::<Vec<_>>());
            let fields = if record::has_only_fields(rule) { rule.field_names() } else { Vec::new() };
            let own: Vec<_> = fields.iter().map(|name| format!("total_{name}")).collect();
            totals.get_or_insert_with(|| own.clone()).retain(|name| own.contains(name));
            let new: Vec<_> = record::columns(rule).into_iter().filter(|column| !columns.contains(column)).collect();
            columns.extend(new);
            let own = fingerprint::describe(&stage, self.setup.source.as_ref());
            common.get_or_insert_with(|| own.clone()).retain(|part| own.contains(part));
        }
        if let Some(clash) =
            self.varied.iter().find(|variation| columns.contains(&variation.name) || variation.name == "job")
        {
            return Err(Error::input(format!(
                "{} is also the name of a column, so the model must call it otherwise",
                quoted(&clash.name)
            )));
        }
        let length = format!(
            "{}{} generations",
            if self.setup.until_settled { "until settled, or " } else { "" },
            with_commas(self.setup.generations)
        );
        let varied = self.varied.iter().map(|Variation { name, values }| format!("{name}={}", values.join(";")));
        let varied = varied.collect::<Vec<_>>().join(" ");
        let mut common = common.unwrap_or_default();
        // The kind of grid is named only if its size varies.
        common.dedup_by(|later, earlier| later.starts_with("on a ") && earlier.starts_with("on "));
        let described = common.join(" ");
        let terms = format!(
            "runs {}\nlength {length}\nvary {varied}\nof {described}\nstarts {:016x}\n",
            self.runs,
            hasher.digest()
        );
        let described = described.replace(&format!(" {STORED_OPTION_PREFIX}"), ", ");
        let described = if described.starts_with("on ") { format!("each rule {described}") } else { described };
        let description =
            [described, length].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ");
        Ok((
            Summary {
                warnings,
                readings,
                outputs: outputs.unwrap_or_default(),
                totals: totals.unwrap_or_default(),
                is_probability: columns
                    .iter()
                    .map(|name| name.starts_with("share_") || any_outputs.contains(name))
                    .collect(),
                ..Summary::new(self.varied.clone(), columns, description)
            },
            terms,
        ))
    }

    /// Does the runs that the output lacks, and reports how many are done. If `control` is cancelled, those so far are
    /// the result.
    pub fn run(&self, settings: &Settings, control: &Control) -> Result<Summary> {
        self.run_with(settings, control, SAMPLES, |job| job, |_, _| ())
    }

    /// Jobs with the same `seed_number` have the same seed. `also` gets each record, with the number of its group.
    pub(crate) fn run_with(
        &self,
        settings: &Settings,
        control: &Control,
        samples: u64,
        seed_number: impl Fn(u64) -> u64 + Sync,
        mut also: impl FnMut(usize, &Record) + Send,
    ) -> Result<Summary> {
        let seed = |job: u64| seed_of_run(settings.seed, seed_number(job));
        let mut book = self.open_book(settings, seed)?;
        let (workers, quiet, columns) =
            (Workers::new(settings.threads), control.silenced(), book.summary.columns.clone());
        let length = (self.setup.generations, self.setup.until_settled);
        let work = |latest: &mut Option<(u64, Station)>, job: u64| {
            let point = job / self.runs;
            let (_, station) = match latest.take().filter(|(known, _)| *known == point) {
                Some(known) => latest.insert(known),
                None => latest.insert((point, Station::new(self.stage(point, settings.seed)?, length, &columns))),
            };
            station.record(job, &for_one_job(settings, &workers, seed(job)), samples, &quiet)
        };
        workers.stream(book.summary.runs..self.jobs(), work, |record| {
            book.enter(&record.fields, control).map(|()| also(book.summary.groups.len() - 1, &record))
        })?;
        book.close()
    }

    /// With the rows that the output has already.
    pub(crate) fn open_book(&self, settings: &Settings, seed: impl Fn(u64) -> u64) -> Result<Book<'_>> {
        let (mut summary, terms) = self.plan(settings)?;
        let columns = summary.columns.clone();
        let header: Vec<_> = ["job".into()]
            .into_iter()
            .chain(self.varied.iter().map(|variation| variation.name.clone()))
            .chain(columns.clone())
            .collect();
        let mut known = HashMap::new();
        let mut is_outdated = |point: u64, record: &[String]| {
            let faults = |stage: Start| {
                (
                    record::has_only_fields(stage.pattern.rule()),
                    ran_otherwise_in_version_1(&stage.pattern, self.setup.generations),
                )
            };
            let (has_only_fields, ran_otherwise) =
                *known.entry(point).or_insert_with(|| self.stage(point, settings.seed).map(faults).unwrap_or_default());
            // Version 1 called each run of a model that has only fields extinct.
            ran_otherwise || (has_only_fields && record.iter().any(|field| field == "extinct"))
        };
        let recall = |fields: Vec<String>, is_first_version: bool| {
            let (job, record) = (summary.runs, fields.get(1 + self.varied.len()..).unwrap_or_default());
            let fits = job < self.jobs()
                && record.len() == columns.len()
                && fields[0] == job.to_string()
                && fields[1..]
                    .iter()
                    .zip(self.values(job / self.runs))
                    .all(|(field, value)| field.trim_start_matches('\'') == value)
                && record.iter().all(|field| {
                    field.is_empty() || field.parse::<f64>().is_ok() || record::OUTCOMES.contains(&&**field)
                })
                && record[0] == seed(job).to_string();
            if !fits {
                return Recalled::Foreign;
            } else if is_first_version && is_outdated(job / self.runs, record) {
                return Recalled::Outdated;
            }
            summary.add(&self.values(job / self.runs), record);
            Recalled::Kept
        };
        let file =
            self.output.as_deref().map(|path| Rows::open(path, settings.seed, &terms, &header, recall)).transpose()?;
        summary.resumed = summary.runs;
        Ok(Book { sweep: self, summary, file })
    }
}

/// Where the records of a sweep go, in the order of their jobs.
pub(crate) struct Book<'a> {
    sweep: &'a Sweep,
    pub(crate) summary: Summary,
    file: Option<Rows>,
}

impl Book<'_> {
    pub(crate) fn enter(&mut self, fields: &[String], control: &Control) -> Result<()> {
        let job = self.summary.runs;
        let values = self.sweep.values(job / self.sweep.runs);
        if let Some(file) = &mut self.file {
            let own = [job.to_string()].into_iter().chain(values.iter().map(|&value| value.into()));
            file.append(&own.chain(fields.iter().cloned()).collect::<Vec<_>>())?;
        }
        self.summary.add(&values, fields);
        control.report(&(job + 1).into());
        Ok(())
    }

    pub(crate) fn close(mut self) -> Result<Summary> {
        self.summary.warnings.extend(self.summary.gaps());
        self.file.map(Rows::finish).transpose().map(|_| self.summary)
    }
}

/// What runs the jobs of one combination of values.
pub(crate) struct Station {
    stage: Start,
    /// The most generations, and whether a run ends where it settles.
    length: (u64, bool),
    /// For each column of the sweep, its place in this rule's records.
    places: Vec<Option<usize>>,
}

impl Station {
    pub(crate) fn new(stage: Start, length: (u64, bool), columns: &[String]) -> Self {
        let own = record::columns(stage.pattern.rule());
        Self { stage, length, places: columns.iter().map(|column| own.iter().position(|own| own == column)).collect() }
    }

    /// None, if `control` is cancelled.
    pub(crate) fn record(
        &mut self,
        job: u64,
        settings: &Settings,
        samples: u64,
        control: &Control,
    ) -> Result<Option<Record>> {
        let record = self
            .stage
            .redraw(settings)
            .and_then(|start| Record::of(start, self.length, settings, samples, control))
            .map_err(|error| error.help(format!("this is job {job}, with seed {}", settings.seed)));
        let Some(mut record) = (!control.is_cancelled()).then_some(record).transpose()? else { return Ok(None) };
        let mut field = |place: usize| record.fields.get_mut(place).map(std::mem::take);
        record.fields = self.places.iter().map(|place| place.and_then(&mut field).unwrap_or_default()).collect();
        Ok(Some(record))
    }
}
