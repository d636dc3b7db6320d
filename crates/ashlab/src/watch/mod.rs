//! `--watch`: animates a run in the terminal, with keys for the speed and the view.

mod camera;
mod frame;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use ashlab_core::{BigUint, Control, PictureOptions, Run};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind};

use self::camera::Camera;
use self::frame::{Frame, STATUS_LINES};
use crate::Result;
use crate::console::briefly;
use crate::screen::{SIGNAL_POLL, Screen};

/// Speeds are base-2 logarithms of generations per second. At this speed, each frame advances one generation.
const FRAME_RATE_LOG: u32 = 5;
const START_SPEED_LOG: u32 = 4;
const MAX_SPEED_LOG: u32 = 60;

/// After a frame that computes for less than this, the step may double. HashLife needs large steps.
const FRAME_WORK: Duration = Duration::from_millis(120);

/// How long the last generation stays on the screen, unless the run is paused.
const FINAL_PAUSE: Duration = Duration::from_secs(3);

pub(crate) fn check_terminal() -> Result<()> {
    let message = "--watch needs a terminal; -o FILE.gif saves an animation";
    if io::stderr().is_terminal() { Ok(()) } else { Err(message.into()) }
}

/// Returns when the run is done, the user quits, or `control` is cancelled.
pub(crate) fn watch(run: &mut Run, picture: &PictureOptions, control: &Control) -> Result<()> {
    let screen = Screen::enter(false)?;
    let events = screen.events(control)?;
    let camera = Camera::new(picture.view.clone());
    let show = picture.show.clone();
    Viewer { run, control, screen, events, camera, show, speed_log: START_SPEED_LOG, step_log: 0, paused: false }.play()
}

struct Viewer<'a> {
    run: &'a mut Run,
    control: &'a Control,
    screen: Screen,
    events: Receiver<Event>,
    camera: Camera,
    show: Option<String>,
    speed_log: u32,
    /// The base-2 logarithm of the generations per frame: what the speed requires, or what the machine can do.
    step_log: u32,
    paused: bool,
}

impl Viewer<'_> {
    fn play(&mut self) -> Result<()> {
        let mut last_step = Instant::now();
        let mut stale = true;
        while !self.control.is_cancelled() {
            if std::mem::take(&mut stale) {
                self.draw()?;
            }
            let frame_time = Duration::from_secs(1) / (1 << self.speed_log.min(FRAME_RATE_LOG));
            let due = last_step + if self.run.is_done() { FINAL_PAUSE } else { frame_time };
            let wait = if self.paused { SIGNAL_POLL } else { due.saturating_duration_since(Instant::now()) };
            let first = match self.events.recv_timeout(wait.min(SIGNAL_POLL)) {
                Err(RecvTimeoutError::Disconnected) => return Err("its keys cannot be read".into()),
                received => received.ok(),
            };
            for event in first.into_iter().chain(self.events.try_iter()).collect::<Vec<_>>() {
                stale = true;
                if let Event::Key(key) = event
                    && key.kind != KeyEventKind::Release
                    && !self.press(key)?
                {
                    return Ok(());
                }
            }
            if !self.paused && Instant::now() >= due {
                if self.run.is_done() {
                    break;
                }
                last_step = Instant::now();
                self.advance_one_frame()?;
                stale = true;
            }
        }
        Ok(())
    }

    fn wanted_step_log(&self) -> u32 {
        self.speed_log.saturating_sub(FRAME_RATE_LOG)
    }

    fn advance_one_frame(&mut self) -> Result<()> {
        self.step_log = self.step_log.min(self.wanted_step_log());
        let started = Instant::now();
        self.run.advance(Some(BigUint::from(1u8) << self.step_log), self.control)?;
        if started.elapsed() < FRAME_WORK {
            self.step_log += 1;
        } else if started.elapsed() > 4 * FRAME_WORK {
            self.step_log = self.step_log.saturating_sub(1);
        }
        Ok(())
    }

    /// Returns whether to continue.
    fn press(&mut self, key: KeyEvent) -> Result<bool> {
        let characters = self.picture_size();
        match key.code {
            _ if self.screen.suspend_on(key)? => {}
            KeyCode::Char('q' | 'Q') | KeyCode::Esc => return Ok(false),
            KeyCode::Char(' ' | 'p') | KeyCode::Enter => self.paused = !self.paused,
            KeyCode::Char('n' | 's' | '.') | KeyCode::Tab => {
                self.paused = true;
                self.run.advance(Some(BigUint::from(1u8)), self.control)?;
            }
            KeyCode::Char('+' | '=') => self.speed_log = (self.speed_log + 1).min(MAX_SPEED_LOG),
            KeyCode::Char('-' | '_') => self.speed_log = self.speed_log.saturating_sub(1),
            KeyCode::Left | KeyCode::Char('h') => self.camera.pan([-1, 0], characters),
            KeyCode::Right | KeyCode::Char('l') => self.camera.pan([1, 0], characters),
            KeyCode::Up | KeyCode::Char('k') => self.camera.pan([0, -1], characters),
            KeyCode::Down | KeyCode::Char('j') => self.camera.pan([0, 1], characters),
            KeyCode::Char('[') => self.camera.zoom_out(1),
            KeyCode::Char(']') => self.camera.zoom_out(-1),
            KeyCode::Char('f') => self.camera.fit(),
            _ => {}
        }
        Ok(true)
    }

    fn picture_size(&self) -> [u16; 2] {
        let [columns, lines] = self.screen.size();
        [columns, lines.saturating_sub(STATUS_LINES).max(1)]
    }

    fn draw(&mut self) -> io::Result<()> {
        let (universe, size) = (self.run.universe(), self.picture_size());
        let pattern = universe.pattern();
        let pattern = pattern.picture(self.show.as_deref()).map_err(io::Error::other)?;
        self.camera.follow(&pattern, size);
        let view = self.camera.view(size);
        let pace = match (self.run.is_done(), self.paused) {
            (true, false) => "finished; space keeps it open".into(),
            (true, true) => "finished".into(),
            (_, true) => "paused".into(),
            _ if self.step_log < self.wanted_step_log() => {
                format!("{} a frame, at full speed", briefly(&(1u64 << self.step_log).into()))
            }
            _ => format!("{} gen/s", briefly(&(1u64 << self.speed_log).into())),
        };
        let scale = match view.zoom_out {
            0 => String::new(),
            zoom => format!("  1:{}", briefly(&(BigUint::from(1u8) << zoom))),
        };
        let (generation, population) = (briefly(universe.generation()), briefly(&universe.population()));
        let status = format!("generation {generation}  population {population}  {pace}  {}{scale}", universe.rule());
        let mut frame = Frame::new(size[0]);
        frame.picture(&pattern.draw(&view), &view, self.camera.has_large_cells())?;
        self.screen.show(&frame.finish(size[1], &status)?)
    }
}
