//! Turning the samples of a raster into pixels.

use itertools::iproduct;

use super::CellLayout;
use super::framing::Framing;
use super::palette::{BACKGROUND, ColourIndex, MIN_GRID_LINE_PIXELS, Palette};
use super::raster::Raster;

pub(super) struct Enlarger {
    framing: Framing,
    /// The sample that each pixel shows in a layout. It is kept because the frames of an animation mostly share it.
    samples: Option<(CellLayout, Vec<Option<u32>>)>,
}

impl Enlarger {
    pub(super) fn new(framing: &Framing) -> Self {
        Self { framing: framing.clone(), samples: None }
    }

    /// The frame's pixels in reading order. It starts `offset` parts into `raster`, of which a sample has as many as it
    /// has pixels a side. The raster must cover the frame from there.
    pub(super) fn pixels(&mut self, raster: &Raster, offset: [usize; 2]) -> Vec<ColourIndex> {
        let ([width, height], side) = (self.framing.pixels().map(|pixels| pixels as usize), self.framing.sample_pixels);
        let Some(layout) = self.framing.layout(&raster.view) else {
            let enlarged = squares(raster, side);
            let lines = enlarged.chunks_exact(usize::from(raster.view.columns) * side as usize);
            return lines
                .skip(offset[1])
                .take(height)
                .map(|line| &line[offset[0]..][..width])
                .collect::<Vec<_>>()
                .concat();
        };
        let layout = layout.scrolled(offset.map(|parts| parts as f64 / f64::from(side)));
        self.samples.take_if(|(own, _)| *own != layout);
        let (_, samples) = self.samples.get_or_insert_with(|| (layout, samples_shown(&layout, &self.framing, raster)));
        let colour =
            |sample: &Option<u32>| sample.map_or(raster.palette.layout.grid_line, |at| raster.indices[at as usize]);
        samples.iter().map(colour).collect()
    }
}

/// The index of the sample in each pixel. There is none on a grid line or beyond the raster.
fn samples_shown(layout: &CellLayout, framing: &Framing, raster: &Raster) -> Vec<Option<u32>> {
    let ([width, height], side) = (framing.pixels().map(|pixels| pixels as usize), framing.sample_pixels);
    let [columns, rows] = [raster.view.columns, raster.view.rows].map(i32::from);
    let sample = |(y, x): (usize, usize)| {
        let [column, row] = layout.cell_at([x, y].map(|pixel| (pixel as f64 + 0.5) / f64::from(side)));
        ((0..columns).contains(&column) && (0..rows).contains(&row)).then(|| (row * columns + column) as u32)
    };
    let mut samples: Vec<_> = iproduct!(0..height, 0..width).map(sample).collect();
    if side >= MIN_GRID_LINE_PIXELS {
        for at in 0..samples.len().saturating_sub(width) {
            samples[at] = samples[at].filter(|_| samples[at] == samples[at + 1] && samples[at] == samples[at + width]);
        }
    }
    samples
}

fn squares(raster: &Raster, side: u32) -> Vec<ColourIndex> {
    if side == 1 {
        return raster.indices.clone();
    }
    let mut tiles = vec![Vec::new(); 256];
    let mut pixels = Vec::with_capacity(raster.indices.len() * (side * side) as usize);
    for row in raster.rows() {
        for line in 0..side as usize {
            for &index in row {
                let pattern = &mut tiles[usize::from(index)];
                if pattern.is_empty() {
                    *pattern = cell_pixels(&raster.palette, index, side);
                }
                pixels.extend_from_slice(&pattern[line * side as usize..][..side as usize]);
            }
        }
    }
    pixels
}

fn cell_pixels(palette: &Palette, index: ColourIndex, side: u32) -> Vec<ColourIndex> {
    let inner = side - u32::from(side >= MIN_GRID_LINE_PIXELS);
    let (state, radius) = (palette.layout.state(index), inner as f32 / 2.0);
    let pixel = |at: u32| {
        let (x, y) = (at % side, at / side);
        if x.max(y) == inner {
            palette.layout.grid_line
        } else if index != BACKGROUND && palette.is_round(state, side) {
            let [dx, dy] = [x, y].map(|along| along as f32 + 0.5 - radius);
            palette.layout.index(state, (radius + 0.3 - (dx * dx + dy * dy).sqrt()).max(0.0))
        } else {
            index
        }
    };
    (0..side * side).map(pixel).collect()
}
