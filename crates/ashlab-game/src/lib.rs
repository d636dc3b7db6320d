//! Two-player games on p2life, and the Game of Life and Death: their rules, records and bots.

mod animation;
mod bot;
mod candidates;
mod history;
mod judge;
mod moves;
mod position;
mod protocol;
mod record;
mod review;
mod search;
mod start;
mod terms;

pub use bot::{Bot, Level};
pub use history::Game;
pub use judge::{HORIZON, Weights};
pub use moves::Move;
pub use position::{Cell, Outcome, Position};
pub use protocol::{Clock, Seat, greeting, question};
pub use review::{Remark, Review};
pub use start::{Layout, Start};
pub use terms::{Mode, Side, Terms};
