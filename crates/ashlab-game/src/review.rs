//! Where a game turned, and which moves cost the most, as a short search sees it.

use ashlab_base::Control;

use crate::history::Game;
use crate::judge::{Judge, WIN, Weights};
use crate::moves::Move;
use crate::position::{Outcome, Position};
use crate::search::Search;
use crate::terms::{Mode, Side};

const CLEAR_LEAD: f32 = 0.04;

/// What the search thinks of one move. Its figures are leads, from −1 to 1; in `coexist` they are points for each move.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// The move's number, from 1.
    pub number: usize,
    /// Who made it.
    pub side: Side,
    /// White's outlook after it.
    pub outlook: f32,
    /// The move that the search would have made.
    pub best: Move,
    /// How much better that looked for the mover.
    pub loss: f32,
}

/// A second look at a game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Review {
    /// One for each move after the start was placed.
    pub remarks: Vec<Remark>,
    /// The move from which on the winner was always clearly ahead.
    pub turned_at: Option<usize>,
}

impl Game {
    /// Searches each position, until `control` is cancelled.
    pub fn review(&self, control: &Control) -> Review {
        let terms = self.positions[0].terms;
        let mut judge = Judge {
            game_boards: terms.game_boards(),
            weights: Weights::tuned(terms.mode),
            positions: 0,
            counts: Vec::new(),
        };
        let moves = (1..).zip(self.positions.iter().zip(&self.moves)).skip(terms.placing_moves());
        let remark = |(number, (position, played)): (usize, (&Position, &Option<Move>))| {
            let (best, value) = Search::second_opinion(&mut judge, position, played.unwrap_or_default(), control);
            let is_shared = terms.mode == Mode::Coexist;
            let loss =
                if is_shared { best.value - value } else { best.value.clamp(-1.0, 1.0) - value.clamp(-1.0, 1.0) };
            let lead = if !is_shared && value.abs() > 1.0 { value - WIN.copysign(value) } else { value };
            let side = position.mover();
            let outlook = if side == Side::Black && !is_shared { -lead } else { lead };
            control.report(&number.into());
            Remark { number, side, outlook, best: best.played.sorted(), loss }
        };
        let remarks: Vec<_> = moves.take_while(|_| !control.is_cancelled()).map(remark).collect();
        let turned_at = match self.outcome().filter(|_| self.forfeit.is_none()) {
            Some(Outcome::Won(winner)) => {
                // The outlook swings a little toward whoever has just moved, so two moves are taken together.
                let is_ahead = |pair: &&[Remark]| {
                    let was_spared = pair[0].side != winner && pair[0].loss > 1.0;
                    (pair[0].outlook + pair[1].outlook) * [0.5, -0.5][winner as usize] > CLEAR_LEAD && !was_spared
                };
                remarks
                    .windows(2)
                    .rev()
                    .take_while(is_ahead)
                    .last()
                    .map(|pair| pair[1].number)
                    .or(Some(self.moves.len()))
            }
            _ => None,
        };
        Review { remarks, turned_at }
    }
}
