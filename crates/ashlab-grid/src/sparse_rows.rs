//! Sparse storage for cells: spans of bit-plane words in each row, without the empty space between them.
//!
//! A soup takes one bit per cell, and distant gliders take a few words each. So parsers and engines can stream into
//! this one form without knowing in advance which they have.

use crate::Rect;

/// The most bit planes that any rule needs.
pub const MAX_PLANES: usize = 8;

/// A gap of up to this many empty words costs less than a new span.
const MAX_GAP_WORDS: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// In reading order.
    spans: Vec<Span>,
    planes: Vec<Vec<u64>>,
}

/// Consecutive words of one row, from index `start` of each plane up to the next span's start.
#[derive(Clone, Copy, Debug)]
struct Span {
    x: i64,
    y: i64,
    start: usize,
}

impl Cells {
    #[inline]
    fn word_count(&self) -> usize {
        self.planes.first().map_or(0, Vec::len)
    }

    /// Each span, with the index at which it ends.
    #[inline]
    fn spans(&self) -> impl Iterator<Item = (&Span, usize)> + Clone {
        self.spans.iter().zip(self.spans.iter().skip(1).map(|span| span.start).chain([self.word_count()]))
    }

    pub fn planes(&self) -> usize {
        self.planes.len()
    }

    /// The `(x, y, planes)` of stretches of up to `max_words` consecutive words, in reading order.
    pub fn stretches(&self, max_words: usize) -> impl Iterator<Item = (i64, i64, Vec<&[u64]>)> {
        self.spans().flat_map(move |(span, end)| {
            (span.start..end).step_by(max_words).map(move |start| {
                let planes = self.planes.iter().map(|plane| &plane[start..end.min(start + max_words)]).collect();
                (span.x + 64 * (start - span.start) as i64, span.y, planes)
            })
        })
    }

    /// Calls `visit(x, y, planes)` for each word with a live cell, in reading order. Words never overlap.
    #[inline]
    pub fn for_each_word(&self, mut visit: impl FnMut(i64, i64, &[u64])) {
        let word = &mut [0; MAX_PLANES][..self.planes.len()];
        for (span, end) in self.spans() {
            for (x, index) in (span.x..).step_by(64).zip(span.start..end) {
                let mut live = 0;
                for (bits, plane) in word.iter_mut().zip(&self.planes) {
                    *bits = plane[index];
                    live |= *bits;
                }
                if live != 0 {
                    visit(x, span.y, word);
                }
            }
        }
    }

    /// Calls `visit(x, y, length, state)` for each longest run of equal live cells, in reading order.
    #[inline]
    pub fn for_each_run(&self, mut visit: impl FnMut(i64, i64, u64, u8)) {
        let mut open: Option<(i64, i64, u64, u8)> = None;
        self.for_each_word(|left, y, word| {
            let mut live = live_cells(word);
            while live != 0 {
                let first = live.trailing_zeros();
                let (state, alike) = cells_like(word, first);
                let length = (alike >> first).trailing_ones();
                live &= (!0u64).unbounded_shl(first + length);
                let x = left + i64::from(first);
                match &mut open {
                    Some(run) if (run.0 + run.2 as i64, run.1, run.3) == (x, y, state) => run.2 += u64::from(length),
                    _ => {
                        if let Some(run) = open.replace((x, y, length.into(), state)) {
                            visit(run.0, run.1, run.2, run.3);
                        }
                    }
                }
            }
        });
        if let Some(run) = open {
            visit(run.0, run.1, run.2, run.3);
        }
    }

    /// The y and x of each word, and its index in the planes, in reading order.
    fn places(&self) -> impl Iterator<Item = (i64, i64, usize)> + Clone {
        self.spans().flat_map(|(span, end)| {
            (span.start..end).map(|index| (span.y, span.x + 64 * (index - span.start) as i64, index))
        })
    }

    /// How many cells are in another state in `other`, which has as many planes.
    pub fn changes(&self, other: &Self) -> u64 {
        let (mut changes, mut theirs) = (0, other.places().peekable());
        other.for_each_word(|_, _, word| changes += u64::from(live_cells(word).count_ones()));
        self.for_each_word(|x, y, word| {
            while theirs.next_if(|&(row, left, _)| (row, left + 64) <= (y, x)).is_some() {}
            let (seen, mut differing) = (&mut [0; MAX_PLANES][..word.len()], 0);
            for (_, left, index) in theirs.clone().take_while(|&(row, left, _)| row == y && left < x + 64) {
                for (seen, plane) in seen.iter_mut().zip(&other.planes) {
                    *seen |= if left < x { plane[index] >> (x - left) } else { plane[index] << (left - x) };
                }
            }
            word.iter().zip(&*seen).for_each(|(own, seen)| differing |= own ^ seen);
            // The other's live cells here were already counted above.
            changes = changes + u64::from(differing.count_ones()) - u64::from(live_cells(seen).count_ones());
        });
        changes
    }

