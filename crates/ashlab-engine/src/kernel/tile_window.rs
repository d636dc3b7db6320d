//! One generation of 32×32 cells, in two vectors for each plane. Each generation invalidates one more ring of them.

use fearless_simd::{Simd, SimdBase, u32x16};

use super::circuits::Logic;

/// Two halves, of sixteen 32-bit rows each, of `P` planes. The last row counts as the one above the first.
pub(super) type Window<S, const P: usize> = [[u32x16<S>; P]; 2];

#[inline(always)]
pub(super) fn step<S: Simd, const P: usize, const N: usize>(
    logic: impl Logic<u32x16<S>, P, N>,
    window: Window<S, P>,
) -> Window<S, P> {
    let (upper, lower) = (row_sums(logic, window[0]), row_sums(logic, window[1]));
    let [mut above_upper, mut below_upper, mut above_lower, mut below_lower] = [upper; 4];
    for i in 0..N {
        above_upper[i] = lower[i].slide::<15>(upper[i]);
        below_upper[i] = upper[i].slide::<1>(lower[i]);
        above_lower[i] = upper[i].slide::<15>(lower[i]);
        below_lower[i] = lower[i].slide::<1>(upper[i]);
    }
    [logic.next(above_upper, upper, below_upper), logic.next(above_lower, lower, below_lower)]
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
