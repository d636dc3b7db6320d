//! The expressions of the model language. Every value is a float; a condition is 1 where it holds, and else 0.
//!
//! [`Expr::substitute`] is the only evaluator in this crate: it puts in the values that the caller knows, and folds the
//! rest. Constant folding, tables by state or by count, and exact probabilities all use it. The arithmetic itself is
//! defined once, in [`arithmetic`](super::arithmetic), which the engine's compiled forms call too.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::arithmetic::{Float, Function, Precision, StateRange, certain_outcome, entry, is_in};
use super::selection::{Reducer, Relation, Selection};

/// A number that is equal to another only if its bits are.
#[derive(Clone, Copy, Debug)]
pub struct Real<T = f64>(pub T);

impl<T: Float> PartialEq for Real<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.into().to_bits() == other.0.into().to_bits()
    }
}

impl<T: Float> Eq for Real<T> {}

impl<T: Float> Hash for Real<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.into().to_bits().hash(hasher);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Number(Real),
    Truth(bool),
    /// Whether the cell is in some states.
    Is(StateRange),
    /// The weight of the neighbours that are in them.
    Count(StateRange),
    Field(usize),
    /// A field's weighted sum over the neighbours.
    Sum(usize),
    /// A field's excess in the adjacent cells over the cell's own, summed.
    Flow(usize),
    /// The cell's coordinate along an axis, and the grid's side along it.
    Place(usize),
    Side(usize),
    Generation,
    /// The sum over the whole grid, and the number of its cells.
    Total(Arc<Expr>),
    Cells,
    /// A number that the whole grid shares.
    Variable(usize),
    /// Of the cells that are in these states.
    Measure(Measure, Arc<[u8]>),
    /// p2life's coin.
    Coin,
    /// Each has the number of its own stream of draws.
    Random(u32),
    Chance(u32, Arc<Expr>),
    /// An entry of a list, or 0 beyond it.
    Entry(Arc<Vec<Real>>, Arc<Expr>),
    /// Whether a number is from the first bound to the second.
    Between(Precision, Arc<Expr>, [Real; 2]),
    /// A function of one argument ignores the second.
    Apply(Function, Precision, Arc<[Expr; 2]>),
    /// The condition, what to take where it holds, and what elsewhere.
    If(Arc<[Expr; 3]>),
    /// The cell's number in reading order.
    Cell,
    /// The generation, and the fraction of it that a step with rates has simulated.
    Time,
    /// The current agent's identity, whether it is of a kind, and one of its attributes.
    Id,
    IsKind(u8),
    Attribute(usize),
    Over(Arc<Selection>),
    /// In a selection: a value at its asker, and what relates a member to that.
    Own(Arc<Expr>),
    Relation(Relation),
    /// A value at the cell or agent that started this event.
    Caller(Arc<Expr>),
    /// A value at another cell, and the offset to that along x, y and z.
    At(Arc<[Expr; 4]>),
}

/// A measure of the shape of a set of cells. `docs/events.md` defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    Clusters,
    LargestCluster,
    Gyration,
    Dimension,
    Front,
}

/// Smaller values are stored in a field as 0, because arithmetic on subnormal numbers is slow.
pub const MIN_STORED: f32 = 1e-30;

impl Expr {
    pub fn number(value: f64) -> Self {
        Self::Number(Real(value))
    }

    pub fn constant(&self) -> Option<f64> {
        match self {
            Self::Number(Real(value)) => Some(*value),
            Self::Truth(holds) => Some((*holds).into()),
            _ => None,
        }
    }

    pub fn is_condition(&self) -> bool {
        match self {
            Self::Truth(_) | Self::Is(_) | Self::Coin | Self::Chance(..) | Self::Between(..) => true,
            Self::IsKind(_) | Self::Relation(Relation::Linked) => true,
            Self::Own(_) | Self::Caller(_) | Self::At(_) => self.parts()[0].is_condition(),
            Self::Over(over) => matches!(over.reducer, Reducer::Pick(_)) && over.value().is_condition(),
            Self::Apply(function, ..) => function.is_condition(),
            Self::If(parts) => parts[1].is_condition() && parts[2].is_condition(),
            _ => false,
        }
    }

    /// The function of `a` and `b`, computed at once where it can be.
    pub fn apply(function: Function, precision: Precision, a: Self, b: Self) -> Self {
        match (function, a.constant(), b.constant()) {
            (_, Some(a), Some(b)) if function.is_condition() => Self::Truth(precision.apply(function, a, b) != 0.0),
            (_, Some(a), Some(b)) => Self::number(precision.apply(function, a, b)),
            (Function::And | Function::Or, Some(known), _) | (Function::And | Function::Or, _, Some(known)) => {
                let decides = (known != 0.0) == (function == Function::Or);
                if decides == a.constant().is_some() { a } else { b }
            }
            _ => Self::Apply(function, precision, Arc::new([a, b])),
        }
    }

