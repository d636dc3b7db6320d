//! Proving that a shape has settled: it falls into pieces that each go through a cycle alone, and no two of them will ever
//! come near enough to have a neighbour in common.

use std::collections::BTreeMap;
use std::sync::Arc;

use ashlab_base::Result;
use num_integer::Integer;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::apgcode;
use crate::cycle::{Cycle, Track};
use crate::lab::{Lab, MAX_CELLS};
use crate::partition::Partition;
use crate::separation::separate;
use crate::shape::{Cell, Point, Shape, union};

/// The longest period that is looked for in a piece when nothing suggests a longer one.
pub(crate) const DEFAULT_PERIOD: u64 = 32;

/// The memory starts afresh at so many cells, so that it does not grow with a census.
const REMEMBERED_CELLS: usize = 500_000;

/// Cells times generations that are compared one generation at a time to find a lifespan. Longer spans are halved first.
const SCANNED_WORK: u64 = 300_000;

/// What a piece is, with its anchor at the origin.
pub(crate) struct Known {
    pub(crate) cycle: Cycle,
    track: Track,
    /// Every cell that is ever alive.
    envelope: Shape,
    /// The code of each object in it.
    pub(crate) codes: Vec<Arc<str>>,
}

/// For each piece and phase of the rule: what it is, or the longest period that it has not.
#[derive(Default)]
pub struct Memory {
    pieces: FxHashMap<(Shape, u64), std::result::Result<Arc<Known>, u64>>,
    cells: usize,
}

pub(crate) struct Piece {
    pub known: Arc<Known>,
    anchor: Point,
    pub(crate) track: Track,
}

impl Piece {
    /// None, unless `shape` alone goes through a cycle of at most `longest`. What is remembered never changes the answer.
    pub(crate) fn of(lab: &Lab, shape: Shape, generation: u64, longest: u64) -> Result<Option<Self>> {
        lab.spend((shape.len() as u64).saturating_mul(longest))?;
        let anchor = lab.anchor(&shape);
        let key = (shape.moved(anchor.map(|along| -along)), generation % lab.beat());
        let placed = |known: Arc<Known>| {
            (known.cycle.period() <= longest).then(|| Self { track: known.track.moved(anchor), known, anchor })
        };
        match lab.memory.borrow().pieces.get(&key) {
            Some(Ok(known)) => return Ok(placed(Arc::clone(known))),
            Some(&Err(tried)) if tried >= longest => return Ok(None),
            _ => {}
        }
        let known = lab.off_the_books(|| {
            let Some(cycle) = Cycle::find(lab, &key.0, generation, longest)? else { return Ok(None) };
            let objects = separate(lab, &cycle)?.objects;
            let codes = objects.iter().map(|object| apgcode::of(lab, object).map(Arc::from)).collect::<Result<_>>()?;
            Ok(Some(Arc::new(Known { track: cycle.track(), envelope: union(&cycle.phases), cycle, codes })))
        })?;
        let mut memory = lab.memory.borrow_mut();
        if memory.cells > REMEMBERED_CELLS {
            *memory = Memory::default();
        }
        memory.cells += key.0.len() * known.as_ref().map_or(1, |known| 2 + known.cycle.phases.len());
        memory.pieces.insert(key, known.clone().ok_or(longest));
        Ok(known.and_then(placed))
    }

    pub(crate) fn at(&self, time: i64) -> Shape {
        self.known.cycle.at(time).moved(self.anchor)
    }

    pub(crate) fn moves(&self) -> bool {
        self.known.cycle.moves()
    }

    /// For two of one velocity: whether they may affect each other.
    fn touches(&self, other: &Self, gap: i32) -> bool {
        self.track.will_meet(&other.track, gap)
            && (self.moves() || {
                let offset = [0, 1].map(|axis| other.anchor[axis] - self.anchor[axis]);
                let mut is_near = false;
                self.known.envelope.near_pairs(&other.known.envelope.clone().moved(offset), gap, |_, _| is_near = true);
                is_near
            })
    }
}

/// How many objects have each code.
pub(crate) fn tally<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> BTreeMap<Arc<str>, u64> {
    let mut counts = BTreeMap::new();
    pieces
        .into_iter()
        .flat_map(|piece| &piece.known.codes)
        .for_each(|code| *counts.entry(Arc::clone(code)).or_default() += 1);
    counts
}

/// All that a settled shape will ever be.
pub(crate) struct Ash {
    /// That of each piece's first phase.
    pub generation: u64,
    pub(crate) pieces: Vec<Piece>,
}

impl Ash {
    /// Takes cells that are near each other for a piece. That misses an object whose parts are far apart just now.
    pub(crate) fn at_a_glance(lab: &Lab, shape: &Shape, generation: u64) -> Result<Option<Self>> {
        Self::of_parts(lab, shape.clusters(lab.gap()), generation, DEFAULT_PERIOD)
    }

