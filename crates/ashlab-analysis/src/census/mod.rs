//! Counting what many random soups turn into.
//!
//! A soup depends only on the seed and its number, and the counts are added up in that order. So the result is the same on any
//! number of threads, and after any interruptions.

mod ledger;
mod outcome;
mod remote;
mod report;
mod symmetry;

use std::cmp::Reverse;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use ashlab_base::{Control, Draws, Error, Files, Purpose, Result, printable, with_commas};
use ashlab_grid::{Grid, Size};
use ashlab_rule::{Rule, Tiling};
use ashlab_run::remote::Executor;
use ashlab_run::{Settings, Soup};

use self::ledger::Ledger;
use self::outcome::Outcome;
pub use self::remote::answer_census;
pub use self::report::{CensusReport, Find};
pub use self::symmetry::Symmetry;
use crate::identity::Tally;
use crate::inquiry::Inquiry;
use crate::lab::{Crew, Lab};
use crate::shape::Shape;

/// How the terms of a census on hexagons or triangles end.
const OTHER_CELLS: &str = ", not on squares";

/// A rule is explosive if a fourth of the first so many soups do not settle.
const TRIAL_SOUPS: u64 = 32;

/// Threads wait for each other about so often, and a checkpoint is then saved if it is older than this.
const ROUND: Duration = Duration::from_secs(2);
const JOBS_PER_THREAD: u64 = 128;
const MAX_SOUPS_PER_JOB: u64 = 256;

/// How many of the longest-lived soups and of the rarest objects are reported.
const FINDS: usize = 10;

/// This far from the origin, a usual soup starts in the middle of one tile.
const MARGIN: i32 = 4;

/// A smaller soup gets less of the budget, down to an eighth. What outgrows that, such as a replicator, will not settle.
const FULL_BUDGET_CELLS: u64 = 1000;

const MAX_SIDE: u64 = 1024;

/// Which soups to count the objects of.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_analysis::*, ashlab_base::*, ashlab_rule::*}; }
/// use ashlab_core::{Census, Control, Inquiry, Rule};
///
/// let mut census = Census::default();
/// census.soups = 200;
/// let report = Inquiry::default().census(&census, &Rule::default(), &Control::default())?;
/// assert!(report.objects[..2].iter().any(|tally| tally.apgcode == "xs4_33"));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Census {
    /// How many: 10,000 by default.
    pub soups: u64,
    /// Their size, before a symmetry doubles it: 16×16 by default.
    pub size: Size,
    /// The chance that a cell is alive: 0.5 by default.
    pub density: f64,
    /// What they all have.
    pub symmetry: Symmetry,
    /// Where to save the counts as they grow. If the file exists, the census goes on from there.
    pub checkpoint: Option<PathBuf>,
}

impl Default for Census {
    fn default() -> Self {
        Self { soups: 10_000, size: Size::square(16), density: 0.5, symmetry: Symmetry::default(), checkpoint: None }
    }
}

impl Census {
    /// The seed of the census that the checkpoint holds, if it holds one.
    pub fn saved_seed(&self) -> Result<Option<u64>> {
        Ok(self.checkpoint.as_deref().map(Ledger::load).transpose()?.flatten().map(|(_, seed, _)| seed))
    }

    fn describe(&self) -> String {
        format!("{} cells at density {} with symmetry {}", self.size, self.density, self.symmetry)
    }

    fn check(&self) -> Result<()> {
        if self.soups == 0 {
            Err(Error::input("a census needs at least one soup"))
        } else if !(0.0..=1.0).contains(&self.density) {
            Err(Error::input(format!("the density {} is not between 0 and 1", self.density)))
        } else if self.size.width().max(self.size.height()) > MAX_SIDE {
            Err(Error::limit(format!("a census takes soups of up to {MAX_SIDE} cells a side")))
        } else if self.symmetry.needs_a_square() && self.size.width() != self.size.height() {
            Err(Error::input(format!("the symmetry {} needs a square soup", self.symmetry)))
        } else {
            Ok(())
        }
    }

