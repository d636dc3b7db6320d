//! The settings of a game: the mode, the board and the limits.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use ashlab_base::{Error, Result, parse_count, quoted};
use ashlab_engine::kernel::game_boards::{GameBoards, MAX_SIDE};
use fearless_simd::Level;

const MIN_SIDE: usize = 4;
pub(crate) const MAX_BUDGET: usize = 8;
const MAX_GENERATIONS: usize = 10;
const MAX_TURNS: usize = 5000;

/// The cells of the default board.
pub(crate) const DEFAULT_CELLS: usize = 18 * 16;

/// While the players place the start, each may place this many tokens in a move: enough for a glider.
pub(crate) const PLACED_AT_ONCE: usize = 5;

/// A player's colour. White moves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    /// State 1, and player 0 in the protocol.
    White,
    /// State 2, and player 1 in the protocol.
    Black,
}

impl Side {
    /// White, then black: the order of every pair of values in this crate.
    pub const BOTH: [Self; 2] = [Self::White, Self::Black];

    /// The opponent.
    #[must_use]
    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

impl FromStr for Side {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        one_of("colour", &Self::BOTH, text)
    }
}

/// A variant of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// p2life with no moves.
    Watch,
    /// p2life, in which each player tries to have the more tokens.
    Duel,
    /// p2life, in which both players score the smaller population after each move.
    Coexist,
    /// The Game of Life and Death.
    Golad,
}

#[doc(hidden)]
impl Mode {
    pub fn all() -> &'static [Self] {
        &[Self::Duel, Self::Coexist, Self::Golad, Self::Watch]
    }
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        one_of("game", Self::all(), text)
    }
}

pub(crate) fn one_of<T: Copy + fmt::Display>(what: &str, choices: &[T], text: &str) -> Result<T> {
    choices.iter().copied().find(|choice| choice.to_string().eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(T::to_string).collect();
        Error::input(format!("there is no {what} called {}", quoted(text)))
            .help(format!("the choices are {}", names.join(", ")))
    })
}

pub(crate) fn number_in(range: RangeInclusive<usize>, what: &str, text: &str) -> Result<usize> {
    let number = parse_count(text).ok().and_then(|count| count.try_into().ok());
    number.filter(|number| range.contains(number)).ok_or_else(|| {
        Error::input(format!("{what} must be from {} to {}, not {}", range.start(), range.end(), quoted(text)))
    })
}

/// The settings of a game. Options, records and the protocol all give them by the same names.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_game as game}; }
/// use ashlab_core::game::{Mode, Terms};
///
/// let mut terms = Terms::new(Mode::Duel);
/// terms.set("grid", "torus:24x24")?;
/// assert_eq!(terms.size(), [24, 24]);
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    pub(crate) mode: Mode,
    pub(crate) size: [usize; 2],
    pub(crate) wraps: bool,
    #[doc(hidden)]
    pub budget: usize,
    #[doc(hidden)]
    pub generations: usize,
    pub(crate) turns: usize,
    /// For each side, the turns in which it may change one more cell.
    pub(crate) handicap: [usize; 2],
    /// The tokens that each side places before the first generation.
    pub(crate) placed: usize,
}

impl Terms {
    /// The default settings of a mode.
    pub fn new(mode: Mode) -> Self {
        let (budget, turns) = match mode {
            Mode::Watch => (0, 500),
            Mode::Duel | Mode::Coexist => (2, 25),
            Mode::Golad => (3, 100),
        };
        Self { mode, size: [18, 16], wraps: false, budget, generations: 1, turns, handicap: [0; 2], placed: 0 }
    }

    /// A short game, in which more happens in each turn.
    #[must_use]
    pub fn quick(self) -> Self {
        match self.mode {
            Mode::Duel | Mode::Coexist => Self { budget: 2, generations: 3, turns: 8, ..self },
            Mode::Watch | Mode::Golad => Self { generations: 3, turns: self.turns / 4, ..self },
        }
    }

