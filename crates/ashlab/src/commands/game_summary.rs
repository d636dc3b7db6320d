//! A game's settings and result, as text and as JSON, for the commands that print them.

use ashlab_core::game::{Game, Mode, Outcome, Position, Terms};
use ashlab_core::json::OrderedMap;
use serde::Serialize;

pub(super) fn settings_text(terms: &Terms) -> String {
    terms.settings().iter().fold(terms.mode().to_string(), |words, (name, value)| format!("{words}, {name} {value}"))
}

/// The result of a game, or whose move it is.
pub(crate) fn result_text(game: &Game) -> String {
    let (position, [white, black]) = (game.position(), game.position().populations());
    match (game.outcome(), game.forfeit()) {
        (None, _) => format!("unfinished, with {} to move in turn {}", position.mover(), position.turn()),
        (Some(outcome), Some(why)) => format!("{outcome} by forfeit: {why}"),
        (Some(outcome), _) if white.max(black) == 0 => format!("{outcome}: both have died out"),
        (Some(outcome), _) if white.min(black) == 0 => {
            format!("{outcome}: {} has died out", if white == 0 { "white" } else { "black" })
        }
        (Some(outcome), _) => format!("{outcome} at the turn limit, with {white} white tokens and {black} black"),
    }
}

pub(super) fn summary(game: &Game) -> String {
    let ([white, black], terms) = (game.names(), game.position().terms());
    let names = format!("white (O)   {white}\nblack (X)   {black}\n");
    let players = if terms.mode() == Mode::Watch { "" } else { &names };
    let (terms, result) = (settings_text(terms), result_text(game));
    let (seed, moves) = (game.seed(), game.moves().len());
    format!("game        {terms}\n{players}seed        {seed}\nmoves       {moves}\nresult      {result}\n")
}

#[derive(Serialize)]
pub(super) struct GameJson<'a> {
    game: String,
    players: &'a [String; 2],
    seed: u64,
    moves: usize,
    generation: usize,
    finished: bool,
    winner: Option<String>,
    score: Option<u32>,
    forfeit: Option<&'a str>,
    states: OrderedMap<u32>,
    populations: Vec<[u32; 2]>,
    board: Vec<String>,
}

impl<'a> GameJson<'a> {
    pub(super) fn new(game: &'a Game) -> Self {
        let (position, outcome) = (game.position(), game.outcome());
        Self {
            game: position.terms().mode().to_string(),
            players: game.names(),
            seed: game.seed(),
            moves: game.moves().len(),
            generation: position.generation(),
            finished: outcome.is_some(),
            winner: if let Some(Outcome::Won(side)) = outcome { Some(side.to_string()) } else { None },
            score: if let Some(Outcome::Shared(score)) = outcome { Some(score) } else { None },
            forfeit: game.forfeit(),
            states: ["white", "black"].into_iter().zip(position.populations()).collect(),
            populations: game.positions().iter().map(Position::populations).collect(),
            board: position.to_string().lines().map(String::from).collect(),
        }
    }
}

/// The rows of a board, with the last digit of each column's and row's number.
pub(super) fn numbered(position: &Position) -> String {
    let columns: String = (0..position.terms().size()[0]).map(|x| format!(" {}", x % 10)).collect();
    let row =
        |(y, row): (usize, &str)| format!("{y:>2}{}\n", row.chars().flat_map(|cell| [' ', cell]).collect::<String>());
    format!("  {columns}\n{}", position.to_string().lines().enumerate().map(row).collect::<String>())
}
