//! Conversion between a stored [`Quadtree`] and HashLife's node store.

use ashlab_grid::{LEAF_LEVEL, Leaf, Quadtree, Quarters, TreeBuilder};
use rustc_hash::FxHashMap;

use super::Square;
use super::hash_table::Full;
use super::store::{Store, hash_leaf, hash_node};

impl Store {
    /// Adds the squares of `tree`, and returns its root.
    pub(super) fn import(&mut self, tree: &Quadtree) -> Result<Square, Full> {
        self.reserve(LEAF_LEVEL, tree.leaves().len())?;
        let mut spare = 0..0;
        let add = |leaf: &[Leaf]| {
            let hash = hash_leaf(leaf.iter().map(|&plane| bytemuck::cast(plane)));
            self.levels[LEAF_LEVEL].add_leaf::<false>(leaf, hash, &mut spare)
        };
        let mut indices = tree.leaves().map(add).collect::<Result<Vec<_>, _>>()?;
        for level in LEAF_LEVEL + 1..=tree.level() {
            self.reserve(level, tree.nodes(level).len())?;
            spare = 0..0;
            let add = |quarters: &Quarters| {
                let quarters = quarters.map(|quarter| indices[quarter as usize]);
                self.levels[level].add_node::<false>(quarters, hash_node(quarters), &mut spare)
            };
            indices = tree.nodes(level).iter().map(add).collect::<Result<_, _>>()?;
        }
        Ok(Square { level: tree.level(), index: indices[tree.root() as usize] })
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
            squares.into_iter().map(|leaf| builder.distinct_leaf(&self.leaf(leaf)[..self.planes])).collect();
        for (level, list) in (LEAF_LEVEL + 1..).zip(lists.into_iter().rev()) {
            let add = |places: Quarters| builder.distinct_node(level, places.map(|place| indices[place as usize]));
            indices = list.into_iter().map(add).collect();
        }
        builder.finish(root.level, indices[0])
    }
}
