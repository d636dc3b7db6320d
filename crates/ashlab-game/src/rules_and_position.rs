//! The rules of the game: which moves are legal in a position, what follows them, and who has won.

use std::fmt;

use ashlab_base::{Error, Result};
use ashlab_engine::kernel::game_boards::{Change, GameBoards, Tokens};

use crate::moves::{Move, off_the_board};
use crate::settings::{Mode, Side, Terms};

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// No token.
    Empty,
    /// A token of this colour.
    Token(Side),
    /// In a preview: a token whose colour will be decided by a coin toss.
    Tie,
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[non_exhaustive]
pub enum Outcome {
    /// This side has won.
    #[display("{_0} wins")]
    Won(Side),
    /// Neither has.
    #[display("drawn")]
    Drawn,
    /// Both share this score.
    #[display("both score {_0}")]
    Shared(u32),
}

/// Everything that the players can see. It excludes the seed, and so the coin tosses to come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    #[doc(hidden)]
    pub terms: Terms,
    pub(crate) tokens: Tokens,
    pub(crate) moves_made: usize,
    pub(crate) score: u32,
}

/// The cells of `rows` in reading order.
pub(crate) fn cells_of(rows: impl IntoIterator<Item = u32>) -> impl Iterator<Item = [usize; 2]> {
    rows.into_iter().enumerate().flat_map(|(y, mut row)| {
        std::iter::from_fn(move || {
            let x = (row != 0).then(|| row.trailing_zeros() as usize)?;
            row &= row - 1;
            Some([x, y])
        })
    })
}

impl Position {
    pub(crate) fn new(terms: Terms, tokens: Tokens) -> Self {
        Self { terms, tokens, moves_made: 0, score: 0 }
    }

    /// The game's settings.
    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// Whose move it is.
    pub fn mover(&self) -> Side {
        Side::BOTH[self.moves_made % 2]
    }

    /// Whether the players are still placing the start.
    pub fn is_placing(&self) -> bool {
        self.moves_made < self.terms.placing_moves()
    }

    /// The moves of both sides until the start is placed.
    #[doc(hidden)]
    pub fn placing_moves_left(&self) -> usize {
        self.terms.placing_moves().saturating_sub(self.moves_made)
    }

    /// The turn of the next move, from 1. A duel's closing move is in the last turn.
    pub fn turn(&self) -> usize {
        let moves_in_turn = if self.terms.mode == Mode::Watch { 1 } else { 2 };
        (self.moves_played() / moves_in_turn + 1).min(self.terms.turns)
    }

    /// The generations that have run.
    pub fn generation(&self) -> usize {
        self.moves_played() * self.terms.generations
    }

    fn moves_played(&self) -> usize {
        self.moves_made.saturating_sub(self.terms.placing_moves())
    }

    /// The moves of both sides until the turn limit.
    pub fn moves_left(&self) -> usize {
        self.terms.max_moves().saturating_sub(self.moves_made)
    }

    /// The most cells that the next move may change.
    pub fn allowance(&self) -> usize {
        self.terms.allowance(self.moves_made)
    }

    /// The shared score so far: the sum of the smaller population after each move.
    pub fn score(&self) -> u32 {
        self.score
    }

    /// Cell 0,0 is at the top left. Those beyond the board are empty.
    pub fn cell(&self, [x, y]: [usize; 2]) -> Cell {
        match self.tokens.get(y).filter(|_| x < self.terms.size[0]).map(|row| row.map(|word| word >> x & 1)) {
            Some([1, 1]) => Cell::Tie,
            Some([1, 0]) => Cell::Token(Side::White),
            Some([0, 1]) => Cell::Token(Side::Black),
            _ => Cell::Empty,
        }
    }

    /// The tokens of white and of black, without ties.
    pub fn populations(&self) -> [u32; 2] {
        let rows = &self.tokens[..self.terms.size[1]];
        [0, 1].map(|plane| rows.iter().map(|row| (row[plane] & !row[1 - plane]).count_ones()).sum())
    }

