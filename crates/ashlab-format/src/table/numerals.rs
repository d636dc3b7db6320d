//! Parsing numbers as spreadsheets write them. Whether a comma is a decimal mark is decided once for a whole table.

use std::sync::OnceLock;

use ashlab_base::{Error, Result, quoted};

use super::{Row, Separator, Table};

const NO_VALUE: [&str; 9] = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", ".."];

/// Separators of thousands that are never a decimal mark.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Decimal {
    Point = b'.',
    Comma = b',',
}

pub(crate) fn has_no_value(text: &str) -> bool {
    NO_VALUE.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether it is a number with either decimal mark.
pub(crate) fn is_number(text: &str) -> bool {
    parse_any_number(text).is_some()
}

/// Parses a number with a decimal point or, failing that, with a decimal comma.
#[inline]
pub(crate) fn parse_any_number(text: &str) -> Option<f64> {
    parse_number(text, Decimal::Point).or_else(|| parse_number(text, Decimal::Comma))
}

pub(crate) fn not_a_number(text: &str) -> Error {
    Error::input(format!("{} is not a number", quoted(text)))
}

/// Parses up to 18 plain digits, which is what most cells hold.
#[inline(always)]
pub(crate) fn whole_number(text: &str) -> Option<u64> {
    let digit = |sum: u64, byte: u8| byte.is_ascii_digit().then(|| 10 * sum + u64::from(byte - b'0'));
    if (1..=18).contains(&text.len()) { text.bytes().try_fold(0, digit) } else { None }
}

/// Parses a short number such as `-12.5`, and says whether it has a decimal mark. One division of two exact numbers
/// rounds the same way as the standard parser.
#[inline(always)]
fn short_number(text: &str, decimal: u8) -> Option<(f64, bool)> {
    const POWERS: [f64; 16] = [1., 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let (sign, digits) = text.strip_prefix('-').map_or((1.0, text), |digits| (-1.0, digits));
    let (mut value, mut decimals) = (0i64, None);
    if digits.len() >= POWERS.len() || !digits.as_bytes().last()?.is_ascii_digit() {
        return None;
    }
    for (position, byte) in (1..).zip(digits.bytes()) {
        match byte {
            b'0'..=b'9' => value = 10 * value + i64::from(byte - b'0'),
            _ if byte == decimal && decimals.is_none() => decimals = Some(digits.len() - position),
            _ => return None,
        }
    }
    Some((sign * value as f64 / POWERS[decimals.unwrap_or(0)], decimals.is_some()))
}

/// Whether digits are in groups of three or, as in India, of two before the last three.
fn is_grouped(digits: &str, is_mark: impl Fn(char) -> bool) -> bool {
    let groups: Vec<_> = digits.split(is_mark).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    let has = |group: &str, length: usize| group.len() == length && whole_number(group).is_some();
    (1..=3).any(|length| has(first, length))
        && !first.starts_with('0')
        && has(last, 3)
        && [2, 3].into_iter().any(|length| middle.iter().all(|group| has(group, length)))
}

#[inline]
pub(crate) fn parse_number(text: &str, decimal: Decimal) -> Option<f64> {
    short_number(text, decimal as u8).map(|(number, _)| number).or_else(|| parse_general(text, decimal))
}

fn parse_general(text: &str, decimal: Decimal) -> Option<f64> {
    let [point, other] = if decimal == Decimal::Point { ['.', ','] } else { [',', '.'] };
    let regrouped = || {
        let (sign, digits) = text.strip_prefix(['-', '−']).map_or((1.0, text), |digits| (-1.0, digits));
        let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
        let is_mark = |c: char| c == other || GROUP_MARKS.contains(&c);
        let is_valid = !whole.starts_with(['-', '+']) && (!whole.contains(is_mark) || is_grouped(whole, is_mark));
        let ungrouped = whole.replace(is_mark, "");
        let plain = if fraction.is_empty() { ungrouped } else { format!("{ungrouped}.{fraction}") };
        plain.parse::<f64>().ok().filter(|_| is_valid).map(|number| sign * number)
    };
    let as_written = if decimal == Decimal::Point || !text.contains('.') { text.parse().ok() } else { None };
    let is_numeral = || text.starts_with(|c: char| c.is_ascii_digit() || "-−,".contains(c));
    as_written.or_else(|| is_numeral().then(regrouped)?).filter(|number| (*number as f32).is_finite())
}

/// The decimal mark that a cell must have, if it is a number only with one of them.
fn implied_decimal(text: &str) -> Option<Decimal> {
    match [Decimal::Point, Decimal::Comma].map(|decimal| parse_number(text, decimal).is_some()) {
        [true, false] => Some(Decimal::Point),
        [false, true] => Some(Decimal::Comma),
        _ => None,
    }
}

pub(crate) struct Numbers<'t> {
    table: &'t Table<'t>,
    columns: Vec<usize>,
    /// Detected at the first number that has a mark. It is `None` if the table is ambiguous.
    decimal: OnceLock<Option<Decimal>>,
}

impl Table<'_> {
    /// A parser for the numbers in these columns or, if none is given, in all columns.
    pub(crate) fn numbers(&self, columns: &[usize]) -> Numbers<'_> {
        let mut columns = columns.to_vec();
        columns.sort_unstable();
        Numbers { table: self, columns, decimal: self.decimal.map_or_else(OnceLock::new, |given| Some(given).into()) }
    }
}

