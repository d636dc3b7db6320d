//! Runs of float operations that need no memory between them. A block of cells stays in the CPU's registers, while one
//! link after another is applied to it.

use ashlab_grid::Lattice;
use ashlab_rule::{Function, MIN_STORED};
use fearless_simd::{Bytes, Level, Select, Simd, SimdBase, SimdMask, dispatch, f32x16, i32x16, mask32x16, u8x64};

use super::float_ops::Operand;
use super::grid_layout::SLACK;
use super::program::{Node, Op, use_counts};
use super::vector_eval::View;
use crate::kernel::prefetch;

/// Its numbers are those of the chain's inputs, except in `Flow`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Link {
    /// Replaces the block with an input.
    Load(usize),
    /// Replaces it with what diffuses into this field's cells.
    Flow(usize),
    /// The block is the function's first argument, unless they are `swapped`.
    Apply { function: Function, other: usize, swapped: bool },
    /// Keeps the block where `condition` is as `kept` says, and takes `other` elsewhere.
    Select { condition: usize, kept: bool, other: usize },
    /// Sets values below `MIN_STORED` to 0.
    Store,
}

fn is_link(op: &Op) -> bool {
    use Function::{Add, Divide, Max, Min, Multiply, Subtract};
    matches!(op, Op::Flow(_) | Op::Select | Op::Store | Op::Apply(Add | Subtract | Multiply | Divide | Min | Max))
}

/// The same nodes with all links as chains. Each extends a chain whose result it alone uses, if it can.
pub(super) fn chained(nodes: &[Node], outputs: &[usize]) -> Vec<Node> {
    let uses = use_counts(nodes, outputs);
    let mut joined: Vec<Node> = Vec::new();
    for (Node { op, inputs: own }, &used) in nodes.iter().zip(&uses) {
        // A node that is not used must not take the chain of one that is.
        if !is_link(op) || used == 0 {
            joined.push(Node { op: op.clone(), inputs: own.clone() });
            continue;
        } else if let Op::Flow(field) = op {
            joined.push(Node { op: Op::Chain(vec![Link::Flow(*field)]), inputs: Vec::new() });
            continue;
        }
        let floats = &own[usize::from(*op == Op::Select)..];
        let continued = floats.iter().position(|&input| uses[input] == 1 && is_link(&nodes[input].op));
        let (block, other) = (floats[continued.unwrap_or(0)], floats[floats.len() - 1 - continued.unwrap_or(0)]);
        let (mut links, mut inputs) = match &mut joined[block] {
            Node { op: Op::Chain(links), inputs } if continued.is_some() => {
                (std::mem::take(links), std::mem::take(inputs))
            }
            _ => (vec![Link::Load(0)], vec![block]),
        };
        let mut input = |node: usize| {
            inputs.push(node);
            inputs.len() - 1
        };
        let swapped = continued == Some(1);
        links.push(match *op {
            Op::Apply(function) => Link::Apply { function, other: input(other), swapped },
            Op::Select => Link::Select { condition: input(own[0]), kept: !swapped, other: input(other) },
            _ => Link::Store,
        });
        joined.push(Node { op: Op::Chain(links), inputs });
    }
    joined
}

/// Writes `len` results, and may run on into the slack beyond them. The view's outputs are the chain's inputs.
#[inline(never)]
pub(super) fn run(level: Level, links: &[Link], lattice: &Lattice, view: &View<'_>, out: &mut [f32], len: usize) {
    dispatch!(level, simd => at_level(simd, links, lattice, view, out, len))
}

#[inline(always)]
fn at_level<S: Simd>(simd: S, links: &[Link], lattice: &Lattice, view: &View<'_>, out: &mut [f32], len: usize) {
    // A block takes half of the registers. `const` keeps the large one from being compiled for other levels.
    if const { size_of::<S::f32s>() == 64 } && len > 64 {
        in_blocks::<S, 16>(simd, links, lattice, view, out, len)
    } else {
        in_blocks::<S, 4>(simd, links, lattice, view, out, len)
    }
}

#[inline(always)]
fn vectors<const N: usize>(floats: &[f32], at: usize) -> &[[f32; 16]] {
    &floats[at..at + 16 * N].as_chunks().0[..N]
}

