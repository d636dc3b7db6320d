//! A grid of states as numbers, from a spreadsheet or an array.

use ashlab_base::text::{self, Line};
use ashlab_base::{Error, Result, ensure, quoted};
use ashlab_grid::CellsBuilder;

use crate::table::{Decimal, Row, Separator, Table, parse_number};
use crate::{DeclaredBounds, Pattern, ReadOptions, check_state};

/// How much of a line is enough to tell that it is numbers.
const SAMPLED_BYTES: usize = 4096;

/// Parses a state in any of the forms in which array libraries and spreadsheets write whole numbers.
fn state(cell: &str) -> Option<usize> {
    if let [digit @ b'0'..=b'9'] = cell.as_bytes() {
        return Some(usize::from(digit - b'0'));
    }
    let number = parse_number(cell, if cell.contains(',') { Decimal::Comma } else { Decimal::Point })?;
    (number.fract() == 0.0 && (0.0..256.0).contains(&number)).then_some(number as usize)
}

/// Whether a line could be the first row of a grid. Two numbers separated by a space are more likely a position.
pub(crate) fn is_start(line: Line<'_>) -> bool {
    let start = String::from_utf8_lossy(&line.bytes[..line.bytes.len().min(SAMPLED_BYTES)]);
    let is_numbers = |table: Table<'_>| {
        let min_length = if matches!(table.separator(), Separator::Mark(b',' | b';')) { 2 } else { 3 };
        let has_states = |row: &Row| row.len() >= min_length && 2 * row.iter().filter_map(state).count() > row.len();
        table.sample().first().is_some_and(has_states)
    };
    line.after("sep=").is_some() || Table::new(start, None).is_ok_and(is_numbers)
}

/// Whether it is the header that pandas writes above its row numbers: an empty cell, and then 0, 1, 2 and so on.
fn is_pandas_header(row: &Row) -> bool {
    row.get(0).is_empty() && row.iter().skip(1).zip(0..).all(|(cell, index)| cell == index.to_string())
}

pub(crate) fn read(mut table: Table<'_>, options: &ReadOptions) -> Result<Pattern> {
    let has_index = matches!(table.sample(), [header, first, ..] if is_pandas_header(header) && first.get(0) == "0");
    table.start_at(has_index.into());
    let (rule, grid) = options.rule_and_grid(table.text().as_bytes(), None)?;
    let mut pattern = Pattern::empty(rule, grid);
    let (mut cells, mut rows) = (CellsBuilder::new(pattern.rule.planes()), table.rows());
    let (mut size, mut last, is_double_spaced) = ([0, 0], 0..0, table.is_double_spaced());
    while let Some(row) = rows.next()? {
        let width = row.len() as i64 - i64::from(has_index);
        if row.follows_gap && !is_double_spaced {
            let (text, error) = (table.text().as_bytes(), Error::input("this row of the grid is empty"));
            let gap = text::lines(text, last.start).nth(1).map_or(last, Line::span);
            return Err(error.help("fill it with 0, or remove it").at(text, gap));
        }
        for (x, cell) in (0..).zip(row.iter().skip(has_index.into())) {
            let invalid = || match cell {
                "" => table.at(row, Error::input("this row has an empty cell").help("fill it with 0")),
                _ => table.error(row, format!("{} is not a cell state", quoted(cell))),
            };
            let state = state(cell).ok_or_else(invalid)?;
            check_state(state, &pattern.rule).map_err(|error| table.at(row, error))?;
            cells.put_run(x, size[1], 1, state as u8);
        }
        if size[1] > 0 && width != size[0] {
            return Err(table.error(row, format!("this row has {width} cells, and those above it have {}", size[0])));
        }
        (size, last) = ([width, size[1] + 1], row.span.clone());
        options.budget().check_pattern(cells.bytes()).map_err(|error| table.at(row, error))?;
    }
    ensure!(size[1] != 0, "no pattern found: the grid has no rows");
    options.fit_model_grid(&mut pattern, size)?;
    let placed = pattern.place(cells.finish(), DeclaredBounds::sized(size), options);
    placed.map_err(|error| error.at(table.text().as_bytes(), last))
}
