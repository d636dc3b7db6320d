//! Engines store a universe's cells and decide which to hand to the kernel. None of them knows any rule.

mod choose;
mod dense;
mod tiles;
mod workers;

use num_bigint::BigUint;

pub use choose::EngineKind;
pub(crate) use choose::{Choice, choose};
pub(crate) use workers::Workers;

use crate::error::Result;
use crate::grid::{Cells, Grid};
use crate::kernel::Kernel;
use crate::memory::Budget;

/// What every engine works with.
pub(crate) struct Context {
    pub(crate) kernel: Kernel,
    pub(crate) workers: Workers,
    pub(crate) budget: Budget,
}

/// What one call of [`Engine::advance`] did.
pub(crate) struct Advance {
    pub(crate) generations: BigUint,
    /// False only if no random number was drawn.
    pub(crate) drew: bool,
}

pub(crate) trait Engine: Send {
    /// Advances from `generation` by at least one and at most `limit`, and returns within a few hundredths of a
    /// second where one generation allows it. After an error the cells are as they were.
    fn advance(&mut self, context: &Context, generation: &BigUint, limit: &BigUint) -> Result<Advance>;

    /// The number of cells in each live state.
    fn counts(&self, context: &Context) -> Vec<BigUint>;

    fn cells(&self) -> Cells;

    /// A hash of all cells, from an engine of bounded grids.
    fn digest(&self) -> Option<u128> {
        None
    }

    /// Frees the memory that only stepping needs.
    fn release_scratch(&mut self) {}
}

/// The engine that [`choose`] named for `grid`, holding `cells`.
pub(crate) fn build(context: &Context, grid: Grid, cells: &Cells) -> Result<Box<dyn Engine>> {
    Ok(match grid.bounds() {
        Some((size, edges)) => Box::new(dense::Dense::new(context, size, edges, cells)?),
        None => Box::new(tiles::Tiles::new(context, cells)?),
    })
}

/// Refuses at once a grid, or a filled rectangle of the plane, that cannot fit in the budget.
pub(crate) fn check_room(budget: Budget, grid: Grid, filled: crate::grid::Size, planes: usize) -> Result<()> {
    match grid.bounds() {
        Some((size, edges)) => dense::check_room(budget, size, edges, planes),
        None => tiles::check_room(budget, filled, planes),
    }
}

/// A generation modulo 2^64, which is all that kernels need of it.
fn low_word(generation: &BigUint) -> u64 {
    generation.iter_u64_digits().next().unwrap_or(0)
}