    /// Takes cells whose trails over the next `window` generations come near each other for a piece, and so finds
    /// objects of any period up to that.
    pub(crate) fn over_time(lab: &Lab, shape: &Shape, generation: u64, window: u64) -> Result<Option<Self>> {
        if shape.len() as u64 * window > 4 * MAX_CELLS {
            return Ok(None);
        }
        let (mut walk, mut trail) = (lab.walk(shape, generation)?, FxHashSet::default());
        for _ in 0..window {
            trail.extend(walk.shape()?.iter().map(|cell| Cell { state: 1, ..*cell }));
            walk.advance(1)?;
        }
        let trail: Shape = trail.into_iter().collect();
        let (labels, count) = trail.grouping(lab.gap()).labels();
        let part_of =
            |cell: usize| labels[trail.partition_point(|other| (other.y, other.x) < (shape[cell].y, shape[cell].x))];
        Self::of_parts(lab, shape.split(count, part_of), generation, window)
    }

    fn of_parts(lab: &Lab, parts: Vec<Shape>, generation: u64, longest: u64) -> Result<Option<Self>> {
        let mut pieces = Vec::with_capacity(parts.len());
        for part in parts {
            let Some(piece) = Piece::of(lab, part, generation, longest)? else { return Ok(None) };
            pieces.push(piece);
        }
        // Pieces that keep close company are looked at again as one, until none do.
        loop {
            pieces.sort_by(|a, b| a.track.least[0].total_cmp(&b.track.least[0]));
            let (mut groups, gap) = (Partition::new(pieces.len()), lab.gap());
            for (number, piece) in pieces.iter().enumerate() {
                if piece.moves() {
                    lab.spend(pieces.len() as u64)?;
                    let strangers = pieces.iter().filter(|other| other.track.velocity != piece.track.velocity);
                    if strangers.into_iter().any(|other| piece.track.will_meet(&other.track, gap)) {
                        return Ok(None);
                    }
                }
                let is_abreast =
                    |(_, other): &(usize, &Piece)| other.track.least[0] < piece.track.most[0] + f64::from(gap + 1);
                for (later, other) in (number + 1..).zip(&pieces[number + 1..]).take_while(is_abreast) {
                    if other.track.velocity == piece.track.velocity && piece.touches(other, gap) {
                        groups.join(number, later);
                    }
                }
            }
            let (labels, count) = groups.labels();
            if count == pieces.len() {
                return Ok(Some(Self { generation, pieces }));
            }
            let mut members: Vec<Vec<Piece>> = (0..count).map(|_| Vec::new()).collect();
            pieces.drain(..).zip(labels).for_each(|(piece, label)| members[label].push(piece));
            for mut group in members {
                if group.len() == 1 {
                    pieces.append(&mut group);
                    continue;
                }
                let Some(period) = common_period(&group).filter(|&period| period <= longest * longest) else {
                    return Ok(None);
                };
                let joined = union(group.iter().map(|piece| piece.at(0)));
                let Some(piece) = Piece::of(lab, joined, generation, period)? else { return Ok(None) };
                pieces.push(piece);
            }
        }
    }

    /// What its objects look like at a generation, as if they had always been there.
    pub(crate) fn at(&self, generation: u64) -> Shape {
        union(self.pieces.iter().map(|piece| piece.at(generation as i64 - self.generation as i64)))
    }

    /// The generations that `start` takes to become these objects and nothing else.
    pub(crate) fn lifespan(&self, lab: &Lab, start: &Shape, born: u64) -> Result<u64> {
        let cells = self.at(self.generation).len().max(start.len()) as u64 + 1;
        let (mut unsettled, mut shape, mut settled) = (born, start.clone(), self.generation);
        while (settled - unsettled) * cells > SCANNED_WORK && settled - unsettled > DEFAULT_PERIOD {
            let (middle, mut walk) = (unsettled.midpoint(settled), lab.walk(&shape, unsettled)?);
            walk.advance(middle - unsettled)?;
            match walk.shape()? {
                found if found == self.at(middle) => settled = middle,
                found => (unsettled, shape) = (middle, found),
            }
        }
        let (mut walk, mut first_settled) = (lab.walk(&shape, unsettled)?, unsettled);
        while walk.generation < settled {
            let time = walk.generation as i64 - self.generation as i64;
            let population = |cycle: &Cycle| cycle.phases[time.rem_euclid(cycle.period() as i64) as usize].len() as u64;
            let expected: u64 = self.pieces.iter().map(|piece| population(&piece.known.cycle)).sum();
            if walk.population != expected || walk.shape()? != self.at(walk.generation) {
                first_settled = walk.generation + 1;
            }
            walk.advance(1)?;
        }
        Ok(first_settled - born)
    }
}

/// The least common multiple of their periods, if it fits.
pub(crate) fn common_period(pieces: &[Piece]) -> Option<u64> {
    pieces
        .iter()
        .map(|piece| piece.known.cycle.period())
        .try_fold(1u64, |all, own| all.checked_mul(own / all.gcd(&own)))
}
