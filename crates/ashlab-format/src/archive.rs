//! Zip files, which hold patterns together with their rule files, scripts, pictures and notes.

use std::io::{Cursor, Read};

use ashlab_base::{Error, Result, printable, quoted};
use zip::ZipArchive;

use crate::{EXTENSIONS, Pattern, ReadOptions, detect, read_limited, rule_file, table, text};

pub(crate) const SIGNATURE: &[u8] = b"PK\x03\x04";

const PICTURES: [&str; 4] = ["png", "gif", "tif", "tiff"];
const NOT_PATTERNS: [&str; 23] = [
    "ruel", "icons", "colors", "toml", "lua", "py", "pl", "js", "sh", "bat", "html", "htm", "css", "pdf", "doc",
    "docx", "jpg", "jpeg", "bmp", "svg", "zip", "db", "ini",
];

/// How the names of notes start.
const NOTES: [&str; 7] = ["readme", "read me", "license", "licence", "copying", "changes", "changelog"];

/// So much of a text file is enough to tell whether it is a pattern, and so many such files are looked at.
const SAMPLED_BYTES: u64 = 64 << 10;
const MAX_SAMPLED: usize = 1000;

/// The most names that a message lists.
const LISTED: usize = 20;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// How likely a file is to be the pattern, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Pattern,
    Data,
    Picture,
    Text,
}

/// A workbook is a zip file too, and is read as a table.
pub(crate) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(SIGNATURE) && !table::is_workbook(bytes)
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// In lower case, and without `.gz`.
fn extension(path: &str) -> String {
    let name = file_name(path).to_ascii_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map_or(String::new(), |(_, extension)| extension.into())
}

fn damaged(cause: impl ToString) -> Error {
    Error::input(format!("the zip file cannot be unpacked: {}", printable(&cause.to_string())))
}

pub(crate) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let is_hidden = |part: &str| part == "__MACOSX" || (part.starts_with('.') && !["..", "."].contains(&part));
    let is_shown = |path: &String| !file_name(path).is_empty() && !path.split(['/', '\\']).any(is_hidden);
    let mut paths: Vec<_> = archive.file_names().flatten().map(String::from).filter(is_shown).collect();
    paths.sort_unstable();
    let (rules, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| rule_file::is_rule_file(path));
    let path = chosen(&mut archive, &others, options.pick.as_deref())?;

    let (mut options, mut room) = (ReadOptions { pick: None, ..options.clone() }, rule_file::MAX_BYTES);
    let mut offered = Vec::new();
    for rule in &rules {
        let mut content = Vec::new();
        archive.by_name(rule).map_err(damaged)?.take(room as u64 + 1).read_to_end(&mut content).map_err(damaged)?;
        room = room.checked_sub(content.len()).ok_or_else(rule_file::too_large)?;
        offered.push((rule, content));
    }
    // Of two rule files of one name, that beside the pattern comes first, and then the newer kind.
    let folder = |path: &str| path[..path.len() - file_name(path).len()].to_owned();
    offered.sort_by_key(|(rule, _)| (folder(rule) != folder(path), extension(rule)));
    options.offered.splice(..0, offered.into_iter().map(|(rule, content)| (file_name(rule).into(), content.into())));

    let entry = archive.by_name(path).map_err(damaged)?;
    let length = entry.size();
    let content = read_limited(entry, length).map_err(damaged)?;
    let pattern = content.and_then(|content| {
        if is_archive(&content) {
            return Err(Error::unsupported("a zip file inside another must be unpacked first"));
        }
        crate::read_content(&content, &options)
    });
    pattern.map_err(|error| error.help(format!("that is {}, in the zip file", printable(path))))
}

/// The file that `pick` names by its path, its name or its stem, and otherwise the only pattern.
fn chosen<'a>(archive: &mut Archive<'_>, paths: &'a [String], pick: Option<&str>) -> Result<&'a str> {
    let mut samples = MAX_SAMPLED;
    let mut likeliest = |paths: Vec<&'a String>| {
        let kinds: Vec<_> = paths.iter().map(|path| kind(archive, path, &mut samples)).collect();
        let best = kinds.iter().flatten().min().copied();
        let kept = paths.into_iter().zip(kinds).filter(|(_, kind)| best.is_some() && *kind == best);
        kept.map(|(path, _)| path.as_str()).collect::<Vec<_>>()
    };
    let Some(pick) = pick else {
        return match likeliest(paths.iter().collect())[..] {
            [] => Err(Error::input("the zip file holds no pattern").help("ashlab runs no Golly scripts")),
            [only] => Ok(only),
            ref several => Err(choice(format!("the zip file holds {} patterns", several.len()), several)),
        };
    };
    let is_named = |path: &&String| {
        let name = file_name(path);
        let stem = name.trim_end_matches(".gz").rsplit_once('.').map_or(name, |(stem, _)| stem);
        [path, name, stem].iter().any(|known| known.eq_ignore_ascii_case(pick))
    };
    let named: Vec<_> = paths.iter().filter(is_named).collect();
    if let Some(path) = named.iter().find(|path| path.as_str() == pick || named.len() == 1) {
        return Ok(path);
    }
    match likeliest(named)[..] {
        [] => {
            Err(choice(format!("the zip file holds no pattern {}", quoted(pick)), &likeliest(paths.iter().collect())))
        }
        [only] => Ok(only),
        ref several => {
            Err(choice(format!("the zip file holds {} of the name {}", several.len(), quoted(pick)), several))
        }
    }
}

fn choice(cause: String, paths: &[&str]) -> Error {
    let rest = (paths.len() > LISTED).then(|| format!("and {} more", paths.len() - LISTED));
    let listed: Vec<_> = paths.iter().take(LISTED).map(|path| printable(path)).chain(rest).collect();
    let error = Error::input(cause);
    if listed.is_empty() { error } else { error.suggest_choices("pick", listed) }
}

/// A file goes by its extension. One that could be any text goes by its first lines, while `samples` last.
fn kind(archive: &mut Archive<'_>, path: &str, samples: &mut usize) -> Option<Kind> {
    let (name, extension) = (file_name(path).to_ascii_lowercase(), extension(path));
    match &*extension {
        known if NOT_PATTERNS.contains(&known) => None,
        known if EXTENSIONS.iter().any(|pattern| pattern[1..] == *known) => Some(Kind::Pattern),
        _ if NOTES.iter().any(|note| name.starts_with(note)) => None,
        known if PICTURES.contains(&known) => Some(Kind::Picture),
        "" | "txt" if *samples > 0 => {
            *samples -= 1;
            let mut sample = Vec::new();
            let read =
                archive.by_name(path).ok().and_then(|file| file.take(SAMPLED_BYTES).read_to_end(&mut sample).ok());
            let text = read.and_then(|_| text::decode(&sample).ok());
            let is_pattern = text.is_some_and(|text| matches!(detect::reader_for(&text), Ok(Ok(_))));
            Some(if is_pattern { Kind::Pattern } else { Kind::Text })
        }
        "" | "txt" | "md" => Some(Kind::Text),
        _ => Some(Kind::Data),
    }
}
