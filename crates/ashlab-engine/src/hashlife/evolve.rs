//! The recursion that finds the future of a node.
//!
//! Nearly all its time goes to waiting for memory, so squares are looked up in groups, with every slot requested before
//! the first is read. With several threads, each runs the same recursion from the root, and defers the nodes that
//! another is busy with. That spreads them over the tree with no queue of tasks.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use ashlab_base::Control;
use ashlab_grid::{LEAF_LEVEL, Leaf, MAX_PLANES, Quarters};

use super::Square;
use super::hash_table::Full;
use super::store::{BUSY, Store, UNKNOWN, hash_leaf, hash_node, words_of};
use crate::kernel::{Kernel, hashlife_leaf};

/// The level whose futures the kernel computes.
const KERNEL_LEVEL: usize = LEAF_LEVEL + 1;

/// Nodes computed between two checks for a halt.
const POLL_NODES: u64 = 128;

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

/// What a thread keeps from one walk to the next.
#[derive(Clone, Default)]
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
}

impl Worker {
    /// Gets ready to walk a store of this many levels.
    pub(super) fn prepare(&mut self, levels: usize) {
        self.poll_at = 0;
        self.in_progress.clear();
        self.spare.resize(levels, 0..0);
        self.scratch.resize(5 * 9 * MAX_PLANES, Leaf::default());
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
    pub(super) halted: &'a AtomicBool,
    pub(super) backwards: bool,
}

impl<const SHARED: bool> Walk<'_, SHARED> {
    #[inline(always)]
    pub(super) fn add_nodes<const N: usize>(&mut self, level: usize, keys: [Quarters; N]) -> Result<[u32; N], Halt> {
        let (stored, spare) = (&self.store.levels[level], &mut self.worker.spare[level]);
        let hashes = map_inline(keys, hash_node);
        hashes.iter().for_each(|&hash| stored.index.prefetch(hash));
        let mut nodes = [0; N];
        for i in 0..N {
            nodes[i] = stored.add_node::<SHARED>(keys[i], hashes[i], spare).map_err(|Full| Halt::Full(level as u32))?;
        }
        Ok(nodes)
    }

    /// The futures of some nodes of one level.
    #[inline(always)]
    pub(super) fn futures<const N: usize>(&mut self, level: usize, nodes: [u32; N]) -> Result<[u32; N], Halt> {
        let stored = &self.store.levels[level].nodes[..];
        let mut futures = map_inline(nodes, |node| stored[node as usize].future());
        let mut missing =
            futures.iter().enumerate().fold(0u32, |missing, (i, &future)| missing | u32::from(future >= BUSY) << i);
        if missing != 0 && level == KERNEL_LEVEL {
            self.kernel_futures(&nodes, missing, &mut futures)?;
            return Ok(futures);
        }
        let mut deferred = 0;
        while missing | deferred != 0 {
            let (first_try, todo) = if missing != 0 { (true, &mut missing) } else { (false, &mut deferred) };
            let i = if SHARED && self.backwards { todo.ilog2() } else { todo.trailing_zeros() } as usize;
            *todo ^= 1 << i;
            futures[i] = match stored[nodes[i] as usize].future() {
                BUSY if SHARED && first_try => {
                    deferred |= 1 << i;
                    continue;
                }
                BUSY | UNKNOWN => self.compute(level, nodes[i])?,
                known => known,
            };
        }
        Ok(futures)
    }

    /// Nine overlapping squares of the level below cover the node. Their futures make four, and those make one.
    fn compute(&mut self, level: usize, node: u32) -> Result<u32, Halt> {
        self.worker.nodes += 1;
        if self.worker.nodes >= self.worker.poll_at {
            self.poll()?;
        }
        let store = self.store;
        let node = &store.levels[level].nodes[node as usize];
        if SHARED {
            node.set_future(BUSY);
        }
        let corners = node.quarters();
        let [nw, ne, sw, se] = map_inline(corners, |corner| store.quarters(level - 1, corner));
        let between = [
            [nw[1], ne[0], nw[3], ne[2]],
            [nw[2], nw[3], sw[0], sw[1]],
            [nw[3], ne[2], sw[1], se[0]],
            [ne[2], ne[3], se[0], se[1]],
            [sw[1], se[0], sw[3], se[2]],
        ];
        let [north, west, middle, east, south] = self.add_nodes(level - 1, between)?;
        let nine = [corners[0], north, corners[1], west, middle, east, corners[2], south, corners[3]];
        let future = self.future_from(level - 1, nine).inspect_err(|_| self.hold(level - 1, &nine))?;
        node.set_future(future);
        Ok(future)
    }

