//! ESRI's ASCII grids: a header with the size and the position on Earth, and then the values in reading order.

use std::io::{self, Write};

use ashlab_base::{Budget, Error, Result, text};
use ashlab_grid::Size;

use super::ascii_grid_values::{self, words};
use super::raster::{Kind, Raster, checked_size};
use crate::{Georeference, nonblank_lines};

const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];
const DEFAULT_NO_DATA: f32 = -9999.0;

fn key(line: text::Line<'_>) -> Option<usize> {
    words(line).next().and_then(|word| KEYS.iter().position(|key| key.eq_ignore_ascii_case(word)))
}

pub(super) fn is_grid(text: &[u8]) -> bool {
    nonblank_lines(text).take(2).filter_map(key).count() == 2
}

pub(super) fn read(text: &[u8], budget: Budget) -> Result<Raster> {
    let (mut header, mut lines) = ([None; KEYS.len()], Vec::new());
    for (line, key) in nonblank_lines(text).map_while(|line| Some((line, key(line)?))) {
        let value = words(line).nth(1).filter(|_| words(line).count() == 2).unwrap_or_default().replace(',', ".");
        let is_valid = |number: &f64| header[key].is_none() && (number.is_finite() || KEYS[key] == "nodata_value");
        let error = || Error::input(format!("{} needs one number, once", KEYS[key])).at(text, line.span());
        header[key] = Some(value.parse().ok().filter(is_valid).ok_or_else(error)?);
        lines.extend((2..9).contains(&key).then(|| format!("{} {value}", KEYS[key])));
    }
    let [columns, rows, left, bottom, middle_x, middle_y, side, dx, dy, no_data] = header;
    let lacks = |key: &str| Error::input(format!("the header of this ESRI grid lacks a valid {key}"));
    let whole = |number: Option<f64>, key| number.filter(|number| number.fract() == 0.0).ok_or_else(|| lacks(key));
    let size = checked_size(whole(columns, "ncols")? as u64, whole(rows, "nrows")? as u64, budget)?;
    let (dx, dy) =
        side.or(dx).zip(side.or(dy)).filter(|(dx, dy)| dx.min(*dy) > 0.0).ok_or_else(|| lacks("cellsize"))?;
    let left = left.or(middle_x.map(|x| x - dx / 2.0)).ok_or_else(|| lacks("xllcorner"))?;
    let bottom = bottom.or(middle_y.map(|y| y - dy / 2.0)).ok_or_else(|| lacks("yllcorner"))?;

    let no_data = no_data.map_or(DEFAULT_NO_DATA, |number| number as f32);
    let value =
        |word: &str| ascii_grid_values::number(word).map(|number| if number == no_data { f32::NAN } else { number });
    let values =
        ascii_grid_values::values(text, nonblank_lines(text).skip_while(|&line| key(line).is_some()), size, value)?;
    let mut raster = Raster::new("ESRI grid", size, values, Kind::Layer);
    let transform = [left, dx, 0.0, bottom + dy * size.height() as f64, 0.0, -dy];
    raster.set_georeference(Georeference { lines, ..Georeference::new(transform) }).map(|()| raster)
}

/// `values` has NaN for no data.
pub(super) fn write(size: Size, values: &[f32], geo: Option<&Georeference>, out: &mut dyn Write) -> io::Result<()> {
    let lines = match geo {
        None => "xllcorner 0\nyllcorner 0\ncellsize 1".into(),
        Some(geo) if !geo.lines.is_empty() => geo.lines.join("\n"),
        Some(&Georeference { transform: [left, dx, _, top, _, down], .. }) => {
            let is_square = (dx + down).abs() <= 1e-12 * dx;
            let sides = if is_square { format!("cellsize {dx}") } else { format!("dx {dx}\ndy {}", -down) };
            format!("xllcorner {left}\nyllcorner {}\n{sides}", top + down * size.height() as f64)
        }
    };
    let no_data = if values.contains(&DEFAULT_NO_DATA) { f32::MIN } else { DEFAULT_NO_DATA };
    writeln!(out, "ncols {}\nnrows {}\n{lines}\nNODATA_value {no_data}", size.width(), size.height())?;
    values.iter().zip(1u64..).try_for_each(|(&value, count)| {
        let end = if count.is_multiple_of(size.width()) { '\n' } else { ' ' };
        write!(out, "{}{end}", if value.is_nan() { no_data } else { value })
    })
}
