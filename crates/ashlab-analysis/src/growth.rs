//! Recognises guns, puffers and other patterns that grow for ever in a regular way.
//!
//! The population shows that the growth is regular. The cells that belong to no free object are then the engine. If the
//! engine recurs in place the pattern is a gun, and if it recurs displaced it is a puffer. It emits the free objects
//! that each period adds.

use std::collections::BTreeMap;
use std::sync::Arc;

use ashlab_base::Result;
use itertools::Itertools;

use crate::cycle::MovingBox;
use crate::object_runner::Analyzer;
use crate::prove_settled::{DEFAULT_PERIOD, Piece, tally};
use crate::shape::{Point, Shape, union};

/// An engine's period is searched for among this many multiples of the population's period.
const MAX_MULTIPLES: u64 = 8;

/// How far from its engine's path a puffer's trail may reach.
const TRAIL_WIDTH: i32 = 100;

/// The search for a period gives up after this many tests per value, so that it takes linear time.
const TESTS_PER_VALUE: usize = 64;

/// The least period, up to about a quarter of the series, at whose multiples `populations` lie on polynomials of this
/// `order`: 0 if they repeat, 1 if they rise linearly.
pub(crate) fn period_of(populations: &[u64], order: usize) -> Option<usize> {
    let weights = [&[1, -1][..], &[1, -2, 1], &[1, -3, 3, -1], &[1, -4, 6, -4, 1]][order];
    let (mut suspect, mut tests_left) = (0, TESTS_PER_VALUE * populations.len());
    (1..=populations.len() / (order + 3)).find(|&period| {
        let span = (order + 1) * period;
        let difference = |last: usize| {
            weights.iter().zip(0..).map(move |(weight, back)| weight * populations[last - back * period] as i64)
        };
        // One outlier rules out every period, so the latest outlier is tested first.
        let suspects = [suspect, suspect + span].into_iter().filter(|last| (span..populations.len()).contains(last));
        let mut lasts = suspects.chain((span..populations.len()).rev());
        let failure = lasts.find(|&last| {
            tests_left = tests_left.saturating_sub(1);
            tests_left == 0 || difference(last).sum::<i64>() != 0
        });
        suspect = failure.filter(|&last| last != suspect + span).unwrap_or(suspect);
        failure.is_none()
    })
}

/// The order and the period of `populations`, if they rise linearly or quadratically.
pub(crate) fn order_of(populations: &[u64]) -> Option<(usize, usize)> {
    let (order, period) = (0..3).find_map(|order| Some((order, period_of(populations, order)?)))?;
    let back = |periods: usize| populations[populations.len() - 1 - periods * period] as i64;
    let rise = if order == 2 { back(0) - 2 * back(1) + back(2) } else { back(0) - back(1) };
    (rise > 0).then_some((order, period))
}

pub(crate) struct Emitter {
    pub(crate) period: u64,
    pub(crate) shift: Point,
    /// The objects that each period adds.
    pub(crate) emits: BTreeMap<Arc<str>, u64>,
}

pub(crate) enum Search {
    Emitter(Emitter),
    /// Some of its parts are yet to meet, which may change everything.
    Threatened,
    /// No part recurs.
    Other,
}

/// One generation, split into free objects and the engine.
struct Snapshot {
    shape: Shape,
    pieces: Vec<Piece>,
    engine: Shape,
}

impl Snapshot {
    fn of(analyzer: &Analyzer, shape: Shape, generation: u64, gap: i32, longest: u64) -> Result<Self> {
        let (mut pieces, mut engine) = (Vec::new(), Vec::new());
        for cluster in shape.clusters(gap) {
            if let Some(piece) = Piece::of(analyzer, cluster.clone(), generation, longest)? {
                pieces.push(piece);
                continue;
            }
            // A dense trail is one cluster with its engine.
            for island in cluster.clusters(analyzer.reach()) {
                match Piece::of(analyzer, island.clone(), generation, DEFAULT_PERIOD)? {
                    Some(piece) => pieces.push(piece),
                    None => engine.push(island),
                }
            }
        }
        Ok(Self { shape, pieces, engine: union(engine) })
    }

