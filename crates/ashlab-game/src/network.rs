//! The small neural network with which `expert` judges a position.
//!
//! Its inputs are the populations and shapes of the next generations. It has one hidden layer, and the inputs also
//! reach the output directly. Each stage of a game has its own output weights. It uses only operations that IEEE 754
//! defines exactly, in a fixed order, so its values are the same on every CPU.

use ashlab_engine::kernel::game_boards::{Counts, LANES};
use ashlab_engine::kernel::game_shapes::{GENERATIONS, SHAPES};
use fearless_simd::{Level, Simd, SimdBase, SimdCvtFloat, dispatch, f32x16, i32x16};

use crate::policy::Policy;
use crate::{Mode, Position};

/// The inputs that are counts of each colour.
pub(crate) const COUNTS: usize = GENERATIONS + SHAPES;

/// A constant, the value by populations alone, and three that tell how few tokens there are.
const OTHER_INPUTS: usize = 5;

pub(crate) const INPUTS: usize = OTHER_INPUTS + 2 * COUNTS;
pub(crate) const HIDDEN: usize = 8;

/// The most generations that are left in each stage of a duel but the earliest.
const STAGE_ENDS: [usize; 11] = [1, 2, 3, 4, 5, 6, 8, 12, 18, 26, 38];

/// Counts are divided by the mean of the two footprints plus this, so that boards of all sizes look alike.
const SCALE_OFFSET: f32 = 16.0;

/// A colour with a footprint of about this size is in danger.
const SMALL_FOOTPRINT: f32 = 8.0;

/// A lead is kept within this, so that it is never taken for a win.
const MAX_LEAD: f32 = 1.9;

/// In `coexist`, the weight of each move's points in a value, relative to those of the move before.
pub(crate) const DISCOUNT: f32 = 0.8;

/// The weights of one stage.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Output {
    pub(crate) direct: [f32; INPUTS],
    pub(crate) of_hidden: [f32; HIDDEN],
}

/// What has been learned about one mode.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Network {
    pub(crate) hidden: [[f32; HIDDEN]; INPUTS],
    pub(crate) outputs: Vec<Output>,
    pub(crate) policy: Policy,
}

/// Only in a duel does the turn limit change what is worth having.
pub(crate) fn stage_count(mode: Mode) -> usize {
    if mode == Mode::Duel { STAGE_ENDS.len() + 1 } else { 1 }
}

/// The stage that the next move leads to.
#[inline]
pub(crate) fn stage_of(position: &Position) -> usize {
    let generations_left = position.moves_left().saturating_sub(1) * position.terms.generations;
    STAGE_ENDS.partition_point(|&end| end < generations_left).min(stage_count(position.terms.mode) - 1)
}

/// The boards that follow a vector of moves.
#[derive(Clone, Copy)]
pub(crate) struct Boards<'a> {
    /// The populations, and then the shapes.
    pub(crate) counts: &'a [Counts; COUNTS],
    /// Who made the moves.
    pub(crate) colour: usize,
    pub(crate) by_populations: &'a [f32; LANES],
    /// Whether a value is a number of tokens. Otherwise it is a lead, which does not grow with the board.
    pub(crate) is_shared: bool,
}

impl Boards<'_> {
    /// The inputs, and the unit of the output.
    #[inline(always)]
    fn inputs<S: Simd>(&self, simd: S) -> ([f32x16<S>; INPUTS], f32x16<S>) {
        let (one, sides) = (f32x16::splat(simd, 1.0), [self.colour, 1 - self.colour]);
        let own = floats(simd, &self.counts[GENERATIONS][sides[0]]);
        let other = floats(simd, &self.counts[GENERATIONS][sides[1]]);
        let scale = (own + other) * 0.5 + SCALE_OFFSET;
        let (inverse, unit) = (one / scale, if self.is_shared { scale } else { one });
        let mut inputs = [one; INPUTS];
        inputs[1] = f32x16::from_slice(simd, self.by_populations) / unit;
        inputs[2] = inverse * SCALE_OFFSET;
        inputs[3] = one * SMALL_FOOTPRINT / (own + SMALL_FOOTPRINT);
        inputs[4] = one * SMALL_FOOTPRINT / (other + SMALL_FOOTPRINT);
        for place in 0..2 * COUNTS {
            inputs[OTHER_INPUTS + place] = floats(simd, &self.counts[place / 2][sides[place % 2]]) * inverse;
        }
        (inputs, unit)
    }

    /// The inputs for the first move, and the unit of its output.
    pub(crate) fn first_inputs(&self, level: Level) -> ([f32; INPUTS], f32) {
        dispatch!(level, simd => {
            let (inputs, unit) = self.inputs(simd);
            (inputs.map(|input| input[0]), unit[0])
        })
    }
}

#[inline(always)]
fn floats<S: Simd>(simd: S, counts: &[u32; LANES]) -> f32x16<S> {
    // Signed integers convert in one instruction on every CPU.
    f32x16::float_from(i32x16::from_fn(simd, |lane| counts[lane] as i32))
}

impl Network {
    /// The value of each move, for its maker.
    pub(crate) fn values(&self, level: Level, stage: usize, boards: Boards<'_>) -> [f32; LANES] {
        dispatch!(level, simd => self.values_at_level(simd, &self.outputs[stage], boards))
    }

    #[inline(always)]
    fn values_at_level<S: Simd>(&self, simd: S, output: &Output, boards: Boards<'_>) -> [f32; LANES] {
        let ((inputs, unit), zero) = (boards.inputs(simd), f32x16::splat(simd, 0.0));
        let (mut value, mut hidden) = (zero, [zero; HIDDEN]);
        for (place, &input) in inputs.iter().enumerate() {
            value += input * output.direct[place];
            for (sum, &weight) in hidden.iter_mut().zip(&self.hidden[place]) {
                *sum += input * weight;
            }
        }
        for (sum, &weight) in hidden.into_iter().zip(&output.of_hidden) {
            value += sum.max(zero) * weight;
        }
        let bound = f32x16::splat(simd, if boards.is_shared { f32::MAX } else { MAX_LEAD });
        (value * unit).max(-bound).min(bound).into()
    }
}

#[cfg(test)]
mod tests {
    use ashlab_engine::kernel::SimdLevel;

    use super::*;
    use crate::candidate_moves::Candidates;
    use crate::evaluation::Evaluator;
    use crate::networks_file::MODES;
    use crate::search::ROOT;
    use crate::{Networks, Start, Terms};

    #[test]
    fn values_are_the_same_bits_at_every_simd_level() {
        for mode in MODES {
            let position = Start::default().position(Terms::new(mode), 1).unwrap();
            let values = |level: Level| -> Vec<_> {
                let mut evaluator = Evaluator::with_network(&position.terms, Networks::built_in().of(mode));
                evaluator.game_boards.level = level;
                let mut candidates = Candidates::default();
                candidates
                    .find(&mut evaluator, &position, ROOT)
                    .iter()
                    .map(|found| (found.played, found.value))
                    .collect()
            };
            let expected = values(SimdLevel::Scalar.detect().unwrap());
            assert!(expected.len() >= ROOT.singles);
            SimdLevel::available().into_iter().for_each(|simd| assert_eq!(values(simd.detect().unwrap()), expected));
        }
    }
}
