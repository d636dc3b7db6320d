//! The runs of an RLE file.
//!
//! In a soup each run is one or two bytes and no branch can be predicted, which would make reading it slower than
//! running it. So six bytes at a time are decoded through a table with no branch at all, and the plain parser takes
//! over wherever the table meets anything but short runs.

use crate::error::{Error, Result};
use crate::format::{check_state, text};
use crate::grid::{Cells, CellsBuilder, Grid, Size};
use crate::memory::Budget;
use crate::number::with_commas;
use crate::pattern::Label;
use crate::rule::Rule;

/// The most columns or rows in a file.
pub(super) const MAX_EXTENT: u64 = 1 << 60;

/// The most live cells in one run.
pub(super) const MAX_RUN: u64 = 1 << 24;

/// The most live cells in all runs of over 64 together, which stops a small file from filling the memory.
const MAX_LONG_RUN_CELLS: u64 = 1 << 30;

pub(super) struct Data {
    pub(super) cells: Cells,
    /// The rows that the data reach.
    pub(super) rows: i64,
    /// The byte after the `!`, if there is one.
    pub(super) end: Option<usize>,
}

pub(super) fn read(text: &[u8], start: usize, label: &Label, budget: Budget) -> Result<Data> {
    let rule = &label.rule;
    let mut parser =
        Parser { text, at: start, x: 0, y: 0, long_run_cells: 0, rule, cells: CellsBuilder::new(rule.planes()) };
    let mut end = None;
    while end.is_none() && parser.at < text.len() {
        parser.short_runs();
        let obstacle_end = text.len().min(parser.at + CHUNK);
        while end.is_none() && parser.at < obstacle_end {
            end = parser.item()?;
        }
        parser.check_room(label.grid, budget).map_err(|error| error.at(text, parser.at - 1..parser.at))?;
    }
    let rows = parser.y + i64::from(parser.x > 0);
    Ok(Data { cells: parser.cells.finish(), rows, end })
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    x: i64,
    y: i64,
    long_run_cells: u64,
    rule: &'a Rule,
    cells: CellsBuilder,
}

/// Bytes decoded at once. They stand for 27 cells at most, so each of two planes fits in half a word.
const CHUNK: usize = 6;

/// For each count that the byte before may give (0 for none) and each byte: the cells that it stands for, with plane 1
/// in the upper half, and two to the power of their number. That is 0 for a byte that the table cannot decode.
struct ShortRuns {
    runs: [[u64; 2]; 10 * 256],
    /// For each byte, where the table's row for the byte after it starts.
    rows: [u16; 256],
}

static SHORT_RUNS: ShortRuns = {
    let mut table = ShortRuns { runs: [[0; 2]; 10 * 256], rows: [0; 256] };
    let mut index = 0;
    while index < 10 * 256 {
        let (count, byte) = (index / 256, index as u8);
        let scale = if count == 0 { 2 } else { 1 << count };
        table.runs[index] = match byte {
            b'b' | b'.' => [0, scale],
            b'o' | b'A' => [scale - 1, scale],
            b'B' => [(scale - 1) << 32, scale],
            b'\n' | b'\r' if count == 0 => [0, 1],
            b'1'..=b'9' if count == 0 => {
                table.rows[index] = 256 * (byte - b'0') as u16;
                [0, 1]
            }
            _ => [0, 0],
        };
        index += 1;
    }
    table
};

/// Decodes a chunk whose first byte is in `row` of the table. Returns the two planes, and the number of cells.
#[inline(always)]
fn decode(chunk: &[u8; CHUNK], row: usize) -> Option<([u64; 2], u32)> {
    // The runs are pushed in from the last, ahead of a marker that no cell can imitate: a bit in both planes.
    let mut cells = 1 | 1 << 32;
    for at in (0..CHUNK).rev() {
        let row = if at == 0 { row } else { usize::from(SHORT_RUNS.rows[usize::from(chunk[at - 1])]) };
        let [run, scale] = SHORT_RUNS.runs[row + usize::from(chunk[at])];
        cells = cells * scale + run;
    }
    let marker = cells & cells >> 32;
    (marker != 0).then(|| ([(cells & 0xFFFF_FFFF) ^ marker, (cells >> 32) ^ marker], marker.trailing_zeros()))
}