    /// How the game has ended, if it has.
    pub fn outcome(&self) -> Option<Outcome> {
        let ([white, black], mode) = (self.populations(), self.terms.mode);
        let is_extinct = self.moves_played() > 0 && white.min(black) == 0;
        (is_extinct || self.moves_left() == 0).then(|| match mode {
            Mode::Coexist => Outcome::Shared(self.score),
            _ if white == black || (mode == Mode::Golad && !is_extinct) => Outcome::Drawn,
            _ => Outcome::Won(if white > black { Side::White } else { Side::Black }),
        })
    }

    /// Parses a move in the notation of records and the protocol, and checks that it is legal.
    pub fn read_move(&self, text: &str) -> Result<Move> {
        let read = Move::parse(text)?;
        let (other_verbs, verbs) = match self.has_golad_moves() {
            true => (["place", "remove"], "kill, birth and pass"),
            false => (["kill", "birth"], "place, remove and pass"),
        };
        if other_verbs.iter().any(|verb| text.to_ascii_lowercase().contains(verb)) {
            return Err(Error::input(format!("the moves here are {verbs}")));
        }
        self.check(&read).map(|()| read)
    }

    pub(crate) fn has_golad_moves(&self) -> bool {
        self.terms.mode == Mode::Golad && !self.is_placing()
    }

    /// Adds a cell to an unfinished move, or removes it if the move has it. Fails if the result can never become legal.
    pub fn toggled(&self, partial: &Move, cell: [usize; 2]) -> Result<Move> {
        if partial.touches(cell) {
            return Ok(partial.without(cell));
        }
        self.check_cell(cell)?;
        self.check_length(partial.length() + 1)?;
        let longer = partial.with(Change::new(cell, self.cell(cell) == Cell::Empty)).sorted();
        self.check_part(&longer).map(|()| longer)
    }

    /// Fails, with the reason, if a move is not legal.
    pub fn check(&self, whole: &Move) -> Result<()> {
        self.check_part(whole)?;
        match (self.has_golad_moves(), whole.cells().any(|(_, places)| places), whole.length()) {
            (true, true, ..3) => Err(Error::input("a birth costs two of your own tokens")),
            (true, false, 2..) => {
                Err(Error::input("you may kill one token, or give up two for a birth on an empty cell"))
            }
            _ => Ok(()),
        }
    }

    fn check_cell(&self, cell: [usize; 2]) -> Result<()> {
        if cell[0] < self.terms.size[0] && cell[1] < self.terms.size[1] { Ok(()) } else { Err(off_the_board(cell)) }
    }

    fn check_length(&self, length: usize) -> Result<()> {
        match self.allowance() {
            max if length <= max => Ok(()),
            0 => Err(Error::input("there are no moves in this game")),
            1 => Err(Error::input("this move may change only 1 cell")),
            max => Err(Error::input(format!("this move may change only {max} cells"))),
        }
    }

    fn check_part(&self, part: &Move) -> Result<()> {
        self.check_length(part.length())?;
        let is_kill = self.has_golad_moves() && part.length() == 1;
        for (number, (cell @ [x, y], places)) in part.cells().enumerate() {
            self.check_cell(cell)?;
            let fault = match (self.cell(cell), places) {
                _ if part.cells().take(number).any(|(earlier, _)| earlier == cell) => "is named twice",
                (Cell::Empty, true) => continue,
                (_, true) => "is not empty",
                (Cell::Empty, false) => "has no token",
                _ if self.is_placing() => "is taken, and the start is still being placed",
                (token, false) if is_kill || token == Cell::Token(self.mover()) => continue,
                _ if self.has_golad_moves() => "is the other player's, which only a kill on its own may take",
                _ => "is the other player's, and you may remove only your own",
            };
            return Err(Error::input(format!("{x},{y} {fault}")));
        }
        let placed = part.cells().filter(|(_, places)| *places).count();
        if self.has_golad_moves() && (placed > 1 || part.length() - placed > 2) {
            return Err(Error::input("a birth is one empty cell and two of your own tokens"));
        }
        Ok(())
    }

