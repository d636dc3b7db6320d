//! Run-length encoding, two-state and multi-state, with Golly's `#CXRLE` line for position and generation.

mod body;
mod header;
mod write;

pub(super) use header::is_header;
pub(crate) use write::write;

use super::text::{self, Line};
use super::{ReadOptions, placement, plaintext};
use crate::error::{Error, Result};
use crate::pattern::Pattern;

/// Whether RLE data with no header starts on `line`. Prose can be made of the same letters, but has no `$` or `!`.
pub(super) fn is_headerless(text: &[u8], line: Line<'_>) -> bool {
    let is_data = |byte: &&u8| b"bo.AB".contains(byte) || byte.is_ascii_digit() || byte.is_ascii_whitespace();
    matches!(text[line.start..].iter().find(|byte| !is_data(byte)), Some(b'$' | b'!'))
        && !text::lines(text, line.start)
            .take_while(|line| !line.bytes.contains(&b'$'))
            .any(|line| line.bytes.len() > 1 && line.bytes.starts_with(b"!"))
}

pub(super) fn read(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let header::Header { mut label, stated, span, body_start } = header::read(text, options)?;
    let body::Data { cells, rows, end } = body::read(text, body_start, &label, options.budget())?;
    match end {
        Some(end) => {
            let is_short = rows < stated.size[1];
            // What follows the `!` is commentary, and after it there may be a rule file.
            let lines = text::lines(text, end).take_while(|line| line.after("@RULE").is_none());
            for line in lines.filter(|line| !line.bytes.is_empty()) {
                if is_short && (is_all_data(line) || plaintext::is_row(line)) {
                    let cause =
                        format!("the `!` comes after {rows} of {} rows, and more cells follow it", stated.size[1]);
                    return Err(Error::input(cause).at(text, end - 1..end));
                }
                label.notes.add_hash_line(line).map_err(|error| error.at(text, line.span()))?;
            }
        }
        None if rows < stated.size[1] => {
            let cause = format!("the file is cut short: it ends without `!` after {rows} of {} rows", stated.size[1]);
            let last = text.trim_ascii_end().len();
            return Err(Error::input(cause).at(text, last - 1..last));
        }
        None => {}
    }
    let body = placement::place(cells, stated, &label, options).map_err(|error| error.at(text, span))?;
    Ok(Pattern { body, label })
}

fn is_all_data(line: Line<'_>) -> bool {
    line.bytes.iter().any(|byte| b"oAB".contains(byte))
        && line.bytes.iter().all(|byte| b"bo.AB$!0123456789".contains(byte))
}
