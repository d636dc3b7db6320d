//! The lines before RLE data: comments, `#CXRLE`, and `x = 3, y = 3, rule = B3/S23`.

use std::ops::Range;

use ashlab_base::text::{self, Line};
use ashlab_base::{Error, MAX_BITS, Result, parse_count, quoted};
use ashlab_grid::World;
use num_bigint::BigInt;

use crate::pattern_formats::comments;
use crate::pattern_formats::run_builder::MAX_EXTENT;
use crate::{DeclaredBounds, Pattern, ReadOptions, nonblank_lines, parse_big_integer};

pub(super) struct Header {
    pub(super) pattern: Pattern,
    pub(super) declared: DeclaredBounds,
    /// The header line or, without one, the first line of data.
    pub(super) span: Range<usize>,
    pub(super) body_start: usize,
}

pub(crate) fn is_header(line: Line<'_>) -> bool {
    ["x", "y", "rule"].iter().any(|key| line.after(key).and_then(|rest| rest.after("=")).is_some())
}

/// What follows `key =`, or `rule:`, at the start of `line`.
fn value_of<'a>(line: Line<'a>, key: &str) -> Option<Line<'a>> {
    let rest = line.after(key)?;
    rest.after("=").or(rest.after(":").filter(|_| key == "rule"))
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

pub(super) fn read(text: &[u8], options: &ReadOptions) -> Result<Header> {
    let mut reader = Reader { text, pattern: Pattern::default(), declared: DeclaredBounds::default(), rule: None };
    let (mut span, mut body_start) = (None, text.len());
    for line in nonblank_lines(text) {
        let data = if line.bytes.starts_with(b"#") {
            reader.hash_line(line)?;
            continue;
        } else if is_header(line) {
            reader.fields(line)?
        } else if reader.rule.is_some_and(|rule| rule.bytes.is_empty()) && line.bytes.contains(&b'/') {
            // An email program has wrapped the header.
            reader.rule = Some(line);
            continue;
        } else {
            line
        };
        span.get_or_insert(line.span());
        if !data.bytes.is_empty() {
            body_start = data.start;
            break;
        }
    }
    let Reader { mut pattern, declared, rule, .. } = reader;
    let rule = rule.or_else(|| comments::stated_rule(&text[..body_start]));
    (pattern.rule, pattern.world.grid) = options.rule_and_grid(text, rule)?;
    Ok(Header { pattern, declared, span: span.unwrap_or_default(), body_start })
}

struct Reader<'a> {
    text: &'a [u8],
    pattern: Pattern,
    declared: DeclaredBounds,
    rule: Option<Line<'a>>,
}

impl<'a> Reader<'a> {
    fn hash_line(&mut self, line: Line<'a>) -> Result<()> {
        if let Some(fields) = line.after("#CXRLE") {
            return read_cxrle(self.text, fields, &mut self.declared, &mut self.pattern.world);
        }
        let is_position = |rest: Line<'_>| rest.bytes.iter().all(|byte| b"-+0123456789 \t".contains(byte));
        match line.after("#R ") {
            Some(rule) if line.bytes[1] == b'r' || (rule.bytes.contains(&b'/') && !rule.bytes.contains(&b' ')) => {
                self.rule = Some(rule)
            }
            rest if rest.or(line.after("#P ")).is_some_and(is_position) => {}
            _ => self.pattern.notes.add_hash_line(line).map_err(|error| error.at(self.text, line.span()))?,
        }
        Ok(())
    }

