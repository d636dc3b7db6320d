//! Expands a quadtree into rows of cells, for the formats and engines that need them.

use ashlab_base::{Budget, Error, Result};
use num_bigint::{BigInt, BigUint};

use super::{LEAF_LEVEL, LEAF_SIDE, Quadtree, leaf_row};
use crate::{Cells, CellsBuilder, MAX_COORDINATE, Region};

impl Quadtree {
    /// The number of places where a leaf has a live cell.
    pub fn occupied_leaves(&self) -> BigUint {
        self.total(|leaf| leaf.as_flattened().iter().any(|&row| row != 0).into())
    }

    /// The number of rows of leaves that have a live cell. Each becomes a span at worst.
    pub fn occupied_rows(&self) -> BigUint {
        self.total(|leaf| (0..LEAF_SIDE).filter(|&y| leaf.iter().any(|rows| rows[y] != 0)).count() as u16)
    }

    /// The live cells, moved so that the top-left corner of `bounds`, which must be theirs, is at the origin.
    pub(crate) fn expand(&self, bounds: &Region, budget: Budget) -> Result<Cells> {
        if *(&bounds.width).max(&bounds.height) > MAX_COORDINATE.unsigned_abs().into() {
            return Err(Error::limit("the pattern is too large to expand: it is over 2^60 cells across"));
        }
        // A row costs a span at worst, and no more than its share of the full rectangle.
        let (word, span) = (8 * self.planes, 24usize);
        let full = ((&bounds.width / 64u8 + 2u8) * word + span) * &bounds.height;
        let bytes = (self.occupied_rows() * (word + span)).min(full);
        budget.check(bytes.try_into().unwrap_or(u128::MAX), || "the expanded pattern".into())?;

        // Places are taken modulo 2^64, which is exact for every square that has a live cell.
        let wrapped = |place: BigInt| u64::try_from(place & BigInt::from(u64::MAX)).unwrap_or(0) as i64;
        let [x, y] = self.corner();
        let mut cells = CellsBuilder::new(self.planes);
        let mut strips = vec![(self.level(), wrapped(y - &bounds.y), vec![(wrapped(x - &bounds.x), self.root)])];
        while let Some((level, y, squares)) = strips.pop() {
            if level == LEAF_LEVEL {
                for row in 0..LEAF_SIDE {
                    squares.iter().for_each(|&(x, leaf)| {
                        cells.put(x, y + row as i64, &leaf_row(self.leaf(leaf), row)[..self.planes])
                    });
                }
                continue;
            }
            let half = 1i64.unbounded_shl(level as u32 - 1);
            for (west, y) in [(2, y.wrapping_add(half)), (0, y)] {
                let halves = squares.iter().flat_map(|&(x, node)| {
                    let quarters = self.nodes(level)[node as usize];
                    [(x, quarters[west]), (x.wrapping_add(half), quarters[west + 1])]
                });
                let strip: Vec<_> = halves.filter(|&(_, square)| square != 0).collect();
                if !strip.is_empty() {
                    strips.push((level - 1, y, strip));
                }
            }
        }
        Ok(cells.finish())
    }
}