    /// Whether a move that was legal on another board, at the same stage of the game, is legal on this one.
    #[inline]
    pub(crate) fn fits(&self, played: &Move) -> bool {
        let is_kill = self.has_golad_moves() && played.length() == 1;
        played.cells().all(|([x, y], places)| {
            let [own, other] =
                [self.mover(), self.mover().other()].map(|side| self.tokens[y][side as usize] >> x & 1 == 1);
            (places != (own | other)) & (is_kill | !other)
        })
    }

    /// Applies a move's changes, without running a generation or passing the turn.
    pub(crate) fn changed(&self, played: &Move) -> Self {
        let mut changed = *self;
        for change in played.as_ref() {
            let row = &mut changed.tokens[change.cell()[1]];
            *row = change.applied(*row, self.mover() as usize);
        }
        changed
    }

    /// The board that a move leads to, and how many generations on that is. It stops at the first that has a tie.
    pub fn preview(&self, partial: &Move) -> (Self, usize) {
        let (mut board, mut generations) = (self.changed(partial), 0);
        while generations < self.terms.generations && board.tokens.iter().all(|[white, black]| white & black == 0) {
            board.tokens = self.terms.game_boards().next(&board.tokens);
            generations += 1;
        }
        (board, generations)
    }

    /// The generations that would follow a move if nobody moved again, and its maker lost every coin toss.
    pub(crate) fn unattended(&self, played: &Move) -> impl Iterator<Item = Self> + use<> {
        let (mut board, boards, winner) = (self.changed(played), self.terms.game_boards(), self.mover().other());
        std::iter::repeat_with(move || {
            board.evolve(&boards, 0, |_, _| winner);
            board
        })
    }

    /// Whether a coin is tossed in the generations after a move.
    #[doc(hidden)]
    pub fn leads_to_coin(&self, played: &Move) -> bool {
        !self.is_placing() && self.preview(played).0.tokens.iter().any(|[white, black]| white & black != 0)
    }

    /// The position after a legal move. `coin` decides a tie, given the previous generation's number and the cell.
    pub(crate) fn after(&self, boards: &GameBoards, played: &Move, coin: impl Fn(usize, [usize; 2]) -> Side) -> Self {
        let mut after = self.changed(played);
        if !self.is_placing() {
            for generation in (self.generation()..).take(self.terms.generations) {
                after.evolve(boards, generation, &coin);
            }
            let [white, black] = after.populations();
            after.score += white.min(black);
        }
        after.moves_made += 1;
        after
    }

    pub(crate) fn evolve(&mut self, boards: &GameBoards, generation: usize, coin: impl Fn(usize, [usize; 2]) -> Side) {
        self.tokens = boards.next(&self.tokens);
        for [x, y] in cells_of(self.tokens.map(|[white, black]| white & black)) {
            self.tokens[y][coin(generation, [x, y]).other() as usize] &= !(1 << x);
        }
    }
}

