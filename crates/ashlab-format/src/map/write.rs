//! Writing the states or a field as a map, with the georeference of the maps that were read.

use std::io::{self, Write};
use std::path::Path;

use ashlab_base::{Error, Files, Result, Role, quoted};

use super::{crs, esri, sidecars, tiff};
use crate::{Gap, Pattern};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MapFormat {
    Esri,
    GeoTiff,
}

impl MapFormat {
    /// Refuses to write a map that would lose its place, or take another from a file beside it. Returns whether it needs a
    /// `.prj` file.
    pub fn check(self, pattern: &Pattern, files: &Files, path: &Path) -> Result<bool> {
        let (name, place) = (path.display(), pattern.georeference.as_deref());
        let system = place.filter(|place| crs::is_known(place));
        let refusal = |cause: String, help: &str| Err(Error::unsupported(cause).help(help));
        let lost = || format!("{name} cannot hold the coordinate system of the maps");
        match (self, system) {
            (Self::Esri, _) if place.is_some_and(|place| place.is_rotated()) => {
                return refusal(format!("{name} cannot hold a map that is rotated"), "write .tif instead");
            }
            (Self::Esri, Some(place)) if crs::as_prj(place).is_none() => {
                return refusal(
                    lost(),
                    "it has no known EPSG code; write .tif instead, or put a .prj file beside a map",
                );
            }
            (Self::GeoTiff, Some(place)) if crs::as_keys(place).is_none() => {
                return refusal(lost(), "their .prj file is not well-known text; write .asc instead");
            }
            _ => {}
        }
        let read = |path: &Path| files.read(path, Role::Replaceable, crate::MAX_BYTES);
        let has_projection = self == Self::Esri && system.is_some();
        // A `.prj` that is written replaces the old one, unless a shapefile needs that. A GeoTIFF's own keys come first.
        let is_kept = |old: &&Path| match system {
            Some(place) if has_projection => {
                files.is_file(&path.with_extension("shp")) && read(old).ok() != crs::as_prj(place)
            }
            system => system.is_none(),
        };
        let projection = sidecars::projection_of(files, path);
        let world_file = sidecars::world_file_of(files, path).filter(|_| self == Self::GeoTiff && place.is_none());
        // GDAL leaves harmless statistics in an `.aux.xml`, but it may also say where the map is and what it lacks.
        let changes_the_map = |path: &std::path::PathBuf| {
            let xml = String::from_utf8_lossy(&read(path).unwrap_or_default()).into_owned();
            ["<NoDataValue", "<GeoTransform", "<SRS"].iter().any(|element| xml.contains(element))
        };
        let other = sidecars::with_suffix(files, path, "aux.xml")
            .filter(changes_the_map)
            .or(sidecars::with_suffix(files, path, "msk"));
        match projection.as_deref().filter(is_kept).or(world_file.as_deref()).or(other.as_deref()) {
            Some(old) => refusal(
                format!(
                    "{} belongs to another map, and would put {name} in the wrong place, or hide its cells",
                    old.display()
                ),
                "remove it, or choose another name",
            ),
            None => Ok(has_projection),
        }
    }

    /// Writes the number of each cell's state, or the field that is to be shown.
    pub fn write(self, pattern: &Pattern, show: Option<&str>, out: &mut dyn Write) -> io::Result<()> {
        let size = pattern.grid().size().ok_or_else(|| io::Error::other("a map needs a bounded grid"))?;
        let field = show.filter(|&show| pattern.rule().field_names().iter().any(|name| name == show));
        let unset = |name| io::Error::other(format!("{} has no values yet", quoted(name)));
        let mut values = match field {
            Some(name) => pattern.field(name).ok_or_else(|| unset(name))?.to_vec(),
            None => pattern.world.state_array().into_iter().map(f32::from).collect(),
        };
        let place = pattern.georeference.as_deref();
        for (cell, value) in values.iter_mut().enumerate() {
            let gap = place.map_or(Gap::None, |place| place.gaps[cell]);
            if !value.is_finite() || gap == Gap::Outside || (gap == Gap::Unmarked && *value == 0.0) {
                *value = f32::NAN;
            }
        }
        match self {
            Self::Esri => esri::write(size, &values, place, out),
            Self::GeoTiff => tiff::write(size, &values, field.is_none(), place, out),
        }
    }
}

/// Writes the `.prj` file of an ESRI grid.
pub(crate) fn write_projection(pattern: &Pattern, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&pattern.georeference.as_deref().and_then(crs::as_prj).unwrap_or_default())
}
