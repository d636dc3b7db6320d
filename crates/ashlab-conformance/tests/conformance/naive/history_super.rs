//! History and Super rules. Odd states are alive and follow a two-state rule, and the state records marks and colours.

use super::life_like::LifeLike;
use super::{Block, CENTRE};

const BOUNDARY: u8 = 6;

fn is_alive(state: u8) -> bool {
    state % 2 == 1
}

pub(super) fn next_state(base: &LifeLike, block: Block) -> u8 {
    let state = block[CENTRE];
    let neighbours: Vec<u8> = base.neighbours.iter().map(|&index| block[index]).collect();
    let touches_boundary = neighbours.contains(&BOUNDARY);
    let is_alive_next = base.is_alive_next(block.map(is_alive));
    match state {
        BOUNDARY => BOUNDARY,
        7 | 8 | 13.. if touches_boundary => 0,
        _ if is_alive(state) && is_alive_next && !touches_boundary => state,
        _ if is_alive(state) => after_death(state),
        4 if is_alive_next => 3,
        8 if is_alive_next => 7,
        _ if is_alive_next => newborn(&neighbours),
        _ => next_label(state, &neighbours),
    }
}

fn after_death(state: u8) -> u8 {
    match state {
        1 => 2,
        3 | 5 => 4,
        7 => 8,
        9 => 10,
        11 => 12,
        _ => 0,
    }
}

fn newborn(neighbours: &[u8]) -> u8 {
    let parents: Vec<u8> = neighbours.iter().copied().filter(|&state| is_alive(state)).collect();
    for &colour in parents.iter().filter(|&&state| state >= 9) {
        let ignored = if colour <= 11 { 7 } else { 3 };
        if parents.iter().all(|&parent| parent == colour || parent == ignored) {
            return colour;
        }
    }
    if parents.iter().all(|&parent| parent == 7 || parent >= 13) { 13 } else { 1 }
}

/// The next state of a dead cell that is not born. Only the labels, from 14 up, change.
fn next_label(state: u8, neighbours: &[u8]) -> u8 {
    let touches = |other| neighbours.contains(&other);
    let touches_live_cell = neighbours.iter().any(|&other| is_alive(other));
    match state {
        14 => 0,
        16 if touches_live_cell || touches(14) => 14,
        18 if touches(22) => 22,
        20 if touches(18) => 18,
        22 if touches(20) => 20,
        24 if touches_live_cell || touches(14) || touches(18) => 18,
        _ => state,
    }
}
