//! Reading a table with a row for each cell, such as an XYZ file: the coordinates of the cell's centre, and its value.

use ashlab_base::{Budget, Error, Result, bail, ensure, folded, with_commas};

use super::MapChoices;
use super::grid_table::title_rows;
use super::options_in_map_path::Layout;
use super::raster::{Kind, MAX_CELLS, Raster, checked_size};
use crate::table::{Row, Table, is_number};
use crate::{Georeference, listed};

const EAST_HEADINGS: [&str; 8] = ["x", "lon", "long", "lng", "longitude", "easting", "col", "column"];
pub(super) const NORTH_HEADINGS: [&str; 4] = ["y", "lat", "latitude", "northing"];

/// How far a point may be from the centre of its cell, as a fraction of the cell, since coordinates are rounded.
const TOLERANCE: f64 = 0.1;

/// Three columns with no header and more rows than this are more likely points than a very narrow map.
const MAX_NARROW_ROWS: usize = 12;

/// The memory for a point: its coordinates, its value, and a copy of each coordinate for sorting.
const POINT_BYTES: u128 = 40;

pub(super) fn is_among(heading: &str, headings: &[&str]) -> bool {
    headings.contains(&&*folded(heading))
}

/// The columns of x and y, if these headings name them.
fn axes<'a>(headings: impl Iterator<Item = &'a str> + Clone) -> Option<[usize; 2]> {
    let x = headings.clone().position(|heading| is_among(heading, &EAST_HEADINGS))?;
    let y = headings.clone().position(|heading| is_among(heading, &NORTH_HEADINGS) || is_among(heading, &["row"]))?;
    // A wide map may have a letter for each column.
    (headings.filter(|heading| heading.len() == 1).count() < 8).then_some([x, y])
}

/// Whether a table starts with a header that names x and y, or with rows of three numbers that are not all states.
pub(crate) fn is_point_table(table: &Table<'_>) -> bool {
    let top = title_rows(table);
    let (words, data) = table.sample().split_at(top);
    let has_three_numbers = |row: &Row| row.len() == 3 && row.iter().all(is_number);
    let has_states =
        |row: &Row| row.iter().all(|cell| cell.parse::<f64>().is_ok_and(|number| number == f64::from(number as u8)));
    !data.is_empty()
        && (words.iter().any(|row| axes(row.iter()).is_some())
            || (data.len() >= 6 && data.iter().all(has_three_numbers) && !data.iter().all(has_states)))
}

/// The evenly spaced coordinates that the points have along an axis.
struct Axis {
    min: f64,
    /// 0 if there is only one.
    step: f64,
    count: u64,
}

impl Axis {
    fn of(coordinates: impl Iterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<_> = coordinates.collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let (min, span) = (*sorted.first()?, sorted.last()? - sorted.first()?);
        sorted.dedup_by(|next, last| *next - *last <= 1e-8 * span);
        let gaps = || sorted.windows(2).map(|pair| pair[1] - pair[0]);
        let narrowest = gaps().fold(f64::INFINITY, f64::min);
        let steps: f64 = gaps().map(|gap| (gap / narrowest).round()).sum();
        let step = if steps > 0.0 { span / steps } else { 0.0 };
        let axis = Self { min, step, count: (steps as u64).saturating_add(1) };
        let is_near = |&value: &f64| (value - min - step * axis.cell(value) as f64).abs() <= TOLERANCE * step;
        // Any whole numbers lie on some grid, but scattered ones leave most of its rows or columns empty.
        (span.is_finite() && 2 * sorted.len() as u64 >= axis.count && sorted.iter().all(is_near)).then_some(axis)
    }

    fn cell(&self, coordinate: f64) -> usize {
        if self.step > 0.0 { ((coordinate - self.min) / self.step).round() as usize } else { 0 }
    }
}

/// The column of the values: the one that is chosen, preferred or called `z` or `value`, or the only one there is.
fn value_column(table: &Table<'_>, axes: [usize; 2], choices: &MapChoices) -> Result<usize> {
    if let Some(chosen) = &choices.column {
        return table.chosen_column(chosen);
    }
    let others: Vec<_> = (0..table.width()).filter(|at| !axes.contains(at) && !table.is_index(*at)).collect();
    let preferred = choices.preferred_column.as_deref();
    let named = preferred.into_iter().chain(["z", "value"]).find_map(|name| table.column(name).transpose());
    match (named.transpose()?, &others[..]) {
        (Some(column), _) | (None, &[column]) => Ok(column),
        (None, []) => bail!("this table has coordinates, but no column of values"),
        _ => {
            let cause = format!("the values could be those of {}", listed(&table.column_names(others)));
            Err(Error::input(cause).help("pick one, as in FILE:column=NAME"))
        }
    }
}

