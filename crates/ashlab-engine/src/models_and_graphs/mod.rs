//! The engine for models, graphs, more dimensions, and orders in which cells see each other's new states. It holds a
//! column for the states and one for each field.

mod packed_3d;
mod sequential;
mod stages;
mod synchronous;

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use ashlab_base::{Budget, Control, Error, Result, float_sum, out_of_memory};
use ashlab_grid::{CellStates, CellsBuilder, FieldValues, Grid, Lattice, Rect, World, for_each_state};
use ashlab_rule::{Rule, Step, UpdateOrder};
use num_bigint::BigUint;
use xxhash_rust::xxh3::Xxh3Default;

use self::packed_3d::Packed3d;
use self::stages::{SEQUENTIAL_CELL_COST, StageRunner};
use crate::cycle_skipping::{CycleSkipper, MAX_GENERATIONS_PER_HASH};
use crate::kernel::model_vm::{
    Columns, Inputs, MAX_TABLE_STREAMS, Pass, SLACK, Script, Slabs, Space, Stage, Strip, compile,
};
use crate::kernel::prefer_huge_pages;
use crate::{Advance, Context, Engine};

/// The most cells in a strip of bytes, and in one with floats too, so that the registers stay in the nearest caches.
const BYTE_STRIP: usize = 8448;
const FLOAT_STRIP: usize = 3328;

/// Cells updated between two checks of the caller's `Control`.
const CELLS_PER_CALL: usize = 1 << 24;

/// With more, a Generations rule takes long to compile as a model.
const MAX_MODELLED_STATES: usize = 16;

/// What does not change.
struct Environment {
    rule: Rule,
    space: Space,
    /// For bytes alone, and with floats.
    strips: [Vec<Strip>; 2],
}

pub(crate) struct General {
    environment: Environment,
    stages: Vec<Stage>,
    outputs: Script,
    now: Columns,
    next: Columns,
    /// The generation before, if events may fail halfway through one.
    before: Option<Vec<u8>>,
    packed: Option<Packed3d>,
    skipper: CycleSkipper,
}

/// Refuses columns that would pass the budget.
pub(crate) fn check_room(budget: Budget, rule: &Rule, grid: &Grid) -> Result<()> {
    let (sides, halo) = (grid.lengths(), if grid.graph.is_some() { 0 } else { rule.reach() });
    // Both sets of columns, a copy for files, and a place in a shuffled order.
    let bytes_per_cell = 4 + 12 * rule.field_names().len() + if rule.order() == UpdateOrder::Random { 8 } else { 0 };
    let bytes_per_cell = bytes_per_cell + if rule.order().is_sequential() { MAX_TABLE_STREAMS } else { 0 };
    // Events need a list of cells, and a copy to go back to. Clusters take as much as that list.
    let has_events = rule.model().is_some_and(|model| !model.events.is_empty() || model.has_measures());
    let bytes_per_cell = bytes_per_cell + if has_events { 9 + 4 * rule.field_names().len() } else { 0 };
    let (all, inner) = (Lattice::cells(&sides, halo), Lattice::cells(&sides, 0));
    let halo_bytes = (all - inner).saturating_mul(if rule.order().is_simultaneous() { 24 } else { 96 });
    budget.check(all.saturating_mul(bytes_per_cell as u128).saturating_add(halo_bytes), || format!("the grid {grid}"))
}

