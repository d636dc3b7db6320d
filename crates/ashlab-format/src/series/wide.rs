//! A table with a column for each time and a row for each place, as JHU and the World Bank publish theirs.

use ashlab_base::{Error, Result, quoted};

use super::notation::Heading;
use super::selection::Selection;
use super::times::{LEFT_OUT, Times, Timing};
use super::{Series, Values, merged};
use crate::table::{Row, Table};

/// The times head the columns from `first` on. If nothing is selected, the row is the only one, or that called `name`.
pub(super) fn read(
    table: &Table<'_>,
    first: usize,
    name: &str,
    selection: Selection,
    timing: &Timing,
) -> Result<Series> {
    let columns: Vec<_> = (first..table.width()).collect();
    let named = Selection::new(table, vec![name.into()], Vec::new())?;
    let has_named = selection.is_empty() && table.sampled_data().iter().any(|row| named.has(row, first));
    let selection = if has_named { named } else { selection };
    let selection = if timing.are_summed { selection.for_sums(table)? } else { selection };
    let (numbers, mut sums, mut count) = (table.numbers(&columns), vec![0.0; columns.len()], 0);
    let (mut rows, mut before) = (table.rows(), None::<Row>);
    while let Some(row) = rows.next()? {
        // A note below the table has no values.
        if !selection.has(row, first) || (row.len() == 1 && first > 0 && selection.is_empty()) {
            continue;
        } else if let Some(before) = before.replace(row.clone()).filter(|_| !timing.are_summed) {
            let error = Error::input("the table has a row for each of several places, and nothing says which is meant");
            return Err(table.at(row, selection.advise(table, [&before, row], 0..first, error)));
        }
        for (sum, &column) in sums.iter_mut().zip(&columns) {
            *sum += timing.term(numbers.read(row, column)?);
        }
        count += 1;
    }
    if count == 0 {
        return Err(selection.nothing_found(table));
    }
    let mut times = Times::new(Heading::Date, timing, columns.len());
    table.headings()[first..table.width()].iter().try_for_each(|heading| times.push(heading))?;
    let placed = times.place()?;
    let values = merged(&placed.generations, &sums, timing.are_summed).map_err(|[one, other]| {
        let [one, other] = [one, other].map(|place| quoted(&table.headings()[first + place]));
        Error::input(format!("the columns {one} and {other} are at the same generation, and differ"))
    })?;
    let kept = columns.iter().zip(&placed.generations).filter(|(_, generation)| **generation != LEFT_OUT);
    let mut reading =
        table.reading("table with a column for each time", count, &kept.map(|(&column, _)| column).collect::<Vec<_>>());
    reading.notes.extend(selection.in_words(table).map(|words| format!("rows with {words}")));
    Ok(Series::new(Values::Listed(values), placed.clock, reading))
}