impl Parser<'_> {
    /// Stops a small file of many rows before it takes much memory. Placing the cells checks the grid exactly.
    fn check_room(&self, grid: Grid, budget: Budget) -> Result<()> {
        const UNREMARKABLE_BYTES: u128 = 1 << 20;
        let bytes = self.cells.bytes();
        let most_in = |size: Size| u128::from(size.height()) * u128::from(size.width() + 256);
        if bytes > UNREMARKABLE_BYTES && grid.size().is_some_and(|size| bytes > most_in(size)) {
            return Err(Error::input(format!("the pattern does not fit its grid, {grid}")));
        }
        budget.check_pattern(bytes)
    }

    /// Decodes as many whole chunks as hold nothing but runs of up to nine cells and line ends.
    fn short_runs(&mut self) {
        let forbidden = if self.rule.states() > 2 { 0 } else { !0 };
        let (mut word, mut filled, mut row, mut decoded) = ([0u64; 2], 0, 0, 0);
        for chunk in self.text[self.at..].as_chunks::<CHUNK>().0 {
            let Some((planes, length)) = decode(chunk, row).filter(|(planes, _)| planes[1] & forbidden == 0) else {
                break;
            };
            if filled + length >= 64 {
                self.cells.put(self.x, self.y, &word);
                self.x += i64::from(filled);
                (word, filled) = ([0; 2], 0);
            }
            word = [word[0] | planes[0] << filled, word[1] | planes[1] << filled];
            filled += length;
            row = usize::from(SHORT_RUNS.rows[usize::from(chunk[CHUNK - 1])]);
            decoded += CHUNK;
        }
        self.cells.put(self.x, self.y, &word);
        self.x += i64::from(filled);
        // A count at the end of the last chunk has not been used yet.
        self.at += decoded - usize::from(row != 0);
    }

    /// Reads one item with its count. Returns the end of the data if the item is `!`.
    fn item(&mut self) -> Result<Option<usize>> {
        while self.text.get(self.at).is_some_and(u8::is_ascii_whitespace) {
            self.at += 1;
        }
        let start = self.at;
        let count = self.count();
        let Some(&byte) = self.text.get(self.at) else {
            let cut_short =
                |_| Err(Error::input("the file is cut short: it ends in a run count").at(self.text, start..self.at));
            return count.map_or(Ok(None), cut_short);
        };
        self.at += 1;
        let next = self.text.get(self.at).copied();
        let state = match byte {
            b'!' => return Ok(Some(self.at)),
            b'$' => None,
            b'b' | b'.' => Some(0),
            b'A'..=b'X' => Some(usize::from(byte - b'A') + 1),
            b'p'..=b'y' if let Some(letter @ b'A'..=b'X') = next => {
                self.at += 1;
                Some(24 * usize::from(byte - b'o') + usize::from(letter - b'A') + 1)
            }
            b'o' | b'p'..=b'y' => Some(1),
            b'#' if count.is_none() => {
                self.at = text::lines(self.text, start).next().map_or(self.at, |comment| comment.span().end);
                return Ok(None);
            }
            _ => {
                let help = "the data hold only counts, b or . (dead), o or A to X (alive), $ (next row) and ! (end)";
                return Err(text::unexpected(self.text, self.at - 1, "in the RLE data").help(help));
            }
        };
        self.run(count.unwrap_or(1), state).map_err(|error| error.at(self.text, start..self.at))?;
        Ok(None)
    }

    /// A count may be broken over lines. One too large for 64 bits comes out as the largest.
    fn count(&mut self) -> Option<u64> {
        let mut count: Option<u64> = None;
        while let Some(&byte) = self.text.get(self.at) {
            match byte {
                b'0'..=b'9' => count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add((byte - b'0').into())),
                _ if byte.is_ascii_whitespace() => {}
                _ => break,
            }
            self.at += 1;
        }
        count
    }

    /// Adds `count` cells in `state` or, without a state, moves down `count` rows.
    fn run(&mut self, count: u64, state: Option<usize>) -> Result<()> {
        let too_large = |limit: String| Err(Error::limit(format!("run count too large: {limit}")));
        let position = if state.is_some() { self.x } else { self.y };
        if count == 0 {
            return Err(Error::input("a run count must be at least 1"));
        } else if state > Some(0) && count > MAX_RUN {
            return too_large(format!("a run may have {} live cells at most", with_commas(MAX_RUN)));
        } else if count.saturating_add(position as u64) > MAX_EXTENT {
            return too_large("a pattern may be 2^60 cells across at most".into());
        }
        let Some(state) = state else {
            (self.x, self.y) = (0, self.y + count as i64);
            return Ok(());
        };
        check_state(state, self.rule)?;
        if state > 0 {
            self.long_run_cells += if count > 64 { count } else { 0 };
            if self.long_run_cells > MAX_LONG_RUN_CELLS {
                return too_large(format!("long runs may have {} live cells in all", with_commas(MAX_LONG_RUN_CELLS)));
            }
            self.cells.put_run(self.x, self.y, count, state as u8);
        }
        self.x += count as i64;
        Ok(())
    }
}
