//! Run-length encoding, two-state and multi-state, with Golly's `#CXRLE` line for position and generation.

mod header;
mod runs;
pub(crate) mod write;

use ashlab_base::text::{self, Line};
use ashlab_base::{Error, Result};
pub(crate) use header::{is_header, read_cxrle};
pub(crate) use write::write;

use super::plaintext;
use crate::{Pattern, ReadOptions};

/// Whether RLE data without a header start on `line`. Prose can use the same letters, but has no `$` or run count.
pub(crate) fn is_headerless(text: &[u8], line: Line<'_>) -> bool {
    let is_data = |byte: &&u8| b"bo.AB".contains(byte) || byte.is_ascii_digit() || byte.is_ascii_whitespace();
    let (row, rest) = text[line.start..].split_at(text[line.start..].iter().take_while(is_data).count());
    (rest.starts_with(b"$") || (rest.starts_with(b"!") && row.iter().any(u8::is_ascii_digit)))
        && !text::lines(text, line.start)
            .take_while(|line| !line.bytes.contains(&b'$'))
            .any(|line| line.bytes.len() > 1 && line.bytes.starts_with(b"!"))
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let header::Header { mut pattern, declared, span, body_start } = header::read(text, options)?;
    let read = |text: &[u8]| runs::read(text, body_start, &pattern, options.budget());
    let needs_lowercase = || pattern.rule.states() == 2 && is_in_capitals(&text[body_start..]);
    let runs::Data { cells, rows, end, odd_letter } = match read(text) {
        Err(_) if needs_lowercase() => read(&text.to_ascii_lowercase())?,
        data => data?,
    };
    let reached = cells.bounds().map_or([0; 2], |live| [live.right, live.bottom]);
    let ([width, height], is_sized) = (declared.size, declared.size != [0; 2]);
    let overflows = is_sized && (reached[0] > width || reached[1] > height);
    if let Some(at) = odd_letter.or(end.is_none().then(|| text.trim_ascii_end().len() - 1)).filter(|_| overflows) {
        let cause = format!("the data pass the header's {width} by {height} cells, and seem to run into words");
        let help = "end the data with `!`, and keep other text out of them";
        return Err(Error::input(cause).at(text, at..at + 1).help(help));
    } else if reached == [0; 2] && end.is_none() && !text::lines(text, 0).any(is_header) {
        return Err(Error::input("no pattern found: there is no header, live cell or `!`").at(text, span));
    } else if overflows || (end.is_some() && 2 * rows < height && reached != [0; 2]) {
        let [right, bottom] = reached;
        let warning = format!("the header says {width} by {height} cells, and the data reach {right} by {bottom}");
        pattern.notes.warnings.push(warning);
    }
    match end {
        Some(end) => {
            // What follows the `!` is commentary, and after it there may be a rule file.
            let lines = text::lines(text, end).take_while(|line| line.after("@RULE").is_none());
            for line in lines.filter(|line| !line.bytes.is_empty()) {
                if rows < height && (is_all_data(line) || (plaintext::is_row(line) && line.bytes[0] != b'#')) {
                    let cause = format!("the `!` comes after {rows} of {height} rows, and more cells follow it");
                    return Err(Error::input(cause).at(text, end - 1..end));
                }
                pattern.notes.add_hash_line(line).map_err(|error| error.at(text, line.span()))?;
            }
        }
        None if rows < height => {
            let cause = format!("the file is cut short: it ends without `!` after {rows} of {height} rows");
            let last = text.trim_ascii_end().len();
            return Err(Error::input(cause).at(text, last - 1..last));
        }
        None => pattern.notes.warnings.push("the data end without `!`, so the file may be cut short".into()),
    }
    let is_other = |note: &String| note.trim_start_matches(['>', ' ']).starts_with("x = ") && note.contains(", y = ");
    if pattern.notes.comments.iter().any(is_other) {
        pattern.notes.warnings.push("the file holds another pattern too, which is kept only as comments".into());
    }
    pattern.place(cells, declared, options).map_err(|error| error.at(text, span))
}

fn is_all_data(line: Line<'_>) -> bool {
    line.bytes.iter().any(|byte| b"oAB".contains(byte))
        && line.bytes.iter().all(|byte| b"bo.AB$!0123456789".contains(byte))
}

/// Whether `data` are those of two states, with `B` or `O` for `b` or `o`.
fn is_in_capitals(data: &[u8]) -> bool {
    let data = &data[..memchr::memchr(b'!', data).unwrap_or(data.len())];
    memchr::memchr2(b'B', b'O', data).is_some()
        && memchr::memchr2(b'o', b'O', data).is_some()
        && data.iter().all(|byte| b"boBO$0123456789 \t\r\n".contains(byte))
}