/// Prefetches a block of the next strip, so that loading overlaps with computing.
#[inline(always)]
fn fetch<const N: usize>(column: &[f32], at: usize) {
    (0..N).for_each(|place| prefetch(column, at + 16 * place));
}

#[inline(always)]
fn in_blocks<S: Simd, const N: usize>(
    simd: S,
    links: &[Link],
    lattice: &Lattice,
    view: &View<'_>,
    out: &mut [f32],
    len: usize,
) {
    let zero = f32x16::splat(simd, 0.0);
    for at in (0..len).step_by(16 * N) {
        let mut block = [zero; N];
        macro_rules! each {
            ($operand:expr, $place:ident, $own:ident, $other:ident => $result:expr) => {
                match $operand {
                    Operand::Each(floats) => {
                        let others = vectors::<N>(floats, at);
                        for $place in 0..N {
                            let ($own, $other) = (block[$place], f32x16::from_slice(simd, &others[$place]));
                            block[$place] = $result;
                        }
                    }
                    Operand::Same(number) => {
                        for $place in 0..N {
                            let ($own, $other) = (block[$place], f32x16::splat(simd, number));
                            block[$place] = $result;
                        }
                    }
                }
            };
        }
        for &link in links {
            match link {
                Link::Load(input) => {
                    if let Some(field) = view.input_field(input) {
                        fetch::<N>(field, at + len);
                    }
                    each!(view.operand(input), place, _own, other => other)
                }
                Link::Flow(field) => {
                    let (field, at) = view.field_from(field, at);
                    fetch::<N>(field, at + len + lattice.stride(lattice.sides.len() - 1));
                    let own = vectors::<N>(field, at);
                    for axis in 0..lattice.sides.len() {
                        let step = lattice.stride(axis);
                        let (before, after) = (vectors::<N>(field, at - step), vectors::<N>(field, at + step));
                        for place in 0..N {
                            let own = f32x16::from_slice(simd, &own[place]);
                            let excess = (f32x16::from_slice(simd, &before[place]) - own)
                                + (f32x16::from_slice(simd, &after[place]) - own);
                            block[place] = if axis == 0 { excess } else { block[place] + excess };
                        }
                    }
                }
                Link::Apply { function, other, swapped } => match (function, swapped, view.operand(other)) {
                    (Function::Add, _, other) => each!(other, place, a, b => a + b),
                    (Function::Multiply, _, other) => each!(other, place, a, b => a * b),
                    (Function::Subtract, false, other) => each!(other, place, a, b => a - b),
                    (Function::Subtract, true, other) => each!(other, place, b, a => a - b),
                    (Function::Divide, false, other) => each!(other, place, a, b => a / b),
                    (Function::Divide, true, other) => each!(other, place, b, a => a / b),
                    (Function::Min, false, other) => each!(other, place, a, b => a.simd_lt(b).select(a, b)),
                    (Function::Min, true, other) => each!(other, place, b, a => a.simd_lt(b).select(a, b)),
                    (_, false, other) => each!(other, place, a, b => a.simd_gt(b).select(a, b)),
                    (_, true, other) => each!(other, place, b, a => a.simd_gt(b).select(a, b)),
                },
                Link::Select { condition, kept, other } => {
                    let (conditions, mut keeps) = (&view.input_bytes(condition)[at..at + 16 * N], [0u64; 4]);
                    for (keeps, bytes) in keeps.iter_mut().zip(conditions.as_chunks::<64>().0) {
                        *keeps =
                            u8x64::from_slice(simd, bytes).simd_eq(0).to_bitmask() ^ u64::from(kept).wrapping_neg();
                    }
                    each!(view.operand(other), place, own, other => {
                        mask32x16::from_bitmask(simd, keeps[place / 4] >> (place % 4 * 16) & 0xFFFF).select(own, other)
                    })
                }
                Link::Store => {
                    // As integers, floats without their signs keep their order, and NaNs come last.
                    each!(Operand::Same(MIN_STORED), place, own, min => {
                        own.abs().bitcast::<i32x16<S>>().simd_ge(min.bitcast::<i32x16<S>>()).select(own, zero)
                    })
                }
            }
        }
        if out.len() > 2 * len + SLACK {
            fetch::<N>(out, at + len);
        }
        let out = &mut out[at..at + 16 * N].as_chunks_mut::<16>().0[..N];
        for place in 0..N {
            block[place].store_slice(&mut out[place]);
        }
    }
}
