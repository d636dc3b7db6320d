//! Detecting a table's separator from its first lines, and whether a line that starts with `#` is a comment.

use ashlab_base::text;

use super::numerals::is_number;
use super::row::{self, Row, Separator, Splitter};
use crate::read::nonblank_lines;

/// If several of these split the rows, the first wins: `1,5;2,5` has decimal commas.
const SEPARATORS: [u8; 4] = *b"\t;,|";

pub(super) const COMMENT_MARKERS: [u8; 2] = *b"#%";

const SAMPLED_LINES: usize = 60;
const SAMPLED_BYTES: usize = 1 << 16;

/// The separator that a first line such as `sep=;` declares, and the offset at which that line ends.
pub(super) fn declared(text: &[u8]) -> Option<(Separator, usize)> {
    let end = row::line_end(text, 0);
    let line = text[..end].strip_prefix(b"\"").unwrap_or(&text[..end]);
    let mark = line.strip_prefix(b"sep=")?.first().filter(|mark| SEPARATORS.contains(mark))?;
    Some((Separator::Mark(*mark), end))
}

pub(super) fn separator(text: &str) -> Separator {
    let lines = sampled_lines(text);
    let splits = |rows: &[Row]| 2 * rows.iter().filter(|row| row.len() > 1).count() >= rows.len().max(1);
    let split_by = |mark| (mark, split(&lines, Separator::Mark(mark)));
    let mut candidates = SEPARATORS.into_iter().map(split_by).filter(|(_, rows)| splits(rows));
    let Some((mark, rows)) = candidates.next() else {
        return separator_of_last_rows(&lines).map_or(Separator::Spaces, Separator::Mark);
    };
    // A column of lists such as `a;b` splits the rows, but not the header above them.
    let is_even = |rows: &[Row]| rows.iter().all(|row| row.padded_len() == rows[0].padded_len());
    let better = |(other, others): &(u8, Vec<Row>)| {
        !is_even(&rows) && is_even(others) && (*other != b',' || !has_only_decimal_commas(&lines[1..]))
    };
    match candidates.find(better).map_or(mark, |(other, _)| other) {
        b',' if has_spaced_decimals(&lines, &rows) => Separator::Spaces,
        mark => Separator::Mark(mark),
    }
}

/// The first lines that are not comments, without any comment or dictionary at their ends.
fn sampled_lines(text: &str) -> Vec<&str> {
    let lines = || nonblank_lines(text.as_bytes()).filter(|line| !line.bytes.starts_with(b"```"));
    let is_marked = |line: &text::Line<'_>| COMMENT_MARKERS.contains(&line.bytes[0]) && !row::is_error(line.bytes);
    // All rows may start with a name such as #life.
    let has_others = lines().filter(|line| !is_marked(line)).nth(1).is_some();
    let is_sampled = |line: &text::Line<'_>| !is_marked(line) || (!has_others && starts_like_a_name(line.bytes));
    let cut = |line: text::Line<'_>| {
        let line = &text[line.start - line.indent..line.span().end];
        let line = &line[..line.floor_char_boundary(SAMPLED_BYTES)];
        let dictionary = line.find('{').filter(|&at| row::is_dictionary(&line.as_bytes()[at..]));
        let comment = line.find(" # ").filter(|&at| line[..at].trim().contains([' ', '\t', ',', ';']));
        &line[..dictionary.or(comment).unwrap_or(line.len())]
    };
    let has_content = |line: &&str| !line.bytes().all(|byte| SEPARATORS.contains(&byte) || byte == b' ');
    lines().filter(is_sampled).map(cut).filter(has_content).take(SAMPLED_LINES).collect()
}

/// Splits each line separately, and drops those that fail because a quoted cell spans several lines.
fn split(lines: &[&str], separator: Separator) -> Vec<Row> {
    let mut splitter = Splitter::new(separator);
    let row = |line: &&str| {
        let mut row = Row::default();
        splitter.split(line, 0, &mut row).ok().map(|()| row)
    };
    lines.iter().filter_map(row).collect()
}

/// For a table whose first rows are mostly single names or titles, the separator that its last sampled rows all have.
fn separator_of_last_rows(lines: &[&str]) -> Option<u8> {
    let several: Vec<_> = lines.iter().filter(|line| line.trim().contains([' ', '\t', ',', ';', '"'])).collect();
    let last = &several[several.len().saturating_sub(3)..];
    let has = |mark: &u8| !last.is_empty() && last.iter().all(|line| line.trim().as_bytes().contains(mark));
    let splits =
        |&mark: &u8| last.iter().all(|line| split(&[line], Separator::Mark(mark)).iter().all(|row| row.len() > 1));
    let is_decimal_comma = |mark: u8| mark == b',' && last.iter().all(|line| is_spaced_numbers(line));
    SEPARATORS.into_iter().filter(has).filter(splits).find(|&mark| !is_decimal_comma(mark))
}

fn has_only_decimal_commas(lines: &[&str]) -> bool {
    let is_decimal = |three: &[u8]| three[1] != b',' || (three[0].is_ascii_digit() && three[2].is_ascii_digit());
    lines.iter().all(|line| line.as_bytes().windows(3).all(is_decimal))
}

fn is_spaced_numbers(line: &str) -> bool {
    let words = line.split_ascii_whitespace();
    words.clone().count() > 1
        && words.filter(|word| word.contains(',')).all(|word| is_number(word) && !word.ends_with(','))
}

/// Whether the commas are decimal marks in numbers that have spaces between them, as in `0,5 1,25`.
fn has_spaced_decimals(lines: &[&str], by_commas: &[Row]) -> bool {
    let first = lines.iter().position(|line| is_spaced_numbers(line) && line.contains(',')).unwrap_or(lines.len());
    let has_header = first.checked_sub(1).and_then(|above| by_commas.get(above..=first)).is_some_and(|rows| {
        rows[0].len() == rows[1].len() && rows[0].iter().all(|cell| !cell.starts_with(|c: char| c.is_ascii_digit()))
    });
    let is_data = |line: &&str| line.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let data = lines.iter().position(is_data).map_or(first, |data| data.min(first));
    first < lines.len() && !has_header && lines[data..].iter().all(|line| is_spaced_numbers(line))
}

/// Whether a line that starts with a comment marker could be a row, like `#life,#golly`.
pub(super) fn starts_like_a_name(line: &[u8]) -> bool {
    line.get(1).is_some_and(|&byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

/// Whether a cell of the second column starts with `marker`, which shows that names in this table do.
pub(super) fn marks_names(text: &[u8], separator: Separator, marker: u8) -> bool {
    const MAX_TRIED: usize = 1000;
    if separator == Separator::None {
        return false;
    }
    let delimiter = separator.delimiter();
    let after_delimiter = |at: usize| at.checked_sub(1).filter(|&before| text[before] == delimiter);
    memchr::memchr_iter(marker, text).filter_map(after_delimiter).take(MAX_TRIED).any(|at| {
        let before = &text[memchr::memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1)..at];
        let is_comment =
            before.first().is_none_or(|first| COMMENT_MARKERS.contains(first) && !starts_like_a_name(before));
        let cell = &text[at + 1..];
        !is_comment && !before.contains(&delimiter) && starts_like_a_name(cell) && !row::is_error(cell)
    })
}
