//! Sampling a quadtree, by going down only as far as squares of one sample, and only inside the view.

use ashlab_grid::{CENTRE, CellsBuilder, LEAF_LEVEL, LEAF_SIDE, Quadtree, for_each_leaf_count, leaf_row};
use num_bigint::BigInt;

use super::raster::{Tally, Vote};
use super::viewport::Viewport;

/// A square at (y, x), counted in its own size from the square that holds the view's top-left cell.
type Placed = (i64, i64, u32);

pub(super) fn add_tree(tally: &mut Tally, tree: &Quadtree, view: &Viewport) {
    let zoom = view.zoom_out as usize;
    if zoom >= tree.level() {
        // Each quarter of the root lies within a sample or so of the cell at its inner corner.
        let level = tree.level() - 1;
        let votes = votes(tree, level);
        for (place, quarter) in (0..).zip(tree.nodes(level + 1)[tree.root() as usize]) {
            let sample = |cell: i64, first: &BigInt, samples| {
                u16::try_from((cell - first) >> zoom).ok().filter(|&at| at < samples)
            };
            let column = sample(CENTRE[0] + place % 2 - 1, &view.x, view.columns);
            if let Some((column, row)) = column.zip(sample(CENTRE[1] + place / 2 - 1, &view.y, view.rows)) {
                tally.add(column.into(), row.into(), votes[quarter as usize]);
            }
        }
        return;
    }
    let [left, top] = tree.corner();
    let offset = [&view.x - left, &view.y - top];
    let squares = squares_in_view(tree, view, &offset, zoom.max(LEAF_LEVEL));
    if zoom < LEAF_LEVEL {
        let [x, y] =
            offset.map(|offset| BigInt::from(i64::try_from(offset & BigInt::from(LEAF_SIDE - 1)).unwrap_or(0)));
        return tally.add_cells(&leaf_cells(tree, squares).finish(), &Viewport { x, y, ..view.clone() });
    }
    // The view need not line up with the squares, so each goes to the sample that holds its middle.
    let [back_x, back_y] = offset.map(|offset| i64::from(offset.bit(zoom as u64 - 1)));
    let sample = |place: i64, samples: u16| place.clamp(0, i64::from(samples) - 1) as usize;
    let votes = votes(tree, zoom);
    for &(y, x, square) in &squares {
        tally.add(sample(x - back_x, view.columns), sample(y - back_y, view.rows), votes[square as usize]);
    }
}

/// The squares of level `lowest` that have live cells and overlap the view, which starts `offset` into the root.
fn squares_in_view(tree: &Quadtree, view: &Viewport, offset: &[BigInt; 2], lowest: usize) -> Vec<Placed> {
    let extent = [view.columns, view.rows].map(|samples| (BigInt::from(samples) << view.zoom_out) - 1);
    let last = |level: usize| {
        [0, 1].map(|axis| {
            i64::try_from(((&offset[axis] + &extent[axis]) >> level) - (&offset[axis] >> level)).unwrap_or(-1)
        })
    };
    let is_seen = |[last_x, last_y]: [i64; 2]| {
        move |&(y, x, square): &Placed| square != 0 && (0..=last_x).contains(&x) && (0..=last_y).contains(&y)
    };
    let [x, y] = offset.each_ref().map(|offset| i64::try_from(-(offset >> tree.level())).unwrap_or(-1));
    let mut squares: Vec<Placed> = [(y, x, tree.root())].into_iter().filter(is_seen(last(tree.level()))).collect();
    for level in (lowest..tree.level()).rev() {
        let [odd_x, odd_y] = offset.each_ref().map(|offset| i64::from(offset.bit(level as u64)));
        let quarters = |&(y, x, node): &Placed| {
            let placed =
                move |(place, quarter): (i64, u32)| (2 * y + place / 2 - odd_y, 2 * x + place % 2 - odd_x, quarter);
            (0..).zip(tree.nodes(level + 1)[node as usize]).map(placed)
        };
        squares = squares.iter().flat_map(quarters).filter(is_seen(last(level))).collect();
    }
    squares
}

fn leaf_cells(tree: &Quadtree, mut leaves: Vec<Placed>) -> CellsBuilder {
    const SIDE: i64 = LEAF_SIDE as i64;
    leaves.sort_unstable();
    let mut cells = CellsBuilder::new(tree.planes());
    for strip in leaves.chunk_by(|a, b| a.0 == b.0) {
        for row in 0..LEAF_SIDE {
            strip
                .iter()
                .for_each(|&(y, x, leaf)| cells.put(x * SIDE, y * SIDE + row as i64, &leaf_row(tree.leaf(leaf), row)));
        }
    }
    cells
}

/// The vote of each square of `level`, as a share of the most cells in any. That is 0 only for none.
fn votes(tree: &Quadtree, level: usize) -> Vec<Vote> {
    let in_leaf = |leaf| {
        let mut vote = Vote::default();
        for_each_leaf_count(leaf, |state, count| vote = vote + &Vote::of(state, count.into()));
        vote
    };
    (LEAF_LEVEL + 1..=level).fold(tree.leaves().map(in_leaf).collect(), |below: Vec<Vote>, level| {
        let mut votes = tree.sums(level, &below);
        let most = votes.iter().map(|vote| vote.total).fold(0.0, f32::max);
        votes
            .iter_mut()
            .filter(|vote| vote.total > 0.0)
            .for_each(|vote| *vote = vote.scaled_to((vote.total / most).max(1e-20)));
        votes
    })
}
