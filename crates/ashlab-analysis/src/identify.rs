//! Identifies one pattern: classifies it, and then computes the details of its [`Identity`].

use std::borrow::Cow;

use ashlab_base::{Control, Error, ErrorKind, Result, with_commas};
use ashlab_format::{Pattern, library_entries};
use ashlab_grid::{CellStates, CellsBuilder, Grid};
use ashlab_run::Settings;

use crate::classify_outcome::{Fate, classify};
use crate::cycle::Cycle;
use crate::identity_report::{Identity, Kind, Tally, name_of};
use crate::object_runner::{Analyzer, MAX_CELLS};
use crate::prove_settled::{Ash, common_period, tally};
use crate::separation::separate;
use crate::shape::{Orientation, Point, Shape};
use crate::{Features, RuleRange, apgcode, identify_bounded, identity_picture};

/// The work limit is this many cells for each generation of the budget.
const CELLS_PER_GENERATION: u64 = 20_000;

/// In cells times generations: enough for the classic methuselahs and small guns.
const QUICK_WORK: u64 = 100_000_000;

/// The population of each generation is kept, in eight bytes.
const MAX_BUDGET: u64 = 100_000_000;

/// The limits within which patterns are analysed.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_analysis::*, ashlab_base::*, ashlab_format::*}; }
/// use ashlab_core::{Control, Inquiry, Kind, Pattern};
///
/// let pattern = Pattern::load("r-pentomino", &Default::default())?;
/// let identity = Inquiry::default().identify(&pattern, &Control::default())?;
/// assert_eq!((identity.kind, identity.lifespan), (Kind::Settles, Some(1103)));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inquiry {
    /// The most generations to run: 100,000 by default. It caps the work too, so a pattern of thousands of cells gets
    /// fewer. From the default up, a pattern that is still unknown is then followed further with HashLife.
    pub budget: u64,
    /// The seed, the threads and the memory. The engine is not used.
    pub settings: Settings,
    /// A further cap on the work, for when the user did not choose the budget.
    pub(crate) max_work: u64,
}

impl Default for Inquiry {
    fn default() -> Self {
        Self { budget: 100_000, settings: Settings::default(), max_work: u64::MAX }
    }
}

impl Inquiry {
    /// Says what a pattern is. If the budget does not suffice, or `control` is cancelled, the kind is unknown.
    pub fn identify(&self, pattern: &Pattern, control: &Control) -> Result<Identity> {
        self.check()?;
        let pattern = &*self.without_trails(pattern);
        if pattern.grid().size().is_some() {
            let identity = identify_bounded::identify(self, pattern, control)?;
            return Ok(Identity { grid: pattern.grid().clone(), ..identity });
        }
        let analyzer = self.analyzer_for(pattern, control)?;
        let mut identity = match analyzer.shape_of(pattern) {
            Ok((shape, start_gen)) => self.identify_shape(&analyzer, &shape, start_gen)?,
            Err(error) if error.kind() == ErrorKind::Limit => {
                Identity { reason: Some(error.to_string()), rule: analyzer.rule.clone(), ..Identity::default() }
            }
            Err(error) => return Err(error),
        };
        identity.population = pattern.population().try_into().unwrap_or(u64::MAX);
        identity.size =
            pattern.bounds().and_then(|live| Some([live.width.try_into().ok()?, live.height.try_into().ok()?]));
        // A smaller budget asks for a quick answer.
        if identity.kind == Kind::Unknown && self.budget >= Self::default().budget && self.max_work == u64::MAX {
            self.identify_far(&analyzer, pattern, &mut identity, control)?;
        } else if let (Some(period), Some(_)) = (identity.period, &identity.features) {
            let (shape, start_gen) = analyzer.shape_of(pattern)?;
            identity.rules = unless_limited(RuleRange::of(&analyzer, &shape, start_gen, period))?;
        }
        if identity.kind == Kind::Unknown && control.is_cancelled() {
            identity.reason = Some("it was interrupted".into());
        }
        Ok(identity)
    }

    /// Keeps the generations, but limits the work so that a folder is searched quickly.
    #[doc(hidden)]
    pub fn quick(self) -> Self {
        Self { max_work: QUICK_WORK, ..self }
    }

