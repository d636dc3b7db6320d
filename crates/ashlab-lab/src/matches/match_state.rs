//! One match: its game, who has each seat, what each player may do, and its stored form.

use ashlab_game::{Bot, Game, Level, Mode, Move, Position, Side, Start, Terms};
use serde::{Deserialize, Serialize};

use super::messages::Proposal;
use crate::Result;

const VERSION: u32 = 1;
const MAX_TURNS: usize = 500;
const MAX_NAME_LETTERS: usize = 24;

const NO_SEAT: &str = "you have no seat in this match";

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Player {
    /// The first to open the match's link takes the seat.
    Open,
    /// A browser's token.
    Person(String),
    /// The name of a level.
    Bot(String),
}

#[derive(Clone)]
pub(super) struct Match {
    pub(super) game: Game,
    pub(super) seats: [Player; 2],
    /// The layout of the start, if it is not the default.
    start: Option<String>,
    pub(super) wants_rematch: [bool; 2],
    pub(super) rematch: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u32,
    record: String,
    seats: [Player; 2],
    start: Option<String>,
    wants_rematch: [bool; 2],
    rematch: Option<String>,
}

/// Only a level is accepted, since a thinking time from a player could occupy a core for minutes.
fn bot(name: &str) -> Option<Bot> {
    let levels = [Level::Random, Level::Easy, Level::Medium, Level::Hard];
    levels.into_iter().find(|level| level.to_string() == name).map(Bot::new)
}

impl Match {
    fn of(mut game: Game, seats: [Player; 2], start: Option<String>) -> Result<Self> {
        if game.position().terms().turns() > MAX_TURNS {
            return Err(format!("a match in the browser has {MAX_TURNS} turns at most").into());
        }
        while game.position().allowance() == 0 && game.outcome().is_none() {
            game.play(Move::default())?;
        }
        Ok(Self { game, seats, start, wants_rematch: [false; 2], rematch: None })
    }

    fn new(terms: Terms, seats: [Player; 2], layout: Option<String>, names: [&str; 2], seed: u64) -> Result<Self> {
        let mut start = Start::default();
        start.layout = layout.as_deref().map(str::parse).transpose()?;
        let mut state = Self::of(Game::new(terms, &start, seed)?, seats, layout)?;
        Side::BOTH.into_iter().for_each(|side| state.set_name(side, names[side as usize]));
        Ok(state)
    }

    pub(super) fn from_proposal(proposal: &Proposal, token: &str, name: &str, seed: u64) -> Result<Self> {
        let (terms, own) = (Terms::new(proposal.mode.parse()?), Player::Person(token.into()));
        let mut terms = if proposal.quick { terms.quick() } else { terms };
        proposal.settings.iter().try_for_each(|(name, value)| terms.set(name, value))?;
        let (mut seats, mut names) = match &*proposal.opponent {
            other if other == "screen" || terms.mode() == Mode::Watch => ([own.clone(), own], ["", ""]),
            "friend" => ([own, Player::Open], [name, ""]),
            level if bot(level).is_some() => ([own, Player::Bot(level.into())], [name, level]),
            _ => return Err("the opponent is a friend, someone at this screen, or a bot from random to hard".into()),
        };
        if proposal.side.parse::<Side>()? == Side::Black {
            seats.reverse();
            names.reverse();
        }
        Self::new(terms, seats, proposal.start.clone(), names, seed)
    }

    /// A side that is named after a bot is played by it.
    pub(super) fn from_record(record: &str, token: &str) -> Result<Self> {
        let game = Game::parse(record)?;
        let player = |name: &String| {
            let level = name.split(':').next().filter(|level| bot(level).is_some());
            level.map_or(Player::Person(token.into()), |level| Player::Bot(level.into()))
        };
        let seats = game.names().each_ref().map(player);
        Self::of(game, seats, None)
    }

    /// The same terms from a new start, with the colours swapped.
    pub(super) fn swapped(&self, seed: u64) -> Result<Self> {
        let ([white, black], seats) = (self.game.names(), [1, 0].map(|side| self.seats[side].clone()));
        let names = [black, white].map(|name| if name.parse::<Side>().is_ok() { "" } else { name });
        Self::new(*self.game.position().terms(), seats, self.start.clone(), names, seed)
    }

    fn set_name(&mut self, side: Side, name: &str) {
        let name: String = name.trim().chars().take(MAX_NAME_LETTERS).collect();
        // In a record, the name of a level stands for that bot.
        let is_person = !matches!(self.seats[side as usize], Player::Bot(_));
        let name =
            if is_person && name.split(':').next().and_then(bot).is_some() { format!("“{name}”") } else { name };
        self.game.set_name(side, if name.is_empty() { ["White", "Black"][side as usize] } else { &name });
    }

