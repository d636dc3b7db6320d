//! Some generations of a whole board.
//!
//! A large grid would stream through memory once a generation, so a pass computes many generations at once. The grid
//! is cut into bands. Each band advances alone, giving up one row at both ends with every generation, as a wave that
//! stays in the cache. The wedges left between bands are then filled in. No cell is computed twice.
//!
//! ```text
//! generation ^  \  /‾‾‾‾‾‾‾‾\    /‾‾‾‾‾‾‾‾\  /
//!            |   \/   band   \  /   band   \/
//!            +------------------------------> rows
//! ```
//!
//! That needs range 1, and sides that each row fills from itself. Any other pass is one generation.

use std::ops::Range;

use ashlab_grid::{Board, RowLayout};
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::kernel::{Kernel, Site};
use crate::workers::band_count;

/// The wave advances this many bytes of rows at a time, so that source and target stay near the core.
const WAVE_BYTES: usize = 18 << 10;

/// Fewer rows than this spend too much on the two rows whose sums start each column.
const MIN_WAVE_ROWS: usize = 32;

pub(super) struct Pass<'a> {
    pub(super) kernel: &'a Kernel,
    pub layout: RowLayout,
    pub(super) corner: Site,
    pub generations: usize,
}

/// The same rows of both boards, numbered from 1 after the halo row. Step `k` of a pass, counted from 1, writes into
/// board `k % 2`.
struct Slab<'a> {
    rows: Range<usize>,
    boards: [&'a mut [u64]; 2],
}

impl<'a> Slab<'a> {
    fn whole(first: &'a mut Board, second: &'a mut Board) -> Self {
        Self { rows: 0..first.height() + 2, boards: [first.rows_mut(), second.rows_mut()] }
    }

    /// The slabs between consecutive `cuts`.
    fn split(self, cuts: &[usize], row_words: usize) -> Vec<Self> {
        let mut rest = self.boards.map(|board| &mut board[(cuts[0] - self.rows.start) * row_words..]);
        let slab = |ends: &[usize]| {
            let length = (ends[1] - ends[0]) * row_words;
            let boards = rest.each_mut().map(|rest| rest.split_off_mut(..length).expect("cuts lie inside the slab"));
            Self { rows: ends[0]..ends[1], boards }
        };
        cuts.windows(2).map(slab).collect()
    }
}

impl Pass<'_> {
    /// Leaves the result in `board`, and returns whether a random number was drawn.
    pub(super) fn run(&self, board: &mut Board, spare: &mut Board, pool: Option<&ThreadPool>) -> bool {
        if self.generations == 1 {
            return self.run_once(board, spare, pool);
        }
        let height = board.height();
        let mut drew = false;
        // A band must hold the wedges at both of its ends, and the row that each reads.
        let max_bands = height / (2 * self.generations + 2);
        let small = 8 * self.layout.row_words() * height <= WAVE_BYTES;
        let banded = max_bands > 0 && (pool.is_some() || !small);
        match pool {
            Some(pool) if max_bands > 1 => {
                let bands = max_bands.min(band_count(Some(pool)));
                drew = pool.install(|| self.run_threaded(board, spare, bands));
            }
            _ if banded => drew = self.advance_band(&mut Slab::whole(board, spare), 1..height + 1),
            _ => {}
        }
        // What is left needs the halo rows, and so goes one generation at a time.
        for step in 1..=self.generations {
            let source = if step % 2 == 1 { &mut *board } else { &mut *spare };
            source.fill_ends();
            let mut slab = Slab::whole(board, spare);
            let (top, bottom) = if banded { (step, step) } else { (height, 0) };
            drew |= self.advance_rows(&mut slab, step, 1..1 + top);
            drew |= self.advance_rows(&mut slab, step, height + 1 - bottom..height + 1);
        }
        if self.generations % 2 == 1 {
            std::mem::swap(board, spare);
        }
        drew
    }

    fn run_once(&self, board: &mut Board, spare: &mut Board, pool: Option<&ThreadPool>) -> bool {
        board.fill_halo();
        let height = board.height();
        let row_words = self.layout.row_words();
        let halo = self.layout.reach * self.layout.row_words();
        let (source, target) = (&*board.rows_mut(), &mut spare.rows_mut()[halo..halo + height * row_words]);
        let rows = height.div_ceil(band_count(pool));
        let band = |(band, target): (usize, &mut [u64])| {
            let source = &source[band * rows * row_words..][..target.len() + 2 * halo];
            self.advance_strip(source, target, Site { y: self.corner.y + (band * rows) as i64, ..self.corner })
        };
        let drew = match pool {
            Some(pool) => pool.install(|| {
                target.par_chunks_mut(rows * row_words).enumerate().map(band).reduce(|| false, |a, b| a | b)
            }),
            None => band((0, target)),
        };
        std::mem::swap(board, spare);
        drew
    }

    fn run_threaded(&self, board: &mut Board, spare: &mut Board, bands: usize) -> bool {
        let (height, row_words) = (board.height(), self.layout.row_words());
        let cuts: Vec<_> = (0..=bands).map(|band| 1 + height * band / bands).collect();
        let middles: Vec<_> = cuts.windows(2).map(|ends| ends[0].midpoint(ends[1])).collect();
        let either = |a, b| a | b;
        let band = |mut slab: Slab<'_>| {
            let rows = slab.rows.clone();
            self.advance_band(&mut slab, rows)
        };
        let wedge = |(mut slab, &cut): (Slab<'_>, &usize)| {
            let advance = |step| self.advance_rows(&mut slab, step, cut - step..cut + step);
            (1..=self.generations).map(advance).fold(false, either)
        };
        let slabs = Slab::whole(board, spare).split(&cuts, row_words);
        let in_bands = slabs.into_par_iter().with_max_len(1).map(band).reduce(|| false, either);
        let slabs = Slab::whole(board, spare).split(&middles, row_words);
        in_bands | slabs.into_par_iter().zip(&cuts[1..]).map(wedge).reduce(|| false, either)
    }

    /// Takes a few rows through every generation, each one row higher than the last, before moving down.
    fn advance_band(&self, slab: &mut Slab<'_>, band: Range<usize>) -> bool {
        let wave = (WAVE_BYTES / (8 * self.layout.row_words())).max(MIN_WAVE_ROWS) & !1;
        let mut drew = false;
        for front in band.clone().step_by(wave) {
            for step in 1..=self.generations {
                let start = front.saturating_sub(step).max(band.start + step);
                let end = (front + wave).min(band.end).saturating_sub(step);
                drew |= self.advance_rows(slab, step, start..end);
            }
        }
        drew
    }

    #[inline]
    fn advance_rows(&self, slab: &mut Slab<'_>, step: usize, rows: Range<usize>) -> bool {
        if rows.is_empty() {
            return false;
        }
        let offset = |row: usize| (row - slab.rows.start) * self.layout.row_words();
        let [even, odd] = &mut slab.boards;
        let (source, target) = if step % 2 == 1 { (even, odd) } else { (odd, even) };
        let source = &source[offset(rows.start - 1)..offset(rows.end + 1)];
        let target = &mut target[offset(rows.start)..offset(rows.end)];
        let generation = self.corner.generation.wrapping_add(step as u64 - 1);
        self.advance_strip(source, target, Site { y: self.corner.y + rows.start as i64 - 1, generation, ..self.corner })
    }

    #[inline]
    fn advance_strip(&self, source: &[u64], target: &mut [u64], site: Site) -> bool {
        let drew = self.kernel.advance_strip(&self.layout, source, target, site);
        self.layout.fill_sides(target);
        drew
    }
}
