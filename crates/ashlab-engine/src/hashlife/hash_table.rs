//! The hash table that finds a square of one level by its content.
//!
//! A slot is 32 bits: the square's index in the low bits, and spare bits of its hash above. So a search reads one
//! cache line of slots, and almost never a square other than the right one. Threads share it without locks.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use crate::kernel::{prefer_huge_pages, prefetch};

/// A thread takes this many indices at a time, so that threads seldom write to the same cache line.
const CLAIM: u32 = 16;

/// A smaller array would waste a large share of its huge pages.
const MIN_HUGE_BYTES: usize = 6 << 20;

/// The level has no room for another square.
pub(super) struct Full;

#[derive(Default)]
pub(super) struct Index {
    slots: Vec<AtomicU32>,
    /// Indices below this have been claimed. One that was claimed and not used holds an empty square.
    claimed: AtomicU32,
    capacity: u32,
}

impl Index {
    /// Slots are at most five eighths full, and their number is a power of two.
    pub(super) fn slots_for(capacity: usize) -> usize {
        (capacity * 8 / 5 + 1).next_power_of_two()
    }

    pub(super) fn capacity(&self) -> usize {
        self.capacity as usize
    }

    pub(super) fn len(&self) -> usize {
        self.claimed.load(Relaxed).min(self.capacity) as usize
    }

    /// Sets the capacity, and the number of squares. Returns whether the table was emptied and must be refilled.
    pub(super) fn resize(&mut self, capacity: usize, len: usize, renumbered: bool) -> Result<bool, Full> {
        let emptied = renumbered || Self::slots_for(capacity) != self.slots.len();
        if emptied {
            set_length(&mut self.slots, 0, Self::slots_for(capacity))?;
        }
        (self.capacity, self.claimed) = (capacity as u32, AtomicU32::new(len as u32));
        Ok(emptied)
    }

    /// Enters squares that are all different, given the hash of each that is not empty.
    pub(super) fn refill(&mut self, hash_of: impl Fn(u32) -> Option<u64>) {
        const GROUP: u32 = 64;
        let (mask, len) = (self.slots.len() - 1, self.len() as u32);
        let mut hashed = Vec::with_capacity(GROUP as usize);
        for first in (1..len).step_by(GROUP as usize) {
            let group = (first..len.min(first + GROUP)).filter_map(|square| Some((square, hash_of(square)?)));
            hashed.extend(group.inspect(|&(_, hash)| self.table().prefetch(hash)));
            for (square, hash) in hashed.drain(..) {
                let mut slot = (hash >> 32) as usize & mask;
                while *self.slots[slot].get_mut() != 0 {
                    slot = (slot + 1) & mask;
                }
                *self.slots[slot].get_mut() = hash as u32 & !(mask as u32) | square;
            }
        }
    }

    #[inline(always)]
    pub(super) fn table(&self) -> Table<'_> {
        Table { slots: &self.slots, index: self }
    }

    #[cold]
    fn claim(&self) -> Result<Range<u32>, Full> {
        let after = |start: u32| Some(start + CLAIM).filter(|&end| end <= self.capacity);
        self.claimed.fetch_update(Relaxed, Relaxed, after).map(|start| start..start + CLAIM).map_err(|_| Full)
    }
}

/// An index with its slots at hand. Through the index itself, their address would be read again after each write.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    slots: &'a [AtomicU32],
    index: &'a Index,
}

impl Table<'_> {
    #[inline(always)]
    pub(super) fn prefetch(self, hash: u64) {
        prefetch(self.slots, (hash >> 32) as usize & self.slots.len().wrapping_sub(1));
    }

    /// The index of the square that `matches`, which `write` creates at one of the `spare` indices if there is none.
    /// `erase` empties a square again.
    #[inline(always)]
    pub(super) fn find_or_add<const SHARED: bool>(
        self,
        hash: u64,
        spare: &mut Range<u32>,
        matches: impl Fn(u32) -> bool,
        write: impl Fn(u32),
        erase: impl Fn(u32),
    ) -> Result<u32, Full> {
        let mask = self.slots.len().wrapping_sub(1);
        let tag = hash as u32 & !(mask as u32);
        let mut place = (hash >> 32) as usize & mask;
        loop {
            let slot = self.slots.get(place).ok_or(Full)?;
            let square = slot.load(Acquire) ^ tag;
            if square == tag {
                if spare.start == spare.end {
                    *spare = self.index.claim()?;
                }
                write(spare.start);
                if !SHARED {
                    slot.store(tag | spare.start, Relaxed);
                } else if slot.compare_exchange(0, tag | spare.start, AcqRel, Relaxed).is_err() {
                    // Another thread took the slot, perhaps for the same square. A copy left at the spare index could
                    // be entered by a refill, and then overwritten while in use.
                    erase(spare.start);
                    continue;
                }
                spare.start += 1;
                return Ok(spare.start - 1);
            }
            if square as usize <= mask && matches(square) {
                return Ok(square);
            }
            place = (place + 1) & mask;
        }
    }
}

/// Keeps the first `kept` items, and adds empty ones up to `length`. Resizing in place, rather than freeing, keeps the
/// allocator handing whole pages back to the system.
pub(super) fn set_length<T: Default>(items: &mut Vec<T>, kept: usize, length: usize) -> Result<(), Full> {
    items.truncate(kept);
    items.shrink_to(length);
    items.try_reserve_exact(length - items.len()).map_err(|_| Full)?;
    if length * size_of::<T>() >= MIN_HUGE_BYTES {
        prefer_huge_pages(items);
    }
    items.resize_with(length, T::default);
    Ok(())
}

/// Hashes two words with one wide multiplication.
#[inline(always)]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243F_6A88_85A3_08D3) * u128::from(b ^ 0x9E37_79B9_7F4A_7C15);
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(20)
}

#[cfg(test)]
mod tests {
    use std::cell::{Cell, RefCell};

    use super::*;

    #[test]
    fn the_loser_of_a_race_leaves_no_copy() {
        let mut index = Index::default();
        assert!(index.resize(64, 1, false).is_ok());
        let (squares, raced) = (RefCell::new([false; 64]), Cell::new(false));
        let is_it = |square: u32| squares.borrow()[square as usize];
        let set = |square: u32, value: bool| squares.borrow_mut()[square as usize] = value;
        // A rival adds the same square between this thread's writing it and entering it.
        let write = |square| {
            set(square, true);
            if !raced.replace(true) {
                assert!(
                    index.table().find_or_add::<true>(7, &mut (0..0), is_it, |rival| set(rival, true), |_| ()).is_ok()
                );
            }
        };
        let found = index.table().find_or_add::<true>(7, &mut (0..0), is_it, write, |square| set(square, false)).ok();
        assert_eq!((0..64).filter(|&square| is_it(square)).collect::<Vec<_>>(), [found.unwrap()]);
    }
}
