//! Rules: what users type, lowered to one [`Rule`]. Beyond this module nothing knows which notation was used.

mod isotropic;
mod notation;
mod table;

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};
pub(crate) use table::{Table, Test};

/// How cells change from one generation to the next. It displays in canonical form.
///
/// ```
/// let rule: ashlab_core::Rule = "23/36".parse()?;
/// assert_eq!(rule.to_string(), "B36/S23");
/// assert_eq!(rule, "HighLife".parse()?);
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    update: Update,
    canonical: String,
}

/// A local update over the 3×3 neighbourhood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Update {
    /// Bit `n` of each mask says what happens with `n` live neighbours.
    Totalistic { birth: u16, survival: u16 },
    /// Two states, where the arrangement of the neighbours matters too.
    Table(Table),
    /// Levene and Roussos's two-player Life.
    TwoPlayer,
}

impl Update {
    pub(crate) const LIFE: Self = Self::Totalistic { birth: 0b1000, survival: 0b1100 };
}

impl Default for Rule {
    /// Conway's Life, B3/S23.
    fn default() -> Self {
        Self { update: Update::LIFE, canonical: "B3/S23".into() }
    }
}

impl Rule {
    /// The names of states 1 and up. State 0 is empty.
    pub fn state_names(&self) -> Vec<String> {
        match self.update {
            Update::Totalistic { .. } | Update::Table(_) => vec!["alive".into()],
            Update::TwoPlayer => vec!["white".into(), "black".into()],
        }
    }

    /// Whether the same start always gives the same result, whatever the seed.
    pub fn is_deterministic(&self) -> bool {
        self.update != Update::TwoPlayer
    }

    /// The number of states, the empty one included.
    pub(crate) fn states(&self) -> usize {
        match self.update {
            Update::Totalistic { .. } | Update::Table(_) => 2,
            Update::TwoPlayer => 3,
        }
    }

    /// The number of bit planes that hold a state.
    pub(crate) fn planes(&self) -> usize {
        self.states().next_power_of_two().ilog2() as usize
    }

    pub(crate) fn update(&self) -> Update {
        self.update
    }
}

/// The parts of a Golly rule before and after its colon.
pub(crate) fn split_suffix(text: &str) -> (&str, Option<&str>) {
    text.split_once(':').map_or((text, None), |(rule, suffix)| (rule, Some(suffix)))
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        notation::parse(text.trim())
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.canonical)
    }
}
