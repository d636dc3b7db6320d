//! Where the header of a table of series is, and which of its columns have the times.

use super::notation::{self, Heading, Notation};
use crate::error::{Error, Result, folded};
use crate::format::table::{Row, Separator, Table, has_no_value, is_number, whole_number};

/// Headings of times, folded. Where a table has several with plain numbers, the first wins.
const HEADINGS: [(&[&str], Heading); 9] = [
    (&["generation", "step", "timestep", "tick", "ticks"], Heading::Steps),
    (&["time", "timestamp", "datetime", "period"], Heading::Date),
    (&["day", "days", "tag", "jour", "dia", "día"], Heading::Day),
    (&["hour", "hours"], Heading::Hour),
    (
        &[
            "week",
            "weeks",
            "woche",
            "kw",
            "semaine",
            "semana",
            "epiweek",
            "isoweek",
            "mmwrweek",
            "yearweek",
            "yearweekiso",
        ],
        Heading::Week,
    ),
    (&["month", "months", "monat", "mois", "mes", "yearmonth"], Heading::Month),
    (&["quarter"], Heading::Quarter),
    (&["year", "years", "jahr", "année", "año", "mmwryear", "isoyear", "epiyear"], Heading::Year),
    // It may also be a temperature.
    (&["t"], Heading::Count),
];
const DATE_HEADINGS: [&str; 3] = ["date", "datum", "fecha"];

/// Parts of headings that date the file rather than its rows.
const OF_THE_FILE: [&str; 5] = ["asof", "update", "created", "modified", "loaded"];

pub(super) fn kind_of(heading: &str) -> Heading {
    let heading = folded(heading);
    let known = HEADINGS.iter().find(|(words, _)| words.contains(&&*heading)).map(|&(_, kind)| kind);
    known.unwrap_or(if DATE_HEADINGS.contains(&&*heading) { Heading::Date } else { Heading::Other })
}

pub(in crate::format) fn is_time_heading(heading: &str) -> bool {
    kind_of(heading) != Heading::Other
}

pub(in crate::format) fn is_date(cell: &str) -> bool {
    !notation::candidates(Heading::Other, cell).is_empty()
}

fn has_value(row: &Row) -> bool {
    row.iter().any(|cell| is_number(cell) || is_date(cell))
}

