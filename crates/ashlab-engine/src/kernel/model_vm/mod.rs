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

pub use events::MISS_COST;
pub(crate) use events::perform;
pub(crate) use forks::MAX_FORK_STREAMS;
pub(crate) use lone::Cursor;
pub(crate) use machine::{Inputs, Machine, Target};
pub(crate) use measures::cluster_sizes;
pub(crate) use network::tallies;
pub(crate) use passes::{Layer, Pass, Stage, compile};
pub(crate) use program::Program;
pub(crate) use script::{Script, Summand};
pub(crate) use slabs::Slabs;
pub(crate) use space::{Columns, SLACK, Space, Strip};
pub(crate) use visits::{VISITS, Visits};

/// The index of `item` in `items`, to which it is added if it is new.
fn index_or_push<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
