//! Finding the two columns of an edge list that hold the endpoints of its edges.

use ashlab_base::{Error, Result, folded};
use num_integer::Integer;
use rustc_hash::FxHashSet;

use super::edge_list_header::{self, Pair};
use crate::listed;
use crate::series::{is_time, is_time_heading};
use crate::table::{Separator, Table, is_number, whole_number};

pub(super) const WEIGHTS: [&str; 6] = ["weight", "value", "count", "freq", "frequency", "strength"];

pub(super) const COLUMNS_HELP: &str = "FILE:A,B names the two columns of an edge, by heading or by number";

/// How many rows and columns are compared to see which columns share names.
const COMPARED_ROWS: usize = 10_000;
const COMPARED_COLUMNS: usize = 16;

/// What the first rows of a column hold.
#[derive(Default)]
struct Column {
    names: FxHashSet<String>,
    numbers: Vec<u64>,
    cells: usize,
}

impl Column {
    fn is_numeric(&self) -> bool {
        self.names.iter().all(|name| is_number(name))
    }

    fn is_ordered(&self) -> bool {
        self.numbers.len() == self.cells && (self.numbers.is_sorted() || self.numbers.iter().rev().is_sorted())
    }

    /// The share of the names in either column that are in both.
    fn overlap(&self, other: &Self) -> f64 {
        let shared = self.names.intersection(&other.names).count();
        shared as f64 / (self.names.len() + other.names.len() - shared).max(1) as f64
    }

    /// Whether it holds dates, or numbers in order that could not name nodes like those in the `others`.
    fn is_time(&self, others: &[Self]) -> bool {
        let max = others.iter().flat_map(|other| &other.numbers).max();
        let interval = self.numbers.iter().fold(0, |common: u64, &time| common.gcd(&time.abs_diff(self.numbers[0])));
        let is_beyond = self.numbers.iter().min() > max || (interval >= 5 && self.names.len() > 4);
        let has_fractions = self.numbers.len() < self.cells
            && self.is_numeric()
            && others.iter().all(|other| other.numbers.len() == other.cells);
        self.names.iter().all(|name| is_time(name)) || has_fractions || (self.is_ordered() && is_beyond)
    }
}

fn ambiguity_error(table: &Table<'_>, cause: &str) -> Error {
    let names = table.column_names(0..table.width());
    let error = Error::input(cause).help(format!("{COLUMNS_HELP}; the columns are {}", listed(&names)));
    table.sampled_data().iter().find(|row| row.len() > 1).into_iter().fold(error, |error, row| table.at(row, error))
}

/// The columns that the header names as the endpoints. `first` holds the first two candidate columns.
fn named(table: &Table<'_>, first: &[usize]) -> Result<Option<[usize; 2]>> {
    let mut pairs = edge_list_header::pairs(table.headings().iter().map(String::as_str));
    pairs.retain(|pair| !table.sampled_data().iter().any(|row| is_time(row.get(pair.columns[0]))));
    let of_nodes: Vec<Pair> = pairs.iter().copied().filter(|pair| pair.names_nodes).collect();
    let leads = |pair: &&Pair| pair.columns.iter().all(|column| first.contains(column));
    match of_nodes[..] {
        [] => Ok(pairs.iter().find(leads).map(|pair| pair.columns)),
        // In `node1,node2,from,to`, either pair may be the ends.
        [one, ref others @ ..] if others.iter().all(|other| other.plain.is_none() || one.plain == Some(0)) => {
            Ok(Some(one.columns))
        }
        _ => Err(ambiguity_error(table, "two pairs of columns could be the ends of the edges")),
    }
}

