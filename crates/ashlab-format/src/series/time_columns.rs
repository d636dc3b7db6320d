//! Which columns of a table have the times.

use ashlab_base::{Error, Result, folded};

use super::notation::{self, Heading, Notation};
use super::times::IGNORE;
use crate::table::{Decimal, Row, Table, parse_number};

/// Headings of times, folded. Where a table has several with plain numbers, the first wins.
const HEADINGS: [(&str, Heading); 10] = [
    ("generation step timestep tick ticks", Heading::Steps),
    ("time timestamp datetime", Heading::Time),
    ("day days tag jour dia día doy", Heading::Day),
    ("hour hours", Heading::Hour),
    ("week weeks woche kw semaine semana epiweek isoweek mmwrweek yearweek yearweekiso", Heading::Week),
    ("month months monat mois mes yearmonth", Heading::Month),
    ("quarter", Heading::Quarter),
    ("year years jahr année año mmwryear isoyear epiyear", Heading::Year),
    ("date datum fecha period", Heading::Date),
    ("t", Heading::Count),
];

/// Parts of headings that date the file rather than its rows.
const OF_THE_FILE: [&str; 5] = ["asof", "update", "created", "modified", "loaded"];

pub(super) fn kind_of(heading: &str) -> Heading {
    let heading = folded(heading);
    HEADINGS
        .iter()
        .find(|(words, _)| words.split(' ').any(|word| word == heading))
        .map_or(Heading::Other, |&(_, kind)| kind)
}

pub(crate) fn is_time_heading(heading: &str) -> bool {
    kind_of(heading) != Heading::Other
}

/// Whether a cell is a date or a time of day.
pub(crate) fn is_time(cell: &str) -> bool {
    is_date(cell) || Notation::Hours.parse(cell, None).is_some()
}

pub(super) fn is_date(cell: &str) -> bool {
    !notation::candidates(Heading::Other, cell).is_empty()
}

/// The columns that together give a row's time.
pub(super) struct TimeColumns {
    pub columns: Vec<usize>,
    pub kind: Heading,
    /// What goes between their cells.
    joint: &'static str,
}

impl TimeColumns {
    pub(super) fn chosen(table: &Table<'_>, column: usize) -> Self {
        let kind = kind_of(table.headings().get(column).map_or("", String::as_str));
        Self { columns: vec![column], kind: if kind == Heading::Other { Heading::Date } else { kind }, joint: "" }
    }

    /// The model's own steps come first, then dates, then a year with its weeks or months, and then any count of time.
    pub(super) fn find(table: &Table<'_>, values: usize) -> Result<Option<Self>> {
        let (rows, others) = (table.sampled_data(), || (0..table.width()).filter(move |&column| column != values));
        let heading = |column: usize| folded(table.headings().get(column).map_or("", String::as_str));
        let first_cell = |column: usize| {
            rows.iter().map(|row| row.get(column)).find(|cell| cell.contains(|c: char| c.is_ascii_digit()))
        };
        let headed = |kind: Heading| {
            let mut words = HEADINGS.iter().filter(|(_, own)| *own == kind).flat_map(|(words, _)| words.split(' '));
            words.find_map(|word| others().find(|&column| heading(column) == word))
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
            let hours =
                others().filter(|&column| is_time_heading(&heading(column))).find(has_hours).or(headed(Heading::Hour));
            // An hour beside a date that has its own time of day says nothing more.
            let hours = hours.filter(|_| first_cell(date).is_some_and(|cell| !cell.contains(':')));
            Self { columns: [date].into_iter().chain(hours).collect(), joint: " ", ..one(date) }
        });
        let year = headed(Heading::Year).filter(|&year| first_cell(year).is_some_and(|cell| cell.len() == 4));
        let parts = |kinds: &[Heading], kind: Heading, joint| {
            let columns = [year].into_iter().chain(kinds.iter().map(|&part| headed(part))).collect::<Option<_>>()?;
            Some(Self { columns, kind, joint })
        };
        let is_ordered = |&column: &usize| {
            let counts: Vec<_> = rows.iter().filter_map(|row| parse_number(row.get(column), Decimal::Point)).collect();
            counts.is_sorted() || counts.iter().rev().is_sorted()
        };
        let found = headed(Heading::Steps)
            .filter(|column| date.is_none() || heading(*column) == "generation" || is_ordered(column))
            .map(one)
            .or(date)
            .or_else(|| parts(&[Heading::Month, Heading::Day, Heading::Hour], Heading::Date, "/"))
            .or_else(|| parts(&[Heading::Month, Heading::Day], Heading::Date, "/"))
            .or_else(|| parts(&[Heading::Week], Heading::Week, "-"))
            .or_else(|| parts(&[Heading::Month], Heading::Month, "-"))
            .or_else(|| parts(&[Heading::Quarter], Heading::Quarter, "-Q"))
            .or_else(|| {
                parts(&[Heading::Day], Heading::Day, "/")
                    .filter(|_| headed(Heading::Day).and_then(first_cell).is_some_and(|day| day != "0"))
            })
            .or_else(|| HEADINGS.iter().find_map(|&(_, kind)| headed(kind)).map(one));
        // Sorted blocks, one for each place, are no sign of a temperature.
        let is_unordered = |column: usize| !is_ordered(&column) && table.width() == 2;
        match found {
            Some(Self { kind: Heading::Count, ref columns, .. }) if is_unordered(columns[0]) => {
                Err(Error::input("the column `t` is in no order, so it may not hold times").help(IGNORE))
            }
            found => Ok(found),
        }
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
        let hours = |hour: &str| if hour.contains(':') { hour.into() } else { format!("{hour:0>2}:00") };
        *buffer = match self.columns.iter().map(|&column| row.get(column)).collect::<Vec<_>>()[..] {
            [year, month, day, hour] => format!("{year}/{month}/{day} {}", hours(hour)),
            [date, hour] if self.joint == " " => format!("{date} {}", hours(hour)),
            ref parts => parts.join(self.joint).replace("QQ", "Q"),
        };
        buffer
    }
}
