//! Runs small shapes in one rule on one thread. It meters the work done, and caches the objects that it has identified.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ashlab_base::{Control, Error, Result, with_commas};
use ashlab_engine::kernel::Kernel;
use ashlab_engine::{Context, Engine, EngineKind, ReusableTiles, SoupTiles, Workers};
use ashlab_format::Pattern;
use ashlab_grid::{CellStates, Grid, World};
use ashlab_rule::{Parity, Rule, Tiling, UpdateOrder};
use ashlab_run::Settings;
use num_bigint::BigUint;

use crate::prove_settled::PieceCache;
use crate::shape::{self, Orientation, Point, Shape};

/// The most cells in a shape, and in all phases of a cycle together.
pub(crate) const MAX_CELLS: u64 = 5_000_000;

/// Cells stay this near the origin, so that their differences fit 32 bits.
const MAX_DISTANCE: i64 = 1 << 29;

/// Work is counted in cells times generations. These are the extra costs of a generation, of a tile that is visited,
/// and of a cell that is listed.
const WORK_PER_GENERATION: u64 = 100;
const WORK_PER_VISIT: u64 = 10;
const WORK_PER_LISTED_CELL: u64 = 16;

pub(crate) struct Analyzer {
    pub(crate) rule: Rule,
    context: Context,
    /// Spare tile sets, kept to avoid allocation.
    spare_tiles: RefCell<Vec<ReusableTiles>>,
    spare_soup_tiles: RefCell<Option<Box<SoupTiles>>>,
    backgrounds: Vec<u8>,
    pub(crate) is_isotropic: bool,
    pub(crate) tiling: Tiling,
    /// The symmetries of the grid, which the rule may lack. The first is the identity.
    pub(crate) orientations: &'static [Orientation],
    pub(crate) cache: RefCell<PieceCache>,
    work_left: Cell<u64>,
    pub(crate) cancelled: Arc<AtomicBool>,
}

impl Analyzer {
    pub(crate) fn new(rule: &Rule, settings: &Settings, control: &Control) -> Result<Self> {
        if rule.model().is_some() || rule.order() != UpdateOrder::Sync {
            let error = Error::unsupported(format!("objects in {} cannot be told apart", rule.description()));
            let bounded = "on a bounded grid, the whole grid is compared instead, so a pattern can be identified or \
                run until settled";
            let needed = "that takes a rule that is no model, and in which all cells update at once";
            return Err(error.help(needed).help(bounded));
        }
        rule.check_grid(&Grid::PLANE)?;
        let kernel = Kernel::new(rule, &Grid::PLANE, settings.seed, settings.simd, settings.budget())?;
        Ok(Self {
            rule: rule.clone(),
            spare_tiles: RefCell::default(),
            spare_soup_tiles: RefCell::default(),
            context: Context { kernel, workers: Workers::new(Some(NonZeroUsize::MIN)), budget: settings.budget() },
            backgrounds: rule.backgrounds(),
            tiling: rule.tiling(),
            orientations: Orientation::all(rule),
            is_isotropic: rule.is_known_to_be_isotropic(),
            cache: RefCell::default(),
            work_left: Cell::new(u64::MAX),
            cancelled: control.cancel_flag(),
        })
    }

    pub(crate) fn reach(&self) -> i32 {
        self.rule.reach() as i32
    }

    /// Cells that are further apart than this have no neighbour in common.
    pub(crate) fn gap(&self) -> i32 {
        2 * self.reach()
    }

    /// The generations after which empty space repeats. Every period is a multiple of it.
    pub(crate) fn rule_period(&self) -> u64 {
        self.context.kernel.period()
    }

    /// Whether the rule is the same after a shift.
    pub(crate) fn allows_shift(&self, [dx, dy]: Point) -> bool {
        self.rule.allows_shift([dx % 2 != 0, dy % 2 != 0])
    }

    /// The top-left corner of a shape, or the nearest point to which the origin may be shifted.
    pub(crate) fn anchor(&self, shape: &Shape) -> Point {
        let [x, y] = shape.bounds()[0];
        if self.rule.has_blocks() { [x & !1, y & !1] } else { [x - i32::from(!self.allows_shift([x, y])), y] }
    }

    /// From now on, more than `work` cells times generations fails with a limit error.
    pub(crate) fn set_work_limit(&self, work: u64) {
        self.work_left.set(work);
    }

    /// Whether it has been cancelled or has used up its work.
    pub(crate) fn has_stopped(&self) -> bool {
        self.spend(1).is_err()
    }

