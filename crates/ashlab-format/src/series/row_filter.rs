//! Choosing the rows of a table that has several places or groups.

use std::collections::BTreeSet;

use ashlab_base::{Error, Result, quoted};

use super::time_parser::TimeChoices;
use super::{is_time_heading, is_total};
use crate::graph::node_names::same_name;
use crate::table::{Row, Table, is_number};
use crate::{did_you_mean, listed};

/// The limit on the labels that are collected for a hint.
const MAX_LABELS: usize = 20_000;

/// Words that a row must contain, each in a given column or in any.
#[derive(Default)]
pub(super) struct RowFilter {
    words: Vec<(Option<usize>, String)>,
    /// Whether rows with a label such as `Total` are left out.
    skips_totals: bool,
}

impl RowFilter {
    pub(super) fn new(table: &Table<'_>, names: Vec<String>, pairs: Vec<(String, String)>) -> Result<Self> {
        let in_column = |(heading, word): (String, String)| {
            let keys = "besides a column, a choice may name time, step, dates, from, to, rows, gaps, header, sheet, \
                        separator or decimal";
            Ok((Some(table.chosen_column(&heading).map_err(|error| error.help(keys))?), word))
        };
        let anywhere = names.into_iter().map(|word| Ok((None, word)));
        let words = anywhere.chain(pairs.into_iter().map(in_column)).collect::<Result<_>>()?;
        Ok(Self { words, skips_totals: false })
    }

    /// If this is empty, a filter for the row that has `name` among its first `labels` cells, if there is such a row.
    pub(super) fn or_named(self, table: &Table<'_>, name: &str, labels: usize) -> Self {
        let named = Self { words: vec![(None, name.into())], skips_totals: false };
        if self.is_empty() && table.sampled_data().iter().any(|row| named.has(row, labels)) { named } else { self }
    }

    /// If rows are summed, leaves out the totals, which would be counted twice, unless every row is a total.
    pub(super) fn skipping_totals(mut self, table: &Table<'_>, timing: &TimeChoices) -> Result<Self> {
        let mut rows = table.rows();
        while timing.are_summed
            && !self.skips_totals
            && let Some(row) = rows.next()?
        {
            self.skips_totals = self.matches(row) && !row.iter().any(is_total);
        }
        Ok(self)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    #[inline]
    pub(super) fn matches(&self, row: &Row) -> bool {
        self.has(row, usize::MAX)
    }

    /// Like [`matches`](Self::matches), but a word with no column is looked for only in the first `labels` cells.
    #[inline]
    pub(super) fn has(&self, row: &Row, labels: usize) -> bool {
        !(self.skips_totals && row.iter().any(is_total))
            && self.words.iter().all(|(column, word)| match column {
                Some(column) => same_name(row.get(*column), word),
                None => row.iter().take(labels).any(|cell| same_name(cell, word)),
            })
    }

    pub(super) fn describe(&self, table: &Table<'_>) -> Option<String> {
        let word = |(column, word): &(Option<usize>, String)| {
            column.map_or(word.clone(), |column| format!("{}={word}", table.column_name(column)))
        };
        (!self.is_empty()).then(|| self.words.iter().map(word).collect::<Vec<_>>().join(" and "))
    }

    pub(super) fn no_match_error(&self, table: &Table<'_>) -> Error {
        let Some(words) = self.describe(table) else { return Error::input("the series has no rows") };
        let mut known = labels(table, &Self::default(), |row| row.iter().filter(|cell| !is_number(cell)).collect());
        known.extend(table.headings().iter().cloned());
        let known = Vec::from_iter(known);
        let unknown = self.words.iter().find(|(_, word)| !known.iter().any(|label| same_name(label, word)));
        let help = unknown.and_then(|(_, word)| did_you_mean(word, &known));
        let help = help.unwrap_or(format!("the columns are {}", listed(table.headings())));
        Error::input(format!("no column or row has {}", quoted(&words))).help(help)
    }

    /// Adds to `error` how to pick between two rows that differ in one of these columns.
    pub(super) fn add_help(&self, table: &Table<'_>, rows: [&Row; 2], columns: &[usize], error: Error) -> Error {
        let differs = |&column: &usize| rows[0].get(column) != rows[1].get(column);
        let differing: Vec<_> = columns.iter().copied().filter(differs).collect();
        let is_label = |&&column: &&usize| rows.iter().any(|row| !is_number(row.get(column)));
        let column = differing.iter().find(is_label).or(differing.iter().find(|&&column| !table.is_index(column)));
        let found = column.map(|&column| (column, labels(table, self, |row| vec![row.get(column)])));
        let Some((column, found)) = found.filter(|(_, found)| found.len() < MAX_LABELS) else {
            return error.help("correct one of the two rows; FILE:rows=sum would add them up");
        };
        let name = table.column_name(column);
        let found: Vec<_> = found.iter().map(|label| if label.is_empty() { "(empty)" } else { label }).collect();
        // A heading such as `time` would be taken for another choice.
        let is_reserved = is_time_heading(&name) || ["from", "to", "rows"].contains(&&*name);
        let key = if is_reserved { (column + 1).to_string() } else { name.clone() };
        error
            .help(format!("FILE:{key}={} picks rows by {name}, which has {}", rows[1].get(column), listed(&found)))
            .help("FILE:rows=sum adds up the rows of each time")
    }
}

fn labels(table: &Table<'_>, filter: &RowFilter, cells: impl Fn(&Row) -> Vec<&str>) -> BTreeSet<String> {
    let (mut rows, mut found) = (table.rows(), BTreeSet::new());
    while let Ok(Some(row)) = rows.next()
        && found.len() < MAX_LABELS
    {
        found.extend(cells(row).into_iter().filter(|_| filter.matches(row)).map(String::from));
    }
    found
}
