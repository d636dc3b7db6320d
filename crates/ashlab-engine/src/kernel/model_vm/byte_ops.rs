//! Loops over bytes. Each may run on into the slack beyond `len`.

use ashlab_rule::StateRange;
use fearless_simd::{Select, Simd, SimdBase, u8x16, u8x64};

use super::grid_layout::{Space, Strip};

const VECTOR: usize = 64;

#[inline(always)]
fn vectors(bytes: &[u8]) -> &[[u8; VECTOR]] {
    bytes.as_chunks().0
}

#[inline(always)]
fn targets(bytes: &mut [u8], len: usize) -> &mut [[u8; VECTOR]] {
    &mut bytes.as_chunks_mut().0[..len.div_ceil(VECTOR)]
}

#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8; VECTOR]) -> u8x64<S> {
    u8x64::from_slice(simd, bytes)
}

/// Sets each byte of `target` to the sum of `term` over the bytes of `source` that lie some `starts` further on, or
/// adds that sum to it. Three are read at a time.
#[inline(always)]
fn add_up<S: Simd>(
    simd: S,
    target: &mut [[u8; VECTOR]],
    mut adds: bool,
    source: &[u8],
    mut starts: impl Iterator<Item = usize>,
    term: impl Fn(u8x64<S>) -> u8x64<S>,
) {
    while let Some(first) = starts.next() {
        let [second, third] = [starts.next(), starts.next()];
        let [a, b, c] = [first, second.unwrap_or(first), third.unwrap_or(first)]
            .map(|start| &vectors(&source[start..])[..target.len()]);
        for (at, target) in target.iter_mut().enumerate() {
            let mut sum = term(load(simd, &a[at]));
            if second.is_some() {
                sum += term(load(simd, &b[at]));
            }
            if third.is_some() {
                sum += term(load(simd, &c[at]));
            }
            if adds {
                sum += load(simd, target);
            }
            sum.store_slice(target);
        }
        adds = true;
    }
}

/// The weight of each cell's neighbours that are in some states. Without any, `cells` are 0 or 1 and count as that.
#[inline(always)]
pub(super) fn count<S: Simd>(
    simd: S,
    space: &Space,
    strip: Strip,
    cells: &[u8],
    states: Option<StateRange>,
    scratch: &mut [u8],
    out: &mut [u8],
) {
    let [first, last] = states.unwrap_or([1; 2]);
    let [first, span, zero, one] = [first, last - first, 0, 1].map(|byte| u8x64::splat(simd, byte));
    let out = targets(out, strip.len);
    if space.bands.is_empty() {
        out.fill([0; VECTOR]);
    }
    // The closures must be inlined to use this level's instructions.
    macro_rules! add_up {
        ($target:expr, $adds:expr, $source:expr, $starts:expr, |$bytes:ident| $term:expr) => {
            add_up(
                simd,
                $target,
                $adds,
                $source,
                $starts,
                #[inline(always)]
                |$bytes| $term,
            )
        };
    }
    let mut adds = false;
    for band in &space.bands {
        let sums = targets(scratch, strip.len + 2 * space.lattice.halo);
        let rows = band.rows.iter().map(|&row| strip.start.wrapping_add_signed(row));
        match states {
            Some(_) => add_up!(sums, false, cells, rows, |cells| (cells - first).simd_le(span).select(one, zero)),
            None => add_up!(sums, false, cells, rows, |cells| cells),
        }
        for alike in band.across.chunk_by(|a, b| a.1 == b.1) {
            let (starts, weight) = (alike.iter().map(|(start, _)| *start), u8x64::splat(simd, alike[0].1));
            match alike[0].1 {
                1 => add_up!(out, adds, scratch, starts, |sums| sums),
                _ => add_up!(out, adds, scratch, starts, |sums| sums * weight),
            }
            adds = true;
        }
    }
    let surplus = u8x64::splat(simd, space.surplus);
    for (out, own) in out.iter_mut().zip(vectors(&cells[strip.start..])) {
        (load(simd, out) - (load(simd, own) - first).simd_le(span).select(surplus, zero)).store_slice(out);
    }
}

#[inline(always)]
pub(super) fn combine<S: Simd>(simd: S, high: &[u8], factor: u8, low: &[u8], out: &mut [u8], len: usize) {
    for (out, (high, low)) in targets(out, len).iter_mut().zip(vectors(high).iter().zip(vectors(low))) {
        let high = load(simd, high);
        (load(simd, low) + if factor == 2 { high + high } else { high * u8x64::splat(simd, factor) }).store_slice(out);
    }
}

/// Each 16 entries are a shuffle, unless they are all 0.
#[inline(always)]
pub(super) fn lookup<S: Simd>(simd: S, table: &[u8], indices: &[u8], out: &mut [u8], len: usize) {
    let mut is_first = true;
    for (number, entries) in table.chunks(16).enumerate().filter(|(_, entries)| entries.iter().any(|&entry| entry != 0))
    {
        let mut block = [0; 16];
        block[..entries.len()].copy_from_slice(entries);
        let block = u8x64::block_splat(u8x16::from_slice(simd, &block));
        let [start, low_bits, zero] = [16 * number as u8, 15, 0].map(|byte| u8x64::splat(simd, byte));
        for (out, indices) in targets(out, len).iter_mut().zip(vectors(indices)) {
            let (low, others) = (load(simd, indices) & low_bits, if is_first { zero } else { load(simd, out) });
            let is_here = (low | start).simd_eq(load(simd, indices));
            is_here.select(block.swizzle_dyn_within_blocks(low), others).store_slice(out);
        }
        is_first = false;
    }
    if is_first {
        out[..len].fill(0);
    }
}