/// Makes each line one cell if each is one number, such as `0,5` or `1 200`, which a separator would cut in two.
pub(super) fn join_lone_column(table: &mut Table<'_>) -> Result<()> {
    let whole =
        |row: &Row| if row.len() > 1 { table.text()[row.span.clone()].trim().to_owned() } else { row.get(0).into() };
    let is_lone = |row: &Row| is_number(&whole(row)) || has_no_value(&whole(row));
    let (above, data) = table.sample().split_at(table.sample().iter().position(is_lone).unwrap_or(0));
    if !matches!(table.separator(), Separator::Spaces | Separator::Mark(b',')) || !data.iter().all(is_lone) {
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
            let error = Error::input("this row could be two columns, or one number with a space between its thousands");
            Err(table.at(&data[0], error.help("FILE:separator=space takes it as two, and separator=tab as one")))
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
    let is_long =
        first == 1 && kind_of(row.get(0)) != Heading::Other && kind_of(row.get(0)) != Heading::Year && are_years;
    let has_values = (first..row.len()).all(|column| !is_date(below.get(column)));
    (row.len() - first >= 2 && has_labels_only && has_values && !is_long).then_some(first)
}

/// Finds the header, below any titles. `names` may be among its headings. If the table is wide, with a column for each
/// time, it gives the first of those.
pub(super) fn find_header(table: &mut Table<'_>, names: &[&str]) -> Option<usize> {
    let sample = table.sample();
    let width = sample.iter().rev().take(20).map(Row::len).max().unwrap_or(0);
    let is_full = |row: &Row| row.len() + 1 >= width && (row.len() > 1 || width <= 2);
    let top = sample.iter().position(is_full).unwrap_or(0);
    let wide = (top..sample.len().saturating_sub(1).min(top + 3))
        .take_while(|&row| row == top || !has_value(&sample[row - 1]))
        .find_map(|row| Some((row, first_time_heading(&sample[row], &sample[row + 1])?)));
    if let Some((row, first)) = wide {
        table.set_header(row);
        return Some(first + table.headings().len() - table.sample()[row].padded_len());
    }
    let names: Vec<_> = names.iter().map(|name| folded(name)).collect();
    let is_header =
        |row: &Row| row.iter().any(|cell| names.contains(&folded(cell)) || is_time_heading(cell)) && is_full(row);
    let is_plain = |row: &Row| is_header(row) && (!has_value(row) || (row.len() > 1 && is_time_heading(row.get(0))));
    // A title may have the same word as the header below it.
    let named = sample.iter().position(is_plain).map(|first| {
        let words = sample[first + 1..].iter().take_while(|row| !has_value(row)).count();
        (first..=first + words)
            .rfind(|&row| is_plain(&sample[row]) && sample[row].len() >= sample[first].len())
            .unwrap_or(first)
    });
    let is_data = |row: &Row| has_value(row) || row.iter().all(has_no_value);
    let data = (top..sample.len()).find(|&row| is_data(&sample[row])).unwrap_or(top + 1);
    match named
        .or(is_unnamed_series(&sample[top..]).then_some(top))
        .or(data.checked_sub(1).filter(|&above| above >= top))
    {
        Some(header) if header < sample.len() => table.set_header(header),
        _ => match table
            .commented_header()
            .filter(|words| data == 0 && words.iter().any(|word| names.contains(&folded(word))))
        {
            Some(headings) => table.set_headings(headings),
            None => table.start_at(data),
        },
    }
    None
}

/// pandas heads a series that has no name with 0.
fn is_unnamed_series(rows: &[Row]) -> bool {
    let Some((first, rest)) = rows.split_first() else { return false };
    let has_floats =
        rest.iter().all(|row| row.get(0).contains('.')) && rest.iter().any(|row| row.get(0).ends_with(".0"));
    first.iter().eq(["", "0"]) || (first.iter().eq(["0"]) && has_floats && rest.len() > 2)
}

/// The columns that together give a row's time.
pub(super) struct TimeColumns {
    pub(super) columns: Vec<usize>,
    pub(super) kind: Heading,
    /// What goes between their cells.
    joint: &'static str,
}

impl TimeColumns {
    pub(super) fn chosen(table: &Table<'_>, column: usize) -> Self {
        let kind = kind_of(table.headings().get(column).map_or("", String::as_str));
        Self { columns: vec![column], kind: if kind == Heading::Other { Heading::Date } else { kind }, joint: "" }
    }

    /// The model's own steps come first, then dates, then a year with its weeks or months, and then any count of time.
    pub(super) fn find(table: &Table<'_>, values: usize) -> Option<Self> {
        let (rows, others) = (table.sampled_data(), || (0..table.width()).filter(move |&column| column != values));
        let heading = |column: usize| folded(table.headings().get(column).map_or("", String::as_str));
        let first_cell = |column: usize| {
            rows.iter().map(|row| row.get(column)).find(|cell| cell.contains(|c: char| c.is_ascii_digit()))
        };
        let headed = |kind: Heading| {
            let words = HEADINGS.iter().filter(|(_, own)| *own == kind).flat_map(|(words, _)| words.iter());
            let dates = DATE_HEADINGS.iter().filter(|_| kind == Heading::Date);
            words.chain(dates).find_map(|word| others().find(|&column| heading(column) == *word))
        };
        let one = |column: usize| Self::chosen(table, column);
        let dated = |&column: &usize| {
            let kind = match kind_of(&heading(column)) {
                Heading::Other if heading(column).contains("date") => Heading::Date,
                kind => kind,
            };
            first_cell(column)
                .is_some_and(|cell| notation::candidates(kind, cell).iter().any(|notation| notation.is_calendar()))
        };
        let doubt = |&column: &usize| {
            let is_constant = rows.iter().all(|row| row.get(column) == rows[0].get(column));
            (
                OF_THE_FILE.iter().any(|part| heading(column).contains(part)),
                is_constant,
                !is_time_heading(&heading(column)),
            )
        };
        let date = others().filter(dated).min_by_key(doubt).map(|date| {
            let has_hours =
                |&column: &usize| first_cell(column).is_some_and(|cell| Notation::Hours.parse(cell, None).is_some());
            let hours = others().filter(|&column| is_time_heading(&heading(column))).find(has_hours);
            Self { columns: [date].into_iter().chain(hours).collect(), joint: " ", ..one(date) }
        });
        let year = headed(Heading::Year).filter(|&year| first_cell(year).is_some_and(|cell| cell.len() == 4));
        let parts = |kinds: &[Heading], kind: Heading, joint| {
            let columns = [year].into_iter().chain(kinds.iter().map(|&part| headed(part))).collect::<Option<_>>()?;
            Some(Self { columns, kind, joint })
        };
        headed(Heading::Steps)
            .map(one)
            .or(date)
            .or_else(|| parts(&[Heading::Month, Heading::Day, Heading::Hour], Heading::Date, "/"))
            .or_else(|| parts(&[Heading::Month, Heading::Day], Heading::Date, "/"))
            .or_else(|| parts(&[Heading::Week], Heading::Week, "-"))
            .or_else(|| parts(&[Heading::Month], Heading::Month, "-"))
            .or_else(|| parts(&[Heading::Quarter], Heading::Quarter, "-Q"))
            .or_else(|| HEADINGS.iter().find_map(|&(_, kind)| headed(kind)).map(one))
    }

    /// The time of a row as one text. `buffer` holds it if it has several cells.
    #[inline]
    pub(super) fn of<'a>(&self, row: &'a Row, buffer: &'a mut String) -> &'a str {
        if let [column] = self.columns[..] {
            return row.get(column);
        }
        self.joined(row, buffer)
    }

    fn joined<'a>(&self, row: &Row, buffer: &'a mut String) -> &'a str {
        *buffer = match self.columns.iter().map(|&column| row.get(column)).collect::<Vec<_>>()[..] {
            [year, month, day, hour] => {
                format!("{year}/{month}/{day} {hour}{}", if hour.contains(':') { "" } else { ":00" })
            }
            ref parts => parts.join(self.joint).replace("QQ", "Q"),
        };
        buffer
    }
}