/// Refuses a model whose results on this grid would not be what its lines mean.
fn check_soundness(rule: &Rule, grid: &Grid, space: &Space) -> Result<()> {
    let Some(model) = rule.model() else { return Ok(()) };
    let refusal = |because: &str, help: &str| {
        Error::unsupported(format!("{rule} cannot run on {grid}, because {because}")).help(help)
    };
    let adjacent = LazyCell::new(|| space.max_adjacent());
    if let Some((field, rate)) = model.diffusion(|rate| rate as f32 > 1.0 / *adjacent as f32) {
        let (cell, adjacent) = (if grid.is_graph() { "node" } else { "cell" }, *adjacent);
        let because =
            format!("a {cell} would give away more {field} than it has: {rate} of it to each of {adjacent} others");
        let help = format!("give diffuse a rate of at most 1/{adjacent}, and repeat its line to go faster");
        return Err(refusal(&because, &help));
    }
    if model.neighbourhood.is_hexagonal() && grid.surface.turns() {
        return Err(refusal("its hexagons do not fit along a seam that turns them", "use a box or a torus"));
    }
    let is_odd = |(offset, _): &(Vec<i64>, f32)| offset.iter().sum::<i64>() % 2 != 0;
    if rule.order() == UpdateOrder::Checkerboard
        && space.breaks_checkerboard()
        && model.neighbourhood.taps(grid.lengths().len())?.iter().all(is_odd)
    {
        let because = "a checkerboard does not fit it, so neighbours across its edge would update together";
        let error = refusal(because, "use a box or a torus with even sides");
        return Err(error.suggest_value("update", "random", "suits any grid"));
    }
    Ok(())
}

fn zeroed<T: bytemuck::Zeroable>(length: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(length).inspect(prefer_huge_pages).map_err(|()| out_of_memory(length * size_of::<T>()))
}

fn columns(space: &Space, fields: usize) -> Result<Columns> {
    let length = space.lattice.len() + SLACK;
    let fields = (0..fields).map(|_| zeroed(length)).collect::<Result<_>>()?;
    Ok(Columns { states: zeroed(length)?, fields, variables: Vec::new() })
}

fn put_cells(space: &Space, world: &World, budget: Budget, states: &mut [u8]) -> Result<()> {
    let (rect, starts) = (space.rect, space.row_ranges().map(|row| row.start).collect::<Vec<_>>());
    if let CellStates::Nodes { states: nodes, .. } = &world.states {
        states[starts[0]..][..nodes.len()].copy_from_slice(nodes);
    } else {
        world.states.rows(budget)?.for_each_word(|x, y, word| {
            let (row, first) = (&mut states[starts[(y - rect.top) as usize]..], x - rect.left);
            for_each_state(word, |state, mut cells| {
                while cells != 0 {
                    row[(first + i64::from(cells.trailing_zeros())) as usize] = state;
                    cells &= cells - 1;
                }
            });
        });
    }
    space.lattice.fill_state_halo(states);
    Ok(())
}

/// For each live state of a pattern on a bounded grid, the size of each of its clusters.
pub fn cluster_sizes(rule: &Rule, world: &World, budget: Budget) -> Result<Vec<Vec<usize>>> {
    let size = world.grid.size().ok_or_else(|| Error::unsupported("clusters need a bounded grid"))?;
    let space = Space::new(rule, &world.grid, size.centred())?;
    let mut states = zeroed(space.lattice.len())?;
    put_cells(&space, world, budget, &mut states)?;
    let of_state = |state: u8| crate::kernel::model_vm::cluster_sizes(&space, |site| states[site] == state);
    Ok((1..rule.states()).map(|state| of_state(state as u8)).collect())
}

impl Environment {
    fn runner<'a>(&'a self, context: &'a Context, generation: &BigUint, is_start: bool) -> StageRunner<'a> {
        let Self { rule, space, strips } = self;
        let backgrounds = [0u8, 1].map(|later| rule.background(&(generation + later)));
        let generation = generation.iter_u64_digits().next().unwrap_or(0);
        let inputs =
            Inputs { space, rule, kernel: &context.kernel, generation, backgrounds, shared: &[], tallies: &[] };
        // The events of a start have other draws than those of the first generation.
        StageRunner { context, inputs, strips, series: if is_start { 1 << 16 } else { 1 }, work: 0 }
    }
}

