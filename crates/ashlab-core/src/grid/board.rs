//! A bounded grid as bit planes inside a halo. The topology is nothing but the way that the halo is filled.

use super::{Cells, CellsBuilder, Edges, Rect, Size, word_at};
use crate::error::Result;
use crate::memory::refused_by_system;

/// Words in a cache line, and in the widest vector.
const LINE_WORDS: usize = 8;

/// How rows lie in memory. A row is one line for each plane, and a line is a halo word, the cells, and padding whose
/// first bit is the other halo. The rest of the padding is scratch, which lets kernels write whole vectors.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowLayout {
    pub(crate) width: usize,
    pub(crate) planes: usize,
    /// Words from one line to the next.
    pub(crate) stride: usize,
    edges: Edges,
}

impl RowLayout {
    /// Lines of at most this many words are padded for the narrowest vector only.
    pub(crate) const NARROW_WORDS: usize = 2;

    pub(crate) fn new(size: Size, edges: Edges, planes: usize) -> Self {
        let width = size.width() as usize;
        let words = width.div_ceil(64);
        let vector = if words <= Self::NARROW_WORDS { Self::NARROW_WORDS } else { LINE_WORDS };
        Self { width, planes, stride: words.next_multiple_of(vector) + vector, edges }
    }

    /// Words in a line that hold cells.
    pub(crate) fn words(&self) -> usize {
        self.width.div_ceil(64)
    }

    /// Words from one row to the next.
    pub(crate) fn row_words(&self) -> usize {
        self.stride * self.planes
    }

    /// Fills the halo on both sides of whole rows.
    #[inline]
    pub(crate) fn fill_sides(&self, rows: &mut [u64]) {
        let (last_word, last_bit) = (1 + (self.width - 1) / 64, (self.width - 1) % 64);
        let (halo_word, halo_bit) = (1 + self.width / 64, self.width % 64);
        let wraps = u64::from(self.edges == Edges::Wrapped);
        assert!(last_word <= halo_word && halo_word < self.stride);
        for line in rows.chunks_exact_mut(self.stride) {
            let (first, last) = (line[1] & wraps, line[last_word] >> last_bit & wraps);
            line[0] = last << 63;
            line[halo_word] = line[halo_word] & !(!0 << halo_bit) | first << halo_bit;
        }
    }
}

pub(crate) struct Board {
    pub(crate) layout: RowLayout,
    pub(crate) rect: Rect,
    words: Vec<u64>,
    /// Unused words at the start, which put the first cells of each line on a cache line.
    skipped: usize,
}

impl Board {
    pub(crate) fn bytes(layout: &RowLayout, height: u64) -> u128 {
        8 * layout.row_words() as u128 * u128::from(height + 2)
    }

    pub(crate) fn empty(layout: RowLayout, rect: Rect) -> Result<Self> {
        let length = layout.row_words() * (rect.height() as usize + 2) + LINE_WORDS;
        let words: Vec<u64> = bytemuck::try_zeroed_vec(length).map_err(|()| refused_by_system(8 * length))?;
        let skipped = (2 * LINE_WORDS - 1 - words.as_ptr().addr() / 8 % LINE_WORDS) % LINE_WORDS;
        Ok(Self { layout, rect, words, skipped })
    }

    pub(crate) fn height(&self) -> usize {
        self.rect.height() as usize
    }

    /// All rows: the halo row above, the grid's rows, and the halo row below.
    pub(crate) fn rows_mut(&mut self) -> &mut [u64] {
        let length = self.words.len() - LINE_WORDS;
        &mut self.words[self.skipped..][..length]
    }

    /// Fills the halo rows, corners included, from rows whose sides are filled.
    pub(crate) fn fill_ends(&mut self) {
        if self.layout.edges == Edges::Wrapped {
            let (row, height) = (self.layout.row_words(), self.height());
            self.rows_mut().copy_within(height * row..(height + 1) * row, 0);
            self.rows_mut().copy_within(row..2 * row, (height + 1) * row);
        }
    }

    /// Adds `cells`, which must lie inside the grid, and fills the sides.
    pub(crate) fn load(&mut self, cells: &Cells) {
        let (layout, rect) = (self.layout, self.rect);
        let rows = self.rows_mut();
        cells.for_each_word(|x, y, word| {
            // A word may start left of the grid, by less than the halo word.
            let offset = (x - rect.left + 64) as usize;
            let index = (y - rect.top + 1) as usize * layout.row_words() + offset / 64;
            for (plane, &bits) in word.iter().enumerate() {
                let spread = u128::from(bits) << (offset % 64);
                rows[index + plane * layout.stride] |= spread as u64;
                rows[index + plane * layout.stride + 1] |= (spread >> 64) as u64;
            }
        });
        layout.fill_sides(rows);
    }

    /// Calls `visit(y, lines)` for each row, with its planes one after another and free of halo and padding.
    pub(crate) fn for_each_row(&self, mut visit: impl FnMut(i64, &[u64])) {
        let (layout, words) = (&self.layout, self.layout.words());
        let mut clean = vec![0; words * layout.planes];
        let rows = self.words[self.skipped..].chunks_exact(layout.row_words()).skip(1);
        for (y, row) in (self.rect.top..self.rect.bottom).zip(rows) {
            for (clean, line) in clean.chunks_exact_mut(words).zip(row.chunks_exact(layout.stride)) {
                clean.copy_from_slice(&line[1..=words]);
                clean[words - 1] &= !0 >> (64 * words - layout.width);
            }
            visit(y, &clean);
        }
    }

    pub(crate) fn cells(&self) -> Cells {
        let (planes, words) = (self.layout.planes, self.layout.words());
        let mut builder = CellsBuilder::new(planes);
        self.for_each_row(|y, lines| {
            for index in 0..words {
                let word = word_at(lines, words, index);
                builder.put(self.rect.left + 64 * index as i64, y, &word);
            }
        });
        builder.finish()
    }
}
