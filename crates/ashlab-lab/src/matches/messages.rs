//! The requests and answers of Play. In each pair, white is first.

use std::collections::BTreeMap;

use ashlab_game::{Advice, Effect, Move, Review, Terms};
use serde::{Deserialize, Serialize};

use super::puzzles::{AttemptView, PuzzleView};
use super::view::{ListedMatch, MatchView, Preview, board};
use crate::Result;
use crate::protocol::Download;

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "MatchRequest"))]
#[serde(rename_all = "camelCase")]
pub(crate) enum Request {
    /// The browser makes its own token, so that a lost reply cannot lose a seat.
    Hello {
        token: String,
        name: String,
    },
    Ping,
    Create(Proposal),
    /// Creates a match from a game's record.
    Load(String),
    /// The matches in which this player has a seat, the latest first.
    List,
    Delete(String),
    /// Watches a match. This is its id, and then perhaps `/` and an invitation.
    Join(String),
    /// Takes the open seat.
    Sit,
    /// Opens the other player's seat again.
    FreeSeat,
    Leave,
    /// A link as a QR code.
    Code(String),
    /// Takes the text of a link of a game with no server. Unless it `accepts` one, an invitation is only described.
    OpenLink {
        text: String,
        accepts: bool,
    },
    /// The result of a move that may not be complete yet.
    Preview(Vec<[usize; 2]>),
    /// `number` is how many moves the page has seen, so that a move sent twice is made once.
    Move {
        cells: Vec<[usize; 2]>,
        number: usize,
    },
    Undo,
    Resign,
    Rematch,
    Hint,
    /// Judges the move that follows `number` moves: that of these cells, or else the one that was played.
    Coach {
        number: usize,
        cells: Option<Vec<[usize; 2]>>,
    },
    Review,
    Puzzles,
    /// Plays white's moves in a puzzle, and previews the cells that are chosen for the next.
    Attempt {
        puzzle: usize,
        moves: Vec<Vec<[usize; 2]>>,
        cells: Vec<[usize; 2]>,
    },
    /// A next move that succeeds.
    Solution {
        puzzle: usize,
        moves: Vec<Vec<[usize; 2]>>,
    },
    /// `game`, `gif` or `html`.
    Export(String),
}

impl Request {
    /// Whether it is answered by a job.
    pub(super) fn takes_long(&self) -> bool {
        use Request::{Attempt, Coach, Export, Hint, List, Review, Solution};
        matches!(self, List | Hint | Coach { .. } | Review | Attempt { .. } | Solution { .. } | Export(_))
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Proposal {
    pub(super) mode: String,
    #[serde(default)]
    pub(super) quick: bool,
    #[serde(default)]
    pub(super) settings: BTreeMap<String, String>,
    pub(super) start: Option<String>,
    /// `friend`, `link`, `screen` or a bot's level.
    pub(super) opponent: String,
    pub(super) side: String,
}

impl Proposal {
    pub(super) fn terms(&self) -> Result<Terms> {
        let terms = Terms::new(self.mode.parse()?);
        let mut terms = if self.quick { terms.quick() } else { terms };
        self.settings.iter().try_for_each(|(name, value)| terms.set(name, value))?;
        Ok(terms)
    }
}

/// The `ok` of a reply.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "MatchAnswer"))]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(crate) enum Answer {
    Done,
    MatchId(String),
    /// The match as it would be if the invitation were accepted.
    Invitation(Box<MatchView>),
    /// The id of the match, for a link that changes nothing.
    OldLink {
        seen: String,
    },
    List(Vec<ListedMatch>),
    /// Its rows, with `#` for a dark module.
    QrCode(Vec<String>),
    Preview(Preview),
    Hint(Vec<Change>),
    Advice(Box<MoveAdvice>),
    Review(GameReview),
    Puzzles(Vec<PuzzleView>),
    Attempt(AttemptView),
    Download(Download),
}

/// A message that is not a reply.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "MatchNotification"))]
#[serde(rename_all = "camelCase")]
pub(crate) enum Notification {
    Match(Box<MatchView>),
    /// The id of the match that was being shown.
    Deleted(String),
}

/// A cell, and whether it gets a token.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Change([usize; 2], bool);

pub(super) fn changes(played: &Move) -> Vec<Change> {
    played.cells().map(|(cell, is_placed)| Change(cell, is_placed)).collect()
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct GameReview {
    remarks: Vec<Remark>,
    turned_at: Option<usize>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Remark {
    number: usize,
    side: usize,
    outlook: f32,
    loss: f32,
    best: Vec<Change>,
}

impl GameReview {
    pub(super) fn new(review: &Review) -> Self {
        let remark = |&ashlab_game::Annotation { number, side, outlook, loss, ref best, .. }| Remark {
            number,
            side: side as usize,
            outlook,
            loss,
            best: changes(best),
        };
        Self { remarks: review.annotations.iter().map(remark).collect(), turned_at: review.turned_at }
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct MoveAdvice {
    sentences: Vec<String>,
    effect: MoveEffect,
    reply: Option<MoveEffect>,
    better: Option<MoveEffect>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct MoveEffect {
    played: Vec<Change>,
    generations: usize,
    /// That many generations on.
    board: String,
    gains: Vec<[usize; 2]>,
    losses: Vec<[usize; 2]>,
}

impl From<Advice> for Answer {
    fn from(Advice { sentences, effect, reply, better, .. }: Advice) -> Self {
        let view = |Effect { played, generations, board: later, gains, losses, .. }| MoveEffect {
            played: changes(&played),
            generations,
            board: board(&later),
            gains,
            losses,
        };
        Self::Advice(Box::new(MoveAdvice {
            sentences,
            effect: view(effect),
            reply: reply.map(view),
            better: better.map(view),
        }))
    }
}
