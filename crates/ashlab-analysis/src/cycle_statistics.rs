//! The standard statistics of a still life, an oscillator or a spaceship: mod, heat, volatility, symmetry and speed.

use ashlab_rule::Tiling;
use itertools::Itertools;
use num_integer::Integer;
use rustc_hash::FxHashSet;

use crate::cycle::Cycle;
use crate::object_runner::Analyzer;
use crate::shape::{Orientation, Point, Shape, union};

/// The statistics of one period of a still life, an oscillator or a spaceship.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Features {
    /// Its mod: the fewest generations until it recurs, perhaps rotated or reflected.
    pub modulus: u64,
    /// The fewest cells in a phase, and the most.
    pub populations: [u64; 2],
    /// The width and height of all phases together or, for a spaceship, of the largest.
    pub size: [u32; 2],
    /// The cells that change in a generation, on average.
    pub heat: f64,
    /// Of an oscillator's cells, the share that ever change, and the share that have its full period.
    pub volatility: Option<[f64; 2]>,
    /// The symmetry of each phase, by Catagolue's name for it, such as `C1` or `D4_+2`.
    pub symmetry: String,
}

impl Features {
    pub(crate) fn of(analyzer: &Analyzer, cycle: &Cycle, orientations: &[Orientation]) -> Self {
        let (phases, period) = (&cycle.phases, cycle.period());
        let images: Vec<_> = orientations.iter().map(|&orientation| phases[0].turned(orientation)).collect();
        let is_same =
            |image: &Shape, phase: &Shape| image.shift_to(phase).is_some_and(|shift| analyzer.allows_shift(shift));
        let modulus = (1..period).find(|&time| images.iter().any(|image| is_same(image, &phases[time as usize])));
        let populations = phases.iter().map(|phase| phase.len() as u64);
        let envelope = (!cycle.moves()).then(|| union(phases));
        let largest = || [0, 1].map(|axis| phases.iter().map(|phase| phase.size()[axis]).max().unwrap_or(0));
        let changes = |time: usize, lag: u64| phases[time].changes(&cycle.at(time as i64 + lag as i64)).collect_vec();
        let changing = |lag: u64| (0..phases.len()).flat_map(|time| changes(time, lag)).collect::<FxHashSet<Point>>();
        let volatility = |envelope: &Shape| {
            let rotor = changing(1);
            let is_prime = |number: u64| (2..=number.isqrt()).all(|other| !number.is_multiple_of(other));
            let factors = (2..=period).filter(|&factor| period.is_multiple_of(factor) && is_prime(factor));
            let full = factors.fold(rotor.clone(), |full, factor| &full & &changing(period / factor));
            [rotor.len(), full.len()].map(|cells| cells as f64 / envelope.len() as f64)
        };
        let is_symmetric = |&(_, image): &(&Orientation, &Shape)| is_same(image, &phases[0]);
        let own = orientations.iter().zip(&images).filter(is_symmetric).map(|(&turn, _)| turn).collect_vec();
        Self {
            modulus: modulus.unwrap_or(period),
            populations: [populations.clone().min(), populations.max()].map(Option::unwrap_or_default),
            size: envelope.as_ref().map_or_else(largest, Shape::size),
            heat: (0..phases.len()).map(|time| changes(time, 1).len()).sum::<usize>() as f64 / period as f64,
            volatility: envelope.as_ref().filter(|_| period > 1).map(volatility),
            symmetry: match analyzer.tiling {
                Tiling::Square => symmetry(&own, phases[0].size()),
                _ => format!("{}{}", if own.iter().any(|own| own.is_flip()) { 'D' } else { 'C' }, own.len()),
            },
        }
    }
}

/// The last digit tells where the centre or the axis is: in a cell (1), on the edge of one (2) or at a corner (4).
fn symmetry(own: &[Orientation], size: [u32; 2]) -> String {
    let [across, down] = size.map(|side| 2 - side % 2);
    let has = |orientation: Orientation| own.iter().any(|own| own.matrix == orientation.matrix);
    match own.len() {
        8 => format!("D8_{}", across * down),
        4 if has(Orientation::QUARTER_TURN) => format!("C4_{}", across * down),
        4 if has(Orientation::LEFT_RIGHT) => format!("D4_+{}", across * down),
        4 => format!("D4_x{}", across * down),
        _ if has(Orientation::HALF_TURN) => format!("C2_{}", across * down),
        _ if has(Orientation::LEFT_RIGHT) => format!("D2_+{across}"),
        _ if has(Orientation::UP_DOWN) => format!("D2_+{down}"),
        2 => "D2_x".into(),
        _ => "C1".into(),
    }
}

/// A shift as steps along the two nearest of the grid's axes, which are the same however it is turned. Hexagons and
/// triangles have three axes, and it takes two triangles to go one side further along one.
pub(crate) fn steps(tiling: Tiling, [dx, dy]: [i64; 2]) -> [i64; 2] {
    let mut lengths = match tiling {
        Tiling::Square => return [dx, dy],
        Tiling::Hexagonal => [dx, dy, dx - dy],
        Tiling::Triangular => [dx + dy, 2 * dy, dx - dy],
    }
    .map(i64::abs);
    lengths.sort_unstable();
    [lengths[0], lengths[1]]
}

/// The conventional notation, in lowest terms: `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6`.
pub(crate) fn speed([dx, dy]: [i64; 2], period: u64) -> Option<String> {
    let (major, minor) = (dx.unsigned_abs().max(dy.unsigned_abs()), dx.unsigned_abs().min(dy.unsigned_abs()));
    let common = major.gcd(&minor).gcd(&period);
    let [major, minor, period] = [major, minor, period].map(|number| number / common);
    let cells = if major == 1 { String::new() } else { major.to_string() };
    let time = if period == 1 { String::new() } else { format!("/{period}") };
    match minor {
        _ if major == 0 => None,
        0 => Some(format!("{cells}c{time} orthogonal")),
        _ if minor == major => Some(format!("{cells}c{time} diagonal")),
        _ => Some(format!("({major},{minor})c{time}")),
    }
}
