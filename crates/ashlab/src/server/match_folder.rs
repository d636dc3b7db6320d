//! Stores each match as a file.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use ashlab_lab::BoxError;
use ashlab_lab::matches::{Storage, is_token};

use crate::Failure;

pub(super) struct MatchFolder(PathBuf);

impl MatchFolder {
    /// Creates the folder, and checks that it can be written.
    pub(super) fn open(folder: PathBuf) -> Result<Self, Failure> {
        std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder)).map_err(|error| {
            format!("cannot keep matches in {}: {error}\nhelp: --matches names another folder", folder.display())
        })?;
        Ok(Self(folder))
    }

    fn path(&self, id: &str) -> PathBuf {
        self.0.join(format!("{id}.json"))
    }

    /// Only the user can read the file. It is synced, so a move that a page has seen survives a power cut.
    fn write(&self, id: &str, text: &str) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_data()?;
        file.persist(self.path(id))?;
        // The new name is part of the folder.
        #[cfg(unix)]
        std::fs::File::open(&self.0)?.sync_all()?;
        Ok(())
    }
}

impl Storage for MatchFolder {
    fn load(&self, id: &str) -> Option<String> {
        std::fs::read_to_string(self.path(id)).ok()
    }

    fn save(&self, id: &str, text: &str) -> Result<(), BoxError> {
        self.write(id, text).map_err(cannot("save the match"))
    }

    fn remove(&self, id: &str) -> Result<(), BoxError> {
        std::fs::remove_file(self.path(id)).map_err(cannot("delete the match"))
    }

    fn list(&self) -> Result<Vec<(String, u64)>, BoxError> {
        let listed = |entry: std::fs::DirEntry| {
            let id = entry.file_name().to_str()?.strip_suffix(".json").filter(|id| is_token(id))?.to_owned();
            let age = entry.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
            Some((id, age.as_millis() as u64))
        };
        Ok(std::fs::read_dir(&self.0).map_err(cannot("list the matches"))?.flatten().filter_map(listed).collect())
    }
}

/// A guest may see the message, so it has no path.
fn cannot(action: &str) -> impl Fn(io::Error) -> BoxError {
    move |error| format!("the server cannot {action}: {}", error.kind()).into()
}
