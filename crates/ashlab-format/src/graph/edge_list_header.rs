//! Detecting the header of an edge list, and the pairs of headings that name the endpoints of an edge.

use ashlab_base::folded;

use crate::series::{is_time, is_time_heading};
use crate::table::{Row, TITLE_ROWS, Table, is_number, whole_number};

/// Common headings of the two endpoints. Both may have the same extra word, as in `source_id,target_id`.
#[rustfmt::skip]
const PAIRS: [[&str; 2]; 17] = [
    ["source", "target"], ["from", "to"], ["src", "dst"], ["src", "dest"], ["src", "tgt"], ["source", "destination"],
    ["origin", "destination"], ["origin", "dest"], ["sender", "receiver"], ["sender", "recipient"],
    ["caller", "callee"], ["ego", "alter"], ["parent", "child"], ["infector", "infectee"], ["tail", "head"],
    ["i", "j"], ["u", "v"],
];

/// These are too general alone, so they count only with an extra word, as in `node1,node2`.
const ENDINGS: [[&str; 2]; 4] = [["1", "2"], ["a", "b"], ["start", "end"], ["left", "right"]];

/// Words that are likely as the heading of a column of nodes, and unlikely as the name of a node.
const NODE_WORDS: &str = "node vertex id name person people user friend neighbour neighbor contact member partner \
                          site station actor author follower gene protein city country character";

/// Only this many headings are compared with each other.
const MAX_HEADINGS: usize = 64;

/// Two columns whose headings belong together.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) columns: [usize; 2],
    /// Its index in `PAIRS`, if it has no extra word.
    pub(super) plain: Option<usize>,
    /// Whether the headings indicate nodes. `duration1,duration2` does not.
    pub(super) names_nodes: bool,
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
            let is_plausible = |(stem, _): &(&str, String)| {
                let is_longer_list = *one == "1" && words.contains(&format!("{stem}3")) && stem.len() > 1;
                (kind < PAIRS.len() || !stem.is_empty()) && !is_longer_list && !is_time_heading(stem)
            };
            let pair = |(stem, partner): (&str, String)| {
                let columns = [column, words.iter().position(|word| *word == partner)?];
                let plain = stem.is_empty().then_some(kind);
                Some(Pair { columns, plain, names_nodes: stem.is_empty() || is_node_word(stem) })
            };
            found.extend([before, after].into_iter().flatten().filter(is_plausible).find_map(pair));
        }
    }
    found
}

/// Finds the header, if there is one. `chosen` holds the user's column names, and `stated` is the `header` choice.
pub(super) fn find_header(table: &mut Table<'_>, chosen: &[String], stated: Option<bool>) {
    let (sample, top) = (table.sample(), table.first_full_row());
    let has_chosen = |words: &[&str]| {
        let is_there = |name: &String| !is_number(name) && words.iter().any(|word| folded(word) == folded(name));
        !chosen.is_empty() && chosen.iter().all(is_there)
    };
    let is_named = |&index: &usize| {
        let (row, below) = (&sample[index], &sample[index + 1..]);
        // Titles above a header must have another width or be set apart, unless the header is unmistakable.
        let is_below_titles = index == 0
            || row.follows_gap
            || sample[..index].iter().all(|above| above.len() != row.len())
            || (index == 1 && row.get(0).len() > 4);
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
    let names_endpoints = |words: &Vec<String>| {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        has_chosen(&words) || !pairs(words.into_iter()).is_empty()
    };
    match (header, table.commented_header().filter(names_endpoints)) {
        (Some(header), _) => table.set_header(header),
        (None, Some(headings)) => table.set_headings(headings),
        (None, None) => table.start_at(0),
    }
}

/// Whether no name below two cells equals or resembles them, as `w` resembles `u,v` and `n3` resembles `n1,n2`.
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
    let has_values = |column| cells(column).any(is_value) && cells(column).all(|cell| is_value(cell) || cell == "NA");
    let has_words = |column: usize| cells(column).next().is_some() && !cells(column).any(is_value);
    // pandas heads columns that have no names with 0, 1 and so on.
    let is_counted =
        row.iter().zip(0..).all(|(cell, index)| whole_number(cell) == Some(index)) && has_words(0) && has_words(1);
    let has_known_word = row.iter().any(|cell| is_node_word(&folded(cell))) && is_unlike(row, [0, 1], below);
    row.get(0).is_empty()
        || is_counted
        || (!row.iter().any(is_value) && ((0..row.len()).any(has_values) || has_known_word))
}
