//! Life 1.05 (blocks of `.` and `*`, each at a `#P` position) and Life 1.06 (an `x y` pair for each live cell).
//! Files often claim to be one and are the other, so one reader takes both kinds of line.

use ashlab_base::text::{self, Line};
use ashlab_base::{Error, Result};
use ashlab_grid::{CellStates, CellsBuilder, MAX_COORDINATE};

use super::comments;
use crate::{Pattern, ReadOptions, nonblank_lines};

pub(crate) fn is_data(line: Line<'_>) -> bool {
    line.bytes.iter().all(|byte| b".*".contains(byte)) || pair(line).is_some()
}

fn pair(line: Line<'_>) -> Option<[i64; 2]> {
    let fields = str::from_utf8(line.bytes).ok()?.split([' ', '\t', ',']).filter(|field| !field.is_empty());
    let number = |field: &str| field.parse::<i64>().ok().filter(|n| n.unsigned_abs() <= MAX_COORDINATE.unsigned_abs());
    fields.take(3).map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let (mut pattern, mut rule_line, mut last) = (Pattern::default(), comments::stated_rule(text), 0..0);
    // The (y, x) of each live cell, and where the next row of a block starts.
    let (mut live, mut next_row) = (Vec::<(i64, i64)>::new(), [0, 0]);
    for line in nonblank_lines(text) {
        let locate = |error: Error| error.at(text, line.span());
        let bad_position = || locate(Error::input("a position is two whole numbers, within 2^60 of the origin"));
        let position = |fields: Line<'_>| pair(fields).ok_or_else(bad_position);
        if let Some(fields) = line.after_marker("#P") {
            next_row = if fields.bytes.is_empty() { [0, 0] } else { position(fields)? };
        } else if let Some(rule) = line.after_marker("#R") {
            rule_line = Some(rule);
        } else if line.bytes.eq_ignore_ascii_case(b"#N") {
            rule_line = None;
        } else if line.bytes.starts_with(b"#") {
            if line.after("#Life").is_none() {
                pattern.notes.add_hash_line(line).map_err(locate)?;
            }
        } else if matches!(line.bytes[0], b'.' | b'*') {
            if let Some(stray) = line.bytes.iter().position(|byte| !b".*".contains(byte)) {
                return Err(text::unexpected(text, line.start + stray, "in a row of . and *"));
            }
            let bytes = size_of::<(i64, i64)>() * (live.len() + memchr::memchr_iter(b'*', line.bytes).count());
            options.budget().check_pattern(4 * bytes as u128).map_err(locate)?;
            let row = (next_row[0]..).zip(line.bytes).filter(|(_, byte)| **byte == b'*');
            live.extend(row.map(|(x, _)| (next_row[1], x)));
            next_row[1] += 1;
        } else if line.bytes[0].is_ascii_alphabetic() {
            let error = Error::input("this line is neither cells nor a position").help("a comment starts with #D");
            return Err(locate(error));
        } else {
            live.push(position(line).map(|[x, y]| (y, x))?);
        }
        last = line.span();
        options.budget().check_pattern(4 * size_of_val(&live[..]) as u128).map_err(locate)?;
    }
    (pattern.rule, pattern.world.grid) = options.rule_and_grid(text, rule_line)?;
    live.sort_unstable();
    let mut cells = CellsBuilder::new(pattern.rule.planes());
    live.into_iter().for_each(|(y, x)| cells.put_run(x, y, 1, 1));
    pattern.place_fixed(CellStates::Rows(cells.finish()), options).map_err(|error| error.at(text, last))
}
