//! [`Picture`]: a plane of colour indices, with its palette.

use std::borrow::Cow;

use ashlab_base::{Budget, Result};
use ashlab_grid::{CellStates, Grid, Region};
use ashlab_rule::Colour;

use super::CellShape;
use super::palette::Palette;
use crate::Pattern;

/// The cells of a pattern as they are, or a view of a model's fields, slices or graph.
#[derive(Clone, Debug)]
pub struct Picture<'a> {
    /// Each state is an index into the colours.
    pub(super) pixels: Cow<'a, CellStates>,
    /// The grid, whose edges are shown if it has any.
    pub grid: Grid,
    pub(super) palette: Palette,
    /// It is `None` for squares.
    pub shape: Option<CellShape>,
}

#[doc(hidden)]
impl Pattern {
    /// Its cells in the rule's colours.
    pub fn cell_picture(&self) -> Picture<'_> {
        let palette = Palette::new(self.rule.look().clone(), Vec::new());
        let shape = CellShape::of(self.rule.tiling(), self.grid());
        Picture { pixels: Cow::Borrowed(&self.world.states), grid: self.grid().clone(), palette, shape }
    }
}

impl Picture<'_> {
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The smallest rectangle around all that is not background.
    pub fn bounds(&self) -> Option<Region> {
        self.pixels.bounds()
    }

    /// The colour of each index, the background first.
    pub fn colours(&self) -> &[Colour] {
        &self.palette.look.colours
    }

    /// What the colours mean: each label with its colour or shades.
    pub fn legend(&self) -> Vec<(String, &[Colour])> {
        if self.palette.legend.is_empty() {
            return self.palette.look.names.iter().cloned().zip(self.colours()[1..].chunks(1)).collect();
        }
        self.palette.legend.iter().map(|(label, shades)| (label.clone(), &self.colours()[shades.clone()])).collect()
    }

    /// The position and colour index of each pixel in `region` that is not background.
    pub fn pixels_in(&self, region: &Region) -> Result<Vec<([i64; 2], u8)>> {
        let (part, mut pixels) = (self.pixels.cut(region, true, self.pixels.planes(), Budget::default())?, Vec::new());
        part.rows(Budget::default())?.for_each_live_cell(|x, y, index| pixels.push(([x, y], index)));
        Ok(pixels)
    }
}
