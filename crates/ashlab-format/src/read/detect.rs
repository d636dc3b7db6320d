//! Detecting the format of a text from its first lines.

use ashlab_base::text::{self, Line};
use ashlab_base::{Error, Result};
use ashlab_rule::rule_file;

use super::pasted_text;
use crate::pattern_formats::{
    apgcode, cell_table, life_105_106, macrocell, mcell, number_grid, plaintext, rle, rle_3d,
};
use crate::table::Table;
use crate::{Pattern, ReadOptions, map, nonblank_lines};

type Reader = fn(&[u8], &ReadOptions) -> Result<Pattern>;

/// The reader for `text`, or the first line that fits no format.
pub(crate) fn reader_for(text: &[u8]) -> Result<std::result::Result<Reader, Line<'_>>> {
    let lines = || nonblank_lines(text);
    let is_comment = |line: &Line<'_>| line.bytes.starts_with(b"#");
    let first = lines().next().ok_or_else(|| Error::input("the file is empty"))?;
    let has_comment = |markers: &[&str]| {
        lines().take_while(is_comment).any(|line| markers.iter().any(|marker| line.after_marker(marker).is_some()))
    };
    if first.after(macrocell::SIGNATURE).is_some() {
        return Ok(Ok(macrocell::read));
    } else if first.after(rle_3d::SIGNATURE).is_some() {
        return Ok(Ok(rle_3d::read));
    } else if has_comment(&[mcell::SIGNATURE]) {
        return Ok(Ok(mcell::read));
    } else if map::is_text_map(text) {
        return Ok(Ok(map::read_start));
    } else if first.after("{").is_some_and(|rest| rest.bytes.starts_with(b"\"version\"")) {
        return Err(Error::input("this is a lab file, not a pattern")
            .suggest_function("serve", "opens it, and the page saves it in other formats"));
    } else if first.after("@RULE").is_some() || rule_file::is_bare(text) {
        let error = Error::input("this is a rule file, not a pattern")
            .suggest("rule", "takes such a file; inside a pattern file, a rule goes below the `!`");
        return Err(error.at(text, first.span()));
    }
    let content = lines().find(|line| !is_comment(line)).or_else(|| lines().find(|&line| plaintext::is_row(line)));
    let content = content.ok_or_else(|| Error::input("no pattern found: the file holds only comments"))?;
    let has_table = |test: fn(&Table<'_>) -> bool| table(first_lines(text)).is_ok_and(|table| test(&table));
    Ok(Ok(if rle::is_header(content) || rle::is_headerless(text, content) {
        rle::read
    } else if has_comment(&["#Life", "#P", "#R"]) && life_105_106::is_data(content) {
        life_105_106::read
    } else if content.bytes.starts_with(b"!") || plaintext::is_row(content) {
        plaintext::read
    } else if apgcode::is_code(content.bytes) {
        apgcode::read
    } else if has_table(|table| !cell_table::is_cell_table(table) && map::is_point_table(table)) {
        map::read_start
    } else if number_grid::is_start(content) || has_table(cell_table::is_cell_table) {
        |text, options| read_table(table(text)?, options)
    } else {
        return Ok(Err(content));
    }))
}

/// The same, among the formats that are shared as text.
pub(super) fn plain_reader_for(text: &[u8]) -> Result<Reader> {
    let mut lines = nonblank_lines(text).peekable();
    if lines.peek().is_some_and(|first| first.after(macrocell::SIGNATURE).is_some()) {
        return Ok(macrocell::read);
    }
    match lines.find(|line| !line.bytes.starts_with(b"#")) {
        Some(line) if rle::is_header(line) || rle::is_headerless(text, line) => Ok(rle::read),
        Some(line) if line.bytes.starts_with(b"!") || plaintext::is_row(line) => Ok(plaintext::read),
        Some(line) if apgcode::is_code(line.bytes) => Ok(apgcode::read),
        _ => Err(Error::input("no pattern found: the text must be RLE, macrocell, plaintext or an apgcode")),
    }
}

/// Reads a table that has a row for each cell, or else a grid of states.
pub(super) fn read_table(table: Table<'_>, options: &ReadOptions) -> Result<Pattern> {
    let read = if cell_table::is_cell_table(&table) { cell_table::read_cells } else { number_grid::read };
    read(table, options)
}

fn table(text: &[u8]) -> Result<Table<'_>> {
    Table::new(String::from_utf8_lossy(text), None)
}

/// Enough whole lines to hold the header of a table.
fn first_lines(text: &[u8]) -> &[u8] {
    let ends = text::lines(text, 0).take(20).map(|line| line.span().end);
    &text[..ends.take_while(|&end| end < 1 << 16).last().unwrap_or(0)]
}

pub(crate) fn no_pattern(text: &[u8], line: Line<'_>) -> Error {
    if pasted_text::is_markup(text) {
        return Error::input("this is an HTML page or other markup, not a pattern").at(text, line.span());
    }
    let help = "RLE has a header such as `x = 3, y = 3`, plaintext has rows of . and O, and comments start with # or !";
    let numbers_help = "a grid of numbers has separators and no header, and x y pairs need `#Life 1.06` above them";
    let error = Error::input("no pattern found: this line is in no pattern format");
    error.at(text, line.span()).help(help).help(numbers_help)
}
