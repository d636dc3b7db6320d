//! Splits a cycle into as many objects as can each go through their part of it alone, as Catagolue does.
//!
//! Cells that touch, in one generation or from one to the next, are an island and stay together. Islands then affect
//! each other only at the empty cells that several of them surround, by keeping those empty. So a division is right
//! unless, at such a junction, one part's cells alone would give birth.

use ashlab_base::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::cycle::Cycle;
use crate::object_runner::Analyzer;
use crate::shape::{Point, Shape};
use crate::union_find::UnionFind;

/// The most divisions that are tried, and the most junctions in all of them. Beyond that, all islands at an undecided
/// junction are kept together.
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
    fn is_born(&self, analyzer: &Analyzer, kept: impl Fn(usize) -> bool) -> bool {
        let seen = |place: Point| {
            let number = self.neighbours.iter().position(|neighbour| neighbour.0 == place);
            number.filter(|&number| kept(number)).map_or(0, |number| self.neighbours[number].1)
        };
        analyzer.next_state(self.place, self.generation, seen) != Some(0)
    }

    /// Whether a subset of its neighbours would cause a birth. With more than eight, that is assumed.
    fn is_overcrowded(&self, analyzer: &Analyzer) -> bool {
        let count = self.neighbours.len();
        count > 8 || (0..1u32 << count).any(|subset| self.is_born(analyzer, |number| subset >> number & 1 == 1))
    }
}

pub(crate) struct Separation {
    pub(crate) objects: Vec<Cycle>,
    /// The islands of each object, and the junctions between islands.
    groups: UnionFind,
    junctions: Vec<Junction>,
}

impl Separation {
    /// Whether overcrowded empty cells tie all of the objects together, as in a pseudo still life.
    pub(crate) fn is_tied(&self, analyzer: &Analyzer) -> Result<bool> {
        let mut tied = self.groups.clone();
        for junction in &self.junctions {
            let first = tied.root(junction.neighbours[0].2);
            let is_split = junction.neighbours.iter().any(|neighbour| tied.root(neighbour.2) != first);
            if is_split && junction.is_overcrowded(analyzer) {
                join_all(&mut tied, junction);
            }
            analyzer.spend(0)?;
        }
        Ok(tied.groups() == 1)
    }
}

pub(crate) fn separate(analyzer: &Analyzer, cycle: &Cycle) -> Result<Separation> {
    let (islands, count) = islands(analyzer, cycle);
    if count == 1 {
        return Ok(Separation { objects: vec![cycle.clone()], groups: UnionFind::new(1), junctions: Vec::new() });
    }
    let junctions = junctions(analyzer, cycle, &islands)?;
    let mut groups = UnionFind::new(count);
    // Each connected set of junctions is a small problem of its own, in which the islands are renumbered.
    let mut components = groups.clone();
    junctions.iter().for_each(|junction| join_all(&mut components, junction));
    let mut sorted: Vec<_> =
        junctions.iter().map(|junction| (components.root(junction.neighbours[0].2), junction)).collect();
    sorted.sort_by_key(|(component, _)| *component);
    for component in sorted.chunk_by(|a, b| a.0 == b.0) {
        let mut own: Vec<_> = component.iter().map(|&(_, junction)| junction.clone()).collect();
        let neighbours = own.iter().flat_map(|junction| &junction.neighbours);
        let members = neighbours.map(|neighbour| neighbour.2).sorted_unstable().dedup().collect_vec();
        for neighbour in own.iter_mut().flat_map(|junction| &mut junction.neighbours) {
            neighbour.2 = members.partition_point(|&member| member < neighbour.2);
        }
        let mut trials = MAX_TRIALS.min(MAX_TRIED_JUNCTIONS / own.len());
        let mut finest = finest(analyzer, &own, UnionFind::new(members.len()), &mut trials);
        (0..members.len()).for_each(|member| groups.join(members[member], members[finest.root(member)]));
        analyzer.spend(0)?;
    }

    let (parts, count) = groups.clone().labels();
    let mut objects = vec![Cycle { phases: Vec::new(), ..*cycle }; count];
    for (phase, islands) in cycle.phases.iter().zip(&islands) {
        let own = phase.split(count, |cell| parts[islands[cell]]);
        objects.iter_mut().zip(own).for_each(|(object, own)| object.phases.push(own));
    }
    let objects = objects.into_iter().map(|object| object.shortened(analyzer)).collect();
    Ok(Separation { objects, groups, junctions })
}

