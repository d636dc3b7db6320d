//! Whether an edge list has a header, and which of its headings name the two ends.

use ashlab_base::folded;

use crate::series::{is_time, is_time_heading};
use crate::table::{Row, TITLE_ROWS, Table, is_number, whole_number};

/// What headers call the two ends. Both may have the same further word, as in `source_id,target_id`.
const PAIRS: [[&str; 2]; 17] = [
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
    ["caller", "callee"],
    ["ego", "alter"],
    ["parent", "child"],
    ["infector", "infectee"],
    ["tail", "head"],
    ["i", "j"],
    ["u", "v"],
];

/// These could be anything, so they count only with a further word, as in `node1,node2`.
const ENDINGS: [[&str; 2]; 4] = [["1", "2"], ["a", "b"], ["start", "end"], ["left", "right"]];

/// Words that head a column of nodes, and would hardly name one.
const NODE_WORDS: &str = "node vertex id name person people user friend neighbour neighbor contact member partner site station \
                          actor author follower gene protein city country character";

/// No more headings are compared with each other.
const MAX_HEADINGS: usize = 64;

/// Two columns whose headings belong together.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub columns: [usize; 2],
    /// Its place among `PAIRS`, if it has no further word.
    pub(super) plain: Option<usize>,
    /// Whether its headings say that it holds nodes. Those of `duration1,duration2` do not.
    pub(super) is_of_nodes: bool,
}

fn is_node_word(word: &str) -> bool {
    let is_form = |rest: &str| ["", "s", "id", "name"].contains(&rest);
    NODE_WORDS.split_whitespace().any(|known| word.strip_prefix(known).is_some_and(is_form))
}

/// The pairs among some headings, from left to right.
pub(super) fn pairs<'a>(headings: impl Iterator<Item = &'a str>) -> Vec<Pair> {
    let words: Vec<_> = headings.take(MAX_HEADINGS).map(folded).collect();
    let mut found = Vec::new();
    for (column, word) in words.iter().enumerate().filter(|(_, word)| !is_number(word)) {
        for (kind, [one, other]) in PAIRS.iter().chain(&ENDINGS).enumerate() {
            let before = word.strip_suffix(one).map(|stem| (stem, format!("{stem}{other}")));
            let after = word.strip_prefix(one).filter(|_| one.len() > 1).map(|stem| (stem, format!("{other}{stem}")));
            let is_apt = |(stem, _): &(&str, String)| {
                let is_longer_list = *one == "1" && words.contains(&format!("{stem}3")) && stem.len() > 1;
                (kind < PAIRS.len() || !stem.is_empty()) && !is_longer_list && !is_time_heading(stem)
            };
            let pair = |(stem, partner): (&str, String)| {
                let columns = [column, words.iter().position(|own| *own == partner)?];
                Some(Pair {
                    columns,
                    plain: stem.is_empty().then_some(kind),
                    is_of_nodes: stem.is_empty() || is_node_word(stem),
                })
            };
            found.extend([before, after].into_iter().flatten().filter(is_apt).find_map(pair));
        }
    }
    found
}

/// Finds the header, if there is one. `chosen` are the user's names of columns, and `stated` is whether there is one.
pub(super) fn find_header(table: &mut Table<'_>, chosen: &[String], stated: Option<bool>) {
    let (sample, top) = (table.sample(), table.first_full_row());
    let has_chosen = |words: &[&str]| {
        let is_there = |name: &String| !is_number(name) && words.iter().any(|word| folded(word) == folded(name));
        !chosen.is_empty() && chosen.iter().all(is_there)
    };
    let is_named = |&place: &usize| {
        let (row, below) = (&sample[place], &sample[place + 1..]);
        // Rows above a header are titles, which have another width or are set apart, unless its words leave no doubt.
        let is_below_titles = place == 0
            || row.follows_gap
            || sample[..place].iter().all(|above| above.len() != row.len())
            || (place == 1 && row.get(0).len() > 4);
        let is_heading = |pair: &Pair| {
            let words = pair.columns.map(|column| row.get(column));
            (pair.plain.is_some() && words[0].len() > 1) || (!below.is_empty() && is_unlike(row, pair.columns, below))
        };
        has_chosen(&row.iter().collect::<Vec<_>>()) || (is_below_titles && pairs(row.iter()).iter().any(is_heading))
    };
    let named = (0..sample.len().min(TITLE_ROWS)).find(is_named);
    let header = match stated {
        Some(false) => None,
        Some(true) => named.or(Some(top)),
        None => named.or(is_header(&sample[top], &sample[top + 1..]).then_some(top)),
    };
    let is_telling = |words: &Vec<String>| {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        has_chosen(&words) || !pairs(words.into_iter()).is_empty()
    };
    match (header, table.commented_header().filter(is_telling)) {
        (Some(header), _) => table.set_header(header),
        (None, Some(headings)) => table.set_headings(headings),
        (None, None) => table.start_at(0),
    }
}

/// Whether no name below two cells is one of them, or of their kind, as `w` is of `u,v` and `n3` of `n1,n2`.
fn is_unlike(row: &Row, columns: [usize; 2], below: &[Row]) -> bool {
    let stem = |word: &str| word.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    let is_alike = |word: &str, cell: &str| {
        let are_letters = [word, cell].iter().all(|name| name.len() == 1 && name.starts_with(char::is_alphabetic));
        // With a further heading, as in `u,v,weight`, letters are headings even above other letters.
        cell == word || (are_letters && row.len() == 2) || (stem(word) != word && stem(word) == stem(cell))
    };
    let mut names = below.iter().flat_map(|below| columns.map(|column| below.get(column)));
    !names.any(|cell| columns.iter().any(|&column| is_alike(row.get(column), cell)))
}

fn is_header(row: &Row, below: &[Row]) -> bool {
    let is_value = |cell: &str| is_number(cell) || is_time(cell);
    let cells = |column: usize| {
        below.iter().filter(|row| row.len() > 1).map(move |row| row.get(column)).filter(|cell| !cell.is_empty())
    };
    let has_values =
        |column: usize| cells(column).any(is_value) && cells(column).all(|cell| is_value(cell) || cell == "NA");
    let has_words = |column: usize| cells(column).next().is_some() && !cells(column).any(is_value);
    // pandas heads columns that have no names with 0, 1 and so on.
    let is_counted =
        row.iter().zip(0..).all(|(cell, place)| whole_number(cell) == Some(place)) && has_words(0) && has_words(1);
    let has_known_word = row.iter().any(|cell| is_node_word(&folded(cell))) && is_unlike(row, [0, 1], below);
    row.get(0).is_empty()
        || is_counted
        || (!row.iter().any(is_value) && ((0..row.len()).any(has_values) || has_known_word))
}
