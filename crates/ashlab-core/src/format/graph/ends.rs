//! Whether an edge list has a header, and which two of its columns are the ends of its edges.

use num_integer::Integer;
use rustc_hash::FxHashSet;

use crate::error::{Error, Result, folded};
use crate::format::series::{is_date, is_time_heading};
use crate::format::table::{Row, Separator, Table, is_number, whole_number};
use crate::reading::listed;

/// What headers call the two ends. Both may have the same further word, as in `source_id,target_id`.
const PAIRS: [[&str; 2]; 20] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["src", "dest"],
    ["src", "tgt"],
    ["source", "destination"],
    ["origin", "destination"],
    ["origin", "dest"],
    ["sender", "receiver"],
    ["sender", "recipient"],
    ["ego", "alter"],
    ["parent", "child"],
    ["infector", "infectee"],
    ["tail", "head"],
    ["i", "j"],
    ["u", "v"],
    ["start", "end"],
    ["left", "right"],
    ["1", "2"],
    ["a", "b"],
];

/// Words that head a column of nodes, and would hardly name one.
const NODE_WORDS: [&str; 22] = [
    "node",
    "vertex",
    "id",
    "name",
    "person",
    "people",
    "user",
    "friend",
    "neighbour",
    "neighbor",
    "contact",
    "member",
    "partner",
    "site",
    "actor",
    "author",
    "follower",
    "gene",
    "protein",
    "city",
    "country",
    "character",
];
pub(super) const WEIGHTS: [&str; 6] = ["weight", "value", "count", "freq", "frequency", "strength"];

/// A header may stand below this many rows of title.
const TITLE_ROWS: usize = 10;
/// So many rows show which columns share their names.
const COMPARED_ROWS: usize = 10_000;

pub(super) const CHOOSE: &str = "FILE:A,B names the two columns of an edge, by heading or by number";

/// The two cells of a row that are headings of the ends.
pub(super) fn named_pair(row: &Row) -> Option<[usize; 2]> {
    pair_among(&row.iter().take(64).map(folded).collect::<Vec<_>>())
}

fn pair_among(words: &[String]) -> Option<[usize; 2]> {
    let is_end = |stem: &str| !is_time_heading(stem) && !["lat", "lon", "x", "y"].contains(&stem);
    let with_stem = |[one, other]: [&str; 2], has_stem: bool| {
        let partner = |word: &String| {
            let before = word.strip_suffix(one).map(|stem| (stem, format!("{stem}{other}")));
            let after = word.strip_prefix(one).filter(|_| one.len() > 1).map(|stem| (stem, format!("{other}{stem}")));
            let fits = |(stem, _): &(&str, String)| stem.is_empty() != has_stem && is_end(stem) && !is_number(word);
            [before, after]
                .into_iter()
                .flatten()
                .filter(fits)
                .find_map(|(_, partner)| words.iter().position(|own| *own == partner))
        };
        words.iter().enumerate().find_map(|(place, word)| Some([place, partner(word)?]))
    };
    // The last four may be anything, so they count only with a word such as `id`, or two of them on their own.
    let plain = &PAIRS[..PAIRS.len() - if words.len() > 2 { 4 } else { 2 }];
    plain
        .iter()
        .find_map(|&pair| with_stem(pair, false))
        .or_else(|| PAIRS.iter().find_map(|&pair| with_stem(pair, true)))
}

/// Finds the header, if there is one. `chosen` are the user's names of columns, and `stated` is whether there is one.
pub(super) fn find_header(table: &mut Table<'_>, chosen: &[String], stated: Option<bool>) {
    let sample = table.sample();
    let width = sample.iter().rev().take(20).map(Row::len).max().unwrap_or(0);
    let top = sample.iter().position(|row| row.len() > 1 && row.padded_len() + 1 >= width).unwrap_or(0);
    let has_chosen = |words: &[String]| {
        !chosen.is_empty()
            && chosen.iter().all(|name| !is_number(name) && words.iter().any(|word| folded(word) == folded(name)))
    };
    let is_named = |&place: &usize| {
        let (row, below) = (&sample[place], &sample[place + 1..]);
        // Rows above a header are titles, which are narrower, or set apart.
        let is_below_titles =
            place == 0 || row.follows_gap || sample[..place].iter().all(|above| above.len() != row.len());
        let is_pair = named_pair(row)
            .filter(|_| !below.is_empty() || row.get(0).len() > 1)
            .is_some_and(|pair| is_unlike(pair.map(|column| row.get(column)), below));
        has_chosen(&row.iter().map(String::from).collect::<Vec<_>>())
            || (is_pair && (is_below_titles || (place == 1 && row.get(0).len() > 4)))
    };
    let named = (0..sample.len().min(TITLE_ROWS)).find(is_named);
    let header = match stated {
        Some(false) => None,
        Some(true) => named.or(Some(top)),
        None => named.or(is_header(&sample[top], &sample[top + 1..]).then_some(top)),
    };
    let is_telling = |words: &Vec<String>| {
        has_chosen(words) || pair_among(&words.iter().map(|word| folded(word)).collect::<Vec<_>>()).is_some()
    };
    match (header, table.commented_header().filter(is_telling)) {
        (Some(header), _) => table.set_header(header),
        (None, Some(headings)) => table.set_headings(headings),
        (None, None) => table.start_at(0),
    }
}