/// The rows of the board: `O` is white, `X` is black and `?` is a tie.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.terms.size;
        let letter = |cell| match self.cell(cell) {
            Cell::Empty => '.',
            Cell::Token(side) => ['O', 'X'][side as usize],
            Cell::Tie => '?',
        };
        (0..height).try_for_each(|y| writeln!(f, "{}", (0..width).map(|x| letter([x, y])).collect::<String>()))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::{Bot, Level, Start};

    /// The same game with the colours exchanged, and so with the other side to move.
    fn swapped(position: &Position, moves_made: usize) -> Position {
        Position { tokens: position.tokens.map(|[white, black]| [black, white]), moves_made, ..*position }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(2003), failure_persistence: None, ..Config::default() })]

        #[test]
        fn both_colours_are_treated_alike(
            mode in prop::sample::select(&[Mode::Duel, Mode::Coexist, Mode::Golad]),
            seed in any::<u64>(),
            tokens in 1..20usize,
            cells in prop::collection::vec(([0..7usize, 0..7usize], any::<bool>()), 0..4),
        ) {
            let mut terms = Terms::new(mode);
            terms.set("grid", ["box:6x6", "torus:6x6"][seed as usize % 2]).unwrap();
            let start = Start { layout: "scattered".parse().ok(), tokens: Some(tokens) }.position(terms, seed).unwrap();
            let (white, black) = (Position { moves_made: 2, ..start }, swapped(&start, 3));
            let any: Move = cells.iter().map(|&(cell, places)| Change::new(cell, places)).collect();
            prop_assert_eq!(white.check(&any).is_ok(), black.check(&any).is_ok());

            let choose = |position| Bot::new(Level::Medium).choose(position, 0, &Default::default());
            let played = choose(&white);
            prop_assert_eq!(played, choose(&black));
            let coin = |[x, y]: [usize; 2]| Side::BOTH[(seed >> (6 * y + x) & 1) as usize];
            let after = white.after(&terms.game_boards(), &played, |_, cell| coin(cell));
            let mirrored = black.after(&terms.game_boards(), &played, |_, cell| coin(cell).other());
            prop_assert_eq!(mirrored, swapped(&after, 4));
            let other = |outcome| if let Outcome::Won(side) = outcome { Outcome::Won(side.other()) } else { outcome };
            for moves_made in [4, terms.max_moves()] {
                let outcome = Position { moves_made, ..after }.outcome();
                prop_assert_eq!(outcome.map(other), swapped(&after, moves_made).outcome());
            }
        }
    }

    #[test]
    fn both_sides_of_a_duel_change_equally_many_cells() {
        for budget in 1..=8 {
            let terms = Terms { budget, ..Terms::new(Mode::Duel) };
            let total =
                |first: usize| (first..terms.max_moves()).step_by(2).map(|made| terms.allowance(made)).sum::<usize>();
            assert_eq!([total(0), total(1)], [25 * budget; 2]);
        }
    }

    #[test]
    fn an_illegal_move_says_why() {
        let mut tokens = Tokens::default();
        tokens[0] = [0b0111, 0b1000];
        let position = |mode| Position { moves_made: 2, ..Position::new(Terms::new(mode), tokens) };
        for (mode, text, cause) in [
            (Mode::Duel, "place 5,5 remove 0,0", ""),
            (Mode::Duel, "place 0,0", "0,0 is not empty"),
            (Mode::Duel, "remove 3,0", "only your own"),
            (Mode::Duel, "remove 4,4", "has no token"),
            (Mode::Duel, "place 18,0", "not on the board"),
            (Mode::Duel, "place 5,5 5,5", "twice"),
            (Mode::Duel, "place 5,5 6,6 7,7", "only 2 cells"),
            (Mode::Duel, "kill 0,0", "place, remove and pass"),
            (Mode::Golad, "KILL 3,0", ""),
            (Mode::Golad, "no_moves", ""),
            (Mode::Golad, "birth 5,5 0,0 1,0\r\n", ""),
            (Mode::Golad, "birth 5,5 0,0 0,0", "twice"),
            (Mode::Golad, "birth 5,5 0,0 3,0", "other player's"),
            (Mode::Golad, "birth 2,0 0,0 1,0", "not empty"),
            (Mode::Golad, "birth 5,5 0,0", "not a move"),
            (Mode::Golad, "kill  0,0", "not a move"),
            (Mode::Golad, "kill -1,0", "not on the board"),
            (Mode::Golad, "", "not a move"),
        ] {
            let found = position(mode).read_move(text).err().map_or(String::new(), |error| error.to_string());
            assert!(found.contains(cause) && found.is_empty() == cause.is_empty(), "{text}: {found}");
        }
    }
}
