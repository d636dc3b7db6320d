//! A table with a row for each time, and perhaps for each place at that time.

use ashlab_base::{Error, Result, folded, quoted, with_commas};

use super::notation::Notation;
use super::selection::Selection;
use super::time_columns::TimeColumns;
use super::times::{IGNORE, LEFT_OUT, Times, Timing};
use super::{Series, Values, consecutive, merged};
use crate::table::{Row, Table, has_no_value, is_number, reserved};
use crate::time_axis::Clock;

const SUMS: [&str; 8] = ["total", "totals", "grandtotal", "sum", "mean", "average", "summe", "gesamt"];

pub(crate) fn is_sum(cell: &str) -> bool {
    cell.as_bytes().first().is_some_and(u8::is_ascii_alphabetic) && cell.len() < 16 && SUMS.contains(&&*folded(cell))
}

/// As many as a model's input may have.
pub(super) const MAX_ROWS: usize = 1 << 24;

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
    pub column: usize,
    pub(super) selection: Selection,
    pub(super) timing: &'a Timing,
}

impl Long<'_> {
    /// Without times, each row is the next generation.
    pub(super) fn read_in_order(&self) -> Result<Series> {
        if self.timing.needs_times() {
            return Err(Error::input("a choice speaks of times, and the table has none").help(IGNORE));
        }
        let values = consecutive::values(self, None).map_or_else(|| self.values_in_order(), Ok)?;
        let mut series = self.series(values.len(), Values::Consecutive(0, values), &[], None);
        series.reading.notes.push("each row is a generation".into());
        Ok(series)
    }

    /// The series of so many rows, whose times are in these columns.
    fn series(&self, rows: usize, values: Values, times: &[usize], clock: Option<Clock>) -> Series {
        let mut reading = self.table.reading("table", rows, &[times, &[self.column]].concat());
        reading.notes.extend(self.selection.in_words(self.table).map(|words| format!("rows with {words}")));
        Series::new(values, clock, reading)
    }

    fn values_in_order(&self) -> Result<Vec<f64>> {
        let (table, numbers, mut values) =
            (self.table, self.table.numbers(&[self.column]), reserved(self.table.expected_rows()));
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
            values.push(numbers.read(row, self.column)?);
            check_rows(values.len())?;
        }
        if values.is_empty() {
            return Err(self.selection.nothing_found(table));
        }
        Ok(values)
    }

    pub(super) fn read(&self, time: &TimeColumns) -> Result<Series> {
        let has_generations =
            folded(&self.table.column_name(time.columns[0])) == "generation" && !self.timing.needs_times();
        let start = consecutive::Start::of(self, time);
        let (mut series, first) = match start.and_then(|start| Some((consecutive::values(self, Some(&start))?, start)))
        {
            Some((values, start)) => {
                let first = (start.notation == Notation::Count).then_some(start.first.value);
                (self.series(values.len(), Values::Consecutive(0, values), &time.columns, start.clock), first)
            }
            None => self.read_in_any_order(time)?,
        };
        if has_generations {
            let fault = || Error::input("a generation is a whole number, from 0 on");
            series.start_at(
                first.filter(|first| (0.0..1e15).contains(first) && first.fract() == 0.0).ok_or_else(fault)? as u64,
            );
        }
        Ok(series)
    }

    /// The series, and its least time if that is a plain number.
    fn read_in_any_order(&self, time: &TimeColumns) -> Result<(Series, Option<f64>)> {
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
        let fate = if self.timing.are_summed { "added to" } else { "the same as" };
        let counted = [(kept - merged.len(), format!("{fate} another")), (remarks, "left out, with no time".into())];
        let mut series = self.series(kept, Values::Listed(merged), &time.columns, placed.clock);
        let notes = counted
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{} {what}", with_commas(count)));
        series.reading.notes.splice(..0, notes);
        Ok((series, times.counts().map(|counts| counts.fold(f64::INFINITY, f64::min))))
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
