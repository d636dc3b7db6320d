//! Noticing that a bounded grid has settled.
//!
//! Each generation is remembered by a 128-bit hash. The first hash to come twice gives both the first generation of
//! the cycle and its least period, with no second run.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use crate::universe::Universe;

/// Every period up to this is found. Older generations are forgotten, to bound the memory.
pub(super) const MAX_PERIOD: usize = 1_000_000;

#[derive(Default)]
pub(super) struct CycleFinder {
    /// When each hash was seen: in the newer map, or in the one that filled up before it.
    seen: [FxHashMap<u128, u64>; 2],
    observed: u64,
    certain_since: BigUint,
}

impl CycleFinder {
    /// Takes each generation in turn. Returns the period once one repeats with no random number drawn between.
    pub(super) fn observe(&mut self, universe: &Universe) -> Option<u64> {
        let digest = universe.digest()?;
        if *universe.certain_since() != self.certain_since {
            self.certain_since.clone_from(universe.certain_since());
            self.seen = Default::default();
        }
        self.observed += 1;
        if let Some(earlier) = self.seen.iter().find_map(|seen| seen.get(&digest)) {
            // A longer cycle may have begun among the forgotten generations, so its start is not known.
            let period = self.observed - earlier;
            if period <= MAX_PERIOD as u64 {
                return Some(period);
            }
        }
        if self.seen[0].len() == MAX_PERIOD {
            self.seen.swap(0, 1);
            self.seen[0].clear();
        }
        self.seen[0].insert(digest, self.observed);
        None
    }
}
