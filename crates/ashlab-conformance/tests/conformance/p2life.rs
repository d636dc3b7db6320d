//! p2life against its definition and its published properties.

use ashlab_core::{Pattern, SimdLevel};

use crate::{CellMap, live_cells, naive, pattern_of, run, soup, with_seed};

const NEIGHBOURHOODS: i64 = 3i64.pow(9);

fn pattern(grid: &str) -> Pattern {
    Pattern::empty("p2life".parse().unwrap(), grid.parse().unwrap())
}

/// The (y, x) of the centre of neighbourhood `index` in a table of them all.
fn centre(index: i64) -> (i64, i64) {
    (index / 141 * 3 - 200, index % 141 * 3 - 200)
}

#[test]
fn every_neighbourhood_on_every_grid() {
    let cell = |index: i64, place: u32| {
        let ((y, x), state) = (centre(index), (index / 3i64.pow(place) % 3) as u8);
        (state > 0).then_some(((y + i64::from(place / 3) - 1, x + i64::from(place % 3) - 1), state))
    };
    let table: CellMap =
        (0..NEIGHBOURHOODS).flat_map(|index| (0..9).filter_map(move |place| cell(index, place))).collect();
    let expected = naive::evolve(&pattern_of(&table, pattern("plane")), 1, 7);
    for grid in ["plane", "torus:500x500", "box:500x500"] {
        for simd in SimdLevel::available() {
            let found = run(&pattern_of(&table, pattern(grid)), &[1], &with!(with_seed(7), simd));
            assert!(found == expected, "{grid} with {simd}");
        }
    }

    // A circuit treats even rows and odd rows differently, and Life has a circuit of its own.
    for (rule, lower_by) in [("p2life", 1), ("Life", 0), ("Life", 1)] {
        let is_kept = |(_, state): &(_, &u8)| rule == "p2life" || **state == 1;
        let cells = table.iter().filter(is_kept).map(|(&(y, x), &state)| ((y + lower_by, x), state)).collect();
        let start = pattern_of(&cells, Pattern::empty(rule.parse().unwrap(), "plane".parse().unwrap()));
        let expected = naive::evolve(&start, 1, 7);
        for simd in [SimdLevel::Scalar, SimdLevel::Auto] {
            assert!(run(&start, &[1], &with!(with_seed(7), simd)) == expected, "{rule} with {simd}");
        }
    }

    // The same table gives the mean-field polynomial, whose coefficients are published facts that check the evaluator.
    let mut alive_by_tokens = [0; 10];
    for index in (0..NEIGHBOURHOODS).filter(|&index| expected.contains_key(&centre(index))) {
        alive_by_tokens[(0..9).filter_map(|place| cell(index, place)).count()] += 1;
    }
    let coefficients: Vec<f64> = (0..).zip(alive_by_tokens).map(|(n, count)| f64::from(count) / 2f64.powi(n)).collect();
    assert_eq!(coefficients, [0., 0., 0., 21., 63., 105. / 2., 35., 175. / 16., 63. / 16., 7. / 32.]);
}

#[test]
fn one_colour_is_life() {
    for grid in ["plane", "torus:70x60", "box:70x60"] {
        let life = soup("Life", grid, "70x60", 0.5, 3);
        let expected = run(&life, &[200], &with_seed(0));
        for colour in [1, 2] {
            let painted = |live: &CellMap| live.keys().map(|&cell| (cell, colour)).collect::<CellMap>();
            let start = pattern_of(&painted(&live_cells(&life)), pattern(grid));
            assert!(run(&start, &[200], &with_seed(0)) == painted(&expected), "{grid}");
        }
    }
}

#[test]
fn densities_from_full_and_half_full_boards() {
    let full = [(1, 7. / 32., 0.004), (10, 0.1505, 0.007), (100, 0.094, 0.010), (1000, 0.044, 0.010)];
    let half = [(1, 0.3644, 0.003), (10, 0.2406, 0.007), (100, 0.103, 0.009), (1000, 0.043, 0.009)];
    for (density, checks) in [(1.0, full), (0.5, half)] {
        let start = soup("p2life", "torus:512x512", "512x512", density, 1);
        for (generations, expected, tolerance) in checks {
            let found = run(&start, &[generations], &with_seed(1)).len() as f64 / (512. * 512.);
            assert!((found - expected).abs() < tolerance, "{found} after {generations} from {density}");
        }
    }
}

#[test]
fn the_coin_is_fair_and_follows_the_seed() {
    let tie = |index: i64| (0..3).flat_map(move |x| [((0, 5 * index + x), 1), ((2, 5 * index + x), 2)]);
    let start = pattern_of(&(0..10_000).flat_map(tie).collect(), pattern("plane"));
    let tosses = |seed| {
        let live = run(&start, &[1], &with_seed(seed));
        (0..10_000).map(|index| live[&(1, 5 * index + 1)]).collect::<Vec<_>>()
    };
    let (first, second) = (tosses(1), tosses(2));
    let white = first.iter().filter(|&&state| state == 1).count();
    let alike = first.iter().zip(&second).filter(|(a, b)| a == b).count();
    assert!((4800..5200).contains(&white) && (4800..5200).contains(&alike), "{white} white, {alike} alike");
}
