//! One match: its game, who holds each seat, and the file that keeps both.

use std::collections::BTreeMap;

use ashlab_core::game::{Bot, Game, Level, Mode, Move, Position, Side, Start, Terms};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::server::wire::Fault;

const VERSION: u32 = 1;
const MAX_TURNS: usize = 500;
const MAX_NAME_LETTERS: usize = 24;

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Holder {
    /// The first to come with the match's link takes it.
    Open,
    /// The secret of a browser.
    Person(String),
    /// The name of a level.
    Bot(String),
}

#[derive(Clone)]
pub(super) struct Bout {
    pub(super) game: Game,
    pub(super) seats: [Holder; 2],
    /// How the start was laid out, if not in the usual way.
    start: Option<String>,
    pub(super) wants_rematch: [bool; 2],
    pub(super) rematch: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u32,
    record: String,
    seats: [Holder; 2],
    start: Option<String>,
    wants_rematch: [bool; 2],
    rematch: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Proposal {
    mode: String,
    #[serde(default)]
    quick: bool,
    #[serde(default)]
    settings: BTreeMap<String, String>,
    start: Option<String>,
    /// `friend`, `screen` or a bot's level.
    opponent: String,
    side: String,
}

/// A level alone, since a time of the player's choosing could hold a core for minutes.
pub(super) fn bot(name: &str) -> Option<Bot> {
    [Level::Random, Level::Easy, Level::Medium, Level::Hard]
        .into_iter()
        .find(|level| level.to_string() == name)
        .map(Bot::new)
}

impl Bout {
    fn of(mut game: Game, seats: [Holder; 2], start: Option<String>) -> Result<Self, Fault> {
        if game.position().terms().turns() > MAX_TURNS {
            return Err(format!("a match in the browser has {MAX_TURNS} turns at most").into());
        }
        while game.position().allowance() == 0 && game.outcome().is_none() {
            game.play(Move::default())?;
        }
        Ok(Self { game, seats, start, wants_rematch: [false; 2], rematch: None })
    }

    fn new(terms: Terms, seats: [Holder; 2], layout: Option<String>, names: [&str; 2]) -> Result<Self, Fault> {
        let mut start = Start::default();
        start.layout = layout.as_deref().map(str::parse).transpose()?;
        // All 64 bits, so that the seed cannot be searched for from the start.
        let mut bout = Self::of(Game::new(terms, &start, getrandom::u64()?)?, seats, layout)?;
        Side::BOTH.into_iter().for_each(|side| bout.name(side, names[side as usize]));
        Ok(bout)
    }

    pub(super) fn proposed(proposal: &Proposal, token: &str, name: &str) -> Result<Self, Fault> {
        let (terms, own) = (Terms::new(proposal.mode.parse()?), Holder::Person(token.into()));
        let mut terms = if proposal.quick { terms.quick() } else { terms };
        proposal.settings.iter().try_for_each(|(name, value)| terms.set(name, value))?;
        let (mut seats, mut names) = match &*proposal.opponent {
            other if other == "screen" || terms.mode() == Mode::Watch => ([own.clone(), own], ["", ""]),
            "friend" => ([own, Holder::Open], [name, ""]),
            level if bot(level).is_some() => ([own, Holder::Bot(level.into())], [name, level]),
            _ => return Err("the opponent is a friend, someone at this screen, or a bot from random to hard".into()),
        };
        if proposal.side.parse::<Side>()? == Side::Black {
            seats.reverse();
            names.reverse();
        }
        Self::new(terms, seats, proposal.start.clone(), names)
    }

    /// A side that is named after a bot is played by it.
    pub(super) fn recorded(record: &str, token: &str) -> Result<Self, Fault> {
        let game = Game::parse(record)?;
        let holder = |name: &String| {
            let level = name.split(':').next().filter(|level| bot(level).is_some());
            level.map_or(Holder::Person(token.into()), |level| Holder::Bot(level.into()))
        };
        let seats = game.names().each_ref().map(holder);
        Self::of(game, seats, None)
    }

