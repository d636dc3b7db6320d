//! Kernels turn a rule into the next generation of a strip of rows, of tiles, or of HashLife's leaves.
//!
//! This is the only module with SIMD or `unsafe`. The commonest rules have a circuit (`circuits`) that is written once,
//! for any vector, and compiled into each shape of loop at every SIMD level; the level is picked when the program runs.
//! Other rules run on the `interpreter`, and models on `model_vm`.

#![allow(unsafe_code)]

mod bit_vector;
mod circuits;
pub mod game_boards;
pub mod game_shapes;
pub(crate) mod hashlife_leaf;
mod interpreter;
mod minimised_circuits;
pub mod model_vm;
mod simd_level;
mod small_board;
mod strip;
pub(crate) mod tile;
pub(crate) mod tile_array;
mod tile_window;
mod update_mask;

use ashlab_base::{Budget, Draws, Purpose, RandomBits, Result};
use ashlab_grid::{Board, Grid, Leaf, Quarters, RowLayout, for_each_state, word_at};
use ashlab_rule::{Rule, Update, UpdateOrder};
use fearless_simd::{Level, Simd, SimdBase, dispatch, u32x16, u64x2};
use num_bigint::BigUint;
pub use simd_level::SimdLevel;

use self::interpreter::Interpreter;
use self::tile_array::{ClusterVisitor, TileArray};

/// A rule file that needs more gates is faster to look up. The limit is lower for windows, whose blocks are cached.
const MAX_STRIP_GATES: usize = 800;
const MAX_WINDOW_GATES: usize = 80;

#[derive(Clone, Copy, PartialEq)]
enum Compiled {
    Totalistic { birth: u16, survival: u16, states: usize },
    TwoPlayer,
}

const LIFE: Compiled = Compiled::Totalistic { birth: 0b1000, survival: 0b1100, states: 2 };

enum Code {
    Compiled(Compiled),
    Interpreted(Interpreter),
}

/// Evaluates `$body` with `$logic` bound to the circuit of `$compiled` for vectors like `$zero`.
macro_rules! with_logic {
    ($compiled:expr, $zero:expr, $logic:ident => $body:expr) => {
        match $compiled {
            LIFE => {
                let $logic = circuits::Life;
                $body
            }
            Compiled::Totalistic { birth, survival, states: 2 } => {
                let $logic = circuits::Totalistic::new(birth, survival, $zero);
                $body
            }
            Compiled::Totalistic { birth, survival, states } => {
                let $logic = circuits::Generations::new(birth, survival, states, $zero);
                $body
            }
            Compiled::TwoPlayer => {
                let $logic = circuits::TwoPlayer;
                $body
            }
        }
    };
}

/// Evaluates `$body` at the level of a kernel that [suits a tile array](Kernel::suits_tile_array), with its circuit.
macro_rules! with_two_state_logic {
    ($kernel:ident, $simd:ident, $logic:ident => $body:expr) => {
        match $kernel.code {
            Code::Compiled(LIFE) => {
                let $logic = circuits::Life;
                dispatch!($kernel.level, $simd => $body)
            }
            Code::Compiled(Compiled::Totalistic { birth, survival, states: 2 }) => dispatch!($kernel.level, $simd => {
                let $logic = circuits::Totalistic::new(birth, survival, u32x16::splat($simd, 0));
                $body
            }),
            _ => unreachable!("the rule must suit a tile array"),
        }
    };
}

/// The position of a kernel's first cell, and the [`clock`](Kernel::clock) of the generation that it is at.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub x: i64,
    pub y: i64,
    pub generation: u64,
}

/// A rule, ready to run on this CPU.
pub struct Kernel {
    code: Code,
    states: usize,
    planes: usize,
    /// The range of the neighbourhood.
    pub(crate) reach: usize,
    is_triangular: bool,
    has_blocks: bool,
    /// See [`Grid::parity`].
    origin_parity: [bool; 2],
    /// The probability that a cell is updated, unless it always is.
    alpha: Option<f64>,
    pub(crate) seed: u64,
    level: Level,
}