    #[inline(always)]
    fn future_from(&mut self, level: usize, nine: [u32; 9]) -> Result<u32, Halt> {
        let nine = self.futures(level, nine)?;
        let four = map_inline([0, 1, 3, 4], |first| [nine[first], nine[first + 1], nine[first + 3], nine[first + 4]]);
        if level - 1 > self.step_log {
            self.worker.slowed_nodes += 1;
            let quarters = self.middles(level, four)?;
            return Ok(self.add_nodes(level, [quarters])?[0]);
        }
        let four = self.add_nodes(level, four)?;
        let future = self.futures(level, four).and_then(|quarters| self.add_nodes(level, [quarters]));
        Ok(future.inspect_err(|_| self.hold(level, &four))?[0])
    }

    #[cold]
    pub(super) fn hold(&mut self, level: usize, nodes: &[u32]) {
        self.worker.in_progress.extend(nodes.iter().map(|&index| Square { level, index }));
    }

    /// The middles, as they are, of four squares of `level` given by their quarters.
    #[inline(never)]
    fn middles(&mut self, level: usize, squares: [Quarters; 4]) -> Result<Quarters, Halt> {
        if level > KERNEL_LEVEL {
            let store = self.store;
            return self.add_nodes(level - 1, squares.map(|quarters| innermost(store, level - 1, quarters)));
        }
        let mut middles = [0; 4];
        self.run_kernel(&squares, 0, &mut middles)?;
        Ok(middles)
    }

    /// Fills in the futures for which `missing` has a bit.
    #[inline(never)]
    fn kernel_futures(&mut self, nodes: &[u32], missing: u32, futures: &mut [u32]) -> Result<(), Halt> {
        let stored = &self.store.levels[KERNEL_LEVEL].nodes;
        let places = || std::iter::successors(Some(missing), |rest| Some(rest & (rest - 1)).filter(|&rest| rest != 0));
        let (mut squares, mut found, mut count) = ([[0; 4]; 9], [0; 9], 0);
        for (square, rest) in squares.iter_mut().zip(places()) {
            *square = stored[nodes[rest.trailing_zeros() as usize] as usize].quarters();
            count += 1;
        }
        self.worker.nodes += count as u64;
        let generations = 1 << self.step_log.min(hashlife_leaf::MAX_GENERATIONS.ilog2() as usize);
        self.run_kernel(&squares[..count], generations, &mut found)?;
        for (future, rest) in found.into_iter().zip(places()) {
            futures[rest.trailing_zeros() as usize] = future;
            stored[nodes[rest.trailing_zeros() as usize] as usize].set_future(future);
        }
        Ok(())
    }

    /// The middle leaf of each of up to nine squares, some generations on.
    #[inline(always)]
    fn run_kernel(&mut self, squares: &[Quarters], generations: usize, middles: &mut [u32]) -> Result<(), Halt> {
        let (stored, planes) = (&self.store.levels[LEAF_LEVEL], self.store.planes);
        let (quarters, results) = self.worker.scratch.split_at_mut(4 * 9 * MAX_PLANES);
        let (quarters, results) = (&mut quarters[..4 * squares.len() * planes], &mut results[..squares.len() * planes]);
        for plane in 0..planes {
            for (i, &leaf) in squares.as_flattened().iter().enumerate() {
                quarters[i * planes + plane] = bytemuck::cast(words_of(&stored.leaves[leaf as usize * planes + plane]));
            }
        }
        self.kernel.advance_squares(quarters, self.phase, generations, results);
        let mut hashes = [0; 9];
        for (i, hash) in hashes.iter_mut().enumerate().take(squares.len()) {
            *hash = hash_leaf(results[i * planes..][..planes].iter().map(|&plane| bytemuck::cast(plane)));
            stored.index.prefetch(*hash);
        }
        for (i, middle) in middles.iter_mut().enumerate().take(squares.len()) {
            let leaf = &results[i * planes..][..planes];
            let added = stored.add_leaf::<SHARED>(leaf, hashes[i], &mut self.worker.spare[LEAF_LEVEL]);
            *middle = added.map_err(|Full| Halt::Full(LEAF_LEVEL as u32))?;
        }
        Ok(())
    }

    #[cold]
    fn poll(&mut self) -> Result<(), Halt> {
        self.worker.poll_at = self.worker.nodes + POLL_NODES;
        if self.control.is_cancelled() || self.halted.load(Relaxed) {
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

/// The quarter of each of four nodes of `level` that touches the point where they meet.
pub(super) fn innermost(store: &Store, level: usize, nodes: Quarters) -> Quarters {
    [0, 1, 2, 3].map(|place| store.quarters(level, nodes[place])[3 - place])
}
