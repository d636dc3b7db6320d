//! The states of all cells, as sparse rows, a quadtree or a graph's nodes. Forms are converted only when needed.

use std::borrow::Cow;

use ashlab_base::{Budget, Error, Result};
use num_bigint::{BigInt, BigUint};

use crate::sparse_rows::recoloured_word;
use crate::{Blend, Cells, CellsBuilder, Grid, MAX_COORDINATE, Quadtree, Rect, Region, Size};

#[derive(Clone, Debug)]
pub enum CellStates {
    /// Spans of bit-plane words.
    Rows(Cells),
    /// For patterns that are huge, or far from the origin.
    Tree(Quadtree),
    /// A byte for each node of a graph. Methods that need positions see the nodes as one row, as stored files do.
    Nodes { planes: usize, states: Vec<u8> },
}

impl CellStates {
    /// From the state of each cell of a bounded grid in reading order, or of each node of a graph.
    pub fn from_array(grid: &Grid, planes: usize, states: &[u8]) -> Self {
        let mut cells = CellsBuilder::new(planes);
        if grid.is_graph() {
            return Self::Nodes { planes, states: states.to_vec() };
        } else if let Some(rect) = grid.size().map(Size::centred) {
            let rows = (rect.top..).zip(states.chunks(rect.width() as usize));
            rows.for_each(|(y, row)| cells.put_bytes(rect.left, y, row));
        }
        Self::Rows(cells.finish())
    }

    pub fn planes(&self) -> usize {
        match self {
            Self::Rows(cells) => cells.planes(),
            Self::Tree(tree) => tree.planes(),
            Self::Nodes { planes, .. } => *planes,
        }
    }

    /// `cells` moved by `offset`, as a tree if that takes them far out.
    pub fn moved(mut cells: Cells, planes: usize, offset: [BigInt; 2], budget: Budget) -> Result<Self> {
        let [Some(dx), Some(dy)] = offset.each_ref().map(near_origin) else {
            return Quadtree::from_cells(&cells, planes, offset, budget).map(Self::Tree);
        };
        cells.translate(dx, dy);
        Ok(Self::Rows(cells))
    }

    /// The number of cells in each of the states `1..states`.
    pub fn counts(&self, states: usize) -> Vec<BigUint> {
        match self {
            Self::Rows(cells) => cells.counts(states).into_iter().map(BigUint::from).collect(),
            Self::Tree(tree) => tree.counts(states),
            Self::Nodes { states: nodes, .. } => {
                let mut counts = [0u64; 256];
                nodes.iter().for_each(|&state| counts[usize::from(state)] += 1);
                counts[1..states].iter().map(|&count| count.into()).collect()
            }
        }
    }

    pub fn bounds(&self) -> Option<Region> {
        match self {
            Self::Rows(cells) => cells.bounds().map(Region::from),
            Self::Tree(tree) => tree.bounds(),
            Self::Nodes { planes, states } => as_row(*planes, states).bounds().map(Region::from),
        }
    }

    /// The cells as rows, at an unspecified position near the origin, for callers that need only their shape.
    pub fn shape(&self, budget: Budget) -> Result<Cow<'_, Cells>> {
        Ok(match self {
            Self::Rows(cells) => Cow::Borrowed(cells),
            Self::Nodes { planes, states } => Cow::Owned(as_row(*planes, states)),
            Self::Tree(tree) => Cow::Owned(match tree.bounds() {
                Some(bounds) => tree.expand(&bounds, budget)?,
                None => CellsBuilder::new(tree.planes()).finish(),
            }),
        })
    }

    /// The cells as rows, in their place.
    pub fn rows(&self, budget: Budget) -> Result<Cow<'_, Cells>> {
        let Self::Tree(tree) = self else { return self.shape(budget) };
        let Some(bounds) = tree.bounds() else { return self.shape(budget) };
        let (Some(x), Some(y)) = (near_origin(&bounds.x), near_origin(&bounds.y)) else {
            return Err(Error::limit("the pattern is over 2^60 cells from the origin, where only HashLife reaches"));
        };
        let mut cells = tree.expand(&bounds, budget)?;
        cells.translate(x, y);
        Ok(Cow::Owned(cells))
    }

    pub fn tree(&self, planes: usize, budget: Budget) -> Result<Cow<'_, Quadtree>> {
        match self {
            Self::Tree(tree) => Ok(Cow::Borrowed(tree)),
            _ => Quadtree::from_cells(&*self.rows(budget)?, planes, Default::default(), budget).map(Cow::Owned),
        }
    }

    pub fn blended(&self, other: &Self, blend: Blend, planes: usize, budget: Budget) -> Result<Self> {
        if ![self, other].iter().any(|states| matches!(states, Self::Tree(_))) {
            return Ok(Self::Rows(self.rows(budget)?.blended(&*other.rows(budget)?, blend, planes)));
        }
        self.tree(planes, budget)?.blended(&*other.tree(planes, budget)?, blend, budget).map(Self::Tree)
    }

    /// The cells inside `region`, or else those outside it.
    pub fn cut(&self, region: &Region, inside: bool, planes: usize, budget: Budget) -> Result<Self> {
        const FAR: i64 = 3 * MAX_COORDINATE;
        let near = |edge: &BigInt| i64::try_from(edge.clamp(&(-FAR).into(), &FAR.into())).unwrap_or(0);
        let [left, top, right, bottom] = [&region.x, &region.y, &region.right(), &region.bottom()].map(near);
        match self {
            Self::Tree(tree) => tree.cut(region, inside, budget).map(Self::Tree),
            _ => Ok(Self::Rows(self.rows(budget)?.cut(Rect { left, top, right, bottom }, inside, planes))),
        }
    }

    /// The same cells in `planes` bit planes, with each live state mapped through `change`.
    pub fn recoloured(&self, planes: usize, change: impl Fn(u8) -> u8) -> Self {
        let cells = match self {
            Self::Rows(cells) => cells,
            Self::Tree(tree) => return Self::Tree(tree.recoloured(planes, change)),
            Self::Nodes { states, .. } => {
                let states = states.iter().map(|&state| if state == 0 { 0 } else { change(state) }).collect();
                return Self::Nodes { planes, states };
            }
        };
        let mut changed = CellsBuilder::new(planes);
        cells.for_each_word(|x, y, word| changed.put(x, y, &recoloured_word(word, planes, &change)[..planes]));
        Self::Rows(changed.finish())
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Rows(cells) => cells.bytes(),
            Self::Tree(tree) => 16 * tree.size() + 32 * tree.planes() * tree.leaves().len(),
            Self::Nodes { states, .. } => states.len(),
        }
    }
}

fn as_row(planes: usize, states: &[u8]) -> Cells {
    let mut cells = CellsBuilder::new(planes);
    cells.put_bytes(-(states.len() as i64 / 2), 0, states);
    cells.finish()
}

fn near_origin(coordinate: &BigInt) -> Option<i64> {
    i64::try_from(coordinate).ok().filter(|coordinate| coordinate.unsigned_abs() <= MAX_COORDINATE.unsigned_abs())
}
