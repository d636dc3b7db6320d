//! Fast engines, file formats and pictures for Conway's Game of Life and its variations.
//!
//! A [`Pattern`] is cells at rest, with a [`Rule`] and a [`Grid`]. A [`Universe`] runs one. A [`Run`] takes a universe
//! to a goal and writes files on the way. Nothing here prints, or touches the terminal or the network.
//!
//! ```
//! use ashlab_core::{Control, Pattern, ReadOptions, Settings, Universe};
//!
//! let pattern = Pattern::load("r-pentomino", &ReadOptions::default())?;
//! let mut universe = Universe::new(pattern, &Settings::default())?;
//! universe.advance(1103u32, &Control::default())?;
//! assert_eq!(universe.population(), 116u32.into());
//! # Ok::<(), ashlab_core::Error>(())
//! ```
//!
//! An [`Inquiry`] says what a pattern is, takes a census and lists collisions. A [`Sweep`] repeats runs over some values, a
//! [`MeanField`] is a rule's mean-field map, and [`game`] is the two-player game.
//!
//! # Stability
//!
//! All that compiles with the default features keeps working in every later release. The feature `unstable` adds what
//! ashlab's own program and Python package need, such as the methods marked unstable here. That may change in any release.

#![cfg_attr(not(feature = "unstable"), allow(dead_code, unreachable_pub, unused_imports))]

mod analysis;
mod clock;
mod control;
mod dispatch;
mod edit;
mod engine;
mod error;
mod experiment;
mod file;
mod format;
pub mod game;
mod grid;
#[cfg(feature = "unstable")]
pub mod json;
mod kernel;
mod memory;
mod number;
mod pattern;
mod random;
mod reading;
mod render;
mod repetition;
mod rule;
mod run;
mod soup;
mod universe;
mod wire;

#[cfg(test)]
mod conformance;

pub use num_bigint::{BigInt, BigUint};

pub use analysis::{
    Census, CensusReport, Collision, Collisions, Features, Find, Identity, Inquiry, Kind, Symmetry, Tally,
};
pub use control::Control;
pub use edit::Turn;
pub use engine::EngineKind;
pub use error::{Error, ErrorKind, Result};
pub use experiment::{Estimate, FixedPoint, Group, MeanField, Setup, Summary, Sweep, Variation};
pub use format::{LibraryEntry, ReadOptions, Source, library};
pub use grid::{Blend, Grid, Region, Size};
pub use kernel::SimdLevel;
pub use pattern::Pattern;
pub use reading::Reading;
pub use render::PictureOptions;
pub use rule::{Parameter, Rule, UpdateOrder, models};
pub use run::{Checkpoint, Plan, Report, Run};
pub use soup::Soup;
pub use universe::{Settings, Universe};

#[cfg(feature = "unstable")]
pub use self::{
    analysis::{Explanation, Query, Survey},
    dispatch::{Courier, Worker},
    experiment::{
        Comparison, Depth, Ensemble, EnsembleReport, Figure, Fit, FitReport, Score, Spread, Study, StudyReport,
        Verdict, answer,
    },
    file::{FileGuard, FileLock, check_output, is_same as is_same_file, remove_leftovers, write_whole},
    number::{parse_bytes, parse_count, with_commas},
    random::random_seed,
    render::{GraphLayout, Raster, Sample, Viewport},
};
