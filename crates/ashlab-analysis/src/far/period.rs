//! Finds a long period, and reduces a multiple of one to the period itself.

use std::hash::BuildHasher;

use ashlab_base::Result;
use ashlab_grid::CellStates;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{FarRuns, Fingerprint, LAST_GENERATION, Sample};
use crate::object_runner::Analyzer;
use crate::shape::Shape;

/// The baby steps list at most this many cells in all.
const MAX_LISTED_CELLS: u64 = 40_000_000;

/// Listing this many cells takes as long as a node.
const CELLS_PER_NODE: u64 = 4;

impl FarRuns<'_> {
    /// Each of the first `stride` generations is remembered, so one of every `stride` after them finds any period. The
    /// result is only likely to be a multiple of it. `reach` is as far as a plain run could go.
    pub(super) fn multiple_by_giant_steps(&self, analyzer: &Analyzer, reach: u64) -> Result<Option<u64>> {
        let (start, start_gen) = analyzer.shape_of(self.start)?;
        let Some(log) = reach.min(MAX_LISTED_CELLS / (start.len() as u64 + 1)).checked_ilog2().filter(|&log| log > 0)
        else {
            return Ok(None);
        };
        let (stride, hash) = (1 << log, |shape: Shape| FxBuildHasher.hash_one(shape.cropped()));
        let (mut stepper, mut early) = (analyzer.start(&start, start_gen)?, FxHashMap::default());
        for age in (0..stride).step_by(analyzer.rule_period() as usize) {
            early.insert(hash(stepper.shape()?), age);
            stepper.advance(analyzer.rule_period())?;
        }
        let mut run = self.new_run()?;
        for age in (1..LAST_GENERATION / stride).map(|steps| steps * stride) {
            let (now, _) = analyzer.shape_of(&self.start.with_states(CellStates::Tree(run.advance_to(age)?)))?;
            self.spend(now.len() as u64 / CELLS_PER_NODE + 1)?;
            if let Some(earlier) = early.get(&hash(now)) {
                return Ok(Some(age - earlier));
            }
        }
        Ok(None)
    }

    /// The period and the shift, if the start recurs after `multiple` generations. Every period is a multiple of `unit`.
    pub(super) fn least_period(&self, samples: &[Sample], multiple: u64, unit: u64) -> Result<Option<(u64, [i64; 2])>> {
        let first = &samples[0].fingerprint;
        let shift_after = |age: u64| {
            // Each of these runs is shorter than the one that found the multiple.
            self.spent.set(0);
            let later = match samples.iter().find(|sample| sample.age == age) {
                Some(sample) => &sample.fingerprint,
                None => &Fingerprint::of(&self.new_run()?.advance_to(age)?),
            };
            let shift = [0, 1].map(|axis| i64::try_from(&later.corner[axis] - &first.corner[axis]).unwrap_or(0));
            Result::Ok((later.cells == first.cells).then_some(shift))
        };
        let Some(mut shift) = shift_after(multiple)? else { return Ok(None) };
        let (mut period, mut untried, mut factor) = (multiple, multiple / unit, 2);
        while untried > 1 {
            factor = if factor * factor > untried { untried } else { factor };
            let may_divide =
                untried.is_multiple_of(factor) && shift.iter().all(|along| along.unsigned_abs().is_multiple_of(factor));
            if may_divide && let Some(shorter) = shift_after(period / factor)? {
                (period, shift, untried) = (period / factor, shorter, untried / factor);
                continue;
            }
            while untried.is_multiple_of(factor) {
                untried /= factor;
            }
            factor += 1;
        }
        Ok(Some((period, shift)))
    }
}
