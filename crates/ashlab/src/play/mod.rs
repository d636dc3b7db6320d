//! The terminal game's event loop: what each key and click does, and when the bots move.

mod drawing;
mod puzzle_screen;
mod session;
mod view;

use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use ashlab_core::Control;
use ashlab_core::game::{Advice, Bot, Level, Mode, Move, Side};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};

use self::drawing::moved_cursor;
pub(crate) use self::puzzle_screen::puzzles_on_screen;
pub(crate) use self::session::Session;
use crate::screen::{SIGNAL_POLL, Screen};
use crate::{Result, wording};

/// How long a position stays before a bot's move replaces it.
const BOT_PAUSE: Duration = Duration::from_millis(350);
const WATCH_PAUSE: Duration = Duration::from_millis(120);

const BOT_POLL: Duration = Duration::from_millis(10);

const HINT_TIME: Duration = Duration::from_millis(300);

/// Returns when the user quits, or `control` is cancelled.
pub(crate) fn on_screen(session: &mut Session, control: &Control) -> Result<()> {
    let screen = Screen::enter(true)?;
    let events = screen.events(control)?;
    let cursor = session.game.position().terms().size().map(|side| side / 2);
    let ui = UiState { cursor, ..UiState::default() };
    let mut app = App { session, control, screen, events, queued: VecDeque::new(), ui, last_move: Instant::now() };
    let mut drawn = Vec::new();
    while !control.is_cancelled() {
        let frame = view::frame(app.session, &app.ui, app.screen.size())?;
        if frame != drawn {
            app.screen.show(&frame)?;
            drawn = frame;
        }
        let wait = app.time_to_bots_move();
        let timeout = wait.unwrap_or(SIGNAL_POLL).min(SIGNAL_POLL);
        match app.queued.pop_front().map_or_else(|| app.events.recv_timeout(timeout), Ok) {
            Ok(event) => {
                drawn.clear();
                match app.handle(event) {
                    Ok(false) => break,
                    Ok(true) => {}
                    Err(error) => app.ui.message = wording::message(&*error),
                }
            }
            Err(RecvTimeoutError::Disconnected) => return Err("the terminal's keys cannot be read".into()),
            Err(_) if wait == Some(Duration::ZERO) => app.let_bot_move(),
            Err(_) => {}
        }
    }
    Ok(())
}

/// The state of the screen, apart from the game itself.
#[derive(Default)]
struct UiState {
    cursor: [usize; 2],
    /// The move that the user is building.
    pending: Move,
    message: String,
    /// What the coach says of the move that is shown.
    advice: Option<Advice>,
    /// The number of an earlier position that is being viewed.
    viewing: Option<usize>,
    is_paused: bool,
    shows_help: bool,
    /// Whether the preview, or the coach's words, replace the board, if only one of them fits.
    shows_preview: bool,
    /// A key that needs confirming. It takes effect if it is pressed again next.
    confirming: Option<KeyCode>,
}

struct App<'a> {
    session: &'a mut Session,
    control: &'a Control,
    screen: Screen,
    events: Receiver<Event>,
    /// Keys that were pressed during a bot's search.
    queued: VecDeque<Event>,
    ui: UiState,
    last_move: Instant,
}

fn not_allowed(error: ashlab_core::Error) -> String {
    format!("Not allowed: {}.", wording::message(&error))
}

