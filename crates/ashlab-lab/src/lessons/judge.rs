//! Judges what a learner did, as a pure function of the exercise, the action and the board as it is now.
//!
//! Most praise is true only of the lesson's own pattern. So the lesson's start is run to the same generation, and the
//! two boards must agree.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use ashlab_analysis::Explanation;
use ashlab_base::{Control, with_commas};
use ashlab_format::Pattern;
use ashlab_run::Universe;
use serde::{Deserialize, Serialize};

use super::board::{Board, settings};
use super::exercise::{Exercise, Goal};
use super::file_format::WantedCell;
use crate::Result;

const DRAWN_ON: &str = "Your drawing has changed this pattern. Press **Reset**, and try again without drawing.";

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) enum Action {
    Choose(usize),
    Pick([i64; 2]),
    /// Offers the board as it is.
    Check,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "ExerciseOutcome"))]
#[serde(rename_all = "camelCase")]
pub(crate) enum Outcome {
    Wrong,
    /// Right on this board, with others still to do.
    Partial,
    Right,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Verdict {
    pub(super) outcome: Outcome,
    pub(super) message: String,
    /// A cell that the message is about, for the page to outline.
    pub(super) cell: Option<[i64; 2]>,
}

/// The verdict on a wrong answer, or None for a right one.
type Fault = Option<Verdict>;

fn wrong(message: impl Into<String>) -> Fault {
    Some(Verdict { outcome: Outcome::Wrong, message: message.into(), cell: None })
}

pub(super) struct Judge<'a> {
    pub(super) exercise: &'a Exercise,
    pub(super) boards: &'a [Board],
    /// The one that `now` began as.
    pub(super) board: usize,
    pub(super) now: &'a Pattern,
    pub(super) control: &'a Control,
}

