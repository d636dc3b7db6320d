//! The states of a document, and the stacks of them that undo and redo go through.

use std::collections::HashSet;
use std::sync::Arc;

use ashlab_format::Pattern;

use super::messages::Area;
use super::run_history::RunHistory;

pub(super) const MAX_UNDO_STEPS: usize = 200;
pub(super) const MAX_UNDO_BYTES: usize = 256 << 20;

/// All that undo restores.
#[derive(Clone)]
pub(super) struct State {
    pub(super) history: RunHistory,
    pub(super) seed: u64,
    pub(super) now: Arc<Pattern>,
    /// The second rule of a comparison, with its cells.
    pub(super) second: Option<Arc<Pattern>>,
    pub(super) selection: Option<Area>,
    /// What the edits at some generation have left of the cells that the pattern's name and comments are about.
    pub(super) credited: Option<Arc<Pattern>>,
}

impl State {
    /// The start of a run.
    pub(super) fn new(start: Arc<Pattern>, seed: u64) -> Self {
        let history = RunHistory::new(Arc::clone(&start));
        Self { history, seed, now: start, second: None, selection: None, credited: None }
    }

    fn patterns(&self) -> impl Iterator<Item = &Arc<Pattern>> {
        self.history.patterns().chain([&self.now]).chain(&self.second).chain(&self.credited)
    }
}

#[derive(Clone, Default)]
pub(super) struct UndoHistory {
    /// In both stacks, the nearest state is the last.
    pub(super) earlier: Vec<State>,
    pub(super) later: Vec<State>,
    /// Whether the last step only moved to another generation. Further moves then belong to the same step.
    pub(super) is_moving: bool,
}

impl UndoHistory {
    /// Begins a step from `before`.
    pub(super) fn push(&mut self, before: State) {
        self.end_move(&before.now);
        self.earlier.push(before);
        self.later.clear();
        self.trim();
    }

    /// Adds an edit to the last one, together with any generations that were run in between.
    pub(super) fn extend_last_edit(&mut self) {
        if std::mem::take(&mut self.is_moving) {
            self.earlier.pop();
        }
        self.later.clear();
    }

    /// Whether the last step is a move that has come back to where it began.
    fn is_empty_move(&self, now: &Pattern) -> bool {
        self.is_moving && self.earlier.last().is_some_and(|last| last.now.generation() == now.generation())
    }

    fn end_move(&mut self, now: &Pattern) {
        if self.is_empty_move(now) {
            self.earlier.pop();
        }
        self.is_moving = false;
    }

    /// The state that undo would restore.
    pub(super) fn previous(&self, now: &Pattern) -> Option<&State> {
        self.earlier.iter().nth_back(self.is_empty_move(now).into())
    }

    pub(super) fn undo(&mut self, present: State) {
        self.end_move(&present.now);
        self.earlier.pop();
        self.later.push(present);
    }

    pub(super) fn redo(&mut self, present: State) {
        self.end_move(&present.now);
        self.later.pop();
        self.earlier.push(present);
    }

    /// Drops the oldest steps that pass a limit, but never the last one. States share most of their patterns.
    pub(super) fn trim(&mut self) {
        let (mut seen, mut bytes) = (HashSet::new(), 0);
        let fitting = self.earlier.iter().rev().take(MAX_UNDO_STEPS).take_while(|state| {
            bytes += state.patterns().filter(|one| seen.insert(Arc::as_ptr(one))).map(|one| one.bytes()).sum::<usize>();
            bytes <= MAX_UNDO_BYTES
        });
        let kept = fitting.count().max(1);
        self.earlier.drain(..self.earlier.len().saturating_sub(kept));
    }
}
