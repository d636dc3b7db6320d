//! Proves that a shape has settled: it consists of pieces that each go through a cycle alone, and no two of them will
//! ever come near enough to share a neighbour.

use std::collections::BTreeMap;
use std::sync::Arc;

use ashlab_base::Result;
use num_integer::Integer;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::apgcode;
use crate::cycle::{Cycle, MovingBox};
use crate::object_runner::{Analyzer, MAX_CELLS, Stepper};
use crate::separation::separate;
use crate::shape::{Cell, Point, Shape, union};
use crate::union_find::UnionFind;

/// The longest period that is looked for in a piece when nothing suggests a longer one.
pub(crate) const DEFAULT_PERIOD: u64 = 32;

/// The cache is cleared at this many cells, so that it does not grow with a census.
const MAX_CACHED_CELLS: usize = 500_000;

/// A lifespan is bisected down to this many cells times generations, which are then compared one by one.
const SCANNED_WORK: u64 = 300_000;

/// The cycle and the objects of a piece, with its anchor at the origin.
pub(crate) struct PieceInfo {
    pub(crate) cycle: Cycle,
    extent: MovingBox,
    /// Every cell that is ever alive.
    envelope: Shape,
    pub(crate) codes: Vec<Arc<str>>,
}

/// For each piece and phase of the rule: its cycle, or the longest period that was ruled out.
#[derive(Default)]
pub(crate) struct PieceCache {
    pieces: FxHashMap<(Shape, u64), std::result::Result<Arc<PieceInfo>, u64>>,
    /// Those of them that have come as rows of bits.
    by_rows: FxHashMap<Box<[u32]>, Arc<PieceInfo>>,
    cells: usize,
}

pub(crate) struct Piece {
    pub(crate) info: Arc<PieceInfo>,
    anchor: Point,
    pub(crate) extent: MovingBox,
}

impl Piece {
    /// Returns None unless `shape` alone has a period of at most `longest`. The cache never changes the result.
    pub(crate) fn of(analyzer: &Analyzer, shape: Shape, generation: u64, longest: u64) -> Result<Option<Self>> {
        analyzer.spend((shape.len() as u64).saturating_mul(longest))?;
        let anchor = analyzer.anchor(&shape);
        let key = (shape.moved(anchor.map(|along| -along)), generation % analyzer.rule_period());
        let placed = |info: Arc<PieceInfo>| {
            (info.cycle.period() <= longest).then(|| Self { extent: info.extent.moved(anchor), info, anchor })
        };
        match analyzer.cache.borrow().pieces.get(&key) {
            Some(Ok(info)) => return Ok(placed(Arc::clone(info))),
            Some(&Err(tried)) if tried >= longest => return Ok(None),
            _ => {}
        }
        let info = analyzer.unmetered(|| {
            let Some(cycle) = Cycle::find(analyzer, &key.0, generation, longest)? else { return Ok(None) };
            let objects = separate(analyzer, &cycle)?.objects;
            let codes = objects.iter().map(|object| code_of(analyzer, object)).collect::<Result<_>>()?;
            Ok(Some(Arc::new(PieceInfo { extent: cycle.extent(), envelope: union(&cycle.phases), cycle, codes })))
        })?;
        let mut cache = analyzer.cache.borrow_mut();
        if cache.cells > MAX_CACHED_CELLS {
            *cache = PieceCache::default();
        }
        cache.cells += key.0.len() * info.as_ref().map_or(1, |info| 2 + info.cycle.phases.len());
        cache.pieces.insert(key, info.clone().ok_or(longest));
        Ok(info.and_then(placed))
    }

