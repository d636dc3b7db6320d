//! Runs: their starts, the run loop, and its observers.
//!
//! A front end fills in a [`StartSpec`], which resolves to a pattern. A [`Universe`] loads that into an engine, and
//! [`Universe::run`] advances it and calls an [`Observer`].

mod animation;
mod checkpoint;
mod plan;
mod recorders;
pub mod remote;
mod run_loop;
mod series;
mod setup;
mod soup;
mod source;
mod start;
mod start_option;
mod start_spec;
mod universe;

pub use checkpoint::{Checkpoint, CheckpointWriter};
pub use plan::Plan;
pub use recorders::{Recorders, export};
pub use run_loop::{CycleWatcher, Observer};
pub use setup::Setup;
pub use soup::Soup;
pub use source::{Attachment, Edges, Source};
pub use start::{NoStart, Start};
pub use start_option::{OptionKind, StartOption};
pub use start_spec::{StartSpec, name_and_file};
pub use universe::{Settings, Snapshot, Universe};
