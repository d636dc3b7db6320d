//! LifeViewer scripts, which appear in comments between `[[` and `]]`. Most only control the view, and are kept as
//! comments. A script that changes the cells or the run is rejected, since the pattern is different without it.

use ashlab_base::{Error, Result};
use ashlab_grid::Grid;
use memchr::memmem;

use crate::{Pattern, ReadOptions};

pub(crate) fn suggest_ignoring(error: Error) -> Error {
    error.suggest("ignore_script", "reads the cells without it")
}

/// Each command, and what it does.
const CHANGES: [(&str, &str); 4] = [
    ("PASTE", "adds or removes cells"),
    ("RANDOMIZE", "replaces the cells with random ones"),
    ("RANDOMIZE2", "replaces the cells with random ones"),
    ("KILLGLIDERS", "removes escaping gliders"),
];

/// These matter only where there are edges.
const MOVES: [(&str, &str); 2] =
    [("XOFFSET", "moves the cells on their grid"), ("YOFFSET", "moves the cells on their grid")];

/// Rejects a script that changes the run or, with `ignore_script`, removes it from the comments.
pub(crate) fn check(text: &[u8], pattern: &mut Pattern, options: &ReadOptions) -> Result<()> {
    let moves = if pattern.world.grid == Grid::PLANE { &[][..] } else { &MOVES };
    let (mut is_in_script, mut is_quoted, mut previous) = (false, false, "");
    let (mut found, mut is_script_line) = (None, Vec::new());
    for comment in &pattern.notes.comments {
        let mut has_script = is_in_script;
        for word in comment.split_whitespace() {
            match word {
                _ if is_in_script && (is_quoted || word.starts_with('"')) => {
                    let rest = if is_quoted { word } else { &word[1..] };
                    is_quoted = !rest.ends_with('"') || rest.ends_with("\\\"");
                }
                "[[" => (is_in_script, has_script) = (true, true),
                "]]" => is_in_script = false,
                // After COLOR, PASTE names a part of the display.
                _ if is_in_script && !["COLOR", "COLOUR"].iter().any(|key| key.eq_ignore_ascii_case(previous)) => {
                    let command = CHANGES.iter().chain(moves).find(|(command, _)| command.eq_ignore_ascii_case(word));
                    found = found.or(command.map(|(_, effect)| (word.to_owned(), effect)));
                }
                _ => {}
            }
            previous = word;
        }
        is_script_line.push(has_script);
    }
    let Some((command, effect)) = found else { return Ok(()) };
    if options.ignore_script {
        let mut is_script_line = is_script_line.into_iter();
        pattern.notes.comments.retain(|_| is_script_line.next() == Some(false));
        return Ok(());
    }
    let error = Error::unsupported(format!("a LifeViewer script {effect} with {command}, and ashlab runs no scripts"));
    let start = memmem::find(text, b"[[").unwrap_or(0);
    let at = start + memmem::find(&text[start..], command.as_bytes()).unwrap_or(0);
    Err(suggest_ignoring(error.at(text, at..at + command.len())))
}
