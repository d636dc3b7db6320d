//! The standard streams, signals and the progress bar.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ashlab_core::{BigUint, Control, with_commas};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts;

use crate::Failure;

/// Writes a result to standard output. A reader that has stopped listening, such as `head`, is no failure.
pub(crate) fn print(text: &str) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub(crate) fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// The signal that asked the program to stop, if one has.
pub(crate) struct Interruption(Arc<AtomicUsize>);

impl Interruption {
    /// From now on, Ctrl-C and its like cancel `control` rather than end the program.
    pub(crate) fn catch(control: &Control) -> io::Result<Self> {
        let signals = [consts::SIGINT, consts::SIGTERM].into_iter();
        // Without a terminal these are left alone, so that a run under `nohup` goes on ignoring a hang-up.
        #[cfg(unix)]
        let signals =
            signals.chain([consts::SIGHUP, consts::SIGQUIT].into_iter().filter(|_| io::stderr().is_terminal()));
        let caught = Arc::default();
        for signal in signals {
            signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
            signal_hook::flag::register(signal, control.cancel_flag())?;
        }
        Ok(Self(caught))
    }

    /// The exit status by which shells tell that a signal stopped a program. In raw mode Ctrl-C is a key, not a signal.
    pub(crate) fn status(&self) -> u8 {
        match self.0.load(Ordering::Relaxed) {
            0 => 128 + consts::SIGINT as u8,
            signal => 128 + signal as u8,
        }
    }
}

/// A progress bar that appears on a terminal once a run has taken a noticeable time, and goes when it is dropped.
pub(crate) struct Progress {
    start: BigUint,
    total: BigUint,
    /// The bar, and when to draw it next.
    shown: Mutex<(Option<ProgressBar>, Instant)>,
}

impl Progress {
    const QUIET_START: Duration = Duration::from_millis(400);
    const BETWEEN_DRAWS: Duration = Duration::from_millis(80);
    const STEPS: u64 = 1_000_000;

    pub(crate) fn on_terminal(start: BigUint, total: BigUint) -> Option<Self> {
        let shown = Mutex::new((None, Instant::now() + Self::QUIET_START));
        (io::stderr().is_terminal() && total != BigUint::ZERO).then_some(Self { start, total, shown })
    }

    pub(crate) fn show(&self, generation: &BigUint) {
        let Ok(mut shown) = self.shown.lock() else { return };
        let (bar, due) = &mut *shown;
        if Instant::now() < *due {
            return;
        }
        *due = Instant::now() + Self::BETWEEN_DRAWS;
        let bar = bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg}  {elapsed} so far, {eta} left");
            let bar = ProgressBar::new(Self::STEPS).with_finish(ProgressFinish::AndClear);
            bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        });
        bar.set_message(format!("generation {}", with_commas(generation)));
        bar.set_position(u64::try_from((generation - &self.start) * Self::STEPS / &self.total).unwrap_or(Self::STEPS));
    }
}