    /// Reads the header's fields, and returns any data that follow them on the same line.
    fn fields(&mut self, mut rest: Line<'a>) -> Result<Line<'a>> {
        const MAX_FIELDS: usize = 64;
        for _ in 0..MAX_FIELDS {
            let sides = [value_of(rest, "x"), value_of(rest, "y")];
            if let Some((axis, value)) = sides.into_iter().enumerate().find_map(|(axis, value)| Some((axis, value?))) {
                let (number, after) = split_where(value, |byte| *byte == b',' || byte.is_ascii_whitespace());
                self.declared.size[axis] = self.side(number)?;
                rest = after;
            } else if let Some(value) = value_of(rest, "rule").or(value_of(rest, "rules")) {
                let (rule, after) = split_value(value);
                self.rule = Some(rule);
                rest = after;
            } else if let Some(value) = value_of_any(rest) {
                // Golly ignores other keys, such as `h` and `v`.
                rest = split_value(value).1;
            } else {
                return Ok(rest);
            }
            rest = rest.after(",").unwrap_or(rest);
        }
        Err(Error::limit(format!("a header has fewer than {MAX_FIELDS} fields")).at(self.text, rest.span()))
    }

    fn side(&self, field: Line<'_>) -> Result<i64> {
        let digits = text::words(field.bytes);
        let error = match digits.parse::<u64>() {
            Ok(side) if side <= MAX_EXTENT => return Ok(side as i64),
            _ if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                Error::limit("the size is too large: a side may be 2^60 cells at most")
            }
            _ => Error::input(format!("the size {} is not a whole number of zero or more", quoted(&digits))),
        };
        Err(error.at(self.text, field.span()))
    }
}

/// `Pos=x,y Gen=n`, either of which may be absent.
pub(crate) fn read_cxrle(text: &[u8], mut rest: Line<'_>, to: &mut DeclaredBounds, world: &mut World) -> Result<()> {
    while !rest.bytes.is_empty() {
        if let Some(value) = value_of(rest, "Pos") {
            let (x, after) = split_where(value, |byte| *byte == b',');
            let (y, after) = split_where(after.after(",").unwrap_or(after), u8::is_ascii_whitespace);
            to.position = Some([coordinate(text, x)?, coordinate(text, y)?]);
            rest = after;
        } else if let Some(value) = value_of(rest, "Gen") {
            let (generation, after) = split_where(value, u8::is_ascii_whitespace);
            let parsed = parse_count(&text::words(generation.bytes));
            world.generation = parsed.map_err(|error| error.at(text, generation.span()))?;
            rest = after;
        } else if let (field, after) = split_where(rest, u8::is_ascii_whitespace)
            && field.bytes.contains(&b'=')
        {
            // Golly ignores unknown keys.
            rest = after;
        } else {
            return Err(Error::input("#CXRLE takes keys such as Pos=x,y and Gen=n").at(text, rest.span()));
        }
    }
    Ok(())
}

fn coordinate(text: &[u8], field: Line<'_>) -> Result<BigInt> {
    let cause = || format!("the position must be two whole numbers below 2^{MAX_BITS}, as in Pos=-10,20");
    let coordinate = str::from_utf8(field.bytes).ok().and_then(parse_big_integer);
    coordinate.ok_or_else(|| Error::input(cause()).at(text, field.span()))
}

/// What follows `KEY =` at the start of `line`, for any word as the key.
fn value_of_any(line: Line<'_>) -> Option<Line<'_>> {
    let (key, rest) = split_where(line, |byte| !byte.is_ascii_alphabetic() && *byte != b'_');
    rest.after("=").filter(|value| !key.bytes.is_empty() && value.bytes.first().is_some_and(|&byte| byte != b'='))
}

/// A value may hold commas and spaces, so it runs to the line's end, the next key, or the first word with `$` or `!`.
fn split_value(value: Line<'_>) -> (Line<'_>, Line<'_>) {
    let data = value.bytes.iter().position(|byte| b"$!".contains(byte));
    let word = data.and_then(|data| value.bytes[..data].iter().rposition(u8::is_ascii_whitespace));
    let end = word.unwrap_or(value.bytes.len());
    let starts_key = |&at: &usize| {
        b", \t".contains(&value.bytes[at - 1])
            && value.bytes[at].is_ascii_alphabetic()
            && value_of_any(split(value, at).1).is_some()
    };
    let content = value.bytes[..(1..end).find(starts_key).unwrap_or(end)].trim_ascii_end();
    split(value, content.strip_suffix(b",").unwrap_or(content).len())
}
