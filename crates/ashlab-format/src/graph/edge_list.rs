//! Edge lists: two names in a row for an edge, and one for a node that has none.

use std::ops::Range;

use ashlab_base::{Error, Result, folded, quoted};
use rustc_hash::FxHashSet;

use super::builder::{Builder, Direction, Part};
use super::ends::{self, CHOOSE, WEIGHTS};
use super::headings;
use crate::Reading;
use crate::place::Choices;
use crate::series::is_sum;
use crate::table::{Decimal, Row, Rows, Separator, Table, is_number, parse_number, whole_number};

/// What goes before the names on the two sides of a bipartite graph, so that left 1 and right 1 are two nodes.
pub(super) const SIDES: [&str; 2] = ["left", "right"];

const HEADER: &str = "FILE:header=yes or FILE:header=no says which";

#[derive(Clone)]
struct EdgeList<'a> {
    table: &'a Table<'a>,
    ends: [usize; 2],
    is_two_sided: bool,
    /// Of the edges that do not say.
    direction: Direction,
    /// Whether a bare `NA` is a name, if that is known.
    is_na_a_name: Option<bool>,
    /// The column in which Gephi says whether an edge is directed.
    kinds: Option<usize>,
    /// The column of weights, and whether a row with 0 there is an edge.
    weights: Option<(usize, Option<bool>)>,
    /// Whether the text has ` #` anywhere, and the names that may end in a comment, with their rows.
    has_hashes: bool,
    doubtful: Vec<(String, Range<usize>)>,
    /// Without a header, the number of cells in a row that has an edge.
    width: usize,
}

pub(super) fn read(table: &mut Table<'_>, choices: &mut Choices, builder: &mut Builder) -> Result<Reading> {
    let (header, chosen) = (choices.take_yes_or_no("header")?, std::mem::take(&mut choices.names));
    let sizes = if header == Some(false) { None } else { sizes(table, header.is_some())? };
    if sizes.is_some() {
        table.start_at(1)
    } else {
        headings::find_header(table, &chosen, header)
    }
    let table = &*table;
    let ends = match &chosen[..] {
        [] => ends::find(table)?,
        [from, to] => [table.chosen_column(from)?, table.chosen_column(to)?],
        _ => return Err(Error::input("an edge has two columns").help(CHOOSE)),
    };
    let headed = |words: &[&str]| {
        (0..table.headings().len())
            .find(|column| words.contains(&&*folded(&table.headings()[*column])) && !ends.contains(column))
    };
    let zeros = choices.take_one_of("zeros", &[("keep", true), ("skip", false)])?;
    let mut list = EdgeList {
        table,
        ends,
        is_two_sided: choices
            .take_one_of("sides", &[("1", false), ("2", true)])?
            .map_or_else(|| refuse_two_kinds(table, ends), Ok)?,
        direction: commented_direction(table),
        is_na_a_name: choices.take_one_of("na", &[("name", true), ("missing", false)])?.or(evident_na(table, ends)),
        kinds: headed(&["type"]).filter(|&column| {
            table.sampled_data().iter().all(|row| row.len() < 2 || direction(row.get(column)).is_some())
        }),
        weights: headed(&WEIGHTS).or(zeros.map(|_| ends[0].max(ends[1]) + 1)).map(|column| (column, zeros)),
        has_hashes: table.separator() != Separator::Spaces
            && memchr::memchr_iter(b'#', table.text().as_bytes()).any(|at| table.text()[..at].ends_with(' ')),
        doubtful: Vec::new(),
        width: table.sampled_data().iter().find(|row| row.len() > 1).map_or(2, Row::padded_len),
    };
    let (budget, mut count) = (builder.budget, 0);
    let read_part = |mut rows: Rows<'_>| {
        let (mut list, mut part) = (list.clone(), Part::new(table.expected_rows(), budget));
        while let Some(row) = rows.next()? {
            list.take(row, &mut part).map_err(|error| table.at(row, error))?;
            if row.len() > 1 {
                list.take_plain(&mut rows, &mut part)?;
            }
        }
        Result::Ok((part, list.doubtful, rows.count()))
    };
    for outcome in table.in_parts(read_part) {
        let (part, doubtful, rows) = outcome?;
        builder.add(part)?;
        list.doubtful.extend(doubtful);
        count += rows;
    }
    if builder.edges().next().is_none() && zeros.is_none() {
        return Err(Error::input("this is not an edge list")
            .help("it has two names on each line, with a comma, a tab or spaces between"));
    }
    list.refuse_comments(builder)?;
    let used = ends
        .into_iter()
        .chain(list.kinds)
        .chain(list.weights.filter(|_| zeros == Some(false)).map(|(column, _)| column));
    let mut reading = table.reading("edge list", count, &used.collect::<Vec<_>>());
    if let Some(nodes) = sizes {
        builder.numbered("", usize::from(builder.names.find("0").is_none()), nodes)?;
        reading.notes.push("the first line gives the sizes".into());
    } else if header.is_none() && table.headings().is_empty() {
        refuse_unknown_header(table, builder)?;
    }
    Ok(reading)
}

