//! The next state of one cell, directly from its family's definition. The general engine uses it, except for models.

use crate::{Blocks, Definition, Rule, Table, Weighted};

const WHITE: u8 = 1;
const BLACK: u8 = 2;

/// Which of a cell's coordinates are odd, as `Grid::parity` counts them, and whether the generation is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parity {
    pub x: bool,
    pub y: bool,
    pub generation: bool,
}

impl Parity {
    pub fn new([x, y]: [bool; 2], generation: u64) -> Self {
        Self { x, y, generation: generation % 2 == 1 }
    }

    /// Whether a triangle here points up.
    pub(crate) fn is_upturned(self) -> bool {
        self.x != self.y
    }
}

#[doc(hidden)]
impl Rule {
    /// `state_at` gives the state at an offset from the cell. For a model, it returns the cell's own state.
    pub fn next_state(&self, state_at: impl Fn(i64, i64) -> u8, parity: Parity, coin: impl FnOnce() -> bool) -> u8 {
        let block: [u8; 9] = std::array::from_fn(|place| state_at(place as i64 % 3 - 1, place as i64 / 3 - 1));
        let (own, neighbours) = (block[4], [0, 1, 2, 3, 5, 6, 7, 8].map(|place| block[place]));
        let look_up = |table: &Table, is_alive: fn(u8) -> bool| {
            table.get(block.iter().fold(0, |bits, &state| 2 * bits + u16::from(is_alive(state))))
        };
        let aged = |lives: bool| match own {
            0 | 1 if lives => 1,
            0 => 0,
            _ => ((usize::from(own) + 1) % self.states()) as u8,
        };
        match self.part(parity.generation).definition() {
            Definition::Births(table) => aged(look_up(table, |state| state == 1)),
            Definition::Weighted(rule) => aged(if own == 0 { &rule.birth } else { &rule.survival }.contains(count(
                rule,
                state_at,
                parity.is_upturned(),
            ))),
            Definition::Trails { table, neighbours } => {
                let places = (0..9).filter(|place| neighbours >> (8 - place) & 1 == 1);
                let present = places.fold(0, |present, place| present | 1 << block[place]);
                history_or_super(own, look_up(table, |state| state % 2 == 1), present)
            }
            Definition::Colours => colour(own, neighbours),
            Definition::TwoPlayer => two_player(own, neighbours, coin),
            Definition::Lookup(lookup) => lookup.next(block),
            Definition::Blocks(blocks) => blocks.lives(Blocks::place(parity), |[x, y]| state_at(x, y) == 1).into(),
            Definition::Model(_) | Definition::Alternating(_) => own,
        }
    }
}

pub(crate) fn count(rule: &Weighted, state_at: impl Fn(i64, i64) -> u8, is_odd: bool) -> i64 {
    let (reach, flip) = (rule.mask.reach as i64, if rule.is_triangular && is_odd { -1 } else { 1 });
    let term = |dx, dy| rule.mask.at(dx, flip * dy) * i64::from(rule.state_weights[usize::from(state_at(dx, dy))]);
    (-reach..=reach).flat_map(|dy| (-reach..=reach).map(move |dx| (dx, dy))).map(|(dx, dy)| term(dx, dy)).sum()
}

/// `present` has a bit for each state among the neighbours.
fn history_or_super(own: u8, lives: bool, present: u32) -> u8 {
    let (parents, sees) = (present & 0xAAAA_AAAA, |state: u8| present >> state & 1 == 1);
    let highest = parents.checked_ilog2().unwrap_or(0) as u8;
    match own {
        7 | 8 | 13.. if sees(6) => 0,
        _ if own % 2 == 1 && lives && !sees(6) => own,
        3 | 5 => 4,
        1 | 7 | 9 | 11 => own + 1,
        _ if own % 2 == 1 => 0,
        6 => 6,
        4 | 8 if lives => own - 1,
        _ if lives => match (highest, parents & !(1 << highest)) {
            (9.., 0) | (9 | 11, 0b1000_0000) | (13.., 0b1000) => highest,
            (7.., _) if ![1, 3, 5, 9, 11].into_iter().any(sees) => 13,
            _ => 1,
        },
        14 => 0,
        16 if parents != 0 || sees(14) => 14,
        18 if sees(22) => 22,
        20 if sees(18) => 18,
        22 if sees(20) => 20,
        24 if parents != 0 || sees(14) || sees(18) => 18,
        _ => own,
    }
}

fn colour(own: u8, mut neighbours: [u8; 8]) -> u8 {
    neighbours.sort_unstable();
    match (own, &neighbours[neighbours.partition_point(|&state| state == 0)..]) {
        (1.., [_, _] | [_, _, _]) => own,
        (0, &[a, b, c]) if a == b || b == c => b,
        (0, &[a, b, c]) => 10 - a - b - c,
        _ => 0,
    }
}

fn two_player(own: u8, neighbours: [u8; 8], coin: impl FnOnce() -> bool) -> u8 {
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
