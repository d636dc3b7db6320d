//! Identifying many files at once.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use ashlab_base::{Control, Files, Result, printable};
use ashlab_engine::Workers;
use ashlab_format::{LibraryEntry, Notes, Pattern, as_text};
use ashlab_run::{Setup, Source};

use crate::identity::{Identity, Kind, Tally};
use crate::inquiry::Inquiry;
use crate::search::Query;

const COLUMNS: &str = "source,kind,name,apgcode,rule,period,dx,dy,speed,population,lifespan,final_population,objects,emits,order,looked,reason";

/// What each of many files holds.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_analysis::*, ashlab_base::*}; }
/// use ashlab_core::{Control, Inquiry};
///
/// let sources = ["glider".into(), "no-such-pattern".into()];
/// let survey = Inquiry::default().survey(&sources, &Default::default(), &Control::default())?;
/// assert!(survey.rows[0].1.is_ok() && survey.rows[1].1.is_err());
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Survey {
    /// Each source, with what it is or why it could not be identified.
    pub rows: Vec<(PathBuf, Result<Identity>)>,
    notes: Vec<Notes>,
}

impl Inquiry {
    /// Identifies each source, read with the options of `setup`, and reports how many are done. If `control` is cancelled,
    /// those that were not finished are left out.
    pub fn survey(&self, sources: &[PathBuf], setup: &Setup, control: &Control) -> Result<Survey> {
        self.search(sources, setup, &Query::default(), control)
    }

    /// The same, but without the sources that cannot fit `query` whatever they turn out to be.
    pub fn search(&self, sources: &[PathBuf], setup: &Setup, query: &Query, control: &Control) -> Result<Survey> {
        self.check()?;
        let (workers, done, mut alone) = (Workers::new(self.settings.threads), AtomicUsize::new(0), self.clone());
        (alone.settings.threads, alone.settings.memory) =
            (Some(NonZeroUsize::MIN), Some(self.settings.budget().bytes() / workers.threads() as u64));
        let rows = workers.share(&mut vec![(); workers.threads()], sources.len(), |(), number| {
            let mut setup = (!control.is_cancelled()).then(|| setup.clone())?;
            setup.source = Some(Source::Named(sources[number].clone()));
            let pattern = setup.start(&alone.settings);
            let notes = pattern.as_ref().map(|pattern| pattern.notes.clone()).unwrap_or_default();
            let may_fit = |pattern: &Pattern| {
                let population = alone.without_trails(pattern).population().try_into().unwrap_or(u64::MAX);
                query.may_fit(&described(&sources[number], &notes, population))
            };
            let wanted = Some(pattern).filter(|pattern| pattern.as_ref().map_or(true, may_fit));
            let identity = wanted.map(|pattern| alone.identify(&pattern?, control).map(Identity::lightened));
            control.report(&(done.fetch_add(1, Ordering::Relaxed) + 1).into());
            identity.filter(|_| !control.is_cancelled()).map(|identity| ((sources[number].clone(), identity), notes))
        });
        let (rows, notes) = rows.into_iter().flatten().unzip();
        Ok(Survey { rows, notes })
    }
}

impl Survey {
    /// A table of one row.
    pub fn of_one(source: impl Into<PathBuf>, identity: Identity) -> Self {
        Self { rows: vec![(source.into(), Ok(identity))], notes: vec![Notes::default()] }
    }

    /// The files that were identified, in the form that a [`Query`](crate::Query) takes.
    pub fn entries(&self) -> Vec<LibraryEntry> {
        let entry = |((path, identity), notes): (&(PathBuf, Result<Identity>), &Notes)| {
            let identity = identity.as_ref().ok()?;
            let mut entry = described(path, notes, identity.population);
            entry.aliases = identity.name.iter().cloned().collect();
            (entry.rule, entry.kind) = (identity.rule.to_string(), identity.kind.to_string());
            entry.period = identity.period.filter(|_| identity.lifespan.is_none() && identity.kind != Kind::StillLife);
            (entry.speed, entry.lifespan, entry.apgcode) =
                (identity.speed(), identity.lifespan, identity.apgcode.clone());
            Some(entry)
        };
        self.rows.iter().zip(&self.notes).filter_map(entry).collect()
    }

    /// Refuses a path that [`save`](Self::save) would.
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        Files::default().check_output(path.as_ref(), &[".csv"]).map(drop)
    }

    /// Writes a `.csv` with a row for each source.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Self::check_output(&path)?;
        Files::default().write(path.as_ref(), |out| {
            writeln!(out, "{COLUMNS}")?;
            self.rows.iter().try_for_each(|(source, identity)| {
                let mut fields = vec![None; COLUMNS.split(',').count() - 1];
                match identity {
                    Ok(identity) => fields = row(identity),
                    Err(error) => {
                        fields[0] = Some("error".into());
                        *fields.last_mut().expect("there are columns") =
                            error.to_string().lines().next().map(String::from);
                    }
                }
                let fields = [Some(source.to_string_lossy().into_owned())].into_iter().chain(fields);
                writeln!(
                    out,
                    "{}",
                    fields.map(|field| as_text(&printable(&field.unwrap_or_default()))).collect::<Vec<_>>().join(",")
                )
            })
        })
    }
}

/// What a file says of itself.
fn described(path: &Path, notes: &Notes, population: u64) -> LibraryEntry {
    let mut entry = LibraryEntry::default();
    (entry.name, entry.title) = (printable(&path.to_string_lossy()), notes.name.clone().unwrap_or_default());
    (entry.discoverer, entry.description, entry.population) =
        (notes.author.clone(), notes.comments.join(" "), population);
    entry
}

fn row(identity: &Identity) -> Vec<Option<String>> {
    fn shown(value: Option<impl ToString>) -> Option<String> {
        value.map(|value| value.to_string())
    }
    let counted = |objects: &[Tally]| {
        objects.iter().map(|tally| format!("{}={}", tally.apgcode, tally.count)).collect::<Vec<_>>().join(" ")
    };
    vec![
        shown(Some(identity.kind)),
        identity.name.clone(),
        identity.apgcode.clone(),
        shown(Some(&identity.rule)),
        shown(identity.period),
        shown(identity.shift.map(|shift| shift[0])),
        shown(identity.shift.map(|shift| shift[1])),
        identity.speed(),
        shown(Some(identity.population)),
        shown(identity.lifespan),
        shown(identity.final_population),
        identity.objects.as_deref().map(counted),
        Some(counted(&identity.emits)),
        shown(identity.order),
        shown(Some(identity.looked)),
        identity.reason.clone(),
    ]
}
