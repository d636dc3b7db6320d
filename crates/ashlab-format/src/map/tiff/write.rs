//! Writing a GeoTIFF of one band, with Deflate compression.

use std::io::Cursor;

use ashlab_grid::Size;
use tiff::TiffResult;
use tiff::encoder::colortype::{ColorType, Gray8, Gray32Float};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, TiffValue};
use tiff::tags::Tag;

use crate::Georeference;

/// `values` has NaN for no data. States are written as bytes, unless one is 255, which marks no data.
pub(crate) fn encode(size: Size, values: &[f32], are_states: bool, geo: Option<&Georeference>) -> TiffResult<Vec<u8>> {
    if are_states && !values.contains(&255.0) {
        let bytes: Vec<_> = values.iter().map(|&value| if value.is_nan() { 255 } else { value as u8 }).collect();
        encode_as::<Gray8>(size, &bytes, "255", geo)
    } else {
        encode_as::<Gray32Float>(size, values, "nan", geo)
    }
}

fn encode_as<C: ColorType>(
    size: Size,
    samples: &[C::Inner],
    no_data: &str,
    geo: Option<&Georeference>,
) -> TiffResult<Vec<u8>>
where
    [C::Inner]: TiffValue,
{
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file)?.with_compression(Compression::Deflate(DeflateLevel::Balanced));
    let mut image = encoder.new_image::<C>(size.width().try_into()?, size.height().try_into()?)?;
    let tags = image.encoder();
    // This tag also tells a reader that the samples are numbers, and not grey levels.
    tags.write_tag(Tag::GdalNodata, no_data)?;
    if let Some(geo) = geo {
        let [x, x_across, x_down, y, y_across, y_down] = geo.transform;
        if geo.is_rotated() {
            let matrix = [[x_across, x_down, 0.0, x], [y_across, y_down, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
            tags.write_tag(Tag::ModelTransformationTag, matrix.as_flattened())?;
        } else {
            tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])?;
            tags.write_tag(Tag::ModelPixelScaleTag, &[x_across, -y_down, 0.0][..])?;
        }
    }
    if let Some(keys) = geo.and_then(Georeference::to_geo_keys) {
        tags.write_tag(Tag::GeoKeyDirectoryTag, &keys.directory[..])?;
        if !keys.reals.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &keys.reals[..])?;
        }
        // The keys point into the text, so it keeps its length.
        let ascii = keys.text.iter().map(|&byte| if (1..128).contains(&byte) { char::from(byte) } else { '_' });
        if !keys.text.is_empty() {
            tags.write_tag(Tag::GeoAsciiParamsTag, &*ascii.collect::<String>())?;
        }
    }
    image.write_data(samples)?;
    Ok(file.into_inner())
}
