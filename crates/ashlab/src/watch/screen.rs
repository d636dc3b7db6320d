//! Taking over the terminal, and giving it back whatever happens.

use std::io::{self, Write};
use std::sync::Once;

use crossterm::style::ResetColor;
use crossterm::{cursor, execute, terminal};

/// The terminal on standard error, which leaves standard output free for the result.
pub(super) struct Screen(());

impl Screen {
    pub(super) fn enter() -> io::Result<Self> {
        // A panic's message is printed before anything is dropped, and would vanish with the alternate screen.
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let usual = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                restore();
                usual(panic);
            }));
        });
        let screen = Self(());
        screen.claim()?;
        Ok(screen)
    }

    fn claim(&self) -> io::Result<()> {
        terminal::enable_raw_mode()?;
        execute!(io::stderr(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)
    }

    /// Columns and lines. A terminal that does not know its size is taken for the usual one.
    pub(super) fn size(&self) -> [u16; 2] {
        terminal::size().ok().filter(|&(columns, lines)| columns > 0 && lines > 0).map_or([80, 24], Into::into)
    }

    pub(super) fn show(&self, frame: &[u8]) -> io::Result<()> {
        io::stderr().write_all(frame)
    }

    /// Hands the terminal to the shell, as Ctrl-Z does, until the program is continued.
    #[cfg(unix)]
    pub(super) fn suspend(&self) -> io::Result<()> {
        restore();
        signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)?;
        self.claim()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Failures are ignored: they mean that the terminal has gone.
fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ =
            execute!(io::stderr(), ResetColor, cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
