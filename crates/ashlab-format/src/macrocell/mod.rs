//! Golly's macrocell format: a quadtree with one node a line, quarters first. It is never expanded.

mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

pub(crate) const SIGNATURE: &str = "[M2]";

/// Our own files name their root's level on the first line, which shows if one has been cut short.
const ROOT_LEVEL: &str = ", root level ";

/// The level of a two-state file's smallest squares, which it draws as pictures.
const PICTURE_LEVEL: usize = 3;
