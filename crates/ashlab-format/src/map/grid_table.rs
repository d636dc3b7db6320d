//! Reading a table with a row for each row of the grid. Titles, headings and row numbers are detected and skipped.

use ashlab_base::{Budget, Error, Result, with_commas};

use super::MapChoices;
use super::point_table::{NORTH_HEADINGS, is_among};
use super::raster::{Kind, Raster, checked_size};
use crate::Georeference;
use crate::table::{Row, Separator, Table, has_no_value, is_number, parse_any_number};

const INDEX_HEADINGS: [&str; 6] = ["id", "index", "row", "no", "y", "rowname"];

/// With fewer rows or columns, numbers that count up may do so by chance.
const MIN_COUNTING_LENGTH: usize = 5;

/// A spreadsheet's error values, such as `#REF!`, occur in rows of numbers, so they are not words.
fn is_word(cell: &str) -> bool {
    cell.contains(char::is_alphabetic) && !(cell.starts_with('#') || is_number(cell) || has_no_value(cell))
}

/// The number of title and header rows above the numbers.
pub(super) fn title_rows(table: &Table<'_>) -> usize {
    let is_mostly_words = |row: &&Row| {
        2 * row.iter().filter(|cell| is_word(cell)).count() >= row.iter().filter(|cell| !cell.is_empty()).count()
    };
    table.sample().iter().take_while(is_mostly_words).count()
}

/// The first of two or more numbers that are evenly spaced, and the step between them.
fn progression(numbers: impl Iterator<Item = Option<f64>>) -> Option<[f64; 2]> {
    let numbers: Vec<_> = numbers.collect::<Option<_>>().filter(|numbers: &Vec<_>| numbers.len() > 1)?;
    let step = (numbers[numbers.len() - 1] - numbers[0]) / (numbers.len() - 1) as f64;
    let is_even = numbers.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() < 0.02 * step.abs());
    is_even.then_some([numbers[0], step])
}

fn counts(progression: Option<[f64; 2]>) -> bool {
    matches!(progression, Some([0.0 | 1.0, 1.0]))
}

/// Whether a first row of numbers is a header, above these rows.
fn is_header(first: &Row, below: &[Row]) -> Result<bool> {
    let across = |row: &Row, skipped: usize| progression(row.iter().skip(skipped).map(parse_any_number));
    let Some(second) = below.first() else { return Ok(false) };
    if is_word(first.get(0)) && !is_word(second.get(0)) {
        return Ok(across(first, 1).is_some());
    } else if first.get(0).is_empty() {
        let has_labels = below.iter().all(|row| is_word(row.get(0)))
            || progression(below.iter().map(|row| parse_any_number(row.get(0)))).is_some();
        return Ok(across(first, 1).is_some() && (has_labels || (below.len() == 1 && first.len() > 3)));
    }
    // In a ramp, the next row counts up as well.
    let is_ramp = across(second, 0).is_some();
    if !counts(across(first, 0)) || is_ramp || first.len() < 3 {
        Ok(false)
    } else if first.get(0) == "0" || first.is_quoted(0) || first.len() >= MIN_COUNTING_LENGTH {
        Ok(true)
    } else if parse_any_number(second.get(0)) == Some(first.len() as f64 + 1.0) {
        Ok(false)
    } else {
        Err(Error::input("the first row could be values, or the numbers of the columns")
            .help("say whether it is a header, as in FILE:header=yes"))
    }
}

fn find_header(table: &mut Table<'_>, stated: Option<bool>) -> Result<()> {
    let top = title_rows(table);
    let (first, below) =
        table.sample()[top..].split_first().ok_or_else(|| Error::input("the map has no rows of numbers"))?;
    let is_numeric = match stated {
        Some(stated) => stated && top == 0,
        None => is_header(first, below).map_err(|error| table.at(first, error))?,
    };
    if is_numeric {
        table.set_header(top);
    } else if top > 0 {
        table.set_header(top - 1);
        // A title has another number of cells than the rows below it.
        let is_title = table.headings().len() < table.width()
            || table.headings().iter().filter(|heading| !heading.is_empty()).count() < 2
            || table.sampled_data().iter().all(|row| row.padded_len() < table.width());
        if is_title {
            table.start_at(top);
        }
    }
    Ok(())
}

/// Whether the first column holds the rows' labels.
fn has_index(table: &Table<'_>) -> Result<bool> {
    let (data, heading) = (table.sampled_data(), table.headings().first());
    let down = |column: usize| progression(data.iter().map(|row| parse_any_number(row.get(column))));
    let has_labels =
        heading.is_some_and(|corner| is_word(corner) && table.headings()[1..].iter().all(|cell| is_number(cell)));
    if table.width() < 2 {
        Ok(false)
    } else if table.is_index(0) || has_labels || data.iter().all(|row| is_word(row.get(0))) {
        Ok(true)
    } else if !counts(down(0)) {
        Ok(false)
    } else if heading.is_some_and(|heading| is_among(heading, &INDEX_HEADINGS)) {
        Ok(true)
    } else if data.len() < MIN_COUNTING_LENGTH || down(1).is_some() {
        Ok(false)
    } else {
        Err(Error::input("the first column could be values, or the numbers of the rows")
            .help("say whether it only numbers them, as in FILE:index=yes"))
    }
}