    fn soup(&self, lab: &Lab, settings: &Settings, number: u64) -> Result<Shape> {
        let sides = self.symmetry.whole_sides([self.size.width(), self.size.height()]);
        let size = Size::new(sides[0], sides[1])?;
        let [seed, ..] = Draws { seed: settings.seed, purpose: Purpose::CENSUS, generation: number }.digit(0, 0, 0);
        let soup = Soup::new(Some(size), self.density);
        let cells = Shape::of(&soup.cells(lab.rule(), &Grid::PLANE, size, None, seed));
        let corner = [size.centred().left, size.centred().top].map(|edge| -edge as i32);
        Ok(self.symmetry.impose(cells.moved(corner), sides).moved([MARGIN; 2]))
    }

    fn resume(&self, seed: u64, terms: &str) -> Result<Ledger> {
        let Some(path) = &self.checkpoint else { return Ok(Ledger::default()) };
        let saved = Ledger::load(path)?;
        let refusal = |cause: String| {
            Err(Error::input(cause)
                .in_file(&path.to_string_lossy())
                .help("give the same options, or another checkpoint"))
        };
        match saved {
            Some((_, _, saved)) if terms.strip_suffix(OTHER_CELLS) == Some(&saved) => refusal(
                "ashlab 0.1.0 took this census with the turns of squares, so its objects cannot be added to these"
                    .into(),
            ),
            Some((_, own, saved)) if (own, &*saved) != (seed, terms) => {
                refusal(format!("this is another census: {}, from seed {own}", printable(&saved)))
            }
            Some((ledger, ..)) if ledger.soups > self.soups => refusal(format!(
                "this census has {} soups already, which is more than asked",
                with_commas(ledger.soups)
            )),
            saved => Ok(saved.map(|(ledger, ..)| ledger).unwrap_or_default()),
        }
    }
}

impl Inquiry {
    /// Runs the soups of a census, and reports how many are done. If `control` is cancelled, those so far are the result.
    /// A rule in which many of the first soups never settle is refused.
    pub fn census(&self, census: &Census, rule: &Rule, control: &Control) -> Result<CensusReport> {
        self.take_census(None, census, rule, control)
    }

    /// As [`census`](Self::census), with the same counts and checkpoint. The first few soups, which show whether the rule
    /// is explosive, run here, and the others where `executor` takes them.
    pub fn census_through(
        &self,
        executor: &mut dyn Executor,
        census: &Census,
        rule: &Rule,
        control: &Control,
    ) -> Result<CensusReport> {
        self.take_census(Some(executor), census, rule, control)
    }

    fn take_census(
        &self,
        executor: Option<&mut dyn Executor>,
        census: &Census,
        rule: &Rule,
        control: &Control,
    ) -> Result<CensusReport> {
        self.check().and(census.check())?;
        let rule = &rule.without_trails().unwrap_or(rule.clone());
        census.symmetry.check(rule)?;
        let cells = if rule.tiling() == Tiling::Square { "" } else { OTHER_CELLS };
        let terms = format!("{}, soups of {}, budget {}{cells}", rule.identity(), census.describe(), self.budget);
        let seed = self.settings.seed;
        let mut crew = Crew::new(rule, &self.settings, control)?;
        let _lock = census.checkpoint.as_deref().map(|path| Files::default().lock(path)).transpose()?;
        let mut ledger = census.resume(seed, &terms)?;
        let (resumed, done) = (ledger.soups, AtomicU64::new(ledger.soups));
        let (mut soups_per_job, mut saved_at) = (1, control.now());
        let mut keep = |ledger: &Ledger, is_last: bool| {
            if let Some(path) = census.checkpoint.as_ref().filter(|_| is_last || control.now() - saved_at > ROUND / 2) {
                ledger.save(path, seed, &terms)?;
                saved_at = control.now();
            }
            Ok(())
        };
        let local = if executor.is_some() { census.soups.min(TRIAL_SOUPS) } else { census.soups };
        while ledger.soups < local && !control.is_cancelled() {
            let (first, started) = (ledger.soups, control.now());
            let is_trial = first < TRIAL_SOUPS;
            let end = census.soups.min(if is_trial {
                first + TRIAL_SOUPS / 4 - first % (TRIAL_SOUPS / 4)
            } else {
                first.saturating_add(soups_per_job * JOBS_PER_THREAD * crew.len() as u64)
            });
            let parts = crew.map((end - first).div_ceil(soups_per_job) as usize, |lab, job| {
                let start = first + job as u64 * soups_per_job;
                let part = self.count(census, lab, start..end.min(start + soups_per_job), control)?;
                control.report(&(done.fetch_add(part.soups, Ordering::Relaxed) + part.soups).into());
                Ok((!control.is_cancelled()).then_some(part))
            });
            parts
                .into_iter()
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .map_while(|part| part)
                .for_each(|part| ledger.append(part));
            if is_trial && ledger.unsettled >= TRIAL_SOUPS / 4 {
                return Err(explosive(rule, &ledger));
            } else if !is_trial && control.now() - started < ROUND / 2 {
                soups_per_job = MAX_SOUPS_PER_JOB.min(2 * soups_per_job);
            }
            keep(&ledger, false)?;
        }
        let sent = executor.map(|executor| {
            remote::spread(self, (census, rule), ledger.soups..census.soups, executor, control, |part| {
                ledger.append(part);
                control.report(&ledger.soups.into());
                keep(&ledger, false)
            })
        });
        keep(&ledger, ledger.soups > resumed).and(sent.unwrap_or(Ok(())))?;
        // The finds are worked out even after a first interruption.
        let lab = Lab::new(rule, &self.settings, control)?.stopped_by(control.abandon_flag());
        self.report(census, &lab, &ledger, resumed)
    }

