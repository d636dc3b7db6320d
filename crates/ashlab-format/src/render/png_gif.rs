//! Writing PNG and animated GIF, both in indexed colour.

use std::io::{self, Write};

use super::Picture;
use super::ash::Cell;
use super::framing::Framing;
use super::legend::Legend;
use super::palette::ColourIndex;
use super::pixels::Enlarger;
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
    writer.write_image_data(&[Enlarger::new(framing).pixels(&raster, [0, 0]), legend.pixels()].concat())?;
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
    enlarger: Enlarger,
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
            enlarger: Enlarger::new(framing),
            legend: legend.pixels(),
            template: gif::Frame { width, height, delay, ..gif::Frame::default() },
        })
    }

    /// Adds the part of `raster` that starts at this pixel. The raster must cover the frame from there.
    pub fn add(&mut self, raster: &Raster, offset: [usize; 2]) -> io::Result<()> {
        let mut pixels = self.enlarger.pixels(raster, offset);
        pixels.extend(&self.legend);
        self.encoder.write_frame(&gif::Frame { buffer: pixels.into(), ..self.template.clone() }).map_err(gif_error)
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
