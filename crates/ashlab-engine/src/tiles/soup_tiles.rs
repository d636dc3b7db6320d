//! The quickest way to run the soups of a census: a [`TileArray`], with escaping ships taken out of it.
//!
//! A ship is detached as soon as it is alone in a tile, nothing in the array can reach it within a round even at the
//! speed of light, and it will never meet another detached ship. It is put back before any round in which something
//! could reach it. So the cells are exact.

use smallvec::SmallVec;

use super::ships::{Ship, as_ship};
use crate::Context;
use crate::kernel::Kernel;
use crate::kernel::tile::{HALO, Rows, SIDE};
use crate::kernel::tile_array::{Place, ROUND_STEPS, TILES, TileArray, TileSet, set_bits};

/// The x and the y of the array's first cell.
const ORIGIN: i64 = -((TILES / 2 * SIDE) as i64);

/// Cells that are further apart than this have no neighbour in common.
const GAP: i64 = 2;

/// A ship that is safe for this many rounds is not checked during them.
const LOOK_AHEAD_ROUNDS: i64 = 6;

pub struct SoupTiles {
    array: TileArray,
    /// Each with the rounds in which it is known to be safe. Positions count from the array's first cell.
    ships: Vec<(Ship, i64)>,
}

impl SoupTiles {
    /// The generations of one call of [`advance`](Self::advance).
    pub const ROUND: u64 = (ROUND_STEPS * HALO) as u64;

    /// Returns None if the rule does not suit it. It takes under a megabyte, whatever the budget.
    pub fn new(context: &Context) -> Option<Self> {
        context.kernel.suits_tile_array().then(|| Self { array: TileArray::new(), ships: Vec::new() })
    }

    /// Replaces the live cells, and returns whether it [has room](Self::has_room) for them.
    pub fn load(&mut self, cells: impl Iterator<Item = [i64; 2]>) -> bool {
        self.array.clear();
        self.ships.clear();
        let mut fits = true;
        let inside = cells.take_while(|cell| {
            fits = cell.iter().all(|along| (ORIGIN..-ORIGIN).contains(along));
            fits
        });
        self.array.add_cells(inside.map(|cell| cell.map(|along| (along - ORIGIN) as usize)));
        fits && self.has_room()
    }

    /// Whether it can take another round.
    pub fn has_room(&self) -> bool {
        self.array.has_room
    }

    /// Whether all but the detached ships is the same as four generations ago.
    pub fn is_asleep(&self) -> bool {
        self.array.is_asleep()
    }

    /// Takes a round, and returns the number of visits to tiles.
    pub fn advance(&mut self, context: &Context) -> u64 {
        let visits = context.kernel.advance_tile_array(&mut self.array);
        for (ship, safe_rounds) in &mut self.ships {
            ship.advance(ROUND_STEPS as u64);
            *safe_rounds -= 1;
        }
        if self.has_room() {
            self.detach_ships(&context.kernel);
            self.reattach_ships();
        }
        visits
    }

    fn detach_ships(&mut self, kernel: &Kernel) {
        let (array, mut found) = (&mut self.array, SmallVec::<[(Ship, Place); 2]>::new());
        while let Some(place) = array.ship_candidates.pop() {
            // A tile beside it must be another ship, and so either found already or still to come.
            let is_ship = |other: Place| {
                other == place || array.ship_candidates.has(other) || found.iter().any(|(_, known)| *known == other)
            };
            let [first, last] = [-1, 1].map(|offset| place.map(|along| along as i64 + offset));
            if array.occupied.between(first, last).all(is_ship)
                && may_be_shifted(array.tile(place), array.earlier_tile(place))
            {
                let ship =
                    as_ship([(corner_of(place), std::slice::from_ref(array.tile(place)))].into_iter(), kernel, 0);
                let mut others = self.ships.iter().map(|(ship, _)| ship).chain(found.iter().map(|(ship, _)| ship));
                let ship = ship.filter(|ship| !others.any(|other| will_meet(ship, other)));
                found.extend(ship.map(|ship| (ship, place)));
            }
        }
        // Ships that travel side by side can only leave together.
        found.iter().for_each(|(_, place)| array.occupied.set(*place, false));
        while let Some(number) = found.iter().position(|(ship, _)| is_at_risk(ship, &array.occupied, 1)) {
            array.occupied.set(found.swap_remove(number).1, true);
        }
        for (ship, place) in found {
            array.clear_tile(place);
            self.ships.push((ship, 1));
        }
    }

