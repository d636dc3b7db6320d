//! A game is its start, a seed for its coin tosses, and its moves. Everything else is derived from those.

use std::collections::BTreeMap;

use ashlab_base::{Draws, Error, Purpose, Result, Sequence, printable};

use crate::{Mode, Move, Outcome, Position, Side, Start, Terms};

/// A game in progress or finished. Unlike a [`Position`], it holds the seed.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_game as game}; }
/// use ashlab_core::game::{Bot, Game, Level, Mode, Start, Terms};
///
/// let mut game = Game::new(Terms::new(Mode::Duel), &Start::default(), 1)?;
/// while game.outcome().is_none() {
///     let chosen = Bot::new(Level::Easy).choose(game.position(), 7, &Default::default());
///     game.play(chosen)?;
/// }
/// assert_eq!(Game::parse(game.record())?.position(), game.position());
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    pub(crate) seed: u64,
    /// By their numbers, the moves whose coin tosses have a seed of their own, as in a game by links.
    pub(crate) coin_seeds: BTreeMap<usize, u64>,
    pub(crate) names: [String; 2],
    /// One more than there are moves.
    pub(crate) positions: Vec<Position>,
    pub(crate) moves: Vec<Option<Move>>,
    /// The side that forfeited, and why.
    pub(crate) forfeit: Option<(Side, String)>,
    /// The lines of comment in its record, each with the number of moves before it.
    pub(crate) comments: Vec<(usize, String)>,
}

impl Game {
    /// A game between two people, with no move made.
    pub fn new(terms: Terms, start: &Start, seed: u64) -> Result<Self> {
        Ok(Self::starting(start.position(terms, seed)?, seed))
    }

    /// The game with this number in a match. Each start comes twice.
    #[doc(hidden)]
    pub fn of_match(terms: Terms, start: &Start, seed: u64, number: u64) -> Result<Self> {
        Self::new(terms, start, Sequence::new(seed, Purpose::MATCH, number / 2).word())
    }

    /// The seed of a bot's own choices. The generator cannot be inverted without its key, so it reveals nothing about
    /// the coin tosses.
    #[doc(hidden)]
    pub fn seed_of_bot(&self, side: Side) -> u64 {
        Sequence::new(self.seed, Purpose::BOT, u64::MAX - side as u64).word()
    }

    pub(crate) fn starting(start: Position, seed: u64) -> Self {
        let names = ["human"; 2].map(String::from);
        Self {
            seed,
            coin_seeds: BTreeMap::new(),
            names,
            positions: vec![start],
            moves: Vec::new(),
            forfeit: None,
            comments: Vec::new(),
        }
    }

    /// The seed of the start and the coin tosses. A player who knew it could predict them.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The names of white and black.
    pub fn names(&self) -> &[String; 2] {
        &self.names
    }

    /// Names the player of a side.
    pub fn set_name(&mut self, side: Side, name: &str) {
        self.names[side as usize] = printable(name).trim().into();
    }

    /// The position now.
    pub fn position(&self) -> &Position {
        &self.positions[self.moves.len()]
    }

    /// The start, and the position after each move.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// Each move. In `golad`, one that an external bot failed to make is `None`.
    pub fn moves(&self) -> &[Option<Move>] {
        &self.moves
    }

    /// Why the game was forfeited, if it was.
    pub fn forfeit(&self) -> Option<&str> {
        self.forfeit.as_ref().map(|(_, why)| &**why)
    }

    /// How the game has ended, if it has.
    pub fn outcome(&self) -> Option<Outcome> {
        let position = self.position();
        match (&self.forfeit, position.terms.mode) {
            (None, _) => position.outcome(),
            (_, Mode::Coexist) => Some(Outcome::Shared(0)),
            (Some((loser, _)), _) => Some(Outcome::Won(loser.other())),
        }
    }

    /// Makes a move and runs the generations that follow. An illegal one changes nothing.
    pub fn play(&mut self, played: Move) -> Result<()> {
        self.check_not_over()?;
        self.position().check(&played)?;
        self.push(Some(played.sorted()));
        Ok(())
    }

    /// Like [`play`](Self::play), but any coins that follow the move are tossed with this seed.
    #[doc(hidden)]
    pub fn play_with_coins(&mut self, played: Move, seed: u64) -> Result<()> {
        self.check_not_over()?;
        self.position().check(&played)?;
        if self.position().leads_to_coin(&played) {
            self.coin_seeds.insert(self.moves.len() + 1, seed);
        }
        self.play(played)
    }

    /// Ends the game, whoever is to move. In `coexist` both then score nothing.
    pub fn resign(&mut self, side: Side) -> Result<()> {
        self.check_not_over()?;
        self.forfeit = Some((side, format!("{side} gave up")));
        Ok(())
    }

    /// Records that the player to move failed to. In `golad` that loses the move, and in other modes the game.
    #[doc(hidden)]
    pub fn fault(&mut self, why: &str) -> Result<()> {
        self.check_not_over()?;
        if self.position().terms.mode == Mode::Golad {
            self.push(None);
        } else {
            self.forfeit = Some((self.position().mover(), printable(why).trim().into()));
        }
        Ok(())
    }

    fn check_not_over(&self) -> Result<()> {
        self.outcome().map_or(Ok(()), |outcome| Err(Error::input(format!("the game is over: {outcome}"))))
    }

    fn push(&mut self, played: Option<Move>) {
        let position = self.position();
        let after =
            position.after(&position.terms.game_boards(), &played.unwrap_or_default(), self.coin(self.moves.len() + 1));
        self.positions.push(after);
        self.moves.push(played);
    }

    /// Decides the ties after a move, with the same coin tosses as a run of p2life from its seed.
    pub(crate) fn coin(&self, number: usize) -> impl Fn(usize, [usize; 2]) -> Side {
        let seed = self.coin_seeds.get(&number).copied().unwrap_or(self.seed);
        move |generation, cell| {
            let [x, y] = self.positions[0].terms.on_grid(cell);
            let draws = Draws { seed, purpose: Purpose::COIN, generation: generation as u64 };
            Side::BOTH[usize::from(draws.coin(x, y))]
        }
    }

    /// Takes back all but the first `moves`.
    pub fn undo_to(&mut self, moves: usize) {
        self.moves.truncate(moves);
        self.positions.truncate(self.moves.len() + 1);
        self.coin_seeds.retain(|&number, _| number <= moves);
        self.forfeit = None;
        self.comments.iter_mut().for_each(|(before, _)| *before = moves.min(*before));
    }
}
