//! A bounded grid as dense bit planes inside a halo. The topology only affects how the halo is filled.

use ashlab_base::{Result, out_of_memory};

use crate::interleaving::{deinterleave, interleave};
use crate::{Cells, CellsBuilder, Rect, Surface, word_at};

/// Words in a cache line, and in the widest vector.
const LINE_WORDS: usize = 8;

/// How rows lie in memory. A row is one line for each plane, and a line is the left halo's words, the cells, and
/// padding that starts with the right halo. The rest of the padding is scratch, which lets kernels write whole vectors.
#[derive(Clone, Copy, Debug)]
pub struct RowLayout {
    pub width: usize,
    pub planes: usize,
    /// The width of the halo, in cells. If it is over 1, the surface is plain and no side is shorter.
    pub reach: usize,
    /// Words from one line to the next.
    pub stride: usize,
    /// The number of parts that a line's cells are dealt to: a power of two up to 16. Part `k` has the cells whose x is
    /// `k` modulo this. The parts lie from last to first, so the two that need a halo are the two beside it.
    pub ways: usize,
    padded_words: usize,
    surface: Surface,
}

impl RowLayout {
    /// Lines of at most this many words are padded for the narrowest vector only.
    pub const NARROW_WORDS: usize = 2;

    pub fn new(width: usize, surface: Surface, planes: usize, reach: usize) -> Self {
        let words = width.div_ceil(64) + 2 * (reach.div_ceil(64) - 1);
        let vector = if words <= Self::NARROW_WORDS { Self::NARROW_WORDS } else { LINE_WORDS };
        let padded_words = words.next_multiple_of(vector);
        Self { width, planes, reach, stride: padded_words + vector, ways: 1, padded_words, surface }
    }

    /// Words in a line that hold cells.
    #[inline]
    pub fn words(&self) -> usize {
        self.width.div_ceil(64)
    }

    /// Words in a line that a kernel may write.
    #[inline]
    pub fn padded_words(&self) -> usize {
        self.padded_words
    }

    /// The word of a line at which a part starts, at range 1.
    #[inline]
    pub fn part_start(&self, part: usize) -> usize {
        1 + (self.ways - 1 - part) * (self.padded_words() >> self.ways.ilog2())
    }

    /// The word and the bit of a line that hold a cell, at range 1.
    #[inline]
    fn locate(&self, x: usize) -> (usize, usize) {
        let index = x >> self.ways.ilog2();
        (self.part_start(x & (self.ways - 1)) + index / 64, index % 64)
    }

    /// Words in a line before the cells.
    #[inline]
    pub fn halo_words(&self) -> usize {
        self.reach.div_ceil(64)
    }

    /// Words from one row to the next.
    #[inline]
    pub fn row_words(&self) -> usize {
        self.stride * self.planes
    }

    /// Whether the halo beside a row comes from that row alone.
    #[inline]
    pub fn has_plain_sides(&self) -> bool {
        self.surface.is_plain(1)
    }

    /// Whether the grid is a box or an untwisted torus.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.surface.is_plain(0) && self.has_plain_sides()
    }

    /// Whether a plain grid is a torus.
    #[inline]
    pub fn wraps(&self) -> bool {
        self.surface != Surface::Flat
    }

    /// Fills the halo on both sides of whole rows, if the sides are plain.
    #[inline]
    pub fn fill_sides(&self, rows: &mut [u64]) {
        if self.reach > 1 {
            return rows.chunks_exact_mut(self.stride).for_each(|line| self.fill_wide_sides(line));
        }
        let ((last_word, last_bit), (halo_word, halo_bit)) = (self.locate(self.width - 1), self.locate(self.width));
        let (first_word, wraps) = (self.part_start(0), u64::from(self.wraps()));
        assert!(first_word.max(last_word).max(halo_word) < self.stride);
        if self.width == 64 * self.padded_words() && self.has_plain_sides() {
            // The halo has words of its own, which no kernel writes. A dead one stays clear.
            for line in rows.chunks_exact_mut(self.stride).take_while(|_| self.wraps()) {
                (line[0], line[halo_word]) = (line[last_word] & 1 << 63, line[first_word] & 1);
            }
            return;
        }
        for line in rows.chunks_exact_mut(self.stride) {
            let (first, last) = (line[first_word] & wraps, line[last_word] >> last_bit & wraps);
            line[0] = last << 63;
            line[halo_word] = line[halo_word] & !(!0 << halo_bit) | first << halo_bit;
        }
    }

    fn fill_wide_sides(&self, line: &mut [u64]) {
        let (halo, end, bit) = (self.halo_words(), self.halo_words() + self.width / 64, self.width % 64);
        line[end] &= !(!0 << bit);
        // Filling nothing would still cost a call of `memset`.
        if let rest @ [_, ..] = &mut line[end + 1..halo + self.words() + halo] {
            rest.fill(0);
        }
        if self.surface == Surface::Flat {
            return;
        }
        for word in 0..halo {
            let (from, to) = (self.width / 64 + word, end + word);
            line[word] = line[from] >> bit | line[from + 1].unbounded_shl(64 - bit as u32);
            let first_cells = line[halo + word];
            line[to] |= first_cells << bit;
            if bit > 0 {
                line[to + 1] |= first_cells >> (64 - bit);
            }
        }
    }
}

