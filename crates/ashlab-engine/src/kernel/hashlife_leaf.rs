//! Up to eight generations of the middle of four 16×16 leaves, for HashLife. They make the same window as a tile's.

use ashlab_grid::{LEAF_SIDE, Leaf};
use fearless_simd::{Bytes, Simd, SimdBase, SimdCombine, SimdSplit, u16x16, u32x16};

use super::circuits::Logic;
use super::tile_window::{Window, from_rows, step, to_rows};

/// The maximum number of generations for which the middle leaf is known.
pub(crate) const MAX_GENERATIONS: usize = 8;

/// `quarters` holds the planes of the four leaves of each square in turn, and `middles` receives those of one.
#[inline(always)]
pub(super) fn advance<S: Simd, L: Logic<u32x16<S>, P, N>, const P: usize, const N: usize>(
    simd: S,
    logic: L,
    quarters: &[Leaf],
    generations: usize,
    middles: &mut [Leaf],
) {
    // HashLife runs no random rule, so the loop is not compiled for one.
    if const { L::TOSSES_COINS } {
        unreachable!("the rule must be deterministic");
    }
    for (quarters, middle) in quarters.as_chunks::<P>().0.as_chunks::<4>().0.iter().zip(middles.as_chunks_mut::<P>().0)
    {
        let mut window: Window<S, P> = [[u32x16::splat(simd, 0); P]; 2];
        for plane in 0..P {
            let mut halves = [window[0][plane]; 2];
            for (half, rows) in halves.iter_mut().enumerate() {
                let west = u16x16::from_slice(simd, &quarters[2 * half][plane]);
                let (upper, lower) = west.interleave(u16x16::from_slice(simd, &quarters[2 * half + 1][plane]));
                *rows = upper.combine(lower).bitcast();
            }
            [window[0][plane], window[1][plane]] = from_rows(halves);
        }
        for _ in 0..generations {
            window = step(logic, window);
        }
        for (plane, leaf) in middle.iter_mut().enumerate() {
            let [upper, lower] = to_rows([window[0][plane], window[1][plane]]);
            let (upper, lower) = (upper.split().1 >> 8, lower.split().0 >> 8);
            upper.bitcast::<u16x16<S>>().unzip_low(lower.bitcast::<u16x16<S>>()).store_slice(leaf);
        }
    }
}

/// The middles as they are.
pub(super) fn take_middles(quarters: &[Leaf], planes: usize, middles: &mut [Leaf]) {
    const HALF: usize = LEAF_SIDE / 2;
    for (index, middle) in middles.iter_mut().enumerate() {
        let quarter = |place: usize| &quarters[(index / planes * 4 + place) * planes + index % planes];
        let joined = |west: usize, row: usize| quarter(west)[row] >> HALF | quarter(west + 1)[row] << HALF;
        *middle = std::array::from_fn(|row| if row < HALF { joined(0, row + HALF) } else { joined(2, row - HALF) });
    }
}
