//! PNG images of any depth, with or without a palette.

use std::io::Cursor;

use ashlab_base::{Budget, Error, Result, ensure};
use ashlab_grid::Size;
use png::{ColorType, Decoder, DecodingError, OutputInfo, Reader, Transformations};

use super::MapChoices;
use super::raster::{self, Raster, band_index, checked_size, packed_sample};

pub(crate) const SIGNATURE: &[u8] = b"\x89PNG";

/// A PNG file whose header has been read.
pub(crate) struct Png<'a> {
    pub(crate) reader: Reader<Cursor<&'a [u8]>>,
    size: Size,
}

fn damaged(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(_) => Error::input("the PNG data ends early: the file is cut short"),
        other => Error::input(format!("the PNG data is damaged: {other}")),
    }
}

impl<'a> Png<'a> {
    /// Palette indices are kept as they are, and all other samples are expanded to at least eight bits.
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut decoder = Decoder::new(Cursor::new(bytes));
        let header = decoder.read_header_info().map_err(damaged)?;
        let size = checked_size(header.width.into(), header.height.into(), Budget(Some(u64::MAX)))?;
        if header.color_type != ColorType::Indexed {
            decoder.set_transformations(Transformations::EXPAND);
        }
        Ok(Self { reader: decoder.read_info().map_err(damaged)?, size })
    }

    pub(crate) fn pixels(&mut self, budget: Budget) -> Result<(Vec<u8>, OutputInfo)> {
        let length = self.reader.output_buffer_size().unwrap_or(usize::MAX);
        budget.check(length as u128, || "the image".into())?;
        let mut pixels = vec![0; length];
        let frame = self.reader.next_frame(&mut pixels).map_err(damaged)?;
        pixels.truncate(frame.buffer_size());
        Ok((pixels, frame))
    }
}

pub(crate) fn read(bytes: &[u8], choices: &MapChoices, budget: Budget) -> Result<Raster> {
    let mut png = Png::open(bytes)?;
    let size = checked_size(png.size.width(), png.size.height(), budget)?;
    let (pixels, frame) = png.pixels(budget)?;
    let is_whole = [frame.width, frame.height].map(u64::from) == [size.width(), size.height()];
    ensure!(is_whole, "the PNG data is damaged: its first frame does not fill the image");
    let (bits, samples) = (frame.bit_depth as usize, frame.color_type.samples());
    let band = |band: usize| {
        let of_row = move |row| (0..frame.width as usize).map(move |x| packed_sample(row, x * samples + band, bits));
        pixels.chunks_exact(frame.line_size).flat_map(of_row).map(f32::from)
    };
    let asked = choices.band.map(|asked| band_index(asked, samples)).transpose()?;
    if frame.color_type == ColorType::Indexed {
        let info = png.reader.info();
        let palette = info.palette.as_deref().unwrap_or_default().as_chunks().0.iter().copied().map(raster::colour);
        let alphas = info.trns.as_deref().unwrap_or_default();
        let opacity = |index: f32| alphas.get(index as usize).map_or(1.0, |&alpha| f32::from(alpha) / 255.0);
        let indices = band(0).map(|index| if opacity(index) > 0.0 { index } else { f32::NAN });
        let mut raster = Raster::of_palette("PNG", size, indices.collect(), palette.collect())?;
        raster.set_opacity(band(0).map(opacity));
        return Ok(raster);
    }
    let white = f32::from(u16::MAX >> (16 - bits));
    let alpha = (samples % 2 == 0 && asked != Some(samples - 1)).then_some(samples - 1);
    let [red, green, blue] = asked.or((samples < 3).then_some(0)).map_or([0, 1, 2], |band| [band; 3]).map(band);
    let colours = red.zip(green).zip(blue).map(|((red, green), blue)| [red, green, blue]);
    let shown = band(samples - 1).map(|level| alpha.is_none() || level > 0.0);
    let mut raster = Raster::of_pixels("PNG", size, white, colours.zip(shown).map(|(rgb, shown)| shown.then_some(rgb)));
    alpha.into_iter().for_each(|alpha| raster.set_opacity(band(alpha).map(|level| level / white)));
    raster.reading.notes.extend(asked.map(|band| format!("band {} of {samples}", band + 1)));
    Ok(raster)
}