impl Judge<'_> {
    /// Returns None for an action that the exercise does not ask for.
    pub(super) fn verdict(&self, action: Action, finished_boards: &[usize]) -> Result<Option<Verdict>> {
        let fault = match (&self.exercise.goal, action) {
            (Goal::Choose { answer, .. }, Action::Choose(chosen)) if chosen == *answer => None,
            (Goal::Choose { .. }, Action::Choose(_)) => self.with_hint("Not that one."),
            (Goal::Explain { cell: wanted }, Action::Pick(cell)) => self.picked(wanted, cell)?,
            (Goal::Reach { generation }, Action::Check) => self.reached(*generation)?,
            (Goal::Find { generation }, Action::Check) => self.found(*generation)?,
            (Goal::StillLife { min_population, .. }, Action::Check) => self.still_life(*min_population)?,
            (Goal::Copy, Action::Check) => self.copied()?,
            _ => return Ok(None),
        };
        let wrong_board = self.exercise.board.filter(|&wanted| wanted != self.board);
        let wrong_board = wrong_board.and_then(|wanted| wrong(format!("Choose **{}** first.", self.label(wanted))));
        Ok(wrong_board.or(fault).or_else(|| Some(self.success(finished_boards))))
    }

    fn success(&self, finished_boards: &[usize]) -> Verdict {
        let is_left = |board: &usize| *board != self.board && !finished_boards.contains(board);
        let (outcome, message) = match (0..self.boards.len()).find(is_left) {
            Some(next) if self.exercise.is_for_each_board => {
                (Outcome::Partial, format!("That board is done. Now choose **{}**.", self.label(next)))
            }
            _ => (Outcome::Right, self.exercise.praise.clone()),
        };
        Verdict { outcome, message, cell: None }
    }

    fn label(&self, board: usize) -> &str {
        &self.boards[board].label
    }

    fn with_hint(&self, fault: &str) -> Fault {
        wrong(format!("{fault} {}", self.exercise.hint))
    }

    fn generation(&self) -> u64 {
        self.now.generation().try_into().unwrap_or(u64::MAX)
    }

    fn run(&self, start: &Pattern, generations: u64) -> Result<Pattern> {
        let mut universe = Universe::new(start.clone(), &settings())?;
        universe.advance(generations, self.control)?;
        Ok(universe.pattern())
    }

    fn is_drawn_on(&self) -> Result<bool> {
        Ok(self.run(&self.boards[self.board].pattern, self.generation())?.cells()? != self.now.cells()?)
    }

    fn explain(&self, cell: [i64; 2]) -> Result<(Explanation, usize)> {
        let explanation = Explanation::of(self.now, cell, &settings(), self.control)?;
        let live_neighbours = explanation.neighbours.iter().filter(|(_, state)| *state != 0).count();
        Ok((explanation, live_neighbours))
    }

    fn reached(&self, wanted: u64) -> Result<Fault> {
        Ok(match self.generation() {
            _ if self.is_drawn_on()? => wrong(DRAWN_ON),
            now if now < wanted => wrong(format!("Keep going until generation {}.", with_commas(wanted))),
            _ => None,
        })
    }

    fn found(&self, wanted: u64) -> Result<Fault> {
        Ok(match self.generation().cmp(&wanted) {
            _ if self.is_drawn_on()? => wrong(DRAWN_ON),
            _ if self.generation() == 0 => wrong("This is still the start. Press **Step** first."),
            Ordering::Less => wrong(&self.exercise.hint),
            Ordering::Equal => None,
            Ordering::Greater => wrong("You have gone past it. Press **Reset**, and look closely after each **Step**."),
        })
    }

    fn picked(&self, wanted: &WantedCell, cell: [i64; 2]) -> Result<Fault> {
        if self.is_drawn_on()? {
            return Ok(wrong(DRAWN_ON));
        }
        if wanted.at.is_some() && self.generation() > 0 {
            return Ok(wrong("The board has moved on. Press **Reset**, and pick before you step."));
        }
        let (Explanation { state, next, .. }, count) = self.explain(cell)?;
        let (is_alive, changes) = (state != 0, state != next);
        Ok(if wanted.at.is_some_and(|at| at != cell) {
            self.with_hint("That is another cell.").map(|verdict| Verdict { cell: wanted.at, ..verdict })
        } else if wanted.alive == Some(!is_alive) {
            self.with_hint(if is_alive { "That cell is alive." } else { "That cell is empty." })
        } else if wanted.changes == Some(!changes) {
            self.with_hint(if changes { "That cell will change." } else { "That cell will stay as it is." })
        } else if wanted.neighbours.is_some_and(|[min, max]| !(min..=max).contains(&count)) {
            self.with_hint(&format!("That cell has {}.", live_neighbours(count)))
        } else {
            None
        })
    }

    fn still_life(&self, min_population: usize) -> Result<Fault> {
        let (now, next) = (places(self.now)?, places(&self.run(self.now, 1)?)?);
        let Some(&[y, x]) = now.difference(&next).chain(next.difference(&now)).next() else {
            return Ok(match now.len() {
                0 if self.generation() > 0 && self.is_drawn_on()? => {
                    wrong("Your cells have died. Press **Reset** to get them back, and change them.")
                }
                0 => wrong("The board is empty. With **Draw** on, pick some cells."),
                cells if cells < min_population => {
                    self.with_hint(&format!("That is a still life, but it has only {cells} cells."))
                }
                _ => None,
            });
        };
        let (Explanation { state, .. }, count) = self.explain([x, y])?;
        let fate = match (state, count) {
            (0, _) => "it will be born. Move or remove one of them",
            (_, 0 | 1) => "it will die of loneliness. Give it two or three",
            _ => "it will die of crowding. Leave it only two or three",
        };
        let message = format!("Not yet. The outlined cell has {}, so {fate}.", live_neighbours(count));
        Ok(Some(Verdict { outcome: Outcome::Wrong, message, cell: Some([x, y]) }))
    }

    fn copied(&self) -> Result<Fault> {
        let now = places(self.now)?;
        Ok(if !self.is_drawn_on()? {
            wrong("This is still the lesson's letter. Press **Reset**, and change a cell of it with **Draw**.")
        } else if now.is_empty() {
            wrong("The board is empty, so there is nothing to copy. Press **Reset**, and keep some cells.")
        } else if self.generation() == 0 {
            wrong("That is your drawing. Now press **Step** until there are four of it.")
        } else if !are_four_copies(now, self.generation()) {
            self.with_hint("These are not four separate copies.")
        } else {
            None
        })
    }
}

fn live_neighbours(count: usize) -> String {
    format!("{count} live neighbour{}", if count == 1 { "" } else { "s" })
}

/// The row and the column of each live cell, so that they are in reading order.
fn places(pattern: &Pattern) -> Result<BTreeSet<[i64; 2]>> {
    Ok(pattern.cells()?.into_iter().map(|([x, y], _)| [y, x]).collect())
}

/// At a generation that is a power of two, Fredkin's rule has put a copy of the start that far up, left, right and
/// down. The first cell left in reading order always belongs to the upper copy.
fn are_four_copies(mut cells: BTreeSet<[i64; 2]>, generation: u64) -> bool {
    let Some(far) = i32::try_from(generation).ok().filter(|_| generation.is_power_of_two()).map(i64::from) else {
        return false;
    };
    let mut upper = Vec::new();
    while let Some([y, x]) = cells.pop_first() {
        if ![[y + far, x - far], [y + far, x + far], [y + 2 * far, x]].iter().all(|cell| cells.remove(cell)) {
            return false;
        }
        upper.push([y, x]);
    }
    let [height, width] = [0, 1].map(|axis| {
        let along = || upper.iter().map(|cell| cell[axis]);
        along().max().unwrap_or(0) - along().min().unwrap_or(0) + 1
    });
    // Otherwise the copies are mingled.
    width.min(height) <= far && width.max(height) <= 2 * far
}
