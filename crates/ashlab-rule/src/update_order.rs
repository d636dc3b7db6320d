//! The order in which cells are updated.

use std::str::FromStr;

use ashlab_base::{Error, Result, bail, quoted};

/// Which cells update together, and which see each other's new states.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_rule::*}; }
/// use ashlab_core::UpdateOrder;
///
/// assert_eq!("alpha:0.5".parse::<UpdateOrder>()?, UpdateOrder::Alpha(0.5));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum UpdateOrder {
    /// All at once.
    #[default]
    Sync,
    /// All at once, but each only with this probability.
    #[strum(to_string = "alpha:{0}")]
    Alpha(f64),
    /// One at a time, each once a generation, in a fresh order.
    Random,
    /// One at a time, drawn with replacement, as many times as there are cells.
    Poisson,
    /// One at a time, in reading order.
    Sweep,
    /// Those whose coordinates have an even sum together, and then the others.
    Checkerboard,
    /// Squares of this side in reading order, each all at once.
    #[strum(to_string = "blocks:{0}")]
    Blocks(u32),
}

#[doc(hidden)]
impl UpdateOrder {
    /// Whether it takes one cell at a time.
    pub fn is_sequential(self) -> bool {
        matches!(self, Self::Random | Self::Poisson | Self::Sweep)
    }

    pub fn is_random(self) -> bool {
        matches!(self, Self::Alpha(_) | Self::Random | Self::Poisson)
    }

    /// Whether every cell sees only the generation before.
    pub fn is_simultaneous(self) -> bool {
        matches!(self, Self::Sync | Self::Alpha(_))
    }

    /// Validates the order's number. `alpha:1` becomes `sync`.
    pub fn checked(self) -> Result<Self> {
        match self {
            Self::Alpha(1.0) => Ok(Self::Sync),
            Self::Alpha(alpha) if !(0.0..1.0).contains(&alpha) => bail!("alpha takes a probability from 0 to 1"),
            Self::Blocks(0) => bail!("blocks must have a side of at least 1"),
            _ => Ok(self),
        }
    }
}

impl FromStr for UpdateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        let plain = [Self::Sync, Self::Random, Self::Poisson, Self::Sweep, Self::Checkerboard];
        let order = match lower.split_once(':') {
            Some(("alpha", probability)) => probability.trim().parse().ok().map(Self::Alpha),
            Some(("blocks", side)) => side.trim().parse().ok().map(Self::Blocks),
            _ => plain.into_iter().find(|order| order.to_string() == lower),
        };
        order.map(Self::checked).unwrap_or_else(|| {
            Err(Error::input(format!("{} is not an update order", quoted(text)))
                .help("the orders are sync, alpha:P, random, poisson, sweep, checkerboard and blocks:N"))
        })
    }
}
