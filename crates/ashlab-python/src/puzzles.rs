//! The puzzles, as `ashlab/_puzzles.py` calls them.

use ashlab_core::game::{Move, Puzzle};
use ashlab_core::json;
use pyo3::prelude::*;

use crate::errors_and_interrupts::Result;
use crate::game::Position;

fn read(number: usize, moves: &[String]) -> Result<(&'static Puzzle, Vec<Move>)> {
    let puzzle = Puzzle::numbered(number)?;
    Ok((puzzle, puzzle.read_moves(moves, |position, text| position.read_move(text))?))
}

#[pyfunction]
pub(crate) fn puzzles() -> Vec<(String, Position)> {
    Puzzle::all().iter().map(|puzzle| (json::puzzle(puzzle).to_string(), Position(*puzzle.start()))).collect()
}

#[pyfunction]
pub(crate) fn puzzle_attempt(number: usize, moves: Vec<String>) -> Result<(String, Vec<Position>)> {
    let (puzzle, moves) = read(number, &moves)?;
    let attempt = puzzle.attempt(&moves)?;
    Ok((json::attempt(&attempt).to_string(), attempt.positions.into_iter().map(Position).collect()))
}

#[pyfunction]
pub(crate) fn puzzle_answers(number: usize, moves: Vec<String>) -> Result<Vec<String>> {
    let (puzzle, moves) = read(number, &moves)?;
    Ok(json::puzzle_moves(&puzzle.answers(&moves)?))
}
