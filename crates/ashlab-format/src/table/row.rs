//! One row of a table, and splitting a line of text into its cells.

use std::ops::Range;

use ashlab_base::{Error, Result};
use csv_core::{ReadFieldResult, ReaderBuilder};

/// More than any spreadsheet has. It bounds the memory that one row takes.
const MAX_COLUMNS: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Separator {
    Mark(u8),
    /// Any run of spaces. The table has turned its tabs into spaces.
    Spaces,
    /// Each line is one cell.
    #[default]
    None,
}

impl Separator {
    #[inline]
    pub(super) fn delimiter(self) -> u8 {
        match self {
            Self::Mark(mark) => mark,
            Self::Spaces => b' ',
            Self::None => 0,
        }
    }
}

#[derive(Clone, Debug)]
struct Cell {
    range: Range<usize>,
    is_quoted: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Row {
    /// The row as it is written, and the content of its cells that are in quotes.
    text: String,
    unquoted: String,
    cells: Vec<Cell>,
    filled: usize,
    /// Its position in the table's text.
    pub(crate) span: Range<usize>,
    /// Whether an empty row comes between it and the previous row.
    pub(crate) follows_gap: bool,
    /// Whether it ended in a dictionary, as NetworkX writes the attributes of an edge.
    pub(crate) has_attributes: bool,
}

impl Row {
    /// A cell without the white space around it. Beyond the row's end, cells are empty.
    #[inline]
    pub(crate) fn get(&self, column: usize) -> &str {
        let text = |cell: &Cell| if cell.is_quoted { &self.unquoted } else { &self.text };
        self.cells.get(column).map_or("", |cell| &text(cell)[cell.range.clone()])
    }

    /// The number of cells, up to the last that is not empty.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.filled
    }

    /// The number of cells, including empty ones at the end.
    pub(crate) fn padded_len(&self) -> usize {
        self.cells.len()
    }

    pub(crate) fn is_quoted(&self, column: usize) -> bool {
        self.cells.get(column).is_some_and(|cell| cell.is_quoted)
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        (0..self.filled).map(|column| self.get(column))
    }
}

/// Splits text into rows. Quoted cells go through the CSV parser. Any other cell ends at the next separator, which is
/// found several times faster without the parser.
pub(super) struct Splitter {
    separator: Separator,
    parser: csv_core::Reader,
    output: Vec<u8>,
    has_tried_dictionary: bool,
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub(super) fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |length| from + length)
}

impl Splitter {
    pub(super) fn new(separator: Separator) -> Self {
        let parser = ReaderBuilder::new().delimiter(separator.delimiter()).build();
        Self { separator, parser, output: vec![0; 256], has_tried_dictionary: false }
    }

    /// Fills `row` from byte `start` on. Its span ends at its line end.
    pub(super) fn split(&mut self, whole: &str, start: usize, row: &mut Row) -> Result<()> {
        let (text, delimiter, mut at) = (whole.as_bytes(), self.separator.delimiter(), start);
        row.text.clear();
        row.unquoted.clear();
        row.cells.clear();
        (row.filled, row.has_attributes, self.has_tried_dictionary) = (0, false, false);
        loop {
            while text.get(at) == Some(&b' ') {
                at += 1;
            }
            let first = text.get(at).copied().unwrap_or(b'\n');
            if is_line_end(first) || (matches!(first, b'{' | b'#') && self.ends_early(&text[at..], row)) {
                let empty = Cell { range: 0..0, is_quoted: false };
                row.cells.extend((self.separator != Separator::Spaces).then_some(empty));
                at = line_end(text, at);
                break;
            }
            let (length, cell) = match first {
                b'"' => self.quoted_cell(whole, at, &mut row.unquoted)?,
                b'(' if let Some(length) = bracketed_length(&text[at..], delimiter) => (length, None),
                _ => (plain_length(&text[at..], delimiter), None),
            };
            let cell =
                cell.unwrap_or_else(|| Cell { range: trimmed(&whole[at..at + length], at - start), is_quoted: false });
            if !cell.range.is_empty() {
                row.filled = row.cells.len() + 1;
            }
            row.cells.push(cell);
            at += length;
            if text.get(at) != Some(&delimiter) {
                break;
            } else if row.cells.len() > MAX_COLUMNS {
                return Err(Error::limit(format!("a table has at most {MAX_COLUMNS} columns")).at(text, start..at));
            }
            at += 1;
        }
        row.text.push_str(&whole[start..at]);
        row.span = start..at;
        Ok(())
    }

