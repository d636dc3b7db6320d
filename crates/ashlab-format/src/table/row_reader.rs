//! Iterating over the rows of a table: one after another, or in parts on several threads.

use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::thread::{self, ScopedJoinHandle};

use ashlab_base::{Error, Result, host};

use super::row::{self, Row, Separator, Splitter};
use super::{Table, dialect};

/// A part has at least this many bytes.
const PART_BYTES: usize = 1 << 19;

impl Table<'_> {
    pub(super) fn rows_from(&self, at: usize) -> Rows<'_> {
        let (splitter, end) = (Splitter::new(self.separator), self.text.len());
        Rows { table: self, splitter, at, end, row: Row::default(), count: 0, is_continued: false }
    }

    /// Calls `read` on consecutive parts of the data rows, each on its own thread. A quoted cell may contain a line
    /// end, so a table with any quote is read as a single part.
    pub(crate) fn in_parts<T: Send>(&self, read: impl Fn(Rows<'_>) -> T + Sync) -> Vec<T> {
        let (text, first) = (self.text.as_bytes(), self.rows());
        let threads = self.threads.map_or_else(|| host().cores(), NonZeroUsize::get);
        let parts = threads.min((text.len() - first.at) / PART_BYTES);
        if parts < 2 || memchr::memchr(b'"', &text[first.at..]).is_some() {
            return vec![read(first)];
        }
        // A part starts at the end of a line that has a cell, so that it sees any empty rows before its first.
        let start = |part: usize| {
            let from = first.at + (text.len() - first.at) / parts * part;
            row::line_end(text, from + text[from..].iter().take_while(|byte| byte.is_ascii_whitespace()).count())
        };
        let starts: Vec<_> = (1..parts).map(start).chain([text.len()]).collect();
        thread::scope(|scope| {
            let part = |ends: &[usize]| Rows { end: ends[1], is_continued: true, ..self.rows_from(ends[0]) };
            let others: Vec<_> = starts.windows(2).map(part).map(|rows| scope.spawn(|| read(rows))).collect();
            let join = |other: ScopedJoinHandle<'_, T>| other.join().unwrap_or_else(|panic| resume_unwind(panic));
            [read(Rows { end: starts[0], ..first })].into_iter().chain(others.into_iter().map(join)).collect()
        })
    }
}

/// Reads one row at a time, and skips comments, code fences and empty rows.
pub(crate) struct Rows<'t> {
    table: &'t Table<'t>,
    splitter: Splitter,
    at: usize,
    end: usize,
    row: Row,
    count: usize,
    /// Whether other rows came before its first.
    is_continued: bool,
}

impl Rows<'_> {
    /// The number of rows returned so far.
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Result<Option<&Row>> {
        let (table, text, mut follows_gap) = (self.table, &self.table.text.as_bytes()[..self.end], false);
        loop {
            // A line may end in LF, CRLF, CR, or a CRLF that was converted twice.
            self.at += match text[self.at..] {
                [b'\r', b'\r', b'\n', ..] => 3,
                [b'\r', b'\n', ..] => 2,
                [b'\r' | b'\n', ..] => 1,
                _ => 0,
            };
            let indent = text[self.at..].iter().take_while(|&&byte| byte == b' ').count();
            match text[self.at + indent..] {
                [] => return Ok(None),
                [b'#' | b'%', ..] | [b'`', b'`', b'`', ..] if self.is_comment(self.at + indent)? => {
                    self.at = row::line_end(text, self.at);
                    continue;
                }
                _ => self.splitter.split(&table.text, self.at, &mut self.row)?,
            }
            self.at = self.row.span.end;
            // pandas writes a missing value in a lone column as "".
            if self.row.len() > 0 || (self.row.padded_len() == 1 && self.row.is_quoted(0)) {
                break;
            }
            follows_gap = true;
        }
        if self.row.len() > table.headings.len() && !table.headings.is_empty() {
            let cause = format!("this row has {} columns, and the header has {}", self.row.len(), table.headings.len());
            return Err(table.error(&self.row, cause).help("put a cell that holds the separator in quotes"));
        }
        self.row.follows_gap = follows_gap && (self.count > 0 || self.is_continued);
        self.count += 1;
        Ok(Some(&self.row))
    }

    /// Calls `take` with the chosen cells of each following row, without building a [`Row`], which is several times
    /// slower. It stops before a row that `take` rejects or that needs the full parser, and leaves that row to
    /// [`next`](Self::next). The rows must have as many cells as the last one returned.
    #[inline(always)]
    pub(crate) fn take_plain<const N: usize>(&mut self, columns: [usize; N], mut take: impl FnMut([&str; N]) -> bool) {
        let (text, delimiter, width) = (&self.table.text[..self.end], self.table.separator.delimiter(), self.row.len());
        let (bytes, mut end, mut count) = (text.as_bytes(), self.at, self.count);
        'rows: while columns.iter().all(|&column| column < width) {
            let (mut at, mut cells) = match bytes[end..] {
                [b'\n', ..] => (end + 1, [""; N]),
                [b'\r', b'\n', ..] => (end + 2, [""; N]),
                _ => break,
            };
            for column in 0..width {
                let stop = at + row::plain_length(&bytes[at..], delimiter);
                let is_followed = bytes.get(stop) == Some(&delimiter);
                // Quotes, brackets, comments and white space all show at the ends of a cell.
                let is_plain =
                    matches!(bytes[at..stop], [b'-'..=b'_' | b'a'..=b'z', ..]) && bytes[stop - 1].is_ascii_graphic();
                if !is_plain || is_followed != (column + 1 < width) {
                    break 'rows;
                }
                cells =
                    std::array::from_fn(|index| if columns[index] == column { &text[at..stop] } else { cells[index] });
                at = stop + usize::from(is_followed);
            }
            if !take(cells) {
                break;
            }
            (end, count) = (at, count + 1);
        }
        (self.at, self.count) = (end, count);
    }

    #[cold]
    fn is_comment(&mut self, start: usize) -> Result<bool> {
        let (table, text) = (self.table, self.table.text.as_bytes());
        let line = &table.text[start..row::line_end(text, start)];
        if row::is_error(line.as_bytes()) {
            return Ok(false);
        } else if !dialect::starts_like_a_name(line.as_bytes()) || self.splitter.split(line, 0, &mut self.row).is_err()
        {
            return Ok(true);
        } else if table.marks_names[usize::from(text[start] == b'%')] {
            return Ok(self.row.len() < 2);
        }
        let fits = self.row.len() > 1 && self.row.padded_len() == table.headings.len();
        if fits && table.separator != Separator::Spaces {
            let help = "put its first cell in quotes or, if it is a comment, a space after the first sign";
            return Err(Error::input("this row starts like a comment").help(help).at(text, start..start + line.len()));
        }
        Ok(true)
    }
}
