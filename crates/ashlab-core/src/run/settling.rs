//! The runs that cannot be taken on until they settle.

use crate::analysis::{Identity, Kind};
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::number::with_commas;

/// A pattern has exploded if it has so many times its first cells, and so many more.
const TIMES_AS_MANY: u64 = 4;
const NEW_CELLS: u64 = 50_000;

/// What fills an area has four times the cells after twice the time, and a gun only twice.
const GROWTH_IN_TWICE_THE_TIME: u64 = 3;

/// Its work grows as the cube of its length, so a run may go only so many times as far as it has been followed.
const REACH: u64 = 4;

pub(crate) fn check_grid_settles(grid: &Grid) -> Result<()> {
    if grid.size().is_some() || *grid == Grid::PLANE {
        return Ok(());
    }
    Err(Error::unsupported("running until settled needs the plane, or a grid that is bounded both ways"))
}

/// Refuses to wait so many generations for a pattern that fills the plane with chaos. Regular growth is left to HashLife.
pub(crate) fn check_not_explosive(identity: &Identity, generations: u64) -> Result<()> {
    let (populations, looked) = (&identity.populations, identity.looked);
    let [first, middle, last] = [0, looked / 2, looked].map(|age| populations.get(age as usize).copied().unwrap_or(0));
    let has_exploded = last > TIMES_AS_MANY * first + NEW_CELLS && last > GROWTH_IN_TWICE_THE_TIME * middle;
    if identity.kind != Kind::Unknown || !has_exploded || generations <= REACH * looked {
        return Ok(());
    }
    let [first, last, looked] = [first, last, looked].map(with_commas);
    Err(Error::unsupported(format!(
        "{} is explosive, so this run will not settle: it grew from {first} cells to {last} in {looked} generations",
        identity.rule
    ))
    .help("give it edges, as in --grid torus:256x256, or a length, as in -g 1000"))
}
