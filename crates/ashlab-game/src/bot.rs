//! The built-in bots, from random play to alpha-beta search. A bot sees only the position, never the game's seed.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use ashlab_base::{Control, Error, Purpose, Result, Sequence, parse_count, quoted};
use ashlab_engine::kernel::game_boards::Change;

use crate::candidate_moves::{Breadth, Candidates};
use crate::evaluation::{Evaluator, Weights};
use crate::moves::Move;
use crate::rules_and_position::{Cell, Position, cells_of};
use crate::search::{Limit, Search};
use crate::settings::{Mode, number_in, one_of};

const DEFAULT_MOVE_TIME: Duration = Duration::from_millis(100);
const MAX_MILLISECONDS: usize = 600_000;

/// The share of its time that `hard` searches for. The rest allows for scheduling delays.
const TIME_USED: f32 = 0.94;

const EASY_TRIALS: usize = 12;

const MEDIUM: Breadth = Breadth { beam: 12, singles: 12, kept: 1 };

/// How well a bot plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// Always passes. It is a baseline for comparisons.
    Pass,
    /// Only builds blocks, away from other tokens. It is also a baseline.
    Blocks,
    /// Makes any legal move.
    Random,
    /// Makes the best of a few random moves.
    Easy,
    /// Makes the move that would do best if nobody moved again.
    Medium,
    /// Searches the replies.
    Hard,
}

/// A level, and for `hard` perhaps a time or a number of positions for each move, as in `hard:25ms` or `hard:1e6`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bot {
    level: Level,
    time: Option<Duration>,
    positions: Option<u64>,
    /// Overrides the level's evaluation weights.
    weights: Option<Weights>,
}

impl FromStr for Bot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        use Level::{Blocks, Easy, Hard, Medium, Pass, Random};
        let (name, limit) = text.split_once(':').map_or((text, None), |(name, limit)| (name, Some(limit)));
        let bot = Self::new(one_of("bot", &[Random, Easy, Medium, Hard, Pass, Blocks], name)?);
        match limit.map(|limit| (limit, limit.strip_suffix("ms"))) {
            None => Ok(bot),
            Some(_) if bot.level != Hard => Err(Error::input(format!("{name} does not search, so it takes no limit"))),
            Some((_, Some(time))) => {
                let milliseconds = number_in(1..=MAX_MILLISECONDS, "a move's milliseconds", time)?;
                Ok(bot.or_time(Duration::from_millis(milliseconds as u64)))
            }
            Some((count, None)) => match parse_count(count).map(u64::try_from) {
                Ok(Ok(positions @ 1000..)) => Ok(bot.or_positions(positions)),
                _ => Err(Error::input(format!("{} is not a time, or 1,000 positions or more", quoted(count)))
                    .help("such as hard:25ms or hard:1e6")),
            },
        }
    }
}

impl fmt::Display for Bot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.level, self.positions, self.time) {
            (Level::Hard, Some(positions), _) => write!(f, "hard:{positions}"),
            (Level::Hard, _, Some(time)) => write!(f, "hard:{}ms", time.as_millis()),
            (level, ..) => level.fmt(f),
        }
    }
}

impl Bot {
    /// Unless it is given a limit, `hard` takes 100 ms.
    pub fn new(level: Level) -> Self {
        Self { level, time: None, positions: None, weights: None }
    }

    /// With this time for a move, unless it has a limit already.
    #[must_use]
    pub fn or_time(self, time: Duration) -> Self {
        Self { time: self.time.or(self.positions.is_none().then_some(time)), ..self }
    }

    /// With about this many positions for a move, unless it has a limit already. It then plays alike on any machine.
    #[must_use]
    pub fn or_positions(self, positions: u64) -> Self {
        Self { positions: self.positions.or(self.time.is_none().then_some(positions)), ..self }
    }

    #[doc(hidden)]
    pub fn with_weights(self, weights: Weights) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Caps the time for a move, whatever its own limit.
    pub(crate) fn with_max_time(self, time: Duration) -> Self {
        Self { time: Some(self.time.map_or(time, |own| own.min(time))), ..self }
    }

    /// Returns a legal move. `seed` is for the bot's own random choices, and should differ from the game's.
    pub fn choose(&self, position: &Position, seed: u64, control: &Control) -> Move {
        self.choose_counting(position, seed, control).0
    }

