//! Where and when a signal enters or leaves a circuit.

use std::fmt;

use num_integer::Integer;
use serde::Serialize;

use crate::apgcode;
use crate::identity_report::name_of;
use crate::object_runner::Analyzer;
use crate::prove_settled::Piece;
use crate::shape::{Orientation, Shape};

/// An input or an output: a spaceship on a lane, or an active pattern at a place.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Port {
    /// Its name or, without one, its apgcode.
    pub object: String,
    /// Where a spaceship is heading, such as `SE`.
    pub direction: Option<String>,
    /// What stays the same for a spaceship's centre: x − y or x + y on a diagonal, and otherwise x or y.
    pub lane: Option<i64>,
    /// The top-left corner of an active pattern.
    pub position: Option<[i64; 2]>,
    /// How that is turned, such as `flip-x`.
    pub turn: Option<String>,
    /// The generation in which an active pattern is there, or in which a spaceship's centre would reach x = 0.
    pub timing: i64,
}

impl Port {
    /// `generation` is that of the ship's first phase.
    pub(super) fn of_ship(analyzer: &Analyzer, ship: &Piece, generation: u64) -> Self {
        let cycle = &ship.info.cycle;
        // The phase that the apgcode shows, and not its mirror image, is the same one however the ship is rotated.
        let rank = |&time: &usize| {
            let ranks = analyzer.orientations.iter().map(|&orientation| {
                let code = apgcode::picture(analyzer, &cycle.phases[time], [orientation].into_iter());
                (code.len(), code, orientation.is_flip())
            });
            ranks.min()
        };
        let time = (0..cycle.phases.len()).min_by_key(rank).unwrap_or(0) as i64;
        let ([min, max], [dx, dy]) = (ship.at(time).bounds(), cycle.shift.map(i64::from));
        let [x, y] = [0, 1].map(|axis| i64::from(min[axis] + max[axis]).div_euclid(2));
        let periods_past =
            if dx == 0 { (y * dy.signum()).div_euclid(dy.abs()) } else { (x * dx.signum()).div_euclid(dx.abs()) };
        let code = &ship.info.codes[0];
        let compass = |along: i64, names: [&'static str; 3]| names[(along.signum() + 1) as usize];
        Self {
            object: name_of(&analyzer.rule, code).unwrap_or_else(|| code.to_string()),
            direction: Some([compass(dy, ["N", "", "S"]), compass(dx, ["W", "", "E"])].concat()),
            lane: Some(if dy == 0 { y } else { (x * dy - y * dx) * dy.signum() / dx.gcd(&dy) }),
            position: None,
            turn: None,
            timing: generation as i64 + time - periods_past * cycle.period() as i64,
        }
    }

    /// `shape` is an image of `upright`.
    pub(super) fn of_active((name, upright): &(String, Shape), shape: &Shape, generation: u64) -> Self {
        let turn = match orientation_of(upright, shape).map(|orientation| orientation.matrix) {
            Some([0, -1, 1, 0]) => "clockwise",
            Some([0, 1, -1, 0]) => "anticlockwise",
            Some([-1, 0, 0, -1]) => "half",
            Some([-1, 0, 0, 1]) => "flip-x",
            Some([1, 0, 0, -1]) => "flip-y",
            Some([0, -1, -1, 0]) => "flip-x,clockwise",
            Some([0, 1, 1, 0]) => "flip-x,anticlockwise",
            _ => "none",
        };
        let position = Some(shape.bounds()[0].map(i64::from));
        Self {
            object: name.clone(),
            direction: None,
            lane: None,
            position,
            turn: Some(turn.into()),
            timing: generation as i64,
        }
    }
}

pub(super) fn orientation_of(upright: &Shape, shape: &Shape) -> Option<Orientation> {
    let mut candidates = Orientation::SQUARE.into_iter().filter(|_| upright.len() == shape.len());
    candidates.find(|&orientation| upright.turned(orientation).shift_to(shape).is_some())
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { object, timing, .. } = self;
        if let (Some(direction), Some(lane)) = (&self.direction, self.lane) {
            return write!(f, "{object:.60} heading {direction} on lane {lane}, timing {timing}");
        }
        let [x, y] = self.position.unwrap_or_default();
        let turn =
            self.turn.as_ref().filter(|turn| *turn != "none").map_or_else(String::new, |turn| format!(",{turn}"));
        write!(f, "{object}@{x},{y}{turn} in generation {timing}")
    }
}
