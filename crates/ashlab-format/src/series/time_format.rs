//! The formats of dates and times, and finding those that a cell could be in.

use jiff::civil::{Date, ISOWeekDate, Time as TimeOfDay, Weekday};
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::table::{Decimal, parse_any_number, parse_number, whole_number};
use crate::time_axis::{DAY, date_of, seconds};

/// A plain number, or else the seconds since 1970 in local time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Time {
    pub(super) value: f64,
    /// The seconds by which local time is ahead of UTC.
    pub(super) offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DateOrder {
    Ymd,
    Dmy,
    Mdy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TimeFormat {
    /// A number, perhaps after a word, as in `Day 3`.
    Count,
    /// The name of a month or of a day of the week, with no year.
    Name,
    /// A time of day, with no date.
    Hours,
    Iso,
    /// A pattern for `strptime`, with a space for each separator, and then perhaps a time of day.
    Days(&'static str, DateOrder),
    /// The same for a month.
    Months(&'static str),
    Quarters,
    /// A year and a week. Weeks start on Monday in ISO 8601, and on Sunday in the CDC's MMWR calendar.
    Weeks(Weekday),
    /// Days as a spreadsheet counts them.
    Serial,
    /// Seconds or milliseconds since 1970.
    Unix,
}

const DATES: [TimeFormat; 14] = [
    TimeFormat::Days("%Y %m %d", DateOrder::Ymd),
    TimeFormat::Days("%d %m %Y", DateOrder::Dmy),
    TimeFormat::Days("%m %d %Y", DateOrder::Mdy),
    TimeFormat::Days("%d %m %y", DateOrder::Dmy),
    TimeFormat::Days("%m %d %y", DateOrder::Mdy),
    TimeFormat::Days("%y %m %d", DateOrder::Ymd),
    TimeFormat::Days("%d %b %Y", DateOrder::Dmy),
    TimeFormat::Days("%d %b %y", DateOrder::Dmy),
    TimeFormat::Days("%b %d %Y", DateOrder::Mdy),
    TimeFormat::Days("%b %d %y", DateOrder::Mdy),
    TimeFormat::Days("%Y %b %d", DateOrder::Ymd),
    TimeFormat::Days("%d%b%Y", DateOrder::Dmy),
    TimeFormat::Days("%d%b%y", DateOrder::Dmy),
    TimeFormat::Quarters,
];
const MONTHS: [&str; 7] = ["%Y %m", "%m %Y", "%b %Y", "%Y %b", "%Y%m", "%YM%m", "%b %y"];

#[rustfmt::skip]
const MONTH_NAMES: [&str; 12] = [
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
];
const DAY_NAMES: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TimeKind {
    /// The model's own steps, so a number is never a date.
    Steps,
    /// Some other count of time.
    Count,
    /// Dates, which may be written as plain numbers.
    Date,
    Time,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
    /// The heading indicates nothing, so a plain number is never a time.
    Other,
}

/// The formats that `first`, a cell below such a heading, could be in.
pub(super) fn candidates(heading: TimeKind, first: &str) -> Vec<TimeFormat> {
    let number = parse_any_number(first);
    let digits = whole_number(first).filter(|_| first >= "18").map_or(0, |_| first.len());
    let weeks = [Weekday::Monday, Weekday::Sunday].map(TimeFormat::Weeks);
    let months = MONTHS.map(TimeFormat::Months);
    let calendar = match (heading, number) {
        (TimeKind::Steps | TimeKind::Count | TimeKind::Other, Some(_)) => Vec::new(),
        (_, Some(_)) if digits == 8 => vec![TimeFormat::Iso],
        (TimeKind::Week, Some(_)) if digits == 6 => weeks.into(),
        (TimeKind::Month, Some(_)) if digits == 6 => months.into(),
        (TimeKind::Date, Some(_)) if digits == 6 => [&months[..], &weeks].concat(),
        (TimeKind::Date, Some(10_000.0..80_000.0)) => vec![TimeFormat::Serial],
        (TimeKind::Date | TimeKind::Time, Some(1e8..)) => vec![TimeFormat::Unix],
        (_, Some(_)) => Vec::new(),
        _ if TimeFormat::Iso.parse(first, None).is_some() => vec![TimeFormat::Iso],
        (TimeKind::Day, _) => [&DATES[..], &[TimeFormat::Days("%Y %j", DateOrder::Ymd)]].concat(),
        (TimeKind::Week, _) => [&DATES[..], &weeks].concat(),
        (TimeKind::Month | TimeKind::Year, _) => [&DATES[..], &months].concat(),
        _ => [&DATES[..], &months, &weeks].concat(),
    };
    let matching = |formats: &[TimeFormat]| -> Vec<_> {
        formats.iter().copied().filter(|format| format.parse(first, None).is_some()).collect()
    };
    let found = matching(&calendar);
    let may_be_undated = found.is_empty() && heading != TimeKind::Other;
    if may_be_undated { matching(&[TimeFormat::Count, TimeFormat::Name, TimeFormat::Hours]) } else { found }
}

fn seconds_of_day(time: TimeOfDay) -> f64 {
    time.duration_since(TimeOfDay::midnight()).as_secs_f64()
}

impl TimeFormat {
    pub(super) fn is_calendar(self) -> bool {
        !matches!(self, Self::Count | Self::Name | Self::Hours)
    }

    /// Parses the time in a cell. Names and times of day are interpreted relative to the time `before` them.
    #[inline(always)]
    pub(super) fn parse(self, text: &str, before: Option<Time>) -> Option<Time> {
        match if self == Self::Count { whole_number(text) } else { None } {
            Some(count) => Some(Time { value: count as i64 as f64, offset: 0 }),
            None => self.parse_any(text, before),
        }
    }

    fn parse_any(self, text: &str, before: Option<Time>) -> Option<Time> {
        let local = |value: f64| Time { value, offset: 0 };
        let number = || parse_number(text, Decimal::Point);
        let of_day = |day: Date| (1000..3000).contains(&day.year()).then(|| seconds(day));
        match self {
            Self::Count => {
                let number = text.trim_start_matches(|c: char| c.is_alphabetic() || c == ' ' || c == '_');
                parse_any_number(number).map(local)
            }
            Self::Name => parse_name(text, before.map(|time| time.value)).map(local),
            Self::Hours => time_of_day(text).filter(|time| before.is_none_or(|before| before.value <= time.value)),
            Self::Iso => {
                let pieces = Pieces::parse(text.strip_suffix(" UTC").unwrap_or(text)).ok()?;
                let value = of_day(pieces.date())? + pieces.time().map_or(0.0, seconds_of_day);
                Some(Time { value, offset: pieces.to_numeric_offset().map_or(0, Offset::seconds) })
            }
            Self::Days(pattern, order) => {
                let (day, time) = match text.find(':') {
                    Some(colon) => text.split_at(text[..colon].rfind([' ', 'T'])?),
                    None => (text, " 0:00"),
                };
                // Dates with dots, such as 08.03.21, never have the month first.
                let is_plausible = order != DateOrder::Mdy || pattern.contains('b') || !day.contains('.');
                let day = parts(pattern, day, before)?.to_date().ok().filter(|_| is_plausible)?;
                time_of_day(&time[1..]).and_then(|time| Some(Time { value: of_day(day)? + time.value, ..time }))
            }
            Self::Months(pattern) => {
                let mut parts = parts(pattern, text, before)?;
                parts.set_day(Some(1)).ok()?;
                let month = parts.to_date().ok()?;
                // Mar 21 and then Mar 22 are days with no year, not months.
                let is_day =
                    |before: Time| date_of(before.value).month() == month.month() && before.value != seconds(month);
                of_day(month).filter(|_| !(pattern.ends_with('y') && before.is_some_and(is_day))).map(local)
            }
            Self::Quarters => {
                let (year, quarter) = year_and_part(text, &["q"]).filter(|_| text.contains(['q', 'Q']))?;
                of_day(Date::new(year, quarter.checked_mul(3)? - 2, 1).ok()?).map(local)
            }
            Self::Weeks(first_day) => {
                let (year, week) = year_and_part(text, &["w", "wk", "kw", "week", "s"])?;
                of_day(week_start(year, week, first_day)?).map(local)
            }
            Self::Serial => number().map(|days| local(((days - 25_569.0) * DAY).round())),
            Self::Unix => number().map(|time| local(if time < 1e11 { time } else { time / 1e3 })),
        }
    }
}

/// Parses a date with a `strptime` pattern. A two-digit year becomes the one nearest to the time `before`.
fn parts(pattern: &str, text: &str, before: Option<Time>) -> Option<strtime::BrokenDownTime> {
    // In a pattern, a space would also match nothing.
    let words =
        Some(normalise_date(text)).filter(|words| words.matches(' ').count() == pattern.matches(' ').count())?;
    let mut parts = strtime::parse(pattern, words).ok()?;
    if let Some((year, before)) = parts.year().zip(before).filter(|_| pattern.contains("%y")) {
        let last = date_of(before.value).year();
        parts.set_year(Some(last + (year - last + 50).rem_euclid(100) - 50)).ok()?;
    }
    Some(parts)
}

/// The words of a date with single spaces between them, with short names for months, and no day of the week.
fn normalise_date(text: &str) -> String {
    let words = text.split(['-', '/', '.', ',', ' ', '_']).filter(|word| !word.is_empty());
    let words = words.filter(|word| name_index(&DAY_NAMES, word).is_none());
    words.map(|word| name_index(&MONTH_NAMES, word).map_or(word, |_| &word[..3])).collect::<Vec<_>>().join(" ")
}

/// The index of the name that a word is, in full or cut to three letters or more.
fn name_index(names: &[&str], word: &str) -> Option<usize> {
    let starts_with_word = |name: &&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    names.iter().position(|name| word.len() >= 3 && starts_with_word(name))
}

/// Names repeat in a cycle, so each must be at most three after the previous one.
fn parse_name(text: &str, before: Option<f64>) -> Option<f64> {
    let found = |names: &[&str]| Some((name_index(names, text.trim_end_matches('.'))? as f64, names.len() as f64));
    let (index, cycle) = found(&MONTH_NAMES).or_else(|| found(&DAY_NAMES))?;
    before.map_or(Some(index), |before| {
        Some((index - before).rem_euclid(cycle)).filter(|&ahead| ahead <= 3.0).map(|ahead| before + ahead)
    })
}

fn time_of_day(text: &str) -> Option<Time> {
    let text = text.trim().trim_end_matches(" UTC").trim_end_matches('Z');
    let patterns = ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S %p", "%H:%M:%S %z", "%H:%M:%S%:z", "%I:%M:%S %p %z"];
    patterns.into_iter().find_map(|pattern| {
        let parts = strtime::parse(pattern, text).ok()?;
        Some(Time { value: seconds_of_day(parts.to_time().ok()?), offset: parts.offset().map_or(0, Offset::seconds) })
    })
}

/// The numbers in `2020-W52`, `202052` or `W52/2020`, which may hold one of these words.
fn year_and_part(text: &str, words: &[&str]) -> Option<(i16, i8)> {
    let letters = text.matches(char::is_alphabetic).collect::<String>().to_lowercase();
    let numbers: Vec<_> = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect();
    let (year, part) = match numbers[..] {
        [both] if both.len() == 6 => both.split_at(4),
        [year, part] | [part, year] if year.len() == 4 && part.len() <= 2 => (year, part),
        _ => return None,
    };
    (letters.is_empty() || words.contains(&&*letters)).then_some((year.parse().ok()?, part.parse().ok()?))
}

/// In both calendars, week 1 is the first that has four days in the year.
fn week_start(year: i16, week: i8, first_day: Weekday) -> Option<Date> {
    if first_day == Weekday::Monday {
        return ISOWeekDate::new(year, week, first_day).ok().map(ISOWeekDate::date);
    }
    let days = |count: i8| jiff::Span::new().days(count);
    let fourth = Date::new(year, 1, 4).ok()?;
    let first = fourth.checked_sub(days(fourth.weekday().since(first_day))).ok()?;
    let start = first.checked_add(jiff::Span::new().weeks(week - 1)).ok()?;
    (start.checked_add(days(3)).ok()?.year() == year).then_some(start)
}
