//! Predicts when a run on the plane settles, and rejects a run that never will.

use ashlab_base::{Control, Error, Result, with_commas};
use ashlab_format::Pattern;
use ashlab_grid::Grid;

use crate::{Identity, Inquiry, Kind};

/// A pattern has exploded if it has this many times its first cells, and this many more. The quick check has the higher
/// factor, since the growth of a large pattern may still turn out regular.
const QUICK_GROWTH_FACTOR: u64 = 100;
const FULL_GROWTH_FACTOR: u64 = 4;
const NEW_CELLS: u64 = 50_000;

/// What fills an area has four times the cells after twice the time, and a gun only twice.
const MIN_DOUBLING_FACTOR: u64 = 3;

/// The work of an explosion grows as the cube of its length, so a run may be only this many times as long as the check.
const REACH: u64 = 4;

/// A full check has twenty times the work limit, and so follows an explosion about this many times as far.
const FULL_CHECK_REACH: u64 = 3;

pub fn check_grid_settles(grid: &Grid) -> Result<()> {
    if grid.size().is_some() || *grid == Grid::PLANE {
        return Ok(());
    }
    Err(Error::unsupported("running until settled needs the plane, or a grid that is bounded both ways"))
}

/// Identifies a start on the plane. It fails if that fills the plane with chaos long before `generations`. Regular
/// growth is accepted, since HashLife can run it.
pub fn predict_settling(inquiry: &Inquiry, start: &Pattern, generations: u64, control: &Control) -> Result<Identity> {
    let quick = inquiry.clone().quick().identify(start, control)?;
    if quick.settling().is_some() || quick.looked >= inquiry.budget || control.is_cancelled() {
        return Ok(quick);
    }
    check_not_explosive(&quick, QUICK_GROWTH_FACTOR, generations / FULL_CHECK_REACH)?;
    let identity = inquiry.identify(start, control)?;
    if !control.is_cancelled() {
        check_not_explosive(&identity, FULL_GROWTH_FACTOR, generations)?;
    }
    Ok(identity)
}

fn check_not_explosive(identity: &Identity, times: u64, generations: u64) -> Result<()> {
    let (populations, looked) = (&identity.populations, identity.looked);
    let [first, middle, last] = [0, looked / 2, looked].map(|age| populations.get(age as usize).copied().unwrap_or(0));
    let has_exploded = last > times * first + NEW_CELLS && last > MIN_DOUBLING_FACTOR * middle;
    if identity.kind != Kind::Unknown || !has_exploded || generations <= REACH * looked {
        return Ok(());
    }
    let [first, last, looked] = [first, last, looked].map(with_commas);
    let growth = format!("it grew from {first} cells to {last} in {looked} generations");
    Err(Error::unsupported(format!("{} is explosive, so this run will not settle: {growth}", identity.rule))
        .suggest_value("grid", "torus:256x256", "gives it edges")
        .suggest_value("generations", 1000, "gives it a length"))
}
