//! One rule on one thread: it runs shapes, keeps account of the work, and remembers the objects that it has met.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ashlab_base::{Control, Error, Result, with_commas};
use ashlab_engine::kernel::Kernel;
use ashlab_engine::{Context, Engine, EngineKind, Pocket, Workers};
use ashlab_format::Pattern;
use ashlab_grid::{CellStates, Grid, World};
use ashlab_rule::{Rule, Tiling, UpdateOrder};
use ashlab_run::Settings;
use num_bigint::BigUint;

use crate::ash::Memory;
use crate::shape::{self, Orientation, Point, Shape};

/// The most cells in a shape, and in all phases of a cycle together.
pub(crate) const MAX_CELLS: u64 = 5_000_000;

/// Cells stay this near the origin, so that their differences fit 32 bits.
const MAX_DISTANCE: i64 = 1 << 29;

/// Work is counted in cells times generations. A generation of no cells costs this much, and so on.
const WORK_PER_GENERATION: u64 = 100;
const WORK_PER_VISIT: u64 = 10;
const WORK_PER_LISTED_CELL: u64 = 16;

pub struct Lab {
    rule: Rule,
    context: Context,
    /// Tiles that no walk is using.
    pockets: RefCell<Vec<Pocket>>,
    backgrounds: Vec<u8>,
    pub(crate) is_isotropic: bool,
    pub(crate) tiling: Tiling,
    pub memory: RefCell<Memory>,
    work_left: Cell<u64>,
    cancelled: Arc<AtomicBool>,
}

impl Lab {
    pub fn new(rule: &Rule, settings: &Settings, control: &Control) -> Result<Self> {
        if rule.model().is_some() || rule.order() != UpdateOrder::Sync {
            let error = Error::unsupported(format!("objects in {} cannot be told apart", rule.description()));
            return Err(error
                .help("that takes a rule that is no model, and in which all cells update at once")
                .help("on a bounded grid, the whole grid is compared instead, so a pattern can be identified or run until settled"));
        }
        rule.check_grid(&Grid::PLANE)?;
        let kernel = Kernel::new(rule, &Grid::PLANE, settings.seed, settings.simd, settings.budget())?;
        Ok(Self {
            rule: rule.clone(),
            pockets: RefCell::default(),
            context: Context { kernel, workers: Workers::new(Some(NonZeroUsize::MIN)), budget: settings.budget() },
            backgrounds: rule.backgrounds(),
            tiling: rule.tiling(),
            is_isotropic: rule.is_known_to_be_isotropic(),
            memory: RefCell::default(),
            work_left: Cell::new(u64::MAX),
            cancelled: control.cancel_flag(),
        })
    }

