//! Finding the header of a series, and whether its table is long (a row for each time) or wide (a column for each).

use ashlab_base::{Result, folded};

use super::time_columns::{is_date, is_time_heading, kind_of};
use super::time_format::TimeKind;
use crate::table::{Row, Separator, Table, has_no_value, is_number, whole_number};

fn has_value(row: &Row) -> bool {
    row.iter().any(|cell| is_number(cell) || is_date(cell))
}

/// Makes each line one cell if each is one number, such as `0,5` or `1 200`, which a separator would split in two.
pub(super) fn join_single_column(table: &mut Table<'_>) -> Result<()> {
    let whole = |row: &Row| {
        if row.padded_len() > 1 { table.text()[row.span.clone()].trim().to_owned() } else { row.get(0).into() }
    };
    let is_single_value = |row: &Row| is_number(&whole(row)) || has_no_value(&whole(row));
    let (above, data) = table.sample().split_at(table.sample().iter().position(is_single_value).unwrap_or(0));
    if !matches!(table.separator(), Separator::Spaces | Separator::Mark(b',')) || !data.iter().all(is_single_value) {
        return Ok(());
    }
    let width = data.first().map_or(0, Row::len);
    let is_split = width > 1 && above.last().into_iter().chain(data).all(|row| row.len() == width);
    let counts =
        data.windows(2).all(|pair| whole_number(pair[0].get(0)).map(|count| count + 1) == whole_number(pair[1].get(0)));
    let has_columns_above = above.last().is_some_and(|row| row.len() > 1 && has_value(row));
    match above.last() {
        _ if has_columns_above || (is_split && (table.separator() != Separator::Spaces || counts)) => Ok(()),
        Some(header) if header.len() > 1 && is_time_heading(header.get(0)) => Ok(()),
        Some(_) if is_split => {
            let cause = "this row could be two columns, or one number with a space between its thousands";
            Err(table.error(&data[0], cause).help("FILE:separator=space takes it as two, and separator=tab as one"))
        }
        _ => table.set_separator(Separator::None),
    }
}

/// The first of the columns whose headings are times, if this row is such a header.
fn first_time_heading(row: &Row, below: &Row) -> Option<usize> {
    let year = |cell: &str| whole_number(cell).filter(|year| (1000..3000).contains(year));
    let dated = row.iter().rev().take_while(|cell| is_date(cell)).count();
    let years: Vec<_> = row.iter().rev().map_while(year).collect();
    let are_years = years.len() > 2
        && years.len() < row.len()
        && years.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 10 && pair[0] != pair[1]);
    let first = row.len() - if are_years { years.len() } else { dated };
    let has_labels_only = row.iter().take(first).all(|cell| !is_number(cell) && !is_date(cell));
    // With a column of times before them, years are the names of series.
    let is_long = first == 1 && are_years && !matches!(kind_of(row.get(0)), TimeKind::Other | TimeKind::Year);
    let has_values = (first..row.len()).all(|column| !is_date(below.get(column)));
    (row.len() - first >= 2 && has_labels_only && has_values && !is_long).then_some(first)
}

/// Finds the header, below any titles. `names` may be among its headings. Returns a wide table's first column of times.
pub(super) fn find_header(table: &mut Table<'_>, names: &[&str], stated: Option<bool>) -> Result<Option<usize>> {
    let sample = table.sample();
    let top = table.first_full_row();
    let is_full = |row: &Row| row.padded_len() >= sample[top].len().min(2);
    let wide = (top..sample.len().saturating_sub(1).min(top + 3))
        .take_while(|&row| row == top || !has_value(&sample[row - 1]))
        .find_map(|row| Some((row, first_time_heading(&sample[row], &sample[row + 1])?)));
    if let Some((row, first)) = wide {
        table.set_header(row);
        return Ok(Some(first + table.headings().len() - table.sample()[row].padded_len()));
    }
    let names: Vec<_> = names.iter().map(|name| folded(name)).collect();
    let is_header =
        |row: &Row| row.iter().any(|cell| names.contains(&folded(cell)) || is_time_heading(cell)) && is_full(row);
    let is_plain = |row: &Row| is_header(row) && (!has_value(row) || (row.len() > 1 && is_time_heading(row.get(0))));
    // A title may have the same word as the header below it.
    let named = sample.iter().position(is_plain).map(|first| {
        let words = sample[first + 1..].iter().take_while(|row| !has_value(row)).count();
        let is_as_full = |row: &Row| is_plain(row) && row.len() >= sample[first].len();
        (first..=first + words).rfind(|&row| is_as_full(&sample[row])).unwrap_or(first)
    });
    let is_data = |row: &Row| has_value(row) || row.iter().all(has_no_value);
    let data = (top..sample.len()).find(|&row| is_data(&sample[row])).unwrap_or(top + 1);
    if stated.is_none() && may_be_pandas_heading(&sample[top..]) {
        let cause = "this 0 could be a value, or the heading that pandas gives a series with no name";
        return Err(table.error(&sample[top], cause).help("FILE:header=yes or FILE:header=no says which"));
    }
    let is_top = stated == Some(true) || sample[top].iter().eq(["", "0"]);
    let header = named.or(is_top.then_some(top)).or(data.checked_sub(1).filter(|&above| above >= top));
    let has_name = |words: &Vec<String>| data == 0 && words.iter().any(|word| names.contains(&folded(word)));
    match (header.filter(|_| stated != Some(false)), table.commented_header().filter(has_name)) {
        (Some(header), _) if header < sample.len() => table.set_header(header),
        (_, Some(headings)) => table.set_headings(headings),
        (_, None) => table.start_at(data),
    }
    Ok(None)
}

/// Whether a single 0 is above numbers among which a value of zero would have been written 0.0.
fn may_be_pandas_heading(rows: &[Row]) -> bool {
    let Some((first, rest)) = rows.split_first() else { return false };
    let has_floats = rest.len() > 2 && rest.iter().all(|row| row.get(0).contains('.'));
    first.iter().eq(["0"]) && has_floats && rest.iter().any(|row| row.get(0).ends_with(".0"))
}
