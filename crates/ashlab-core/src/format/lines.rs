//! The rows of a table of names, as spreadsheets, NetworkX and SNAP write them.

use std::borrow::Cow;

use super::text::{self, Line};
use crate::error::Result;
use crate::memory::check_extra;

/// The first of these that a line has is its separator; and without any, white space is.
const SEPARATORS: [u8; 3] = *b"\t;,";

/// A spreadsheet's errors start like a comment, but stand in a row.
const ERRORS: [&str; 6] = ["#REF!", "#N/A", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!"];

/// Refuses a table whose words could not all be held at once.
pub(super) fn check_room(text: &[u8]) -> Result<()> {
    const ROW_BYTES: usize = 160;
    const WORD_BYTES: usize = 40;
    let ends = |byte: &&u8| SEPARATORS.contains(byte) || **byte == b' ';
    let bytes = 2 * text.len() + ROW_BYTES * rows(text).count() + WORD_BYTES * text.iter().filter(ends).count();
    check_extra(bytes as u128, || "reading this table".into())
}

/// The lines that are not blank, comments or code fences.
pub(super) fn rows(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let starts_with = |line: &Line<'_>, starts: &[&str]| starts.iter().any(|start| line.after(start).is_some());
    let is_row = move |line: &Line<'_>| !starts_with(line, &["#", "%", "sep=", "```"]) || starts_with(line, &ERRORS);
    text::lines(text, 0).filter(is_row).filter(|line| !line.bytes.iter().all(|byte| SEPARATORS.contains(byte)))
}

/// The number of the first line that lies between some rows and is not one, unless all of them are spaced out alike.
pub(super) fn first_gap<'a>(text: &[u8], rows: impl Iterator<Item = Line<'a>>) -> Option<usize> {
    let mut numbered = (1..).zip(text::lines(text, 0));
    let numbers: Vec<usize> =
        rows.filter_map(|row| numbered.find(|(_, line)| line.start == row.start).map(|(number, _)| number)).collect();
    let is_even = numbers.len() > 2 && numbers.windows(3).all(|three| three[0] + three[2] == 2 * three[1]);
    numbers.windows(2).find(|pair| pair[1] > pair[0] + 1 && !is_even).map(|pair| pair[0] + 1)
}

/// The separator of a table that starts with these rows.
pub(super) fn separator<'a>(rows: impl Iterator<Item = Line<'a>>) -> Option<u8> {
    let sample: Vec<_> = rows.take(20).map(|row| without_attributes(row.bytes)).collect();
    let rows_with =
        |separator: &u8| sample.iter().filter(|row| outside_brackets(row).any(|byte| byte == Some(*separator))).count();
    SEPARATORS.into_iter().find(|separator| 2 * rows_with(separator) >= sample.len().max(1))
}

/// NetworkX ends a line with a dictionary, and people with a comment.
fn without_attributes(row: &[u8]) -> &[u8] {
    let comment = row.windows(2).position(|pair| pair == b" #").filter(|_| !row.contains(&b'"'));
    let row = &row[..comment.unwrap_or(row.len())];
    row.iter().position(|&byte| byte == b'{').filter(|_| row.ends_with(b"}")).map_or(row, |start| &row[..start])
}

/// Each byte, unless it is part of a name such as NetworkX's `(0, 1)`.
fn outside_brackets(row: &[u8]) -> impl Iterator<Item = Option<u8>> {
    row.iter().scan(0usize, |depth, &byte| {
        *depth = (*depth + usize::from(byte == b'(')).saturating_sub((byte == b')').into());
        Some((*depth == 0).then_some(byte))
    })
}

/// Puts the fields of `row` in `fields`, without their quotes, or any empty ones at the end.
pub(super) fn split<'a>(row: Line<'a>, separator: Option<u8>, fields: &mut Vec<Cow<'a, [u8]>>) {
    let row = without_attributes(row.bytes);
    fields.clear();
    if row.contains(&b'"') {
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).delimiter(separator.unwrap_or(b' ')).buffer_capacity(256);
        let record = reader.from_reader(row).into_byte_records().flatten().next().unwrap_or_default();
        let unquoted = |field: &[u8]| {
            field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field).to_vec()
        };
        fields.extend(record.iter().map(|field| unquoted(field.trim_ascii()).into()));
    } else {
        let mut outside = outside_brackets(row);
        let is_separator = |_: &u8| {
            outside
                .next()
                .flatten()
                .is_some_and(|byte| separator.map_or(byte.is_ascii_whitespace(), |separator| byte == separator))
        };
        fields.extend(row.split(is_separator).map(|field| field.trim_ascii().into()));
    }
    fields.retain(|field| separator.is_some() || !field.is_empty());
    while fields.pop_if(|field| field.is_empty()).is_some() {}
}

/// The fields of a row of `text` as words, with any empty ones that tabs make at its start.
pub(super) fn words(text: &[u8], row: Line<'_>, separator: Option<u8>) -> Vec<String> {
    let (mut fields, tabs) =
        (Vec::new(), text[..row.start].iter().rev().take_while(|&&byte| byte == b'\t' && separator == Some(byte)));
    split(row, separator, &mut fields);
    tabs.map(|_| String::new()).chain(fields.iter().map(|field| text::words(field))).collect()
}
