//! Maps: a value for each cell of a grid, from a GIS, an image or a table.
//!
//! Each format's reader gives a [`Raster`] of the values as they are stored. What they mean is settled later, by the
//! user's [`Choices`] and by what the map is for: a model's field, the cells of a start, or the target of a fit.

mod ascii;
mod choices;
mod crs;
mod esri;
mod fields;
mod gif;
mod grass;
pub(crate) mod png;
mod points;
mod raster;
mod recoding;
mod rows;
mod sidecars;
mod states;
mod tiff;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ashlab_base::{Budget, Error, Files, Result, with_commas};
use ashlab_grid::Size;

use self::choices::Choices;
pub(crate) use self::fields::lay_fields;
pub(crate) use self::points::is_of_points;
use self::raster::{Kind, Raster, band_among};
pub(crate) use self::states::read_start;
pub(crate) use self::write::{MapFormat, write_projection};
use crate::table::{self, Table};
use crate::{Georeference, Pattern, ReadOptions, Reading, arrays, place, read_file, text};

/// Corners that differ by less than this share of a cell are the same.
const ALIGNMENT: f64 = 0.01;

#[derive(Clone, Debug)]
pub struct Map {
    file: String,
    raster: Arc<Raster>,
    choices: Choices,
    /// That of an array, which may stand for a graph or for more dimensions.
    shape: Option<Vec<usize>>,
}

fn starts_with_any(bytes: &[u8], signatures: &[&[u8]]) -> bool {
    signatures.iter().any(|signature| bytes.starts_with(signature))
}

pub(crate) fn is_image(bytes: &[u8]) -> bool {
    [&[png::SIGNATURE][..], &gif::SIGNATURES, &tiff::SIGNATURES].iter().any(|known| starts_with_any(bytes, known))
}

/// Whether a text can only be a map.
pub(crate) fn is_text_map(text: &[u8]) -> bool {
    esri::is_grid(text) || grass::is_grid(text)
}

/// The file of `FILE:CHOICES`, and its choices if it has any.
pub(crate) fn split_place(files: &Files, place: &Path) -> (PathBuf, Option<place::Choices>) {
    let parts = place.to_str().map(|place| place::split(files, place)).filter(|(path, _)| path != place);
    parts.map_or((place.into(), None), |(path, choices)| (path, Some(choices)))
}

impl Map {
    pub(crate) fn of_array(title: String, shape: &[usize], size: Size, values: Vec<f32>) -> Self {
        let raster = Arc::new(Raster::new("array", size, values, Kind::Numbers));
        Self { file: title, raster, choices: Choices::default(), shape: Some(shape.into()) }
    }

    /// Reads `FILE` or `FILE:CHOICES`. In a table of points, the column `name` is preferred.
    pub fn load(place: &Path, name: Option<&str>, options: &ReadOptions) -> Result<Self> {
        let (path, choices) = split_place(&options.files, place);
        read_file(&options.files, &path, |bytes| {
            Self::read(bytes, Some(&path), choices.unwrap_or_default(), name, options)
        })
    }

    fn read(
        bytes: &[u8],
        path: Option<&Path>,
        given: place::Choices,
        name: Option<&str>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let (mut raster, choices) = read_raster(bytes, given, name, options.budget())?;
        if choices.page.is_some() && !starts_with_any(bytes, &tiff::SIGNATURES) {
            return Err(Error::input("only a TIFF has pages"));
        } else if (choices.brightness || choices.dark.is_some()) && !raster.is_picture() {
            return Err(Error::input("this map holds numbers, and is no picture with dark and light pixels")
                .help("say which values mean what, as in FILE:0=1,other=0"));
        }
        if let Some(path) = path {
            sidecars::read(&options.files, path, &mut raster, &choices, options.budget())?;
        }
        raster.georeference.take_if(|_| choices.ignores_georeference);
        if choices.brightness {
            raster.keep_brightness();
        }
        recoding::remove_gaps(&mut raster, &choices);
        let file = path.map(|path| path.to_string_lossy().into()).unwrap_or_default();
        Ok(Self { file, raster: Arc::new(raster), choices, shape: None })
    }

    pub fn size(&self) -> Size {
        self.raster.size
    }

    /// How it was read. `meaning` is what its values were taken for, and `gaps` the same for its cells without data.
    fn reading(&self, meaning: Option<String>, gaps: &str) -> Reading {
        let (raster, mut reading) = (&*self.raster, self.raster.reading.clone());
        let code = raster.georeference.as_ref().and_then(crs::code).map(|code| format!(" in EPSG:{code}"));
        reading.notes.insert(0, format!("{} cells{}", raster.size, code.unwrap_or_default()));
        reading.notes.extend(meaning);
        let choices = &self.choices.spellings;
        reading.notes.extend((!choices.is_empty()).then(|| format!("recoded as {}", choices.join(","))));
        let missing = raster.values.len() - raster.known().count();
        let gaps = if self.choices.no_data.is_some() { "" } else { gaps };
        reading.notes.extend((missing > 0).then(|| format!("{} without data{gaps}", with_commas(missing))));
        reading
    }

