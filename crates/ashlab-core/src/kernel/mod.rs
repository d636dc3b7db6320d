//! Kernels turn a rule into the next generation of a strip of rows, of tiles, or of HashLife's leaves.
//!
//! This is the only module with SIMD or `unsafe`. A rule's circuit ([`logic`]) is written once, for any vector, and
//! compiled into each shape of loop at every SIMD level; the level is picked when the program runs.

#![allow(unsafe_code)]

mod bits;
mod level;
mod logic;
pub(crate) mod square;
mod strip;
pub(crate) mod tile;
mod window;

use fearless_simd::{Level, Simd, SimdBase, dispatch, u32x16, u64x2};

pub use level::SimdLevel;

use crate::error::Result;
use crate::grid::{Leaf, RowLayout, for_each_state, word_at};
use crate::random::{Draws, Purpose};
use crate::rule::{Rule, Test, Update};

/// Evaluates `$body` with `$logic` bound to the circuit of `$kernel` for vectors like `$zero`.
macro_rules! with_logic {
    ($kernel:expr, $zero:expr, $logic:ident => $body:expr) => {
        match $kernel.update {
            Update::LIFE => {
                let $logic = logic::Life;
                $body
            }
            Update::Totalistic { birth, survival } => {
                let $logic = logic::Totalistic::new(birth, survival, $zero);
                $body
            }
            Update::Table(_) => {
                let $logic = logic::Diagram(&$kernel.diagram);
                $body
            }
            Update::TwoPlayer => {
                let $logic = logic::TwoPlayer;
                $body
            }
        }
    };
}

/// The position of a kernel's first cell, and the generation that it is at, modulo 2^64.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub(crate) x: i64,
    pub(crate) y: i64,
    pub(crate) generation: u64,
}

/// A rule, ready to run on this CPU.
#[derive(Debug)]
pub(crate) struct Kernel {
    update: Update,
    /// Empty unless the update is a table.
    diagram: Vec<Test>,
    states: usize,
    planes: usize,
    seed: u64,
    level: Level,
}

impl Kernel {
    pub(crate) fn new(rule: &Rule, seed: u64, simd: SimdLevel) -> Result<Self> {
        let diagram = if let Update::Table(table) = rule.update() { table.diagram() } else { Vec::new() };
        Ok(Self {
            update: rule.update(),
            diagram,
            states: rule.states(),
            planes: rule.planes(),
            seed,
            level: simd.detect()?,
        })
    }

    pub(crate) fn states(&self) -> usize {
        self.states
    }

    pub(crate) fn planes(&self) -> usize {
        self.planes
    }

    pub(crate) fn simd(&self) -> SimdLevel {
        SimdLevel::of(self.level)
    }

    /// Writes the next generation of some whole rows into `target`, without their halo. `source` holds those rows
    /// between the one above and the one below. Returns whether a random number was drawn.
    pub(crate) fn advance_strip(&self, layout: &RowLayout, source: &[u64], target: &mut [u64], site: Site) -> bool {
        let strip = strip::Strip { layout, source, target, site, seed: self.seed };
        dispatch!(self.level, simd => self.strip_at_level(simd, strip))
    }

    #[inline(always)]
    fn strip_at_level<S: Simd>(&self, simd: S, strip: strip::Strip<'_>) -> bool {
        if strip.layout.words() <= RowLayout::NARROW_WORDS {
            with_logic!(self, u64x2::splat(simd, 0), logic => strip.advance::<S, u64x2<S>, _, _>(simd, logic))
        } else {
            with_logic!(self, S::u64s::splat(simd, 0), logic => strip.advance::<S, S::u64s, _, _>(simd, logic))
        }
    }

    /// Computes the future of each tile of `batch`, leaving the tiles themselves as they are.
    pub(crate) fn advance_tiles(&self, batch: tile::Batch<'_>) {
        dispatch!(self.level, simd => {
            with_logic!(self, u32x16::splat(simd, 0), logic => batch.advance(simd, logic, self.seed))
        })
    }

    /// Writes the middle of each square of four leaves, some generations on. The rule must be deterministic.
    pub(crate) fn advance_squares(&self, quarters: &[Leaf], generations: usize, middles: &mut [Leaf]) {
        dispatch!(self.level, simd => {
            with_logic!(self, u32x16::splat(simd, 0), logic => square::advance(simd, logic, quarters, generations, middles))
        })
    }

    /// Adds to `counts` the cells in each live state of `lines`, which holds its planes one after another.
    pub(crate) fn count(&self, lines: &[u64], counts: &mut [u64]) {
        // The dispatch is for the population-count instructions.
        dispatch!(self.level, _ => {
            if self.planes == 1 {
                counts[0] += lines.iter().map(|bits| u64::from(bits.count_ones())).sum::<u64>();
                return;
            }
            let words = lines.len() / self.planes;
            for index in 0..words {
                let word = word_at(lines, words, index);
                for_each_state(&word, |state, cells| counts[usize::from(state) - 1] += u64::from(cells.count_ones()));
            }
        })
    }
}

/// Asks for `items[index]` to be brought into the cache, without waiting for it.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch never faults, whatever its address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
            items.as_ptr().wrapping_add(index).cast(),
        );
    }
}

/// Tosses a coin for each cell of `ties`, the lowest of which is at `site`. Returns those that go to plane 1.
#[inline(always)]
fn toss_coins(mut ties: u64, site: Site, seed: u64) -> u64 {
    let draws = Draws { seed, purpose: Purpose::Coin, generation: site.generation };
    let mut second = 0;
    while ties != 0 {
        let cell = ties.trailing_zeros();
        second |= u64::from(draws.coin(site.x + i64::from(cell), site.y)) << cell;
        ties &= ties - 1;
    }
    second
}
