//! The naive evaluator for models, graphs, more dimensions and update orders. It walks the expression tree for each
//! cell. From the library it takes the parsed model with its neighbourhood, its arithmetic functions, the graph's edges
//! and all random draws. For a rule that is not a model, it gets each cell's next state from [`naive`].

mod events;

use std::rc::Rc;

use ashlab_base::{Draws, KEYED_CELLS, Purpose, Sequence};
use ashlab_core::Pattern;
use ashlab_grid::{Grid, Surface};
use ashlab_rule::{Expr, MIN_STORED, Rule, Step, Transition, UpdateOrder, entry};

use crate::naive::{self, Surroundings, surface};

#[derive(Clone)]
pub(crate) struct World {
    rule: Rule,
    /// The same rule for the naive evaluator, if it is not a model.
    naive_rule: Option<Rc<naive::Rule>>,
    /// The offset and weight of each of a model's neighbours. It is empty on a graph.
    weights: Rc<[(Vec<i64>, f32)]>,
    grid: Grid,
    sides: Vec<usize>,
    seed: u64,
    generation: u64,
    /// The series and the tick, while random draws are keyed by those instead of by the cell.
    tick: Option<(u64, u64)>,
    /// The series of the latest event in this generation, or 1.
    series: u64,
    pub(crate) variables: Vec<f64>,
    pub(crate) states: Vec<u8>,
    pub(crate) fields: Vec<Vec<f32>>,
}

fn stored(value: f64) -> f32 {
    let value = value as f32;
    if value.abs() < MIN_STORED { 0.0 } else { value }
}

impl World {
    pub(crate) fn new(start: &Pattern, seed: u64) -> Self {
        let fields = start.world.fields.iter().flatten().map(|values| values.to_vec()).collect();
        let (rule, grid) = (start.rule().clone(), start.grid().clone());
        let sides = grid.lengths();
        let model = rule.model().filter(|_| !grid.is_graph());
        Self {
            naive_rule: rule.model().is_none().then(|| Rc::new(naive::Rule::new(&rule))),
            weights: model.map_or(Vec::new(), |model| model.neighbourhood.taps(sides.len()).unwrap()).into(),
            sides,
            rule,
            grid,
            seed,
            generation: 0,
            tick: None,
            series: 1,
            variables: start.world.variables.clone(),
            states: start.world.state_array(),
            fields,
        }
    }

    pub(crate) fn advance(&mut self) {
        match self.rule.clone().model() {
            None => self.change_states(None),
            Some(model) => model.steps.iter().for_each(|step| self.run_step(step)),
        }
        self.generation += 1;
        self.series = 1;
    }

    fn run_step(&mut self, step: &Step) {
        match step {
            Step::Transitions(transitions) => self.change_states(Some(transitions)),
            Step::Assignments(assignments) => {
                let before = self.clone();
                for (field, value) in assignments {
                    self.fields[*field] =
                        (0..self.states.len()).map(|cell| stored(before.value(&before, value, cell))).collect();
                }
            }
            Step::Act(line) => self.run_event(line),
            Step::At(generation, step) if *generation == self.generation => {
                let rule = self.rule.clone();
                self.rule = rule.clone().with_order(UpdateOrder::Sync).unwrap();
                self.run_step(step);
                self.rule = rule;
            }
            Step::At(..) => {}
        }
    }

    pub(crate) fn outputs(&self) -> Vec<f64> {
        self.rule.model().iter().flat_map(|model| &model.outputs).map(|(_, value)| self.value(self, value, 0)).collect()
    }

    fn draws(&self, purpose: Purpose) -> Draws {
        Draws { seed: self.seed, purpose, generation: self.generation }
    }

    /// The distance of a cell from the first cell, along each axis.
    fn position(&self, cell: usize) -> Vec<i64> {
        (0..self.sides.len())
            .map(|axis| (cell / self.sides[..axis].iter().product::<usize>() % self.sides[axis]) as i64)
            .collect()
    }

    fn coordinate(&self, cell: usize, axis: usize) -> i64 {
        self.position(cell)
            .get(axis)
            .map_or(0, |position| position - if self.grid.is_graph() { 0 } else { self.sides[axis] as i64 / 2 })
    }

    /// The x and y of the cell in a `Pattern`, where slices lie one below another.
    fn pattern_position(&self, cell: usize) -> [i64; 2] {
        let rect = self.grid.room().unwrap();
        [rect.left + cell as i64 % rect.width(), rect.top + cell as i64 / rect.width()]
    }