    /// Calls `visit(x, y, state)` for each live cell. Rows come in order.
    pub fn for_each_live_cell(&self, mut visit: impl FnMut(i64, i64, u8)) {
        self.for_each_word(|x, y, word| {
            for_each_state(word, |state, mut cells| {
                while cells != 0 {
                    visit(x + i64::from(cells.trailing_zeros()), y, state);
                    cells &= cells - 1;
                }
            })
        });
    }

    /// The smallest rectangle around the live cells.
    pub fn bounds(&self) -> Option<Rect> {
        let (top, bottom) = (self.spans.first()?.y, self.spans.last()?.y + 1);
        let (mut left, mut right) = (i64::MAX, i64::MIN);
        let live_at = |index: usize| self.planes.iter().fold(0, |live, plane| live | plane[index]);
        for (span, end) in self.spans() {
            left = left.min(span.x + i64::from(live_at(span.start).trailing_zeros()));
            right = right.max(span.x + 64 * (end - span.start) as i64 - i64::from(live_at(end - 1).leading_zeros()));
        }
        Some(Rect { left, top, right, bottom })
    }

    /// The number of cells in each of the states `1..states`.
    pub fn counts(&self, states: usize) -> Vec<u64> {
        let mut counts = vec![0; states - 1];
        self.for_each_word(|_, _, word| {
            for_each_state(word, |state, cells| counts[usize::from(state) - 1] += u64::from(cells.count_ones()));
        });
        counts
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.spans[..]) + 8 * self.word_count() * self.planes.len()
    }

    pub fn translate(&mut self, dx: i64, dy: i64) {
        for span in &mut self.spans {
            span.x += dx;
            span.y += dy;
        }
    }
}

/// Word `index` of each plane of `lines`, whose planes lie one after another and have `words` words each.
#[inline(always)]
pub fn word_at(lines: &[u64], words: usize, index: usize) -> [u64; MAX_PLANES] {
    let mut word = [0; MAX_PLANES];
    for (plane, bits) in word.iter_mut().enumerate() {
        *bits = lines.get(plane * words + index).copied().unwrap_or(0);
    }
    word
}

/// The cells of a word that are in any state but 0.
#[inline]
pub fn live_cells(word: &[u64]) -> u64 {
    word.iter().fold(0, |live, bits| live | bits)
}

/// The state of cell `index` of a word, and all the word's cells in that state.
#[inline]
fn cells_like(word: &[u64], index: u32) -> (u8, u64) {
    word.iter().enumerate().fold((0, !0), |(state, alike), (plane, bits)| {
        let bit = bits >> index & 1;
        (state | (bit as u8) << plane, alike & (bits ^ bit.wrapping_sub(1)))
    })
}

/// Calls `visit(state, cells)` for each live state that occurs in a word.
#[inline]
pub fn for_each_state(word: &[u64], mut visit: impl FnMut(u8, u64)) {
    let mut live = live_cells(word);
    while live != 0 {
        let (state, alike) = cells_like(word, live.trailing_zeros());
        visit(state, alike);
        live &= !alike;
    }
}

/// A word in `planes` bit planes, with each live state mapped through `change`.
pub(crate) fn recoloured_word(word: &[u64], planes: usize, change: impl Fn(u8) -> u8) -> [u64; MAX_PLANES] {
    let mut bits = [0; MAX_PLANES];
    for_each_state(word, |state, cells| {
        let state = change(state);
        (0..planes).for_each(|plane| bits[plane] |= cells * u64::from(state >> plane & 1));
    });
    bits
}

/// Collects cells that arrive in reading order. A span's first and last words are never empty.
pub struct CellsBuilder(Cells);

impl CellsBuilder {
    pub fn new(planes: usize) -> Self {
        Self(Cells { spans: Vec::new(), planes: vec![Vec::new(); planes] })
    }

