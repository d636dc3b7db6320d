//! A circuit as a list of steps, each of which applies one gate to a whole workspace.

use std::slice::{from_raw_parts, from_raw_parts_mut};

use ashlab_rule::{Circuit, Gate, Op, Wire};
use fearless_simd::{Level, Simd, SimdBase, dispatch, u32x16};

use super::{LOOP_LANES, TEMPORARY, VECTOR, Workspace};
use crate::kernel::bit_vector::{Bits, add, gate, select};

struct Step {
    op: Op,
    /// Whether the halo rows are computed too, because a later step reads the row above or below.
    covers_halo: bool,
    target: usize,
    /// A sum also writes its carry, if that is wanted.
    carry: Option<usize>,
    /// Each is a register and a row: -1, 0 or 1.
    inputs: [(usize, isize); 3],
}

pub(super) struct Program {
    steps: Vec<Step>,
    /// No step names a register beyond these.
    pub(super) registers: usize,
}

impl Program {
    /// The outputs go to the registers from `first_output` on. The others are reused as soon as they are free, so that
    /// all stay in the first-level cache.
    pub(super) fn new(circuit: &Circuit, first_output: usize, covers_halo: bool) -> Self {
        let gates = &circuit.gates;
        let (mut last_use, mut in_halo) = (vec![0; gates.len()], vec![covers_halo; gates.len()]);
        let mut places: Vec<Option<usize>> =
            gates.iter().map(|gate| if let Op::Input(input) = gate.op { Some(input.into()) } else { None }).collect();
        for (target, wire) in (first_output..).zip(&circuit.outputs) {
            let gate = wire.gate as usize;
            (last_use[gate], in_halo[gate]) = (usize::MAX, in_halo[gate] || wire.row != 0);
            if wire.row == 0 && !wire.inverted {
                places[gate].get_or_insert(target);
            }
        }
        for (number, gate) in gates.iter().enumerate().rev() {
            for wire in gate.inputs {
                last_use[wire.gate as usize] = last_use[wire.gate as usize].max(number);
                in_halo[wire.gate as usize] |= wire.row != 0 || in_halo[number];
            }
        }

        let (mut steps, mut free, mut registers) = (Vec::new(), Vec::new(), TEMPORARY);
        let source = |places: &[Option<usize>], wire: Wire| (places[wire.gate as usize].unwrap_or(0), wire.row.into());
        for (number, &Gate { op, inputs }) in gates.iter().enumerate() {
            if matches!(op, Op::Input(_)) || (op == Op::Zero && last_use[number] != usize::MAX) {
                continue;
            }
            let target = *places[number].get_or_insert_with(|| free.pop().unwrap_or(registers));
            registers = registers.max(target + 1);
            let sources = inputs.map(|wire| source(&places, wire));
            let step = Step { op, covers_halo: in_halo[number], target, carry: None, inputs: sources };
            match steps.last_mut() {
                Some(Step { op: Op::Sum, covers_halo, carry: carry @ None, inputs, .. })
                    if op == Op::Carry && *inputs == step.inputs =>
                {
                    (*covers_halo, *carry) = (*covers_halo || step.covers_halo, Some(target));
                }
                _ => steps.push(step),
            }
            for gate in inputs.map(|wire| wire.gate as usize) {
                let register = places[gate].filter(|register| *register >= TEMPORARY && !free.contains(register));
                free.extend(register.filter(|_| last_use[gate] == number));
            }
        }
        for (target, &wire) in (first_output..).zip(&circuit.outputs) {
            let (op, input) = (if wire.inverted { Op::Not } else { Op::Copy }, source(&places, wire));
            if input.0 != target {
                steps.push(Step { op, covers_halo, target, carry: None, inputs: [input; 3] });
            }
        }
        assert!(steps.iter().all(|step| !step.covers_halo || step.inputs.iter().all(|(_, row)| *row == 0)));
        Self { steps, registers }
    }

    pub(super) fn len(&self) -> usize {
        self.steps.len()
    }

    pub(super) fn run(&self, level: Level, workspace: &mut Workspace) {
        dispatch!(level, simd => self.run_at_level(simd, workspace))
    }

    #[inline(always)]
    fn run_at_level<S: Simd>(&self, simd: S, workspace: &mut Workspace) {
        let shape = workspace.shape;
        let lanes = bytemuck::cast_slice_mut::<_, u32>(&mut workspace.registers);
        let extents = [shape.inner(), shape.outer()];
        assert!(self.registers * shape.stride <= lanes.len() && shape.halo > 0);
        assert!(extents[1].start > 0 && extents[1].end < shape.stride);
        assert!(extents.iter().all(|lanes| lanes.len() % LOOP_LANES == 0));
        let first = lanes.as_mut_ptr();
        for step in &self.steps {
            let extent = &extents[usize::from(step.covers_halo)];
            let locate = |(register, row): (usize, isize)| {
                first.wrapping_add(register * shape.stride + extent.start).wrapping_offset(row * shape.pitch as isize)
            };
            let (target, [a, b, c]) = (locate((step.target, 0)), step.inputs.map(locate));
            macro_rules! each {
                ($($name:ident = $source:expr),* => $result:expr $(, $second:ident <- $other:expr)?) => {
                    for iteration in 0..extent.len() / LOOP_LANES {
                        for at in [iteration * LOOP_LANES, iteration * LOOP_LANES + VECTOR] {
                            // SAFETY: a step that reads other rows covers only the inner ones, so every access is
                            // within a lane of the outer extent of some register. By the assertions, those are in the
                            // workspace.
                            unsafe {
                                $(let $name = u32x16::from_slice(simd, from_raw_parts($source.add(at), VECTOR));)*
                                $result.store_slice(from_raw_parts_mut(target.add(at), VECTOR));
                                $($other.store_slice(from_raw_parts_mut($second.add(at), VECTOR));)?
                            }
                        }
                    }
                };
            }
            match step.op {
                Op::Zero | Op::Input(_) => each!(=> u32x16::splat(simd, 0)),
                Op::Copy => each!(a = a => a),
                Op::Not => each!(a = a => !a),
                Op::West => each!(own = a, before = a.wrapping_sub(1) => (own << 1) | (before >> 31)),
                Op::East => each!(own = a, after = a.wrapping_add(1) => (own >> 1) | (after << 31)),
                Op::And => each!(a = a, b = b => a & b),
                Op::AndNot => each!(a = a, b = b => a & !b),
                Op::Or => each!(a = a, b = b => a | b),
                Op::Xor => each!(a = a, b = b => a ^ b),
                Op::Select => each!(a = a, b = b, c = c => select(a, b, c)),
                Op::SelectNot => each!(a = a, b = b, c = c => gate!(a, b, c => (a & b) | !(a | c))),
                Op::Sum if let Some(carry) = step.carry.map(|carry| locate((carry, 0))) => {
                    each!(a = a, b = b, c = c => add(a, b, c)[0], carry <- add(a, b, c)[1])
                }
                Op::Sum => each!(a = a, b = b, c = c => add(a, b, c)[0]),
                Op::Carry => each!(a = a, b = b, c = c => add(a, b, c)[1]),
            }
        }
    }
}
