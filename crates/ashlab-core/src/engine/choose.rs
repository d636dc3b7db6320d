//! Which engine runs a universe, and why.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, quoted};
use crate::grid::Grid;

/// An engine. All give the same cells; they differ in what they can run, and how fast.
///
/// ```
/// assert_eq!("tiles".parse::<ashlab_core::EngineKind>()?.to_string(), "tiles");
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineKind {
    /// Whichever suits the rule, the grid and the pattern.
    #[default]
    Auto,
    /// Bit planes, for bounded grids.
    Dense,
    /// Small tiles of which only the changing ones are visited, for the plane.
    Tiles,
}

impl EngineKind {
    const NAMES: [(Self, &str); 3] = [(Self::Auto, "auto"), (Self::Dense, "dense"), (Self::Tiles, "tiles")];
}

pub(crate) struct Choice {
    pub(crate) kind: EngineKind,
    pub(crate) reason: String,
}

pub(crate) fn choose(wanted: EngineKind, grid: Grid) -> Result<Choice> {
    let (kind, reason) = match grid.size() {
        Some(_) => (EngineKind::Dense, "the grid is bounded"),
        None => (EngineKind::Tiles, "the grid is unbounded"),
    };
    if wanted != EngineKind::Auto && wanted != kind {
        return Err(Error::unsupported(format!("the {wanted} engine cannot run on {grid}, because {reason}"))
            .help(format!("leave out --engine, or use --engine {kind}")));
    }
    Ok(Choice { kind, reason: reason.into() })
}

impl FromStr for EngineKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = Self::NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text)).map(|(kind, _)| *kind);
        found.ok_or_else(|| {
            let names = Self::NAMES.map(|(_, name)| name).join(", ");
            Error::input(format!("there is no engine {}", quoted(text))).help(format!("the choices are {names}"))
        })
    }
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES.iter().find(|(kind, _)| kind == self).map_or("", |(_, name)| name))
    }
}
