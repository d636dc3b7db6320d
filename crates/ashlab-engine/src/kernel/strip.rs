//! One generation of whole rows, for bounded grids.
//!
//! The loop walks down the strip two rows at a time, and keeps the sums of the last two in registers. In reading order
//! it walks one vector-wide column, whose neighbours come from loads one word to either side, joined by a funnel shift.
//! On an [interleaved](RowLayout::ways) board it walks the same vector of two adjacent parts. Those share gates, and
//! only the first and the last part need a shift.

use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use ashlab_grid::RowLayout;
use fearless_simd::{Simd, SimdInt, SimdMask};

use super::bit_vector::{Bits, gate};
use super::circuits::Logic;
use super::{Site, toss_coins};

pub(super) struct Strip<'a> {
    pub layout: &'a RowLayout,
    pub(super) source: &'a [u64],
    pub(super) target: &'a mut [u64],
    pub(super) site: Site,
    pub seed: u64,
}

/// Rows walked before their ties are settled: one bit of a word for each pair.
const WALK_ROWS: usize = 128;

/// The sides of a column whose neighbours are one bit out of line.
const WEST: u8 = 1;
const EAST: u8 = 2;

/// Some rows of a vector of `C` adjacent parts, and of the parts on either side, as words from the start of a line.
#[derive(Clone, Copy)]
struct Column<const C: usize> {
    own: [usize; C],
    beside: [usize; 2],
    stride: usize,
    height: usize,
}

impl Strip<'_> {
    /// `C` is 1 in reading order, and 2 otherwise. Returns whether there was a tie.
    #[inline(always)]
    pub(super) fn advance<
        S: Simd,
        V: SimdInt<S, Element = u64> + Bits,
        L: Logic<V, P, N>,
        const C: usize,
        const P: usize,
        const N: usize,
    >(
        mut self,
        simd: S,
        logic: L,
    ) -> bool {
        let layout @ RowLayout { stride, ways, .. } = *self.layout;
        let words =
            if C == 1 { layout.words().next_multiple_of(V::LEN) } else { layout.padded_words() >> ways.ilog2() };
        let rows = self.target.len() / (P * stride);
        assert!(self.source.len() >= (rows + 2) * P * stride && layout.part_start(0) + words < stride);
        assert!(C == ways.min(2) && words.is_multiple_of(V::LEN));
        let start = |part: usize| layout.part_start(part & (ways - 1));
        let mut drew = false;
        for top in (0..rows).step_by(WALK_ROWS) {
            let height = WALK_ROWS.min(rows - top);
            for part in (0..ways / C).map(|group| group * C) {
                let beside = [start(part + ways - 1), start(part + C)];
                let column = Column { own: std::array::from_fn(|next| start(part + next)), beside, stride, height };
                for word in (0..words / V::LEN).map(|vector| vector * V::LEN) {
                    let first = top * P * stride + word;
                    // SAFETY: by the assertions, each line has a word before and after all its parts, the source has
                    // `height + 2` rows from `top` on, and the target has `height`.
                    let mut tied_pairs = unsafe {
                        let (source, target) = (self.source.as_ptr().add(first), self.target.as_mut_ptr().add(first));
                        macro_rules! walk {
                            ($walk:ident, $shifted:expr, $column:expr) => {
                                $walk::<S, V, L, C, { $shifted }, P, N>(simd, logic, $column, source, target)
                            };
                        }
                        match (part == 0, part + C == ways) {
                            _ if const { C == 1 } => walk!(walk, WEST | EAST, column),
                            (true, true) => walk!(walk_apart, WEST | EAST, &column),
                            (true, false) => walk!(walk_apart, WEST, &column),
                            (false, true) => walk!(walk_apart, EAST, &column),
                            (false, false) => walk!(walk_apart, 0, &column),
                        }
                    };
                    while L::TOSSES_COINS && tied_pairs != 0 {
                        let upper = top + 2 * (height.div_ceil(2) - 1 - tied_pairs.trailing_zeros() as usize);
                        tied_pairs &= tied_pairs - 1;
                        drew |= self.settle_ties::<S, V, C>(simd, upper..rows.min(upper + 2), &column, [part, word]);
                    }
                }
            }
        }
        drew
    }

    /// Settles up to two rows of the column that starts at a part and a word. Returns whether a tie was within the
    /// grid.
    #[inline(always)]
    fn settle_ties<S: Simd, V: SimdInt<S, Element = u64>, const C: usize>(
        &mut self,
        simd: S,
        rows: Range<usize>,
        column: &Column<C>,
        [first_part, word]: [usize; 2],
    ) -> bool {
        let (RowLayout { stride, ways, width, .. }, mut drew) = (*self.layout, false);
        // A bit for each word with a tie, by row, part and lane.
        let mut tied_words = 0;
        for vector in 0..rows.len() * C {
            let white = &self.target[2 * (rows.start + vector / C) * stride + column.own[vector % C] + word..];
            let ties = V::from_slice(simd, &white[..V::LEN]) & V::from_slice(simd, &white[stride..][..V::LEN]);
            tied_words |= ties.simd_ne(0).to_bitmask() << (vector * V::LEN);
        }
        while tied_words != 0 {
            let number = tied_words.trailing_zeros() as usize;
            let (row, part, word) = (rows.start + number / V::LEN / C, number / V::LEN % C, word + number % V::LEN);
            tied_words &= tied_words - 1;
            let (white, x) = (2 * row * stride + column.own[part] + word, 64 * word * ways + first_part + part);
            let in_grid = (width.saturating_sub(x) + ways - 1) >> ways.ilog2();
            let ties =
                self.target[white] & self.target[white + stride] & !(!0u64).unbounded_shl(in_grid.min(64) as u32);
            let site = Site { x: self.site.x + x as i64, y: self.site.y + row as i64, ..self.site };
            let to_black = toss_coins(ties, ways, site, self.seed);
            self.target[white] ^= to_black;
            self.target[white + stride] ^= ties ^ to_black;
            drew |= ties != 0;
        }
        drew
    }
}