impl Kernel {
    pub fn new(rule: &Rule, grid: &Grid, seed: u64, simd: SimdLevel, budget: Budget) -> Result<Self> {
        let level = simd.detect()?;
        let code = match rule.lower(if *grid == Grid::PLANE { MAX_WINDOW_GATES } else { MAX_STRIP_GATES }) {
            Update::Totalistic { birth, survival, states } => {
                Code::Compiled(Compiled::Totalistic { birth, survival, states })
            }
            Update::TwoPlayer => Code::Compiled(Compiled::TwoPlayer),
            Update::Phases(phases) => Code::Interpreted(Interpreter::of_phases(&phases, rule, level)?),
            Update::Lookup(lookup) => Code::Interpreted(Interpreter::of_lookup(&lookup, budget, rule, level)),
        };
        Ok(Self {
            code,
            states: rule.states(),
            planes: rule.planes(),
            reach: rule.reach(),
            is_triangular: rule.is_triangular(),
            has_blocks: rule.has_blocks(),
            origin_parity: grid.parity([0, 0]),
            alpha: if let UpdateOrder::Alpha(alpha) = rule.order() { Some(alpha) } else { None },
            seed,
            level,
        })
    }

    /// Why tiles and squares cannot run the rule, if they cannot.
    pub fn needs_strips(&self) -> Option<&'static str> {
        let reasons = [
            (self.is_triangular, "the rule's cells are triangles"),
            (self.has_blocks, "the rule replaces whole blocks"),
            (self.reach > 1, "the rule's range is over 1"),
            (self.alpha.is_some(), "only some cells update"),
            (self.period() > 2, "the rule's background goes through more than two states"),
        ];
        reasons.into_iter().find(|(holds, _)| *holds).map(|(_, reason)| reason)
    }

    fn parity(&self, x: i64, y: i64) -> [bool; 2] {
        [(x & 1 == 1) != self.origin_parity[0], (y & 1 == 1) != self.origin_parity[1]]
    }

    /// The number of phases that the rule cycles through.
    pub fn period(&self) -> u64 {
        if let Code::Interpreted(interpreter) = &self.code { interpreter.period() } else { 1 }
    }

    pub fn phase(&self, generation: &BigUint) -> u64 {
        self.clock(generation) % self.period()
    }

    /// All that the kernel needs of a generation: its low 64 bits, or its phase if those would not tell that.
    pub fn clock(&self, generation: &BigUint) -> u64 {
        let low_word = |number: &BigUint| number.iter_u64_digits().next().unwrap_or(0);
        if self.period().is_power_of_two() { low_word(generation) } else { low_word(&(generation % self.period())) }
    }

    /// Whether cells are looked up one at a time.
    pub(crate) fn is_lookup(&self) -> bool {
        matches!(&self.code, Code::Interpreted(interpreter) if interpreter.lookup().is_some())
    }

    /// About how many times as long as Life a cell takes.
    pub fn effort(&self) -> usize {
        if let Code::Interpreted(interpreter) = &self.code { interpreter.effort() } else { 1 }
    }

    pub fn states(&self) -> usize {
        self.states
    }

    pub fn planes(&self) -> usize {
        self.planes
    }

    pub fn simd(&self) -> SimdLevel {
        SimdLevel::of(self.level)
    }

    /// Writes the next generation of some whole rows into `target`, without their halo. `source` holds those rows
    /// between the halo rows above and below. Returns whether a random number was drawn.
    pub(crate) fn advance_strip(&self, layout: &RowLayout, source: &[u64], target: &mut [u64], site: Site) -> bool {
        let strip = strip::Strip { layout, source, target, site, seed: self.seed };
        let tossed = match &self.code {
            Code::Compiled(compiled) => dispatch!(self.level, simd => Self::strip_at_level(simd, *compiled, strip)),
            Code::Interpreted(interpreter) => {
                interpreter.advance_strip(strip, self.parity(site.x, site.y));
                false
            }
        };
        let draws = Draws { seed: self.seed, purpose: Purpose::ALPHA, generation: site.generation };
        self.alpha
            .map_or(tossed, |alpha| update_mask::apply(layout, source, target, site, RandomBits::below(draws, alpha)))
    }

    #[inline(always)]
    fn strip_at_level<S: Simd>(simd: S, compiled: Compiled, strip: strip::Strip<'_>) -> bool {
        let zero = S::u64s::splat(simd, 0);
        if strip.layout.words() <= RowLayout::NARROW_WORDS {
            with_logic!(compiled, u64x2::splat(simd, 0), logic => strip.advance::<S, u64x2<S>, _, 1, _, _>(simd, logic))
        } else if strip.layout.ways == 1 {
            with_logic!(compiled, zero, logic => strip.advance::<S, S::u64s, _, 1, _, _>(simd, logic))
        } else if compiled == Compiled::TwoPlayer {
            strip.advance::<S, S::u64s, _, 2, _, _>(simd, circuits::TwoPlayer)
        } else {
            assert!(compiled == LIFE, "only Life and p2life are interleaved");
            strip.advance::<S, S::u64s, _, 2, _, _>(simd, circuits::Life)
        }
    }

    /// The [`RowLayout::ways`] with which many generations of `board` are quickest.
    pub(crate) fn best_ways(&self, board: &Board) -> usize {
        fn lanes_of<S: Simd>(_: S) -> usize {
            S::u64s::LEN
        }
        let (layout, lanes) = (&board.layout, dispatch!(self.level, simd => lanes_of(simd)));
        // Another circuit keeps its coefficients in registers, and has too few left for two parts.
        let is_lean = matches!(self.code, Code::Compiled(LIFE | Compiled::TwoPlayer)) && self.alpha.is_none();
        // Interleaving computes all of the padding, and saves about a quarter of the work.
        let is_tight = 3 * layout.padded_words() <= 4 * layout.words().next_multiple_of(lanes);
        if !is_lean || !is_tight || !layout.is_plain() || small_board::is_small(board) {
            return 1;
        }
        [16, 8, 4, 2].into_iter().find(|ways| layout.padded_words().is_multiple_of(ways * lanes)).unwrap_or(1)
    }

    /// Takes a whole small board through some generations, if that is faster than strips are. Returns whether a random
    /// number was drawn, or else none.
    pub(crate) fn advance_small_board(&self, board: &mut Board, corner: Site, generations: usize) -> Option<bool> {
        let folded = small_board::SmallBoard { board, corner, generations, seed: self.seed };
        match self.code {
            Code::Compiled(compiled) if self.alpha.is_none() && folded.is_worthwhile() => {
                Some(dispatch!(self.level, simd => Self::small_board_at_level(simd, compiled, folded)))
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn small_board_at_level<S: Simd>(simd: S, compiled: Compiled, folded: small_board::SmallBoard<'_>) -> bool {
        with_logic!(compiled, S::u64s::splat(simd, 0), logic => folded.advance::<S, S::u64s, _, _>(simd, logic))
    }

    /// Computes the future of each tile of `batch`, leaving the tiles themselves as they are.
    pub(crate) fn advance_tiles(&self, batch: tile::Batch<'_>) {
        match &self.code {
            Code::Compiled(compiled) => dispatch!(self.level, simd => {
                with_logic!(*compiled, u32x16::splat(simd, 0), logic => batch.advance(simd, logic, self.seed))
            }),
            Code::Interpreted(interpreter) => interpreter.advance_tiles(batch),
        }
    }

    /// Whether [`advance_tile_array`](Self::advance_tile_array) can run the rule.
    pub(crate) fn suits_tile_array(&self) -> bool {
        matches!(self.code, Code::Compiled(Compiled::Totalistic { states: 2, .. })) && self.alpha.is_none()
    }

    /// Takes `array` through a round, and returns the number of visits to tiles.
    #[inline(never)]
    pub(crate) fn advance_tile_array(&self, array: &mut TileArray) -> u64 {
        with_two_state_logic!(self, simd, logic => array.advance(simd, logic))
    }

    /// See [`TileArray::for_each_cluster`].
    #[inline(never)]
    pub(crate) fn for_each_cluster(&self, array: &mut TileArray, visit: &mut ClusterVisitor<'_>) -> bool {
        with_two_state_logic!(self, simd, logic => array.for_each_cluster(simd, logic, visit))
    }

    /// The middle of a square of four blocks of 2×2 cells, a generation on. The rule must be a lookup. A block is a
    /// byte for each cell, in reading order from the lowest.
    pub(crate) fn advance_blocks(&self, square: Quarters) -> u32 {
        match &self.code {
            Code::Interpreted(interpreter) if let Some(lookup) = interpreter.lookup() => lookup.advance_blocks(square),
            _ => unreachable!("the rule must be a lookup"),
        }
    }

    /// Writes the middle of each square of four leaves, some generations on. The rule must be deterministic, and no
    /// lookup.
    pub(crate) fn advance_squares(&self, quarters: &[Leaf], phase: u64, generations: usize, middles: &mut [Leaf]) {
        match &self.code {
            Code::Interpreted(interpreter) if generations > 0 => {
                interpreter.advance_squares(quarters, phase, generations, middles)
            }
            Code::Interpreted(_) => hashlife_leaf::take_middles(quarters, self.planes, middles),
            Code::Compiled(compiled) => dispatch!(self.level, simd => {
                with_logic!(*compiled, u32x16::splat(simd, 0), logic => {
                    hashlife_leaf::advance(simd, logic, quarters, generations, middles)
                })
            }),
        }
    }

    /// Adds to `counts` the cells in each live state of `lines`, which holds its planes one after another.
    pub fn count(&self, lines: &[u64], counts: &mut [u64]) {
        // The dispatch is for the population-count instructions.
        dispatch!(self.level, _ => {
            if self.planes == 1 {
                counts[0] += lines.iter().map(|bits| u64::from(bits.count_ones())).sum::<u64>();
                return;
            }
            let words = lines.len() / self.planes;
            if self.planes == 2 {
                let mut found = [0; 3];
                for (low, high) in lines.iter().zip(&lines[words..]) {
                    let states = [low & !high, high & !low, low & high];
                    found.iter_mut().zip(states).for_each(|(count, cells)| *count += u64::from(cells.count_ones()));
                }
                return counts.iter_mut().zip(found).for_each(|(count, found)| *count += found);
            }
            for index in 0..words {
                let word = word_at(lines, words, index);
                for_each_state(&word, |state, cells| counts[usize::from(state) - 1] += u64::from(cells.count_ones()));
            }
        })
    }
}

/// Prefetches `items[index]`.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch never faults, whatever its address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
}

/// Advises the system to back `items`, if it is large, with huge pages, which cause fewer page faults and TLB misses.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables, clippy::ptr_arg))]
pub fn prefer_huge_pages<T>(items: &Vec<T>) {
    #[cfg(target_os = "linux")]
    if let bytes @ 0x20_0000.. = items.capacity() * size_of::<T>() {
        let before = items.as_ptr().addr() % rustix::param::page_size();
        let start = items.as_ptr().wrapping_byte_sub(before).cast_mut().cast();
        // SAFETY: the pages are those of a live allocation, and this advice changes nothing in them.
        let _ = unsafe { rustix::mm::madvise(start, before + bytes, rustix::mm::Advice::LinuxHugepage) };
    }
}

/// Tosses a coin for each cell of `ties`. Bit 0 is at `site`, and each bit is `spacing` cells east of the one before.
/// Returns those that go to plane 1.
#[inline(always)]
fn toss_coins(mut ties: u64, spacing: usize, site: Site, seed: u64) -> u64 {
    let draws = Draws { seed, purpose: Purpose::COIN, generation: site.generation };
    let mut second = 0;
    while ties != 0 {
        let cell = ties.trailing_zeros();
        second |= u64::from(draws.coin(site.x + i64::from(cell) * spacing as i64, site.y)) << cell;
        ties &= ties - 1;
    }
    second
}
