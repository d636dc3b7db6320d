//! Small pictures of whole patterns, for the library, for pasting and for identified objects.

use ashlab_format::Pattern;
use ashlab_format::render::{self, Viewport};
use base64::prelude::{BASE64_STANDARD, Engine};
use num_bigint::BigInt;
use serde::Serialize;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Thumbnail {
    size: [u16; 2],
    /// A sample is 2^zoom cells wide.
    zoom: u32,
    /// The state of each sample, in base 64.
    states: String,
    colours: Vec<[u8; 3]>,
    shape: Option<CellShape>,
}

/// See [`render::CellShape`].
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct CellShape {
    axes: [f64; 3],
    outlines: [Vec<[f64; 2]>; 2],
}

impl From<render::CellShape> for CellShape {
    fn from(shape: render::CellShape) -> Self {
        Self { axes: shape.axes, outlines: shape.outlines.map(Vec::from) }
    }
}

impl Thumbnail {
    /// Returns `None` if the pattern has no live cell.
    pub(crate) fn new(pattern: &Pattern, max_side: u16) -> Option<Self> {
        let picture = pattern.cell_picture();
        let live = picture.bounds()?;
        let zoom = (((&live.width).max(&live.height) - 1u8) / max_side).bits() as u32;
        let size = [live.width, live.height].map(|cells| ((cells - 1u8) >> zoom) + 1u8);
        let size = size.map(|samples| u16::try_from(samples).unwrap_or(max_side));
        let shape = picture.shape.map(|shape| shape.counted_from(&live.x, &live.y).into());
        let raster = picture.draw(&viewport_at(live.x, live.y, zoom, size));
        let palette = raster.palette();
        let states: Vec<_> = raster.indices().iter().map(|&index| palette[usize::from(index)].state).collect();
        Some(Self { size, zoom, states: BASE64_STANDARD.encode(states), colours: picture.colours().into(), shape })
    }
}

/// The viewport whose top-left cell is at `x`, `y`.
pub(crate) fn viewport_at(x: BigInt, y: BigInt, zoom: u32, [columns, rows]: [u16; 2]) -> Viewport {
    let mut viewport = Viewport::centred(&x, &y, zoom, columns, rows);
    viewport.x = x;
    viewport.y = y;
    viewport
}
