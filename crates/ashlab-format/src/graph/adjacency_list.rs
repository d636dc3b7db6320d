//! Rows of a node and its neighbours: adjacency lists, and Cytoscape's SIF, which also gives the kind of each link.

use ashlab_base::{Result, ensure};
use rustc_hash::FxHashSet;

use super::builder::{Builder, Direction};
use crate::Reading;
use crate::table::{Row, Table};

fn row_node(row: &Row) -> &str {
    Some(row.get(0).trim_end_matches(':')).filter(|name| !name.is_empty()).unwrap_or(row.get(0))
}

/// NetworkX writes a date in a comment above its adjacency lists. Others have rows of many lengths, each for a
/// different node, whose neighbours mostly have rows too, which an edge list with spaces in its names would not.
pub(super) fn is_adjacency(table: &Table<'_>) -> bool {
    const MAX_SAMPLED_ROWS: usize = 10_000;
    let top = &table.text()[..table.sample()[0].span.start];
    let lengths: FxHashSet<_> = table.sample().iter().map(Row::len).collect();
    if top.contains("\n# GMT ") || table.sample().iter().all(|row| row.get(0).ends_with(':')) {
        return true;
    } else if lengths.len() < 3 {
        return false;
    }
    let (mut rows, mut row_nodes, mut others) = (table.rows(), FxHashSet::default(), FxHashSet::default());
    while row_nodes.len() < MAX_SAMPLED_ROWS
        && let Ok(Some(row)) = rows.next()
    {
        others.extend(row.iter().skip(1).map(String::from));
        if !row_nodes.insert(row_node(row).to_owned()) {
            return false;
        }
    }
    row_nodes.len() > 3 && 2 * row_nodes.intersection(&others).count() >= others.len().min(MAX_SAMPLED_ROWS)
}

pub(super) fn read_adjacency(table: &Table<'_>, builder: &mut Builder) -> Result<Reading> {
    let is_multiline = |row: &&Row| row.has_attributes || row.get(1) == "{}" || row.get(1).starts_with("{'");
    if let Some(row) = table.sample().iter().find(is_multiline) {
        let error = table.error(row, "this is a multiline adjacency list, which ashlab does not read");
        return Err(error.help("save the graph as GraphML, or as an edge list"));
    }
    read(table, 1, builder).map(|rows| Reading::new("adjacency list", rows))
}

/// The neighbours start at the column `first`, which is 2 in SIF. Returns the number of rows.
pub(super) fn read(table: &Table<'_>, first: usize, builder: &mut Builder) -> Result<usize> {
    let mut rows = table.rows();
    while let Some(row) = rows.next()? {
        let lacks_node = row.get(0).is_empty() || (first == 2 && row.len() == 2);
        ensure!(!lacks_node, table.error(row, "this edge lacks one of its nodes"));
        let from = builder.node(if first == 1 { row_node(row) } else { row.get(0) })?;
        for name in row.iter().skip(first).filter(|name| !name.is_empty()) {
            let to = builder.node(name)?;
            builder.edge([from, to], Direction::Unstated)?;
        }
    }
    Ok(rows.count())
}