    /// Like [`of`](Self::of) with the default period, for a rule of two states and one phase. `rows` start at `anchor`.
    fn of_rows(analyzer: &Analyzer, anchor: Point, rows: &[u32]) -> Result<Option<Self>> {
        if let Some(info) = analyzer.cache.borrow().by_rows.get(rows) {
            return Ok(Some(Self { extent: info.extent.moved(anchor), info: Arc::clone(info), anchor }));
        }
        let places =
            (0..).zip(rows).flat_map(|(y, row)| (0..32).filter(move |x| row >> x & 1 == 1).map(move |x| (x, y)));
        let shape: Shape = places.map(|(x, y)| Cell { x, y, state: 1 }).collect();
        let piece = analyzer.unmetered(|| Self::of(analyzer, shape.moved(anchor), 0, DEFAULT_PERIOD))?;
        analyzer.cache.borrow_mut().by_rows.extend(piece.iter().map(|piece| (rows.into(), Arc::clone(&piece.info))));
        Ok(piece)
    }

    pub(crate) fn at(&self, time: i64) -> Shape {
        self.info.cycle.at(time).moved(self.anchor)
    }

    pub(crate) fn moves(&self) -> bool {
        self.info.cycle.moves()
    }

    /// Whether two pieces with the same velocity may interact.
    fn touches(&self, other: &Self, gap: i32) -> bool {
        self.extent.will_meet(&other.extent, gap)
            && (self.moves() || {
                let offset = [0, 1].map(|axis| other.anchor[axis] - self.anchor[axis]);
                let mut is_near = false;
                self.info.envelope.near_pairs(&other.info.envelope.clone().moved(offset), gap, |_, _| is_near = true);
                is_near
            })
    }
}

/// A new piece is mostly a new arrangement of objects that have been seen alone.
fn code_of(analyzer: &Analyzer, object: &Cycle) -> Result<Arc<str>> {
    let first = &object.phases[0];
    let key = (first.clone().moved(analyzer.anchor(first).map(|along| -along)), object.start);
    match analyzer.cache.borrow().pieces.get(&key) {
        Some(Ok(info)) if let [code] = &info.codes[..] => return Ok(Arc::clone(code)),
        _ => {}
    }
    apgcode::of(analyzer, object).map(Arc::from)
}

pub(crate) fn tally<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> BTreeMap<Arc<str>, u64> {
    let mut counts = BTreeMap::new();
    for code in pieces.into_iter().flat_map(|piece| &piece.info.codes) {
        *counts.entry(Arc::clone(code)).or_default() += 1;
    }
    counts
}

/// The pieces of a settled shape, which determine all of its future.
pub(crate) struct Ash {
    /// The generation of each piece's first phase.
    pub(crate) generation: u64,
    pub(crate) pieces: Vec<Piece>,
}

impl Ash {
    /// Treats each cluster of nearby cells as a piece. That misses an object whose parts are far apart in this phase.
    pub(crate) fn of_clusters(analyzer: &Analyzer, shape: &Shape, generation: u64) -> Result<Option<Self>> {
        Self::of_parts(analyzer, shape.clusters(analyzer.gap()), generation, DEFAULT_PERIOD)
    }

    /// Like [`of_clusters`](Self::of_clusters), but lists no cells if the stepper can divide them itself.
    pub(crate) fn of_stepper(analyzer: &Analyzer, stepper: &mut Stepper<'_>) -> Result<Option<Self>> {
        let mut pieces = Vec::with_capacity(64);
        let is_whole = stepper.for_each_part(|corner, rows| {
            pieces.push(Piece::of_rows(analyzer, corner.map(|along| along as i32), rows))
        });
        match pieces.into_iter().collect::<Result<Option<_>>>()? {
            Some(pieces) if is_whole => Self::of_pieces(analyzer, pieces, stepper.generation, DEFAULT_PERIOD),
            _ => Self::of_clusters(analyzer, &stepper.shape()?, stepper.generation),
        }
    }

    /// Groups the cells whose trails come near within `window` generations, which finds objects of up to that period.
    pub(crate) fn of_trails(analyzer: &Analyzer, shape: &Shape, generation: u64, window: u64) -> Result<Option<Self>> {
        if shape.len() as u64 * window > 4 * MAX_CELLS {
            return Ok(None);
        }
        let (mut stepper, mut trail) = (analyzer.start(shape, generation)?, FxHashSet::default());
        for _ in 0..window {
            trail.extend(stepper.shape()?.iter().map(|cell| Cell { state: 1, ..*cell }));
            stepper.advance(1)?;
        }
        let trail: Shape = trail.into_iter().collect();
        let (labels, count) = trail.grouping(analyzer.gap()).labels();
        let part_of =
            |cell: usize| labels[trail.partition_point(|other| (other.y, other.x) < (shape[cell].y, shape[cell].x))];
        Self::of_parts(analyzer, shape.split(count, part_of), generation, window)
    }

