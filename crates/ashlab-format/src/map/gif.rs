//! Reading GIF images, the format in which the SLEUTH urban growth model keeps its layers.

use ashlab_base::{Budget, Error, Result};
use gif::{ColorOutput, DecodeOptions, DecodingError};

use super::MapChoices;
use super::raster::{self, Raster, band_index, checked_size};

pub(super) const SIGNATURES: [&[u8]; 2] = [b"GIF87a", b"GIF89a"];

fn damaged(error: DecodingError) -> Error {
    Error::input(format!("the GIF data is damaged or cut short: {error}"))
}

pub(super) fn read(bytes: &[u8], choices: &MapChoices, budget: Budget) -> Result<Raster> {
    choices.band.map(|asked| band_index(asked, 1)).transpose()?;
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::Indexed);
    options.check_frame_consistency(true);
    let mut decoder = options.read_info(bytes).map_err(damaged)?;
    let size = checked_size(decoder.width().into(), decoder.height().into(), budget)?;
    let frame = decoder.next_frame_info().map_err(damaged)?.cloned();
    let frame = frame.filter(|frame| frame.width > 0).ok_or_else(|| Error::input("this GIF holds no image"))?;
    let palette = decoder.palette().map_err(damaged)?.as_chunks().0.iter().copied().map(raster::colour).collect();
    let mut pixels = vec![0; decoder.buffer_size()];
    decoder.read_into_buffer(&mut pixels).map_err(damaged)?;
    if decoder.next_frame_info().map_err(damaged)?.is_some() {
        return Err(Error::input("this GIF is an animation").help("save the frame that you mean as an image"));
    }
    // The frame may cover only a part of the image.
    let mut indices = vec![f32::NAN; (size.width() * size.height()) as usize];
    let rows = indices.chunks_mut(size.width() as usize).skip(frame.top.into());
    for (row, pixels) in rows.zip(pixels.chunks(frame.width.into())) {
        let cells = row.iter_mut().skip(frame.left.into()).zip(pixels);
        cells.filter(|(_, pixel)| frame.transparent != Some(**pixel)).for_each(|(cell, &pixel)| *cell = pixel.into());
    }
    Raster::of_palette("GIF", size, indices, palette)
}
