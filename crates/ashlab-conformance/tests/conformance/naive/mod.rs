//! The naive evaluator: each rule family written out from its definition, and applied one cell at a time.
//!
//! It is the reference for every engine, so it shares as little with the library as it can. It parses the rule's
//! canonical text itself, and finds the cells beyond an edge and the state of empty space itself. From the library it
//! takes only that text, a grid's sides and kind of surface, the transitions of a rule file, and p2life's coin tosses.

mod colours;
mod history_super;
mod larger_than_life;
mod life_like;
mod margolus;
pub(crate) mod surface;
mod triangular;

use std::sync::Arc;

use ashlab_base::{Draws, Purpose};
use ashlab_core::{Grid, Pattern};
use ashlab_rule::{Definition, Lookup};
use rustc_hash::{FxHashMap, FxHashSet};

use self::larger_than_life::LargerThanLife;
use self::life_like::LifeLike;
use self::margolus::Margolus;
use self::triangular::Triangular;
use crate::{CellMap, live_cells};

/// The states of a cell and its eight neighbours, in reading order.
type Block = [u8; 9];

const CENTRE: usize = 4;

/// Everything that a cell's next state may depend on.
pub(crate) struct Surroundings<'a> {
    /// The state at an offset (dx, dy) from the cell.
    pub(crate) state_at: &'a dyn Fn(i64, i64) -> u8,
    /// The steps right and down from the grid's first cell or, on the plane, from the origin.
    pub(crate) from_corner: [i64; 2],
    pub(crate) generation: u128,
    pub(crate) coin: &'a dyn Fn() -> bool,
}

impl Surroundings<'_> {
    /// Whether a triangular neighbourhood is flipped at this cell.
    fn is_flipped(&self) -> bool {
        (self.from_corner[0] + self.from_corner[1]) % 2 != 0
    }
}

pub(crate) enum Rule {
    LifeLike(LifeLike),
    LargerThanLife(LargerThanLife),
    /// History is Super without the states above 6, which never arise from the others.
    HistoryOrSuper(LifeLike),
    /// Immigration is QuadLife with two of the four colours.
    QuadLife,
    Margolus(Margolus),
    Triangular(Triangular),
    Alternating(Vec<Rule>),
    P2Life,
    WireWorld,
    File(Arc<Lookup>),
}

impl Rule {
    pub(crate) fn new(rule: &ashlab_core::Rule) -> Self {
        match rule.to_string().as_str() {
            "Immigration" | "QuadLife" => Self::QuadLife,
            "p2life" => Self::P2Life,
            "WireWorld" => Self::WireWorld,
            _ if let Definition::Lookup(lookup) = rule.definition() => Self::File(lookup.clone()),
            "LifeHistory" | "LifeSuper" => Self::HistoryOrSuper(LifeLike::parse("B3/S23")),
            text if let Some(base) = text.strip_suffix("History").or(text.strip_suffix("Super")) => {
                Self::HistoryOrSuper(LifeLike::parse(base))
            }
            text if text.contains('|') => {
                Self::Alternating(text.split('|').map(|part| Self::new(&part.parse().unwrap())).collect())
            }
            text if text.starts_with('M') && text.contains(',') => Self::Margolus(Margolus::parse(&text[1..])),
            text if text.starts_with('R') => Self::LargerThanLife(LargerThanLife::parse(text)),
            text if text.contains('L') && !text.starts_with("MAP") => Self::Triangular(Triangular::parse(text)),
            text => Self::LifeLike(LifeLike::parse(text)),
        }
    }

    pub(crate) fn next_state(&self, cell: &Surroundings<'_>) -> u8 {
        let block = || std::array::from_fn(|index| (cell.state_at)(index as i64 % 3 - 1, index as i64 / 3 - 1));
        match self {
            Self::LifeLike(rule) => rule.next_state(block()),
            Self::LargerThanLife(rule) => rule.next_state(cell),
            Self::HistoryOrSuper(base) => history_super::next_state(base, block()),
            Self::Margolus(rule) => rule.next_state(cell),
            Self::Triangular(rule) => rule.next_state(cell),
            Self::Alternating(rules) => rules[(cell.generation % 2) as usize].next_state(cell),
            Self::QuadLife => colours::quadlife(block()),
            Self::P2Life => colours::p2life(block(), cell.coin),
            Self::WireWorld => wireworld(block()),
            Self::File(lookup) => lookup.next(block()),
        }
    }

