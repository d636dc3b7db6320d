//! From a rule's name to the rule: the pattern's own, the notations, the user's rule files, the known names, and Golly's files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ashlab_base::{Error, Files, Result, Role, text};
use ashlab_rule::rule_file::{EXTENSIONS, MAX_BYTES, RuleText, read, stem, too_large};
use ashlab_rule::{Rule, notation};

use crate::read_model;

const MAX_CARRIED_BYTES: usize = 1 << 20;

/// Where to look.
pub(crate) struct Search<'a> {
    /// The text of the pattern, which may carry its rule.
    pub pattern: &'a [u8],
    /// The rule that its comments hold.
    pub(crate) saved: Option<&'a Rule>,
    /// The name and content of each file that is in no folder.
    pub(crate) offered: &'a [(String, Arc<[u8]>)],
    /// The folder of the pattern's file.
    pub(crate) beside: Option<PathBuf>,
    pub files: &'a Files,
    pub(crate) folders: &'a [PathBuf],
}

impl Search<'_> {
    pub(crate) fn find(&self, spelling: &str) -> Result<Rule> {
        let spelling = spelling.trim();
        let name = EXTENSIONS.iter().find_map(|extension| spelling.strip_suffix(extension)).unwrap_or(spelling);
        // A file may have a name, such as `W300` or `B9-rings`, that fails as a notation.
        let as_notation = notation::spelled(spelling);
        // Files from older Gollys may carry History as a table, which would not tell marks from live cells.
        if !matches!(&as_notation, Ok(Some(rule)) if rule.has_trails()) {
            // A model's file beside the pattern may have been edited since the pattern was saved.
            let is_beside = || {
                self.beside.as_ref().is_some_and(|folder| {
                    file_in(self.files, folder, name.trim_end_matches(".toml"), ".toml").is_some()
                })
            };
            let saved = self
                .saved
                .filter(|rule| rule.to_string() == spelling && !(rule.model().is_some() && is_beside()))
                .cloned()
                .map(Ok);
            if let Some(own) = saved.or_else(|| carried_in(self.pattern, name)) {
                return own;
            }
        }
        if let Ok(Some(rule)) = as_notation {
            return Ok(rule);
        } else if let Some(offered) = self.among_offered(name) {
            return offered;
        }
        let own: Vec<_> = self.beside.iter().chain(self.folders).cloned().collect();
        let in_folders = |folders: &[PathBuf], is_own: bool| {
            let file =
                |folder: &PathBuf| EXTENSIONS.iter().find_map(|extension| file_in(self.files, folder, name, extension));
            folders.iter().find_map(file).map(|path| read_file(self.files, &path, is_own))
        };
        let model = || {
            own.iter()
                .find_map(|folder| file_in(self.files, folder, name.trim_end_matches(".toml"), ".toml"))
                .map(|path| read_model(self.files, &path))
        };
        let found = in_folders(&own, true)
            .or_else(model)
            .or_else(|| notation::named(name))
            .or_else(|| in_folders(&self.files.golly_rule_folders(self.beside.as_deref()), false));
        found.unwrap_or_else(|| {
            as_notation?;
            let folders = own.into_iter().chain(self.files.golly_rule_folders(self.beside.as_deref()));
            let files = folders
                .flat_map(|folder| EXTENSIONS.map(|extension| names_in(self.files, &folder, extension)).concat());
            Err(notation::unknown(spelling, &files.collect::<Vec<_>>()))
        })
    }

    /// The rule from a file of that name or, failing that, from one that calls its rule so.
    fn among_offered(&self, name: &str) -> Option<Result<Rule>> {
        let is_named = |file: &str| {
            file.rsplit_once('.').is_some_and(|(stem, _)| stem.eq_ignore_ascii_case(name.trim_end_matches(".toml")))
        };
        if let Some((file, content)) = self.offered.iter().find(|(file, _)| is_named(file)) {
            return Some(Rule::from_file(file, content));
        }
        self.offered.iter().find_map(|(file, content)| {
            Some(carried_in(&text::decode(content).ok()?, name)?.map_err(|error| error.in_file(file)))
        })
    }
}

fn names_in(files: &Files, folder: &Path, extension: &str) -> Vec<String> {
    let entries = files.list(folder).unwrap_or_default();
    let mut names: Vec<_> = entries.iter().filter_map(|file| file.strip_suffix(extension).map(String::from)).collect();
    names.sort_unstable();
    names
}

/// Only the folder's own listing is used, so a name in someone's pattern cannot lead outside it.
fn file_in(files: &Files, folder: &Path, name: &str, extension: &str) -> Option<PathBuf> {
    // Golly spells a slash in a file's name as an underscore.
    let (name, names) = (name.replace(['/', '\\'], "_"), names_in(files, folder, extension));
    let found =
        names.iter().find(|found| **found == name).or(names.iter().find(|found| found.eq_ignore_ascii_case(&name)));
    Some(folder.join(format!("{}{extension}", found?))).filter(|path| files.is_file(path))
}

fn carried_in(text: &[u8], name: &str) -> Option<Result<Rule>> {
    let (source, name) = RuleText::all_in(text).find_map(|source| Some((source, source.called(name)?)))?;
    Some(source.read(name.clone(), None).map(|rule| rule.carrying(source.tidied(&name))))
}

/// The rule goes by the name of its file, and a short one that is the user's own goes on with the pattern.
pub(crate) fn read_file(files: &Files, path: &Path, is_own: bool) -> Result<Rule> {
    let (text, name) = (read_text(files, path)?, stem(path));
    let shared = name.rsplit_once('-').and_then(|(family, _)| {
        read_text(files, &file_in(files, path.parent()?, &format!("{family}-shared"), ".rule")?).ok()
    });
    let shared = shared.as_deref().and_then(|shared| RuleText::all_in(shared).next());
    read(&text, name, shared, is_own && text.len() <= MAX_CARRIED_BYTES)
        .map_err(|error| error.in_file(&path.to_string_lossy()))
}

fn read_text(files: &Files, path: &Path) -> Result<Vec<u8>> {
    let bytes = files.read(path, Role::Data, MAX_BYTES as u64 + 1).map_err(|error| Error::io("read", path, &error))?;
    let text = if bytes.len() > MAX_BYTES { Err(too_large()) } else { text::decode(&bytes).map(Vec::from) };
    text.map_err(|error| error.in_file(&path.to_string_lossy()))
}