    /// Whether two free objects will meet so late that the last `seen` generations cannot have shown a similar event.
    fn has_late_meeting(&self, analyzer: &Analyzer, seen: u64) -> Result<bool> {
        let ships: Vec<_> = self.pieces.iter().filter(|piece| piece.moves()).collect();
        analyzer.spend((ships.len() * self.pieces.len()) as u64)?;
        let is_late = |a: &Piece, b: &Piece| {
            a.extent.meeting(&b.extent, analyzer.gap()).is_some_and(|[first, _]| first > seen as f64)
        };
        Ok(ships.iter().any(|ship| self.pieces.iter().any(|other| is_late(ship, other))))
    }

    /// The objects that `later` has gained, or None if it has lost any.
    fn gain(&self, later: &Self) -> Option<BTreeMap<Arc<str>, u64>> {
        let mut gain = tally(&later.pieces);
        for (code, count) in tally(&self.pieces) {
            let more = gain.get_mut(&code)?;
            *more = more.checked_sub(count)?;
        }
        gain.retain(|_, count| *count > 0);
        Some(gain)
    }
}

/// Looks for the gun or puffer in a shape whose population has risen linearly, with `period`, for `seen` generations.
pub(crate) fn engine_of(analyzer: &Analyzer, shape: &Shape, generation: u64, period: u64, seen: u64) -> Result<Search> {
    let (period, mut has_late_meeting) = (num_integer::lcm(period, analyzer.rule_period()), false);
    // An object that is in two pieces in some phases needs a wider gap.
    for (gaps, periods) in [(1, 1), (3, 2), (12, 6)] {
        let gap = gaps * analyzer.gap();
        let longest = periods * DEFAULT_PERIOD;
        let mut stepper = analyzer.start(shape, generation)?;
        let first = Snapshot::of(analyzer, shape.clone(), generation, gap, longest)?;
        has_late_meeting |= first.has_late_meeting(analyzer, seen)?;
        let mut snapshot_after = |generations: u64| {
            stepper.advance(generations)?;
            Snapshot::of(analyzer, stepper.shape()?, stepper.generation, gap, longest)
        };
        // A population that rises in every generation says nothing of the period.
        for multiple in 1..=MAX_MULTIPLES.max(DEFAULT_PERIOD / period) {
            let second = snapshot_after(period)?;
            let Some(shift) = first.engine.shift_to(&second.engine) else { continue };
            let Some(emits) = first.gain(&second).filter(|emits| !emits.is_empty()) else { continue };
            let third = snapshot_after(multiple * period)?;
            if second.engine.shift_to(&third.engine) != Some(shift) || second.gain(&third).as_ref() != Some(&emits) {
                break;
            }
            let engine = Emitter { period: multiple * period, shift, emits };
            let is_safe = match shift {
                [0, 0] if !engine.emits.keys().all(|code| code.starts_with("xq") || code.starts_with("ov_q")) => break,
                [0, 0] => is_safe_gun(analyzer, &first, &second, seen)?,
                _ => {
                    is_safe_puffer(&first, &engine, analyzer.gap())
                        && !first.has_late_meeting(analyzer, seen.max(8 * engine.period) / 2)?
                }
            };
            if !is_safe {
                return Ok(Search::Threatened);
            }
            let split = |shape: Shape, generation: u64| Snapshot::of(analyzer, shape, generation, gap, longest);
            return shortened(analyzer, &first, generation, engine, split).map(Search::Emitter);
        }
    }
    Ok(if has_late_meeting { Search::Threatened } else { Search::Other })
}

