//! The cells that are in some states, kept so that changing one and finding the nth both take logarithmic time.

use std::sync::Arc;

use super::grid_layout::Space;

pub(super) struct CellIndex {
    /// For each state, whether its cells belong.
    pub states: Arc<[bool]>,
    /// A bit for each cell, in reading order.
    words: Vec<u64>,
    /// Fenwick's tree: entry n counts the bits of the words from n & (n + 1) to n.
    counts: Vec<usize>,
    pub len: usize,
}

impl CellIndex {
    pub(super) fn new(states: Arc<[bool]>, space: &Space, column: &[u8]) -> Self {
        let mut words = vec![0u64; space.cells().div_ceil(64)];
        for (cell, site) in space.row_ranges().flatten().enumerate() {
            words[cell / 64] |= u64::from(states[usize::from(column[site])]) << (cell % 64);
        }
        let mut counts: Vec<_> = words.iter().map(|word| word.count_ones() as usize).collect();
        let len = counts.iter().sum();
        for word in (0..words.len()).filter(|word| word | (word + 1) < words.len()) {
            counts[word | (word + 1)] += counts[word];
        }
        Self { states, words, counts, len }
    }

    /// Records a cell's new state.
    pub(super) fn update(&mut self, cell: usize, state: u8) {
        let (mut word, bit, belongs) = (cell / 64, 1 << (cell % 64), self.states[usize::from(state)]);
        if (self.words[word] & bit != 0) == belongs {
            return;
        }
        let change = if belongs { 1 } else { -1 };
        self.words[word] ^= bit;
        self.len = self.len.wrapping_add_signed(change);
        while let Some(count) = self.counts.get_mut(word) {
            *count = count.wrapping_add_signed(change);
            word |= word + 1;
        }
    }

    /// In reading order.
    pub(super) fn cells(&self) -> Vec<usize> {
        let mut cells = Vec::with_capacity(self.len);
        for (first, mut bits) in (0..).step_by(64).zip(self.words.iter().copied()) {
            while bits != 0 {
                cells.push(first + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
        cells
    }

    /// The cell that has `rank` others before it, which must be below `len`.
    pub(super) fn nth(&self, mut rank: usize) -> usize {
        let mut word = 0;
        for step in (0..=self.counts.len().ilog2()).rev().map(|power| 1 << power) {
            if let Some(count) = self.counts.get(word + step - 1).filter(|&&count| count <= rank) {
                (word, rank) = (word + step, rank - count);
            }
        }
        64 * word + (0..rank).fold(self.words[word], |bits, _| bits & (bits - 1)).trailing_zeros() as usize
    }
}
