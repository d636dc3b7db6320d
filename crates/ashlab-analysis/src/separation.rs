//! Taking a cycle apart into as many objects as can each go through their part of it alone, as Catagolue does.
//!
//! Cells that touch, in one generation or from one to the next, are an island and stay together. Islands then affect each
//! other only at the empty cells that several of them surround, by keeping those empty. So a division is right unless, at
//! such a junction, one part's cells alone would give birth.

use ashlab_base::Result;
use rustc_hash::FxHashSet;

use crate::cycle::Cycle;
use crate::lab::Lab;
use crate::partition::Partition;
use crate::shape::{Point, Shape};

/// The most divisions that are tried, and junctions in all of them. Beyond them, all islands at a doubtful junction are kept together.
const MAX_TRIALS: usize = 2000;
const MAX_TRIED_JUNCTIONS: usize = 1_000_000;

/// An empty cell that several islands surround.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Junction {
    place: Point,
    generation: u64,
    /// Each live neighbour's place, state and island.
    neighbours: Vec<(Point, u8, usize)>,
}

impl Junction {
    /// Whether it would be born if it had only the neighbours whose numbers are `kept`.
    fn is_born(&self, lab: &Lab, kept: impl Fn(usize) -> bool) -> bool {
        let seen = |place: Point| {
            let number = self.neighbours.iter().position(|neighbour| neighbour.0 == place);
            number.filter(|&number| kept(number)).map_or(0, |number| self.neighbours[number].1)
        };
        lab.next_state(self.place, self.generation, seen) != Some(0)
    }

    /// Whether fewer of its neighbours would give birth. With very many, that is taken for granted.
    fn is_overcrowded(&self, lab: &Lab) -> bool {
        let count = self.neighbours.len();
        count > 8 || (0..1u32 << count).any(|subset| self.is_born(lab, |number| subset >> number & 1 == 1))
    }
}

pub(crate) struct Separation {
    pub(crate) objects: Vec<Cycle>,
    /// Whether overcrowded empty cells tie all of them together, as in a pseudo still life.
    pub(crate) is_tied: bool,
}

pub(crate) fn separate(lab: &Lab, cycle: &Cycle) -> Result<Separation> {
    let (islands, count) = islands(lab, cycle);
    if count == 1 {
        return Ok(Separation { objects: vec![cycle.clone()], is_tied: true });
    }
    let junctions = junctions(lab, cycle, &islands)?;
    let mut groups = Partition::new(count);
    // Where junctions are far apart, each set of them is a small problem of its own, with its islands numbered afresh.
    let mut districts = groups.clone();
    junctions.iter().for_each(|junction| join_all(&mut districts, junction));
    let mut sorted: Vec<_> =
        junctions.iter().map(|junction| (districts.leader(junction.neighbours[0].2), junction)).collect();
    sorted.sort_by_key(|(district, _)| *district);
    for district in sorted.chunk_by(|a, b| a.0 == b.0) {
        let mut own: Vec<_> = district.iter().map(|&(_, junction)| junction.clone()).collect();
        let mut members: Vec<_> =
            own.iter().flat_map(|junction| &junction.neighbours).map(|neighbour| neighbour.2).collect();
        members.sort_unstable();
        members.dedup();
        own.iter_mut()
            .flat_map(|junction| &mut junction.neighbours)
            .for_each(|neighbour| neighbour.2 = members.partition_point(|&member| member < neighbour.2));
        let mut trials = MAX_TRIALS.min(MAX_TRIED_JUNCTIONS / own.len());
        let mut finest = finest(lab, &own, Partition::new(members.len()), &mut trials);
        (0..members.len()).for_each(|member| groups.join(members[member], members[finest.leader(member)]));
        lab.spend(0)?;
    }
    let mut tied = groups.clone();
    for junction in &junctions {
        let first = tied.leader(junction.neighbours[0].2);
        if junction.neighbours.iter().any(|neighbour| tied.leader(neighbour.2) != first) && junction.is_overcrowded(lab)
        {
            join_all(&mut tied, junction);
        }
        lab.spend(0)?;
    }

    let (parts, count) = groups.labels();
    let mut objects = vec![Cycle { phases: Vec::new(), ..*cycle }; count];
    for (phase, islands) in cycle.phases.iter().zip(&islands) {
        let own = phase.split(count, |cell| parts[islands[cell]]);
        objects.iter_mut().zip(own).for_each(|(object, own)| object.phases.push(own));
    }
    Ok(Separation {
        objects: objects.into_iter().map(|object| object.shortened(lab)).collect(),
        is_tied: tied.groups() == 1,
    })
}

