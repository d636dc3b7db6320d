//! Many generations of a board that is too narrow to fill vectors with its rows.
//!
//! The board is folded: each lane of a vector holds a band of rows, so all lanes are busy at any width. The cell below
//! is then in the next vector, and at the end of a band in the next lane. Where the height does not divide evenly, a
//! band's last row is also the next one's first. Both copies come out alike, since a coin depends on its place alone.
//!
//! Each generation is written over the one before last. A column whose neighbourhood is the same as it was then needs
//! no work, so still lifes and blinkers cost nothing.

use ashlab_grid::{Board, RowLayout};
use fearless_simd::{Simd, SimdInt, SimdMask};

use super::bit_vector::{Bits, gate, select};
use super::circuits::Logic;
use super::{Site, toss_coins};

/// Two for each lane of the widest vector.
const MIN_ROWS: usize = 16;

/// The maximum number of words of cells. Two copies of them stay in the second-level cache.
const MAX_WORDS: usize = 1 << 13;

/// Fewer do not repay the folding.
const MIN_GENERATIONS: usize = 3;

pub(super) struct SmallBoard<'a> {
    pub(super) board: &'a mut Board,
    pub(super) corner: Site,
    pub generations: usize,
    pub seed: u64,
}

/// Whether a column differs from two generations before: anywhere, in its first cells, and in its last.
#[derive(Clone, Copy, Default)]
struct Changed {
    anywhere: bool,
    at_ends: [bool; 2],
}

const UNKNOWN: Changed = Changed { anywhere: true, at_ends: [true; 2] };

/// The columns on either side, and which bit is the last in the western one and in this one.
#[derive(Clone, Copy)]
struct Sides {
    columns: [usize; 2],
    last_bits: [u32; 2],
}

/// Whether folding suits a board.
pub(super) fn is_small(board: &Board) -> bool {
    let (layout, height) = (&board.layout, board.height());
    layout.is_plain() && height >= MIN_ROWS && layout.words() * layout.planes * height <= MAX_WORDS
}

impl SmallBoard<'_> {
    pub(super) fn is_worthwhile(&self) -> bool {
        is_small(self.board) && self.generations >= MIN_GENERATIONS
    }

    /// Returns whether a random number was drawn.
    #[inline(always)]
    pub(super) fn advance<S: Simd, V: SimdInt<S, Element = u64> + Bits, const P: usize, const N: usize>(
        self,
        simd: S,
        logic: impl Logic<V, P, N>,
    ) -> bool {
        let (layout, height) = (self.board.layout, self.board.height());
        let (words, band, zero) = (layout.words(), height.div_ceil(V::LEN), V::splat(simd, 0));
        let top = |lane: usize| lane * height / V::LEN;
        let lanes = |holds: &dyn Fn(usize) -> bool| V::from_fn(simd, |lane| if holds(lane) { !0 } else { 0 });
        let (wraps, last_bit) = (layout.wraps(), (layout.width as u32 - 1) % 64);
        let shares_its_end = lanes(&|lane| top(lane + 1) < top(lane) + band);
        let shares_its_start = shares_its_end.rotate_elements_right::<1>();
        let [has_above, has_below] = [0, V::LEN - 1].map(|edge| lanes(&|lane| wraps || lane != edge));
        let last_cells = V::splat(simd, !0 >> (63 - last_bit));

        // Column by column, each with a row of halo at both ends, and last an empty column that lies beyond dead edges.
        let length = (words + 1) * (band + 2);
        let mut copies = vec![[zero; P]; 2 * length];
        let (mut source, mut target) = copies.split_at_mut(length);
        for_each_word::<S, V, P>(self.board, source, |board, folded| *folded = *board);
        for cells in source[(words - 1) * (band + 2)..].as_flattened_mut() {
            *cells &= last_cells;
        }

        // For each column: its changes in even steps and in odd ones, and the first step that its coins let it skip.
        let (mut history, mut skippable_from) = (vec![[Changed::default(); 2]; words + 1], vec![2; words]);
        let (mut drew, mut is_still) = (false, false);
        for step in 0..self.generations {
            if is_still {
                (source, target) = (target, source);
                continue;
            }
            is_still = true;
            for column in source.chunks_exact_mut(band + 2).take(words) {
                let (mut above, mut below) = (column[band], column[1]);
                for plane in 0..P {
                    let last = select(shares_its_end, column[band - 1][plane], above[plane]);
                    let first = select(shares_its_start, column[2][plane], below[plane]);
                    above[plane] = last.rotate_elements_right::<1>() & has_above;
                    below[plane] = first.rotate_elements_left::<1>() & has_below;
                }
                (column[0], column[band + 1]) = (above, below);
            }
            for (word, column) in target.chunks_exact_mut(band + 2).take(words).enumerate() {
                let (is_first, is_last) = (word == 0, word + 1 == words);
                let [west, east] = if wraps { [words - 1, 0] } else { [words; 2] };
                let sides = Sides {
                    columns: [if is_first { west } else { word - 1 }, if is_last { east } else { word + 1 }],
                    last_bits: [is_first, is_last].map(|is_seam| if is_seam && wraps { last_bit } else { 63 }),
                };
                let [west, own, east] =
                    [sides.columns[0], word, sides.columns[1]].map(|column| history[column][step % 2]);
                if step >= skippable_from[word] && !(west.at_ends[1] || own.anywhere || east.at_ends[0]) {
                    history[word][1 - step % 2] = Changed::default();
                    continue;
                }
                let (column, inside) = (&mut column[1..=band], if is_last { last_cells } else { !zero });
                // Whole words get a loop of their own, in which the shifts are known.
                let [changes, ties] = match sides.last_bits {
                    [63, 63] => walk(simd, logic, source, word, Sides { last_bits: [63; 2], ..sides }, inside, column),
                    _ => walk(simd, logic, source, word, sides, inside, column),
                };
                let at_start = (changes << 63).simd_ne(0).any_true();
                let at_end = (changes >> sides.last_bits[1]).simd_ne(0).any_true();
                let mut changed = Changed { anywhere: changes.simd_ne(0).any_true(), at_ends: [at_start, at_end] };
                if ties.simd_ne(0).any_true() {
                    let x = self.corner.x + 64 * word as i64;
                    let generation = self.corner.generation.wrapping_add(step as u64);
                    settle_ties(column, Site { x, y: self.corner.y, generation }, height, self.seed);
                    (changed, skippable_from[word], drew) = (UNKNOWN, step + 3, true);
                }
                (history[word][1 - step % 2], is_still) = (changed, false);
            }
            (source, target) = (target, source);
        }
        for_each_word::<S, V, P>(self.board, source, |board, folded| *board = *folded);
        self.board.fill_sides();
        drew
    }
}

