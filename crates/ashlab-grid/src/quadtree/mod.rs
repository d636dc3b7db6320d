//! An immutable quadtree whose equal squares are stored once, so that 10^12 cells need never be expanded.
//!
//! A node of level `k` is a square of side 2^k. At every level, index 0 is the empty square and no other is empty. The
//! root is centred as in Golly: the top-left cell of its south-east quarter is at (0, 1).

mod build;
mod edit;
mod expand;

use std::ops::{Add, AddAssign, Mul};

use ashlab_base::MAX_BITS;
pub use build::TreeBuilder;
use num_bigint::{BigInt, BigUint};

use crate::{MAX_PLANES, Region, for_each_state};

pub const LEAF_LEVEL: usize = 4;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;

/// Room for a pattern at the farthest position, run for the most generations.
pub const MAX_LEVEL: usize = MAX_BITS as usize + 8;

/// The cells of a square up to this level can be counted in 128 bits.
const MAX_U128_LEVEL: usize = 59;

/// The cell at the centre of the root.
pub const CENTRE: [i64; 2] = [0, 1];

/// One plane of a leaf, row by row.
pub type Leaf = [u16; LEAF_SIDE];

/// The north-west, north-east, south-west and south-east quarters of a node.
pub type Quarters = [u32; 4];

#[derive(Clone, Debug)]
pub struct Quadtree {
    planes: usize,
    /// The planes of leaf 0, then those of leaf 1, and so on.
    leaves: Vec<Leaf>,
    /// From the level above the leaves up to that of the root. There is at least one.
    levels: Vec<Vec<Quarters>>,
    root: u32,
}

impl Quadtree {
    pub fn level(&self) -> usize {
        LEAF_LEVEL + self.levels.len()
    }

    pub fn root(&self) -> u32 {
        self.root
    }

    pub fn planes(&self) -> usize {
        self.planes
    }

