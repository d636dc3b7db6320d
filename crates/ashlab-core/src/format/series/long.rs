//! A table with a row for each time, and perhaps for each place at that time.

use super::selection::Selection;
use super::time_columns::TimeColumns;
use super::times::{IGNORE, LEFT_OUT, Times, Timing};
use super::{Series, merged};
use crate::error::{Error, Result, folded, quoted};
use crate::format::table::{Row, Table, has_no_value, is_number, reserved};
use crate::number::with_commas;

const SUMS: [&str; 8] = ["total", "totals", "grandtotal", "sum", "mean", "average", "summe", "gesamt"];

pub(in crate::format) fn is_sum(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && cell.len() < 16 && SUMS.contains(&&*folded(cell))
}

/// As many as a model's input may have.
const MAX_ROWS: usize = 1 << 24;

pub(super) fn check_rows(rows: usize) -> Result<()> {
    if rows > MAX_ROWS {
        Err(Error::limit(format!("a series has at most {} rows", with_commas(MAX_ROWS))))
    } else {
        Ok(())
    }
}

pub(super) struct Long<'a> {
    pub(super) table: &'a Table<'a>,
    /// The column of the values.
    pub(super) column: usize,
    pub(super) selection: Selection,
    pub(super) timing: &'a Timing,
}

impl Long<'_> {
    /// Without times, each row is the next generation.
    pub(super) fn read_in_order(&self) -> Result<Series> {
        let (table, numbers, mut values) =
            (self.table, self.table.numbers(&[self.column]), reserved(self.table.expected_rows()));
        if self.timing.needs_times() {
            return Err(Error::input("a choice speaks of times, and the table has none").help(IGNORE));
        }
        let is_double_spaced = table.is_double_spaced();
        let mut rows = table.rows();
        while let Some(row) = rows.next()? {
            if !self.selection.has(row, usize::MAX) {
                continue;
            } else if row.follows_gap && !is_double_spaced && table.width() == 1 {
                let error = Error::input("the empty row above this one could be a missing value, or nothing");
                return Err(table.at(row, error.help("write NA in it, or remove it")));
            } else if self.selection.is_empty() && row.iter().any(is_sum) {
                return Err(table.at(row, Error::input("this row sums up the others").help("remove it")));
            }
            values.push((values.len() as u64, numbers.read(row, self.column)?));
            check_rows(values.len())?;
        }
        if values.is_empty() {
            return Err(self.selection.nothing_found(table));
        }
        let mut reading = table.reading("table", values.len(), &[self.column]);
        reading.notes.extend(self.selection.in_words(table).map(|words| format!("rows with {words}")));
        reading.notes.push("each row is a generation".into());
        Ok(Series::new(values, None, reading))
    }

    pub(super) fn read(&self, time: &TimeColumns) -> Result<Series> {
        let (table, numbers) = (self.table, self.table.numbers(&[self.column]));
        let (mut times, mut values, mut buffer) =
            (Times::new(time.kind, self.timing, table.expected_rows()), reserved(table.expected_rows()), String::new());
        let (mut rows, mut remarks) = (table.rows(), 0);
        while let Some(row) = rows.next()? {
            if !self.selection.has(row, usize::MAX) {
                continue;
            } else if self.is_remark(row, time) {
                remarks += 1;
                continue;
            }
            times.push(time.of(row, &mut buffer)).map_err(|error| table.at(row, error))?;
            // The CDC marks a week that has no report with X.
            let value = if row.get(self.column) == "X" { f64::NAN } else { numbers.read(row, self.column)? };
            values.push(self.timing.term(value));
            check_rows(values.len())?;
        }
        if values.is_empty() {
            return Err(self.selection.nothing_found(table));
        }
        let placed = times.place()?;
        let merged = merged(&placed.generations, &values, self.timing.are_summed)
            .map_err(|places| self.repeated(places, time))?;
        let kept = placed.generations.iter().filter(|&&generation| generation != LEFT_OUT).count();
        let mut reading = table.reading("table", kept, &[&time.columns[..], &[self.column]].concat());
        reading.notes.extend(self.selection.in_words(table).map(|words| format!("rows with {words}")));
        let fate = if self.timing.are_summed { "added to" } else { "the same as" };
        let counted = [(kept - merged.len(), format!("{fate} another")), (remarks, "left out, with no time".into())];
        reading.notes.extend(
            counted
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, what)| format!("{} {what}", with_commas(count))),
        );
        let mut series = Series::new(merged, placed.clock, reading);
        if folded(&table.column_name(time.columns[0])) == "generation" && !self.timing.needs_times() {
            let first = times.counts().map(|counts| counts.fold(f64::INFINITY, f64::min));
            let fault = || Error::input("a generation is a whole number, from 0 on");
            series.start_at(first.filter(|first| *first >= 0.0 && first.fract() == 0.0).ok_or_else(fault)? as u64);
        }
        Ok(series)
    }

    /// Whether a row is a total, a footnote or a row of units, rather than the value at some time.
    #[inline]
    fn is_remark(&self, row: &Row, time: &TimeColumns) -> bool {
        let (when, value) = (row.get(time.columns[0]), row.get(self.column));
        if when.as_bytes().first().is_some_and(u8::is_ascii_digit) {
            return false;
        }
        let is_footnote =
            row.len() == 1 && (self.column > 0 || !is_number(value)) && (when.is_empty() || when.len() > 12);
        is_sum(when)
            || is_footnote
            || (when.is_empty() && (row.iter().any(is_sum) || has_no_value(value) || !is_number(value)))
    }

    /// The error for two of the rows that were read, which are at the same generation.
    fn repeated(&self, places: [usize; 2], time: &TimeColumns) -> Error {
        let (mut rows, mut found, mut place) = (self.table.rows(), [Row::default(), Row::default()], 0);
        while let Ok(Some(row)) = rows.next()
            && place <= places[1]
        {
            if self.selection.has(row, usize::MAX) && !self.is_remark(row, time) {
                places
                    .iter()
                    .zip(&mut found)
                    .filter(|(wanted, _)| **wanted == place)
                    .for_each(|(_, kept)| *kept = row.clone());
                place += 1;
            }
        }
        let [one, other] = found.each_ref().map(|row| quoted(row.get(self.column)));
        let when = quoted(time.of(&found[1], &mut String::new()));
        let error = Error::input(format!("the time {when} has two values, {one} and {other}"));
        let others = (0..self.table.width()).filter(|column| *column != self.column && !time.columns.contains(column));
        self.table.at(&found[1], self.selection.advise(self.table, found.each_ref(), others, error).help(IGNORE))
    }
}
