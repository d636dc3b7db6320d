//! Counting what many random soups turn into.
//!
//! A soup depends only on the seed and its number, and the counts are added up in that order. So the result is the same
//! on any number of threads, and after any interruptions.

mod colours;
mod counts;
mod linear_growth;
mod many_rules;
mod remote;
mod report;
pub(crate) mod run_soup;
mod soups;
mod symmetry;

use std::cmp::Reverse;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use ashlab_base::{Control, Error, Files, Result, printable, with_commas};
use ashlab_grid::Size;
use ashlab_rule::{Rule, Tiling};
use ashlab_run::remote::Executor;

use self::counts::Counts;
pub use self::many_rules::{RuleRanking, RuleScore};
pub use self::remote::answer_census;
pub use self::report::{CensusReport, Find};
use self::run_soup::Outcome;
pub use self::symmetry::Symmetry;
use crate::object_runner::{Analyzer, AnalyzerPool};
use crate::shape::Shape;
use crate::{Inquiry, Tally};

/// The suffix of the stored terms of a census on hexagons or triangles.
const OTHER_CELLS: &str = ", not on squares";

/// A rule is explosive if a quarter of this many first soups do not settle.
const TRIAL_SOUPS: u64 = 32;

/// Threads synchronise about this often, and the checkpoint is saved then.
const ROUND: Duration = Duration::from_secs(2);
const JOBS_PER_THREAD: u64 = 128;
const MAX_SOUPS_PER_JOB: u64 = 256;

/// How many of the longest-lived soups and of the rarest objects are reported.
const FINDS: usize = 10;

/// A smaller soup gets a lower work limit, down to an eighth. What exceeds it, such as a replicator, will not settle.
const FULL_BUDGET_CELLS: u64 = 1000;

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
    /// The number of soups: 10,000 by default.
    pub soups: u64,
    /// Their size, before a symmetry doubles it: 16×16 by default.
    pub size: Size,
    /// The chance that a cell is alive: 0.5 by default.
    pub density: f64,
    /// The symmetry of every soup.
    pub symmetry: Symmetry,
    /// A root, to run the soups that apgsearch makes from it. They have Catagolue's size and density.
    pub catagolue: Option<String>,
    /// In a rule of two colours, whether an object is counted with the one that has them swapped.
    pub merges_colours: bool,
    /// Whether only the objects with both colours are listed.
    pub only_mixed: bool,
    /// Where to save the counts as they grow. If the file exists, the census resumes from it.
    pub checkpoint: Option<PathBuf>,
}

impl Default for Census {
    fn default() -> Self {
        Self {
            soups: 10_000,
            size: Size::square(16),
            density: 0.5,
            symmetry: Symmetry::default(),
            catagolue: None,
            merges_colours: false,
            only_mixed: false,
            checkpoint: None,
        }
    }
}

impl Census {
    /// The seed of the census that the checkpoint holds, if it holds one.
    pub fn saved_seed(&self) -> Result<Option<u64>> {
        Ok(self.checkpoint.as_deref().map(Counts::load).transpose()?.flatten().map(|(_, seed, _)| seed))
    }

    fn resume(&self, seed: u64, terms: &str) -> Result<Counts> {
        let Some(path) = &self.checkpoint else { return Ok(Counts::default()) };
        let Some((counts, saved_seed, saved_terms)) = Counts::load(path)? else { return Ok(Counts::default()) };
        let cause = if terms.strip_suffix(OTHER_CELLS) == Some(&saved_terms) {
            "ashlab 0.1.0 took this census with the turns of squares, so its objects cannot be added to these".into()
        } else if saved_seed != seed || saved_terms != terms {
            format!("this is another census: {}, from seed {saved_seed}", printable(&saved_terms))
        } else if counts.soups > self.soups {
            format!("this census has {} soups already, which is more than asked", with_commas(counts.soups))
        } else {
            return Ok(counts);
        };
        Err(Error::input(cause).in_file(&path.to_string_lossy()).help("give the same options, or another checkpoint"))
    }
}

impl Inquiry {
    /// Runs the soups of a census, and reports how many are done. If `control` is cancelled, the result covers the
    /// soups done so far. It fails if many of the first soups never settle.
    pub fn census(&self, census: &Census, rule: &Rule, control: &Control) -> Result<CensusReport> {
        self.census_or_explosion(None, census, rule, control)?
    }

