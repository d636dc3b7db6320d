//! The pattern tables with which `expert` chooses the empty cells that are worth trying a token on.
//!
//! A cell's score is the sum of one entry from each table, and estimates the log-odds that the cell is in one of the
//! best moves. A lookup costs much less than the simulation that it saves.

use ashlab_engine::kernel::game_boards::{GameBoards, MAX_SIDE};

use crate::rules_and_position::{Position, cells_of};

/// A count of neighbours has this many classes, and the last stands for that many or more.
const NEAR: usize = 6;
const WIDE: usize = 12;

/// The sizes of the tables, which are indexed by:
///
/// - the neighbours of each colour, now;
/// - the arrangement of all neighbours, now;
/// - the same two in the next generation, with the cell's own state;
/// - the tokens of each colour within two cells;
/// - the cells within two that are about to change, and the distance from the edge.
const SIZES: [usize; TABLES] = [NEAR * NEAR, 256, 3 * NEAR * NEAR, 512, WIDE * WIDE, 3 * WIDE];

pub(crate) const TABLES: usize = 6;
pub(crate) const ENTRIES: usize = SIZES[0] + SIZES[1] + SIZES[2] + SIZES[3] + SIZES[4] + SIZES[5];

/// The tables, end to end.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Policy(pub(crate) [i8; ENTRIES]);

/// One set of cells, with a margin of two on each side that is empty or wraps round.
struct Padded([u64; MAX_SIDE + 4]);

impl Padded {
    fn new(boards: &GameBoards, row: impl Fn(usize) -> u32) -> Self {
        let ([width, height], mut rows) = (boards.size, [0; MAX_SIDE + 4]);
        for (y, padded) in rows[..height + 4].iter_mut().enumerate() {
            if boards.wraps {
                let row = u64::from(row((y + height - 2) % height));
                *padded = row >> (width - 2) | row << 2 | row << (width + 2);
            } else if (2..height + 2).contains(&y) {
                *padded = u64::from(row(y - 2)) << 2;
            }
        }
        Self(rows)
    }

    /// The square of cells within `RANGE` of one, as bits in reading order.
    #[inline(always)]
    fn window<const RANGE: usize>(&self, [x, y]: [usize; 2]) -> usize {
        let side = 2 * RANGE + 1;
        let row = |dy: usize| (self.0[y + 2 - RANGE + dy] >> (x + 2 - RANGE)) as usize & ((1 << side) - 1);
        (0..side).fold(0, |window, dy| window | row(dy) << (side * dy))
    }
}

fn class(window: usize, classes: usize) -> usize {
    (window.count_ones() as usize).min(classes - 1)
}

/// What the tables look at. In each pair, the mover is first.
pub(crate) struct Surroundings {
    boards: GameBoards,
    now: [Padded; 2],
    next: [Padded; 2],
    changing: Padded,
}

impl Surroundings {
    pub(crate) fn new(boards: &GameBoards, position: &Position) -> Self {
        let (now, own) = (&position.tokens, position.mover() as usize);
        let next = boards.next(now);
        let changing = |y: usize| (now[y][0] ^ next[y][0]) | (now[y][1] ^ next[y][1]);
        Self {
            boards: *boards,
            now: [own, 1 - own].map(|colour| Padded::new(boards, |y| now[y][colour])),
            next: [own, 1 - own].map(|colour| Padded::new(boards, |y| next[y][colour])),
            changing: Padded::new(boards, changing),
        }
    }

    /// The entry of each table for an empty cell.
    #[inline(always)]
    pub(crate) fn entries(&self, cell @ [x, y]: [usize; 2]) -> [usize; TABLES] {
        let near = |pair: &[Padded; 2]| [pair[0].window::<1>(cell), pair[1].window::<1>(cell)];
        let ([own, other], [next_own, next_other]) = (near(&self.now), near(&self.next));
        let (live, next_state) = (own | other, ((next_own >> 4 & 1) + 2 * (next_other >> 4 & 1)).min(2));
        let [width, height] = self.boards.size;
        let from_edge = if self.boards.wraps { 2 } else { x.min(y).min(width - 1 - x).min(height - 1 - y).min(2) };
        let mut entries = [
            class(own, NEAR) * NEAR + class(other, NEAR),
            live & 0xF | live >> 5 << 4,
            (next_state * NEAR + class(next_own, NEAR)) * NEAR + class(next_other, NEAR),
            next_own | next_other,
            class(self.now[0].window::<2>(cell), WIDE) * WIDE + class(self.now[1].window::<2>(cell), WIDE),
            from_edge * WIDE + class(self.changing.window::<2>(cell), WIDE),
        ];
        let mut start = 0;
        for (entry, size) in entries.iter_mut().zip(SIZES) {
            *entry += start;
            start += size;
        }
        entries
    }
}

impl Policy {
    /// The `count` most promising of some empty `cells`.
    pub(crate) fn select(
        &self,
        boards: &GameBoards,
        position: &Position,
        cells: [u32; MAX_SIDE],
        count: usize,
    ) -> [u32; MAX_SIDE] {
        if cells.iter().map(|row| row.count_ones() as usize).sum::<usize>() <= count {
            return cells;
        }
        let surroundings = Surroundings::new(boards, position);
        let key = |cell @ [x, y]: [usize; 2]| {
            let score: i32 = surroundings.entries(cell).into_iter().map(|entry| i32::from(self.0[entry])).sum();
            -score << 10 | (y << 5 | x) as i32
        };
        let (mut keys, mut selected): (Vec<_>, _) = (cells_of(cells).map(key).collect(), [0; MAX_SIDE]);
        for key in keys.select_nth_unstable(count).0 {
            selected[(*key >> 5 & 31) as usize] |= 1 << (*key & 31);
        }
        selected
    }
}
