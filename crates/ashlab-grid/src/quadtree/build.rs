//! Builds quadtrees with hash-consing, square by square or from rows of cells.

use std::hash::BuildHasher;

use ashlab_base::{Budget, Result, ensure};
use hashbrown::HashTable;
use num_bigint::BigInt;
use num_integer::Integer;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{CENTRE, LEAF_LEVEL, LEAF_SIDE, Leaf, Quadtree, Quarters};
use crate::{Cells, MAX_PLANES};

/// Gives equal squares the same index. Quarters are added before the nodes that they make.
pub struct TreeBuilder {
    tree: Quadtree,
    known_leaves: HashTable<u32>,
    known_nodes: FxHashMap<(u16, Quarters), u32>,
}

impl TreeBuilder {
    pub fn new(planes: usize) -> Self {
        let tree = Quadtree { planes, leaves: vec![Leaf::default(); planes], levels: Vec::new(), root: 0 };
        Self { tree, known_leaves: HashTable::new(), known_nodes: FxHashMap::default() }
    }

    #[inline]
    pub fn leaf(&mut self, planes: &[Leaf]) -> u32 {
        let hash = |planes: &[Leaf]| FxBuildHasher.hash_one(planes.as_flattened());
        let known = self.known_leaves.find(hash(planes), |&leaf| self.tree.leaf(leaf) == planes);
        known.copied().unwrap_or_else(|| {
            let leaf = self.distinct_leaf(planes);
            *self.known_leaves.insert_unique(hash(planes), leaf, |&leaf| hash(self.tree.leaf(leaf))).get()
        })
    }

    #[inline]
    pub fn node(&mut self, level: usize, quarters: Quarters) -> u32 {
        self.known_nodes.get(&(level as u16, quarters)).copied().unwrap_or_else(|| {
            let node = self.distinct_node(level, quarters);
            self.known_nodes.insert((level as u16, quarters), node);
            node
        })
    }

    /// Adds a leaf without looking for a duplicate.
    #[inline]
    pub fn distinct_leaf(&mut self, planes: &[Leaf]) -> u32 {
        if planes.iter().all(|plane| *plane == Leaf::default()) {
            return 0;
        }
        self.tree.leaves.extend_from_slice(planes);
        self.tree.leaves().len() as u32 - 1
    }

    /// Adds a node without looking for a duplicate.
    #[inline]
    pub fn distinct_node(&mut self, level: usize, quarters: Quarters) -> u32 {
        if quarters == [0; 4] {
            return 0;
        }
        self.grow_to(level);
        let nodes = &mut self.tree.levels[level - LEAF_LEVEL - 1];
        nodes.push(quarters);
        nodes.len() as u32 - 1
    }

    #[inline]
    fn grow_to(&mut self, level: usize) {
        while self.tree.level() < level {
            self.tree.levels.push(vec![[0; 4]]);
        }
    }

    /// The tree whose root is a node of `level`.
    pub fn finish(mut self, level: usize, root: u32) -> Quadtree {
        self.grow_to(level);
        self.tree.levels.truncate(level - LEAF_LEVEL);
        Quadtree { root, ..self.tree }
    }
}

/// A square at (y, x), counted in squares of its own size.
type Placed = (i64, i64, u32);

impl Quadtree {
    /// The tree of `cells` moved by `offset`.
    pub(crate) fn from_cells(cells: &Cells, planes: usize, offset: [BigInt; 2], budget: Budget) -> Result<Self> {
        let mut builder = TreeBuilder::new(planes);
        // A square's true place is its own plus `base`. Only that needs large integers, however far out the cells lie.
        let [x, y] = [0, 1].map(|axis| (&offset[axis] - CENTRE[axis]).div_mod_floor(&LEAF_SIDE.into()));
        let mut squares =
            leaves_of(cells, [x.1, y.1].map(|rest| i64::try_from(rest).unwrap_or(0)), &mut builder, budget)?;
        let mut base = [x.0, y.0];
        let mut level = LEAF_LEVEL;
        loop {
            level += 1;
            if let Some(quarters) = around_centre(&squares, &base) {
                let root = builder.node(level, quarters);
                return Ok(builder.finish(level, root));
            }
            let [odd_x, odd_y] = base.each_ref().map(|base| i64::from(base.is_odd()));
            let parent = |&(y, x, _): &Placed| ((y + odd_y) >> 1, (x + odd_x) >> 1);
            squares.sort_unstable_by_key(parent);
            let join = |siblings: &[Placed]| {
                let mut quarters = [0; 4];
                for &(y, x, square) in siblings {
                    quarters[(((y + odd_y) & 1) * 2 + ((x + odd_x) & 1)) as usize] = square;
                }
                (parent(&siblings[0]).0, parent(&siblings[0]).1, builder.node(level, quarters))
            };
            squares = squares.chunk_by(|a, b| parent(a) == parent(b)).map(join).collect();
            base = base.map(|base| base >> 1);
        }
    }
}

/// The squares as the quarters of a root, if they all touch the centre.
fn around_centre(squares: &[Placed], base: &[BigInt; 2]) -> Option<Quarters> {
    let half = |place: i64, base: &BigInt| usize::try_from(base + place + 1).ok().filter(|&half| half < 2);
    squares.iter().try_fold([0; 4], |mut quarters, &(y, x, square)| {
        quarters[2 * half(y, &base[1])? + half(x, &base[0])?] = square;
        Some(quarters)
    })
}

fn leaves_of(cells: &Cells, [dx, dy]: [i64; 2], builder: &mut TreeBuilder, budget: Budget) -> Result<Vec<Placed>> {
    const SIDE: i64 = LEAF_SIDE as i64;
    let mut placed = Vec::new();
    // The leaves of the sixteen rows being read, by column.
    let mut strip: FxHashMap<i64, [Leaf; MAX_PLANES]> = FxHashMap::default();
    let (mut strip_y, mut placed_count, mut fits) = (0, 0, true);
    let planes = builder.tree.planes;
    let mut flush = |strip: &mut FxHashMap<_, [Leaf; MAX_PLANES]>, y: i64| {
        placed.extend(strip.drain().map(|(x, leaf)| (y, x, builder.leaf(&leaf[..planes]))));
        strip.shrink_to(64);
        placed.len()
    };
    cells.for_each_word(|x, y, word| {
        // Both the map and the list double as they grow.
        let bytes = 3 * strip.len() * size_of::<[Leaf; MAX_PLANES]>() + 2 * placed_count * size_of::<Placed>();
        fits = fits && budget.allows(bytes as u128);
        if !fits {
            return;
        }
        let (x, y) = (x + dx, y + dy);
        if y.div_euclid(SIDE) != strip_y {
            placed_count = flush(&mut strip, std::mem::replace(&mut strip_y, y.div_euclid(SIDE)));
        }
        for step in 0..=64 / SIDE {
            let piece = |bits: u64| (u128::from(bits) << x.rem_euclid(SIDE) >> (step * SIDE)) as u16;
            for (plane, &bits) in word.iter().enumerate().filter(|(_, bits)| piece(**bits) != 0) {
                strip.entry(x.div_euclid(SIDE) + step).or_default()[plane][y.rem_euclid(SIDE) as usize] |= piece(bits);
            }
        }
    });
    ensure!(fits, budget.exceeded());
    flush(&mut strip, strip_y);
    Ok(placed)
}