    /// It stops for this flag, in place of the one that cancels.
    pub(crate) fn stopped_by(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancelled: flag, ..self }
    }

    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    pub fn reach(&self) -> i32 {
        self.rule().reach() as i32
    }

    /// Cells that are further apart than this have no neighbour in common.
    pub(crate) fn gap(&self) -> i32 {
        2 * self.reach()
    }

    /// The generations after which empty space looks the same. Every period is a multiple of it.
    pub(crate) fn beat(&self) -> u64 {
        self.context.kernel.period()
    }

    /// Whether the rule is the same after a shift.
    pub(crate) fn allows(&self, [dx, dy]: Point) -> bool {
        !self.rule().is_triangular() || (dx + dy) % 2 == 0
    }

    /// The corner of a shape, or the nearest point to which the origin may move.
    pub(crate) fn anchor(&self, shape: &Shape) -> Point {
        let [x, y] = shape.bounds()[0];
        [x - i32::from(!self.allows([x, y])), y]
    }

    /// From now on, work beyond so many cells times generations fails with a limit.
    pub(crate) fn allow(&self, work: u64) {
        self.work_left.set(work);
    }

    /// Whether it has been cancelled or has used up its work.
    pub(crate) fn has_stopped(&self) -> bool {
        self.spend(1).is_err()
    }

    /// The ways to turn or flip a shape that the rule may allow.
    pub(crate) fn orientations(&self) -> &'static [Orientation] {
        Orientation::all(self.tiling)
    }

    /// Does work that may be remembered, and must not count: what a lab has met before would then change its answers.
    pub(crate) fn off_the_books<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let left = self.work_left.replace(u64::MAX);
        let outcome = work();
        self.work_left.set(left);
        outcome
    }

    pub(crate) fn spend(&self, work: u64) -> Result<()> {
        match self.work_left.get().checked_sub(work) {
            _ if self.cancelled.load(Ordering::Relaxed) => Err(Error::limit("it was interrupted")),
            Some(left) => {
                self.work_left.set(left);
                Ok(())
            }
            None => {
                self.work_left.set(0);
                Err(Error::limit("it is too large for the budget to go further"))
            }
        }
    }

    /// A pattern's cells, and a generation at which the rule does what it does at the pattern's.
    pub fn take(&self, pattern: &Pattern) -> Result<(Shape, u64)> {
        let too_large = |what: String| Error::limit(format!("it has {what}"));
        if pattern.population() > MAX_CELLS.into() {
            return Err(too_large(format!("more than {} cells", with_commas(MAX_CELLS))));
        }
        let budget = self.context.budget;
        let mut cells = pattern
            .world
            .states
            .rows(budget)
            .or_else(
                |error| if self.rule().is_deterministic() { pattern.world.states.shape(budget) } else { Err(error) },
            )?
            .into_owned();
        if let Some(rect) = cells.bounds() {
            if rect.width().max(rect.height()) > MAX_DISTANCE / 2 {
                return Err(too_large(format!("a side of more than {} cells", with_commas(MAX_DISTANCE / 2))));
            } else if rect.left.abs().max(rect.top.abs()) > MAX_DISTANCE / 4 {
                if !self.rule().is_deterministic() {
                    return Err(too_large("coins that depend on its place, and lies too far from the origin".into()));
                }
                cells.translate(-rect.left & !1, -rect.top & !1);
            }
        }
        let clock = self.context.kernel.clock(pattern.generation());
        Ok((Shape::of(&cells), if self.rule().is_deterministic() { clock % self.beat() } else { clock % (1 << 62) }))
    }

    pub fn pattern(&self, shape: &Shape, generation: u64) -> Pattern {
        Pattern::new(self.rule.clone(), World { generation: generation.into(), ..self.world(shape) })
    }

    fn world(&self, shape: &Shape) -> World {
        let planes = self.rule.planes();
        World { states: CellStates::Rows(shape.to_cells(planes)), ..World::empty(Grid::PLANE, planes) }
    }

    pub(crate) fn walk(&self, shape: &Shape, generation: u64) -> Result<Walk<'_>> {
        let runner = if self.context.kernel.needs_strips().is_some() {
            Runner::Strips(ashlab_engine::build(&self.context, EngineKind::Dense, &self.rule, &self.world(shape))?.0)
        } else {
            let mut pocket = self.pockets.borrow_mut().pop().map_or_else(|| Pocket::new(&self.context), Ok)?;
            pocket.load(&self.context, shape.iter().map(|cell| (cell.x.into(), cell.y.into(), cell.state)))?;
            Runner::Tiles(Some(pocket))
        };
        Ok(Walk { lab: self, runner, generation, population: shape.len() as u64 })
    }

    /// The next state of a cell whose neighbours, as patterns store them, `seen` gives. None, if a coin decides.
    pub fn next_state(&self, [x, y]: Point, generation: u64, seen: impl Fn(Point) -> u8) -> Option<u8> {
        let background = |generation: u64| self.backgrounds[(generation % self.backgrounds.len() as u64) as usize];
        let swapped = |state: u8, with: u8| if state == 0 || state == with { with - state } else { state };
        let (before, mut tossed) = (background(generation), false);
        let seen = |dx: i64, dy: i64| swapped(seen([x + dx as i32, y + dy as i32]), before);
        let next = self.rule().next_state(seen, (x + y) % 2 != 0, || std::mem::replace(&mut tossed, true));
        (!tossed).then(|| swapped(next, background(generation + 1)))
    }

    /// Whether two places within reach of each other touch. On hexagons and triangles, the square around a cell would
    /// change as the shape is turned, so one of the two must look at the other.
    pub(crate) fn touch(&self, a: Point, b: Point) -> bool {
        let looks =
            |[x, y]: Point, at: Point| self.rule().looks_at([at[0] - x, at[1] - y].map(i64::from), (x + y) % 2 != 0);
        self.tiling == Tiling::Square || a == b || looks(a, b) || looks(b, a)
    }

    /// The places that touch a cell, its own included.
    pub fn around(&self, [x, y]: Point) -> impl Iterator<Item = Point> {
        let reach = self.reach();
        let square = (-reach..=reach).flat_map(move |dy| (-reach..=reach).map(move |dx| [x + dx, y + dy]));
        square.filter(move |&place| self.touch([x, y], place))
    }
}