pub struct Board {
    pub layout: RowLayout,
    pub rect: Rect,
    words: Vec<u64>,
    /// Unused words at the start, which put the first cells of each line on a cache line.
    skipped: usize,
}

impl Board {
    pub fn bytes(layout: &RowLayout, height: u64) -> u128 {
        8 * layout.row_words() as u128 * u128::from(height + 2 * layout.reach as u64)
    }

    pub fn empty(layout: RowLayout, rect: Rect) -> Result<Self> {
        let length = layout.row_words() * (rect.height() as usize + 2 * layout.reach) + LINE_WORDS;
        let words: Vec<u64> = bytemuck::try_zeroed_vec(length).map_err(|()| out_of_memory(8 * length))?;
        let skipped = (words.as_ptr().addr() / 8 + layout.halo_words()).wrapping_neg() % LINE_WORDS;
        Ok(Self { layout, rect, words, skipped })
    }

    #[inline]
    pub fn height(&self) -> usize {
        self.rect.height() as usize
    }

    /// All rows: the halo above, the grid's rows, and the halo below.
    #[inline]
    pub fn rows_mut(&mut self) -> &mut [u64] {
        let length = self.words.len() - LINE_WORDS;
        &mut self.words[self.skipped..][..length]
    }

    #[inline]
    pub fn rows(&self) -> &[u64] {
        &self.words[self.skipped..][..self.words.len() - LINE_WORDS]
    }

    /// Fills the halo rows, corners included, from rows whose sides are filled.
    pub fn fill_ends(&mut self) {
        let (row, reach, height) = (self.layout.row_words(), self.layout.reach, self.height());
        if !self.layout.is_plain() {
            let width = self.rect.width();
            self.fill_cells([-1, height as i64].into_iter().flat_map(|j| (-1..=width).map(move |i| [i, j])));
        } else if self.layout.wraps() {
            self.rows_mut().copy_within(height * row..(height + reach) * row, 0);
            self.rows_mut().copy_within(reach * row..2 * reach * row, (height + reach) * row);
        }
    }

    /// Fills the parts of the halo that [`RowLayout::fill_sides`] does not.
    pub fn fill_halo(&mut self) {
        if !self.layout.has_plain_sides() {
            let width = self.rect.width();
            self.fill_cells((0..self.rect.height()).flat_map(|j| [[-1, j], [width, j]]));
        }
        self.fill_ends();
    }

    /// Fills places of a halo of width 1, one by one.
    fn fill_cells(&mut self, places: impl Iterator<Item = [i64; 2]>) {
        let (layout, sides) = (self.layout, [self.rect.width(), self.rect.height()]);
        let locate = |[i, j]: [i64; 2]| ((j + 1) as usize * layout.row_words() + (i + 64) as usize / 64, (i + 64) % 64);
        let rows = self.rows_mut();
        for place in places {
            let Some((from, from_bit)) = layout.surface.wrapped_cell(sides, place).map(locate) else { continue };
            let (to, to_bit) = locate(place);
            for line in (0..layout.row_words()).step_by(layout.stride) {
                rows[to + line] = rows[to + line] & !(1 << to_bit) | (rows[from + line] >> from_bit & 1) << to_bit;
            }
        }
    }

