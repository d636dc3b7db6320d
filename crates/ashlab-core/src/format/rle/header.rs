//! The lines before RLE data: comments, `#CXRLE`, and `x = 3, y = 3, rule = B3/S23`.

use std::ops::Range;

use super::body::MAX_EXTENT;
use crate::error::{Error, Result, quoted};
use crate::format::ReadOptions;
use crate::format::placement::Stated;
use crate::format::text::{self, Line};
use crate::grid::{Grid, MAX_COORDINATE};
use crate::number::parse_count;
use crate::pattern::Label;
use crate::rule::{Rule, split_suffix};

pub(super) struct Header {
    pub(super) label: Label,
    pub(super) stated: Stated,
    /// The header line or, without one, the first line of data.
    pub(super) span: Range<usize>,
    pub(super) body_start: usize,
}

pub(in crate::format) fn is_header(line: Line<'_>) -> bool {
    ["x", "y", "rule"].iter().any(|key| value_of(line, key).is_some())
}

/// What follows `key =` at the start of `line`.
fn value_of<'a>(line: Line<'a>, key: &str) -> Option<Line<'a>> {
    line.after(key)?.after("=")
}

/// `line` cut before byte `at`, with the white space there dropped.
fn split(line: Line<'_>, at: usize) -> (Line<'_>, Line<'_>) {
    let rest = line.bytes[at..].trim_ascii_start();
    let head = Line { bytes: line.bytes[..at].trim_ascii_end(), ..line };
    (head, Line { bytes: rest, start: line.span().end - rest.len(), ..line })
}

fn split_where(line: Line<'_>, ends: impl Fn(&u8) -> bool) -> (Line<'_>, Line<'_>) {
    split(line, line.bytes.iter().position(ends).unwrap_or(line.bytes.len()))
}

/// The words of a comment line, without its marker.
pub(super) fn comment(line: Line<'_>) -> String {
    let marked =
        |marker| line.after(marker).filter(|_| line.bytes.get(2).is_none_or(|byte| !byte.is_ascii_lowercase()));
    text::words(marked("#C").or(marked("#D")).or(line.after("#")).unwrap_or(line).bytes)
}

pub(super) fn read(text: &[u8], options: &ReadOptions) -> Result<Header> {
    let mut reader = Reader { text, label: Label::default(), stated: Stated::default(), rule: None };
    let (mut span, mut body_start) = (None, text.len());
    for line in text::lines(text, 0).filter(|line| !line.bytes.is_empty()) {
        let data = if line.bytes.starts_with(b"#") {
            reader.hash_line(line)?;
            continue;
        } else if is_header(line) {
            reader.fields(line)?
        } else {
            line
        };
        span.get_or_insert(line.span());
        if !data.bytes.is_empty() {
            body_start = data.start;
            break;
        }
    }
    let Reader { mut label, stated, rule, .. } = reader;
    let spelling = rule.map(|line| text::words(line.bytes)).filter(|spelling| !spelling.is_empty());
    let place = |error: Error| error.at(text, rule.map_or(0..0, Line::span));
    (label.rule, label.grid) = rule_and_grid(spelling.as_deref(), options).map_err(place)?;
    Ok(Header { label, stated, span: span.unwrap_or_default(), body_start })
}

/// Only the parts of the file's rule that `options` do not replace have to make sense.
fn rule_and_grid(spelling: Option<&str>, options: &ReadOptions) -> Result<(Rule, Grid)> {
    let (name, suffix) = spelling.map_or(("Life", None), split_suffix);
    let rule = options.rule.clone().map_or_else(|| name.parse(), Ok).map_err(|error| {
        match options.rule_folders.iter().map(|folder| folder.join(format!("{name}.rule"))).find(|file| file.is_file())
        {
            Some(file) => Error::unsupported(format!(
                "the rule {} is defined in {}, and ashlab cannot run rule files yet",
                quoted(name),
                file.display()
            )),
            None => error,
        }
    })?;
    let grid = match (options.grid, suffix) {
        (None, Some(suffix)) => Grid::from_suffix(suffix)?,
        (grid, _) => grid.unwrap_or_default(),
    };
    Ok((rule, grid))
}

struct Reader<'a> {
    text: &'a [u8],
    label: Label,
    stated: Stated,
    rule: Option<Line<'a>>,
}

