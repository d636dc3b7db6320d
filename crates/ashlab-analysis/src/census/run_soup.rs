//! Runs one soup in strides until its outcome is known. Its cells are examined only once its population repeats.

use ashlab_base::Result;

use crate::growth::{order_of, period_of};
use crate::object_runner::{Analyzer, Stepper};
use crate::prove_settled::Ash;
use crate::shape::Shape;

/// A multiple of the commonest periods. Five strides are a multiple of the next commonest: 5, 15 and 30.
const STRIDE: u64 = 24;

/// How often the population of an active soup must repeat. That is mostly chance, or a glider that is about to leave or
/// to crash, and waiting is cheaper than a proof that fails.
const ACTIVE_REPEATS: usize = 8;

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
    match analyzer.start_soup(soup).and_then(|stepper| classify(analyzer, stepper, generations)) {
        Err(_) if analyzer.has_stopped() => Ok(Outcome::Unsettled),
        outcome => outcome,
    }
}

/// The generations that `soup` takes to become `ash`. That is seldom long before it was seen to have.
pub(super) fn lifespan(analyzer: &Analyzer, soup: &Shape, ash: &Ash) -> Result<u64> {
    let mut stepper = analyzer.start_soup(soup)?;
    stepper.advance(ash.generation.saturating_sub((ACTIVE_REPEATS as u64 + 2) * STRIDE))?;
    match stepper.shape()? {
        late if late == ash.at(stepper.generation) => ash.lifespan(analyzer, soup, 0),
        late => Ok(stepper.generation + ash.lifespan(analyzer, &late, stepper.generation)?),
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
        let (times, mut ash) = (if stepper.is_active() { ACTIVE_REPEATS } else { 2 }, None);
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
