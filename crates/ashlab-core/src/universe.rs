//! The one way to run anything.

use std::num::NonZeroUsize;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::control::Control;
use crate::engine::{self, Choice, Context, Engine, EngineKind, Workers};
use crate::error::Result;
use crate::grid::Grid;
use crate::kernel::{Kernel, SimdLevel};
use crate::memory::Budget;
use crate::number::with_commas;
use crate::pattern::{Label, Pattern};
use crate::rule::Rule;

/// How a universe runs. Only the seed affects its cells.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Fixes every random choice.
    pub seed: u64,
    /// The most threads to use; by default, one for each core.
    pub threads: Option<NonZeroUsize>,
    /// The engine to use.
    pub engine: EngineKind,
    /// The instruction set to use.
    pub simd: SimdLevel,
    /// The most bytes that cells may take; by default, half of what the machine or its control group has.
    pub memory: Option<u64>,
}

impl Settings {
    pub(crate) fn budget(&self) -> Budget {
        Budget(self.memory)
    }
}

/// A generation that a universe can go back to.
#[derive(Default)]
pub(crate) struct Mark {
    cells: Vec<u8>,
    generation: BigUint,
}

/// A pattern in motion.
///
/// ```
/// use ashlab_core::{Control, Pattern, Settings, Universe};
///
/// let mut universe = Universe::new(Pattern::parse("x = 3, y = 1\n3o!")?, &Settings::default())?;
/// universe.advance(1u8, &Control::default())?;
/// assert_eq!(universe.pattern().to_rle()?, "#CXRLE Pos=1,-1 Gen=1\nx = 1, y = 3, rule = B3/S23\no$o$o!\n");
/// # Ok::<(), ashlab_core::Error>(())
/// ```
pub struct Universe {
    label: Label,
    seed: u64,
    context: Context,
    engine: Box<dyn Engine>,
    choice: Choice,
    just_drew: bool,
}

impl Universe {
    /// Loads `pattern` into the engine that suits it.
    pub fn new(pattern: Pattern, settings: &Settings) -> Result<Self> {
        let Pattern { body, mut label } = pattern;
        let context = Context {
            kernel: Kernel::new(&label.rule, &label.grid, settings.seed, settings.simd, settings.budget())?,
            workers: Workers::new(settings.threads),
            budget: settings.budget(),
        };
        let (engine, choice) = engine::build(&context, settings.engine, &label, &body)?;
        (label.fields, label.needs_start) = (Vec::new(), false);
        Ok(Self { just_drew: false, label, seed: settings.seed, context, engine, choice })
    }

    /// Runs for some generations, or until `control` is cancelled. Either way, and after an error too, the universe is
    /// left at a whole generation.
    pub fn advance(&mut self, generations: impl Into<BigUint>, control: &Control) -> Result<()> {
        let mut left = generations.into();
        while left != BigUint::ZERO && !control.is_cancelled() {
            left -= self.advance_a_little(&left, control)?;
        }
        Ok(())
    }

    /// Runs for as much of `limit`, which is not 0, as takes a moment, and returns how much that was.
    #[instability::unstable]
    pub fn advance_a_little(&mut self, limit: &BigUint, control: &Control) -> Result<BigUint> {
        let done = self.engine.advance(&self.context, &self.label.generation, limit, control)?;
        self.label.generation += &done.generations;
        self.just_drew = done.drew;
        if let Some(choice) = done.moved_to {
            let generation = with_commas(&self.label.generation);
            control.note(&format!("engine: {} from generation {generation}, because {}", choice.kind, choice.reason));
            self.choice = choice;
        }
        control.report(&self.label.generation);
        Ok(done.generations)
    }

    /// The rule.
    pub fn rule(&self) -> &Rule {
        &self.label.rule
    }

    /// The grid.
    pub fn grid(&self) -> &Grid {
        &self.label.grid
    }

    /// The seed of its random choices.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The generation, counting those that the pattern had behind it.
    pub fn generation(&self) -> &BigUint {
        &self.label.generation
    }

    /// The engine in use.
    pub fn engine(&self) -> EngineKind {
        self.choice.kind
    }

    /// Why that engine is in use, in words that may change between releases.
    #[instability::unstable]
    pub fn engine_reason(&self) -> &str {
        self.choice.reason
    }

    /// The instruction set in use.
    #[instability::unstable]
    pub fn simd(&self) -> SimdLevel {
        self.context.kernel.simd()
    }

    /// The number of cells in each of [`Rule::state_names`].
    pub fn state_counts(&self) -> Vec<BigUint> {
        self.engine.counts(&self.context)
    }

    /// The number of cells that are not in state 0.
    pub fn population(&self) -> BigUint {
        self.state_counts().into_iter().sum()
    }

    /// A copy of the present generation.
    pub fn pattern(&self) -> Pattern {
        let fields = self.engine.fields().into_iter().map(Some).collect();
        Pattern {
            body: self.engine.body(),
            label: Label { fields, variables: self.engine.variables(), ..self.label.clone() },
        }
    }

    /// The sum over the grid of each of [`Rule::field_names`].
    pub(crate) fn field_totals(&self) -> Vec<f64> {
        self.engine.field_totals()
    }

    /// The value of each of [`Rule::output_names`]. One that has no meaning here is not a number.
    pub fn outputs(&self) -> Vec<f64> {
        self.engine.outputs(&self.context, self.generation())
    }

    /// The value of each of [`Rule::series_names`].
    pub fn series(&self) -> Vec<f64> {
        let counts = self.listed_counts().into_iter().map(|count| count.to_f64().unwrap_or(f64::INFINITY));
        counts.chain(self.field_totals()).chain(self.outputs()).collect()
    }

    /// Those of the series that are whole numbers.
    pub(crate) fn listed_counts(&self) -> Vec<BigUint> {
        let (counts, is_model) = (self.state_counts(), self.rule().model().is_some());
        let population: BigUint = counts.iter().sum();
        let empty = self.grid().size().filter(|_| is_model).map(|size| size.width() * size.height() - &population);
        let is_listed = is_model || counts.len() > 1;
        [population].into_iter().chain(empty).chain(counts.into_iter().filter(|_| is_listed)).collect()
    }

    /// Makes room for a copy by freeing what only stepping needs.
    pub(crate) fn release_scratch(&mut self) {
        self.engine.release_scratch();
    }

    pub(crate) fn digest(&self) -> Option<u128> {
        self.engine.digest().map(|digest| digest ^ u128::from(self.context.kernel.phase(self.generation())))
    }

    /// Whether the latest call of `advance_a_little` may have drawn a random number.
    pub(crate) fn just_drew(&self) -> bool {
        self.just_drew
    }

    /// Notes the present generation of a bounded grid in `mark`, whose memory is used again.
    pub(crate) fn mark(&self, mark: &mut Mark) {
        mark.cells.clear();
        self.engine.mark(&mut mark.cells);
        mark.generation.clone_from(&self.label.generation);
    }

    pub(crate) fn go_back(&mut self, mark: &Mark) {
        self.engine.go_back(&mark.cells);
        self.label.generation.clone_from(&mark.generation);
    }

    /// Goes on by some whole turns of a cycle.
    pub(crate) fn skip_cycles(&mut self, generations: u64) {
        self.label.generation += generations;
    }

    /// Goes back one turn of a cycle, which changes nothing but the generation.
    pub(crate) fn rewind_cycle(&mut self, period: u64) {
        self.label.generation -= period;
    }
}

impl Mark {
    pub(crate) fn bytes(&self) -> usize {
        self.cells.len()
    }
}