    #[inline]
    pub fn leaves(&self) -> std::slice::ChunksExact<'_, Leaf> {
        self.leaves.chunks_exact(self.planes)
    }

    #[inline]
    pub fn leaf(&self, index: u32) -> &[Leaf] {
        &self.leaves[index as usize * self.planes..][..self.planes]
    }

    #[inline]
    pub fn nodes(&self, level: usize) -> &[Quarters] {
        &self.levels[level - LEAF_LEVEL - 1]
    }

    /// The number of distinct squares of all sizes.
    pub fn size(&self) -> usize {
        self.leaves().len() + self.levels.iter().map(Vec::len).sum::<usize>()
    }

    /// The root's top-left cell.
    pub fn corner(&self) -> [BigInt; 2] {
        CENTRE.map(|centre| centre - (BigInt::from(1) << (self.level() - 1)))
    }

    /// Given a value for each square of the level below, the sum over the quarters of each node of `level`.
    pub fn sums<T: Clone + for<'a> Add<&'a T, Output = T>>(&self, level: usize, below: &[T]) -> Vec<T> {
        let sum = |quarters: &Quarters| {
            let [a, b, c, d] = quarters.map(|quarter| &below[quarter as usize]);
            a.clone() + b + c + d
        };
        self.nodes(level).iter().map(sum).collect()
    }

    /// The sum of `amount`, which must be 0 for an empty leaf, over every place where a leaf lies.
    pub fn total(&self, amount: impl Fn(&[Leaf]) -> u16) -> BigUint {
        let leaves: Vec<u128> = self.leaves().map(|leaf| amount(leaf).into()).collect();
        let small =
            (LEAF_LEVEL + 1..=self.level().min(MAX_U128_LEVEL)).fold(leaves, |below, level| self.sums(level, &below));
        let large = small.into_iter().map(BigUint::from).collect();
        let mut top = (MAX_U128_LEVEL + 1..=self.level()).fold(large, |below: Vec<_>, level| self.sums(level, &below));
        top.swap_remove(self.root as usize)
    }

    /// The number of cells in each of the states `1..states`.
    pub fn counts(&self, states: usize) -> Vec<BigUint> {
        let is_small = self.level() <= MAX_U128_LEVEL;
        if is_small { self.counts_as::<u128>(states) } else { self.counts_as::<BigUint>(states) }
    }

    /// Finds how often each leaf occurs, from the root down, so that the cost does not grow with the states.
    fn counts_as<T>(&self, states: usize) -> Vec<BigUint>
    where
        T: Clone + From<u8> + Into<BigUint> + for<'a> AddAssign<&'a T> + Mul<Output = T>,
    {
        let sizes = || [self.leaves().len()].into_iter().chain(self.levels.iter().map(Vec::len)).rev();
        let mut places = vec![T::from(0); sizes().next().unwrap_or(0)];
        places[self.root as usize] = T::from(1);
        for (nodes, size) in self.levels.iter().rev().zip(sizes().skip(1)) {
            let mut below = vec![T::from(0); size];
            for (quarters, places) in nodes.iter().zip(&places).skip(1) {
                quarters.iter().filter(|&&quarter| quarter != 0).for_each(|&quarter| below[quarter as usize] += places);
            }
            places = below;
        }
        let mut counts = vec![T::from(0); states - 1];
        for (leaf, places) in self.leaves().zip(&places) {
            for_each_leaf_count(leaf, |state, count| {
                counts[usize::from(state) - 1] += &(T::from(count) * places.clone())
            });
        }
        counts.into_iter().map(T::into).collect()
    }

    /// The smallest rectangle around the live cells.
    pub fn bounds(&self) -> Option<Region> {
        let side = BigUint::from(1u8) << self.level();
        let [left, top] = [self.margin(0, false)?, self.margin(1, false)?];
        let (width, height) = (&side - &left - self.margin(0, true)?, side - &top - self.margin(1, true)?);
        let [x, y] = self.corner();
        Some(Region { x: x + BigInt::from(left), y: y + BigInt::from(top), width, height })
    }

    /// The empty columns (axis 0) or rows (axis 1) at the root's near or far edge.
    fn margin(&self, axis: usize, far: bool) -> Option<BigUint> {
        let (mut margin, mut outermost) = (BigUint::ZERO, vec![self.root]);
        for level in (LEAF_LEVEL + 1..=self.level()).rev() {
            let half = |far: bool| -> Vec<u32> {
                let places = [0, 2 >> axis].map(|place| place + (usize::from(far) << axis));
                let quarters =
                    outermost.iter().flat_map(|&node| places.map(|place| self.nodes(level)[node as usize][place]));
                quarters.filter(|&quarter| quarter != 0).collect()
            };
            let outer = half(far);
            margin.set_bit(level as u64 - 1, outer.is_empty());
            outermost = if outer.is_empty() { half(!far) } else { outer };
            outermost.sort_unstable();
            outermost.dedup();
        }
        let rows = outermost.iter().flat_map(|&leaf| self.leaf(leaf)).flat_map(|plane| plane.iter().enumerate());
        let used = rows.fold(0, |used, (y, &row)| used | if axis == 0 { row } else { u16::from(row != 0) << y });
        (used != 0).then(|| margin + if far { used.leading_zeros() } else { used.trailing_zeros() })
    }
}

/// Row `y` of a leaf, as a word for each plane.
#[inline]
pub fn leaf_row(leaf: &[Leaf], y: usize) -> [u64; MAX_PLANES] {
    std::array::from_fn(|plane| leaf.get(plane).map_or(0, |rows| rows[y].into()))
}

/// Calls `visit(state, count)` for the live cells of a leaf. A state may come more than once.
pub fn for_each_leaf_count(leaf: &[Leaf], mut visit: impl FnMut(u8, u8)) {
    let word = &mut [0; MAX_PLANES][..leaf.len()];
    for quarter in 0..LEAF_SIDE / 4 {
        word.iter_mut().zip(leaf).for_each(|(bits, rows)| *bits = bytemuck::cast::<_, [u64; 4]>(*rows)[quarter]);
        for_each_state(word, |state, cells| visit(state, cells.count_ones() as u8));
    }
}