/// The endpoint columns: those that the header names, or else the first two that are not row numbers, times or weights.
/// It fails if another pair could also be the endpoints.
pub(super) fn find(table: &Table<'_>) -> Result<[usize; 2]> {
    let is_other = |column: usize| {
        let heading = table.headings().get(column).map_or(String::new(), |heading| folded(heading));
        table.is_index(column) || is_time_heading(&heading) || WEIGHTS.contains(&&*heading)
    };
    let candidates: Vec<_> = (0..table.width().max(2)).filter(|&at| !is_other(at)).take(COMPARED_COLUMNS).collect();
    match (named(table, &candidates[..candidates.len().min(2)])?, &candidates[..]) {
        (Some(ends), _) => return Ok(ends),
        (None, &[one, other]) => return Ok([one, other]),
        (None, [] | [_]) => return Err(ambiguity_error(table, "the table has no two columns of nodes")),
        _ => {}
    }
    let mut columns: Vec<_> = candidates.iter().map(|_| Column::default()).collect();
    let mut rows = table.rows();
    while rows.count() < COMPARED_ROWS
        && let Some(row) = rows.next()?
    {
        for (column, &index) in columns.iter_mut().zip(&candidates).filter(|&(_, &index)| !row.get(index).is_empty()) {
            column.names.insert(row.get(index).into());
            column.numbers.extend(whole_number(row.get(index)));
            column.cells += 1;
        }
    }
    let [first, second, third] = [&columns[0], &columns[1], &columns[2]];
    let is_first_unrelated =
        first.is_time(&columns[1..3]) || (first.is_numeric() && !second.is_numeric() && !third.is_numeric());
    let has_three_words = !(third.is_numeric() || (first.is_numeric() && second.is_numeric()));
    let has_header = !table.headings().is_empty();
    let are_first = if has_header { are_first_under_header } else { are_first_without_header };
    if is_first_unrelated && second.overlap(third) > 2.0 * first.overlap(second) {
        Ok([candidates[1], candidates[2]])
    } else if table.separator() == Separator::Spaces && !has_header && has_three_words {
        let help = "separate names that have spaces by commas; FILE:format=adjacency or format=sif reads those lists";
        Err(ambiguity_error(table, "this line has more than two names, so its edge is not clear").help(help))
    } else if are_first(&columns) {
        Ok([candidates[0], candidates[1]])
    } else {
        Err(ambiguity_error(table, "the first two columns may not be the ends of the edges")
            .help("FILE:format=matrix reads a matrix"))
    }
}

/// With a header, the columns may be in any order. So no other column may share names with the first two, and those two
/// must share some names, or be the only columns of words.
fn are_first_under_header(columns: &[Column]) -> bool {
    let ([first, second], others) = ([&columns[0], &columns[1]], &columns[2..]);
    let are_only_words = !first.is_numeric() && !second.is_numeric() && others.iter().all(Column::is_numeric);
    others.iter().all(|other| first.overlap(other) + second.overlap(other) == 0.0)
        && (first.overlap(second) > 0.0 || are_only_words)
}

/// Without a header the endpoints come first by convention, and weights may look like names. So the first two columns
/// are doubted only if the first looks like times or row numbers, or if names recur only in a later column.
fn are_first_without_header(columns: &[Column]) -> bool {
    let [first, second, third] = [&columns[0], &columns[1], &columns[2]];
    let (first_overlap, later_overlap) = (first.overlap(second), second.overlap(third));
    let could_be_names = third.names.len() > 1 && (third.numbers.len() == third.cells || !third.is_numeric());
    let counts_rows = first.cells > 4 && first.is_ordered() && first.numbers.is_sorted_by(|a, b| a + 1 == *b);
    let overlaps_later = later_overlap >= 0.1 && later_overlap > 2.0 * first_overlap;
    let fits_later = (first.is_ordered() || first_overlap == 0.0) && first.names.len() > 2 && overlaps_later;
    let recurs = |other: &Column| !other.is_numeric() && first.overlap(other) + second.overlap(other) > 0.0;
    let is_first_unrelated = first_overlap == 0.0 && (first.is_time(&columns[1..3]) || columns[2..].iter().any(recurs));
    !(could_be_names && (fits_later || is_first_unrelated || (counts_rows && later_overlap > first_overlap)))
}
