//! The bots' evaluation function. It scores a move by the generations that would follow if neither player moved again.
//! A vector of moves is simulated at once.

use std::sync::Arc;

use ashlab_engine::kernel::game_boards::{Counts, GameBoards, LANES, Trials};
use ashlab_engine::kernel::game_shapes::GENERATIONS;

use crate::network::{Boards, INPUTS, Network, stage_of};
use crate::strategies::Aim;
use crate::{Mode, Move, Position, Terms};

/// The number of future generations that are scored.
pub const HORIZON: usize = GENERATIONS;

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

    /// With this weight on the last generation, and equal weights on the others.
    pub(crate) fn with_last(last: f32) -> Self {
        let other = (1.0 - last) / 3.0;
        Self { leads: [other, other, other, last], ..Self::GREEDY }
    }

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

/// What a move is scored by, once the start is placed.
#[derive(Clone)]
pub(crate) enum Criterion {
    Populations,
    Network(Arc<Network>),
    Aim(Aim),
}

#[derive(Clone)]
pub(crate) struct Evaluator {
    pub(crate) game_boards: GameBoards,
    weights: Weights,
    criterion: Criterion,
    pub(crate) positions: u64,
    /// Reused memory.
    counts: Vec<Counts>,
}

/// Which of the generations after a move are scored, and how.
#[derive(Clone, Copy)]
struct Outlook {
    colour: usize,
    first: usize,
    /// No later one is scored by its populations, since the game is then over.
    last: usize,
    is_shared: bool,
}

impl Outlook {
    fn of(position: &Position) -> Self {
        let terms = position.terms;
        // A placed start is scored by what it grows into.
        let first = if position.is_placing() { 2 * HORIZON } else { terms.generations - 1 };
        let last = (first + HORIZON).min(terms.generations * position.moves_left()).max(1) - 1;
        let is_shared = terms.mode == Mode::Coexist && !position.is_placing();
        Self { colour: position.mover() as usize, first: first.min(last), last, is_shared }
    }

    fn trials<'a>(&self, position: &'a Position, has_shapes: bool) -> Trials<'a> {
        let generations = if has_shapes { self.first + HORIZON } else { self.last + 1 };
        Trials { tokens: &position.tokens, colour: self.colour, generations, has_shapes }
    }

    /// The mover's populations, and the opponent's.
    #[inline(always)]
    fn sides<'a>(&self, counts: &'a [Counts], later: usize) -> [&'a [u32; LANES]; 2] {
        let counts = &counts[(self.first + later).min(self.last)];
        [&counts[self.colour], &counts[1 - self.colour]]
    }

    #[inline(always)]
    fn by_populations(&self, counts: &[Counts], Weights { leads, cushion }: Weights) -> [f32; LANES] {
        let mut values = [0.0; LANES];
        for (later, &weight) in leads.iter().enumerate() {
            let sides = self.sides(counts, later);
            if self.is_shared {
                add(&mut values, sides, |own, other| weight * if own < other { own } else { other });
            } else {
                add(&mut values, sides, |own, other| weight * (own - other) / (own + other + cushion));
            }
        }
        values
    }

    #[inline(always)]
    fn boards<'a>(&self, counts: &'a [Counts], by_populations: &'a [f32; LANES]) -> Option<Boards<'a>> {
        Some(Boards { counts: counts.last_chunk()?, colour: self.colour, by_populations, is_shared: self.is_shared })
    }
}

impl Evaluator {
    pub(crate) fn new(terms: &Terms, weights: Weights, criterion: Criterion) -> Self {
        Self { game_boards: terms.game_boards(), weights, criterion, positions: 0, counts: Vec::new() }
    }

    pub(crate) fn with_network(terms: &Terms, network: Arc<Network>) -> Self {
        Self::new(terms, Weights::tuned(terms.mode), Criterion::Network(network))
    }

    pub(crate) fn network(&self) -> Option<&Network> {
        if let Criterion::Network(network) = &self.criterion { Some(network) } else { None }
    }

    /// Evaluates `moves` a vector at a time. Calls `visit` with the index of each vector's first move, and its values.
    pub(crate) fn evaluate(&mut self, position: &Position, moves: &[Move], mut visit: impl FnMut(usize, &[f32])) {
        let (terms, outlook, weights) = (position.terms, Outlook::of(position), self.weights);
        let (is_last, level) = (position.moves_left() == 1, self.game_boards.level);
        // A strategy keeps to its aim, whatever that does to the result.
        let heeds_end = !position.is_placing() && !matches!(self.criterion, Criterion::Aim(_));
        let criterion =
            if position.is_placing() || (is_last && heeds_end) { &Criterion::Populations } else { &self.criterion };
        let mut done = 0;
        self.game_boards.try_moves(
            outlook.trials(position, !matches!(criterion, Criterion::Populations)),
            moves,
            &mut self.counts,
            #[inline(always)]
            |counts: &[Counts]| {
                let leads = outlook.by_populations(counts, weights);
                let mut values = match (criterion, outlook.boards(counts, &leads)) {
                    (Criterion::Network(network), Some(boards)) => network.values(level, stage_of(position), boards),
                    (Criterion::Aim(aim), Some(boards)) => aim.values(boards),
                    _ => leads,
                };
                let [own, other] = outlook.sides(counts, 0);
                let has_extinction = own.iter().chain(other).fold(false, |has, &count| has | (count == 0));
                if heeds_end && (is_last || has_extinction) {
                    for lane in (0..LANES).filter(|&lane| is_last || own[lane].min(other[lane]) == 0) {
                        values[lane] = final_value(terms.mode, leads[lane], own[lane], other[lane]);
                    }
                }
                visit(done, &values[..LANES.min(moves.len() - done)]);
                done += LANES;
            },
        );
        self.positions += moves.len() as u64;
    }

    pub(crate) fn score_each(&mut self, position: &Position, moves: &[Move]) -> Vec<ScoredMove> {
        let mut values = Vec::new();
        self.evaluate(position, moves, |_, more| values.extend_from_slice(more));
        moves.iter().zip(values).map(|(&played, value)| ScoredMove { played, value }).collect()
    }

    /// What a network is given for a move, and the unit of its output.
    pub(crate) fn inputs(&mut self, position: &Position, played: Move) -> Option<([f32; INPUTS], f32)> {
        let outlook = Outlook::of(position);
        self.game_boards.try_moves(outlook.trials(position, true), &[played], &mut self.counts, |_| ());
        let leads = outlook.by_populations(&self.counts, self.weights);
        Some(outlook.boards(&self.counts, &leads)?.first_inputs(self.game_boards.level))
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
