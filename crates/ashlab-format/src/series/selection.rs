//! Which rows of a table of several places are wanted.

use std::collections::BTreeSet;

use ashlab_base::{Error, Result, nearest, quoted};

use super::{is_sum, is_time_heading};
use crate::listed;
use crate::names::same_name;
use crate::table::{Row, Table, is_number};

/// No more of a table's labels are gathered for a hint.
const MAX_LABELS: usize = 20_000;

/// Words that a row must have, each in its column or else in any.
#[derive(Default)]
pub(super) struct Selection {
    words: Vec<(Option<usize>, String)>,
    /// Whether rows with a label such as `Total` are left out.
    lacks_totals: bool,
}

impl Selection {
    pub(super) fn new(table: &Table<'_>, names: Vec<String>, pairs: Vec<(String, String)>) -> Result<Self> {
        let in_column = |(heading, word): (String, String)| {
            let keys = "besides a column, a choice may name time, step, dates, from, to, rows, gaps, header, sheet, separator or decimal";
            Ok((Some(table.chosen_column(&heading).map_err(|error| error.help(keys))?), word))
        };
        names
            .into_iter()
            .map(|word| Ok((None, word)))
            .chain(pairs.into_iter().map(in_column))
            .collect::<Result<_>>()
            .map(|words| Self { words, lacks_totals: false })
    }

    /// Leaves out the totals, which a sum would count twice, unless all rows are totals of something.
    pub(super) fn for_sums(mut self, table: &Table<'_>) -> Result<Self> {
        let mut rows = table.rows();
        while !self.lacks_totals
            && let Some(row) = rows.next()?
        {
            self.lacks_totals = self.has(row, usize::MAX) && !row.iter().any(is_sum);
        }
        Ok(self)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Whether a row has all the words. One with no column is looked for among the first `labels` cells.
    #[inline]
    pub(super) fn has(&self, row: &Row, labels: usize) -> bool {
        !(self.lacks_totals && row.iter().any(is_sum))
            && self.words.iter().all(|(column, word)| match column {
                Some(column) => same_name(row.get(*column), word),
                None => row.iter().take(labels).any(|cell| same_name(cell, word)),
            })
    }

    pub(super) fn in_words(&self, table: &Table<'_>) -> Option<String> {
        let word = |(column, word): &(Option<usize>, String)| {
            column.map_or(word.clone(), |column| format!("{}={word}", table.column_name(column)))
        };
        (!self.is_empty()).then(|| self.words.iter().map(word).collect::<Vec<_>>().join(" and "))
    }

    /// The error for a table in which no row has the words.
    pub(super) fn nothing_found(&self, table: &Table<'_>) -> Error {
        let Some(words) = self.in_words(table) else { return Error::input("the series has no rows") };
        let mut known = labels(table, &Self::default(), |row| row.iter().filter(|cell| !is_number(cell)).collect());
        known.extend(table.headings().iter().cloned());
        let unknown = self.words.iter().find(|(_, word)| !known.iter().any(|label| same_name(label, word)));
        let error = Error::input(format!("no column or row has {}", quoted(&words)));
        match unknown.and_then(|(_, word)| nearest(word, known.iter().map(String::as_str))) {
            Some(meant) => error.help(format!("did you mean {meant}?")),
            None => error.help(format!("the columns are {}", listed(table.headings()))),
        }
    }

    /// Adds to `error` how to pick between two rows that differ in one of these columns.
    pub(super) fn advise(
        &self,
        table: &Table<'_>,
        rows: [&Row; 2],
        columns: impl Iterator<Item = usize>,
        error: Error,
    ) -> Error {
        let differing: Vec<_> = columns.filter(|&column| rows[0].get(column) != rows[1].get(column)).collect();
        let is_label = |&&column: &&usize| rows.iter().any(|row| !is_number(row.get(column)));
        let column = differing.iter().find(is_label).or(differing.iter().find(|&&column| !table.is_index(column)));
        let found = column.map(|&column| (column, labels(table, self, |row| vec![row.get(column)])));
        let Some((column, found)) = found.filter(|(_, found)| found.len() < MAX_LABELS) else {
            return error.help("correct one of the two rows; FILE:rows=sum would add them up");
        };
        let name = table.column_name(column);
        let found: Vec<_> = found.iter().map(|label| if label.is_empty() { "(empty)" } else { label }).collect();
        // A heading such as `time` would be taken for another choice.
        let key = if is_time_heading(&name) || ["from", "to", "rows"].contains(&&*name) {
            (column + 1).to_string()
        } else {
            name.clone()
        };
        error
            .help(format!("FILE:{key}={} picks rows by {name}, which has {}", rows[1].get(column), listed(&found)))
            .help("FILE:rows=sum adds up the rows of each time")
    }
}

fn labels(table: &Table<'_>, selection: &Selection, cells: impl Fn(&Row) -> Vec<&str>) -> BTreeSet<String> {
    let (mut rows, mut found) = (table.rows(), BTreeSet::new());
    while let Ok(Some(row)) = rows.next()
        && found.len() < MAX_LABELS
    {
        found.extend(cells(row).into_iter().filter(|_| selection.has(row, usize::MAX)).map(String::from));
    }
    found
}
