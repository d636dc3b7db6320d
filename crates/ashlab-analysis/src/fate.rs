//! Following a shape until it is clear what becomes of it.
//!
//! Counting cells is cheap, so the population of every generation is kept. It says when the shape is worth comparing with
//! its start, and which of the dearer tests are worth making at the looks, which come ever further apart.

use ashlab_base::{Error, ErrorKind, Result};

use crate::ash::{Ash, DEFAULT_PERIOD};
use crate::growth::{self, Engine, Verdict};
use crate::lab::Lab;
use crate::shape::{Point, Shape};

/// The first look is at this generation, and each later one a fourth further on.
const FIRST_LOOK: u64 = 16;

/// Growth is believed once it has held for the second half of at least so many generations. Without an engine to show
/// for it, they must also be so many times the side of the start.
const MIN_GROWTH: u64 = 1024;
const MIN_QUADRATIC_GROWTH: u64 = 400;
const GENERATIONS_PER_SIDE: u64 = 8;

pub(crate) enum Fate {
    /// The start itself comes back.
    Recurs {
        period: u64,
        shift: Point,
    },
    Settles(Ash),
    Emits(Engine),
    Grows {
        order: usize,
    },
    Unknown {
        reason: String,
    },
}

/// Adds to `populations` that of each generation that it looks at, which are at most `generations` after the start.
pub(crate) fn follow(
    lab: &Lab,
    start: &Shape,
    born: u64,
    generations: u64,
    populations: &mut Vec<u64>,
) -> Result<Fate> {
    match try_to_follow(lab, start, born, generations, populations) {
        Err(error) if error.kind() == ErrorKind::Limit => Ok(Fate::Unknown { reason: error.to_string() }),
        outcome => outcome,
    }
}

fn try_to_follow(lab: &Lab, start: &Shape, born: u64, generations: u64, populations: &mut Vec<u64>) -> Result<Fate> {
    let (mut walk, mut next_look, mut looks) = (lab.walk(start, born)?, FIRST_LOOK, 0);
    let side = u64::from(start.size()[0].max(start.size()[1]));
    populations.push(walk.population);
    for age in 0..=generations {
        if age > 0 {
            walk.advance(1)?;
            populations.push(walk.population);
        }
        let generation = walk.generation;
        if walk.population == 0 {
            return Ok(Fate::Settles(Ash { generation, pieces: Vec::new() }));
        } else if age > 0
            && walk.population == populations[0]
            && age.is_multiple_of(lab.beat())
            && lab.rule().is_deterministic()
        {
            let shift = start.shift_to(&walk.shape()?).filter(|&shift| lab.allows(shift));
            if let Some(shift) = shift {
                return Ok(Fate::Recurs { period: age, shift });
            }
        }
        if age != next_look && age != generations {
            continue;
        }
        (next_look, looks) = (age + age / 4, looks + 1);
        let latest = |count: u64| &populations[(age - count.min(age)) as usize..];
        let period = growth::period_of(latest(age / 4), 0).or_else(|| growth::period_of(latest(3 * DEFAULT_PERIOD), 0));
        let rise = (age >= MIN_QUADRATIC_GROWTH).then(|| growth::order_of(latest(age / 2))).flatten();
        if let Some((order, period)) = rise {
            let verdict = match order {
                1 if age < MIN_GROWTH => continue,
                1 => growth::engine_of(lab, &walk.shape()?, generation, period as u64, age / 2)?,
                _ => Verdict::Other,
            };
            match verdict {
                Verdict::Engine(engine) => return Ok(Fate::Emits(engine)),
                Verdict::Other if age >= GENERATIONS_PER_SIDE * side => return Ok(Fate::Grows { order }),
                _ => {}
            }
        } else if period.is_some() || looks % 3 == 0 || age == generations {
            // Many unlike periods hide each other in the population, so there is a look now and then in any case.
            let (shape, window) = (walk.shape()?, (4 * period.unwrap_or(0) as u64).max(age / 64).max(DEFAULT_PERIOD));
            let ash = match Ash::at_a_glance(lab, &shape, generation)? {
                None => Ash::over_time(lab, &shape, generation, window)?,
                found => found,
            };
            if let Some(ash) = ash {
                return Ok(Fate::Settles(ash));
            }
        }
    }
    Err(Error::limit("the budget ran out"))
}
