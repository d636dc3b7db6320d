//! The engine for the plane: small tiles, of which only the changing ones are visited.
//!
//! A visit advances a tile four generations and compares it with itself. If nothing changed in a tile's window, the
//! next visit would change nothing either, so the tile sleeps until a neighbour wakes it. Still lifes and oscillators
//! of period 2 and 4, which are nearly all of Life's ash, then cost nothing, and [`ships`] makes escaping gliders
//! nearly as cheap.

mod ships;
mod small_patterns;
mod soup_tiles;
mod store;

use ashlab_base::{Budget, Control, Result};
use ashlab_grid::{CellStates, Cells, Size};
use num_bigint::BigUint;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::ships::{ROUND_STEPS, Ship, isolated_ships, update_ships};
pub use self::small_patterns::ReusableTiles;
pub use self::soup_tiles::SoupTiles;
use self::store::{ABSENT, Store};
use crate::kernel::tile::{Batch, Changes, HALO, Rows, SIDE};
use crate::{Advance, Context, Engine};

/// Visits of Life between two checks of the caller's `Control`.
pub(crate) const VISITS_PER_CALL: usize = 1 << 18;

/// Visits in a step, below which one thread is faster.
const THREADED_VISITS: usize = 4000;

/// With more tiles than this for each one that is awake, ships are not looked for.
const MAX_TILES_PER_VISIT: usize = 200;

/// Empty tiles are left alone until there are this many tiles.
const MIN_SWEEP_TILES: usize = 256;

#[derive(Default)]
pub(crate) struct Tiles {
    store: Store,
    /// Generations in a step. Tiles sleep only while it stays the same; it is 0 before the first step.
    stride: usize,
    /// The tiles visited in the last step, and what changed in each.
    visits: Vec<u32>,
    changes: Vec<Changes>,
    results: Vec<Rows>,
    /// Links, as indices into all tiles' neighbours, along which a change has travelled.
    wake_links: Vec<u32>,
    /// For each tile, the last step in which it was awake.
    awake_in: Vec<u64>,
    steps: u64,
    sweep_at: usize,
}

pub(crate) fn check_room(budget: Budget, filled: Size, planes: usize) -> Result<()> {
    let tiles = [filled.width(), filled.height()].map(|cells| u128::from(cells / SIDE as u64 + 3));
    budget.check(store::bytes_for(tiles[0] * tiles[1], planes), || format!("a soup of {filled}"))
}

/// The memory for about this many tiles.
pub(crate) fn bytes_for(context: &Context, tiles: f64) -> u128 {
    store::bytes_for(tiles.min(1e30) as u128, context.kernel.planes())
}

/// What one call of [`Tiles::run`] did.
pub(crate) struct RunStats {
    pub generations: BigUint,
    pub(crate) visits: usize,
}

impl Tiles {
    pub(crate) fn len(&self) -> usize {
        self.store.len()
    }

    pub(crate) fn new(context: &Context, cells: &Cells) -> Result<Self> {
        let store = Store::new(context.kernel.planes(), cells, context.budget)?;
        Ok(Self { sweep_at: MIN_SWEEP_TILES.max(2 * store.len()), store, ..Self::default() })
    }

    /// Advances by at least one generation and at most `limit`, stopping after about `max_visits`.
    pub(crate) fn run(
        &mut self,
        context: &Context,
        generation: &BigUint,
        limit: &BigUint,
        max_visits: usize,
    ) -> Result<RunStats> {
        let max_generations = u64::try_from(limit).unwrap_or(u64::MAX);
        let stride = max_generations.min(HALO as u64);
        // A tile may sleep only if the next step does to it what the last one did.
        if stride as usize != self.stride || !stride.is_multiple_of(context.kernel.period()) {
            self.wake_all(stride as usize);
        }
        let generation = context.kernel.clock(generation);
        let mut detached: Vec<Ship> = Vec::new();
        let mut work = WorkDone { steps: 0, visits: 0, max_visits };
        let mut outcome = Ok(());
        while work.steps < max_generations / stride && work.visits < max_visits && outcome.is_ok() {
            if self.visits.is_empty() && detached.is_empty() {
                return Ok(RunStats { generations: limit - limit % stride, visits: work.visits });
            }
            let (before, round) = (work.steps, ROUND_STEPS.min(max_generations / stride - work.steps));
            // The search takes a pass over all tiles, which a few ships among many sleeping tiles do not repay.
            let worthwhile =
                round == ROUND_STEPS && before > 0 && self.store.len() < MAX_TILES_PER_VISIT * self.visits.len();
            if worthwhile || !detached.is_empty() {
                let found = isolated_ships(&self.store, &self.visits, &context.kernel, generation);
                let at_risk = update_ships(&mut detached, found, &mut self.store);
                self.reattach(at_risk);
                work.visits += detached.len() + self.store.len() / 8;
            }
            outcome = self.take_steps(context, generation, round, &mut work);
            detached.iter_mut().for_each(|ship| ship.advance(work.steps - before));
        }
        self.reattach(detached);
        if work.steps == 0 {
            outcome?;
        }
        Ok(RunStats { generations: (work.steps * stride).into(), visits: work.visits })
    }

