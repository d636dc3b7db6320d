//! The runs that cannot be taken on until they settle.

use ashlab_base::{Control, Error, Result, with_commas};
use ashlab_format::Pattern;
use ashlab_grid::Grid;

use crate::{Identity, Inquiry, Kind};

/// A pattern has exploded if it has so many times its first cells, and so many more. A short look asks for more, since
/// the growth of a large pattern may yet prove regular.
const TIMES_AFTER_A_SHORT_LOOK: u64 = 100;
const TIMES_AFTER_A_FULL_LOOK: u64 = 4;
const NEW_CELLS: u64 = 50_000;

/// What fills an area has four times the cells after twice the time, and a gun only twice.
const GROWTH_IN_TWICE_THE_TIME: u64 = 3;

/// Its work grows as the cube of its length, so a run may go only so many times as far as it has been followed.
const REACH: u64 = 4;

/// A full look has twenty times the work, and so follows an explosion about so many times as far.
const SHORT_LOOKS_IN_A_FULL_ONE: u64 = 3;

pub fn check_grid_settles(grid: &Grid) -> Result<()> {
    if grid.size().is_some() || *grid == Grid::PLANE {
        return Ok(());
    }
    Err(Error::unsupported("running until settled needs the plane, or a grid that is bounded both ways"))
}

/// What becomes of a start on the plane. It refuses to wait so many generations for one that fills the plane with chaos.
/// Regular growth is left to HashLife.
pub fn foresee(inquiry: &Inquiry, start: &Pattern, generations: u64, control: &Control) -> Result<Identity> {
    let glimpse = inquiry.clone().hasty().identify(start, control)?;
    if glimpse.settling().is_some() || glimpse.looked >= inquiry.budget || control.is_cancelled() {
        return Ok(glimpse);
    }
    check_not_explosive(&glimpse, TIMES_AFTER_A_SHORT_LOOK, generations / SHORT_LOOKS_IN_A_FULL_ONE)?;
    let identity = inquiry.identify(start, control)?;
    if !control.is_cancelled() {
        check_not_explosive(&identity, TIMES_AFTER_A_FULL_LOOK, generations)?;
    }
    Ok(identity)
}

fn check_not_explosive(identity: &Identity, times: u64, generations: u64) -> Result<()> {
    let (populations, looked) = (&identity.populations, identity.looked);
    let [first, middle, last] = [0, looked / 2, looked].map(|age| populations.get(age as usize).copied().unwrap_or(0));
    let has_exploded = last > times * first + NEW_CELLS && last > GROWTH_IN_TWICE_THE_TIME * middle;
    if identity.kind != Kind::Unknown || !has_exploded || generations <= REACH * looked {
        return Ok(());
    }
    let [first, last, looked] = [first, last, looked].map(with_commas);
    Err(Error::unsupported(format!(
        "{} is explosive, so this run will not settle: it grew from {first} cells to {last} in {looked} generations",
        identity.rule
    ))
    .suggest_value("grid", "torus:256x256", "gives it edges")
    .suggest_value("generations", 1000, "gives it a length"))
}
