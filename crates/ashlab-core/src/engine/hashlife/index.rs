//! The hash table that finds a square of one level by its content.
//!
//! A slot is 32 bits: the square's index in the low bits, and spare bits of its hash above. So a search reads one
//! cache line of slots, and almost never a square other than the right one. Threads share it without locks.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use crate::kernel::prefetch;

/// A thread takes this many indices at a time, so that threads seldom write to the same cache line.
const CLAIM: u32 = 16;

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
            // The old table goes first, so that the two never count against the budget together.
            self.slots = Vec::new();
            self.slots = bytemuck::try_zeroed_vec(Self::slots_for(capacity)).map_err(|()| Full)?;
        }
        (self.capacity, self.claimed) = (capacity as u32, AtomicU32::new(len as u32));
        Ok(emptied)
    }

    /// Enters squares that are all different, given the hash of each that is not empty.
    pub(super) fn refill(&mut self, hash_of: impl Fn(u32) -> Option<u64>) {
        const AHEAD: u32 = 16;
        let (mask, len) = (self.slots.len() - 1, self.len() as u32);
        for square in 1..len {
            if let Some(coming) = (square + AHEAD < len).then(|| hash_of(square + AHEAD)).flatten() {
                self.prefetch(coming);
            }
            if let Some(hash) = hash_of(square) {
                let mut slot = (hash >> 32) as usize & mask;
                while *self.slots[slot].get_mut() != 0 {
                    slot = (slot + 1) & mask;
                }
                *self.slots[slot].get_mut() = hash as u32 & !(mask as u32) | square;
            }
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u64) {
        prefetch(&self.slots, (hash >> 32) as usize & self.slots.len().wrapping_sub(1));
    }

    /// The index of the square that `matches`, which `write` creates at one of the `spare` indices if there is none.
    #[inline(always)]
    pub(super) fn find_or_add<const SHARED: bool>(
        &self,
        hash: u64,
        spare: &mut Range<u32>,
        matches: impl Fn(u32) -> bool,
        write: impl Fn(u32),
    ) -> Result<u32, Full> {
        let mask = self.slots.len().wrapping_sub(1);
        let tag = hash as u32 & !(mask as u32);
        let mut place = (hash >> 32) as usize & mask;
        loop {
            let slot = self.slots.get(place).ok_or(Full)?;
            let square = slot.load(Acquire) ^ tag;
            if square == tag {
                if spare.start == spare.end {
                    *spare = self.claim()?;
                }
                write(spare.start);
                if !SHARED {
                    slot.store(tag | spare.start, Relaxed);
                } else if slot.compare_exchange(0, tag | spare.start, AcqRel, Relaxed).is_err() {
                    // Another thread took the slot, perhaps for the same square.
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

    #[cold]
    fn claim(&self) -> Result<Range<u32>, Full> {
        let after = |start: u32| Some(start + CLAIM).filter(|&end| end <= self.capacity);
        self.claimed.fetch_update(Relaxed, Relaxed, after).map(|start| start..start + CLAIM).map_err(|_| Full)
    }
}

/// Hashes two words with one wide multiplication.
#[inline(always)]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243F_6A88_85A3_08D3) * u128::from(b ^ 0x9E37_79B9_7F4A_7C15);
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(20)
}
