//! The JSON of the coach's advice and of puzzles.

use ashlab_game::{Advice, Attempt, Effect, Mode, Move, Position, Puzzle};
use serde_json::{Value, json};

fn rows(position: &Position) -> Vec<String> {
    position.to_string().lines().map(String::from).collect()
}

/// Moves in a puzzle's notation, which is a duel's.
pub fn puzzle_moves(moves: &[Move]) -> Vec<String> {
    moves.iter().map(|played| played.text(Mode::Duel)).collect()
}

/// What the coach says of a move in a game of this mode.
pub fn advice(advice: &Advice, mode: Mode) -> Value {
    let effect = |Effect { played, generations, board, tokens: [white, black], gains, losses, .. }: &Effect| {
        json!({
            "move": played.text(mode),
            "generations": generations,
            "board": rows(board),
            "tokens": { "white": white, "black": black },
            "gains": gains,
            "losses": losses,
        })
    };
    json!({
        "grade": advice.grade.to_string(),
        "text": advice.sentences.join(" "),
        "effect": effect(&advice.effect),
        "reply": advice.reply.as_ref().map(effect),
        "better": advice.better.as_ref().map(effect),
    })
}

/// A puzzle, without its answers.
pub fn puzzle(puzzle: &Puzzle) -> Value {
    json!({
        "number": puzzle.number(),
        "title": puzzle.title(),
        "kind": puzzle.kind(),
        "grade": puzzle.grade(),
        "lesson": puzzle.lesson(),
        "task": puzzle.task(),
        "board": rows(puzzle.start()),
    })
}

/// What follows from white's moves in a puzzle.
pub fn attempt(attempt: &Attempt) -> Value {
    json!({
        "progress": attempt.progress.to_string(),
        "message": attempt.message,
        "moves": puzzle_moves(&attempt.moves),
        "boards": attempt.positions.iter().map(rows).collect::<Vec<_>>(),
    })
}
