//! A game that two devices play with no server, by sending each other links.
//!
//! The coins after move n are tossed with value n of both players' hash chains. A link with n moves reveals its sender's
//! values up to n. So the mover chooses without the other's value, and the other, who sees the coins first, was bound to
//! that value before the game began.
//!
//! Each link is signed, so that nobody else can alter it. The other player could sign anything, so each device also
//! keeps the game so far, and takes only a link that continues it.

mod hash_chain;
mod link;
#[cfg(test)]
mod tests;

use ashlab_game::{Game, Move};
use ed25519_dalek::SigningKey;
use serde::{Deserialize, Serialize};

use self::hash_chain::{Reveal, hash};
use self::link::Seat;
pub(super) use self::link::{Link, Setup};
use super::match_state::{check_length, move_of};
use crate::Result;

const OUT_OF_TURN: &str = "this link has a move out of turn, so it is refused";

/// One player's copy of a game.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(super) struct GameByLink {
    /// The signing key and the hash chain both follow from it. It never leaves the device.
    secret: [u8; 32],
    side: usize,
    /// The last link that was made or taken.
    latest: Link,
}

/// The game as far as one player can know it.
pub(super) struct Progress {
    pub(super) game: Game,
    /// The player's own last move, if its coins cannot be tossed until the answer comes.
    pub(super) pending: Option<Move>,
}

impl Link {
    /// The id of one player's copy. Both copies may be on one server.
    pub(super) fn match_id(&self, token: &str) -> Result<String> {
        let id = hash(&[b"ashlab match", &self.seat(self.host)?.key, token.as_bytes()]);
        Ok(format!("{:032x}", u128::from_be_bytes(id)))
    }
}

impl GameByLink {
    pub(super) fn invite(setup: Setup, side: usize, name: &str, secret: [u8; 32]) -> Result<Self> {
        let link = Link { setup, seats: [None, None], host: side, moves: Vec::new(), sender: side, resigns: false };
        Self::seated(link, side, name, secret)
    }

    pub(super) fn accept(invitation: Link, name: &str, secret: [u8; 32]) -> Result<Self> {
        if !invitation.is_invitation() {
            return Err("this browser has no seat in that game. \
                        If you are a player, paste the link into Play in the browser that you began in"
                .into());
        }
        let side = 1 - invitation.host;
        let mut accepted = Self::seated(invitation, side, name, secret)?;
        // Black has no move to send yet, but white needs black's value 0 before revealing anything.
        if side == 1 {
            accepted.latest.sender = side;
        }
        Ok(accepted)
    }

    fn seated(latest: Link, side: usize, name: &str, secret: [u8; 32]) -> Result<Self> {
        let mut own = Self { secret, side, latest };
        let seat =
            Seat { name: name.into(), key: own.signing_key().verifying_key().to_bytes(), reveal: own.reveal(0)? };
        own.latest.seats[side] = Some(seat);
        Ok(own)
    }

    pub(super) fn side(&self) -> usize {
        self.side
    }

    pub(super) fn names(&self) -> [Option<&str>; 2] {
        self.latest.seats.each_ref().map(|seat| seat.as_ref().map(|seat| &*seat.name))
    }

    pub(super) fn match_id(&self, token: &str) -> Result<String> {
        self.latest.match_id(token)
    }

    fn signing_key(&self) -> SigningKey {
        SigningKey::from_bytes(&hash(&[b"ashlab key", &self.secret]))
    }

    /// A value of this player's chain, which has one for each move that the game can have.
    fn reveal(&self, index: usize) -> Result<Reveal> {
        let game = self.latest.setup.game()?;
        check_length(&game)?;
        let last =
            Reveal { index: game.position().moves_left().try_into()?, value: hash(&[b"ashlab last", &self.secret]) };
        let values = last.values(&self.signing_key().verifying_key().to_bytes());
        Ok(Reveal { index: index.try_into()?, value: *values.get(index).ok_or("the game has no such move")? })
    }

    /// The link that the other player is waiting for, if there is one.
    pub(super) fn text_to_send(&self) -> Option<String> {
        (self.latest.sender == self.side).then(|| self.latest.signed_text(&self.signing_key()))
    }

