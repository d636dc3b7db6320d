//! HashLife (Gosper, 1984): the engine for regular patterns and far futures.
//!
//! The plane is a quadtree in which equal squares are one node. Nothing travels faster than a cell a generation, so a
//! square of side 2^k fixes its own middle half for the next 2^(k-2) generations. That future is found from the futures
//! of thirteen squares of half the side, and is remembered with the node. A square that recurs, at any place or time,
//! is never computed again; so where a pattern repeats itself, twice the generations cost one more level of the tree.
//!
//! A run is a series of steps, each a power of two long: the binary digits of the distance, lowest first. Steps are
//! capped, and the cap doubles while they stay quick, so there is always a recent whole generation to stop at.

mod evolve;
mod gc;
mod hash_table;
mod import_export;
mod store;
mod streams;

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use ashlab_base::{Control, Error, Result};
use ashlab_grid::{CellStates, LEAF_LEVEL, MAX_LEVEL, Quadtree};
use num_bigint::BigUint;
use rayon::prelude::*;

use self::evolve::{BATCH, Halt, Signals, Walk, Worker, innermost};
use self::gc::Keep;
use self::hash_table::Full;
use self::store::{BLOCK_LEVEL, Store};
use crate::{Advance, Context, Engine};

/// The first cap on a step, as a power of two.
const FIRST_CAP: usize = 5;

/// A step shorter than the kernel's needs no less memory.
const MIN_CAP: usize = 3;

/// At each level, a collection first tries to keep the number of all squares divided by this.
const NEWEST_SHARE: usize = 32;

/// A step that needs this many collections is shortened, so that every step ends.
const MAX_COLLECTIONS: u32 = 24;

/// A few collections cost little. This many mean that the run is thrashing.
const COLLECTIONS_TO_WARN: u64 = 100;
const THRASHING: &str = "the memory budget keeps making HashLife forget its work, so this run may be very slow";

/// A tree with more levels than this came from a far generation, and its steps start at its own scale, since each
/// short one would have to pass through every level.
const DEEP_LEVEL: usize = 64;

/// Nodes in a step of about a third of a second.
const QUICK_STEP_NODES: u64 = 1 << 20;

/// Once memory is short, a batch has a node for each so many bytes of the store. A halt wastes the batches in progress,
/// and a small store gains little from them.
const BYTES_PER_BATCHED_NODE: usize = 2 << 20;

/// Nodes in a step, below which one thread is faster.
const THREADED_NODES: usize = 4000;

#[derive(Clone, Copy)]
struct Square {
    level: usize,
    index: u32,
}

pub(crate) struct HashLife {
    store: Store,
    root: Square,
    /// The futures in the store are for steps of two to this power.
    step_log: usize,
    /// They start in this phase of the rule. A rule has two at most, so a longer step ends in the phase that it began.
    phase: u64,
    cap_log: usize,
    workers: Vec<Worker>,
    collections: u64,
}

impl HashLife {
    pub(crate) fn new(context: &Context, tree: &Quadtree) -> Result<Self> {
        // A lookup is slow for each cell, and its patterns are mostly machines in which only small squares recur.
        let leaf_level = if context.kernel.is_lookup() { BLOCK_LEVEL } else { LEAF_LEVEL };
        let mut store = Store::new(context.kernel.planes(), leaf_level, context.budget);
        let root = store.import(tree).map_err(|Full| context.budget.exceeded())?;
        let cap_log = if root.level > DEEP_LEVEL { root.level - 12 } else { FIRST_CAP };
        Ok(Self { store, root, step_log: 0, phase: 0, cap_log, workers: vec![Worker::default()], collections: 0 })
    }

    pub(crate) fn tree(&self) -> Quadtree {
        self.store.export(self.root)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.store.bytes
    }

    /// The length of the next step, as a power of two.
    pub(crate) fn next_step_log(&self, limit: &BigUint) -> usize {
        self.cap_log.min(limit.trailing_zeros().unwrap_or(0) as usize)
    }

