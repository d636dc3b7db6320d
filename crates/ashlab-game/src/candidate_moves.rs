//! Selects the few moves that are worth searching, out of the hundreds of thousands that are legal.
//!
//! It is a beam search. Every single-cell change is evaluated. Each of the best moves so far (the beam) is then
//! extended with each of the best single changes, until the moves change as many cells as the rules allow.

use ashlab_engine::kernel::game_boards::{Change, LANES, MAX_SIDE};

use crate::evaluation::{Evaluator, ScoredMove};
use crate::moves::Move;
use crate::rules_and_position::{Position, cells_of};

/// How many partial moves, single changes and finished moves the beam search keeps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Breadth {
    pub(crate) beam: usize,
    pub(crate) singles: usize,
    pub(crate) kept: usize,
    /// How many empty cells are tried, if a network can choose them.
    pub(crate) cells: usize,
}

/// The best moves offered so far, best first.
#[derive(Default)]
struct TopMoves {
    moves: Vec<ScoredMove>,
    capacity: usize,
    /// Moves of exactly equal value nearly always lead to the same board, so usually only the first is kept.
    keeps_equals: bool,
    /// The value that a move must exceed to be kept.
    threshold: f32,
}

impl TopMoves {
    fn reset(&mut self, capacity: usize, keeps_equals: bool) {
        self.moves.clear();
        self.capacity = capacity;
        self.keeps_equals = keeps_equals;
        self.threshold = f32::NEG_INFINITY;
    }

    #[inline(always)]
    fn offer_each(&mut self, moves: &[Move], values: &[f32]) {
        let mut better = values.iter().rev().fold(0u32, |mask, &value| mask << 1 | u32::from(value > self.threshold));
        while better != 0 {
            let lane = better.trailing_zeros() as usize;
            self.offer(ScoredMove { played: moves[lane], value: values[lane] });
            better &= better - 1;
        }
    }

    fn offer(&mut self, offered: ScoredMove) {
        if offered.value <= self.threshold {
            return;
        }
        let place = self.moves.partition_point(|kept| kept.value >= offered.value);
        if !self.keeps_equals && place > 0 && self.moves[place - 1].value == offered.value {
            return;
        }
        self.moves.truncate(self.capacity - 1);
        self.moves.insert(place, offered);
        if self.moves.len() == self.capacity {
            self.threshold = self.moves[self.capacity - 1].value;
        }
    }

    fn evaluate(&mut self, evaluator: &mut Evaluator, position: &Position, moves: &[Move]) {
        evaluator.evaluate(
            position,
            moves,
            #[inline(always)]
            |first, values| self.offer_each(&moves[first..], values),
        );
    }
}

/// Holds its lists between positions, to reuse their memory.
#[derive(Default)]
pub(crate) struct Candidates {
    trials: Vec<Move>,
    beam: TopMoves,
    singles: TopMoves,
    best: TopMoves,
}

/// The empty cells where a token would have a neighbour in common with another.
pub(crate) fn near_tokens(position: &Position) -> [u32; MAX_SIDE] {
    let ([width, height], wraps) = (position.terms.size, position.terms.wraps);
    let (live, inside) = (position.tokens.map(|[white, black]| white | black), !0 >> (32 - width));
    let wider = |row: u32| {
        (row | row << 1 | row >> 1 | if wraps { row >> (width - 1) | row << (width - 1) } else { 0 }) & inside
    };
    let mut near = [0; MAX_SIDE];
    for y in 0..height {
        let rows = (y + height - 2..=y + height + 2).filter(|row| wraps || (height..2 * height).contains(row));
        near[y] = wider(wider(rows.fold(0, |all, row| all | live[row % height]))) & !live[y];
    }
    near
}

impl Candidates {
    /// The best of some moves that were found for other boards, if any is legal on this one.
    pub(crate) fn best_of(&mut self, evaluator: &mut Evaluator, position: &Position, moves: &[Move]) -> &[ScoredMove] {
        self.trials.clear();
        self.trials.extend(moves.iter().filter(|played| position.fits(played)).take(LANES));
        self.best.reset(1, false);
        self.best.evaluate(evaluator, position, &self.trials);
        &self.best.moves
    }

    /// Returns the candidates, best first. There is always one, since a player may pass.
    pub(crate) fn find(&mut self, evaluator: &mut Evaluator, position: &Position, breadth: Breadth) -> &[ScoredMove] {
        let (own, is_golad) = (position.mover() as usize, position.has_golad_moves());
        let Self { trials, beam, singles, best } = self;
        let push_singles = |trials: &mut Vec<Move>, rows: [u32; MAX_SIDE], places: bool| {
            cells_of(rows).for_each(|cell| trials.push(Move::default().with(Change::new(cell, places))));
        };
        best.reset(breadth.kept, false);
        beam.reset(breadth.beam, false);
        singles.reset(breadth.singles, true);

        let mut empty = near_tokens(position);
        if let Some(network) = evaluator.network() {
            empty = network.policy.select(&evaluator.game_boards, position, empty, breadth.cells);
        }
        trials.clear();
        push_singles(trials, position.tokens.map(|row| row[own]), false);
        if is_golad {
            singles.evaluate(evaluator, position, trials);
            trials.clear();
            trials.push(Move::default());
            push_singles(trials, position.tokens.map(|row| row[1 - own]), false);
            best.evaluate(evaluator, position, trials);
            trials.clear();
            push_singles(trials, empty, true);
            beam.evaluate(evaluator, position, trials);
        } else {
            push_singles(trials, empty, true);
            singles.evaluate(evaluator, position, trials);
            singles.moves.iter().for_each(|&single| beam.offer(single));
            best.evaluate(evaluator, position, &[Move::default()]);
        }
        singles.moves.iter().for_each(|&single| best.offer(single));

        for length in 2..=position.allowance() {
            trials.clear();
            for partial in &beam.moves {
                let changes = singles.moves.iter().map(|single| single.played.as_ref()[0]);
                let changes = changes.filter(|change| !partial.played.touches(change.cell()));
                trials.extend(changes.map(|change| partial.played.with(change)));
            }
            let is_longest = length == position.allowance();
            beam.reset(breadth.beam, false);
            if is_longest { &mut *best } else { &mut *beam }.evaluate(evaluator, position, trials);
            beam.moves.iter().filter(|_| !is_golad).for_each(|&partial| best.offer(partial));
        }
        &best.moves
    }
}
