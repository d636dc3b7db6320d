//! Sampling a pattern. A sample of many cells takes the colour of the state that leads a vote, brighter where they are dense.

use std::ops::Add;

use ashlab_base::Budget;
use ashlab_grid::{CellStates, Cells, Rect, for_each_state};
use num_bigint::BigInt;

use super::palette::{BACKGROUND, Ink, Inks, Palette};
use super::tree::add_tree;
use super::viewport::{Axis, Viewport};
use super::{Picture, counting};

/// The strength of the emptiest sample that has a cell at all, so that a lone glider shows from any distance.
const FAINTEST: f32 = 0.45;

pub(super) fn strength(cells: f32, densest: f32) -> f32 {
    FAINTEST + (1.0 - FAINTEST) * (cells / densest).sqrt()
}

/// A picture as seen through a [`Viewport`].
#[derive(Clone, Debug)]
pub struct Raster {
    pub view: Viewport,
    pub(super) palette: Palette,
    /// In reading order.
    pub(super) inks: Vec<Ink>,
}

/// One sample of a [`Raster`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The state of most of the live cells, or failing that of some of them; 0 if there are none.
    pub state: u8,
    /// Red, green and blue.
    pub colour: [u8; 3],
    /// Whether a large cell in this state is drawn as a disc rather than a square.
    pub round: bool,
}

impl Picture<'_> {
    pub fn draw(&self, view: &Viewport) -> Raster {
        let palette = self.palette.clone();
        let tallied = |add: &dyn Fn(&mut Tally)| {
            let mut tally = Tally::new(view);
            add(&mut tally);
            tally.inks(palette.inks)
        };
        let inks = match &*self.pixels {
            _ if view.columns == 0 || view.rows == 0 => Vec::new(),
            CellStates::Tree(tree) => tallied(&|tally| add_tree(tally, tree, view)),
            states => {
                let cells = states.shape(Budget::default()).expect("only a tree can be too large to expand");
                counting::inks(&cells, self.colours().len(), view, palette.inks)
                    .unwrap_or_else(|| tallied(&|tally| tally.add_cells(&cells, view)))
            }
        };
        let mut raster = Raster { view: view.clone(), inks, palette };
        if let Some(grid) = self.grid.room() {
            raster.mark_outside(grid);
        }
        raster
    }
}

impl Raster {
    /// The sample at a column and row; outside the viewport, the background.
    pub fn sample(&self, column: u16, row: u16) -> Sample {
        let index = usize::from(row) * usize::from(self.view.columns) + usize::from(column);
        self.describe(*self.inks.get(index).filter(|_| column < self.view.columns).unwrap_or(&BACKGROUND))
    }

    /// The sample of an empty part of the grid.
    pub fn background(&self) -> Sample {
        self.describe(BACKGROUND)
    }

    fn describe(&self, ink: Ink) -> Sample {
        let state = self.palette.inks.state(ink);
        Sample { state, colour: self.palette.colour(ink), round: self.palette.is_round(state, u32::MAX) }
    }

    /// A raster from the [`inks`](Self::inks) of another, unless they do not belong to this view and picture.
    pub fn from_inks(view: Viewport, picture: &Picture<'_>, inks: Vec<u8>) -> Option<Self> {
        let fits = inks.len() == usize::from(view.columns) * usize::from(view.rows);
        let palette = picture.palette.clone();
        let is_valid = fits && inks.iter().all(|&ink| usize::from(palette.inks.state(ink)) < picture.colours().len());
        is_valid.then_some(Self { view, palette, inks })
    }

    /// A byte for each sample, in reading order. Checkpoints store these, so their meaning is fixed.
    pub fn inks(&self) -> &[u8] {
        &self.inks
    }

    /// What each of the [`inks`](Self::inks) stands for.
    pub fn palette(&self) -> Vec<Sample> {
        (0..self.palette.bytes().len() / 3).map(|ink| self.describe(ink as Ink)).collect()
    }

