//! Many seeded runs, and the theory beside them.
//!
//! A run is a pure function from a [`Setup`] and a seed to a [`record`]. A [`Sweep`] makes one for each repeat of each
//! combination of values, a [`Comparison`] gives several rules the same seeds, and a [`Study`] is some sweeps with a report.
//! An [`Ensemble`] keeps the whole course of its runs, and a [`Fit`] compares them with data.

mod compare;
mod course;
mod ensemble;
mod fingerprint;
mod fit;
mod meanfield;
mod outdated;
mod record;
mod remote;
mod rows;
mod statistics;
mod study;
mod summary;
mod sweep;
mod variation;
mod vary;

pub use compare::Comparison;
pub use ensemble::{Ensemble, EnsembleReport, Spread};
pub use fit::{Fit, FitReport, Score};
pub use meanfield::{FixedPoint, MeanField};
pub use remote::answer;
pub use statistics::Estimate;
pub use study::{Depth, Study, StudyReport, Verdict};
pub use summary::{Figure, Group, Summary};
pub use sweep::Sweep;
pub use variation::Variation;
