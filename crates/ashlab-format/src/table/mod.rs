//! The one reader of tables: CSV with any separator, columns with spaces between them, and workbooks.
//!
//! A table keeps its text and its first rows. From those a reader of graphs, series or maps tells it where the header
//! is. The rows below are then cut one at a time, so that memory grows only with what the reader keeps of them.

mod dialect;
mod numerals;
mod row;
mod rows;
mod workbook;

use std::borrow::Cow;
use std::num::NonZeroUsize;

use ashlab_base::{Error, Result, folded, nearest, quoted, text};
use ashlab_engine::kernel::prefer_huge_pages;
pub(crate) use numerals::{Decimal, Numbers, has_no_value, is_number, parse as parse_number, whole_number};
use row::Splitter;
pub(crate) use row::{Row, Separator};
pub(crate) use rows::Rows;
use rustc_hash::FxHashSet;
pub(crate) use workbook::XLS_SIGNATURE;

use crate::place::Choices;
use crate::{Reading, listed};

/// Titles and a header must lie within this many rows.
const SAMPLED_ROWS: usize = 100;

/// Where other rows could pass for a header, it is looked for only among this many.
pub(crate) const TITLE_ROWS: usize = 10;

pub(crate) struct Table<'a> {
    text: Cow<'a, str>,
    separator: Separator,
    /// The decimal mark, if it is known without looking at the numbers.
    decimal: Option<Decimal>,
    sheet: Option<String>,
    /// The most that [`in_parts`](Self::in_parts) may use, if not one for each core.
    pub threads: Option<NonZeroUsize>,
    /// For each of the markers of a comment, whether names in this table start with it.
    marks_names: [bool; 2],
    /// Where the first row could start.
    top: usize,
    sample: Vec<Row>,
    /// The place in the sample of the first row of data.
    first: usize,
    /// Empty if there is no header.
    headings: Vec<String>,
}

/// An empty list with room for `count` items, in huge pages if it is large. Other fresh memory takes longer to
/// touch than the rows take to read.
pub(crate) fn reserved<T>(count: usize) -> Vec<T> {
    let items = Vec::with_capacity(count);
    prefer_huge_pages(&items);
    items
}

pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    workbook::unpacked_size(bytes).is_some()
}

impl<'a> Table<'a> {
    /// The table in a file. It takes the choices `sheet`, `separator` and `decimal`.
    pub(crate) fn read(bytes: &'a [u8], choices: &mut Choices) -> Result<Self> {
        if is_workbook(bytes) {
            let (sheet, text) = workbook::sheet(bytes, choices)?;
            let table = Self::new(text.into(), Some(Separator::Mark(b',')))?;
            return Ok(Self { decimal: Some(Decimal::Point), sheet: Some(sheet), ..table });
        } else if bytes.starts_with(crate::archive::SIGNATURE) {
            return Err(Error::input("this is a zip file, but not a workbook").help("unpack it, and name a file in it"));
        }
        Self::of_text(text::decode_str(bytes)?, choices)
    }

    /// The same, from text that is decoded already.
    pub(crate) fn of_text(text: Cow<'a, str>, choices: &mut Choices) -> Result<Self> {
        let marks = [("comma", b','), ("semicolon", b';'), ("tab", b'\t'), ("bar", b'|')];
        let marks = marks.map(|(word, mark)| (word, Separator::Mark(mark)));
        let separator = choices.take_one_of("separator", &[&marks[..], &[("space", Separator::Spaces)]].concat())?;
        let decimal = choices.take_one_of("decimal", &[("point", Decimal::Point), ("comma", Decimal::Comma)])?;
        Ok(Self { decimal, ..Self::new(text, separator)? })
    }

    /// A text with this separator, or with the one that its first lines show.
    pub(crate) fn new(text: Cow<'a, str>, separator: Option<Separator>) -> Result<Self> {
        let declared = dialect::declared(text.as_bytes());
        let separator = separator.or(declared.map(|(mark, _)| mark)).unwrap_or_else(|| dialect::separator(&text));
        let top = declared.map_or(0, |(_, end)| end);
        let (sample, headings) = (Vec::new(), Vec::new());
        let mut table = Self {
            text,
            separator,
            decimal: None,
            sheet: None,
            threads: None,
            marks_names: [false; 2],
            top,
            sample,
            first: 0,
            headings,
        };
        table.set_separator(separator).map(|()| table)
    }