    /// Treats every tile as if it had just appeared.
    fn wake_all(&mut self, stride: usize) {
        self.stride = stride;
        self.visits = self.store.tiles().collect();
        self.changes = self.visits.iter().map(|&tile| Changes::of_new(self.store.planes_of(tile))).collect();
    }

    /// Puts `ships` back among the tiles, as changes of the last step.
    fn reattach(&mut self, ships: Vec<Ship>) {
        let mut touched = FxHashSet::default();
        for ship in ships {
            ship.reattach(&mut self.store, |tile| _ = touched.insert(tile));
        }
        if !touched.is_empty() {
            // Waking all around a tile covers whatever else changed in it.
            self.changes.truncate(self.visits.len());
            for (tile, changes) in self.visits.iter().zip(&mut self.changes) {
                *changes = if touched.remove(tile) { Changes::EVERYWHERE } else { *changes };
            }
            self.visits.extend(touched);
            self.changes.resize(self.visits.len(), Changes::EVERYWHERE);
        }
    }

    /// Replaces the last step's visits with the tiles that its changes reach. These loops have no branch that
    /// depends on the cells, since a CPU could not predict it.
    fn schedule(&mut self, budget: Budget) -> Result<()> {
        self.steps += 1;
        grow(&mut self.awake_in, self.store.places.len());
        grow(&mut self.wake_links, 8 * self.visits.len());
        let (step, wake_links, awake_in, visits) =
            (self.steps, &mut self.wake_links[..], &mut self.awake_in[..], &mut self.visits[..]);
        let (mut woken, mut link_count) = (0, 0);
        for (visit, changes) in self.changes[..visits.len()].iter().enumerate() {
            let tile = visits[visit];
            let (directions, count) = changes.wakes_others();
            wake_links[link_count..link_count + 8]
                .copy_from_slice(&directions.map(|direction| 9 * tile + u32::from(direction)));
            link_count += usize::from(count);
            visits[woken] = tile;
            woken += usize::from(changes.wakes_itself());
            awake_in[tile as usize] = step * u64::from(changes.wakes_itself());
        }

        self.visits.resize(woken + link_count, ABSENT);
        let mut links_done = 0;
        while links_done < link_count {
            let links = self.store.neighbours.as_flattened();
            let awake_in = &mut self.awake_in[..];
            let visits = &mut self.visits[..];
            let reached = self.wake_links[links_done..link_count].iter().map(|&link| links[link as usize]);
            for tile in reached.take_while(|&tile| tile != ABSENT) {
                visits[woken] = tile;
                woken += usize::from(std::mem::replace(&mut awake_in[tile as usize], step) != step);
                links_done += 1;
            }
            if let Some(&link) = self.wake_links[links_done..link_count].first() {
                // The schedule is lost if this fails, so the next step must start afresh.
                self.store.check_room(1, budget).inspect_err(|_| self.stride = 0)?;
                self.store.create_beside(link as usize / 9, link as usize % 9);
                grow(&mut self.awake_in, self.store.places.len());
            }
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
            let batch = Batch { cells, neighbours, places, visits, generation, generations, results, changes };
            context.kernel.advance_tiles(batch);
        };
        match context.workers.pool_for(count * context.kernel.effort(), THREADED_VISITS) {
            Some(pool) => pool.install(|| {
                let share = count.div_ceil(4 * pool.current_num_threads());
                let shares = self.visits.par_chunks(share).zip(results.par_chunks_mut(share * store.planes));
                shares.zip(changes.par_chunks_mut(share)).for_each(visit);
            }),
            None => visit(((&self.visits, results), changes)),
        }
        self.store.replace(&self.visits, &self.results);
    }

    /// Takes up to `max_steps` steps, or fewer if the call's share of work is used up.
    fn take_steps(&mut self, context: &Context, generation: u64, max_steps: u64, work: &mut WorkDone) -> Result<()> {
        for _ in 0..max_steps {
            self.schedule(context.budget)?;
            if !self.visits.is_empty() {
                self.step(context, generation.wrapping_add(work.steps * self.stride as u64));
            }
            work.steps += 1;
            work.visits += self.visits.len() + 1;
            if work.visits >= work.max_visits {
                break;
            }
        }
        Ok(())
    }
}

/// The work done in one call.
struct WorkDone {
    steps: u64,
    visits: usize,
    max_visits: usize,
}

/// Makes `items` at least `length` long.
#[inline]
fn grow<T: Clone + Default>(items: &mut Vec<T>, length: usize) {
    if items.len() < length {
        items.resize(length, T::default());
    }
}

impl Engine for Tiles {
    fn advance(&mut self, context: &Context, generation: &BigUint, limit: &BigUint, _: &Control) -> Result<Advance> {
        let stats = self.run(context, generation, limit, VISITS_PER_CALL / context.kernel.effort())?;
        Ok(Advance { drew: true, ..Advance::certain(stats.generations) })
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

    fn states(&self) -> CellStates {
        CellStates::Rows(self.store.to_cells())
    }

    fn release_scratch(&mut self) {
        (self.stride, self.visits, self.changes, self.results, self.wake_links) = Default::default();
    }
}
