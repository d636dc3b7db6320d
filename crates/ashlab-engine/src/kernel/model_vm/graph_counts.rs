//! Counting neighbours on a graph. Either each node pulls from all its neighbours, or the nodes that count push to the
//! nodes that see them, which is less work when they are a minority. If fewer still have changed since the last count,
//! only those push.

use std::sync::Arc;

use ashlab_grid::Graph;
use ashlab_rule::{StateRange, is_in};
use fearless_simd::{Simd, SimdBase, SimdMask, dispatch, u8x64};

use super::grid_layout::Strip;
use super::program::{Op, Program};
use super::vector_eval::Inputs;
use crate::kernel::prefetch;

/// Links that are copied at once, whatever a node's degree.
const COPIED: usize = 16;

/// What is computed once for a count, while states stay as they are.
pub(crate) struct Tally {
    counted: StateRange,
    /// A bit for each node, which says whether it counts. Eight times as many nodes then fit in the cache.
    marks: Vec<u64>,
    counts: Option<Vec<u8>>,
}

#[inline(always)]
fn ones(words: impl Iterator<Item = u64>) -> usize {
    words.map(|bits| bits.count_ones() as usize).sum()
}

/// A tally for each count of a program that is to run on some threads.
pub(crate) fn tallies(program: &Program, inputs: Inputs<'_>, states: &[u8], threads: usize) -> Vec<Arc<Tally>> {
    let (Some(graph), Ok(mut cached_tallies)) = (&inputs.space.graph, inputs.space.cached_tallies.lock()) else {
        return Vec::new();
    };
    let tally = |op: &Op| {
        let (Op::Count(counted) | Op::RealCount(counted)) = *op else { return None };
        let place = cached_tallies.iter().position(|tally| tally.counted == counted);
        let earlier = place.and_then(|place| Arc::into_inner(cached_tallies.swap_remove(place)));
        let can_push = matches!(op, Op::Count(_)) && !graph.is_directed;
        let tally = Arc::new(dispatch!(inputs.kernel.level, simd => {
            let marks = mark(simd, states, graph.nodes(), counted);
            let counts = if can_push { pushed_counts(graph, &marks, earlier, threads) } else { None };
            Tally { counted, marks, counts }
        }));
        cached_tallies.push(Arc::clone(&tally));
        Some(tally)
    };
    program.instructions.iter().map(|instruction| &instruction.op).filter_map(tally).collect()
}

/// The count of every node, if pushing is faster than pulling. Pushing uses one thread, and takes a little longer for
/// each edge. Counting afresh also pays if the next generation will need only its changes.
#[inline(always)]
fn pushed_counts(graph: &Graph, marks: &[u64], earlier: Option<Tally>, threads: usize) -> Option<Vec<u8>> {
    let counting = ones(marks.iter().copied());
    let changed = |earlier: &Tally| ones(marks.iter().zip(&earlier.marks).map(|(now, then)| now ^ then));
    let changes = earlier.as_ref().map_or(usize::MAX, changed);
    let is_few = |nodes: usize| nodes.saturating_mul(3 * threads) < 2 * graph.nodes();
    match earlier {
        Some(Tally { marks: then, counts: Some(counts), .. }) if changes < counting && is_few(changes) => {
            let only_in = |a: &[u64], b: &[u64]| a.iter().zip(b).map(|(a, b)| a & !b).collect::<Vec<_>>();
            let counts = push_counts(graph, &only_in(marks, &then), 1, counts);
            Some(push_counts(graph, &only_in(&then, marks), u8::MAX, counts))
        }
        _ if is_few(counting) || is_few(changes.saturating_mul(2)) => {
            Some(push_counts(graph, marks, 1, vec![0; graph.nodes()]))
        }
        _ => None,
    }
}

#[inline(always)]
fn mark<S: Simd>(simd: S, cells: &[u8], nodes: usize, [first, last]: StateRange) -> Vec<u64> {
    let [first, span] = [first, last - first].map(|byte| u8x64::splat(simd, byte));
    let mut bits = vec![0; nodes / 64 + 1];
    for (bits, cells) in bits.iter_mut().zip(cells.as_chunks::<64>().0) {
        *bits = (u8x64::from_slice(simd, cells) - first).simd_le(span).to_bitmask();
    }
    bits[nodes / 64] &= !(!0 << (nodes % 64));
    bits
}