fn join_all(groups: &mut UnionFind, junction: &Junction) {
    junction.neighbours.windows(2).for_each(|pair| groups.join(pair[0].2, pair[1].2));
}

/// The island of each cell of each phase, and how many there are.
fn islands(analyzer: &Analyzer, cycle: &Cycle) -> (Vec<Vec<usize>>, usize) {
    let mut firsts = vec![0];
    cycle.phases.iter().for_each(|phase| firsts.push(firsts[firsts.len() - 1] + phase.len()));
    let mut groups = UnionFind::new(firsts[cycle.phases.len()]);
    for (time, phase) in cycle.phases.iter().enumerate() {
        let (own, next) = (firsts[time], firsts[(time + 1) % cycle.phases.len()]);
        for (other, first) in [(phase, own), (&cycle.at(time as i64 + 1), next)] {
            phase.near_pairs(other, analyzer.reach(), |a, b| {
                if analyzer.touch([phase[a].x, phase[a].y], [other[b].x, other[b].y]) {
                    groups.join(own + a, first + b);
                }
            });
        }
    }
    let (labels, count) = groups.labels();
    (firsts.windows(2).map(|ends| labels[ends[0]..ends[1]].to_vec()).collect(), count)
}

fn junctions(analyzer: &Analyzer, cycle: &Cycle, islands: &[Vec<usize>]) -> Result<Vec<Junction>> {
    let (mut junctions, mut neighbours) = (Vec::new(), Vec::new());
    for (time, (phase, islands)) in cycle.phases.iter().zip(islands).enumerate() {
        let mut is_on_border = vec![false; phase.len()];
        phase.near_pairs(phase, analyzer.gap(), |a, b| is_on_border[a] |= islands[a] != islands[b]);
        let border = phase.iter().zip(is_on_border).filter(|(_, is_on_border)| *is_on_border);
        let places: FxHashSet<_> = border.flat_map(|(cell, _)| analyzer.around([cell.x, cell.y])).collect();
        for place in places {
            analyzer.spend(0)?;
            neighbours.clear();
            neighbours.extend(analyzer.around(place).filter_map(|seen| neighbour(phase, islands, seen)));
            if neighbours.iter().any(|neighbour| neighbour.2 != neighbours[0].2) {
                let generation = (cycle.start + time as u64) % analyzer.rule_period();
                junctions.push(Junction { place, generation, neighbours: neighbours.clone() });
            }
        }
    }
    Ok(junctions.into_iter().sorted_unstable().dedup().collect())
}

fn neighbour(phase: &Shape, islands: &[usize], [x, y]: Point) -> Option<(Point, u8, usize)> {
    let cell = phase.binary_search_by_key(&(y, x), |cell| (cell.y, cell.x)).ok()?;
    Some(([x, y], phase[cell].state, islands[cell]))
}

/// Joins as few `groups` as possible, so that no group alone causes a birth at any junction.
fn finest(analyzer: &Analyzer, junctions: &[Junction], mut groups: UnionFind, trials: &mut usize) -> UnionFind {
    loop {
        let (mut choice, mut has_joined) = (None, false);
        for junction in junctions {
            let roots: Vec<_> = junction.neighbours.iter().map(|neighbour| groups.root(neighbour.2)).collect();
            let mut present = roots.clone();
            present.sort_unstable();
            present.dedup();
            let gives_birth =
                |&group: &usize| present.len() > 1 && junction.is_born(analyzer, |number| roots[number] == group);
            let Some(unstable) = present.iter().copied().find(gives_birth) else { continue };
            if present.len() == 2 || *trials == 0 {
                join_all(&mut groups, junction);
                has_joined = true;
            } else {
                choice = Some((unstable, present));
            }
        }
        if has_joined {
            continue;
        }
        let Some((unstable, present)) = choice else { return groups };
        let with = |other: usize| {
            let mut joined = groups.clone();
            joined.join(unstable, other);
            *trials = trials.saturating_sub(1);
            finest(analyzer, junctions, joined, trials)
        };
        let candidates = present.into_iter().filter(|&other| other != unstable).map(with);
        return candidates.max_by_key(UnionFind::groups).unwrap_or(groups);
    }
}
