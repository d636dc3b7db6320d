//! Sampling a picture. A sample of many cells has the colour of their majority state, brighter where they are dense.

use std::ops::Add;

use ashlab_base::Budget;
use ashlab_grid::{CellStates, Cells, Rect, for_each_state};
use num_bigint::BigInt;

use super::Picture;
use super::palette::{BACKGROUND, ColourIndex, Palette, PaletteLayout};
use super::sample_quadtree::add_tree;
use super::viewport::{Axis, Viewport};

/// The strength of a sample with very few live cells, so that a single glider shows at any zoom.
const FAINTEST: f32 = 0.45;

#[inline]
fn strength(cells: f32, densest: f32) -> f32 {
    FAINTEST + (1.0 - FAINTEST) * (cells / densest).sqrt()
}

/// A picture as seen through a [`Viewport`].
#[derive(Clone, Debug)]
pub struct Raster {
    pub view: Viewport,
    pub(super) palette: Palette,
    /// In reading order.
    pub(super) indices: Vec<ColourIndex>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The majority state of the live cells, or without a majority the state of some; 0 if there are none.
    pub state: u8,
    pub colour: [u8; 3],
    /// Whether a large cell in this state is drawn as a disc rather than a square.
    pub round: bool,
}

impl Picture<'_> {
    pub fn draw(&self, view: &Viewport) -> Raster {
        let palette = self.palette.clone();
        let by_vote = |add: &dyn Fn(&mut VoteGrid)| {
            let mut vote_grid = VoteGrid::new(view);
            add(&mut vote_grid);
            vote_grid.indices(palette.layout)
        };
        let indices = match &*self.pixels {
            _ if view.columns == 0 || view.rows == 0 => Vec::new(),
            CellStates::Tree(tree) => by_vote(&|vote_grid| add_tree(vote_grid, tree, view)),
            states => {
                let cells = states.shape(Budget::default()).expect("only a tree can be too large to expand");
                sample_rows(&cells, self.colours().len(), view, palette.layout)
                    .unwrap_or_else(|| by_vote(&|vote_grid| vote_grid.add_cells(&cells, view)))
            }
        };
        let mut raster = Raster { view: view.clone(), indices, palette };
        if let Some(grid) = self.grid.room() {
            raster.mark_outside(grid);
        }
        raster
    }
}

/// The same indices as a [`VoteGrid`] gives, but faster, if the view is zoomed in and near the origin.
fn sample_rows(cells: &Cells, states: usize, view: &Viewport, layout: PaletteLayout) -> Option<Vec<ColourIndex>> {
    let near = |along| i64::try_from(along).ok().filter(|along: &i64| along.unsigned_abs() < 1 << 61);
    let (corner, size) = ([near(&view.x)?, near(&view.y)?], [view.columns, view.rows].map(usize::from));
    let shade = |state, live: u16, densest: u16| layout.index(state, strength(live.into(), densest.into()));
    cells.sample(states, corner, size, view.zoom_out, &shade)
}

impl Raster {
    /// The sample at a column and row; outside the viewport, the background.
    pub fn sample(&self, column: u16, row: u16) -> Sample {
        let index = usize::from(row) * usize::from(self.view.columns) + usize::from(column);
        self.describe(*self.indices.get(index).filter(|_| column < self.view.columns).unwrap_or(&BACKGROUND))
    }

    /// The sample of an empty part of the grid.
    pub fn background(&self) -> Sample {
        self.describe(BACKGROUND)
    }

    fn describe(&self, index: ColourIndex) -> Sample {
        let state = self.palette.layout.state(index);
        Sample { state, colour: self.palette.colour(index), round: self.palette.is_round(state, u32::MAX) }
    }

    /// A raster from stored colour indices, or `None` if they are invalid for this view and picture.
    pub fn from_indices(view: Viewport, picture: &Picture<'_>, indices: Vec<u8>) -> Option<Self> {
        let fits = indices.len() == usize::from(view.columns) * usize::from(view.rows);
        let is_known = |&index: &u8| usize::from(picture.palette.layout.state(index)) < picture.colours().len();
        (fits && indices.iter().all(is_known)).then(|| Self { view, palette: picture.palette.clone(), indices })
    }

    /// The colour index of each sample, in reading order. Checkpoints store these, so their meaning is fixed.
    pub fn indices(&self) -> &[u8] {
        &self.indices
    }

    pub fn palette(&self) -> Vec<Sample> {
        (0..self.palette.bytes().len() / 3).map(|index| self.describe(index as ColourIndex)).collect()
    }

