//! The engine for bounded grids: two boards that take turns as source and target.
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

use std::ops::Range;

use num_bigint::BigUint;
use rayon::ThreadPool;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Advance, Context, Engine, low_word};
use crate::control::Control;
use crate::error::Result;
use crate::grid::{Board, Body, Cells, Edges, RowLayout, Size};
use crate::kernel::{Kernel, Site};
use crate::memory::Budget;

/// The most generations in a pass.
const PASS_GENERATIONS: usize = 64;

/// The wave advances this many bytes of rows at a time, so that source and target stay in the first-level cache.
const WAVE_BYTES: usize = 12 << 10;

/// Fewer rows than this spend too much on the two rows whose sums start each column.
const MIN_WAVE_ROWS: usize = 16;

/// Words updated between two looks at the caller's `Control`.
const WORDS_PER_CALL: usize = 1 << 25;

/// With more generations than this to go, the grid is hashed every so many, in the hope of skipping whole cycles.
const FAR_GENERATIONS: u32 = 4096;
const FAR_CALL_GENERATIONS: usize = 240;

/// Words updated in a pass, below which threads cost more than they give.
const THREADED_WORDS: usize = 1 << 17;

/// More bands than threads let a fast core take over from a slow one.
const BANDS_PER_THREAD: usize = 2;

pub(super) struct Dense {
    /// Its sides are always filled; its ends are filled before each use.
    board: Board,
    spare: Option<Board>,
    /// The hash of an earlier generation since which nothing was drawn, how long ago that was, and when to take another.
    landmark: Option<(u128, u64, u64)>,
    /// A number of generations after which the grid is known to repeat.
    period: Option<u64>,
}

pub(super) fn check_room(budget: Budget, size: Size, edges: Edges, planes: usize) -> Result<()> {
    budget.check(2 * Board::bytes(&RowLayout::new(size, edges, planes), size.height()), || format!("a grid of {size}"))
}

impl Dense {
    pub(super) fn new(context: &Context, size: Size, edges: Edges, cells: &Cells) -> Result<Self> {
        let mut board = Board::empty(RowLayout::new(size, edges, context.kernel.planes()), size.centred())?;
        board.load(cells);
        Ok(Self { board, spare: None, landmark: None, period: None })
    }

    /// Brent's method, on the generations at which calls end. It finds some multiple of the period.
    fn look_for_cycle(&mut self, generations: u64) {
        let digest = digest(&self.board);
        self.landmark = match self.landmark.map(|(earlier, age, span)| (earlier, age + generations, span)) {
            Some((earlier, age, _)) if earlier == digest => {
                self.period = Some(age);
                None
            }
            Some((earlier, age, span)) if age < span => Some((earlier, age, span)),
            known => Some((digest, 0, 2 * known.map_or(generations, |(_, age, _)| age))),
        };
    }
}

impl Engine for Dense {
    fn advance(&mut self, context: &Context, generation: &BigUint, limit: &BigUint, _: &Control) -> Result<Advance> {
        if let Some(period) = self.period.filter(|&period| *limit >= period.into()) {
            return Ok(Advance::certain(limit - limit % period));
        }
        let is_far = self.period.is_none() && *limit > FAR_GENERATIONS.into();
        let board = &mut self.board;
        let spare = match &mut self.spare {
            Some(spare) => spare,
            empty => empty.insert(Board::empty(board.layout, board.rect)?),
        };
        let words = board.layout.row_words() * board.height();
        let pass_generations = PASS_GENERATIONS.min(board.height() / 4).clamp(1, (8 * WORDS_PER_CALL / words).max(1));
        let share = (WORDS_PER_CALL / (words + 64)).max(1);
        let wanted = if is_far { share.min(FAR_CALL_GENERATIONS) } else { share }.next_multiple_of(pass_generations);
        let total = usize::try_from(limit).map_or(wanted, |limit| limit.min(wanted));

        let mut drew = false;
        for done in (0..total).step_by(pass_generations) {
            let generation = low_word(generation).wrapping_add(done as u64);
            let pass = Pass {
                kernel: &context.kernel,
                layout: board.layout,
                corner: Site { x: board.rect.left, y: board.rect.top, generation },
                generations: pass_generations.min(total - done),
            };
            drew |= pass.run(board, spare, context.workers.pool_for(words * pass.generations, THREADED_WORDS));
        }
        if is_far && !drew {
            self.look_for_cycle(total as u64);
        } else {
            self.landmark = None;
        }
        Ok(Advance { drew, ..Advance::certain(total.into()) })
    }

    fn counts(&self, context: &Context) -> Vec<BigUint> {
        let mut counts = vec![0; context.kernel.states() - 1];
        self.board.for_each_row(|_, lines| context.kernel.count(lines, &mut counts));
        counts.into_iter().map(BigUint::from).collect()
    }

    fn body(&self) -> Body {
        Body::Rows(self.board.cells())
    }

    fn digest(&self) -> Option<u128> {
        Some(digest(&self.board))
    }

    fn release_scratch(&mut self) {
        self.spare = None;
    }
}

fn digest(board: &Board) -> u128 {
    let mut hasher = Xxh3Default::new();
    board.for_each_row(|_, lines| hasher.update(bytemuck::cast_slice(lines)));
    hasher.digest128()
}

/// Some generations of the whole grid. Rows are numbered from 1, after the halo row.
struct Pass<'a> {
    kernel: &'a Kernel,
    layout: RowLayout,
    corner: Site,
    generations: usize,
}

/// The same rows of both boards. Step `k` of a pass, counted from 1, writes into board `k % 2`.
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
    fn run(&self, board: &mut Board, spare: &mut Board, pool: Option<&ThreadPool>) -> bool {
        let height = board.height();
        let mut drew = false;
        // A band must hold the wedges at both of its ends, and the row that each reads.
        let most_bands = height / (2 * self.generations + 2);
        let small = 8 * self.layout.row_words() * height <= WAVE_BYTES;
        let banded = most_bands > 0 && (pool.is_some() || !small);
        match pool {
            Some(pool) if most_bands > 1 => {
                let bands = most_bands.min(BANDS_PER_THREAD * pool.current_num_threads());
                drew = pool.install(|| self.run_threaded(board, spare, bands));
            }
            _ if banded => drew = self.advance_band(&mut Slab::whole(board, spare), 1..height + 1),
            _ => {}
        }
        // What is left needs the halo rows, and so goes one generation at a time.
        for step in 1..=self.generations {
            if step % 2 == 1 {
                board.fill_ends()
            } else {
                spare.fill_ends()
            }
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
            (1..=self.generations)
                .map(|step| self.advance_rows(&mut slab, step, cut - step..cut + step))
                .fold(false, either)
        };
        let slabs = Slab::whole(board, spare).split(&cuts, row_words);
        let in_bands = slabs.into_par_iter().with_max_len(1).map(band).reduce(|| false, either);
        let slabs = Slab::whole(board, spare).split(&middles, row_words);
        in_bands | slabs.into_par_iter().zip(&cuts[1..]).map(wedge).reduce(|| false, either)
    }

    /// Takes a few rows through every generation, each one row higher than the last, before moving down.
    fn advance_band(&self, slab: &mut Slab<'_>, band: Range<usize>) -> bool {
        let wave = (WAVE_BYTES / (8 * self.layout.row_words())).max(MIN_WAVE_ROWS);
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
        let site = Site { y: self.corner.y + rows.start as i64 - 1, generation, ..self.corner };
        let drew = self.kernel.advance_strip(&self.layout, source, target, site);
        self.layout.fill_sides(target);
        drew
    }
}
