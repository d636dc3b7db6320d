//! The small two-colour boards of games. A line of cells is one word, and each lane of a vector has a board of its own,
//! so that a bot tries 16 moves at once. Where it saves registers, the lines run along a side that fits in 16 bits.

use fearless_simd::{Level, Simd, SimdBase, SimdInt, SimdMask, dispatch, u16x16, u32x16};

use super::bit_vector::{Bits, gate};
use super::circuits::{Immigration, Logic, TwoPlayer};
use super::game_shapes::{Extent, GENERATIONS, History, SHAPES};

pub const MAX_SIDE: usize = 32;
pub const LANES: usize = 16;

/// For each row, a word of each colour, with x = 0 in the lowest bit. A tie that awaits its coin has both.
pub type Tokens = [[u32; 2]; MAX_SIDE];

/// How many tokens of each colour each lane has.
pub type Counts = [[u32; LANES]; 2];

/// Puts a token on a cell, or empties it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change(u16);

impl Change {
    #[inline(always)]
    pub fn new([x, y]: [usize; 2], places: bool) -> Self {
        Self((usize::from(!places) << 10 | y << 5 | x) as u16)
    }

    #[inline(always)]
    pub fn cell(self) -> [usize; 2] {
        [usize::from(self.0 & 31), usize::from(self.0 >> 5 & 31)]
    }

    #[inline(always)]
    pub fn places(self) -> bool {
        self.0 >> 10 == 0
    }

    /// The words of its row after the owner of `colour` has made it.
    #[inline(always)]
    pub fn applied(self, row: [u32; 2], colour: usize) -> [u32; 2] {
        let bit = 1 << self.cell()[0];
        let mut row = [row[0] & !bit, row[1] & !bit];
        row[colour] |= if self.places() { bit } else { 0 };
        row
    }
}

#[derive(Clone, Copy)]
pub struct GameBoards {
    pub size: [usize; 2],
    pub wraps: bool,
    /// Otherwise the rule is p2life.
    pub is_immigration: bool,
    pub level: Level,
}

/// A line of each of [`LANES`] boards.
pub(super) trait Lines<S: Simd>: Bits + SimdInt<S, Element: Into<u32>> {
    fn word(bits: u32) -> Self::Element;
}

impl<S: Simd> Lines<S> for u16x16<S> {
    #[inline(always)]
    fn word(bits: u32) -> u16 {
        bits as u16
    }
}

impl<S: Simd> Lines<S> for u32x16<S> {
    #[inline(always)]
    fn word(bits: u32) -> u32 {
        bits
    }
}

/// The board on which moves are tried. Each move must place tokens on empty cells, and remove them from others.
#[derive(Clone, Copy)]
pub struct Trials<'a> {
    pub tokens: &'a Tokens,
    /// Who makes the moves. Ties go to the other colour.
    pub colour: usize,
    pub generations: usize,
    /// Whether the [`SHAPES`] of the last [`GENERATIONS`] are counted too. There must be that many.
    pub has_shapes: bool,
}