/// Whether no name below is one of these two words, or of their kind, as `c` is of `a,b` and `n3` of `n1,n2`.
fn is_unlike(words: [&str; 2], below: &[Row]) -> bool {
    let stem = |word: &str| word.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    let is_alike = |word: &str, cell: &str| {
        let are_letters = [word, cell].iter().all(|name| name.len() == 1 && name.starts_with(char::is_alphabetic));
        cell == word || are_letters || (stem(word) != word && stem(word) == stem(cell))
    };
    !below.iter().flat_map(Row::iter).any(|cell| words.iter().any(|word| is_alike(word, cell)))
}

fn is_header(row: &Row, below: &[Row]) -> bool {
    let is_value = |cell: &str| is_number(cell) || is_date(cell);
    let edges = || below.iter().filter(|row| row.len() > 1);
    let heads_values = |column: usize| {
        edges().count() > 0 && edges().all(|row| is_value(row.get(column)) || row.get(column).is_empty())
    };
    let has_words = |column: usize| edges().count() > 0 && edges().all(|row| !is_value(row.get(column)));
    let is_known = |word: &str| {
        NODE_WORDS.iter().any(|known| [*known, &format!("{known}id"), &format!("{known}s")].contains(&&*folded(word)))
    };
    // pandas heads columns that have no names with 0, 1 and so on.
    let is_counted =
        row.iter().zip(0..).all(|(cell, place)| whole_number(cell) == Some(place)) && has_words(0) && has_words(1);
    let has_numbers_below =
        (0..row.len()).any(|column| heads_values(column) && edges().any(|row| !row.get(column).is_empty()));
    let has_known_word = row.iter().any(is_known) && is_unlike([row.get(0), row.get(1)], below);
    row.get(0).is_empty() || is_counted || (!row.iter().any(is_value) && (has_numbers_below || has_known_word))
}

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
        let greatest = others.iter().flat_map(|other| &other.numbers).max();
        let interval = self.numbers.iter().fold(0, |common: u64, &time| common.gcd(&time.abs_diff(self.numbers[0])));
        let is_beyond = self.numbers.iter().min() > greatest || (interval >= 5 && self.names.len() > 4);
        let has_fractions = self.numbers.len() < self.cells
            && self.is_numeric()
            && others.iter().all(|other| other.numbers.len() == other.cells);
        self.names.iter().all(|name| is_date(name)) || has_fractions || (self.is_ordered() && is_beyond)
    }
}

/// The columns of the two ends: as the header says, or else the first two that are not row numbers, times or weights.
/// If some other two look more like the ends, it refuses.
pub(super) fn find(table: &Table<'_>) -> Result<[usize; 2]> {
    let headings: Vec<_> = table.headings().iter().map(|heading| folded(heading)).collect();
    if let Some(pair) = pair_among(&headings[..headings.len().min(64)]) {
        return Ok(pair);
    }
    let is_other = |column: usize| {
        table.is_index(column)
            || headings.get(column).is_some_and(|word| is_time_heading(word) || WEIGHTS.contains(&&**word))
    };
    let candidates: Vec<_> = (0..table.width().max(2)).filter(|&column| !is_other(column)).take(4).collect();
    let doubt = |cause: &str| {
        let names: Vec<_> = (0..table.width()).map(|column| table.column_name(column)).collect();
        let error = Error::input(cause).help(format!("{CHOOSE}; the columns are {}", listed(&names)));
        table.sampled_data().iter().find(|row| row.len() > 1).into_iter().fold(error, |error, row| table.at(row, error))
    };
    match candidates[..] {
        [one, other] => return Ok([one, other]),
        [] | [_] => return Err(doubt("the table has no two columns of nodes")),
        _ => {}
    }
    let (mut rows, mut columns) = (table.rows(), candidates.iter().map(|_| Column::default()).collect::<Vec<_>>());
    while rows.count() < COMPARED_ROWS
        && let Some(row) = rows.next()?
    {
        for (column, &place) in columns.iter_mut().zip(&candidates).filter(|&(_, &place)| !row.get(place).is_empty()) {
            column.names.insert(row.get(place).into());
            column.numbers.extend(whole_number(row.get(place)));
            column.cells += 1;
        }
    }
    let [first, second, third] = [&columns[0], &columns[1], &columns[2]];
    let (usual, later) = (first.overlap(second), second.overlap(third));
    let counts_rows = first.cells > 4
        && first.numbers.len() == first.cells
        && first.numbers.windows(2).all(|pair| pair[0] + 1 == pair[1]);
    let is_time = first.is_time(&columns[1..3]);
    let are_words = first.is_numeric() && !second.is_numeric() && !third.is_numeric();
    let is_spaced = table.separator() == Separator::Spaces && headings.is_empty();
    if (is_time || are_words) && later > 0.0 && later > 2.0 * usual {
        return Ok([candidates[1], candidates[2]]);
    }
    let has_whole_names = third.names.len() > 1 && (third.numbers.len() == third.cells || !third.is_numeric());
    let may_be_later = (first.is_ordered() || counts_rows || usual == 0.0)
        && first.names.len() > 2
        && later >= 0.1
        && later > 2.0 * usual;
    let has_other_pair = usual == 0.0
        && columns[2..]
            .iter()
            .any(|other| !other.is_numeric() && first.overlap(other).max(second.overlap(other)) > 0.0);
    if is_spaced && !third.is_numeric() && !(first.is_numeric() && second.is_numeric()) {
        let help = "separate names that have spaces by commas; FILE:format=adjacency or format=sif reads those lists";
        Err(doubt("this line has more than two names, so its edge is not clear").help(help))
    } else if has_whole_names
        && (may_be_later || (is_time && usual == 0.0) || (counts_rows && later > usual) || has_other_pair)
    {
        Err(doubt("the first two columns may not be the ends of the edges"))
    } else {
        Ok([candidates[0], candidates[1]])
    }
}
