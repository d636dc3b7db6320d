//! From a pattern's fate to its identity.

use std::borrow::Cow;

use ashlab_base::{Control, Error, ErrorKind, Result, with_commas};
use ashlab_format::{Pattern, library_entries};
use ashlab_grid::{CellStates, CellsBuilder, Grid};
use ashlab_run::Settings;

use crate::ash::{Ash, common_period, tally};
use crate::cycle::Cycle;
use crate::fate::{Fate, follow};
use crate::features::Features;
use crate::identity::{Identity, Kind, Tally, name_of};
use crate::lab::{Lab, MAX_CELLS};
use crate::separation::separate;
use crate::shape::{Orientation, Point, Shape};
use crate::{apgcode, bounded, picture};

/// Each generation of a budget pays for so many cells.
const CELLS_PER_GENERATION: u64 = 20_000;

/// In cells times generations: enough for the classic methuselahs and small guns.
const HASTY_WORK: u64 = 100_000_000;

/// The population of each generation is kept, in eight bytes.
const MAX_BUDGET: u64 = 100_000_000;

/// How hard to look at a pattern.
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
    /// The most generations to look at: 100,000 by default. It caps the work too, so a pattern of thousands of cells gets fewer.
    pub budget: u64,
    /// The seed, the threads and the memory. The engine is not used.
    pub settings: Settings,
    /// It caps the work where the budget was not asked for.
    pub(crate) most_work: u64,
}

impl Default for Inquiry {
    fn default() -> Self {
        Self { budget: 100_000, settings: Settings::default(), most_work: u64::MAX }
    }
}

impl Inquiry {
    /// Says what a pattern is. If the budget does not suffice, or `control` is cancelled, the kind is unknown.
    pub fn identify(&self, pattern: &Pattern, control: &Control) -> Result<Identity> {
        self.check()?;
        let pattern = &*self.without_trails(pattern);
        if pattern.grid().size().is_some() {
            return bounded::identify(self, pattern, control)
                .map(|identity| Identity { grid: pattern.grid().clone(), ..identity });
        }
        let lab = self.lab_for(pattern, control)?;
        let mut identity = match lab.take(pattern) {
            Ok((shape, born)) => self.identify_shape(&lab, &shape, born)?,
            Err(error) if error.kind() == ErrorKind::Limit => {
                Identity { reason: Some(error.to_string()), rule: lab.rule().clone(), ..Identity::default() }
            }
            Err(error) => return Err(error),
        };
        identity.population = pattern.population().try_into().unwrap_or(u64::MAX);
        Ok(identity)
    }

    /// The same generations, but only so much work that a folder is searched quickly.
    pub fn hasty(self) -> Self {
        Self { most_work: HASTY_WORK, ..self }
    }

    /// For a run of so many generations. Settling shows only some way beyond it.
    pub fn reaching(generations: u64, start: &Pattern, settings: &Settings) -> Self {
        let cells = u64::try_from(start.population()).unwrap_or(u64::MAX);
        Self {
            budget: generations.saturating_mul(2).saturating_add(1000).min(MAX_BUDGET),
            settings: settings.clone(),
            most_work: cells.saturating_mul(Self::default().budget).max(Self::default().work()),
        }
    }

    pub fn check(&self) -> Result<()> {
        match self.budget {
            1..=MAX_BUDGET => Ok(()),
            _ => Err(Error::limit(format!("the budget must be 1 to {} generations", with_commas(MAX_BUDGET)))),
        }
    }

    /// In cells times generations.
    pub(crate) fn work(&self) -> u64 {
        self.most_work.min(self.budget.max(1000) * CELLS_PER_GENERATION)
    }

    pub(crate) fn lab_for(&self, pattern: &Pattern, control: &Control) -> Result<Lab> {
        let lab = Lab::new(pattern.rule(), &self.settings, control)?;
        if *pattern.grid() != Grid::PLANE {
            let cause = format!(
                "objects on {} cannot be told apart, because its edges bring them back or break them",
                pattern.grid()
            );
            return Err(Error::unsupported(cause).suggest_value("grid", "plane", "takes the edges away"));
        }
        Ok(lab)
    }

    /// A trail would keep every spaceship from coming back as it was.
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

