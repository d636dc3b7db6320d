//! Plaintext (`.cells`): a picture of dots and letters, below comments that start with `!`.

use std::io::{self, Write};

use super::placement::{self, Stated};
use super::text::{self, Line};
use super::{ReadOptions, too_large_for};
use crate::error::{Error, Result};
use crate::grid::CellsBuilder;
use crate::memory::Budget;
use crate::pattern::{Label, Pattern};
use crate::rule::Rule;

const LIVE: &[u8] = b"O*oXx";

pub(super) fn is_row(line: Line<'_>) -> bool {
    line.bytes.iter().all(|byte| *byte == b'.' || LIVE.contains(byte))
}

pub(super) fn read(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let (rule, grid) = options.rule_and_grid(text, None)?;
    let mut label = Label { rule, grid, ..Label::default() };
    let mut cells = CellsBuilder::new(label.rule.planes());
    let mut first_row: Option<Line<'_>> = None;
    let (mut y, mut size) = (0, [0, 0]);
    for line in text::lines(text, 0).skip_while(|line| line.bytes.is_empty()) {
        let placed = |error: Error| error.at(text, line.span());
        if line.after_marker("#R").or(line.after_marker("#P")).is_some() {
            return Err(placed(Error::input(
                "plaintext has no rule or position, and Life 1.05 has only . and * in its rows",
            )));
        }
        // Further down, `#` is more likely someone's live cell than a comment.
        if let Some(comment) = line.after("!").or(line.after("#").filter(|_| first_row.is_none())) {
            if comment.after("Rule:").is_some() && options.rule.is_none() && label.notes.warnings.is_empty() {
                label
                    .notes
                    .warnings
                    .push("a comment names a rule, but plaintext runs as Life unless --rule is given".into());
            }
            label.notes.add(comment.after("Name:"), comment.after("Author:"), comment).map_err(placed)?;
            continue;
        }
        if !line.bytes.is_empty() {
            if line.indent != first_row.get_or_insert(line).indent {
                let error = Error::input("this row is indented differently from the first");
                return Err(placed(error.help("write dead cells as dots, not spaces")));
            }
            read_row(text, line, y, &mut cells)?;
            options.budget().check_pattern(cells.bytes()).map_err(placed)?;
            size = [size[0].max(line.bytes.len() as i64), y + 1];
        }
        y += 1;
    }
    let first_row = first_row.ok_or_else(|| Error::input("no pattern found: the file holds only comments"))?;
    let body = placement::place(cells.finish(), Stated { position: None, size }, &label, options);
    Ok(Pattern { body: body.map_err(|error| error.at(text, first_row.span()))?, label })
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
        cells.put(x as i64, y, &[word]);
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

pub(crate) fn write(pattern: &Pattern, budget: Budget, out: &mut dyn Write) -> io::Result<()> {
    let is_small = pattern.bounds().is_none_or(|bounds| (bounds.width + 1u8) * bounds.height <= text::MAX_BYTES.into());
    let cells =
        is_small.then(|| pattern.body.shape(budget).ok()).flatten().ok_or_else(|| too_large_for("plaintext"))?;
    pattern.label.notes.write(["!Name: ", "!Author: ", "!"], out)?;
    let Some(rect) = cells.bounds() else { return writeln!(out, ".") };
    let width = rect.width() as usize;
    let mut picture = [vec![b'.'; width], vec![b'\n']].concat().repeat(rect.height() as usize);
    cells.for_each_run(|x, y, length, _| {
        picture[(y - rect.top) as usize * (width + 1) + (x - rect.left) as usize..][..length as usize].fill(b'O');
    });
    out.write_all(&picture)
}
