//! Tiles that are reused for one small pattern after another, each run in short strides, as in a census.
//!
//! About half of a soup's visits would go to gliders that have left it. So [`ships`](super::ships) stay detached from
//! the tiles between strides here, each with the step until which nothing can reach it, even at the speed of light.

use ashlab_base::Result;
use ashlab_grid::{CellsBuilder, MAX_PLANES, for_each_state};

use super::ships::{Ship, isolated_ships};
use super::{MIN_SWEEP_TILES, Tiles, WorkDone};
use crate::Context;
use crate::kernel::tile::{HALO, Rows, SIDE};

/// The maximum number of steps in a round, and the steps between two searches for ships.
const ROUND_STEPS: u64 = 6;
const SEARCH_STEPS: u64 = 24;

/// Each ship is compared with each tile, so a larger pattern keeps its ships among the tiles.
const MAX_TILES: usize = 2000;

pub struct ReusableTiles {
    tiles: Tiles,
    /// Each with the step up to which it is safe.
    ships: Vec<(Ship, u64)>,
    next_search: u64,
}

impl ReusableTiles {
    pub fn new(context: &Context) -> Result<Self> {
        let tiles = Tiles::new(context, &CellsBuilder::new(context.kernel.planes()).finish())?;
        Ok(Self { tiles, ships: Vec::new(), next_search: 0 })
    }

    /// Replaces the cells, and keeps the allocated memory.
    pub fn load(&mut self, context: &Context, cells: impl Iterator<Item = (i64, i64, u8)>) -> Result<()> {
        self.ships.clear();
        self.tiles.sweep_at = MIN_SWEEP_TILES;
        (self.tiles.stride, self.next_search) = (0, self.tiles.steps + 2 * SEARCH_STEPS);
        self.tiles.store.refill(cells, context.budget)
    }

    /// Returns the number of visits to tiles.
    pub fn advance(&mut self, context: &Context, generation: u64, generations: u64) -> Result<u64> {
        let (mut done, mut work) = (0, WorkDone { steps: 0, visits: 0, max_visits: usize::MAX });
        while done < generations {
            let (stride, generation) = ((generations - done).min(HALO as u64), generation + done);
            let steps = ((generations - done) / stride).min(ROUND_STEPS);
            if stride as usize != self.tiles.stride || !stride.is_multiple_of(context.kernel.period()) {
                self.tiles.reattach(self.ships.drain(..).map(|(ship, _)| ship).collect());
                self.tiles.wake_all(stride as usize);
            } else if stride == HALO as u64 {
                self.update_ships(context, generation);
            }
            work.steps = 0;
            let steps = if stride.is_multiple_of(context.kernel.period()) { steps } else { 1 };
            self.tiles.take_steps(context, generation, steps, &mut work)?;
            self.ships.iter_mut().for_each(|(ship, _)| ship.advance(steps));
            done += steps * stride;
        }
        Ok(work.visits as u64)
    }

    /// Reattaches the ships that may be reached in the next round, and periodically detaches others.
    fn update_ships(&mut self, context: &Context, generation: u64) {
        let now = self.tiles.steps;
        for number in 0..self.ships.len() {
            if self.ships[number].1 < now + ROUND_STEPS {
                self.ships[number].1 = now + self.safe_steps(&self.ships[number].0, &[]);
            }
        }
        let at_risk =
            self.ships.extract_if(.., |(_, until)| *until < now + ROUND_STEPS).map(|(ship, _)| ship).collect();
        self.tiles.reattach(at_risk);
        if now >= self.next_search && self.tiles.store.len() <= MAX_TILES {
            self.next_search = now + SEARCH_STEPS;
            for (ship, under) in isolated_ships(&self.tiles.store, &self.tiles.visits, &context.kernel, generation) {
                let steps = self.safe_steps(&ship, &under);
                if steps >= ROUND_STEPS {
                    under.into_iter().for_each(|tile| self.tiles.store.clear(tile));
                    self.ships.push((ship, now + steps));
                }
            }
        }
    }

    /// The steps in which nothing can reach a ship. The tiles `under` it and ships of the same velocity are ignored.
    fn safe_steps(&self, ship: &Ship, under: &[u32]) -> u64 {
        let store = &self.tiles.store;
        let distance = |corner: [i64; 2]| (corner[0] - ship.corner[0]).abs().max((corner[1] - ship.corner[1]).abs());
        let others = self.ships.iter().filter(|(other, _)| other.velocity != ship.velocity);
        let mut nearest = others.map(|(other, _)| distance(other.corner)).min().unwrap_or(i64::MAX / 2);
        // Vacant tiles are empty.
        for (tile, place) in (0..).zip(&store.places) {
            let own = distance(place.map(|place| place * SIDE as i64));
            if own < nearest && !store.is_empty(tile) && !under.contains(&tile) {
                nearest = own;
            }
        }
        // Each lies within a tile's side of its corner.
        let speed = ship.velocity[0].abs().max(ship.velocity[1].abs());
        ((nearest - (SIDE + HALO) as i64) / (HALO as i64 + speed)).max(0) as u64
    }

    pub fn population(&self, context: &Context) -> u64 {
        let (store, mut counts) = (&self.tiles.store, [0]);
        let live = |planes: &[Rows]| {
            (0..SIDE).map(|y| u64::from(planes.iter().fold(0, |any, rows| any | rows.0[y]).count_ones())).sum::<u64>()
        };
        match store.planes {
            1 => context.kernel.count(bytemuck::cast_slice(&store.cells), &mut counts),
            planes => counts[0] = store.cells.chunks_exact(planes).map(live).sum(),
        }
        counts[0] + self.ships.iter().map(|(ship, _)| ship.population).sum::<u64>()
    }

    /// Calls `visit(x, y, state)` for each live cell, in no particular order.
    pub fn for_each_cell(&self, mut visit: impl FnMut(i64, i64, u8)) {
        let store = &self.tiles.store;
        let tiles = store.tiles().filter(|&tile| !store.is_empty(tile));
        let tiles =
            tiles.map(|tile| (store.places[tile as usize].map(|place| place * SIDE as i64), store.planes_of(tile)));
        for ([left, top], planes) in tiles.chain(self.ships.iter().map(|(ship, _)| (ship.corner, &ship.cells[..]))) {
            let occupied = |plane: &Rows| (0..SIDE).map(|y| u32::from(plane.0[y] != 0) << y).sum::<u32>();
            let mut rows = planes.iter().fold(0, |rows, plane| rows | occupied(plane));
            while rows != 0 {
                let (y, mut word) = (rows.trailing_zeros() as usize, [0; MAX_PLANES]);
                word.iter_mut().zip(planes).for_each(|(bits, plane)| *bits = u64::from(plane.0[y] >> HALO));
                for_each_state(&word[..planes.len()], |state, mut cells| {
                    while cells != 0 {
                        visit(left + i64::from(cells.trailing_zeros()), top + y as i64, state);
                        cells &= cells - 1;
                    }
                });
                rows &= rows - 1;
            }
        }
    }
}
