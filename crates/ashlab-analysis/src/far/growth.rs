//! Infers the manner of growth from populations that were sampled over many doublings of the age.

use ashlab_base::Result;
use ashlab_grid::CellStates;
use itertools::Itertools;

use super::{FarRuns, Fingerprint, Sample};
use crate::object_runner::Analyzer;
use crate::shape::Shape;

/// A power of time must hold for this many of the last doublings, each to within this much.
const DOUBLINGS: u32 = 4;
const TOLERANCE: f64 = 0.05;

/// A sawtooth needs this many troughs, each under this share of the peaks on both sides.
const TROUGHS: usize = 3;
const DEPTH: f64 = 0.25;

/// An earlier trough may be only a spark's.
const MIN_TROUGH_AGE: u64 = 1000;

/// The bottom of a trough is sought among this many generations at a time.
const PROBES: u64 = 16;

/// The shape of quadratic growth is judged at about this population.
const JUDGED_CELLS: f64 = 200_000.0;

/// How a pattern of the kind `growing` grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Growth {
    /// In proportion to time, but not as one gun or puffer.
    Linear,
    /// As the square of time, in separate objects.
    Breeder,
    /// As the square of time, in one piece.
    Spacefiller,
    /// It grows without limit, and yet falls back to the same small population again and again.
    Sawtooth {
        /// Each return takes about this many times as long as the one before.
        expansion: u64,
    },
}

impl Growth {
    pub(crate) fn order(self) -> Option<u32> {
        match self {
            Self::Linear => Some(1),
            Self::Breeder | Self::Spacefiller => Some(2),
            Self::Sawtooth { .. } => None,
        }
    }
}

/// `shape` is a late generation of a pattern that grows as the square of time.
pub(crate) fn quadratic_growth(analyzer: &Analyzer, shape: &Shape) -> Growth {
    let is_one_piece = shape.clusters(analyzer.gap()).iter().any(|cluster| 2 * cluster.len() > shape.len());
    if is_one_piece { Growth::Spacefiller } else { Growth::Breeder }
}

/// The power of time that the least and the greatest population follow from each doubling of the age to the next.
fn order(samples: &[Sample], reach: u64) -> Option<i32> {
    let last = samples.last()?.age.checked_ilog2()?;
    let first = last.checked_sub(DOUBLINGS + 1).filter(|_| 1 << last > reach)?;
    let extremes = (first..last).map(|log| {
        let within = samples.iter().filter(|sample| (1 << log..=2 << log).contains(&sample.age));
        within.map(|sample| sample.population).minmax().into_option().unwrap_or_default()
    });
    let powers = extremes.tuple_windows().flat_map(|(a, b)| [(b.0 / a.0).log2(), (b.1 / a.1).log2()]).collect_vec();
    [1, 2].into_iter().find(|&order| powers.iter().all(|power| (power - f64::from(order)).abs() < TOLERANCE))
}

/// The lowest sample of each deep fall after which the population rises higher than ever.
fn troughs(samples: &[Sample]) -> Vec<usize> {
    let (mut troughs, mut peak, mut lowest) = (Vec::new(), 0, 0);
    for (number, sample) in samples.iter().enumerate() {
        if sample.population > samples[peak].population {
            let is_deep = samples[lowest].population < DEPTH * samples[peak].population;
            troughs.extend((is_deep && samples[lowest].age >= MIN_TROUGH_AGE).then_some(lowest));
            (peak, lowest) = (number, number);
        } else if sample.population < samples[lowest].population {
            lowest = number;
        }
    }
    troughs
}

/// Whether more samples would add nothing. Only at an `old` age can a rise not be the first tooth of a sawtooth.
pub(super) fn is_evident(samples: &[Sample], is_old: bool) -> bool {
    match troughs(samples).len() {
        0 => is_old && order(samples, 0).is_some(),
        count => count >= TROUGHS,
    }
}

impl FarRuns<'_> {
    /// `reach` is as far as a plain run could go.
    pub(super) fn growth(&self, analyzer: &Analyzer, samples: &[Sample], reach: u64) -> Result<Option<Growth>> {
        if let Some(troughs) = troughs(samples).last_chunk::<TROUGHS>() {
            return self.sawtooth(samples, troughs);
        }
        match order(samples, reach) {
            Some(1) => Ok(Some(Growth::Linear)),
            Some(_) => {
                let small = samples.iter().take_while(|sample| sample.population < JUDGED_CELLS);
                let cells = CellStates::Tree(self.new_run()?.advance_to(small.last().map_or(0, |sample| sample.age))?);
                let shape = analyzer.shape_of(&self.start.with_states(cells)).unwrap_or_default().0;
                Ok(Some(quadratic_growth(analyzer, &shape)))
            }
            None => Ok(None),
        }
    }

    fn sawtooth(&self, samples: &[Sample], troughs: &[usize; TROUGHS]) -> Result<Option<Growth>> {
        let bottoms = troughs.iter().map(|&trough| self.bottom(&samples[trough - 1], samples[trough + 1].age));
        let Some(bottoms) = bottoms.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
        let is_level = bottoms.iter().all(|&(_, population)| population < 2.0 * bottoms[0].1);
        let [earlier, later] = [1, 2].map(|last| (bottoms[last].0 - bottoms[last - 1].0) as f64);
        Ok(is_level.then(|| Growth::Sawtooth { expansion: (later / earlier).round() as u64 }))
    }

    /// The age and population at the lowest point between a sample and a later age, found by sampling ever more closely.
    fn bottom(&self, first: &Sample, mut end: u64) -> Result<Option<(u64, f64)>> {
        let Some(cells) = first.cells.clone() else { return Ok(None) };
        let (mut cells, mut age) = (cells, first.age);
        loop {
            let (stride, mut run) =
                (((end - age) / PROBES).next_power_of_two(), self.from(&CellStates::Tree(cells), age)?);
            let probe = |steps: u64| {
                let tree = run.advance_to(age + steps * stride)?;
                Ok((Fingerprint::of(&tree).population, tree))
            };
            let mut probes: Vec<_> = (0..=(end - age) / stride).map(probe).collect::<Result<_>>()?;
            let lowest = probes.iter().position_min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(0);
            if stride == 1 {
                return Ok(Some((age + lowest as u64, probes[lowest].0)));
            }
            let before = lowest.saturating_sub(1);
            (cells, age, end) =
                (probes.swap_remove(before).1, age + before as u64 * stride, age + (lowest as u64 + 1) * stride);
        }
    }
}
