//! An object's apgcode: the shortest encoding of all its phases and orientations, and then the first in ASCII order.

use ashlab_base::Result;

use crate::cycle::Cycle;
use crate::object_runner::Analyzer;
use crate::shape::{Orientation, Shape};

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// With more cells in all phases, or a longer side, an object gets only an `ov_` code.
const MAX_CELLS: usize = 1_000_000;
const MAX_SIDE: u32 = 1000;

pub(crate) fn of(analyzer: &Analyzer, cycle: &Cycle) -> Result<String> {
    let is_shown = |&(time, _): &(usize, &Shape)| (cycle.start + time as u64).is_multiple_of(analyzer.rule_period());
    let shown: Vec<_> = cycle.phases.iter().enumerate().filter(is_shown).map(|(_, phase)| phase).collect();
    let prefix = match (cycle.moves(), cycle.period()) {
        (true, period) => format!("q{period}"),
        (false, 1) => format!("s{}", cycle.phases[0].len()),
        (false, period) => format!("p{period}"),
    };
    let cells: usize = shown.iter().map(|phase| phase.len()).sum();
    if cells > MAX_CELLS || shown.iter().flat_map(|phase| phase.size()).any(|side| side > MAX_SIDE) {
        return Ok(format!("ov_{prefix}"));
    }
    let orientations = cycle.orientations(analyzer)?;
    let encodings = shown.iter().map(|phase| picture(analyzer, phase, orientations.iter().copied()));
    Ok(format!("x{prefix}_{}", shortest(encodings)))
}

/// The canonical encoding of a shape among some orientations.
pub(crate) fn picture(analyzer: &Analyzer, shape: &Shape, orientations: impl Iterator<Item = Orientation>) -> String {
    shortest(orientations.map(|orientation| {
        let turned = shape.turned(orientation);
        let anchor = analyzer.anchor(&turned);
        encode(&turned.moved(anchor.map(|along| -along)))
    }))
}

fn shortest(encodings: impl Iterator<Item = String>) -> String {
    encodings.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default()
}

/// The extended Wechsler encoding, with a layer for each bit of the states up to the highest that is used.
fn encode(shape: &Shape) -> String {
    let planes = u8::BITS - shape.iter().fold(0, |all, cell| all | cell.state).leading_zeros();
    let layer = |plane: u32| {
        let cells = shape.iter().filter(|cell| cell.state >> plane & 1 == 1);
        let mut bits: Vec<_> = cells.map(|cell| (cell.y / 5, cell.x, 1 << (cell.y % 5))).collect();
        bits.sort_unstable();
        let (mut text, mut strip, mut next) = (String::new(), 0, 0);
        for column in bits.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            while strip < column[0].0 {
                text.push('z');
                (strip, next) = (strip + 1, 0);
            }
            while next < column[0].1 {
                let empty = (column[0].1 - next).min(39);
                match empty {
                    1..=3 => text.push(char::from(b"0wx"[empty as usize - 1])),
                    _ => text.extend(['y', char::from(DIGITS[empty as usize - 4])]),
                }
                next += empty;
            }
            text.push(char::from(DIGITS[column.iter().map(|bit| bit.2).sum::<usize>()]));
            next += 1;
        }
        if text.is_empty() { "0".into() } else { text }
    };
    (0..planes).map(layer).collect::<Vec<String>>().join("_")
}