    /// A ship that is put back endangers no other: it either flies on, or is changed by cells that were there already.
    fn reattach_ships(&mut self) {
        let is_safe = |ship: &Ship, rounds: i64| !is_at_risk(ship, &self.array.occupied, rounds);
        for (ship, safe_rounds) in self.ships.iter_mut().filter(|(_, safe_rounds)| *safe_rounds == 0) {
            *safe_rounds = [LOOK_AHEAD_ROUNDS, 1].into_iter().find(|&rounds| is_safe(ship, rounds)).unwrap_or(0);
        }
        for (ship, _) in self.ships.extract_if(.., |(_, safe_rounds)| *safe_rounds == 0) {
            self.array.add_cells(cells_of(ship.corner, &ship.cells[0]).map(|cell| cell.map(|along| along as usize)));
        }
    }

    pub fn population(&self) -> u64 {
        self.array.population + self.ships.iter().map(|(ship, _)| ship.population).sum::<u64>()
    }

    /// If the array is asleep, divides the cells into parts that are likely to be independent. `visit` takes a part's
    /// top-left corner, and its rows with the leftmost cell in bit 0. Returns whether all cells were visited.
    pub fn for_each_part(&mut self, context: &Context, mut visit: impl FnMut([i64; 2], &[u32])) -> bool {
        if !self.is_asleep() || !self.has_room() {
            return false;
        }
        for (ship, _) in &self.ships {
            let rows = ship.cells[0].0.map(|row| row >> (2 * HALO));
            visit(ship.corner.map(|along| along + HALO as i64 + ORIGIN), &rows[HALO..][..ship.size[1] as usize]);
        }
        let mut moved = |corner: [usize; 2], rows: &[u32]| visit(corner.map(|along| along as i64 + ORIGIN), rows);
        context.kernel.for_each_cluster(&mut self.array, &mut moved)
    }

    /// Calls `visit(x, y)` for each live cell, in no particular order.
    pub fn for_each_cell(&self, mut visit: impl FnMut(i64, i64)) {
        let tiles = self.array.occupied.iter().map(|place| (corner_of(place), self.array.tile(place)));
        for (corner, rows) in tiles.chain(self.ships.iter().map(|(ship, _)| (ship.corner, &ship.cells[0]))) {
            cells_of(corner, rows).for_each(|[x, y]| visit(x + ORIGIN, y + ORIGIN));
        }
    }
}

fn corner_of(place: Place) -> [i64; 2] {
    place.map(|along| (along * SIDE) as i64)
}

fn cells_of([left, top]: [i64; 2], rows: &Rows) -> impl Iterator<Item = [i64; 2]> {
    (top..).zip(rows.0).flat_map(move |(y, row)| set_bits((row >> HALO).into()).map(move |x| [left + x as i64, y]))
}

/// A quick test that passes if one tile's cells are the other's, moved.
fn may_be_shifted(a: &Rows, b: &Rows) -> bool {
    let columns = |rows: &Rows| {
        let any = rows.0.iter().fold(0, |any, row| any | row);
        any.unbounded_shr(any.trailing_zeros())
    };
    columns(a) == columns(b)
}

/// The first and the last coordinate on an axis that a ship may cover during its next step.
fn span(ship: &Ship, axis: usize) -> [i64; 2] {
    [ship.corner[axis], ship.corner[axis] + ship.size[axis] + 2 * HALO as i64 - 1]
}

/// Whether cells in the `occupied` tiles could affect a ship during the next `rounds`.
fn is_at_risk(ship: &Ship, occupied: &TileSet, rounds: i64) -> bool {
    // No ship outruns light, so the danger in the last step includes that in the others.
    let (last_step, reach) = (rounds * ROUND_STEPS as i64 - 1, GAP + rounds * SoupTiles::ROUND as i64);
    let tile = |axis: usize, end: usize, margin: i64| {
        (span(ship, axis)[end] + ship.velocity[axis] * last_step + margin).div_euclid(SIDE as i64)
    };
    occupied.between([tile(0, 0, -reach), tile(1, 0, -reach)], [tile(0, 1, reach), tile(1, 1, reach)]).next().is_some()
}

/// Whether two ships could ever affect each other.
fn will_meet(a: &Ship, b: &Ship) -> bool {
    // The steps in which they are near on both axes.
    let (mut first, mut last) = (0, i64::MAX);
    for axis in 0..2 {
        let (ahead, behind) = if a.velocity[axis] >= b.velocity[axis] { (b, a) } else { (a, b) };
        let (least, most) =
            (span(ahead, axis)[0] - span(behind, axis)[1] - GAP, span(ahead, axis)[1] - span(behind, axis)[0] + GAP);
        match behind.velocity[axis] - ahead.velocity[axis] {
            0 if least > 0 || most < 0 => return false,
            0 => {}
            speed => (first, last) = (first.max(least.div_euclid(speed)), last.min(most.div_euclid(speed))),
        }
    }
    first <= last
}
