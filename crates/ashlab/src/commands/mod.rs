//! One module for each command.

pub(crate) mod patterns;
pub(crate) mod run;