/// How many lines of a part of the table's text are rows of empty cells.
fn empty_rows(table: &Table<'_>, part: std::ops::Range<usize>) -> usize {
    let Separator::Mark(mark) = table.separator() else { return 0 };
    let is_empty = |line: &&str| line.contains(mark as char) && line.trim_matches([mark as char, ' ', '"']).is_empty();
    table.text()[part].split(['\n', '\r']).filter(is_empty).count()
}

pub(super) fn read(mut table: Table<'_>, choices: &MapChoices, budget: Budget) -> Result<Raster> {
    find_header(&mut table, choices.header)?;
    let first_column = usize::from(choices.index.map_or_else(|| has_index(&table), Ok)?);
    let is_headed = !table.headings().is_empty();
    let padded =
        if is_headed { table.width() } else { table.sampled_data().iter().map(Row::padded_len).max().unwrap_or(0) };
    let width = padded.saturating_sub(first_column);

    let (numbers, mut rows, mut values) = (table.numbers(&[]), table.rows(), Vec::new());
    let above = table.sample().len().checked_sub(table.sampled_data().len() + 1);
    let mut end = above.map_or(0, |above| table.sample()[above].span.end);
    // `empties` counts the empty rows before each row and before the end. `filled` and `shortest` are the lengths of
    // the longest and the shortest row, without empty cells at the end.
    let (mut empties, mut filled, mut shortest, mut labels) = (Vec::new(), 0, padded, Vec::new());
    let mut has_blanks = false;
    while let Some(row) = rows.next()? {
        if row.len() > padded || row.padded_len() < table.width() {
            let cause = format!("this row has {} cells, and others have {}", row.len(), table.width());
            return Err(table.error(row, cause));
        }
        if empties.len().is_power_of_two() || empties.len() % 64 == 0 {
            checked_size(width as u64, empties.len() as u64 + 1, budget)?;
        }
        empties.push(empty_rows(&table, std::mem::replace(&mut end, row.span.end)..row.span.start));
        labels.extend((first_column > 0).then(|| parse_any_number(row.get(0))));
        (filled, shortest) = (filled.max(row.len()), shortest.min(row.len()));
        has_blanks |= row.iter().any(str::is_empty);
        for column in first_column..padded {
            values.push(numbers.read(row, column)? as f32);
        }
    }
    let height = empties.len();
    empties.push(empty_rows(&table, end..table.text().len()));

    // Spreadsheets leave empty rows and columns as margins and spacers, but pandas also writes missing data that way.
    let is_spaced = height > 1 && empties[1..height].iter().all(|&count| count > 0);
    let (empty_count, spare_columns) = (empties.iter().sum::<usize>(), if is_headed { 0 } else { padded - filled });
    let keeps_empty = match choices.keeps_empty {
        None if (has_blanks || shortest < filled) && ((empty_count > 0 && !is_spaced) || spare_columns > 0) => {
            let cause = "this table has empty rows or columns, which could be margins or cells without data";
            return Err(Error::input(cause).help("write FILE:empty=nodata to keep them, or FILE:empty=skip"));
        }
        stated => stated.unwrap_or(false),
    };
    let (kept_width, kept_height) =
        if keeps_empty { (width, height + empty_count) } else { (width.saturating_sub(spare_columns), height) };
    let size = checked_size(kept_width as u64, kept_height as u64, budget)?;
    if (kept_width, kept_height) != (width, height) {
        let gap = |&count: &usize| std::iter::repeat_n(f32::NAN, if keeps_empty { count * kept_width } else { 0 });
        let rows = values.chunks(width).map(|row| &row[..kept_width]).chain([&[][..]]);
        values = empties.iter().zip(rows).flat_map(|(count, row)| gap(count).chain(row.iter().copied())).collect();
    }

    let mut raster = Raster::new("table", size, values, Kind::Numbers);
    raster.reading.notes = table.reading("", 0, &[]).notes;
    raster.reading.left_out.extend((first_column > 0).then(|| table.column_name(0)));
    raster.reading.notes.extend(is_headed.then(|| "the first row is a header".into()));
    let skipped =
        [(empty_count, "rows"), (spare_columns, "columns")].into_iter().filter(|&(count, _)| count > 0 && !keeps_empty);
    raster.reading.notes.extend(skipped.map(|(count, what)| format!("empty {what} left out: {}", with_commas(count))));
    // xarray and pivot tables put the coordinates of the cells' middles above and beside them.
    if table.headings().first().is_some_and(|corner| is_among(corner, &NORTH_HEADINGS))
        && let Some(across @ [x, dx]) = progression(table.headings()[1..].iter().map(|cell| parse_any_number(cell)))
        && let Some(down @ [y, dy]) = progression(labels.into_iter())
        && !(counts(Some(across)) && counts(Some(down)))
    {
        raster.set_georeference(Georeference::new([x - dx / 2.0, dx, 0.0, y - dy / 2.0, 0.0, dy]))?;
    }
    Ok(raster)
}
