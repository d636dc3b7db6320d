//! One generation of whole rows, for bounded grids.
//!
//! The loop walks down one vector-wide column at a time, keeping the sums of the last two rows in registers. Left and
//! right neighbours come from loads one word to either side, joined by a funnel shift.

use ashlab_grid::RowLayout;
use fearless_simd::{Simd, SimdInt, SimdMask};

use super::bit_vector::Bits;
use super::circuits::Logic;
use super::{Site, toss_coins};

pub(super) struct Strip<'a> {
    pub layout: &'a RowLayout,
    pub(super) source: &'a [u64],
    pub(super) target: &'a mut [u64],
    pub(super) site: Site,
    pub seed: u64,
}

/// Rows walked before their ties are settled: one bit of a word for each.
const WALK_ROWS: usize = 64;

impl Strip<'_> {
    #[inline(always)]
    pub(super) fn advance<S: Simd, V: SimdInt<S, Element = u64> + Bits, const P: usize, const N: usize>(
        mut self,
        simd: S,
        logic: impl Logic<V, P, N>,
    ) -> bool {
        let (stride, words) = (self.layout.stride, self.layout.words());
        let rows = self.target.len() / (P * stride);
        assert!(self.source.len() >= (rows + 2) * P * stride && words.next_multiple_of(V::LEN) + 2 <= stride);
        let mut drew = false;
        for top in (0..rows).step_by(WALK_ROWS) {
            let height = WALK_ROWS.min(rows - top);
            for word in (0..words).step_by(V::LEN) {
                let first = top * P * stride + 1 + word;
                // SAFETY: by the assertion, each line has a word before and after every vector of cells, the source
                // has `height + 2` rows from `top` on, and the target has `height`.
                let tied_rows = unsafe {
                    let source = self.source.as_ptr().add(first);
                    walk(simd, logic, source, self.target.as_mut_ptr().add(first), stride, height)
                };
                if tied_rows != 0 {
                    drew |= self.settle_ties::<S, V>(simd, top + height - 1, tied_rows, word);
                }
            }
        }
        drew
    }

    /// Settles the vector at `word` in each row `last_row - n` for which bit `n` of `tied_rows` is set.
    #[inline(always)]
    fn settle_ties<S: Simd, V: SimdInt<S, Element = u64>>(
        &mut self,
        simd: S,
        last_row: usize,
        mut tied_rows: u64,
        word: usize,
    ) -> bool {
        let mut drew = false;
        while tied_rows != 0 {
            let row = last_row - tied_rows.trailing_zeros() as usize;
            tied_rows &= tied_rows - 1;
            let (first, second) =
                self.target[2 * row * self.layout.stride + 1 + word..].split_at_mut(self.layout.stride);
            let ties = V::from_slice(simd, &first[..V::LEN]) & V::from_slice(simd, &second[..V::LEN]);
            let mut tied_lanes = ties.simd_ne(0).to_bitmask();
            while tied_lanes != 0 {
                let lane = tied_lanes.trailing_zeros() as usize;
                tied_lanes &= tied_lanes - 1;
                let column = 64 * (word + lane);
                let in_padding = (!0u64).unbounded_shl(self.layout.width.saturating_sub(column).min(64) as u32);
                let ties = first[lane] & second[lane] & !in_padding;
                let site = Site { x: self.site.x + column as i64, y: self.site.y + row as i64, ..self.site };
                let to_second = toss_coins(ties, site, self.seed);
                first[lane] ^= to_second;
                second[lane] ^= ties ^ to_second;
                drew |= ties != 0;
            }
        }
        drew
    }
}

/// Advances `height` rows of one column. Returns a bit for each row with a tie, the last row lowest.
///
/// # Safety
/// From `source`, `(height + 2) * P` lines `stride` apart must be readable for a vector and a word on either side.
/// From `target`, `height * P` such lines must be writable for a vector.
#[inline(always)]
unsafe fn walk<S: Simd, V: SimdInt<S, Element = u64> + Bits, L: Logic<V, P, N>, const P: usize, const N: usize>(
    simd: S,
    logic: L,
    source: *const u64,
    target: *mut u64,
    stride: usize,
    height: usize,
) -> u64 {
    let mut tied_rows = 0;
    // SAFETY: the rows read are below `height + 2` and those written below `height`, as the caller allows.
    unsafe {
        let mut above = read_row(simd, logic, source, stride);
        let mut middle = read_row(simd, logic, source.add(P * stride), stride);
        macro_rules! advance_row {
            ($row:expr) => {
                let below = read_row(simd, logic, source.add(($row + 2) * P * stride), stride);
                let next = logic.next(above, middle, below);
                for (plane, cells) in next.iter().enumerate() {
                    cells.store_slice(std::slice::from_raw_parts_mut(target.add(($row * P + plane) * stride), V::LEN));
                }
                if L::TOSSES_COINS {
                    tied_rows = 2 * tied_rows + u64::from((next[0] & next[P - 1]).simd_ne(0).any_true());
                }
                (above, middle) = (middle, below);
            };
        }
        // Two rows at a time, the sums need not move from register to register.
        for pair in 0..height / 2 {
            advance_row!(2 * pair);
            advance_row!(2 * pair + 1);
        }
        if height % 2 == 1 {
            advance_row!(height - 1);
            let _ = (above, middle);
        }
    }
    tied_rows
}

/// # Safety
/// From `cells`, `P` lines `stride` apart must be readable for a vector and a word on either side.
#[inline(always)]
unsafe fn read_row<S: Simd, V: SimdInt<S, Element = u64> + Bits, const P: usize, const N: usize>(
    simd: S,
    logic: impl Logic<V, P, N>,
    cells: *const u64,
    stride: usize,
) -> [V; N] {
    let [mut west, mut centre, mut east] = [[V::splat(simd, 0); P]; 3];
    for plane in 0..P {
        // SAFETY: this is the range that the caller guarantees.
        let line = unsafe { std::slice::from_raw_parts(cells.add(plane * stride).sub(1), V::LEN + 2) };
        centre[plane] = V::from_slice(simd, &line[1..=V::LEN]);
        west[plane] = (centre[plane] << 1) | (V::from_slice(simd, &line[..V::LEN]) >> 63);
        east[plane] = (centre[plane] >> 1) | (V::from_slice(simd, &line[2..]) << 63);
    }
    logic.row(west, centre, east)
}