    /// The length of the cell that starts with a quote at byte `at`, and its content, which is added to `unquoted`.
    fn quoted_cell(&mut self, text: &str, at: usize, unquoted: &mut String) -> Result<(usize, Option<Cell>)> {
        let (length, written) = self.parse_cell(&text.as_bytes()[at..]);
        let content = || {
            let (content, from) = (str::from_utf8(&self.output[..written]).unwrap_or_default(), unquoted.len());
            unquoted.push_str(content);
            Cell { range: trimmed(content, from), is_quoted: true }
        };
        Ok((length, is_closed(&text[at..at + length], text.as_bytes(), at)?.then(content)))
    }

    /// The length of the cell that `text` starts with, and of its content, which is put in `output`.
    fn parse_cell(&mut self, text: &[u8]) -> (usize, usize) {
        let (mut read, mut written) = (0, 0);
        self.parser.reset();
        loop {
            let (result, more_read, more_written) = self.parser.read_field(&text[read..], &mut self.output[written..]);
            (read, written) = (read + more_read, written + more_written);
            match result {
                ReadFieldResult::OutputFull => self.output.resize(2 * self.output.len(), 0),
                ReadFieldResult::Field { .. } if more_read > 0 => return (read - 1, written),
                _ => return (read, written),
            }
        }
    }

    /// Whether the rest of the line is NetworkX's dictionary or, among spaces, a comment.
    fn ends_early(&mut self, rest: &[u8], row: &mut Row) -> bool {
        if rest[0] == b'#' {
            let is_alone = rest.get(1).is_none_or(u8::is_ascii_whitespace);
            return self.separator == Separator::Spaces && (is_alone || (row.cells.len() >= 2 && !is_error(rest)));
        }
        // Only the first such cell is tried, so that a row of them takes linear time.
        let is_first = row.cells.len() >= 2 && !std::mem::replace(&mut self.has_tried_dictionary, true);
        row.has_attributes = is_first && is_dictionary(&rest[..line_end(rest, 0)]);
        row.has_attributes
    }
}

/// The number of bytes before the next `delimiter` or line end. It tests eight bytes at a time.
#[inline(always)]
pub(super) fn plain_length(text: &[u8], delimiter: u8) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // The lowest byte that is 0 borrows, and so gets its high bit set.
    let marks = |word: u64, byte: u8| (word ^ (ONES * u64::from(byte))).wrapping_sub(ONES) & !word & (ONES << 7);
    let (words, rest) = text.as_chunks();
    for (index, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        let found = marks(word, delimiter) | marks(word, b'\n') | marks(word, b'\r');
        if found != 0 {
            return 8 * index + found.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + rest.iter().take_while(|&&byte| byte != delimiter && !is_line_end(byte)).count()
}

/// Where a cell that starts at `from` lies, without the white space around it.
#[inline]
fn trimmed(cell: &str, from: usize) -> Range<usize> {
    match cell.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => from..from + cell.len(),
        _ => {
            let start = from + cell.len() - cell.trim_start().len();
            start..start + cell.trim().len()
        }
    }
}

/// Whether a cell that starts with a quote ends with one. If it does not, as in `"Big" Joe`, the quotes are text.
fn is_closed(raw: &str, text: &[u8], at: usize) -> Result<bool> {
    let is_closed = raw.trim_end().ends_with('"');
    let is_odd = raw.bytes().filter(|&byte| byte == b'"').count() % 2 == 1;
    if is_odd || (!is_closed && raw.bytes().any(is_line_end)) {
        let help = "inside quotes, a quote is written twice";
        return Err(Error::input("this quote is not closed").help(help).at(text, at..at + raw.len()));
    }
    Ok(is_closed)
}

/// The length of a cell such as `(0, 1)`, which is how NetworkX names the nodes of a grid.
fn bracketed_length(text: &[u8], delimiter: u8) -> Option<usize> {
    const MAX_LENGTH: usize = 256;
    let mut depth = 0usize;
    for (length, &byte) in text.iter().chain(b"\n").take(MAX_LENGTH).enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' => depth = depth.checked_sub(1)?,
            _ if is_line_end(byte) || (depth == 0 && byte == delimiter) => return (depth == 0).then_some(length),
            _ => {}
        }
    }
    None
}

pub(super) fn is_dictionary(rest: &[u8]) -> bool {
    matches!(rest.trim_ascii_end(), b"{}" | [b'{', b'\'' | b'"', .., b'}'])
}

/// Whether it is a spreadsheet's error value, which starts like a comment but is a cell.
pub(super) fn is_error(rest: &[u8]) -> bool {
    ["#REF!", "#N/A", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!"].iter().any(|error| rest.starts_with(error.as_bytes()))
}
