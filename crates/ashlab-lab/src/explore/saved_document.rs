//! The stored form of a document: the content of a link, of a lab file, and of the copy that a browser keeps.
//! `docs/formats.md` describes it. Version 1 had only the seed and the present pattern.

use std::collections::HashMap;
use std::io::Read;
use std::sync::Arc;

use ashlab_base::parse_count;
use ashlab_format::{Pattern, ReadOptions};
use serde::{Deserialize, Serialize};

use super::messages::Area;
use super::run_history::{Change, MAX_CHANGES, RunHistory};
use super::undo_history::{MAX_UNDO_BYTES, MAX_UNDO_STEPS, State, UndoHistory};
use crate::Result;
use crate::protocol::to_json;
use crate::saved_pattern::{SavedPattern, weight};

const VERSION: u32 = 2;

const MAX_FILE_BYTES: usize = 32 << 20;
const MAX_LINK_BYTES: usize = 1 << 20;

/// What browsers let a site store is about five times this.
const MAX_BROWSER_BYTES: usize = 1 << 20;

/// More would take seconds to load.
const MAX_PATTERNS: usize = 2048;

const DAMAGED: &str = "this lab file or link is damaged or cut short";

#[derive(Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
pub struct SavedDocument {
    version: u32,
    seed: Option<String>,
    /// The present generation, which is pattern 0.
    #[serde(flatten)]
    present: SavedPattern,
    /// Patterns 1 and up. States refer to them by number, since they share most of them.
    patterns: Vec<SavedPattern>,
    state: SavedState,
    /// In both lists, the nearest state is the first.
    undo: Vec<SavedState>,
    redo: Vec<SavedState>,
    is_moving: bool,
    pub(super) presentation: Presentation,
    /// What was too large to be saved.
    omitted: Option<Omitted>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum Omitted {
    /// The run begins at the present generation.
    Run,
    Everything,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase")]
struct SavedState {
    /// If it is not the document's.
    seed: Option<String>,
    start: usize,
    is_start_edited: bool,
    changes: Vec<SavedChange>,
    now: usize,
    second: Option<usize>,
    selection: Option<Area>,
}

#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum SavedChange {
    Parameters { generation: String, set: Vec<String> },
    Rule(usize),
    Cells(usize),
}

/// The part of a document that only the page works with.
#[derive(Clone, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default)]
pub(crate) struct Presentation {
    view: Option<SavedView>,
    /// The text in the model editor, if it is not what runs.
    draft: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct SavedView {
    centre: [f64; 2],
    /// In cells a generation.
    drift: [f64; 2],
    /// CSS pixels for each cell, and the size of a pane in them.
    scale: f64,
    size: [f64; 2],
    show: String,
    angles: [f32; 2],
    slice: u32,
    colouring: String,
    speed: u8,
}

/// Where a document is going.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) enum Destination {
    Link,
    File,
    /// Only this copy has the undo history, which may hold what the user has erased.
    Browser,
}

/// Numbers the patterns of some states, and saves each once.
struct Writer {
    numbers: HashMap<*const Pattern, usize>,
    patterns: Vec<SavedPattern>,
    max_bytes: usize,
    bytes: usize,
}

impl Writer {
    fn pattern(&mut self, pattern: &Arc<Pattern>) -> Option<usize> {
        if let Some(&number) = self.numbers.get(&Arc::as_ptr(pattern)) {
            return Some(number);
        }
        let saved = SavedPattern::within(self.max_bytes.checked_sub(self.bytes)?, pattern).ok()??;
        self.bytes += to_json(&saved).len();
        self.numbers.insert(Arc::as_ptr(pattern), self.patterns.len());
        self.patterns.push(saved);
        Some(self.patterns.len() - 1)
    }

    /// Nothing is kept of a state that does not fit.
    fn state(&mut self, state: &State) -> Option<SavedState> {
        let (count, bytes) = (self.patterns.len(), self.bytes);
        let saved = self.unchecked_state(state).inspect(|saved| self.bytes += to_json(saved).len());
        // Base 64 makes a link a third longer.
        if saved.is_none() || self.bytes > self.max_bytes / 3 * 2 || self.patterns.len() > MAX_PATTERNS {
            self.patterns.truncate(count);
            self.numbers.retain(|_, number| *number < count);
            self.bytes = bytes;
            return None;
        }
        saved
    }