/// [`walk`] as a function of its own, which leaves it all the registers.
///
/// # Safety
/// As for `walk`.
#[inline(never)]
unsafe fn walk_apart<
    S: Simd,
    V: SimdInt<S, Element = u64> + Bits,
    L: Logic<V, P, N>,
    const C: usize,
    const SHIFTED: u8,
    const P: usize,
    const N: usize,
>(
    simd: S,
    logic: L,
    column: &Column<C>,
    source: *const u64,
    target: *mut u64,
) -> u64 {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the caller guarantees the same.
        move || unsafe { walk::<S, V, L, C, SHIFTED, P, N>(simd, logic, *column, source, target) },
    )
}

/// Advances a column. Returns a bit for each pair of rows with a tie, the last pair lowest.
///
/// # Safety
/// From `source`, `(height + 2) * P` lines must be readable for each vector of the column and a word on either side.
/// From `target`, `height * P` lines must be writable for its own vectors.
#[inline(always)]
unsafe fn walk<
    S: Simd,
    V: SimdInt<S, Element = u64> + Bits,
    L: Logic<V, P, N>,
    const C: usize,
    const SHIFTED: u8,
    const P: usize,
    const N: usize,
>(
    simd: S,
    logic: L,
    column: Column<C>,
    mut source: *const u64,
    mut target: *mut u64,
) -> u64 {
    let (mut ties, mut tied_pairs) = (V::splat(simd, 0), 0);
    // SAFETY: the rows read are below `height + 2` and those written below `height`, as the caller allows.
    unsafe {
        macro_rules! read {
            ($row:expr) => {
                read_row::<S, V, C, SHIFTED, P, N>(simd, logic, column, source.add($row * P * column.stride))
            };
        }
        macro_rules! advance_row {
            ($row:expr, [$upper:ident, $lower:ident], $own:ident, $third:ident) => {
                for part in 0..C {
                    // Only the cells of this row are used. With few registers, it is cheaper to load them again.
                    let own = if ties.has_ternary_logic() { $own[part] } else { read!($row + 1)[part] };
                    let next = logic.next_in_pair([$upper[part], $lower[part]], own, $third[part]);
                    for (plane, cells) in next.iter().enumerate() {
                        let line = target.add(($row * P + plane) * column.stride);
                        cells.store_slice(from_raw_parts_mut(line.add(column.own[part]), V::LEN));
                    }
                    let (white, black) = (next[0], next[P - 1]);
                    ties = gate!(ties, white, black => ties | (white & black));
                }
            };
        }
        macro_rules! note_ties {
            () => {
                if L::TOSSES_COINS {
                    let has_tie = std::mem::replace(&mut ties, V::splat(simd, 0)).simd_ne(0).any_true();
                    tied_pairs = 2 * tied_pairs + u64::from(has_tie);
                }
            };
        }
        let (mut above, mut upper) = (read!(0), read!(1));
        for _ in 0..column.height / 2 {
            let lower = read!(2);
            advance_row!(0, [upper, lower], upper, above);
            let below = read!(3);
            advance_row!(1, [upper, lower], lower, below);
            note_ties!();
            (above, upper) = (lower, below);
            (source, target) = (source.add(2 * P * column.stride), target.add(2 * P * column.stride));
        }
        if column.height % 2 == 1 {
            let lower = read!(2);
            advance_row!(0, [upper, lower], upper, above);
            note_ties!();
        }
    }
    tied_pairs
}

/// # Safety
/// From `row`, `P` lines must be readable for each vector of the column and a word on either side.
#[inline(always)]
unsafe fn read_row<
    S: Simd,
    V: SimdInt<S, Element = u64> + Bits,
    const C: usize,
    const SHIFTED: u8,
    const P: usize,
    const N: usize,
>(
    simd: S,
    logic: impl Logic<V, P, N>,
    column: Column<C>,
    row: *const u64,
) -> [[V; N]; C] {
    let [mut west, mut first, mut last, mut east] = [[V::splat(simd, 0); P]; 4];
    for plane in 0..P {
        macro_rules! load {
            ($word:expr) => {
                // SAFETY: this is in the range that the caller guarantees.
                V::from_slice(simd, unsafe { from_raw_parts(row.add(plane * column.stride + $word), V::LEN) })
            };
        }
        let [to_west, to_east] = if C == 1 { [column.own[0]; 2] } else { column.beside };
        [west[plane], first[plane]] = [load!(to_west), load!(column.own[0])];
        [last[plane], east[plane]] = [load!(column.own[C - 1]), load!(to_east)];
        if SHIFTED & WEST != 0 {
            west[plane] = (west[plane] << 1) | (load!(to_west - 1) >> 63);
        }
        if SHIFTED & EAST != 0 {
            east[plane] = (east[plane] >> 1) | (load!(to_east + 1) << 63);
        }
    }
    let mut sums = [logic.row(west, first, if C == 1 { east } else { last }); C];
    if C == 2 {
        sums[C - 1] = logic.row(east, last, first);
    }
    sums
}
