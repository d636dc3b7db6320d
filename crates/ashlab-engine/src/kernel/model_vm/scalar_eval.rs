//! Scalar evaluation: expressions compiled to closures, for one cell at a time. Conditions short-circuit.

use ashlab_base::{KEYED_CELLS, Keys, Purpose, RandomBits};
use ashlab_rule::{Expr, Float, Function, Precision, Real, StateRange, certain_outcome, entry, is_between, is_in};

use super::compiled_statements::Aggregate;
use super::compiler::summand;
use super::grid_layout::{Columns, Space};
use super::index_or_push;
use super::vector_eval::Inputs;

pub(super) type Closure<T = f64> = Box<dyn Fn(&mut Cursor<'_>, &Columns) -> T + Send + Sync>;

/// The current cell and its random draws.
pub(crate) struct Cursor<'a> {
    pub inputs: Inputs<'a>,
    pub(super) site: usize,
    /// What [`Draws::keys`](ashlab_base::Draws::keys) takes, and the cell's number under those keys.
    draw_key: [u64; 3],
    lane: u32,
    /// The digit of the coins.
    toss: u64,
    /// The latest of each stream, with the `draw_key` that they were made for.
    keys: Vec<Option<([u64; 3], Keys)>>,
    aggregates: Vec<f64>,
    /// Of each state, if any total needs them. They are kept up to date.
    pub counts: Vec<u64>,
    /// Whether a random number or the generation has been read.
    pub(crate) drew: bool,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(inputs: Inputs<'a>, streams: usize, aggregates: Vec<f64>, counts: Vec<u64>) -> Self {
        let site = inputs.space.middle();
        let keys = vec![None; streams];
        Self { inputs, site, draw_key: [0; 3], lane: 0, toss: 0, keys, aggregates, counts, drew: false }
    }

    /// Goes to a cell, with the draws that it would have in a strip.
    #[inline]
    pub(super) fn visit_once(&mut self, cell: usize) {
        let (column, row) = (cell % self.inputs.space.width(), cell / self.inputs.space.width());
        self.site = self.inputs.space.lattice.row_start(row) + column;
        (self.draw_key, self.lane) = ([(column / KEYED_CELLS) as u64, row as u64, 0], (column % KEYED_CELLS) as u32);
    }

    /// Goes to a cell that may be visited again, so that its draws are those of the `visit`.
    #[inline]
    pub(super) fn visit_again(&mut self, site: usize, visit: u64) {
        self.site = site;
        self.redraw(1, visit);
    }

    /// Takes the draws of a `tick` of a `series`, which is above 0.
    #[inline]
    pub(super) fn redraw(&mut self, series: u64, tick: u64) {
        (self.draw_key, self.lane, self.toss) =
            ([tick / KEYED_CELLS as u64, 0, series], (tick % KEYED_CELLS as u64) as u32, (series - 1) << 32 | tick);
    }

    #[inline]
    fn keys(&mut self, slot: usize, stream: u32) -> Keys {
        let [block, row, series] = self.draw_key;
        self.drew = true;
        match self.keys[slot] {
            Some((draw_key, keys)) if draw_key == self.draw_key => keys,
            _ => {
                let keys = self.inputs.draws(Purpose::of_model(stream)).keys(block as usize, row as usize, series);
                self.keys[slot] = Some((self.draw_key, keys));
                keys
            }
        }
    }

    #[inline]
    pub(super) fn set_state(&mut self, columns: &mut Columns, state: u8) -> bool {
        let old = columns.states[self.site];
        if old != state {
            self.inputs.space.halo_map().set_state(&mut columns.states, self.site, state);
            if !self.counts.is_empty() {
                self.counts[usize::from(old)] = self.counts[usize::from(old)].wrapping_sub(1);
                self.counts[usize::from(state)] = self.counts[usize::from(state)].wrapping_add(1);
            }
        }
        old != state
    }

    #[inline]
    fn coin(&mut self) -> bool {
        let ([column, row], rect) = (self.inputs.space.lattice.locate(self.site), self.inputs.space.rect);
        let mut coins = RandomBits::coins(self.inputs.draws(Purpose::COIN), self.toss);
        self.drew = true;
        coins.word(rect.left + column as i64, rect.top + row as i64) & 1 == 1
    }

    /// What diffuses into the cell at a rate of 1.
    #[inline]
    fn flow(&self, values: &[f32]) -> f32 {
        let (site, lattice) = (self.site, &self.inputs.space.lattice);
        let along = |step: usize| (values[site - step] - values[site]) + (values[site + step] - values[site]);
        match &self.inputs.space.graph {
            Some(graph) => self.inputs.space.flow_to_node(graph, values, site),
            None => (0..lattice.sides.len()).map(|axis| along(lattice.stride(axis))).sum(),
        }
    }

    /// The weighted sum of `term` over the neighbours, in reading order.
    #[inline]
    fn sum(&self, term: impl Fn(usize) -> f32) -> f32 {
        let Space { graph, taps, .. } = self.inputs.space;
        match graph {
            Some(graph) => graph.neighbours_of(self.site).iter().fold(0.0, |sum, &other| sum + term(other as usize)),
            None => taps
                .iter()
                .fold(0.0, |sum, &(offset, weight)| sum + weight * term(self.site.wrapping_add_signed(offset))),
        }
    }
}