    /// Shades what lies beyond a bounded grid, so that its edges show.
    fn mark_outside(&mut self, grid: Rect) {
        let (across, down) = (Axis::new(&self.view.x, self.view.zoom_out), Axis::new(&self.view.y, self.view.zoom_out));
        let columns = across.locate(grid.left).0..=across.locate(grid.right - 1).0;
        let rows = down.locate(grid.top).0..=down.locate(grid.bottom - 1).0;
        for (row, indices) in (0..).zip(self.indices.chunks_exact_mut(self.view.columns.max(1).into())) {
            let [first, end] =
                [*columns.start(), columns.end() + 1].map(|edge| edge.clamp(0, indices.len() as i128) as usize);
            indices[..if rows.contains(&row) { first } else { end }].fill(self.palette.layout.grid_line);
            indices[end..].fill(self.palette.layout.grid_line);
        }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &[ColourIndex]> {
        self.indices.chunks_exact(self.view.columns.into())
    }

    /// The same picture in a view that contains this one and is zoomed in no further. The strongest colour wins.
    pub(super) fn reframed(&self, view: &Viewport) -> Self {
        let targets = |own: &BigInt, other: &BigInt, count: u16, limit: u16| -> Vec<usize> {
            let target = |index: u16| (own - other + (BigInt::from(index) << self.view.zoom_out)) >> view.zoom_out;
            (0..count).map(|index| usize::try_from(target(index)).unwrap_or(0).min(usize::from(limit) - 1)).collect()
        };
        let columns = targets(&self.view.x, &view.x, self.view.columns, view.columns);
        let mut indices = vec![BACKGROUND; usize::from(view.columns) * usize::from(view.rows)];
        for (row, old_indices) in targets(&self.view.y, &view.y, self.view.rows, view.rows).into_iter().zip(self.rows())
        {
            for (column, &index) in columns.iter().zip(old_indices) {
                let target = &mut indices[row * usize::from(view.columns) + column];
                *target = std::cmp::max_by_key(*target, index, |&index| (self.palette.layout.strength(index), index));
            }
        }
        Self { view: view.clone(), palette: self.palette.clone(), indices }
    }
}

/// A count of live cells in any one unit, and the leading state among them. This is the Boyer-Moore majority vote:
/// cells of different states cancel, so a majority state always leads, however many states there are.
#[derive(Clone, Copy, Default)]
pub(super) struct Vote {
    pub(super) total: f32,
    lead: f32,
    state: u8,
}

impl Vote {
    pub(super) fn of(state: u8, amount: f32) -> Self {
        Self { total: amount, lead: amount, state }
    }

    pub(super) fn scaled_to(self, total: f32) -> Self {
        Self { total, lead: self.lead / self.total * total, ..self }
    }
}

impl Add<&Self> for Vote {
    type Output = Self;

    #[inline]
    fn add(self, other: &Self) -> Self {
        let lead = if self.state == other.state { self.lead + other.lead } else { (self.lead - other.lead).abs() };
        let state = if (self.lead, self.state) > (other.lead, other.state) { self.state } else { other.state };
        Self { total: self.total + other.total, lead, state }
    }
}

pub(super) struct VoteGrid {
    columns: usize,
    rows: usize,
    votes: Vec<Vote>,
}

impl VoteGrid {
    fn new(view: &Viewport) -> Self {
        let (columns, rows) = (usize::from(view.columns), usize::from(view.rows));
        Self { columns, rows, votes: vec![Vote::default(); columns * rows] }
    }

    #[inline]
    pub(super) fn add(&mut self, column: usize, row: usize, vote: Vote) {
        let sample = &mut self.votes[row * self.columns + column];
        *sample = *sample + &vote;
    }

    pub(super) fn add_cells(&mut self, cells: &Cells, view: &Viewport) {
        let (across, down) = (Axis::new(&view.x, view.zoom_out), Axis::new(&view.y, view.zoom_out));
        let (columns, rows) = (self.columns as i128, self.rows as i128);
        cells.for_each_word(|x, y, word| {
            let row = down.locate(y).0;
            if !(0..rows).contains(&row) || across.locate(x).0 >= columns || across.locate(x + 63).0 < 0 {
                return;
            }
            for_each_state(word, |state, mut cells| {
                while cells != 0 {
                    let first = cells.trailing_zeros();
                    let (column, remaining) = across.locate(x + i64::from(first));
                    let beyond = cells & (!0u64).unbounded_shl(first + remaining.min(64) as u32);
                    if (0..columns).contains(&column) {
                        self.add(column as usize, row as usize, Vote::of(state, (cells ^ beyond).count_ones() as f32));
                    }
                    cells = beyond;
                }
            });
        });
    }

    fn indices(&self, layout: PaletteLayout) -> Vec<ColourIndex> {
        let densest = self.votes.iter().map(|vote| vote.total).fold(0.0, f32::max);
        let index = |&Vote { total, state, .. }: &Vote| {
            if total == 0.0 { BACKGROUND } else { layout.index(state, strength(total, densest)) }
        };
        self.votes.iter().map(index).collect()
    }
}

#[cfg(test)]
mod tests {
    use ashlab_base::{Purpose, Sequence};

    use super::*;
    use crate::Pattern;

    #[test]
    fn the_fast_paths_agree_with_voting() {
        let rules = ["Life", "p2life", "Star Wars"];
        for (rule, zoom_out) in rules.into_iter().flat_map(|rule| (0..6).map(move |zoom| (rule, zoom))) {
            let mut draws = Sequence::new(0, Purpose::SOUP_LIFE, 0);
            let empty = Pattern::empty(rule.parse().unwrap(), Default::default());
            let positions = (-38..39).flat_map(|y| (-150..151).map(move |x| [x, y]));
            let live_states = empty.rule().states() - 1;
            let state = |draw: usize| if draw % 5 < 2 { 1 + (draw / 5 % live_states) as u8 } else { 0 };
            let pattern = empty.with_cells(positions.map(|position| (position, state(draws.below(1 << 20))))).unwrap();
            let (columns, rows) = (290 >> zoom_out, 80 >> zoom_out);
            let view = Viewport { x: (-139).into(), y: (-45).into(), zoom_out, columns, rows };
            let Raster { indices: sampled, palette: Palette { layout, .. }, .. } = pattern.cell_picture().draw(&view);
            let mut vote_grid = VoteGrid::new(&view);
            vote_grid.add_cells(&pattern.world.states.rows(Default::default()).unwrap(), &view);
            for ((&quick, slow), vote) in sampled.iter().zip(vote_grid.indices(layout)).zip(&vote_grid.votes) {
                let is_tie = vote.lead == 0.0 && layout.strength(quick) == layout.strength(slow);
                assert!(quick == slow || is_tie, "{rule} {zoom_out}");
            }
        }
    }
}
