//! What a picture shows, and how many pixels a cell gets.

use ashlab_base::{Error, Result, with_commas};
use ashlab_grid::{Rect, Region, Size};
use num_bigint::BigUint;

use super::Picture;
use super::viewport::Viewport;

/// The most pixels along the side of a picture.
const MAX_SIDE: u64 = 8192;

/// The usual and the most pixels along a side.
#[derive(Clone, Copy)]
pub struct Medium(u64, u64);

impl Medium {
    pub const STILL: Self = Self(1200, MAX_SIDE);
    pub const ANIMATION: Self = Self(640, 2048);
}

/// A small pattern is not blown up beyond this many pixels a cell, unless that is asked for.
const DEFAULT_MOST_CELL_PIXELS: u32 = 24;

/// The margin around a pattern on the plane is this many cells, or one part in so many of its size.
const MIN_MARGIN: u32 = 2;
const SIZE_PER_MARGIN: u32 = 64;

/// How pictures are framed. By default they show the whole grid or pattern, as large as fits.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PictureOptions {
    /// The cells to show.
    pub view: Option<Region>,
    /// The most pixels across and down: 1200 for a still picture by default, and 640 for an animation.
    pub size: Option<Size>,
    /// Pixels along the side of a cell. It takes the place of `size`.
    pub cell_size: Option<u32>,
    /// What to show of a model: `all`, `states` or a field's name, and in three dimensions `projection` or `slices`.
    pub show: Option<String>,
}

impl PictureOptions {
    pub fn check(&self) -> Result<()> {
        let too_large = self.size.is_some_and(|size| size.width().max(size.height()) > MAX_SIDE);
        if too_large || self.cell_size.is_some_and(|pixels| !(1..=MAX_SIDE).contains(&pixels.into())) {
            return Err(Error::limit(format!(
                "a picture and its cells must be 1 to {} pixels a side",
                with_commas(MAX_SIDE)
            )));
        }
        Ok(())
    }

    /// The cells that are shown of `picture`, unless it is an empty plane.
    pub fn region(&self, picture: &Picture<'_>) -> Option<Region> {
        let padded =
            |live: Region| live.with_margin(((&live.width).max(&live.height) / SIZE_PER_MARGIN).max(MIN_MARGIN.into()));
        self.view.clone().or_else(|| picture.grid().region()).or_else(|| picture.bounds().map(padded))
    }

    /// How to show `region`. A size that would pass the largest picture is reduced.
    pub fn framing(&self, region: Option<&Region>, Medium(usual, most): Medium) -> Framing {
        let nothing = Region::from(Rect::centred(8, 8));
        let region = region.unwrap_or(&nothing);
        let room = self
            .size
            .filter(|_| self.cell_size.is_none())
            .unwrap_or(Size::square(if self.cell_size.is_some() { most } else { usual }));
        let [across, down] = [room.width(), room.height()].map(|pixels| pixels.min(most));
        let view = Viewport::covering(region, across as u16, down as u16);
        let fitting = |pixels: u64, cells: &BigUint| u32::try_from(pixels / cells.max(&1u8.into())).unwrap_or(1);
        let fits = fitting(across, &region.width).min(fitting(down, &region.height));
        let wanted = self.cell_size.unwrap_or(if self.size.is_some() { u32::MAX } else { DEFAULT_MOST_CELL_PIXELS });
        Framing { view, sample_pixels: wanted.min(fits).max(1) }
    }
}

#[derive(Clone, Debug)]
pub struct Framing {
    pub view: Viewport,
    /// Pixels along the side of a sample.
    pub(crate) sample_pixels: u32,
}

impl Framing {
    /// The picture's width and height.
    pub(crate) fn pixels(&self) -> [u32; 2] {
        [self.view.columns, self.view.rows].map(|samples| u32::from(samples) * self.sample_pixels)
    }
}
