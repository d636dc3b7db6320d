//! The levels of the ladder. Each has a fixed effort, counted in positions, so it plays alike on any machine.
//!
//! The efforts were chosen so that each level scores about 75% against the one below, in a duel with the default
//! settings. None uses the network, so training leaves them as they are.

use self::Effort::{Combine, Sample, Search};
use crate::candidate_moves::Breadth;

/// How a level chooses its move.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effort {
    /// The best of this many plausible moves. A fraction is the chance of one more.
    Sample(f32),
    /// The best candidate, as for `medium`.
    Combine(Breadth),
    /// The search of `hard`, with this many positions.
    Search(u64),
}

pub(crate) const fn combining(beam: usize, singles: usize) -> Effort {
    Combine(Breadth { beam, singles, kept: 1, cells: usize::MAX })
}

/// Each level's effort, and the weight of the last generation that it scores. More weight favours black between two
/// bots of one level, so it is set to make their games fair. The top levels have the weights of `hard`.
pub(crate) const LEVELS: [(Effort, Option<f32>); 19] = [
    (Sample(1.0), Some(0.06)),
    (Sample(1.45), Some(0.06)),
    (Sample(2.0), Some(0.06)),
    (Sample(3.0), Some(0.06)),
    (Sample(5.0), Some(0.06)),
    (Sample(8.0), Some(0.06)),
    (Sample(11.0), Some(0.2)),
    (Sample(20.0), Some(0.2)),
    (Sample(40.0), Some(0.2)),
    (Sample(100.0), Some(0.2)),
    (Sample(300.0), Some(0.2)),
    (combining(1, 2), Some(0.2)),
    (combining(2, 3), Some(0.15)),
    (Search(650), Some(0.08)),
    (Search(1500), Some(0.06)),
    (Search(3000), Some(0.1)),
    (Search(6000), None),
    (Search(70_000), None),
    (Search(1_000_000), None),
];
