//! Patterns that grow for ever in a regular way.
//!
//! The population shows that there is such a way. What is not a free object is then the engine: if that comes back in place
//! it is a gun, if it comes back moved it is a puffer, and the free objects that each period adds are what it emits.

use std::collections::BTreeMap;
use std::sync::Arc;

use ashlab_base::Result;

use crate::ash::{DEFAULT_PERIOD, Piece, tally};
use crate::cycle::Track;
use crate::lab::Lab;
use crate::shape::{Point, Shape, union};

/// An engine's period is looked for among so many multiples of its population's.
const MAX_MULTIPLES: u64 = 8;

/// How far from its engine's path a puffer's trail may reach.
const TRAIL_WIDTH: i32 = 100;

/// The search for a period gives up after so many tests, so that its time is in proportion to the series.
const TESTS_PER_VALUE: usize = 64;

/// The least period, of up to a fourth or so of `populations`, at whose multiples they lie on polynomials of some order: 0 if
/// they repeat, 1 if they rise steadily.
pub(crate) fn period_of(populations: &[u64], order: usize) -> Option<usize> {
    let weights = [&[1, -1][..], &[1, -2, 1], &[1, -3, 3, -1], &[1, -4, 6, -4, 1]][order];
    let (mut suspect, mut tests_left) = (0, TESTS_PER_VALUE * populations.len());
    (1..=populations.len() / (order + 3)).find(|&period| {
        let span = (order + 1) * period;
        let difference = |last: usize| {
            weights.iter().zip(0..).map(move |(weight, back)| weight * populations[last - back * period] as i64)
        };
        // One odd value among regular ones spoils every period, so the latest that did is tried first.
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

/// The order and the period of `populations`, if they rise as a polynomial does, ever faster or steadily.
pub(crate) fn order_of(populations: &[u64]) -> Option<(usize, usize)> {
    let (order, period) = (0..3).find_map(|order| Some((order, period_of(populations, order)?)))?;
    let back = |periods: usize| populations[populations.len() - 1 - periods * period] as i64;
    let rise = if order == 2 { back(0) - 2 * back(1) + back(2) } else { back(0) - back(1) };
    (rise > 0).then_some((order, period))
}

pub(crate) struct Engine {
    pub(crate) period: u64,
    pub(crate) shift: Point,
    /// In each period.
    pub(crate) emits: BTreeMap<Arc<str>, u64>,
}

pub(crate) enum Verdict {
    Engine(Engine),
    /// Some of its parts are yet to meet, which may change everything.
    Threatened,
    /// No part comes back.
    Other,
}

/// The free objects of one generation, and the rest.
struct Survey {
    shape: Shape,
    pieces: Vec<Piece>,
    engine: Shape,
}

impl Survey {
    fn of(lab: &Lab, shape: Shape, generation: u64, gap: i32, longest: u64) -> Result<Self> {
        let (mut pieces, mut engine) = (Vec::new(), Vec::new());
        for cluster in shape.clusters(gap) {
            if let Some(piece) = Piece::of(lab, cluster.clone(), generation, longest)? {
                pieces.push(piece);
                continue;
            }
            // A dense trail is one cluster with its engine.
            for island in cluster.clusters(lab.reach()) {
                match Piece::of(lab, island.clone(), generation, DEFAULT_PERIOD)? {
                    Some(piece) => pieces.push(piece),
                    None => engine.push(island),
                }
            }
        }
        Ok(Self { shape, pieces, engine: union(engine) })
    }

    /// Whether two free objects will meet, and so late that the last `seen` generations cannot have shown the like.
    fn has_late_meeting(&self, lab: &Lab, seen: u64) -> Result<bool> {
        let ships: Vec<_> = self.pieces.iter().filter(|piece| piece.moves()).collect();
        lab.spend((ships.len() * self.pieces.len()) as u64)?;
        let is_late =
            |a: &Piece, b: &Piece| a.track.meeting(&b.track, lab.gap()).is_some_and(|[first, _]| first > seen as f64);
        Ok(ships.iter().any(|ship| self.pieces.iter().any(|other| is_late(ship, other))))
    }

    /// What `later` has more of, unless it has less of something.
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

/// For a shape whose population has risen steadily, with some period, for `seen` generations.
pub(crate) fn engine_of(lab: &Lab, shape: &Shape, generation: u64, period: u64, seen: u64) -> Result<Verdict> {
    let (period, mut has_late_meeting) = (num_integer::lcm(period, lab.beat()), false);
    // Objects that are at times in two pieces take a wider look.
    for (gap, longest) in
        [(lab.gap(), DEFAULT_PERIOD), (3 * lab.gap(), 2 * DEFAULT_PERIOD), (12 * lab.gap(), 6 * DEFAULT_PERIOD)]
    {
        let (mut walk, first) =
            (lab.walk(shape, generation)?, Survey::of(lab, shape.clone(), generation, gap, longest)?);
        has_late_meeting |= first.has_late_meeting(lab, seen)?;
        let mut survey_after = |generations: u64| {
            walk.advance(generations)?;
            Survey::of(lab, walk.shape()?, walk.generation, gap, longest)
        };
        // A population that rises in every generation says nothing of the period.
        for multiple in 1..=MAX_MULTIPLES.max(DEFAULT_PERIOD / period) {
            let second = survey_after(period)?;
            let Some(shift) = first.engine.shift_to(&second.engine) else { continue };
            let Some(emits) = first.gain(&second).filter(|emits| !emits.is_empty()) else { continue };
            let third = survey_after(multiple * period)?;
            if second.engine.shift_to(&third.engine) != Some(shift) || second.gain(&third).as_ref() != Some(&emits) {
                break;
            }
            let engine = Engine { period: multiple * period, shift, emits };
            let is_safe = match shift {
                [0, 0] if !engine.emits.keys().all(|code| code.starts_with("xq") || code.starts_with("ov_q")) => break,
                [0, 0] => is_safe_gun(lab, &first, &second, seen)?,
                _ => {
                    is_safe_puffer(lab, &first, &engine)
                        && !first.has_late_meeting(lab, seen.max(8 * engine.period) / 2)?
                }
            };
            let look = |shape: Shape, generation: u64| Survey::of(lab, shape, generation, gap, longest);
            return Ok(if is_safe {
                Verdict::Engine(shortened(lab, &first, generation, engine, look)?)
            } else {
                Verdict::Threatened
            });
        }
    }
    Ok(if has_late_meeting { Verdict::Threatened } else { Verdict::Other })
}

/// With the least period. That of the population may hold those of oscillators that are no part of the engine.
fn shortened(
    lab: &Lab,
    first: &Survey,
    generation: u64,
    mut engine: Engine,
    look: impl Fn(Shape, u64) -> Result<Survey>,
) -> Result<Engine> {
    let mut parts = 2;
    while parts <= engine.period {
        let is_whole = engine.period.is_multiple_of(parts * lab.beat())
            && engine.emits.values().all(|count| count.is_multiple_of(parts))
            && engine.shift.iter().all(|&along| i64::from(along) % parts as i64 == 0);
        let emits = engine.emits.iter().map(|(code, count)| (Arc::clone(code), count / parts)).collect();
        let part =
            Engine { period: engine.period / parts, shift: engine.shift.map(|along| along / parts as i32), emits };
        let holds = || {
            let (mut walk, mut latest) = (lab.walk(&first.shape, generation)?, None);
            for _ in 0..parts {
                walk.advance(part.period)?;
                let (before, after) = (latest.as_ref().unwrap_or(first), look(walk.shape()?, walk.generation)?);
                if before.engine.shift_to(&after.engine) != Some(part.shift)
                    || before.gain(&after).as_ref() != Some(&part.emits)
                {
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

/// All in a box around what stays in place must have come back, and the ships beyond it must be leaving for good.
fn is_safe_gun(lab: &Lab, now: &Survey, later: &Survey, seen: u64) -> Result<bool> {
    let fixed =
        union(now.pieces.iter().filter(|piece| !piece.moves()).map(|piece| piece.at(0)).chain([now.engine.clone()]));
    let (yard, [least, most], gap) = (Track::around(&fixed, [0.0; 2]), fixed.bounds(), lab.gap());
    let is_inside = |place: Point| (0..2).all(|axis| (least[axis] - gap..=most[axis] + gap).contains(&place[axis]));
    if now.shape.changes(&later.shape).any(is_inside) {
        return Ok(false);
    }
    let returns = |piece: &Piece| piece.track.meeting(&yard, gap).is_some_and(|[first, _]| first > 0.0);
    // A ship that did not come from the gun must also be past every stream, which it might cross later on.
    let (own, foreign): (Vec<_>, Vec<_>) =
        now.pieces.iter().filter(|piece| piece.moves()).partition(|piece| piece.track.meeting(&yard, gap).is_some());
    let crosses = |ship: &&Piece, stream: [f64; 2]| {
        ship.track.velocity != stream
            && yard.may_sweep(&ship.track, [stream, ship.track.velocity.map(|along| -along)], gap)
    };
    let is_crossed = velocities(own).into_iter().any(|stream| foreign.iter().any(|ship| crosses(ship, stream)));
    Ok(!is_crossed && !now.pieces.iter().any(returns) && !now.has_late_meeting(lab, seen)?)
}

fn velocities<'a>(ships: impl IntoIterator<Item = &'a Piece>) -> Vec<[f64; 2]> {
    let mut found = Vec::new();
    ships
        .into_iter()
        .for_each(|ship| found.extend((!found.contains(&ship.track.velocity)).then_some(ship.track.velocity)));
    found
}

/// Nothing that is clear of the engine may catch up with it, or lie in its way or in that of the ships that it will emit.
fn is_safe_puffer(lab: &Lab, now: &Survey, engine: &Engine) -> bool {
    let track = Track::around(&now.engine, engine.shift.map(|along| f64::from(along) / engine.period as f64));
    let streams = velocities(
        now.pieces
            .iter()
            .filter(|piece| piece.moves() && piece.known.codes.iter().any(|code| engine.emits.contains_key(code))),
    );
    let threatens = |piece: &Piece| match track.meeting(&piece.track, lab.gap()) {
        Some([first, _]) => first > 2.0 * engine.period as f64,
        // What lies beside the trail was thrown there, and the ships have long gone past the like.
        None if piece.moves() || track.meeting(&piece.track, TRAIL_WIDTH).is_some_and(|[first, _]| first < 0.0) => {
            false
        }
        None => streams.iter().any(|&stream| track.may_sweep(&piece.track, [track.velocity, stream], lab.gap())),
    };
    !now.pieces.iter().any(threatens)
}