    fn count(&self, census: &Census, lab: &Lab, soups: Range<u64>, control: &Control) -> Result<Ledger> {
        let mut part = Ledger::default();
        for number in soups.take_while(|_| !control.is_cancelled()) {
            part.enter(number, self.outcome(lab, &census.soup(lab, &self.settings, number)?)?);
        }
        Ok(part)
    }

    fn outcome(&self, lab: &Lab, soup: &Shape) -> Result<Outcome> {
        lab.allow(
            self.work() / FULL_BUDGET_CELLS * (soup.len() as u64).clamp(FULL_BUDGET_CELLS / 8, FULL_BUDGET_CELLS),
        );
        outcome::of(lab, soup, self.budget)
    }

    fn report(&self, census: &Census, lab: &Lab, ledger: &Ledger, resumed: u64) -> Result<CensusReport> {
        let soup = |number: u64| census.soup(lab, &self.settings, number);
        let find =
            |number: u64| Ok(Find { number, soup: lab.pattern(&soup(number)?, 0), lifespan: None, object: None });
        let mut longest: Vec<Find> = Vec::new();
        for &(Reverse(seen), number) in &ledger.latest {
            if longest.get(FINDS - 1).is_some_and(|last| last.lifespan >= Some(seen)) {
                break;
            } else if let Outcome::Settled(ash) = self.outcome(lab, &soup(number)?)? {
                lab.allow(u64::MAX);
                longest.push(Find { lifespan: Some(ash.lifespan(lab, &soup(number)?, 0)?), ..find(number)? });
                longest.sort_by_key(|find| (Reverse(find.lifespan), find.number));
                longest.truncate(FINDS);
            }
        }
        let objects = Tally::list(lab.rule(), ledger.objects.iter().map(|(code, (count, _))| (code, *count)));
        let mut rarest: Vec<_> = objects.iter().rev().collect();
        // Of those that are equally rare, what moves or oscillates is more of a find than a still life.
        rarest.sort_by_key(|tally| (tally.count, tally.apgcode.starts_with("xs")));
        let with_soup =
            |tally: &Tally| Ok(Find { object: Some(tally.clone()), ..find(ledger.objects[&*tally.apgcode].1)? });
        Ok(CensusReport {
            rule: lab.rule().clone(),
            seed: self.settings.seed,
            soups: ledger.soups,
            resumed,
            longest,
            rarest: rarest.into_iter().take(FINDS).map(with_soup).collect::<Result<_>>()?,
            objects,
            unsettled: ledger.unsettled,
            first_unsettled: ledger.first_unsettled.iter().map(|&number| find(number)).collect::<Result<_>>()?,
            description: census.describe(),
        })
    }
}

fn explosive(rule: &Rule, ledger: &Ledger) -> Error {
    Error::unsupported(format!(
        "{rule} is explosive, or its soups outlast the budget: {} of the first {} did not settle",
        ledger.unsettled, ledger.soups
    ))
    .help("a smaller or thinner soup may settle")
    .suggest("budget", "can be raised, if these are only slow")
}
