//! Files that appear whole or not at all: each is written beside its place, and then renamed into it.

mod guard;
mod lock;

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

pub use self::guard::FileGuard;
pub(crate) use self::guard::{Role, allow_update, check_unread, is_partial, note_diverted, open};
pub use self::lock::FileLock;
use crate::error::{Error, Result};

/// A file being written. Dropping it leaves no trace.
pub(crate) struct PendingFile {
    /// As the user gave it, for messages.
    path: PathBuf,
    /// With links followed, so that a link is written through rather than replaced.
    target: PathBuf,
    writer: BufWriter<NamedTempFile>,
}

impl PendingFile {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let target = resolved(path);
        let file = check_unread(path).and_then(|()| temporary_beside(&target));
        let file = file.map_err(|error| Error::io("write", path, &error))?;
        Ok(Self { path: path.to_owned(), target, writer: BufWriter::new(file) })
    }

    /// Whole and on the disk, but not yet in its place.
    pub(crate) fn filled(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self> {
        let mut file = Self::create(path)?;
        file.write(|out| write(out))?;
        file.sync().map(|()| file)
    }

    pub(crate) fn write<T>(&mut self, write: impl FnOnce(&mut BufWriter<NamedTempFile>) -> io::Result<T>) -> Result<T> {
        write(&mut self.writer).map_err(|error| Error::io("write", &self.path, &error))
    }

    /// Puts all that was written on the disk, so that only the renaming is left to fail.
    pub(crate) fn sync(&mut self) -> Result<()> {
        self.write(|writer| writer.flush().and_then(|()| writer.get_ref().as_file().sync_data()))
    }

    /// Moves the file, which must have been synced, into its place. A [partial](FileGuard::set_partial) result goes
    /// beside any file that is there.
    pub(crate) fn commit(self) -> Result<()> {
        if !is_partial() || !self.target.exists() {
            return self.replace();
        }
        let (path, free) = (self.path.clone(), free_path(&self.path));
        self.commit_as(&free).map(|()| note_diverted(&path, &free))
    }

    /// Moves it into its place in any case, as a record of progress must be.
    pub(crate) fn replace(self) -> Result<()> {
        let target = self.target.clone();
        self.commit_as(&target)
    }

    pub(crate) fn commit_as(self, target: &Path) -> Result<()> {
        let file = self.writer.into_inner().map_err(io::IntoInnerError::into_error);
        let placed = file.and_then(|file| file.persist(target).map_err(|failure| failure.error));
        placed.map(drop).map_err(|error| Error::io("write", &self.path, &error))
    }
}

/// Writes a file that stands on its own.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    PendingFile::filled(path, write)?.commit()
}

/// Writes a record of progress, which replaces the last one even after an interruption.
pub(crate) fn write_progress(path: &Path, text: &str) -> Result<()> {
    PendingFile::filled(path, |out| out.write_all(text.as_bytes()))?.replace()
}

/// The path itself if no file has it, and otherwise one such as `name.partial.rle` or `name.partial2.nodes.csv`.
pub(crate) fn free_path(path: &Path) -> PathBuf {
    const DOUBLE_EXTENSIONS: [&str; 4] = [".gz", ".nodes.csv", ".cells.csv", ".clusters.csv"];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_double = DOUBLE_EXTENSIONS.iter().any(|end| name.to_ascii_lowercase().ends_with(end));
    let dot = name.rmatch_indices('.').nth(is_double.into()).map_or(name.len(), |(dot, _)| dot);
    let (stem, extension) = name.split_at(dot);
    let marks = std::iter::once(String::new()).chain((2..).map(|number: u32| number.to_string()));
    let others = marks.map(|mark| path.with_file_name(format!("{stem}.partial{mark}{extension}")));
    std::iter::once(path.to_owned()).chain(others).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// Which of `extensions` the path has. Any other is refused, and so is a path that cannot be written.
pub fn check_output(path: &Path, extensions: &[&'static str]) -> Result<&'static str> {
    let name = path.to_string_lossy().to_ascii_lowercase();
    let extension = extensions.iter().find(|extension| name.ends_with(*extension)).ok_or_else(|| {
        Error::input(format!("cannot tell which format to write to {}", path.display()))
            .help(format!("the formats here end in {}", extensions.join(", ")))
    })?;
    PendingFile::create(path).map(|_| *extension)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether two paths name the same file, which need not exist yet.
pub fn is_same(a: &Path, b: &Path) -> bool {
    let resolved = |path: &Path| {
        fs::canonicalize(path).ok().or_else(|| Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?)))
    };
    resolved(a).is_some_and(|a| Some(a) == resolved(b))
}

fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// How the names of the temporary files for `target` start.
fn prefix_for(target: &Path) -> String {
    format!(".ashlab-{:08x}-", xxh3_64(target.file_name().unwrap_or_default().as_encoded_bytes()) as u32)
}

/// Removes what a process that was killed while writing `path` left beside it. One that stays does no harm.
pub fn remove_leftovers(path: &Path) {
    let target = resolved(path);
    let (entries, prefix) = (fs::read_dir(folder_of(&target)).into_iter().flatten().flatten(), prefix_for(&target));
    let is_temporary = |name: &str| name.starts_with(&prefix) && name.ends_with(".tmp");
    let is_in_use =
        |path: &Path| File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
    for entry in entries.filter(|entry| is_temporary(&entry.file_name().to_string_lossy()) && !is_in_use(&entry.path()))
    {
        let _ = fs::remove_file(entry.path());
    }
}

fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    let (mut builder, prefix) = (tempfile::Builder::new(), prefix_for(target));
    builder.prefix(&prefix).suffix(".tmp");
    // Temporary files are private by default, but this one is to become an ordinary file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let existing = match fs::metadata(target) {
        Ok(metadata) if !metadata.is_file() => return Err(io::Error::other("it is not an ordinary file")),
        Ok(metadata) if metadata.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(metadata) => Some(metadata.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let file = builder.tempfile_in(folder_of(target))?;
    // This tells it from a leftover, on a file system that has locks.
    let _ = file.as_file().try_lock();
    if let Some(permissions) = existing {
        file.as_file().set_permissions(permissions)?;
    }
    Ok(file)
}
