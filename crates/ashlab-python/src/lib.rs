//! `ashlab._ashlab`: the library's functions on plain values, which the package in `python/ashlab` wraps. Arrays are
//! passed as a shape and bytes, and results as the command line's JSON.

mod errors_and_interrupts;
mod executor;
mod experiments;
mod game;
mod inference;
mod many_runs;
mod options;
mod pattern;
mod puzzles;
mod reactions;
mod search;
mod universe;

/// The engines of ashlab. Private: use the names of the package.
#[pyo3::pymodule]
mod _ashlab {
    #[pymodule_export]
    use super::executor::answer;
    #[pymodule_export]
    use super::experiments::{Findings, MeanField, census, census_of_rules, models, patterns, sweep};
    #[pymodule_export]
    use super::game::{Game, Position, contest, train, training_rounds, tune};
    #[pymodule_export]
    use super::inference::{Inferred, infer, reproduce};
    #[pymodule_export]
    use super::many_runs::{compare, ensemble};
    #[pymodule_export]
    use super::options::{parse_count, random_seed, start_options};
    #[pymodule_export]
    use super::pattern::Pattern;
    #[pymodule_export]
    use super::puzzles::{puzzle_answers, puzzle_attempt, puzzles};
    #[pymodule_export]
    use super::reactions::{Reacted, collide, compose, without_place};
    #[pymodule_export]
    use super::search::{Searched, search};
    #[pymodule_export]
    use super::universe::Universe;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
