//! What a tab works on. Every change makes a new [`State`], from which the timelines are rebuilt.

use std::sync::Arc;

use ashlab_base::with_commas;
use ashlab_format::Pattern;
use ashlab_rule::Rule;
use ashlab_run::{Attachment, Settings, StartSpec};
use num_bigint::BigUint;

use super::Config;
use super::messages::{Answer, Area};
use super::model_changes::first_timed_difference;
use super::run_history::{Change, Replay, with_settings};
use super::saved_document::SavedDocument;
use super::start::{Changed, Opening, Resolver};
use super::timeline::{Timeline, started};
use super::undo_history::{State, UndoHistory};
use crate::Result;

const COMPARISON_ENDED: &str = "The comparison has ended. Undo brings it back.";

pub(super) struct Document {
    pub(super) config: Arc<Config>,
    /// The second, if there is one, runs another rule from the same cells.
    pub(super) timelines: Vec<Timeline>,
    pub(super) selection: Option<Area>,
    credited: Option<Arc<Pattern>>,
    pub(super) undo_history: UndoHistory,
    /// The pattern that is about to be pasted.
    pub(super) pasting: Option<Pattern>,
    /// Whether a rule, a grid or a name may have changed since the last frame.
    pub(super) is_scene_stale: bool,
}

impl Document {
    pub(super) fn new(config: Arc<Config>) -> Result<Self> {
        let mut document = Self {
            config: Arc::clone(&config),
            timelines: Vec::new(),
            selection: None,
            credited: None,
            undo_history: UndoHistory::default(),
            pasting: None,
            is_scene_stale: true,
        };
        document.restore(initial_state(&config)?)?;
        Ok(document)
    }

    pub(super) fn primary(&self) -> &Timeline {
        &self.timelines[0]
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.primary().replay.settings
    }