    /// Takes one step of at most `limit`, and returns its length. That is 0 if it was cancelled, or needed more
    /// than `max_work` work.
    pub(crate) fn step(
        &mut self,
        context: &Context,
        generation: &BigUint,
        limit: &BigUint,
        max_work: u64,
        control: &Control,
    ) -> Result<BigUint> {
        if std::mem::replace(&mut self.phase, context.kernel.phase(generation)) != self.phase {
            self.store.forget_futures(0);
            self.workers.iter_mut().for_each(|worker| worker.streams.forget_nodes());
        }
        let work_limit = self.work().saturating_add(max_work);
        let (nodes_before, slowed_before) = (self.workers[0].nodes, self.workers[0].slowed_nodes);
        let (mut was_out_of_memory, mut collections) = (false, 0);
        loop {
            let step_log = self.next_step_log(limit);
            if step_log != self.step_log {
                self.store.forget_futures(step_log.min(self.step_log) + 3);
                self.step_log = step_log;
            }
            match self.try_step(context, work_limit, control)? {
                Ok(()) => {
                    if !was_out_of_memory {
                        let Worker { nodes, slowed_nodes, .. } = self.workers[0];
                        self.adjust_cap(nodes - nodes_before, slowed_nodes - slowed_before);
                    }
                    return Ok(BigUint::from(1u8) << step_log);
                }
                Err(Halt::WorkLimit | Halt::Stopped) => return Ok(BigUint::ZERO),
                Err(Halt::Full(_)) => {
                    collections += 1;
                    self.collections += 1;
                    if self.collections == COLLECTIONS_TO_WARN {
                        control.warn(THRASHING);
                    }
                    let has_room = self.collect(true).map_err(|Full| context.budget.exceeded())?;
                    if has_room && collections < MAX_COLLECTIONS {
                        continue;
                    } else if was_out_of_memory && step_log <= MIN_CAP {
                        return Err(context.budget.exceeded());
                    }
                    // The step's work so far is lost, and a shorter one needs fewer nodes at a time.
                    (self.cap_log, was_out_of_memory, collections) = (step_log.saturating_sub(1).max(MIN_CAP), true, 0);
                }
            }
        }
    }

    /// Returns whether there is room to continue the step that was halted.
    fn collect(&mut self, keep_work: bool) -> std::result::Result<bool, Full> {
        for worker in &mut self.workers {
            worker.spare.clear();
            worker.streams.forget_nodes();
        }
        let in_progress: Vec<_> = self.workers.iter_mut().flat_map(|worker| worker.in_progress.drain(..)).collect();
        let keep = Keep { in_progress: &in_progress, newest: self.store.len() / NEWEST_SHARE };
        self.store.collect(&mut self.root, if keep_work { keep } else { Keep::default() })
    }

    fn adjust_cap(&mut self, nodes: u64, slowed: u64) {
        // Slowed nodes are the overhead of a short step. While they are a large share, a longer one is cheaper.
        if nodes < QUICK_STEP_NODES || 8 * slowed > nodes {
            self.cap_log = self.cap_log.max(self.step_log + 1);
        } else if nodes > 8 * QUICK_STEP_NODES && 64 * slowed < nodes {
            self.cap_log = self.step_log.saturating_sub(1).max(MIN_CAP);
        }
    }

    /// Replaces the root with its future, growing the store as needed within the budget.
    fn try_step(&mut self, context: &Context, work_limit: u64, control: &Control) -> Result<Outcome<()>> {
        // The pattern must lie in the middle quarter, so that it cannot outgrow the middle half.
        let level = (self.root.level + 2).max(self.step_log + 3);
        if level > MAX_LEVEL {
            let limit = MAX_LEVEL - 2;
            return Err(Error::limit(format!("the pattern has spread over 2^{limit} cells, which is the limit")));
        }
        if let Some(full) = (self.store.levels.len()..=level).find(|&level| self.store.reserve(level, 0).is_err()) {
            return Ok(Err(Halt::Full(full as u32)));
        }
        let started_at = self.work();
        loop {
            match self.walk(context, level, started_at..work_limit, control) {
                Ok(root) => {
                    self.root = root;
                    return Ok(Ok(()));
                }
                Err(Halt::Full(level)) if self.store.reserve(level as usize, 0).is_ok() => self.store.reserve_ahead(),
                Err(Halt::WorkLimit) if self.work() < work_limit => {}
                Err(halt) => return Ok(Err(halt)),
            }
        }
    }