    /// Adds up to 64 cells from (x, y) rightwards, given as one word for each plane. Planes left out are empty.
    #[inline]
    pub fn put(&mut self, x: i64, y: i64, word: &[u64]) {
        let live = live_cells(word);
        if live == 0 {
            return;
        }
        let used = self.0.word_count();
        let reaches = |span: &&Span| span.y == y && ((x - span.x) / 64) < (used - span.start + MAX_GAP_WORDS) as i64;
        let span = self.0.spans.last().filter(reaches).copied().unwrap_or_else(|| {
            self.0.spans.push(Span { x, y, start: used });
            Span { x, y, start: used }
        });
        let offset = (x - span.x) as usize;
        let (index, shift) = (span.start + offset / 64, (offset % 64) as u32);
        let spills = live.leading_zeros() < shift;
        for (plane, &bits) in self.0.planes.iter_mut().zip(word.iter().chain(std::iter::repeat(&0))) {
            while plane.len() <= index {
                plane.push(0);
            }
            plane[index] |= bits << shift;
            if spills {
                plane.push(bits >> (64 - shift));
            }
        }
    }

    /// Reserves this many words in each plane. `finish` frees what is unused.
    pub(crate) fn reserve(&mut self, words: usize) {
        self.0.planes.iter_mut().for_each(|plane| plane.reserve(words));
    }

    /// Adds a whole row, as `put` would word by word. `lines` has its words in each plane, one plane after another.
    #[inline]
    pub(crate) fn put_row(&mut self, x: i64, y: i64, lines: &[u64]) {
        let (words, mut next) = (lines.len() / self.0.planes.len(), 0);
        let is_live = |&index: &usize| lines[index] != 0 || lines[index..].iter().step_by(words).any(|&bits| bits != 0);
        while let Some(first) = (next..words).find(is_live) {
            next = first + 1;
            while let Some(index) = (next..words.min(next + MAX_GAP_WORDS)).rev().find(is_live) {
                next = index + 1;
            }
            self.0.spans.push(Span { x: x + 64 * first as i64, y, start: self.0.word_count() });
            let planes = self.0.planes.iter_mut().zip(lines.chunks(words));
            planes.for_each(|(plane, line)| plane.extend(&line[first..next]));
        }
    }

    /// Adds cells that are a byte each.
    #[inline]
    pub fn put_bytes(&mut self, x: i64, y: i64, states: &[u8]) {
        let (whole, rest) = states.as_chunks::<64>();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        for (x, states) in (x..).step_by(64).zip(whole.iter().chain((!rest.is_empty()).then_some(&last))) {
            let word = &mut [0; MAX_PLANES][..self.0.planes.len()];
            for (plane, bits) in word.iter_mut().enumerate() {
                // The multiplication gathers the low bits of eight bytes in the top one.
                let gathered = |bytes: &[u8; 8]| {
                    (u64::from_le_bytes(*bytes) >> plane & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080)
                };
                *bits = states.as_chunks().0.iter().fold(0, |bits, bytes| bits >> 8 | gathered(bytes) & 0xFF << 56);
            }
            self.put(x, y, word);
        }
    }

    #[inline]
    pub fn put_run(&mut self, x: i64, y: i64, length: u64, state: u8) {
        for done in (0..length).step_by(64) {
            let cells = !0u64 >> (64 - (length - done).min(64));
            let word: [u64; MAX_PLANES] = std::array::from_fn(|plane| cells * u64::from(state >> plane & 1));
            self.put(x + done as i64, y, &word[..self.0.planes.len()]);
        }
    }

    /// The memory taken so far.
    #[inline]
    pub fn bytes(&self) -> u128 {
        self.0.bytes() as u128
    }

    pub fn finish(mut self) -> Cells {
        self.0.planes.iter_mut().filter(|plane| plane.capacity() > 2 * plane.len() + 64).for_each(Vec::shrink_to_fit);
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_joined_across_words() {
        let runs = [(-70, -3, 200, 1), (130, -3, 1, 2), (1 << 40, -3, 64, 2), (5, 9, 1, 1)];
        let mut builder = CellsBuilder::new(2);
        for (x, y, length, state) in runs {
            builder.put_run(x, y, length, state);
        }
        let cells = builder.finish();
        let mut found = Vec::new();
        cells.for_each_run(|x, y, length, state| found.push((x, y, length, state)));
        assert_eq!(found, runs);
        assert_eq!(cells.counts(3), [201, 65]);
        assert_eq!(cells.bounds(), Some(Rect { left: -70, top: -3, right: (1 << 40) + 64, bottom: 10 }));
        assert!(cells.word_count() < 10);
    }
}