    pub(super) fn resolver(&self) -> Resolver<'_> {
        Resolver { config: &self.config, settings: self.settings(), present: self.primary().now() }
    }

    pub(super) fn state(&self) -> State {
        State {
            history: self.primary().replay.history.clone(),
            seed: self.settings().seed,
            now: Arc::clone(self.primary().now()),
            second: self.timelines.get(1).map(|second| Arc::clone(second.now())),
            selection: self.selection,
            credited: self.credited.clone(),
        }
    }

    /// Nothing changes unless the state can run.
    fn restore(&mut self, state: State) -> Result<()> {
        let settings = self.config.settings.with_seed(state.seed);
        let replay = |other_rule| Replay { history: state.history.clone(), settings: settings.clone(), other_rule };
        let mut timelines = vec![Timeline::new(replay(None), state.now)?];
        if let Some(second) = state.second {
            timelines.push(Timeline::new(replay(Some(second.rule().clone())), second)?);
        }
        let old = std::mem::replace(&mut self.timelines, timelines);
        self.is_scene_stale |= old.len() != self.timelines.len();
        for (timeline, old) in self.timelines.iter_mut().zip(old) {
            self.is_scene_stale |= !timeline.has_scene_of(&old);
            timeline.reuse(old);
        }
        self.credited = state.credited;
        self.select(state.selection);
        Ok(())
    }

    /// Makes `state` the present one. If it `continues` the last change, both are undone together.
    fn commit(&mut self, state: State, continues: bool) -> Result<()> {
        let before = self.state();
        self.restore(state)?;
        if continues {
            self.undo_history.extend_last_edit()
        } else {
            self.undo_history.push(before)
        }
        Ok(())
    }

    /// The area is clipped to the grid.
    pub(super) fn select(&mut self, area: Option<Area>) {
        let grid = self.primary().universe.grid();
        self.selection = area.filter(|_| !grid.is_graph()).and_then(|area| {
            let region = area.region();
            region.intersection(grid.region().as_ref().unwrap_or(&region)).as_ref().map(Area::of)
        });
    }

    /// Call this before going to another generation, so that undo can return.
    pub(super) fn begin_move(&mut self) {
        if !self.undo_history.is_moving {
            self.undo_history.push(self.state());
            self.undo_history.is_moving = true;
        }
    }

    pub(super) fn undo(&mut self) -> Result<Answer> {
        let present = self.state();
        self.restore(self.undo_history.previous(&present.now).ok_or("there is nothing to undo")?.clone())?;
        self.undo_history.undo(present);
        Ok(Answer::Done)
    }

    pub(super) fn redo(&mut self) -> Result<Answer> {
        let present = self.state();
        self.restore(self.undo_history.later.last().ok_or("there is nothing to redo")?.clone())?;
        self.undo_history.redo(present);
        Ok(Answer::Done)
    }

    /// The first pattern of a session leaves nothing to undo. A comparison goes on only if the first rule stays.
    pub(super) fn open(&mut self, opening: Opening, is_first: bool) -> Result<Answer> {
        if let Some(saved) = &opening.saved {
            return self.open_saved(saved, is_first);
        } else if opening.initial {
            return self.commit(initial_state(&self.config)?, false).map(|()| Answer::Done);
        }
        let settings = self.settings().with_seed(opening.seed()?.unwrap_or_else(self.config.fresh_seed));
        let is_upload = opening.is_upload();
        let pattern = Resolver { settings: &settings, ..self.resolver() }.open(opening)?;
        let readings = pattern.readings().iter().filter(|_| is_upload).map(ToString::to_string);
        let mut warnings: Vec<_> = readings.chain(pattern.warnings().iter().cloned()).collect();
        let keeps_rule = pattern.rule().to_string() == self.primary().universe.rule().to_string();
        let mut state = State::new(started(pattern, &settings)?, settings.seed);
        state.second = self.second_from(&state.now).filter(|_| keeps_rule);
        warnings.extend(self.comparison_warning(&state));
        self.commit(state, is_first)?;
        Ok(Answer::changed(warnings))
    }

    fn open_saved(&mut self, saved: &SavedDocument, is_first: bool) -> Result<Answer> {
        let (state, undo_history) = saved.load(&self.resolver().base(), (self.config.fresh_seed)())?;
        self.commit(state, is_first)?;
        self.undo_history.earlier.extend(undo_history.earlier);
        self.undo_history.later = undo_history.later;
        self.undo_history.is_moving = undo_history.is_moving;
        self.undo_history.trim();
        Ok(Answer::Opened(saved.presentation.clone().into()))
    }

    /// The cells of `pattern` in the second rule, if there is one and it can run them.
    fn second_from(&self, pattern: &Pattern) -> Option<Arc<Pattern>> {
        in_second_rule(pattern, self.timelines.get(1)?.universe.rule()).ok()
    }

    fn comparison_warning(&self, next: &State) -> Option<String> {
        (self.timelines.len() > 1 && next.second.is_none()).then(|| COMPARISON_ENDED.into())
    }

    pub(super) fn compare(&mut self, spec: Option<StartSpec>) -> Result<Answer> {
        let mut state = self.state();
        let second = spec.map(|spec| {
            let (rule, _) = self.resolver().rule_and_options(spec)?;
            in_second_rule(&state.history.start, &rule)
        });
        state.second = second.transpose()?;
        let is_later = state.second.as_ref().is_some_and(|second| second.generation() < state.now.generation());
        let note = is_later.then(|| "The second rule runs from the same start, up to this generation.".into());
        self.commit(state, false).map(|()| Answer::changed(Vec::from_iter(note)))
    }

    /// Adds a change at the present generation to the run. `state` has its result. Returns any warnings.
    pub(super) fn record(&mut self, mut state: State, change: Change, continues: bool) -> Result<Vec<String>> {
        let (first, is_at_start) = {
            let first = state.history.first_generation();
            (first.clone(), state.now.generation() <= first)
        };
        let has_new_cells = change.edits_cells() || is_at_start;
        let drops_changes = state.history.changes_until(state.now.generation()).len() < state.history.changes.len();
        state.history.record(change, &state.now);
        if has_new_cells {
            state.second = self.second_from(&state.now);
        }
        let mut warnings = Vec::from_iter(self.comparison_warning(&state));
        if drops_changes {
            warnings.push("This replaces the changes that came later in the run. Undo brings them back.".into());
        }
        if has_new_cells && !is_at_start && !continues && state.second.is_some() {
            warnings.push("Both rules go on from the first one's cells.".into());
        }
        if *state.history.first_generation() > first {
            let first = with_commas(state.history.first_generation());
            warnings.push(format!("This run has too many changes to keep, so it now begins at generation {first}."));
        }
        self.commit(state, continues).map(|()| warnings)
    }

    /// Begins a new run with the same seed, selection and second rule.
    fn restart(&mut self, start: Arc<Pattern>, warnings: Vec<String>, continues: bool) -> Result<Answer> {
        self.restart_with(start, Vec::new(), warnings, continues)
    }

    fn restart_with(
        &mut self,
        start: Arc<Pattern>,
        changes: Vec<Arc<Change>>,
        mut warnings: Vec<String>,
        continues: bool,
    ) -> Result<Answer> {
        let old = self.state();
        let mut state = State { selection: old.selection, ..State::new(start, old.seed) };
        state.history.changes = changes;
        state.history.is_start_edited = old.history.is_start_edited;
        state.second = self.second_from(&state.now);
        warnings.extend(self.comparison_warning(&state));
        warnings.retain(|_| !continues || state.history.changes.len() < old.history.changes.len());
        self.commit(state, continues).map(|()| Answer::changed(warnings))
    }

    /// Begins again from the start's cells, with the present settings and none of the changes during the run.
    pub(super) fn rewind(&mut self) -> Result<Answer> {
        let State { history, now, .. } = self.state();
        let mut warnings = vec!["The run begins again with the present settings. Undo brings back its changes.".into()];
        if history.start.rule() == now.rule() && history.start.grid() == now.grid() {
            return self.restart(history.start, warnings, false);
        }
        let resolver = self.resolver();
        let Changed { pattern, warning } = resolver.start_again(&history.start, resolver.present_rule(), now.grid())?;
        warnings.extend(warning.map(String::from));
        self.restart(started(pattern, self.settings())?, warnings, false)
    }

    /// Begins again with another text for the present model.
    pub(super) fn run_model_file(&mut self, file: &Attachment) -> Result<Answer> {
        let (pattern, warnings) = self.resolver().edited_model(file, &self.primary().replay.history.start)?;
        self.restart(started(pattern, self.settings())?, warnings, false)
    }

    /// Begins again with `set` from the start on. The other sliders move when they did, unless the run has edits too.
    /// `changed` is the present generation with `set`.
    fn repeat_run(
        &mut self,
        changed: &Pattern,
        set: Option<Vec<String>>,
        mut note: String,
        continues: bool,
    ) -> Result<Answer> {
        let history = &self.primary().replay.history;
        let (rule, changes) = match set.and_then(|set| Some((history.other_settings(&set)?, set))) {
            Some((changes, set)) => (with_settings(history.start.rule(), &set)?, changes),
            None if history.changes.is_empty() => (changed.rule().clone(), Vec::new()),
            None => {
                note += " It has the present settings throughout, and none of your edits. Undo brings them back.";
                (changed.rule().clone(), Vec::new())
            }
        };
        let start = self.resolver().start_again(&history.start, rule, changed.grid())?.pattern;
        self.restart_with(started(start, self.settings())?, changes, vec![note], continues)
    }

    /// Applies options at the present generation. If they would have acted earlier, the run begins again instead.
    /// Returns whether it should then be repeated up to this generation.
    pub(super) fn change(&mut self, spec: StartSpec, continues: bool) -> Result<(Answer, bool)> {
        let (resolver, mut state) = (self.resolver(), self.state());
        let set = spec.given_options().eq(["set"]).then(|| spec.set.clone());
        let Changed { pattern, warning } = resolver.change(spec)?;
        let (old_rule, first) = (state.now.rule(), state.history.first_generation());
        let acts_at = first_timed_difference(old_rule, pattern.rule()).map(BigUint::from);
        let acted_at = acts_at.filter(|generation| generation < state.now.generation());
        let is_before_run = acted_at.as_ref().is_some_and(|generation| generation < first);
        if pattern.check_parameters(old_rule).is_err() || is_before_run {
            let pattern = resolver.own_start(pattern.rule().clone(), pattern.grid())?;
            pattern.check_parameters(old_rule)?;
            let note = "This acts only at the start, so the model has started again. Undo brings the old cells back.";
            return Ok((self.restart(started(pattern, self.settings())?, vec![note.into()], continues)?, false));
        }
        if let Some(generation) = acted_at.map(with_commas) {
            let note = format!("This acts at generation {generation}, so the run is repeated from its start.");
            return Ok((self.repeat_run(&pattern, set, note, continues)?, true));
        }
        let edits_cells = pattern.grid() != state.now.grid();
        state.now = started(pattern, self.settings())?;
        let change = match set {
            Some(set) => Change::Parameters { generation: state.now.generation().clone(), set },
            None => Change::Pattern { pattern: Arc::clone(&state.now), edits_cells },
        };
        let mut warnings = self.record(state, change, continues)?;
        warnings.extend(warning.map(String::from));
        Ok((Answer::changed(warnings), false))
    }
}

/// What the lab was started with.
fn initial_state(config: &Config) -> Result<State> {
    let Config { settings, options, initial, lab_file, .. } = config;
    Ok(match lab_file {
        Some(saved) => saved.load(options, settings.seed)?.0,
        None => State::new(started(initial.clone().unwrap_or_default(), settings)?, settings.seed),
    })
}

fn in_second_rule(pattern: &Pattern, rule: &Rule) -> Result<Arc<Pattern>> {
    if !pattern.grid().is_flat() {
        return Err("two rules can be compared only on a flat grid".into());
    }
    let second = pattern.in_rule(rule)?;
    second.check_parameters(pattern.rule())?;
    Ok(Arc::new(second))
}
