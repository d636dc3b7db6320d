//! Turns and flips of hexagons and triangles, as they are drawn.

use ashlab_base::{Error, Result};
use ashlab_format::{Pattern, Turn};
use itertools::iproduct;

use crate::shape::Orientation;

type Cell = ([i64; 2], u8);

/// Beyond this distance from the middle, a turned cell would not have a 32-bit position.
const MAX_DISTANCE: u64 = 1 << 28;

/// The pattern turned about its centre, as nearly as the grid allows. A turn to the right or left is a sixth of a whole one.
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
    let turned = |&([own_x, own_y], state): &Cell| {
        let from = [own_x.saturating_sub(x), own_y.saturating_sub(y)];
        if from.iter().any(|along| along.unsigned_abs() > MAX_DISTANCE) {
            return Err(Error::limit("these cells are too far apart to be turned"));
        }
        let [dx, dy] = orientation.of(from.map(|along| along as i32));
        Ok(([x.saturating_add(dx.into()), y.saturating_add(dy.into())], state))
    };
    let turned = cells.iter().map(turned).collect::<Result<Vec<_>>>()?;
    let [dx, dy] = shift_between(&turned, &cells, [x, y], pattern.rule().is_triangular());
    let moved = turned.into_iter().map(|([x, y], state)| ([x.saturating_add(dx), y.saturating_add(dy)], state));
    pattern.with_cells(cells.iter().map(|&(cell, _)| (cell, 0)))?.with_cells(moved)
}

/// The move that takes the centre of `from` nearest to that of `to`, so that repeated turns do not wander.
fn shift_between(from: &[Cell], to: &[Cell], [left, top]: [i64; 2], is_triangular: bool) -> [i64; 2] {
    // A place in twelfths of the distance between two like cells in a row, and in thirds of a row.
    let place = |&([x, y], _): &Cell| {
        let [x, y] = [x - left, y - top].map(i128::from);
        if is_triangular { [6 * x, 3 * y + ((x + y) & 1)] } else { [12 * x - 6 * y, 3 * y] }
    };
    let sum = |cells: &[Cell], axis: usize| cells.iter().map(|cell| place(cell)[axis]).sum::<i128>();
    let gap = [0, 1].map(|axis| sum(from, axis) - sum(to, axis));
    // Of two moves that are as good, a flip takes the one that the next flip undoes.
    let column = sum(to, 0).div_euclid(6 * to.len().max(1) as i128) as i64 + if is_triangular { left } else { top };
    let distance = |&[dx, dy]: &[i64; 2]| {
        let step = place(&([left + dx, top + dy], 0));
        let [across, down] = [0, 1].map(|axis| gap[axis] + step[axis] * from.len() as i128);
        (across * across + 12 * down * down, if column % 2 == 0 { -across } else { across })
    };
    let shifts = iproduct!([0, -1, 1, -2, 2, -3, 3], [0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5]).map(|(dy, dx)| [dx, dy]);
    shifts.filter(|[dx, dy]| !is_triangular || (dx + dy) % 2 == 0).min_by_key(distance).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_turn_and_two_flips_leave_a_pattern_where_it_was() {
        for (rule, cells) in [("B456/S34L", "o$o$o!"), ("B2o/S2m34H", "o$bo$bo$2bo$2bo$3b2o!"), ("B4/S3L", "4o$o!")] {
            let start = Pattern::parse(format!("x = 5, y = 6, rule = {rule}\n{cells}")).unwrap();
            for (turn, times) in [(Turn::Clockwise, 6), (Turn::FlipX, 2), (Turn::FlipY, 2), (Turn::Half, 2)] {
                let end = (0..times).fold(start.clone(), |pattern, _| turn_polygons(&pattern, turn).unwrap());
                assert_eq!(end.cells().unwrap(), start.cells().unwrap(), "{rule} {turn:?}");
            }
        }
    }
}
