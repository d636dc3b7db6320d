//! Every exercise accepts a right answer, and gives a hint for a wrong one.

use std::collections::{BTreeMap, BTreeSet};

use ashlab_base::Control;
use ashlab_format::Pattern;

use super::attempt::{Attempt, Feedback};
use super::board::{after, frames};
use super::judge::Action::{self, Check, Choose, Pick};
use super::judge::Outcome::{Partial, Right, Wrong};
use super::judge::Verdict;
use super::{Course, Goal, Step};

/// A learner at one board of a step.
struct Learner {
    lesson: &'static str,
    step: usize,
    board: usize,
    finished_boards: Vec<usize>,
    now: Pattern,
}

/// The lesson and the step are from 1, as in the book.
fn at(lesson: usize, step: usize, board: usize) -> Learner {
    let now = super::tests::step(lesson, step).boards[board].pattern.clone();
    let lesson = &Course::shared().unwrap().lessons[lesson - 1].id;
    Learner { lesson, step: step - 1, board, finished_boards: Vec::new(), now }
}

impl Learner {
    fn run(self, generations: u64) -> Self {
        Self { now: after(&self.now, generations).unwrap(), ..self }
    }

    fn draw(self, state: u8, cells: &[[i64; 2]]) -> Self {
        Self { now: self.now.with_cells(cells.iter().map(|&cell| (cell, state))).unwrap(), ..self }
    }

    fn erase_all(self) -> Self {
        let cells: Vec<_> = self.now.cells().unwrap().into_iter().map(|(cell, _)| cell).collect();
        self.draw(0, &cells)
    }

    fn feedback(&self, action: Action) -> crate::Result<Feedback> {
        let (lesson, finished_boards) = (self.lesson.into(), self.finished_boards.clone());
        Attempt { lesson, step: self.step, board: self.board, action, finished_boards }
            .feedback(&self.now, &Control::default())
    }

    fn verdict(&self, action: Action) -> Verdict {
        self.feedback(action).unwrap().verdict.unwrap()
    }

    #[track_caller]
    fn passes(&self, action: Action) {
        let verdict = self.verdict(action);
        assert_eq!(verdict.outcome, Right, "{} {}: {verdict:?}", self.lesson, self.step + 1);
    }

    #[track_caller]
    fn is_told(&self, action: Action, words: &str) {
        let verdict = self.verdict(action);
        assert!(verdict.outcome == Wrong && verdict.message.contains(words), "{}: {verdict:?}", self.lesson);
    }
}

fn steps() -> impl Iterator<Item = (usize, usize, &'static Step)> {
    let lessons = (1..).zip(&Course::shared().unwrap().lessons);
    lessons.flat_map(|(number, lesson)| (1..).zip(&lesson.steps).map(move |(place, step)| (number, place, step)))
}

#[test]
fn every_exercise_has_a_right_and_a_wrong_answer() {
    let mut tested_below = Vec::new();
    for (lesson, number, step) in steps() {
        let task = step.task.as_ref().unwrap();
        for board in 0..step.boards.len() {
            let others = (0..step.boards.len()).filter(|other| *other != board && task.is_for_each_board);
            let start = || Learner { finished_boards: others.clone().collect(), ..at(lesson, number, board) };
            match task.goal {
                Goal::Choose { ref options, answer } => {
                    start().passes(Choose(answer));
                    let others = (0..=options.len()).filter(|option| *option != answer);
                    others.for_each(|option| start().is_told(Choose(option), &task.hint));
                }
                Goal::Reach { generation } => {
                    start().run(generation).passes(Check);
                    start().run(generation - 1).is_told(Check, "Keep going");
                    start().run(generation).erase_all().is_told(Check, "**Reset**");
                }
                Goal::Find { generation } => {
                    start().run(generation).passes(Check);
                    start().is_told(Check, "still the start");
                    start().run(generation - 1).is_told(Check, &task.hint);
                    start().run(2 * generation).is_told(Check, "gone past");
                    start().draw(1, &[[40, 0], [41, 0], [42, 0]]).run(generation).is_told(Check, "Your drawing");
                }
                _ => tested_below.push(format!("{lesson}.{number}")),
            }
        }
    }
    tested_below.dedup();
    assert_eq!(tested_below.join(" "), "2.1 3.1 3.3 4.1 9.1 9.3 10.2 12.1");
}

#[test]
fn a_spoilt_pattern_earns_no_praise() {
    at(1, 1, 0).erase_all().run(9).is_told(Check, "Your drawing");
    at(6, 2, 0).draw(0, &[[31, 17]]).run(120).is_told(Check, "Your drawing");
    // A lone cell dies at once, and leaves the traffic light as it should be.
    at(1, 1, 0).draw(1, &[[20, 20]]).run(9).passes(Check);
}

#[test]
fn an_exercise_for_each_board_needs_them_all() {
    for (lesson, generation, action) in [(2, 0, Pick([1, 1])), (8, 200, Check), (11, 150, Check), (12, 0, Pick([1, 1]))]
    {
        let boards = &super::tests::step(lesson, 1).boards;
        for board in 0..boards.len() {
            let learner = Learner { finished_boards: (0..=board).collect(), ..at(lesson, 1, board).run(generation) };
            let Some(next) = boards.get(board + 1) else {
                learner.passes(action);
                continue;
            };
            let verdict = learner.verdict(action);
            assert!(verdict.outcome == Partial && verdict.message.contains(&next.label), "{verdict:?}");
        }
    }
}

