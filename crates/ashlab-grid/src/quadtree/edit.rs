//! Combines, crops and recolours quadtrees. Results are memoised, so each distinct square is processed once.

use ashlab_base::{Budget, Error, Result};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::{LEAF_LEVEL, LEAF_SIDE, Leaf, Quadtree, Quarters, TreeBuilder, leaf_row};
use crate::sparse_rows::recoloured_word;
use crate::{Blend, MAX_PLANES, Region, live_cells};

/// These operations are recursive, so the stack limits their depth.
const MAX_DEPTH: usize = 400;

/// What a square takes in the new tree and in the tables beside it.
const BYTES_PER_SQUARE: u128 = 256;

/// The edges of a rectangle within a square: left, top, right and bottom.
type Edges = [BigInt; 4];

struct Editor<Key> {
    builder: TreeBuilder,
    known: FxHashMap<(usize, Key), u32>,
    budget: Budget,
}

impl<Key: Eq + std::hash::Hash> Editor<Key> {
    fn new(planes: usize, level: usize, budget: Budget) -> Result<Self> {
        if level > MAX_DEPTH {
            return Err(Error::limit(format!("a pattern that reaches beyond 2^{MAX_DEPTH} cannot be edited")));
        }
        Ok(Self { builder: TreeBuilder::new(planes), known: FxHashMap::default(), budget })
    }

    fn memoised(&mut self, key: (usize, Key), make: impl FnOnce(&mut Self) -> Result<u32>) -> Result<u32> {
        if let Some(&square) = self.known.get(&key) {
            return Ok(square);
        }
        self.budget.check_pattern(self.known.len() as u128 * BYTES_PER_SQUARE)?;
        make(self).inspect(|&square| _ = self.known.insert(key, square))
    }

    fn leaf(&mut self, planes: usize, bits: impl Fn(usize, usize) -> u64) -> u32 {
        let leaf: [Leaf; MAX_PLANES] = std::array::from_fn(|plane| std::array::from_fn(|y| bits(plane, y) as u16));
        self.builder.leaf(&leaf[..planes])
    }

    fn node(&mut self, level: usize, mut quarter: impl FnMut(&mut Self, usize) -> Result<u32>) -> Result<u32> {
        let quarters = [quarter(self, 0)?, quarter(self, 1)?, quarter(self, 2)?, quarter(self, 3)?];
        Ok(self.builder.node(level, quarters))
    }
}

impl Editor<[u32; 2]> {
    fn blend(&mut self, trees: [&Quadtree; 2], blend: Blend, level: usize, squares: [u32; 2]) -> Result<u32> {
        if squares[0] == 0 && (squares[1] == 0 || blend != Blend::Over) {
            return Ok(0);
        }
        self.memoised((level, squares), |editor| {
            if level > LEAF_LEVEL {
                let quarters = [0, 1].map(|tree| trees[tree].nodes(level)[squares[tree] as usize]);
                let pair_at = |place: usize| quarters.map(|all| all[place]);
                return editor.node(level, |editor, place| editor.blend(trees, blend, level - 1, pair_at(place)));
            }
            Ok(editor.leaf(trees[0].planes, |plane, y| {
                let [own, other] = [0, 1].map(|tree| leaf_row(trees[tree].leaf(squares[tree]), y));
                blend.bits(own[plane], other[plane], live_cells(&other))
            }))
        })
    }
}

impl Editor<(u32, Edges)> {
    fn cut(&mut self, tree: &Quadtree, inside: bool, level: usize, square: u32, edges: Edges) -> Result<u32> {
        let side = BigInt::from(1) << level;
        let edges = edges.map(|edge| edge.clamp(BigInt::ZERO, side.clone()));
        let misses = edges[0] >= edges[2] || edges[1] >= edges[3];
        let covers = edges == [BigInt::ZERO, BigInt::ZERO, side.clone(), side.clone()];
        if square == 0 || if inside { misses } else { covers } {
            return Ok(0);
        }
        let edges = if misses { Edges::default() } else { edges };
        self.memoised((level, (square, edges.clone())), |editor| {
            if level > LEAF_LEVEL {
                return editor.node(level, |editor, place| {
                    let within = std::array::from_fn(|edge| &edges[edge] - (&side >> 1) * (place >> (edge % 2) & 1));
                    editor.cut(tree, inside, level - 1, tree.nodes(level)[square as usize][place], within)
                });
            }
            let [left, top, right, bottom] = edges.map(|edge| usize::try_from(edge).unwrap_or(LEAF_SIDE));
            Ok(editor.leaf(tree.planes, |plane, y| {
                let within: u64 = if (top..bottom).contains(&y) { (1 << right) - (1 << left) } else { 0 };
                leaf_row(tree.leaf(square), y)[plane] & if inside { within } else { !within }
            }))
        })
    }
}

impl Quadtree {
    /// The same cells under a root of at least this level.
    fn grown(&self, level: usize) -> Self {
        let mut tree = self.clone();
        while tree.level() < level {
            let (inner, top) = (tree.nodes(tree.level())[tree.root as usize], tree.levels.len() - 1);
            let outer: Quarters = std::array::from_fn(|place| {
                if inner[place] == 0 {
                    return 0;
                }
                tree.levels[top].push(std::array::from_fn(|part| if part == 3 - place { inner[place] } else { 0 }));
                tree.levels[top].len() as u32 - 1
            });
            tree.root = (outer != [0; 4]).into();
            tree.levels.push([[0; 4], outer][..=tree.root as usize].to_vec());
        }
        tree
    }

    pub(crate) fn blended(&self, other: &Self, blend: Blend, budget: Budget) -> Result<Self> {
        let level = self.level().max(other.level());
        let mut editor = Editor::new(self.planes, level, budget)?;
        let trees = [self, other].map(|tree| tree.grown(level));
        let root = editor.blend(trees.each_ref(), blend, level, trees.each_ref().map(|tree| tree.root))?;
        Ok(editor.builder.finish(level, root))
    }

    /// The cells inside `region`, or else those outside it.
    pub fn cut(&self, region: &Region, inside: bool, budget: Budget) -> Result<Self> {
        let (mut editor, [x, y]) = (Editor::new(self.planes, self.level(), budget)?, self.corner());
        let edges = [&region.x - &x, &region.y - &y, region.right() - &x, region.bottom() - &y];
        let root = editor.cut(self, inside, self.level(), self.root, edges)?;
        Ok(editor.builder.finish(self.level(), root))
    }

    /// The same squares in `planes` bit planes, with each live state mapped through `change`.
    pub(crate) fn recoloured(&self, planes: usize, change: impl Fn(u8) -> u8) -> Self {
        let recolour = |leaf: &[Leaf]| {
            let mut changed = vec![Leaf::default(); planes];
            for y in 0..LEAF_SIDE {
                let word = recoloured_word(&leaf_row(leaf, y), planes, &change);
                changed.iter_mut().zip(word).for_each(|(rows, bits)| rows[y] = bits as u16);
            }
            changed
        };
        // A square may become empty, and must then have the index 0.
        let mut builder = TreeBuilder::new(planes);
        let mut indices: Vec<_> = self.leaves().map(|leaf| builder.leaf(&recolour(leaf))).collect();
        for (level, nodes) in (LEAF_LEVEL + 1..).zip(&self.levels) {
            let renumbered = |quarters: &Quarters| builder.node(level, quarters.map(|index| indices[index as usize]));
            indices = nodes.iter().map(renumbered).collect();
        }
        builder.finish(self.level(), indices[self.root as usize])
    }
}
