//! Cells at rest, with everything that a file says about them.

use num_bigint::BigUint;

use crate::grid::{Body, Grid, Region};
use crate::rule::Rule;

/// An immutable set of cells, with its rule, grid, generation and comments.
///
/// ```
/// let glider = ashlab_core::Pattern::parse("#N Glider\nx = 3, y = 3\nbo$2bo$3o!")?;
/// assert_eq!(glider.population(), 5u8.into());
/// assert_eq!(glider.name(), Some("Glider"));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pattern {
    /// They lie inside the grid, in the rule's states and number of planes.
    pub(crate) body: Body,
    pub(crate) label: Label,
}

/// All that is known of a pattern beside its cells.
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    pub(crate) rule: Rule,
    pub(crate) grid: Grid,
    pub(crate) generation: BigUint,
    pub(crate) notes: Notes,
}

/// Words for people. None holds a line break or another control character.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    pub(crate) name: Option<String>,
    pub(crate) author: Option<String>,
    pub(crate) comments: Vec<String>,
    /// How much of a file was read as notes.
    pub(crate) bytes: usize,
    /// Where reading the file may not have given what its author meant.
    pub(crate) warnings: Vec<String>,
}

impl Pattern {
    /// The rule that the pattern runs in.
    pub fn rule(&self) -> &Rule {
        &self.label.rule
    }

    /// The grid that the pattern lies on.
    pub fn grid(&self) -> Grid {
        self.label.grid
    }

    /// The generation that the pattern is at.
    pub fn generation(&self) -> &BigUint {
        &self.label.generation
    }

    /// The name that its file gave it.
    pub fn name(&self) -> Option<&str> {
        self.label.notes.name.as_deref()
    }

    /// Sentences for people, on where reading the file may not have given what its author meant.
    pub fn warnings(&self) -> &[String] {
        &self.label.notes.warnings
    }

    /// The number of cells that are not in state 0.
    pub fn population(&self) -> BigUint {
        self.body.counts(self.rule().states()).into_iter().sum()
    }

    /// The smallest rectangle around the live cells, if there are any.
    pub fn bounds(&self) -> Option<Region> {
        self.body.bounds()
    }
}
