//! Files that are held in memory, such as uploads and standard input.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::{FileSystem, Files, Role};

/// Named contents in the current folder, which can be read but not written.
#[derive(Default)]
pub struct MemoryFiles {
    pub contents: Vec<(String, Arc<Vec<u8>>)>,
    /// Where all other names are looked up.
    pub fallback: Option<Files>,
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

impl MemoryFiles {
    fn find(&self, path: &Path) -> Option<&[u8]> {
        let path = without_dots(path);
        self.contents.iter().find(|(name, _)| without_dots(Path::new(name)) == path).map(|(_, content)| &content[..])
    }
}

impl FileSystem for MemoryFiles {
    fn open(&self, path: &Path, role: Role) -> io::Result<(Box<dyn Read + '_>, u64)> {
        match (self.find(path), &self.fallback) {
            (Some(content), _) => Ok((Box::new(content), content.len() as u64)),
            (None, Some(fallback)) => fallback.open(path, role),
            (None, None) => Err(io::Error::new(io::ErrorKind::NotFound, "there is no such file")),
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        self.find(path).is_some() || self.fallback.as_ref().is_some_and(|fallback| fallback.is_file(path))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let others = self.fallback.as_ref().map_or(Ok(Vec::new()), |fallback| fallback.list(folder));
        if without_dots(folder) != Path::new("") {
            return others;
        }
        Ok(self.contents.iter().map(|(name, _)| name.clone()).chain(others.unwrap_or_default()).collect())
    }

    fn golly_rule_folders(&self, beside: Option<&Path>) -> Vec<PathBuf> {
        self.fallback.iter().flat_map(|fallback| fallback.golly_rule_folders(beside)).collect()
    }
}
