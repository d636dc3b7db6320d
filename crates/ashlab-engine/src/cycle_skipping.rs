//! Skipping whole cycles of a long run on a bounded grid.

use num_bigint::BigUint;

use crate::CycleDetector;

/// With more generations than this to go, the cells are hashed after each call of the engine.
const LONG_RUN_GENERATIONS: u32 = 4096;

/// The maximum number of generations between two hashes.
pub(crate) const MAX_GENERATIONS_PER_HASH: usize = 240;

const REMEMBERED_HASHES: usize = 256;

pub(crate) struct CycleSkipper {
    detector: CycleDetector,
    elapsed: u64,
    /// A number of generations after which the cells are known to repeat.
    period: Option<u64>,
}

impl Default for CycleSkipper {
    fn default() -> Self {
        Self { detector: CycleDetector::new(REMEMBERED_HASHES), elapsed: 0, period: None }
    }
}

impl CycleSkipper {
    /// As much of `limit` as is whole cycles, if any is.
    pub(crate) fn skippable(&self, limit: &BigUint) -> Option<BigUint> {
        self.period.filter(|&period| *limit >= period.into()).map(|period| limit - limit % period)
    }

    pub(crate) fn is_worth_seeking(&self, limit: &BigUint) -> bool {
        self.period.is_none() && *limit > LONG_RUN_GENERATIONS.into()
    }

    /// Takes the hash of the cells and the rule's phase, `generations` after the last. Without one it starts again.
    pub(crate) fn note(&mut self, hash: Option<u128>, generations: u64) {
        let Some(hash) = hash else { return self.detector.reset() };
        self.elapsed += generations;
        let period = self.detector.observe(hash, self.elapsed).map(|earlier| self.elapsed - earlier);
        self.period = period.filter(|&period| period > 0);
    }
}
