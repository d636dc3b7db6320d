//! The cycle detector: it remembers hashes of a bounded grid, and reports the first one that comes twice.
//!
//! A caller that hashes every generation finds the start and the least period of the cycle. One that hashes less often
//! finds a multiple of the period. Old hashes are forgotten to bound the memory, except for the 1st, 2nd, 4th, 8th and
//! so on. As in Brent's method, those find a cycle of any length in the end.

use std::io;

use ashlab_base::{Decoder, Encoder};
use rustc_hash::FxHashMap;

pub struct CycleDetector {
    /// When each hash was seen: in the newer map, or in the one that filled up before it.
    recent: [FxHashMap<u128, u64>; 2],
    capacity: usize,
    kept: Vec<(u128, u64)>,
    count: u64,
}

impl CycleDetector {
    /// It remembers at least the latest `capacity` hashes.
    pub fn new(capacity: usize) -> Self {
        Self { recent: Default::default(), capacity, kept: Vec::new(), count: 0 }
    }

    /// Forgets all hashes. After a random draw, equal cells no longer mean an equal future.
    pub fn reset(&mut self) {
        self.recent.iter_mut().for_each(FxHashMap::clear);
        self.kept.clear();
        self.count = 0;
    }

    /// The number of hashes since the last reset.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// When `hash` was last seen.
    pub fn find(&self, hash: u128) -> Option<u64> {
        let kept = || self.kept.iter().rfind(|(kept, _)| *kept == hash).map(|&(_, time)| time);
        self.recent.iter().find_map(|recent| recent.get(&hash).copied()).or_else(kept)
    }

    /// Records the hash at `time`, and returns when it was last seen before.
    pub fn observe(&mut self, hash: u128, time: u64) -> Option<u64> {
        let earlier = self.find(hash);
        if self.recent[0].len() >= self.capacity {
            self.recent.swap(0, 1);
            self.recent[0].clear();
        }
        self.recent[0].insert(hash, time);
        self.count += 1;
        if self.count.is_power_of_two() {
            self.kept.push((hash, time));
        }
        earlier
    }

    /// Writes the recent hashes.
    pub fn save(&self, out: &mut Encoder<'_>) -> io::Result<()> {
        self.recent.iter().try_for_each(|recent| {
            out.number(recent.len() as u64)?;
            out.numbers(recent.iter().flat_map(|(&hash, &time)| [hash as u64, (hash >> 64) as u64, time]))
        })
    }

    pub fn restore(&mut self, input: &mut Decoder<'_>) -> io::Result<()> {
        for recent in &mut self.recent {
            for _ in 0..input.index(self.capacity + 1)? {
                recent.insert(u128::from(input.number()?) | u128::from(input.number()?) << 64, input.number()?);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_repeat(capacity: usize, [lifespan, period]: [u64; 2]) -> [u64; 2] {
        let mut detector = CycleDetector::new(capacity);
        let hash = |time: u64| if time < lifespan { time } else { lifespan + (time - lifespan) % period };
        (0..).find_map(|time| detector.observe(hash(time).into(), time).map(|then| [then, time - then])).unwrap()
    }

    #[test]
    fn a_cycle_within_the_capacity_is_found_at_its_start() {
        assert_eq!(first_repeat(10, [1000, 10]), [1000, 10]);
    }

    #[test]
    fn a_longer_cycle_is_found_later() {
        assert_eq!(first_repeat(10, [1000, 777]), [1023, 777]);
    }
}
