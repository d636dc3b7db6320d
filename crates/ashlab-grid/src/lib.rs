//! Where cells live: the shape of the world, coordinates, and bit planes.
//!
//! x grows rightwards and y downwards. Bit plane `p` holds bit `p` of each cell's state, 64 cells to a word, with the
//! leftmost cell in the lowest bit.

mod adjacency;
mod blend;
mod board;
mod cell_states;
mod cells;
mod generate;
mod graph;
mod lattice;
mod quadtree;
mod region;
mod spelling;
mod surface;
mod world;

pub use blend::Blend;
pub use board::{Board, RowLayout};
pub use cell_states::CellStates;
pub use cells::{Cells, CellsBuilder, MAX_PLANES, for_each_state, live_cells, word_at};
pub use graph::{Graph, MAX_LINKS, MAX_NODES, too_large as graph_too_large};
pub use lattice::{Lattice, Rim};
pub use quadtree::{
    CENTRE, LEAF_LEVEL, LEAF_SIDE, Leaf, MAX_LEVEL, Quadtree, Quarters, TreeBuilder, for_each_leaf_count, leaf_row,
};
pub use region::{MAX_COORDINATE, Rect, Region, Size};
pub use spelling::MAX_DIMENSIONS;
pub use surface::{Grid, Surface};
pub use world::{FieldValues, World};
