//! The few moves that are worth a search, out of the hundreds of thousands that are legal.
//!
//! Each single change is judged. Then the best moves so far, the stems, are each tried with the best single changes, the
//! twigs, and so on until the budget is spent.

use ashlab_engine::kernel::game_boards::{Change, LANES, MAX_SIDE};

use crate::judge::{Judge, Judged};
use crate::moves::Move;
use crate::position::{Position, cells_of};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Breadth {
    pub(crate) stems: usize,
    pub(crate) twigs: usize,
    pub(crate) kept: usize,
}

/// The best of the moves that were offered, in order.
#[derive(Default)]
struct Shortlist {
    moves: Vec<Judged>,
    room: usize,
    /// Moves of just the same value nearly always lead to the same board, so the first stands for them all.
    keeps_equals: bool,
    /// What a move must beat.
    bar: f32,
}

impl Shortlist {
    fn reset(&mut self, room: usize, keeps_equals: bool) {
        self.moves.clear();
        (self.room, self.keeps_equals, self.bar) = (room, keeps_equals, f32::NEG_INFINITY);
    }

    #[inline(always)]
    fn offer_each(&mut self, moves: &[Move], values: &[f32]) {
        let mut better = values.iter().rev().fold(0u32, |mask, &value| mask << 1 | u32::from(value > self.bar));
        while better != 0 {
            let lane = better.trailing_zeros() as usize;
            self.offer(Judged { played: moves[lane], value: values[lane] });
            better &= better - 1;
        }
    }

    fn offer(&mut self, offered: Judged) {
        if offered.value <= self.bar {
            return;
        }
        let place = self.moves.partition_point(|kept| kept.value >= offered.value);
        if !self.keeps_equals && place > 0 && self.moves[place - 1].value == offered.value {
            return;
        }
        self.moves.truncate(self.room - 1);
        self.moves.insert(place, offered);
        if self.moves.len() == self.room {
            self.bar = self.moves[self.room - 1].value;
        }
    }

    fn judge(&mut self, judge: &mut Judge, position: &Position, moves: &[Move]) {
        judge.judge(
            position,
            moves,
            #[inline(always)]
            |first, values| self.offer_each(&moves[first..], values),
        );
    }
}

/// Its lists are kept from one position to the next.
#[derive(Default)]
pub(crate) struct Candidates {
    trials: Vec<Move>,
    stems: Shortlist,
    twigs: Shortlist,
    best: Shortlist,
}

/// The empty cells where a token would have a neighbour in common with another.
fn near_tokens(position: &Position) -> [u32; MAX_SIDE] {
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
    /// The best of some moves that were found for other boards, if any can be made on this one.
    pub(crate) fn best_of(&mut self, judge: &mut Judge, position: &Position, moves: &[Move]) -> &[Judged] {
        self.trials.clear();
        self.trials.extend(moves.iter().filter(|played| position.fits(played)).take(LANES));
        self.best.reset(1, false);
        self.best.judge(judge, position, &self.trials);
        &self.best.moves
    }

    /// The best first. There is always one, as a player may pass.
    pub(crate) fn find(&mut self, judge: &mut Judge, position: &Position, breadth: Breadth) -> &[Judged] {
        let (own, is_golad) = (position.mover() as usize, position.has_golad_moves());
        let Self { trials, stems, twigs, best } = self;
        let singles = |trials: &mut Vec<Move>, rows: [u32; MAX_SIDE], places: bool| {
            cells_of(rows).for_each(|cell| trials.push(Move::default().with(Change::new(cell, places))));
        };
        best.reset(breadth.kept, false);
        stems.reset(breadth.stems, false);
        twigs.reset(breadth.twigs, true);

        trials.clear();
        singles(trials, position.tokens.map(|row| row[own]), false);
        if is_golad {
            twigs.judge(judge, position, trials);
            trials.clear();
            trials.push(Move::default());
            singles(trials, position.tokens.map(|row| row[1 - own]), false);
            best.judge(judge, position, trials);
            trials.clear();
            singles(trials, near_tokens(position), true);
            stems.judge(judge, position, trials);
        } else {
            singles(trials, near_tokens(position), true);
            twigs.judge(judge, position, trials);
            twigs.moves.iter().for_each(|&twig| stems.offer(twig));
            best.judge(judge, position, &[Move::default()]);
        }
        twigs.moves.iter().for_each(|&twig| best.offer(twig));

        for length in 2..=position.allowance() {
            trials.clear();
            for stem in &stems.moves {
                let changes = twigs.moves.iter().map(|twig| twig.played.as_ref()[0]);
                trials.extend(
                    changes.filter(|change| !stem.played.touches(change.cell())).map(|change| stem.played.with(change)),
                );
            }
            let is_longest = length == position.allowance();
            stems.reset(breadth.stems, false);
            if is_longest { &mut *best } else { &mut *stems }.judge(judge, position, trials);
            stems.moves.iter().filter(|_| !is_golad).for_each(|&stem| best.offer(stem));
        }
        &best.moves
    }
}
