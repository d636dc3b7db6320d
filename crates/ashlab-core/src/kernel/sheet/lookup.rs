//! Rules that are too large for gates: cells as bytes, looked up one at a time.
//!
//! Such rules are mostly machines, in which little happens at once. So a cell is looked up only if something beside it
//! has just changed, and each answer is remembered.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::{Select, Simd, SimdBase, SimdMask, mask8x32, u8x32};

use super::{Job, NEXT, Sheet, reserved};
use crate::rule::Lookup;

const SLOT_BITS: u32 = 17;

/// Recent answers, which threads share without locks, because a slot is one word.
pub(super) struct Memo {
    lookup: Arc<Lookup>,
    /// The bytes of a key that hold neighbours which the rule looks at.
    seen: u64,
    keeps_space_empty: bool,
    /// A block's hash, less the bits that chose the slot; a bit that marks it as used; its centre; and the answer.
    slots: Box<[AtomicU64]>,
}

impl Memo {
    pub(super) fn new(lookup: Arc<Lookup>) -> Self {
        let seen =
            u64::from_le_bytes([0, 1, 2, 3, 5, 6, 7, 8].map(|place| 255 * u8::from(lookup.places().contains(&place))));
        let slots = bytemuck::zeroed_slice_box(1 << SLOT_BITS);
        Self { seen, keeps_space_empty: lookup.next([0; 9]) == 0, slots, lookup }
    }

    /// The next state of the cell at `cell`, among bytes whose rows are `width` apart.
    #[inline(always)]
    fn next(&self, bytes: &[u8], cell: usize, width: usize) -> u8 {
        let row = |first: usize| u64::from(u32::from_le_bytes(*bytes[first..].first_chunk().expect("room at the end")));
        let (above, middle, below) = (row(cell - width - 1), row(cell - 1), row(cell + width - 1));
        let around = (above & 0xFF_FFFF | (middle & 0xFF) << 24 | (middle & 0xFF_0000) << 16 | below << 40) & self.seen;
        let centre = middle >> 8 & 0xFF;
        // For each centre this is one-to-one, so the slot's number and content together identify the block exactly.
        let hash = (around ^ around >> 29).wrapping_add(centre << 21).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let (slot, tag) = (&self.slots[(hash >> (64 - SLOT_BITS)) as usize], hash << SLOT_BITS | 1 << 16 | centre << 8);
        let found = slot.load(Relaxed) ^ tag;
        if found < 256 { found as u8 } else { self.learn(around, centre as u8, slot, tag) }
    }

    #[inline(never)]
    fn learn(&self, around: u64, centre: u8, slot: &AtomicU64, tag: u64) -> u8 {
        let [nw, n, ne, w, e, sw, s, se] = around.to_le_bytes();
        let next = self.lookup.next([nw, n, ne, w, centre, e, sw, s, se]);
        slot.store(tag | u64::from(next), Relaxed);
        next
    }

    #[inline(always)]
    pub(super) fn advance<S: Simd>(&self, simd: S, sheet: &mut Sheet, planes: usize, job: Job) {
        let (shape, filled) = (sheet.shape, sheet.shape.filled());
        // Lanes are counted from the one before the halo.
        let (pitch, base, count) = (shape.pitch, filled.start - 1, filled.len() + 2);
        let (first, inner) = (pitch + 1, shape.rows * pitch);
        let registers: &mut [u32] = bytemuck::cast_slice_mut(&mut sheet.registers);
        let (bytes, rest) = reserved::<u32>(&mut sheet.scratch, (8 + 3 + 32) * count).split_at_mut(8 * count);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(bytes);
        let (stirred, rest) = rest.split_at_mut(count);
        let (altered, rest) = rest.split_at_mut(count);
        let (due, changes) = rest.split_at_mut(count);

        altered.fill(0);
        stirred.fill(if self.keeps_space_empty { 0 } else { !0 });
        for plane in 0..planes {
            let start = plane * shape.stride + base;
            stirred.iter_mut().zip(&registers[start..]).for_each(|(stirred, cells)| *stirred |= cells);
            registers.copy_within(start..start + count, start + NEXT * shape.stride);
        }
        for (lane, bytes) in bytes.chunks_exact_mut(32).enumerate() {
            let mut states = u8x32::splat(simd, 0);
            for plane in 0..if stirred[lane] == 0 { 0 } else { planes } {
                let cells = mask8x32::from_bitmask(simd, registers[plane * shape.stride + base + lane].into());
                states |= cells.select(u8x32::splat(simd, 1 << plane), u8x32::splat(simd, 0));
            }
            states.store_slice(bytes);
        }

        for left in (0..job.generations).rev() {
            find_due(&mut due[..inner], stirred, pitch, job.border.map(|border| border - left));
            let mut changed = 0;
            for (lane, &due) in (first..).zip(&due[..inner]) {
                let mut due = due;
                while due != 0 {
                    let cell = 32 * lane + due.trailing_zeros() as usize;
                    due &= due - 1;
                    let next = self.next(bytes, cell, 32 * pitch);
                    changes[changed] = (cell as u32) << 8 | u32::from(next);
                    changed += usize::from(next != bytes[cell]);
                }
            }
            if changed == 0 {
                break;
            }
            stirred.fill(0);
            for &change in &changes[..changed] {
                let cell = (change >> 8) as usize;
                bytes[cell] = change as u8;
                stirred[cell / 32] |= 1 << (cell % 32);
            }
            altered.iter_mut().zip(&*stirred).for_each(|(altered, stirred)| *altered |= stirred);
        }

        for lane in (first..first + inner).filter(|&lane| altered[lane] != 0) {
            let states = u8x32::from_slice(simd, &bytes[32 * lane..][..32]);
            for plane in 0..planes {
                let cells = (states & (1u8 << plane)).simd_ne(0).to_bitmask();
                registers[(NEXT + plane) * shape.stride + base + lane] = cells as u32;
            }
        }
    }
}

/// The cells that are beside a `stirred` one, and are not halo: not in a patch's outer lanes, or a window's `border`.
#[inline(always)]
fn find_due(due: &mut [u32], stirred: &[u32], pitch: usize, border: Option<usize>) {
    let rows = [0, pitch, 2 * pitch].map(|start| &stirred[start..][..due.len() + 2]);
    for (lane, due) in due.iter_mut().enumerate() {
        let column = |lane: usize| rows[0][lane] | rows[1][lane] | rows[2][lane];
        let own = column(lane + 1);
        *due = own | own << 1 | own >> 1 | column(lane) >> 31 | column(lane + 2) << 31;
    }
    let Some(border) = border else {
        return due.chunks_exact_mut(pitch).for_each(|row| (row[0], row[pitch - 1]) = (0, 0));
    };
    let inside = !0u32 >> (2 * border) << border;
    let masks: [u32; 32] = std::array::from_fn(|row| inside * (inside >> row & 1));
    for window in due.as_chunks_mut::<32>().0 {
        window.iter_mut().zip(masks).for_each(|(due, mask)| *due &= mask);
    }
}