/// Returns the changes of a move for each lane, until there are no more.
type NextMoves<'a, 'm> = dyn FnMut() -> Option<[&'m [Change]; LANES]> + 'a;

impl GameBoards {
    /// The next generation, with its ties undecided.
    pub fn next(&self, tokens: &Tokens) -> Tokens {
        dispatch!(self.level, simd => match self.is_immigration {
            true => self.next_by::<_, 6>(simd, Immigration, tokens),
            false => self.next_by::<_, 6>(simd, TwoPlayer, tokens),
        })
    }

    /// Calls `take` with the counts in each generation that follows the moves, and then those of any shapes, for one
    /// vector of moves after another. `take` is compiled for each SIMD level. `buffer` is only reused memory.
    pub fn try_moves<M: AsRef<[Change]>>(
        &self,
        trials: Trials<'_>,
        moves: &[M],
        buffer: &mut Vec<Counts>,
        mut take: impl FnMut(&[Counts]),
    ) {
        let mut vectors = moves.chunks(LANES);
        buffer.clear();
        self.count_all(trials, buffer, &mut || {
            let mut lanes: [&[Change]; LANES] = [&[]; LANES];
            lanes.iter_mut().zip(vectors.next()?).for_each(|(lane, changes)| *lane = changes.as_ref());
            Some(lanes)
        });
        let length = trials.generations + if trials.has_shapes { SHAPES } else { 0 };
        dispatch!(self.level, _simd => for counts in buffer.chunks_exact(length) { take(counts) });
    }

    /// It is not generic, so that the kernels are compiled once, and not again for each caller.
    fn count_all(&self, trials: Trials<'_>, counts: &mut Vec<Counts>, next_moves: &mut NextMoves<'_, '_>) {
        dispatch!(self.level, simd => self.count_at_level(simd, trials, counts, next_moves))
    }

    /// With only one board, each lane takes a row.
    #[inline(always)]
    fn next_by<S: Simd, const N: usize>(&self, simd: S, logic: impl Logic<u32x16<S>, 2, N>, tokens: &Tokens) -> Tokens {
        let ([width, height], mut next) = (self.size, Tokens::default());
        let mut planes = [[0; MAX_SIDE + 2]; 2];
        for (colour, plane) in planes.iter_mut().enumerate() {
            for (padded, row) in plane[1..].iter_mut().zip(tokens) {
                *padded = row[colour];
            }
            (plane[0], plane[height + 1]) = if self.wraps { (plane[height], plane[1]) } else { (0, 0) };
        }
        for top in (0..height).step_by(LANES) {
            let mut rows = [[u32x16::splat(simd, 0); N]; 3];
            for (y, row) in (top..).zip(&mut rows) {
                let white = u32x16::from_slice(simd, &planes[0][y..][..LANES]);
                let black = u32x16::from_slice(simd, &planes[1][y..][..LANES]);
                *row = sums(logic, [white, black], width as u32 - 1, self.wraps);
            }
            let [white, black] = logic.next(rows[0], rows[1], rows[2]);
            for (lane, row) in next[top..height].iter_mut().take(LANES).enumerate() {
                *row = [white[lane], black[lane]].map(|word| word & !0 >> (32 - width));
            }
        }
        next
    }

    #[inline(always)]
    fn count_at_level<S: Simd>(
        &self,
        simd: S,
        trials: Trials<'_>,
        counts: &mut Vec<Counts>,
        next_moves: &mut NextMoves<'_, '_>,
    ) {
        let [width, height] = self.size;
        // With ternary logic, one register holds all the lanes anyway.
        if u32x16::splat(simd, 0).has_ternary_logic() || width.min(height) > 16 {
            self.count_in::<S, u32x16<S>>(simd, false, trials, counts, next_moves);
        } else {
            self.count_in::<S, u16x16<S>>(simd, width > 16, trials, counts, next_moves);
        }
    }

    #[inline(always)]
    fn count_in<S: Simd, V: Lines<S>>(
        &self,
        simd: S,
        by_columns: bool,
        Trials { tokens, colour, generations, has_shapes }: Trials<'_>,
        counts: &mut Vec<Counts>,
        next_moves: &mut NextMoves<'_, '_>,
    ) {
        let turned = |[x, y]: [usize; 2]| if by_columns { [y, x] } else { [x, y] };
        let [length, count] = turned(self.size);
        let start = if by_columns { columns(simd, tokens, self.size[0]) } else { *tokens };
        let [zero, full] = [V::splat(simd, V::word(0)), V::splat(simd, V::word(!0))];
        let mut boards = [[zero; 2]; MAX_SIDE + 1];
        let loses_ties = if colour == 0 { [full, zero] } else { [zero, full] };
        let extent = Extent { lines: count, last: length as u32 - 1, wraps: self.wraps };
        let mut history = None;
        if has_shapes {
            history = Some(History::new(zero));
        }
        while let Some(moves) = next_moves() {
            for (lanes, line) in boards[..count].iter_mut().zip(&start) {
                *lanes = [V::splat(simd, V::word(line[0])), V::splat(simd, V::word(line[1]))];
            }
            for (lane, changes) in moves.iter().enumerate() {
                for change in *changes {
                    let [along, line] = turned(change.cell());
                    // Only a kill of the other colour touches its plane.
                    let word = &mut boards[line][(colour ^ (start[line][!colour & 1] >> along) as usize) & 1][lane];
                    *word = V::word((*word).into() ^ 1 << along);
                }
            }
            for generation in 0..generations {
                counts.push(widened(self.advance(simd, &mut boards[..count + 1], extent.last, loses_ties)));
                if let (Some(history), Some(place)) =
                    (&mut history, (generation + GENERATIONS).checked_sub(generations))
                {
                    history.generations[place][..count].copy_from_slice(&boards[..count]);
                }
            }
            if let Some(history) = &mut history {
                for found in history.count_shapes(simd, extent) {
                    counts.push(widened(found));
                }
            }
        }
    }

    /// Returns the counts of both colours. `last` is the place of a line's last cell. The last line is a halo.
    #[inline(always)]
    fn advance<S: Simd, V: Lines<S>>(&self, simd: S, lines: &mut [[V; 2]], last: u32, loses_ties: [V; 2]) -> [V; 2] {
        match (self.is_immigration, self.wraps) {
            (true, false) => advance_by::<S, V, _, 6, false>(simd, Immigration, lines, last, loses_ties),
            (true, true) => advance_by::<S, V, _, 6, true>(simd, Immigration, lines, last, loses_ties),
            (false, false) => advance_by::<S, V, _, 6, false>(simd, TwoPlayer, lines, last, loses_ties),
            (false, true) => advance_by::<S, V, _, 6, true>(simd, TwoPlayer, lines, last, loses_ties),
        }
    }
}

#[inline(always)]
fn widened<S: Simd, V: Lines<S>>(found: [V; 2]) -> Counts {
    let mut widened = [[0; LANES]; 2];
    for lane in 0..LANES {
        (widened[0][lane], widened[1][lane]) = (found[0][lane].into(), found[1][lane].into());
    }
    widened
}

/// The columns of a board that is at most [`LANES`] high, in the form of rows.
#[inline(always)]
fn columns<S: Simd>(simd: S, tokens: &Tokens, width: usize) -> Tokens {
    let mut columns = Tokens::default();
    for colour in 0..2 {
        let rows = u32x16::from_fn(simd, |y| tokens[y][colour]);
        for (x, column) in columns[..width].iter_mut().enumerate() {
            column[colour] = (rows & 1 << x).simd_eq(1 << x).to_bitmask() as u32;
        }
    }
    columns
}

#[inline(always)]
fn advance_by<S: Simd, V: Lines<S>, L: Logic<V, 2, N>, const N: usize, const WRAPS: bool>(
    simd: S,
    logic: L,
    lines: &mut [[V; 2]],
    last: u32,
    loses_ties: [V; 2],
) -> [V; 2] {
    let (zero, inside) = (V::splat(simd, V::word(0)), V::splat(simd, V::word(!0 >> (31 - last))));
    let count = lines.len() - 1;
    lines[count] = if WRAPS { lines[0] } else { [zero; 2] };
    let mut above = sums(logic, if WRAPS { lines[count - 1] } else { [zero; 2] }, last, WRAPS);
    let (mut middle, mut counts) = (sums(logic, lines[0], last, WRAPS), [zero; 2]);
    for y in 0..count {
        let below = sums(logic, lines[y + 1], last, WRAPS);
        let next = logic.next(above, middle, below);
        for plane in 0..2 {
            let (own, other, loses) = (next[plane], next[1 - plane], loses_ties[plane]);
            let kept = if L::TOSSES_COINS { gate!(own, other, loses => own & !(other & loses)) } else { own };
            lines[y][plane] = kept & inside;
            counts[plane] += lines[y][plane].count_ones();
        }
        (above, middle) = (middle, below);
    }
    counts
}

/// The first half of a circuit, for one line. Bits beyond its last cell are undefined.
#[inline(always)]
fn sums<S: Simd, V: Lines<S>, const N: usize>(
    logic: impl Logic<V, 2, N>,
    [a, b]: [V; 2],
    last: u32,
    wraps: bool,
) -> [V; N] {
    if wraps {
        logic.row([a << 1 | a >> last, b << 1 | b >> last], [a, b], [a >> 1 | a << last, b >> 1 | b << last])
    } else {
        logic.row([a << 1, b << 1], [a, b], [a >> 1, b >> 1])
    }
}
