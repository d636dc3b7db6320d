//! Identifies, with HashLife, a pattern that is too large or too slow to be followed generation by generation.
//!
//! It is sampled at strides that double with its age. Two samples with the same cells give a multiple of its period,
//! and the populations show how it grows. A period that those strides miss is sought by baby steps and giant steps.

mod fingerprint;
mod growth;
mod period;

use std::cell::Cell;
use std::num::NonZeroUsize;

use ashlab_base::{Control, Error, ErrorKind, Result};
use ashlab_engine::{Context, Engine, EngineKind};
use ashlab_format::Pattern;
use ashlab_grid::{CellStates, Quadtree};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use self::fingerprint::Fingerprint;
pub use self::growth::Growth;
pub(crate) use self::growth::quadratic_growth;
use crate::object_runner::Analyzer;
use crate::{Identity, Inquiry, Kind};

/// Each doubling of the age has this many samples. Their differences cover every period of ten binary digits or fewer,
/// times any power of two. A large pattern gets fewer: one for each so many nodes of the budget for each of its squares.
const MAX_SAMPLES: u64 = 32;
const NODES_PER_SAMPLED_SQUARE: u64 = 800;

/// Growth that has no troughs is judged from this age on, unless the budget ends sooner.
const STEADY_AGE: u64 = 1 << 30;

const LAST_GENERATION: u64 = 1 << 44;

/// HashLife may compute a node for each so many units of the work limit.
const WORK_PER_NODE: u64 = 80;

/// After this share of its nodes, a pattern that is growing must have gone further than the plain run did, and so on in proportion.
const TRIAL_SHARE: u64 = 16;

/// A sample's cells are kept only if their tree has at most this many squares.
const MAX_KEPT_SQUARES: usize = 4000;

/// Runs of one pattern in HashLife, which share a budget of nodes.
struct FarRuns<'a> {
    start: &'a Pattern,
    context: Context,
    control: Control,
    budget: u64,
    spent: Cell<u64>,
}

struct FarRun<'a> {
    runs: &'a FarRuns<'a>,
    engine: Box<dyn Engine>,
    age: u64,
}

struct Sample {
    age: u64,
    population: f64,
    fingerprint: Fingerprint,
    cells: Option<Quadtree>,
}

impl FarRuns<'_> {
    fn from(&self, states: &CellStates, age: u64) -> Result<FarRun<'_>> {
        let world = self.start.world.with_states(states.clone());
        let engine = ashlab_engine::build(&self.context, EngineKind::HashLife, self.start.rule(), &world)?.0;
        Ok(FarRun { runs: self, engine, age })
    }

    fn new_run(&self) -> Result<FarRun<'_>> {
        self.from(&self.start.world.states, 0)
    }

    fn spend(&self, nodes: u64) -> Result<()> {
        self.spent.set(self.spent.get() + nodes);
        let has_ended = self.spent.get() > self.budget || self.control.is_cancelled();
        if has_ended { Err(Error::limit("the budget ran out")) } else { Ok(()) }
    }
}

impl FarRun<'_> {
    fn advance_to(&mut self, age: u64) -> Result<Quadtree> {
        let FarRuns { start, context, control, .. } = self.runs;
        while self.age < age {
            let (before, left) = (self.engine.work(), BigUint::from(age - self.age));
            let done = self.engine.advance(context, &(start.generation() + self.age), &left, control)?;
            self.age += done.generations.iter_u64_digits().sum::<u64>();
            self.runs.spend(self.engine.work() - before)?;
        }
        let tree = self.engine.states().tree(start.rule().planes(), context.budget)?.into_owned();
        self.runs.spend(tree.size() as u64).map(|()| tree)
    }
}

impl Inquiry {
    /// Improves an `identity` of unknown kind, if it can.
    pub(crate) fn identify_far(
        &self,
        analyzer: &Analyzer,
        start: &Pattern,
        identity: &mut Identity,
        control: &Control,
    ) -> Result<()> {
        let mut settings = self.settings.clone();
        // The count of nodes, and so the answer, would depend on the threads.
        settings.threads = Some(NonZeroUsize::MIN);
        let context = settings.context(start.rule(), start.grid())?;
        if context.kernel.needs_strips().is_some() || !start.rule().is_deterministic() {
            return Ok(());
        }
        let (control, budget) = (control.silenced(), self.work() / WORK_PER_NODE);
        match (FarRuns { start, context, control, budget, spent: Cell::new(0) }).identify(analyzer, identity) {
            Err(error) if error.kind() == ErrorKind::Limit => Ok(()),
            outcome => outcome,
        }
    }
}

impl FarRuns<'_> {
    fn identify(&self, analyzer: &Analyzer, identity: &mut Identity) -> Result<()> {
        let (mut run, mut samples, mut seen) = (self.new_run()?, Vec::new(), FxHashMap::default());
        let (mut age, unit, reach) = (0, analyzer.rule_period(), identity.looked);
        let squares = run.advance_to(0)?.size() as u64;
        let per_doubling = (self.budget / NODES_PER_SAMPLED_SQUARE / (squares + 1)).clamp(1, MAX_SAMPLES);
        let (mut multiple, mut is_steady) = (None, true);
        while multiple.is_none() && age <= LAST_GENERATION && self.spent.get() < self.budget / 3 * 2 {
            let tree = run.advance_to(age)?;
            let fingerprint = Fingerprint::of(&tree);
            let Fingerprint { cells, population, .. } = fingerprint;
            multiple = seen.insert(cells, age).map(|earlier| age - earlier);
            samples.push(Sample {
                age,
                population,
                fingerprint,
                cells: (tree.size() <= MAX_KEPT_SQUARES).then_some(tree),
            });
            is_steady &= population < 2.0 * samples[0].population;
            identity.looked = identity.looked.max(age);
            let is_slow = !is_steady && age < reach * (self.spent.get() * TRIAL_SHARE / self.budget);
            if is_slow || (age.is_power_of_two() && growth::is_evident(&samples, age >= STEADY_AGE)) {
                break;
            }
            age += (age >> per_doubling.ilog2()).checked_ilog2().map_or(unit, |log| unit.max(1 << log));
        }
        drop(run);
        if multiple.is_none()
            && let Some(growth) = self.growth(analyzer, &samples, reach)?
        {
            (identity.kind, identity.order, identity.growth, identity.reason) =
                (Kind::Growing, growth.order(), Some(growth), None);
            return Ok(());
        }
        if multiple.is_none() && is_steady {
            multiple = self.multiple_by_giant_steps(analyzer, reach)?;
        }
        if let Some((period, shift)) =
            multiple.map(|multiple| self.least_period(&samples, multiple, unit)).transpose()?.flatten()
        {
            identity.set_oversized_cycle(period, shift);
            identity.looked = identity.looked.max(period);
        }
        Ok(())
    }
}