    pub(crate) fn identify_shape(&self, lab: &Lab, start: &Shape, born: u64) -> Result<Identity> {
        let mut identity = Identity { rule: lab.rule().clone(), population: start.len() as u64, ..Identity::default() };
        lab.allow(self.work());
        let fate = follow(lab, start, born, self.budget, &mut identity.populations)?;
        identity.looked = identity.populations.len().saturating_sub(1) as u64;
        // What is left to do costs a few times as much as getting here did.
        lab.allow(u64::MAX);
        let described = match fate {
            Fate::Recurs { period, shift } => identity.take_cycle(lab, start, born, period, shift),
            Fate::Settles(ash) => identity.take_ash(lab, start, born, &ash),
            Fate::Emits(engine) => {
                identity.kind = if engine.shift == [0, 0] { Kind::Gun } else { Kind::Puffer };
                (identity.period, identity.shift) = (Some(engine.period), Some(engine.shift.map(i64::from)));
                (identity.order, identity.emits) = (Some(1), Tally::list(lab.rule(), engine.emits));
                Ok(())
            }
            Fate::Grows { order } => {
                (identity.kind, identity.order) = (Kind::Growing, Some(order as u32));
                Ok(())
            }
            Fate::Unknown { reason } => Err(Error::limit(reason)),
        };
        match described {
            Err(error) if error.kind() != ErrorKind::Limit => return Err(error),
            Err(error) if identity.kind == Kind::Unknown => identity.reason = Some(error.to_string()),
            _ => {}
        }
        identity.name = match &identity.apgcode {
            Some(code) => name_of(lab.rule(), code),
            None => name_by_shape(lab, start),
        };
        Ok(identity)
    }
}

impl Identity {
    fn take_cycle(&mut self, lab: &Lab, start: &Shape, born: u64, period: u64, shift: Point) -> Result<()> {
        self.kind = match (shift, period) {
            ([0, 0], 1) => Kind::StillLife,
            ([0, 0], _) => Kind::Oscillator,
            _ => Kind::Spaceship,
        };
        (self.period, self.shift) = (Some(period), Some(shift.map(i64::from)));
        let is_small = period.saturating_mul(start.len() as u64) <= MAX_CELLS;
        let Some(cycle) = is_small.then(|| Cycle::find(lab, start, born, period)).transpose()?.flatten() else {
            self.apgcode = Some(format!("ov_{}{period}", if shift == [0, 0] { 'p' } else { 'q' }));
            return Ok(());
        };
        self.features = Some(Features::of(lab, &cycle, &cycle.orientations(lab)?));
        self.apgcode = Some(apgcode::of(lab, &cycle)?);
        self.sheet = picture::sheet(lab, &cycle);
        let separation = separate(lab, &cycle)?;
        let mut counts = std::collections::BTreeMap::new();
        for object in &separation.objects {
            lab.spend(0)?;
            *counts.entry(apgcode::of(lab, object)?).or_default() += 1;
        }
        self.objects = Some(Tally::list(lab.rule(), counts));
        let form = match separation.objects.len() {
            1 => "strict",
            _ if separation.is_tied => "pseudo",
            _ => "constellation",
        };
        self.form = Some(form.into());
        Ok(())
    }

    fn take_ash(&mut self, lab: &Lab, start: &Shape, born: u64, ash: &Ash) -> Result<()> {
        let (lifespan, period) = (ash.lifespan(lab, start, born)?, common_period(&ash.pieces));
        self.objects = Some(Tally::list(lab.rule(), tally(&ash.pieces)));
        // Objects that keep their distance are one cycle, even if it is too long to have been seen.
        if let (0, Some(period), Some(first)) = (lifespan, period, ash.pieces.first())
            && ash.pieces.iter().all(|piece| piece.track.velocity == first.track.velocity)
            && let [Some(dx), Some(dy)] =
                first.known.cycle.shift.map(|along| {
                    i32::try_from(i128::from(along) * i128::from(period / first.known.cycle.period())).ok()
                })
        {
            return self.take_cycle(lab, start, born, period, [dx, dy]);
        }
        self.kind = if ash.pieces.is_empty() { Kind::Dies } else { Kind::Settles };
        (self.lifespan, self.final_population) = (Some(lifespan), Some(self.populations[lifespan as usize]));
        self.period = period;
        Ok(())
    }
}

/// The library pattern without a cycle that is stored as just this shape, perhaps turned.
fn name_by_shape(lab: &Lab, shape: &Shape) -> Option<String> {
    let spelling = |shape: &Shape| {
        apgcode::picture(lab, shape, Orientation::SQUARE.into_iter().take(if lab.is_isotropic { 8 } else { 1 }))
    };
    let alike =
        library_entries().iter().filter(|entry| entry.apgcode.is_none() && entry.population == shape.len() as u64);
    let mut alike = alike.filter(|entry| entry.rule == lab.rule().to_string());
    let stored = |text: &str| Some(spelling(&lab.take(&Pattern::parse(text).ok()?).ok()?.0));
    alike.find(|entry| stored(&entry.text) == Some(spelling(shape))).map(|entry| entry.name.clone())
}