/// Adds `step` to the count of each node that sees a marked one. Their links are first laid end to end, so that no loop
/// has a length that cannot be predicted.
#[inline(always)]
fn push_counts(graph: &Graph, marks: &[u64], step: u8, mut counts: Vec<u8>) -> Vec<u8> {
    const NODES: usize = 512;
    let sources = graph.sources();
    assert!(counts.len() == graph.nodes());
    let (mut pushing, mut targets) = (Vec::with_capacity(NODES), vec![0u32; NODES * usize::from(u8::MAX) + COPIED]);
    let mut target_count = 0;
    for (first, marks) in (0..).step_by(NODES).zip(marks.chunks(NODES / 64).chain([&[][..]])) {
        for (first, mut marks) in (first..).step_by(64).zip(marks.iter().copied()) {
            (0..64).step_by(16).for_each(|node| prefetch(&graph.starts, first + NODES + node));
            while marks != 0 {
                let node = first + marks.trailing_zeros() as usize;
                pushing.push([graph.starts[node], graph.starts[node + 1]].map(|link| link as usize));
                marks &= marks - 1;
            }
        }
        // The links of these nodes are fetched while those of the nodes before them are followed.
        let mut coming = pushing.iter();
        for targets in targets[..target_count].chunks(8) {
            if let Some(&[start, _]) = coming.next() {
                prefetch(sources, start);
                prefetch(sources, start + COPIED - 1);
            }
            for &target in targets {
                // SAFETY: every source of a graph is one of its nodes.
                let count = unsafe { counts.get_unchecked_mut(target as usize) };
                *count = count.wrapping_add(step);
            }
        }
        target_count = 0;
        for [start, end] in pushing.drain(..) {
            match sources.get(start..start + COPIED) {
                Some(links) if end - start <= COPIED => targets[target_count..][..COPIED].copy_from_slice(links),
                _ => targets[target_count..][..end - start].copy_from_slice(&sources[start..end]),
            }
            target_count += end - start;
        }
    }
    counts
}

/// Calls `put` with the place and the count of each node of a strip. A running total over all their links takes no
/// branch for each node, which could not be predicted.
#[inline(always)]
pub(super) fn count(
    graph: &Graph,
    strip: Strip,
    (cells, counted): (&[u8], StateRange),
    tallies: &[Arc<Tally>],
    totals: &mut Vec<u32>,
    mut put: impl FnMut(usize, u32),
) {
    let tally = tallies.iter().find(|tally| tally.counted == counted);
    if let Some(counts) = tally.and_then(|tally| tally.counts.as_ref()) {
        let counts = &counts[strip.start..][..strip.len];
        return counts.iter().enumerate().for_each(|(node, &count)| put(node, count.into()));
    }
    let starts = &graph.starts[strip.start..=strip.start + strip.len];
    let sources = &graph.sources()[starts[0] as usize..starts[strip.len] as usize];
    if totals.len() <= sources.len() {
        totals.resize(sources.len() + 1, 0);
    }
    let (mut total, links) = (0u32, totals[1..].iter_mut().zip(sources));
    let mut add = |running: &mut u32, counted: u32| {
        total = total.wrapping_add(counted);
        *running = total;
    };
    if let Some(bits) = tally.map(|tally| &tally.marks) {
        assert!(64 * bits.len() >= graph.nodes());
        // SAFETY: every source of a graph is one of its nodes.
        let word = |source: u32| unsafe { *bits.get_unchecked(source as usize / 64) };
        links.for_each(|(running, &source)| add(running, (word(source) >> (source % 64)) as u32 & 1));
    } else {
        links.for_each(|(running, &source)| add(running, is_in(cells[source as usize], counted).into()));
    }
    totals[0] = 0;
    let mut before = 0;
    for (node, end) in starts[1..].iter().enumerate() {
        let after = totals[(end - starts[0]) as usize];
        put(node, after - std::mem::replace(&mut before, after));
    }
}