/// Visits each word of the board together with its place in `folded`.
#[inline(always)]
fn for_each_word<S: Simd, V: SimdInt<S, Element = u64>, const P: usize>(
    board: &mut Board,
    folded: &mut [[V; P]],
    visit: impl Fn(&mut u64, &mut u64),
) {
    let (RowLayout { stride, .. }, height) = (board.layout, board.height());
    let (words, band, rows) = (board.layout.words(), height.div_ceil(V::LEN), board.rows_mut());
    for (word, column) in folded.chunks_exact_mut(band + 2).take(words).enumerate() {
        for (line, cells) in column[1..=band].as_flattened_mut().iter_mut().enumerate() {
            for (lane, cells) in cells.as_mut_slice().iter_mut().enumerate() {
                visit(&mut rows[((1 + lane * height / V::LEN) * P + line) * stride + 1 + word], cells);
            }
        }
    }
}

/// Advances one column. Returns where any of its rows differs from what `target` held, and where any has a tie.
#[inline(always)]
fn walk<S: Simd, V: SimdInt<S, Element = u64> + Bits, L: Logic<V, P, N>, const P: usize, const N: usize>(
    simd: S,
    logic: L,
    source: &[[V; P]],
    word: usize,
    Sides { columns: [west, east], last_bits: [west_shift, east_shift] }: Sides,
    inside: V,
    target: &mut [[V; P]],
) -> [V; 2] {
    let (rows, east_bit) = (target.len() + 2, V::splat(simd, 1 << east_shift));
    let left = &source[west * rows..][..rows];
    let own = &source[word * rows..][..rows];
    let right = &source[east * rows..][..rows];
    macro_rules! sums {
        ($row:expr) => {{
            let (mut westward, mut eastward) = (own[$row], own[$row]);
            for plane in 0..P {
                westward[plane] = (own[$row][plane] << 1) | (left[$row][plane] >> west_shift);
                eastward[plane] = (own[$row][plane] >> 1) | ((right[$row][plane] << east_shift) & east_bit);
            }
            logic.row(westward, own[$row], eastward)
        }};
    }
    let (mut above, mut middle, [mut changes, mut ties]) = (sums!(0), sums!(1), [V::splat(simd, 0); 2]);
    macro_rules! store {
        ($row:expr, $next:expr) => {
            let mut next = $next;
            for (cells, old) in next.iter_mut().zip(target[$row]) {
                let new = *cells & inside;
                (*cells, changes) = (new, gate!(changes, new, old => changes | (new ^ old)));
            }
            if L::TOSSES_COINS {
                let (first, second) = (next[0], next[P - 1]);
                ties = gate!(ties, first, second => ties | (first & second));
            }
            target[$row] = next;
        };
    }
    let mut row = 0;
    while row + 3 < rows {
        let (lower, below) = (sums!(row + 2), sums!(row + 3));
        store!(row, logic.next_in_pair([middle, lower], middle, above));
        store!(row + 1, logic.next_in_pair([middle, lower], lower, below));
        (above, middle, row) = (lower, below, row + 2);
    }
    if row + 2 < rows {
        store!(row, logic.next(above, middle, sums!(row + 2)));
    }
    [changes, ties]
}

/// `site` is that of the column's top left cell.
#[inline(always)]
fn settle_ties<S: Simd, V: SimdInt<S, Element = u64>, const P: usize>(
    column: &mut [[V; P]],
    site: Site,
    height: usize,
    seed: u64,
) {
    for (row, cells) in column.iter_mut().enumerate() {
        let ties = cells[0] & cells[P - 1];
        let mut tied_lanes = ties.simd_ne(0).to_bitmask();
        while tied_lanes != 0 {
            let lane = tied_lanes.trailing_zeros() as usize;
            tied_lanes &= tied_lanes - 1;
            let (ties, y) = (ties.as_slice()[lane], site.y + (lane * height / V::LEN + row) as i64);
            let to_second = toss_coins(ties, 1, Site { y, ..site }, seed);
            cells[0].as_mut_slice()[lane] ^= to_second;
            cells[P - 1].as_mut_slice()[lane] ^= ties ^ to_second;
        }
    }
}
