//! Catagolue's names for objects, such as `xq4_153`. After the `_`, a digit in base 32 is a column of five cells.
//! Each further `_` starts a layer for the next binary digit of the states.

use ashlab_base::{Error, Result, text};
use ashlab_grid::CellsBuilder;

use crate::read::nonblank_lines;
use crate::{DeclaredBounds, Pattern, ReadOptions, check_state};

const STRIP_ROWS: i64 = 5;

/// The number of layers that Catagolue uses for a Generations rule with 256 states.
const MAX_LAYERS: u32 = 10;

/// Whether `word` starts like an apgcode, including one that encodes no cells.
pub(crate) fn is_code(word: &[u8]) -> bool {
    let start = word[..word.len().min(3)].to_ascii_lowercase();
    let starts = matches!(start[..], [b'x', b's' | b'p' | b'q', b'0'..=b'9', ..] | [b'y', b'l', b'0'..=b'9', ..]);
    (starts || word.starts_with(b"zz_") || word.starts_with(b"ov_")) && word.contains(&b'_') && !word.contains(&b'.')
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let mut lines = nonblank_lines(text).filter(|line| !line.bytes.starts_with(b"#"));
    let code = lines.next().ok_or_else(|| Error::input("the file is empty"))?;
    let locate = |error: Error| error.at(text, code.span());
    if let Some(second) = lines.next() {
        return Err(Error::input("an apgcode must stand alone in its file").at(text, second.span()));
    } else if code.after("x").is_none() {
        return Err(locate(Error::input("this apgcode names a growing or oversized object, and holds no picture")));
    }
    let (rule, grid) = options.rule_and_grid(text, None)?;
    let mut pattern = Pattern::empty(rule, grid);
    pattern.notes.name = Some(text::words(code.bytes));

    let start = code.start + code.bytes.iter().position(|&byte| byte == b'_').map_or(0, |at| at + 1);
    let digit = |at: usize| match text[..code.span().end].get(at) {
        Some(&byte) => char::from(byte).to_digit(36).ok_or_else(|| text::unexpected(text, at, "in an apgcode")),
        None => Err(locate(Error::input("the apgcode is cut short"))),
    };
    // The row and column of each set bit, and the bit's value in the cell's state.
    let (mut found, mut x, mut top, mut plane, mut at) = (Vec::new(), 0, 0, 0, start);
    while at == start || at < code.span().end {
        if at > start && text[at] == b'_' {
            (x, top, plane, at) = (0, 0, plane + 1, at + 1);
            if plane >= MAX_LAYERS || !pattern.rule.has_dying_states() {
                check_state(1 << plane, &pattern.rule).map_err(locate)?;
            }
        }
        match digit(at)? {
            column @ 0..32 => {
                let rows = (0..STRIP_ROWS).filter(|row| column >> row & 1 == 1);
                found.extend(rows.map(|row| (top + row, x, 1usize << plane)));
            }
            32 => x += 1,
            33 => x += 2,
            34 => {
                at += 1;
                x += 3 + i64::from(digit(at)?);
            }
            _ => (x, top) = (-1, top + STRIP_ROWS),
        }
        (x, at) = (x + 1, at + 1);
        options.budget().check_pattern(200 * (at - start) as u128).map_err(locate)?;
    }
    found.sort_unstable();
    let mut cells = CellsBuilder::new(pattern.rule.planes());
    let values = || {
        let cells = found.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        cells.map(|digits| ([digits[0].1, digits[0].0], digits.iter().map(|digit| digit.2).sum::<usize>()))
    };
    let states = pattern.rule.states();
    let is_catagolue_layout = pattern.rule.has_dying_states()
        && values().any(|(_, value)| value >= states)
        && values().all(|(_, value)| catagolue_state(value, states).is_some());
    for ([x, y], value) in values() {
        let state = catagolue_state(value, states).filter(|_| is_catagolue_layout).unwrap_or(value);
        check_state(state, &pattern.rule).map_err(locate)?;
        cells.put_run(x, y, 1, state as u8);
    }
    let cells = cells.finish();
    // A still life's code includes its population, which reveals a lost or extra character.
    let stated =
        code.after("xs").and_then(|rest| str::from_utf8(rest.bytes).ok()?.split('_').next()?.parse::<u64>().ok());
    let found: u64 = cells.counts(pattern.rule.states()).iter().sum();
    if let Some(stated) = stated.filter(|&stated| stated != found) {
        return Err(locate(Error::input(format!("the apgcode promises {stated} cells, and has {found}"))));
    }
    let size = cells.bounds().map_or([0; 2], |live| [live.right, live.bottom]);
    pattern.place(cells, DeclaredBounds::sized(size), options).map_err(locate)
}

/// For Generations, Catagolue has a layer for the live cells, one for the dying cells, and then the binary digits of
/// how many more generations each dying cell lasts.
fn catagolue_state(value: usize, states: usize) -> Option<usize> {
    match value % 4 {
        1 if value == 1 => Some(1),
        2 => (states - 1).checked_sub(value / 4).filter(|&state| state >= 2),
        _ => None,
    }
}