/// SNAP says so in a comment, also where it lists each edge both ways.
fn commented_direction(table: &Table<'_>) -> Direction {
    let comments = &table.text()[..table.sample()[0].span.start];
    let kinds = [("# Directed graph", Direction::Entry), ("# Undirected graph", Direction::BothWays)];
    kinds.iter().find(|(start, _)| comments.starts_with(start)).map_or(Direction::Unstated, |&(_, kind)| kind)
}

/// R writes a missing name as a bare `NA`, which shows where all other names are numbers or in quotes.
fn evident_na(table: &Table<'_>, ends: [usize; 2]) -> Option<bool> {
    let stands_out = |row: &Row, column: usize| {
        row.is_quoted(column) || is_number(row.get(column)) || ["", "NA"].contains(&row.get(column))
    };
    table.sampled_data().iter().all(|row| ends.iter().all(|&column| stands_out(row, column))).then_some(false)
}

/// Under `userId,movieId`, user 1 is not film 1. Gives that the graph has one side, unless such a header leaves a doubt.
fn refuse_two_kinds(table: &Table<'_>, ends: [usize; 2]) -> Result<bool> {
    let names = ends.map(|column| table.column_name(column));
    let are_ids = names.iter().all(|name| folded(name).strip_suffix("id").is_some_and(|kind| !kind.is_empty()));
    let are_numbers = table.sampled_data().iter().all(|row| ends.iter().all(|&column| is_number(row.get(column))));
    if are_ids && are_numbers && headings::pairs(names.iter().map(String::as_str)).is_empty() {
        let cause =
            format!("{} and {} could number the same nodes, or two kinds", quoted(&names[0]), quoted(&names[1]));
        return Err(Error::input(cause).help("FILE:sides=1 or FILE:sides=2 says which"));
    }
    Ok(false)
}

fn direction(cell: &str) -> Option<Direction> {
    let words = [("directed", Direction::OneWay), ("undirected", Direction::BothWays), ("mutual", Direction::BothWays)];
    words.iter().find(|(word, _)| word.eq_ignore_ascii_case(cell)).map(|&(_, direction)| direction)
}

/// The number of nodes, if the first row gives it and perhaps that of the edges, as `10 16` or `10 10 16` does.
fn sizes(table: &mut Table<'_>, has_header: bool) -> Result<Option<usize>> {
    let (first, Some(second)) = (table.sample()[0].clone(), table.sample().get(1)) else { return Ok(None) };
    let (nodes, edges) = match first.iter().map(whole_number).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[nodes]) => (nodes, None),
        Some(&[nodes, edges]) => (nodes, Some(edges)),
        Some(&[nodes, again, edges]) if nodes == again => (nodes, Some(edges)),
        _ => return Ok(None),
    };
    // Counting the rows of a large list is worth it only if its length and its first names fit the numbers.
    let is_within = |row: &Row| {
        row.len() > 1 && row.iter().take(2).all(|name| whole_number(name).is_some_and(|node| node <= nodes))
    };
    let may_fit =
        edges.is_none_or(|edges| (table.text().len() as u64 / 100..table.text().len() as u64).contains(&edges));
    let is_like_an_edge = first.len() == second.len();
    if !may_fit || !table.sample()[1..].iter().all(is_within) {
        return Ok(None);
    }
    table.start_at(1);
    let (mut rows, mut are_within, mut seen) = (table.rows(), true, [false; 2]);
    while are_within
        && rows.count() as u64 <= edges.unwrap_or(u64::MAX)
        && let Some(row) = rows.next()?
    {
        are_within = is_within(row);
        let has = |number: Option<u64>| row.iter().take(2).any(|name| whole_number(name) == number);
        seen = [seen[0] || has(Some(0)), seen[1] || has(Some(nodes))];
    }
    let (count, [has_zero, has_last]) = (rows.count() as u64, seen);
    table.start_at(0);
    if !are_within || edges.is_some_and(|edges| edges != count) || (has_zero && has_last) {
        Ok(None)
    } else if !has_header && ((is_like_an_edge && edges <= Some(nodes)) || (edges.is_none() && !has_zero && !has_last))
    {
        Err(table
            .at(&first, Error::input("this line could give the size of the graph, or be a part of it").help(HEADER)))
    } else {
        Ok(Some(nodes as usize))
    }
}

