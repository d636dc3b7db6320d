//! The sidecar files of a map: a `.prj` for its coordinate system, a world file for the position of its cells, and
//! GDAL's `.aux.xml` and `.msk` for anything that the map's format cannot hold.

use std::path::{Path, PathBuf};

use ashlab_base::{Budget, Files, Result, bail, ensure, text};

use super::raster::{Kind, Raster};
use super::{MapChoices, tiff};
use crate::{Georeference, read_file};

pub(super) fn existing(files: &Files, map: &Path, extension: &str) -> Option<PathBuf> {
    let cases = [extension.to_ascii_lowercase(), extension.to_ascii_uppercase()];
    cases.into_iter().map(|extension| map.with_extension(extension)).find(|path| files.is_file(path))
}

/// The world file of `a.tif` is `a.tfw`, `a.tifw` or `a.wld`.
pub(super) fn world_file_of(files: &Files, map: &Path) -> Option<PathBuf> {
    let extension = map.extension()?.to_str()?;
    let short = format!("{}{}w", extension.chars().next()?, extension.chars().last()?);
    [short, format!("{extension}w"), "wld".into()].iter().find_map(|extension| existing(files, map, extension))
}

/// A world file has six numbers: x and y of a step across, of a step down, and of the centre of the first cell.
fn read_world_file(bytes: &[u8]) -> Result<[f64; 6]> {
    let text = String::from_utf8_lossy(&text::decode(bytes)?).replace(',', ".");
    let numbers: Option<Vec<f64>> = text.split_whitespace().take(7).map(|word| word.parse().ok()).collect();
    let Some(&[x_across, y_across, x_down, y_down, x, y]) = numbers.as_deref() else {
        bail!("a world file has six numbers")
    };
    Ok([x - (x_across + x_down) / 2.0, x_across, x_down, y - (y_across + y_down) / 2.0, y_across, y_down])
}

pub(super) fn with_suffix(files: &Files, map: &Path, suffix: &str) -> Option<PathBuf> {
    Some(map.with_added_extension(suffix)).filter(|path| files.is_file(path))
}

/// The text of an element of GDAL's `.aux.xml`, if there is just one of that name.
fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    let (before, after) = xml.split_once(&format!("</{name}>"))?;
    (!after.contains(&format!("</{name}>"))).then_some(before.rsplit_once('>')?.1.trim())
}

pub(super) fn read(files: &Files, map: &Path, raster: &mut Raster, choices: &MapChoices, budget: Budget) -> Result<()> {
    if let Some(path) = with_suffix(files, map, "msk") {
        let mask = read_file(files, &path, |bytes| tiff::read(bytes, &MapChoices::default(), budget))?;
        ensure!(mask.size == raster.size, "its mask, {}, has another size", path.display());
        raster.set_opacity(mask.values.iter().map(|&shown| f32::from(shown != 0.0)));
    }
    let read_bytes = |path: PathBuf| read_file(files, &path, |bytes| Ok(bytes.to_vec()));
    let xml = with_suffix(files, map, "aux.xml").map(read_bytes).transpose()?.unwrap_or_default();
    let xml = String::from_utf8_lossy(&xml);
    if let Some(no_data) = element(&xml, "NoDataValue").and_then(|text| text.parse::<f32>().ok()) {
        raster.values.iter_mut().filter(|value| **value == no_data).for_each(|value| *value = f32::NAN);
    }
    if choices.ignores_georeference {
        return Ok(());
    } else if raster.georeference.is_none() && raster.kind != Kind::Numbers {
        let numbers = |text: &str| text.split(',').map(|word| word.trim().parse().ok()).collect::<Option<Vec<f64>>>();
        let stated = element(&xml, "GeoTransform").and_then(numbers).and_then(|numbers| numbers.try_into().ok());
        let world = world_file_of(files, map).map(|path| read_file(files, &path, read_world_file)).transpose()?;
        stated.or(world).into_iter().try_for_each(|transform| raster.set_georeference(Georeference::new(transform)))?;
    }
    // A coordinate system in the map's own file takes precedence.
    if let Some(geo) = raster.georeference.as_mut().filter(|geo| geo.epsg_code().is_none()) {
        let prj = existing(files, map, "prj").map(read_bytes).transpose()?;
        let stated =
            element(&xml, "SRS").filter(|_| geo.keys.is_none()).map(|text| text.replace("&quot;", "\"").into_bytes());
        geo.projection = prj.or(stated).filter(|bytes| !bytes.is_empty());
    }
    Ok(())
}