    /// Limits that suit a run of `generations`. They reach beyond it, since settling is detected only some time later.
    #[doc(hidden)]
    pub fn for_run(generations: u64, start: &Pattern, settings: &Settings) -> Self {
        let cells = u64::try_from(start.population()).unwrap_or(u64::MAX);
        let budget = generations.saturating_mul(2).saturating_add(1000).min(MAX_BUDGET);
        let max_work = cells.saturating_mul(Self::default().budget).max(Self::default().work());
        Self { budget, settings: settings.clone(), max_work }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        match self.budget {
            1..=MAX_BUDGET => Ok(()),
            _ => Err(Error::limit(format!("the budget must be 1 to {} generations", with_commas(MAX_BUDGET)))),
        }
    }

    /// The work limit, in cells times generations.
    pub(crate) fn work(&self) -> u64 {
        self.max_work.min(self.budget.max(1000) * CELLS_PER_GENERATION)
    }

    pub(crate) fn analyzer_for(&self, pattern: &Pattern, control: &Control) -> Result<Analyzer> {
        let analyzer = Analyzer::new(pattern.rule(), &self.settings, control)?;
        if *pattern.grid() != Grid::PLANE {
            let reason = "because its edges bring them back or break them";
            let cause = format!("objects on {} cannot be told apart, {reason}", pattern.grid());
            return Err(Error::unsupported(cause).suggest_value("grid", "plane", "takes the edges away"));
        }
        Ok(analyzer)
    }

    /// Removes the marked states of History and Super rules. A trail would keep every spaceship from recurring.
    pub(crate) fn without_trails<'a>(&self, pattern: &'a Pattern) -> Cow<'a, Pattern> {
        const BOUNDARY: usize = 6;
        let plain = pattern.rule().without_trails().filter(|_| pattern.population() <= MAX_CELLS.into());
        let cells = plain.and_then(|rule| Some((rule, pattern.world.states.rows(self.settings.budget()).ok()?)));
        let Some((rule, cells)) = cells.filter(|(_, cells)| cells.counts(pattern.rule().states())[BOUNDARY - 1] == 0)
        else {
            return Cow::Borrowed(pattern);
        };
        let mut odd = CellsBuilder::new(1);
        cells.for_each_word(|x, y, word| odd.put(x, y, &word[..1]));
        let mut plain = pattern.with_states(CellStates::Rows(odd.finish()));
        plain.rule = rule;
        Cow::Owned(plain)
    }

    pub(crate) fn identify_shape(&self, analyzer: &Analyzer, start: &Shape, start_gen: u64) -> Result<Identity> {
        let mut identity =
            Identity { rule: analyzer.rule.clone(), population: start.len() as u64, ..Identity::default() };
        analyzer.set_work_limit(self.work());
        let fate = classify(analyzer, start, start_gen, self.budget, &mut identity.populations);
        identity.looked = identity.populations.len().saturating_sub(1) as u64;
        // The remaining work is only a few times that done so far.
        analyzer.set_work_limit(u64::MAX);
        let described = fate.and_then(|fate| match fate {
            Fate::Recurs { period, shift } => identity.set_cycle(analyzer, start, start_gen, period, shift),
            Fate::Settles(ash) => identity.set_ash(analyzer, start, start_gen, &ash),
            Fate::Emits(engine) => {
                identity.kind = if engine.shift == [0, 0] { Kind::Gun } else { Kind::Puffer };
                (identity.period, identity.shift) = (Some(engine.period), Some(engine.shift.map(i64::from)));
                (identity.order, identity.emits) = (Some(1), Tally::list(&analyzer.rule, engine.emits));
                Ok(())
            }
            Fate::Grows(growth) => {
                (identity.kind, identity.order, identity.growth) = (Kind::Growing, growth.order(), Some(growth));
                Ok(())
            }
        });
        match described {
            Err(error) if error.kind() != ErrorKind::Limit => return Err(error),
            Err(error) if identity.kind == Kind::Unknown => identity.reason = Some(error.to_string()),
            _ => {}
        }
        identity.name = match &identity.apgcode {
            Some(code) => name_of(&analyzer.rule, code),
            None => name_by_shape(analyzer, start),
        };
        Ok(identity)
    }
}

