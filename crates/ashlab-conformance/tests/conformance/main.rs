//! The conformance suite: every engine against a naive evaluator, cell for cell, and the library's results against
//! published ones. `naive` evaluates the built-in rule families and `naive_model` evaluates models. The other modules
//! hold the tests.

/// A value with some fields replaced. The `..` syntax cannot do that for another crate's non-exhaustive struct.
macro_rules! with {
    (@value $field:ident $value:expr) => { $value };
    (@value $field:ident) => { $field };
    ($base:expr, $($field:ident $(: $value:expr)?),*) => {{
        let mut changed = $base;
        $(changed.$field = with!(@value $field $($value)?);)*
        changed
    }};
}

mod agents;
mod census;
mod editing;
mod engines;
mod file_formats;
mod game;
mod golly_answers;
mod identify;
mod life_variants;
mod long_runs;
mod models;
mod naive;
mod naive_model;
mod other_families;
mod p2life;
mod puzzles;
mod remote_jobs;
mod rule_families;
mod search;
mod serialisation;
mod soup_tiles;

use std::collections::BTreeMap;

use ashlab_base::Budget;
use ashlab_core::{BigInt, BigUint, Control, Inquiry, Pattern, ReadOptions, Settings, Soup, Universe};
use ashlab_grid::{CellStates, CellsBuilder};
use proptest::test_runner::{Config, RngSeed};

/// The state of each non-empty cell, by (y, x), so that the cells are in reading order.
type CellMap = BTreeMap<(i64, i64), u8>;

fn live_cells(pattern: &Pattern) -> CellMap {
    let mut cells = CellMap::new();
    let rows = pattern.world.states.rows(Budget::default()).unwrap();
    rows.for_each_run(|left, y, length, state| cells.extend((left..left + length as i64).map(|x| ((y, x), state))));
    cells
}

/// `template` with `cells` in place of its own.
fn pattern_of(cells: &CellMap, template: Pattern) -> Pattern {
    let planes = template.rule().planes();
    let mut rows = CellsBuilder::new(planes);
    for (&(y, x), &state) in cells {
        rows.put_run(x, y, 1, state);
    }
    template.with_states(CellStates::moved(rows.finish(), planes, Default::default(), Budget::default()).unwrap())
}

/// The same pattern, stored as a quadtree.
fn as_tree(pattern: &Pattern) -> Pattern {
    let tree = pattern.world.states.tree(pattern.rule().planes(), Budget::default()).unwrap();
    pattern.with_states(CellStates::Tree(tree.into_owned()))
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1970), failure_persistence: None, ..Config::default() }
}

/// Every test starts from these settings, which use threads even for small jobs so that the parallel code is tested.
fn with_seed(seed: u64) -> Settings {
    with!(Settings::default(), seed, eager_threads: true)
}

fn inquiry() -> Inquiry {
    with!(Inquiry::default(), settings: with_seed(0))
}

fn soup(rule: &str, grid: &str, size: &str, density: f64, seed: u64) -> Pattern {
    let soup = with!(Soup::default(), size: Some(size.parse().unwrap()), density);
    soup.pattern(rule.parse().unwrap(), grid.parse().unwrap(), &with_seed(seed)).unwrap()
}

fn moved(pattern: &Pattern, offset: [BigInt; 2]) -> Pattern {
    let cells = pattern.world.states.rows(Budget::default()).unwrap().into_owned();
    pattern.with_states(CellStates::moved(cells, pattern.rule().planes(), offset, Budget::default()).unwrap())
}

fn library_pattern(name: &str) -> Pattern {
    Pattern::load(name, &ReadOptions::default()).unwrap()
}

fn advanced(start: &Pattern, generations: impl Into<BigUint>, settings: &Settings) -> Universe {
    let mut universe = Universe::new(start.clone(), settings).unwrap();
    universe.advance(generations, &Control::default()).unwrap();
    universe
}

/// The cells after advancing by each of `steps` in turn. It also checks the generation and the state counts.
fn run(start: &Pattern, steps: &[u64], settings: &Settings) -> CellMap {
    let mut universe = Universe::new(start.clone(), settings).unwrap();
    for &generations in steps {
        universe.advance(generations, &Control::default()).unwrap();
    }
    assert_eq!(*universe.generation(), start.generation() + steps.iter().sum::<u64>());
    let live = live_cells(&universe.pattern());
    for (state, count) in (1..=255).zip(universe.state_counts()) {
        assert_eq!(count, live.values().filter(|&&found| found == state).count().into());
    }
    live
}
