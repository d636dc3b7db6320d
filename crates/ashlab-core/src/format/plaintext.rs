//! Plaintext (`.cells`): a picture of dots and letters, below comments that start with `!`.

use std::io::{self, Write};

use super::ReadOptions;
use super::placement::{self, Stated};
use super::text::{self, Line};
use crate::error::{Error, Result};
use crate::grid::CellsBuilder;
use crate::number::byte_size;
use crate::pattern::{Label, Notes, Pattern};
use crate::rule::Rule;

const LIVE: &[u8] = b"O*oXx";

pub(super) fn is_row(line: Line<'_>) -> bool {
    line.bytes.iter().all(|byte| *byte == b'.' || LIVE.contains(byte))
}

pub(super) fn read(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let (rule, grid) = (options.rule.clone().unwrap_or_default(), options.grid.unwrap_or_default());
    let mut notes = Notes::default();
    let mut cells = CellsBuilder::new(rule.planes());
    let mut first_row: Option<Line<'_>> = None;
    let (mut y, mut size) = (0, [0, 0]);
    for line in text::lines(text, 0) {
        if let Some(comment) = line.after("!").or(line.after("#")) {
            note(&mut notes, comment);
            continue;
        }
        if !line.bytes.is_empty() {
            if line.indent != first_row.get_or_insert(line).indent {
                let error = Error::input("this row is indented differently from the first").at(text, line.span());
                return Err(error.help("write dead cells as dots, not spaces"));
            }
            read_row(text, line, y, &mut cells)?;
            size = [size[0].max(line.bytes.len() as i64), y + 1];
        }
        y += 1;
    }
    let first_row = first_row.ok_or_else(|| Error::input("no pattern found: the file holds only comments"))?;
    let mut cells = cells.finish();
    let stated = Stated { position: None, size };
    placement::place(&mut cells, stated, grid, options).map_err(|error| error.at(text, first_row.span()))?;
    Ok(Pattern { cells, label: Label { rule, grid, notes, ..Label::default() } })
}

fn note(notes: &mut Notes, comment: Line<'_>) {
    match (comment.after("Name:"), comment.after("Author:")) {
        (Some(name), _) if notes.name.is_none() => notes.name = Some(text::words(name.bytes)),
        (_, Some(author)) if notes.author.is_none() => notes.author = Some(text::words(author.bytes)),
        _ => notes.comments.push(text::words(comment.bytes)),
    }
}

fn read_row(text: &[u8], line: Line<'_>, y: i64, cells: &mut CellsBuilder) -> Result<()> {
    for (x, chunk) in (0..).step_by(64).zip(line.bytes.chunks(64)) {
        let mut word = 0;
        for (bit, byte) in chunk.iter().enumerate() {
            if LIVE.contains(byte) {
                word |= 1 << bit;
            } else if *byte != b'.' {
                let error = text::unexpected(text, line.start + x + bit, "in a plaintext row");
                return Err(error.help("a dead cell is . and a live one is O"));
            }
        }
        cells.put(x as i64, y, &[word, 0]);
    }
    Ok(())
}

/// Refuses a rule whose states plaintext would merge.
pub(crate) fn check_rule(rule: &Rule) -> Result<()> {
    if rule.states() == 2 {
        return Ok(());
    }
    Err(Error::unsupported(format!("a .cells file has one live state, so it cannot hold {rule}"))
        .help("write .rle instead"))
}

pub(crate) fn write(pattern: &Pattern, out: &mut dyn Write) -> io::Result<()> {
    let bounds = pattern.cells.bounds();
    if bounds.is_some_and(|rect| (rect.width() + 1).saturating_mul(rect.height()) as u64 > text::MAX_BYTES) {
        let limit = byte_size(text::MAX_BYTES.into());
        return Err(io::Error::other(format!(
            "as plaintext the pattern would pass the limit of {limit}; write .rle instead"
        )));
    }
    let Notes { name, author, comments } = &pattern.label.notes;
    let named =
        [("Name: ", name), ("Author: ", author)].into_iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
    for (key, value) in named.chain(comments.iter().map(|comment| ("", comment))) {
        writeln!(out, "!{key}{value}")?;
    }
    let Some(rect) = bounds else { return writeln!(out, ".") };
    let width = rect.width() as usize;
    let mut picture = [vec![b'.'; width], vec![b'\n']].concat().repeat(rect.height() as usize);
    pattern.cells.for_each_run(|x, y, length, _| {
        picture[(y - rect.top) as usize * (width + 1) + (x - rect.left) as usize..][..length as usize].fill(b'O');
    });
    out.write_all(&picture)
}
