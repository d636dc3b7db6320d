//! Isolated spaceships, which are moved rather than computed.
//!
//! Once a pattern has settled, most visits go to its escaping gliders. So a small isolated object that one step merely
//! shifts is detached from the tiles. It stays detached as long as nothing but ships of the same velocity can reach it,
//! even at the speed of light, before the next check. The result is exact in any rule.

use ashlab_grid::{MAX_PLANES, Rect};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::store::{ABSENT, Store};
use crate::kernel::Kernel;
use crate::kernel::tile::{Batch, Changes, HALO, Rows, SIDE};

/// Steps between two searches for ships.
pub(super) const ROUND_STEPS: u64 = 32;

/// A ship is detached if the 3×3 sectors around it hold only ships of its velocity. This is the side of a sector, in
/// tiles.
const SECTOR_TILES: i64 = 10;

/// The widest ship. Its tile has room for it to grow on all sides.
const MAX_SHIP_SIDE: i64 = (SIDE - 2 * HALO) as i64;

/// The fastest ship, in cells a step.
const MAX_SPEED: i64 = 2;

// Any other cell starts at least a sector, less a ship's tile, away. In a round it must not come within a halo.
const _: () = assert!((SECTOR_TILES - 1) * SIDE as i64 > ROUND_STEPS as i64 * (HALO as i64 + MAX_SPEED) + HALO as i64);

pub(super) struct Ship {
    /// The cell at the top-left corner of `cells`.
    pub(super) corner: [i64; 2],
    /// Its width and height, from a halo within the corner.
    pub(super) size: [i64; 2],
    /// Cells a step.
    pub(super) velocity: [i64; 2],
    pub(super) cells: Vec<Rows>,
    pub(super) population: u64,
}

impl Ship {
    fn sector(&self) -> [i64; 2] {
        self.corner.map(|cell| cell.div_euclid(SECTOR_TILES * SIDE as i64))
    }

    pub(super) fn advance(&mut self, steps: u64) {
        self.corner = [0, 1].map(|axis| self.corner[axis] + self.velocity[axis] * steps as i64);
    }

    /// Puts the ship back among the tiles, and calls `touched` with each tile that it lies on.
    pub(super) fn reattach(&self, store: &mut Store, mut touched: impl FnMut(u32)) {
        for y in 0..SIDE {
            let word: [u64; MAX_PLANES] =
                std::array::from_fn(|plane| self.cells.get(plane).map_or(0, |rows| (rows.0[y] >> HALO).into()));
            store.put(self.corner[0], self.corner[1] + y as i64, &word[..store.planes], &mut touched);
        }
    }
}

/// Moves the `found` ships that are safe for a round to the `detached`. Takes out and returns those no longer safe.
pub(super) fn update_ships(detached: &mut Vec<Ship>, found: Vec<(Ship, Vec<u32>)>, store: &mut Store) -> Vec<Ship> {
    if found.is_empty() && detached.is_empty() {
        return Vec::new();
    }
    // Each sector maps to the one velocity of all that is in it, if there is one.
    let mut sectors: FxHashMap<[i64; 2], Option<[i64; 2]>> = FxHashMap::default();
    let under_ships: FxHashSet<u32> = found.iter().flat_map(|(_, tiles)| tiles).copied().collect();
    for tile in store.tiles().filter(|tile| !store.is_empty(*tile) && !under_ships.contains(tile)) {
        sectors.insert(store.places[tile as usize].map(|place| place.div_euclid(SECTOR_TILES)), None);
    }
    for ship in detached.iter().chain(found.iter().map(|(ship, _)| ship)) {
        let shared = sectors.entry(ship.sector()).or_insert(Some(ship.velocity));
        *shared = shared.filter(|&velocity| velocity == ship.velocity);
    }
    let is_safe = |ship: &Ship| {
        let [x, y] = ship.sector();
        let mut around = (0..9).filter_map(|place| sectors.get(&[x + place % 3 - 1, y + place / 3 - 1]));
        around.all(|&velocity| velocity == Some(ship.velocity))
    };
    let at_risk = detached.extract_if(.., |ship| !is_safe(ship)).collect();
    for (ship, tiles) in found.into_iter().filter(|(ship, _)| is_safe(ship)) {
        tiles.into_iter().for_each(|tile| store.clear(tile));
        detached.push(ship);
    }
    at_risk
}

