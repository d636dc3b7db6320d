//! A whole job: take a universe to a goal, keep records on the way, and write the files at the end.

mod cycle;
mod file;
mod film;
mod outputs;
mod series;

use std::path::PathBuf;

use num_bigint::BigUint;

use self::cycle::CycleFinder;
use self::outputs::Outputs;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::render::PictureOptions;
use crate::universe::Universe;

/// How far to run, and what to write.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// The most generations to run, counted from the pattern's own. Without it there is no limit.
    pub generations: Option<BigUint>,
    /// Whether to stop at the first generation of a cycle in which no random number is drawn. Periods of up to a
    /// million are found, on bounded grids only.
    pub until_settled: bool,
    /// Files to write, each in the format of its extension.
    pub outputs: Vec<PathBuf>,
    /// Generations between rows of a CSV file and between frames of a GIF.
    pub every: Option<BigUint>,
    /// How pictures are framed.
    pub picture: PictureOptions,
}

/// A universe on its way through a [`Plan`].
///
/// ```
/// use ashlab_core::{Control, Pattern, Plan, Run, Settings, Universe};
///
/// let glider = Pattern::parse("x = 3, y = 3, rule = B3/S23:T8,8\nbo$2bo$3o!")?;
/// let mut plan = Plan::default();
/// plan.until_settled = true;
/// let mut run = Run::new(Universe::new(glider, &Settings::default())?, &plan)?;
/// run.advance(None, &Control::default())?;
/// assert_eq!(run.finish()?.period, Some(32));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
pub struct Run {
    universe: Universe,
    start: BigUint,
    goal: Option<BigUint>,
    cycles: Option<CycleFinder>,
    period: Option<u64>,
    outputs: Outputs,
}

/// How a [`Run`] ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The last generation.
    pub pattern: Pattern,
    /// The period of the cycle that starts there, if the run settled.
    pub period: Option<u64>,
    /// What the files could not hold.
    pub warnings: Vec<String>,
}

impl Run {
    /// Checks all that can be checked before running, including that each file can be written.
    pub fn new(universe: Universe, plan: &Plan) -> Result<Self> {
        if plan.until_settled && universe.grid().size().is_none() {
            return Err(Error::unsupported("running until settled needs a bounded grid")
                .help("add one, as in --grid torus:256x256 or --grid box:256x256"));
        }
        if plan.every == Some(BigUint::ZERO) {
            return Err(Error::input("records must be at least 1 generation apart"));
        }
        let start = universe.generation().clone();
        let mut run = Self {
            goal: plan.generations.as_ref().map(|generations| &start + generations),
            start,
            cycles: plan.until_settled.then(CycleFinder::default),
            period: None,
            outputs: Outputs::open(plan, &universe)?,
            universe,
        };
        run.observe()?;
        Ok(run)
    }

    /// The universe, at the generation reached.
    pub fn universe(&self) -> &Universe {
        &self.universe
    }

    /// Whether the run has reached its goal or settled.
    pub fn is_done(&self) -> bool {
        self.period.is_some() || self.goal.as_ref() == Some(self.universe.generation())
    }

    /// Runs until done or cancelled, or for `most` generations if that comes first.
    pub fn advance(&mut self, most: Option<BigUint>, control: &Control) -> Result<()> {
        let pause = most.map(|most| most + self.universe.generation());
        while !self.is_done() && !control.is_cancelled() && pause.as_ref() != Some(self.universe.generation()) {
            let before = self.universe.generation().clone();
            let stops = [&self.goal, &pause].into_iter().flatten().map(|stop| stop - &before);
            let each_one = self.cycles.as_ref().map(|_| 1u8.into());
            let stride = stops.chain(each_one).chain(self.outputs.until_next(&self.elapsed())).min();
            self.universe.advance(stride.unwrap_or(u64::MAX.into()), control)?;
            if *self.universe.generation() != before {
                self.observe()?;
            }
        }
        Ok(())
    }

    /// Writes the files for the generation reached, whether or not the run is done.
    pub fn finish(mut self) -> Result<Report> {
        let elapsed = self.elapsed();
        self.universe.release_scratch();
        let pattern = self.universe.pattern();
        let warnings = self.outputs.finish(&self.universe, &pattern, &elapsed)?;
        Ok(Report { pattern, period: self.period, warnings })
    }

    fn elapsed(&self) -> BigUint {
        self.universe.generation() - &self.start
    }

    fn observe(&mut self) -> Result<()> {
        self.outputs.record(&self.universe, &self.elapsed())?;
        self.period = self.cycles.as_mut().and_then(|cycles| cycles.observe(&self.universe));
        let Some(period) = self.period else { return Ok(()) };
        self.universe.rewind_cycle(period);
        self.outputs.rewind(&self.elapsed(), period)
    }
}
