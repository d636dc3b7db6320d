//! Handles Ctrl-C and other termination signals. The first stops the run, and the files are still written; a later one
//! stops the writing too. The program then ends by that signal, since a shell continues its loop after a program that
//! only exits.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Arc, OnceLock};

use ashlab_core::{Control, FileGuard};

/// Its number is the same on every system.
const SIGINT: i32 = 2;

/// The signal that asked the program to stop. In raw mode Ctrl-C is a key, so that is the default.
static CAUGHT: AtomicU8 = AtomicU8::new(SIGINT as u8);

/// Set once the command has been asked to stop.
static CANCELLED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

/// From now on, signals cancel `control` rather than end the program, and what is written after one replaces no file.
pub(crate) fn catch(control: &Control) -> io::Result<()> {
    CANCELLED.get_or_init(|| control.cancel_flag());
    FileGuard::set_partial(control.cancel_flag());
    listen(control)
}

#[cfg(unix)]
fn listen(control: &Control) -> io::Result<()> {
    use std::time::{Duration, Instant};

    use signal_hook::consts::{SIGHUP, SIGQUIT, SIGTERM};

    /// Programs such as `timeout` send one signal twice.
    const SAME_REQUEST: Duration = Duration::from_millis(500);

    let handled = [SIGINT, SIGTERM, SIGQUIT, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(handled)?;
    let (cancel, abandon) = (control.cancel_flag(), control.abandon_flag());
    std::thread::Builder::new().spawn(move || {
        let mut first = None;
        for signal in signals.forever() {
            CAUGHT.store(signal as u8, Ordering::Relaxed);
            cancel.store(true, Ordering::SeqCst);
            if first.get_or_insert_with(Instant::now).elapsed() > SAME_REQUEST && signal != SIGHUP {
                abandon.store(true, Ordering::Relaxed);
            }
        }
    })?;
    Ok(())
}

/// A console's handler, since the C library's `signal` is reset each time it is raised.
#[cfg(windows)]
fn listen(control: &Control) -> io::Result<()> {
    let (cancel, abandon) = (control.cancel_flag(), control.abandon_flag());
    let handler = move || abandon.store(cancel.swap(true, Ordering::SeqCst), Ordering::Relaxed);
    ctrlc::set_handler(handler).map_err(io::Error::other)
}

/// If the command was asked to stop, ends the program by that signal. Where that is impossible, returns the exit status
/// that shells use for the signal.
pub(crate) fn end_if_interrupted() -> Option<u8> {
    CANCELLED.get().filter(|cancelled| cancelled.load(Ordering::SeqCst))?;
    let signal = CAUGHT.load(Ordering::Relaxed);
    // The first process of a container is immune to its own signals.
    #[cfg(unix)]
    if std::process::id() != 1 && !is_ignored(signal.into()) {
        let _ = signal_hook::low_level::emulate_default_handler(signal.into());
    }
    Some(128 + signal)
}

/// A write beyond `ulimit -f` then fails with an error, where it would have ended the program and left a temporary
/// file.
pub(crate) fn ignore_file_size_signal() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// Whether a signal is ignored, as under `nohup` or in a script's background job. Where the system does not report
/// that, a run with no terminal is assumed to ignore SIGHUP.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let is_presumed = signal == signal_hook::consts::SIGHUP && !io::IsTerminal::is_terminal(&io::stderr());
    ignored.map_or(is_presumed, |signals| signals >> (signal - 1) & 1 == 1)
}