impl General {
    /// Fields and variables that the world lacks get their start, and so do the cells if it says so.
    pub(crate) fn new(context: &Context, rule: &Rule, world: &World, rect: Rect) -> Result<Self> {
        let fields = rule.model().map_or(&[][..], |model| &model.fields);
        // One cell at a time, a model is the faster form of a rule.
        let as_model =
            if rule.order().is_sequential() && rule.states() <= MAX_MODELLED_STATES { rule.as_model()? } else { None };
        let form = as_model.as_ref().unwrap_or(rule);
        let space = Space::new(form, &world.grid, rect)?;
        check_soundness(rule, &world.grid, &space)?;
        let (mut now, mut next) = (columns(&space, fields.len())?, columns(&space, fields.len())?);
        put_cells(&space, world, context.budget, &mut now.states)?;
        let first = rule.model().map_or(&[][..], |model| &model.variables);
        now.variables = if world.variables.len() == first.len() { &world.variables } else { first }.to_vec();
        let (mut steps, is_example) = (Vec::new(), world.needs_start && world.fields.iter().all(Option::is_none));
        for (number, (field, column)) in fields.iter().zip(&mut now.fields).enumerate() {
            match world.fields.get(number).and_then(Option::as_ref) {
                Some(values) => {
                    let rows = space.row_ranges().zip(values.chunks(space.width()));
                    rows.for_each(|(row, values)| column[row].copy_from_slice(values));
                }
                None => {
                    let start = field.example.as_ref().filter(|_| is_example).unwrap_or(&field.start);
                    steps.push(Step::Assignments(vec![(number, start.clone())]));
                }
            }
            space.lattice.fill_halo(column);
        }
        steps.extend(rule.model().filter(|_| world.needs_start).into_iter().flat_map(|model| model.start.clone()));
        let mut environment =
            Environment { rule: rule.clone(), strips: [BYTE_STRIP, FLOAT_STRIP].map(|max| space.strips(max)), space };
        let start = compile(rule, Some(&steps), UpdateOrder::Sync, &environment.space);
        environment.runner(context, &world.generation, true).run(&start, &mut now, &mut next)?;
        let constant = |(field, values): (usize, &Vec<f32>)| {
            let first = values[environment.space.site(0)];
            let is_constant = |row: Range<usize>| values[row].iter().all(|value| value.to_bits() == first.to_bits());
            (!rule.model()?.changes(field) && environment.space.row_ranges().all(is_constant)).then_some(first)
        };
        environment.space.constant_fields = now.fields.iter().enumerate().map(constant).collect();
        let space = &environment.space;
        let stages = compile(form, form.model().map(|model| &model.steps[..]), rule.order(), space);
        let packed = match stages[..] {
            [Stage::Pass(Pass { totalistic: Some(lives), .. })] => {
                Slabs::new(space, world.grid.surface, lives).map(Packed3d::new).transpose()?
            }
            _ => None,
        };
        let outputs = rule.model().into_iter().flat_map(|model| &model.outputs).map(|(_, value)| value.clone());
        let outputs = Script::of_values(space, rule.states(), outputs);
        let before = stages::has_events(&stages).then(Vec::new);
        Ok(Self { environment, stages, outputs, now, next, before, packed, skipper: CycleSkipper::default() })
    }

    /// Returns whether a random number was drawn, and the number of event lines that ran.
    fn run_one(&mut self, context: &Context, generation: &BigUint) -> Result<(bool, u64)> {
        if let Some(model) = self.environment.rule.model() {
            model.check_reach((generation + 1u8).try_into().unwrap_or(u64::MAX))?;
        }
        let mut before = self.before.take();
        if let Some(before) = &mut before {
            before.clear();
            self.save_snapshot(before);
        }
        let mut runner = self.environment.runner(context, generation, false);
        let outcome = runner.run(&self.stages, &mut self.now, &mut self.next).map(|drew| (drew, runner.work));
        before.iter().filter(|_| outcome.is_err()).for_each(|before| self.restore_snapshot(before));
        self.before = before;
        outcome
    }
}

