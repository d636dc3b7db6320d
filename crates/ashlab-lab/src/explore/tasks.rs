//! Jobs that read a copy of a timeline: identifying, explaining a cell, copying, exporting and saving.

use std::mem::{Discriminant, discriminant};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use ashlab_analysis::{Explanation, IdentityJson, Inquiry, Kind, Tally};
use ashlab_base::{Control, Error, Files};
use ashlab_format::{Content, Format, Output, Pattern};
use ashlab_run::{Plan, Settings, export};
use num_bigint::BigUint;
use serde::Serialize;

use super::document::Document;
use super::messages::{Answer, Area, Task};
use crate::protocol::{Download, MAX_FILE_BYTES, reply};
use crate::thumbnail::Thumbnail;
use crate::{BoxError, SavedPattern};

const MAX_JOBS: usize = 8;
const MAX_OBJECTS_SHOWN: usize = 40;
const OBJECT_THUMBNAIL_SIDE: u16 = 64;

/// The length of an animation or a series of a pattern that has not run yet.
const DEFAULT_GENERATIONS: u32 = 100;
const MAX_CSV_ROWS: u32 = 10_000;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Identification {
    #[serde(flatten)]
    identity: IdentityJson,
    summary: String,
    /// What it settles into or, for a gun, what it emits.
    shown: Vec<ObjectCount>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct ObjectCount {
    label: String,
    count: u64,
    picture: Option<Thumbnail>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct CellExplanation {
    name: String,
    verdict: String,
    reasons: Vec<String>,
    neighbours: Vec<([i64; 2], u8)>,
}

/// The jobs of a session that have not been dropped yet.
#[derive(Default)]
pub(super) struct Jobs(Vec<(Discriminant<Task>, Weak<Control>)>);

fn cancel(control: &Weak<Control>) {
    if let Some(control) = control.upgrade() {
        control.cancel_flag().store(true, Ordering::Relaxed);
        control.abandon_flag().store(true, Ordering::Relaxed);
    }
}

impl Jobs {
    /// Cancels any other job of the same kind.
    pub(super) fn create(&mut self, id: Option<u32>, task: Task, document: &Document) -> Result<Job, BoxError> {
        let kind = discriminant(&task);
        self.0.retain(|(_, control)| control.strong_count() > 0);
        self.0.iter().filter(|(other, _)| *other == kind).for_each(|(_, control)| cancel(control));
        if self.0.len() >= MAX_JOBS {
            return Err("the lab is still busy with earlier requests".into());
        }
        let index = if let Task::Explain { timeline, .. } = task { timeline } else { 0 };
        let timeline = document.timelines.get(index).ok_or("there is no second rule")?;
        let control = Arc::new(Control::default());
        self.0.push((kind, Arc::downgrade(&control)));
        let (origin, now) = (Arc::clone(timeline.origin()), Arc::clone(timeline.now()));
        Ok(Job { id, task, origin, now, settings: document.settings.clone(), control })
    }

    pub(super) fn cancel_all(&self) {
        self.0.iter().for_each(|(_, control)| cancel(control));
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.cancel_all();
    }
}

/// It counts toward its session's limit until it is dropped.
pub struct Job {
    id: Option<u32>,
    task: Task,
    origin: Arc<Pattern>,
    now: Arc<Pattern>,
    settings: Settings,
    control: Arc<Control>,
}

impl Job {
    /// Returns the reply to send. A cancelled job answers null.
    pub fn run(&self) -> Option<String> {
        let answer = self.answer();
        reply(self.id, if self.control.is_cancelled() { Ok(Answer::Done) } else { answer })
    }

    /// Returns the reply to send if it cannot be run.
    pub fn fail(&self, error: BoxError) -> Option<String> {
        reply(self.id, Err::<Answer, _>(error))
    }

    fn answer(&self) -> Result<Answer, BoxError> {
        Ok(match self.task {
            Task::Identify(area) => Answer::Identification(self.identify(&self.part(area)?)?.into()),
            Task::Explain { cell, .. } => {
                let Explanation { name, verdict, reasons, neighbours, .. } =
                    Explanation::of(&self.now, cell, &self.settings, &self.control)?;
                Answer::Explanation(CellExplanation { name, verdict, reasons, neighbours })
            }
            Task::Copy(area) => match self.part(area)? {
                part if part.bytes() > MAX_FILE_BYTES / 16 => {
                    return Err("that is too large to copy, so export it".into());
                }
                part => Answer::Text(part.to_rle().or_else(|_| part.to_macrocell())?),
            },
            Task::Export { area, ref extension } => Answer::Download(self.export(area, extension)?),
            Task::Lesson(ref attempt) => Answer::Text(attempt.answer(&self.now, &self.control)?),
            Task::Share | Task::Keep => Answer::Saved(SavedPattern::for_link(&self.now, self.settings.seed)?),
        })
    }

    /// A selection is moved to the plane, if its rule can run there, so that the grid's edges do not affect it.
    fn part(&self, area: Option<Area>) -> Result<Pattern, Error> {
        let Some(area) = area else { return Ok(Pattern::clone(&self.now)) };
        let part = self.now.within(&area.region())?;
        Ok(if part.rule().model().is_some() { part } else { part.on_plane() })
    }

    fn identify(&self, pattern: &Pattern) -> Result<Identification, Error> {
        let mut inquiry = Inquiry::default();
        inquiry.settings = self.settings.clone();
        let identity = inquiry.identify(pattern, &self.control)?;
        let objects = if identity.kind == Kind::Gun { Some(&identity.emits) } else { identity.objects.as_ref() };
        let object_count = |tally: &Tally| {
            let object = ashlab_format::pattern_from_apgcode(&tally.apgcode, &identity.rule);
            let picture = object.and_then(|object| Thumbnail::new(&object, OBJECT_THUMBNAIL_SIDE));
            ObjectCount { label: tally.label().into(), count: tally.count, picture }
        };
        Ok(Identification {
            identity: IdentityJson::new(&identity, self.settings.seed),
            summary: identity.to_string(),
            shown: objects.into_iter().flatten().take(MAX_OBJECTS_SHOWN).map(object_count).collect(),
        })
    }

    /// An animation or a series covers the run so far, and a lab file holds the whole board.
    fn export(&self, area: Option<Area>, extension: &str) -> Result<Download, BoxError> {
        if extension == "ashlab" {
            return Download::of_text(&SavedPattern::to_file(&self.now, self.settings.seed)?);
        }
        let output = Output::new(format!("export.{extension}").as_ref()).ok();
        let output =
            output.filter(|output| output.extension[1..] == *extension).ok_or("the lab writes no such format")?;
        let (mut plan, control) = (Plan::default(), &*self.control);
        if !matches!(output.format, Format::Gif | Format::Csv) {
            let last = &self.part(area)?;
            output.check(last, &plan.picture, &Files::none())?;
            let budget = self.settings.budget();
            let mut content = Content { last, recordings: &mut (), picture: &plan.picture, budget, control };
            let mut download = Download::new(|out| Ok(output.write(&mut content, out)?))?;
            if matches!(output.format, Format::Png | Format::Svg) {
                download.warnings.extend(last.picture_warnings().into_iter().map(String::from));
            }
            return Ok(download);
        }
        let elapsed = self.now.generation() - self.origin.generation();
        let generations = if elapsed == BigUint::ZERO { DEFAULT_GENERATIONS.into() } else { elapsed };
        plan.every = (output.format == Format::Csv).then(|| (&generations - 1u8) / MAX_CSV_ROWS + 1u8);
        plan.generations = Some(generations);
        plan.picture.view = area.map(Area::region);
        Download::new(|out| {
            Ok(export((Pattern::clone(&self.origin), &mut ()), &self.settings, (&plan, &output), control, out)?)
        })
    }
}
