//! Moves that are drawn at random, or made by a fixed rule.

use ashlab_base::Sequence;
use ashlab_engine::kernel::game_boards::Change;

use crate::moves::Move;
use crate::rules_and_position::{Cell, Position, cells_of};

fn cells_where(position: &Position, row: impl Fn([u32; 2]) -> u32) -> Vec<[usize; 2]> {
    let [width, height] = position.terms.size;
    cells_of(position.tokens[..height].iter().map(|&words| row(words) & !0 >> (32 - width))).collect()
}

/// Extends `base` by changing up to `count` of `cells`, chosen at random.
fn extended(base: Move, position: &Position, mut cells: Vec<[usize; 2]>, count: usize, draws: &mut Sequence) -> Move {
    (0..count.min(cells.len())).fold(base, |longer, _| {
        let cell = cells.swap_remove(draws.below(cells.len()));
        longer.with(Change::new(cell, position.cell(cell) == Cell::Empty))
    })
}

pub(crate) fn random_move(position: &Position, draws: &mut Sequence) -> Move {
    let (colour, pass) = (position.mover() as usize, Move::default());
    if !position.has_golad_moves() {
        return extended(pass, position, cells_where(position, |row| !row[1 - colour]), position.allowance(), draws);
    }
    let own = cells_where(position, |row| row[colour]);
    let empty = cells_where(position, |[white, black]| !(white | black));
    match draws.below(3) {
        0 => pass,
        1 if own.len() > 1 && !empty.is_empty() => {
            extended(extended(pass, position, empty, 1, draws), position, own, 2, draws)
        }
        _ => extended(pass, position, cells_where(position, |[white, black]| white | black), 1, draws),
    }
}

/// A move that has a visible point: its tokens touch the player's own or the opponent's, and it gives none up without a
/// birth. Whether that does any good is left to chance.
pub(crate) fn plausible_move(position: &Position, draws: &mut Sequence) -> Move {
    let ([width, height], colour, pass) = (position.terms.size, position.mover() as usize, Move::default());
    let [own, other] = [colour, 1 - colour].map(|colour| cells_where(position, |row| row[colour]));
    if position.has_golad_moves() && (own.len() < 3 || draws.below(2) == 0) {
        return extended(pass, position, other, 1, draws);
    }
    let tokens = if own.is_empty() || (!other.is_empty() && draws.below(3) == 0) { &other } else { &own };
    let Some(&[x, y]) = tokens.get(draws.below(tokens.len())) else { return pass };
    let around = |middle: usize, side: usize| middle.saturating_sub(1)..side.min(middle + 2);
    let around = around(y, height).flat_map(|y| around(x, width).map(move |x| [x, y]));
    let empty: Vec<_> = around.filter(|&cell| position.cell(cell) == Cell::Empty).collect();
    match position.has_golad_moves() {
        true if empty.is_empty() => extended(pass, position, other, 1, draws),
        true => extended(extended(pass, position, empty, 1, draws), position, own, 2, draws),
        false => extended(pass, position, empty, position.allowance(), draws),
    }
}

/// A move for the placing phase. Its tokens must be near each other to survive.
pub(crate) fn random_cluster(position: &Position, draws: &mut Sequence) -> Move {
    let corner = position.terms.size.map(|side| draws.below(side - 2));
    let window = (0..9).map(|cell| [corner[0] + cell % 3, corner[1] + cell / 3]);
    let empty = window.filter(|&cell| position.cell(cell) == Cell::Empty).collect();
    extended(Move::default(), position, empty, position.allowance(), draws)
}

/// Adds to the 2×2 block that lacks the fewest tokens, among those with an empty border.
pub(crate) fn block_move(position: &Position) -> Move {
    let ([width, height], own) = (position.terms.size, Cell::Token(position.mover()));
    let lacking = |[left, top]: [usize; 2]| {
        let mut lacking = Vec::new();
        for cell @ [x, y] in (0..16).map(|cell| [(left + cell % 4).wrapping_sub(1), (top + cell / 4).wrapping_sub(1)]) {
            match (position.cell(cell), (left..left + 2).contains(&x) && (top..top + 2).contains(&y)) {
                (Cell::Empty, true) => lacking.push(cell),
                (Cell::Empty, false) => {}
                (token, true) if token == own => {}
                _ => return None,
            }
        }
        (!lacking.is_empty()).then_some(lacking)
    };
    let corners = (0..height - 1).flat_map(|top| (0..width - 1).map(move |left| [left, top]));
    let cells = corners.filter_map(lacking).min_by_key(Vec::len).filter(|_| !position.has_golad_moves());
    cells.into_iter().flatten().take(position.allowance()).map(|cell| Change::new(cell, true)).collect()
}
