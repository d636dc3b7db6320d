//! The code shared by ESRI's and GRASS's ASCII grids: values separated by white space, in lines of any length.

use ashlab_base::text::Line;
use ashlab_base::{Result, ensure};
use ashlab_grid::Size;

use crate::table::not_a_number;

pub(super) fn words(line: Line<'_>) -> impl Iterator<Item = &str> {
    let words = line.bytes.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    words.map(|word| str::from_utf8(word).unwrap_or("?"))
}

/// These formats have no separators of thousands, so a comma is a decimal mark.
pub(super) fn number(word: &str) -> Option<f32> {
    let number = word.parse::<f64>().or_else(|_| word.replacen(',', ".", 1).parse()).ok();
    let is_gap = || ["na", "n/a", "#n/a", "null"].iter().any(|gap| gap.eq_ignore_ascii_case(word));
    number.map(|number| number as f32).or_else(|| is_gap().then_some(f32::NAN))
}

pub(super) fn values<'a>(
    text: &[u8],
    lines: impl Iterator<Item = Line<'a>>,
    size: Size,
    value: impl Fn(&str) -> Option<f32>,
) -> Result<Vec<f32>> {
    let (cells, mut count) = ((size.width() * size.height()) as usize, 0);
    let mut values = Vec::with_capacity(cells.min(text.len()));
    for line in lines {
        for word in words(line) {
            let value = value(word).ok_or_else(|| not_a_number(word).at(text, line.span()))?;
            values.extend((count < cells).then_some(value));
            count += 1;
        }
    }
    ensure!(count == cells, "this grid has {count} values, where its header says {size}");
    Ok(values)
}
