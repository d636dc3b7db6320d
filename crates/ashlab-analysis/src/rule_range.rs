//! The least and the greatest rule in which a pattern behaves the same: those that agree on every block that it has.

use ashlab_base::Result;
use ashlab_rule::{Rule, Table};
use rustc_hash::FxHashMap;

use crate::object_runner::Analyzer;
use crate::shape::{Point, Shape};

/// With more cells in all its generations, a pattern gets no range.
pub(crate) const MAX_CELLS: u64 = 2_000_000;

/// The rules in which a pattern goes through the same generations.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RuleRange {
    /// The least and the greatest isotropic rule.
    pub isotropic: [Rule; 2],
    /// The same among rules that only count neighbours, if its own rule is one.
    pub totalistic: Option<[Rule; 2]>,
}

impl RuleRange {
    /// The range of the first `generations` steps from `start`.
    pub(crate) fn of(analyzer: &Analyzer, start: &Shape, start_gen: u64, generations: u64) -> Result<Option<Self>> {
        if !analyzer.rule.has_range() {
            return Ok(None);
        }
        let (mut stepper, mut is_used, mut cells) = (analyzer.start(start, start_gen)?, [false; 512], 0);
        let mut blocks: FxHashMap<Point, u16> = FxHashMap::default();
        for _ in 0..generations {
            cells += stepper.population;
            if cells > MAX_CELLS {
                return Ok(None);
            }
            let shape = stepper.shape()?;
            for (cell, place) in
                shape.iter().filter(|cell| cell.state == 1).flat_map(|cell| (0..9).map(move |place| (cell, place)))
            {
                *blocks.entry([cell.x + 1 - place % 3, cell.y + 1 - place / 3]).or_default() |= 256 >> place;
            }
            // A dying cell ages whatever its neighbours are.
            shape.iter().filter(|cell| cell.state > 1).for_each(|cell| _ = blocks.remove(&[cell.x, cell.y]));
            let background = if analyzer.rule.background(&stepper.generation.into()) == 1 { 511 } else { 0 };
            blocks
                .drain()
                .map(|(_, block)| block)
                .chain([0])
                .for_each(|block| is_used[usize::from(block ^ background)] = true);
            stepper.advance(1)?;
        }
        // Without its B0, a rule would not fill the background, and would read these cells as others.
        is_used[0] = true;
        let used = Table::from_fn(|block| is_used[usize::from(block)]);
        Ok(analyzer
            .rule
            .range(&used, true)
            .map(|isotropic| Self { isotropic, totalistic: analyzer.rule.range(&used, false) }))
    }
}
