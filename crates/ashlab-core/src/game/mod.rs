//! Two-player games on p2life, and the Game of Life and Death.
//!
//! A [`Position`] is a pure value that holds the rules. A [`Game`] is a start, a seed and a list of [`Move`]s, which
//! gives undo, replay and saving. A [`Bot`] sees only a position, and a [`Match`] is between two [`Player`]s.
//! [`Position::advice`] is the coach, and a [`Puzzle`] judges its own answers.

mod external_bot;
pub(crate) mod json;
mod match_folder;
mod matches;
mod player;
pub(crate) mod trial_games;
mod tuning;

pub use ashlab_game::{
    Advice, Attempt, Bot, Cell, Clock, Effect, Game, Grade, Layout, Level, Mode, Move, Networks, Outcome, Position,
    Progress, Puzzle, Side, Start, Terms, Training,
};
pub use matches::{Match, MatchReport, Showing};
pub use player::{Player, Strategy, Trained};
#[doc(hidden)]
pub use {
    ashlab_game::{Annotation, BotClient, Review},
    player::{ActivePlayer, Seat},
    tuning::Tuning,
};