    pub(super) fn progress(&self) -> Result<Progress> {
        let link = &self.latest;
        let own = Seat { reveal: self.reveal(link.moves.len())?, ..link.seat(self.side)?.clone() };
        let mut seats = link.seats.clone();
        seats[self.side] = Some(own);
        let [white, black] = seats.map(|seat| seat.map_or(Vec::new(), |seat| seat.reveal.values(&seat.key)));
        let mut game = link.setup.game()?;
        for (number, cells) in (1..).zip(&link.moves) {
            let cells: Vec<_> = cells.iter().map(|cell| cell.map(usize::from)).collect();
            let played = move_of(game.position(), &cells)?;
            match white.get(number).zip(black.get(number)) {
                Some((white, black)) => {
                    game.play_with_coins(played, u64::from_le_bytes(hash(&[b"ashlab coins", white, black])))?
                }
                None if !game.position().leads_to_coin(&played) => game.play(played)?,
                None => return Ok(Progress { pending: game.position().check(&played).map(|()| Some(played))?, game }),
            }
        }
        if link.resigns {
            game.resign(ashlab_game::Side::BOTH[link.sender])?;
        }
        Ok(Progress { game, pending: None })
    }

    /// Makes the next link: with a move, or else giving up.
    pub(super) fn answer(&mut self, cells: Option<&[[usize; 2]]>) -> Result<()> {
        if self.latest.sender == self.side {
            return Err("your friend has to answer your last link first".into());
        }
        let mut next = self.clone();
        match cells {
            Some(cells) => {
                next.latest.moves.push(cells.iter().map(|cell| cell.map(|along| along.min(255) as u8)).collect())
            }
            None => next.latest.resigns = true,
        }
        next.become_sender()?;
        next.progress()?;
        *self = next;
        Ok(())
    }

    fn become_sender(&mut self) -> Result<()> {
        let seat = Seat { reveal: self.reveal(self.latest.moves.len())?, ..self.latest.seat(self.side)?.clone() };
        self.latest.seats[self.side] = Some(seat);
        self.latest.sender = self.side;
        Ok(())
    }

    /// Takes a link of this game. One that has been seen before changes nothing.
    pub(super) fn receive(&mut self, link: Link) -> Result<()> {
        let (known, other) = (&self.latest, 1 - self.side);
        check_same_game(known, &link)?;
        let is_awaited = known.sender == self.side && self.progress()?.game.outcome().is_none();
        if !is_awaited || link.sender == self.side || link.is_invitation() || link.moves.len() < known.moves.len() {
            return if link.moves.len() <= known.moves.len() { Ok(()) } else { Err(OUT_OF_TURN.into()) };
        }
        let theirs = link.seat(other)?;
        if known.seats[other].as_ref().is_some_and(|old| !theirs.reveal.continues(old.reveal, &theirs.key)) {
            return Err("this link changes the coins that its sender was bound to, so it is refused".into());
        }
        let (new_moves, is_their_turn) = (link.moves.len() - known.moves.len(), known.moves.len() % 2 == other);
        let mut next = Self { latest: link, ..self.clone() };
        next.latest.seats[self.side].clone_from(&known.seats[self.side]);
        let game = next.progress()?.game;
        let is_over = game.outcome().is_some();
        // A link with no move takes the black seat, gives up, or tosses the last coins.
        if new_moves != usize::from(is_their_turn) && !(new_moves == 0 && is_over) {
            return Err(OUT_OF_TURN.into());
        }
        // The mover cannot toss the last coins without one more link.
        if is_over && new_moves == 1 && !next.latest.resigns && ends_with_coin(&game) {
            next.become_sender()?;
        }
        *self = next;
        Ok(())
    }
}

/// Fails unless both have the same players and start, and the moves of one begin with those of the other.
fn check_same_game(known: &Link, link: &Link) -> Result<()> {
    let is_other_player = |(old, new): (&Option<Seat>, &Option<Seat>)| {
        old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| (&old.name, old.key) != (&new.name, new.key))
    };
    if known.seats.iter().zip(&link.seats).any(is_other_player) {
        return Err("this link is from someone other than the two players. \
                    An invitation has one seat, so a second friend needs a new one"
            .into());
    }
    let has_same_moves = known.moves.iter().zip(&link.moves).all(|(old, new)| old == new);
    if (&link.setup, link.host) != (&known.setup, known.host) || !has_same_moves {
        return Err("this link changes what has been played already, so it is refused".into());
    }
    Ok(())
}

fn ends_with_coin(game: &Game) -> bool {
    let last = game.positions().iter().zip(game.moves()).next_back();
    last.is_some_and(|(before, played)| before.leads_to_coin(&played.unwrap_or_default()))
}
