//! Runs a [`Program`] on one strip after another.

use fearless_simd::{Level, Simd, dispatch};

use super::bytes::Counted;
use super::program::{Instruction, Op, Place, Program};
use super::reals::Operand;
use super::space::{SLACK, Space, Strip};
use super::{bytes, draws, reals};
use crate::kernel::Kernel;
use crate::random::{Draws, Purpose, Sliced};
use crate::rule::{Rule, States, entry, stored};

/// What a program reads, beside the columns.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(crate) space: &'a Space,
    pub(crate) rule: &'a Rule,
    pub(crate) kernel: &'a Kernel,
    pub(crate) generation: u64,
    /// The state that trades places with 0 in the cells that are read, and in those that are written.
    pub(crate) backgrounds: [u8; 2],
    pub(crate) totals: &'a [f32],
}

#[derive(Default)]
struct Registers {
    bytes: Vec<Vec<u8>>,
    floats: Vec<Vec<f32>>,
    /// For a graph whose states stay as they are: the nodes that each count is of.
    packed: Vec<(States, Vec<u64>)>,
}

/// The registers and the columns, from the start of a strip on.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    registers: &'a Registers,
    states: &'a [u8],
    fields: &'a [Vec<f32>],
    strip: Strip,
    outputs: &'a [Place],
}

impl<'a> View<'a> {
    #[inline(always)]
    fn bytes(self, place: Place) -> &'a [u8] {
        if let Place::Register(register) | Place::Uniform(register) = place {
            &self.registers.bytes[register]
        } else {
            &self.states[self.strip.start..]
        }
    }

    #[inline(always)]
    fn floats(self, place: Place) -> &'a [f32] {
        match place {
            Place::Register(register) | Place::Uniform(register) => &self.registers.floats[register],
            Place::Field(field) => &self.fields[field][self.strip.start..],
            Place::State => &[],
        }
    }

    #[inline(always)]
    fn operand(self, number: usize) -> Operand<'a> {
        let floats = self.floats(self.outputs[number]);
        if matches!(self.outputs[number], Place::Uniform(_)) { Operand::Same(floats[0]) } else { Operand::Each(floats) }
    }

    fn counted(self, states: States) -> Counted<'a> {
        let packed = self.registers.packed.iter().find(|(counted, _)| *counted == states);
        packed.map_or(Counted::Bytes(self.states, states), |(_, bits)| Counted::Bits(bits))
    }

    pub(crate) fn output_bytes(self, output: usize) -> &'a [u8] {
        &self.bytes(self.outputs[output])[..self.strip.len]
    }

    pub(crate) fn output_floats(self, output: usize) -> &'a [f32] {
        &self.floats(self.outputs[output])[..self.strip.len]
    }
}

pub(crate) struct Machine<'a> {
    program: &'a Program,
    inputs: Inputs<'a>,
    level: Level,
    registers: Registers,
    scratch: Vec<u32>,
    /// Whether a rule that is no model has tossed a coin.
    pub(crate) tossed: bool,
}

impl<'a> Machine<'a> {
    /// For strips of up to `longest` cells.
    pub(crate) fn new(program: &'a Program, inputs: Inputs<'a>, longest: usize) -> Self {
        let [floats, bytes] = program.registers;
        let mut registers = Registers {
            packed: Vec::new(),
            bytes: vec![vec![0; longest + SLACK]; bytes],
            floats: vec![vec![0.0; longest]; floats],
        };
        for Instruction { op, register, .. } in &program.uniform {
            match op {
                Op::FixedByte(byte) => registers.bytes[*register].fill(*byte),
                Op::Fixed(number) => registers.floats[*register].fill(number.0),
                Op::Total(number) => registers.floats[*register].fill(inputs.totals[*number]),
                _ => registers.floats[*register].fill(inputs.generation as f32),
            }
        }
        Self {
            program,
            inputs,
            level: inputs.kernel.level,
            registers,
            scratch: vec![0; longest / 4 + SLACK],
            tossed: false,
        }
    }

