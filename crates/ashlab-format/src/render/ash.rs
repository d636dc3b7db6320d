//! Tells the ash of a pattern on the plane from the spaceships that have escaped it, so that a picture can leave out the
//! empty space between them.

use std::collections::HashMap;

use ashlab_base::{Budget, Control};
use ashlab_engine::kernel::{Kernel, SimdLevel};
use ashlab_engine::{Context, EngineKind, Workers};
use ashlab_grid::{Grid, Region};
use num_bigint::{BigInt, BigUint};

use crate::Pattern;

pub(crate) type Cell = ([i64; 2], u8);

/// A larger pattern is shown whole.
const MAX_CELLS: u32 = 50_000;

/// Cells in touching squares of this side belong to one cluster.
const SQUARE: i64 = 4;

/// The spaceships that arise by themselves are small, and have short periods.
const MAX_SHIP_CELLS: usize = 80;
const MAX_SHIP_PERIOD: u32 = 16;

/// Ships are left out only if that makes the picture's longer side this many times smaller.
const MIN_GAIN: u32 = 2;

pub struct Ash {
    /// The bounds of all but the escaping ships.
    pub region: Region,
    /// Whether the ships are few and far enough for a picture to be better without them, and are not a gun's stream.
    pub is_worth_framing: bool,
}

impl Ash {
    /// `None` if the pattern is too large, is not on the plane, or has nothing but ships.
    pub fn of(pattern: &Pattern) -> Option<Self> {
        if *pattern.grid() != Grid::PLANE || pattern.population() > MAX_CELLS.into() {
            return None;
        }
        let (cells, mut shifts) = (pattern.cells().ok()?, HashMap::new());
        let kernel = Kernel::new(pattern.rule(), pattern.grid(), 0, SimdLevel::Auto, Budget::default()).ok()?;
        let context =
            Context { kernel, workers: Workers::new(Some(std::num::NonZero::<usize>::MIN)), budget: Budget::default() };
        let (mut ships, mut rest) = (Vec::new(), Vec::new());
        for cluster in clusters(&cells) {
            let shift = shifts.entry(shape_of(&cluster)).or_insert_with_key(|shape| shift_of(pattern, &context, shape));
            match *shift {
                Some(shift) if shift != [0, 0] => ships.push((cluster, shift)),
                _ => rest.extend(cluster),
            }
        }
        let [min, max] = corners(&rest)?;
        let (mut kept, mut escaping) = (rest, Vec::new());
        for (ship, shift) in ships {
            let at = ship[0].0;
            let is_leaving =
                |axis: usize| (at[axis] < min[axis] && shift[axis] < 0) || (at[axis] > max[axis] && shift[axis] > 0);
            if is_leaving(0) || is_leaving(1) {
                escaping.push((at, shift));
            } else {
                kept.extend(ship);
            }
        }
        let [min, max] = corners(&kept)?;
        let [width, height] = [0, 1].map(|axis| BigUint::from(max[axis].abs_diff(min[axis])) + 1u8);
        let (region, whole) = (Region { x: min[0].into(), y: min[1].into(), width, height }, pattern.bounds()?);
        let is_far = (&region.width).max(&region.height) * MIN_GAIN <= whole.width.max(whole.height);
        Some(Self { region, is_worth_framing: is_far && 2 * kept.len() > cells.len() && !has_stream(&escaping) })
    }
}

/// Whether three ships follow each other on one path at equal distances. Each is given by a cell of it, and its shift.
fn has_stream(ships: &[([i64; 2], [i64; 2])]) -> bool {
    const TOLERANCE: i128 = 8;
    // A ship's place across its direction, and along it.
    let placed = |&(at, shift): &([i64; 2], [i64; 2])| {
        let ([x, y], [dx, dy]) = (at.map(i128::from), shift.map(|along| i128::from(along.signum())));
        (shift, x * dy - y * dx, x * dx + y * dy)
    };
    let ships: Vec<_> = ships.iter().map(placed).collect();
    ships.iter().any(|&(shift, lane, middle)| {
        let in_lane = ships.iter().filter(|other| other.0 == shift && (other.1 - lane).abs() <= TOLERANCE / 2);
        let gaps: Vec<_> = in_lane.map(|other| other.2 - middle).collect();
        let nearest = |sign: i128| gaps.iter().map(|gap| sign * gap).filter(|&gap| gap > 0).min();
        nearest(1).zip(nearest(-1)).is_some_and(|(ahead, behind)| (ahead - behind).abs() <= TOLERANCE)
    })
}

fn corners(cells: &[Cell]) -> Option<[[i64; 2]; 2]> {
    let along = |axis: usize| cells.iter().map(move |(position, _)| position[axis]);
    Some([[along(0).min()?, along(1).min()?], [along(0).max()?, along(1).max()?]])
}

fn clusters(cells: &[Cell]) -> Vec<Vec<Cell>> {
    let square_of = |cell: &Cell| cell.0.map(|along| along.div_euclid(SQUARE));
    let mut squares = HashMap::<_, Vec<_>>::new();
    cells.iter().for_each(|cell| squares.entry(square_of(cell)).or_default().push(*cell));
    let grown_from = |first: &Cell| {
        let (mut cluster, mut pending) = (Vec::new(), vec![square_of(first)]);
        while let Some([x, y]) = pending.pop() {
            if let Some(cells) = squares.remove(&[x, y]) {
                cluster.extend(cells);
                pending.extend((0..9).map(|index| [x + index % 3 - 1, y + index / 3 - 1]));
            }
        }
        cluster
    };
    cells.iter().map(grown_from).filter(|cluster| !cluster.is_empty()).collect()
}

/// The cells, moved near the origin. The move is even, which keeps triangles the right way up.
fn shape_of(cluster: &[Cell]) -> Vec<Cell> {
    let [left, top] = corners(cluster).unwrap_or_default()[0].map(|along| along & !1);
    let mut shape: Vec<_> = cluster.iter().map(|&([x, y], state)| ([x - left, y - top], state)).collect();
    shape.sort_unstable();
    shape
}

/// How far a small shape has moved when it first recurs, in the rule and generation of `like`.
fn shift_of(like: &Pattern, context: &Context, shape: &[Cell]) -> Option<[i64; 2]> {
    let empty = Pattern::empty(like.rule().clone(), Grid::PLANE);
    let start = (shape.len() <= MAX_SHIP_CELLS).then(|| empty.with_cells(shape.iter().copied()).ok())??;
    let (mut engine, _) = ashlab_engine::build(context, EngineKind::Auto, start.rule(), &start.world).ok()?;
    let first = start.bounds()?;
    for elapsed in 0..MAX_SHIP_PERIOD {
        engine.advance(context, &(like.generation() + elapsed), &1u8.into(), &Control::default()).ok()?;
        let now = start.with_states(engine.states());
        let live = now.bounds()?;
        let shift: [BigInt; 2] = [live.x - &first.x, live.y - &first.y];
        if (&live.width, &live.height) == (&first.width, &first.height)
            && start.moved(shift.clone()).is_ok_and(|moved| moved == now)
        {
            return Some([i64::try_from(&shift[0]).ok()?, i64::try_from(&shift[1]).ok()?]);
        }
    }
    None
}