    pub fn choose(condition: Self, then: Self, otherwise: Self) -> Self {
        match condition.constant() {
            Some(0.0) => otherwise,
            Some(_) => then,
            None => Self::If(Arc::new([condition, then, otherwise])),
        }
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Total(inner) | Self::Chance(_, inner) | Self::Entry(_, inner) | Self::Between(_, inner, _) => {
                std::slice::from_ref(inner)
            }
            Self::Own(inner) | Self::Caller(inner) => std::slice::from_ref(inner),
            Self::Over(selection) => &selection.parts,
            Self::At(parts) => &parts[..],
            Self::Apply(.., parts) => &parts[..],
            Self::If(parts) => &parts[..],
            _ => &[],
        }
    }

    /// Whether it, or any part of it, passes a test.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.has(test))
    }

    /// The first part that `pick` accepts, starting with the whole expression.
    pub fn find_map<T>(&self, pick: &impl Fn(&Self) -> Option<T>) -> Option<T> {
        pick(self).or_else(|| self.parts().iter().find_map(|part| part.find_map(pick)))
    }

    /// Replaces each part that `known` has a value for, and folds the result. It does not look inside what is
    /// computed at other cells or agents.
    pub fn substitute(&self, known: &impl Fn(&Self) -> Option<Self>) -> Self {
        let part = |number: usize| self.parts()[number].substitute(known);
        known(self).unwrap_or_else(|| match self {
            Self::Chance(stream, _) => Self::chance(*stream, part(0)),
            Self::Entry(list, _) => Self::entry(Arc::clone(list), part(0)),
            Self::Between(precision, _, bounds) => Self::between(*precision, part(0), *bounds),
            Self::Apply(function, precision, _) => Self::apply(*function, *precision, part(0), part(1)),
            Self::If(_) => Self::choose(part(0), part(1), part(2)),
            _ => self.clone(),
        })
    }

    /// The expression for a cell that is known to be in `state`.
    pub(super) fn with_state(&self, state: u8) -> Self {
        self.substitute(&|part| if let Self::Is(range) = *part { Some(Self::Truth(is_in(state, range))) } else { None })
    }

    pub fn chance(stream: u32, probability: Self) -> Self {
        let outcome = probability.constant().map(f32::rounded).and_then(certain_outcome);
        outcome.map_or_else(|| Self::Chance(stream, probability.into()), Self::Truth)
    }

    /// The stream and the probability of a `chance()` whose probability is a constant.
    pub fn as_chance(&self) -> Option<(u32, f32)> {
        let Self::Chance(stream, probability) = self else { return None };
        Some((*stream, probability.constant()? as f32))
    }

    pub fn as_count(&self) -> Option<StateRange> {
        if let Self::Count(states) = self { Some(*states) } else { None }
    }

    /// A total that depends only on states is computed from their counts, and so has 64 bits throughout.
    pub fn total(inner: Self) -> Self {
        Self::Total(if inner.depends_only_on_state() { inner.for_variables() } else { inner.for_cells() }.into())
    }

    pub fn entry(list: Arc<Vec<Real>>, index: Self) -> Self {
        let Some(known) = index.constant() else { return Self::Entry(list, index.into()) };
        Self::number(entry(&list, known))
    }

    pub fn between(precision: Precision, number: Self, bounds: [Real; 2]) -> Self {
        let Some(known) = number.constant() else { return Self::Between(precision, number.into(), bounds) };
        Self::Truth(precision.is_between(known, bounds))
    }

    /// Its value in a cell of this state, if it depends on nothing else.
    pub fn in_state(&self, state: u8) -> Option<f64> {
        self.depends_only_on_state().then(|| self.with_state(state).constant())?
    }

    /// Whether it reads nothing but the cell's own state, so that it can be tabulated by state.
    pub(super) fn depends_only_on_state(&self) -> bool {
        use Expr::*;
        !self.has(&|part| !matches!(part, Number(_) | Truth(_) | Is(_) | Entry(..) | Between(..) | Apply(..) | If(_)))
    }

    /// Whether it depends on which cell it is computed for, apart from random draws.
    pub(super) fn is_local(&self) -> bool {
        use Expr::*;
        match self {
            Is(_) | Count(_) | Field(_) | Sum(_) | Flow(_) | Place(_) | Coin => true,
            Cell | Id | IsKind(_) | Attribute(_) | Own(_) | Relation(_) | Caller(_) | At(_) => true,
            Over(selection) => selection.is_local,
            Total(_) => false,
            _ => self.parts().iter().any(Self::is_local),
        }
    }

    /// Whether it has the same value in all cells. One with a draw does not.
    pub fn is_shared(&self) -> bool {
        use Expr::*;
        match self {
            Is(_) | Count(_) | Field(_) | Sum(_) | Flow(_) | Place(_) | Coin | Random(_) | Chance(..) => false,
            Cell | Id | IsKind(_) | Attribute(_) | Own(_) | Relation(_) | Caller(_) | At(_) => false,
            Over(selection) => selection.is_shared(),
            Total(_) => true,
            _ => self.parts().iter().all(Self::is_shared),
        }
    }

    pub(crate) fn is_measure(&self) -> bool {
        matches!(self, Self::Measure(..))
    }

    pub fn is_draw(&self) -> bool {
        matches!(self, Self::Coin | Self::Random(_) | Self::Chance(..))
            || self.as_selection().is_some_and(Selection::is_choice)
    }

    pub fn as_selection(&self) -> Option<&Selection> {
        if let Self::Over(selection) = self { Some(selection) } else { None }
    }

    pub fn is_clock(&self) -> bool {
        matches!(self, Self::Generation | Self::Time)
    }
}