impl App<'_> {
    fn time_to_bots_move(&self) -> Option<Duration> {
        let pause = if self.session.game.position().terms().mode() == Mode::Watch { WATCH_PAUSE } else { BOT_PAUSE };
        let is_waiting = self.ui.is_paused || self.ui.shows_help || self.ui.viewing.is_some();
        (self.session.is_bots_turn() && !is_waiting).then(|| pause.saturating_sub(self.last_move.elapsed()))
    }

    fn let_bot_move(&mut self) {
        let thinking = Control::default();
        let fault = std::thread::scope(|scope| {
            let think = || self.session.let_bot_move(&thinking).unwrap_or_else(|error| Some(wording::message(&*error)));
            let bot = scope.spawn(think);
            while !bot.is_finished() {
                // Enter is dropped, since the user has not yet seen the board that it would apply to.
                let key = self.events.recv_timeout(BOT_POLL).ok().and_then(|event| event.as_key_press_event());
                self.queued.extend(key.filter(|key| key.code != KeyCode::Enter).map(Event::Key));
                if self.control.is_cancelled() || key.is_some_and(|key| matches!(key.code, KeyCode::Char('q' | 'Q'))) {
                    thinking.cancel_flag().store(true, Ordering::Relaxed);
                }
            }
            bot.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        self.ui.message = fault.unwrap_or_default();
        self.last_move = Instant::now();
    }

    /// Returns whether to continue. An error is only shown as a message.
    fn handle(&mut self, event: Event) -> Result<bool> {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => return self.press(key),
            Event::Mouse(MouseEvent { kind: MouseEventKind::Down(MouseButton::Right), .. }) => {
                return self.press(KeyCode::Enter.into());
            }
            Event::Mouse(MouseEvent { kind: MouseEventKind::Down(_), column, row, .. }) => {
                self.ui.confirming = None;
                self.ui.message.clear();
                let closes_text = std::mem::take(&mut self.ui.shows_help) | self.ui.advice.take().is_some();
                let clicked = view::window(self.session, &self.ui, self.screen.size()).cell_at([column, row]);
                if let Some(cell) = clicked.filter(|_| !closes_text) {
                    self.ui.cursor = cell;
                    self.toggle()?;
                }
            }
            _ => {}
        }
        Ok(true)
    }

    fn press(&mut self, key: KeyEvent) -> Result<bool> {
        let is_confirmed = self.ui.confirming.take() == Some(key.code);
        let has_human = Side::BOTH.into_iter().any(|side| self.session.is_human(side));
        let moves = self.session.game.moves().len();
        let shown = self.ui.viewing.unwrap_or(moves);
        self.ui.message.clear();
        let keeps_advice = matches!(
            key.code,
            KeyCode::Char('p' | '?') | KeyCode::Tab | KeyCode::Left | KeyCode::Right | KeyCode::Up | KeyCode::Down
        );
        self.ui.advice.take_if(|_| !keeps_advice);
        match key.code {
            _ if self.screen.suspend_on(key)? => {}
            _ if std::mem::take(&mut self.ui.shows_help) => {}
            KeyCode::Char('?') | KeyCode::F(1) => self.ui.shows_help = true,
            KeyCode::Char('q' | 'Q') if self.session.is_unsaved && !is_confirmed => {
                self.ui.confirming = Some(key.code);
                return Err("This game is not saved: s saves it, and q again discards it.".into());
            }
            KeyCode::Char('q' | 'Q') => return Ok(false),
            KeyCode::Char('s') => {
                self.ui.message = format!("Saved as {}, and again after each move.", self.session.save()?)
            }
            KeyCode::Char('p') | KeyCode::Tab => self.ui.shows_preview ^= true,
            KeyCode::Char('[' | ',') => self.view_position(shown.saturating_sub(1)),
            KeyCode::Char(']' | '.') if shown == moves && self.session.is_bots_turn() => self.let_bot_move(),
            KeyCode::Char(']' | '.') => self.view_position(shown + 1),
            KeyCode::Home => self.view_position(0),
            KeyCode::End => self.view_position(moves),
            KeyCode::Esc => (self.ui.pending, self.ui.viewing) = Default::default(),
            KeyCode::Char(' ') | KeyCode::Enter if !has_human => self.ui.is_paused ^= true,
            KeyCode::Left | KeyCode::Right | KeyCode::Up | KeyCode::Down => {
                self.ui.cursor = moved_cursor(self.ui.cursor, self.session.game.position().terms().size(), key.code);
            }
            KeyCode::Char(' ') => self.toggle()?,
            KeyCode::Enter => self.commit(is_confirmed)?,
            KeyCode::Char('c') => self.coach()?,
            KeyCode::Char('h') => self.hint()?,
            KeyCode::Char('g') => self.resign(is_confirmed)?,
            KeyCode::Char('u') | KeyCode::Backspace => self.undo()?,
            _ => {}
        }
        Ok(true)
    }

    fn view_position(&mut self, number: usize) {
        self.ui.viewing = Some(number).filter(|&number| number < self.session.game.moves().len());
    }

    fn check_humans_turn(&self) -> Result<()> {
        match () {
            () if self.ui.viewing.is_some() => Err("This is an earlier position; Esc returns to the game.".into()),
            () if self.session.game.outcome().is_some() => Err("The game is over: [ and ] step through it.".into()),
            () if self.session.is_bots_turn() => Err("It is not your turn.".into()),
            () => Ok(()),
        }
    }

    fn toggle(&mut self) -> Result<()> {
        self.check_humans_turn()?;
        let toggled = self.session.game.position().toggled(&self.ui.pending, self.ui.cursor);
        self.ui.pending = toggled.map_err(not_allowed)?;
        Ok(())
    }

    fn commit(&mut self, is_confirmed: bool) -> Result<()> {
        self.check_humans_turn()?;
        let (position, chosen) = (self.session.game.position(), self.ui.pending.cells().len());
        if !is_confirmed && (chosen == 0 || (position.is_placing() && chosen < position.allowance())) {
            self.ui.confirming = Some(KeyCode::Enter);
            return Err(match chosen {
                0 => "No cell is chosen. Enter again passes.".into(),
                _ => "You may place more. Enter again plays only these.".into(),
            });
        }
        self.session.game.position().check(&self.ui.pending).map_err(not_allowed)?;
        self.last_move = Instant::now();
        self.ui.shows_preview = false;
        self.session.play(std::mem::take(&mut self.ui.pending))
    }

    fn hint(&mut self) -> Result<()> {
        self.check_humans_turn()?;
        let position = self.session.game.position();
        self.ui.pending = Bot::new(Level::Expert).or_time(HINT_TIME).choose(position, 0, self.control);
        self.ui.confirming = Some(KeyCode::Enter);
        self.ui.message =
            format!("Hint: {}. Enter plays it, and Esc clears it.", self.ui.pending.text(position.terms().mode()));
        Ok(())
    }

    /// Judges the move that is being viewed or chosen, or else the last one that a person made.
    fn coach(&mut self) -> Result<()> {
        let game = &self.session.game;
        let made = &game.positions()[..game.moves().len()];
        let last = made.iter().rposition(|position| self.session.is_human(position.mover()));
        let advice = match (self.ui.viewing, last) {
            (None, _) if self.ui.pending != Move::default() => game.position().advice(&self.ui.pending, self.control),
            (Some(before), _) | (None, Some(before)) => {
                game.advice(before + 1, self.control).inspect(|_| self.ui.viewing = Some(before))
            }
            (None, None) => return Err("Choose a cell, and the coach will judge that move.".into()),
        };
        (self.ui.advice, self.ui.shows_preview) = (Some(advice.map_err(not_allowed)?), true);
        Ok(())
    }

    fn resign(&mut self, is_confirmed: bool) -> Result<()> {
        self.check_humans_turn()?;
        if !is_confirmed {
            self.ui.confirming = Some(KeyCode::Char('g'));
            return Err("g again gives up the game.".into());
        }
        self.ui.pending = Move::default();
        self.session.resign()
    }

    fn undo(&mut self) -> Result<()> {
        if self.session.is_read_only {
            return Err("A finished record is not changed. `ashlab replay --move N -o` copies a part.".into());
        }
        self.ui.viewing = None;
        if std::mem::take(&mut self.ui.pending) == Move::default() && !self.session.undo()? {
            return Err("There is no move of yours to take back.".into());
        }
        Ok(())
    }
}
