//! What the page asks about a lesson's board, and the answer: a verdict on the exercise, and why a cell changes.

use ashlab_analysis::Explanation;
use ashlab_base::Control;
use ashlab_format::Pattern;
use serde::{Deserialize, Serialize};

use super::judge::{Action, Judge, Verdict};
use super::{Course, Step, board};
use crate::Result;

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Attempt {
    pub(super) lesson: String,
    /// From 0, as the boards are.
    pub(super) step: usize,
    pub(super) board: usize,
    pub(super) action: Action,
    /// The boards on which the exercise has been done already.
    pub(super) finished_boards: Vec<usize>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Feedback {
    /// None if the action is not one that the exercise asks for.
    pub(super) verdict: Option<Verdict>,
    /// For a picked cell: what becomes of it, and then the reasons.
    pub(super) why: Vec<String>,
}

impl Attempt {
    /// Returns the [`Feedback`] as JSON. `now` is what the learner's board shows.
    pub(crate) fn answer(&self, now: &Pattern, control: &Control) -> Result<String> {
        Ok(serde_json::to_string(&self.feedback(now, control)?)?)
    }

    pub(super) fn feedback(&self, now: &Pattern, control: &Control) -> Result<Feedback> {
        let lesson = Course::shared()?.lessons.iter().find(|lesson| lesson.id == self.lesson);
        let step = lesson.and_then(|lesson| lesson.steps.get(self.step)).filter(|step| self.board < step.boards.len());
        let step = step.ok_or("the lessons have no such board, so reload the page")?;
        let why = match self.action {
            Action::Pick(cell) => in_sentences(step, now, Explanation::of(now, cell, &board::settings(), control)?),
            Action::Choose(_) | Action::Check => Vec::new(),
        };
        let Some(exercise) = &step.task else { return Ok(Feedback { verdict: None, why }) };
        let judge = Judge { exercise, boards: &step.boards, board: self.board, now, control };
        Ok(Feedback { verdict: judge.verdict(self.action, &self.finished_boards)?, why })
    }
}

/// A model's reasons are lines of its file, so the step's own sentence replaces them.
fn in_sentences(step: &Step, now: &Pattern, explanation: Explanation) -> Vec<String> {
    let Explanation { state, next, verdict, reasons, .. } = explanation;
    if step.why.is_empty() {
        return [verdict].into_iter().chain(reasons).collect();
    }
    let names = now.rule().all_state_names();
    let [from, to] = [state, next].map(|state| &names[usize::from(state)]);
    let (change, fate) = match from == to {
        true => (from.clone(), "It will stay as it is.".into()),
        false => (format!("{from} -> {to}"), format!("It will change to “{}”.", to.replace('_', " "))),
    };
    [fate].into_iter().chain(step.why.get(&change).cloned()).collect()
}
