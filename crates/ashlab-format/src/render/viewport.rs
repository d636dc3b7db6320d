//! A window on the grid, at any position and scale.

use ashlab_grid::Region;
use num_bigint::{BigInt, BigUint};

/// A rectangle of samples, each of which covers a square of `2^zoom_out` cells a side.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Viewport {
    /// The top-left cell is at (x, y).
    pub x: BigInt,
    pub y: BigInt,
    /// At 0 a sample is one cell, and each step doubles its side.
    pub zoom_out: u32,
    pub columns: u16,
    pub rows: u16,
}

impl Viewport {
    /// A view with the cell (x, y) in its middle.
    pub fn centred(x: &BigInt, y: &BigInt, zoom_out: u32, columns: u16, rows: u16) -> Self {
        let half = |samples: u16| (BigInt::from(samples) << zoom_out) / 2;
        Self { x: x - half(columns), y: y - half(rows), zoom_out, columns, rows }
    }

    pub fn shows(&self, region: &Region) -> bool {
        let cells = |samples: u16| BigUint::from(samples) << self.zoom_out;
        let own = Region { x: self.x.clone(), y: self.y.clone(), width: cells(self.columns), height: cells(self.rows) };
        own.contains(region)
    }

    /// The closest view of `region` alone that needs no more than `columns` by `rows` samples.
    pub(crate) fn covering(region: &Region, columns: u16, rows: u16) -> Self {
        let last = |cells: &BigUint| cells.max(&1u8.into()) - 1u8;
        let needed = |cells, limit: u16| (last(cells) / limit.max(1)).bits() as u32;
        let zoom_out = needed(&region.width, columns).max(needed(&region.height, rows));
        let samples = |cells| u16::try_from((last(cells) >> zoom_out) + 1u8).unwrap_or(u16::MAX);
        let (columns, rows) = (samples(&region.width), samples(&region.height));
        Self { x: region.x.clone(), y: region.y.clone(), zoom_out, columns, rows }
    }
}

/// Maps coordinates along one axis to samples, in machine integers however far out or large the view is.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// The sample that holds coordinate 0, and how far into the sample that coordinate lies.
    sample_of_zero: i128,
    offset_of_zero: i128,
    zoom_out: u32,
}

impl Axis {
    /// Larger samples behave the same as this, since 64-bit coordinates cross at most one of their borders.
    const MAX_ZOOM_OUT: u32 = 70;

    pub(super) fn new(first_cell: &BigInt, zoom_out: u32) -> Self {
        let sample = -first_cell >> zoom_out;
        let offset = -first_cell - (&sample << zoom_out);
        let to_next = (BigInt::from(1) << zoom_out) - &offset;
        let zoom_out = zoom_out.min(Self::MAX_ZOOM_OUT);
        let clamped = |value: BigInt, max: i128| i128::try_from(value.clamp((-max).into(), max.into())).unwrap_or(0);
        let half = 1 << (Self::MAX_ZOOM_OUT - 1);
        let offset_of_zero =
            if offset <= to_next { clamped(offset, half) } else { (1 << zoom_out) - clamped(to_next, half) };
        Self { sample_of_zero: clamped(sample, 1 << 100), offset_of_zero, zoom_out }
    }

    /// The sample that holds `cell`, and the cells from there to the sample's end.
    #[inline]
    pub(super) fn locate(self, cell: i64) -> (i128, u128) {
        let along = self.offset_of_zero + i128::from(cell);
        let sample = along >> self.zoom_out;
        (self.sample_of_zero + sample, (((sample + 1) << self.zoom_out) - along) as u128)
    }
}