#[test]
fn a_picked_cell_must_be_of_the_kind_that_was_asked_for() {
    for lesson in [2, 12] {
        at(lesson, 1, 0).is_told(Pick([0, 0]), "very middle");
        at(lesson, 1, 0).run(1).is_told(Pick([1, 1]), "moved on");
    }
    at(3, 1, 0).passes(Pick([0, -1]));
    at(3, 1, 0).is_told(Pick([0, 0]), "is alive");
    at(3, 1, 0).is_told(Pick([-1, -1]), "has 1 live neighbour.");
    at(3, 1, 0).draw(1, &[[3, 0]]).is_told(Pick([2, 0]), "Your drawing");

    at(4, 1, 0).passes(Pick([0, 0]));
    at(4, 1, 0).passes(Pick([1, 1]));
    at(4, 1, 0).is_told(Pick([1, 0]), "will stay");
    at(4, 1, 0).is_told(Pick([5, 5]), "will stay");

    at(9, 3, 0).run(1).passes(Pick([2, 2]));
    at(9, 3, 0).is_told(Pick([2, 2]), "At generation 1");
    at(9, 3, 0).is_told(Pick([2, 0]), "is alive");

    let (body, _) = at(10, 2, 1).now.cells().unwrap()[0];
    at(10, 2, 1).passes(Pick(body));
    at(10, 2, 1).is_told(Pick([-20, 0]), "is empty");
    at(10, 2, 0).is_told(Pick([0, 0]), "Choose **Bosco**");
}

#[test]
fn a_still_life_is_checked_cell_by_cell() {
    let drawn = |cells: &[[i64; 2]]| at(3, 3, 0).draw(1, cells);
    drawn(&[[0, 0], [1, 0], [0, 1], [2, 1], [1, 2]]).passes(Check);
    at(3, 3, 0).is_told(Check, "empty");
    drawn(&[[0, 0], [1, 0], [0, 1], [1, 1]]).is_told(Check, "only 4 cells");
    drawn(&[[0, 0], [1, 0], [2, 0], [3, 0], [4, 0]]).is_told(Check, "loneliness");
    drawn(&[[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [2, 1]]).is_told(Check, "crowding");
    let corner = drawn(&[[0, 0], [1, 0], [0, 1]]);
    corner.is_told(Check, "will be born");
    assert_eq!(corner.verdict(Check).cell, Some([1, 1]));
    let Goal::StillLife { example, .. } = &super::tests::step(3, 3).task.as_ref().unwrap().goal else { panic!() };
    Learner { now: Pattern::clone(example), ..at(3, 3, 0) }.passes(Check);
}

#[test]
fn the_copies_must_be_of_the_learners_own_drawing() {
    let drawn = |cell| at(9, 1, 0).draw(1, &[cell]);
    drawn([2, 1]).run(8).passes(Check);
    drawn([2, 1]).is_told(Check, "press **Step**");
    (1..8).chain(9..16).for_each(|generation| drawn([2, 1]).run(generation).is_told(Check, "not four"));
    drawn([12, 10]).run(8).is_told(Check, "not four");
    drawn([12, 10]).run(16).passes(Check);
    at(9, 1, 0).run(8).is_told(Check, "lesson's letter");
    at(9, 1, 0).erase_all().run(8).is_told(Check, "empty");
}

#[test]
fn each_change_in_a_model_is_explained_in_a_sentence() {
    for (lesson, number, step) in steps() {
        for board in 0..step.boards.len() {
            let start = at(lesson, number, board);
            let Some(grid) = start.now.grid().room().filter(|_| start.now.rule().model_text().is_some()) else {
                continue;
            };
            let cells = (grid.top..grid.bottom).flat_map(|y| (grid.left..grid.right).map(move |x| [x, y]));
            let mut seen = BTreeSet::new();
            for pair in frames(&start.now, &Vec::from_iter(0..16)).unwrap().windows(2) {
                let [now, next] = [0, 1].map(|at| BTreeMap::from_iter(pair[at].cells().unwrap()));
                for cell in cells.clone().filter(|cell| seen.insert([now.get(cell).copied(), next.get(cell).copied()]))
                {
                    let learner = Learner { now: pair[0].clone(), ..at(lesson, number, board) };
                    let why = learner.feedback(Pick(cell)).unwrap().why;
                    assert!(why.len() == 2 && !why.concat().contains(['_', '(', '>']), "{why:?}");
                }
            }
            assert!(seen.len() >= 3, "{}", step.heading);
        }
    }
}

#[test]
fn an_attempt_that_fits_no_exercise_gets_no_verdict() {
    assert!(at(1, 1, 0).feedback(Pick([0, 0])).unwrap().verdict.is_none());
    assert!(at(1, 3, 0).feedback(Check).unwrap().verdict.is_none());
    assert!(Learner { board: 1, ..at(1, 1, 0) }.feedback(Check).is_err());
    assert!(Learner { step: 9, ..at(1, 1, 0) }.feedback(Check).is_err());
    assert!(at(1, 1, 0).feedback(Pick([i64::MAX, 0])).is_err());
}
