//! A whole job: take a universe to a goal, keep records on the way, and write the files at the end.

mod checkpoint;
mod film;
mod outputs;
mod records;
mod save;
mod series;
mod settling;

use std::path::PathBuf;

use num_bigint::BigUint;

pub use self::checkpoint::Checkpoint;
use self::checkpoint::Keeper;
use self::outputs::Outputs;
use self::records::Records;
pub(crate) use self::save::Stills;
pub(crate) use self::settling::{check_grid_settles, foresee};
use crate::analysis::{Inquiry, Kind};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::number::{MAX_BITS, with_commas};
use crate::pattern::Pattern;
use crate::render::PictureOptions;
use crate::universe::{Settings, Universe};

/// How far to run, and what to write.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// The most generations to run, counted from the pattern's own. Without it there is no limit.
    pub generations: Option<BigUint>,
    /// Whether to stop at the first generation of a cycle in which no random number is drawn. Periods of up to a
    /// million are found. On the plane it is the end of the lifespan that [`Inquiry::identify`] finds.
    pub until_settled: bool,
    /// Files to write, each in the format of its extension.
    pub outputs: Vec<PathBuf>,
    /// A `.svg` or `.png` for the curves of the run's series.
    pub plot: Option<PathBuf>,
    /// Generations between rows of a CSV file and between frames of a GIF.
    pub every: Option<BigUint>,
    /// How pictures are framed.
    pub picture: PictureOptions,
    /// Where to save the run as it goes, and to resume it from.
    pub checkpoint: Option<Checkpoint>,
}

/// A universe on its way through a [`Plan`].
///
/// ```
/// use ashlab_core::{Control, Pattern, Plan, Run, Settings};
///
/// let glider = Pattern::parse("x = 3, y = 3, rule = B3/S23:T8,8\nbo$2bo$3o!")?;
/// let mut plan = Plan::default();
/// plan.until_settled = true;
/// let mut run = Run::new(glider, &Settings::default(), &plan)?;
/// run.advance(None, &Control::default())?;
/// assert_eq!(run.finish(&Control::default())?.period, Some(32));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
pub struct Run {
    universe: Universe,
    start: BigUint,
    goal: Option<BigUint>,
    records: Records,
    outputs: Outputs,
    keeper: Option<Keeper>,
    /// On the plane, the start of a run that is to stop once settled, until that has been looked into.
    unexamined: Option<(Pattern, Inquiry)>,
    /// What that showed: the generation at which it settles, and the period.
    settling: Option<(BigUint, Option<u64>)>,
}

/// How a [`Run`] ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The last generation.
    pub pattern: Pattern,
    /// Whether the run stopped because it had settled.
    pub settled: bool,
    /// The period of the cycle that starts there, if the run settled and that is below 2^64.
    pub period: Option<u64>,
    /// The value of each of the model's [outputs](crate::Rule::output_names).
    pub outputs: Vec<f64>,
    /// What the files could not hold.
    pub warnings: Vec<String>,
}

impl Run {
    /// Checks all that can be checked before running, including that each file can be written. If the plan's checkpoint
    /// exists, the run goes on from there.
    pub fn new(mut pattern: Pattern, settings: &Settings, plan: &Plan) -> Result<Self> {
        let start = pattern.generation().clone();
        let goal = plan.generations.as_ref().map(|generations| &start + generations);
        if plan.until_settled {
            check_grid_settles(pattern.grid())?;
        }
        if plan.every == Some(BigUint::ZERO) {
            return Err(Error::input("--every must be at least 1"));
        } else if goal.as_ref().is_some_and(|goal| goal.bits() > MAX_BITS) {
            return Err(Error::limit(format!("the last generation is too large: it must be below 2^{MAX_BITS}")));
        }
        if let (Some(model), Some(goal), false) = (pattern.rule().model(), &goal, plan.until_settled) {
            model.check_reach(goal.try_into().unwrap_or(u64::MAX))?;
        }
        if !pattern.rule().is_deterministic() && goal.as_ref() != Some(&start) {
            pattern.label.notes.comments.push(format!("Run from generation {start} with seed {}.", settings.seed));
        }
        let outputs = Outputs::check(plan, &pattern, settings.budget())?;
        let mut records = Records::new(plan, &outputs)?;
        let keeper = plan
            .checkpoint
            .as_ref()
            .map(|checkpoint| Keeper::new(checkpoint, &pattern, settings.seed, records.describe()))
            .transpose()?;
        let most = plan.generations.as_ref().and_then(|most| most.try_into().ok()).unwrap_or(u64::MAX);
        let unexamined = (plan.until_settled && *pattern.grid() == Grid::PLANE)
            .then(|| (pattern.clone(), Inquiry::reaching(most, &pattern, settings)));
        let mut is_resumed = false;
        if let Some(keeper) = &keeper
            && let Some(saved) = keeper.restore(&pattern.label, |input, saved| records.restore(input, saved))?
        {
            let reached = saved.generation() + records.period.unwrap_or(0);
            if goal.as_ref().is_some_and(|goal| reached > *goal) {
                let cause =
                    format!("this checkpoint is at generation {}, beyond the end of this run", with_commas(reached));
                return Err(Error::input(cause).in_file(&keeper.path().to_string_lossy()));
            }
            (pattern, is_resumed) = (saved, true);
        }
        let mut universe = Universe::new(pattern, settings)?;
        if !is_resumed {
            records.observe(&mut universe, &BigUint::ZERO)?;
        }
        Ok(Self { universe, start, goal, records, outputs, keeper, unexamined, settling: None })
    }

