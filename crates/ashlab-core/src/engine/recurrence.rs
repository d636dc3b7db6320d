//! Noticing that a long run has come round, so that whole cycles can be skipped.

use num_bigint::BigUint;

/// With more generations than this to go, the cells are hashed now and then.
const FAR_GENERATIONS: u32 = 4096;

/// The most generations between two looks for a cycle.
pub(super) const FAR_CALL_GENERATIONS: usize = 240;

/// Brent's method, on the generations at which an engine's calls end. It finds some multiple of the period.
#[derive(Default)]
pub(super) struct Recurrence {
    /// The hash of an earlier generation since which nothing was drawn, how long ago that was, and when to take another.
    landmark: Option<(u128, u64, u64)>,
    /// A number of generations after which the cells are known to repeat.
    period: Option<u64>,
}

impl Recurrence {
    /// As much of `limit` as is whole cycles, if any is.
    pub(super) fn skippable(&self, limit: &BigUint) -> Option<BigUint> {
        self.period.filter(|&period| *limit >= period.into()).map(|period| limit - limit % period)
    }

    pub(super) fn is_worth_seeking(&self, limit: &BigUint) -> bool {
        self.period.is_none() && *limit > FAR_GENERATIONS.into()
    }

    /// Takes the hash of the cells and the rule's phase, `generations` after the last. Without one it starts afresh.
    pub(super) fn note(&mut self, digest: Option<u128>, generations: u64) {
        let Some(digest) = digest else { return self.landmark = None };
        self.landmark = match self.landmark.map(|(earlier, age, span)| (earlier, age + generations, span)) {
            Some((earlier, age, _)) if earlier == digest => {
                self.period = Some(age);
                None
            }
            Some((earlier, age, span)) if age < span => Some((earlier, age, span)),
            known => Some((digest, 0, 2 * known.map_or(generations, |(_, age, _)| age))),
        };
    }
}
