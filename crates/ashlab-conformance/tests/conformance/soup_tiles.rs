//! The array of tiles that a census runs its soups on, against the naive evaluator.

use ashlab_base::Budget;
use ashlab_core::{Grid, Pattern, SimdLevel};
use ashlab_engine::kernel::Kernel;
use ashlab_engine::{Context, SoupTiles, Workers};

use crate::{CellMap, library_pattern, live_cells, naive, pattern_of, soup};

/// Compares the cells every `rounds`, at each SIMD level. Returns whether the array could divide them at the end.
fn check(start: &Pattern, rounds: u64, times: usize) -> bool {
    let mut expected = vec![live_cells(start)];
    for time in 0..times {
        expected.push(naive::evolve(&pattern_of(&expected[time], start.clone()), rounds * SoupTiles::ROUND, 0));
    }
    let run_at = |simd| {
        let kernel = Kernel::new(start.rule(), &Grid::PLANE, 0, simd, Budget::default()).unwrap();
        let context = Context { kernel, workers: Workers::new(None), budget: Budget::default() };
        let mut tiles = SoupTiles::new(&context).unwrap();
        // An earlier soup must leave nothing behind.
        assert!(tiles.load((0..90).map(|x| [x, x % 2])) && tiles.advance(&context) > 0);
        assert!(tiles.load(expected[0].keys().map(|&(y, x)| [x, y])));
        let mut is_divided = false;
        for expected in &expected[1..] {
            (0..rounds).for_each(|_| _ = tiles.advance(&context));
            let (mut cells, mut in_parts) = (CellMap::new(), CellMap::new());
            tiles.for_each_cell(|x, y| assert!(cells.insert((y, x), 1).is_none()));
            assert!(cells == *expected && tiles.population() == cells.len() as u64, "{} with {simd}", start.rule());
            is_divided = tiles.for_each_part(&context, |[left, top], rows| {
                for (y, row) in (top..).zip(rows) {
                    in_parts.extend((0..32).filter(|x| row >> x & 1 == 1).map(|x| ((y, left + x), 1)));
                }
            });
            assert!(!is_divided || in_parts == cells);
        }
        is_divided
    };
    SimdLevel::available().into_iter().map(run_at).fold(true, |all, one| all & one)
}

#[test]
fn soups_until_they_settle() {
    let rules = ["Life", "Life", "B36/S23", "B38/S238", "B36/S125"].into_iter().cycle();
    let divided = (0..20).zip(rules).filter(|&(seed, rule)| check(&soup(rule, "plane", "16x16", 0.5, seed), 5, 6));
    assert!(divided.count() >= 8);
}

/// A detached ship must be put back in time, from any side and in any phase.
#[test]
fn ships_meet_ash_and_each_other_or_fly_side_by_side() {
    let shape = |name: &str| live_cells(&library_pattern(name));
    let (glider, lwss, block) = (shape("glider"), shape("lwss"), shape("block"));
    for index in 0..8 {
        let (mut live, [flip_x, flip_y]) = (CellMap::new(), [index % 2 * 2 - 1, index / 2 % 2 * 2 - 1]);
        let mut put = |shape: &CellMap, [dx, dy]: [i64; 2], facing: i64| {
            live.extend(shape.keys().map(|&(y, x)| (((y + dy) * flip_y, (x * facing + dx) * flip_x), 1)));
        };
        let far = 100 + 7 * index;
        put(&glider, [-far, -far], 1);
        put(&glider, [-far - 9 - 2 * index, -far], 1);
        put(&block, [index % 3, 0], 1);
        put(&glider, [300 - far, -400], 1);
        put(&glider, [300 + far + index, -400], -1);
        put(&lwss, [2 * far, 400], 1);
        put(&block, [index, 401], 1);
        check(&pattern_of(&live, Pattern::empty("Life".parse().unwrap(), Grid::PLANE)), 1 + index as u64 % 2, 32);
    }
}

#[test]
fn growth_at_the_speed_of_light_stops_before_the_edge() {
    let start =
        pattern_of(&[((0, 600), 1), ((1, 600), 1)].into(), Pattern::empty("B2/S".parse().unwrap(), Grid::PLANE));
    let kernel = Kernel::new(start.rule(), &Grid::PLANE, 0, SimdLevel::Auto, Budget::default()).unwrap();
    let context = Context { kernel, workers: Workers::new(None), budget: Budget::default() };
    let (mut tiles, mut generations, mut cells) = (SoupTiles::new(&context).unwrap(), 0, CellMap::new());
    assert!(!tiles.load([[0, 760]].into_iter()) && !tiles.load([[-9000, 0]].into_iter()));
    assert!(tiles.load([[600, 0], [600, 1]].into_iter()));
    while tiles.has_room() {
        tiles.advance(&context);
        generations += SoupTiles::ROUND;
    }
    tiles.for_each_cell(|x, y| _ = cells.insert((y, x), 1));
    assert!(generations > 48 && cells == naive::evolve(&start, generations, 0));
}