    /// Like [`census`](Self::census), with the same counts and checkpoint. The first few soups, which show whether the
    /// rule is explosive, run locally, and the others on `executor`.
    #[doc(hidden)]
    pub fn census_through(
        &self,
        executor: &mut dyn Executor,
        census: &Census,
        rule: &Rule,
        control: &Control,
    ) -> Result<CensusReport> {
        self.census_or_explosion(Some(executor), census, rule, control)?
    }

    /// The inner error says that the rule is explosive.
    fn census_or_explosion(
        &self,
        executor: Option<&mut dyn Executor>,
        census: &Census,
        rule: &Rule,
        control: &Control,
    ) -> Result<Result<CensusReport>> {
        self.check().and(census.check())?;
        let rule = &rule.without_trails().unwrap_or(rule.clone());
        census.symmetry.check(rule).and(census.check_colours(rule))?;
        let cells = if rule.tiling() == Tiling::Square { "" } else { OTHER_CELLS };
        let terms = format!("{}, soups of {}, budget {}{cells}", rule.identity(), census.describe(), self.budget);
        let seed = self.settings.seed;
        let mut pool = AnalyzerPool::new(rule, &self.settings, control)?;
        let _lock = census.checkpoint.as_deref().map(|path| Files::default().lock(path)).transpose()?;
        let mut counts = census.resume(seed, &terms)?;
        self.complete_growth_codes(census, &pool.analyzers[0], &mut counts)?;
        let (resumed, done) = (counts.soups, AtomicU64::new(counts.soups));
        let (mut soups_per_job, mut saved_at) = (1, control.now());
        let mut save = |counts: &Counts, is_last: bool| {
            if let Some(path) = census.checkpoint.as_ref().filter(|_| is_last || control.now() - saved_at > ROUND / 2) {
                Files::default().write_progress(path, &counts.text(seed, &terms))?;
                saved_at = control.now();
            }
            Ok(())
        };
        let local = if executor.is_some() { census.soups.min(TRIAL_SOUPS) } else { census.soups };
        while counts.soups < local && !control.is_cancelled() {
            let (first, started) = (counts.soups, control.now());
            let is_trial = first < TRIAL_SOUPS;
            let end = census.soups.min(if is_trial {
                first + TRIAL_SOUPS / 4 - first % (TRIAL_SOUPS / 4)
            } else {
                first.saturating_add(soups_per_job * JOBS_PER_THREAD * pool.analyzers.len() as u64)
            });
            let parts = pool.map((end - first).div_ceil(soups_per_job) as usize, |analyzer, job| {
                let start = first + job as u64 * soups_per_job;
                let part = self.count(census, analyzer, start..end.min(start + soups_per_job), control)?;
                control.report(&(done.fetch_add(part.soups, Ordering::Relaxed) + part.soups).into());
                Ok((!control.is_cancelled()).then_some(part))
            });
            for part in parts.into_iter().collect::<Result<Vec<_>>>()?.into_iter().map_while(|part| part) {
                counts.append(part);
            }
            if is_trial && counts.unsettled >= TRIAL_SOUPS / 4 {
                return Ok(Err(explosive(rule, &counts)));
            } else if !is_trial && control.now() - started < ROUND / 2 {
                soups_per_job = MAX_SOUPS_PER_JOB.min(2 * soups_per_job);
            }
            save(&counts, false)?;
        }
        let sent = executor.map(|executor| {
            remote::distribute(self, (census, rule), counts.soups..census.soups, executor, control, |part| {
                counts.append(part);
                control.report(&counts.soups.into());
                save(&counts, false)
            })
        });
        save(&counts, counts.soups > resumed).and(sent.unwrap_or(Ok(())))?;
        // The longest-lived and rarest soups are still computed after a first interruption.
        let mut analyzer = Analyzer::new(rule, &self.settings, control)?;
        analyzer.cancelled = control.abandon_flag();
        census.list_by_colours(&analyzer, &mut counts)?;
        self.report(census, &analyzer, &counts, resumed).map(Ok)
    }

