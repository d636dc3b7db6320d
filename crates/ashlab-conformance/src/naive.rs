//! The naive evaluator: one cell at a time, straight from the definitions. It alone says what is right.

use std::collections::{BTreeMap, BTreeSet};

use ashlab_base::{Budget, Draws, Purpose};
use ashlab_core::Pattern;
use ashlab_grid::{CellStates, CellsBuilder, Grid, Surface, World};
use ashlab_rule::{Definition, Rule, Table, Weighted};

const WHITE: u8 = 1;
const BLACK: u8 = 2;

/// The state of each live cell by its (y, x), and so in reading order.
pub(crate) type Live = BTreeMap<(i64, i64), u8>;

pub(crate) fn live_cells(pattern: &Pattern) -> Live {
    let mut live = Live::new();
    pattern
        .world
        .states
        .rows(Budget::default())
        .unwrap()
        .for_each_run(|x, y, length, state| live.extend((x..x + length as i64).map(|x| ((y, x), state))));
    live
}

pub(crate) fn pattern(live: &Live, pattern: Pattern) -> Pattern {
    let mut cells = CellsBuilder::new(pattern.rule.planes());
    for (&(y, x), &state) in live {
        cells.put_run(x, y, 1, state);
    }
    pattern.with_states(CellStates::Rows(cells.finish()))
}

/// The cells `generations` after `start`.
pub(crate) fn evolve(start: &Pattern, generations: u64, seed: u64) -> Live {
    let (first, rule) = (start.generation().iter_u64_digits().next().unwrap_or(0), start.rule());
    let mut background = rule.background(start.generation());
    (0..generations).fold(live_cells(start), |live, done| {
        let coins = Draws { seed, purpose: Purpose::COIN, generation: first.wrapping_add(done) };
        // What is stored has the background and state 0 trading places. Rule files are stored as they are.
        let now = background;
        background = if rule.keeps_space_empty() { next_state(rule, &|_, _| now, false, &|| false) } else { 0 };
        step(&live, start, [now, background], coins)
    })
}

/// Triangles alternate from the grid's top-left cell.
pub(crate) fn is_upside_down(grid: &Grid, [x, y]: [i64; 2]) -> bool {
    let [left, top] = grid.size().map(|size| size.centred()).map_or([0, 0], |rect| [rect.left, rect.top]);
    (x - left + y - top) % 2 != 0
}

fn step(
    live: &Live,
    Pattern { rule, world: World { grid, .. }, .. }: &Pattern,
    backgrounds: [u8; 2],
    coins: Draws,
) -> Live {
    let swapped = |state: u8, with: u8| {
        if state == 0 {
            with
        } else if state == with {
            0
        } else {
            state
        }
    };
    let (reach, mut candidates) = (rule.reach() as i64, BTreeSet::new());
    let around =
        |(y, x): (i64, i64)| (-reach..=reach).flat_map(move |dy| (-reach..=reach).map(move |dx| (y + dy, x + dx)));
    match grid.size().map(|size| size.centred()) {
        Some(rect) => {
            candidates.extend((rect.top..rect.bottom).flat_map(|y| (rect.left..rect.right).map(move |x| (y, x))))
        }
        None => candidates.extend(live.keys().flat_map(|&cell| around(cell)).filter_map(|(y, x)| cell_at(grid, y, x))),
    }
    let next = |(y, x): (i64, i64)| {
        let stored = |dx, dy| cell_at(grid, y + dy, x + dx).and_then(|cell| live.get(&cell)).copied().unwrap_or(0);
        let state =
            next_state(rule, &|dx, dy| swapped(stored(dx, dy), backgrounds[0]), is_upside_down(grid, [x, y]), &|| {
                coins.coin(x, y)
            });
        ((y, x), swapped(state, backgrounds[1]))
    };
    candidates.into_iter().map(next).filter(|&(_, state)| state != 0).collect()
}

/// The cell that is seen at a place, if any is.
pub(crate) fn cell_at(grid: &Grid, y: i64, x: i64) -> Option<(i64, i64)> {
    let Some(room) = grid.room() else { return Some((y, x)) };
    let (width, height, mut i, mut j) = (room.width(), room.height(), x - room.left, y - room.top);
    let (beyond_side, beyond_end) = (i < 0 || i >= width, j < 0 || j >= height);
    match grid.surface {
        _ if !beyond_side && !beyond_end => {}
        Surface::Flat => return None,
        Surface::CROSS | Surface::Sphere if beyond_side && beyond_end => {
            (i, j) = (i.clamp(0, width - 1), j.clamp(0, height - 1))
        }
        Surface::Sphere if beyond_end => (i, j) = (if j < 0 { 0 } else { width - 1 }, i),
        Surface::Sphere => (i, j) = (j, if i < 0 { 0 } else { height - 1 }),
        Surface::Joined { shifts, twists } => {
            if beyond_end {
                i = if twists[0] { width - 1 - shifts[0] - i } else { i + j.signum() * shifts[0] };
            }
            if beyond_side {
                j = if twists[1] { height - 1 - shifts[1] - j } else { j + (x - room.left).signum() * shifts[1] };
            }
        }
    }
    Some((room.top + j.rem_euclid(height), room.left + i.rem_euclid(width)))
}

