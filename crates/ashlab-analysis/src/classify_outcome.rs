//! Runs a shape on the plane until it can be classified.
//!
//! Counting cells is cheap, so the population of every generation is kept. It shows when the shape is worth comparing
//! with its start, and which of the costlier tests are worth making at each check. The checks get ever further apart.

use ashlab_base::{Error, Result};

use crate::far::{Growth, quadratic_growth};
use crate::growth::{self, Emitter, Search};
use crate::object_runner::Analyzer;
use crate::prove_settled::{Ash, DEFAULT_PERIOD};
use crate::shape::{Point, Shape};

/// The first check is at this generation, and each later one a quarter further on.
const FIRST_CHECK: u64 = 16;

/// Growth is accepted once it has held for the second half of at least this many generations. If no gun or puffer is
/// found, the generations must also be this many times the side of the start.
const MIN_GROWTH: u64 = 1024;
const MIN_QUADRATIC_GROWTH: u64 = 400;
const GENERATIONS_PER_SIDE: u64 = 8;

pub(crate) enum Fate {
    /// The start itself recurs.
    Recurs { period: u64, shift: Point },
    /// It becomes objects that never meet.
    Settles(Ash),
    /// It is a gun or a puffer.
    Emits(Emitter),
    /// Its population is a polynomial.
    Grows(Growth),
}

/// Runs for at most `generations`, and appends the population of each to `populations`. A limit error means unknown.
pub(crate) fn classify(
    analyzer: &Analyzer,
    start: &Shape,
    start_gen: u64,
    generations: u64,
    populations: &mut Vec<u64>,
) -> Result<Fate> {
    let (mut stepper, mut next_check, mut checks) = (analyzer.start(start, start_gen)?, FIRST_CHECK, 0);
    let side = u64::from(start.size()[0].max(start.size()[1]));
    populations.push(stepper.population);
    for age in 0..=generations {
        if age > 0 {
            stepper.advance(1)?;
            populations.push(stepper.population);
        }
        let generation = stepper.generation;
        if stepper.population == 0 {
            return Ok(Fate::Settles(Ash { generation, pieces: Vec::new() }));
        }
        let may_recur = age > 0 && stepper.population == populations[0] && age.is_multiple_of(analyzer.rule_period());
        if may_recur
            && analyzer.rule.is_deterministic()
            && let Some(shift) = start.shift_to(&stepper.shape()?).filter(|&shift| analyzer.allows_shift(shift))
        {
            return Ok(Fate::Recurs { period: age, shift });
        }
        if age != next_check && age != generations {
            continue;
        }
        next_check = age + age / 4;
        checks += 1;
        let latest = |count: u64| &populations[(age - count.min(age)) as usize..];
        let period = growth::period_of(latest(age / 4), 0).or_else(|| growth::period_of(latest(3 * DEFAULT_PERIOD), 0));
        let rise = (age >= MIN_QUADRATIC_GROWTH).then(|| growth::order_of(latest(age / 2))).flatten();
        if let Some((order, period)) = rise {
            let search = match order {
                1 if age < MIN_GROWTH => continue,
                1 => growth::engine_of(analyzer, &stepper.shape()?, generation, period as u64, age / 2)?,
                _ => Search::Other,
            };
            match search {
                Search::Emitter(engine) => return Ok(Fate::Emits(engine)),
                Search::Other if age >= GENERATIONS_PER_SIDE * side => {
                    return Ok(Fate::Grows(if order == 1 {
                        Growth::Linear
                    } else {
                        quadratic_growth(analyzer, &stepper.shape()?)
                    }));
                }
                _ => {}
            }
        } else if period.is_some() || checks % 3 == 0 || age == generations {
            // Many different periods hide each other in the population, so every third check tests for ash regardless.
            let shape = stepper.shape()?;
            let window = (4 * period.unwrap_or(0) as u64).max(age / 64).max(DEFAULT_PERIOD);
            let ash = match Ash::of_clusters(analyzer, &shape, generation)? {
                None => Ash::of_trails(analyzer, &shape, generation, window)?,
                found => found,
            };
            if let Some(ash) = ash {
                return Ok(Fate::Settles(ash));
            }
        }
    }
    Err(Error::limit("the budget ran out"))
}
