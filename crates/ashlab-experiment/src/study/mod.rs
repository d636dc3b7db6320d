//! Studies that reproduce published results from scratch.

mod asynchronous;
mod epidemics;
mod game_pairings;
mod game_shapes;
mod life;
mod p2life;
mod p2life_objects;
mod report;
mod strategies;
mod thresholds;

use std::path::Path;
use std::str::FromStr;

use ashlab_base::{Control, Error, Files, Result, Wording, quoted};
use ashlab_run::{Scheduler, Settings, Setup, Soup, StartSpec};
use strum::{Display, EnumIter, IntoEnumIterator, VariantNames};

pub use self::game_pairings::answer_pairings;
pub use self::report::{StudyReport, Verdict};
use crate::inference::{Inference, InferenceReport, Method};
use crate::runner::Runner;
use crate::sweep::{Sweep, seed_of_run};
use crate::sweep_summary::Summary;

/// A published result that can be reproduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Study {
    /// The mean field and the asymptotic density of Levene and Roussos's two-player Life.
    P2life,
    /// The smallest of its objects that need both colours.
    P2lifeObjects,
    /// The density of Life's ash, and its mean field.
    Life,
    /// The transition of Life when only some cells update.
    Asynchronous,
    /// The threshold of an epidemic on a lattice.
    Sir,
    /// The threshold of a virus on a network.
    Sis,
    /// The death rate at which predators die out.
    PredatorPrey,
    /// The density at which a fire crosses a forest.
    ForestFire,
    /// The strategies that win the two-player game, and those that live together.
    Strategies,
}

/// How much work a study does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// Seconds, with wide intervals.
    Quick,
    /// Minutes on two cores.
    #[default]
    Normal,
    /// Some ten times as long.
    Thorough,
}

impl Study {
    pub const NAMES: &[&str] = Self::VARIANTS;

    /// Creates `folder`, and opens the journal in it from which an interrupted study resumes.
    pub fn prepare<'a>(folder: &Path) -> Result<Scheduler<'a>> {
        Files::default().create_folder(folder).map_err(|error| Error::io("create", folder, &error))?;
        Files::default().check_writable(&folder.join("report.html"))?;
        Scheduler::new(None, &[folder.join("report")])
    }

    /// Runs the study, and writes `report.html`, its plots and their data into `folder`. It reports how many
    /// thousandths of the current part are done, and sends a note as each part starts. If `control` is cancelled, it
    /// fails. The report says how to repeat each part, in the terms of `wording`.
    pub fn run(
        self,
        depth: Depth,
        folder: &Path,
        settings: &Settings,
        wording: &dyn Wording,
        scheduler: &mut Scheduler<'_>,
        control: &Control,
    ) -> Result<StudyReport> {
        let runs = Runner::new("study", settings, scheduler, control);
        let mut runner = StudyRunner { depth, settings, wording, runs, sweeps: 0 };
        let mut report = match self {
            Self::P2life => p2life::run(&mut runner),
            Self::P2lifeObjects => p2life_objects::run(&mut runner),
            Self::Life => life::run(&mut runner),
            Self::Asynchronous => asynchronous::run(&mut runner),
            Self::Sir => epidemics::on_a_lattice(&mut runner),
            Self::Sis => epidemics::on_a_network(&mut runner),
            Self::PredatorPrey => thresholds::predators(&mut runner),
            Self::ForestFire => thresholds::fire(&mut runner),
            Self::Strategies => strategies::run(&mut runner),
        }?;
        let depth = runner.by_depth([Some("quick"), None, Some("thorough")]).map(|name| (name, String::new()));
        let options: Vec<_> = depth.into_iter().chain([("seed", settings.seed.to_string())]).collect();
        report.save(folder, &wording.call(&format!("reproduce {self}"), &options)).map(|()| report)
    }
}

impl FromStr for Study {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::iter().find(|study| study.to_string().eq_ignore_ascii_case(text)).ok_or_else(|| {
            Error::input(format!("there is no study called {}", quoted(text)))
                .help(format!("the studies are {}", Self::NAMES.join(", ")))
        })
    }
}

/// Runs the sweeps of a study, each from a seed of its own.
struct StudyRunner<'a, 'e> {
    depth: Depth,
    settings: &'a Settings,
    wording: &'a dyn Wording,
    runs: Runner<'a, 'e>,
    sweeps: u64,
}

