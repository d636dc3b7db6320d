//! Draws the terminal game: the board, a preview beside it, both populations over time, and the keys.

use std::io::{self, Write};

use ashlab_core::game::{Cell, Game, Mode, Move, Position, Side};
use crossterm::style::{Color, StyledContent, Stylize};
use crossterm::{cursor, queue, terminal};

use super::{Session, UiState};
use crate::commands::game_summary::result_text;
use crate::console::sparkline;

/// The lines above and below a board's rows, and the columns before its cells.
const ABOVE: usize = 3;
const BELOW: usize = 5;
const MARGIN: usize = 3;

const COLOURS: [Color; 2] = [Color::Yellow, Color::Cyan];
const TOKENS: [char; 2] = ['●', '■'];
const PLACED: [char; 2] = ['○', '□'];

const KEYS: &str = "?: help  q: quit  click or space: cell  enter: play  h: hint  u: undo  s: save";
const SPECTATOR_KEYS: &str = "?: help  q: quit  space: pause  [ ]: back, forward  s: save";
const GAME_OVER_KEYS: &str = "?: help  q: quit  [ ]: back, forward  s: save";

const P2LIFE: &str = "In each generation, all cells change at once:
  An empty cell beside exactly 3 tokens of one colour gets that colour.
  With 3 of each, a coin decides; the preview shows ? there.
  A token stays if its own colour around it outnumbers the other by 2 or 3,
  or by 1 if at least 2 neighbours are of its colour.";

const IMMIGRATION: &str = "In each generation, all cells change at once:
  A token stays if it has 2 or 3 neighbours, of either colour.
  An empty cell with 3 neighbours gets the colour that most of them have.";

const ALL_KEYS: &str = "click, or arrows and space   choose a cell, or drop it again
enter, or right click        play the move; twice with no cell chosen, pass
h  hint      u  undo         Esc  clear the move
s  save      q  quit         g  give up
[ ]  Home  End               step through the game
p                            the preview, if it is not beside the board

Any key goes back to the game.";

type Line = Vec<StyledContent<String>>;

fn plain(text: impl Into<String>) -> Line {
    vec![text.into().replace(char::is_control, " ").stylize()]
}

fn help(mode: Mode) -> Vec<Line> {
    let change = "Place tokens on empty cells, or remove your own.";
    let aim = match mode {
        Mode::Duel => format!("{change}\nWipe out the other colour, or have more tokens at the turn limit."),
        Mode::Coexist => format!("{change}\nAfter each move, you both score the smaller population. Keep both alive."),
        Mode::Golad => "Kill any one token, or give up two of yours for a birth on an empty cell.\n\
            Wipe out the other colour. At the turn limit it is a draw."
            .into(),
        _ => "Nobody moves. The larger population at the end wins.".into(),
    };
    let rule = if mode == Mode::Golad { IMMIGRATION } else { P2LIFE };
    format!("{aim}\n\n{rule}\n\n{ALL_KEYS}").lines().map(plain).collect()
}

/// The part of the board that fits the screen.
struct Window {
    corner: [usize; 2],
    size: [usize; 2],
    has_two_boards: bool,
}

impl Window {
    fn of(session: &Session, ui: &UiState, screen: [u16; 2]) -> Self {
        let ([columns, lines], board) = (screen.map(usize::from), session.game.position().terms().size());
        let room = [columns.saturating_sub(MARGIN) / 2, lines.saturating_sub(ABOVE + BELOW)];
        let size = [0, 1].map(|axis| board[axis].min(room[axis]).max(1));
        // It scrolls by half its size, so that it rarely moves under the mouse.
        let corner = [0, 1].map(|axis| {
            let page = size[axis].div_ceil(2);
            ((ui.cursor[axis] / page * page).saturating_sub((size[axis] - page) / 2)).min(board[axis] - size[axis])
        });
        Self { corner, size, has_two_boards: 2 * (MARGIN + 2 * board[0]) <= columns }
    }

