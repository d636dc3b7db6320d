//! Writing PNG and animated GIF, both in indexed colour.

use std::io::{self, Write};

use super::Picture;
use super::framing::Framing;
use super::legend::Legend;
use super::palette::{BACKGROUND, ColourIndex, MIN_GRID_LINE_PIXELS, Palette};
use super::png_metadata::{KEYWORD, PngMetadata};
use super::raster::Raster;
use crate::Pattern;

pub fn write_png(pattern: &Pattern, picture: &Picture<'_>, framing: &Framing, out: &mut dyn Write) -> io::Result<()> {
    let raster = picture.draw(&framing.view);
    let [width, height] = framing.pixels();
    let legend = Legend::new(&raster.palette, width);
    let mut encoder = png::Encoder::new(out, width, height + legend.height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(raster.palette.bytes());
    encoder.set_filter(png::Filter::NoFilter);
    encoder.add_itxt_chunk(KEYWORD.into(), PngMetadata::text(pattern, picture, framing, legend.height))?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&[enlarge(&raster, framing.sample_pixels), legend.pixels()].concat())?;
    Ok(writer.finish()?)
}

/// Each of `frames` may have its own view, inside that of `framing`. It is shown for `delay` hundredths of a second.
pub fn write_gif(frames: &[&Raster], framing: &Framing, delay: u16, out: &mut dyn Write) -> io::Result<()> {
    let [width, height] = framing.pixels().map(|pixels| pixels as u16);
    let palette = frames.first().map_or_else(Vec::new, |frame| frame.palette.bytes());
    let legend = frames.first().map_or_else(Vec::new, |frame| Legend::new(&frame.palette, width.into()).pixels());
    let height = height + (legend.len() / usize::from(width)) as u16;
    let mut encoder = gif::Encoder::new(out, width, height, &palette).map_err(gif_error)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(gif_error)?;
    for raster in frames {
        let pixels = enlarge(&raster.reframed(&framing.view), framing.sample_pixels);
        let buffer = [&pixels[..], &legend].concat().into();
        let frame = gif::Frame { width, height, delay, buffer, ..gif::Frame::default() };
        encoder.write_frame(&frame).map_err(gif_error)?;
    }
    encoder.into_inner().map(drop).map_err(gif_error)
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
