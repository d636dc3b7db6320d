//! Which parts of an expression are worked out in 32 bits, and which in 64.
//!
//! What the whole grid shares has 64 bits. What differs from cell to cell has 32, as fields do, so that vectors hold twice
//! as many and `water == 0.1` means what it says. Each operation is marked once, when its line is read, so folding
//! constants and all evaluators round in the same places.

use std::sync::Arc;

use super::event::{Action, Line, Store};
use super::expr::{Expr, Function, Real};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    pub fn apply(self, function: Function, a: f64, b: f64) -> f64 {
        match self {
            Self::Single => function.of(a as f32, b as f32).into(),
            Self::Double => function.of(a, b),
        }
    }

    pub fn is_between(self, number: f64, [least, most]: [Real; 2]) -> bool {
        self.apply(Function::AtMost, least.0, number) != 0.0 && self.apply(Function::AtMost, number, most.0) != 0.0
    }
}

/// A float of either precision.
pub trait Float: Copy + PartialOrd + From<bool> + From<f32> + Into<f64> + Send + Sync + 'static {
    fn rounded(number: f64) -> Self;

    /// The result is the same on every CPU, since `libm` does all that IEEE 754 leaves open.
    fn apply(function: Function, a: Self, b: Self) -> Self;

    #[inline(always)]
    fn is_true(self) -> bool {
        self != false.into()
    }
}

macro_rules! float {
    ($type:ty) => {
        impl Float for $type {
            #[inline(always)]
            fn rounded(number: f64) -> Self {
                number as Self
            }

            #[inline(always)]
            fn apply(function: Function, a: Self, b: Self) -> Self {
                type Math = libm::Libm<$type>;
                match function {
                    Function::Add => a + b,
                    Function::Subtract => a - b,
                    Function::Multiply => a * b,
                    Function::Divide => a / b,
                    Function::Modulo => a - b * (a / b).floor(),
                    Function::Power => Math::pow(a, b),
                    Function::Min if a < b => a,
                    Function::Max if a > b => a,
                    Function::Min | Function::Max => b,
                    Function::Abs => a.abs(),
                    Function::Floor => a.floor(),
                    Function::Sqrt => a.sqrt(),
                    Function::Exp => Math::exp(a),
                    Function::Ln => Math::log(a),
                    Function::Sin => Math::sin(a),
                    Function::Cos => Math::cos(a),
                    Function::Tanh => Math::tanh(a),
                    Function::Less => (a < b).into(),
                    Function::AtMost => (a <= b).into(),
                    Function::Equal => (a == b).into(),
                    Function::And => (a != 0.0 && b != 0.0).into(),
                    Function::Or => (a != 0.0 || b != 0.0).into(),
                    Function::Not => (a == 0.0).into(),
                }
            }
        }
    };
}

float!(f32);
float!(f64);

/// Rounds down, but takes a number that rounding errors have left just below a whole one, such as 0.29 × 100, as that.
pub fn whole_part(number: f64) -> f64 {
    if number.round() - number <= 4.0 * f64::EPSILON * number.abs() { number.round() } else { number.floor() }
}

impl Expr {
    /// As a value of each cell: all that is not shared has 32 bits.
    pub(super) fn for_cells(&self) -> Self {
        if self.is_shared() { self.clone() } else { self.marked(Precision::Single, Self::for_cells) }
    }

    /// As a value that may go into a variable. Only conditions on a cell, and arithmetic on its fields alone, have 32 bits.
    pub(super) fn for_variables(&self) -> Self {
        let is_field = |part: &Self| matches!(part, Self::Field(_) | Self::Sum(_) | Self::Flow(_));
        let is_double =
            |part: &Self| matches!(part, Self::Variable(_) | Self::Total(_) | Self::Measure(..) | Self::Generation);
        if !self.is_local() {
            self.clone()
        } else if self.is_condition() || (self.has(&is_field) && !self.has(&is_double)) {
            self.for_cells()
        } else {
            self.marked(Precision::Double, Self::for_variables)
        }
    }

    fn marked(&self, precision: Precision, mark: fn(&Self) -> Self) -> Self {
        match self {
            Self::Chance(stream, probability) => Self::Chance(*stream, mark(probability).into()),
            Self::Entry(list, index) => Self::Entry(Arc::clone(list), mark(index).into()),
            Self::Between(_, number, bounds) => Self::Between(precision, mark(number).into(), *bounds),
            Self::Apply(function, _, parts) => Self::Apply(*function, precision, parts.each_ref().map(mark).into()),
            Self::If(parts) => Self::If(parts.each_ref().map(mark).into()),
            _ => self.clone(),
        }
    }
}

impl Line {
    /// With the precision of each part marked, for one cell at a time.
    pub(super) fn marked(&self) -> Self {
        let mut line = self.map(Expr::for_variables);
        match &mut line.action {
            Action::Set(values) => {
                let fields = values.iter_mut().filter(|(store, _)| matches!(store, Store::Field(_)));
                fields.for_each(|(_, value)| *value = value.for_cells());
            }
            Action::Jump(place) => place.iter_mut().for_each(|along| *along = along.for_cells()),
            _ => {}
        }
        line
    }
}
