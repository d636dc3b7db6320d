//! Turns and flips of hexagons and triangles, as they are drawn.

use ashlab_base::{Error, Result};
use ashlab_format::{Pattern, Turn};

use crate::shape::Orientation;

/// Beyond this distance from the middle, a turned cell would not have a 32-bit position.
const MAX_DISTANCE: u64 = 1 << 28;

/// The pattern turned about a cell near its middle. A turn to the right or left is a sixth of a whole one.
pub fn turn_polygons(pattern: &Pattern, turn: Turn) -> Result<Pattern> {
    let matrix = match turn {
        Turn::Clockwise => [1, -1, 1, 0],
        Turn::Anticlockwise => [0, 1, -1, 1],
        Turn::Half => [-1, 0, 0, -1],
        Turn::FlipX => [-1, 1, 0, 1],
        Turn::FlipY => [1, -1, 0, -1],
        _ => return Err(Error::unsupported("only squares have this turn")),
    };
    let orientation = Orientation::all(pattern.rule()).iter().find(|orientation| orientation.matrix == matrix);
    let orientation = orientation.ok_or_else(|| Error::unsupported("these cells are squares"))?;
    let cells = pattern.cells()?;
    let mean = |axis: usize| {
        let (sum, count) =
            (cells.iter().map(|(cell, _)| i128::from(cell[axis])).sum::<i128>(), cells.len().max(1) as i128);
        (2 * sum + count).div_euclid(2 * count) as i64
    };
    let [mut x, y] = [mean(0), mean(1)];
    // Orientations count from a triangle that points down.
    let [is_odd_column, is_odd_row] = pattern.grid().parity([x, y]);
    x -= i64::from(pattern.rule().is_triangular() && is_odd_column != is_odd_row);
    let turned = |&([own_x, own_y], state): &([i64; 2], u8)| {
        let from = [own_x.saturating_sub(x), own_y.saturating_sub(y)];
        if from.iter().any(|along| along.unsigned_abs() > MAX_DISTANCE) {
            return Err(Error::limit("these cells are too far apart to be turned"));
        }
        let [dx, dy] = orientation.of(from.map(|along| along as i32));
        Ok(([x.saturating_add(dx.into()), y.saturating_add(dy.into())], state))
    };
    let turned = cells.iter().map(turned).collect::<Result<Vec<_>>>()?;
    pattern.with_cells(cells.iter().map(|&(cell, _)| (cell, 0)))?.with_cells(turned)
}