    /// Adds a word of cells, whose live ones must lie inside the grid, to a board in reading order. The sides must be
    /// filled afterwards.
    #[inline]
    pub fn put(&mut self, x: i64, y: i64, word: &[u64]) {
        let layout = self.layout;
        // A word may start left of the grid, by less than a word.
        let offset = (x - self.rect.left + 64 * layout.halo_words() as i64) as usize;
        let index = ((y - self.rect.top) as usize + layout.reach) * layout.row_words() + offset / 64;
        let rows = self.rows_mut();
        for (plane, &bits) in word.iter().enumerate() {
            let spread = u128::from(bits) << (offset % 64);
            rows[index + plane * layout.stride] |= spread as u64;
            rows[index + plane * layout.stride + 1] |= (spread >> 64) as u64;
        }
    }

    pub fn fill_sides(&mut self) {
        let layout = self.layout;
        layout.fill_sides(self.rows_mut());
    }

    /// Rearranges the cells for another number of [`RowLayout::ways`]. Over 1, the grid must be plain and of range 1.
    pub fn set_ways(&mut self, ways: usize) {
        if ways != self.layout.ways {
            let (old, new) = (self.layout, RowLayout { ways, ..self.layout });
            deinterleave(&old, self.rows_mut());
            interleave(&new, self.rows_mut());
            self.layout = new;
            self.fill_sides();
        }
    }

    /// Calls `visit` with a few rows at a time, without halo or padding: ordered by row, or else by plane.
    pub fn for_each_block(&self, by_plane: bool, mut visit: impl FnMut(&[u64])) {
        const BLOCK_WORDS: usize = 512;
        let (RowLayout { planes, stride, reach, .. }, words) = (self.layout, self.layout.words());
        let max_rows = (BLOCK_WORDS / (words * planes)).clamp(1, self.height());
        let last = !0 >> (64 * words - self.layout.width);
        let mut clean = vec![0; max_rows * planes * words];
        let all_rows = &self.rows()[reach * planes * stride..][..self.height() * planes * stride];
        let mut in_order = Vec::new();
        for mut block in all_rows.chunks(max_rows * planes * stride) {
            if self.layout.ways > 1 {
                block.clone_into(&mut in_order);
                deinterleave(&self.layout, &mut in_order);
                block = &in_order;
            }
            let rows = block.len() / (planes * stride);
            let [row_step, plane_step] = if by_plane { [words, rows * words] } else { [planes * words, words] };
            for (plane, row) in (0..planes).flat_map(|plane| (0..rows).map(move |row| (plane, row))) {
                let line = &block[(row * planes + plane) * stride + self.layout.halo_words()..][..words];
                // A narrow line is copied in place, where a slice would cost a call.
                match (&mut clean[row * row_step + plane * plane_step..][..words], line) {
                    ([to], [from]) => *to = from & last,
                    ([first, to], [whole, from]) => (*first, *to) = (*whole, from & last),
                    (to, from) => {
                        to.copy_from_slice(from);
                        to[words - 1] &= last;
                    }
                }
            }
            visit(&clean[..rows * planes * words]);
        }
    }

    /// Calls `visit(x, y, planes)` for each word, in reading order.
    pub fn for_each_word(&self, mut visit: impl FnMut(i64, i64, &[u64])) {
        let (planes, words) = (self.layout.planes, self.layout.words());
        let mut y = self.rect.top;
        self.for_each_block(false, |block| {
            for lines in block.chunks(planes * words) {
                (0..words).for_each(|index| {
                    visit(self.rect.left + 64 * index as i64, y, &word_at(lines, words, index)[..planes])
                });
                y += 1;
            }
        });
    }

    pub fn cells(&self) -> Cells {
        /// A copy of up to so many words is made without growing, which would copy it again.
        const MAX_RESERVED_WORDS: usize = 1 << 20;
        let mut builder = CellsBuilder::new(self.layout.planes);
        let (words, mut rows) = (self.layout.words(), self.rect.top..);
        builder.reserve((words * self.height()).min(MAX_RESERVED_WORDS));
        self.for_each_block(false, |block| {
            let lines = block.chunks(self.layout.planes * words);
            lines.zip(&mut rows).for_each(|(lines, y)| builder.put_row(self.rect.left, y, lines));
        });
        builder.finish()
    }
}
