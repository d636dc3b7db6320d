//! Identifying many files at once.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use walkdir::WalkDir;

use super::identity::{Identity, Kind, Tally};
use super::inquiry::Inquiry;
use super::search::Query;
use crate::control::Control;
use crate::engine::Workers;
use crate::error::{Error, Result, printable};
use crate::file::{check_output, write_whole};
use crate::format::{EXTENSIONS, LibraryEntry, ReadOptions, as_text};
use crate::pattern::{Notes, Pattern};

const COLUMNS: &str = "source,kind,name,apgcode,rule,period,dx,dy,speed,population,lifespan,final_population,objects,emits,order,looked,reason";

/// What each of many files holds.
///
/// ```
/// use ashlab_core::{Control, Inquiry, Survey};
///
/// let sources = Survey::sources(&["glider".into(), "no-such-pattern".into()])?;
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
    /// Identifies each source, as [`Pattern::load`] reads it, and reports how many are done. If `control` is cancelled,
    /// those that were not finished are left out.
    #[instability::unstable]
    pub fn survey(&self, sources: &[PathBuf], options: &ReadOptions, control: &Control) -> Result<Survey> {
        self.search(sources, options, &Query::default(), control)
    }

    /// The same, but without the sources that cannot fit `query` whatever they turn out to be.
    #[instability::unstable]
    pub fn search(
        &self,
        sources: &[PathBuf],
        options: &ReadOptions,
        query: &Query,
        control: &Control,
    ) -> Result<Survey> {
        self.check()?;
        let (workers, done, mut alone) = (Workers::new(self.settings.threads), AtomicUsize::new(0), self.clone());
        (alone.settings.threads, alone.settings.memory) =
            (Some(NonZeroUsize::MIN), Some(self.settings.budget().bytes() / workers.threads() as u64));
        let rows = workers.share(&mut vec![(); workers.threads()], sources.len(), |(), number| {
            let pattern = (!control.is_cancelled()).then(|| Pattern::load(&sources[number], options))?;
            let notes = pattern.as_ref().map(|pattern| pattern.label.notes.clone()).unwrap_or_default();
            let may_fit = |pattern: &Pattern| {
                let population = alone.without_trails(pattern).population().try_into().unwrap_or(u64::MAX);
                query.may_fit(&LibraryEntry { population, ..described(&sources[number], &notes) })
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

    /// The same list, with the pattern files in each folder and its subfolders in place of that folder.
    pub fn sources(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut sources = Vec::new();
        for path in given {
            if !path.is_dir() {
                sources.push(path.clone());
                continue;
            }
            let before = sources.len();
            let is_shown = |entry: &walkdir::DirEntry| {
                entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
            };
            for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown) {
                let file = entry.map_err(|error| Error::io("read", path, &error.into()))?.into_path();
                let name = file.to_string_lossy().to_ascii_lowercase();
                let is_pattern = EXTENSIONS.iter().any(|extension| name.trim_end_matches(".gz").ends_with(extension));
                sources.extend((is_pattern && file.is_file()).then_some(file));
            }
            if sources.len() == before {
                return Err(Error::input(format!("the folder {} has no pattern file", path.display()))
                    .help(format!("those end in {}", EXTENSIONS.join(", "))));
            }
        }
        Ok(sources)
    }

    /// The files that were identified, in the form that a [`Query`](crate::Query) takes.
    pub fn entries(&self) -> Vec<LibraryEntry> {
        let entry = |((path, identity), notes): (&(PathBuf, Result<Identity>), &Notes)| {
            let identity = identity.as_ref().ok()?;
            Some(LibraryEntry {
                aliases: identity.name.iter().cloned().collect(),
                rule: identity.rule.to_string(),
                kind: identity.kind.to_string(),
                period: identity.period.filter(|_| identity.lifespan.is_none() && identity.kind != Kind::StillLife),
                speed: identity.speed(),
                lifespan: identity.lifespan,
                population: identity.population,
                apgcode: identity.apgcode.clone(),
                ..described(path, notes)
            })
        };
        self.rows.iter().zip(&self.notes).filter_map(entry).collect()
    }

    /// Refuses a path that [`save`](Self::save) would.
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        check_output(path.as_ref(), &[".csv"]).map(drop)
    }

    /// Writes a `.csv` with a row for each source.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Self::check_output(&path)?;
        write_whole(path.as_ref(), |out| {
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
fn described(path: &Path, notes: &Notes) -> LibraryEntry {
    LibraryEntry {
        name: printable(&path.to_string_lossy()),
        title: notes.name.clone().unwrap_or_default(),
        discoverer: notes.author.clone(),
        description: notes.comments.join(" "),
        ..LibraryEntry::default()
    }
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
