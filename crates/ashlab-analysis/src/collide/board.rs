//! A board of 64×64 cells with a word for each row, on which a generation of a small reaction takes a fraction of a
//! microsecond. It only proposes: whatever is listed has been run in the ordinary engines.

use std::cell::RefCell;
use std::ops::{BitAnd, BitOr, Range, Sub};

use ashlab_base::{Error, Result};
use ashlab_rule::{Circuit, Op, Rule, Tiling, Wire};

use crate::shape::{Cell, Point, Shape};

pub(super) const SIDE: usize = 64;

/// The rows of a gate beyond each edge.
const PADDING: usize = 2;

const MAX_GATES: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Board([u64; SIDE]);

impl Board {
    pub(super) const EMPTY: Self = Self([0; SIDE]);

    /// The cells that lie on it.
    pub(super) fn of(shape: &Shape, [dx, dy]: Point) -> Self {
        let mut board = Self::EMPTY;
        for [x, y] in shape.iter().map(|cell| [cell.x + dx, cell.y + dy]) {
            if [x, y].iter().all(|along| (0..SIDE as i32).contains(along)) {
                board.0[y as usize] |= 1 << x;
            }
        }
        board
    }

    /// All cells from one corner to the other.
    pub(super) fn rectangle([left, top]: Point, [right, bottom]: Point) -> Self {
        let row = (left..=right).fold(0, |row, x| row | 1 << x);
        Self(std::array::from_fn(|y| if (top..=bottom).contains(&(y as i32)) { row } else { 0 }))
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = Point> {
        (0..).zip(&self.0).flat_map(|(y, &row)| {
            let rests = std::iter::successors(Some(row), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| [rest.trailing_zeros() as i32, y])
        })
    }

    pub(super) fn shape(&self) -> Shape {
        self.cells().map(|[x, y]| Cell { x, y, state: 1 }).collect()
    }

    pub(super) fn set(&mut self, [x, y]: Point) {
        self.0[y as usize] |= 1 << x;
    }

    pub(super) fn covers(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |missing, (own, other)| missing | other & !own) == 0
    }

    pub(super) fn moved(&self, [dx, dy]: Point) -> Self {
        Self(std::array::from_fn(|y| {
            let row = self.0.get((y as i32 - dy) as usize).copied().unwrap_or(0);
            if dx < 0 { row.unbounded_shr(dx.unsigned_abs()) } else { row.unbounded_shl(dx as u32) }
        }))
    }

    /// All cells within two of a live one, which share a neighbour with it.
    pub(super) fn surroundings(&self) -> Self {
        let wide = self.0.map(|row| row | row << 1 | row << 2 | row >> 1 | row >> 2);
        Self(std::array::from_fn(|y| wide[y.saturating_sub(2)..SIDE.min(y + 3)].iter().fold(0, |all, row| all | row)))
    }

    /// Removes the groups of cells that touch an edge, and returns how many cells those had.
    pub(super) fn clear_edges(&mut self) -> usize {
        const SIDES: u64 = 1 | 1 << 63;
        if self.0.iter().fold(0, |all, row| all | row) & SIDES | self.0[0] | self.0[SIDE - 1] == 0 {
            return 0;
        }
        let mut leaving = *self - Self::rectangle([1; 2], [SIDE as i32 - 2; 2]);
        loop {
            let joined = leaving.surroundings() & *self;
            if std::mem::replace(&mut leaving, joined) == joined {
                *self = *self - leaving;
                return leaving.cells().count();
            }
        }
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, |$a:ident, $b:ident| $result:expr) => {
        impl $name for Board {
            type Output = Self;

            #[inline]
            fn $method(mut self, other: Self) -> Self {
                self.0.iter_mut().zip(other.0).for_each(|(own, $b)| *own = (|$a: u64| $result)(*own));
                self
            }
        }
    };
}

operator!(BitOr, bitor, |a, b| a | b);
operator!(BitAnd, bitand, |a, b| a & b);
operator!(Sub, sub, |a, b| a & !b);

/// A rule as gates on the rows of a board.
pub(super) struct BoardRule {
    circuit: Circuit,
    values: RefCell<Vec<[u64; SIDE + 2 * PADDING]>>,
}

impl BoardRule {
    pub(super) fn new(rule: &Rule) -> Result<Self> {
        let is_plain = rule.states() == 2 && rule.backgrounds() == [0] && rule.tiling() == Tiling::Square;
        let circuit = is_plain.then(|| rule.circuits(MAX_GATES)?.pop()).flatten().ok_or_else(|| {
            Error::unsupported(format!("in {rule}, only the collisions of two objects can be listed"))
                .help("other reactions need a rule of two states and range 1 on squares, without B0")
        })?;
        Ok(Self { values: RefCell::new(vec![[0; SIDE + 2 * PADDING]; circuit.gates.len()]), circuit })
    }

    pub(super) fn next(&self, board: &Board) -> Board {
        let Some(first) = board.0.iter().position(|&row| row != 0) else { return *board };
        let last = board.0.iter().rposition(|&row| row != 0).unwrap_or(first);
        let (mut next, rows) = (Board::EMPTY, first.saturating_sub(1)..SIDE.min(last + 2));
        self.compute(board, rows.clone(), &mut next.0[rows]);
        next
    }

    /// Whether the next generation of `board` agrees with `expected` in these rows.
    pub(super) fn gives(&self, board: &Board, expected: &Board, rows: Range<usize>) -> bool {
        let mut next = [0; SIDE];
        self.compute(board, rows.clone(), &mut next[rows.clone()]);
        next[rows.clone()] == expected.0[rows]
    }

    fn compute(&self, board: &Board, rows: Range<usize>, next: &mut [u64]) {
        let (mut values, first, length) = (self.values.borrow_mut(), rows.start + PADDING - 1, rows.len() + 2);
        let start = |wire: Wire| first.wrapping_add_signed(wire.row.into());
        for (number, gate) in self.circuit.gates.iter().enumerate().skip(1) {
            let (earlier, own) = values.split_at_mut(number);
            let input =
                |number: usize| &earlier[gate.inputs[number].gate as usize][start(gate.inputs[number])..][..length];
            let (a, b, c, own) = (input(0), input(1), input(2), &mut own[0]);
            macro_rules! each {
                (|$a:tt, $b:tt, $c:tt| $result:expr) => {
                    for (((row, &$a), &$b), &$c) in own[first..][..length].iter_mut().zip(a).zip(b).zip(c) {
                        *row = $result;
                    }
                };
            }
            match gate.op {
                Op::Zero => {}
                Op::Input(_) => own[PADDING..][..SIDE].copy_from_slice(&board.0),
                Op::Copy => each!(|a, _, _| a),
                Op::Not => each!(|a, _, _| !a),
                Op::West => each!(|a, _, _| a << 1),
                Op::East => each!(|a, _, _| a >> 1),
                Op::And => each!(|a, b, _| a & b),
                Op::AndNot => each!(|a, b, _| a & !b),
                Op::Or => each!(|a, b, _| a | b),
                Op::Xor => each!(|a, b, _| a ^ b),
                Op::Select => each!(|a, b, c| a & b | !a & c),
                Op::SelectNot => each!(|a, b, c| a & b | !(a | c)),
                Op::Sum => each!(|a, b, c| a ^ b ^ c),
                Op::Carry => each!(|a, b, c| a & b | c & (a | b)),
            }
        }
        let output = self.circuit.outputs[0];
        let computed = &values[output.gate as usize][start(output) + 1..];
        next.iter_mut().zip(computed).for_each(|(row, &value)| *row = if output.inverted { !value } else { value });
    }
}