/// A detail that is beyond a limit, or was interrupted, is left out.
pub(crate) fn unless_limited<T: Default>(detail: Result<T>) -> Result<T> {
    detail.or_else(|error| if error.kind() == ErrorKind::Limit { Ok(T::default()) } else { Err(error) })
}

impl Identity {
    /// What is known of a cycle without its phases.
    pub(crate) fn set_oversized_cycle(&mut self, period: u64, shift: [i64; 2]) {
        self.kind = match (shift, period) {
            ([0, 0], 1) => Kind::StillLife,
            ([0, 0], _) => Kind::Oscillator,
            _ => Kind::Spaceship,
        };
        (self.period, self.shift, self.reason) = (Some(period), Some(shift), None);
        self.apgcode = Some(format!("ov_{}{period}", if shift == [0, 0] { 'p' } else { 'q' }));
    }

    fn set_cycle(&mut self, analyzer: &Analyzer, start: &Shape, clock: u64, period: u64, shift: Point) -> Result<()> {
        self.set_oversized_cycle(period, shift.map(i64::from));
        let is_small = period.saturating_mul(start.len() as u64) <= MAX_CELLS;
        let Some(cycle) = is_small.then(|| Cycle::find(analyzer, start, clock, period)).transpose()?.flatten() else {
            return Ok(());
        };
        self.features = Some(Features::of(analyzer, &cycle, &cycle.orientations(analyzer)?));
        self.apgcode = Some(apgcode::of(analyzer, &cycle)?);
        self.phase_picture = identity_picture::phase_picture(analyzer, &cycle);
        let separation = separate(analyzer, &cycle)?;
        let mut counts = std::collections::BTreeMap::new();
        for object in &separation.objects {
            analyzer.spend(0)?;
            *counts.entry(apgcode::of(analyzer, object)?).or_default() += 1;
        }
        self.objects = Some(Tally::list(&analyzer.rule, counts));
        let form = match separation.objects.len() {
            1 => "strict",
            _ if separation.is_tied(analyzer)? => "pseudo",
            _ => "constellation",
        };
        self.form = Some(form.into());
        Ok(())
    }

    fn set_ash(&mut self, analyzer: &Analyzer, start: &Shape, start_gen: u64, ash: &Ash) -> Result<()> {
        let (lifespan, period) = (ash.lifespan(analyzer, start, start_gen)?, common_period(&ash.pieces));
        self.objects = Some(Tally::list(&analyzer.rule, tally(&ash.pieces)));
        // Objects that keep their distance form one cycle, even if it is too long to have been observed.
        if let (0, Some(period), Some(first)) = (lifespan, period, ash.pieces.first())
            && ash.pieces.iter().all(|piece| piece.extent.velocity == first.extent.velocity)
            && let cycles = i128::from(period / first.info.cycle.period())
            && let [Ok(dx), Ok(dy)] = first.info.cycle.shift.map(|along| i32::try_from(i128::from(along) * cycles))
        {
            return self.set_cycle(analyzer, start, start_gen, period, [dx, dy]);
        }
        self.kind = if ash.pieces.is_empty() { Kind::Dies } else { Kind::Settles };
        (self.lifespan, self.final_population) = (Some(lifespan), Some(self.populations[lifespan as usize]));
        self.period = period;
        Ok(())
    }
}

/// The name of a non-periodic library pattern that is stored as this shape, in any orientation.
pub(crate) fn name_by_shape(analyzer: &Analyzer, shape: &Shape) -> Option<String> {
    let orientations = &Orientation::SQUARE[..if analyzer.is_isotropic { 8 } else { 1 }];
    let encoding = |shape: &Shape| apgcode::picture(analyzer, shape, orientations.iter().copied());
    let aperiodic = library_entries().iter().filter(|entry| entry.apgcode.is_none());
    let alike = aperiodic.filter(|entry| entry.population == shape.len() as u64);
    let mut alike = alike.filter(|entry| entry.rule == analyzer.rule.to_string());
    let stored = |text: &str| Some(encoding(&analyzer.shape_of(&Pattern::parse(text).ok()?).ok()?.0));
    alike.find(|entry| stored(&entry.text) == Some(encoding(shape))).map(|entry| entry.name.clone())
}