    /// How far a neighbour can be along either axis.
    fn range(&self) -> i64 {
        match self {
            Self::LargerThanLife(rule) => rule.max_offset(),
            Self::Triangular(_) => 2,
            Self::Alternating(rules) => rules[0].range(),
            _ => 1,
        }
    }

    /// The state of empty space. With birth on no neighbours, it stays alive or else cycles through all the states.
    pub(crate) fn background(&self, generation: u128) -> u8 {
        let states = match self {
            Self::LifeLike(rule) => rule.states,
            Self::LargerThanLife(rule) => rule.states,
            Self::Triangular(rule) => rule.states,
            Self::Margolus(rule) => return rule.background(generation),
            _ => return 0,
        };
        let after = |state| {
            self.next_state(&Surroundings { state_at: &|_, _| state, from_corner: [0; 2], generation, coin: &|| false })
        };
        match (after(0), after(1)) {
            (0, _) => 0,
            (_, 1) => 1,
            _ => (generation % states as u128) as u8,
        }
    }
}

/// The step of Generations: only state 0 is born, only state 1 survives, and the other cells age until they are empty.
fn generations(state: u8, is_alive_next: bool, states: usize) -> u8 {
    match state {
        0 | 1 if is_alive_next => 1,
        0 => 0,
        _ => ((usize::from(state) + 1) % states) as u8,
    }
}

fn wireworld(block: Block) -> u8 {
    const HEAD: u8 = 1;
    const TAIL: u8 = 2;
    const WIRE: u8 = 3;
    let heads = block.iter().filter(|&&state| state == HEAD).count();
    match block[CENTRE] {
        HEAD => TAIL,
        TAIL => WIRE,
        WIRE if heads == 1 || heads == 2 => HEAD,
        unchanged => unchanged,
    }
}

/// Converts between a cell's real state and the stored one, in which the background's state and 0 are swapped.
pub(crate) fn swap_background(state: u8, background: u8) -> u8 {
    match state {
        0 => background,
        _ if state == background => 0,
        _ => state,
    }
}

/// The cells that can be non-empty next: all of a bounded grid, or else those within range of a stored cell.
fn candidates(grid: &Grid, stored: &FxHashMap<(i64, i64), u8>, range: i64) -> FxHashSet<(i64, i64)> {
    if let Some(cells) = surface::all_cells(grid) {
        return cells.collect();
    }
    let mut cells = FxHashSet::default();
    for &(y, x) in stored.keys() {
        for dy in -range..=range {
            for dx in -range..=range {
                cells.extend(surface::cell_at(grid, y + dy, x + dx));
            }
        }
    }
    cells
}

/// The stored cells of a two-dimensional pattern, some generations later.
pub(crate) fn evolve(start: &Pattern, generations: u64, seed: u64) -> CellMap {
    let rule = Rule::new(start.rule());
    let grid = start.grid();
    let first = u128::try_from(start.generation()).unwrap();
    let mut stored: FxHashMap<_, _> = live_cells(start).into_iter().collect();
    for generation in first..first + u128::from(generations) {
        let background = rule.background(generation);
        let next_background = rule.background(generation + 1);
        let coins = Draws { seed, purpose: Purpose::COIN, generation: generation as u64 };
        let mut next = FxHashMap::default();
        for (y, x) in candidates(grid, &stored, rule.range()) {
            let state_at = |dx, dy| {
                let state = surface::cell_at(grid, y + dy, x + dx).and_then(|cell| stored.get(&cell));
                swap_background(state.copied().unwrap_or(0), background)
            };
            let from_corner = surface::from_corner(grid, y, x);
            let state = rule.next_state(&Surroundings {
                state_at: &state_at,
                from_corner,
                generation,
                coin: &|| coins.coin(x, y),
            });
            if state != next_background {
                next.insert((y, x), swap_background(state, next_background));
            }
        }
        stored = next;
    }
    stored.into_iter().collect()
}
