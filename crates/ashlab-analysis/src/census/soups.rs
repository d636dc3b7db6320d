//! The soups of a census: ashlab's own, which come from the seed, or Catagolue's.

use ashlab_base::{Draws, Error, Purpose, Result, quoted};
use ashlab_format::{catagolue_soup, is_catagolue_root};
use ashlab_grid::{Grid, Size};
use ashlab_run::{Settings, Soup};

use super::Census;
use crate::object_runner::Analyzer;
use crate::shape::{Cell, Shape};

/// At this distance from the origin, a soup of the default size starts in the middle of one tile.
const MARGIN: i32 = 4;

const MAX_SIDE: u64 = 1024;

impl Census {
    fn has_catagolue_shape(&self) -> bool {
        self.catagolue.is_some() || self.symmetry.whole_sides([1, 1]).is_none()
    }

    /// What each soup's id starts with, if the soups have Catagolue's shapes.
    pub(super) fn root(&self, seed: u64) -> Option<String> {
        self.catagolue.clone().or_else(|| self.has_catagolue_shape().then(|| format!("seed{seed}_")))
    }

    pub(super) fn describe(&self) -> String {
        if let Some(root) = &self.catagolue {
            return format!("Catagolue's root {root} with symmetry {}", self.symmetry);
        } else if self.has_catagolue_shape() {
            return format!("Catagolue's symmetry {}", self.symmetry);
        }
        format!("{} cells at density {} with symmetry {}", self.size, self.density, self.symmetry)
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.soups == 0 {
            Err(Error::input("a census needs at least one soup"))
        } else if !(0.0..=1.0).contains(&self.density) {
            Err(Error::input(format!("the density {} is not between 0 and 1", self.density)))
        } else if self.size.width().max(self.size.height()) > MAX_SIDE {
            Err(Error::limit(format!("a census takes soups of up to {MAX_SIDE} cells a side")))
        } else if self.symmetry.needs_a_square() && self.size.width() != self.size.height() {
            Err(Error::input(format!("the symmetry {} needs a square soup", self.symmetry)))
        } else if self.has_catagolue_shape()
            && (self.size, self.density) != (Self::default().size, Self::default().density)
        {
            Err(Error::input(format!("the soups of {} have their own size and density", self.describe())))
        } else if let Some(root) = self.catagolue.as_ref().filter(|root| !is_catagolue_root(root)) {
            Err(Error::input(format!("the root {} must be letters, digits, _ and -, such as k_abc", quoted(root))))
        } else {
            Ok(())
        }
    }

    pub(super) fn soup(&self, analyzer: &Analyzer, settings: &Settings, number: u64) -> Result<Shape> {
        let sides = self.symmetry.whole_sides([self.size.width(), self.size.height()]);
        let Some(sides) = sides.filter(|_| self.catagolue.is_none()) else {
            let id = format!("{}{number}", self.root(settings.seed).unwrap_or_default());
            let cells = catagolue_soup(self.symmetry.name(), &id).unwrap_or_default();
            return Ok(cells.into_iter().map(|[x, y]| Cell { x, y, state: 1 }).collect());
        };
        let size = Size::new(sides[0], sides[1])?;
        let [seed, ..] = Draws { seed: settings.seed, purpose: Purpose::CENSUS, generation: number }.digit(0, 0, 0);
        let soup = Soup::new(Some(size), self.density);
        let cells = Shape::of(&soup.cells(&analyzer.rule, &Grid::PLANE, size, None, seed));
        let corner = [size.centred().left, size.centred().top].map(|edge| -edge as i32);
        Ok(self.symmetry.impose(cells.moved(corner), sides).moved([MARGIN; 2]))
    }
}
