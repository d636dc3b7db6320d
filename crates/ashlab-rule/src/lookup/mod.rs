//! Rules that give any next state for each 3×3 block: the tables and trees of Golly's rule files.
//!
//! A block is nine states in reading order, so place 4 is the cell itself.

mod from_function;
mod symmetry;
mod transitions;

use itertools::Itertools;
pub(crate) use symmetry::Symmetry;
pub(crate) use transitions::{Matcher, StateSet, Transitions};

use crate::MOORE;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    Tree(Tree),
    Table(Matcher),
}

/// A decision diagram, with a level for each cell of the neighbourhood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub states: usize,
    /// The place in the block that each level tests, from the root down.
    pub places: Vec<usize>,
    /// For each node, an entry for each state: an earlier node or, at the last level, the next state. The root is last.
    pub entries: Vec<u32>,
}

impl Tree {
    pub fn root(&self) -> u32 {
        (self.entries.len() / self.states - 1) as u32
    }

    pub fn node(&self, node: u32) -> &[u32] {
        &self.entries[node as usize * self.states..][..self.states]
    }
}

impl Lookup {
    pub fn states(&self) -> usize {
        match self {
            Self::Tree(tree) => tree.states,
            Self::Table(matcher) => matcher.states,
        }
    }

    /// The places in the block that are looked at.
    pub fn places(&self) -> &[usize] {
        match self {
            Self::Tree(tree) => &tree.places,
            Self::Table(matcher) => &matcher.places,
        }
    }

    /// The neighbours that it may depend on, as bits of a block. A tree tests all eight even for hexagons.
    pub fn neighbours(&self) -> u16 {
        let bit = |place: usize| 256 >> place & MOORE;
        let Self::Tree(tree) = self else { return self.places().iter().map(|&place| bit(place)).sum() };
        let (mut nodes, mut neighbours) = (vec![tree.root()], 0);
        for &place in &tree.places {
            if nodes.iter().any(|&node| tree.node(node).windows(2).any(|pair| pair[0] != pair[1])) {
                neighbours |= bit(place);
            }
            nodes = nodes.iter().flat_map(|&node| tree.node(node)).copied().sorted_unstable().dedup().collect();
        }
        neighbours
    }

    pub fn next(&self, block: [u8; 9]) -> u8 {
        match self {
            Self::Tree(tree) => {
                tree.places.iter().fold(tree.root(), |node, &place| tree.node(node)[usize::from(block[place])]) as u8
            }
            Self::Table(matcher) => matcher.next(block),
        }
    }

    /// Its whole content, for hashing.
    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        let (entries, bits, outputs): (&[u32], &[u64], &[u8]) = match self {
            Self::Tree(tree) => (&tree.entries, &[], &[]),
            Self::Table(matcher) => (&[], &matcher.accepted, &matcher.outputs),
        };
        let head = [self.states()].into_iter().chain(self.places().iter().copied()).map(|number| number as u64);
        let rest = entries.iter().map(|&entry| entry.into()).chain(outputs.iter().map(|&output| output.into()));
        head.chain(rest).chain(bits.iter().copied())
    }
}
