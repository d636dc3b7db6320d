//! One module for each command.

pub(crate) mod convert;
pub(crate) mod models;
pub(crate) mod patterns;
pub(crate) mod run;
mod source;