    pub(super) fn seats_of(&self, token: &str) -> [bool; 2] {
        // The comparison takes constant time, so that it reveals nothing about a token.
        let is_same = |own: &str| {
            own.len() == token.len() && own.bytes().zip(token.bytes()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
        };
        self.seats.each_ref().map(|player| matches!(player, Player::Person(own) if is_same(own)))
    }

    /// Whether no other person has a seat, or is to have one.
    fn is_private_to(&self, token: &str) -> bool {
        self.seats.iter().zip(self.seats_of(token)).all(|(player, is_own)| is_own || matches!(player, Player::Bot(_)))
    }

    pub(super) fn bot_to_move(&self) -> Option<Bot> {
        let Player::Bot(level) = &self.seats[self.game.position().mover() as usize] else { return None };
        bot(level).filter(|_| self.game.outcome().is_none())
    }

    pub(super) fn to_json(&self) -> serde_json::Result<String> {
        let Self { game, seats, start, wants_rematch, rematch } = self.clone();
        serde_json::to_string(&Stored { version: VERSION, record: game.record(), seats, start, wants_rematch, rematch })
    }

    pub(super) fn from_json(text: &str) -> Result<Self> {
        let Stored { version, record, seats, start, wants_rematch, rematch } = serde_json::from_str(text)?;
        if version != VERSION {
            return Err("another version".into());
        }
        Ok(Self { game: Game::parse(record)?, seats, start, wants_rematch, rematch })
    }

    /// The seat that this player would take, or whose name is still only its colour.
    pub(super) fn seat_to_claim(&self, token: &str, name: &str) -> Option<Side> {
        let is_unnamed = |name: &str| name.trim().is_empty() || name.parse::<Side>().is_ok();
        Side::BOTH.into_iter().find(|&side| match self.seats_of(token) {
            [false, false] => self.seats[side as usize] == Player::Open,
            [true, true] => false,
            own => own[side as usize] && is_unnamed(&self.game.names()[side as usize]) && !is_unnamed(name),
        })
    }

    pub(super) fn claim_seat(&mut self, token: &str, name: &str) {
        if let Some(side) = self.seat_to_claim(token, name) {
            self.seats[side as usize] = Player::Person(token.into());
            self.set_name(side, name);
        }
    }

    pub(super) fn check_turn(&self, token: &str) -> Result<()> {
        match self.seats_of(token) {
            [false, false] => Err(NO_SEAT.into()),
            _ if self.game.outcome().is_some() => Err("the game is over".into()),
            own if !own[self.game.position().mover() as usize] => Err("it is not your move".into()),
            _ => Ok(()),
        }
    }

    /// `number` is how many moves the player has seen.
    pub(super) fn play(&mut self, token: &str, cells: &[[usize; 2]], number: usize) -> Result<()> {
        self.check_turn(token)?;
        if number != self.game.moves().len() {
            return Err("the board has changed since that move was chosen".into());
        }
        Ok(self.game.play(move_of(self.game.position(), cells)?)?)
    }

    pub(super) fn undo(&mut self, token: &str) -> Result<()> {
        // The end of a game reveals its seed.
        if !self.is_private_to(token) || self.game.outcome().is_some() {
            return Err("a move can be taken back only during a game with no other player in it".into());
        }
        let own = self.seats_of(token);
        let earlier = &self.game.positions()[..self.game.moves().len()];
        let moves = earlier.iter().rposition(|position| own[position.mover() as usize]);
        self.game.undo_to(moves.ok_or("there is no move to take back")?);
        Ok(())
    }

    pub(super) fn resign(&mut self, token: &str) -> Result<()> {
        let side = match self.seats_of(token) {
            [false, false] => return Err(NO_SEAT.into()),
            [true, true] => self.game.position().mover(),
            [true, false] => Side::White,
            [false, true] => Side::Black,
        };
        Ok(self.game.resign(side)?)
    }

    /// Returns whether the rematch is now to be created. Bots always agree to one.
    pub(super) fn ask_for_rematch(&mut self, token: &str) -> Result<bool> {
        let own = self.seats_of(token);
        if own == [false; 2] || self.game.outcome().is_none() {
            return Err("only a player can ask for a rematch, once the game is over".into());
        }
        for (side, wants) in self.wants_rematch.iter_mut().enumerate() {
            *wants |= own[side] || matches!(self.seats[side], Player::Bot(_));
        }
        Ok(self.wants_rematch == [true; 2] && self.rematch.is_none())
    }
}

/// The move, perhaps incomplete, that toggles these cells.
pub(super) fn move_of(position: &Position, cells: &[[usize; 2]]) -> ashlab_base::Result<Move> {
    cells.iter().try_fold(Move::default(), |partial, &cell| position.toggled(&partial, cell))
}
