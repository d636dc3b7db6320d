//! A number for each cell of a grid, from an image, an ESRI grid or a table.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::numerals::{Numerals, has_no_value, is_number};
use super::text::Line;
use super::{ReadOptions, arrays, esri, image, lines as table, read_file, text};
use crate::error::{Error, Result};
use crate::grid::{Grid, Size};
use crate::pattern::{Georeference, Label};
use crate::rule::Field;

/// Corners that differ by less than this share of a cell are the same.
const ALIGNMENT: f64 = 0.01;

#[derive(Clone, Debug)]
pub(crate) struct Map {
    file: String,
    pub(super) size: Size,
    /// NaN where there is no data.
    pub(crate) values: Arc<Vec<f32>>,
    /// In an image, the value of the grey next to black.
    least_grey: Option<f32>,
    georeference: Option<Arc<Georeference>>,
    warnings: Vec<String>,
    /// That of an array, which may stand for a graph or for more dimensions.
    shape: Option<Vec<usize>>,
}

impl Map {
    pub(super) fn of_array(title: String, shape: &[usize], size: Size, values: Vec<f32>) -> Self {
        let missing = values.iter().filter(|value| value.is_nan()).count();
        let warnings = (missing > 0).then(|| format!("{missing} of its cells have no value")).into_iter().collect();
        let (values, shape) = (Arc::new(values), Some(shape.into()));
        Self { file: title, size, values, least_grey: None, georeference: None, warnings, shape }
    }

    pub(crate) fn load(path: &Path, options: &ReadOptions) -> Result<Self> {
        let mut map = read_file(path, |bytes| Self::read(bytes, options))?;
        map.file = path.to_string_lossy().into();
        if let Some(place) = map.georeference.as_mut().and_then(Arc::get_mut) {
            place.projection = read_file(&path.with_extension("prj"), |bytes| Ok(bytes.to_vec())).ok();
        }
        Ok(map)
    }

    pub(super) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Self> {
        let (mut least_grey, mut georeference, mut warnings) = (None, None, Vec::new());
        let (size, values) = if bytes.starts_with(image::SIGNATURE) {
            let shades = image::shades(bytes, options)?;
            least_grey = Some(shades.least);
            warnings.extend(shades.has_colour.then(|| "it has colours, of which only the brightness counts".into()));
            warnings.extend(
                shades
                    .values
                    .iter()
                    .all(|&value| value.is_nan() || value == 0.0)
                    .then(|| "all of it is black or transparent".into()),
            );
            (shades.size, shades.values)
        } else {
            match text::decode(bytes)? {
                text if esri::is_grid(&text) => {
                    let (size, values, place) = esri::read(&text, options.budget())?;
                    georeference = Some(Arc::new(place));
                    (size, values)
                }
                text => numbers(&text, options, &mut warnings)?,
            }
        };
        let plain = Self::of_array(String::new(), &[], size, values);
        warnings.extend(plain.warnings);
        Ok(Self { least_grey, georeference, warnings, shape: None, ..plain })
    }

    /// Refuses a grid of another size, or that lies elsewhere. `sized_by` is the map that gave it its size, if one did.
    pub(crate) fn check_fit(&self, label: &Label, sized_by: Option<&Self>) -> Result<()> {
        let refusal = |cause: String| Err(Error::input(cause).in_file(&self.file));
        let frames =
            self.georeference.as_ref().zip(label.georeference.as_ref()).map(|(own, other)| (own.frame, other.frame));
        let corners =
            |[x, y, dx, dy]: [f64; 4]| [x, y, x + dx * self.size.width() as f64, y + dy * self.size.height() as f64];
        match (&label.grid, frames) {
            (grid, _) if self.shape.is_some() && self.shape == grid.shape() => Ok(()),
            (grid, _) if let Some(shape) = &self.shape => Err(arrays::misfit(shape, grid).in_file(&self.file)),
            (Grid { graph: Some(_), .. }, _) => {
                refusal("a map cannot lie on a graph; give the nodes' values in a table, as SOURCE".into())
            }
            (grid, _) if grid.size() != Some(self.size) => refusal(match sized_by {
                Some(first) => format!("this map is {}, but {} is {}", self.size, first.file, first.size),
                None => format!("this map is {}, so it does not fit the grid, {grid}", self.size),
            }),
            (_, Some((own, other)))
                if corners(own).iter().zip(corners(other)).any(|(a, b)| (a - b).abs() > ALIGNMENT * own[2]) =>
            {
                refusal(
                    "this map has another corner or cell size than the maps before it, so their cells do not line up"
                        .into(),
                )
            }
            _ => Ok(()),
        }
    }