    /// Also returns the number of positions evaluated.
    #[doc(hidden)]
    pub fn choose_counting(&self, position: &Position, seed: u64, control: &Control) -> (Move, u64) {
        let deadline = self.or_time(DEFAULT_MOVE_TIME).time.map(|time| control.now() + time.mul_f32(TIME_USED));
        let default = if self.level == Level::Hard { Weights::tuned(position.terms.mode) } else { Weights::GREEDY };
        let mut evaluator = Evaluator::new(&position.terms, self.weights.unwrap_or(default));
        let mut draws = Sequence::new(seed, Purpose::BOT, position.moves_made as u64);
        let mut best_of = |count: usize, draw: fn(&Position, &mut Sequence) -> Move| {
            let trials: Vec<_> = (0..count).map(|_| draw(position, &mut draws)).collect();
            let mut values = Vec::new();
            evaluator.evaluate(position, &trials, |_, more| values.extend_from_slice(more));
            trials.into_iter().zip(values).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default().0
        };
        let chosen = match self.level {
            _ if position.terms.mode == Mode::Watch || position.outcome().is_some() => Move::default(),
            Level::Pass => Move::default(),
            Level::Blocks => block_move(position),
            level if position.is_placing() => best_of(10usize.pow(level as u32 - Level::Random as u32), random_cluster),
            Level::Random => random_move(position, &mut draws),
            Level::Easy => best_of(EASY_TRIALS, random_move),
            Level::Medium => Candidates::default().find(&mut evaluator, position, MEDIUM)[0].played,
            Level::Hard => {
                let limit = Limit { deadline, positions: self.positions };
                Search::new(&mut evaluator, limit, control).best(position).played
            }
        };
        (chosen.sorted(), evaluator.positions)
    }
}

fn cells_where(position: &Position, row: impl Fn([u32; 2]) -> u32) -> Vec<[usize; 2]> {
    let [width, height] = position.terms.size;
    cells_of(position.tokens[..height].iter().map(|&words| row(words) & !0 >> (32 - width))).collect()
}

/// Extends `base` by changing up to `count` of `cells`, chosen at random.
fn extended(base: Move, position: &Position, mut cells: Vec<[usize; 2]>, count: usize, draws: &mut Sequence) -> Move {
    (0..count.min(cells.len())).fold(base, |longer, _| {
        let cell = cells.swap_remove(draws.below(cells.len()));
        longer.with(Change::new(cell, position.cell(cell) == Cell::Empty))
    })
}

fn random_move(position: &Position, draws: &mut Sequence) -> Move {
    let (colour, pass) = (position.mover() as usize, Move::default());
    if !position.has_golad_moves() {
        return extended(pass, position, cells_where(position, |row| !row[1 - colour]), position.allowance(), draws);
    }
    let own = cells_where(position, |row| row[colour]);
    let empty = cells_where(position, |[white, black]| !(white | black));
    match draws.below(3) {
        0 => pass,
        1 if own.len() > 1 && !empty.is_empty() => {
            extended(extended(pass, position, empty, 1, draws), position, own, 2, draws)
        }
        _ => extended(pass, position, cells_where(position, |[white, black]| white | black), 1, draws),
    }
}

/// A move for the placing phase. Its tokens must be near each other to survive.
fn random_cluster(position: &Position, draws: &mut Sequence) -> Move {
    let corner = position.terms.size.map(|side| draws.below(side - 2));
    let window = (0..9).map(|cell| [corner[0] + cell % 3, corner[1] + cell / 3]);
    let empty = window.filter(|&cell| position.cell(cell) == Cell::Empty).collect();
    extended(Move::default(), position, empty, position.allowance(), draws)
}

/// Adds to the 2×2 block that lacks the fewest tokens, among those with an empty border.
fn block_move(position: &Position) -> Move {
    let ([width, height], own) = (position.terms.size, Cell::Token(position.mover()));
    let lacking = |[left, top]: [usize; 2]| {
        let mut lacking = Vec::new();
        for cell @ [x, y] in (0..16).map(|cell| [(left + cell % 4).wrapping_sub(1), (top + cell / 4).wrapping_sub(1)]) {
            match (position.cell(cell), (left..left + 2).contains(&x) && (top..top + 2).contains(&y)) {
                (Cell::Empty, true) => lacking.push(cell),
                (Cell::Empty, false) => {}
                (token, true) if token == own => {}
                _ => return None,
            }
        }
        (!lacking.is_empty()).then_some(lacking)
    };
    let corners = (0..height - 1).flat_map(|top| (0..width - 1).map(move |left| [left, top]));
    let cells = corners.filter_map(lacking).min_by_key(Vec::len).filter(|_| !position.has_golad_moves());
    cells.into_iter().flatten().take(position.allowance()).map(|cell| Change::new(cell, true)).collect()
}
