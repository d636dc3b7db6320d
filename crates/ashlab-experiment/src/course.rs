//! Taking one run to its end, with so few looks at it that the kernels get nearly all the time.
//!
//! A bounded grid is hashed only after each stride. When a hash comes twice, single steps give the period, and the first
//! generation of the cycle is found by bisection from a copy of the grid a few strides back. What is left of the run is skipped.

use ashlab_analysis::{Inquiry, check_grid_settles, foresee};
use ashlab_base::{Budget, Control, Error, ErrorKind, Result};
use ashlab_engine::CycleDetector;
use ashlab_format::Pattern;
use ashlab_grid::Grid;
use ashlab_rule::Model;
use ashlab_run::{Mark, Settings, Universe};
use rustc_hash::FxHashSet;

/// The longest is a multiple of all common periods, and the others suit short runs.
const STRIDES: [u64; 8] = [120, 60, 30, 12, 6, 4, 2, 1];

/// The copies that are kept. A cycle that is seen only after more strides is approached again from the start.
const MARKS: usize = 3;

/// Those marks, the first and the last, the engine's two, and the two that a record compares.
const COPIES: usize = MARKS + 6;

const MAX_HASHES: usize = 1 << 20;

pub(crate) struct Course {
    /// At the end of the run.
    pub universe: Universe,
    /// The generations that it took, if it settled; and the period, if that is known.
    pub settled: Option<(u64, Option<u64>)>,
    /// The population at every `spacing` generations from the start.
    pub populations: Vec<f64>,
    pub(crate) spacing: u64,
    /// The mean over the cycle, on a bounded grid.
    pub(crate) cycle_population: Option<f64>,
    age: u64,
}

pub(crate) fn population(universe: &Universe) -> f64 {
    num_traits::ToPrimitive::to_f64(&universe.population()).unwrap_or(f64::INFINITY)
}

impl Course {
    /// It keeps about so many `samples` of the population. A cancelled run fails with a limit.
    pub(crate) fn run(
        start: Pattern,
        settings: &Settings,
        [generations, samples]: [u64; 2],
        stops: bool,
        control: &Control,
    ) -> Result<Self> {
        let stride = STRIDES.into_iter().find(|stride| stride * samples <= generations).unwrap_or(1);
        if stops {
            check_grid_settles(start.grid())?;
        }
        let inquiry = (*start.grid() == Grid::PLANE).then(|| Inquiry::reaching(generations, &start, settings));
        let identity = match inquiry {
            Some(inquiry) if stops => Some(foresee(&inquiry, &start, generations, control)?),
            Some(inquiry) => match inquiry.identify(&start, control) {
                Err(error) if error.kind() == ErrorKind::Unsupported => None,
                found => Some(found?),
            },
            None => None,
        };
        let foreseen =
            identity.and_then(|identity| identity.settling()).filter(|&(lifespan, _)| lifespan <= generations);
        let universe = Universe::new(start, settings)?;
        let (populations, spacing) = (vec![population(&universe)], (generations / samples / stride).max(1) * stride);
        let mut course = Self { universe, settled: foreseen, populations, spacing, cycle_population: None, age: 0 };
        if course.universe.grid().size().is_some() {
            course.run_bounded([generations, stride], stops, settings.budget(), control)?;
        } else {
            let end = foreseen.filter(|_| stops).map_or(generations, |(lifespan, _)| lifespan);
            while course.age < end {
                course.sample_after(spacing.min(end - course.age), control)?;
            }
        }
        Ok(course)
    }

    /// Returns whether a random number was drawn.
    pub(crate) fn advance(&mut self, generations: u64, control: &Control) -> Result<bool> {
        self.universe.advance(generations, control)?;
        self.age += generations;
        if control.is_cancelled() {
            Err(Error::limit("it was interrupted"))
        } else {
            Ok(self.universe.take_has_drawn())
        }
    }

    fn sample_after(&mut self, generations: u64, control: &Control) -> Result<bool> {
        let drew = self.advance(generations, control)?;
        if self.age.is_multiple_of(self.spacing) {
            self.populations.push(population(&self.universe));
        }
        Ok(drew)
    }