    fn bit(&self, cell: usize, block_of: impl Fn(i64, i64) -> [u64; 4]) -> bool {
        let [x, y] = self.pattern_position(cell);
        block_of(x.div_euclid(256), y)[x.rem_euclid(256) as usize / 64] >> x.rem_euclid(64) & 1 == 1
    }

    fn coin(&self, cell: usize) -> bool {
        self.bit(cell, |block, y| {
            self.draws(Purpose::COIN).digit(block, y, self.tick.map_or(0, |(series, tick)| (series - 1) << 32 | tick))
        })
    }

    fn change_states(&mut self, transitions: Option<&[Transition]>) {
        let (all, mut draws) = (0..self.states.len(), Sequence::new(self.seed, Purpose::ORDER, self.generation));
        let batches: Vec<Vec<usize>> = match self.rule.order() {
            UpdateOrder::Sync => vec![all.collect()],
            UpdateOrder::Alpha(alpha) => vec![
                all.filter(|&cell| self.bit(cell, |block, y| self.draws(Purpose::ALPHA).below(block, y, alpha)))
                    .collect(),
            ],
            UpdateOrder::Random => draws.shuffled(all.len()).into_iter().map(|cell| vec![cell]).collect(),
            UpdateOrder::Poisson => all.clone().map(|_| vec![draws.below(all.len())]).collect(),
            UpdateOrder::Sweep => all.map(|cell| vec![cell]).collect(),
            UpdateOrder::Checkerboard => {
                let (even, odd) = all.partition(|&cell| {
                    (0..self.sides.len()).map(|axis| self.coordinate(cell, axis)).sum::<i64>() % 2 == 0
                });
                vec![even, odd]
            }
            UpdateOrder::Blocks(side) => {
                let block = |&cell: &usize| {
                    (
                        cell / self.sides[0] / self.sides[1],
                        self.position(cell)[1] / i64::from(side),
                        self.position(cell)[0] / i64::from(side),
                    )
                };
                let mut cells: Vec<_> = all.collect();
                cells.sort_by_key(block);
                cells.chunk_by(|a, b| block(a) == block(b)).map(<[usize]>::to_vec).collect()
            }
            other => panic!("the naive evaluator does not know the order {other}"),
        };
        let mut snapshot = self.clone();
        for (tick, cells) in (1..).zip(batches) {
            self.tick = (self.rule.order() == UpdateOrder::Poisson).then_some((1, tick));
            let next: Vec<_> = cells.iter().map(|&cell| self.next_state(&snapshot, transitions, cell)).collect();
            cells.into_iter().zip(next).for_each(|(cell, state)| self.states[cell] = state);
            if self.rule.order() == UpdateOrder::Checkerboard {
                snapshot = self.clone();
            }
        }
        self.tick = None;
    }

    fn next_state(&self, snapshot: &Self, transitions: Option<&[Transition]>, cell: usize) -> u8 {
        let Some(transitions) = transitions else {
            let seen = |dx, dy| self.cell_at_offset(cell, &[dx, dy]).map_or(0, |other| self.states[other]);
            let [x, y] = self.pattern_position(cell);
            let (from_corner, generation) = (surface::from_corner(&self.grid, y, x), self.generation.into());
            let surroundings = Surroundings { state_at: &seen, from_corner, generation, coin: &|| self.coin(cell) };
            return self.naive_rule.as_ref().unwrap().next_state(&surroundings);
        };
        let taken = transitions.iter().find(|transition| self.value(snapshot, &transition.condition, cell) != 0.0);
        taken.map_or(self.states[cell], |transition| transition.to)
    }

    /// The cell at an offset from another, or `None` beyond a dead edge.
    fn cell_at_offset(&self, cell: usize, offset: &[i64]) -> Option<usize> {
        if self.grid.is_flat() {
            let [x, y] = self.pattern_position(cell);
            let rect = self.grid.room()?;
            let (y, x) = surface::cell_at(&self.grid, y + offset[1], x + offset[0])?;
            return Some(((y - rect.top) * rect.width() + x - rect.left) as usize);
        }
        let (mut other, mut stride) = (0, 1);
        for (&side, along) in self.sides.iter().zip(offset) {
            let position = (cell / stride % side) as i64 + along;
            if self.grid.surface == Surface::Flat && !(0..side as i64).contains(&position) {
                return None;
            }
            other += stride * position.rem_euclid(side as i64) as usize;
            stride *= side;
        }
        Some(other)
    }