    /// Cuts the rows anew, and forgets any header.
    pub(crate) fn set_separator(&mut self, separator: Separator) -> Result<()> {
        if separator == Separator::Spaces && self.text.contains('\t') {
            self.text = self.text.replace('\t', " ").into();
        }
        self.marks_names =
            dialect::COMMENT_MARKERS.map(|marker| dialect::marks_names(self.text.as_bytes(), separator, marker));
        (self.separator, self.first, self.headings) = (separator, 0, Vec::new());
        let (mut rows, mut sample, mut cells) = (self.rows_from(self.top), Vec::new(), 0);
        // Three rows are enough to judge a very wide table by.
        while sample.len() < SAMPLED_ROWS && (cells < 1 << 20 || sample.len() < 3) {
            let Some(row) = rows.next()? else { break };
            cells += row.padded_len();
            sample.push(row.clone());
        }
        self.sample = sample;
        Ok(())
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn separator(&self) -> Separator {
        self.separator
    }

    /// The first rows, titles and header included. None is empty.
    pub(crate) fn sample(&self) -> &[Row] {
        &self.sample
    }

    /// The first row of the sample that is about as wide as the last ones, and so no title.
    pub(crate) fn first_full_row(&self) -> usize {
        let width = self.sample.iter().rev().take(20).map(Row::len).max().unwrap_or(0);
        self.sample.iter().position(|row| row.padded_len() + 1 >= width && row.len() >= width.min(2)).unwrap_or(0)
    }

    /// The first rows of data.
    pub(crate) fn sampled_data(&self) -> &[Row] {
        &self.sample[self.first..]
    }

    /// Whether an empty row stands between every two, so that none means anything.
    pub(crate) fn is_double_spaced(&self) -> bool {
        self.sampled_data().len() > 2 && self.sampled_data()[1..].iter().all(|row| row.follows_gap)
    }

    /// The data start at this row of the sample, with no header.
    pub(crate) fn start_at(&mut self, row: usize) {
        (self.first, self.headings) = (row.min(self.sample.len()), Vec::new());
    }

    /// This row of the sample is the header. R's `write.table` gives its row names no heading, so they get an empty one.
    pub(crate) fn set_header(&mut self, row: usize) {
        self.start_at(row + 1);
        let (header, data) = (&self.sample[row], self.sampled_data());
        let mut names = FxHashSet::default();
        let is_named = |(number, row): (u64, &Row)| {
            // Without quotes, `1,0,5` more likely has a decimal comma, and `1 1 200` a separator of thousands.
            let last = row.iter().next_back().unwrap_or_default();
            let may_be_split = self.separator == Separator::Mark(b',') || (last.len() == 3 && is_number(last));
            let is_name = row.is_quoted(0) || (!may_be_split && whole_number(row.get(0)) == Some(number));
            row.len() == header.len() + 1 && is_name && names.insert(row.get(0).to_owned())
        };
        let lacks_one = !data.is_empty() && header.padded_len() == header.len() && (1..).zip(data).all(is_named);
        let headings = (0..header.padded_len()).map(|column| header.get(column));
        self.headings = lacks_one.then_some("").into_iter().chain(headings).map(String::from).collect();
    }

    /// The words of the comment just above the first row, if there is one for each column, as NumPy and SNAP write a header.
    pub(crate) fn commented_header(&self) -> Option<Vec<String>> {
        let first = self.sample.first()?;
        let comment = self.text[..first.span.start].trim_end().rsplit(['\n', '\r']).next()?.trim_start();
        let (words, mut row) = (comment.strip_prefix(['#', '%'])?.trim_start(), Row::default());
        Splitter::new(self.separator).split(words, 0, &mut row).ok()?;
        (row.len() == first.len()).then(|| row.iter().map(String::from).collect())
    }

    /// All rows are data, and the columns have these headings.
    pub(crate) fn set_headings(&mut self, headings: Vec<String>) {
        (self.first, self.headings) = (0, headings);
    }

    /// Empty if there is no header.
    pub(crate) fn headings(&self) -> &[String] {
        &self.headings
    }

    /// The number of columns.
    pub(crate) fn width(&self) -> usize {
        let named = self.headings.iter().rposition(|heading| !heading.is_empty()).map_or(0, |last| last + 1);
        self.sampled_data().iter().map(Row::len).fold(named, usize::max)
    }

    /// Whether a column holds the row numbers or row names that pandas and R add.
    pub(crate) fn is_index(&self, column: usize) -> bool {
        let is_made_up = |heading: &String| heading.starts_with("Unnamed: 0") || heading == "...1";
        self.headings.get(column).is_some_and(|heading| (column == 0 && heading.is_empty()) || is_made_up(heading))
    }

    /// The column with this heading, or with one that differs only in case, spacing and punctuation.
    pub(crate) fn column(&self, heading: &str) -> Result<Option<usize>> {
        let wanted = folded(heading);
        let alike: Vec<_> =
            (0..self.headings.len()).filter(|&column| folded(&self.headings[column]) == wanted).collect();
        let exact: Vec<_> = alike.iter().copied().filter(|&column| self.headings[column] == heading).collect();
        match if exact.is_empty() && !wanted.is_empty() { &alike[..] } else { &exact[..] } {
            [] => Ok(None),
            [column] => Ok(Some(*column)),
            _ => {
                Err(Error::input(format!("two columns are called {}", quoted(heading))).help("pick one by its number"))
            }
        }
    }

    /// The column that a user names by its heading, or by its number from 1.
    pub(crate) fn chosen_column(&self, name: &str) -> Result<usize> {
        let numbered =
            whole_number(name).map(|number| number as usize).filter(|number| (1..=self.width()).contains(number));
        self.column(name)?.or(numbered.map(|number| number - 1)).ok_or_else(|| self.no_column(name))
    }

    pub(crate) fn no_column(&self, name: &str) -> Error {
        let error = Error::input(format!("there is no column called {}", quoted(name)));
        match nearest(name, self.headings.iter().map(String::as_str)) {
            _ if self.headings.is_empty() => {
                error.help(format!("the table has no header, and {} columns", self.width()))
            }
            Some(meant) => error.help(format!("did you mean {meant}?")),
            None => error.help(format!("the columns are {}", listed(&self.column_names(0..self.width())))),
        }
    }

    pub(crate) fn column_name(&self, column: usize) -> String {
        let heading = self.headings.get(column).filter(|heading| !heading.is_empty());
        heading.cloned().unwrap_or_else(|| format!("column {}", column + 1))
    }

    fn column_names(&self, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
        columns.into_iter().map(|column| self.column_name(column)).collect()
    }

    /// About as many rows as it has, or more.
    pub(crate) fn expected_rows(&self) -> usize {
        const MOST: usize = 1 << 24;
        let shortest = self.sampled_data().iter().map(|row| row.span.len() + 1).min().unwrap_or(usize::MAX);
        (self.text.len() / shortest).min(MOST)
    }

    /// The rows of data.
    pub(crate) fn rows(&self) -> Rows<'_> {
        let start = match (self.first.checked_sub(1), self.sample.get(self.first)) {
            (_, Some(first)) if self.headings.is_empty() || self.first == 0 => first.span.start,
            (Some(above), _) => self.sample[above].span.end,
            (None, _) => self.text.len(),
        };
        self.rows_from(start)
    }

