//! Packing a pattern's cells in the form that they have in memory, so that saving is quick at any size.

use std::io;

use ashlab_base::{Budget, Decoder, Encoder, damaged, ensure};
use ashlab_grid::{
    CellStates, CellsBuilder, FieldValues, LEAF_LEVEL, Leaf, MAX_COORDINATE, MAX_LEVEL, MAX_PLANES, TreeBuilder,
};

use crate::Pattern;
use crate::pattern::is_within;

const ROWS: u64 = 0;
const TREE: u64 = 1;

const STRETCH_WORDS: usize = 1 << 12;

/// The cells and the fields.
pub fn save(pattern: &Pattern, out: &mut Encoder<'_>) -> io::Result<()> {
    save_cells(&pattern.world.states, out)?;
    pattern.world.fields.iter().try_for_each(|values| out.reals(values.as_ref().map_or(&[], |values| values)))
}

pub fn restore_fields(input: &mut Decoder<'_>, pattern: &Pattern) -> io::Result<Vec<Option<FieldValues>>> {
    let length = pattern.world.grid.size().map(|size| size.width() * size.height());
    let field = |_| match input.reals()? {
        values if Some(values.len() as u64) == length => Ok(Some(FieldValues::new(values))),
        _ => Err(damaged()),
    };
    pattern.rule.field_names().iter().map(field).collect()
}

pub(super) fn save_cells(states: &CellStates, out: &mut Encoder<'_>) -> io::Result<()> {
    match states {
        CellStates::Rows(_) | CellStates::Nodes { .. } => {
            let cells = states.shape(Budget::default()).map_err(io::Error::other)?;
            out.number(ROWS)?;
            cells.stretches(STRETCH_WORDS).try_for_each(|(x, y, planes)| {
                out.numbers([planes[0].len() as u64, x as u64, y as u64])?;
                out.numbers((0..planes[0].len()).flat_map(|index| planes.iter().map(move |plane| plane[index])))
            })?;
            out.number(0)
        }
        CellStates::Tree(tree) => {
            out.numbers([TREE, tree.level() as u64, tree.leaves().len() as u64])?;
            tree.leaves().flatten().flatten().try_for_each(|row| out.0.write_all(&row.to_le_bytes()))?;
            for nodes in (LEAF_LEVEL + 1..=tree.level()).map(|level| tree.nodes(level)) {
                out.number(nodes.len() as u64)?;
                out.numbers(nodes.as_flattened().iter().map(|&quarter| quarter.into()))?;
            }
            out.number(tree.root().into())
        }
    }
}

/// Checks all that the engines rely on: order, references, states and the grid.
pub fn restore(input: &mut Decoder<'_>, pattern: &Pattern) -> io::Result<CellStates> {
    let states = match input.number()? {
        ROWS => rows(input, pattern.rule.planes())?,
        TREE => tree(input, pattern.rule.planes())?,
        _ => return Err(damaged()),
    };
    let rule = &pattern.rule;
    let is_invalid = || states.counts(1 << rule.planes()).iter().skip(rule.states() - 1).any(|count| count.bits() > 0);
    if !is_within(&states, pattern.grid()) || is_invalid() { Err(damaged()) } else { Ok(states) }
}

fn rows(input: &mut Decoder<'_>, planes: usize) -> io::Result<CellStates> {
    let (mut cells, mut reached) = (CellsBuilder::new(planes), (i64::MIN, i64::MIN));
    while let words @ 1.. = input.index(STRETCH_WORDS + 1)? as i64 {
        let (x, y) = (input.number()? as i64, input.number()? as i64);
        let distance = x.unsigned_abs().max(y.unsigned_abs());
        ensure!((y, x) >= reached && distance <= 3 * MAX_COORDINATE.unsigned_abs(), damaged());
        reached = (y, x + 64 * words);
        for x in (x..reached.1).step_by(64) {
            let mut word = [0; MAX_PLANES];
            word[..planes].iter_mut().try_for_each(|bits| input.number().map(|read| *bits = read))?;
            cells.put(x, y, &word);
        }
    }
    Ok(CellStates::Rows(cells.finish()))
}

fn tree(input: &mut Decoder<'_>, planes: usize) -> io::Result<CellStates> {
    let top = Some(input.index(MAX_LEVEL + 1)?).filter(|&level| level > LEAF_LEVEL).ok_or_else(damaged)?;
    let (mut builder, mut below) = (TreeBuilder::new(planes), Vec::new());
    for _ in 0..input.number()? {
        let mut leaf = [Leaf::default(); MAX_PLANES];
        input.0.read_exact(bytemuck::cast_slice_mut(&mut leaf[..planes]))?;
        below.push(builder.distinct_leaf(&leaf.map(|rows| rows.map(u16::from_le))[..planes]));
    }
    for level in LEAF_LEVEL + 1..=top {
        let mut nodes = Vec::new();
        for _ in 0..input.number()? {
            let mut quarters = [0; 4];
            for quarter in &mut quarters {
                *quarter = below[input.index(below.len())?];
            }
            nodes.push(builder.distinct_node(level, quarters));
        }
        below = nodes;
    }
    Ok(CellStates::Tree(builder.finish(top, below[input.index(below.len())?])))
}
