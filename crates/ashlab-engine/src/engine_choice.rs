//! Which engine runs a universe, and why.

use std::str::FromStr;

use ashlab_base::{Error, Result, quoted};
use ashlab_grid::Grid;
use ashlab_rule::Rule;
use strum::{Display, IntoStaticStr, VariantArray};

use crate::kernel::Kernel;

/// An engine. All give the same cells; they differ in what they can run, and how fast.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_engine::*}; }
/// assert_eq!("tiles".parse::<ashlab_core::EngineKind>()?.to_string(), "tiles");
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum EngineKind {
    /// Whichever suits the rule, the grid and the pattern.
    #[default]
    Auto,
    /// A byte for each cell, for models, graphs, more dimensions and every update order. The grid must be bounded.
    General,
    /// Bit planes, for grids with edges and for rules of long range.
    Dense,
    /// Small tiles of which only the changing ones are visited, for the plane.
    Tiles,
    /// A quadtree that remembers the future of each square, for regular patterns on the plane and far generations.
    HashLife,
}

#[doc(hidden)]
impl EngineKind {
    /// Those that it is parsed from.
    pub fn names() -> [&'static str; 5] {
        std::array::from_fn(|kind| Self::VARIANTS[kind].into())
    }
}

/// An engine, and words that complete "because".
pub struct Choice {
    pub kind: EngineKind,
    pub reason: &'static str,
}

impl Choice {
    pub fn new(kind: EngineKind, reason: &'static str) -> Self {
        Self { kind, reason }
    }
}

/// Why only the general engine can run the rule, if that is so.
pub(crate) fn needs_general_engine(rule: &Rule) -> Option<&'static str> {
    let in_update_order = (!rule.order().is_simultaneous()).then_some("cells see each other's new states");
    rule.model().map(|_| "it runs as a model").or(in_update_order)
}

/// Where two engines can run the rule and none is wanted, the choice is `Auto`, which switches between them.
pub(crate) fn choose(wanted: EngineKind, rule: &Rule, kernel: &Kernel, grid: &Grid) -> Result<Choice> {
    use EngineKind::{Auto, Dense, General, HashLife, Tiles};
    let (best, obstacle) = match (grid.size(), rule.is_deterministic()) {
        (None, _) if wanted == General || needs_general_engine(rule).is_some() => {
            let because = needs_general_engine(rule).unwrap_or("the general engine was asked for");
            let error = Error::unsupported(format!("{rule} needs a bounded grid, because {because}"));
            return Err(error.suggest_value("grid", "torus:256x256", "gives it one"));
        }
        (Some(_), _) if let Some(reason) = needs_general_engine(rule) => (General, reason),
        (Some(_), _) if wanted == General => (General, ""),
        (Some(_), _) => (Dense, "the grid is bounded"),
        (None, _) if *grid != Grid::PLANE => (Dense, "the grid is bounded one way"),
        (None, _) if let Some(reason) = kernel.needs_strips() => (Dense, reason),
        (None, false) if wanted != Dense => (Tiles, "the rule draws random numbers, so no future can be reused"),
        (None, _) if matches!(wanted, Tiles | HashLife) => (wanted, ""),
        (None, _) => (Auto, "the grid is unbounded"),
    };
    if wanted == Auto {
        Ok(Choice::new(best, obstacle))
    } else if wanted == best {
        Ok(Choice::new(best, "it was asked for"))
    } else {
        Err(Error::unsupported(format!("the {wanted} engine cannot run {rule} on {grid}, because {obstacle}"))
            .suggest_unset("engine"))
    }
}

impl FromStr for EngineKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::VARIANTS.iter().copied().find(|kind| kind.to_string().eq_ignore_ascii_case(text));
        let help = format!("the choices are {}", Self::names().join(", "));
        found.ok_or_else(|| Error::input(format!("this version has no engine {}", quoted(text))).help(help))
    }
}
