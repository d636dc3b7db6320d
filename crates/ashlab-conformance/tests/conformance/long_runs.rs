//! Runs that are too long for the naive evaluator, against formulas and against the other engine.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use ashlab_core::{BigInt, BigUint, Control, EngineKind, ErrorKind, Settings, Universe};

use crate::{CellMap, advanced, library_pattern, live_cells, pattern_of, run, soup, with_seed};

fn on(engine: EngineKind) -> Settings {
    with!(with_seed(0), engine)
}

#[test]
fn the_gun_follows_its_formula_beyond_64_bits() {
    for exponent in [6, 12, 18, 40, 150] {
        let generation = BigUint::from(10u8).pow(exponent);
        for memory in [None, Some(16 << 20)] {
            let gun = advanced(&library_pattern("gosper-gun"), generation.clone(), &with!(with_seed(0), memory));
            assert_eq!(gun.population(), (&generation - 10u8) / 6u8 + 48u8, "10^{exponent}");
        }
    }
}

#[test]
fn a_glider_is_exactly_where_it_should_be() {
    for generations in [BigUint::from(1u8) << 100, BigUint::from(3u8).pow(90) * 4u8, BigUint::from(1u8) << 4095] {
        let bounds =
            advanced(&library_pattern("glider"), generations.clone(), &with_seed(0)).pattern().bounds().unwrap();
        let travelled = BigInt::from(generations / 4u8);
        assert_eq!(
            (&bounds.x, &bounds.y, bounds.width, bounds.height),
            (&travelled, &travelled, 3u8.into(), 3u8.into())
        );
    }
}

#[test]
fn a_deep_tree_resumes_with_large_steps() {
    let generations: BigUint = BigUint::from(1u8) << 1000;
    let halfway = advanced(&library_pattern("gosper-gun"), generations.clone(), &with_seed(0)).pattern();
    let direct = advanced(&library_pattern("gosper-gun"), &generations * 2u8, &with_seed(0));
    assert_eq!(advanced(&halfway, generations, &with_seed(0)).population(), direct.population());
}

#[test]
fn long_runs_agree_across_engines_and_threads() {
    for start in [
        library_pattern("lidka"),
        soup("Life", "plane", "300x300", 0.5, 4),
        soup("B36/S23", "plane", "200x200", 0.4, 1),
    ] {
        let steps = [12_345, 1, 20_000];
        let expected = run(&start, &steps, &on(EngineKind::Tiles));
        for (engine, threads) in [(EngineKind::Auto, 2), (EngineKind::HashLife, 1), (EngineKind::HashLife, 4)] {
            assert!(run(&start, &steps, &with!(on(engine), threads: NonZeroUsize::new(threads))) == expected);
        }
    }
}

/// Two streams with irregular gaps that fly towards each other, `apart` lanes apart. `mirror` is -1 for the other diagonal.
fn opposite_streams(apart: i64, mirror: i64) -> CellMap {
    let (mut cells, mut along) = (CellMap::new(), 10);
    for number in 0..120 {
        let glider = advanced(&library_pattern("glider"), number as u64 % 4, &with_seed(0)).pattern();
        along += 11 + number * number % 23;
        for (y, x) in live_cells(&glider).into_keys() {
            let (y, x) = (y - along, x - along);
            cells.insert(if number % 2 == 0 { (y, mirror * x) } else { (-y, mirror * (apart - x)) }, 1);
        }
    }
    cells
}

#[test]
fn streams_that_pass_or_meet_agree_with_tiles() {
    for (apart, mirror) in [(0, 1), (5, -1), (9, 1), (30, -1), (45, 1), (60, -1), (100, 1), (300, -1), (-70, 1)] {
        // A block on one lane stops a glider, and one between the lanes is a third band.
        for block_at in [None, Some([900, 900]), Some([-300, -300 + apart / 2])] {
            let mut cells = opposite_streams(apart, mirror);
            for [y, x] in block_at.into_iter().flat_map(|[y, x]| [[y, x], [y, x + 1], [y + 1, x], [y + 1, x + 1]]) {
                cells.insert((y, mirror * x), 1);
            }
            let (start, steps) = (pattern_of(&cells, library_pattern("glider")), [8192, 5, 4096]);
            let expected = run(&start, &steps, &on(EngineKind::Tiles));
            for (threads, memory) in [(1, None), (3, None), (1, Some(2 << 20))] {
                let settings = with!(on(EngineKind::HashLife), threads: NonZeroUsize::new(threads), memory);
                assert!(run(&start, &steps, &settings) == expected, "{apart} lanes apart, block at {block_at:?}");
            }
        }
    }
}

#[test]
fn auto_switches_engine_in_both_directions_and_reports_why() {
    let notes = Arc::new(Mutex::new(Vec::new()));
    let listener = Arc::clone(&notes);
    let control = Control::default().on_note(move |note| listener.lock().unwrap().push(note.to_owned()));
    let chaos = soup("Life", "plane", "400x400", 0.5, 1);
    let tree = advanced(&chaos, 0u8, &on(EngineKind::HashLife)).pattern();
    let mut universe = Universe::new(tree, &with!(with_seed(0), threads: NonZeroUsize::new(1))).unwrap();
    assert_eq!(universe.engine(), EngineKind::HashLife);

    universe.advance(2000u32, &control).unwrap();
    assert_eq!(universe.engine(), EngineKind::Tiles);
    assert!(live_cells(&universe.pattern()) == run(&chaos, &[2000], &on(EngineKind::Tiles)));
    universe.advance(1u64 << 50, &control).unwrap();
    assert_eq!(universe.engine(), EngineKind::HashLife);
    let notes = notes.lock().unwrap();
    assert!(notes[0].starts_with("engine: tiles from generation") && notes.iter().all(|note| note.contains("because")));
}

#[test]
fn a_pattern_that_outgrows_the_budget_stays_at_a_whole_generation() {
    let start = soup("B2/S", "plane", "20x20", 0.3, 1);
    for engine in [EngineKind::Auto, EngineKind::Tiles, EngineKind::HashLife] {
        let mut universe = Universe::new(start.clone(), &with!(on(engine), memory: Some(300 << 10))).unwrap();
        assert_eq!(universe.advance(1u64 << 40, &Control::default()).unwrap_err().kind(), ErrorKind::Limit);
        let reached = u64::try_from(universe.generation()).unwrap();
        assert!(reached > 100, "{engine} stopped at {reached}");
        assert!(live_cells(&universe.pattern()) == run(&start, &[reached], &on(EngineKind::Tiles)));
    }
}