/// `seen` gives the state at an offset from the cell.
pub(crate) fn next_state(rule: &Rule, seen: &dyn Fn(i64, i64) -> u8, is_odd: bool, coin: &dyn Fn() -> bool) -> u8 {
    let block: [u8; 9] = std::array::from_fn(|place| seen(place as i64 % 3 - 1, place as i64 / 3 - 1));
    let (own, neighbours) = (block[4], [&block[..4], &block[5..]].concat());
    let says = |table: &Table, is_alive: fn(u8) -> bool| {
        table.get(block.iter().fold(0, |bits, &state| 2 * bits + u16::from(is_alive(state))))
    };
    let aged = |lives: bool| match own {
        0 | 1 if lives => 1,
        0 => 0,
        _ => ((usize::from(own) + 1) % rule.states()) as u8,
    };
    match rule.definition() {
        Definition::Births(table) => aged(says(table, |state| state == 1)),
        Definition::Weighted(weighted) => {
            aged(if own == 0 { &weighted.birth } else { &weighted.survival }.contains(count(weighted, seen, is_odd)))
        }
        Definition::Trails { table, neighbours } => {
            let places = (0..9).filter(|place| neighbours >> (8 - place) & 1 == 1);
            trail(own, says(table, |state| state % 2 == 1), &places.map(|place| block[place]).collect())
        }
        Definition::Colours => colour(own, &neighbours),
        Definition::TwoPlayer => token(own, &neighbours, coin),
        Definition::Lookup(lookup) => lookup.next(block),
        Definition::Model(_) => panic!("a model is evaluated on columns"),
    }
}

fn count(rule: &Weighted, seen: &dyn Fn(i64, i64) -> u8, is_odd: bool) -> i64 {
    let (reach, flip) = (rule.mask.reach as i64, if rule.is_triangular && is_odd { -1 } else { 1 });
    let term = |dx, dy| rule.mask.at(dx, flip * dy) * i64::from(rule.state_weights[usize::from(seen(dx, dy))]);
    (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| term(dx, dy))).sum()
}

fn trail(own: u8, lives: bool, seen: &BTreeSet<u8>) -> u8 {
    let parents: Vec<u8> = seen.iter().copied().filter(|state| state % 2 == 1).collect();
    let (sees, is_walled) = (|state: u8| seen.contains(&state), seen.contains(&6));
    match own {
        7 | 8 | 13.. if is_walled => 0,
        _ if own % 2 == 1 && lives && !is_walled => own,
        3 | 5 => 4,
        1 | 7 | 9 | 11 => own + 1,
        _ if own % 2 == 1 => 0,
        6 => 6,
        4 | 8 if lives => own - 1,
        _ if lives => match parents[..] {
            [kind @ 9..=25] | [7, kind @ (9 | 11)] | [3, kind @ 13..=25] => kind,
            [_, ..] if parents.iter().all(|&kind| kind == 7 || kind >= 13) => 13,
            _ => 1,
        },
        14 => 0,
        16 if !parents.is_empty() || sees(14) => 14,
        18 if sees(22) => 22,
        20 if sees(18) => 18,
        22 if sees(20) => 20,
        24 if !parents.is_empty() || sees(14) || sees(18) => 18,
        _ => own,
    }
}

fn colour(own: u8, neighbours: &[u8]) -> u8 {
    match (own, &neighbours.iter().copied().filter(|&state| state != 0).collect::<Vec<_>>()[..]) {
        (1.., [_, _] | [_, _, _]) => own,
        (0, &[a, b, c]) if a == b || a == c => a,
        (0, &[_, b, c]) if b == c => b,
        (0, &[a, b, c]) => 10 - a - b - c,
        _ => 0,
    }
}

fn token(own: u8, neighbours: &[u8], coin: &dyn Fn() -> bool) -> u8 {
    let count = |wanted: u8| neighbours.iter().filter(|&&state| state == wanted).count() as i32;
    let stays = |own: i32, other: i32| own - other == 2 || own - other == 3 || (own - other == 1 && own >= 2);
    match (own, count(WHITE), count(BLACK)) {
        (0, 3, 3) => [WHITE, BLACK][usize::from(coin())],
        (0, 3, _) => WHITE,
        (0, _, 3) => BLACK,
        (WHITE, white, black) if stays(white, black) => WHITE,
        (BLACK, white, black) if stays(black, white) => BLACK,
        _ => 0,
    }
}
