//! Puzzles: small positions in which white has a move that succeeds, whatever black and the coins do.

use std::sync::LazyLock;

use ashlab_base::{Error, Result};
use ashlab_engine::kernel::game_boards::Tokens;

use crate::coach::counted;
use crate::puzzle_course::COURSE;
use crate::puzzle_goal::{Goal, Heading, gliders};
use crate::puzzle_proof::Prover;
use crate::{Mode, Move, Position, Side, Terms};

const SOLVED_ALREADY: &str = "the puzzle is solved before the last of those moves";

/// One for each line, as [`Puzzle::line`] writes it.
static PUZZLES: LazyLock<Vec<Puzzle>> = LazyLock::new(|| {
    let puzzles = (1..).zip(include_str!("puzzles.txt").lines()).map(|(number, line)| Puzzle::parse(number, line));
    puzzles.collect::<Option<_>>().expect("a test reads the puzzles")
});

/// A position in which white is to move, and a goal.
#[derive(Clone, Debug)]
pub struct Puzzle {
    pub(crate) number: usize,
    pub(crate) grade: usize,
    pub(crate) goal: Goal,
    /// The moves of both sides. One generation follows each.
    pub(crate) moves: usize,
    /// The generations in all.
    pub(crate) generations: usize,
    pub(crate) start: Position,
}

/// How far some moves have got with a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Progress {
    /// White is to move, and can still succeed.
    Open,
    /// The goal is reached.
    Solved,
    /// It can no longer be forced.
    Failed,
}

/// What follows from white's moves, when black and the coins do their worst.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attempt {
    /// Whether they solve the puzzle.
    pub progress: Progress,
    /// The start, and each generation after it.
    pub positions: Vec<Position>,
    /// The move in each position but the last. It is a pass where the board runs by itself.
    pub moves: Vec<Move>,
    /// What happened, in words.
    pub message: String,
}

impl Attempt {
    /// The last of its positions.
    pub fn position(&self) -> &Position {
        &self.positions[self.moves.len()]
    }
}

/// The moves are those of `coexist`, in which every turn has the same budget.
pub(crate) fn puzzle_position(size: [usize; 2], budget: usize, tokens: Tokens) -> Position {
    Position::new(Terms { size, budget, ..Terms::new(Mode::Coexist) }, tokens)
}

