//! What a link holds, and its text. `docs/formats.md` gives the layout.

use std::collections::BTreeMap;

use ashlab_game::{Game, Mode, Start, Terms};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};

use super::hash_chain::Reveal;
use crate::Result;
use crate::matches::match_state::shortened;

const VERSION: u8 = 1;

/// Enough for the longest match, with the most cells in each move.
const MAX_LETTERS: usize = 100_000;

const DAMAGED: &str = "this link was cut short or altered";

/// How the game begins.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(in crate::matches) struct Setup {
    mode: String,
    settings: BTreeMap<String, String>,
    layout: Option<String>,
    /// It lays out the start, which both players see before they move. It tosses no coin.
    seed: u32,
}

impl Setup {
    pub(in crate::matches) fn new(terms: &Terms, layout: Option<String>, seed: u32) -> Self {
        let settings = terms.settings().into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self { mode: terms.mode().to_string(), settings, layout, seed }
    }

    pub(super) fn game(&self) -> Result<Game> {
        let (mut terms, mut start) = (Terms::new(self.mode.parse()?), Start::default());
        self.settings.iter().try_for_each(|(name, value)| terms.set(name, value))?;
        start.layout = self.layout.as_deref().map(str::parse).transpose()?;
        if terms.mode() == Mode::Watch {
            return Err("that game has no moves to send".into());
        }
        Ok(Game::new(terms, &start, self.seed.into())?)
    }
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(super) struct Seat {
    pub(super) name: String,
    /// The public key that signs this player's links.
    pub(super) key: [u8; 32],
    pub(super) reveal: Reveal,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(in crate::matches) struct Link {
    pub(super) setup: Setup,
    /// White and black. An invitation has one of them.
    pub(super) seats: [Option<Seat>; 2],
    /// The side that made the invitation.
    pub(super) host: usize,
    /// The cells that each move changes.
    pub(super) moves: Vec<Vec<[u8; 2]>>,
    pub(super) sender: usize,
    /// Whether the sender gives up, in place of a move.
    pub(super) resigns: bool,
}

impl Link {
    pub(super) fn seat(&self, side: usize) -> Result<&Seat> {
        Ok(self.seats.get(side).and_then(Option::as_ref).ok_or(DAMAGED)?)
    }

    pub(in crate::matches) fn is_invitation(&self) -> bool {
        self.seats.contains(&None)
    }

    pub(super) fn signed_text(&self, key: &SigningKey) -> String {
        let mut bytes = postcard::to_extend(self, vec![VERSION]).expect("memory is writable");
        bytes.extend(key.sign(&bytes).to_bytes());
        BASE64_URL_SAFE_NO_PAD.encode(bytes)
    }

    /// Fails unless the sender's key has signed all of it.
    pub(in crate::matches) fn parse(text: &str) -> Result<Self> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok().filter(|_| text.len() <= MAX_LETTERS).ok_or(DAMAGED)?;
        let (signed, signature) = bytes.split_last_chunk().ok_or(DAMAGED)?;
        let link: Self = match signed {
            [VERSION, content @ ..] => postcard::from_bytes(content).map_err(|_| DAMAGED)?,
            _ => return Err("this link was altered, or is from a later ashlab".into()),
        };
        let key = VerifyingKey::from_bytes(&link.seat(link.sender)?.key).map_err(|_| DAMAGED)?;
        key.verify_strict(signed, &Signature::from_bytes(signature)).map_err(|_| DAMAGED)?;
        if link.is_well_formed() { Ok(link) } else { Err(DAMAGED.into()) }
    }

    fn is_well_formed(&self) -> bool {
        let is_unplayed = self.moves.is_empty() && !self.resigns && self.sender == self.host;
        self.seat(self.host).is_ok()
            && (is_unplayed || !self.is_invitation())
            && self.seat(self.sender).is_ok_and(|seat| usize::from(seat.reveal.index) == self.moves.len())
            && self.seats.iter().flatten().all(|seat| seat.name == shortened(&seat.name))
            && self.moves.iter().all(|cells| cells.len() <= ashlab_game::MAX_CHANGES)
    }
}
