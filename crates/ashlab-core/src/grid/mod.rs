//! Where cells live: the shape of the world, coordinates, and bit planes.
//!
//! x grows rightwards and y downwards. Bit plane `p` holds bit `p` of each cell's state, 64 cells to a word, with the
//! leftmost cell in the lowest bit.

mod adjacency;
mod blend;
mod board;
mod body;
mod cells;
mod generate;
mod graph;
mod lattice;
mod quadtree;
mod region;
mod spelling;
mod surface;

pub use blend::Blend;
pub(crate) use board::{Board, RowLayout};
pub(crate) use body::Body;
pub(crate) use cells::{Cells, CellsBuilder, MAX_PLANES, for_each_state, live_cells, word_at};
pub(crate) use graph::{Graph, MAX_LINKS, MAX_NODES, too_large as graph_too_large};
pub(crate) use lattice::{Lattice, Rim};
pub(crate) use quadtree::{
    CENTRE, LEAF_LEVEL, LEAF_SIDE, Leaf, MAX_LEVEL, Quadtree, Quarters, TreeBuilder, for_each_leaf_count, leaf_row,
};
pub(crate) use region::{MAX_COORDINATE, Rect};
pub use region::{Region, Size};
pub(crate) use spelling::MAX_DIMENSIONS;
pub use surface::Grid;
pub(crate) use surface::Surface;
