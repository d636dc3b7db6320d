//! Random numbers for a strip.

use std::ops::Range;

use ashlab_base::{Draws, KEYED_CELLS, Keys};
use fearless_simd::{Select, Simd, SimdBase, SimdMask, u8x64};

use super::grid_layout::{Space, Strip};

/// Each stretch of a strip that shares its keys: where it lies, the keys, and its first cell's number under them.
#[inline(always)]
fn stretches(draws: Draws, strip: Strip) -> impl Iterator<Item = (Range<usize>, Keys, u32)> {
    strip.rows().flat_map(move |(row, cells)| {
        (strip.column / KEYED_CELLS..(strip.column + strip.width).div_ceil(KEYED_CELLS)).map(move |block| {
            let first = strip.column.max(block * KEYED_CELLS);
            let end = (strip.column + strip.width).min((block + 1) * KEYED_CELLS);
            let place = |column: usize| cells.start + column - strip.column;
            (place(first)..place(end), draws.keys(block, row, strip.visit), (first % KEYED_CELLS) as u32)
        })
    })
}

#[inline(always)]
pub(super) fn random(draws: Draws, strip: Strip, out: &mut [f32]) {
    for (cells, keys, first) in stretches(draws, strip) {
        out[cells].iter_mut().enumerate().for_each(|(step, out)| *out = keys.fraction(first + step as u32));
    }
}

/// The first eight digits of a draw decide all cells but one in 256. `probability` is asked only for those.
#[inline(always)]
pub(super) fn chance<S: Simd>(
    simd: S,
    draws: Draws,
    strip: Strip,
    first_digits: &[u8],
    probability: impl Fn(usize) -> f32,
    scratch: &mut [u32],
    out: &mut [u8],
) {
    let [zero, one] = [0, 1].map(|byte| u8x64::splat(simd, byte));
    for (cells, keys, first) in stretches(draws, strip) {
        let words = scratch[..cells.len().div_ceil(4) + usize::from(first % 4 != 0)].iter_mut().enumerate();
        words.for_each(|(step, word)| *word = keys.first_bytes(first / 4 + step as u32).to_le());
        let drawn: &[u8] = &bytemuck::cast_slice(scratch)[first as usize % 4..];
        let (vectors, mut tied) = (cells.len().div_ceil(64), 0u64);
        let [drawn, wanted] = [drawn, &first_digits[cells.start..]].map(|bytes| &bytes.as_chunks::<64>().0[..vectors]);
        let mut ties = [0; KEYED_CELLS / 64];
        for (vector, out) in out[cells.start..].as_chunks_mut::<64>().0[..vectors].iter_mut().enumerate() {
            let (drawn, wanted) = (u8x64::from_slice(simd, &drawn[vector]), u8x64::from_slice(simd, &wanted[vector]));
            drawn.simd_lt(wanted).select(one, zero).store_slice(out);
            ties[vector % 64] = drawn.simd_eq(wanted).to_bitmask();
            tied |= u64::from(ties[vector % 64] != 0) << vector;
        }
        // One loop over all ties ends once, where a loop for each vector would end unpredictably often.
        while tied != 0 {
            let vector = tied.trailing_zeros() as usize;
            let step = 64 * vector + ties[vector].trailing_zeros() as usize;
            ties[vector] &= ties[vector] - 1;
            tied &= tied - u64::from(ties[vector] == 0);
            if step < cells.len() {
                out[cells.start + step] = keys.is_below(first + step as u32, probability(cells.start + step)).into();
            }
        }
    }
}

/// A byte for each cell from the bits that `word` gives for 64 cells from (x, y) on, where a pattern holds them.
#[inline(always)]
pub(super) fn spread(space: &Space, strip: Strip, out: &mut [u8], mut word: impl FnMut(i64, i64) -> u64) {
    for (row, cells) in strip.rows() {
        for (x, out) in (space.rect.left + strip.column as i64..).step_by(64).zip(out[cells].chunks_mut(64)) {
            let bits = word(x, space.rect.top + row as i64);
            out.iter_mut().enumerate().for_each(|(place, out)| *out = (bits >> place) as u8 & 1);
        }
    }
}
