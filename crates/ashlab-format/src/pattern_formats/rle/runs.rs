//! Parsing the runs of an RLE file.
//!
//! In a soup each run is one or two bytes and no branch can be predicted, which would make reading it slower than
//! running it. So six bytes at a time are decoded through a table without branches, and the general parser handles
//! anything other than short runs. With more than three states, the runs are expanded into bytes instead.

use ashlab_base::{Budget, Error, Result, text};
use ashlab_grid::Cells;

use crate::Pattern;
use crate::pattern_formats::run_builder::RunBuilder;

pub(super) struct Data {
    pub(super) cells: Cells,
    /// The number of rows that the data cover.
    pub(super) rows: i64,
    /// The byte after the `!`, if there is one.
    pub(super) end: Option<usize>,
    /// The offset of the first of `p` to `y`, other than the common `x`, that was used alone as a live cell.
    pub(super) odd_letter: Option<usize>,
}

pub(super) fn read(text: &[u8], start: usize, pattern: &Pattern, budget: Budget) -> Result<Data> {
    let mut parser = Parser { text, at: start, runs: RunBuilder::new(&pattern.rule), odd_letter: None };
    let mut end = None;
    while end.is_none() && parser.at < text.len() {
        parser.short_runs();
        if pattern.rule.states() > 3 {
            parser.short_runs_of_any_letter();
        }
        let obstacle_end = text.len().min(parser.at + CHUNK);
        while end.is_none() && parser.at < obstacle_end {
            end = parser.item()?;
        }
        let locate = |error: Error| error.at(text, parser.at - 1..parser.at);
        parser.runs.check_room(pattern.grid(), budget).map_err(locate)?;
    }
    let RunBuilder { cells, x, y, .. } = parser.runs;
    Ok(Data { cells: cells.finish(), rows: y + i64::from(x > 0), end, odd_letter: parser.odd_letter })
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    runs: RunBuilder<'a>,
    odd_letter: Option<usize>,
}

/// Bytes decoded at once. They stand for 27 cells at most, so each of two planes fits in half a word.
const CHUNK: usize = 6;

/// Indexed by the count in the previous byte (0 for none) and the current byte. Each entry has the cells, with plane 1
/// in the upper half, and two to the power of their number. The latter is 0 for a byte that the table cannot decode.
struct ShortRuns {
    runs: [[u64; 2]; 10 * 256],
    /// With the same indices, the state and the number of cells. The state is 255 for a byte that cannot be decoded.
    lettered: [[u8; 2]; 10 * 256],
    /// For each byte, where the table's row for the byte after it starts.
    rows: [u16; 256],
}

static SHORT_RUNS: ShortRuns = {
    let mut table = ShortRuns { runs: [[0; 2]; 10 * 256], lettered: [[0; 2]; 10 * 256], rows: [0; 256] };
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
        table.lettered[index] = match (byte, table.runs[index][1]) {
            (b'A'..=b'X', _) => [byte - b'A' + 1, u64::ilog2(scale) as u8],
            (b'o', _) | (_, 0) => [u8::MAX, 0],
            (_, scale) => [0, scale.ilog2() as u8],
        };
        index += 1;
    }
    table
};

/// Decodes a chunk whose first byte is in `row` of the table. Returns the two planes, and the number of cells.
#[inline(always)]
fn decode(chunk: &[u8; CHUNK], row: usize) -> Option<([u64; 2], u32)> {
    // The runs are shifted in from last to first, below a marker that no cell can produce: a bit in both planes.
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
    /// Decodes as many whole chunks as hold nothing but runs of up to nine cells and line ends.
    fn short_runs(&mut self) {
        let forbidden = if self.runs.rule.states() > 2 { 0 } else { !0 };
        let (mut word, mut filled, mut row, mut decoded) = ([0u64; 2], 0, 0, 0);
        for chunk in self.text[self.at..].as_chunks::<CHUNK>().0 {
            let Some((planes, length)) = decode(chunk, row).filter(|(planes, _)| planes[1] & forbidden == 0) else {
                break;
            };
            if filled + length >= 64 {
                self.runs.cells.put(self.runs.x, self.runs.y, &word);
                self.runs.x += i64::from(filled);
                (word, filled) = ([0; 2], 0);
            }
            word = [word[0] | planes[0] << filled, word[1] | planes[1] << filled];
            filled += length;
            row = usize::from(SHORT_RUNS.rows[usize::from(chunk[CHUNK - 1])]);
            decoded += CHUNK;
        }
        self.runs.cells.put(self.runs.x, self.runs.y, &word);
        self.runs.x += i64::from(filled);
        // A count at the end of the last chunk has not been used yet.
        self.at += decoded - usize::from(row != 0);
    }

    /// Decodes runs of up to nine cells in states that have one letter, and line ends.
    fn short_runs_of_any_letter(&mut self) {
        let (mut states, mut filled, mut row) = ([0u8; 64 + 16], 0, 0);
        let (highest, mut at) = ((self.runs.rule.states() - 1).min(24) as u8, self.at);
        while let Some(&byte) = self.text.get(at) {
            let [state, length] = SHORT_RUNS.lettered[row + usize::from(byte)];
            if state > highest {
                break;
            }
            states[filled..filled + 8].copy_from_slice(&(u64::from(state) * 0x0101_0101_0101_0101).to_le_bytes());
            states[filled + 8] = state;
            (filled, row, at) = (filled + usize::from(length), SHORT_RUNS.rows[usize::from(byte)].into(), at + 1);
            if filled >= 64 {
                self.put_states(&states[..64]);
                states.copy_within(64.., 0);
                filled -= 64;
            }
        }
        self.put_states(&states[..filled]);
        self.at = at - usize::from(row != 0);
    }

    fn put_states(&mut self, states: &[u8]) {
        self.runs.cells.put_bytes(self.runs.x, self.runs.y, states);
        self.runs.x += states.len() as i64;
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
        // A state's two letters may be broken over lines too, but in two states a lone `x` is a live cell.
        let gap = self.text[self.at..].iter().take(2).take_while(|byte| byte.is_ascii_whitespace()).count();
        let second = self.at + if self.runs.rule.states() > 25 { gap } else { 0 };
        let next = self.text.get(second).copied();
        let state = match byte {
            b'!' => return Ok(Some(self.at)),
            b'$' => None,
            b'b' | b'.' => Some(0),
            b'A'..=b'X' => Some(usize::from(byte - b'A') + 1),
            b'p'..=b'y' if let Some(letter @ b'A'..=b'X') = next => {
                self.at = second + 1;
                Some(24 * usize::from(byte - b'o') + usize::from(letter - b'A') + 1)
            }
            b'o' | b'x' => Some(1),
            b'p'..=b'y' => {
                self.odd_letter.get_or_insert(self.at - 1);
                Some(1)
            }
            b'#' if count.is_none() => {
                self.at = text::lines(self.text, start).next().map_or(self.at, |comment| comment.span().end);
                return Ok(None);
            }
            _ => {
                let help = "the data hold only counts, b or . (dead), o or A to X (alive), $ (next row) and ! (end)";
                return Err(text::unexpected(self.text, self.at - 1, "in the RLE data").help(help));
            }
        };
        self.runs.add(count.unwrap_or(1), state).map_err(|error| error.at(self.text, start..self.at))?;
        Ok(None)
    }

    /// A count may be split over lines. One that is too large for 64 bits saturates.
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
}
