//! Tracks the files that one command reads and writes, so that it overwrites neither its own input nor a finished file.
//!
//! Each file that is opened or created is reported to the guard of its thread, and whichever use comes second is
//! rejected. Files are compared by identity, not by name.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use ashlab_base::Role;

/// Why a file is read, or `None` if it is written.
type Use = Option<Role>;

#[derive(Default)]
struct State {
    files: HashMap<(Identity, Use), PathBuf>,
    is_partial: Arc<AtomicBool>,
    diverted: Vec<[PathBuf; 2]>,
}

/// The files of one command, or of one call from Python. Outside [`run`](Self::run), nothing is guarded.
#[derive(Clone, Default)]
pub struct FileGuard(Arc<Mutex<State>>);

thread_local! {
    static CURRENT: RefCell<Option<FileGuard>> = const { RefCell::new(None) };
}

impl FileGuard {
    /// Does `work` under this guard, including on the threads that the library starts for it.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(Some(self.clone()));
        let result = work();
        CURRENT.set(outer);
        result
    }

    /// While `flag` is set, this thread's result is partial: it replaces no file, and gets a name like `a.partial.csv`.
    pub fn set_partial(flag: Arc<AtomicBool>) {
        with_state(|state| state.is_partial = flag);
    }

    /// Each file that this thread's command did not replace, with the file that it wrote instead.
    pub fn diverted() -> Vec<[PathBuf; 2]> {
        with_state(|state| state.diverted.clone()).unwrap_or_default()
    }

    /// Returns a function that puts its calling thread under this thread's guard.
    pub(super) fn inherited() -> impl Fn() + Send + Sync + 'static {
        let guard = CURRENT.with_borrow(Clone::clone);
        move || CURRENT.set(guard.clone())
    }
}

fn with_state<T>(action: impl FnOnce(&mut State) -> T) -> Option<T> {
    CURRENT.with_borrow(|guard| Some(action(&mut guard.as_ref()?.0.lock().unwrap_or_else(PoisonError::into_inner))))
}

#[cfg(unix)]
type Identity = [u64; 2];

#[cfg(not(unix))]
type Identity = PathBuf;

/// The same for all the names of an ordinary file.
#[cfg(unix)]
fn identity(path: &Path) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| [metadata.dev(), metadata.ino()])
}

/// Hard links differ here. Replacing one leaves the others as they are.
#[cfg(not(unix))]
fn identity(path: &Path) -> Option<Identity> {
    fs::canonicalize(path).ok()
}

/// Records a use of a file, and returns the name under which it has any of the `clashing` uses.
fn note(path: &Path, role: Use, clashing: &[Use]) -> Option<PathBuf> {
    with_state(|state| {
        state.files.insert((identity(path)?, role), path.to_owned());
        let mut known = clashing.iter().filter_map(|&role| state.files.get(&(identity(path)?, role)));
        // The identity of a deleted file may have been reused.
        known.find(|known| identity(known) == identity(path)).cloned()
    })?
}

/// Fails if the command also writes this file.
pub(super) fn check_not_written(path: &Path, role: Role) -> io::Result<()> {
    let output = (role != Role::Replaceable).then(|| note(path, Some(role), &[None])).flatten();
    output.map_or(Ok(()), |output| Err(clash(path, &output, "writes")))
}

/// Fails if the command also reads this file.
pub(super) fn check_not_read(path: &Path) -> io::Result<()> {
    note(path, None, &[Some(Role::Start), Some(Role::Data)]).map_or(Ok(()), |input| Err(clash(path, &input, "reads")))
}

fn clash(path: &Path, other: &Path, verb: &str) -> io::Error {
    let alias = if path == other { String::new() } else { format!(", as {}", other.display()) };
    io::Error::other(format!("this command also {verb} that file{alias}; give the output another name"))
}

/// Allows a file that was read in `role` to be replaced, if it was read by a name with the same `extension`.
pub(super) fn allow_update(path: &Path, role: Role, extension: &str) {
    with_state(|state| {
        let key = (identity(path)?, Some(role));
        let is_alike = state.files.get(&key)?.to_string_lossy().to_ascii_lowercase().ends_with(extension);
        is_alike.then(|| state.files.remove(&key))
    });
}

pub(super) fn is_partial() -> bool {
    with_state(|state| state.is_partial.load(Ordering::SeqCst)).unwrap_or(false)
}

pub(super) fn note_diverted(path: &Path, instead: &Path) {
    with_state(|state| state.diverted.push([path, instead].map(Path::to_owned)));
}