/// Two words in the first row that no other row has could be headings.
fn refuse_unknown_header(table: &Table<'_>, builder: &Builder) -> Result<()> {
    const FEWEST_EDGES: usize = 4;
    let (Some(first), Some(row)) = (builder.edges().next(), table.sample().iter().find(|row| row.len() > 1)) else {
        return Ok(());
    };
    // A letter among longer names stands out as much as a word does.
    let has_letters =
        (0..builder.names.len() as u32).any(|node| !first.contains(&node) && builder.names.get(node).len() == 1);
    let is_word = |cell: &str| (cell.len() > 1 || !has_letters) && !cell.contains(|c: char| c.is_ascii_digit());
    let is_capital = |node: u32| builder.names.get(node).starts_with(char::is_uppercase);
    let is_in_capitals = builder.names.len() > 2
        && (0..builder.names.len() as u32).all(|node| is_capital(node) == first.contains(&node));
    let is_apart = || !builder.edges().skip(1).flatten().any(|node| first.contains(node));
    if row.iter().all(is_word) && (builder.edges().nth(FEWEST_EDGES - 1).is_some() || is_in_capitals) && is_apart() {
        return Err(table
            .at(row, Error::input("this row could be a header, or an edge whose nodes have no other").help(HEADER)));
    }
    Ok(())
}

fn is_zero(cell: &str) -> bool {
    cell.starts_with('0')
        && [Decimal::Point, Decimal::Comma].iter().any(|&decimal| parse_number(cell, decimal) == Some(0.0))
}

/// The part of a cell before what may be a comment. `Room #5` has none.
fn before_comment(cell: &str) -> Option<&str> {
    let (name, rest) = cell.split_once(" #")?;
    (!rest.trim_start().starts_with(|c: char| c.is_ascii_digit())).then(|| name.trim_end())
}

