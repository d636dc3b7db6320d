//! One generation of 32×32 cells, in two vectors for each plane. Each generation invalidates one more ring of them.
//!
//! The rows are dealt to four quarters by their number modulo 4. The row below is then in the same lane of the next
//! quarter, so only the first and the last quarter need their lanes moved.

use fearless_simd::{Simd, SimdBase, SimdCombine, SimdSplit, u32x16};

use super::circuits::Logic;

/// For `P` planes: quarters 0 and 2, and then quarters 1 and 3. The last row counts as the one above the first.
pub(super) type Window<S, const P: usize> = [[u32x16<S>; P]; 2];

/// The row that a lane of one of the two vectors holds.
pub(super) const fn row_of(vector: usize, lane: usize) -> usize {
    lane % 8 * 4 + lane / 8 * 2 + vector
}

/// One plane of a window, from its upper and lower sixteen rows.
#[inline(always)]
pub(super) fn from_rows<S: Simd>([upper, lower]: [u32x16<S>; 2]) -> [u32x16<S>; 2] {
    let (even, odd) = upper.deinterleave(lower);
    let ((even_upper, even_lower), (odd_upper, odd_lower)) = (even.split(), odd.split());
    let ((zero, two), (one, three)) = (even_upper.deinterleave(even_lower), odd_upper.deinterleave(odd_lower));
    [zero.combine(two), one.combine(three)]
}

#[inline(always)]
pub(super) fn to_rows<S: Simd>([even, odd]: [u32x16<S>; 2]) -> [u32x16<S>; 2] {
    let ((zero, two), (one, three)) = (even.split(), odd.split());
    let ((even_upper, even_lower), (odd_upper, odd_lower)) = (zero.interleave(two), one.interleave(three));
    even_upper.combine(even_lower).interleave(odd_upper.combine(odd_lower)).into()
}

#[inline(always)]
pub(super) fn step<S: Simd, const P: usize, const N: usize>(
    logic: impl Logic<u32x16<S>, P, N>,
    window: Window<S, P>,
) -> Window<S, P> {
    let (even, odd) = (row_sums(logic, window[0]), row_sums(logic, window[1]));
    let (mut above, mut below) = (odd, even);
    for i in 0..N {
        [above[i], below[i]] = rows_beyond(even[i], odd[i]);
    }
    [logic.next_in_pair([even, odd], even, above), logic.next_in_pair([even, odd], odd, below)]
}

/// The cells of one plane and their neighbours.
#[inline(always)]
pub(super) fn dilated<S: Simd>([even, odd]: [u32x16<S>; 2]) -> [u32x16<S>; 2] {
    let (even, odd) = (even | even << 1 | even >> 1, odd | odd << 1 | odd >> 1);
    let [above, below] = rows_beyond(even, odd);
    [even | odd | above, even | odd | below]
}

/// The rows above those of `even`, and the rows below those of `odd`.
#[inline(always)]
fn rows_beyond<S: Simd>(even: u32x16<S>, odd: u32x16<S>) -> [u32x16<S>; 2] {
    let ((zero, two), (one, three)) = (even.split(), odd.split());
    // The compiler makes two or three instructions of each portable form, where x86 has one.
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_mm256_permutevar8x32_epi32, _mm512_permutexvar_epi32};
        use std::mem::transmute_copy as cast;

        use fearless_simd::u32x8;
        const UP: [u32; 16] = [15, 8, 9, 10, 11, 12, 13, 14, 0, 1, 2, 3, 4, 5, 6, 7];
        const DOWN: [u32; 16] = [8, 9, 10, 11, 12, 13, 14, 15, 1, 2, 3, 4, 5, 6, 7, 0];
        let level = even.simd.level();
        // SAFETY: the level proves that the CPU has each instruction. A vector is its lanes and a token of no size, so
        // it has the layout of the register type of equal size.
        unsafe {
            if level.as_avx512().is_some() {
                let above = _mm512_permutexvar_epi32(cast(&UP), cast(&odd));
                return [cast(&above), cast(&_mm512_permutexvar_epi32(cast(&DOWN), cast(&even)))];
            } else if level.as_avx2().is_some() {
                // These read three bits of an index.
                let three: u32x8<S> = cast(&_mm256_permutevar8x32_epi32(cast(&three), cast(&UP)));
                let zero: u32x8<S> =
                    cast(&_mm256_permutevar8x32_epi32(cast(&zero), cast(&[1u32, 2, 3, 4, 5, 6, 7, 0])));
                return [three.combine(one), two.combine(zero)];
            }
        }
    }
    [three.rotate_elements_right::<1>().combine(one), two.combine(zero.rotate_elements_left::<1>())]
}

#[inline(always)]
fn row_sums<S: Simd, const P: usize, const N: usize>(
    logic: impl Logic<u32x16<S>, P, N>,
    centre: [u32x16<S>; P],
) -> [u32x16<S>; N] {
    let (mut west, mut east) = (centre, centre);
    for plane in 0..P {
        west[plane] = centre[plane] << 1;
        east[plane] = centre[plane] >> 1;
    }
    logic.row(west, centre, east)
}
