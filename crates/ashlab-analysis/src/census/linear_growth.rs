//! Catagolue's codes for patterns that grow linearly, such as `yl144_1_16_afb5f3db909e60548f086e22ee3353ac`.
//!
//! The parts are the period of the growth, the period of what each such period adds, and the sum over a period of the
//! population's rise in that second period. The last is a hash of the sums of the rise's squares and cubes.

use std::sync::Arc;

use ashlab_base::Result;
use md5::{Digest, Md5};

use crate::growth::period_of;
use crate::object_runner::{Analyzer, Stepper};
use crate::prove_settled::{DEFAULT_PERIOD, Piece};
use crate::shape::{Shape, union};

/// An engine is run with the objects that lie this near it, since it may need its latest trail.
const NEAR: i32 = 60;

/// The populations are those of at least this many generations.
const MIN_GENERATIONS: u64 = 2000;

/// The code of each gun or puffer in a soup whose population rises linearly, with a period that divides `multiple`.
pub(super) fn codes(analyzer: &Analyzer, mut soup: Stepper<'_>, multiple: u64) -> Result<Vec<Arc<str>>> {
    let Some(whole) = code(&mut soup, multiple)? else { return Ok(Vec::new()) };
    let (clusters, mut active) = (soup.shape()?.clusters(analyzer.gap()), Vec::new());
    for cluster in &clusters {
        if Piece::of(analyzer, cluster.clone(), soup.generation, DEFAULT_PERIOD)?.is_none() {
            active.push(cluster);
        }
    }
    // The oscillators in the rest of the ash would change the code.
    let mut codes = Vec::new();
    for engine in union(active).clusters(NEAR) {
        let [min, max] = engine.bounds();
        let is_near = |cluster: &&Shape| {
            let [low, high] = cluster.bounds();
            (0..2).all(|axis| low[axis] <= max[axis] + NEAR && high[axis] >= min[axis] - NEAR)
        };
        codes.extend(code(&mut analyzer.start(&union(clusters.iter().filter(is_near)), soup.generation)?, multiple)?);
    }
    Ok(if codes.is_empty() { vec![whole] } else { codes })
}

fn code(stepper: &mut Stepper<'_>, multiple: u64) -> Result<Option<Arc<str>>> {
    let next_population = |_| stepper.advance(1).map(|()| stepper.population);
    let populations: Vec<_> = (0..(4 * multiple).max(MIN_GENERATIONS)).map(next_population).collect::<Result<_>>()?;
    let Some(period) = period_of(&populations, 1) else { return Ok(None) };
    let rise = |time: usize, lag: usize| populations[time + lag] as i32 - populations[time] as i32;
    let repeats = |lag: &usize| (0..period).all(|time| rise(time, period) == rise(time + lag, period));
    let inner_period = (1..period).find(repeats).unwrap_or(period);
    // apgsearch adds in 32 bits.
    let [sum, squares, cubes] = [1, 2, 3].map(|power| {
        (0..period).fold(0i32, |total, time| total.wrapping_add(rise(time, inner_period).wrapping_pow(power)))
    });
    let hash = u128::from_be_bytes(Md5::digest(format!("{squares}#{cubes}")).into());
    Ok((sum > 0).then(|| format!("yl{period}_{inner_period}_{sum}_{hash:032x}").into()))
}
