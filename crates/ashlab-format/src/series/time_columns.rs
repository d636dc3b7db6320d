//! Finding the columns of a table that hold the times.

use ashlab_base::{Error, Result, folded};

use super::time_format::{self, TimeFormat, TimeKind};
use super::time_parser::TIME_COLUMN_HELP;
use crate::table::{Decimal, Row, Table, parse_number};

/// Headings of times, folded. Where a table has several with plain numbers, the first wins.
const HEADINGS: [(&str, TimeKind); 10] = [
    ("generation step timestep tick ticks", TimeKind::Steps),
    ("time timestamp datetime", TimeKind::Time),
    ("day days tag jour dia día doy", TimeKind::Day),
    ("hour hours", TimeKind::Hour),
    ("week weeks woche kw semaine semana epiweek isoweek mmwrweek yearweek yearweekiso", TimeKind::Week),
    ("month months monat mois mes yearmonth", TimeKind::Month),
    ("quarter", TimeKind::Quarter),
    ("year years jahr année año mmwryear isoyear epiyear", TimeKind::Year),
    ("date datum fecha period", TimeKind::Date),
    ("t", TimeKind::Count),
];

/// Parts of headings that date the file rather than its rows.
const FILE_DATE_WORDS: [&str; 5] = ["asof", "update", "created", "modified", "loaded"];

pub(super) fn kind_of(heading: &str) -> TimeKind {
    let heading = folded(heading);
    let known = HEADINGS.iter().find(|(words, _)| words.split(' ').any(|word| word == heading));
    known.map_or(TimeKind::Other, |&(_, kind)| kind)
}

pub(crate) fn is_time_heading(heading: &str) -> bool {
    kind_of(heading) != TimeKind::Other
}

/// Whether a cell is a date or a time of day.
pub(crate) fn is_time(cell: &str) -> bool {
    is_date(cell) || TimeFormat::Hours.parse(cell, None).is_some()
}

pub(super) fn is_date(cell: &str) -> bool {
    !time_format::candidates(TimeKind::Other, cell).is_empty()
}

/// The columns that together give a row's time.
pub(super) struct TimeColumns {
    pub(super) columns: Vec<usize>,
    pub(super) kind: TimeKind,
    separator: &'static str,
}

impl TimeColumns {
    pub(super) fn chosen(table: &Table<'_>, column: usize) -> Self {
        let kind = kind_of(table.headings().get(column).map_or("", String::as_str));
        Self { columns: vec![column], kind: if kind == TimeKind::Other { TimeKind::Date } else { kind }, separator: "" }
    }

