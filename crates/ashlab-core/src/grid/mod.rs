//! Where cells live: the shape of the world, coordinates, and bit planes.
//!
//! x grows rightwards and y downwards. Bit plane `p` holds bit `p` of each cell's state, 64 cells to a word, with the
//! leftmost cell in the lowest bit.

mod board;
mod body;
mod cells;
mod quadtree;
mod region;

use std::fmt;
use std::str::FromStr;

pub(crate) use board::{Board, RowLayout};
pub(crate) use body::Body;
pub(crate) use cells::{Cells, CellsBuilder, MAX_PLANES, for_each_state, live_cells, word_at};
pub(crate) use quadtree::{
    CENTRE, LEAF_LEVEL, LEAF_SIDE, Leaf, MAX_LEVEL, Quadtree, Quarters, TreeBuilder, leaf_count, leaf_row,
};
pub(crate) use region::{MAX_COORDINATE, Rect};
pub use region::{Region, Size};

use crate::error::{Error, Result, quoted};

/// The shape of the world: the unbounded plane, a torus, or a box with dead edges.
///
/// As in Golly, the top-left cell of a bounded grid is at (-(width / 2), -(height / 2)).
///
/// ```
/// let grid: ashlab_core::Grid = "torus:64x48".parse()?;
/// assert_eq!(grid.size().map(|size| size.height()), Some(48));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    bounds: Option<(Size, Edges)>,
}

/// What lies beyond the edges of a bounded grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edges {
    Dead,
    Wrapped,
}

impl Grid {
    /// The unbounded plane.
    pub const PLANE: Self = Self { bounds: None };

    /// A grid whose opposite edges are joined.
    pub fn torus(size: Size) -> Self {
        Self { bounds: Some((size, Edges::Wrapped)) }
    }

    /// A grid outside which every cell is dead for ever.
    pub fn boxed(size: Size) -> Self {
        Self { bounds: Some((size, Edges::Dead)) }
    }

    /// The size of a bounded grid.
    pub fn size(self) -> Option<Size> {
        self.bounds.map(|(size, _)| size)
    }

    /// The cells of a bounded grid.
    pub fn region(self) -> Option<Region> {
        self.rect().map(Region::from)
    }

    pub(crate) fn rect(self) -> Option<Rect> {
        self.size().map(Size::centred)
    }

    pub(crate) fn bounds(self) -> Option<(Size, Edges)> {
        self.bounds
    }

    /// Reads what follows the colon in a Golly rule, such as `T64,48`.
    pub(crate) fn from_suffix(suffix: &str) -> Result<Self> {
        let name = quoted(&format!(":{suffix}"));
        let unsupported = |what: &str| {
            Error::unsupported(format!("the grid {name} is {what}, which ashlab cannot run yet"))
                .help("--grid plane, torus:WxH or box:WxH runs the pattern on another grid")
        };
        let malformed = || Error::input(format!("{name} is not a grid")).help("write :T64,48 (torus) or :P64,48 (box)");
        let mut letters = suffix.chars().filter(|c| !c.is_whitespace());
        let build = match letters.next().map(|letter| letter.to_ascii_uppercase()) {
            Some('T') => Self::torus,
            Some('P') => Self::boxed,
            Some('K') => return Err(unsupported("a Klein bottle")),
            Some('C') => return Err(unsupported("a cross-surface")),
            Some('S') => return Err(unsupported("a sphere")),
            _ => return Err(malformed()),
        };
        let sides: String = letters.collect();
        if suffix.trim_start().starts_with(['T', 't'])
            && sides.contains(['+', '-'])
            && sides.starts_with(|c: char| c.is_ascii_digit())
        {
            return Err(unsupported("a shifted torus"));
        }
        let (width, height) = sides.split_once(',').unwrap_or((&sides, &sides));
        match [width, height].map(region::parse_side) {
            [Some(0), Some(0)] => Ok(Self::PLANE),
            [Some(0), Some(_)] | [Some(_), Some(0)] => Err(unsupported("unbounded one way (a cylinder or strip)")),
            [Some(width), Some(height)] => Size::new(width, height).map(build),
            _ => Err(malformed()),
        }
    }

    /// The suffix that Golly puts on a rule, colon included; empty for the plane.
    pub(crate) fn suffix(self) -> String {
        match self.bounds {
            None => String::new(),
            Some((size, Edges::Wrapped)) => format!(":T{},{}", size.width(), size.height()),
            Some((size, Edges::Dead)) => format!(":P{},{}", size.width(), size.height()),
        }
    }
}

impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().split_once(':') {
            None if text.trim().eq_ignore_ascii_case("plane") => Ok(Self::PLANE),
            Some(("graph", _)) => Err(Error::unsupported("ashlab cannot run on a graph yet")),
            Some((_, size)) if size.matches('x').count() > 1 => {
                Err(Error::unsupported("ashlab cannot run in more than two dimensions yet"))
            }
            Some(("torus", size)) => size.parse().map(Self::torus),
            Some(("box", size)) => size.parse().map(Self::boxed),
            _ => Err(Error::input(format!("{} is not a grid", quoted(text)))
                .help("the grids are plane, torus:WxH and box:WxH, as in torus:512x512")),
        }
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bounds {
            None => f.write_str("plane"),
            Some((size, Edges::Wrapped)) => write!(f, "torus:{size}"),
            Some((size, Edges::Dead)) => write!(f, "box:{size}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suffixes_name_the_same_grids_as_the_flag() {
        for (suffix, grid) in [("T30,20", "torus:30x20"), ("p 7", "box:7x7"), ("T0,0", "plane")] {
            assert_eq!(Grid::from_suffix(suffix).unwrap(), grid.parse().unwrap());
            assert_eq!(Grid::from_suffix(suffix).unwrap().to_string(), grid);
        }
    }

    #[test]
    fn other_surfaces_are_refused_by_name() {
        for (suffix, name) in [("K9,9*", "Klein"), ("T0,7", "cylinder"), ("T9+1,9", "shifted"), ("S9", "sphere")] {
            assert!(Grid::from_suffix(suffix).unwrap_err().to_string().contains(name));
        }
    }

    #[test]
    fn malformed_grids_are_refused() {
        for text in ["", "torus", "torus:0x5", "box:5x", "box:-1x4", "torus:99999999999999999999x1", "disc:5x5"] {
            assert!(text.parse::<Grid>().is_err(), "{text}");
        }
    }
}
