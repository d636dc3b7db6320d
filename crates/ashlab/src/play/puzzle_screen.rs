//! The puzzles in the terminal.

use std::io;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use ashlab_core::Control;
use ashlab_core::game::{Attempt, Mode, Move, Progress, Puzzle};
use crossterm::event::{Event, KeyCode, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use crossterm::style::Stylize;

use super::drawing::{Window, moved_cursor, paint, side_by_side, token, token_or_change, wrapped};
use super::not_allowed;
use crate::screen::{SIGNAL_POLL, Screen};
use crate::{Result, wording};

/// How long each generation after a move is shown.
const FRAME_TIME: Duration = Duration::from_millis(600);

const MAX_TEXT_COLUMNS: usize = 80;

const KEYS: &str = "click, space: cell  enter: play  h: answer  r: again  n, b: next, back  q: quit";
const KEYS_AT_END: &str = "n, b: next puzzle, back  r: again  [ ]: step through it  q: quit";

struct PuzzleState {
    puzzle: &'static Puzzle,
    played: Vec<Move>,
    attempt: Attempt,
    /// The position of the attempt that is shown.
    shown: usize,
    /// When it appeared, while the later ones follow by themselves.
    shown_at: Option<Instant>,
    pending: Move,
    cursor: [usize; 2],
    message: String,
    has_seen_answer: bool,
}

/// Returns the numbers of the puzzles that were solved without their answer being shown, and the last one that was open.
pub(crate) fn puzzles_on_screen(first: &'static Puzzle, control: &Control) -> Result<(Vec<usize>, usize)> {
    let screen = Screen::enter(true)?;
    let (events, mut state) = (screen.events(control)?, PuzzleState::new(first)?);
    let (mut drawn, mut solved) = (Vec::new(), Vec::new());
    while !control.is_cancelled() {
        state.animate();
        let frame = state.frame(screen.size())?;
        if frame != drawn {
            screen.show(&frame)?;
            drawn = frame;
        }
        let key = match events.recv_timeout(SIGNAL_POLL) {
            Ok(Event::Key(key)) if key.kind != KeyEventKind::Release && !screen.suspend_on(key)? => Some(key.code),
            Ok(Event::Mouse(MouseEvent { kind: MouseEventKind::Down(MouseButton::Right), .. })) => Some(KeyCode::Enter),
            Ok(Event::Mouse(MouseEvent { kind: MouseEventKind::Down(_), column, row, .. })) => {
                let clicked = state.window(screen.size()).cell_at([column, row]);
                clicked.inspect(|&cell| state.cursor = cell).map(|_| KeyCode::Char(' '))
            }
            Ok(_) => None,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return Err("the terminal's keys cannot be read".into()),
        };
        drawn.clear();
        match key {
            Some(KeyCode::Char('q' | 'Q')) => break,
            Some(key) => state.message = state.press(key).unwrap_or_else(|error| wording::message(&*error)),
            None => {}
        }
        let number = state.puzzle.number();
        if state.attempt.progress == Progress::Solved && !state.has_seen_answer && !solved.contains(&number) {
            solved.push(number);
        }
    }
    Ok((solved, state.puzzle.number()))
}

impl PuzzleState {
    fn new(puzzle: &'static Puzzle) -> Result<Self> {
        let (attempt, cursor) = (puzzle.attempt(&[])?, puzzle.start().terms().size().map(|side| side / 2));
        let (played, shown, shown_at, pending, message, has_seen_answer) = Default::default();
        Ok(Self { puzzle, played, attempt, shown, shown_at, pending, cursor, message, has_seen_answer })
    }

    fn is_at_end(&self) -> bool {
        self.shown == self.attempt.moves.len()
    }

    fn may_move(&self) -> bool {
        self.is_at_end() && self.attempt.progress == Progress::Open
    }

    fn animate(&mut self) {
        if !self.is_at_end() && self.shown_at.is_some_and(|since| since.elapsed() >= FRAME_TIME) {
            (self.shown, self.shown_at) = (self.shown + 1, Some(Instant::now()));
        }
    }

    /// Returns a message to show.
    fn press(&mut self, key: KeyCode) -> Result<String> {
        let (position, number, count) = (*self.attempt.position(), self.puzzle.number(), Puzzle::all().len());
        match key {
            KeyCode::Char('n') => *self = Self::new(Puzzle::numbered(number % count + 1)?)?,
            KeyCode::Char('b') => *self = Self::new(Puzzle::numbered((number + count - 2) % count + 1)?)?,
            KeyCode::Char('r' | 'u') => {
                *self = Self { has_seen_answer: self.has_seen_answer, ..Self::new(self.puzzle)? }
            }
            KeyCode::Char('[' | ',') => (self.shown, self.shown_at) = (self.shown.saturating_sub(1), None),
            KeyCode::Char(']' | '.') => {
                (self.shown, self.shown_at) = (self.attempt.moves.len().min(self.shown + 1), None)
            }
            KeyCode::Esc => (self.pending, self.shown) = (Move::default(), self.attempt.moves.len()),
            KeyCode::Char(' ' | 'h') | KeyCode::Enter if !self.is_at_end() => self.shown = self.attempt.moves.len(),
            KeyCode::Char(' ' | 'h') | KeyCode::Enter if !self.may_move() => {}
            KeyCode::Char(' ') => self.pending = position.toggled(&self.pending, self.cursor).map_err(not_allowed)?,
            KeyCode::Char('h') => {
                self.pending = self.puzzle.answers(&self.played)?.first().copied().unwrap_or_default();
                self.has_seen_answer = true;
                return Ok(format!("One answer is {}. Enter plays it.", self.pending.text(Mode::Duel)));
            }
            // A second move may be a pass, but the first never is.
            KeyCode::Enter if self.pending == Move::default() && self.played.is_empty() => {
                return Ok("No cell is chosen.".into());
            }
            KeyCode::Enter => {
                self.played.push(std::mem::take(&mut self.pending));
                self.attempt = self.puzzle.attempt(&self.played)?;
                (self.shown, self.shown_at) = (self.shown + 1, Some(Instant::now()));
            }
            _ => self.cursor = moved_cursor(self.cursor, position.terms().size(), key),
        }
        Ok(String::new())
    }

    fn window(&self, screen: [u16; 2]) -> Window {
        Window::new(self.puzzle.start().terms().size(), self.cursor, screen)
    }

    fn frame(&self, screen: [u16; 2]) -> io::Result<Vec<u8>> {
        let (puzzle, position, window) = (self.puzzle, &self.attempt.positions[self.shown], self.window(screen));
        let chosen = self.attempt.moves.get(self.shown).unwrap_or(&self.pending);
        let mut boards = window.board(&format!("generation {}", self.shown), |cell| {
            let look = token_or_change(position, chosen, cell);
            if self.may_move() && cell == self.cursor { look.reverse() } else { look }
        });
        if self.may_move() && window.has_two_boards {
            let (preview, _) = position.preview(chosen);
            boards =
                side_by_side(boards, window.width(), window.board("next generation", |cell| token(preview.cell(cell))));
        }
        let (number, count, grade) = (puzzle.number(), Puzzle::all().len(), puzzle.grade());
        let title = format!("puzzle {number} of {count}, grade {grade}: {}", puzzle.title());
        let status = match () {
            () if !self.message.is_empty() => &*self.message,
            () if self.is_at_end() => &self.attempt.message,
            () => "",
        };
        let columns = usize::from(screen[0]).min(MAX_TEXT_COLUMNS);
        let keys = if self.attempt.progress == Progress::Open { KEYS } else { KEYS_AT_END };
        let lesson = puzzle.lesson().map_or(Vec::new(), |lesson| wrapped(lesson, columns));
        let mut lines = [
            vec![vec![title.bold()]],
            boards,
            lesson,
            wrapped(&format!("You are white ●. {}", puzzle.task()), columns),
        ]
        .concat();
        lines.extend(textwrap::wrap(status, columns.max(1)).into_iter().map(|line| vec![line.into_owned().bold()]));
        lines.push(vec![keys.to_owned().dark_grey()]);
        paint(lines, screen)
    }
}
