//! Finding a rule by its name. The search order is: a rule embedded in the pattern, the rule notations, the user's rule
//! files, the built-in names, and the files of an installed Golly.

use std::path::{Path, PathBuf};

use ashlab_base::{Error, Files, Result, Role, text};
use ashlab_rule::rule_file::{EXTENSIONS, MAX_BYTES, RuleText, model_name, read, stem, too_large};
use ashlab_rule::{Rule, notation};
use itertools::Itertools;

use crate::ReadOptions;

const MAX_EMBEDDED_BYTES: usize = 1 << 20;

impl ReadOptions {
    /// `pattern` is the text of the pattern that names the rule, and may embed it.
    pub(super) fn find_rule(&self, full_name: &str, pattern: &[u8]) -> Result<Rule> {
        let own_folder = self.source.as_deref().and_then(Path::parent).map(|folder| Path::new(".").join(folder));
        let full_name = full_name.trim();
        let name = EXTENSIONS.iter().find_map(|extension| full_name.strip_suffix(extension)).unwrap_or(full_name);
        // A rule file may have a name, such as `W300` or `B9-rings`, that looks like a notation but is invalid.
        let as_notation = notation::parse(full_name);
        let model_in = |folder: &PathBuf| file_in(&self.files, folder, name.trim_end_matches(".toml"), ".toml");
        // Older Golly files may embed History as a table, which would not distinguish marks from live cells.
        if !matches!(&as_notation, Ok(Some(rule)) if rule.has_trails()) {
            // A model's file beside the pattern may have been edited since the pattern was saved.
            let may_be_stale = |rule: &Rule| rule.model().is_some() && own_folder.as_ref().and_then(model_in).is_some();
            let saved = self.saved_rule.as_ref().filter(|rule| rule.to_string() == full_name);
            if let Some(saved) = saved.filter(|rule| !may_be_stale(rule)) {
                return Ok(saved.clone());
            } else if let Some(embedded) = embedded_in(pattern, name) {
                return embedded;
            }
        }
        if let Ok(Some(rule)) = as_notation {
            return Ok(rule);
        } else if let Some(found) = self.find_in_memory(name) {
            return found;
        }
        let user_folders: Vec<_> = own_folder.iter().chain(&self.rule_folders).cloned().collect();
        let in_folders = |folders: &[PathBuf], is_users: bool| {
            let file = |folder: &PathBuf| EXTENSIONS.iter().find_map(|end| file_in(&self.files, folder, name, end));
            folders.iter().find_map(file).map(|path| read_file(&self.files, &path, is_users))
        };
        let golly_folders = || self.files.golly_rule_folders(own_folder.as_deref());
        let found = in_folders(&user_folders, true)
            .or_else(|| user_folders.iter().find_map(model_in).map(|path| read_model(&self.files, &path)))
            .or_else(|| notation::named(name))
            .or_else(|| in_folders(&golly_folders(), false));
        found.unwrap_or_else(|| {
            as_notation?;
            let names = |folder: PathBuf| EXTENSIONS.map(|end| names_in(&self.files, &folder, end)).concat();
            let known: Vec<_> = user_folders.into_iter().chain(golly_folders()).flat_map(names).collect();
            Err(notation::unknown(full_name, &known))
        })
    }

    /// The rule from the file of that name or, failing that, from a file whose `@RULE` line has that name.
    fn find_in_memory(&self, name: &str) -> Option<Result<Rule>> {
        let wanted = name.trim_end_matches(".toml");
        let is_named = |file: &str| file.rsplit_once('.').is_some_and(|(stem, _)| stem.eq_ignore_ascii_case(wanted));
        if let Some((file, content)) = self.rule_files.iter().find(|(file, _)| is_named(file)) {
            return Some(Rule::from_file(file, content));
        }
        self.rule_files.iter().find_map(|(file, content)| {
            Some(embedded_in(&text::decode(content).ok()?, name)?.map_err(|error| error.in_file(file)))
        })
    }
}

fn names_in(files: &Files, folder: &Path, extension: &str) -> Vec<String> {
    let entries = files.list(folder).unwrap_or_default();
    entries.iter().filter_map(|file| file.strip_suffix(extension)).sorted().map(String::from).collect()
}

/// Only the folder's listing is searched, so a name in an untrusted pattern cannot lead outside it.
fn file_in(files: &Files, folder: &Path, name: &str, extension: &str) -> Option<PathBuf> {
    // Golly writes a slash in a rule's name as an underscore in its file name.
    let (name, names) = (name.replace(['/', '\\'], "_"), names_in(files, folder, extension));
    let found = names.iter().find(|own| **own == name).or(names.iter().find(|own| own.eq_ignore_ascii_case(&name)));
    Some(folder.join(format!("{}{extension}", found?))).filter(|path| files.is_file(path))
}

fn embedded_in(text: &[u8], name: &str) -> Option<Result<Rule>> {
    let (source, name) = RuleText::all_in(text).find_map(|source| Some((source, source.called(name)?)))?;
    Some(source.read(name.clone(), None).map(|rule| rule.with_embedded_file(source.normalised_text(&name))))
}

/// Reads a rule, which is named after its file. A short file of the user's own is embedded in saved patterns.
pub(crate) fn read_file(files: &Files, path: &Path, is_users: bool) -> Result<Rule> {
    let (text, name) = (read_text(files, path)?, stem(path));
    let shared = name.rsplit_once('-').and_then(|(family, _)| {
        read_text(files, &file_in(files, path.parent()?, &format!("{family}-shared"), ".rule")?).ok()
    });
    let shared = shared.as_deref().and_then(|shared| RuleText::all_in(shared).next());
    read(&text, name, shared, is_users && text.len() <= MAX_EMBEDDED_BYTES)
        .map_err(|error| error.in_file(&path.to_string_lossy()))
}

pub(super) fn read_model(files: &Files, path: &Path) -> Result<Rule> {
    super::read_file(files, path, |bytes| Rule::from_model(&model_name(path), &text::decode_str(bytes)?))
}

fn read_text(files: &Files, path: &Path) -> Result<Vec<u8>> {
    let bytes = files.read(path, Role::Data, MAX_BYTES as u64 + 1).map_err(|error| Error::io("read", path, &error))?;
    let text = if bytes.len() > MAX_BYTES { Err(too_large()) } else { text::decode(&bytes).map(Vec::from) };
    text.map_err(|error| error.in_file(&path.to_string_lossy()))
}
