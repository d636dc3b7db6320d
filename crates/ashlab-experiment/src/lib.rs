//! Experiments with many seeded runs, and mean-field theory.
//!
//! A run is a pure function from a [`Setup`](ashlab_run::Setup) and a seed to a record. A [`Sweep`] does one for each
//! repeat of each combination of values, a [`Comparison`] gives several rules the same seeds, and a [`Study`] is some
//! sweeps with a report. An [`Ensemble`] keeps the series of its runs. An [`Inference`] chooses its runs as it goes, to
//! fit data, to measure sensitivity or to find a threshold.

mod compare;
mod ensemble;
mod fingerprint;
mod fit;
mod inference;
mod job_order;
pub mod json;
mod least_squares;
mod meanfield;
mod measured_run;
mod prior;
mod probe;
mod random_source;
mod remote_runs;
mod run_measurements;
mod runner;
mod sensitivity;
mod statistics;
mod study;
mod sweep;
mod sweep_design;
mod sweep_file;
mod sweep_summary;
mod sweep_version_1;
mod threshold;
mod varied_values;

pub use compare::Comparison;
pub use ensemble::{Distribution, Ensemble, EnsembleReport};
pub use inference::{Inference, InferenceReport, Method, TextTable};
pub use meanfield::{FixedPoint, MeanField};
pub use remote_runs::answer_runs;
pub use run_measurements::CustomMeasure;
pub use statistics::Estimate;
pub use study::{Depth, Study, StudyReport, Verdict, answer_pairings};
pub use sweep::Sweep;
pub use sweep_summary::{Figure, Group, Summary};
pub use varied_values::Variation;