impl Engine for General {
    fn advance(&mut self, context: &Context, generation: &BigUint, limit: &BigUint, _: &Control) -> Result<Advance> {
        if let Some(cycles) = self.skipper.skippable(limit) {
            return Ok(Advance::certain(cycles));
        }
        let space = &self.environment.space;
        let work = (space.cells() + BYTE_STRIP).saturating_mul(stages::effort(&self.stages, space).max(1));
        let share = (CELLS_PER_CALL * self.packed.as_ref().map_or(1, |_| packed_3d::SPEEDUP) / work)
            .clamp(1, MAX_GENERATIONS_PER_HASH);
        let total = usize::try_from(limit).map_or(share, |limit| limit.min(share));
        let (mut done, mut drew, mut lines) = (0, false, 0);
        if let Some(packed) = &mut self.packed {
            packed.advance(context, space, &mut self.now.states, total);
            done = total;
        }
        while done < total && lines < (CELLS_PER_CALL / SEQUENTIAL_CELL_COST) as u64 {
            match self.run_one(context, &(generation + done)) {
                Ok((has_drawn, work)) => (done, drew, lines) = (done + 1, drew | has_drawn, lines + work),
                Err(error) if done == 0 => return Err(error),
                // The next call fails, once these generations have been counted.
                Err(_) => break,
            }
        }
        let phase = u128::from(context.kernel.phase(&(generation + done)));
        let seeks_cycle = self.skipper.is_worth_seeking(limit) && !drew;
        self.skipper.note(seeks_cycle.then(|| self.digest()).flatten().map(|digest| digest ^ phase), done as u64);
        Ok(Advance { drew, ..Advance::certain(done.into()) })
    }

    fn counts(&self, context: &Context) -> Vec<BigUint> {
        let counts = self.environment.space.counts(&self.now.states, &vec![true; context.kernel.states()]);
        counts[1..].iter().map(|&count| count.into()).collect()
    }

    fn variables(&self) -> Vec<f64> {
        self.now.variables.clone()
    }

    fn outputs(&self, context: &Context, generation: &BigUint) -> Vec<f64> {
        self.environment.runner(context, generation, false).values(Some(&self.outputs), &self.now)
    }

    fn field_totals(&self) -> Vec<f64> {
        let total = |column: &Vec<f32>| self.environment.space.row_ranges().map(|row| float_sum(&column[row])).sum();
        self.now.fields.iter().map(total).collect()
    }

    fn states(&self) -> CellStates {
        let (Environment { space, rule, .. }, states) = (&self.environment, &self.now.states);
        if space.graph.is_some() {
            let states = states[space.site(0)..][..space.cells()].into();
            return CellStates::Nodes { planes: rule.planes(), states };
        }
        let mut cells = CellsBuilder::new(rule.planes());
        for (y, row) in (space.rect.top..).zip(space.row_ranges()) {
            cells.put_bytes(space.rect.left, y, &states[row]);
        }
        CellStates::Rows(cells.finish())
    }

    fn fields(&self) -> Vec<FieldValues> {
        let packed = |column: &Vec<f32>| {
            Arc::new(self.environment.space.row_ranges().map(|row| &column[row]).collect::<Vec<_>>().concat())
        };
        self.now.fields.iter().map(packed).collect()
    }

    fn save_snapshot(&self, mark: &mut Vec<u8>) {
        mark.extend(&self.now.states);
        self.now.fields.iter().for_each(|field| mark.extend(bytemuck::cast_slice(field)));
        mark.extend(bytemuck::cast_slice(&self.now.variables));
    }

    fn restore_snapshot(&mut self, mark: &[u8]) {
        let (states, mut rest) = mark.split_at(self.now.states.len());
        self.now.states.copy_from_slice(states);
        for floats in &mut self.now.fields {
            let bytes = rest.split_off(..4 * floats.len()).unwrap_or_default();
            bytemuck::cast_slice_mut(floats).copy_from_slice(bytes);
        }
        bytemuck::cast_slice_mut(&mut self.now.variables).copy_from_slice(rest);
        self.skipper = CycleSkipper::default();
    }

    fn digest(&self) -> Option<u128> {
        let mut hasher = Xxh3Default::new();
        for row in self.environment.space.row_ranges() {
            hasher.update(&self.now.states[row.clone()]);
            self.now.fields.iter().for_each(|field| hasher.update(bytemuck::cast_slice(&field[row.clone()])));
        }
        for &value in &self.now.variables {
            // One that 32 bits hold has the same hash as in a checkpoint of version 1.
            match value as f32 {
                single if f64::from(single) == value => hasher.update(&single.to_ne_bytes()),
                _ => hasher.update(&value.to_ne_bytes()),
            }
        }
        Some(hasher.digest128())
    }
}