    /// Makes it the start of a field, and notes where the grid lies.
    pub(super) fn put(&self, number: usize, field: &Field, label: &mut Label) {
        let known = || self.values.iter().copied().filter(|value| !value.is_nan());
        let [least, most] = known()
            .fold([f32::INFINITY, f32::NEG_INFINITY], |[least, most], value| [least.min(value), most.max(value)]);
        // An array of 0 and 1 that was saved as it is looks black. Only where grey levels are meant as such can it be one.
        let is_mask = self.least_grey == Some(most) && field.white < 255.0;
        let scale = if is_mask { 1.0 / most } else { self.least_grey.map_or(1.0, |_| field.white) };
        label.fields[number] = Some(Arc::new(
            self.values.iter().map(|value| if value.is_nan() { field.missing } else { value * scale }).collect(),
        ));

        let [lowest, highest] = field.limits;
        let doubt = match self.least_grey {
            Some(_) if !is_mask && most > 0.0 && most * scale < 0.05 => {
                Some(format!("it is nearly black, so {} is at most {}", field.name, most * scale))
            }
            None if least < lowest || most > highest => {
                let expected = if highest.is_finite() {
                    format!("from {lowest} to {highest}")
                } else {
                    format!("at least {lowest}")
                };
                Some(format!(
                    "its values go from {least} to {most}, and the model expects {} to be {expected}",
                    field.name
                ))
            }
            _ => None,
        };
        label
            .notes
            .warnings
            .extend(self.warnings.iter().cloned().chain(doubt).map(|warning| format!("{}: {warning}", self.file)));
        label.georeference = match (label.georeference.take(), &self.georeference) {
            (Some(known), Some(own)) => {
                let gaps = known.gaps.iter().zip(&own.gaps).map(|(&a, &b)| a.max(b)).collect();
                let projection = known.projection.clone().or(own.projection.clone());
                Some(Arc::new(Georeference { gaps, projection, lines: known.lines.clone(), frame: known.frame }))
            }
            (known, own) => known.or(own.clone()),
        };
    }
}

/// Whether these count up from 0 or 1.
fn is_numbering(values: impl Iterator<Item = f32> + Clone) -> bool {
    values.clone().count() > 2
        && [0, 1].into_iter().any(|first| values.clone().zip(first..).all(|(value, number)| value == number as f32))
}

