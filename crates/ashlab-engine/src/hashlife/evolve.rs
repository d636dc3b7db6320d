//! The recursion that finds the futures of nodes.
//!
//! Nearly all its time would go to waiting for memory. So it takes a batch of nodes of one level through each stage
//! together, and requests every slot of a stage before it reads the first.
//!
//! With several threads, each runs the same recursion from the root, and defers the nodes that another is busy with.
//! That spreads them over the tree with no queue of tasks. A thread that finds nothing else follows the other down, and
//! while it does, the other leaves it half of each batch.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use ashlab_base::Control;
use ashlab_grid::{LEAF_LEVEL, Leaf, MAX_PLANES, Quarters};
use bytemuck::Zeroable;

use super::Square;
use super::hash_table::Full;
use super::store::{BLOCK_LEVEL, BUSY, Store, UNKNOWN, add_node, hash_leaf, hash_node, words_of};
use super::streams::Streams;
use crate::kernel::{Kernel, hashlife_leaf};

/// Nodes computed between two checks for a halt.
const POLL_NODES: u64 = 128;

/// The most nodes in a batch.
pub(super) const BATCH: usize = 32;

/// No fewer than the futures that are asked for at once.
const MAX_MISSING: usize = (9 * BATCH).next_power_of_two();

/// Why a walk ended without its answer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Halt {
    /// This level has no room.
    Full(u32),
    /// It reached its limit of work.
    WorkLimit,
    /// It was cancelled, or another thread halted.
    Stopped,
}

/// The batch in progress at one level: its nodes, and up to nine squares of the level below for each.
#[derive(Zeroable)]
pub(super) struct Batch {
    /// The places of the futures that were missing, among those asked for.
    missing: [u16; MAX_MISSING],
    nodes: [u32; BATCH],
    squares: [u32; 9 * BATCH],
    futures: [u32; 9 * BATCH],
}

/// What one stage passes to the next: squares to look up, and the places of missing futures.
#[derive(Zeroable)]
pub(super) struct Lookups {
    keys: [Quarters; 5 * BATCH],
    hashes: [u64; 5 * BATCH],
    missing: [u16; MAX_MISSING],
}

/// What the threads of one walk tell each other.
#[derive(Default)]
pub(super) struct Signals {
    pub(super) halted: AtomicBool,
    /// How many are repeating the work of another.
    followers: AtomicU32,
}

/// What a thread keeps from one walk to the next.
#[derive(Default)]
pub(super) struct Worker {
    /// For each level, the indices that it has claimed and not used.
    pub(super) spare: Vec<Range<u32>>,
    /// Nodes whose futures it has computed: in all, and with less than their full step.
    pub nodes: u64,
    pub(super) slowed_nodes: u64,
    /// The nodes whose futures its last walk was relying on when it halted.
    pub(super) in_progress: Vec<Square>,
    /// The count of nodes at which to check for a halt.
    poll_at: u64,
    /// The kernel's input and output.
    scratch: Vec<Leaf>,
    /// Those not in use.
    #[expect(clippy::vec_box, reason = "they are moved in and out at each level")]
    pub(super) batches: Vec<Box<Batch>>,
    pub(super) streams: Streams,
}

impl Worker {
    /// Gets ready to walk a store of this many levels.
    pub(super) fn prepare(&mut self, levels: usize) {
        self.poll_at = 0;
        self.in_progress.clear();
        self.spare.resize(levels, 0..0);
        self.scratch.resize(5 * BATCH * MAX_PLANES, Leaf::default());
    }
}

pub(super) struct Walk<'a, const SHARED: bool> {
    pub(super) store: &'a Store,
    pub(super) kernel: &'a Kernel,
    /// A node of level `k` looks `2^min(k - 2, step_log)` generations ahead.
    pub(super) step_log: usize,
    pub(super) phase: u64,
    pub(super) worker: Worker,
    /// The count of nodes at which to halt.
    pub(super) work_limit: u64,
    pub control: &'a Control,
    pub(super) signals: &'a Signals,
    /// At most [`BATCH`].
    pub(super) batch_size: usize,
    pub(super) is_following: bool,
    pub(super) lookups: Lookups,
}

