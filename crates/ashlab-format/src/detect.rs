//! Which format a text is in, judged by its first lines.

use ashlab_base::text::{self, Line};
use ashlab_base::{Error, Result};

use crate::table::Table;
use crate::{
    Pattern, ReadOptions, apgcode, life, macrocell, map, mcell, numbers, pasted, plaintext, rle, rule_file, slices,
    start_table,
};

type Reader = fn(&[u8], &ReadOptions) -> Result<Pattern>;

/// The reader for `text`, or the first line that no format explains.
pub(crate) fn reader_for(text: &[u8]) -> Result<std::result::Result<Reader, Line<'_>>> {
    let lines = || text::lines(text, 0).filter(|line| !line.bytes.is_empty());
    let is_remark = |line: &Line<'_>| line.bytes.starts_with(b"#");
    let first = lines().next().ok_or_else(|| Error::input("the file is empty"))?;
    let has_remark = |markers: &[&str]| {
        lines().take_while(is_remark).any(|line| markers.iter().any(|marker| line.after_marker(marker).is_some()))
    };
    if first.after(macrocell::SIGNATURE).is_some() {
        return Ok(Ok(macrocell::read));
    } else if first.after(slices::SIGNATURE).is_some() {
        return Ok(Ok(slices::read));
    } else if has_remark(&[mcell::SIGNATURE]) {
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
    let content = lines().find(|line| !is_remark(line)).or_else(|| lines().find(|&line| plaintext::is_row(line)));
    let content = content.ok_or_else(|| Error::input("no pattern found: the file holds only comments"))?;
    Ok(Ok(if rle::is_header(content) || rle::is_headerless(text, content) {
        rle::read
    } else if has_remark(&["#Life", "#P", "#R"]) && life::is_data(content) {
        life::read
    } else if content.bytes.starts_with(b"!") || plaintext::is_row(content) {
        plaintext::read
    } else if apgcode::is_code(content.bytes) {
        apgcode::read
    } else if table(first_lines(text)).is_ok_and(|table| !start_table::is_of_cells(&table) && map::is_of_points(&table))
    {
        map::read_start
    } else if numbers::is_start(content) {
        |text, options| numbers::read(table(text)?, options)
    } else if table(first_lines(text)).is_ok_and(|table| start_table::is_of_cells(&table)) {
        |text, options| start_table::read_cells(table(text)?, options)
    } else {
        return Ok(Err(content));
    }))
}

fn table(text: &[u8]) -> Result<Table<'_>> {
    Table::new(String::from_utf8_lossy(text), None)
}

/// Enough whole lines to hold the header of a table.
fn first_lines(text: &[u8]) -> &[u8] {
    &text[..text::lines(text, 0)
        .take(20)
        .take_while(|line| line.span().end < 1 << 16)
        .last()
        .map_or(0, |line| line.span().end)]
}

pub(crate) fn no_pattern(text: &[u8], line: Line<'_>) -> Error {
    if pasted::is_markup(text) {
        return Error::input("this is an HTML page or other markup, not a pattern").at(text, line.span());
    }
    let help = "RLE has a header such as `x = 3, y = 3`, plaintext has rows of . and O, and comments start with # or !";
    let numbers = "a grid of numbers has separators and no header, and x y pairs need `#Life 1.06` above them";
    Error::input("no pattern found: this line is in no pattern format").at(text, line.span()).help(help).help(numbers)
}
