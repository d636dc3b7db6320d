//! Stores each match as a file.

use std::io::{self, Write};
use std::path::PathBuf;

use ashlab_lab::BoxError;
use ashlab_lab::matches::Storage;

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
        self.write(id, text).map_err(|error| format!("the server cannot save the match: {}", error.kind()).into())
    }
}