/// `None` if the table does not hold points.
pub(super) fn read(table: &mut Table<'_>, choices: &MapChoices, budget: Budget) -> Result<Option<Raster>> {
    let top = title_rows(table);
    let header = table.sample().iter().take(top + 1).position(|row| axes(row.iter()).is_some());
    let comment = table.commented_header().filter(|words| axes(words.iter().map(String::as_str)).is_some());
    match (header, comment) {
        _ if choices.layout == Some(Layout::Rows) => return Ok(None),
        (Some(header), _) => table.set_header(header),
        (None, Some(words)) => table.set_headings(words),
        _ => table.start_at(top),
    }
    let named = axes(table.headings().iter().map(String::as_str));
    let is_certain = named.is_some() || choices.layout.is_some() || choices.column.is_some();
    let data = table.sampled_data();
    if !is_certain && (data.len() < 6 || data.iter().map(Row::padded_len).max() != Some(3)) {
        table.start_at(0);
        return Ok(None);
    }
    let [x, y] = named.unwrap_or([0, 1]);
    match value_column(table, [x, y], choices).and_then(|value| rasterise(table, [x, y, value], budget)) {
        Ok(raster) if is_certain => Ok(Some(raster)),
        Ok(raster) if raster.size.width().min(raster.size.height()) > 1 && is_filled(&raster) => Ok(Some(raster)),
        Err(error) if is_certain => Err(error),
        _ if table.sampled_data().len() <= MAX_NARROW_ROWS => {
            table.start_at(0);
            Ok(None)
        }
        outcome => {
            let ambiguous = Error::input("this table could be a map that is three cells wide, or points along a line");
            let help = "FILE:layout=points takes three columns for x, y and a value, \
                        and FILE:layout=rows for a narrow map";
            Err(outcome.err().unwrap_or(ambiguous).help(help))
        }
    }
}

/// Whether a small grid has all its points. A large one may leave out those without data.
fn is_filled(raster: &Raster) -> bool {
    raster.reading.rows as usize > MAX_NARROW_ROWS || raster.reading.rows as usize == raster.values.len()
}

/// `columns` are those of x, y and the value.
fn rasterise(table: &Table<'_>, columns: [usize; 3], budget: Budget) -> Result<Raster> {
    let (numbers, mut rows, mut points) = (table.numbers(&columns), table.rows(), Vec::new());
    while let Some(row) = rows.next()? {
        let [x, y, value] = columns.map(|column| numbers.read(row, column));
        let (position, value) = ([x?, y?], value? as f32);
        if position.iter().any(|coordinate| coordinate.is_nan()) {
            return Err(table.error(row, "this point lacks a coordinate"));
        } else if points.len() as u64 == MAX_CELLS {
            return Err(Error::limit(format!("the map is too large: the limit is {} points", with_commas(MAX_CELLS))));
        } else if points.len().is_power_of_two() {
            budget.check(2 * POINT_BYTES * points.len() as u128, || "the map".into())?;
        }
        points.push((position, value));
    }
    ensure!(!points.is_empty(), "the map has no rows of numbers");
    let axis = |axis: usize| Axis::of(points.iter().map(|(position, _)| position[axis]));
    let irregular = Error::input("the points of this table lie on no regular grid");
    let (across, up) = axis(0).zip(axis(1)).ok_or_else(|| irregular.help("make a raster of them in a GIS"))?;
    let size = checked_size(across.count, up.count, budget)?;
    let cells = (size.width() * size.height()) as usize;
    let (mut values, mut is_given) = (vec![f32::NAN; cells], vec![false; cells]);
    for &([x, y], value) in &points {
        let cell = up.cell(y) * size.width() as usize + across.cell(x);
        if std::mem::replace(&mut is_given[cell], true) {
            return Err(Error::input(format!("this table has the point {x}, {y} twice"))
                .help("a map has one value for each cell"));
        }
        values[cell] = value;
    }
    let reading = table.reading("XYZ", points.len(), &columns);
    let mut raster = Raster { reading, ..Raster::new("", size, values, Kind::Layer) };
    // Rows are counted from the top, and so is y in ashlab's own tables of cells.
    let is_cell_table = table.headings().get(..3).is_some_and(|first| first == ["x", "y", "state"]);
    if is_cell_table || is_among(&table.column_name(columns[1]), &["row"]) {
        raster.kind = Kind::Numbers;
    } else {
        let side = |axis: &Axis| [axis.step, across.step, up.step].into_iter().find(|&step| step > 0.0).unwrap_or(1.0);
        let (dx, dy) = (side(&across), side(&up));
        raster.set_georeference(Georeference::new([across.min - dx / 2.0, dx, 0.0, up.min - dy / 2.0, 0.0, dy]))?;
    }
    Ok(raster)
}