    fn run_bounded(
        &mut self,
        [generations, stride]: [u64; 2],
        stops: bool,
        budget: Budget,
        control: &Control,
    ) -> Result<()> {
        let (mut first, mut marks, mut seen) =
            (Mark::default(), [(); MARKS].map(|()| Mark::default()), CycleDetector::new(MAX_HASHES));
        let mut last = Mark::default();
        self.universe.mark(&mut first);
        budget.check((COPIES * first.bytes()) as u128, || format!("a measured run on {}", self.universe.grid()))?;
        seen.observe(self.hash(), 0);
        while self.age < generations {
            let number = (self.age / stride) as usize;
            self.universe.mark(&mut marks[number % MARKS]);
            if self.sample_after(stride.min(generations - self.age), control)? {
                seen.reset();
            }
            let mut within = seen.observe(self.hash(), self.age);
            if within.is_none() && self.age == generations && seen.count() > 1 {
                self.universe.mark(&mut last);
                within = self.look_beyond(&seen, stride, control)?;
                self.go_back(&last, generations);
            }
            let Some(within) = within else { continue };
            self.universe.mark(&mut last);
            let (reached, cycle) = (self.age, self.cycle(control)?);
            let before = within.saturating_sub(1) / stride * stride;
            match (before / stride) as usize {
                wanted if wanted + MARKS > number => self.go_back(&marks[wanted % MARKS], before),
                _ => {
                    self.go_back(&first, 0);
                    self.advance(before, control)?;
                }
            }
            self.enter(&cycle.iter().map(|phase| phase.0).collect(), within, &mut first, control)?;
            let (lifespan, period) = (self.age, cycle.len() as u64);
            if lifespan + period > generations {
                self.go_back(&last, reached);
                return Ok(());
            }
            let mean = cycle.iter().map(|phase| phase.1).sum::<f64>() / period as f64;
            (self.settled, self.cycle_population) = (Some((lifespan, Some(period))), Some(mean));
            // Samples would all fall on one phase.
            self.populations.truncate(lifespan.div_ceil(self.spacing) as usize);
            self.populations.resize((generations / self.spacing) as usize + 1, mean);
            let left = if stops { 0 } else { generations - lifespan };
            self.universe.skip_cycles(left - left % period);
            return self.advance(left % period, control).map(drop);
        }
        Ok(())
    }

    /// A period that does not divide the stride is seen late. One of the next few generations is then like one that was hashed.
    fn look_beyond(&mut self, seen: &CycleDetector, stride: u64, control: &Control) -> Result<Option<u64>> {
        for _ in 0..stride {
            if self.advance(1, control)? {
                break;
            } else if let Some(within) = seen.find(self.hash()) {
                return Ok(Some(within));
            }
        }
        Ok(None)
    }

    /// The hash and the population of each generation of the cycle that the universe is in.
    fn cycle(&mut self, control: &Control) -> Result<Vec<(u128, f64)>> {
        let (mut phases, mut digest) = (Vec::new(), self.hash());
        while phases.first().is_none_or(|(first, _)| *first != digest) {
            phases.push((digest, population(&self.universe)));
            self.advance(1, control)?;
            digest = self.hash();
        }
        Ok(phases)
    }

    /// Goes on to the first generation of a cycle, which is `within` at the latest.
    fn enter(&mut self, cycle: &FxHashSet<u128>, mut within: u64, mark: &mut Mark, control: &Control) -> Result<()> {
        // Until a model's last `at`, the same cells need not have the same future.
        let born = self.universe.generation() - self.age;
        let steady_from = self
            .universe
            .rule()
            .model()
            .and_then(Model::last_timed)
            .map_or(0, |last| (last + 1).saturating_sub(born.try_into().unwrap_or(u64::MAX)));
        let is_in_cycle = |course: &Self| course.age >= steady_from && cycle.contains(&course.hash());
        // The hashes may have been forgotten, and with them that the cycle began earlier still.
        if is_in_cycle(self) && self.age > 0 {
            within = self.age;
            self.go_back(mark, 0);
        }
        if is_in_cycle(self) {
            return Ok(());
        }
        while within - self.age > 1 {
            let before = self.age;
            self.universe.mark(mark);
            self.advance((within - before) / 2, control)?;
            if is_in_cycle(self) {
                within = self.age;
                self.go_back(mark, before);
            }
        }
        self.advance(1, control).map(drop)
    }

    fn hash(&self) -> u128 {
        self.universe.digest().unwrap_or_default()
    }

    fn go_back(&mut self, mark: &Mark, age: u64) {
        self.universe.go_back(mark);
        self.age = age;
    }
}