    /// The universe, at the generation reached.
    pub fn universe(&self) -> &Universe {
        &self.universe
    }

    /// Whether the run has reached its goal or settled.
    pub fn is_done(&self) -> bool {
        self.is_settled() || (self.unexamined.is_none() && self.goal.as_ref() == Some(self.universe.generation()))
    }

    fn is_settled(&self) -> bool {
        self.records.period.is_some()
            || self.settling.as_ref().is_some_and(|(generation, _)| generation <= self.universe.generation())
    }

    /// Runs until done or cancelled, or for `most` generations if that comes first. After an error, the
    /// universe is at the last whole generation.
    pub fn advance(&mut self, most: Option<BigUint>, control: &Control) -> Result<()> {
        if let Some((start, inquiry)) = self.unexamined.take() {
            let identity = match &self.goal {
                Some(goal) => foresee(&inquiry, &start, (goal - &self.start).try_into().unwrap_or(u64::MAX), control)?,
                None => inquiry.identify(&start, control)?,
            };
            self.settling = identity.settling().map(|(lifespan, period)| (&self.start + lifespan, period));
            let is_past_the_goal = identity.kind == Kind::Unknown
                && self.goal.as_ref().is_some_and(|goal| *goal <= &self.start + identity.looked);
            if self.settling.is_none() && !is_past_the_goal && !control.is_cancelled() {
                control.warn(&format!("the pattern was not seen to settle; `ashlab identify` says: {identity}"));
            }
        }
        let pause = most.map(|most| most + self.universe.generation());
        while !self.is_done() && !control.is_cancelled() && pause.as_ref() != Some(self.universe.generation()) {
            let settles = self.settling.iter().map(|(generation, _)| generation);
            let stops =
                [&self.goal, &pause].into_iter().flatten().chain(settles).map(|stop| stop - self.universe.generation());
            let stride =
                stops.chain(self.records.until_next(&self.elapsed())).min().unwrap_or(BigUint::from(1u128 << 64));
            if self.universe.advance_a_little(&stride, control)? != BigUint::ZERO {
                let elapsed = self.elapsed();
                self.records.observe(&mut self.universe, &elapsed)?;
            }
            if self.keeper.as_ref().is_some_and(Keeper::is_due) {
                self.save()?;
            }
        }
        Ok(())
    }

    /// Writes the files and the checkpoint for the generation reached, whether or not the run is done.
    pub fn finish(self, control: &Control) -> Result<Report> {
        self.conclude(None, control)
    }

    /// After a `failure`, writes what [`finish`](Self::finish) would, but replaces no output: where one exists, the new
    /// file is named like `name.partial.rle`. Returns the failure, with a note of what was kept.
    #[instability::unstable]
    pub fn salvage(self, failure: Error, control: &Control) -> Error {
        let stopped =
            failure.help(format!("the run stopped at generation {}", with_commas(self.universe.generation())));
        self.conclude(Some(stopped), control).expect_err("a failure is always handed back")
    }

    fn conclude(mut self, failure: Option<Error>, control: &Control) -> Result<Report> {
        self.universe.release_scratch();
        let failure = failure.or(self.save().err());
        let (pattern, elapsed) = (self.universe.pattern(), self.elapsed());
        let failure = failure.or(self.records.close(&self.universe, &pattern, &elapsed).err());
        let warnings = self.outputs.write(&pattern, &mut self.records, failure, control)?;
        let (settled, foreseen) = (self.is_settled(), self.settling.and_then(|(_, period)| period));
        Ok(Report {
            pattern,
            settled,
            period: self.records.period.or(foreseen).filter(|_| settled),
            outputs: self.universe.outputs(),
            warnings,
        })
    }

    fn elapsed(&self) -> BigUint {
        self.universe.generation() - &self.start
    }

    fn save(&mut self) -> Result<()> {
        let Some(keeper) = &mut self.keeper else { return Ok(()) };
        keeper.save(|| self.universe.pattern(), |out| self.records.save(out))
    }
}