    /// Speeds up counts on a graph, for as long as `states` do not change.
    pub(crate) fn rely_on(&mut self, states: &[u8]) {
        for instruction in self.program.instructions.iter().filter(|_| self.inputs.space.graph.is_some()) {
            if let Op::Count(counted) | Op::RealCount(counted) = instruction.op {
                self.registers
                    .packed
                    .push((counted, dispatch!(self.level, simd => bytes::pack(simd, states, counted))));
            }
        }
    }

    pub(crate) fn run<'b>(&'b mut self, states: &'b [u8], fields: &'b [Vec<f32>], strip: Strip) -> View<'b> {
        dispatch!(self.level, simd => self.run_at_level(simd, states, fields, strip));
        View { registers: &self.registers, states, fields, strip, outputs: &self.program.outputs }
    }

    #[inline(always)]
    fn run_at_level<S: Simd>(&mut self, simd: S, states: &[u8], fields: &[Vec<f32>], strip: Strip) {
        for instruction @ Instruction { op, register, .. } in &self.program.instructions {
            if op.gives_bytes() {
                let mut out = std::mem::take(&mut self.registers.bytes[*register]);
                let view = View { registers: &self.registers, states, fields, strip, outputs: &instruction.inputs };
                self.tossed |= self.inputs.bytes(simd, op, view, &mut self.scratch, &mut out);
                self.registers.bytes[*register] = out;
            } else {
                let mut out = std::mem::take(&mut self.registers.floats[*register]);
                let view = View { registers: &self.registers, states, fields, strip, outputs: &instruction.inputs };
                self.inputs.floats(op, view, &mut self.scratch, &mut out[..strip.len]);
                self.registers.floats[*register] = out;
            }
        }
    }
}

