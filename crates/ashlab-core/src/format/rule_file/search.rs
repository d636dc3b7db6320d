//! From a rule's name to the rule: the pattern's own, the notations, the user's rule files, the known names, and Golly's files.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{EXTENSIONS, MAX_BYTES, RuleText, from_bare, too_large};
use crate::error::{Error, Result};
use crate::file::{self, Role};
use crate::format::read_model;
use crate::format::text;
use crate::rule::{Rule, notation};

const MOST_CARRIED_BYTES: usize = 1 << 20;

/// Where to look.
pub(in crate::format) struct Search<'a> {
    /// The text of the pattern, which may carry its rule.
    pub(in crate::format) pattern: &'a [u8],
    /// The rule that its comments hold.
    pub(in crate::format) saved: Option<&'a Rule>,
    /// The name and content of each file that is in no folder.
    pub(in crate::format) offered: &'a [(String, Arc<[u8]>)],
    /// The folder of the pattern's file.
    pub(in crate::format) beside: Option<&'a Path>,
    pub(in crate::format) folders: &'a [PathBuf],
}

impl Search<'_> {
    pub(in crate::format) fn find(&self, spelling: &str) -> Result<Rule> {
        let spelling = spelling.trim();
        let name = EXTENSIONS.iter().find_map(|extension| spelling.strip_suffix(extension)).unwrap_or(spelling);
        // A file may have a name, such as `W300` or `B9-rings`, that fails as a notation.
        let as_notation = notation::spelled(spelling);
        // Files from older Gollys may carry History as a table, which would not tell marks from live cells.
        if !matches!(&as_notation, Ok(Some(rule)) if rule.has_trails()) {
            // A model's file beside the pattern may have been edited since the pattern was saved.
            let is_beside =
                || self.beside.is_some_and(|folder| file_in(folder, name.trim_end_matches(".toml"), ".toml").is_some());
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
        let own: Vec<_> = self.beside.map(Path::to_owned).into_iter().chain(self.folders.iter().cloned()).collect();
        let in_folders = |folders: &[PathBuf], is_own: bool| {
            let file = |folder: &PathBuf| EXTENSIONS.iter().find_map(|extension| file_in(folder, name, extension));
            folders.iter().find_map(file).map(|path| read_file(&path, is_own))
        };
        let model = || {
            own.iter()
                .find_map(|folder| file_in(folder, name.trim_end_matches(".toml"), ".toml"))
                .map(|path| read_model(&path))
        };
        let found = in_folders(&own, true)
            .or_else(model)
            .or_else(|| notation::named(name))
            .or_else(|| in_folders(&self.gollys_folders(), false));
        found.unwrap_or_else(|| {
            as_notation?;
            let folders = own.into_iter().chain(self.gollys_folders());
            let files = folders.flat_map(|folder| EXTENSIONS.map(|extension| names_in(&folder, extension)).concat());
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

    /// Those of a Golly that the pattern came with, of its user, and of one that is installed.
    fn gollys_folders(&self) -> Vec<PathBuf> {
        let beside = self.beside.and_then(|folder| fs::canonicalize(folder).ok());
        let patterns =
            beside.iter().flat_map(|folder| folder.ancestors()).filter(|folder| folder.ends_with("Patterns"));
        let home = std::env::home_dir().into_iter().flat_map(|home| {
            [".golly", "Library/Application Support/Golly", "AppData/Roaming/Golly"].map(|golly| home.join(golly))
        });
        let installed = ["/usr/local/share/golly", "/usr/share/golly"].map(PathBuf::from);
        let gollys = patterns.filter_map(|folder| folder.parent().map(Path::to_owned)).chain(home).chain(installed);
        gollys.map(|golly| golly.join("Rules")).collect()
    }
}

fn names_in(folder: &Path, extension: &str) -> Vec<String> {
    let files =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = files.filter_map(|file| file.strip_suffix(extension).map(String::from)).collect();
    names.sort_unstable();
    names
}

/// Only the folder's own listing is used, so a name in someone's pattern cannot lead outside it.
fn file_in(folder: &Path, name: &str, extension: &str) -> Option<PathBuf> {
    // Golly spells a slash in a file's name as an underscore.
    let (name, names) = (name.replace(['/', '\\'], "_"), names_in(folder, extension));
    let found =
        names.iter().find(|found| **found == name).or(names.iter().find(|found| found.eq_ignore_ascii_case(&name)));
    Some(folder.join(format!("{}{extension}", found?))).filter(|path| path.is_file())
}

fn carried_in(text: &[u8], name: &str) -> Option<Result<Rule>> {
    let (source, name) = RuleText::all_in(text).find_map(|source| Some((source, source.called(name)?)))?;
    Some(source.read(name.clone(), None).map(|rule| rule.carrying(source.tidied(&name))))
}

fn stem(path: &Path) -> String {
    text::words(path.file_stem().unwrap_or_default().as_encoded_bytes())
}

/// The rule goes by the name of its file, and a short one that is the user's own goes on with the pattern.
pub(in crate::format) fn read_file(path: &Path, is_own: bool) -> Result<Rule> {
    let (text, name) = (read_text(path)?, stem(path));
    let shared = name
        .rsplit_once('-')
        .and_then(|(family, _)| read_text(&file_in(path.parent()?, &format!("{family}-shared"), ".rule")?).ok());
    let shared = shared.as_deref().and_then(|shared| RuleText::all_in(shared).next());
    read(&text, name, shared, is_own && text.len() <= MOST_CARRIED_BYTES)
        .map_err(|error| error.in_file(&path.to_string_lossy()))
}

/// A rule that has no file to be found in again, so it goes on with the pattern whatever its size.
pub(in crate::format) fn read_content(path: &Path, text: &[u8]) -> Result<Rule> {
    read(text, RuleText::all_in(text).next().map_or_else(|| stem(path), RuleText::name), None, true)
}

fn read(text: &[u8], name: String, shared: Option<RuleText<'_>>, is_carried: bool) -> Result<Rule> {
    let carried =
        |source: RuleText<'_>, rule: Rule| if is_carried { rule.carrying(source.tidied(&name)) } else { rule };
    if let Some(source) = RuleText::all_in(text).next() {
        return Ok(carried(source, source.read(name.clone(), shared)?));
    }
    let (whole, lookup) = from_bare(text, &name)?;
    let source = RuleText::all_in(&whole).next().expect("it starts with @RULE");
    Ok(carried(source, source.dressed(name.clone(), lookup, shared)))
}

fn read_text(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = file::open(path, Role::Data).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| Error::io("read", path, &error))?;
    let text = if bytes.len() > MAX_BYTES { Err(too_large()) } else { text::decode(&bytes).map(Vec::from) };
    text.map_err(|error| error.in_file(&path.to_string_lossy()))
}
