//! Writing the states or a field as a map, with the georeference of the maps that were read.

use std::io::{self, Write};
use std::path::Path;

use ashlab_base::text::MAX_BYTES;
use ashlab_base::{Error, Files, Result, Role, quoted};

use super::{esri_ascii, sidecars, tiff};
use crate::{Gap, Pattern};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MapFormat {
    Esri,
    GeoTiff,
}

impl MapFormat {
    /// Rejects writing a map that would lose its georeference, or take a wrong one from an existing sidecar file.
    /// Returns whether it needs a `.prj` file.
    pub fn check(self, pattern: &Pattern, files: &Files, path: &Path) -> Result<bool> {
        let (name, geo) = (path.display(), pattern.georeference.as_deref());
        let system = geo.filter(|geo| geo.has_crs());
        let reject = |cause: String, help: &str| Err(Error::unsupported(cause).help(help));
        let lost = || format!("{name} cannot hold the coordinate system of the maps");
        match (self, system) {
            (Self::Esri, _) if geo.is_some_and(|geo| geo.is_rotated()) => {
                return reject(format!("{name} cannot hold a map that is rotated"), "write .tif instead");
            }
            (Self::Esri, Some(geo)) if geo.to_prj().is_none() => {
                let help = "it has no known EPSG code; write .tif instead, or put a .prj file beside a map";
                return reject(lost(), help);
            }
            (Self::GeoTiff, Some(geo)) if geo.to_geo_keys().is_none() => {
                return reject(lost(), "their .prj file is not well-known text; write .asc instead");
            }
            _ => {}
        }
        let read = |path: &Path| files.read(path, Role::Replaceable, MAX_BYTES);
        let has_projection = self == Self::Esri && system.is_some();
        // A new `.prj` replaces the old one, unless a shapefile needs that. A GeoTIFF's own keys override it.
        let is_kept = |old: &&Path| match system {
            Some(geo) if has_projection => files.is_file(&path.with_extension("shp")) && read(old).ok() != geo.to_prj(),
            system => system.is_none(),
        };
        let projection = sidecars::existing(files, path, "prj");
        let world_file = sidecars::world_file_of(files, path).filter(|_| self == Self::GeoTiff && geo.is_none());
        // An `.aux.xml` usually holds harmless statistics, but may also give a georeference or a no-data value.
        let changes_the_map = |path: &std::path::PathBuf| {
            let xml = String::from_utf8_lossy(&read(path).unwrap_or_default()).into_owned();
            ["<NoDataValue", "<GeoTransform", "<SRS"].iter().any(|element| xml.contains(element))
        };
        let xml = sidecars::with_suffix(files, path, "aux.xml").filter(changes_the_map);
        let other = world_file.or(xml).or(sidecars::with_suffix(files, path, "msk"));
        let Some(old) = projection.as_deref().filter(is_kept).or(other.as_deref()) else { return Ok(has_projection) };
        let old = old.display();
        let cause = format!("{old} belongs to another map, and would put {name} in the wrong place, or hide its cells");
        reject(cause, "remove it, or choose another name")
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
        let geo = pattern.georeference.as_deref();
        for (cell, value) in values.iter_mut().enumerate() {
            let gap = geo.map_or(Gap::None, |geo| geo.gaps[cell]);
            if !value.is_finite() || gap == Gap::Outside || (gap == Gap::Unmarked && *value == 0.0) {
                *value = f32::NAN;
            }
        }
        match self {
            Self::Esri => esri_ascii::write(size, &values, geo, out),
            Self::GeoTiff => {
                out.write_all(&tiff::encode(size, &values, field.is_none(), geo).map_err(io::Error::other)?)
            }
        }
    }
}
