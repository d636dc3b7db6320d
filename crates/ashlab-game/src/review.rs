//! Reviews a game with a shallow search, to find its turning point and the costliest moves.

use ashlab_base::Control;

use crate::evaluation::{Criterion, Evaluator, WIN, Weights};
use crate::search::{Limit, Search};
use crate::{Game, Mode, Move, Outcome, Position, Side};

const CLEAR_LEAD: f32 = 0.04;

/// The search's evaluation of one move. Its values are leads, from −1 to 1; in `coexist` they are points per move.
#[derive(Clone, Copy, Debug)]
pub struct Annotation {
    /// The move's number, from 1.
    pub number: usize,
    pub side: Side,
    /// White's expected lead after it.
    pub outlook: f32,
    /// The move that the search would have made.
    pub best: Move,
    /// How much better that looked for the mover.
    pub loss: f32,
}

#[derive(Clone, Debug)]
pub struct Review {
    /// One for each move after the start was placed.
    pub annotations: Vec<Annotation>,
    /// The first move after which the winner was always clearly ahead.
    pub turned_at: Option<usize>,
}

#[doc(hidden)]
impl Game {
    /// Searches each position, until `control` is cancelled.
    pub fn review(&self, control: &Control) -> Review {
        let terms = self.positions[0].terms;
        let mut evaluator = Evaluator::new(&terms, Weights::tuned(terms.mode), Criterion::Populations);
        let moves = (1..).zip(self.positions.iter().zip(&self.moves)).skip(terms.placing_moves());
        let annotate = |(number, (position, played)): (usize, (&Position, &Option<Move>))| {
            let search = Search::new(&mut evaluator, Limit::default(), control);
            let (best, [value]) = search.compare(position, [played.unwrap_or_default()]);
            let is_shared = terms.mode == Mode::Coexist;
            let loss =
                if is_shared { best.value - value } else { best.value.clamp(-1.0, 1.0) - value.clamp(-1.0, 1.0) };
            let lead = if !is_shared && value.abs() > 1.0 { value - WIN.copysign(value) } else { value };
            let side = position.mover();
            let outlook = if side == Side::Black && !is_shared { -lead } else { lead };
            control.report(&number.into());
            Annotation { number, side, outlook, best: best.played.sorted(), loss }
        };
        let annotations: Vec<_> = moves.take_while(|_| !control.is_cancelled()).map(annotate).collect();
        let turned_at = match self.outcome().filter(|_| self.forfeit.is_none()) {
            Some(Outcome::Won(winner)) => {
                // The evaluation favours the side that has just moved, so two moves are averaged.
                let is_ahead = |pair: &&[Annotation]| {
                    let missed_win = pair[0].side != winner && pair[0].loss > 1.0;
                    (pair[0].outlook + pair[1].outlook) * [0.5, -0.5][winner as usize] > CLEAR_LEAD && !missed_win
                };
                let first_ahead = annotations.windows(2).rev().take_while(is_ahead).last();
                Some(first_ahead.map_or(self.moves.len(), |pair| pair[1].number))
            }
            _ => None,
        };
        Review { annotations, turned_at }
    }
}