fn join_all(groups: &mut Partition, junction: &Junction) {
    junction.neighbours.windows(2).for_each(|pair| groups.join(pair[0].2, pair[1].2));
}

/// The island of each cell of each phase, and how many there are.
fn islands(lab: &Lab, cycle: &Cycle) -> (Vec<Vec<usize>>, usize) {
    let mut firsts = vec![0];
    cycle.phases.iter().for_each(|phase| firsts.push(firsts[firsts.len() - 1] + phase.len()));
    let mut groups = Partition::new(firsts[cycle.phases.len()]);
    for (time, phase) in cycle.phases.iter().enumerate() {
        let (own, next) = (firsts[time], firsts[(time + 1) % cycle.phases.len()]);
        for (other, first) in [(phase, own), (&cycle.at(time as i64 + 1), next)] {
            phase.near_pairs(other, lab.reach(), |a, b| {
                if lab.touch([phase[a].x, phase[a].y], [other[b].x, other[b].y]) {
                    groups.join(own + a, first + b);
                }
            });
        }
    }
    let (labels, count) = groups.labels();
    (firsts.windows(2).map(|ends| labels[ends[0]..ends[1]].to_vec()).collect(), count)
}

fn junctions(lab: &Lab, cycle: &Cycle, islands: &[Vec<usize>]) -> Result<Vec<Junction>> {
    let mut junctions = Vec::new();
    for (time, (phase, islands)) in cycle.phases.iter().zip(islands).enumerate() {
        let mut is_on_shore = vec![false; phase.len()];
        phase.near_pairs(phase, lab.gap(), |a, b| is_on_shore[a] |= islands[a] != islands[b]);
        let shore = phase.iter().zip(is_on_shore).filter(|(_, is_on_shore)| *is_on_shore);
        let places: FxHashSet<_> = shore.flat_map(|(cell, _)| lab.around([cell.x, cell.y])).collect();
        for place in places {
            lab.spend(0)?;
            let neighbours: Vec<_> = lab.around(place).filter_map(|seen| neighbour(phase, islands, seen)).collect();
            if neighbours.iter().any(|neighbour| neighbour.2 != neighbours[0].2) {
                junctions.push(Junction { place, generation: (cycle.start + time as u64) % lab.beat(), neighbours });
            }
        }
    }
    junctions.sort_unstable();
    junctions.dedup();
    Ok(junctions)
}

fn neighbour(phase: &Shape, islands: &[usize], [x, y]: Point) -> Option<(Point, u8, usize)> {
    let cell = phase.binary_search_by_key(&(y, x), |cell| (cell.y, cell.x)).ok()?;
    Some(([x, y], phase[cell].state, islands[cell]))
}

/// Joins as few of `groups` as leave every junction empty for each of them alone.
fn finest(lab: &Lab, junctions: &[Junction], mut groups: Partition, trials: &mut usize) -> Partition {
    loop {
        let (mut choice, mut has_joined) = (None, false);
        for junction in junctions {
            let leaders: Vec<_> = junction.neighbours.iter().map(|neighbour| groups.leader(neighbour.2)).collect();
            let mut present = leaders.clone();
            present.sort_unstable();
            present.dedup();
            let gives_birth =
                |&group: &usize| present.len() > 1 && junction.is_born(lab, |number| leaders[number] == group);
            let Some(needy) = present.iter().copied().find(gives_birth) else { continue };
            if present.len() == 2 || *trials == 0 {
                join_all(&mut groups, junction);
                has_joined = true;
            } else {
                choice = Some((needy, present));
            }
        }
        let Some((needy, present)) = choice.filter(|_| !has_joined) else {
            if has_joined {
                continue;
            }
            return groups;
        };
        let with = |other: usize| {
            let mut joined = groups.clone();
            joined.join(needy, other);
            *trials = trials.saturating_sub(1);
            finest(lab, junctions, joined, trials)
        };
        return present
            .into_iter()
            .filter(|&other| other != needy)
            .map(with)
            .max_by_key(Partition::groups)
            .unwrap_or(groups);
    }
}
