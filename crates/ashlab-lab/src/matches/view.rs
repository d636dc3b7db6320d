//! What a page is told about a match. In each pair, white is first.

use std::collections::BTreeMap;

use ashlab_game::{Move, Position, Side};
use serde::Serialize;

use super::match_state::{Match, Player, Visitor};
use super::messages::{Change, changes};

/// A letter for each cell: O is white, X is black, and ? is a coin that is yet to be tossed.
pub(super) fn board(position: &Position) -> String {
    position.to_string().replace('\n', "")
}

/// What a move leads to.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "MovePreview"))]
pub(crate) struct Preview {
    board: String,
    /// How far ahead the board is. It stops at the first coin toss.
    generations: usize,
    /// Why the move cannot be played yet.
    lacks: Option<String>,
}

impl Preview {
    pub(super) fn new(position: &Position, partial: &Move) -> Self {
        let (after, generations) = position.preview(partial);
        Self { board: board(&after), generations, lacks: position.check(partial).err().map(|error| error.to_string()) }
    }
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct ListedMatch {
    /// It has only the last position.
    pub(super) view: MatchView,
    /// In milliseconds since 1970.
    pub(super) saved_at: u64,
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
    /// The number of each side's bot, if that is on the ladder.
    levels: [Option<usize>; 2],
    own: [bool; 2],
    pub(super) present: [bool; 2],
    may_sit: bool,
    may_free_seat: bool,
    /// The links exist only if guests can connect.
    seat_link: Option<String>,
    watch_link: Option<String>,
    /// How many positions the page has already. They are left out.
    known: usize,
    positions: Vec<PositionView>,
    mover: usize,
    /// How many cells the move may change.
    max_cells: usize,
    placings_left: usize,
    forfeit: Option<String>,
    /// The result of a pass.
    preview: Preview,
    /// Why the bot's last try at its move failed.
    pub(super) bot_error: Option<String>,
    outcome: Option<String>,
    /// It is secret until the game is over.
    seed: Option<String>,
    wants_rematch: [bool; 2],
    /// Whether a player has deleted it, and so cannot agree to a rematch.
    is_abandoned: bool,
    rematch: Option<String>,
    by_link: Option<LinkView>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct LinkView {
    /// The text of the link that the other player is waiting for.
    to_send: Option<String>,
    /// The player's own move, up to its first coin toss, which waits for the answer.
    pending: Option<PositionView>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum SeatKind {
    Open,
    Person,
    Bot,
    Link,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct PositionView {
    board: String,
    populations: [u32; 2],
    score: u32,
    is_placing: bool,
    turn: usize,
    generation: usize,
    /// The move that led to it.
    changed: Vec<Change>,
}

impl PositionView {
    fn new(position: &Position, played: &Move) -> Self {
        Self {
            board: board(position),
            populations: position.populations(),
            score: position.score(),
            is_placing: position.is_placing(),
            turn: position.turn(),
            generation: position.generation(),
            changed: changes(played),
        }
    }
}

impl MatchView {
    pub(super) fn new(id: &str, state: &Match, visitor: &Visitor, guest_url: Option<&str>, known: usize) -> Self {
        let (game, position) = (&state.game, state.game.position());
        let (terms, guest_url) = (position.terms(), guest_url.filter(|_| state.by_link.is_none()));
        let own = state.seats_of(&visitor.token);
        let position_view = |(number, position): (usize, &Position)| {
            PositionView::new(
                position,
                &number.checked_sub(1).and_then(|before| game.moves()[before]).unwrap_or_default(),
            )
        };
        let by_link = state.by_link.as_ref().filter(|_| own.contains(&true)).map(|by_link| {
            let pending = by_link.progress().ok().and_then(|progress| progress.pending);
            let pending = pending.map(|played| PositionView::new(&position.preview(&played).0, &played));
            LinkView { to_send: by_link.text_to_send(), pending }
        });
        let is_waiting = by_link.as_ref().is_some_and(|view| view.to_send.is_some());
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
                Player::ByLink => SeatKind::Link,
            }),
            levels: Side::BOTH.map(|side| state.bot_of(side)?.number()),
            own,
            present: [false; 2],
            may_sit: state.seat_offered_to(visitor).is_ok(),
            may_free_seat: state.seat_to_free(visitor).is_some(),
            seat_link: seat_link(id, state, visitor, guest_url),
            // A match of version 1 has no invitation, so this link would offer its open seat.
            watch_link: guest_url
                .filter(|_| state.open_seat().is_none() || state.invitation.is_some())
                .map(|url| format!("{url}#play/{id}")),
            known,
            positions: game.positions().iter().enumerate().skip(known).map(position_view).collect(),
            mover: if is_waiting { usize::from(own[0]) } else { position.mover() as usize },
            max_cells: position.allowance(),
            placings_left: position.placing_moves_left(),
            forfeit: game.forfeit().map(String::from),
            preview: Preview::new(position, &Move::default()),
            bot_error: None,
            outcome: game.outcome().map(|outcome| outcome.to_string()),
            seed: game.outcome().map(|_| game.seed().to_string()),
            wants_rematch: state.wants_rematch,
            is_abandoned: state.deleted_by.contains(&true),
            rematch: state.rematch.clone(),
            by_link,
        }
    }
}

/// The link that offers the open seat, for the player who waits.
fn seat_link(id: &str, state: &Match, visitor: &Visitor, guest_url: Option<&str>) -> Option<String> {
    let url = guest_url.filter(|_| state.open_seat().is_some() && state.seats_of(&visitor.token).contains(&true))?;
    Some(state.invitation.iter().fold(format!("{url}#play/{id}"), |link, invitation| format!("{link}/{invitation}")))
}
