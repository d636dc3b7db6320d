//! The files beside a map that say more about it: a `.prj` for its coordinate system, a world file for where its cells
//! lie, and GDAL's `.aux.xml` and `.msk` for whatever a format has no room for.

use std::path::{Path, PathBuf};

use ashlab_base::{Budget, Error, Files, Result};

use super::raster::{Kind, Raster};
use super::{Choices, crs, tiff};
use crate::{Georeference, read_file, text};

fn existing(files: &Files, map: &Path, extension: &str) -> Option<PathBuf> {
    let spellings = [extension.to_ascii_lowercase(), extension.to_ascii_uppercase()];
    spellings.into_iter().map(|extension| map.with_extension(extension)).find(|path| files.is_file(path))
}

pub(super) fn projection_of(files: &Files, map: &Path) -> Option<PathBuf> {
    existing(files, map, "prj")
}

/// That of `a.tif` is `a.tfw`, `a.tifw` or `a.wld`.
pub(super) fn world_file_of(files: &Files, map: &Path) -> Option<PathBuf> {
    let own = map.extension()?.to_str()?;
    let short = format!("{}{}w", own.chars().next()?, own.chars().last()?);
    [short, format!("{own}w"), "wld".into()].iter().find_map(|extension| existing(files, map, extension))
}

/// Its six numbers are a step across and a step down, each as x and y, and the middle of the first cell.
fn read_world_file(bytes: &[u8]) -> Result<[f64; 6]> {
    let text = String::from_utf8_lossy(&text::decode(bytes)?).replace(',', ".");
    match text.split_whitespace().take(7).map(str::parse).collect::<std::result::Result<Vec<f64>, _>>().as_deref() {
        Ok(&[x_across, y_across, x_down, y_down, x, y]) => {
            Ok([x - (x_across + x_down) / 2.0, x_across, x_down, y - (y_across + y_down) / 2.0, y_across, y_down])
        }
        _ => Err(Error::input("a world file has six numbers")),
    }
}

pub(super) fn with_suffix(files: &Files, map: &Path, suffix: &str) -> Option<PathBuf> {
    Some(map.with_added_extension(suffix)).filter(|path| files.is_file(path))
}

/// The text of an element of GDAL's `.aux.xml`, if there is just one of that name.
fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    let (before, after) = xml.split_once(&format!("</{name}>"))?;
    (!after.contains(&format!("</{name}>"))).then_some(before.rsplit_once('>')?.1.trim())
}

/// Adds what the map's own file does not say.
pub(super) fn read(files: &Files, map: &Path, raster: &mut Raster, choices: &Choices, budget: Budget) -> Result<()> {
    if let Some(path) = with_suffix(files, map, "msk") {
        let mask = read_file(files, &path, |bytes| tiff::read(bytes, &Choices::default(), budget))?;
        if mask.size != raster.size {
            return Err(Error::input(format!("its mask, {}, has another size", path.display())));
        }
        raster
            .values
            .iter_mut()
            .zip(mask.values)
            .filter(|(_, shown)| *shown == 0.0)
            .for_each(|(value, _)| *value = f32::NAN);
    }
    let xml = with_suffix(files, map, "aux.xml")
        .map(|path| read_file(files, &path, |bytes| Ok(String::from_utf8_lossy(bytes).into_owned())));
    let xml = xml.transpose()?.unwrap_or_default();
    if let Some(no_data) = element(&xml, "NoDataValue").and_then(|text| text.parse::<f32>().ok()) {
        raster.values.iter_mut().filter(|value| **value == no_data).for_each(|value| *value = f32::NAN);
    }
    if choices.ignores_georeference {
        return Ok(());
    } else if raster.georeference.is_none() && raster.kind != Kind::Numbers {
        let numbers =
            |text: &str| text.split(',').map(|number| number.trim().parse().ok()).collect::<Option<Vec<f64>>>();
        let stated = element(&xml, "GeoTransform").and_then(numbers).and_then(|numbers| numbers.try_into().ok());
        let world = world_file_of(files, map).map(|path| read_file(files, &path, read_world_file)).transpose()?;
        stated.or(world).into_iter().try_for_each(|transform| raster.place(Georeference::new(transform)))?;
    }
    // A system that the file names itself comes before any beside it.
    if let Some(place) = raster.georeference.as_mut().filter(|place| crs::code(place).is_none()) {
        let own =
            projection_of(files, map).map(|path| read_file(files, &path, |bytes| Ok(bytes.to_vec()))).transpose()?;
        let stated =
            element(&xml, "SRS").filter(|_| place.keys.is_none()).map(|text| text.replace("&quot;", "\"").into_bytes());
        place.projection = own.or(stated).filter(|bytes| !bytes.is_empty());
    }
    Ok(())
}