    /// Changes `grid`, `budget`, `generations`, `turns`, `handicap` or `placed`.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        match name {
            "budget" | "handicap" if !self.has_budget() => {
                return Err(Error::input(format!("{} has no {name}; duel and coexist do", self.mode)));
            }
            "grid" => self.set_grid(value)?,
            "budget" => self.budget = number_in(1..=MAX_BUDGET, "the budget", value)?,
            "generations" => self.generations = number_in(1..=MAX_GENERATIONS, "the generations in a turn", value)?,
            "turns" => self.turns = number_in(1..=MAX_TURNS, "the turns", value)?,
            "placed" => self.placed = number_in(1..=MAX_SIDE * MAX_SIDE / 2, "the tokens to place", value)?,
            "handicap" => {
                let (side, turns) = value.split_once(':').ok_or_else(|| {
                    Error::input("a handicap is a colour and a number of turns").help("such as black:5")
                })?;
                self.handicap = [0; 2];
                self.handicap[side.parse::<Side>()? as usize] = number_in(0..=MAX_TURNS, "a handicap's turns", turns)?;
            }
            _ => return Err(Error::input(format!("a game has no setting called {}", quoted(name)))),
        }
        Ok(())
    }

    fn set_grid(&mut self, text: &str) -> Result<()> {
        let text = text.trim().to_ascii_lowercase();
        let (edges, size) = text.split_once(':').unwrap_or(("box", &text));
        let (width, height) = size.split_once('x').filter(|_| ["box", "torus"].contains(&edges)).ok_or_else(|| {
            Error::input(format!("a game cannot be played on {}", quoted(&text)))
                .help("its grid is box:WxH, with dead edges, or torus:WxH")
        })?;
        let side = |side| number_in(MIN_SIDE..=MAX_SIDE, "each side of a game's board", side);
        self.size = [side(width)?, side(height)?];
        self.wraps = edges == "torus";
        Ok(())
    }

    /// Each name and value that [`set`](Self::set) needs to make these terms.
    #[doc(hidden)]
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        let [width, height] = self.size;
        let handicap = Side::BOTH.into_iter().zip(self.handicap).find(|(_, turns)| *turns > 0);
        let settings = [
            ("grid", Some(format!("{}:{width}x{height}", if self.wraps { "torus" } else { "box" }))),
            ("budget", self.has_budget().then(|| self.budget.to_string())),
            ("generations", Some(self.generations.to_string())),
            ("turns", Some(self.turns.to_string())),
            ("handicap", handicap.map(|(side, turns)| format!("{side}:{turns}"))),
            ("placed", (self.placed > 0).then(|| self.placed.to_string())),
        ];
        settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// The variant of the game.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The board's width and height.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The most turns that each side has.
    pub fn turns(&self) -> usize {
        self.turns
    }

    fn has_budget(&self) -> bool {
        matches!(self.mode, Mode::Duel | Mode::Coexist)
    }

    pub(crate) fn placing_moves(&self) -> usize {
        2 * self.placed.div_ceil(PLACED_AT_ONCE)
    }

    /// The moves of both sides in a game that goes to its limit.
    pub(crate) fn max_moves(&self) -> usize {
        self.placing_moves()
            + match self.mode {
                Mode::Watch => self.turns,
                Mode::Duel if self.budget > 1 => 2 * self.turns + 1,
                _ => 2 * self.turns,
            }
    }

    /// The cells that may change in the move that follows `moves_made`.
    ///
    /// Moving first and moving last are both large advantages, so in a duel white does both, with half a budget each.
    pub(crate) fn allowance(&self, moves_made: usize) -> usize {
        let Some(played) = moves_made.checked_sub(self.placing_moves()) else {
            return (self.placed - moves_made / 2 * PLACED_AT_ONCE).min(PLACED_AT_ONCE);
        };
        let base = match self.mode {
            Mode::Duel if played == 0 => self.budget.div_ceil(2),
            Mode::Duel if played == 2 * self.turns => self.budget / 2,
            _ => self.budget,
        };
        base + usize::from(played / 2 < self.handicap[played % 2].min(self.turns))
    }

    pub(crate) fn game_boards(&self) -> GameBoards {
        GameBoards { size: self.size, wraps: self.wraps, is_immigration: self.mode == Mode::Golad, level: Level::new() }
    }
}
