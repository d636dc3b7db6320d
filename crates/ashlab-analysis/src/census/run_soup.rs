//! Runs one soup in strides until its outcome is known. Its cells are examined only once its population repeats.

use ashlab_base::Result;

use crate::growth::{order_of, period_of};
use crate::object_runner::{Analyzer, Stepper};
use crate::prove_settled::Ash;
use crate::shape::Shape;

/// A multiple of the commonest periods. Five strides are a multiple of the next commonest: 5, 15 and 30.
const STRIDE: u64 = 24;

/// The number of strides after which longer periods and growth are first tested for.
const FIRST_LONG_CHECK: usize = 64;

/// The generations that [`Ash::of_trails`] covers, once the cheaper test has failed several times.
const WINDOW: u64 = 64;

/// A soup has exploded once it has gained this many cells.
const MAX_NEW_CELLS: u64 = 50_000;

pub(super) enum Outcome {
    Settled(Ash),
    /// Its population rises steadily, with this period.
    Grows(u64),
    Unsettled,
}

pub(super) fn outcome(analyzer: &Analyzer, soup: &Shape, generations: u64) -> Result<Outcome> {
    match analyzer.start(soup, 0).and_then(|stepper| classify(analyzer, stepper, generations)) {
        Err(_) if analyzer.has_stopped() => Ok(Outcome::Unsettled),
        outcome => outcome,
    }
}

fn classify(analyzer: &Analyzer, mut stepper: Stepper<'_>, generations: u64) -> Result<Outcome> {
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
        let mut ash = None;
        if stepper.population == 0 {
            ash = Some(Ash { generation, pieces: Vec::new() });
        } else if strides >= next_check && (repeats(1, 2) || repeats(5, 4)) {
            let shape = stepper.shape()?;
            ash = Ash::of_clusters(analyzer, &shape, generation)?;
            next_check = strides + 1 + misses / 2;
            misses += 1;
            if ash.is_none() && misses % 4 == 0 {
                ash = Ash::of_trails(analyzer, &shape, generation, WINDOW)?;
            }
        }
        if ash.is_none() && strides == next_long_check {
            let later_half = &populations[strides / 2..];
            next_long_check += strides / 2;
            if let Some(period) = period_of(later_half, 0) {
                let window = (period as u64 * stride).max(strides as u64);
                ash = Ash::of_trails(analyzer, &stepper.shape()?, generation, window)?;
            } else if let Some((1, period)) = order_of(later_half) {
                return growth(stepper, period as u64 * stride);
            }
        }
        if let Some(ash) = ash {
            return Ok(Outcome::Settled(ash));
        }
    }
    Ok(Outcome::Unsettled)
}

/// Finds the period of the growth. Strides show only a `multiple` of it.
fn growth(mut stepper: Stepper<'_>, multiple: u64) -> Result<Outcome> {
    let next_population = |_| stepper.advance(1).map(|()| stepper.population);
    let populations: Vec<_> = (0..(4 * multiple).max(2000)).map(next_population).collect::<Result<_>>()?;
    Ok(period_of(&populations, 1).map_or(Outcome::Unsettled, |period| Outcome::Grows(period as u64)))
}