    fn width(&self) -> usize {
        MARGIN + 2 * self.size[0]
    }

    /// Its title, the numbers of its columns, and its rows.
    fn board(&self, title: &str, look: impl Fn([usize; 2]) -> StyledContent<char>) -> Vec<Line> {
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
}

pub(super) fn cell_at(session: &Session, ui: &UiState, screen: [u16; 2], click: [u16; 2]) -> Option<[usize; 2]> {
    let window = Window::of(session, ui, screen);
    let [column, line] = click.map(usize::from);
    let column = if window.has_two_boards && column >= window.width() { column - window.width() } else { column };
    let [x, y] = [column.checked_sub(MARGIN)? / 2, line.checked_sub(ABOVE)?];
    (x < window.size[0] && y < window.size[1]).then(|| [window.corner[0] + x, window.corner[1] + y])
}

fn token(cell: Cell) -> StyledContent<char> {
    match cell {
        Cell::Empty => '·'.dark_grey(),
        Cell::Token(side) => TOKENS[side as usize].with(COLOURS[side as usize]),
        Cell::Tie => '?'.magenta().bold(),
    }
}

fn boards(session: &Session, ui: &UiState, number: usize, window: &Window) -> Vec<Line> {
    let (position, is_present) = (&session.game.positions()[number], ui.viewing.is_none());
    let shown_move = if is_present { ui.pending } else { session.game.moves()[number].unwrap_or_default() };
    let has_next_move = !is_present || session.game.outcome().is_none();
    let has_cursor = is_present && has_next_move && !session.is_bots_turn();
    let last = number.checked_sub(1).and_then(|last| session.game.moves()[last]).unwrap_or_default();
    let marked = |look: StyledContent<char>, cell| match () {
        () if has_cursor && cell == ui.cursor => look.reverse(),
        () if last.cells().any(|(changed, _)| changed == cell) => look.underlined(),
        () => look,
    };
    let now = window.board("now", |cell| {
        let (mover, change) = (position.mover() as usize, shown_move.cells().find(|(changed, _)| *changed == cell));
        let pending =
            change.map(|(_, places)| if places { PLACED[mover].with(COLOURS[mover]).bold() } else { '×'.red().bold() });
        marked(pending.unwrap_or(token(position.cell(cell))), cell)
    });
    if !has_next_move || position.terms().mode() == Mode::Watch || !(window.has_two_boards || ui.shows_preview) {
        return now;
    }
    let (preview, generations) = position.preview(&shown_move);
    let ([white, black], (unmoved, unmoved_generations)) = (preview.populations(), position.preview(&Move::default()));
    let when = if generations == 1 { "next generation".into() } else { format!("{generations} generations on") };
    let next = window.board(&format!("{when}: {white} to {black}"), |cell| match token(preview.cell(cell)) {
        // What the move changes stands out.
        look if generations == unmoved_generations && preview.cell(cell) != unmoved.cell(cell) => look.on_dark_blue(),
        look if has_cursor && cell == ui.cursor => look.reverse(),
        look => look,
    });
    let side_by_side = |(left, right): (Line, Line)| [left, right].concat();
    if window.has_two_boards { now.into_iter().zip(next).map(side_by_side).collect() } else { next }
}

fn population_line(game: &Game, number: usize, side: Side, columns: usize) -> Line {
    let (index, past) = (side as usize, &game.positions()[..=number]);
    let counts: Vec<_> = past.iter().map(|position| position.populations()[index] as f32).collect();
    let max = past.iter().flat_map(Position::populations).max().unwrap_or(0) as f32;
    let name = if game.position().terms().mode() == Mode::Watch { "" } else { &game.names()[index] };
    let label = format!("{} {side} {name:12.12} {:>4} ", TOKENS[index], counts[number]);
    vec![(label + &sparkline(&counts, [0.0, max], columns.saturating_sub(28))).with(COLOURS[index])]
}

fn title(position: &Position) -> String {
    let (terms, generation) = (position.terms(), position.generation());
    let phase = if position.is_placing() {
        format!("placing the start, {} moves to go", position.placing_moves_left())
    } else {
        format!("turn {} of {}", position.turn(), terms.turns())
    };
    let score =
        if terms.mode() == Mode::Coexist { format!("   shared score {}", position.score()) } else { String::new() };
    format!("ashlab {}   {phase}   generation {generation}{score}", terms.mode())
}

fn move_text(game: &Game, number: usize) -> String {
    let before = &game.positions()[number];
    let played = game.moves()[number].map_or("failed to move".into(), |played| played.text(before.terms().mode()));
    format!("{}: {played}", before.mover())
}

fn prompt(session: &Session, ui: &UiState) -> String {
    let (game, position) = (&session.game, session.game.position());
    let (mover, mode, moves) = (position.mover(), position.terms().mode(), game.moves().len());
    let (chosen, has_birth) = (ui.pending.cells().len(), ui.pending.cells().any(|(_, places)| places));
    match ui.viewing {
        Some(number) if mode == Mode::Watch => format!("Step {number} of {moves}. Esc returns."),
        Some(number) => format!("Before move {} of {moves}, {}. Esc returns.", number + 1, move_text(game, number)),
        None if game.outcome().is_some() => format!("Game over: {}.", result_text(game)),
        None if ui.is_paused => "Paused.".into(),
        None if mode == Mode::Watch => String::new(),
        None if session.is_bots_turn() => format!("{mover} is thinking."),
        None if mode == Mode::Golad && !position.is_placing() => match (chosen, has_birth) {
            (0, _) => format!("{mover} to move: choose any token to kill, or an empty cell for a birth."),
            (1, false) => format!("{mover} to move: Enter kills that token."),
            (_, false) => format!("{mover} to move: now choose an empty cell for the birth."),
            _ => format!("{mover} to move: a birth costs 2 of your tokens, and {} are chosen.", chosen - 1),
        },
        None => {
            let closing = if position.moves_left() == 1 { " for the last time" } else { "" };
            format!("{mover} to move{closing}: {chosen} of {} cells chosen.", position.allowance())
        }
    }
}

fn status_line(game: &Game, ui: &UiState, window: &Window) -> StyledContent<String> {
    let last = game.moves().len().checked_sub(1).filter(|_| ui.viewing.is_none() && game.position().allowance() > 0);
    match last {
        _ if !ui.message.is_empty() => ui.message.replace(char::is_control, " ").bold(),
        Some(last) => format!("Last move, {}", move_text(game, last)).stylize(),
        _ if window.size != game.position().terms().size() => {
            "The board is larger than this window; arrows scroll it.".to_owned().bold()
        }
        _ => String::new().stylize(),
    }
}

pub(super) fn frame(session: &Session, ui: &UiState, screen: [u16; 2]) -> io::Result<Vec<u8>> {
    let (game, window) = (&session.game, Window::of(session, ui, screen));
    let number = ui.viewing.unwrap_or(game.moves().len());
    let mut lines = vec![vec![title(&game.positions()[number]).bold()]];
    if ui.shows_help {
        lines.extend(help(game.position().terms().mode()));
    } else {
        let keys = match Side::BOTH.map(|side| session.is_human(side)) {
            _ if game.outcome().is_some() => GAME_OVER_KEYS,
            [false, false] => SPECTATOR_KEYS,
            _ => KEYS,
        };
        lines.extend(boards(session, ui, number, &window));
        lines.extend(Side::BOTH.map(|side| population_line(game, number, side, screen[0].into())));
        lines.push(plain(prompt(session, ui)));
        lines.push(vec![status_line(game, ui, &window)]);
        lines.push(vec![keys.to_owned().dark_grey()]);
    }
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
