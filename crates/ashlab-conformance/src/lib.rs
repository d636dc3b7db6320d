//! Every fast path against the naive evaluator, cell for cell.

#![cfg(test)]

/// A copy of a value with some fields replaced, which `..` cannot make of another crate's non-exhaustive struct.
macro_rules! with {
    (@value $field:ident $value:expr) => { $value };
    (@value $field:ident) => { $field };
    ($base:expr, $($field:ident $(: $value:expr)?),*) => {{
        let mut changed = $base;
        $(changed.$field = with!(@value $field $($value)?);)*
        changed
    }};
}

mod analysis;
mod census;
mod cross_product;
mod editing;
mod families;
mod far;
mod formats;
mod game;
mod models;
mod naive;
mod naive_columns;
mod p2life;
mod transport;
mod variations;

use ashlab_base::Budget;
use ashlab_core::{BigInt, Control, Pattern, ReadOptions, Settings, Soup, Universe};
use ashlab_grid::CellStates;
use proptest::test_runner::{Config, RngSeed};

use self::naive::Live;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1970), failure_persistence: None, ..Config::default() }
}

fn with_seed(seed: u64) -> Settings {
    with!(Settings::default(), seed, eager_threads: true)
}

fn soup(rule: &str, grid: &str, size: &str, density: f64, seed: u64) -> Pattern {
    let soup = with!(Soup::default(), size: Some(size.parse().unwrap()), density, depth: None);
    soup.pattern(rule.parse().unwrap(), grid.parse().unwrap(), &with_seed(seed)).unwrap()
}

fn moved(pattern: &Pattern, offset: [BigInt; 2]) -> Pattern {
    let cells = pattern.world.states.rows(Budget::default()).unwrap().into_owned();
    pattern.with_states(CellStates::moved(cells, pattern.rule().planes(), offset, Budget::default()).unwrap())
}

fn classic(name: &str) -> Pattern {
    Pattern::load(name, &ReadOptions::default()).unwrap()
}

/// The cells after running for each of `legs` in turn.
fn run(start: &Pattern, legs: &[u64], settings: &Settings) -> Live {
    let mut universe = Universe::new(start.clone(), settings).unwrap();
    for &generations in legs {
        universe.advance(generations, &Control::default()).unwrap();
    }
    assert_eq!(*universe.generation(), start.generation() + legs.iter().sum::<u64>());
    let live = naive::live_cells(&universe.pattern());
    for (state, count) in (1..=255).zip(universe.state_counts()) {
        assert_eq!(count, live.values().filter(|&&found| found == state).count().into());
    }
    live
}
