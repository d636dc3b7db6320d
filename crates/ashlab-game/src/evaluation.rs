//! The bots' evaluation function. It scores a move by the populations of the generations that would follow if neither
//! player moved again. A vector of moves is simulated at once.

use ashlab_engine::kernel::game_boards::{Counts, GameBoards, LANES, Trials};

use crate::{Mode, Move, Position, Terms};

/// The number of future generations whose populations are scored.
pub const HORIZON: usize = 4;

/// The bonus for a win, which exceeds any lead.
pub(crate) const WIN: f32 = 2.0;

/// A side's lead is (own − other) / (own + other + `cushion`), so the side that is ahead gains by trading tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// The weight of the lead when the opponent is to move, and in each generation after that.
    pub leads: [f32; HORIZON],
    pub cushion: f32,
}

impl Weights {
    /// For the bots that do not search. With more weight on the last generation, black does better between two of them
    /// in a duel; with none, white does.
    pub(crate) const GREEDY: Self = Self { leads: [0.315, 0.315, 0.31, 0.06], cushion: 15.0 };

    /// For the search. They were found by self-play.
    pub(crate) fn tuned(mode: Mode) -> Self {
        match mode {
            Mode::Golad => Self { leads: [0.454, 0.232, 0.178, 0.135], cushion: 9.1 },
            _ => Self { leads: [0.234, 0.238, 0.204, 0.324], cushion: 18.3 },
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ScoredMove {
    pub(crate) played: Move,
    /// For the mover. In `coexist` it is about the points for each move.
    pub(crate) value: f32,
}

pub(crate) struct Evaluator {
    pub(crate) game_boards: GameBoards,
    weights: Weights,
    pub(crate) positions: u64,
    /// Reused memory.
    counts: Vec<Counts>,
}

impl Evaluator {
    pub(crate) fn new(terms: &Terms, weights: Weights) -> Self {
        Self { game_boards: terms.game_boards(), weights, positions: 0, counts: Vec::new() }
    }

    /// Evaluates `moves` a vector at a time. Calls `visit` with the index of each vector's first move, and its values.
    pub(crate) fn evaluate(&mut self, position: &Position, moves: &[Move], mut visit: impl FnMut(usize, &[f32])) {
        let (terms, colour) = (position.terms, position.mover() as usize);
        // A placed start is scored by what it grows into.
        let first = if position.is_placing() { 2 * HORIZON } else { terms.generations - 1 };
        let generations = (first + HORIZON).min(terms.generations * position.moves_left()).max(1);
        let first = first.min(generations - 1);
        let (is_last, is_shared) = (position.moves_left() == 1, terms.mode == Mode::Coexist && !position.is_placing());
        let Weights { leads, cushion } = self.weights;
        let mut done = 0;
        self.game_boards.try_moves(
            Trials { tokens: &position.tokens, colour, generations },
            moves,
            &mut self.counts,
            #[inline(always)]
            |counts: &[Counts]| {
                let sides = |later: usize| {
                    let counts = &counts[(first + later).min(generations - 1)];
                    [&counts[colour], &counts[1 - colour]]
                };
                let mut values = [0.0; LANES];
                for (later, &weight) in leads.iter().enumerate() {
                    if is_shared {
                        add(&mut values, sides(later), |own, other| weight * if own < other { own } else { other });
                    } else {
                        add(&mut values, sides(later), |own, other| weight * (own - other) / (own + other + cushion));
                    }
                }
                let has_extinction = counts[first].as_flattened().iter().fold(false, |has, &count| has | (count == 0));
                if !position.is_placing() && (is_last || has_extinction) {
                    let [own, other] = sides(0);
                    for lane in (0..LANES).filter(|&lane| is_last || own[lane].min(other[lane]) == 0) {
                        values[lane] = final_value(terms.mode, values[lane], own[lane], other[lane]);
                    }
                }
                visit(done, &values[..LANES.min(moves.len() - done)]);
                done += LANES;
            },
        );
        self.positions += moves.len() as u64;
    }
}

#[inline(always)]
fn add(values: &mut [f32; LANES], [own, other]: [&[u32; LANES]; 2], term: impl Fn(f32, f32) -> f32) {
    for lane in 0..LANES {
        values[lane] += term(own[lane] as i32 as f32, other[lane] as i32 as f32);
    }
}

/// The value of a move that ends the game with these populations.
fn final_value(mode: Mode, lead: f32, own: u32, other: u32) -> f32 {
    match mode {
        Mode::Coexist => own.min(other) as f32,
        // Only eliminating the opponent wins, but a bot should keep its lead in case that becomes possible.
        Mode::Golad if own.min(other) > 0 => lead / 2.0,
        _ if own == other => 0.0,
        _ => lead + if own > other { WIN } else { -WIN },
    }
}
