//! The naive evaluator for models, graphs, more dimensions and update orders: a tree walk for each cell.

mod events;

use ashlab_base::{Draws, KEYED_CELLS, Purpose, Sequence};
use ashlab_core::Pattern;
use ashlab_grid::{Grid, Surface};
use ashlab_rule::{Expr, MIN_STORED, Rule, Step, Transition, UpdateOrder, entry};

use crate::naive::{cell_at, next_state};

#[derive(Clone)]
pub(crate) struct World {
    rule: Rule,
    grid: Grid,
    sides: Vec<usize>,
    seed: u64,
    generation: u64,
    /// Where draws go by the tick and not by the cell: the series, and the tick.
    tick: Option<(u64, u64)>,
    /// That of the latest event, or 1.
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
        Self {
            sides: grid.lengths(),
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
            Some(model) => model.steps.iter().for_each(|step| self.take(step)),
        }
        (self.generation, self.series) = (self.generation + 1, 1);
    }

    fn take(&mut self, step: &Step) {
        match step {
            Step::Transitions(transitions) => self.change_states(Some(transitions)),
            Step::Assignments(assignments) => {
                let before = self.clone();
                for (field, value) in assignments {
                    self.fields[*field] =
                        (0..self.states.len()).map(|cell| stored(before.value(&before, value, cell))).collect();
                }
            }
            Step::Act(line) => self.act(line),
            Step::At(generation, step) if *generation == self.generation => {
                let rule = self.rule.clone();
                self.rule = rule.clone().with_order(UpdateOrder::Sync).unwrap();
                self.take(step);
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

    fn steps(&self, cell: usize) -> Vec<i64> {
        (0..self.sides.len())
            .map(|axis| (cell / self.sides[..axis].iter().product::<usize>() % self.sides[axis]) as i64)
            .collect()
    }

    fn coordinate(&self, cell: usize, axis: usize) -> i64 {
        self.steps(cell)
            .get(axis)
            .map_or(0, |steps| steps - if self.grid.is_graph() { 0 } else { self.sides[axis] as i64 / 2 })
    }

    /// Where a pattern holds the cell.
    fn held_at(&self, cell: usize) -> [i64; 2] {
        let rect = self.grid.room().unwrap();
        [rect.left + cell as i64 % rect.width(), rect.top + cell as i64 / rect.width()]
    }

    fn bit(&self, cell: usize, block_of: impl Fn(i64, i64) -> [u64; 4]) -> bool {
        let [x, y] = self.held_at(cell);
        block_of(x.div_euclid(256), y)[x.rem_euclid(256) as usize / 64] >> x.rem_euclid(64) & 1 == 1
    }

    fn coin(&self, cell: usize) -> bool {
        self.bit(cell, |block, y| {
            self.draws(Purpose::COIN).digit(block, y, self.tick.map_or(0, |(series, tick)| (series - 1) << 32 | tick))
        })
    }

    fn change_states(&mut self, transitions: Option<&[Transition]>) {
        let (all, mut draws) = (0..self.states.len(), Sequence::new(self.seed, Purpose::ORDER, self.generation));
        let turns: Vec<Vec<usize>> = match self.rule.order() {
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
                        self.steps(cell)[1] / i64::from(side),
                        self.steps(cell)[0] / i64::from(side),
                    )
                };
                let mut cells: Vec<_> = all.collect();
                cells.sort_by_key(block);
                cells.chunk_by(|a, b| block(a) == block(b)).map(<[usize]>::to_vec).collect()
            }
            other => panic!("the naive evaluator does not know the order {other}"),
        };
        let mut counted = self.clone();
        for (visit, cells) in (1..).zip(turns) {
            self.tick = (self.rule.order() == UpdateOrder::Poisson).then_some((1, visit));
            let next: Vec<_> = cells.iter().map(|&cell| self.next(&counted, transitions, cell)).collect();
            cells.into_iter().zip(next).for_each(|(cell, state)| self.states[cell] = state);
            if self.rule.order() == UpdateOrder::Checkerboard {
                counted = self.clone();
            }
        }
        self.tick = None;
    }

    fn next(&self, counted: &Self, transitions: Option<&[Transition]>, cell: usize) -> u8 {
        let Some(transitions) = transitions else {
            let seen = |dx, dy| self.beside(cell, &[dx, dy]).map_or(0, |other| self.states[other]);
            return next_state(
                &self.rule,
                &seen,
                crate::naive::is_upside_down(&self.grid, self.held_at(cell)),
                &|| self.coin(cell),
            );
        };
        let taken = transitions.iter().find(|transition| self.value(counted, &transition.condition, cell) != 0.0);
        taken.map_or(self.states[cell], |transition| transition.to)
    }

    fn beside(&self, cell: usize, offset: &[i64]) -> Option<usize> {
        if self.grid.is_flat() {
            let ([x, y], rect) = (self.held_at(cell), self.grid.room()?);
            return cell_at(&self.grid, y + offset[1], x + offset[0])
                .map(|(y, x)| ((y - rect.top) * rect.width() + x - rect.left) as usize);
        }
        self.steps(cell).into_iter().zip(offset).zip(&self.sides).rev().try_fold(
            0,
            |number, ((steps, further), &side)| {
                let is_there = self.grid.surface != Surface::Flat || (0..side as i64).contains(&(steps + further));
                is_there.then(|| number * side + (steps + further).rem_euclid(side as i64) as usize)
            },
        )
    }

    /// Beyond a dead edge, a field is as in the nearest cell.
    fn nearest(&self, cell: usize, offset: &[i64]) -> usize {
        let within = self
            .steps(cell)
            .into_iter()
            .zip(offset)
            .zip(&self.sides)
            .map(|((steps, further), &side)| (steps + further).clamp(0, side as i64 - 1) - steps);
        self.beside(cell, offset).or_else(|| self.beside(cell, &within.collect::<Vec<_>>())).unwrap()
    }

    /// `term` is given the cell that is seen, if any is, and the nearest that there is.
    fn sum(&self, cell: usize, term: impl Fn(Option<usize>, usize) -> f32) -> f32 {
        if let Some(graph) = &self.grid.graph {
            return graph
                .seen_by(cell)
                .iter()
                .fold(0.0, |sum, &other| sum + term(Some(other as usize), other as usize));
        }
        let taps = self.rule.model().unwrap().neighbourhood.taps(self.sides.len()).unwrap();
        taps.iter().fold(0.0, |sum, (offset, weight)| {
            sum + weight * term(self.beside(cell, offset), self.nearest(cell, offset))
        })
    }

    /// Totals are those of the world `counted`.
    fn value(&self, counted: &Self, expr: &Expr, cell: usize) -> f64 {
        let of = |part: &Expr| self.value(counted, part, cell);
        let (column, row) = (cell % self.sides[0], cell / self.sides[0]);
        let (number, row, series) = self.tick.map_or((column, row, 0), |(series, tick)| (tick as usize, 0, series));
        let keys = |stream: u32| self.draws(Purpose::of_model(stream)).keys(number / KEYED_CELLS, row, series);
        let is_lone = self.tick.is_some() || matches!(self.rule.order(), UpdateOrder::Random | UpdateOrder::Sweep);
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
                let offset = |axis: usize, way: i64| {
                    (0..self.sides.len()).map(|other| if other == axis { way } else { 0 }).collect::<Vec<_>>()
                };
                let excess =
                    |axis, way| self.fields[*field][self.nearest(cell, &offset(axis, way))] - self.fields[*field][cell];
                (0..self.sides.len()).map(|axis| excess(axis, -1) + excess(axis, 1)).sum::<f32>().into()
            }
            Expr::Place(axis) => self.coordinate(cell, *axis) as f64,
            Expr::Side(axis) => self.sides.get(*axis).map_or(1.0, |&side| side as f64),
            Expr::Generation => self.generation as f64,
            Expr::Total(inner) => {
                let counted = if is_lone && inner.in_state(0).is_some() { self } else { counted };
                let each = (0..self.states.len()).map(|cell| counted.value(counted, inner, cell));
                each.map(|value| if inner.in_state(0).is_some() { value } else { (value as f32).into() }).sum()
            }
            Expr::Variable(variable) => self.variables[*variable],
            Expr::Measure(measure, states) => counted.measure(*measure, states),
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
