//! Rules × grids × engines × SIMD levels × thread counts, against the naive evaluator.

use std::num::NonZeroUsize;

use ashlab_core::{EngineKind, Grid, Pattern, SimdLevel};
use proptest::prelude::*;

use crate::{CellMap, library_pattern, live_cells, moved, naive, pattern_of, run, seeded, soup, with_seed};

/// One rule for each circuit, and one that tells a count of 8 from a count of 0.
const RULES: [&str; 5] = ["B3/S23", "B36/S23", "B3678/S34678", "B2n3/S23-q", "p2life"];

/// Compares each engine that can run `start` with the naive evaluator, at each SIMD level and on one and three threads.
pub(crate) fn check_engines(start: &Pattern, steps: &[u64], seed: u64) {
    let expected = naive::evolve(start, steps.iter().sum(), seed);
    let has_short_cycle = start.rule().background(&2u8.into()) < 2;
    let suits_hashlife = *start.grid() == Grid::PLANE
        && start.rule().is_deterministic()
        && start.rule().reach() == 1
        && has_short_cycle
        && !start.rule().is_triangular()
        && !start.rule().has_blocks();
    let engines = [EngineKind::Auto, EngineKind::Tiles, EngineKind::HashLife];
    for &engine in &engines[..if suits_hashlife { 3 } else { 1 }] {
        for simd in SimdLevel::available() {
            for threads in [1, 3].map(NonZeroUsize::new) {
                let settings = with!(with_seed(seed), engine, simd, threads);
                let agrees = run(start, steps, &settings) == expected;
                assert!(agrees, "{} on {} for {steps:?} with {settings:?}", start.rule(), start.grid());
            }
        }
    }
}

fn check_bounded(sizes: &[(u32, u32)], steps: &[u64]) {
    for (seed, (width, height)) in (0..).zip(sizes) {
        for rule in RULES {
            for surface in ["torus", "box"] {
                let size = format!("{width}x{height}");
                check_engines(&soup(rule, &format!("{surface}:{size}"), &size, 0.5, seed), steps, seed);
            }
        }
    }
}

#[test]
fn the_smallest_grids() {
    let sizes: Vec<_> = (1..=4).flat_map(|width| (1..=4).map(move |height| (width, height))).collect();
    check_bounded(&sizes, &[1]);
    check_bounded(&sizes, &[1, 2]);
}

#[test]
fn widths_around_each_word_and_vector() {
    let widths = [63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 512, 513, 1024];
    check_bounded(&widths.map(|width| (width, 5)), &[1, 5]);
}

/// A long step interleaves a board in 2 to 16 parts, by its width and the SIMD level. A short one puts it back.
#[test]
fn interleaved_boards() {
    for (seed, width) in (0..).zip([449, 512, 1001, 1024, 2047, 4096]) {
        let surfaces = if seed % 2 == 0 { ["torus", "box"] } else { ["box", "torus"] };
        for (rule, surface, height) in [("p2life", surfaces[0], 5), ("Life", surfaces[1], 4)] {
            let size = format!("{width}x{height}");
            check_engines(&soup(rule, &format!("{surface}:{size}"), &size, 0.4, seed), &[49, 1], seed);
        }
    }
}

/// These are too large for the naive evaluator, so they are checked against short steps, which keep reading order.
#[test]
fn interleaved_boards_in_waves_and_bands() {
    for (rule, grid) in [("Life", "torus:4096x301"), ("p2life", "box:4096x300"), ("p2life", "torus:2000x420")] {
        let start = soup(rule, grid, grid.split_once(':').unwrap().1, 0.5, 1);
        let expected = run(&start, &[40, 40, 21], &with_seed(1));
        for (simd, threads) in SimdLevel::available().into_iter().rev().zip([1, 3, 2]) {
            let settings = with!(with_seed(1), simd, threads: NonZeroUsize::new(threads));
            assert!(run(&start, &[101], &settings) == expected, "{rule} on {grid} with {simd}");
        }
    }
}

#[test]
fn grids_tall_enough_to_be_split_up() {
    check_bounded(&[(9, 8300)], &[7]);
    for rule in ["B2n3/S23-q", "B3/S23/C5"] {
        for (grid, size) in [("torus", "9x450"), ("box", "130x101")] {
            check_engines(&soup(rule, &format!("{grid}:{size}"), size, 0.5, 1), &[66, 1, 6], 1);
        }
    }
}

#[test]
fn small_boards_of_any_width_and_height() {
    check_bounded(
        &[(1, 16), (2, 17), (63, 18), (64, 19), (65, 21), (100, 23), (128, 24), (129, 31), (200, 22)],
        &[3, 1, 8],
    );
    // These settle on the way.
    check_bounded(&[(9, 16), (12, 17), (7, 20)], &[301, 50]);
    for (seed, rule) in (0..6).zip(["Life", "p2life", "B3/S23/C3"].into_iter().cycle()) {
        // Columns become stable, and are then disturbed from either side.
        for grid in ["torus:150x16", "box:192x17"] {
            check_engines(&soup(rule, grid, &grid[grid.len() - 6..], 0.3, seed), &[250], seed);
        }
    }
}