    fn unchecked_state(&mut self, state: &State) -> Option<SavedState> {
        let changes = state.history.changes.iter().map(|change| {
            Some(match &**change {
                Change::Parameters { generation, set } => {
                    SavedChange::Parameters { generation: generation.to_string(), set: set.clone() }
                }
                Change::Pattern { pattern, edits_cells: true } => SavedChange::Cells(self.pattern(pattern)?),
                Change::Pattern { pattern, edits_cells: false } => SavedChange::Rule(self.pattern(pattern)?),
            })
        });
        Some(SavedState {
            changes: changes.collect::<Option<_>>()?,
            seed: Some(state.seed.to_string()),
            start: self.pattern(&state.history.start)?,
            is_start_edited: state.history.is_start_edited,
            now: self.pattern(&state.now)?,
            second: state.second.as_ref().map_or(Some(None), |second| self.pattern(second).map(Some))?,
            selection: state.selection,
        })
    }
}

impl SavedDocument {
    /// The start of a run.
    pub(crate) fn of_pattern(pattern: &Pattern, seed: u64) -> Result<Self> {
        let state = State::new(Arc::new(pattern.clone()), seed);
        Self::new(&state, &UndoHistory::default(), Presentation::default(), Destination::Link)
    }

    /// If not all fits, the undo history is shortened first, and then the run is left out.
    pub(super) fn new(
        state: &State,
        undo_history: &UndoHistory,
        presentation: Presentation,
        destination: Destination,
    ) -> Result<Self> {
        let mut saved = Self { version: VERSION, seed: Some(state.seed.to_string()), presentation, ..Self::default() };
        let max_bytes = match destination {
            Destination::Link => MAX_LINK_BYTES,
            Destination::File => MAX_FILE_BYTES,
            Destination::Browser => MAX_BROWSER_BYTES,
        };
        let mut writer = Writer { numbers: HashMap::new(), patterns: Vec::new(), max_bytes, bytes: 0 };
        let is_saved = [&state.now].into_iter().chain(&state.second).all(|one| writer.pattern(one).is_some());
        // A link is compressed, so its text may be longer.
        if !is_saved || writer.bytes > if destination == Destination::File { max_bytes } else { 4 * max_bytes } {
            return match destination {
                Destination::Link => Err("the pattern is too large for a link, so save it as a file".into()),
                Destination::File => {
                    Err(format!("a lab file holds up to {} MiB, so save this in another format", max_bytes >> 20)
                        .into())
                }
                Destination::Browser => Ok(Self { omitted: Some(Omitted::Everything), ..saved }),
            };
        }
        let whole = writer.state(state);
        let has_run = state.now.generation() > state.history.first_generation() || !state.history.changes.is_empty();
        saved.omitted = (whole.is_none() && has_run).then_some(Omitted::Run);
        let second = state.second.as_ref().map(|_| 1);
        let is_start_edited = state.history.is_edited_at(state.now.generation());
        saved.state = whole.unwrap_or(SavedState {
            is_start_edited,
            second,
            selection: state.selection,
            ..SavedState::default()
        });
        saved.state.seed = None;
        if destination == Destination::Browser {
            saved.undo = undo_history.earlier.iter().rev().map_while(|state| writer.state(state)).collect();
            saved.redo = undo_history.later.iter().rev().map_while(|state| writer.state(state)).collect();
            saved.is_moving = undo_history.is_moving && !saved.undo.is_empty();
        }
        saved.patterns = writer.patterns.split_off(1);
        saved.present = writer.patterns.remove(0);
        Ok(saved)
    }

    /// A warning, if a part was left out.
    pub(super) fn warning(&self) -> Option<String> {
        self.omitted.map(|_| "The run is too large to save, so this holds only the present generation.".into())
    }

