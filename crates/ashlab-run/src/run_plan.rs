//! How far a run goes, and what it writes.

use std::path::PathBuf;

use ashlab_format::render::PictureOptions;
use num_bigint::BigUint;

use crate::Checkpoint;

/// How far to run, and what to write.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// The most generations to run, counted from the pattern's own. Without it there is no limit.
    pub generations: Option<BigUint>,
    /// Whether `generations` is only a default. If so, a page does not pause there, and the GIF of an oscillator, a
    /// spaceship, a gun or a puffer is one period, which loops without a jump.
    pub has_default_length: bool,
    /// Whether to stop at the first generation of a cycle in which no random number is drawn. Periods of up to a
    /// million are found. On the plane it is the end of the lifespan that `Inquiry::identify` finds.
    pub until_settled: bool,
    /// Files to write, each in the format of its extension.
    pub outputs: Vec<PathBuf>,
    /// A `.svg` or `.png` for the curves of the run's series.
    pub plot: Option<PathBuf>,
    /// Generations between rows of a CSV file and between frames of a GIF.
    pub every: Option<BigUint>,
    /// How pictures are framed.
    pub picture: PictureOptions,
    /// Where to save the run as it goes, and to resume it from.
    pub checkpoint: Option<Checkpoint>,
}