    /// Does work without metering it. Cached work must not count, or the results would depend on what was cached.
    pub(crate) fn unmetered<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let left = self.work_left.replace(u64::MAX);
        let outcome = work();
        self.work_left.set(left);
        outcome
    }

    pub(crate) fn spend(&self, work: u64) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Error::limit("it was interrupted"));
        }
        let left = self.work_left.get().checked_sub(work);
        self.work_left.set(left.unwrap_or(0));
        left.map(drop).ok_or_else(|| Error::limit("it is too large for the budget to go further"))
    }

    /// A pattern's cells, and a small generation number at which the rule acts as it does at the pattern's own.
    pub(crate) fn shape_of(&self, pattern: &Pattern) -> Result<(Shape, u64)> {
        let too_large = |what: String| Error::limit(format!("it has {what}"));
        if pattern.population() > MAX_CELLS.into() {
            return Err(too_large(format!("more than {} cells", with_commas(MAX_CELLS))));
        }
        let (states, budget) = (&pattern.world.states, self.context.budget);
        let mut cells = match states.rows(budget) {
            Err(_) if self.rule.is_deterministic() => states.shape(budget)?.into_owned(),
            rows => rows?.into_owned(),
        };
        if let Some(rect) = cells.bounds() {
            if rect.width().max(rect.height()) > MAX_DISTANCE / 2 {
                return Err(too_large(format!("a side of more than {} cells", with_commas(MAX_DISTANCE / 2))));
            } else if rect.left.abs().max(rect.top.abs()) > MAX_DISTANCE / 4 {
                if !self.rule.is_deterministic() {
                    return Err(too_large("coins that depend on its place, and lies too far from the origin".into()));
                }
                cells.translate(-rect.left & !1, -rect.top & !1);
            }
        }
        let clock = self.context.kernel.clock(pattern.generation());
        let modulus = if self.rule.is_deterministic() { self.rule_period() } else { 1 << 62 };
        Ok((Shape::of(&cells), clock % modulus))
    }

    pub(crate) fn pattern(&self, shape: &Shape, generation: u64) -> Pattern {
        Pattern::new(self.rule.clone(), World { generation: generation.into(), ..self.world(shape) })
    }

    fn world(&self, shape: &Shape) -> World {
        let planes = self.rule.planes();
        World { states: CellStates::Rows(shape.to_cells(planes)), ..World::empty(Grid::PLANE, planes) }
    }

    pub(crate) fn start(&self, shape: &Shape, generation: u64) -> Result<Stepper<'_>> {
        let backend = if self.context.kernel.needs_strips().is_some() {
            Backend::Strips(ashlab_engine::build(&self.context, EngineKind::Dense, &self.rule, &self.world(shape))?.0)
        } else {
            let mut tiles =
                self.spare_tiles.borrow_mut().pop().map_or_else(|| ReusableTiles::new(&self.context), Ok)?;
            tiles.load(&self.context, shape.iter().map(|cell| (cell.x.into(), cell.y.into(), cell.state)))?;
            Backend::Tiles(Some(tiles))
        };
        Ok(Stepper { analyzer: self, backend, generation, population: shape.len() as u64 })
    }

    /// Like [`start`](Self::start) at generation 0, but quicker for multiples of [`SoupTiles::ROUND`] generations.
    pub(crate) fn start_soup(&self, soup: &Shape) -> Result<Stepper<'_>> {
        let Some(mut tiles) = self.spare_soup_tiles.take().or_else(|| SoupTiles::new(&self.context).map(Box::new))
        else {
            return self.start(soup, 0);
        };
        let fits = tiles.load(soup.iter().map(|cell| [cell.x.into(), cell.y.into()]));
        let stepper = Stepper {
            analyzer: self,
            backend: Backend::Soup(Some(tiles)),
            generation: 0,
            population: soup.len() as u64,
        };
        if fits { Ok(stepper) } else { self.start(soup, 0) }
    }

    /// The next state of a cell, or None if it is random. `seen` gives its neighbours, as patterns store them.
    pub(crate) fn next_state(&self, [x, y]: Point, generation: u64, seen: impl Fn(Point) -> u8) -> Option<u8> {
        let background = |generation: u64| self.backgrounds[(generation % self.backgrounds.len() as u64) as usize];
        let swapped = |state: u8, with: u8| if state == 0 || state == with { with - state } else { state };
        let (before, mut has_drawn) = (background(generation), false);
        let seen = |dx: i64, dy: i64| swapped(seen([x + dx as i32, y + dy as i32]), before);
        let parity = Parity::new([x % 2 != 0, y % 2 != 0], generation);
        let next = self.rule.next_state(seen, parity, || std::mem::replace(&mut has_drawn, true));
        (!has_drawn).then(|| swapped(next, background(generation + 1)))
    }

    /// Whether two positions within range are adjacent. On hexagons and triangles, the square around a cell would
    /// change as the shape is rotated, so one of the two must be a neighbour of the other.
    pub(crate) fn touch(&self, a: Point, b: Point) -> bool {
        let looks =
            |[x, y]: Point, at: Point| self.rule.looks_at([at[0] - x, at[1] - y].map(i64::from), (x + y) % 2 != 0);
        self.tiling == Tiling::Square || a == b || looks(a, b) || looks(b, a)
    }

    /// The positions that are adjacent to a cell, and its own.
    pub(crate) fn around(&self, [x, y]: Point) -> impl Iterator<Item = Point> {
        let reach = self.reach();
        let square = (-reach..=reach).flat_map(move |dy| (-reach..=reach).map(move |dx| [x + dx, y + dy]));
        square.filter(move |&place| self.touch([x, y], place))
    }
}

/// The most generations between two checks of the work limit.
const MAX_SLICE: u64 = 240;

