//! Rows of a node and its neighbours: adjacency lists, and Cytoscape's SIF, which has the kind of link between them.

use ashlab_base::{Error, Result};
use rustc_hash::FxHashSet;

use super::builder::{Builder, Direction};
use crate::Reading;
use crate::table::{Row, Table};

fn owner(row: &Row) -> &str {
    Some(row.get(0).trim_end_matches(':')).filter(|name| !name.is_empty()).unwrap_or(row.get(0))
}

/// NetworkX dates its adjacency lists in a comment. Others are known by rows of many lengths, each for another node,
/// whose neighbours mostly have rows too. Names with spaces in an edge list would not give that.
pub(super) fn is_adjacency(table: &Table<'_>) -> bool {
    const ROWS: usize = 10_000;
    let top = &table.text()[..table.sample()[0].span.start];
    let lengths: FxHashSet<_> = table.sample().iter().map(Row::len).collect();
    if top.contains("\n# GMT ") || table.sample().iter().all(|row| row.get(0).ends_with(':')) {
        return true;
    } else if lengths.len() < 3 {
        return false;
    }
    let (mut rows, mut owners, mut others) = (table.rows(), FxHashSet::default(), FxHashSet::default());
    while owners.len() < ROWS
        && let Ok(Some(row)) = rows.next()
    {
        others.extend(row.iter().skip(1).map(String::from));
        if !owners.insert(owner(row).to_owned()) {
            return false;
        }
    }
    owners.len() > 3 && 2 * owners.intersection(&others).count() >= others.len().min(ROWS)
}

pub(super) fn read_adjacency(table: &Table<'_>, builder: &mut Builder) -> Result<Reading> {
    if let Some(row) =
        table.sample().iter().find(|row| row.has_attributes || row.get(1) == "{}" || row.get(1).starts_with("{'"))
    {
        let error = Error::input("this is a multiline adjacency list, which ashlab does not read");
        return Err(table.at(row, error.help("save the graph as GraphML, or as an edge list")));
    }
    read(table, 1, builder).map(|rows| Reading::new("adjacency list", rows))
}

pub(super) fn read_sif(table: &Table<'_>, builder: &mut Builder) -> Result<Reading> {
    read(table, 2, builder).map(|rows| Reading::new("SIF", rows))
}

/// The neighbours start at the column `first`.
fn read(table: &Table<'_>, first: usize, builder: &mut Builder) -> Result<usize> {
    let mut rows = table.rows();
    while let Some(row) = rows.next()? {
        if row.get(0).is_empty() || (first == 2 && row.len() == 2) {
            return Err(table.at(row, Error::input("this edge lacks one of its nodes")));
        }
        let from = builder.node(if first == 1 { owner(row) } else { row.get(0) })?;
        for name in row.iter().skip(first).filter(|name| !name.is_empty()) {
            let to = builder.node(name)?;
            builder.edge([from, to], Direction::Unstated)?;
        }
    }
    Ok(rows.count())
}