    /// The checkpoints of ashlab 0.1.0 have only the first part of a `yl` code. Its first soup gives the rest.
    fn complete_growth_codes(&self, census: &Census, analyzer: &Analyzer, counts: &mut Counts) -> Result<()> {
        let short: Vec<_> =
            counts.objects.extract_if(|code, _| code.starts_with("yl") && !code.contains('_')).collect();
        for (code, seen) in short {
            let outcome = self.outcome(analyzer, &census.soup(analyzer, &self.settings, seen.samples[0])?)?;
            let codes = if let Outcome::Grows(codes) = outcome { codes } else { Vec::new() };
            counts.count(codes.iter().find(|whole| whole.starts_with(&format!("{code}_"))).unwrap_or(&code), &seen);
        }
        Ok(())
    }

    fn count(&self, census: &Census, analyzer: &Analyzer, soups: Range<u64>, control: &Control) -> Result<Counts> {
        let mut part = Counts::default();
        for number in soups.take_while(|_| !control.is_cancelled()) {
            part.add(number, self.outcome(analyzer, &census.soup(analyzer, &self.settings, number)?)?);
        }
        Ok(part)
    }

    fn outcome(&self, analyzer: &Analyzer, soup: &Shape) -> Result<Outcome> {
        let cells = (soup.len() as u64).clamp(FULL_BUDGET_CELLS / 8, FULL_BUDGET_CELLS);
        analyzer.set_work_limit(self.work() / FULL_BUDGET_CELLS * cells);
        run_soup::outcome(analyzer, soup, self.budget)
    }

    fn report(&self, census: &Census, analyzer: &Analyzer, counts: &Counts, resumed: u64) -> Result<CensusReport> {
        let soup = |number: u64| census.soup(analyzer, &self.settings, number);
        let find =
            |number: u64| Ok(Find { number, soup: analyzer.pattern(&soup(number)?, 0), lifespan: None, object: None });
        let mut longest: Vec<Find> = Vec::new();
        for &(Reverse(seen), number) in &counts.latest {
            if longest.get(FINDS - 1).is_some_and(|last| last.lifespan >= Some(seen)) {
                break;
            } else if let Outcome::Settled(ash, settled_by) = self.outcome(analyzer, &soup(number)?)? {
                analyzer.set_work_limit(u64::MAX);
                longest.push(Find {
                    lifespan: Some(run_soup::lifespan(analyzer, &soup(number)?, &ash, settled_by)?),
                    ..find(number)?
                });
                longest.sort_by_key(|find| (Reverse(find.lifespan), find.number));
                longest.truncate(FINDS);
            }
        }
        let mut objects = Tally::list(&analyzer.rule, counts.objects.iter().map(|(code, seen)| (code, seen.count)));
        if census.merges_colours {
            let colour = format!("{} ", analyzer.rule.state_names()[0]);
            objects
                .iter_mut()
                .filter_map(|tally| tally.name.as_mut())
                .for_each(|name| *name = name.replacen(&colour, "", 1));
        }
        let mut rarest: Vec<_> = objects.iter().rev().collect();
        // Among equally rare objects, spaceships and oscillators come before still lifes.
        rarest.sort_by_key(|tally| (tally.count, tally.apgcode.starts_with("xs")));
        let with_soup = |tally: &Tally| {
            Ok(Find { object: Some(tally.clone()), ..find(counts.objects[&*tally.apgcode].samples[0])? })
        };
        Ok(CensusReport {
            rule: analyzer.rule.clone(),
            seed: self.settings.seed,
            soups: counts.soups,
            resumed,
            longest,
            rarest: rarest.into_iter().take(FINDS).map(with_soup).collect::<Result<_>>()?,
            objects,
            samples: counts.objects.iter().map(|(code, seen)| (code.to_string(), seen.samples.to_vec())).collect(),
            root: census.root(self.settings.seed),
            symmetry: census.symmetry,
            unsettled: counts.unsettled,
            first_unsettled: counts.first_unsettled.iter().map(|&number| find(number)).collect::<Result<_>>()?,
            description: census.describe(),
        })
    }
}

fn explosive(rule: &Rule, counts: &Counts) -> Error {
    let evidence = format!("{} of the first {} did not settle", counts.unsettled, counts.soups);
    Error::unsupported(format!("{rule} is explosive, or its soups outlast the budget: {evidence}"))
        .help("a smaller or thinner soup may settle")
        .suggest("budget", "can be raised, if these are only slow")
}
