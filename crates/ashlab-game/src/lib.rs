//! Two-player games on p2life, and the Game of Life and Death: their rules, records and bots.

mod animation;
mod bot;
mod bot_protocol;
mod candidate_moves;
mod evaluation;
mod game;
mod moves;
mod record;
mod review;
mod rules_and_position;
mod search;
mod settings;
mod start_position;

pub use bot::{Bot, Level};
pub use bot_protocol::{BotClient, Clock, move_request, settings_lines};
pub use evaluation::{HORIZON, Weights};
pub use game::Game;
pub use moves::{MAX_CHANGES, Move};
pub use review::{Annotation, Review};
pub use rules_and_position::{Cell, Outcome, Position};
pub use settings::{Mode, Side, Terms};
pub use start_position::{Layout, Start};
