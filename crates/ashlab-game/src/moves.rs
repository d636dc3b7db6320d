//! A move, and its notation in records and in the bot protocol.

use ashlab_base::{Error, Result};
use ashlab_engine::kernel::game_boards::{Change, MAX_SIDE};

use crate::settings::{MAX_BUDGET, Mode};

/// The largest budget, plus one for a handicap.
pub const MAX_CHANGES: usize = MAX_BUDGET + 1;

/// The cells that a player changes in one turn. The default changes none, and so passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Move {
    changes: [Change; MAX_CHANGES],
    length: u8,
}

impl AsRef<[Change]> for Move {
    #[inline]
    fn as_ref(&self) -> &[Change] {
        &self.changes[..self.length.into()]
    }
}

impl FromIterator<Change> for Move {
    fn from_iter<I: IntoIterator<Item = Change>>(changes: I) -> Self {
        changes.into_iter().fold(Self::default(), Self::with)
    }
}

impl Move {
    /// Each cell as x and y, with whether it gets a token or is emptied.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = ([usize; 2], bool)> {
        self.as_ref().iter().map(|change| (change.cell(), change.places()))
    }

    #[inline]
    pub(crate) fn length(&self) -> usize {
        self.length.into()
    }

    #[inline]
    pub(crate) fn touches(&self, cell: [usize; 2]) -> bool {
        self.as_ref().iter().any(|change| change.cell() == cell)
    }

    /// There must be room for one more.
    #[inline]
    pub(crate) fn with(mut self, change: Change) -> Self {
        self.changes[self.length()] = change;
        self.length += 1;
        self
    }

    /// With the tokens that are placed first, and then in reading order.
    pub(crate) fn sorted(mut self) -> Self {
        self.changes[..self.length.into()].sort_unstable();
        self
    }

    pub(crate) fn without(&self, cell: [usize; 2]) -> Self {
        self.as_ref().iter().copied().filter(|change| change.cell() != cell).collect()
    }

    /// Reads `pass`, `place X,Y ... remove X,Y ...`, `kill X,Y` or `birth X,Y X,Y X,Y`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let text = text.trim().to_ascii_lowercase();
        let unreadable = || {
            Error::input("that is not a move")
                .help("moves are like `pass`, `place 3,4 remove 5,6`, `kill 3,4` and `birth 3,4 5,6 7,8`")
        };
        let words: Vec<_> = text.split(' ').collect();
        let (mut read, mut places) = (Self::default(), None);
        let mut add = |word: &str, places: bool| {
            let cell = word.split_once(',').and_then(|(x, y)| Some([x.parse::<i32>().ok()?, y.parse().ok()?]));
            match cell.ok_or_else(unreadable)? {
                cell if cell.iter().any(|along| !(0..MAX_SIDE as i32).contains(along)) => Err(off_the_board(cell)),
                _ if read.length() == MAX_CHANGES => Err(Error::input("this move changes too many cells")),
                cell => {
                    read = read.with(Change::new(cell.map(|along| along as usize), places));
                    Ok(())
                }
            }
        };
        match words[..] {
            ["pass" | "no_moves"] => {}
            ["kill", cell] => add(cell, false)?,
            ["birth", born, first, second] => add(born, true).and(add(first, false)).and(add(second, false))?,
            [.., "place" | "remove"] => return Err(unreadable()),
            _ => {
                for word in words {
                    match word {
                        "place" | "remove" => places = Some(word == "place"),
                        cell => add(cell, places.ok_or_else(unreadable)?)?,
                    }
                }
            }
        }
        Ok(read.sorted())
    }

    /// The move as the rest of a sentence, such as "place at 3,4 and remove 5,6".
    pub(crate) fn words(&self, mode: Mode) -> String {
        let list = |wanted: bool| {
            let cells = self.cells().filter(|(_, places)| *places == wanted);
            cells.map(|([x, y], _)| format!("{x},{y}")).collect::<Vec<_>>().join(" and ")
        };
        match (list(true).as_str(), list(false).as_str(), mode) {
            ("", "", _) => "pass".into(),
            (placed, "", _) => format!("place at {placed}"),
            ("", removed, Mode::Golad) => format!("kill {removed}"),
            ("", removed, _) => format!("remove {removed}"),
            (placed, removed, Mode::Golad) => format!("give up {removed} for a birth at {placed}"),
            (placed, removed, _) => format!("place at {placed} and remove {removed}"),
        }
    }

    /// The move in the notation of records and the protocol.
    pub fn text(&self, mode: Mode) -> String {
        let list = |wanted: bool| -> String {
            self.cells().filter(|(_, places)| *places == wanted).map(|([x, y], _)| format!(" {x},{y}")).collect()
        };
        match (list(true).as_str(), list(false).as_str(), mode) {
            ("", "", _) => "pass".into(),
            (placed, "", _) => format!("place{placed}"),
            ("", removed, Mode::Golad) => format!("kill{removed}"),
            ("", removed, _) => format!("remove{removed}"),
            (placed, removed, Mode::Golad) => format!("birth{placed}{removed}"),
            (placed, removed, _) => format!("place{placed} remove{removed}"),
        }
    }
}

pub(crate) fn off_the_board([x, y]: [impl std::fmt::Display; 2]) -> Error {
    Error::input(format!("{x},{y} is not on the board"))
}
