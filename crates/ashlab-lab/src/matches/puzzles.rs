//! The puzzles, as a page sees them. The page keeps the moves so far, and sends them all with each request.

use ashlab_game::{Move, Progress, Puzzle};
use serde::Serialize;

use super::match_state::move_of;
use super::messages::{Answer, Change, changes};
use super::view::{Preview, board};
use crate::Result;

type Cells = Vec<[usize; 2]>;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct PuzzleView {
    number: usize,
    title: &'static str,
    grade: usize,
    lesson: Option<&'static str>,
    task: String,
    size: [usize; 2],
    max_cells: usize,
    board: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct AttemptView {
    #[cfg_attr(feature = "typescript", ts(type = r#""open" | "solved" | "failed""#))]
    progress: String,
    message: String,
    /// The start, and each generation after it.
    boards: Vec<String>,
    /// The move on each board but the last.
    moves: Vec<Vec<Change>>,
    /// What the chosen cells lead to, if white is to move.
    preview: Option<Preview>,
}

pub(super) fn list() -> Answer {
    let view = |puzzle: &Puzzle| PuzzleView {
        number: puzzle.number(),
        title: puzzle.title(),
        grade: puzzle.grade(),
        lesson: puzzle.lesson(),
        task: puzzle.task(),
        size: puzzle.start().terms().size(),
        max_cells: puzzle.start().allowance(),
        board: board(puzzle.start()),
    };
    Answer::Puzzles(Puzzle::all().iter().map(view).collect())
}

fn read(number: usize, moves: &[Cells]) -> Result<(&'static Puzzle, Vec<Move>)> {
    let puzzle = Puzzle::numbered(number)?;
    Ok((puzzle, puzzle.read_moves(moves, |position, cells| move_of(position, cells))?))
}

pub(super) fn attempt(number: usize, moves: &[Cells], cells: &Cells) -> Result<Answer> {
    let (puzzle, moves) = read(number, moves)?;
    let attempt = puzzle.attempt(&moves)?;
    let chosen = (attempt.progress == Progress::Open).then(|| move_of(attempt.position(), cells)).transpose()?;
    Ok(Answer::Attempt(AttemptView {
        progress: attempt.progress.to_string(),
        boards: attempt.positions.iter().map(board).collect(),
        moves: attempt.moves.iter().map(changes).collect(),
        preview: chosen.map(|chosen| Preview::new(attempt.position(), &chosen)),
        message: attempt.message,
    }))
}

pub(super) fn solution(number: usize, moves: &[Cells]) -> Result<Answer> {
    let (puzzle, moves) = read(number, moves)?;
    Ok(Answer::Hint(changes(puzzle.answers(&moves)?.first().ok_or("no move is left to make")?)))
}
