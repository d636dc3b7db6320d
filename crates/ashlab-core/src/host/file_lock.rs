//! An exclusive lock for a file that is replaced repeatedly. A lock on the file itself would be lost at the first
//! replacement, so the lock is on an empty file beside it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use ashlab_base::{Error, Files, Result};
use same_file::Handle;

use super::atomic_file::{folder_of, prefix_for, remove_leftovers, resolved};

/// The sole right to write a file, until this is dropped or the process ends.
pub struct FileLock {
    path: PathBuf,
    _held: Handle,
}

impl FileLock {
    /// Fails if the file cannot be written, or another command holds its lock.
    pub fn take(path: &Path) -> Result<Self> {
        Files::default().check_writable(path)?;
        let (target, failed) = (resolved(path), |error: io::Error| Error::io("write", path, &error));
        let beside = folder_of(&target).join(prefix_for(&target) + "lock");
        loop {
            let file = File::options().write(true).create(true).truncate(false).open(&beside).map_err(failed)?;
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                return Err(Error::input("another command is writing this file")
                    .in_file(&path.to_string_lossy())
                    .help("wait for that to end, or give another name"));
            }
            // The last holder may have removed it since it was opened.
            let held = Handle::from_file(file).map_err(failed)?;
            match Handle::from_path(&beside) {
                Ok(present) if present == held => {
                    remove_leftovers(path);
                    return Ok(Self { path: beside, _held: held });
                }
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(failed(error)),
                _ => {}
            }
        }
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
