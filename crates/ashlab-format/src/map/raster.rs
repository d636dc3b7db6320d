//! The values stored in a map's file, before they are interpreted.

use ashlab_base::{Budget, Error, Result, ensure, with_commas};
use ashlab_grid::Size;

use crate::{Georeference, Reading};

pub(super) const MAX_CELLS: u64 = 1 << 26;
const MAX_SIDE: u64 = 1 << 20;

/// The memory for a cell: its value, its recoded value, and a little for its gap.
const CELL_BYTES: u128 = 10;

#[derive(Debug)]
pub(crate) struct Raster {
    pub(crate) size: Size,
    /// In reading order, with NaN where there is no data.
    pub(crate) values: Vec<f32>,
    pub(crate) kind: Kind,
    /// From 0 to 1 for each pixel, or empty if none is partly transparent.
    pub(super) opacity: Vec<f32>,
    /// Its `gaps` are still empty.
    pub(super) georeference: Option<Georeference>,
    /// Its format, and what was picked or left out.
    pub(crate) reading: Reading,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Kind {
    /// From a table or an array.
    Numbers,
    /// From a GIS format, which may have no data wherever it has no feature.
    Layer,
    /// Grey levels, up to this one for white.
    Grey(f32),
    /// Indices into this list of colours, not all of which are grey.
    Palette(Vec<u32>),
    /// Each is `0xRRGGBB`, which a 32-bit float holds exactly.
    Colours,
}

/// Red, green and blue, or `None` where there is no data.
type Pixel = Option<[f32; 3]>;

/// Rejects a map that is too large, before any memory is allocated for it.
pub(super) fn checked_size(width: u64, height: u64, budget: Budget) -> Result<Size> {
    if width.saturating_mul(height) > MAX_CELLS || width.max(height) > MAX_SIDE {
        let (cells, side) = (with_commas(MAX_CELLS), with_commas(MAX_SIDE));
        let cause =
            format!("at {width}x{height} it is too large: the limit is {cells} pixels or cells, and {side} a side");
        return Err(Error::limit(cause).help("cut out the part that you need, or make its cells larger"));
    }
    budget.check(CELL_BYTES * u128::from(width * height), || "the map".into())?;
    Size::new(width, height)
}

/// Sample `number` of a row that packs samples of `bits` bits, most significant bit first. `bits` is 16, or at most 8.
#[inline]
pub(super) fn packed_sample(row: &[u8], number: usize, bits: usize) -> u16 {
    let (byte, skipped) = (number * bits / 8, number * bits % 8);
    let pair = u16::from_be_bytes([row[byte], row.get(byte + 1).copied().unwrap_or(0)]);
    pair << skipped >> (16 - bits)
}

pub(super) fn channels(colour: u32) -> [u8; 3] {
    let [_, red, green, blue] = colour.to_be_bytes();
    [red, green, blue]
}

pub(super) fn colour([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

/// Converts the band `asked`, counted from 1, to an index below `bands`.
pub(super) fn band_index(asked: usize, bands: usize) -> Result<usize> {
    let error = || Error::input(format!("there is no band {asked}: the last is band {bands}"));
    asked.checked_sub(1).filter(|&band| band < bands).ok_or_else(error)
}

impl Raster {
    pub(crate) fn new(format: &str, size: Size, values: Vec<f32>, kind: Kind) -> Self {
        let reading = Reading::new(format, size.height() as usize);
        Self { size, values, kind, opacity: Vec::new(), georeference: None, reading }
    }

    /// An image from the red, green and blue of its pixels, which go up to `white`.
    pub(super) fn of_pixels(format: &str, size: Size, white: f32, pixels: impl Iterator<Item = Pixel> + Clone) -> Self {
        let is_grey = pixels.clone().flatten().all(|[red, green, blue]| red == green && green == blue);
        let as_colour = |pixel: [f32; 3]| colour(pixel.map(|part| (part * 255.0 / white).round() as u8)) as f32;
        let value = |pixel: [f32; 3]| if is_grey { pixel[0] } else { as_colour(pixel) };
        let values = pixels.map(|pixel| pixel.map_or(f32::NAN, value)).collect();
        Self::new(format, size, values, if is_grey { Kind::Grey(white) } else { Kind::Colours })
    }

    /// An image from palette indices. Programs put greys in any order, so an image of only greys gets their levels.
    pub(super) fn of_palette(format: &str, size: Size, indices: Vec<f32>, palette: Vec<u32>) -> Result<Self> {
        let mut raster = Self::new(format, size, indices, Kind::Numbers);
        let is_valid = raster.known().all(|index| (index as usize) < palette.len());
        ensure!(is_valid, "the {format} data is damaged: a pixel is not in its palette");
        let is_grey = raster.known().all(|index| palette[index as usize].is_multiple_of(0x01_0101));
        raster.kind = Kind::Palette(palette);
        if is_grey {
            raster.convert_to_grey();
        }
        Ok(raster)
    }

    pub(super) fn known(&self) -> impl Iterator<Item = f32> + Clone {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    pub(super) fn is_picture(&self) -> bool {
        !matches!(self.kind, Kind::Numbers | Kind::Layer)
    }

    pub(super) fn colour_of(&self, value: f32) -> Option<u32> {
        match &self.kind {
            Kind::Numbers | Kind::Layer => None,
            Kind::Grey(white) => Some(colour([(value * 255.0 / white).round() as u8; 3])),
            Kind::Palette(palette) => palette.get(value as usize).copied(),
            Kind::Colours => Some(value as u32),
        }
    }

    /// Replaces each colour with its mean grey level.
    pub(super) fn convert_to_grey(&mut self) {
        if matches!(self.kind, Kind::Palette(_) | Kind::Colours) {
            let mut values = std::mem::take(&mut self.values);
            for value in values.iter_mut().filter(|value| !value.is_nan()) {
                let [red, green, blue] = channels(self.colour_of(*value).unwrap_or(0)).map(f32::from);
                *value = (red + green + blue) / 3.0;
            }
            self.values = values;
            self.kind = Kind::Grey(255.0);
        }
    }

    /// Sets opacities from 0 to 1. A pixel that is wholly transparent has no data.
    pub(super) fn set_opacity(&mut self, opacity: impl Iterator<Item = f32> + Clone) {
        for (value, _) in self.values.iter_mut().zip(opacity.clone()).filter(|(_, opacity)| *opacity == 0.0) {
            *value = f32::NAN;
        }
        if self.is_picture() && opacity.clone().any(|opacity| opacity > 0.0 && opacity < 1.0) {
            self.opacity = opacity.collect();
        }
    }

    pub(super) fn opacity_at(&self, cell: usize) -> f32 {
        self.opacity.get(cell).copied().unwrap_or(1.0)
    }

    /// Reverses the order of the columns, of the rows, or of both.
    pub(super) fn flip(&mut self, [columns, rows]: [bool; 2]) {
        for values in [&mut self.values, &mut self.opacity] {
            if rows {
                values.reverse();
            }
            if rows != columns {
                values.chunks_mut(self.size.width() as usize).for_each(<[f32]>::reverse);
            }
        }
    }

    /// Sets the georeference. Unless the map is rotated, it is flipped to have north at the top and west on the left.
    pub(super) fn set_georeference(&mut self, mut geo: Georeference) -> Result<()> {
        let [x, x_across, x_down, y, y_across, y_down] = geo.transform;
        if !geo.transform.iter().all(|number| number.is_finite()) || x_across * y_down == x_down * y_across {
            let cause = "its georeference gives its cells no size";
            return Err(Error::input(cause).help("FILE:georeference=none ignores it"));
        }
        if !geo.is_rotated() {
            let [width, height] = [self.size.width(), self.size.height()].map(|side| side as f64);
            let (left, top) = (x.min(x + width * x_across), y.max(y + height * y_down));
            geo.transform = [left, x_across.abs(), 0.0, top, 0.0, -y_down.abs()];
            self.flip([x_across < 0.0, y_down > 0.0]);
            self.reading.notes.extend((y_down > 0.0).then(|| "north is at the top".into()));
        }
        self.georeference = Some(geo);
        Ok(())
    }
}