impl Numbers<'_> {
    /// The number in a cell, or NaN if it has no value.
    #[inline]
    pub(crate) fn read(&self, row: &Row, column: usize) -> Result<f64> {
        let text = row.get(column);
        self.fast_parser()(text).map_or_else(|| self.read_marked(text).map_err(|error| self.table.at(row, error)), Ok)
    }

    /// A fast parser for the commonest numbers, which uses what is known so far about the decimal mark.
    #[inline(always)]
    pub(crate) fn fast_parser(&self) -> impl Fn(&str) -> Option<f64> + use<> {
        let known = self.decimal.get().copied().flatten();
        move |text| {
            let (number, has_mark) = short_number(text, known.unwrap_or(Decimal::Point) as u8)?;
            (known.is_some() || !has_mark).then_some(number)
        }
    }

    fn read_marked(&self, text: &str) -> Result<f64> {
        let has_mark = text.bytes().any(|byte| matches!(byte, b'.' | b','));
        let decimal = if has_mark { *self.decimal.get_or_init(|| self.find_decimal()) } else { Some(Decimal::Point) };
        let cause = match decimal.and_then(|decimal| parse_number(text, decimal)) {
            Some(number) => return Ok(number),
            None if has_no_value(text) => return Ok(f64::NAN),
            None if !is_number(text) => return Err(not_a_number(text)),
            None => match decimal {
                Some(Decimal::Point) => "has a decimal comma, and other numbers have a point",
                Some(Decimal::Comma) => "has a decimal point, and other numbers have a comma",
                None => "could have a decimal mark, or a separator of thousands",
            },
        };
        let help = "FILE:decimal=point or FILE:decimal=comma says which is the decimal mark";
        Err(Error::input(format!("{} {cause}", quoted(text))).help(help))
    }

    /// Uses the evidence of the selected columns first, then that of the other columns, and then the separator.
    fn find_decimal(&self) -> Option<Decimal> {
        const ROWS_OF_OTHER_COLUMNS: usize = 1000;
        let (mut others, mut has_comma, mut longest_whole) = ([false; 2], false, 0);
        let (mut rows, mut count) = (self.table.rows(), 0);
        while let Ok(Some(row)) = rows.next() {
            for (column, text) in row.iter().enumerate() {
                let is_selected = self.columns.is_empty() || self.columns.binary_search(&column).is_ok();
                if !text.contains(['.', ',']) {
                    let digits = whole_number(text.trim_start_matches('-')).map_or(0, |size| size.max(1).ilog10() + 1);
                    longest_whole = longest_whole.max(if is_selected { digits } else { 0 });
                } else if is_selected || count < ROWS_OF_OTHER_COLUMNS {
                    match implied_decimal(text) {
                        Some(decimal) if is_selected => return Some(decimal),
                        Some(decimal) => others[usize::from(decimal == Decimal::Comma)] = true,
                        None => has_comma |= is_selected && text.contains(','),
                    }
                }
            }
            count += 1;
        }
        let as_written = if has_comma { Decimal::Comma } else { Decimal::Point };
        match (others, self.table.separator) {
            // A column that has 1200 does not group its thousands.
            _ if longest_whole > 3 => Some(as_written),
            ([true, false], _) => Some(Decimal::Point),
            ([_, true], Separator::Mark(b',')) | ([true, true], _) => None,
            ([false, true], _) => Some(Decimal::Comma),
            (_, Separator::Mark(b';')) => (has_comma && longest_whole < 2).then_some(Decimal::Comma),
            (_, Separator::Mark(b',')) => (!has_comma).then_some(as_written),
            _ => (!has_comma && longest_whole < 3).then_some(as_written),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_numbers_are_rounded_as_the_standard_parser_does() {
        for (count, decimals) in (0..20_000u64).zip((0..14).cycle()) {
            let digits = format!("{:014}", count.wrapping_mul(0x9E37_79B9_7F4A_7C15) % 10u64.pow(14));
            let text = format!("-{}.{}", &digits[..decimals], &digits[decimals..]);
            assert_eq!(short_number(&text, b'.'), Some((text.parse().unwrap(), true)));
        }
    }

    #[test]
    fn groups_signs_and_exponents() {
        for (text, with_point, with_comma) in [
            ("1 200", Some(1200.0), Some(1200.0)),
            ("1\u{202f}200,5", None, Some(1200.5)),
            ("1'200.5", Some(1200.5), None),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0,234", None, Some(0.234)),
            ("12,34,567", Some(1_234_567.0), None),
            ("−2,5e3", None, Some(-2500.0)),
            ("1 2", None, None),
            ("--1", None, None),
            ("08.03.2021", None, None),
            ("inf", None, None),
        ] {
            let parsed = [Decimal::Point, Decimal::Comma].map(|decimal| parse_number(text, decimal));
            assert_eq!(parsed, [with_point, with_comma], "{text}");
        }
    }
}
