//! Runs one soup in strides until its outcome is known. Its cells are examined only once its population repeats.

use std::sync::Arc;

use ashlab_base::Result;

use super::linear_growth;
use crate::growth::{order_of, period_of};
use crate::object_runner::{Analyzer, Stepper};
use crate::prove_settled::{Ash, common_period};
use crate::shape::Shape;

/// A multiple of the commonest periods. Five strides are a multiple of the next commonest: 5, 15 and 30.
const STRIDE: u64 = 24;

/// How often the population of an active soup must repeat. That is mostly chance, or a glider that is about to leave or
/// to crash, and waiting is cheaper than a proof that fails.
const ACTIVE_REPEATS: usize = 8;

/// With a smaller budget there is no such wait, since it would leave soups unsettled.
const AMPLE_GENERATIONS: u64 = 50_000;

/// Most soups are proved to have settled within this many strides.
const PROMPT_STRIDES: u64 = 4;

/// The number of strides after which longer periods and growth are first tested for.
const FIRST_LONG_CHECK: usize = 64;

/// The generations that [`Ash::of_trails`] covers, once the cheaper test has failed several times.
const WINDOW: u64 = 64;

/// A soup has exploded once it has gained this many cells.
const MAX_NEW_CELLS: u64 = 50_000;

pub(crate) enum Outcome {
    /// Its ash, and a generation by which it had become that.
    Settled(Ash, u64),
    /// Its population rises steadily. These are the codes of its guns and puffers.
    Grows(Vec<Arc<str>>),
    Unsettled,
}

pub(crate) fn outcome(analyzer: &Analyzer, soup: &Shape, generations: u64) -> Result<Outcome> {
    match analyzer.start_soup(soup).and_then(|stepper| classify(analyzer, soup, stepper, generations)) {
        Err(_) if analyzer.has_stopped() => Ok(Outcome::Unsettled),
        outcome => outcome,
    }
}

/// The generations that `soup` takes to become `ash`. That is seldom long before it is known to have, at `settled_by`.
pub(super) fn lifespan(analyzer: &Analyzer, soup: &Shape, ash: &Ash, settled_by: u64) -> Result<u64> {
    let earlier = settled_by.saturating_sub(PROMPT_STRIDES * STRIDE);
    match shape_at(analyzer, soup, earlier)? {
        shape if shape == ash.at(earlier) => ash.lifespan(analyzer, soup, 0),
        shape => Ok(earlier + ash.lifespan(analyzer, &shape, earlier)?),
    }
}

fn shape_at(analyzer: &Analyzer, soup: &Shape, generation: u64) -> Result<Shape> {
    let mut stepper = analyzer.start_soup(soup)?;
    stepper.advance(generation).and_then(|()| stepper.shape())
}

/// A long period is proved late, and would crowd out the soups that really are long-lived. So this tries the stride
/// after which the `populations` are periodic.
fn settled_by(analyzer: &Analyzer, soup: &Shape, ash: &Ash, populations: &[u64], stride: u64) -> Result<u64> {
    let period = common_period(&ash.pieces).unwrap_or(u64::MAX);
    let lag = period / num_integer::gcd(period, stride);
    let later = populations.iter().skip(lag.try_into().unwrap_or(usize::MAX));
    let periodic_from = populations.iter().zip(later).rposition(|(a, b)| a != b).map_or(0, |last| last as u64 + 1);
    let guess = (periodic_from + 1) * stride;
    // With the short periods that sleep, a proof is only a little late. That matters only beside a short life.
    let tolerance = PROMPT_STRIDES * stride + if period <= 4 { 2 * guess } else { 0 };
    let is_late = ash.generation > guess + tolerance;
    let is_right = is_late && analyzer.unmetered(|| shape_at(analyzer, soup, guess))? == ash.at(guess);
    Ok(if is_right { guess } else { ash.generation })
}

fn classify(analyzer: &Analyzer, soup: &Shape, mut stepper: Stepper<'_>, generations: u64) -> Result<Outcome> {
    let stride = num_integer::lcm(STRIDE, analyzer.rule_period());
    let max_population = stepper.population + MAX_NEW_CELLS;
    let mut populations = vec![stepper.population];
    let (mut misses, mut next_check, mut next_long_check) = (0, 0, FIRST_LONG_CHECK);
    while stepper.generation < generations && stepper.population <= max_population {
        stepper.advance(stride)?;
        populations.push(stepper.population);
        let (strides, generation) = (populations.len() - 1, stepper.generation);
        let repeats = |lag: usize, times: usize| {
            strides >= lag + times - 1
                && (0..times).all(|back| populations[strides - back] == populations[strides - back - lag])
        };
        let (times, mut ash) =
            (if stepper.is_active() && generations >= AMPLE_GENERATIONS { ACTIVE_REPEATS } else { 2 }, None);
        if stepper.population == 0 {
            ash = Some(Ash { generation, pieces: Vec::new() });
        } else if strides >= next_check && (repeats(1, times) || repeats(5, times.max(4))) {
            ash = Ash::of_stepper(analyzer, &mut stepper)?;
            next_check = strides + 1 + misses / 2;
            misses += 1;
            if ash.is_none() && misses % 4 == 0 {
                ash = Ash::of_trails(analyzer, &stepper.shape()?, generation, WINDOW)?;
            }
        }
        if ash.is_none() && strides == next_long_check {
            let later_half = &populations[strides / 2..];
            next_long_check += strides / 2;
            if let Some(period) = period_of(later_half, 0) {
                let window = (period as u64 * stride).max(strides as u64);
                ash = Ash::of_trails(analyzer, &stepper.shape()?, generation, window)?;
            } else if let Some((1, period)) = order_of(later_half) {
                let codes = linear_growth::codes(analyzer, stepper, period as u64 * stride)?;
                return Ok(if codes.is_empty() { Outcome::Unsettled } else { Outcome::Grows(codes) });
            }
        }
        if let Some(ash) = ash {
            // Its tiles can then be used again.
            drop(stepper);
            return settled_by(analyzer, soup, &ash, &populations, stride).map(|by| Outcome::Settled(ash, by));
        }
    }
    Ok(Outcome::Unsettled)
}
