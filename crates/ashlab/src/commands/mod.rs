//! One module for each command.

mod analysis_options;
pub(crate) mod bot;
pub(crate) mod census;
pub(crate) mod collide;
pub(crate) mod compare;
pub(crate) mod completions_and_man;
pub(crate) mod convert;
pub(crate) mod fit;
pub(crate) mod game_match;
mod game_options;
pub(crate) mod game_summary;
pub(crate) mod guide;
pub(crate) mod identify;
pub(crate) mod meanfield;
pub(crate) mod models;
mod parse_values;
pub(crate) mod patterns;
pub(crate) mod play;
mod progress;
pub(crate) mod replay;
pub(crate) mod reproduce;
pub(crate) mod run;
mod run_options;
pub(crate) mod serve;
mod start_flags;
pub(crate) mod sweep;
pub(crate) mod tune;
