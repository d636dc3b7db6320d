//! Zip files, which hold patterns together with their rule files, scripts, pictures and notes.

use std::io::{Cursor, Read};

use ashlab_base::{Error, Result, ensure, printable, quoted, text};
use ashlab_rule::rule_file;
use itertools::Itertools;
use zip::ZipArchive;

use super::{detect, read_limited};
use crate::{EXTENSIONS, Pattern, ReadOptions, table};

const PICTURES: [&str; 4] = ["png", "gif", "tif", "tiff"];
const NOT_PATTERNS: [&str; 23] = [
    "ruel", "icons", "colors", "toml", "lua", "py", "pl", "js", "sh", "bat", "html", "htm", "css", "pdf", "doc",
    "docx", "jpg", "jpeg", "bmp", "svg", "zip", "db", "ini",
];

const DOCUMENT_PREFIXES: [&str; 7] = ["readme", "read me", "license", "licence", "copying", "changes", "changelog"];

/// How much of a text file is read to tell whether it is a pattern, and how many files are tested like that.
const SAMPLED_BYTES: u64 = 64 << 10;
const MAX_SAMPLED: usize = 1000;

const MAX_LISTED: usize = 20;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// The kinds of file, in order of how likely each is to be the pattern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Pattern,
    Data,
    Picture,
    Text,
}

/// A workbook is a zip file too, and is read as a table.
pub(crate) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(table::ZIP_SIGNATURE) && !table::is_workbook(bytes)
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
    let is_visible = |path: &String| !file_name(path).is_empty() && !path.split(['/', '\\']).any(is_hidden);
    let paths = archive.file_names().flatten().map(String::from).filter(is_visible).sorted();
    let (rules, others): (Vec<_>, Vec<_>) = paths.partition(|path| rule_file::is_rule_file(path));
    let path = choose_file(&mut archive, &others, options.pick.as_deref())?;

    let (mut options, mut bytes_left) = (ReadOptions { pick: None, ..options.clone() }, rule_file::MAX_BYTES);
    let mut rule_files = Vec::new();
    for rule in &rules {
        let mut content = Vec::new();
        let entry = archive.by_name(rule).map_err(damaged)?;
        entry.take(bytes_left as u64 + 1).read_to_end(&mut content).map_err(damaged)?;
        bytes_left = bytes_left.checked_sub(content.len()).ok_or_else(rule_file::too_large)?;
        rule_files.push((rule, content));
    }
    // Of two rule files with the same name, prefer the one in the pattern's folder, and then the newer format.
    let folder = |path: &str| path[..path.len() - file_name(path).len()].to_owned();
    rule_files.sort_by_key(|(rule, _)| (folder(rule) != folder(path), extension(rule)));
    let named = rule_files.into_iter().map(|(rule, content)| (file_name(rule).into(), content.into()));
    options.rule_files.splice(..0, named);

    let entry = archive.by_name(path).map_err(damaged)?;
    let length = entry.size();
    let content = read_limited(entry, length).map_err(damaged)?;
    let pattern = content.and_then(|content| {
        ensure!(!is_archive(&content), Error::unsupported("a zip file inside another must be unpacked first"));
        super::read_content(&content, &options)
    });
    pattern.map_err(|error| error.help(format!("that is {}, in the zip file", printable(path))))
}

/// The file that `pick` names by its path, its name or its stem, and otherwise the only pattern.
fn choose_file<'a>(archive: &mut Archive<'_>, paths: &'a [String], pick: Option<&str>) -> Result<&'a str> {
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
            ref several => Err(ambiguity_error(format!("the zip file holds {} patterns", several.len()), several)),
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
    let (cause, candidates) = match likeliest(named) {
        found if found.len() == 1 => return Ok(found[0]),
        found if found.is_empty() => ("no pattern".into(), likeliest(paths.iter().collect())),
        found => (format!("{} of the name", found.len()), found),
    };
    Err(ambiguity_error(format!("the zip file holds {cause} {}", quoted(pick)), &candidates))
}

fn ambiguity_error(cause: String, paths: &[&str]) -> Error {
    let rest = (paths.len() > MAX_LISTED).then(|| format!("and {} more", paths.len() - MAX_LISTED));
    let listed: Vec<_> = paths.iter().take(MAX_LISTED).map(|path| printable(path)).chain(rest).collect();
    let error = Error::input(cause);
    if listed.is_empty() { error } else { error.suggest_choices("pick", listed) }
}

/// Classifies a file by its extension. Plain text is classified by its first lines, until `samples` reaches 0.
fn kind(archive: &mut Archive<'_>, path: &str, samples: &mut usize) -> Option<Kind> {
    let (name, extension) = (file_name(path).to_ascii_lowercase(), extension(path));
    match &*extension {
        known if NOT_PATTERNS.contains(&known) => None,
        known if EXTENSIONS.iter().any(|pattern| pattern[1..] == *known) => Some(Kind::Pattern),
        _ if DOCUMENT_PREFIXES.iter().any(|note| name.starts_with(note)) => None,
        known if PICTURES.contains(&known) => Some(Kind::Picture),
        "" | "txt" if *samples > 0 => {
            *samples -= 1;
            let mut sample = Vec::new();
            let read = archive.by_name(path).map(|file| file.take(SAMPLED_BYTES).read_to_end(&mut sample));
            let text = matches!(read, Ok(Ok(_))).then(|| text::decode(&sample).ok()).flatten();
            let is_pattern = text.is_some_and(|text| matches!(detect::reader_for(&text), Ok(Ok(_))));
            Some(if is_pattern { Kind::Pattern } else { Kind::Text })
        }
        "" | "txt" | "md" => Some(Kind::Text),
        _ => Some(Kind::Data),
    }
}
