//! What becomes of one soup. It runs in strides, and is looked at only when its population has come to repeat.

use ashlab_base::Result;

use crate::ash::Ash;
use crate::growth::{order_of, period_of};
use crate::lab::{Lab, Walk};
use crate::shape::Shape;

/// A multiple of the commonest periods. Five strides are one of the next commonest: 5, 15 and 30.
const STRIDE: u64 = 24;

/// The stride at which longer periods and growth are first looked for.
const FIRST_LONG_LOOK: usize = 64;

/// The window in which objects are looked for that a glance has missed several times.
const WINDOW: u64 = 64;

/// A soup has exploded once it has so many more cells than it began with.
const MAX_NEW_CELLS: u64 = 50_000;

pub(super) enum Outcome {
    Settled(Ash),
    /// Its population rises steadily, with this period.
    Grows(u64),
    Unsettled,
}

pub(super) fn of(lab: &Lab, soup: &Shape, generations: u64) -> Result<Outcome> {
    match lab.walk(soup, 0).and_then(|walk| follow(lab, walk, generations)) {
        Err(_) if lab.has_stopped() => Ok(Outcome::Unsettled),
        outcome => outcome,
    }
}

fn follow(lab: &Lab, mut walk: Walk<'_>, generations: u64) -> Result<Outcome> {
    let (stride, most_cells) = (num_integer::lcm(STRIDE, lab.beat()), walk.population + MAX_NEW_CELLS);
    let (mut populations, mut misses, mut next_glance, mut next_long_look) =
        (vec![walk.population], 0, 0, FIRST_LONG_LOOK);
    while walk.generation < generations && walk.population <= most_cells {
        walk.advance(stride)?;
        populations.push(walk.population);
        let (strides, generation) = (populations.len() - 1, walk.generation);
        let repeats = |lag: usize, times: usize| {
            strides >= lag + times - 1
                && (0..times).all(|back| populations[strides - back] == populations[strides - back - lag])
        };
        let mut ash = None;
        if walk.population == 0 {
            ash = Some(Ash { generation, pieces: Vec::new() });
        } else if strides >= next_glance && (repeats(1, 2) || repeats(5, 4)) {
            let shape = walk.shape()?;
            ash = Ash::at_a_glance(lab, &shape, generation)?;
            (misses, next_glance) = (misses + 1, strides + 1 + misses / 2);
            if ash.is_none() && misses % 4 == 0 {
                ash = Ash::over_time(lab, &shape, generation, WINDOW)?;
            }
        }
        if ash.is_none() && strides == next_long_look {
            let later_half = &populations[strides / 2..];
            next_long_look += strides / 2;
            if let Some(period) = period_of(later_half, 0) {
                ash = Ash::over_time(lab, &walk.shape()?, generation, (period as u64 * stride).max(strides as u64))?;
            } else if let Some((1, period)) = order_of(later_half) {
                return growth(walk, period as u64 * stride);
            }
        }
        if let Some(ash) = ash {
            return Ok(Outcome::Settled(ash));
        }
    }
    Ok(Outcome::Unsettled)
}

/// Strides show only a `multiple` of the period.
fn growth(mut walk: Walk<'_>, multiple: u64) -> Result<Outcome> {
    let populations =
        (0..(4 * multiple).max(2000)).map(|_| walk.advance(1).map(|()| walk.population)).collect::<Result<Vec<_>>>()?;
    Ok(period_of(&populations, 1).map_or(Outcome::Unsettled, |period| Outcome::Grows(period as u64)))
}