/// The ships on `awake` tiles that touch no other occupied tile, each with the tiles under it.
pub(super) fn isolated_ships(store: &Store, awake: &[u32], kernel: &Kernel, generation: u64) -> Vec<(Ship, Vec<u32>)> {
    let islands = awake.iter().filter_map(|&tile| island_led_by(store, tile));
    let placed = |&tile: &u32| (store.places[tile as usize].map(|place| place * SIDE as i64), store.planes_of(tile));
    islands.filter_map(|tiles| Some((as_ship(tiles.iter().map(placed), kernel, generation)?, tiles))).collect()
}

/// Up to four occupied tiles that touch no other, if `tile` has the lowest index among them.
fn island_led_by(store: &Store, tile: u32) -> Option<Vec<u32>> {
    if store.is_empty(tile) {
        return None;
    }
    let (mut island, mut size) = ([tile; 4], 1);
    let mut member = 0;
    while member < size {
        for other in store.neighbours[island[member] as usize] {
            if other != ABSENT && !island.contains(&other) && !store.is_empty(other) {
                *island.get_mut(size).filter(|_| other > tile)? = other;
                size += 1;
            }
        }
        member += 1;
    }
    Some(island[..size].to_vec())
}

/// The cells of `tiles` as a ship, if they are small and a step from `generation` shifts them. Each tile is its
/// top-left cell and its planes.
pub(super) fn as_ship<'a>(
    tiles: impl Iterator<Item = ([i64; 2], &'a [Rows])> + Clone,
    kernel: &Kernel,
    generation: u64,
) -> Option<Ship> {
    let placed = tiles.clone().filter_map(|([x, y], planes)| Some(bounds(planes)?.moved(x, y)));
    let extent = placed.reduce(Rect::union).filter(|rect| rect.width().max(rect.height()) <= MAX_SHIP_SIDE)?;
    let (corner, planes) = ([extent.left, extent.top].map(|edge| edge - HALO as i64), kernel.planes());
    // An absent tile, the ship's, the ship after a step, and the ship shifted.
    let mut scratch = SmallVec::<[Rows; 4]>::from_elem(Rows::default(), 4 * planes);
    let (alone, rest) = scratch.split_at_mut(2 * planes);
    let (after, expected) = rest.split_at_mut(planes);
    for (origin, cells) in tiles {
        add_shifted(&mut alone[planes..], cells, [0, 1].map(|axis| origin[axis] - corner[axis]));
    }
    let (cells, mut changes) = (&alone[planes..], [Changes::default()]);
    kernel.advance_tiles(Batch {
        cells: alone,
        neighbours: &[[ABSENT; 9], [0, 0, 0, 0, 1, 0, 0, 0, 0]],
        places: &[[0; 2]; 2],
        visits: &[1],
        generation,
        generations: HALO,
        results: after,
        changes: &mut changes,
    });
    let moved = bounds(after).filter(|_| !changes[0].drew())?;
    let velocity = [moved.left, moved.top].map(|edge| edge - HALO as i64);
    if velocity == [0, 0] || velocity.iter().any(|speed| speed.abs() > MAX_SPEED) {
        return None;
    }
    add_shifted(expected, cells, velocity);
    let live = |y: usize| u64::from(cells.iter().fold(0, |any, rows| any | rows.0[y]).count_ones());
    (expected == after).then(|| {
        let (size, population) = ([extent.width(), extent.height()], (0..SIDE).map(live).sum());
        Ship { corner, size, velocity, cells: cells.into(), population }
    })
}

/// The live cells of a tile, from its top-left corner.
fn bounds(planes: &[Rows]) -> Option<Rect> {
    let (mut columns, mut rows) = (0u32, 0u32);
    for (y, &row) in planes.iter().flat_map(|plane| plane.0.iter().enumerate()) {
        columns |= row >> HALO;
        rows |= u32::from(row != 0) << y;
    }
    let [left, top] = [columns, rows].map(|mask| i64::from(mask.trailing_zeros()));
    (rows != 0).then(|| Rect { left, top, right: i64::from(columns.ilog2()) + 1, bottom: i64::from(rows.ilog2()) + 1 })
}

/// Adds `source` to `target` at an offset that keeps its live cells inside.
fn add_shifted(target: &mut [Rows], source: &[Rows], [dx, dy]: [i64; 2]) {
    for (target, source) in target.iter_mut().zip(source) {
        for (y, row) in (dy..).zip(source.0).filter(|&(_, row)| row != 0) {
            target.0[y as usize] |= row.rotate_left(dx as u32);
        }
    }
}