/// Compiles expressions, and notes what they need beforehand.
pub(super) struct ClosureCompiler<'a> {
    space: &'a Space,
    states: usize,
    pub(super) streams: Vec<u32>,
    pub(super) aggregates: Vec<(Expr, Aggregate)>,
    /// For each state, whether a total needs its count.
    pub(super) counted: Vec<bool>,
}

/// The expression with all that is known about the grid and the cell's state substituted.
pub(super) fn simplified(expr: &Expr, state: Option<u8>, space: &Space) -> Expr {
    expr.substitute(&|part| match *part {
        Expr::Is(states) => state.map(|state| Expr::Truth(is_in(state, states))),
        Expr::Field(field) => space.constant_field(field).map(|value| Expr::number(value.into())),
        Expr::Side(axis) => Some(Expr::number(space.side(axis) as f64)),
        Expr::Cells => Some(Expr::number(space.cells() as f64)),
        _ => None,
    })
}

impl<'a> ClosureCompiler<'a> {
    pub(super) fn new(space: &'a Space, states: usize) -> Self {
        Self { space, states, streams: Vec::new(), aggregates: Vec::new(), counted: vec![false; states] }
    }

    /// For a cell that may be known to be in some state.
    pub(super) fn compile<T: Float>(&mut self, expr: &Expr, state: Option<u8>) -> (Option<f64>, Closure<T>) {
        let simple = simplified(expr, state, self.space);
        (simple.constant(), self.of(&simple))
    }