/// Rows of numbers, below any titles, and without the headings and row numbers that pandas and R add.
fn numbers(text: &[u8], options: &ReadOptions, warnings: &mut Vec<String>) -> Result<(Size, Vec<f32>)> {
    table::check_room(text)?;
    let numeric = || table::rows(text).skip_while(|row| !row.bytes.iter().any(u8::is_ascii_digit));
    let is_spaced =
        |row: Line<'_>| row.bytes.windows(3).any(|three| matches!(three, [b'0'..=b'9', b' ', b'0'..=b'9' | b'-']));
    let separator =
        table::separator(numeric()).filter(|&separator| separator != b',' || !numeric().last().is_some_and(is_spaced));
    let words = |row: Line<'_>| table::words(text, row, separator);
    let is_title = |row: &Line<'_>| {
        let is_word = |word: &String| {
            word.contains(char::is_alphabetic) && !(word.starts_with('#') || is_number(word) || has_no_value(word))
        };
        let (prose, values): (Vec<_>, Vec<_>) =
            words(*row).into_iter().filter(|word| !word.is_empty()).partition(is_word);
        prose.len() >= values.len()
    };
    let heading = table::rows(text).take_while(is_title).last().map_or(Vec::new(), words);
    if heading.len() < 6
        && [["x", "y"], ["lon", "lat"]]
            .iter()
            .any(|axes| axes.iter().all(|axis| heading.iter().any(|word| word.eq_ignore_ascii_case(axis))))
    {
        return Err(Error::input("this table has a row for each cell, where a map has one for each row of the grid"));
    }
    warnings.extend(
        table::first_gap(text, table::rows(text).skip_while(is_title))
            .map(|line| format!("line {line} has no value, and does not count as a row")),
    );
    let (rows, mut numerals, mut fields) =
        (|| table::rows(text).skip_while(is_title), Numerals::default(), Vec::<Cow<'_, [u8]>>::new());
    let mut cells = 0;
    for row in rows() {
        options.budget().check(64 * row.bytes.len() as u128 + 8 * cells, || "the map".into())?;
        table::split(row, separator, &mut fields);
        fields.iter().for_each(|field| numerals.observe(&String::from_utf8_lossy(field)));
        cells += fields.len() as u128;
    }
    let (real, mut grid) = (numerals.reader(separator)?, Vec::<Vec<f32>>::new());
    // A row that ends in empty cells has as many separators as the others.
    let padded = |row: Line<'_>| {
        let whole = text[row.start - row.indent..].iter().take_while(|byte| !b"\r\n".contains(byte));
        separator.map_or(0, |separator| whole.filter(|&&byte| byte == separator).count() + 1)
    };
    let width = rows()
        .map(|row| words(row).len())
        .take(20)
        .max()
        .filter(|&width| width > 0)
        .ok_or_else(|| Error::input("the map has no rows of numbers"))?;
    for row in rows() {
        let values = words(row).iter().map(|word| real(word).map(|value| value as f32)).collect::<Result<Vec<_>>>();
        let mut values = values.map_err(|error| error.at(text, row.span()))?;
        if values.len() > width || values.len().max(padded(row)) < width {
            return Err(Error::input(format!("this row has {} cells, and others have {width}", values.len()))
                .at(text, row.span()));
        }
        values.resize(width, f32::NAN);
        grid.push(values);
    }
    if rows().take(20).all(|row| padded(row) > width) {
        warnings.push("its last column is empty, and was left out".into());
    }
    let has_corner = grid[0][0].is_nan()
        && width > 2
        && grid[0][1..].windows(2).all(|pair| pair[1] == pair[0] + 1.0)
        && (width > 3
            || grid[0][1] == 0.0 && grid.iter().skip(1).zip(0..).all(|(row, number)| row[0] == number as f32));
    if grid.len() > 1
        && (has_corner
            || (is_numbering(grid[0].iter().copied()) && grid[1][0] != grid[0][0] + width as f32 && grid[1] != grid[0]))
    {
        grid.remove(0);
        warnings.extend((!has_corner).then(|| "its first row only numbers the columns, so it was left out".into()));
    }
    let is_headed = heading.len() + 1 >= width.max(3);
    if width > 1 && (has_corner || (is_headed && is_numbering(grid.iter().map(|row| row[0])))) {
        grid.iter_mut().for_each(|row| _ = row.remove(0));
        warnings.extend((!has_corner).then(|| "its first column only numbers the rows, so it was left out".into()));
    } else if grid.len() > 4 && is_numbering(grid.iter().map(|row| row[0])) {
        warnings.push("its first column looks like row numbers, but has no heading, so it was kept".into());
    }
    let (size, values) = (Size::new(grid[0].len() as u64, grid.len() as u64)?, grid.concat());
    Ok((size, values))
}
