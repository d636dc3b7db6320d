//! One match: its game, who has each seat, what each player may do, and its stored form.

use ashlab_game::{Bot, Game, Mode, Move, Position, Side, Start};
use serde::{Deserialize, Serialize};

use super::by_link::{GameByLink, Link};
use super::is_same_token;
use super::messages::Proposal;
use super::rematch::rematch_of;
use crate::Result;

/// Version 3 adds games by link.
const VERSION: u32 = 3;
const MAX_TURNS: usize = 500;
const MAX_NAME_LETTERS: usize = 24;

const NO_SEAT: &str = "you have no seat in this match";

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Player {
    /// Kept for someone who has the invitation.
    Open,
    /// A browser's token.
    Person(String),
    /// The name of a level.
    Bot(String),
    /// Someone on another device, whose moves come as links.
    ByLink,
}

#[derive(Clone)]
pub(super) struct Match {
    pub(super) game: Game,
    pub(super) seats: [Player; 2],
    /// The token of the player who made the match. Version 1 has none.
    host: Option<String>,
    /// The secret in the link to an open seat. In version 1, the id was enough.
    pub(super) invitation: Option<String>,
    /// The seats whose players have deleted the match from their lists.
    pub(super) deleted_by: [bool; 2],
    pub(super) wants_rematch: [bool; 2],
    pub(super) rematch: Option<String>,
    /// If it is played by link, the game and the other seat follow from this.
    pub(super) by_link: Option<GameByLink>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u32,
    record: String,
    seats: [Player; 2],
    host: Option<String>,
    invitation: Option<String>,
    #[serde(default)]
    deleted_by: [bool; 2],
    wants_rematch: [bool; 2],
    rematch: Option<String>,
    by_link: Option<GameByLink>,
}

/// The person at a page.
#[derive(Clone)]
pub(super) struct Visitor {
    pub(super) token: String,
    pub(super) name: String,
    /// Whether they own the server.
    pub(super) is_owner: bool,
    /// The secret in the link that they opened.
    pub(super) invitation: Option<String>,
}

fn seats_of(seats: &[Player; 2], token: &str) -> [bool; 2] {
    seats.each_ref().map(|player| matches!(player, Player::Person(own) if is_same_token(own, token)))
}

/// The seats for which a match is in this player's list. One between two bots is in its host's.
fn listed_seats(seats: &[Player; 2], host: Option<&str>, token: &str) -> [bool; 2] {
    match seats {
        [Player::Bot(_), Player::Bot(_)] => [host.is_some_and(|host| is_same_token(host, token)); 2],
        _ => seats_of(seats, token),
    }
}

/// A limit of its own is not accepted, since a thinking time from a player could occupy a core for minutes.
fn bot(name: &str) -> Option<Bot> {
    name.parse().ok().filter(|bot: &Bot| !bot.has_limit() && bot.to_string() == name)
}

/// The bot that a name in a record stands for, without any limit or file that it had.
fn bot_in_record(name: &str) -> Option<Bot> {
    bot(name).or_else(|| name.split([':', '@']).next().and_then(bot))
}

pub(super) fn check_length(game: &Game) -> Result<()> {
    if game.position().terms().turns() > MAX_TURNS {
        return Err(format!("a match in the browser has {MAX_TURNS} turns at most").into());
    }
    Ok(())
}

pub(super) fn shortened(name: &str) -> String {
    name.trim().chars().take(MAX_NAME_LETTERS).collect::<String>().trim_end().into()
}

impl Match {
    fn new(mut game: Game, seats: [Player; 2], host: Option<String>) -> Result<Self> {
        check_length(&game)?;
        while game.position().allowance() == 0 && game.outcome().is_none() {
            game.play(Move::default())?;
        }
        let [deleted_by, wants_rematch] = [[false; 2]; 2];
        Ok(Self { game, seats, host, invitation: None, deleted_by, wants_rematch, rematch: None, by_link: None })
    }

    fn named(mut self, names: [&str; 2]) -> Self {
        Side::BOTH.into_iter().for_each(|side| self.set_name(side, names[side as usize]));
        self
    }

