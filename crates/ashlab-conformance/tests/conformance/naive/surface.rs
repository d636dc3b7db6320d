//! What lies beyond the edges of a two-dimensional grid, from the diagrams in Golly's help page on bounded grids.

use ashlab_grid::{Grid, Surface};

/// The x or y of the first cell along a side, or 0 if the side is unbounded.
fn first_cell(side: Option<u64>) -> i64 {
    -(side.unwrap_or(0) as i64 / 2)
}

/// The (y, x) of every cell, if the grid is bounded in both directions.
pub(super) fn all_cells(grid: &Grid) -> Option<impl Iterator<Item = (i64, i64)>> {
    let [width, height] = [grid.sides[0]? as i64, grid.sides[1]? as i64];
    let [left, top] = grid.sides.map(first_cell);
    Some((top..top + height).flat_map(move |y| (left..left + width).map(move |x| (y, x))))
}

pub(crate) fn from_corner(grid: &Grid, y: i64, x: i64) -> [i64; 2] {
    [x - first_cell(grid.sides[0]), y - first_cell(grid.sides[1])]
}

/// The (y, x) of the cell that appears at a position, or `None` beyond a dead edge. Only on a plain torus or box may
/// the position be more than one cell outside the grid.
pub(crate) fn cell_at(grid: &Grid, y: i64, x: i64) -> Option<(i64, i64)> {
    let [width, height] = grid.sides;
    let (left, top) = (first_cell(width), first_cell(height));
    let (mut column, mut row) = (x - left, y - top);
    let is_inside = |position, side: Option<u64>| side.is_none_or(|side| (0..side as i64).contains(&position));
    if is_inside(column, width) && is_inside(row, height) {
        return Some((y, x));
    }
    match grid.surface {
        Surface::Flat => return None,
        Surface::Joined { shifts, twists } => {
            // Crossing one edge can move the position past another, as it does at the corners.
            while !(is_inside(column, width) && is_inside(row, height)) {
                if is_inside(row, height) {
                    (column, row) = cross_edge(column, row, [width, height], shifts[1], twists[1]);
                } else {
                    (row, column) = cross_edge(row, column, [height, width], shifts[0], twists[0]);
                }
            }
        }
        Surface::Sphere => {
            let last = width? as i64 - 1;
            // Beyond one edge is the mirror image in the main diagonal. Beyond a corner is the corner itself.
            if is_inside(column, width) || is_inside(row, height) {
                (column, row) = (row, column);
            }
            column = column.clamp(0, last);
            row = row.clamp(0, last);
        }
    }
    Some((top + row, left + column))
}

/// Moves a position that is beyond an edge to the opposite edge. `across` is measured at right angles to the edge and
/// `along` parallel to it, and `sides` are in that order.
fn cross_edge(across: i64, along: i64, sides: [Option<u64>; 2], shift: i64, is_twisted: bool) -> (i64, i64) {
    let [depth, length] = sides.map(|side| side.unwrap_or(0) as i64);
    let direction = across.signum();
    let along = if !is_twisted {
        along + direction * shift
    } else if shift != 0 && length % 2 == 0 {
        // This is what bgolly does. The diagram in Golly's help has `length - along`.
        (length - 2 - along).rem_euclid(length)
    } else {
        length - 1 - along
    };
    (across - direction * depth, along)
}
