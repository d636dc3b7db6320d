//! Writes a table with a row for each node of a graph, or each cell of a grid: what it is called or where it is, its state, and its fields.

use std::io::{self, Write};

use ashlab_grid::Size;
use ashlab_rule::Rule;

use crate::{Pattern, table};

pub(crate) const AXES: [&str; 6] = ["x", "y", "z", "w", "v", "u"];

pub(crate) fn state_names(rule: &Rule) -> Vec<String> {
    [vec![rule.model().map_or("dead".into(), |model| model.empty.clone())], rule.state_names()].concat()
}

pub(crate) fn write(pattern: &Pattern, out: &mut dyn Write) -> io::Result<()> {
    let (grid, rule) = (pattern.grid(), pattern.rule());
    let rect =
        grid.size().map(Size::centred).ok_or_else(|| io::Error::other("a table of cells needs a bounded grid"))?;
    let fields = rule.field_names().into_iter().zip(&pattern.world.fields);
    let (names, fields): (Vec<_>, Vec<_>) =
        fields.filter_map(|(name, values)| Some((table::as_text(&name), values.as_ref()?))).unzip();
    let place = if grid.is_graph() { "node".into() } else { AXES[..grid.lengths().len()].join(",") };
    writeln!(out, "{}", [vec![place, "state".into()], names].concat().join(","))?;
    let states: Vec<_> = state_names(rule).iter().map(|name| table::as_text(name)).collect();
    for (cell, state) in pattern.world.state_array().into_iter().enumerate() {
        let place = grid.graph.as_ref().map_or_else(
            || {
                let coordinates =
                    grid.coordinates(rect.left + cell as i64 % rect.width(), rect.top + cell as i64 / rect.width());
                coordinates.iter().map(i64::to_string).collect::<Vec<_>>().join(",")
            },
            |graph| table::as_text(&graph.name(cell)),
        );
        let values: String = fields.iter().map(|values| format!(",{}", values[cell])).collect();
        writeln!(out, "{place},{}{values}", states[usize::from(state)])?;
    }
    Ok(())
}

/// How many clusters of each size each live state has.
pub(crate) fn write_clusters(rule: &Rule, sizes: Vec<Vec<usize>>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "state,size,clusters")?;
    rule.state_names().iter().zip(sizes).try_for_each(|(name, mut sizes)| {
        sizes.sort_unstable();
        sizes
            .chunk_by(usize::eq)
            .try_for_each(|alike| writeln!(out, "{},{},{}", table::as_text(name), alike[0], alike.len()))
    })
}
