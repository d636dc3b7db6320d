//! The naive evaluator: one cell at a time, straight from the definitions. It alone says what is right.

use std::collections::{BTreeMap, BTreeSet};

use crate::grid::{CellsBuilder, Edges};
use crate::pattern::{Label, Pattern};
use crate::random::{Draws, Purpose};
use crate::rule::Update;

const WHITE: u8 = 1;
const BLACK: u8 = 2;

/// The state of each live cell by its (y, x), and so in reading order.
pub(super) type Live = BTreeMap<(i64, i64), u8>;

pub(super) fn live_cells(pattern: &Pattern) -> Live {
    let mut live = Live::new();
    pattern.cells.for_each_run(|x, y, length, state| live.extend((x..x + length as i64).map(|x| ((y, x), state))));
    live
}

pub(super) fn pattern(live: &Live, label: Label) -> Pattern {
    let mut cells = CellsBuilder::new(label.rule.planes());
    for (&(y, x), &state) in live {
        cells.put_run(x, y, 1, state);
    }
    Pattern { cells: cells.finish(), label }
}

/// The cells `generations` after `start`.
pub(super) fn evolve(start: &Pattern, generations: u64, seed: u64) -> Live {
    let first = start.generation().iter_u64_digits().next().unwrap_or(0);
    (0..generations).fold(live_cells(start), |live, done| {
        step(&live, &start.label, Draws { seed, purpose: Purpose::Coin, generation: first.wrapping_add(done) })
    })
}

fn step(live: &Live, label: &Label, coins: Draws) -> Live {
    let neighbours = |(y, x): (i64, i64)| {
        let offsets = (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| (dy, dx))).filter(|&offset| offset != (0, 0));
        offsets.filter_map(move |(dy, dx)| cell_at(label, y + dy, x + dx))
    };
    let state = |cell: (i64, i64)| live.get(&cell).copied().unwrap_or(0);
    let candidates: BTreeSet<_> = live.keys().flat_map(|&cell| neighbours(cell).chain([cell])).collect();
    let next = |cell: (i64, i64)| {
        let around: Vec<u8> = neighbours(cell).map(state).collect();
        (cell, next_state(label.rule.update(), state(cell), &around, || coins.coin(cell.1, cell.0)))
    };
    candidates.into_iter().map(next).filter(|&(_, state)| state != 0).collect()
}

/// The cell that is seen at a place, if any is.
fn cell_at(label: &Label, y: i64, x: i64) -> Option<(i64, i64)> {
    let Some((size, edges)) = label.grid.bounds() else { return Some((y, x)) };
    let rect = size.centred();
    let wrapped =
        (rect.top + (y - rect.top).rem_euclid(rect.height()), rect.left + (x - rect.left).rem_euclid(rect.width()));
    (edges == Edges::Wrapped || wrapped == (y, x)).then_some(wrapped)
}

fn next_state(update: Update, state: u8, around: &[u8], coin: impl Fn() -> bool) -> u8 {
    let count = |wanted: u8| around.iter().filter(|&&state| state == wanted).count() as i32;
    let stays = |own: i32, other: i32| own - other == 2 || own - other == 3 || (own - other == 1 && own >= 2);
    match (update, state, count(WHITE), count(BLACK)) {
        (Update::Totalistic { birth, .. }, 0, alive, _) => (birth >> alive & 1) as u8,
        (Update::Totalistic { survival, .. }, _, alive, _) => (survival >> alive & 1) as u8,
        (Update::TwoPlayer, 0, 3, 3) => [WHITE, BLACK][usize::from(coin())],
        (Update::TwoPlayer, 0, 3, _) => WHITE,
        (Update::TwoPlayer, 0, _, 3) => BLACK,
        (Update::TwoPlayer, WHITE, white, black) if stays(white, black) => WHITE,
        (Update::TwoPlayer, BLACK, white, black) if stays(black, white) => BLACK,
        (Update::TwoPlayer, ..) => 0,
    }
}