    /// One attempt at a step that may use this range of [`work`](Self::work). On one thread it halts early, so that a
    /// long step can restart on all threads.
    fn walk(&mut self, context: &Context, level: usize, work: Range<u64>, control: &Control) -> Outcome<Square> {
        let done = (self.work() - work.start) as usize;
        let pool = context.workers.pool_for(done, THREADED_NODES);
        let threads = pool.map_or(1, rayon::ThreadPool::current_num_threads);
        self.workers.resize_with(threads.max(self.workers.len()), Worker::default);
        let (store, kernel, step_log, phase, root, signals) =
            (&self.store, &context.kernel, self.step_log, self.phase, self.root, &Signals::default());
        let early = context.workers.threshold(THREADED_NODES).saturating_sub(done);
        let work_limit = if early > 0 { work.end.min(self.work() + early as u64) } else { work.end };
        let batch_size =
            if self.collections > 0 { (store.bytes / BYTES_PER_BATCHED_NODE).clamp(1, BATCH) } else { BATCH };
        macro_rules! walk {
            ($shared:literal, $number:expr, $place:expr) => {{
                let mut worker = std::mem::take($place);
                worker.prepare(store.levels.len());
                let work_limit = if $number == 0 { work_limit } else { u64::MAX };
                let (is_following, lookups) = (false, bytemuck::Zeroable::zeroed());
                let mut walk = Walk::<$shared> {
                    store,
                    kernel,
                    step_log,
                    phase,
                    worker,
                    work_limit,
                    control,
                    signals,
                    batch_size,
                    is_following,
                    lookups,
                };
                let outcome = next_root(&mut walk, root, level);
                signals.halted.store(true, Relaxed);
                *$place = walk.worker;
                outcome
            }};
        }
        let Some(pool) = pool else { return walk!(false, 0, &mut self.workers[0]) };
        let workers = self.workers.par_iter_mut().with_max_len(1).enumerate();
        let outcomes: Vec<_> =
            pool.install(|| workers.map(|(number, place)| walk!(true, number, &mut *place)).collect());
        let rank = |outcome: &Outcome<Square>| match outcome {
            Ok(_) => 0,
            Err(Halt::Stopped) => 2,
            Err(_) => 1,
        };
        outcomes.into_iter().min_by_key(rank).unwrap_or(Err(Halt::Stopped))
    }
}

type Outcome<T> = std::result::Result<T, Halt>;

/// Surrounds `root` with empty space up to `level`, finds its future, and trims the empty space from that.
fn next_root<const SHARED: bool>(walk: &mut Walk<'_, SHARED>, mut root: Square, level: usize) -> Outcome<Square> {
    let store = walk.store;
    while root.level < level {
        let [nw, ne, sw, se] = store.quarters(root.level, root.index);
        let mut quarters = [0; 4];
        for (quarter, parts) in quarters.iter_mut().zip([[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]]) {
            *quarter = walk.add_node(root.level, parts)?;
        }
        root = Square { level: root.level + 1, index: walk.add_node(root.level + 1, quarters)? };
    }
    // If there is no room for the trimming, the future must survive the collection.
    let mut future = [0];
    walk.futures(level, &[root.index], &mut future)?;
    walk.hold(level, &[root.index]);
    root = Square { level: level - 1, index: future[0] };
    while root.level > LEAF_LEVEL + 1 {
        let quarters = store.quarters(root.level, root.index);
        let occupied = |nodes: &[u32]| nodes.iter().filter(|&&node| node != 0).count();
        let inner = innermost(store, root.level - 1, quarters);
        if occupied(quarters.map(|quarter| store.quarters(root.level - 1, quarter)).as_flattened()) > occupied(&inner) {
            break;
        }
        root = Square { level: root.level - 1, index: walk.add_node(root.level - 1, inner)? };
    }
    Ok(root)
}

impl Engine for HashLife {
    fn advance(&mut self, context: &Context, start: &BigUint, limit: &BigUint, control: &Control) -> Result<Advance> {
        self.step(context, start, limit, u64::MAX, control).map(Advance::certain)
    }

    fn counts(&self, context: &Context) -> Vec<BigUint> {
        self.tree().counts(context.kernel.states())
    }

    fn states(&self) -> CellStates {
        CellStates::Tree(self.tree())
    }

    /// Those of the first thread, which works whenever any does.
    fn work(&self) -> u64 {
        self.workers[0].nodes
    }

    fn release_scratch(&mut self) {
        self.workers.iter_mut().for_each(|worker| worker.batches.clear());
        // Collecting takes time, and is needed only if a copy of the pattern might not fit beside the store.
        if self.store.budget.allows(4 * self.store.bytes as u128) {
            return;
        }
        // A table that the system refuses here is asked for again by the next step.
        let _ = self.collect(false);
    }
}