#[test]
fn soups_on_the_plane_through_changes_of_stride() {
    for (seed, rule) in (0..).zip(RULES) {
        check_engines(&soup(rule, "plane", "70x50", 0.5, seed), &[1, 1, 2, 3, 4, 41, 6, 60], seed);
    }
}

#[test]
fn tiles_become_inactive_and_active_and_are_freed() {
    check_engines(&library_pattern("r-pentomino"), &[5000, 3], 0);
}

/// Isolated ships are moved without being simulated, so each must be put back in time for a collision, from any side
/// and in any phase.
#[test]
fn escaped_ships_collide_with_ships_and_still_lifes() {
    let shape = |name: &str| live_cells(&library_pattern(name));
    let (glider, lwss, block) = (shape("glider"), shape("lwss"), shape("block"));
    for (index, rule) in (0..8).zip(["Life", "Life", "B36/S23", "p2life"].into_iter().cycle()) {
        let mut live = CellMap::new();
        let mut put = |shape: &CellMap, [dx, dy]: [i64; 2], [flip_x, flip_y]: [i64; 2], state: u8| {
            live.extend(shape.keys().map(|&(y, x)| ((y * flip_y + dy, x * flip_x + dx), state)));
        };
        let (far, rival) = (500 + 37 * index, if rule == "p2life" { 2 } else { 1 });
        put(&glider, [-far, -far], [1, 1], 1);
        put(&glider, [far + index, -far], [-1, 1], rival);
        put(&glider, [-far - 40, -far - 40], [1, 1], 1);
        put(&lwss, [2 * far, 3000], [1, 1], rival);
        put(&block, [index, 3001], [1, 1], 1);
        put(&lwss, [2 * far, 6000], [1, 1], 1);
        put(&lwss, [-2 * far, 6000 + index], [-1, 1], 1);
        put(&glider, [9000, 0], [1, -1], rival);
        let start = pattern_of(&live, Pattern::empty(rule.parse().unwrap(), Grid::PLANE));
        check_engines(&start, &[1001, 2400], 1);
    }
}

#[test]
fn growth_at_the_speed_of_light() {
    check_engines(&soup("B1/S1", "plane", "3x3", 0.7, 1), &[61], 0);
    check_engines(&soup("W110", "plane", "9x2", 0.5, 1), &[64, 3], 0);
    check_engines(&soup("B2/S", "plane", "6x6", 0.5, 1), &[70], 0);
}

#[test]
fn coins_follow_position_and_generation_far_from_the_origin() {
    let mut start = moved(&soup("p2life", "plane", "40x40", 0.7, 5), [(7 - (1i64 << 40)).into(), (1i64 << 50).into()]);
    start.world.generation = (u64::MAX - 5).into();
    check_engines(&start, &[20], 5);
}

/// Each is checked against a run that is too short to be worth skipping cycles in.
#[test]
fn bounded_grids_skip_whole_cycles() {
    for (seed, rule) in (0..12).zip(["Life", "p2life", "B36/S23"].into_iter().cycle()) {
        let start = soup(rule, "torus:23x18", "23x18", 0.4, seed);
        let settings = with_seed(seed);
        assert!(
            run(&start, &[100_003, 50_001], &settings)
                == run(&start, &[[1000; 150].as_slice(), &[4]].concat(), &settings)
        );
    }
}

/// These budgets hold the pattern but not the run, so HashLife must collect, and shorten its steps.
#[test]
fn hashlife_under_budgets_that_force_collections() {
    for start in [
        library_pattern("acorn"),
        soup("Life", "plane", "100x100", 0.5, 2),
        soup("B2n3/S23-q", "plane", "60x60", 0.5, 2),
    ] {
        let expected = naive::evolve(&start, 1500, 0);
        for (kibibytes, threads) in [(100, 1), (150, 3), (400, 1), (400, 3)] {
            for engine in [EngineKind::HashLife, EngineKind::Auto] {
                let (memory, threads) = (Some(kibibytes << 10), NonZeroUsize::new(threads));
                let settings = with!(with_seed(0), engine, memory, threads);
                assert!(run(&start, &[1024, 476], &settings) == expected, "{} with {settings:?}", start.rule());
            }
        }
    }
}

fn any_rule() -> impl Strategy<Value = String> {
    let digits = |mask: u16| (0..9).filter(|n| mask >> n & 1 == 1).map(|n| n.to_string()).collect::<String>();
    (0..256u16, 0..512u16).prop_map(move |(birth, survival)| format!("B{}/S{}", digits(birth << 1), digits(survival)))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn random_rules_on_random_grids(
        rule in any_rule(),
        surface in prop::sample::select(&["plane", "torus", "box"]),
        (width, height) in (1..150u32, 1..30u32),
        density in 0.05..0.95,
        steps in prop::collection::vec(1..9u64, 1..4),
        seed: u64,
    ) {
        let size = format!("{width}x{height}");
        let grid = if surface == "plane" { surface.into() } else { format!("{surface}:{size}") };
        check_engines(&soup(&rule, &grid, &size, density, seed), &steps, seed);
    }
}
