//! Two-player games on p2life, and the Game of Life and Death.
//!
//! A [`Position`] is a pure value that holds the rules. A [`Game`] is a start, a seed and a list of [`Move`]s, which gives
//! undo, replay and saving. A [`Bot`] sees only a position, and a [`Match`] sets two [`Player`]s against each other.

mod bot;
mod candidates;
mod contest;
mod film;
mod history;
mod judge;
mod match_folder;
mod moves;
mod outside;
mod player;
mod position;
mod protocol;
mod record;
mod review;
mod search;
mod start;
mod terms;
mod tuning;

pub use bot::{Bot, Level};
pub use contest::{Match, MatchReport, Showing};
pub use history::Game;
pub use moves::Move;
pub use player::{Player, Strategy};
pub use position::{Cell, Outcome, Position};
pub use protocol::Clock;
pub use start::{Layout, Start};
pub use terms::{Mode, Side, Terms};

#[cfg(feature = "unstable")]
pub use self::{
    player::Contender,
    protocol::Seat,
    review::{Remark, Review},
    tuning::Tuning,
};
