//! Enumerates all collisions of two objects.
//!
//! A collision is identified by the last generation before the two objects interact. All phases, orientations and near
//! offsets are tried, and those are kept at which the objects are about to interact and have not done so earlier. Two
//! collisions are the same if rotating or reflecting one gives the other.

use std::collections::{BTreeMap, BTreeSet};

use ashlab_base::{Error, Result, with_commas};

use super::further_objects::Node;
use crate::cycle::{Cycle, MovingBox};
use crate::object_runner::Analyzer;
use crate::shape::{Orientation, Point, Shape, union};

/// The most pairs of cells, one from each object, over all their phases.
const MAX_PAIRS: u64 = 2_000_000;

const MAX_COLLISIONS: usize = 100_000;

/// Two cycles, with the phase that each is in and the offset of the second.
struct Encounter<'a> {
    cycles: [&'a Cycle; 2],
    times: [i64; 2],
    offset: Point,
}

impl Encounter<'_> {
    fn at(&self, time: i64) -> [Shape; 2] {
        [self.cycles[0].at(self.times[0] + time), self.cycles[1].at(self.times[1] + time).moved(self.offset)]
    }

    fn generation(&self, analyzer: &Analyzer, time: i64) -> u64 {
        (self.cycles[0].start as i64 + self.times[0] + time).rem_euclid(analyzer.rule_period() as i64) as u64
    }

    /// Whether the two overlap, or the next generation differs from that of the two objects apart.
    fn interacts(&self, analyzer: &Analyzer, time: i64) -> bool {
        let [a, b] = self.at(time);
        let [next_a, next_b] = self.at(time + 1);
        let mut places = BTreeSet::new();
        a.near_pairs(&b, analyzer.gap(), |cell, _| places.extend(analyzer.around([a[cell].x, a[cell].y])));
        places.into_iter().any(|place| {
            let alone = [next_a.state_at(place), next_b.state_at(place)];
            let state_at = |seen| a.state_at(seen).max(b.state_at(seen));
            let together = analyzer.next_state(place, self.generation(analyzer, time), state_at);
            (a.state_at(place) != 0 && b.state_at(place) != 0)
                || !alone.contains(&0)
                || together != Some(alone[0].max(alone[1]))
        })
    }

    /// How many generations ago the two were out of each other's range, if they have not interacted since.
    fn approach(&self, analyzer: &Analyzer) -> Option<i64> {
        let extent = |side: usize| {
            let (extent, time) = (self.cycles[side].extent(), self.times[side] as f64);
            let later = |corner: [f64; 2]| [0, 1].map(|axis| corner[axis] + extent.velocity[axis] * time);
            MovingBox { min: later(extent.min), max: later(extent.max), ..extent }
        };
        let [first, _] = extent(0).meeting(&extent(1).moved(self.offset), analyzer.gap())?;
        let (length, rule_period) = (1 - first.floor() as i64, analyzer.rule_period() as i64);
        // The start must be at a multiple of the rule's period.
        let length = length + (self.generation(analyzer, -length) as i64) % rule_period;
        (1..=length).all(|back| !self.interacts(analyzer, -back)).then_some(length)
    }
}

/// One start for each distinct collision, with `a` as it is. It is `lead` generations before they come within range.
pub(super) fn starts(analyzer: &Analyzer, a: &Cycle, b: &Cycle, lead: u64) -> Result<Vec<Node>> {
    let cells = |cycle: &Cycle| cycle.phases.iter().map(|phase| phase.len() as u64).sum::<u64>();
    if !a.moves() && !b.moves() {
        return Err(Error::input("neither of the first two patterns moves, so they never meet"));
    } else if cells(a) * cells(b) * (analyzer.reach() as u64).pow(2) > MAX_PAIRS {
        let cause = "the two are too large: the cells in all phases of one times those of the other may be";
        return Err(Error::limit(format!("{cause} {} at most", with_commas(MAX_PAIRS))));
    }
    let [a, b] = &[a, b].map(|cycle| cycle.clone().moved(cycle.phases[0].bounds()[0].map(|along| -along)));
    let (mut found, gap) = (BTreeMap::new(), analyzer.gap());
    let (own, other) = (a.orientations(analyzer)?, b.orientations(analyzer)?);
    let shared: Vec<Orientation> = own.into_iter().filter(|orientation| other.contains(orientation)).collect();
    let images = other.into_iter().map(|orientation| b.turned(orientation));
    for turned in images.filter(|turned| turned.extent().velocity != a.extent().velocity) {
        for (i, j) in (0..a.phases.len()).flat_map(|i| (0..b.phases.len()).map(move |j| (i, j))) {
            analyzer.spend(0)?;
            if !(a.start + i as u64).abs_diff(b.start + j as u64).is_multiple_of(analyzer.rule_period()) {
                continue;
            }
            let (first, second) = (&a.phases[i], &turned.phases[j]);
            let touching: BTreeSet<_> =
                first.iter().flat_map(|own| second.iter().map(|other| [own.x - other.x, own.y - other.y])).collect();
            let near = |[x, y]: Point| (-gap..=gap).flat_map(move |dy| (-gap..=gap).map(move |dx| [x + dx, y + dy]));
            for offset in touching.iter().copied().flat_map(near).collect::<BTreeSet<_>>() {
                let encounter = Encounter { cycles: [a, &turned], times: [i as i64, j as i64], offset };
                let is_meeting = !touching.contains(&offset) && encounter.interacts(analyzer, 0);
                let Some(length) = is_meeting.then(|| encounter.approach(analyzer)).flatten() else { continue };
                let moment = union(encounter.at(0));
                let canonical = shared.iter().map(|&orientation| moment.turned(orientation).cropped()).min();
                let key = (canonical, encounter.generation(analyzer, 0));
                let contact = (length as u64 + lead) as usize;
                found.entry(key).or_insert_with(|| Node {
                    start: union(encounter.at(-(contact as i64))),
                    lead,
                    contact,
                });
            }
            if found.len() > MAX_COLLISIONS {
                return Err(Error::limit(format!("the two meet in more than {} ways", with_commas(MAX_COLLISIONS))));
            }
        }
    }
    Ok(found.into_values().collect())
}