    /// What reads the numbers of these columns or, if none is given, of all.
    pub(crate) fn numbers(&self, columns: &[usize]) -> Numbers<'_> {
        Numbers::new(self, columns.to_vec())
    }

    /// Points an error at a row.
    pub(crate) fn at(&self, row: &Row, error: Error) -> Error {
        error.at(self.text.as_bytes(), row.span.clone())
    }

    /// The record that `rows` rows were read as `format`, from the columns `used`.
    pub(crate) fn reading(&self, format: &str, rows: usize, used: &[usize]) -> Reading {
        let kept: FxHashSet<_> = used.iter().collect();
        let left_out = self.column_names((0..self.width()).filter(|column| !kept.contains(column)));
        let notes = self.sheet.iter().map(|sheet| format!("sheet {sheet}")).collect();
        Reading { used: self.column_names(used.iter().copied()), left_out, notes, ..Reading::new(format, rows) }
    }
}

/// A cell that no reader splits or skips, and no spreadsheet takes for a formula.
pub fn as_text(name: &str) -> String {
    let is_formula = name.starts_with(['=', '+', '-', '@']) && name.parse::<f64>().is_err();
    let name = if is_formula { format!("'{name}") } else { name.into() };
    let needs_quotes = name.contains([',', ';', '"', '#', '%', '|', '\t', '\n', '\r']) || name.starts_with(['(', '`']);
    if needs_quotes { format!("\"{}\"", name.replace('"', "\"\"")) } else { name }
}