#[derive(Default)]
struct SweepSpec<'a> {
    rule: &'a str,
    grid: String,
    /// The density of a soup. Without it, a model uses its own start.
    density: Option<f64>,
    settings: Vec<String>,
    tracked: Vec<String>,
    vary: Option<String>,
    /// For a threshold, 0 stands for as many as its precision needs.
    runs: u64,
    generations: u64,
    until_settled: bool,
}

impl<'a> SweepSpec<'a> {
    fn new(rule: &'a str, grid: String, runs: u64, generations: u64) -> Self {
        Self { rule, grid, runs, generations, ..Self::default() }
    }

    fn on_torus(rule: &'a str, side: u64, runs: u64, generations: u64) -> Self {
        Self::new(rule, format!("torus:{side}x{side}"), runs, generations)
    }

    fn soup(self, density: f64) -> Self {
        Self { density: Some(density), ..self }
    }

    fn vary(self, values: &str) -> Self {
        Self { vary: Some(values.into()), ..self }
    }

    fn until_settled(self) -> Self {
        Self { until_settled: true, ..self }
    }

    /// What it varies, and how long its runs are.
    fn options(&self) -> Vec<(&'static str, String)> {
        let (vary, until) = (self.vary.clone(), self.until_settled.then(|| "settled".into()));
        let all = [("vary", vary), ("until", until), ("generations", Some(self.generations.to_string()))];
        all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

impl StudyRunner<'_, '_> {
    /// Chooses among the values for a quick, a normal and a thorough study.
    fn by_depth<T: Copy>(&self, choices: [T; 3]) -> T {
        choices[self.depth as usize]
    }

    fn next_settings(&mut self) -> Settings {
        self.sweeps += 1;
        self.settings.with_seed(seed_of_run(self.settings.seed, self.sweeps))
    }

    /// The setup of a spec, and the options that give it.
    fn setup(&mut self, spec: &SweepSpec<'_>) -> Result<(Setup, Vec<(&'static str, String)>)> {
        self.runs.settings = self.next_settings();
        let mut options = vec![("rule", spec.rule.to_owned()), ("grid", spec.grid.clone())];
        options.extend(spec.settings.iter().map(|setting| ("set", setting.clone())));
        options.extend(spec.tracked.iter().map(|tracked| ("track", tracked.clone())));
        let soup = spec.density.map(|density| Soup::new(None, density));
        let mut start = StartSpec { soup, ..StartSpec::default() };
        options.iter().try_for_each(|(name, value)| start.set_option(name, value))?;
        let mut setup = Setup::new(start, &self.runs.settings, Some(spec.generations), 0)?;
        setup.until_settled = spec.until_settled;
        if let Some(density) = spec.density {
            options.extend([("soup", String::new()), ("density", density.to_string())]);
        }
        options.push(("seed", self.runs.settings.seed.to_string()));
        Ok((setup, options))
    }

    /// Announces a command, and returns it.
    fn command(&self, function: &str, options: &[(&str, String)]) -> String {
        let command = self.wording.call(function, options);
        self.runs.note(&command);
        command
    }

    /// Runs a sweep, and also returns the command that repeats it.
    fn sweep(&mut self, spec: SweepSpec<'_>) -> Result<(Summary, String)> {
        let (setup, options) = self.setup(&spec)?;
        let command = self.command("sweep", &[options, spec.options(), vec![("runs", spec.runs.to_string())]].concat());
        let varied = spec.vary.iter().map(|vary| vary.parse()).collect::<Result<_>>()?;
        Ok((Sweep { setup, varied, runs: spec.runs, ..Sweep::default() }.run_on(&mut self.runs)?, command))
    }

    /// Finds a threshold with these further options, and also returns the command that repeats it.
    fn threshold(
        &mut self,
        spec: SweepSpec<'_>,
        further: &[(&'static str, &str)],
    ) -> Result<(InferenceReport, String)> {
        let (setup, options) = self.setup(&spec)?;
        let mut own = spec.options();
        own.extend(further.iter().map(|&(name, value)| (name, value.into())));
        own.extend((spec.runs > 0).then(|| ("runs", spec.runs.to_string())));
        let command = self.command("threshold", &[options, own.clone()].concat());
        let options = own.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Ok((Inference { method: Method::Threshold, setup, options }.run_on(&mut self.runs)?, command))
    }
}