/// Reduces the period to its minimum. The population's period may include those of oscillators outside the engine.
fn shortened(
    analyzer: &Analyzer,
    first: &Snapshot,
    generation: u64,
    mut engine: Emitter,
    split: impl Fn(Shape, u64) -> Result<Snapshot>,
) -> Result<Emitter> {
    let mut parts = 2;
    while parts <= engine.period {
        let is_whole = engine.period.is_multiple_of(parts * analyzer.rule_period())
            && engine.emits.values().all(|count| count.is_multiple_of(parts))
            && engine.shift.iter().all(|&along| i64::from(along) % parts as i64 == 0);
        let emits = engine.emits.iter().map(|(code, count)| (Arc::clone(code), count / parts)).collect();
        let part =
            Emitter { period: engine.period / parts, shift: engine.shift.map(|along| along / parts as i32), emits };
        let holds = || {
            let (mut stepper, mut latest) = (analyzer.start(&first.shape, generation)?, None);
            for _ in 0..parts {
                stepper.advance(part.period)?;
                let before = latest.as_ref().unwrap_or(first);
                let after = split(stepper.shape()?, stepper.generation)?;
                let has_shifted = before.engine.shift_to(&after.engine) == Some(part.shift);
                if !has_shifted || before.gain(&after).as_ref() != Some(&part.emits) {
                    return Ok(false);
                }
                latest = Some(after);
            }
            Result::Ok(true)
        };
        if is_whole && holds()? { engine = part } else { parts += 1 }
    }
    Ok(engine)
}

/// Every cell in a box around the stationary parts must have recurred, and the ships outside it must never return.
fn is_safe_gun(analyzer: &Analyzer, now: &Snapshot, later: &Snapshot, seen: u64) -> Result<bool> {
    let fixed =
        union(now.pieces.iter().filter(|piece| !piece.moves()).map(|piece| piece.at(0)).chain([now.engine.clone()]));
    let (gun_box, [min, max], gap) = (MovingBox::around(&fixed, [0.0; 2]), fixed.bounds(), analyzer.gap());
    let is_inside = |place: Point| (0..2).all(|axis| (min[axis] - gap..=max[axis] + gap).contains(&place[axis]));
    if now.shape.changes(&later.shape).any(is_inside) {
        return Ok(false);
    }
    let returns = |piece: &Piece| piece.extent.meeting(&gun_box, gap).is_some_and(|[first, _]| first > 0.0);
    // A ship that did not come from the gun must also be past every stream, which it might cross later on.
    let ships = now.pieces.iter().filter(|piece| piece.moves());
    let (own, foreign): (Vec<_>, Vec<_>) = ships.partition(|ship| ship.extent.meeting(&gun_box, gap).is_some());
    let crosses = |ship: &&Piece, stream: [f64; 2]| {
        ship.extent.velocity != stream
            && gun_box.may_sweep(&ship.extent, [stream, ship.extent.velocity.map(|along| -along)], gap)
    };
    let is_crossed = velocities(own).into_iter().any(|stream| foreign.iter().any(|ship| crosses(ship, stream)));
    Ok(!is_crossed && !now.pieces.iter().any(returns) && !now.has_late_meeting(analyzer, seen)?)
}

fn velocities<'a>(ships: impl IntoIterator<Item = &'a Piece>) -> Vec<[f64; 2]> {
    ships.into_iter().map(|ship| ship.extent.velocity).unique_by(|velocity| velocity.map(f64::to_bits)).collect()
}

/// Nothing that is clear of the engine may catch up with it, or lie in its way or in that of its future ships.
fn is_safe_puffer(now: &Snapshot, engine: &Emitter, gap: i32) -> bool {
    let extent = MovingBox::around(&now.engine, engine.shift.map(|along| f64::from(along) / engine.period as f64));
    let is_emitted = |piece: &Piece| piece.info.codes.iter().any(|code| engine.emits.contains_key(code));
    let streams = velocities(now.pieces.iter().filter(|piece| piece.moves() && is_emitted(piece)));
    let is_behind = |piece: &Piece| extent.meeting(&piece.extent, TRAIL_WIDTH).is_some_and(|[first, _]| first < 0.0);
    let threatens = |piece: &Piece| match extent.meeting(&piece.extent, gap) {
        Some([first, _]) => first > 2.0 * engine.period as f64,
        // The puffer itself left what lies beside its trail, and earlier ships have already passed such debris.
        None if piece.moves() || is_behind(piece) => false,
        None => streams.iter().any(|&stream| extent.may_sweep(&piece.extent, [extent.velocity, stream], gap)),
    };
    !now.pieces.iter().any(threatens)
}