impl EdgeList<'_> {
    #[inline]
    fn take(&mut self, row: &Row, part: &mut Part) -> Result<()> {
        self.check_width(row)?;
        let ends = if row.padded_len() == 1 { [0, 1] } else { self.ends };
        let headings = self.table.headings();
        match [self.name(row, ends[0], 0)?, self.name(row, ends[1], 1)?] {
            // Files that were joined end to end repeat their header.
            [Some([_, from]), Some(_)]
                if headings.get(ends[0]).is_some_and(|own| own == from) && row.iter().eq(headings) =>
            {
                Ok(())
            }
            [Some(from), Some(to)] if self.is_edge(row)? => {
                let kind = self.kinds.and_then(|column| direction(row.get(column)));
                part.push([from, to], Some(kind.unwrap_or(self.direction)))
            }
            [None, to] if to.is_none() || headings.is_empty() => {
                Err(Error::input("this edge lacks one of its nodes").help("an edge is two names"))
            }
            [Some([_, from]), None] if is_sum(from) && row.len() > 1 => Ok(()),
            [from, to] => from.or(to).zip(to.or(from)).map_or(Ok(()), |ends| part.push(ends.into(), None)),
        }
    }

    /// Takes the next rows as long as each is simply an edge.
    fn take_plain(&self, rows: &mut Rows<'_>, part: &mut Part) -> Result<()> {
        if self.has_hashes || self.kinds.is_some() || self.is_two_sided {
            return Ok(());
        }
        let ([from, to], weights) = (self.ends, self.weights.map(|(column, _)| column));
        let (heading, mut outcome) = (self.table.headings().get(from).map_or("", String::as_str), Ok(()));
        rows.take_plain([from, to, weights.unwrap_or(from)], |[from, to, weight]| {
            if from == "NA"
                || to == "NA"
                || (weights.is_some() && is_zero(weight))
                || (!from.as_bytes()[0].is_ascii_digit() && from == heading)
            {
                return false;
            }
            part.push([["", from], ["", to]], Some(self.direction)).map_err(|error| outcome = Err(error)).is_ok()
        });
        outcome
    }

    #[inline]
    fn is_edge(&self, row: &Row) -> Result<bool> {
        let Some((column, is_kept)) = self.weights else { return Ok(true) };
        if !is_zero(row.get(column)) {
            return Ok(true);
        }
        let error = || Error::input("a row whose weight is 0 could be an edge, or a pair that has none");
        is_kept.ok_or_else(|| error().help("FILE:zeros=keep or FILE:zeros=skip says which"))
    }

    #[inline]
    fn check_width(&self, row: &Row) -> Result<()> {
        let is_spaced = self.table.separator() == Separator::Spaces;
        let (cause, help) = if row.padded_len() == 1
            && !is_spaced
            && !row.is_quoted(0)
            && row.get(0).contains([' ', ',', ';', '\t'])
        {
            ("this line lacks the separator of the others", "put a lone node's name in quotes, and a comment after #")
        } else if !self.table.headings().is_empty() || row.len() == 1 {
            return Ok(());
        } else if row.has_attributes && is_spaced && row.len() > 2 && !is_number(row.get(2)) {
            ("this line has more than two names, so its edge is not clear", "separate names that have spaces by commas")
        } else if self.width < row.len() || (is_spaced && self.width != row.len()) {
            (
                "this line has another number of columns than the first",
                "put a name with spaces in quotes; FILE:format=adjacency reads a node and all its neighbours from a line",
            )
        } else {
            return Ok(());
        };
        Err(Error::input(cause).help(help))
    }

    /// The prefix of its side and the name in a cell, if there is one.
    #[inline]
    fn name<'r>(&mut self, row: &'r Row, column: usize, side: usize) -> Result<Option<[&'r str; 2]>> {
        let name = row.get(column);
        let doubt = || {
            Error::input("`NA` could be a name, or a missing one").help("FILE:na=name or FILE:na=missing says which")
        };
        if name.is_empty() || (name == "NA" && !row.is_quoted(column) && !self.is_na_a_name.ok_or_else(doubt)?) {
            return Ok(None);
        }
        let stem = Some(name)
            .filter(|_| self.has_hashes && column + 1 == row.len() && !row.is_quoted(column))
            .and_then(before_comment);
        let whole =
            [if self.is_two_sided { SIDES[side] } else { "" }, stem.filter(|stem| is_number(stem)).unwrap_or(name)];
        if stem.is_some_and(|stem| stem != whole[1]) {
            self.doubtful.push((whole.concat(), row.span.clone()));
        }
        Ok(Some(whole))
    }

    /// If `b # old friends` were `b` and a comment, would the graph be another?
    fn refuse_comments(&self, builder: &Builder) -> Result<()> {
        let sources: FxHashSet<_> =
            builder.edges().map(|[from, _]| *from).take_while(|_| !self.doubtful.is_empty()).collect();
        let (mut nodes, mut stems) = (FxHashSet::default(), FxHashSet::default());
        let mut is_new =
            |name: &str| builder.names.find(name).is_some_and(|node| !sources.contains(&node) && nodes.insert(node));
        for (name, span) in self.doubtful.iter().filter(|(name, _)| is_new(name)) {
            if before_comment(name).is_some_and(|stem| builder.names.find(stem).is_some() || !stems.insert(stem)) {
                let error = Error::input(format!("{} could be one name, or a name and a comment", quoted(name)));
                return Err(error
                    .help("put a name in quotes, and a comment on a line of its own")
                    .at(self.table.text().as_bytes(), span.clone()));
            }
        }
        Ok(())
    }
}