impl<const SHARED: bool> Walk<'_, SHARED> {
    pub(super) fn add_node(&mut self, level: usize, quarters: Quarters) -> Result<u32, Halt> {
        let mut node = [0];
        self.lookups.keys[0] = quarters;
        self.add_nodes(level, &mut node).map(|()| node[0])
    }

    /// Finds or adds the nodes whose quarters are the first keys of `lookups`.
    #[inline(always)]
    fn add_nodes(&mut self, level: usize, nodes: &mut [u32]) -> Result<(), Halt> {
        let (stored, spare) = (&self.store.levels[level], &mut self.worker.spare[level]);
        let (table, stored) = (stored.index.table(), &stored.nodes[..]);
        let (keys, hashes) = (&self.lookups.keys[..nodes.len()], &mut self.lookups.hashes[..nodes.len()]);
        for (hash, &key) in hashes.iter_mut().zip(keys) {
            *hash = hash_node(key);
            table.prefetch(*hash);
        }
        for ((node, &key), &hash) in nodes.iter_mut().zip(keys).zip(&*hashes) {
            *node = add_node::<SHARED>(table, stored, key, hash, spare).map_err(|Full| Halt::Full(level as u32))?;
        }
        Ok(())
    }

    /// Finds the futures of some nodes of one level.
    #[inline(always)]
    pub(super) fn futures(&mut self, level: usize, nodes: &[u32], futures: &mut [u32]) -> Result<(), Halt> {
        let (stored, mut missing) = (&self.store.levels[level].nodes[..], 0);
        // This has no branch on the futures, since a CPU could not predict it.
        for (place, (future, &node)) in (0..).zip(futures.iter_mut().zip(nodes)) {
            *future = stored[node as usize].future();
            self.lookups.missing[missing % MAX_MISSING] = place;
            missing += usize::from(*future >= BUSY);
        }
        if missing == 0 { Ok(()) } else { self.find_missing(level, nodes, futures, missing) }
    }

    /// Fills in the futures whose places are the first `count` that are missing in `lookups`.
    #[inline(never)]
    fn find_missing(&mut self, level: usize, nodes: &[u32], futures: &mut [u32], mut count: usize) -> Result<(), Halt> {
        let stored = &self.store.levels[level].nodes[..];
        let node_at = |place: u16| &stored[nodes[usize::from(place)] as usize];
        if level == BLOCK_LEVEL + 1 {
            // A block of the highest states looks missing, and is then computed again.
            for &place in &self.lookups.missing[..count] {
                futures[usize::from(place)] = self.kernel.advance_blocks(node_at(place).quarters());
                node_at(place).set_future(futures[usize::from(place)]);
            }
            return Ok(());
        }
        let mut batch = self.worker.batches.pop().unwrap_or_else(bytemuck::zeroed_box);
        batch.missing[..count].copy_from_slice(&self.lookups.missing[..count]);
        // First the nodes that it can claim, and then any that another thread is still busy with.
        let (was_following, mut is_following) = (self.is_following, false);
        while count > 0 {
            let mut next = 0;
            while next < count {
                let is_followed = SHARED && self.signals.followers.load(Relaxed) > 0;
                let (room, mut taken) = (self.batch_size.min(if is_followed { count.div_ceil(2) } else { count }), 0);
                while next < count && taken < room {
                    let (index, node) = (nodes[usize::from(batch.missing[next])], node_at(batch.missing[next]));
                    batch.nodes[taken] = index;
                    taken += usize::from(if is_following { node.future() >= BUSY } else { node.mark(UNKNOWN, BUSY) });
                    next += 1;
                }
                self.set_following(is_following);
                if taken > 0
                    && let Err(halt) = self.compute(level, &mut batch, taken)
                {
                    batch.nodes[..taken].iter().for_each(|&node| _ = stored[node as usize].mark(BUSY, UNKNOWN));
                    self.hold(level, nodes);
                    self.worker.batches.push(batch);
                    return Err(halt);
                }
            }
            for number in 0..std::mem::take(&mut count) {
                let place = batch.missing[number];
                (futures[usize::from(place)], batch.missing[count]) = (node_at(place).future(), place);
                count += usize::from(futures[usize::from(place)] >= BUSY);
            }
            is_following = true;
        }
        self.set_following(was_following);
        self.worker.batches.push(batch);
        Ok(())
    }

    #[inline(always)]
    fn set_following(&mut self, is_following: bool) {
        if SHARED && std::mem::replace(&mut self.is_following, is_following) != is_following {
            self.signals.followers.fetch_add(if is_following { 1 } else { u32::MAX }, Relaxed);
        }
    }

    /// Sets the futures of the first `count` nodes of `batch`.
    ///
    /// Nine overlapping squares of the level below cover a node. Their futures make four, and those make one.
    #[inline(always)]
    fn compute(&mut self, level: usize, batch: &mut Batch, mut count: usize) -> Result<(), Halt> {
        if self.may_have_streams(level) {
            count = self.advance_streams(level, &mut batch.nodes[..count])?;
        }
        self.count_work(count as u64)?;
        let (store, below, Batch { nodes, squares, futures, .. }) = (self.store, level - 1, batch);
        let (stored, nodes) = (&store.levels[level].nodes[..], &nodes[..count]);
        let (corners, between) = squares[..9 * count].split_at_mut(4 * count);
        let corners = corners.as_chunks_mut::<4>().0;
        corners.iter_mut().zip(nodes).for_each(|(corners, &node)| *corners = stored[node as usize].quarters());
        if below == store.leaf_level {
            let generations = 1 << self.step_log.min(hashlife_leaf::MAX_GENERATIONS.ilog2() as usize);
            self.run_kernel(corners, generations, &mut futures[..count])?;
        } else {
            let lower = &store.levels[below].nodes[..];
            for (keys, corners) in self.lookups.keys.as_chunks_mut::<5>().0.iter_mut().zip(&*corners) {
                *keys = between_quarters(map_inline(*corners, |corner| lower[corner as usize].quarters()));
            }
            self.add_nodes(below, between)?;
            self.futures(below, &squares[..9 * count], &mut futures[..9 * count])?;
            self.finish(below, futures, count).inspect_err(|_| self.hold(below, &squares[..9 * count]))?;
        }
        nodes.iter().zip(&*futures).for_each(|(&node, &future)| stored[node as usize].set_future(future));
        Ok(())
    }

    /// Replaces the futures of the corners and of the squares between them, at `level`, with those of `count` nodes.
    #[inline(always)]
    fn finish(&mut self, level: usize, futures: &mut [u32; 9 * BATCH], count: usize) -> Result<(), Halt> {
        let (corners, between) = futures.split_at(4 * count);
        let nines = corners.as_chunks::<4>().0.iter().zip(between.as_chunks::<5>().0);
        for (keys, (&[nw, ne, sw, se], &[n, w, c, e, s])) in
            self.lookups.keys.as_chunks_mut::<4>().0.iter_mut().zip(nines)
        {
            *keys = [[nw, n, w, c], [n, ne, c, e], [w, c, sw, s], [c, e, s, se]];
        }
        // The nine futures are now in the keys. Their room takes the four squares, and the futures of those.
        let (quarters, four) = futures[..8 * count].split_at_mut(4 * count);
        let is_slowed = level - 1 > self.step_log;
        if is_slowed {
            self.worker.slowed_nodes += count as u64;
            self.middles(level, quarters)?;
        } else {
            self.add_nodes(level, four)?;
            self.futures(level, four, quarters)?;
        }
        self.lookups.keys.iter_mut().zip(quarters.as_chunks().0).for_each(|(key, quarters)| *key = *quarters);
        self.add_nodes(level, &mut quarters[..count])
            .inspect_err(|_| self.hold(level, if is_slowed { &[] } else { four }))
    }

    #[cold]
    pub(super) fn hold(&mut self, level: usize, nodes: &[u32]) {
        self.worker.in_progress.extend(nodes.iter().map(|&index| Square { level, index }));
    }

    /// Finds the middles, as they are, of the squares of `level` whose quarters are the first keys of `lookups`.
    #[inline(never)]
    fn middles(&mut self, level: usize, middles: &mut [u32]) -> Result<(), Halt> {
        let store = self.store;
        if level - 1 > store.leaf_level {
            self.lookups.keys[..middles.len()].iter_mut().for_each(|key| *key = innermost(store, level - 1, *key));
            return self.add_nodes(level - 1, middles);
        } else if store.leaf_level == BLOCK_LEVEL {
            middles.iter_mut().zip(&self.lookups.keys).for_each(|(middle, &square)| *middle = middle_block(square));
            return Ok(());
        }
        for (number, middles) in middles.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let squares = self.lookups.keys.as_chunks::<4>().0[number];
            self.run_kernel(&squares, 0, middles)?;
        }
        Ok(())
    }

    /// The middle leaf of each of a batch of squares, some generations on.
    #[inline(never)]
    fn run_kernel(&mut self, squares: &[Quarters], generations: usize, middles: &mut [u32]) -> Result<(), Halt> {
        let (stored, planes) = (&self.store.levels[LEAF_LEVEL], self.store.planes);
        let (quarters, results) = self.worker.scratch.split_at_mut(4 * BATCH * MAX_PLANES);
        let (quarters, results) = (&mut quarters[..4 * squares.len() * planes], &mut results[..squares.len() * planes]);
        for plane in 0..planes {
            for (i, &leaf) in squares.as_flattened().iter().enumerate() {
                quarters[i * planes + plane] = bytemuck::cast(words_of(&stored.leaves[leaf as usize * planes + plane]));
            }
        }
        self.kernel.advance_squares(quarters, self.phase, generations, results);
        let hashes = &mut self.lookups.hashes[..squares.len()];
        for (i, hash) in hashes.iter_mut().enumerate() {
            *hash = hash_leaf(results[i * planes..][..planes].iter().map(|&plane| bytemuck::cast(plane)));
            stored.index.table().prefetch(*hash);
        }
        for (i, (middle, &hash)) in middles.iter_mut().zip(&*hashes).enumerate() {
            let added =
                stored.add_leaf::<SHARED>(&results[i * planes..][..planes], hash, &mut self.worker.spare[LEAF_LEVEL]);
            *middle = added.map_err(|Full| Halt::Full(LEAF_LEVEL as u32))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn count_work(&mut self, nodes: u64) -> Result<(), Halt> {
        self.worker.nodes += nodes;
        if self.worker.nodes >= self.worker.poll_at { self.poll() } else { Ok(()) }
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Halt> {
        self.worker.poll_at = self.worker.nodes + POLL_NODES;
        if self.control.is_cancelled() || self.signals.halted.load(Relaxed) {
            return Err(Halt::Stopped);
        }
        if self.worker.nodes >= self.work_limit { Err(Halt::WorkLimit) } else { Ok(()) }
    }
}

/// `array::map`, which is not inlined across codegen units, and then costs a tenth of HashLife's time.
#[inline(always)]
fn map_inline<T: Copy, U: Copy + Default, const N: usize>(items: [T; N], convert: impl Fn(T) -> U) -> [U; N] {
    let mut converted = [U::default(); N];
    for i in 0..N {
        converted[i] = convert(items[i]);
    }
    converted
}

/// The quarters of the five squares that lie between four, given the quarters of those.
#[inline(always)]
pub(super) fn between_quarters([nw, ne, sw, se]: [Quarters; 4]) -> [Quarters; 5] {
    [
        [nw[1], ne[0], nw[3], ne[2]],
        [nw[2], nw[3], sw[0], sw[1]],
        [nw[3], ne[2], sw[1], se[0]],
        [ne[2], ne[3], se[0], se[1]],
        [sw[1], se[0], sw[3], se[2]],
    ]
}

fn middle_block([nw, ne, sw, se]: Quarters) -> u32 {
    nw >> 24 | ne >> 8 & 0xFF00 | sw << 8 & 0xFF_0000 | se << 24
}

/// The quarter of each of four nodes of `level` that touches the point where they meet.
pub(super) fn innermost(store: &Store, level: usize, nodes: Quarters) -> Quarters {
    [0, 1, 2, 3].map(|place| store.quarters(level, nodes[place])[3 - place])
}
