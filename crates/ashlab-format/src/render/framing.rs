//! Choosing the region that a picture shows, and the number of pixels for each cell.

use std::ops::RangeInclusive;

use ashlab_base::{Error, Result, with_commas};
use ashlab_grid::{Rect, Region, Size};
use num_bigint::BigUint;

use super::ash::Cell;
use super::viewport::Viewport;
use super::{Ash, CellLayout, CellShape, Picture, Theme};
use crate::Pattern;

const MAX_SIDE: u64 = 8192;

#[derive(Clone, Copy)]
pub struct SizeLimits(u64, u64);

impl SizeLimits {
    pub const STILL: Self = Self(1200, MAX_SIDE);
    pub const ANIMATION: Self = Self(640, 2048);
}

/// A small pattern is not enlarged beyond this many pixels per cell, unless that is asked for.
const DEFAULT_MAX_CELL_PIXELS: u32 = 24;

/// With fewer pixels a side, hexagons and triangles cannot be told apart, and are drawn as squares.
const MIN_POLYGON_PIXELS: u32 = 3;

/// The margin around a pattern on the plane is this many cells, or one part in so many of its size.
const MIN_MARGIN: u32 = 2;
const SIZE_PER_MARGIN: u32 = 64;

/// GIF counts hundredths of a second, and browsers slow down a frame that lasts only one.
const FRAME_RATES: RangeInclusive<f64> = 0.1..=50.0;

/// How pictures are framed. By default they show the whole grid or pattern, as large as fits, except for spaceships
/// that have escaped far from the rest.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PictureOptions {
    /// The cells to show.
    pub view: Option<Region>,
    /// The most pixels across and down: 1200 for a still picture by default, and 640 for an animation.
    pub size: Option<Size>,
    /// Pixels along the side of a cell. It overrides `size`.
    pub cell_size: Option<u32>,
    /// What to show of a model: `all`, `states` or a field's name, and in three dimensions `projection` or `slices`.
    pub show: Option<String>,
    /// Whether to show escaped spaceships too, however far away they are.
    pub shows_all: bool,
    /// Other colours than the rule's own.
    pub theme: Option<Theme>,
    /// The frames in a second of an animation, from 0.1 to 50.
    pub frame_rate: Option<f64>,
}

#[doc(hidden)]
impl PictureOptions {
    pub fn check(&self) -> Result<()> {
        let too_large = self.size.is_some_and(|size| size.width().max(size.height()) > MAX_SIDE);
        if too_large || self.cell_size.is_some_and(|pixels| !(1..=MAX_SIDE).contains(&u64::from(pixels))) {
            let limit = with_commas(MAX_SIDE);
            return Err(Error::limit(format!("a picture and its cells must be 1 to {limit} pixels a side")));
        }
        if self.frame_rate.is_some_and(|rate| !FRAME_RATES.contains(&rate)) {
            return Err(Error::limit("an animation must have 0.1 to 50 frames a second"));
        }
        Ok(())
    }

    pub fn picture_of<'a>(&self, pattern: &'a Pattern) -> Result<Picture<'a>> {
        Ok(self.themed(pattern.picture(self.show.as_deref())?))
    }

    pub fn themed<'a>(&self, picture: Picture<'a>) -> Picture<'a> {
        self.theme.iter().fold(picture, Picture::in_theme)
    }

    /// The hundredths of a second for which a frame is shown.
    pub fn frame_delay(&self, default: u16) -> u16 {
        self.frame_rate.map_or(default, |rate| (100.0 / rate).round() as u16)
    }

    /// The cells that are shown of `picture`, unless it is an empty plane.
    pub fn region(&self, picture: &Picture<'_>) -> Option<Region> {
        self.view.clone().or_else(|| picture.grid().region()).or_else(|| picture.bounds().as_ref().map(padded))
    }

    /// What to show in place of all the cells, if escaped spaceships are to be left out.
    pub fn ash_region(&self, pattern: &Pattern) -> Option<Region> {
        let ash = (self.view.is_none() && !self.shows_all).then(|| Ash::of(pattern))??;
        ash.is_worth_framing.then(|| padded(&ash.region))
    }

    /// The framing of `region`. A size beyond the limit is reduced.
    pub fn framing(&self, region: Option<&Region>, shape: Option<CellShape>, limits: SizeLimits) -> Framing {
        let SizeLimits(default_side, max_side) = limits;
        let nothing = Region::from(Rect::centred(8, 8));
        let region = region.unwrap_or(&nothing);
        let asked = self.cell_size.map(|_| Size::square(max_side)).or(self.size);
        let size = asked.unwrap_or(Size::square(default_side));
        let [across, down] = [size.width(), size.height()].map(|pixels| pixels.min(max_side));
        let view = Viewport::covering(region, across as u16, down as u16);
        let fitting = |pixels: u64, cells: &BigUint| u32::try_from(pixels / cells.max(&1u8.into())).unwrap_or(1);
        let fits = fitting(across, &region.width).min(fitting(down, &region.height));
        let wanted = self.cell_size.unwrap_or(if self.size.is_some() { u32::MAX } else { DEFAULT_MAX_CELL_PIXELS });
        if let Some(shape) = shape.filter(|_| view.zoom_out == 0) {
            let [width, height] = CellLayout::new(shape, [view.columns, view.rows]).size;
            let sample_pixels = wanted.min((across as f64 / width).min(down as f64 / height) as u32);
            if sample_pixels >= MIN_POLYGON_PIXELS {
                return Framing { view, sample_pixels, shape: Some(shape) };
            }
        }
        Framing { view, sample_pixels: wanted.min(fits).max(1), shape: None }
    }

    /// The framing of a picture of `pattern`, and the live cells that it leaves out by default.
    pub(crate) fn framing_of(&self, pattern: &Pattern, picture: &Picture<'_>) -> (Framing, Vec<Cell>) {
        let Some(ash) = self.ash_region(pattern) else { return (self.still_framing(picture), Vec::new()) };
        let outside = pattern.without(&ash).and_then(|outside| outside.cells()).unwrap_or_default();
        (self.framing(Some(&ash), picture.shape, SizeLimits::STILL), outside)
    }

    pub fn still_framing(&self, picture: &Picture<'_>) -> Framing {
        self.framing(self.region(picture).as_ref(), picture.shape, SizeLimits::STILL)
    }
}

pub fn padded(live: &Region) -> Region {
    live.with_margin(((&live.width).max(&live.height) / SIZE_PER_MARGIN).max(MIN_MARGIN.into()))
}

#[derive(Clone, Debug)]
pub struct Framing {
    pub view: Viewport,
    /// Pixels along the side of a sample.
    pub sample_pixels: u32,
    shape: Option<CellShape>,
}

impl Framing {
    pub(crate) fn pixels(&self) -> [u32; 2] {
        let squares = [self.view.columns, self.view.rows].map(f64::from);
        let size = self.layout(&self.view).map_or(squares, |layout| layout.size);
        size.map(|units| (units * f64::from(self.sample_pixels)).ceil() as u32)
    }

    /// Where the cells of `view` lie, unless they are drawn as squares.
    pub(super) fn layout(&self, view: &Viewport) -> Option<CellLayout> {
        Some(CellLayout::new(self.shape?.counted_from(&view.x, &view.y), [self.view.columns, self.view.rows]))
    }
}
