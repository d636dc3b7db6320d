//! Sampling a quadtree. It descends only to squares the size of one sample, and only inside the view.

use ashlab_grid::{CENTRE, CellsBuilder, LEAF_LEVEL, LEAF_SIDE, Quadtree, for_each_leaf_count, leaf_row};
use num_bigint::BigInt;

use super::raster::{Vote, VoteGrid};
use super::viewport::Viewport;

/// A square at (y, x), counted in its own size from the square that holds the view's top-left cell.
type Square = (i64, i64, u32);

pub(super) fn add_tree(vote_grid: &mut VoteGrid, tree: &Quadtree, view: &Viewport) {
    let zoom = view.zoom_out as usize;
    if zoom >= tree.level() {
        // Each quarter of the root lies within a sample or so of the cell at its inner corner.
        let level = tree.level() - 1;
        let votes = votes(tree, level);
        for (index, quarter) in (0..).zip(tree.nodes(level + 1)[tree.root() as usize]) {
            let sample =
                |cell: i64, first: &BigInt, count| u16::try_from((cell - first) >> zoom).ok().filter(|&at| at < count);
            let column = sample(CENTRE[0] + index % 2 - 1, &view.x, view.columns);
            if let Some((column, row)) = column.zip(sample(CENTRE[1] + index / 2 - 1, &view.y, view.rows)) {
                vote_grid.add(column.into(), row.into(), votes[quarter as usize]);
            }
        }
        return;
    }
    let [left, top] = tree.corner();
    let offset = [&view.x - left, &view.y - top];
    let squares = squares_in_view(tree, view, &offset, zoom.max(LEAF_LEVEL));
    if zoom < LEAF_LEVEL {
        let [x, y] = offset.map(|offset| offset & BigInt::from(LEAF_SIDE - 1));
        return vote_grid.add_cells(&leaf_cells(tree, squares).finish(), &Viewport { x, y, ..view.clone() });
    }
    // The view need not line up with the squares, so each goes to the sample that holds its middle.
    let [back_x, back_y] = offset.map(|offset| i64::from(offset.bit(zoom as u64 - 1)));
    let sample = |index: i64, samples: u16| index.clamp(0, i64::from(samples) - 1) as usize;
    let votes = votes(tree, zoom);
    for &(y, x, square) in &squares {
        vote_grid.add(sample(x - back_x, view.columns), sample(y - back_y, view.rows), votes[square as usize]);
    }
}

/// The squares of level `lowest` that have live cells and overlap the view, which starts `offset` into the root.
fn squares_in_view(tree: &Quadtree, view: &Viewport, offset: &[BigInt; 2], lowest: usize) -> Vec<Square> {
    let extent = [view.columns, view.rows].map(|samples| (BigInt::from(samples) << view.zoom_out) - 1);
    let steps = |axis: usize, level: usize| ((&offset[axis] + &extent[axis]) >> level) - (&offset[axis] >> level);
    let last = |level: usize| [0, 1].map(|axis| i64::try_from(steps(axis, level)).unwrap_or(-1));
    let is_seen = |[last_x, last_y]: [i64; 2]| {
        move |&(y, x, square): &Square| square != 0 && (0..=last_x).contains(&x) && (0..=last_y).contains(&y)
    };
    let [x, y] = offset.each_ref().map(|offset| i64::try_from(-(offset >> tree.level())).unwrap_or(-1));
    let mut squares: Vec<Square> = [(y, x, tree.root())].into_iter().filter(is_seen(last(tree.level()))).collect();
    for level in (lowest..tree.level()).rev() {
        let [odd_x, odd_y] = offset.each_ref().map(|offset| i64::from(offset.bit(level as u64)));
        let quarters = |&(y, x, node): &Square| {
            let child =
                move |(index, quarter): (i64, u32)| (2 * y + index / 2 - odd_y, 2 * x + index % 2 - odd_x, quarter);
            (0..).zip(tree.nodes(level + 1)[node as usize]).map(child)
        };
        squares = squares.iter().flat_map(quarters).filter(is_seen(last(level))).collect();
    }
    squares
}

fn leaf_cells(tree: &Quadtree, mut leaves: Vec<Square>) -> CellsBuilder {
    const SIDE: i64 = LEAF_SIDE as i64;
    leaves.sort_unstable();
    let mut cells = CellsBuilder::new(tree.planes());
    for strip in leaves.chunk_by(|a, b| a.0 == b.0) {
        for row in 0..LEAF_SIDE {
            for &(y, x, leaf) in strip {
                cells.put(x * SIDE, y * SIDE + row as i64, &leaf_row(tree.leaf(leaf), row));
            }
        }
    }
    cells
}

/// The vote of each square of `level`, as a fraction of the count in the fullest one. It is 0 only for an empty square.
fn votes(tree: &Quadtree, level: usize) -> Vec<Vote> {
    let in_leaf = |leaf| {
        let mut vote = Vote::default();
        for_each_leaf_count(leaf, |state, count| vote = vote + &Vote::of(state, count.into()));
        vote
    };
    (LEAF_LEVEL + 1..=level).fold(tree.leaves().map(in_leaf).collect(), |below: Vec<Vote>, level| {
        let mut votes = tree.sums(level, &below);
        let max = votes.iter().map(|vote| vote.total).fold(0.0, f32::max);
        for vote in votes.iter_mut().filter(|vote| vote.total > 0.0) {
            *vote = vote.scaled_to((vote.total / max).max(1e-20));
        }
        votes
    })
}
