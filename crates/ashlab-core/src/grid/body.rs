//! The cells of a pattern, in whichever form they came. Each form is turned into the other only when it must be.

use std::borrow::Cow;

use num_bigint::{BigInt, BigUint};

use super::{Cells, CellsBuilder, MAX_COORDINATE, Quadtree, Region};
use crate::error::{Error, Result};
use crate::memory::Budget;

#[derive(Clone, Debug)]
pub(crate) enum Body {
    Rows(Cells),
    Tree(Quadtree),
}

impl Body {
    /// `cells` moved by `offset`, as a tree if that takes them far out.
    pub(crate) fn moved(mut cells: Cells, planes: usize, offset: [BigInt; 2], budget: Budget) -> Result<Self> {
        match offset.each_ref().map(near_origin) {
            [Some(dx), Some(dy)] => {
                cells.translate(dx, dy);
                Ok(Self::Rows(cells))
            }
            _ => Quadtree::from_cells(&cells, planes, offset, budget).map(Self::Tree),
        }
    }

    /// The number of cells in each of the states `1..states`.
    pub(crate) fn counts(&self, states: usize) -> Vec<BigUint> {
        match self {
            Self::Rows(cells) => cells.counts(states).into_iter().map(BigUint::from).collect(),
            Self::Tree(tree) => tree.counts(states),
        }
    }

    pub(crate) fn bounds(&self) -> Option<Region> {
        match self {
            Self::Rows(cells) => cells.bounds().map(Region::from),
            Self::Tree(tree) => tree.bounds(),
        }
    }

    /// The cells as rows, at some place near the origin: for a use to which only their shape matters.
    pub(crate) fn shape(&self, budget: Budget) -> Result<Cow<'_, Cells>> {
        Ok(match self {
            Self::Rows(cells) => Cow::Borrowed(cells),
            Self::Tree(tree) => Cow::Owned(match tree.bounds() {
                Some(bounds) => tree.expand(&bounds, budget)?,
                None => CellsBuilder::new(tree.planes()).finish(),
            }),
        })
    }

    /// The cells as rows, in their place.
    pub(crate) fn rows(&self, budget: Budget) -> Result<Cow<'_, Cells>> {
        let Self::Tree(tree) = self else { return self.shape(budget) };
        let Some(bounds) = tree.bounds() else { return self.shape(budget) };
        let (Some(x), Some(y)) = (near_origin(&bounds.x), near_origin(&bounds.y)) else {
            return Err(Error::limit("the pattern is over 2^60 cells from the origin, where only HashLife reaches"));
        };
        let mut cells = tree.expand(&bounds, budget)?;
        cells.translate(x, y);
        Ok(Cow::Owned(cells))
    }

    pub(crate) fn tree(&self, planes: usize, budget: Budget) -> Result<Cow<'_, Quadtree>> {
        match self {
            Self::Rows(cells) => Quadtree::from_cells(cells, planes, Default::default(), budget).map(Cow::Owned),
            Self::Tree(tree) => Ok(Cow::Borrowed(tree)),
        }
    }
}

fn near_origin(coordinate: &BigInt) -> Option<i64> {
    i64::try_from(coordinate).ok().filter(|coordinate| coordinate.unsigned_abs() <= MAX_COORDINATE.unsigned_abs())
}
