//! Builds cells from the runs of RLE and MCell files. Limits stop a small file from using much memory.

use ashlab_base::{Budget, Error, Result, ensure, with_commas};
use ashlab_grid::{CellsBuilder, Grid, Size};
use ashlab_rule::Rule;

use crate::check_state;

/// The most columns or rows in a file.
pub(crate) const MAX_EXTENT: u64 = 1 << 60;

/// The most live cells in one run.
pub(crate) const MAX_RUN: u64 = 1 << 24;

/// The most live cells in all runs of over 64 together, in a rule of one plane.
const MAX_LONG_RUN_CELLS: u64 = 1 << 30;

pub(crate) struct RunBuilder<'a> {
    pub(crate) rule: &'a Rule,
    pub(crate) cells: CellsBuilder,
    /// Where the next cell goes.
    pub(crate) x: i64,
    pub(crate) y: i64,
    long_run_cells: u64,
}

impl<'a> RunBuilder<'a> {
    pub(crate) fn new(rule: &'a Rule) -> Self {
        Self { rule, cells: CellsBuilder::new(rule.planes()), x: 0, y: 0, long_run_cells: 0 }
    }

    /// Adds `count` cells in `state` or, without a state, moves down `count` rows.
    #[inline]
    pub(crate) fn add(&mut self, count: u64, state: Option<usize>) -> Result<()> {
        let too_large = |limit: String| Err(Error::limit(format!("run count too large: {limit}")));
        let position = if state.is_some() { self.x } else { self.y };
        ensure!(count != 0, "a run count must be at least 1");
        if state > Some(0) && count > MAX_RUN {
            return too_large(format!("a run may have {} live cells at most", with_commas(MAX_RUN)));
        } else if count.saturating_add(position.max(0) as u64) > MAX_EXTENT {
            return too_large("a pattern may be 2^60 cells across at most".into());
        }
        let Some(state) = state else {
            (self.x, self.y) = (0, self.y + count as i64);
            return Ok(());
        };
        check_state(state, self.rule)?;
        if state > 0 {
            self.long_run_cells += if count > 64 { count } else { 0 };
            if self.long_run_cells * self.rule.planes() as u64 > MAX_LONG_RUN_CELLS {
                let limit = with_commas(MAX_LONG_RUN_CELLS / self.rule.planes() as u64);
                return too_large(format!("long runs may have {limit} live cells in all"));
            }
            self.cells.put_run(self.x, self.y, count, state as u8);
        }
        self.x += count as i64;
        Ok(())
    }

    /// Stops a small file with many rows before it uses much memory. Placing the cells checks the grid exactly.
    pub(crate) fn check_room(&self, grid: &Grid, budget: Budget) -> Result<()> {
        const ALWAYS_ALLOWED_BYTES: u128 = 1 << 20;
        let bytes = self.cells.bytes();
        let max_bytes = |size: Size| u128::from(size.height()) * u128::from(size.width() + 256);
        let fits = bytes <= ALWAYS_ALLOWED_BYTES || grid.size().is_none_or(|size| bytes <= max_bytes(size));
        ensure!(fits, "the pattern does not fit its grid, {grid}");
        budget.check_pattern(bytes)
    }
}
