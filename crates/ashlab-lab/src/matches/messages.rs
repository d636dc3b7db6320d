//! The requests and answers of Play. In each pair, white is first.

use std::collections::BTreeMap;

use ashlab_game::{Move, Position, Review};
use serde::{Deserialize, Serialize};

use super::match_state::Player;
use super::store::Snapshot;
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
    /// Watches a match, and takes its open seat if it has one.
    Join(String),
    Leave,
    /// The match's link for guests, as a QR code.
    Code,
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
    Review,
    /// `game` or `gif`.
    Export(String),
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
    /// `friend`, `screen` or a bot's level.
    pub(super) opponent: String,
    pub(super) side: String,
}

/// The `ok` of a reply.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "MatchAnswer"))]
#[serde(untagged, rename_all_fields = "camelCase")]
pub(crate) enum Answer {
    Done,
    Hello {
        guest_url: Option<String>,
    },
    MatchId(String),
    /// Its rows, with `#` for a dark module.
    QrCode(Vec<String>),
    /// `lacks` says why the move cannot be played yet.
    Preview {
        preview: String,
        lacks: Option<String>,
    },
    Hint(Vec<Change>),
    Review(GameReview),
    Download(Download),
}

/// A message that is not a reply.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "MatchNotification"))]
#[serde(rename_all = "camelCase")]
pub(crate) enum Notification {
    Match(MatchView),
}

/// A cell, and whether it gets a token.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Change([usize; 2], bool);

pub(super) fn changes(played: &Move) -> Vec<Change> {
    played.cells().map(|(cell, is_placed)| Change(cell, is_placed)).collect()
}

/// A letter for each cell: O is white, X is black, and ? is a coin that is yet to be tossed.
pub(super) fn board(position: &Position) -> String {
    position.to_string().replace('\n', "")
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

/// All that one page may know of a match.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct MatchView {
    id: String,
    #[cfg_attr(feature = "typescript", ts(type = r#""duel" | "coexist" | "golad" | "watch""#))]
    mode: String,
    size: [usize; 2],
    turns: usize,
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, string>"))]
    settings: BTreeMap<&'static str, String>,
    names: [String; 2],
    seats: [SeatKind; 2],
    own: [bool; 2],
    present: [bool; 2],
    /// How many positions the page has already. They are left out.
    known: usize,
    positions: Vec<PositionView>,
    mover: usize,
    /// How many cells the move may change.
    max_cells: usize,
    placings_left: usize,
    forfeit: Option<String>,
    /// The board after a pass.
    preview: String,
    outcome: Option<String>,
    /// It is secret until the game is over.
    seed: Option<String>,
    wants_rematch: [bool; 2],
    rematch: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum SeatKind {
    Open,
    Person,
    Bot,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct PositionView {
    board: String,
    populations: [u32; 2],
    score: u32,
    turn: usize,
    generation: usize,
    /// The move that led to it.
    changed: Vec<Change>,
}

impl MatchView {
    pub(super) fn new(id: &str, Snapshot { state, present, .. }: &Snapshot, token: &str, known: usize) -> Self {
        let (game, position) = (&state.game, state.game.position());
        let terms = position.terms();
        let position_view = |(number, position): (usize, &Position)| PositionView {
            board: board(position),
            populations: position.populations(),
            score: position.score(),
            turn: position.turn(),
            generation: position.generation(),
            changed: changes(&number.checked_sub(1).and_then(|before| game.moves()[before]).unwrap_or_default()),
        };
        Self {
            id: id.into(),
            mode: terms.mode().to_string(),
            size: terms.size(),
            turns: terms.turns(),
            settings: terms.settings().into_iter().collect(),
            names: game.names().clone(),
            seats: state.seats.each_ref().map(|player| match player {
                Player::Open => SeatKind::Open,
                Player::Person(_) => SeatKind::Person,
                Player::Bot(_) => SeatKind::Bot,
            }),
            own: state.seats_of(token),
            present: *present,
            known,
            positions: game.positions().iter().enumerate().skip(known).map(position_view).collect(),
            mover: position.mover() as usize,
            max_cells: position.allowance(),
            placings_left: position.placing_moves_left(),
            forfeit: game.forfeit().map(String::from),
            preview: board(&position.preview(&Move::default()).0),
            outcome: game.outcome().map(|outcome| outcome.to_string()),
            seed: game.outcome().map(|_| game.seed().to_string()),
            wants_rematch: state.wants_rematch,
            rematch: state.rematch.clone(),
        }
    }
}