    /// Shades what lies beyond a bounded grid, so that its edges show.
    fn mark_outside(&mut self, grid: Rect) {
        let (across, down) = (Axis::new(&self.view.x, self.view.zoom_out), Axis::new(&self.view.y, self.view.zoom_out));
        let columns = across.locate(grid.left).0..=across.locate(grid.right - 1).0;
        let rows = down.locate(grid.top).0..=down.locate(grid.bottom - 1).0;
        for (row, inks) in (0..).zip(self.inks.chunks_exact_mut(self.view.columns.max(1).into())) {
            let [first, end] =
                [*columns.start(), columns.end() + 1].map(|edge| edge.clamp(0, inks.len() as i128) as usize);
            inks[..if rows.contains(&row) { first } else { end }].fill(self.palette.inks.grid_line);
            inks[end..].fill(self.palette.inks.grid_line);
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Ink]> {
        self.inks.chunks_exact(self.view.columns.into())
    }

    /// The same picture through a view that contains this one and is no closer. The strongest ink wins each sample.
    pub(super) fn reframed(&self, view: &Viewport) -> Self {
        let targets = |own: &BigInt, other: &BigInt, count: u16, most: u16| -> Vec<usize> {
            let target = |index: u16| (own - other + (BigInt::from(index) << self.view.zoom_out)) >> view.zoom_out;
            (0..count).map(|index| usize::try_from(target(index)).unwrap_or(0).min(usize::from(most) - 1)).collect()
        };
        let columns = targets(&self.view.x, &view.x, self.view.columns, view.columns);
        let mut inks = vec![BACKGROUND; usize::from(view.columns) * usize::from(view.rows)];
        for (row, own_inks) in targets(&self.view.y, &view.y, self.view.rows, view.rows).into_iter().zip(self.rows()) {
            for (column, &ink) in columns.iter().zip(own_inks) {
                let target = &mut inks[row * usize::from(view.columns) + column];
                *target = std::cmp::max_by_key(*target, ink, |&ink| (self.palette.inks.strength(ink), ink));
            }
        }
        Self { view: view.clone(), palette: self.palette.clone(), inks }
    }
}

/// Some live cells, in any one unit, and the state that leads among them. Cells of different states cancel each
/// other's votes (Boyer and Moore), so a state that holds most of them always leads, however many states there are.
#[derive(Clone, Copy, Default)]
pub(super) struct Vote {
    pub total: f32,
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

/// The vote in each sample.
pub(super) struct Tally {
    columns: usize,
    rows: usize,
    votes: Vec<Vote>,
}

impl Tally {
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
                    let (column, room) = across.locate(x + i64::from(first));
                    let beyond = cells & (!0u64).unbounded_shl(first + room.min(64) as u32);
                    if (0..columns).contains(&column) {
                        self.add(column as usize, row as usize, Vote::of(state, (cells ^ beyond).count_ones() as f32));
                    }
                    cells = beyond;
                }
            });
        });
    }

    fn inks(&self, inks: Inks) -> Vec<Ink> {
        let densest = self.votes.iter().map(|vote| vote.total).fold(0.0, f32::max);
        let ink = |&Vote { total, state, .. }: &Vote| {
            if total == 0.0 { BACKGROUND } else { inks.ink(state, strength(total, densest)) }
        };
        self.votes.iter().map(ink).collect()
    }
}

#[cfg(test)]
mod tests {
    use ashlab_base::{Purpose, Sequence};

    use super::*;
    use crate::Pattern;

    #[test]
    fn counting_gives_the_inks_of_a_tally() {
        for (rule, zoom_out) in
            ["Life", "p2life", "Star Wars"].into_iter().flat_map(|rule| (0..6).map(move |zoom| (rule, zoom)))
        {
            let mut draws = Sequence::new(0, Purpose::SOUP_LIFE, 0);
            let empty = Pattern::empty(rule.parse().unwrap(), Default::default());
            let places = (-38..39).flat_map(|y| (-150..151).map(move |x| [x, y]));
            let live_states = empty.rule().states() - 1;
            let state = |draw: usize| if draw % 5 < 2 { 1 + (draw / 5 % live_states) as u8 } else { 0 };
            let pattern = empty.with_cells(places.map(|place| (place, state(draws.below(1 << 20))))).unwrap();
            let view = Viewport {
                x: (-139).into(),
                y: (-45).into(),
                zoom_out,
                columns: 290 >> zoom_out,
                rows: 80 >> zoom_out,
            };
            let (mut tally, inks) = (Tally::new(&view), pattern.cell_picture().palette.inks);
            tally.add_cells(&pattern.world.states.rows(Default::default()).unwrap(), &view);
            for ((&quick, slow), vote) in
                pattern.cell_picture().draw(&view).inks.iter().zip(tally.inks(inks)).zip(&tally.votes)
            {
                assert!(
                    quick == slow || (vote.lead == 0.0 && inks.strength(quick) == inks.strength(slow)),
                    "{rule} {zoom_out}"
                );
            }
        }
    }
}
