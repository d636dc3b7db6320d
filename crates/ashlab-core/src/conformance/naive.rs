//! The naive evaluator: one cell at a time, straight from the definitions. It alone says what is right.

use std::collections::{BTreeMap, BTreeSet};

use crate::grid::{Body, CellsBuilder, Edges};
use crate::memory::Budget;
use crate::pattern::{Label, Pattern};
use crate::random::{Draws, Purpose};
use crate::rule::Update;

const WHITE: u8 = 1;
const BLACK: u8 = 2;

/// The state of each live cell by its (y, x), and so in reading order.
pub(super) type Live = BTreeMap<(i64, i64), u8>;

pub(super) fn live_cells(pattern: &Pattern) -> Live {
    let mut live = Live::new();
    pattern
        .body
        .rows(Budget::default())
        .unwrap()
        .for_each_run(|x, y, length, state| live.extend((x..x + length as i64).map(|x| ((y, x), state))));
    live
}

pub(super) fn pattern(live: &Live, label: Label) -> Pattern {
    let mut cells = CellsBuilder::new(label.rule.planes());
    for (&(y, x), &state) in live {
        cells.put_run(x, y, 1, state);
    }
    Pattern { body: Body::Rows(cells.finish()), label }
}

/// The cells `generations` after `start`.
pub(super) fn evolve(start: &Pattern, generations: u64, seed: u64) -> Live {
    let first = start.generation().iter_u64_digits().next().unwrap_or(0);
    (0..generations).fold(live_cells(start), |live, done| {
        step(&live, &start.label, Draws { seed, purpose: Purpose::Coin, generation: first.wrapping_add(done) })
    })
}

fn step(live: &Live, label: &Label, coins: Draws) -> Live {
    let block = |(y, x): (i64, i64)| (0..9).map(move |place| cell_at(label, y + place / 3 - 1, x + place % 3 - 1));
    let state = |cell: Option<(i64, i64)>| cell.and_then(|cell| live.get(&cell)).copied().unwrap_or(0);
    let candidates: BTreeSet<_> = live.keys().flat_map(|&cell| block(cell).flatten()).collect();
    let next = |cell: (i64, i64)| {
        let states: Vec<u8> = block(cell).map(state).collect();
        (cell, next_state(label.rule.update(), &states, || coins.coin(cell.1, cell.0)))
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

/// `block` is the 3×3 cells in reading order.
fn next_state(update: Update, block: &[u8], coin: impl Fn() -> bool) -> u8 {
    let state = block[4];
    let count = |wanted: u8| block[..4].iter().chain(&block[5..]).filter(|&&state| state == wanted).count() as i32;
    let stays = |own: i32, other: i32| own - other == 2 || own - other == 3 || (own - other == 1 && own >= 2);
    match (update, state, count(WHITE), count(BLACK)) {
        (Update::Totalistic { birth, .. }, 0, alive, _) => (birth >> alive & 1) as u8,
        (Update::Totalistic { survival, .. }, _, alive, _) => (survival >> alive & 1) as u8,
        (Update::Table(table), ..) => {
            table.get(block.iter().fold(0, |bits, &state| 2 * bits + u16::from(state))).into()
        }
        (Update::TwoPlayer, 0, 3, 3) => [WHITE, BLACK][usize::from(coin())],
        (Update::TwoPlayer, 0, 3, _) => WHITE,
        (Update::TwoPlayer, 0, _, 3) => BLACK,
        (Update::TwoPlayer, WHITE, white, black) if stays(white, black) => WHITE,
        (Update::TwoPlayer, BLACK, white, black) if stays(black, white) => BLACK,
        (Update::TwoPlayer, ..) => 0,
    }
}
