//! Identifies patterns, takes censuses and enumerates collisions.
//!
//! Everything builds on one proof, in `ash`, that a shape has become objects which never meet again. `classify` runs
//! one pattern until that holds or it grows regularly. `census` and `collide` do so for many, and count the objects.

mod analyzer;
mod apgcode;
mod ash;
mod census;
mod classify;
mod collide;
mod cycle;
mod explain_cell;
mod features;
mod growth;
mod identify;
mod identify_bounded;
mod identify_files;
mod identity;
mod identity_picture;
pub mod json;
mod predict_settling;
mod query;
mod separation;
mod shape;
mod union_find;

pub use census::{Census, CensusReport, Find, Symmetry, answer_census};
pub use collide::{Collision, Collisions};
pub use explain_cell::Explanation;
pub use features::Features;
pub use identify::Inquiry;
pub use identify_files::Survey;
pub use identity::{Identity, Kind, Tally};
pub use json::IdentityJson;
pub use predict_settling::{check_grid_settles, predict_settling};
pub use query::Query;
