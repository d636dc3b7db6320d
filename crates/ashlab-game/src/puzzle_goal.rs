//! What a puzzle asks of white.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use ashlab_base::{Error, Result};
use ashlab_engine::kernel::game_boards::{GameBoards, Tokens};

use crate::rules_and_position::{Position, cells_of};
use crate::{Mode, Terms};

/// Each colour needs this many tokens to last.
const SMALLEST_COLONY: u32 = 3;

/// A glider's direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Heading {
    DownRight,
    DownLeft,
    UpRight,
    UpLeft,
}

impl Heading {
    pub(crate) const ALL: [Self; 4] = [Self::DownRight, Self::DownLeft, Self::UpRight, Self::UpLeft];

    pub(crate) fn words(self) -> String {
        self.to_string().replace('-', " and ")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    /// Black has no tokens, and white has some.
    WipeOut,
    /// At the end, white has at least this many tokens.
    Save(u32),
    /// White has a glider that flies this way, and none that flies another.
    Turn(Heading),
    /// Both colours have a colony, and the board repeats itself every generation or two, with no coin toss.
    LiveTogether,
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WipeOut => write!(f, "wipe-out"),
            Self::Save(tokens) => write!(f, "save:{tokens}"),
            Self::Turn(heading) => write!(f, "turn:{heading}"),
            Self::LiveTogether => write!(f, "live-together"),
        }
    }
}

impl FromStr for Goal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let goal = match text.split_once(':').unwrap_or((text, "")) {
            ("wipe-out", "") => Some(Self::WipeOut),
            ("save", tokens) => tokens.parse().ok().map(Self::Save),
            ("turn", heading) => heading.parse().ok().map(Self::Turn),
            ("live-together", "") => Some(Self::LiveTogether),
            _ => None,
        };
        goal.ok_or_else(|| Error::input(format!("{text} is not a goal")))
    }
}

impl Goal {
    /// Whether white has succeeded or failed with this board. It is `None` if that is still open, which it never is
    /// at the end.
    pub(crate) fn verdict(self, boards: &GameBoards, position: &Position, is_end: bool) -> Option<bool> {
        let ([white, black], tokens) = (position.populations(), &position.tokens);
        let is_met = match self {
            _ if white == 0 => return Some(false),
            Self::WipeOut => black == 0,
            Self::Save(least) => is_end && white >= least,
            Self::Turn(heading) => gliders(position) == [heading],
            Self::LiveTogether if black == 0 => return Some(false),
            Self::LiveTogether => {
                let next = boards.next(tokens);
                let has_tie = next.iter().any(|[white, black]| white & black != 0);
                white.min(black) >= SMALLEST_COLONY && !has_tie && boards.next(&next) == *tokens
            }
        };
        (is_met || is_end).then_some(is_met)
    }
}

/// The rows of each phase of a glider that flies down and right, moved to the top left.
static PHASES: LazyLock<[[u32; 3]; 4]> = LazyLock::new(|| {
    let mut tokens = Tokens::default();
    [tokens[2][0], tokens[3][0], tokens[4][0]] = [0b010 << 2, 0b100 << 2, 0b111 << 2];
    [(); 4].map(|()| {
        tokens = Terms::new(Mode::Duel).game_boards().next(&tokens);
        let rows: Vec<_> = tokens.iter().map(|row| row[0]).filter(|&row| row != 0).collect();
        let left = (rows[0] | rows[1] | rows[2]).trailing_zeros();
        [0, 1, 2].map(|y| rows[y] >> left)
    })
});

/// The headings of white's gliders. No other token may be within two cells of a glider's.
pub(crate) fn gliders(position: &Position) -> Vec<Heading> {
    let ([width, height], tokens) = (position.terms.size, &position.tokens);
    let heading_at = |[left, top]: [usize; 2]| {
        let rows = [0, 1, 2].map(|y| tokens[top + y][0] >> left & 7);
        if rows.iter().map(|row| row.count_ones()).sum::<u32>() != 5 {
            return None;
        }
        let heading = Heading::ALL.into_iter().find(|&heading| {
            let (is_left, is_up) = (heading as usize & 1 == 1, heading as usize & 2 == 2);
            let rows = rows.map(|row| if is_left { row.reverse_bits() >> 29 } else { row });
            PHASES.contains(&if is_up { [rows[2], rows[1], rows[0]] } else { rows })
        })?;
        let is_near =
            |[x, y]: [usize; 2]| cells_of(rows).any(|[dx, dy]| x.abs_diff(left + dx) <= 2 && y.abs_diff(top + dy) <= 2);
        let near = cells_of(tokens.map(|[white, black]| white | black)).filter(|&cell| is_near(cell));
        (near.count() == 5).then_some(heading)
    };
    (0..height - 2).flat_map(|top| (0..width - 2).map(move |left| [left, top])).filter_map(heading_at).collect()
}
