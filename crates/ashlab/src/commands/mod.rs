//! One module for each command.

pub(crate) mod bot;
pub(crate) mod census;
pub(crate) mod collide;
pub(crate) mod compare;
pub(crate) mod contest;
pub(crate) mod convert;
pub(crate) mod fit;
mod game_options;
pub(crate) mod game_summary;
pub(crate) mod guide;
pub(crate) mod identify;
mod inquiry;
pub(crate) mod meanfield;
pub(crate) mod models;
mod options;
pub(crate) mod patterns;
pub(crate) mod play;
pub(crate) mod replay;
pub(crate) mod reproduce;
pub(crate) mod run;
pub(crate) mod serve;
pub(crate) mod shell;
mod start;
pub(crate) mod sweep;
pub(crate) mod tune;
mod values;
mod watching;
