//! Conversion between a stored [`Quadtree`] and HashLife's node store.

use std::ops::Range;

use ashlab_grid::{LEAF_LEVEL, LEAF_SIDE, Leaf, MAX_PLANES, Quadtree, Quarters, TreeBuilder};
use rustc_hash::FxHashMap;

use super::Square;
use super::hash_table::Full;
use super::store::{BLOCK_LEVEL, Store, hash_leaf, words_of};

/// The top-left cells of the quarters of a square of `level`.
fn quarter_corners(level: usize, [x, y]: [usize; 2]) -> [[usize; 2]; 4] {
    let half = 1 << (level - 1);
    [0, 1, 2, 3].map(|place| [x + place % 2 * half, y + place / 2 * half])
}

impl Store {
    /// Adds the squares of `tree`, and returns its root.
    pub(super) fn import(&mut self, tree: &Quadtree) -> Result<Square, Full> {
        let mut spares = [const { 0..0 }; LEAF_LEVEL + 1];
        let mut indices = Vec::with_capacity(tree.leaves().len());
        if self.leaf_level == LEAF_LEVEL {
            self.reserve(LEAF_LEVEL, tree.leaves().len())?;
            for leaf in tree.leaves() {
                let hash = hash_leaf(leaf.iter().map(|&plane| bytemuck::cast(plane)));
                indices.push(self.levels[LEAF_LEVEL].add_leaf::<false>(leaf, hash, &mut spares[LEAF_LEVEL])?);
            }
        } else {
            for leaf in tree.leaves() {
                indices.push(self.add_part(leaf, LEAF_LEVEL, [0; 2], &mut spares)?);
            }
        }
        for level in LEAF_LEVEL + 1..=tree.level() {
            self.reserve(level, tree.nodes(level).len())?;
            let mut spare = 0..0;
            let add = |quarters: &Quarters| {
                let quarters = quarters.map(|quarter| indices[quarter as usize]);
                self.levels[level].add_node(quarters, &mut spare)
            };
            indices = tree.nodes(level).iter().map(add).collect::<Result<_, _>>()?;
        }
        Ok(Square { level: tree.level(), index: indices[tree.root() as usize] })
    }

    /// Adds the square of `level` at `corner` of a tree's leaf, where the store's leaves are blocks.
    fn add_part(
        &mut self,
        leaf: &[Leaf],
        level: usize,
        corner: [usize; 2],
        spares: &mut [Range<u32>],
    ) -> Result<u32, Full> {
        if level == BLOCK_LEVEL {
            let two_cells = |row: u16| u32::from(row >> corner[0] & 1 | (row >> corner[0] & 2) << 7);
            let plane = |rows: &Leaf| two_cells(rows[corner[1]]) | two_cells(rows[corner[1] + 1]) << 16;
            return Ok(leaf.iter().rfold(0, |block, rows| block << 1 | plane(rows)));
        }
        let mut quarters = [0; 4];
        for (quarter, corner) in quarters.iter_mut().zip(quarter_corners(level, corner)) {
            *quarter = self.add_part(leaf, level - 1, corner, spares)?;
        }
        self.reserve(level, 0)?;
        self.levels[level].add_node(quarters, &mut spares[level])
    }

    /// The planes of a square of the size of a tree's leaf.
    fn tree_leaf(&self, square: u32) -> [Leaf; MAX_PLANES] {
        let mut leaf = [[0; LEAF_SIDE]; MAX_PLANES];
        if self.leaf_level == LEAF_LEVEL {
            let planes = &self.levels[LEAF_LEVEL].leaves[square as usize * self.planes..][..self.planes];
            leaf.iter_mut().zip(planes).for_each(|(rows, plane)| *rows = bytemuck::cast(words_of(plane)));
        } else {
            self.copy_part(Square { level: LEAF_LEVEL, index: square }, [0; 2], &mut leaf[..self.planes]);
        }
        leaf
    }

    /// The reverse of [`add_part`](Self::add_part).
    fn copy_part(&self, Square { level, index }: Square, [x, y]: [usize; 2], leaf: &mut [Leaf]) {
        if index != 0 && level == BLOCK_LEVEL {
            let two_cells = |bytes: u32| ((bytes & 1 | bytes >> 7 & 2) as u16) << x;
            for (plane, rows) in leaf.iter_mut().enumerate() {
                rows[y] |= two_cells(index >> plane);
                rows[y + 1] |= two_cells(index >> 16 >> plane);
            }
        } else if index != 0 {
            for (index, corner) in self.quarters(level, index).into_iter().zip(quarter_corners(level, [x, y])) {
                self.copy_part(Square { level: level - 1, index }, corner, leaf);
            }
        }
    }

    /// The tree below `root`, in time that depends on its size and not the store's.
    pub(super) fn export(&self, root: Square) -> Quadtree {
        // Level by level from the root: the squares in use, with their quarters as places in the next list.
        let mut squares = vec![root.index];
        let mut lists: Vec<Vec<Quarters>> = Vec::new();
        for level in (LEAF_LEVEL + 1..=root.level).rev() {
            let (mut below, mut places) = (Vec::new(), FxHashMap::default());
            let mut place = |quarter: u32| {
                *places.entry(quarter).or_insert_with(|| {
                    below.push(quarter);
                    below.len() as u32 - 1
                })
            };
            lists.push(squares.iter().map(|&node| self.quarters(level, node).map(&mut place)).collect());
            squares = below;
        }
        let mut builder = TreeBuilder::new(self.planes);
        let mut indices: Vec<_> =
            squares.into_iter().map(|leaf| builder.distinct_leaf(&self.tree_leaf(leaf)[..self.planes])).collect();
        for (level, list) in (LEAF_LEVEL + 1..).zip(lists.into_iter().rev()) {
            let add = |places: Quarters| builder.distinct_node(level, places.map(|place| indices[place as usize]));
            indices = list.into_iter().map(add).collect();
        }
        builder.finish(root.level, indices[0])
    }
}
