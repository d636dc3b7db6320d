//! Puts the terminal in full-screen raw mode, and restores it on exit, on a panic and on Ctrl-Z.

use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use ashlab_core::Control;
use crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::style::ResetColor;
use crossterm::{cursor, execute, terminal};

/// How often signals are checked while waiting for a key.
pub(crate) const SIGNAL_POLL: Duration = Duration::from_millis(100);

/// The terminal on standard error, which leaves standard output free for the result.
pub(crate) struct Screen {
    takes_mouse: bool,
}

impl Screen {
    pub(crate) fn enter(takes_mouse: bool) -> io::Result<Self> {
        // A panic's message is printed before anything is dropped, and would vanish with the alternate screen.
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let previous = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                restore();
                previous(panic);
            }));
        });
        let screen = Self { takes_mouse };
        screen.enter_raw_mode()?;
        Ok(screen)
    }

    fn enter_raw_mode(&self) -> io::Result<()> {
        terminal::enable_raw_mode()?;
        execute!(io::stderr(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        if self.takes_mouse { execute!(io::stderr(), EnableMouseCapture) } else { Ok(()) }
    }

    /// Keys and clicks. Reading blocks forever once the terminal is closed, so it has its own thread. That thread also
    /// cancels `control` on Ctrl-C, however busy the program is.
    pub(crate) fn events(&self, control: &Control) -> io::Result<Receiver<Event>> {
        let ((sender, events), cancelled) = (mpsc::channel(), control.cancel_flag());
        let forward = move |event: Event| match event.as_key_event() {
            Some(key) if key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL) => {
                cancelled.store(true, Ordering::Relaxed);
                Ok(())
            }
            _ => sender.send(event),
        };
        std::thread::Builder::new().spawn(move || std::iter::from_fn(|| event::read().ok()).try_for_each(forward))?;
        Ok(events)
    }

    /// Columns and lines, or 80×24 if the terminal does not report them.
    pub(crate) fn size(&self) -> [u16; 2] {
        terminal::size().ok().filter(|&(columns, lines)| columns > 0 && lines > 0).map_or([80, 24], Into::into)
    }

    pub(crate) fn show(&self, frame: &[u8]) -> io::Result<()> {
        io::stderr().write_all(frame)
    }

    /// If `key` is Ctrl-Z, returns the terminal to the shell until the program is continued. Returns whether it was.
    pub(crate) fn suspend_on(&self, key: KeyEvent) -> io::Result<bool> {
        if !(cfg!(unix) && key.code == KeyCode::Char('z') && key.modifiers.contains(KeyModifiers::CONTROL)) {
            return Ok(false);
        }
        restore();
        #[cfg(unix)]
        signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)?;
        self.enter_raw_mode().map(|()| true)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Failures are ignored: they mean that the terminal is closed.
fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ =
            execute!(io::stderr(), ResetColor, cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen);
        let _ = execute!(io::stderr(), DisableMouseCapture);
        let _ = terminal::disable_raw_mode();
    }
}