    pub(super) fn from_proposal(proposal: &Proposal, host: &Visitor, seed: u64, invitation: String) -> Result<Self> {
        let (token, name) = (&*host.token, &*host.name);
        let (terms, own) = (proposal.terms()?, Player::Person(token.into()));
        let (mut seats, mut names) = match &*proposal.opponent {
            other if other == "screen" || terms.mode() == Mode::Watch => ([own.clone(), own], ["", ""]),
            "friend" => ([own, Player::Open], [name, ""]),
            level if bot(level).is_some() => ([own, Player::Bot(level.into())], [name, level]),
            _ => {
                return Err("the opponent is a friend, someone at this screen, or a bot such as easy or level:3".into());
            }
        };
        if proposal.side.parse::<Side>()? == Side::Black {
            seats.reverse();
            names.reverse();
        }
        let mut start = Start::default();
        start.layout = proposal.start.as_deref().map(str::parse).transpose()?;
        let state = Self::new(Game::new(terms, &start, seed)?, seats, Some(token.into()))?.named(names);
        Ok(Self { invitation: Some(invitation), ..state })
    }

    pub(super) fn by_link(by_link: GameByLink, token: &str) -> Result<Self> {
        let mut seats = by_link.names().map(|name| name.map_or(Player::Open, |_| Player::ByLink));
        seats[by_link.side()] = Player::Person(token.into());
        let state =
            Self::new(by_link.progress()?.game, seats, None)?.named(by_link.names().map(Option::unwrap_or_default));
        Ok(Self { by_link: Some(by_link), ..state })
    }

    fn update_by_link(&mut self, token: &str, change: impl FnOnce(&mut GameByLink) -> Result<()>) -> Result<()> {
        let mut by_link = self.by_link.clone().filter(|_| self.seats_of(token).contains(&true)).ok_or(NO_SEAT)?;
        change(&mut by_link)?;
        *self = Self::by_link(by_link, token)?;
        Ok(())
    }

    pub(super) fn receive(&mut self, token: &str, link: Link) -> Result<()> {
        self.update_by_link(token, |by_link| by_link.receive(link))
    }

    /// A side that is named after a bot is played by it.
    pub(super) fn from_record(record: &str, token: &str) -> Result<Self> {
        let game = Game::parse(record)?;
        let player = |name: &String| {
            bot_in_record(name).map_or(Player::Person(token.into()), |bot| Player::Bot(bot.to_string()))
        };
        let seats = game.names().each_ref().map(player);
        Self::new(game, seats, Some(token.into()))
    }

    /// The rematch.
    pub(super) fn swapped(&self, seed: u64) -> Result<Self> {
        let ([white, black], seats) = (self.game.names(), [1, 0].map(|side| self.seats[side].clone()));
        let names = [black, white].map(|name| if name.parse::<Side>().is_ok() { "" } else { name });
        Ok(Self::new(rematch_of(&self.game, seed)?, seats, self.host.clone())?.named(names))
    }

    fn set_name(&mut self, side: Side, name: &str) {
        let name = shortened(name);
        // In a record, the name of a level stands for that bot.
        let is_person = !matches!(self.seats[side as usize], Player::Bot(_));
        let name = if is_person && bot_in_record(&name).is_some() { format!("“{name}”") } else { name };
        self.game.set_name(side, if name.is_empty() { ["White", "Black"][side as usize] } else { &name });
    }

    pub(super) fn seats_of(&self, token: &str) -> [bool; 2] {
        seats_of(&self.seats, token)
    }

    /// Whether no other person has a seat, or is to have one.
    fn is_private_to(&self, token: &str) -> bool {
        self.seats.iter().zip(self.seats_of(token)).all(|(player, is_own)| is_own || matches!(player, Player::Bot(_)))
    }

    pub(super) fn bot_of(&self, side: Side) -> Option<Bot> {
        if let Player::Bot(name) = &self.seats[side as usize] { bot(name) } else { None }
    }

    pub(super) fn bot_to_move(&self) -> Option<Bot> {
        self.bot_of(self.game.position().mover()).filter(|_| self.game.outcome().is_none())
    }

    pub(super) fn to_json(&self) -> serde_json::Result<String> {
        let Self { game, seats, host, invitation, deleted_by, wants_rematch, rematch, by_link } = self.clone();
        let (version, record) = (VERSION, game.record());
        serde_json::to_string(&Stored {
            version,
            record,
            seats,
            host,
            invitation,
            deleted_by,
            wants_rematch,
            rematch,
            by_link,
        })
    }

