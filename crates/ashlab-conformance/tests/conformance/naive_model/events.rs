//! The naive evaluation of events and of cluster measures.

use std::collections::BTreeSet;

use ashlab_base::{Purpose, Sequence};
use ashlab_engine::kernel::model_vm::MISS_COST;
use ashlab_grid::Surface;
use ashlab_rule::{Action, Expr, Line, Measure, Sites, Store, whole_part};

use super::{World, stored};

struct EventRunner<'a> {
    world: &'a mut World,
    before: World,
    choices: Sequence,
}

impl World {
    pub(super) fn run_event(&mut self, line: &Line) {
        let (before, series) = (self.clone(), self.series + 1);
        let middle =
            (0..self.states.len()).find(|&cell| (0..self.sides.len()).all(|axis| self.coordinate(cell, axis) == 0));
        self.series = series;
        self.tick = Some((series, 0));
        let choices = Sequence::new(self.seed, Purpose::of_events(series), self.generation);
        EventRunner { world: self, before, choices }.run_lines(std::slice::from_ref(line), middle.unwrap());
        self.tick = None;
    }

    /// The cells that `step` may move to. `None` stands for a position beyond a dead edge.
    pub(super) fn neighbours(&self, cell: usize) -> Vec<Option<usize>> {
        match &self.grid.graph {
            Some(graph) => (0..graph.nodes())
                .filter(|&other| graph.neighbours_of(other).contains(&(cell as u32)))
                .map(Some)
                .collect(),
            None => self.weights.iter().map(|(offset, _)| self.cell_at_offset(cell, offset)).collect(),
        }
    }

    /// Moves along each axis in turn, one cell at a time. Crossing a twisted edge changes the directions of the axes.
    fn moved(&self, mut cell: usize, offset: &[i64]) -> Option<usize> {
        let unit = |axis: usize| (0..self.sides.len()).map(|other| i64::from(other == axis)).collect::<Vec<_>>();
        let mut directions: Vec<_> = (0..self.sides.len()).map(unit).collect();
        for (axis, &distance) in offset.iter().enumerate() {
            for _ in 0..distance.abs() {
                let step: Vec<_> = directions[axis].iter().map(|along| along * distance.signum()).collect();
                let leaves =
                    |axis: usize| !(0..self.sides[axis] as i64).contains(&(self.position(cell)[axis] + step[axis]));
                for direction in &mut directions {
                    match self.grid.surface {
                        Surface::Joined { twists: [true, _], .. } if leaves(1) => direction[0] = -direction[0],
                        Surface::Joined { twists: [_, true], .. } if leaves(0) => direction[1] = -direction[1],
                        Surface::Sphere if leaves(1) => *direction = vec![-direction[1], direction[0]],
                        Surface::Sphere if leaves(0) => *direction = vec![direction[1], -direction[0]],
                        _ => {}
                    }
                }
                cell = self.cell_at_offset(cell, &step)?;
            }
        }
        Some(cell)
    }

    pub(super) fn measure(&self, measure: Measure, states: &[u8]) -> f64 {
        let cells: Vec<_> = (0..self.states.len()).filter(|&cell| states.contains(&self.states[cell])).collect();
        let mut labels: Vec<_> = (0..self.states.len()).collect();
        for &cell in &cells {
            for other in self.neighbours(cell).into_iter().flatten().filter(|other| cells.contains(other)) {
                let (old, new) = (labels[other], labels[cell]);
                labels.iter_mut().filter(|label| **label == old).for_each(|label| *label = new);
            }
        }
        let sizes = cells.iter().map(|&cell| cells.iter().filter(|&&other| labels[other] == cell).count());
        match measure {
            Measure::Clusters => sizes.filter(|&size| size > 0).count() as f64,
            Measure::LargestCluster => sizes.max().unwrap_or(0) as f64,
            Measure::Front if !self.grid.is_graph() => {
                cells.iter().map(|&cell| self.position(cell)[0] + 1).max().unwrap_or(0) as f64
            }
            _ => f64::NAN,
        }
    }
}