    /// Prefers the model's own steps, then dates, then a year with its weeks or months, and then any count of time.
    pub(super) fn find(table: &Table<'_>, values: usize) -> Result<Option<Self>> {
        let (rows, others) = (table.sampled_data(), || (0..table.width()).filter(move |&column| column != values));
        let heading = |column: usize| folded(table.headings().get(column).map_or("", String::as_str));
        let first_cell = |column: usize| {
            rows.iter().map(|row| row.get(column)).find(|cell| cell.contains(|c: char| c.is_ascii_digit()))
        };
        let column_of = |kind: TimeKind| {
            let mut words = HEADINGS.iter().filter(|(_, known)| *known == kind).flat_map(|(words, _)| words.split(' '));
            words.find_map(|word| others().find(|&column| heading(column) == word))
        };
        let one = |column: usize| Self::chosen(table, column);
        let dated = |&column: &usize| {
            let kind = match kind_of(&heading(column)) {
                TimeKind::Other if heading(column).contains("date") => TimeKind::Date,
                kind => kind,
            };
            first_cell(column)
                .is_some_and(|cell| time_format::candidates(kind, cell).iter().any(|format| format.is_calendar()))
        };
        let rank = |&column: &usize| {
            let is_constant = rows.iter().all(|row| row.get(column) == rows[0].get(column));
            let dates_the_file = FILE_DATE_WORDS.iter().any(|part| heading(column).contains(part));
            (dates_the_file, is_constant, !is_time_heading(&heading(column)))
        };
        let date = others().filter(dated).min_by_key(rank).map(|date| {
            let has_hours =
                |&column: &usize| first_cell(column).is_some_and(|cell| TimeFormat::Hours.parse(cell, None).is_some());
            let mut time_columns = others().filter(|&column| is_time_heading(&heading(column)));
            let hours = time_columns.find(has_hours).or(column_of(TimeKind::Hour));
            // An hour column adds nothing to a date that has its own time of day.
            let hours = hours.filter(|_| first_cell(date).is_some_and(|cell| !cell.contains(':')));
            Self { columns: [date].into_iter().chain(hours).collect(), separator: " ", ..one(date) }
        });
        let year = column_of(TimeKind::Year).filter(|&year| first_cell(year).is_some_and(|cell| cell.len() == 4));
        let parts = |kinds: &[TimeKind], kind: TimeKind, separator| {
            let columns = [year].into_iter().chain(kinds.iter().map(|&part| column_of(part))).collect::<Option<_>>()?;
            Some(Self { columns, kind, separator })
        };
        let is_ordered = |&column: &usize| {
            let counts: Vec<_> = rows.iter().filter_map(|row| parse_number(row.get(column), Decimal::Point)).collect();
            counts.is_sorted() || counts.iter().rev().is_sorted()
        };
        let has_day_of_year = || column_of(TimeKind::Day).and_then(first_cell).is_some_and(|day| day != "0");
        let found = column_of(TimeKind::Steps)
            .filter(|column| date.is_none() || heading(*column) == "generation" || is_ordered(column))
            .map(one)
            .or(date)
            .or_else(|| parts(&[TimeKind::Month, TimeKind::Day, TimeKind::Hour], TimeKind::Date, "/"))
            .or_else(|| parts(&[TimeKind::Month, TimeKind::Day], TimeKind::Date, "/"))
            .or_else(|| parts(&[TimeKind::Week], TimeKind::Week, "-"))
            .or_else(|| parts(&[TimeKind::Month], TimeKind::Month, "-"))
            .or_else(|| parts(&[TimeKind::Quarter], TimeKind::Quarter, "-Q"))
            .or_else(|| parts(&[TimeKind::Day], TimeKind::Day, "/").filter(|_| has_day_of_year()))
            .or_else(|| HEADINGS.iter().find_map(|&(_, kind)| column_of(kind)).map(one));
        // An unordered `t` may be a temperature. In a wider table it may instead be sorted within each place.
        let is_unordered = |column: usize| !is_ordered(&column) && table.width() == 2;
        if found.as_ref().is_some_and(|found| found.kind == TimeKind::Count && is_unordered(found.columns[0])) {
            return Err(Error::input("the column `t` is in no order, so it may not hold times").help(TIME_COLUMN_HELP));
        }
        Ok(found)
    }

    /// The time of a row as one text. `buffer` holds it if it has several cells.
    #[inline]
    pub(super) fn time_text<'a>(&self, row: &'a Row, buffer: &'a mut String) -> &'a str {
        if let [column] = self.columns[..] { row.get(column) } else { self.joined(row, buffer) }
    }

    fn joined<'a>(&self, row: &Row, buffer: &'a mut String) -> &'a str {
        let hours = |hour: &str| if hour.contains(':') { hour.into() } else { format!("{hour:0>2}:00") };
        *buffer = match self.columns.iter().map(|&column| row.get(column)).collect::<Vec<_>>()[..] {
            [year, month, day, hour] => format!("{year}/{month}/{day} {}", hours(hour)),
            [date, hour] if self.separator == " " => format!("{date} {}", hours(hour)),
            ref parts => parts.join(self.separator).replace("QQ", "Q"),
        };
        buffer
    }
}
