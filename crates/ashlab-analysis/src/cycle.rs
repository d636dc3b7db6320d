//! Shapes that come back, in place or moved.

use ashlab_base::Result;

use crate::lab::{Lab, MAX_CELLS};
use crate::shape::{Orientation, Point, Shape};

#[derive(Clone, Debug, PartialEq)]
pub struct Cycle {
    /// None is empty.
    pub(crate) phases: Vec<Shape>,
    /// In one period.
    pub(crate) shift: Point,
    /// The generation of the first phase, as far as the rule tells generations apart.
    pub start: u64,
}

impl Cycle {
    /// The cycle that `shape` goes through on its own, if its period is at most `longest` and no coin has a say in it.
    pub fn find(lab: &Lab, shape: &Shape, generation: u64, longest: u64) -> Result<Option<Self>> {
        let start = generation % lab.beat();
        let (mut walk, mut phases, mut cells) = (lab.walk(shape, start)?, vec![shape.clone()], 0);
        for period in 1..=longest {
            walk.advance(1)?;
            cells += walk.population;
            if walk.population == 0 || cells > MAX_CELLS {
                break;
            }
            let next = walk.shape()?;
            if let Some(shift) =
                shape.shift_to(&next).filter(|&shift| period.is_multiple_of(lab.beat()) && lab.allows(shift))
            {
                let tosses = |phase: &Shape| {
                    let mut near = phase.iter().flat_map(|cell| lab.around([cell.x, cell.y]));
                    near.any(|place| lab.next_state(place, start, |seen| phase.state_at(seen)).is_none())
                };
                let is_certain = lab.rule().is_deterministic() || !phases.iter().any(tosses);
                return Ok(is_certain.then_some(Self { phases, shift, start }));
            }
            phases.push(next);
        }
        Ok(None)
    }

    pub(crate) fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    pub(crate) fn moves(&self) -> bool {
        self.shift != [0, 0]
    }

    /// Some generations after the first phase, or before it.
    pub fn at(&self, time: i64) -> Shape {
        let period = self.period() as i64;
        let turns = time.div_euclid(period) as i32;
        self.phases[time.rem_euclid(period) as usize].clone().moved(self.shift.map(|along| along * turns))
    }

    /// With the least period, which a part of a larger cycle may not have.
    pub(crate) fn shortened(mut self, lab: &Lab) -> Self {
        let divisors = (1..self.period())
            .filter(|&period| self.period().is_multiple_of(period) && period.is_multiple_of(lab.beat()));
        let recurs = |period: u64| {
            Some((period, self.phases[0].shift_to(&self.phases[period as usize]).filter(|&shift| lab.allows(shift))?))
        };
        if let Some((period, shift)) = divisors.filter_map(recurs).next() {
            self.phases.truncate(period as usize);
            self.shift = shift;
        }
        self
    }

    pub(crate) fn turned(&self, orientation: Orientation) -> Self {
        let phases = self.phases.iter().map(|phase| phase.turned(orientation)).collect();
        Self { phases, shift: orientation.of_shift(self.shift), start: self.start }
    }

    /// Those in which the rule takes it through the same cycle.
    pub(crate) fn orientations(&self, lab: &Lab) -> Result<Vec<Orientation>> {
        let mut kept = Vec::new();
        for &orientation in lab.orientations() {
            let is_kept = lab.is_isotropic || orientation.matrix == Orientation::SAME.matrix || {
                let turned = self.turned(orientation);
                Self::find(lab, &turned.phases[0], self.start, self.period())? == Some(turned)
            };
            kept.extend(is_kept.then_some(orientation));
        }
        Ok(kept)
    }

    pub(crate) fn track(&self) -> Track {
        let velocity = self.shift.map(|along| f64::from(along) / self.period() as f64);
        let mut track = Track { least: [f64::INFINITY; 2], most: [f64::NEG_INFINITY; 2], velocity };
        for (time, phase) in self.phases.iter().enumerate() {
            let [least, most] = phase.bounds();
            for axis in 0..2 {
                let travelled = velocity[axis] * time as f64;
                track.least[axis] = track.least[axis].min(f64::from(least[axis]) - travelled);
                track.most[axis] = track.most[axis].max(f64::from(most[axis]) - travelled);
            }
        }
        track
    }
}

/// A box that moves steadily, and holds an object in all of its phases.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Track {
    pub(crate) least: [f64; 2],
    pub(crate) most: [f64; 2],
    /// Equal fractions give equal floats.
    pub(crate) velocity: [f64; 2],
}

impl Track {
    pub(crate) fn around(shape: &Shape, velocity: [f64; 2]) -> Self {
        let [least, most] = shape.bounds().map(|corner| corner.map(f64::from));
        Self { least, most, velocity }
    }

    pub(crate) fn moved(self, shift: Point) -> Self {
        let [least, most] =
            [self.least, self.most].map(|corner| [0, 1].map(|axis| corner[axis] + f64::from(shift[axis])));
        Self { least, most, ..self }
    }

    /// The first and the last time at which the two are within `gap` of each other, if they ever are.
    #[inline]
    pub(crate) fn meeting(&self, other: &Self, gap: i32) -> Option<[f64; 2]> {
        // The little extra covers rounding.
        let (gap, mut first, mut last) = (f64::from(gap) + 1e-3, f64::NEG_INFINITY, f64::INFINITY);
        for axis in 0..2 {
            let (low, high) = (other.least[axis] - self.most[axis] - gap, other.most[axis] - self.least[axis] + gap);
            match self.velocity[axis] - other.velocity[axis] {
                0.0 if low > 0.0 || high < 0.0 => return None,
                0.0 => {}
                speed => {
                    (first, last) =
                        (first.max((low / speed).min(high / speed)), last.min((low / speed).max(high / speed)))
                }
            }
        }
        (first <= last).then_some([first, last])
    }

    /// Whether moving any distance in each of two `directions` can bring it within `gap` of where `other` is now.
    pub(crate) fn may_sweep(&self, other: &Self, directions: [[f64; 2]; 2], gap: i32) -> bool {
        let target = Self { velocity: [0.0; 2], ..*other };
        // Unless it is on an edge of the wedge that they span, it is wholly inside or outside.
        let ([a, b], offset) = (directions, [0, 1].map(|axis| other.least[axis] - self.least[axis]));
        let cross = |u: [f64; 2], v: [f64; 2]| u[0] * v[1] - u[1] * v[0];
        let is_inside = cross(a, offset) * cross(a, b) > 0.0 && cross(offset, b) * cross(a, b) > 0.0;
        is_inside || directions.iter().any(|&velocity| Self { velocity, ..*self }.will_meet(&target, gap))
    }

    #[inline]
    pub(crate) fn will_meet(&self, other: &Self, gap: i32) -> bool {
        self.meeting(other, gap).is_some_and(|[_, last]| last >= 0.0)
    }
}
