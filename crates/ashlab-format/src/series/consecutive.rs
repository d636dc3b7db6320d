//! The commonest long table: a row for each generation, in order. Its times need not be kept, and its parts can be read
//! side by side. A table that turns out otherwise, or has a fault, is left to the general reader.

use super::long::{Long, MAX_ROWS, is_sum};
use super::notation::{Notation, Time};
use super::time_columns::TimeColumns;
use super::times::Times;
use crate::table::{Rows, reserved};
use crate::time_axis::Clock;

/// A smaller table is read in a moment anyway.
const MIN_BYTES: usize = 1 << 20;

/// The times of the first rows.
pub(super) struct Start {
    column: usize,
    pub(super) notation: Notation,
    pub(super) first: Time,
    step: f64,
    pub clock: Option<Clock>,
}

impl Start {
    /// `None` unless the sampled rows are consecutive generations, in a notation that needs no row before it.
    pub(super) fn of(long: &Long<'_>, time: &TimeColumns) -> Option<Self> {
        let (&[column], mut times) = (&time.columns[..], Times::new(time.kind, long.timing, 0)) else { return None };
        let mut rows = long.table.sampled_data().iter().filter(|row| long.selection.has(row, usize::MAX));
        rows.try_for_each(|row| times.push(row.get(column))).ok()?;
        let (placed, (notation @ (Notation::Count | Notation::Iso), &[first, second, _, ..])) =
            (times.place().ok()?, times.only()?)
        else {
            return None;
        };
        let is_consecutive = placed.generations.iter().copied().eq(0..placed.generations.len() as u64);
        is_consecutive.then_some(Self {
            column,
            notation,
            first,
            step: second.value - first.value,
            clock: placed.clock,
        })
    }

    fn time_of(&self, row: usize) -> Time {
        Time { value: self.first.value + self.step * row as i64 as f64, ..self.first }
    }
}

/// The values, if each row's time follows from `start`; or, without one, if no row is a total or follows a gap.
pub(super) fn values(long: &Long<'_>, start: Option<&Start>) -> Option<Vec<f64>> {
    let (table, numbers) = (long.table, long.table.numbers(&[long.column]));
    if table.text().len() < MIN_BYTES || long.timing.needs_times() || long.timing.are_summed {
        return None;
    }
    // A part learns from its first time how many rows must come before it.
    let read = |mut rows: Rows<'_>| {
        let (mut values, mut before) = (reserved(table.expected_rows()), None);
        while let Some(row) = rows.next().ok()? {
            if !long.selection.has(row, usize::MAX) {
                continue;
            } else if let Some(start) = start {
                let time = start.notation.parse(row.get(start.column), None)?;
                let before = *before.get_or_insert_with(|| ((time.value - start.first.value) / start.step) as usize);
                (time == start.time_of(before.saturating_add(values.len()))).then_some(())?;
            } else if row.follows_gap || row.iter().any(is_sum) {
                return None;
            }
            values.push(numbers.read(row, long.column).ok().filter(|_| values.len() < MAX_ROWS)?);
            if long.selection.is_empty() && (start.is_some() || table.width() == 1) {
                let (number, before) = (numbers.short_reader(), before.unwrap_or(0));
                rows.take_plain([start.map_or(long.column, |start| start.column), long.column], |[time, value]| {
                    let row = before.saturating_add(values.len());
                    let is_next =
                        start.is_none_or(|start| start.notation.parse(time, None) == Some(start.time_of(row)));
                    number(value).filter(|_| is_next && row < MAX_ROWS).map(|value| values.push(value)).is_some()
                });
            }
        }
        Some((before, values))
    };
    let mut all = Vec::new();
    for part in table.in_parts(read) {
        let (_, values) = part.filter(|(before, _)| before.is_none_or(|before| before == all.len()))?;
        if all.is_empty() { all = values } else { all.extend(values) }
    }
    Some(all).filter(|all| (1..=MAX_ROWS).contains(&all.len()))
}
