//! The engine for the plane: small tiles, of which only the changing ones are visited.
//!
//! A visit advances a tile four generations and compares it with itself. If nothing changed in a tile's window, the
//! next visit would change nothing either, so the tile sleeps until a neighbour wakes it. Still lifes and oscillators
//! of period 2 and 4, which are nearly all of Life's ash, then cost nothing.

mod store;

use num_bigint::BigUint;
use rayon::prelude::*;

use self::store::{ABSENT, Store};
use super::{Advance, Context, Engine, low_word};
use crate::error::Result;
use crate::grid::{Cells, Size};
use crate::kernel::tile::{Batch, Changes, HALO, Rows, SIDE};
use crate::memory::Budget;

/// Visits between two looks at the caller's `Control`.
const VISITS_PER_CALL: usize = 1 << 18;

/// Visits in a step, below which threads cost more than they give.
const THREADED_VISITS: usize = 4000;

/// Empty tiles are left alone until there are this many tiles.
const MIN_SWEEP_TILES: usize = 256;

pub(super) struct Tiles {
    store: Store,
    /// Generations in a step. Tiles sleep only while it stays the same; it is 0 before the first step.
    stride: usize,
    /// The tiles visited in the last step, and what changed in each.
    visits: Vec<u32>,
    changes: Vec<Changes>,
    results: Vec<Rows>,
    /// Links, as indices into all tiles' neighbours, along which a change has travelled.
    alarms: Vec<u32>,
    /// For each tile, the last step in which it was awake.
    awake_in: Vec<u64>,
    steps: u64,
    sweep_at: usize,
}

pub(super) fn check_room(budget: Budget, filled: Size, planes: usize) -> Result<()> {
    let tiles = [filled.width(), filled.height()].map(|cells| u128::from(cells / SIDE as u64 + 3));
    budget.check(store::bytes_for(tiles[0] * tiles[1], planes), || format!("a soup of {filled}"))
}

impl Tiles {
    pub(super) fn new(context: &Context, cells: &Cells) -> Result<Self> {
        let store = Store::new(context.kernel.planes(), cells, context.budget)?;
        Ok(Self {
            sweep_at: MIN_SWEEP_TILES.max(2 * store.len()),
            store,
            stride: 0,
            visits: Vec::new(),
            changes: Vec::new(),
            results: Vec::new(),
            alarms: Vec::new(),
            awake_in: Vec::new(),
            steps: 0,
        })
    }

    /// Treats every tile as if it had just appeared.
    fn wake_all(&mut self, stride: usize) {
        self.stride = stride;
        self.visits = self.store.tiles().collect();
        self.changes = self.visits.iter().map(|&tile| Changes::of_new(self.store.planes_of(tile))).collect();
    }

    /// Replaces the last step's visits with the tiles that its changes reach. These loops have no branch that
    /// depends on the cells, since a CPU could not predict it.
    fn schedule(&mut self, budget: Budget) -> Result<()> {
        grow(&mut self.alarms, 9 * self.visits.len() + 9);
        let mut count = 0;
        for (&tile, changes) in self.visits.iter().zip(&self.changes) {
            let (slots, mut used) = (&mut self.alarms[count..count + 9], 0);
            for direction in 0..9 {
                slots[used] = 9 * tile + direction as u32;
                used += usize::from(changes.reach(direction));
            }
            count += used;
        }

        self.steps += 1;
        grow(&mut self.awake_in, self.store.places.len());
        self.visits.resize(count, ABSENT);
        let mut woken = 0;
        for &link in &self.alarms[..count] {
            let mut tile = self.store.neighbours.as_flattened()[link as usize];
            if tile == ABSENT {
                // The schedule is lost if this fails, so the next step must start afresh.
                self.store.check_room(1, budget).inspect_err(|_| self.stride = 0)?;
                tile = self.store.create_beside(link as usize / 9, link as usize % 9);
                grow(&mut self.awake_in, self.store.places.len());
            }
            self.visits[woken] = tile;
            woken += usize::from(std::mem::replace(&mut self.awake_in[tile as usize], self.steps) != self.steps);
        }
        self.visits.truncate(woken);
        if self.store.len() >= self.sweep_at {
            self.sweep();
        }
        Ok(())
    }

    /// Removes the empty tiles that are asleep, such as those a glider has crossed.
    fn sweep(&mut self) {
        let idle = |&tile: &u32| self.awake_in[tile as usize] != self.steps && self.store.is_empty(tile);
        for tile in self.store.tiles().filter(idle).collect::<Vec<_>>() {
            self.store.remove(tile);
        }
        self.sweep_at = MIN_SWEEP_TILES.max(self.store.len() * 3 / 2);
    }

    fn step(&mut self, context: &Context, generation: u64) {
        let (store, count) = (&self.store, self.visits.len());
        grow(&mut self.results, count * store.planes);
        grow(&mut self.changes, count);
        let (results, changes) = (&mut self.results[..count * store.planes], &mut self.changes[..count]);
        let visit = |((visits, results), changes)| {
            let (cells, neighbours, places) = (&store.cells[..], &store.neighbours[..], &store.places[..]);
            let generations = self.stride;
            context.kernel.advance_tiles(Batch {
                cells,
                neighbours,
                places,
                visits,
                generation,
                generations,
                results,
                changes,
            });
        };
        match context.workers.pool_for(count, THREADED_VISITS) {
            Some(pool) => pool.install(|| {
                let share = count.div_ceil(4 * pool.current_num_threads());
                let shares = self.visits.par_chunks(share).zip(results.par_chunks_mut(share * store.planes));
                shares.zip(changes.par_chunks_mut(share)).for_each(visit);
            }),
            None => visit(((&self.visits, results), changes)),
        }
        let planes = self.store.planes;
        for plane in 0..planes {
            for (visit, &tile) in self.visits.iter().enumerate() {
                self.store.cells[tile as usize * planes + plane] = self.results[visit * planes + plane];
            }
        }
    }
}

/// Makes `items` at least `length` long.
#[inline]
fn grow<T: Clone + Default>(items: &mut Vec<T>, length: usize) {
    if items.len() < length {
        items.resize(length, T::default());
    }
}

impl Engine for Tiles {
    fn advance(&mut self, context: &Context, generation: &BigUint, limit: &BigUint) -> Result<Advance> {
        let most = u64::try_from(limit).unwrap_or(u64::MAX);
        let stride = most.min(HALO as u64);
        if stride as usize != self.stride {
            self.wake_all(stride as usize);
        }
        let (mut done, mut work) = (0, 0);
        while most - done >= stride && work < VISITS_PER_CALL {
            match self.schedule(context.budget) {
                Err(error) if done == 0 => return Err(error),
                Err(_) => break,
                Ok(()) if self.visits.is_empty() => {
                    return Ok(Advance { generations: limit - limit % stride, drew: true });
                }
                Ok(()) => self.step(context, low_word(generation).wrapping_add(done)),
            }
            done += stride;
            work += self.visits.len() + 1;
        }
        Ok(Advance { generations: done.into(), drew: true })
    }

    fn counts(&self, context: &Context) -> Vec<BigUint> {
        let mut counts = vec![0; context.kernel.states() - 1];
        // With one plane, all tiles together are one long line.
        let tile_planes = if self.store.planes == 1 { self.store.cells.len() } else { self.store.planes };
        for planes in self.store.cells.chunks_exact(tile_planes) {
            context.kernel.count(bytemuck::cast_slice(planes), &mut counts);
        }
        counts.into_iter().map(BigUint::from).collect()
    }

    fn cells(&self) -> Cells {
        self.store.to_cells()
    }
}
