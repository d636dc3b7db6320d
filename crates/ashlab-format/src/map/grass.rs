//! GRASS's ASCII grids: a header of the four bounds and the size, and then the values in reading order.

use ashlab_base::text::Line;
use ashlab_base::{Budget, Error, Result, bail};

use super::ascii_grid_values;
use super::raster::{Kind, Raster, checked_size};
use crate::{Georeference, nonblank_lines};

const KEYS: [&str; 9] = ["north", "south", "east", "west", "rows", "cols", "null", "type", "multiplier"];

fn entry(line: Line<'_>) -> Option<(usize, &str)> {
    let (name, value) = line.bytes.split_at(line.bytes.iter().take(16).position(|&byte| byte == b':')?);
    let key = KEYS.iter().position(|key| key.as_bytes().eq_ignore_ascii_case(name.trim_ascii()))?;
    Some((key, str::from_utf8(&value[1..]).ok()?.trim()))
}

pub(super) fn is_grid(text: &[u8]) -> bool {
    nonblank_lines(text).take(2).filter_map(entry).count() == 2
}

/// A number, or degrees such as `45:30:10.5N`.
fn coordinate(text: &str) -> Option<f64> {
    let text = text.replace(',', ".").to_ascii_uppercase();
    let Some(degrees) = text.strip_suffix(['N', 'E', 'S', 'W']) else { return text.parse().ok() };
    let parts = degrees.splitn(3, ':').zip([1.0, 60.0, 3600.0]);
    let sum: f64 = parts.map(|(part, share)| Some(part.parse::<f64>().ok()? / share)).sum::<Option<_>>()?;
    Some(if text.ends_with(['S', 'W']) { -sum } else { sum })
}

pub(super) fn read(text: &[u8], budget: Budget) -> Result<Raster> {
    let mut header = [None; KEYS.len()];
    for (line, (key, value)) in nonblank_lines(text).map_while(|line| Some((line, entry(line)?))) {
        if header[key].replace(value).is_some() {
            return Err(Error::input(format!("the header has {} twice", KEYS[key])).at(text, line.span()));
        }
    }
    let [north, south, east, west, rows, columns, null, _, multiplier] = header;
    let lacks = |key: &str| Error::input(format!("the header of this GRASS grid lacks a valid {key}"));
    let whole = |text: Option<&str>, key| text.and_then(|text| text.parse().ok()).ok_or_else(|| lacks(key));
    let size = checked_size(whole(columns, "cols")?, whole(rows, "rows")?, budget)?;
    let bound = |text: Option<&str>, key| text.and_then(coordinate).ok_or_else(|| lacks(key));
    let (top, left) = (bound(north, "north")?, bound(west, "west")?);
    let (height, width) = (top - bound(south, "south")?, bound(east, "east")? - left);
    // A region in degrees may cross the 180th meridian.
    let width = if width <= 0.0 && east.is_some_and(|east| east.ends_with(['E', 'W'])) { width + 360.0 } else { width };
    if width <= 0.0 || height <= 0.0 {
        bail!("the bounds of this GRASS grid must have north above south, and east above west");
    }
    let multiplier = multiplier.map_or(Some(1.0), ascii_grid_values::number).ok_or_else(|| lacks("multiplier"))?;
    let no_data = null.and_then(ascii_grid_values::number);
    let value = |word: &str| match ascii_grid_values::number(word) {
        number if word == "*" || Some(word) == null || (number.is_some() && number == no_data) => Some(f32::NAN),
        number => number.map(|number| number * multiplier),
    };
    let values =
        ascii_grid_values::values(text, nonblank_lines(text).skip_while(|&line| entry(line).is_some()), size, value)?;
    let mut raster = Raster::new("GRASS grid", size, values, Kind::Layer);
    let transform = [left, width / size.width() as f64, 0.0, top, 0.0, -height / size.height() as f64];
    raster.set_georeference(Georeference::new(transform)).map(|()| raster)
}
