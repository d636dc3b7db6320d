//! What the screens of the game and of the puzzles share: boards, tokens and lines of text.

use std::io::{self, Write};

use ashlab_core::game::{Cell, Move, Position};
use crossterm::event::KeyCode;
use crossterm::style::{Color, StyledContent, Stylize};
use crossterm::{cursor, queue, terminal};

/// The lines above and below a board's rows, and the columns before its cells.
const ABOVE: usize = 3;
const BELOW: usize = 5;
const MARGIN: usize = 3;

pub(super) const COLOURS: [Color; 2] = [Color::Yellow, Color::Cyan];
pub(super) const TOKENS: [char; 2] = ['●', '■'];
const PLACED: [char; 2] = ['○', '□'];

pub(super) type Line = Vec<StyledContent<String>>;

pub(super) fn plain(text: impl Into<String>) -> Line {
    vec![text.into().replace(char::is_control, " ").stylize()]
}

/// Some paragraphs, broken between words.
pub(super) fn wrapped(text: &str, columns: usize) -> Vec<Line> {
    textwrap::wrap(text, columns.max(1)).into_iter().map(plain).collect()
}

/// Every line on the left is `width` columns wide.
pub(super) fn side_by_side(left: Vec<Line>, width: usize, right: Vec<Line>) -> Vec<Line> {
    let joined = |row: usize| {
        let left = left.get(row).cloned().unwrap_or_else(|| plain(" ".repeat(width)));
        [left, right.get(row).cloned().unwrap_or_default()].concat()
    };
    (0..left.len().max(right.len())).map(joined).collect()
}

/// Where an arrow key moves the cursor on a board of this size. Any other key leaves it.
pub(super) fn moved_cursor(cursor: [usize; 2], size: [usize; 2], key: KeyCode) -> [usize; 2] {
    let by = match key {
        KeyCode::Left => [-1, 0],
        KeyCode::Right => [1, 0],
        KeyCode::Up => [0, -1],
        KeyCode::Down => [0, 1],
        _ => [0, 0],
    };
    [0, 1].map(|axis| (cursor[axis] + size[axis]).wrapping_add_signed(by[axis]) % size[axis])
}

/// The part of the board that fits the screen.
pub(super) struct Window {
    corner: [usize; 2],
    pub(super) size: [usize; 2],
    pub(super) has_two_boards: bool,
}

impl Window {
    pub(super) fn new(board: [usize; 2], cursor: [usize; 2], screen: [u16; 2]) -> Self {
        let [columns, lines] = screen.map(usize::from);
        let room = [columns.saturating_sub(MARGIN) / 2, lines.saturating_sub(ABOVE + BELOW)];
        let size = [0, 1].map(|axis| board[axis].min(room[axis]).max(1));
        // It scrolls by half its size, so that it rarely moves under the mouse.
        let corner = [0, 1].map(|axis| {
            let page = size[axis].div_ceil(2);
            ((cursor[axis] / page * page).saturating_sub((size[axis] - page) / 2)).min(board[axis] - size[axis])
        });
        Self { corner, size, has_two_boards: 2 * (MARGIN + 2 * board[0]) <= columns }
    }

    pub(super) fn width(&self) -> usize {
        MARGIN + 2 * self.size[0]
    }

    /// Its title, the numbers of its columns, and its rows.
    pub(super) fn board(&self, title: &str, look: impl Fn([usize; 2]) -> StyledContent<char>) -> Vec<Line> {
        let [across, down] = [0, 1].map(|axis| self.corner[axis]..self.corner[axis] + self.size[axis]);
        let numbers: String =
            across.clone().map(|x| if x % 2 == 0 { format!("{x:<2}") } else { "  ".into() }).collect();
        let heading = |text: &str| vec![format!("{:MARGIN$}{text:1$.1$}", "", 2 * self.size[0]).dark_grey()];
        let padded = |cell: StyledContent<char>| StyledContent::new(*cell.style(), format!("{} ", cell.content()));
        let row = |y: usize| {
            let cells = across.clone().map(|x| padded(look([x, y])));
            [format!("{y:>2} ").dark_grey()].into_iter().chain(cells).collect()
        };
        [heading(title), heading(&numbers)].into_iter().chain(down.map(row)).collect()
    }

    /// The cell under a click on either board.
    pub(super) fn cell_at(&self, click: [u16; 2]) -> Option<[usize; 2]> {
        let [column, line] = click.map(usize::from);
        let column = if self.has_two_boards && column >= self.width() { column - self.width() } else { column };
        let [x, y] = [column.checked_sub(MARGIN)? / 2, line.checked_sub(ABOVE)?];
        (x < self.size[0] && y < self.size[1]).then(|| [self.corner[0] + x, self.corner[1] + y])
    }
}

pub(super) fn token(cell: Cell) -> StyledContent<char> {
    match cell {
        Cell::Empty => '·'.dark_grey(),
        Cell::Token(side) => TOKENS[side as usize].with(COLOURS[side as usize]),
        Cell::Tie => '?'.magenta().bold(),
    }
}

/// A cell of a position in which a move is chosen, and not yet played.
pub(super) fn token_or_change(position: &Position, chosen: &Move, cell: [usize; 2]) -> StyledContent<char> {
    let mover = position.mover() as usize;
    match chosen.cells().find(|(changed, _)| *changed == cell) {
        Some((_, true)) => PLACED[mover].with(COLOURS[mover]).bold(),
        Some((_, false)) => '×'.red().bold(),
        None => token(position.cell(cell)),
    }
}

/// The bytes that replace the whole screen with these lines.
pub(super) fn paint(lines: Vec<Line>, screen: [u16; 2]) -> io::Result<Vec<u8>> {
    let mut out = Vec::new();
    for (row, line) in (0..screen[1]).zip(lines.into_iter().chain(std::iter::repeat(Line::new()))) {
        queue!(out, cursor::MoveTo(0, row))?;
        let mut room = usize::from(screen[0]);
        for part in line {
            let length = part.content().chars().count();
            let mut fitting: String = part.content().chars().take(room).collect();
            if length > room && fitting.pop().is_some() {
                fitting.push('…');
            }
            write!(out, "{}", StyledContent::new(*part.style(), fitting))?;
            room = room.saturating_sub(length);
        }
        // Clearing first would flicker, and clearing after a full line would erase its last character.
        if room > 0 {
            queue!(out, terminal::Clear(terminal::ClearType::UntilNewLine))?;
        }
    }
    Ok(out)
}