impl EventRunner<'_> {
    fn value(&self, expr: &Expr, cell: usize) -> f64 {
        self.world.value(&self.before, expr, cell)
    }

    fn holds(&mut self, condition: &Expr, cell: usize) -> bool {
        self.world.tick = self.world.tick.map(|(series, tick)| (series, tick + 1));
        self.value(condition, cell) != 0.0
    }

    /// Returns the cell at which the lines end.
    fn run_lines(&mut self, lines: &[Line], origin: usize) -> usize {
        let mut cell = origin;
        for line in lines {
            if self.holds(&line.condition, cell) {
                let Some(reached) = self.run_action(&line.action, cell, origin) else { break };
                cell = reached;
            }
        }
        cell
    }

    fn run_action(&mut self, action: &Action, cell: usize, origin: usize) -> Option<usize> {
        match action {
            Action::Become(state) => self.world.states[cell] = *state,
            Action::Set(values) => {
                for (store, value) in
                    values.iter().map(|(store, value)| (store, self.value(value, cell))).collect::<Vec<_>>()
                {
                    match *store {
                        Store::Field(field) => self.world.fields[field][cell] = stored(value),
                        Store::Variable(variable) => self.world.variables[variable] = value,
                    }
                }
            }
            Action::Stop => return None,
            Action::Back => return Some(origin),
            Action::Step(fits) => {
                let mut candidates = self.world.neighbours(cell);
                candidates.retain(|other| {
                    fits.as_ref().is_none_or(|fits| other.is_some_and(|other| self.holds(fits, other)))
                });
                return if candidates.is_empty() { None } else { candidates[self.choices.below(candidates.len())] }
                    .or(Some(cell));
            }
            Action::Jump(place) => {
                let nearest = |(axis, along): (usize, &Expr)| {
                    (self.value(along, cell) + 0.5).floor() as i64 - self.world.coordinate(cell, axis)
                };
                return self.world.moved(cell, &place.iter().enumerate().map(nearest).collect::<Vec<_>>());
            }
            Action::Seek([fits, distance]) => {
                let (distance, world) = (self.value(distance, cell), &*self.world);
                let reach = (1.2 * distance).min(world.sides.iter().sum::<usize>() as f64) as i64;
                let longer = |offset: Vec<i64>| (-reach..=reach).map(move |along| [&offset[..], &[along]].concat());
                let offsets =
                    world.sides.iter().fold(vec![vec![]], |all, _| all.into_iter().flat_map(longer).collect());
                let skew = i64::from(world.rule.neighbourhood().is_hexagonal());
                let found: BTreeSet<_> = offsets
                    .iter()
                    .map(|offset| {
                        (offset.iter().map(|along| along * along).sum::<i64>() - skew * offset[0] * offset[1], offset)
                    })
                    .filter(|(square, _)| (*square as f64).sqrt() <= distance)
                    .filter_map(|(square, offset)| Some((square, world.moved(cell, offset)?)))
                    .filter(|&(_, other)| self.value(fits, other) != 0.0)
                    .collect();
                let min_square = found.first()?.0;
                let nearest: Vec<_> = found.into_iter().filter(|(square, _)| *square == min_square).collect();
                return Some(nearest[if nearest.len() > 1 { self.choices.below(nearest.len()) } else { 0 }].1);
            }
            Action::Do(event, sites) => {
                return Some(self.invoke(&self.before.rule.model().unwrap().events[*event].clone(), sites, cell));
            }
        }
        Some(cell)
    }

    fn invoke(&mut self, lines: &[Line], sites: &Sites, mut cell: usize) -> usize {
        let all = 0..self.world.states.len();
        let times = |times: &Expr| whole_part(self.value(times, cell)) as usize;
        let mut listed: Vec<usize> = Vec::new();
        match sites {
            Sites::Here { times: count, until, is_walk } => {
                for _ in 0..times(count) {
                    if self.holds(until, cell) {
                        break;
                    }
                    let end = self.run_lines(lines, cell);
                    cell = if *is_walk { end } else { cell };
                }
            }
            Sites::Anywhere(count) => {
                for _ in 0..times(count) {
                    let chosen = self.choices.below(all.len());
                    self.run_lines(lines, chosen);
                }
            }
            Sites::Random { times: count, fits, among } => self.at_random(lines, times(count), fits, among.as_deref()),
            Sites::Each(fits) => listed.extend(all.filter(|&other| self.holds(fits, other))),
            Sites::Units(field) => {
                listed.extend(all.flat_map(|other| vec![other; self.world.fields[*field][other] as usize]))
            }
        }
        while !listed.is_empty() {
            let chosen = listed.swap_remove(self.choices.below(listed.len()));
            self.run_lines(lines, chosen);
        }
        cell
    }

    fn at_random(&mut self, lines: &[Line], mut times: usize, fits: &Expr, among: Option<&[bool]>) {
        let Some((series, tick)) = self.world.tick.filter(|_| times > 0) else { return };
        let cells = self.world.states.len();
        self.world.tick = Some((series, tick + cells as u64));
        let fits = |world: &World, before: &World, cell: usize| {
            World { tick: Some((series, tick + 1 + cell as u64)), ..world.clone() }.value(before, fits, cell) != 0.0
        };
        let mut misses = 0;
        while let Some(among) = among.filter(|_| times > 0) {
            let candidates: Vec<_> = (0..cells).filter(|&cell| among[usize::from(self.world.states[cell])]).collect();
            if MISS_COST * misses >= candidates.len() {
                break;
            }
            let chosen = candidates[self.choices.below(candidates.len())];
            if fits(self.world, &self.before, chosen) {
                self.run_lines(lines, chosen);
                times -= 1;
            } else {
                misses += 1;
            }
        }
        let mut listed: Vec<_> = (0..cells).filter(|&cell| times > 0 && fits(self.world, &self.before, cell)).collect();
        while times > 0 && !listed.is_empty() {
            let chosen = self.choices.below(listed.len());
            self.world.tick = self.world.tick.map(|(series, tick)| (series, tick + 1));
            if fits(self.world, &self.before, listed[chosen]) {
                self.run_lines(lines, listed[chosen]);
                times -= 1;
            } else {
                listed.swap_remove(chosen);
            }
        }
    }
}
