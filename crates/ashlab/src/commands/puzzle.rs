//! `ashlab puzzle`: lists the puzzles, opens one in the terminal, or judges an answer.

use std::io::{self, IsTerminal};

use ashlab_core::game::{Attempt, Puzzle};
use ashlab_core::{Control, json};
use serde_json::{Value, json};

use super::game_summary::numbered;
use super::parse_values::{read, whole};
use crate::play::puzzles_on_screen;
use crate::{Result, console, signals};

const TEXT_COLUMNS: usize = 80;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab puzzle                          # the course, from its first puzzle
  ashlab puzzle --list
  ashlab puzzle 12 --answer 'place 5,5'")]
pub(crate) struct Args {
    /// The puzzle's number. The first ten are a course [default: 1]
    #[arg(value_name = "N")]
    number: Option<String>,
    /// List all the puzzles
    #[arg(long, conflicts_with_all = ["number", "answer", "solution"])]
    list: bool,
    /// Judge this move, such as 'place 3,4 remove 5,6'; repeat it for a second move
    #[arg(long, value_name = "MOVE", conflicts_with = "solution")]
    answer: Vec<String>,
    /// Show one way to solve it
    #[arg(long)]
    solution: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    if args.list {
        return console::print(&list(args.json));
    }
    let puzzle = Puzzle::numbered(read("the puzzle", &args.number, whole("a puzzle's number"))?.unwrap_or(1))?;
    let has_terminal = io::stderr().is_terminal() && io::stdin().is_terminal() && io::stdout().is_terminal();
    if has_terminal && args.answer.is_empty() && !args.solution && !args.json {
        let control = Control::default();
        signals::catch(&control)?;
        let (solved, last) = puzzles_on_screen(puzzle, &control)?;
        let next = if solved.contains(&last) { last % Puzzle::all().len() + 1 } else { last };
        return console::print(&format!("solved      {}\nnext        ashlab puzzle {next}\n", solved.len()));
    }
    let moves = match args.solution {
        true => puzzle.solution()?,
        false => puzzle.read_moves(&args.answer, |position, text| position.read_move(text))?,
    };
    let attempt = puzzle.attempt(&moves)?;
    console::print(&if args.json {
        let mut all = json::puzzle(puzzle);
        all["attempt"] = json::attempt(&attempt);
        all["answers"] = if args.solution { json::puzzle_moves(&puzzle.answers(&[])?).into() } else { Value::Null };
        format!("{all}\n")
    } else {
        text(puzzle, &attempt)
    })
}

fn list(as_json: bool) -> String {
    if as_json {
        return format!("{}\n", json!({ "puzzles": Puzzle::all().iter().map(json::puzzle).collect::<Vec<_>>() }));
    }
    let row = |puzzle: &Puzzle| {
        let lesson = puzzle.lesson().map_or("", |_| puzzle.title());
        vec![puzzle.number().to_string(), puzzle.grade().to_string(), puzzle.kind().into(), lesson.into()]
    };
    let header = ["number", "grade", "goal", "lesson"].map(String::from).to_vec();
    console::table(&[header].into_iter().chain(Puzzle::all().iter().map(row)).collect::<Vec<_>>(), &[0, 1])
}

fn text(puzzle: &Puzzle, attempt: &Attempt) -> String {
    let task = format!("You are white (O). {}", puzzle.task());
    let words: String =
        puzzle.lesson().into_iter().chain([&*task]).map(|words| textwrap::fill(words, TEXT_COLUMNS) + "\n\n").collect();
    let (number, grade, title) = (puzzle.number(), puzzle.grade(), puzzle.title());
    let mut text = format!("Puzzle {number}, grade {grade}: {title}\n\n{words}{}", numbered(puzzle.start()));
    for (step, played) in json::puzzle_moves(&attempt.moves).iter().enumerate() {
        let by = if played == "pass" {
            String::new()
        } else {
            format!(", after {}'s {played}", attempt.positions[step].mover())
        };
        text += &format!("\nGeneration {}{by}:\n{}", step + 1, numbered(&attempt.positions[step + 1]));
    }
    text + &format!("\n{}\n", attempt.message)
}