    /// The cell at an offset from another. Beyond a dead edge it is the nearest cell, whose fields are used there.
    fn nearest(&self, cell: usize, offset: &[i64]) -> usize {
        self.cell_at_offset(cell, offset).unwrap_or_else(|| {
            let from = self.position(cell);
            let clamped = |axis: usize| (from[axis] + offset[axis]).clamp(0, self.sides[axis] as i64 - 1) - from[axis];
            self.cell_at_offset(cell, &(0..from.len()).map(clamped).collect::<Vec<_>>()).unwrap()
        })
    }

    /// The weighted sum of `term` over the neighbours. Its arguments are the results of `cell_at_offset` and `nearest`.
    fn sum(&self, cell: usize, term: impl Fn(Option<usize>, usize) -> f32) -> f32 {
        if let Some(graph) = &self.grid.graph {
            return graph
                .neighbours_of(cell)
                .iter()
                .fold(0.0, |sum, &other| sum + term(Some(other as usize), other as usize));
        }
        self.weights.iter().fold(0.0, |sum, (offset, weight)| {
            let seen = self.cell_at_offset(cell, offset);
            sum + weight * term(seen, seen.unwrap_or_else(|| self.nearest(cell, offset)))
        })
    }

    /// The value of an expression at a cell. Totals and measures are taken from `snapshot`.
    fn value(&self, snapshot: &Self, expr: &Expr, cell: usize) -> f64 {
        let of = |part: &Expr| self.value(snapshot, part, cell);
        let (column, row) = (cell % self.sides[0], cell / self.sides[0]);
        let (number, row, series) = self.tick.map_or((column, row, 0), |(series, tick)| (tick as usize, 0, series));
        let keys = |stream: u32| self.draws(Purpose::of_model(stream)).keys(number / KEYED_CELLS, row, series);
        let is_sequential =
            self.tick.is_some() || matches!(self.rule.order(), UpdateOrder::Random | UpdateOrder::Sweep);
        match expr {
            Expr::Number(_) | Expr::Truth(_) => expr.constant().unwrap(),
            Expr::Is([first, last]) => (*first..=*last).contains(&self.states[cell]).into(),
            Expr::Count([first, last]) => self
                .sum(cell, |seen, _| (*first..=*last).contains(&seen.map_or(0, |seen| self.states[seen])).into())
                .into(),
            Expr::Field(field) => self.fields[*field][cell].into(),
            Expr::Sum(field) => self.sum(cell, |_, nearest| self.fields[*field][nearest]).into(),
            Expr::Flow(field) if self.grid.is_graph() => {
                let (own, surplus) =
                    (self.fields[*field][cell], self.sum(cell, |_, _| 1.0) - self.neighbours(cell).len() as f32);
                (self.sum(cell, |_, other| self.fields[*field][other] - own) + surplus * own).into()
            }
            Expr::Flow(field) => {
                let offset = |axis: usize, direction: i64| {
                    (0..self.sides.len()).map(|other| if other == axis { direction } else { 0 }).collect::<Vec<_>>()
                };
                let excess = |axis, direction| {
                    self.fields[*field][self.nearest(cell, &offset(axis, direction))] - self.fields[*field][cell]
                };
                (0..self.sides.len()).map(|axis| excess(axis, -1) + excess(axis, 1)).sum::<f32>().into()
            }
            Expr::Place(axis) => self.coordinate(cell, *axis) as f64,
            Expr::Side(axis) => self.sides.get(*axis).map_or(1.0, |&side| side as f64),
            Expr::Generation => self.generation as f64,
            Expr::Total(inner) => {
                let snapshot = if is_sequential && inner.in_state(0).is_some() { self } else { snapshot };
                let each = (0..self.states.len()).map(|cell| snapshot.value(snapshot, inner, cell));
                each.map(|value| if inner.in_state(0).is_some() { value } else { (value as f32).into() }).sum()
            }
            Expr::Variable(variable) => self.variables[*variable],
            Expr::Measure(measure, states) => snapshot.measure(*measure, states),
            Expr::Cells => self.states.len() as f64,
            Expr::Coin => self.coin(cell).into(),
            Expr::Random(stream) => keys(*stream).fraction((number % KEYED_CELLS) as u32).into(),
            Expr::Chance(stream, probability) => {
                keys(*stream).is_below((number % KEYED_CELLS) as u32, of(probability) as f32).into()
            }
            Expr::Entry(list, index) => entry(list, of(index)),
            Expr::Between(precision, inner, bounds) => precision.is_between(of(inner), *bounds).into(),
            Expr::Apply(function, precision, parts) => precision.apply(*function, of(&parts[0]), of(&parts[1])),
            Expr::If(parts) => of(&parts[if of(&parts[0]) != 0.0 { 1 } else { 2 }]),
        }
    }
}
