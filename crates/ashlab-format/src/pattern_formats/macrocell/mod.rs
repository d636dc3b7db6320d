//! Golly's macrocell format: a quadtree with one node per line, children first. The tree is never expanded.

mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

pub(crate) const SIGNATURE: &str = "[M2]";

/// ashlab writes the root's level on the first line, which reveals a truncated file.
const ROOT_LEVEL: &str = ", root level ";

/// The level of the smallest squares of a two-state file, which are written as rows of `.` and `*`.
const PICTURE_LEVEL: usize = 3;