    /// An error about its values, with the choices that would settle it.
    fn refusal(&self, cause: String, advice: &str, choices: &str) -> Error {
        let file = if self.file.is_empty() { "FILE" } else { &self.file };
        Error::input(cause).help(format!("{advice}, as in {}:{choices}", ashlab_base::printable(file)))
    }

    /// Refuses `invert` if neither this map nor that of a field is a picture, since it would do nothing.
    fn check_invert(&self, options: &ReadOptions) -> Result<()> {
        if !options.invert || options.maps.iter().map(|(_, map)| map).chain([self]).any(|map| map.raster.is_picture()) {
            return Ok(());
        }
        Err(self
            .refusal(
                "only a picture can be inverted, and this map holds numbers".into(),
                "turn its values round",
                "0..1=1..0",
            )
            .suggest_unset("invert"))
    }

    /// Refuses a grid of another size, or that lies elsewhere. `sized_by` is the map that gave it its size, if one did.
    fn check_fit(&self, pattern: &Pattern, sized_by: Option<&Self>) -> Result<()> {
        let (grid, size) = (&pattern.world.grid, self.size());
        if let Some(shape) = &self.shape {
            return if self.shape == grid.shape() { Ok(()) } else { Err(arrays::misfit(shape, grid)) };
        } else if grid.is_graph() {
            return Err(Error::input("a map cannot lie on a graph; give the nodes' values in a table, as SOURCE"));
        } else if grid.size() != Some(size) {
            return Err(Error::input(match sized_by {
                Some(first) => format!("this map is {size}, but {} is {}", first.file, first.size()),
                None => format!("this map is {size}, so it does not fit the grid, {grid}"),
            }));
        }
        let Some((own, other)) = self.raster.georeference.as_ref().zip(pattern.georeference.as_deref()) else {
            return Ok(());
        };
        let difference = match crs::code(own).zip(crs::code(other)) {
            Some((own, other)) if own != other => {
                format!("is in EPSG:{own}, and the maps before it are in EPSG:{other}")
            }
            _ if !lines_up(own, other, size) => "has another corner or cell size than the maps before it".into(),
            _ => return Ok(()),
        };
        let cause = format!("this map {difference}, so their cells do not line up");
        Err(self.refusal(
            cause,
            "warp it to their grid; or, if it is on that, ignore where it lies",
            "georeference=none",
        ))
    }
}

fn read_raster(
    bytes: &[u8],
    mut given: place::Choices,
    name: Option<&str>,
    budget: Budget,
) -> Result<(Raster, Choices)> {
    let mut choices = Choices::default();
    if is_image(bytes) {
        choices.finish(given)?;
        let read = match bytes {
            _ if bytes.starts_with(png::SIGNATURE) => png::read,
            _ if starts_with_any(bytes, &gif::SIGNATURES) => gif::read,
            _ => tiff::read,
        };
        return read(bytes, &choices, budget).map(|raster| (raster, choices));
    }
    let is_packed = bytes.starts_with(crate::archive::SIGNATURE) || table::is_workbook(bytes);
    let raster = match (!is_packed).then(|| text::decode_str(bytes)).transpose()? {
        Some(text) if is_text_map(text.as_bytes()) => {
            choices.finish(given)?;
            let read = if esri::is_grid(text.as_bytes()) { esri::read } else { grass::read };
            read(text.as_bytes(), budget)?
        }
        text => {
            let mut table = match text {
                Some(text) => Table::of_text(text, &mut given)?,
                None => Table::read(bytes, &mut given)?,
            };
            choices.of_table(&mut given)?;
            choices.finish(given)?;
            points::read(&mut table, &choices, name, budget)?.map_or_else(|| rows::read(table, &choices, budget), Ok)?
        }
    };
    choices.band.map(|asked| band_among(asked, 1)).transpose()?;
    Ok((raster, choices))
}

fn lines_up(own: &Georeference, other: &Georeference, size: Size) -> bool {
    let [_, x_across, x_down, _, y_across, y_down] = own.transform;
    let side = x_across.hypot(y_across).min(x_down.hypot(y_down));
    let [width, height] = [size.width(), size.height()].map(|side| side as f64);
    [[0.0, 0.0], [width, 0.0], [0.0, height], [width, height]].into_iter().all(|corner| {
        own.point(corner).into_iter().zip(other.point(corner)).all(|(a, b)| (a - b).abs() <= ALIGNMENT * side)
    })
}
