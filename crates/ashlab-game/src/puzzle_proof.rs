//! Decides a puzzle by exhaustive search: over all of white's moves, all of black's, and every fall of the coins.

use ashlab_engine::kernel::game_boards::{Change, GameBoards};

use crate::puzzle_goal::Goal;
use crate::rules_and_position::cells_of;
use crate::{Cell, Move, Position, Side};

/// The players take turns for the first `moves` generations, and the board then runs by itself.
#[derive(Clone, Copy)]
pub(crate) struct Prover {
    pub(crate) goal: Goal,
    pub(crate) moves: usize,
    pub(crate) generations: usize,
    pub(crate) boards: GameBoards,
}

/// Every legal move of one or two cells, after the pass.
pub(crate) fn all_moves(position: &Position) -> Vec<Move> {
    let ([width, height], opponent) = (position.terms.size, Cell::Token(position.mover().other()));
    let cells = (0..height).flat_map(|y| (0..width).map(move |x| [x, y]));
    let change = |cell| Change::new(cell, position.cell(cell) == Cell::Empty);
    let changes: Vec<_> = cells.filter(|&cell| position.cell(cell) != opponent).map(change).collect();
    let mut moves = vec![Move::default()];
    moves.extend(changes.iter().map(|&change| Move::default().with(change)));
    for (place, &first) in changes.iter().enumerate().filter(|_| position.terms.budget > 1) {
        moves.extend(changes[place + 1..].iter().map(|&second| Move::default().with(first).with(second).sorted()));
    }
    moves
}

impl Prover {
    /// The next position, for each fall of the coins.
    pub(crate) fn outcomes(&self, position: &Position, played: &Move) -> impl Iterator<Item = Position> + use<> {
        let tokens = self.boards.next(&position.changed(played).tokens);
        let next = Position { tokens, moves_made: position.moves_made + 1, ..*position };
        let ties: Vec<_> = cells_of(tokens.map(|[white, black]| white & black)).collect();
        (0..1u64 << ties.len()).map(move |coins| {
            let mut decided = next;
            for (place, &[x, y]) in ties.iter().enumerate() {
                decided.tokens[y][(coins >> place & 1) as usize] &= !(1 << x);
            }
            decided
        })
    }

    /// Who is to move, if anyone is.
    pub(crate) fn mover(&self, position: &Position) -> Option<Side> {
        (position.moves_made < self.moves).then(|| position.mover())
    }

    /// Whether white has succeeded or failed, unless that is still open.
    pub(crate) fn verdict(&self, position: &Position) -> Option<bool> {
        self.goal.verdict(&self.boards, position, position.moves_made == self.generations)
    }

    /// Whether white can force success.
    pub(crate) fn is_won(&self, position: &Position) -> bool {
        self.verdict(position).unwrap_or_else(|| match self.mover(position) {
            Some(Side::White) => all_moves(position).iter().any(|played| self.is_won_after(position, played)),
            Some(Side::Black) => all_moves(position).iter().all(|played| self.is_won_after(position, played)),
            None => self.is_won_after(position, &Move::default()),
        })
    }

    pub(crate) fn is_won_after(&self, position: &Position, played: &Move) -> bool {
        self.outcomes(position, played).all(|next| self.is_won(&next))
    }

    /// Whether white can succeed after a move, if the coins fall its way and neither side moves again.
    pub(crate) fn is_won_with_luck(&self, position: &Position, played: &Move) -> bool {
        self.outcomes(position, played)
            .any(|next| self.verdict(&next).unwrap_or_else(|| self.is_won_with_luck(&next, &Move::default())))
    }

    /// All of white's moves that force success.
    pub(crate) fn answers(&self, position: &Position) -> impl Iterator<Item = Move> {
        all_moves(position).into_iter().filter(|played| self.is_won_after(position, played))
    }

    /// A reply after which white cannot force success, or else the one that leaves it the fewest answers. Among
    /// equals, it leaves the fewest tokens.
    pub(crate) fn best_reply(&self, position: &Position) -> Move {
        let prospects = |played: &Move| {
            let answers = |next: Position| match self.verdict(&next) {
                None if self.mover(&next).is_some() => self.answers(&next).count(),
                _ if self.is_won(&next) => usize::MAX,
                _ => 0,
            };
            let last = position.unattended(played).nth(self.generations - position.moves_made - 1);
            (self.outcomes(position, played).map(answers).min(), last.map(|last| last.populations()[0]))
        };
        all_moves(position).into_iter().min_by_key(prospects).unwrap_or_default()
    }
}
