//! Golly's zip files, which hold a pattern together with its rule files.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::{ReadOptions, rule_file, text};
use crate::error::{Error, Result, printable};
use crate::pattern::Pattern;

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";

const NOT_PATTERNS: [&str; 10] = ["rule", "ruel", "lua", "py", "pl", "html", "htm", "png", "zip", "icons"];

/// The most names that a message lists.
const LISTED: usize = 4;

fn extension(name: &str) -> String {
    name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_ascii_lowercase())
}

fn damaged(cause: impl ToString) -> Error {
    Error::input(format!("the zip file cannot be unpacked: {}", printable(&cause.to_string())))
}

pub(super) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let is_shown =
        |name: &String| name.rsplit('/').next().is_some_and(|file| !file.is_empty() && !file.starts_with('.'));
    let names: Vec<_> = archive.file_names().flatten().map(String::from).filter(is_shown).collect();
    let mut patterns: Vec<_> = names.iter().filter(|name| !NOT_PATTERNS.contains(&&*extension(name))).collect();
    if patterns.len() > 1 {
        patterns.retain(|name| !["txt", "md"].contains(&&*extension(name)));
    }
    let [name] = patterns[..] else {
        let listed: Vec<_> = patterns.iter().take(LISTED).map(|name| printable(name)).collect();
        let error = Error::input(format!("the zip file holds {} patterns, and not one", patterns.len()));
        return Err(if listed.is_empty() {
            error
        } else {
            error.help(format!("unpack it, and pick one, such as {}", listed.join(", ")))
        });
    };
    let mut archived_rules = Vec::new();
    for name in names.iter().filter(|name| extension(name) == "rule") {
        let room = (rule_file::MAX_BYTES - archived_rules.len()) as u64;
        archive.by_name(name).map_err(damaged)?.take(room).read_to_end(&mut archived_rules).map_err(damaged)?;
        archived_rules.push(b'\n');
        if archived_rules.len() > rule_file::MAX_BYTES {
            return Err(rule_file::too_large());
        }
    }
    let entry = archive.by_name(name).map_err(damaged)?;
    let length = entry.size();
    let content = text::read_limited(entry, length).map_err(damaged)??;
    super::read_text(&content, &ReadOptions { archived_rules, ..options.clone() })
}