impl Puzzle {
    /// All the puzzles: those of the course, and then the others from the easiest to the hardest.
    pub fn all() -> &'static [Self] {
        &PUZZLES
    }

    /// The puzzle with this number, from 1.
    pub fn numbered(number: usize) -> Result<&'static Self> {
        let found = PUZZLES.get(number.wrapping_sub(1));
        found.ok_or_else(|| Error::input(format!("the puzzles are numbered from 1 to {}", PUZZLES.len())))
    }

    fn parse(number: usize, line: &str) -> Option<Self> {
        let [grade, goal, budget, moves, generations, board] = line.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (rows, mut tokens): (Vec<_>, _) = (board.split('/').collect(), Tokens::default());
        for (row, text) in tokens.iter_mut().zip(&rows) {
            *row = [b'O', b'X'].map(|letter| text.bytes().rfold(0, |row, cell| row << 1 | u32::from(cell == letter)));
        }
        let start = puzzle_position([rows[0].len(), rows.len()], budget.parse().ok()?, tokens);
        let (grade, goal) = (grade.parse().ok()?, goal.parse().ok()?);
        Some(Self { number, grade, goal, moves: moves.parse().ok()?, generations: generations.parse().ok()?, start })
    }

    /// Its grade, goal, budget, moves, generations and rows.
    #[doc(hidden)]
    pub fn line(&self) -> String {
        let Self { grade, goal, moves, generations, start, .. } = self;
        let board = start.to_string().trim_end().replace('\n', "/");
        format!("{grade} {goal} {} {moves} {generations} {board}", start.terms.budget)
    }

    /// Its number, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// How hard it is, from 1 to 5.
    pub fn grade(&self) -> usize {
        self.grade
    }

    /// The position in which white makes its first move.
    pub fn start(&self) -> &Position {
        &self.start
    }

    /// "Wipe out", "Save a colony", "Turn a glider" or "Live together".
    pub fn kind(&self) -> &'static str {
        match self.goal {
            Goal::WipeOut => "Wipe out",
            Goal::Save(_) => "Save a colony",
            Goal::Turn(_) => "Turn a glider",
            Goal::LiveTogether => "Live together",
        }
    }

    /// The idea that it teaches if it is in the course, and otherwise its kind.
    pub fn title(&self) -> &'static str {
        COURSE.get(self.number - 1).map_or(self.kind(), |(title, _)| title)
    }

    /// What the course says before it.
    pub fn lesson(&self) -> Option<&'static str> {
        COURSE.get(self.number - 1).map(|(_, lesson)| *lesson)
    }

    /// What white must do, in full.
    pub fn task(&self) -> String {
        let cells = if self.start.terms.budget == 1 { "1 cell" } else { "up to 2 cells" };
        let turns = match self.moves {
            1 => format!("Change {cells}. Nobody moves after that."),
            2 => format!("Change {cells}. A generation later, black does the same."),
            _ => format!("Change {cells}. A generation later black does the same, and then you move once more."),
        };
        let generations = counted(self.generations, "generation");
        let goal = match self.goal {
            Goal::WipeOut => format!("Within {generations}, black must die out and white must not."),
            Goal::Save(tokens) => format!("After {generations}, white must have at least {tokens} tokens."),
            Goal::Turn(heading) => format!(
                "Your glider is flying {}. Within {generations}, your only glider must fly {}, with no other token \
                 within 2 cells of it.",
                gliders(&self.start).into_iter().map(Heading::words).collect::<String>(),
                heading.words()
            ),
            Goal::LiveTogether => format!(
                "Within {generations}, the board must be still or blinking for good, with at least 3 tokens of each colour."
            ),
        };
        format!("{turns} {goal}")
    }

    pub(crate) fn prover(&self) -> Prover {
        let (goal, moves, generations) = (self.goal, self.moves, self.generations);
        Prover { goal, moves, generations, boards: self.start.terms.game_boards() }
    }

    /// Every next move that succeeds, after white's `earlier` moves.
    pub fn answers(&self, earlier: &[Move]) -> Result<Vec<Move>> {
        let attempt = self.attempt(earlier)?;
        let is_open = attempt.progress == Progress::Open;
        Ok(if is_open { self.prover().answers(attempt.position()).collect() } else { Vec::new() })
    }

    /// Turns each of white's `given` moves into a move, in the position that those before it lead to.
    #[doc(hidden)]
    pub fn read_moves<T>(&self, given: &[T], read: impl Fn(&Position, &T) -> Result<Move>) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        for one in given {
            match self.attempt(&moves)? {
                attempt if attempt.progress == Progress::Open => moves.push(read(attempt.position(), one)?),
                attempt if attempt.progress == Progress::Failed => break,
                _ => return Err(Error::input(SOLVED_ALREADY)),
            }
        }
        Ok(moves)
    }

    /// White's moves in one of the ways to reach the goal.
    pub fn solution(&self) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        while let Some(&answer) = self.answers(&moves)?.first() {
            moves.push(answer);
        }
        Ok(moves)
    }

    /// Plays white's moves, which may be none yet. Any move that succeeds is accepted.
    pub fn attempt(&self, white_moves: &[Move]) -> Result<Attempt> {
        let (prover, mut white_moves) = (self.prover(), white_moves.iter());
        let (mut now, mut positions, mut moves) = (self.start, vec![self.start], Vec::new());
        let progress = loop {
            let played = match (prover.verdict(&now), prover.mover(&now)) {
                (Some(is_met), _) => break if is_met { Progress::Solved } else { Progress::Failed },
                (_, Some(Side::White)) if now.moves_made > 0 && !prover.is_won(&now) => break Progress::Failed,
                (_, Some(Side::White)) => match white_moves.next() {
                    Some(played) => now.check(played).map(|()| played.sorted())?,
                    None => break Progress::Open,
                },
                (_, Some(Side::Black)) => prover.best_reply(&now),
                (_, None) => Move::default(),
            };
            now = prover.outcomes(&now, &played).min_by_key(|next| prover.is_won(next)).unwrap_or(now);
            positions.push(now);
            moves.push(played);
        };
        if white_moves.len() > 0 && progress == Progress::Solved {
            return Err(Error::input(SOLVED_ALREADY));
        }
        let mut attempt = Attempt { progress, positions, moves, message: String::new() };
        attempt.message = self.message(&attempt);
        Ok(attempt)
    }

    fn message(&self, attempt: &Attempt) -> String {
        let (Attempt { progress, positions, moves, .. }, end) = (attempt, attempt.position());
        let reply = moves.get(1).filter(|_| self.moves > 1);
        let reply = reply.map(|reply| format!("Black's best reply is to {}. ", reply.words(Mode::Duel)));
        let (reply, [white, black], prover) = (reply.unwrap_or_default(), end.populations(), self.prover());
        let tokens = |count: u32| counted(count as usize, "token");
        let failure = match self.goal {
            _ if *progress == Progress::Solved => {
                return format!("{}Solved!", if self.moves == 2 { &reply } else { "" });
            }
            _ if *progress == Progress::Open => return format!("{reply}Your move."),
            _ if white == 0 => "White dies out.".into(),
            _ if prover.verdict(end).is_none() => "No second move is sure to succeed from there.".into(),
            Goal::WipeOut => format!("Black still has {}.", tokens(black)),
            Goal::Save(least) => format!("White has only {}, and needs {least}.", tokens(white)),
            Goal::Turn(heading) => format!("No lone glider flies {}.", heading.words()),
            Goal::LiveTogether if black == 0 => "Black dies out.".into(),
            Goal::LiveTogether => "The board has not settled with both colours in time.".into(),
        };
        let is_unlucky = self.moves == 1 && prover.is_won_with_luck(&positions[0], &moves[0]);
        format!("{reply}{failure}{}", if is_unlucky { " That move works only if a coin falls your way." } else { "" })
    }
}
