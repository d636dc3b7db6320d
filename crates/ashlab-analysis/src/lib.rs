//! What patterns are, and what they turn into.
//!
//! All rests on one proof, in [`ash`], that a shape has become objects which never meet again. [`fate`] follows one pattern
//! until that holds or it shows a regular growth; a [`census`] and [`collide`] do so for many, and count the objects.

mod apgcode;
mod ash;
mod bounded;
mod census;
mod collide;
mod cycle;
mod explain;
mod fate;
mod features;
mod growth;
mod identity;
mod inquiry;
mod json;
mod lab;
mod partition;
mod picture;
mod search;
mod separation;
mod settling;
mod shape;
mod survey;

pub use census::{Census, CensusReport, Find, Symmetry, answer_census};
pub use collide::{Collision, Collisions};
pub use explain::Explanation;
pub use features::Features;
pub use identity::{Identity, Kind, Tally};
pub use inquiry::Inquiry;
pub use json::{CountsJson, IdentityJson};
pub use search::Query;
pub use settling::{check_grid_settles, foresee};
pub use survey::Survey;