    fn of_parts(analyzer: &Analyzer, parts: Vec<Shape>, generation: u64, longest: u64) -> Result<Option<Self>> {
        let mut pieces = Vec::with_capacity(parts.len());
        for part in parts {
            let Some(piece) = Piece::of(analyzer, part, generation, longest)? else { return Ok(None) };
            pieces.push(piece);
        }
        Self::of_pieces(analyzer, pieces, generation, longest)
    }

    /// Pieces that may interact are merged and tested again, until none do.
    fn of_pieces(analyzer: &Analyzer, mut pieces: Vec<Piece>, generation: u64, longest: u64) -> Result<Option<Self>> {
        loop {
            pieces.sort_by(|a, b| a.extent.min[0].total_cmp(&b.extent.min[0]));
            let (mut groups, gap) = (UnionFind::new(pieces.len()), analyzer.gap());
            for (number, piece) in pieces.iter().enumerate() {
                if piece.moves() {
                    analyzer.spend(pieces.len() as u64)?;
                    let mut others = pieces.iter().filter(|other| other.extent.velocity != piece.extent.velocity);
                    if others.any(|other| piece.extent.will_meet(&other.extent, gap)) {
                        return Ok(None);
                    }
                }
                let overlaps_in_x =
                    |(_, other): &(usize, &Piece)| other.extent.min[0] < piece.extent.max[0] + f64::from(gap + 1);
                for (later, other) in (number + 1..).zip(&pieces[number + 1..]).take_while(overlaps_in_x) {
                    if other.extent.velocity == piece.extent.velocity && piece.touches(other, gap) {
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
                let Some(piece) = Piece::of(analyzer, joined, generation, period)? else { return Ok(None) };
                pieces.push(piece);
            }
        }
    }

    /// Its cells at any generation, extrapolated backwards if necessary.
    pub(crate) fn at(&self, generation: u64) -> Shape {
        union(self.pieces.iter().map(|piece| piece.at(generation as i64 - self.generation as i64)))
    }

    /// The generations that `start` takes to become these objects and nothing else.
    pub(crate) fn lifespan(&self, analyzer: &Analyzer, start: &Shape, start_gen: u64) -> Result<u64> {
        let cells = self.at(self.generation).len().max(start.len()) as u64 + 1;
        let (mut unsettled, mut shape, mut settled) = (start_gen, start.clone(), self.generation);
        while (settled - unsettled) * cells > SCANNED_WORK && settled - unsettled > DEFAULT_PERIOD {
            let (middle, mut stepper) = (unsettled.midpoint(settled), analyzer.start(&shape, unsettled)?);
            stepper.advance(middle - unsettled)?;
            match stepper.shape()? {
                found if found == self.at(middle) => settled = middle,
                found => (unsettled, shape) = (middle, found),
            }
        }
        let (mut stepper, mut first_settled) = (analyzer.start(&shape, unsettled)?, unsettled);
        while stepper.generation < settled {
            let time = stepper.generation as i64 - self.generation as i64;
            let population = |cycle: &Cycle| cycle.phases[time.rem_euclid(cycle.period() as i64) as usize].len() as u64;
            let expected: u64 = self.pieces.iter().map(|piece| population(&piece.info.cycle)).sum();
            if stepper.population != expected || stepper.shape()? != self.at(stepper.generation) {
                first_settled = stepper.generation + 1;
            }
            stepper.advance(1)?;
        }
        Ok(first_settled - start_gen)
    }
}

/// The least common multiple of their periods, if it fits.
pub(crate) fn common_period(pieces: &[Piece]) -> Option<u64> {
    let mut periods = pieces.iter().map(|piece| piece.info.cycle.period());
    periods.try_fold(1u64, |all, own| all.checked_mul(own / all.gcd(&own)))
}