    /// The same terms from a new start, with the colours swapped.
    pub(super) fn swapped(&self) -> Result<Self, Fault> {
        let ([white, black], seats) = (self.game.names(), [1, 0].map(|side| self.seats[side].clone()));
        let names = [black, white].map(|name| if name.parse::<Side>().is_ok() { "" } else { name });
        Self::new(*self.game.position().terms(), seats, self.start.clone(), names)
    }

    pub(super) fn name(&mut self, side: Side, name: &str) {
        let name: String = name.trim().chars().take(MAX_NAME_LETTERS).collect();
        // In a record, the name of a level stands for that bot.
        let is_person = !matches!(self.seats[side as usize], Holder::Bot(_));
        let name =
            if is_person && name.split(':').next().and_then(bot).is_some() { format!("“{name}”") } else { name };
        self.game.set_name(side, if name.is_empty() { ["White", "Black"][side as usize] } else { &name });
    }

    pub(super) fn held_by(&self, token: &str) -> [bool; 2] {
        // Every byte is looked at, so the time taken says nothing of a secret.
        let is_same = |own: &str| {
            own.len() == token.len() && own.bytes().zip(token.bytes()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
        };
        self.seats.each_ref().map(|holder| matches!(holder, Holder::Person(own) if is_same(own)))
    }

    /// Whether no other person has a seat, or is to have one.
    pub(super) fn is_private_to(&self, token: &str) -> bool {
        self.seats.iter().zip(self.held_by(token)).all(|(holder, is_own)| is_own || matches!(holder, Holder::Bot(_)))
    }

    pub(super) fn bot_to_move(&self) -> Option<Bot> {
        let Holder::Bot(level) = &self.seats[self.game.position().mover() as usize] else { return None };
        bot(level).filter(|_| self.game.outcome().is_none())
    }

    pub(super) fn stored(&self) -> serde_json::Result<String> {
        let Self { game, seats, start, wants_rematch, rematch } = self;
        let (seats, start, rematch) = (seats.clone(), start.clone(), rematch.clone());
        serde_json::to_string(&Stored {
            version: VERSION,
            record: game.record(),
            seats,
            start,
            wants_rematch: *wants_rematch,
            rematch,
        })
    }

    pub(super) fn restored(text: &str) -> Result<Self, Fault> {
        let Stored { version: VERSION, record, seats, start, wants_rematch, rematch } = serde_json::from_str(text)?
        else {
            return Err("another version".into());
        };
        Ok(Self { game: Game::parse(record)?, seats, start, wants_rematch, rematch })
    }

    /// All that a page may know. It has the boards before `known` already. The seed is told only when it is of no use.
    pub(super) fn seen_by(&self, token: &str, known: usize) -> Value {
        let (game, position, terms) = (&self.game, self.game.position(), self.game.position().terms());
        let stage = |(number, position): (usize, &Position)| {
            let played = number.checked_sub(1).and_then(|before| game.moves()[before]).unwrap_or_default();
            json!({
                "board": board(position),
                "populations": position.populations(),
                "score": position.score(),
                "turn": position.turn(),
                "generation": position.generation(),
                "changed": changes(&played),
            })
        };
        json!({
            "mode": terms.mode().to_string(),
            "size": terms.size(),
            "turns": terms.turns(),
            "settings": terms.settings().into_iter().collect::<BTreeMap<_, _>>(),
            "names": game.names(),
            "seats": self.seats.each_ref().map(|holder| match holder { Holder::Open => "open", Holder::Person(_) => "person", Holder::Bot(_) => "bot" }),
            "own": self.held_by(token),
            "known": known,
            "stages": game.positions().iter().enumerate().skip(known).map(stage).collect::<Vec<_>>(),
            "mover": position.mover() as usize,
            "allowance": position.allowance(),
            "placingsLeft": position.placings_left(),
            "forfeit": game.forfeit(),
            "preview": board(&position.preview(&Move::default()).0),
            "outcome": game.outcome().map(|outcome| outcome.to_string()),
            "seed": game.outcome().map(|_| game.seed().to_string()),
            "wantsRematch": self.wants_rematch,
            "rematch": self.rematch,
        })
    }
}

pub(super) fn board(position: &Position) -> String {
    position.to_string().replace('\n', "")
}

/// Each cell, and whether it gets a token.
pub(super) fn changes(played: &Move) -> Vec<([usize; 2], bool)> {
    played.cells().collect()
}
