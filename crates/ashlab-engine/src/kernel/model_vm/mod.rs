//! The kernels of the general engine, on columns that have a byte for each cell's state and a float for each field.
//!
//! A rule is compiled to a few passes over the grid. A pass is a short [`Program`], each of whose operations is one flat
//! loop over a strip of cells. Whatever takes few values is tabulated by the compiler ([`graph`]), so that Life as a
//! model is a count, an addition and one table lookup. What takes one cell at a time is a [`Script`] instead.

mod bytes;
mod cell_index;
mod chain;
mod draws;
mod events;
mod forks;
mod geometry;
mod graph;
mod lone;
mod machine;
mod measures;
mod network;
mod passes;
mod program;
mod reals;
mod script;
mod slabs;
mod space;
mod visits;

pub use events::{MISS_COST, perform};
pub use forks::MAX_FORK_STREAMS;
pub use lone::Cursor;
pub use machine::{Inputs, Machine, Target};
pub use measures::cluster_sizes;
pub use network::tallies;
pub use passes::{Layer, Pass, Stage, compile};
pub use program::Program;
pub use script::{Script, Summand};
pub use slabs::Slabs;
pub use space::{Columns, SLACK, Space, Strip};
pub use visits::{VISITS, Visits};