/// Generations between two looks at the work that is left.
const LONGEST_LEG: u64 = 240;

#[expect(clippy::large_enum_variant, reason = "there are few walks at a time")]
enum Runner {
    /// It goes back to the lab afterwards.
    Tiles(Option<Pocket>),
    Strips(Box<dyn Engine>),
}

/// A shape in motion.
pub(crate) struct Walk<'a> {
    lab: &'a Lab,
    runner: Runner,
    pub generation: u64,
    pub(crate) population: u64,
}

impl Walk<'_> {
    pub(crate) fn advance(&mut self, generations: u64) -> Result<()> {
        let (context, end) = (&self.lab.context, self.generation + generations);
        let work_per_cell = 1 + context.kernel.effort() as u64 / 4;
        while self.generation < end {
            let mut leg = LONGEST_LEG.min(end - self.generation);
            match &mut self.runner {
                Runner::Tiles(pocket) => {
                    let pocket = pocket.as_mut().expect("it is kept until the walk ends");
                    let visits = pocket.advance(context, self.generation, leg)?;
                    self.lab.spend(visits * WORK_PER_VISIT * work_per_cell)?;
                    self.population = pocket.population(context);
                }
                Runner::Strips(engine) => {
                    let done = engine.advance(context, &self.generation.into(), &leg.into(), &Control::default())?;
                    leg = done.generations.iter_u64_digits().sum();
                    self.population = engine.counts(context).iter().flat_map(BigUint::iter_u64_digits).sum();
                }
            }
            self.generation += leg;
            self.lab.spend(leg * (WORK_PER_GENERATION + self.population * work_per_cell))?;
            if self.population > MAX_CELLS {
                return Err(Error::limit(format!("it grew beyond {} cells", with_commas(MAX_CELLS))));
            }
        }
        Ok(())
    }

    pub(crate) fn shape(&self) -> Result<Shape> {
        self.lab.spend(WORK_PER_LISTED_CELL * self.population)?;
        let (mut cells, mut furthest) = (Vec::with_capacity(self.population as usize), 0);
        let mut list = |x: i64, y: i64, state: u8| {
            furthest = furthest.max(x.abs()).max(y.abs());
            cells.push(shape::Cell { y: y as i32, x: x as i32, state });
        };
        match &self.runner {
            Runner::Tiles(pocket) => pocket.iter().for_each(|pocket| pocket.for_each_cell(&mut list)),
            Runner::Strips(engine) => engine.states().rows(self.lab.context.budget)?.for_each_byte(list),
        }
        if furthest > MAX_DISTANCE {
            return Err(Error::limit(format!("it spread over more than {} cells", with_commas(MAX_DISTANCE))));
        }
        Ok(cells.into())
    }
}

impl Drop for Walk<'_> {
    fn drop(&mut self) {
        if let Runner::Tiles(pocket) = &mut self.runner {
            self.lab.pockets.borrow_mut().extend(pocket.take());
        }
    }
}

/// A lab for each thread.
pub(crate) struct Crew {
    labs: Vec<Lab>,
    workers: Workers,
}

impl Crew {
    pub(crate) fn new(rule: &Rule, settings: &Settings, control: &Control) -> Result<Self> {
        let workers = Workers::new(settings.threads);
        let labs = (0..workers.threads()).map(|_| Lab::new(rule, settings, control)).collect::<Result<_>>()?;
        Ok(Self { labs, workers })
    }

    pub(crate) fn lab(&self) -> &Lab {
        &self.labs[0]
    }

    pub(crate) fn len(&self) -> usize {
        self.labs.len()
    }

    /// The results of the jobs numbered below `jobs`, in order.
    pub(crate) fn map<R: Send>(&mut self, jobs: usize, work: impl Fn(&Lab, usize) -> R + Sync) -> Vec<R> {
        self.workers.share(&mut self.labs, jobs, |lab, job| work(lab, job))
    }
}
