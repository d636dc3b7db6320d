//! Writing PNG and animated GIF, both in indexed colour.

use std::io::{self, Write};

use super::Picture;
use super::ash::Cell;
use super::framing::Framing;
use super::legend::Legend;
use super::palette::{BACKGROUND, ColourIndex, MIN_GRID_LINE_PIXELS, Palette};
use super::png_metadata::{KEYWORD, PngMetadata};
use super::raster::Raster;
use crate::Pattern;

/// The cells that are `outside` the picture are kept in its metadata, so that it still reads back as the whole pattern.
pub fn write_png(
    pattern: &Pattern,
    picture: &Picture<'_>,
    framing: &Framing,
    outside: &[Cell],
    out: &mut dyn Write,
) -> io::Result<()> {
    let raster = picture.draw(&framing.view);
    let [width, height] = framing.pixels();
    let legend = Legend::new(&raster.palette, width);
    let mut encoder = png::Encoder::new(out, width, height + legend.height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(raster.palette.bytes());
    encoder.set_filter(png::Filter::NoFilter);
    encoder.add_itxt_chunk(KEYWORD.into(), PngMetadata::text(pattern, picture, framing, legend.height, outside))?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&[enlarge(&raster, framing.sample_pixels), legend.pixels()].concat())?;
    Ok(writer.finish()?)
}

/// Each of `frames` may have its own view, inside that of `framing`. It is shown for `delay` hundredths of a second.
pub fn write_gif(frames: &[&Raster], framing: &Framing, delay: u16, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = GifWriter::new(frames.first().ok_or(io::ErrorKind::InvalidInput)?, framing, delay, out)?;
    frames.iter().try_for_each(|raster| writer.add(&raster.reframed(&framing.view), [0, 0]))?;
    writer.finish()
}

/// Writes a GIF that repeats for ever, one frame at a time.
pub struct GifWriter<'a> {
    encoder: gif::Encoder<&'a mut dyn Write>,
    /// Without the legend.
    pixels: [usize; 2],
    sample_pixels: u32,
    legend: Vec<ColourIndex>,
    /// The size and the delay of each frame.
    template: gif::Frame<'static>,
}

impl<'a> GifWriter<'a> {
    /// All frames have the palette of `first`.
    pub fn new(first: &Raster, framing: &Framing, delay: u16, out: &'a mut dyn Write) -> io::Result<Self> {
        let [across, down] = framing.pixels();
        let legend = Legend::new(&first.palette, across);
        let (width, height) = (across as u16, (down + legend.height) as u16);
        let mut encoder = gif::Encoder::new(out, width, height, &first.palette.bytes()).map_err(gif_error)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(gif_error)?;
        Ok(Self {
            encoder,
            pixels: [across as usize, down as usize],
            sample_pixels: framing.sample_pixels,
            legend: legend.pixels(),
            template: gif::Frame { width, height, delay, ..gif::Frame::default() },
        })
    }

    /// Adds the part of `raster` that starts at this pixel. The raster must cover the frame from there.
    pub fn add(&mut self, raster: &Raster, [left, top]: [usize; 2]) -> io::Result<()> {
        let enlarged = enlarge(raster, self.sample_pixels);
        let lines = enlarged.chunks_exact(usize::from(raster.view.columns) * self.sample_pixels as usize);
        let mut parts: Vec<_> =
            lines.skip(top).take(self.pixels[1]).map(|line| &line[left..][..self.pixels[0]]).collect();
        parts.push(&self.legend);
        self.encoder
            .write_frame(&gif::Frame { buffer: parts.concat().into(), ..self.template.clone() })
            .map_err(gif_error)
    }

    pub fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map(drop).map_err(gif_error)
    }
}

fn gif_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}

/// The picture's pixels, in reading order.
fn enlarge(raster: &Raster, side: u32) -> Vec<ColourIndex> {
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