impl<'a> Reader<'a> {
    fn hash_line(&mut self, line: Line<'a>) -> Result<()> {
        let notes = &mut self.label.notes;
        if let Some(fields) = line.after("#CXRLE") {
            return self.extension(fields);
        } else if let Some(name) = line.after("#N ").filter(|_| notes.name.is_none()) {
            notes.name = Some(text::words(name.bytes));
        } else if let Some(author) = line.after("#O ").filter(|_| notes.author.is_none()) {
            notes.author = Some(text::words(author.bytes));
        } else if let Some(rest) = line.after("#R ") {
            // A capital R is an old position line, unless a rule follows it.
            if line.bytes[1] == b'r' || rest.bytes.contains(&b'/') {
                self.rule = Some(rest);
            }
        } else if line.after("#P ").is_none() {
            notes.comments.push(comment(line));
        }
        Ok(())
    }

    /// `Pos=x,y Gen=n`, either of which may be absent.
    fn extension(&mut self, mut rest: Line<'a>) -> Result<()> {
        while !rest.bytes.is_empty() {
            if let Some(value) = value_of(rest, "Pos") {
                let (x, after) = split_where(value, |byte| *byte == b',');
                let (y, after) = split_where(after.after(",").unwrap_or(after), u8::is_ascii_whitespace);
                self.stated.position = Some([self.coordinate(x)?, self.coordinate(y)?]);
                rest = after;
            } else if let Some(value) = value_of(rest, "Gen") {
                let (generation, after) = split_where(value, u8::is_ascii_whitespace);
                let parsed = parse_count(&text::words(generation.bytes));
                self.label.generation = parsed.map_err(|error| error.at(self.text, generation.span()))?;
                rest = after;
            } else {
                let error = Error::input("#CXRLE takes only Pos=x,y and Gen=n");
                return Err(error.at(self.text, rest.span()));
            }
        }
        Ok(())
    }

    fn coordinate(&self, field: Line<'_>) -> Result<i64> {
        let spelling = text::words(field.bytes);
        let digits = spelling.strip_prefix(['-', '+']).unwrap_or(&spelling);
        let error = match spelling.parse::<i64>() {
            Ok(coordinate) if coordinate.unsigned_abs() <= MAX_COORDINATE as u64 => return Ok(coordinate),
            _ if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                Error::limit("the position is too far out: the limit is 2^60 cells from the origin")
            }
            _ => Error::input("the position must be two whole numbers, as in Pos=-10,20"),
        };
        Err(error.at(self.text, field.span()))
    }

    /// Reads the header's fields, and returns any data that follow them on the same line.
    fn fields(&mut self, mut rest: Line<'a>) -> Result<Line<'a>> {
        loop {
            let sides = [value_of(rest, "x"), value_of(rest, "y")];
            if let Some((axis, value)) = sides.into_iter().enumerate().find_map(|(axis, value)| Some((axis, value?))) {
                let (number, after) = split_where(value, |byte| *byte == b',' || byte.is_ascii_whitespace());
                self.stated.size[axis] = self.side(number)?;
                rest = after;
            } else if let Some(value) = value_of(rest, "rule") {
                let (rule, after) = split(value, rule_length(value.bytes));
                self.rule = Some(rule);
                rest = after;
            } else {
                return Ok(rest);
            }
            rest = rest.after(",").unwrap_or(rest);
        }
    }

    fn side(&self, field: Line<'_>) -> Result<i64> {
        let spelling = text::words(field.bytes);
        let error = match spelling.parse::<u64>() {
            Ok(side) if side <= MAX_EXTENT => return Ok(side as i64),
            _ if !spelling.is_empty() && spelling.bytes().all(|byte| byte.is_ascii_digit()) => {
                Error::limit("the size is too large: a side may be 2^60 cells at most")
            }
            _ => Error::input(format!("the size {} is not a whole number of zero or more", quoted(&spelling))),
        };
        Err(error.at(self.text, field.span()))
    }
}

/// A rule may hold commas and spaces, so it runs to the end of the line or to the first word that has a `$` or `!`.
fn rule_length(value: &[u8]) -> usize {
    let data = value.iter().position(|byte| b"$!".contains(byte));
    let word = data.and_then(|data| value[..data].iter().rposition(u8::is_ascii_whitespace));
    let rule = value[..word.unwrap_or(value.len())].trim_ascii_end();
    rule.strip_suffix(b",").unwrap_or(rule).len()
}