    /// Reads a lab file.
    pub fn read(file: impl Read) -> Result<Self> {
        let saved = serde_json::from_reader(file.take(2 * MAX_FILE_BYTES as u64)).ok();
        Ok(saved.filter(|saved: &Self| saved.version > 0).ok_or(DAMAGED)?)
    }

    /// Gives it another seed. Returns whether that dropped the rest of its run, which came from the old one.
    pub fn set_seed(&mut self, seed: u64) -> bool {
        if self.seed.replace(seed.to_string()) == Some(seed.to_string()) {
            return false;
        }
        let had_run = self.state.start != 0 || !self.state.changes.is_empty();
        self.state.start = 0;
        self.state.changes.clear();
        had_run
    }

    /// Checks all of it, and returns its present generation.
    pub fn pattern(&self, base: &ReadOptions) -> Result<Pattern> {
        Ok(Arc::unwrap_or_clone(self.load(base, 0)?.0.now))
    }

    /// `default_seed` is for a document that has none.
    pub(super) fn load(&self, base: &ReadOptions, default_seed: u64) -> Result<(State, UndoHistory)> {
        if self.version > VERSION {
            return Err("this was made by a later ashlab".into());
        } else if self.patterns.len() > MAX_PATTERNS {
            return Err(format!("it has more than {MAX_PATTERNS} patterns").into());
        }
        let (mut patterns, mut bytes) = (Vec::new(), 0);
        for saved in [&self.present].into_iter().chain(&self.patterns) {
            if bytes > 2 * MAX_UNDO_BYTES {
                return Err(format!("its patterns take more than {} MiB", (2 * MAX_UNDO_BYTES) >> 20).into());
            }
            let pattern = saved.to_pattern(base)?;
            bytes += weight(&pattern);
            patterns.push(Arc::new(pattern));
        }
        let seed = self.seed.as_deref().map_or(Ok(default_seed), parse_seed)?;
        // A damaged step ends the history, and does not cost the document.
        let stack = |states: &[SavedState]| {
            let loaded = states.iter().take(MAX_UNDO_STEPS).map_while(|state| state.load(&patterns, seed).ok());
            loaded.collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>()
        };
        let (earlier, later) = (stack(&self.undo), stack(&self.redo));
        let undo_history = UndoHistory { is_moving: self.is_moving && !earlier.is_empty(), earlier, later };
        Ok((self.state.load(&patterns, seed)?, undo_history))
    }
}

pub(super) fn parse_seed(text: &str) -> Result<u64> {
    Ok(text.trim().parse().map_err(|_| "a seed is a whole number from 0 to 2^64 - 1")?)
}

impl SavedState {
    fn load(&self, patterns: &[Arc<Pattern>], seed: u64) -> Result<State> {
        let pattern = |number: usize| patterns.get(number).cloned().ok_or(DAMAGED);
        let changes = self.changes.iter().map(|change| {
            Ok(Arc::new(match change {
                SavedChange::Parameters { generation, set } => {
                    Change::Parameters { generation: parse_count(generation)?, set: set.clone() }
                }
                SavedChange::Rule(number) => Change::Pattern { pattern: pattern(*number)?, edits_cells: false },
                SavedChange::Cells(number) => Change::Pattern { pattern: pattern(*number)?, edits_cells: true },
            }))
        });
        let changes = changes.collect::<Result<_>>()?;
        let history = RunHistory { start: pattern(self.start)?, is_start_edited: self.is_start_edited, changes };
        let (now, second) = (pattern(self.now)?, self.second.map(pattern).transpose()?);
        let first = history.first_generation();
        let generations = [first].into_iter().chain(history.changes.iter().map(|change| change.generation()));
        let is_in_order = generations.is_sorted_by(|a, b| a < b) && history.changes.len() <= MAX_CHANGES;
        if !is_in_order || [&now].into_iter().chain(&second).any(|pattern| pattern.generation() < first) {
            return Err(DAMAGED.into());
        }
        let seed = self.seed.as_deref().map_or(Ok(seed), parse_seed)?;
        Ok(State { history, seed, now, second, selection: self.selection, credited: None })
    }
}
