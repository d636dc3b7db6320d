//! Garbage collection. Squares refer only to the level below, so marking is one pass down the levels and compacting
//! one pass up, with no recursion and no second copy.

use std::sync::atomic::Ordering::Relaxed;

use super::Square;
use super::index::Full;
use super::store::{BUSY, Store, UNKNOWN, words_of};
use crate::grid::LEAF_LEVEL;

/// What survives beside the present pattern.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    /// The newest eighth of each level, with what is known of their futures and the pattern's.
    RecentWork,
    Nothing,
}

/// The surviving squares of a level. A square's new index is the number of survivors before it.
struct Survivors {
    bits: Vec<u64>,
    before: Vec<u32>,
}

impl Survivors {
    fn none(len: usize) -> Self {
        Self { bits: vec![0; len / 64 + 1], before: Vec::new() }
    }

    fn add(&mut self, square: u32) {
        self.bits[square as usize / 64] |= 1 << (square % 64);
    }

    fn has(&self, square: u32) -> bool {
        self.bits.get(square as usize / 64).is_some_and(|bits| bits >> (square % 64) & 1 == 1)
    }

    fn iter(&self) -> impl Iterator<Item = u32> {
        (0..64 * self.bits.len() as u32).filter(|&square| self.has(square))
    }

    fn number(&mut self) {
        let counts = self.bits.iter().map(|bits| bits.count_ones());
        self.before = counts.scan(0, |total, count| Some(std::mem::replace(total, *total + count))).collect();
    }

    fn new_index(&self, square: u32) -> u32 {
        self.before[square as usize / 64] + (self.bits[square as usize / 64] & !(!0 << (square % 64))).count_ones()
    }
}

impl Store {
    /// Frees the squares that are not kept, and gives `root` its new index.
    pub(super) fn collect(&mut self, root: &mut Square, keep: Keep) -> Result<(), Full> {
        let mut survivors = self.mark(*root, keep);
        survivors.iter_mut().for_each(Survivors::number);
        root.index = survivors[root.level].new_index(root.index);
        let mut outcome = Ok(());
        for level in LEAF_LEVEL..self.levels.len() {
            let (below, stored, mut len) = (&survivors[level - 1], &self.levels[level], 1);
            for old in survivors[level].iter().skip(1).map(|old| old as usize) {
                if level == LEAF_LEVEL {
                    let words = stored.leaves[old * self.planes..][..self.planes].iter().flat_map(words_of);
                    let places = stored.leaves[len * self.planes..].as_flattened();
                    places.iter().zip(words).for_each(|(place, word)| place.store(word, Relaxed));
                } else {
                    let node = &stored.nodes[old];
                    let future = if below.has(node.future()) { below.new_index(node.future()) } else { UNKNOWN };
                    stored.nodes[len].set(node.quarters().map(|quarter| below.new_index(quarter)), future);
                }
                len += 1;
            }
            outcome = outcome.and(self.resize(level, len, len, true));
        }
        outcome
    }

    fn mark(&self, root: Square, keep: Keep) -> Vec<Survivors> {
        let mut survivors: Vec<_> = self.levels.iter().map(|level| Survivors::none(level.index.len())).collect();
        survivors[root.level].add(root.index);
        for level in (LEAF_LEVEL..self.levels.len()).rev() {
            let [below, here] = survivors.get_disjoint_mut([level - 1, level]).expect("two levels");
            let stored = &self.levels[level];
            here.add(0);
            if level == LEAF_LEVEL {
                break;
            }
            if keep == Keep::RecentWork {
                let len = stored.index.len() as u32;
                (len - len / 8..len)
                    .filter(|&node| self.quarters(level, node) != [0; 4])
                    .for_each(|node| here.add(node));
            }
            for node in here.iter().skip(1).map(|node| &stored.nodes[node as usize]) {
                node.quarters().into_iter().for_each(|quarter| below.add(quarter));
                if keep == Keep::RecentWork && node.future() < BUSY {
                    below.add(node.future());
                }
            }
        }
        survivors
    }
}