#[expect(clippy::large_enum_variant, reason = "few exist at a time")]
enum Backend {
    /// These two are returned to the analyzer on drop.
    Tiles(Option<ReusableTiles>),
    Soup(Option<Box<SoupTiles>>),
    Strips(Box<dyn Engine>),
}

pub(crate) struct Stepper<'a> {
    analyzer: &'a Analyzer,
    backend: Backend,
    pub(crate) generation: u64,
    pub(crate) population: u64,
}

impl Stepper<'_> {
    pub(crate) fn advance(&mut self, generations: u64) -> Result<()> {
        let (context, end) = (&self.analyzer.context, self.generation + generations);
        let work_per_cell = 1 + context.kernel.effort() as u64 / 4;
        while self.generation < end {
            let mut slice = MAX_SLICE.min(end - self.generation);
            match &mut self.backend {
                Backend::Soup(Some(tiles)) if tiles.has_room() && slice >= SoupTiles::ROUND => {
                    self.analyzer.spend(tiles.advance(context) * WORK_PER_VISIT)?;
                    (slice, self.population) = (SoupTiles::ROUND, tiles.population());
                }
                Backend::Soup(_) => {
                    *self = self.analyzer.start(&self.analyzer.unmetered(|| self.shape())?, self.generation)?;
                    continue;
                }
                Backend::Tiles(tiles) => {
                    let tiles = tiles.as_mut().expect("it is taken only on drop");
                    let visits = tiles.advance(context, self.generation, slice)?;
                    self.analyzer.spend(visits * WORK_PER_VISIT * work_per_cell)?;
                    self.population = tiles.population(context);
                }
                Backend::Strips(engine) => {
                    let done = engine.advance(context, &self.generation.into(), &slice.into(), &Control::default())?;
                    slice = done.generations.iter_u64_digits().sum();
                    self.population = engine.counts(context).iter().flat_map(BigUint::iter_u64_digits).sum();
                }
            }
            self.generation += slice;
            self.analyzer.spend(slice * (WORK_PER_GENERATION + self.population * work_per_cell))?;
            if self.population > MAX_CELLS {
                return Err(Error::limit(format!("it grew beyond {} cells", with_commas(MAX_CELLS))));
            }
        }
        Ok(())
    }

    /// Whether more is known to be changing than short oscillators and escaping ships.
    pub(crate) fn is_active(&self) -> bool {
        matches!(&self.backend, Backend::Soup(Some(tiles)) if !tiles.is_asleep())
    }

    /// See [`SoupTiles::for_each_part`]. Other backends visit nothing, and return false.
    pub(crate) fn for_each_part(&mut self, visit: impl FnMut([i64; 2], &[u32])) -> bool {
        let Backend::Soup(Some(tiles)) = &mut self.backend else { return false };
        tiles.for_each_part(&self.analyzer.context, visit)
    }

    pub(crate) fn shape(&self) -> Result<Shape> {
        self.analyzer.spend(WORK_PER_LISTED_CELL * self.population)?;
        let (mut cells, mut furthest) = (Vec::with_capacity(self.population as usize), 0);
        let mut list = |x: i64, y: i64, state: u8| {
            furthest = furthest.max(x.abs()).max(y.abs());
            cells.push(shape::Cell { y: y as i32, x: x as i32, state });
        };
        match &self.backend {
            Backend::Tiles(tiles) => tiles.iter().for_each(|tiles| tiles.for_each_cell(&mut list)),
            Backend::Soup(tiles) => tiles.iter().for_each(|tiles| tiles.for_each_cell(|x, y| list(x, y, 1))),
            Backend::Strips(engine) => engine.states().rows(self.analyzer.context.budget)?.for_each_live_cell(list),
        }
        if furthest > MAX_DISTANCE {
            return Err(Error::limit(format!("it spread over more than {} cells", with_commas(MAX_DISTANCE))));
        }
        Ok(cells.into())
    }
}

impl Drop for Stepper<'_> {
    fn drop(&mut self) {
        match &mut self.backend {
            Backend::Tiles(tiles) => self.analyzer.spare_tiles.borrow_mut().extend(tiles.take()),
            Backend::Soup(tiles) => _ = self.analyzer.spare_soup_tiles.replace(tiles.take()),
            Backend::Strips(_) => {}
        }
    }
}

pub(crate) struct AnalyzerPool {
    pub(crate) analyzers: Vec<Analyzer>,
    workers: Workers,
}

impl AnalyzerPool {
    pub(crate) fn new(rule: &Rule, settings: &Settings, control: &Control) -> Result<Self> {
        let workers = Workers::new(settings.threads);
        let analyzers = (0..workers.threads()).map(|_| Analyzer::new(rule, settings, control));
        Ok(Self { analyzers: analyzers.collect::<Result<_>>()?, workers })
    }

    /// Runs the jobs numbered below `jobs`, and returns their results in order.
    pub(crate) fn map<R: Send>(&mut self, jobs: usize, work: impl Fn(&Analyzer, usize) -> R + Sync) -> Vec<R> {
        self.workers.share(&mut self.analyzers, jobs, |analyzer, job| work(analyzer, job))
    }
}