impl Inputs<'_> {
    fn draws(&self, purpose: Purpose) -> Draws {
        Draws { seed: self.kernel.seed, purpose, generation: self.generation }
    }

    /// The states to count, unless cells can be added up as they are.
    fn counted(&self, states: States) -> Option<States> {
        (states != [1; 2] || self.rule.states() > 2).then_some(states)
    }

    /// The view's outputs are the operation's inputs. Returns whether a coin was tossed for a rule that is no model.
    #[inline(always)]
    fn bytes<S: Simd>(&self, simd: S, op: &Op, view: View<'_>, scratch: &mut Vec<u32>, out: &mut [u8]) -> bool {
        let (space, strip, len) = (self.space, view.strip, view.strip.len);
        let (bytes, floats) =
            (|input: usize| view.bytes(view.outputs[input]), |input: usize| view.floats(view.outputs[input]));
        match op {
            Op::Count(states) => match &space.graph {
                Some(graph) => bytes::count_on_graph(graph, strip, view.counted(*states), scratch, |node, count| {
                    out[node] = count as u8
                }),
                None => bytes::count(
                    simd,
                    space,
                    strip,
                    view.states,
                    self.counted(*states),
                    bytemuck::cast_slice_mut(scratch),
                    out,
                ),
            },
            Op::NextState => return self.next_states(strip, view.states, out),
            Op::Coin => self.bits(Sliced::coins(self.draws(Purpose::COIN), strip.visit), strip, out),
            Op::Lot(alpha) => self.bits(Sliced::below(self.draws(Purpose::ALPHA), f64::from_bits(*alpha)), strip, out),
            Op::Parity => {
                for (row, cells) in strip.rows() {
                    let sum: i64 =
                        (0..space.lattice.sides.len()).map(|axis| space.coordinate(axis, strip.column, row)).sum();
                    out[cells].iter_mut().zip(sum..).for_each(|(out, sum)| *out = sum as u8 & 1);
                }
            }
            Op::Chance(stream, table) => {
                let probability = |cell: usize| {
                    table.as_ref().map_or_else(|| floats(1)[cell], |table| table[usize::from(bytes(1)[cell])].0)
                };
                draws::chance(simd, self.draws(Purpose::of_model(*stream)), strip, bytes(0), probability, scratch, out);
            }
            Op::Combine(factor) => bytes::combine(simd, bytes(0), *factor, bytes(1), out, len),
            Op::Lookup(table) => bytes::lookup(simd, table, bytes(0), out, len),
            Op::Truncate => reals::map(floats(0), &mut out[..len], truncated),
            Op::Compare(function) => reals::compare(*function, view.operand(0), view.operand(1), &mut out[..len]),
            _ => unreachable!("the others give floats, or need no work"),
        }
        false
    }

    #[inline(always)]
    fn floats(&self, op: &Op, view: View<'_>, scratch: &mut Vec<u32>, out: &mut [f32]) {
        let (space, strip) = (self.space, view.strip);
        let (bytes, floats) =
            (|input: usize| view.bytes(view.outputs[input]), |input: usize| view.floats(view.outputs[input]));
        match op {
            Op::RealCount(states @ [first, last]) => match &space.graph {
                Some(graph) => bytes::count_on_graph(graph, strip, view.counted(*states), scratch, |node, count| {
                    out[node] = count as f32
                }),
                None => reals::sum(space, strip, view.states, out, |state| {
                    (state.wrapping_sub(*first) <= last - first).into()
                }),
            },
            Op::Sum(field) => reals::sum(space, strip, &view.fields[*field], out, |value| value),
            Op::Flow(field) => reals::flow(space, strip, &view.fields[*field], out),
            Op::Place(axis) => {
                for (row, cells) in strip.rows() {
                    let (first, step) = (space.coordinate(*axis, strip.column, row) as i32, i32::from(*axis == 0));
                    out[cells]
                        .iter_mut()
                        .enumerate()
                        .for_each(|(steps, out)| *out = (first + step * steps as i32) as f32);
                }
            }
            Op::Random(stream) => draws::random(self.draws(Purpose::of_model(*stream)), strip, out),
            Op::Decode(table) => {
                reals::map(bytes(0), out, |index| table.get(usize::from(index)).map_or(0.0, |entry| entry.0))
            }
            Op::Entry(list) => reals::map(floats(0), out, |index| entry(list, index)),
            Op::Apply(function) => reals::apply(*function, view.operand(0), view.operand(1), out),
            Op::Select => reals::select(bytes(0), floats(1), floats(2), out),
            Op::Store => reals::map(floats(0), out, stored),
            _ => unreachable!("the others give bytes, or need no work"),
        }
    }

    #[inline(never)]
    fn bits(&self, mut sliced: Sliced, strip: Strip, out: &mut [u8]) {
        draws::spread(self.space, strip, out, |x, y| sliced.word(x, y));
    }

    #[inline(never)]
    fn next_states(&self, strip: Strip, states: &[u8], out: &mut [u8]) -> bool {
        let swapped = |state: u8, with: u8| if state == 0 || state == with { with - state } else { state };
        let (pitch, mut tossed) = (self.space.lattice.stride(1) as i64, false);
        let mut coins = Sliced::coins(self.draws(Purpose::COIN), strip.visit);
        for (row, cells) in strip.rows() {
            for (x, cell) in (self.space.rect.left + strip.column as i64..).zip(cells) {
                let y = self.space.rect.top + row as i64;
                let seen = |dx: i64, dy: i64| {
                    swapped(states[((strip.start + cell) as i64 + dy * pitch + dx) as usize], self.backgrounds[0])
                };
                let coin = || {
                    tossed = true;
                    coins.word(x, y) & 1 == 1
                };
                out[cell] = swapped(self.rule.next_state(seen, (x + y) % 2 != 0, coin), self.backgrounds[1]);
            }
        }
        tossed
    }
}

/// As `as u8` does, in a way that makes vectors.
#[inline(always)]
fn truncated(number: f32) -> u8 {
    const LEAST_WHOLE_ONLY: f32 = (1 << 23) as f32;
    let within = if number > 0.0 { number.min(255.0) } else { 0.0 };
    (within.floor() + LEAST_WHOLE_ONLY).to_bits() as u8
}