    fn of<T: Float>(&mut self, expr: &Expr) -> Closure<T> {
        if let Some(table) = self.by_state::<T>(expr) {
            return match expr.constant().map(T::rounded) {
                Some(number) => Box::new(move |_, _| number),
                None => Box::new(move |at, now| table[usize::from(now.states[at.site])]),
            };
        }
        if let Some(closure) = self.by_count(expr) {
            return closure;
        }
        match *expr {
            Expr::Count(states) => {
                Box::new(move |at, now| at.sum(|other| is_in(now.states[other], states).into()).into())
            }
            Expr::Field(field) => Box::new(move |at, now| now.fields[field][at.site].into()),
            Expr::Variable(variable) => Box::new(move |_, now| T::rounded(now.variables[variable])),
            Expr::Sum(field) => Box::new(move |at, now| at.sum(|other| now.fields[field][other]).into()),
            Expr::Flow(field) => Box::new(move |at, now| at.flow(&now.fields[field]).into()),
            Expr::Place(axis) => Box::new(move |at, _| T::rounded(at.inputs.space.coordinate_at(axis, at.site) as f64)),
            Expr::Generation => Box::new(|at, _| {
                at.drew = true;
                T::rounded(at.inputs.generation as f64)
            }),
            Expr::Coin => Box::new(|at, _| at.coin().into()),
            Expr::Random(stream) => {
                let slot = index_or_push(&mut self.streams, stream);
                Box::new(move |at, _| at.keys(slot, stream).fraction(at.lane).into())
            }
            Expr::Chance(stream, ref probability) => {
                let (slot, probability) = (index_or_push(&mut self.streams, stream), self.of::<f32>(probability));
                Box::new(move |at, now| {
                    let probability = probability(at, now);
                    let draw = || at.keys(slot, stream).is_below(at.lane, probability);
                    certain_outcome(probability).unwrap_or_else(draw).into()
                })
            }
            Expr::Entry(ref list, ref index) => {
                let (list, index) = (list.clone(), self.of(index));
                Box::new(move |at, now| T::rounded(entry(&list, index(at, now))))
            }
            Expr::Between(Precision::Single, ref number, bounds) => self.between::<f32, T>(number, bounds),
            Expr::Between(Precision::Double, ref number, bounds) => self.between::<f64, T>(number, bounds),
            Expr::If(ref parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.of::<T>(part));
                Box::new(move |at, now| if condition(at, now).is_true() { then(at, now) } else { otherwise(at, now) })
            }
            Expr::Apply(function, Precision::Single, ref parts) => self.apply::<f32, T>(function, parts),
            Expr::Apply(function, Precision::Double, ref parts) => self.apply::<f64, T>(function, parts),
            Expr::Total(ref inner) if let Some(table) = self.by_state::<f64>(inner) => {
                let terms: Vec<_> = table.into_iter().enumerate().filter(|(_, each)| *each != 0.0).collect();
                terms.iter().for_each(|&(state, _)| self.counted[state] = true);
                let term = |count: u64, each: f64| if count == 0 { 0.0 } else { count as i64 as f64 * each };
                Box::new(move |at, _| {
                    T::rounded(terms.iter().fold(0.0, |sum, &(state, each)| sum + term(at.counts[state], each)))
                })
            }
            _ => self.aggregate(expr),
        }
    }

    fn by_state<T: Float>(&self, expr: &Expr) -> Option<Vec<T>> {
        (0..self.states).map(|state| expr.in_state(state as u8).map(T::rounded)).collect()
    }

    /// A table, for what depends only on one count of four or eight equal neighbours.
    fn by_count<T: Float>(&self, expr: &Expr) -> Option<Closure<T>> {
        fn looked_up<T: Float, const N: usize>(offsets: [isize; N], states: StateRange, table: Vec<T>) -> Closure<T> {
            Box::new(move |at, now| {
                let is_counted = |offset: &&isize| is_in(now.states[at.site.wrapping_add_signed(**offset)], states);
                table[offsets.iter().filter(is_counted).count()]
            })
        }

        let taps = Some(&self.space.taps).filter(|taps| matches!(taps.len(), 4 | 8))?;
        let offsets: Vec<_> =
            taps.iter().map(|&(offset, weight)| (weight == 1.0).then_some(offset)).collect::<Option<_>>()?;
        let states = expr.find_map(&Expr::as_count)?;
        let at = |count: usize| {
            let known = |part: &Expr| (*part == Expr::Count(states)).then(|| Expr::number(count as f64));
            expr.substitute(&known).constant().map(T::rounded)
        };
        let table = (0..=offsets.len()).map(at).collect::<Option<_>>()?;
        match offsets[..].try_into() {
            Ok(four) => Some(looked_up::<T, 4>(four, states, table)),
            Err(_) => Some(looked_up::<T, 8>(offsets[..].try_into().ok()?, states, table)),
        }
    }

    fn between<P: Float, T: Float>(&mut self, number: &Expr, bounds: [Real; 2]) -> Closure<T> {
        let number = self.of::<P>(number);
        let bounds = bounds.map(|bound| P::rounded(bound.0));
        Box::new(move |at, now| is_between(number(at, now), bounds).into())
    }

    /// The function is computed in the precision `P`.
    fn apply<P: Float, T: Float>(&mut self, function: Function, [a, b]: &[Expr; 2]) -> Closure<T> {
        use Function::*;
        #[inline(always)]
        fn of<P: Float, T: Float>(function: Function, a: P, b: P) -> T {
            T::rounded(function.of(a, b).into())
        }
        let known = [a, b].map(|part| part.constant().map(P::rounded));
        let [a, b] = [a, b].map(|part| self.of::<P>(part));
        macro_rules! specialised {
            ($($name:ident),*) => {
                match (function, known) {
                    (And, _) => Box::new(move |at, now| (a(at, now).is_true() && b(at, now).is_true()).into()),
                    (Or, _) => Box::new(move |at, now| (a(at, now).is_true() || b(at, now).is_true()).into()),
                    $(($name, [_, Some(b)]) => Box::new(move |at, now| of($name, a(at, now), b)),
                    ($name, [Some(a), _]) => Box::new(move |at, now| of($name, a, b(at, now))),
                    ($name, _) => Box::new(move |at, now| of($name, a(at, now), b(at, now))),)*
                    _ => Box::new(move |at, now| of(function, a(at, now), b(at, now))),
                }
            };
        }
        specialised!(Add, Subtract, Multiply, Divide, Less, AtMost, Equal, Not, Sqrt, Abs)
    }

    fn aggregate<T: Float>(&mut self, expr: &Expr) -> Closure<T> {
        let number = self.aggregates.iter().position(|(known, _)| known == expr).unwrap_or_else(|| {
            let aggregate = match expr {
                Expr::Measure(measure, states) => Aggregate::Measure(*measure, states.clone()),
                total => Aggregate::Total(summand(&total.parts()[0], self.space, self.states)),
            };
            self.aggregates.push((expr.clone(), aggregate));
            self.aggregates.len() - 1
        });
        let varies = expr.has(&|part| part.is_draw() || *part == Expr::Generation);
        Box::new(move |at, _| {
            at.drew |= varies;
            T::rounded(at.aggregates[number])
        })
    }
}