    fn from_stored(stored: Stored) -> Result<Self> {
        let Stored { version, record, seats, host, invitation, deleted_by, wants_rematch, rematch, by_link } = stored;
        if !(1..=VERSION).contains(&version) {
            return Err("another version".into());
        }
        Ok(Self { game: Game::parse(record)?, seats, host, invitation, deleted_by, wants_rematch, rematch, by_link })
    }

    pub(super) fn from_json(text: &str) -> Result<Self> {
        Self::from_stored(serde_json::from_str(text)?)
    }

    /// The match, if it belongs in this player's list. The games of other players are not replayed.
    pub(super) fn from_json_if_listed(text: &str, token: &str) -> Option<Self> {
        let stored: Stored = serde_json::from_str(text).ok()?;
        let own = listed_seats(&stored.seats, stored.host.as_deref(), token);
        (0..2).any(|side| own[side] && !stored.deleted_by[side]).then(|| Self::from_stored(stored).ok())?
    }

    pub(super) fn open_seat(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.seats[side as usize] == Player::Open && self.game.outcome().is_none())
    }

    /// The seat that this visitor may take.
    pub(super) fn seat_offered_to(&self, visitor: &Visitor) -> Result<Side> {
        let side = self.open_seat().filter(|_| self.by_link.is_none()).ok_or("there is no free seat")?;
        let given = visitor.invitation.as_deref().unwrap_or_default();
        if self.seats_of(&visitor.token).contains(&true) {
            Err("you have a seat already".into())
        } else if self.invitation.as_ref().is_some_and(|invitation| !is_same_token(invitation, given)) {
            Err("this link lets you watch, but not play".into())
        } else {
            Ok(side)
        }
    }

    pub(super) fn take_seat(&mut self, visitor: &Visitor) -> Result<()> {
        let side = self.seat_offered_to(visitor)?;
        self.seats[side as usize] = Player::Person(visitor.token.clone());
        self.set_name(side, &visitor.name);
        Ok(())
    }

    /// The other person's seat, if the visitor is the host of an unfinished game.
    pub(super) fn seat_to_free(&self, visitor: &Visitor) -> Option<Side> {
        let is_host = self.host.as_ref().map_or(visitor.is_owner, |host| is_same_token(host, &visitor.token));
        let own = self.seats_of(&visitor.token);
        let is_others = |side: usize| own[1 - side] && !own[side] && matches!(self.seats[side], Player::Person(_));
        Side::BOTH.into_iter().find(|&side| is_host && self.game.outcome().is_none() && is_others(side as usize))
    }

    /// The invitation is new, so that whoever had the seat cannot take it back.
    pub(super) fn free_seat(&mut self, visitor: &Visitor, invitation: String) -> Result<()> {
        let side = self.seat_to_free(visitor).ok_or("only the host can free a friend's seat, during the game")?;
        self.seats[side as usize] = Player::Open;
        self.set_name(side, "");
        self.invitation = Some(invitation);
        Ok(())
    }

    /// Another player keeps the match, and is not left waiting for a move.
    pub(super) fn delete_for(&mut self, token: &str) -> Result<()> {
        let own = listed_seats(&self.seats, self.host.as_deref(), token);
        if own == [false; 2] {
            return Err(NO_SEAT.into());
        }
        self.deleted_by = [0, 1].map(|side| self.deleted_by[side] || own[side]);
        if self.game.outcome().is_some() || self.is_deleted_by_all() { Ok(()) } else { self.resign(token) }
    }

    pub(super) fn is_deleted_by_all(&self) -> bool {
        let has_deleted = |side: usize| self.deleted_by[side] || !matches!(self.seats[side], Player::Person(_));
        self.deleted_by.contains(&true) && (0..2).all(has_deleted)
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
        if self.by_link.is_some() {
            return self.update_by_link(token, |by_link| by_link.answer(Some(cells)));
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
        if self.by_link.is_some() {
            return self.update_by_link(token, |by_link| by_link.answer(None));
        }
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
        if self.by_link.is_some() {
            return Err("a game by link has no rematch, so send a new invitation".into());
        }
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
