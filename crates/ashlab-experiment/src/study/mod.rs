//! Published results, worked out again from scratch.

mod asynchronous;
mod epidemics;
mod life;
mod p2life;
mod report;
mod thresholds;

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use ashlab_base::{Control, Error, Files, Result, Wording, quoted};
use ashlab_run::{Settings, Setup, Soup, StartSpec};

pub use self::report::{StudyReport, Verdict};
use crate::summary::Summary;
use crate::sweep::{Sweep, seed_of_run};

/// A published result that can be reproduced.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_experiment::*}; }
/// assert_eq!("p2life".parse::<ashlab_core::Study>()?, ashlab_core::Study::P2life);
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Study {
    /// The mean field and the asymptotic density of Levene and Roussos's two-player Life.
    P2life,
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
}

/// How much work a study does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    /// Seconds, with wide intervals.
    Quick,
    /// A few minutes on two cores.
    #[default]
    Usual,
    /// Some ten times as long.
    Thorough,
}

impl Study {
    const NAMES: [(Self, &str); 7] = [
        (Self::P2life, "p2life"),
        (Self::Life, "life"),
        (Self::Asynchronous, "asynchronous"),
        (Self::Sir, "sir"),
        (Self::Sis, "sis"),
        (Self::PredatorPrey, "predator-prey"),
        (Self::ForestFire, "forest-fire"),
    ];

    /// Those that it is parsed from.
    pub fn names() -> [&'static str; 7] {
        Self::NAMES.map(|(_, name)| name)
    }

    /// Runs the study, and writes `report.html`, its plots and their data into `folder`. It reports how many thousandths
    /// of the present part are done, and notes each part as it starts. If `control` is cancelled, it fails.
    /// The report says how to repeat each part, in the terms of `wording`.
    pub fn run(
        self,
        depth: Depth,
        folder: &Path,
        settings: &Settings,
        wording: &dyn Wording,
        control: &Control,
    ) -> Result<StudyReport> {
        Files::default().create_folder(folder).map_err(|error| Error::io("create", folder, &error))?;
        Files::default().check_writable(&folder.join("report.html"))?;
        let mut bench = Bench { depth, settings, wording, control, sweeps: 0 };
        let mut report = match self {
            Self::P2life => p2life::run(&mut bench),
            Self::Life => life::run(&mut bench),
            Self::Asynchronous => asynchronous::run(&mut bench),
            Self::Sir => epidemics::on_a_lattice(&mut bench),
            Self::Sis => epidemics::on_a_network(&mut bench),
            Self::PredatorPrey => thresholds::predators(&mut bench),
            Self::ForestFire => thresholds::fire(&mut bench),
        }?;
        let depth = bench.pick([Some("quick"), None, Some("thorough")]).map(|name| (name, String::new()));
        let options: Vec<_> = depth.into_iter().chain([("seed", settings.seed.to_string())]).collect();
        report.save(folder, &wording.call(&format!("reproduce {self}"), &options)).map(|()| report)
    }
}

impl FromStr for Study {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text)).map(|(study, _)| *study).ok_or_else(|| {
            Error::input(format!("there is no study called {}", quoted(text)))
                .help(format!("the studies are {}", Self::names().join(", ")))
        })
    }
}

impl fmt::Display for Study {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES.iter().find(|(study, _)| study == self).map_or("", |(_, name)| name))
    }
}

/// Runs the sweeps of a study, each from a seed of its own.
struct Bench<'a> {
    depth: Depth,
    settings: &'a Settings,
    wording: &'a dyn Wording,
    control: &'a Control,
    sweeps: u64,
}

/// One sweep of a study.
#[derive(Default)]
struct Trial<'a> {
    rule: &'a str,
    grid: String,
    /// That of a soup. Without it, a model takes its own start.
    density: Option<f64>,
    settings: Vec<String>,
    tracked: Vec<String>,
    vary: Option<String>,
    runs: u64,
    generations: u64,
    until_settled: bool,
}

impl Bench<'_> {
    /// The one for this depth, of those for quick, usual and thorough.
    fn pick<T: Copy>(&self, choices: [T; 3]) -> T {
        choices[self.depth as usize]
    }

    fn next_settings(&mut self) -> Settings {
        self.sweeps += 1;
        self.settings.with_seed(seed_of_run(self.settings.seed, self.sweeps))
    }

    /// With the command that does the same sweep.
    fn sweep(&mut self, trial: Trial<'_>) -> Result<(Summary, String)> {
        let settings = &self.next_settings();
        let mut options = vec![("rule", trial.rule.to_owned()), ("grid", trial.grid)];
        options.extend(trial.settings.into_iter().map(|setting| ("set", setting)));
        options.extend(trial.tracked.into_iter().map(|tracked| ("track", tracked)));
        let mut spec =
            StartSpec { soup: trial.density.map(|density| Soup::new(None, density)), ..StartSpec::default() };
        options.iter().try_for_each(|(name, value)| spec.set_option(name, value))?;
        let mut setup = Setup::new(spec, settings, Some(trial.generations), 0)?;
        setup.until_settled = trial.until_settled;
        let varied = trial.vary.iter().map(|vary| vary.parse()).collect::<Result<_>>()?;
        let sweep = Sweep { setup, varied, runs: trial.runs, output: None };

        options.extend(
            trial.density.into_iter().flat_map(|share| [("soup", String::new()), ("density", share.to_string())]),
        );
        options.extend(trial.vary.map(|vary| ("vary", vary)));
        options.extend(trial.until_settled.then(|| ("until", "settled".into())));
        let numbers = [("generations", trial.generations), ("runs", trial.runs), ("seed", settings.seed)];
        options.extend(numbers.map(|(name, number)| (name, number.to_string())));
        let command = self.wording.call("sweep", &options);
        self.control.note(&command);
        let mut done = 0;
        let summary = sweep.run_with(
            settings,
            &self.control.silenced(),
            crate::sweep::SAMPLES,
            |job| job,
            |_, _| {
                done += 1;
                self.control.report(&(done * 1000 / sweep.jobs()).into());
            },
        )?;
        if self.control.is_cancelled() {
            Err(Error::limit("the study was interrupted, and no file was written"))
        } else {
            Ok((summary, command))
        }
    }
}
