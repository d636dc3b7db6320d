//! Circuits of logic gates on bit planes. A wire is one bit for every cell, so a gate updates all cells at once.

use std::ops::Not;

use ashlab_grid::MAX_PLANES;
use rustc_hash::FxHashMap;

/// Beyond the planes of the cells, the inputs that say whether a cell's count gives birth, and whether survival.
pub const BORN: u8 = MAX_PLANES as u8;
pub const STAYS: u8 = BORN + 1;

/// The inputs that say whether a cell's x and its y are odd. No rule has both these and counts, so they share numbers.
pub const ODD_X: u8 = BORN;
pub const ODD_Y: u8 = STAYS;

/// The input that is a random bit. Only p2life has it.
pub const COIN: u8 = STAYS + 1;

/// The output of a gate. Inverting it, or reading it from the row above or below, costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire {
    pub gate: u32,
    /// -1, 0 or 1. A gate that itself reads another row is only ever read from its own.
    pub row: i8,
    pub inverted: bool,
}

impl Wire {
    pub(super) const NO: Self = Self { gate: 0, row: 0, inverted: false };
    pub(super) const YES: Self = Self { inverted: true, ..Self::NO };

    fn upright(self) -> Self {
        Self { inverted: false, ..self }
    }

    pub(super) fn inverted_if(self, condition: bool) -> Self {
        Self { inverted: self.inverted ^ condition, ..self }
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

/// What a gate does with its inputs a, b and c.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Zero,
    Input(u8),
    Copy,
    Not,
    /// The `a` of the cell to the left, or right.
    West,
    East,
    And,
    /// a and not b.
    AndNot,
    Or,
    Xor,
    /// If a then b, else c.
    Select,
    /// If a then b, else not c.
    SelectNot,
    /// The two bits of a + b + c.
    Sum,
    Carry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gate {
    pub op: Op,
    /// None is inverted. Those not used are gate 0.
    pub inputs: [Wire; 3],
}

/// Gates in an order in which they can run. Gate 0 is zero.
#[derive(Clone, Debug)]
pub struct Circuit {
    pub gates: Vec<Gate>,
    pub outputs: Vec<Wire>,
}

/// Makes each distinct gate once, and simplifies trivial ones away.
#[derive(Clone)]
pub(super) struct Builder {
    gates: Vec<Gate>,
    known: FxHashMap<Gate, u32>,
}

impl Builder {
    pub(super) fn new() -> Self {
        Self { gates: vec![Gate { op: Op::Zero, inputs: [Wire::NO; 3] }], known: FxHashMap::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.gates.len()
    }

    fn gate(&mut self, op: Op, used: &[Wire]) -> Wire {
        let gate =
            Gate { op, inputs: std::array::from_fn(|place| used.get(place).map_or(Wire::NO, |wire| wire.upright())) };
        let number = *self.known.entry(gate).or_insert_with(|| {
            self.gates.push(gate);
            self.gates.len() as u32 - 1
        });
        Wire { gate: number, ..Wire::NO }
    }

    pub(super) fn input(&mut self, number: u8) -> Wire {
        self.gate(Op::Input(number), &[])
    }

    /// `wire` as it is at a place of the 3×3 block, in reading order.
    pub(super) fn at(&mut self, wire: Wire, place: usize) -> Wire {
        let beside = match place % 3 {
            _ if wire.gate == 0 => return wire,
            1 => wire,
            column => self.gate(if column == 0 { Op::West } else { Op::East }, &[wire]).inverted_if(wire.inverted),
        };
        Wire { row: place as i8 / 3 - 1, ..beside }
    }

    pub(super) fn and(&mut self, a: Wire, b: Wire) -> Wire {
        let (a, b) = (a.min(b), a.max(b));
        match (a.inverted, b.inverted) {
            _ if a == Wire::NO || a == !b => Wire::NO,
            _ if a == Wire::YES || a == b => b,
            (false, false) => self.gate(Op::And, &[a, b]),
            (false, true) => self.gate(Op::AndNot, &[a, b]),
            (true, false) => self.gate(Op::AndNot, &[b, a]),
            (true, true) => !self.gate(Op::Or, &[a, b]),
        }
    }

    pub(super) fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub(super) fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let upright = match (a.min(b).upright(), a.max(b).upright()) {
            (a, b) if a == b => Wire::NO,
            (Wire::NO, b) => b,
            (a, b) => self.gate(Op::Xor, &[a, b]),
        };
        upright.inverted_if(a.inverted ^ b.inverted)
    }

    pub(super) fn select(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        if condition.inverted {
            self.select(!condition, otherwise, then)
        } else if condition == Wire::NO || then == otherwise {
            otherwise
        } else if then == !otherwise {
            self.xor(condition, otherwise)
        } else if then.gate == 0 {
            self.and(!condition, otherwise.inverted_if(then.inverted)).inverted_if(then.inverted)
        } else if otherwise.gate == 0 {
            self.and(condition, then.inverted_if(otherwise.inverted)).inverted_if(otherwise.inverted)
        } else {
            let op = if then.inverted == otherwise.inverted { Op::Select } else { Op::SelectNot };
            self.gate(op, &[condition, then, otherwise]).inverted_if(then.inverted)
        }
    }

    /// The ones and twos of a + b + c.
    pub(super) fn add(&mut self, mut wires: [Wire; 3]) -> [Wire; 2] {
        wires.sort_unstable();
        let [a, b, c] = wires;
        if a.gate != 0 && a.inverted == b.inverted && b.inverted == c.inverted {
            return [Op::Sum, Op::Carry].map(|op| self.gate(op, &wires).inverted_if(a.inverted));
        }
        let differ = self.xor(b, c);
        [self.xor(a, differ), if a == Wire::NO { self.and(b, c) } else { self.select(differ, a, b) }]
    }

    /// The circuit of the gates that `outputs` need.
    pub(super) fn finish(&self, outputs: &[Wire]) -> Circuit {
        let mut is_needed = vec![false; self.gates.len()];
        outputs.iter().chain([&Wire::NO]).for_each(|wire| is_needed[wire.gate as usize] = true);
        for (number, gate) in self.gates.iter().enumerate().rev() {
            if is_needed[number] {
                gate.inputs.iter().for_each(|wire| is_needed[wire.gate as usize] = true);
            }
        }
        let count = |next: &mut u32, &is_needed: &bool| Some(std::mem::replace(next, *next + u32::from(is_needed)));
        let numbers: Vec<u32> = is_needed.iter().scan(0, count).collect();
        let renumbered = |wire: Wire| Wire { gate: numbers[wire.gate as usize], ..wire };
        let needed = self.gates.iter().zip(&is_needed).filter(|(_, is_needed)| **is_needed);
        Circuit {
            gates: needed.map(|(gate, _)| Gate { inputs: gate.inputs.map(renumbered), ..*gate }).collect(),
            outputs: outputs.iter().copied().map(renumbered).collect(),
        }
    }
}
