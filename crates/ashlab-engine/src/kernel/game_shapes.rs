//! Measures the shapes on a game's boards over a few generations: how far each colour spreads, how much of it is still,
//! and where it meets the other. The counts are the inputs of the network that judges positions.

use fearless_simd::Simd;

use super::game_boards::{Lines, MAX_SIDE};

/// The number of generations that are measured.
pub const GENERATIONS: usize = 4;

/// The number of counts for each colour. A colour's footprint is the cells that it holds in any of the generations, and
/// the surroundings of some cells are those cells with their neighbours. In order, the counts are of:
///
/// - the footprint;
/// - the cells that are held in generations 1 and 2, in 2 and 4, in 3 and 4, and in all of 2 to 4;
/// - the footprint's cells on the board's edge;
/// - the surroundings of generation 1, of generation 4, and of the footprint;
/// - the cells of those three sets that lie in the surroundings of the other colour's;
/// - the cells held in all of 2 to 4 that lie outside the surroundings of the other footprint;
/// - the territory after each of three steps. It starts as the cells that are in only this footprint, and each step
///   adds the free cells that only this colour's territory touches.
pub const SHAPES: usize = 16;

/// The place of the count of still cells outside the surroundings of the other footprint.
pub const SAFE_SHAPE: usize = 12;

const TERRITORY_STEPS: usize = 3;

/// For each line, both colours on each of the boards.
pub(super) type Planes<V> = [[V; 2]; MAX_SIDE];

/// The extent of the boards.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) lines: usize,
    /// The place of a line's last cell.
    pub(super) last: u32,
    pub(super) wraps: bool,
}

/// The generations to measure, and reused memory.
pub(super) struct History<V> {
    pub(super) generations: [Planes<V>; GENERATIONS],
    footprint: Planes<V>,
    surroundings: Planes<V>,
}

impl<V: Copy> History<V> {
    #[inline(always)]
    pub(super) fn new(zero: V) -> Self {
        let empty = [[zero; 2]; MAX_SIDE];
        Self { generations: [empty; GENERATIONS], footprint: empty, surroundings: empty }
    }

    #[inline(always)]
    pub(super) fn count_shapes<S: Simd>(&mut self, simd: S, extent: Extent) -> [[V; 2]; SHAPES]
    where
        V: Lines<S>,
    {
        let Self { generations: [first, second, third, fourth], footprint, surroundings } = self;
        let Extent { lines, last, wraps } = extent;
        let mut counts = [[V::splat(simd, V::word(0)); 2]; SHAPES];
        for y in 0..lines {
            let edge = if y == 0 || y == lines - 1 { !0 } else { 1 | 1 << last };
            let edge = V::splat(simd, V::word(if wraps { 0 } else { edge }));
            for colour in 0..2 {
                let [a, b, c, d] = [first[y][colour], second[y][colour], third[y][colour], fourth[y][colour]];
                let all = a | b | c | d;
                footprint[y][colour] = all;
                for (shape, cells) in [all, a & b, b & d, c & d, b & c & d, all & edge].into_iter().enumerate() {
                    counts[shape][colour] += cells.count_ones();
                }
            }
        }
        for (set, planes) in [&*first, &*fourth, &*footprint].into_iter().enumerate() {
            dilate(simd, planes, surroundings, extent);
            for y in 0..lines {
                for colour in 0..2 {
                    counts[6 + set][colour] += surroundings[y][colour].count_ones();
                    counts[9 + set][colour] += (planes[y][colour] & surroundings[y][1 - colour]).count_ones();
                }
            }
        }
        let territory = footprint;
        for y in 0..lines {
            for colour in 0..2 {
                let still = second[y][colour] & third[y][colour] & fourth[y][colour];
                counts[SAFE_SHAPE][colour] += (still & !surroundings[y][1 - colour]).count_ones();
            }
            let [white, black] = territory[y];
            territory[y] = [white & !black, black & !white];
        }
        for step in 0..TERRITORY_STEPS {
            dilate(simd, territory, surroundings, extent);
            for y in 0..lines {
                for colour in 0..2 {
                    territory[y][colour] |= surroundings[y][colour] & !surroundings[y][1 - colour];
                    counts[13 + step][colour] += territory[y][colour].count_ones();
                }
            }
        }
        counts
    }
}

#[inline(always)]
fn dilate<S: Simd, V: Lines<S>>(simd: S, from: &Planes<V>, to: &mut Planes<V>, Extent { lines, last, wraps }: Extent) {
    let (zero, inside) = (V::splat(simd, V::word(0)), V::splat(simd, V::word(!0 >> (31 - last))));
    let [mut above, below_last] = if wraps { [from[lines - 1], from[0]] } else { [[zero; 2]; 2] };
    for y in 0..lines {
        let below = if y + 1 < lines { from[y + 1] } else { below_last };
        for colour in 0..2 {
            let column = above[colour] | from[y][colour] | below[colour];
            let wrapped = if wraps { column >> last | column << last } else { zero };
            to[y][colour] = (column | column << 1 | column >> 1 | wrapped) & inside;
        }
        above = from[y];
    }
}
