//! A hash table from blocks to their results, with a limit on memory.

use ashlab_base::Budget;

use crate::kernel::{prefer_huge_pages, prefetch};

/// The cache is cleared beyond this size, or beyond the budget divided by the second number. Entries in use are soon
/// computed again.
const MAX_BYTES: usize = 192 << 20;
const BUDGET_PER_CACHE: u128 = 16;

const FIRST_SLOTS: usize = 256;

#[inline(always)]
fn mix(hash: u64, word: &u64) -> u64 {
    (hash.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// It is 0 for an empty square, and for no other.
#[inline(always)]
pub(super) fn hash<const P: usize>(square: &[u64; P]) -> u64 {
    square.iter().fold(0, mix).rotate_left(32) | u64::from(square.iter().fold(0, |any, cells| any | cells) != 0)
}

/// A key is `KEY_SQUARES` squares, and its value is one. Entries are in order of insertion, so that those of one place
/// in the pattern are near each other.
pub(super) struct Cache<const P: usize, const KEY_SQUARES: usize> {
    /// The high half of a key's hash, and the number of its entry from 1; or 0.
    slots: Vec<[u32; 2]>,
    entries: Vec<([[u64; P]; KEY_SQUARES], [u64; P])>,
    budget: Budget,
}

impl<const P: usize, const KEY_SQUARES: usize> Cache<P, KEY_SQUARES> {
    pub(super) fn new(budget: Budget) -> Self {
        Self { slots: vec![[0; 2]; FIRST_SLOTS], entries: Vec::new(), budget }
    }

    /// A key's tag, from the [`hash`] of each square, with the generations in its low bits; or 0 if there is nothing to
    /// compute. The slot is fetched meanwhile.
    #[inline(always)]
    pub(super) fn tag(&self, hashes: [u64; KEY_SQUARES], generations: usize) -> u32 {
        if generations == 0 || hashes == [0; KEY_SQUARES] {
            return 0;
        }
        let tag = (hashes.iter().fold(0, mix) >> 32) as u32 & !7 | generations as u32;
        prefetch(&self.slots, self.home(tag));
        tag
    }

    /// Fetches the entry that is most likely wanted, once its slot has been fetched.
    #[inline(always)]
    pub(super) fn expect(&self, tag: u32) {
        let number = self.slots[self.home(tag)][1].saturating_sub(1) as usize;
        let words = self.entries.get(number).map_or(&[][..], |(asked, _)| asked.as_flattened());
        for word in (0..P * (KEY_SQUARES + 1)).step_by(8).chain([P * (KEY_SQUARES + 1) - 1]) {
            prefetch(words, word);
        }
    }

    #[inline(always)]
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    pub(super) fn find(&self, tag: u32, key: [&[u64; P]; KEY_SQUARES]) -> Option<[u64; P]> {
        let mut place = self.home(tag);
        loop {
            let [found, number] = self.slots[place];
            let number = number.checked_sub(1)?;
            if found == tag {
                let (asked, answer) = &self.entries[number as usize];
                let differ = |differ, square: usize| {
                    (0..P).fold(differ, |differ, plane| differ | (asked[square][plane] ^ key[square][plane]))
                };
                if (0..KEY_SQUARES).fold(0, differ) == 0 {
                    return Some(*answer);
                }
            }
            place = (place + 1) & (self.slots.len() - 1);
        }
    }

    pub(super) fn add(&mut self, tag: u32, key: &[[u64; P]; KEY_SQUARES], answer: [u64; P]) {
        let bytes = size_of_val(&self.entries[..]);
        if bytes >= MAX_BYTES || !self.budget.allows(BUDGET_PER_CACHE * bytes as u128) {
            self.entries.clear();
            self.slots.fill([0; 2]);
        } else if 2 * self.entries.len() >= self.slots.len() {
            let larger = vec![[0; 2]; 2 * self.slots.len()];
            self.entries.reserve_exact(self.entries.len());
            prefer_huge_pages(&larger);
            prefer_huge_pages(&self.entries);
            let old = std::mem::replace(&mut self.slots, larger);
            old.into_iter().filter(|slot| slot[1] != 0).for_each(|slot| self.enter(slot));
        }
        self.entries.push((*key, answer));
        self.enter([tag, self.entries.len() as u32]);
    }

    fn enter(&mut self, slot: [u32; 2]) {
        let mut place = self.home(slot[0]);
        while self.slots[place][1] != 0 {
            place = (place + 1) & (self.slots.len() - 1);
        }
        self.slots[place] = slot;
    }
}
