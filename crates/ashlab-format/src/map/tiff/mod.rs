//! Reading TIFF and GeoTIFF. A file is a picture unless it has GIS tags, or a sample format that pictures do not use.

mod samples;
mod write;

use ashlab_base::{Budget, Error, Result, ensure};
use tiff::tags::Tag;

use self::samples::{Tiff, tiff_error, unsupported};
pub(super) use self::write::encode;
use super::MapChoices;
use super::raster::{self, Kind, Raster, band_index};
use crate::{GeoKeys, Georeference};

pub(super) const SIGNATURES: [&[u8]; 4] = [b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"];

const MAX_IMAGES: usize = 1000;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

/// Bits of `NewSubfileType`. A page may have the first, and a mask has the second. Overviews have others.
const PAGE: u16 = 2;
const MASK: u16 = 4;

/// Values of `PhotometricInterpretation`.
const WHITE_IS_ZERO: u16 = 0;
const BLACK_IS_ZERO: u16 = 1;
const RGB: u16 = 2;
const PALETTE: u16 = 3;
const Y_CB_CR: u16 = 6;

/// Values of `SampleFormat`.
const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;

const JPEG: u16 = 7;

pub(super) fn read(bytes: &[u8], choices: &MapChoices, budget: Budget) -> Result<Raster> {
    let mut tiff = Tiff::open(bytes)?;
    let (image, mask, note) = find_page(&mut tiff, choices)?;
    tiff.decoder.seek_to_image(image).map_err(tiff_error)?;
    let (keys, orientation) = (geo_keys(&mut tiff)?, tiff.number(Tag::Orientation)?.unwrap_or(1));
    let transform = transform(&mut tiff, keys.as_ref());
    let is_geo = !matches!(transform, Ok(None));
    let mut raster = values(&mut tiff, image, is_geo, choices, budget)?;
    raster.reading.notes.extend(note);
    if let Some(mask) = mask {
        tiff.decoder.seek_to_image(mask).map_err(tiff_error)?;
        let (size, shown) = tiff.bands(mask, &[0], |_, sample| f32::from(sample.unwrap_or(0.0) > 0.0), budget)?;
        ensure!(size == raster.size, "the TIFF data is damaged: its mask has another size");
        raster.set_opacity(shown[0].iter().copied());
    }
    match orientation {
        // A georeference refers to the samples in their stored order.
        _ if is_geo => {}
        0..=4 => raster.flip([matches!(orientation, 2 | 3), orientation >= 3]),
        _ => return Err(unsupported("its rows are stored as columns")),
    }
    if !choices.ignores_georeference
        && let Some(transform) = transform?
    {
        raster.set_georeference(Georeference { keys, ..Georeference::new(transform) })?;
    }
    Ok(raster)
}

/// The number of the image to read, that of its mask, and a note if there are other pages.
fn find_page(tiff: &mut Tiff<'_>, choices: &MapChoices) -> Result<(usize, Option<usize>, Option<String>)> {
    let mut pages: Vec<(usize, Option<usize>)> = Vec::new();
    for image in 0.. {
        match (tiff.number(Tag::NewSubfileType)?.unwrap_or(0) & !PAGE, pages.last_mut()) {
            (0, _) | (_, None) => pages.push((image, None)),
            (MASK, Some((_, mask))) => *mask = Some(image),
            _ => {}
        }
        if !tiff.decoder.more_images() {
            break;
        } else if image + 1 == MAX_IMAGES {
            return Err(Error::limit(format!("the TIFF has too many images: the limit is {MAX_IMAGES}")));
        }
        tiff.decoder.next_image().map_err(tiff_error)?;
    }
    let page = choices.page.or((pages.len() == 1).then_some(1)).filter(|page| (1..=pages.len()).contains(page));
    let error = Error::input(format!("this TIFF has pages 1 to {}", pages.len()));
    let page = page.ok_or_else(|| error.help("pick one, as in FILE:page=1"))?;
    let (image, mask) = pages[page - 1];
    Ok((image, mask, (pages.len() > 1).then(|| format!("page {page} of {}", pages.len()))))
}

fn values(tiff: &mut Tiff<'_>, image: usize, is_geo: bool, choices: &MapChoices, budget: Budget) -> Result<Raster> {
    let samples = usize::from(tiff.number(Tag::SamplesPerPixel)?.unwrap_or(1));
    let bits = tiff.number(Tag::BitsPerSample)?.unwrap_or(1);
    let format = tiff.number(Tag::SampleFormat)?.unwrap_or(UNSIGNED);
    let colours = tiff.number(Tag::PhotometricInterpretation)?.unwrap_or(BLACK_IS_ZERO);
    if !matches!((format, bits), (UNSIGNED, 1..=8) | (UNSIGNED | SIGNED, 8 | 16 | 32 | 64) | (FLOAT, 16 | 32 | 64)) {
        return Err(unsupported(&format!("its samples have {bits} bits, or are complex numbers")));
    } else if tiff.number(Tag::FillOrder)? == Some(2) {
        return Err(unsupported("the bits of each byte are in reverse order"));
    } else if colours == Y_CB_CR && (samples != 3 || tiff.number(Tag::Compression)? != Some(JPEG)) {
        return Err(unsupported("its colours are YCbCr"));
    }
    let no_data = String::from_utf8_lossy(&tiff.text(Tag::GdalNodata)?).trim().replace(',', ".").parse::<f64>().ok();
    let is_layer = is_geo || no_data.is_some() || format != UNSIGNED || bits > 16;
    let extras: Vec<u16> = tiff.numbers(Tag::ExtraSamples)?;
    let alpha = extras.iter().position(|&extra| extra != 0).map(|index| samples - extras.len() + index);
    let asked = choices.band.map(|asked| band_index(asked, samples)).transpose()?;
    let alpha = alpha.filter(|&alpha| Some(alpha) != asked && samples > 1);
    let is_coloured = matches!(colours, RGB | Y_CB_CR) && format == UNSIGNED && bits <= 16;
    let no_band = Error::input(format!("this TIFF has bands 1 to {samples}"));
    let mut bands = match (asked, samples - usize::from(alpha.is_some())) {
        _ if colours == Y_CB_CR => vec![0, 1, 2],
        (Some(band), _) => vec![band],
        (None, 1) => vec![0],
        (None, 3) if is_coloured => vec![0, 1, 2],
        _ => return Err(no_band.help("pick one, as in FILE:band=1")),
    };
    let scaling = (bands.len() == 1).then(|| scaling(tiff, bands[0])).transpose()?.flatten();
    let (has_gaps, [scale, offset]) = (bands.len() == 1, scaling.unwrap_or([1.0, 0.0]));
    let palette: Vec<u16> = tiff.numbers(Tag::ColorMap)?;
    // The tag is text, which may have fewer digits than a float.
    let is_gap = |sample: f64| {
        no_data.is_some_and(|gap| if format == FLOAT { gap as f32 == sample as f32 } else { gap == sample })
    };
    let value = |index: usize, sample: Option<f64>| match sample.or(no_data).unwrap_or(0.0) {
        sample if !has_gaps || index > 0 => sample as f32,
        sample if is_gap(sample) => f32::NAN,
        sample => (sample * scale + offset) as f32,
    };
    bands.extend(alpha);
    let (size, mut planes) = tiff.bands(image, &bands, value, budget)?;
    let (opacity, white) = (alpha.and_then(|_| planes.pop()), 2f32.powi(bits.into()) - 1.0);
    if colours == Y_CB_CR {
        to_rgb(&mut planes);
        planes = asked.map_or(planes.clone(), |band| vec![planes[band].clone()]);
    }

    let name = if is_geo { "GeoTIFF" } else { "TIFF" };
    let mut raster = match &mut planes[..] {
        [red, green, blue] => {
            let pixel = |cell: usize| {
                let pixel = [red[cell], green[cell], blue[cell]];
                let is_shown = opacity.as_ref().is_none_or(|opacity| opacity[cell] > 0.0);
                (is_shown && !pixel.iter().all(|&part| is_gap(part.into()))).then_some(pixel)
            };
            Raster::of_pixels(name, size, white, (0..red.len()).map(pixel))
        }
        _ if is_layer || scaling.is_some() => Raster::new(name, size, planes.remove(0), Kind::Layer),
        _ if colours == PALETTE => {
            // All reds come first, then all greens. They have 16 bits, though some programs use only the lower 8.
            let (count, shift) = (palette.len() / 3, if palette.iter().any(|&part| part > 255) { 8 } else { 0 });
            let colour = |index| raster::colour([0, 1, 2].map(|part| (palette[part * count + index] >> shift) as u8));
            Raster::of_palette(name, size, planes.remove(0), (0..count).map(colour).collect())?
        }
        _ => {
            // As in a PNG, fewer bits than eight are spread over the levels of eight.
            let (top, mut levels) = (white.max(255.0), planes.remove(0));
            for level in &mut levels {
                *level = (if colours == WHITE_IS_ZERO { white - *level } else { *level }) * (top / white);
            }
            Raster::new(name, size, levels, Kind::Grey(top))
        }
    };
    if is_layer && matches!(raster.kind, Kind::Grey(_)) {
        raster.kind = Kind::Layer;
    }
    opacity.iter().for_each(|opacity| raster.set_opacity(opacity.iter().map(|level| level / white)));
    raster.reading.notes.extend(asked.filter(|_| samples > 1).map(|band| format!("band {} of {samples}", band + 1)));
    raster.reading.notes.extend(scaling.map(|_| format!("values times {scale} plus {offset}, as the file says")));
    Ok(raster)
}

/// JPEG's luma and chroma, as red, green and blue.
fn to_rgb(planes: &mut [Vec<f32>]) {
    for cell in 0..planes[0].len() {
        let (luma, blue, red) = (planes[0][cell], planes[1][cell] - 128.0, planes[2][cell] - 128.0);
        let parts = [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue];
        planes.iter_mut().zip(parts).for_each(|(plane, part)| plane[cell] = part.round().clamp(0.0, 255.0));
    }
}

/// The scale and the offset that GDAL keeps for a band, as in `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
fn scaling(tiff: &mut Tiff<'_>, band: usize) -> Result<Option<[f64; 2]>> {
    let metadata = String::from_utf8_lossy(&tiff.text(GDAL_METADATA)?).into_owned();
    let number = |role: &str| {
        let (_, rest) = metadata.split_once(&format!("sample=\"{band}\" role=\"{role}\">"))?;
        rest.split('<').next()?.trim().parse().ok()
    };
    Ok(Some([number("scale").unwrap_or(1.0), number("offset").unwrap_or(0.0)]).filter(|both| *both != [1.0, 0.0]))
}

fn geo_keys(tiff: &mut Tiff<'_>) -> Result<Option<GeoKeys>> {
    let directory: Vec<u16> = tiff.numbers(Tag::GeoKeyDirectoryTag)?;
    let (reals, text) = (tiff.reals(Tag::GeoDoubleParamsTag)?, tiff.text(Tag::GeoAsciiParamsTag)?);
    Ok((directory.len() >= 4).then_some(GeoKeys { directory, reals, text }))
}

fn transform(tiff: &mut Tiff<'_>, keys: Option<&GeoKeys>) -> Result<Option<[f64; 6]>> {
    let (ties, scale) = (tiff.reals(Tag::ModelTiepointTag)?, tiff.reals(Tag::ModelPixelScaleTag)?);
    let matrix = tiff.reals(Tag::ModelTransformationTag)?;
    let [x, x_across, x_down, y, y_across, y_down] = match (&ties[..], &scale[..], &matrix[..]) {
        // GDAL takes a negative height of a cell for a mistake, and so do the programs that write one.
        (&[column, row, _, x, y, ..], &[width, height, ..], _) => {
            [x - column * width, width, 0.0, y + row * height.abs(), 0.0, -height.abs()]
        }
        (.., &[x_across, x_down, _, x, y_across, y_down, _, y, ..]) => [x, x_across, x_down, y, y_across, y_down],
        ([], ..) => return Ok(None),
        _ => {
            let error = Error::unsupported("this GeoTIFF has control points, and its cells lie on no regular grid");
            return Err(error.help("warp it to one, or ignore where it lies with FILE:georeference=none"));
        }
    };
    let half = if keys.is_some_and(GeoKeys::marks_centres) { 0.5 } else { 0.0 };
    Ok(Some([x - half * (x_across + x_down), x_across, x_down, y - half * (y_across + y_down), y_across, y_down]))
}
