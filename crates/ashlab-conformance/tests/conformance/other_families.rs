//! Margolus, alternating, triangular and elementary rules against the naive evaluator and published patterns.

use ashlab_core::{Control, Grid, Kind, Pattern, Rule};

use crate::engines::check_engines;
use crate::rule_families::any_states;
use crate::{CellMap, inquiry, live_cells, pattern_of, run, soup, with_seed};

fn check_on(rules: &[&str], grids: &[&str]) {
    for (seed, rule) in (0..).zip(rules) {
        let rule: Rule = rule.parse().unwrap();
        for grid in grids.iter().map(|grid| grid.parse::<Grid>().unwrap()) {
            if rule.keeps_space_empty() || grid.size().is_some() {
                check_engines(&any_states(&rule, grid, "37x17".parse().unwrap(), seed), &[1, 1, 3, 10], 0);
            }
        }
    }
}

#[test]
fn margolus_rules_agree_with_the_naive_evaluator() {
    let others = ["M3,9,0,14,7,2,12,5,1,15,4,8,13,6,11,10", "M15,9,0,14,7,2,12,5,1,15,4,8,13,6,11,15", "BBM|Sand"];
    let grids = ["plane", "torus:38x18", "torus:1100x80", "box:37x19", "box:66x22"];
    check_on(&[&["BBM", "Critters", "Tron", "Sand", "MargSingRot"][..], &others].concat(), &grids);
}

#[test]
fn alternating_rules_agree_with_the_naive_evaluator() {
    let rules = ["B3/S23|B/S1c2345678", "B13/S012345678|B/S15", "345/2/4|2/23/4", "B2/S34H|B24/S3H"];
    check_on(&rules, &["plane", "torus:38x18", "klein:37x19", "torus:infx20"]);
    check_on(&["R2,C2,S4-9,B5-7|R2,C2,S3-5,B4,NN", "B4/S345L|B2/S1LE"], &["plane", "torus:38x18"]);
    check_engines(&soup("B3/S23|B36/S238", "plane", "24x24", 0.4, 3), &[301, 256], 0);
}

#[test]
fn triangular_rules_agree_with_the_naive_evaluator() {
    let rules = [
        "B456/S34XZL",
        "B1/S12LE",
        "B3/S239LV",
        "B2/S13LI",
        "B24/S16LO",
        "B39/S45LB",
        "B1/S3LR",
        "34/45/4L",
        "B05/S3L",
    ];
    check_on(&rules, &["plane", "torus:38x18", "box:39x21"]);
}

#[test]
fn every_elementary_rule_gives_the_rows_of_its_definition() {
    const WIDTH: i64 = 31;
    for number in 0..=255u8 {
        let rule: Rule = format!("W{number}").parse().unwrap();
        let first: CellMap = [-9, -8, -5, 0, 1, 2, 4, 11].map(|x| ((-10, x), 1)).into();
        let found =
            run(&pattern_of(&first, Pattern::empty(rule, "torus:31x21".parse().unwrap())), &[16], &with_seed(0));
        let mut background = u8::from(number & 0x81 == 0x81);
        let mut row: Vec<u8> = (0..WIDTH).map(|x| u8::from(first.contains_key(&(-10, x - 15))) ^ background).collect();
        for y in -10..=6 {
            let stored = (0..WIDTH).map(|x| u8::from(found.contains_key(&(y, x - 15))) ^ background);
            assert_eq!(stored.collect::<Vec<_>>(), row, "row {y} of W{number}");
            let at = |x: i64| row[x.rem_euclid(WIDTH) as usize];
            row = (0..WIDTH).map(|x| number >> (4 * at(x - 1) + 2 * at(x) + at(x + 1)) & 1).collect();
            background = number >> (7 * background) & 1;
        }
    }
}

#[test]
fn published_ships_have_their_periods() {
    // Dmitry Shintyakov's ships in Single Rotation.
    let ships = [("$2o2$2o!", 12, [2, 0]), ("2bo$obo$o!", 48, [2, 2]), ("o$o2$o$o!", 368, [2, 2])];
    for (rule, (cells, period, shift)) in std::iter::repeat("MargSingRot").zip(ships) {
        let found = inquiry()
            .identify(&Pattern::parse(format!("x = 0, y = 0, rule = {rule}\n{cells}")).unwrap(), &Control::default())
            .unwrap();
        let distance = found.shift.map(|shift| shift.map(i64::abs));
        assert_eq!((found.kind, found.period, distance), (Kind::Spaceship, Some(period), Some(shift)), "{rule}");
    }
}

#[test]
fn a_margolus_pattern_keeps_its_blocks_when_it_is_centred_or_saved() {
    let start = Pattern::parse("x = 0, y = 0, rule = MargSingRot\n$2b2o2$2b2o!").unwrap();
    let shape = |pattern: &Pattern| {
        let cells = run(pattern, &[7], &with_seed(0));
        let &(top, left) = cells.keys().next().unwrap();
        cells.into_keys().map(|(y, x)| (y - top, x - left)).collect::<Vec<_>>()
    };
    let far = start.moved([500.into(), (-200).into()]).unwrap();
    for grid in ["torus:20x20", "torus:22x20", "box:23x26"] {
        let placed = far.on_grid(&grid.parse().unwrap()).unwrap();
        let saved = Pattern::parse(placed.to_rle().unwrap()).unwrap();
        assert!(live_cells(&saved) == live_cells(&placed) && shape(&saved) == shape(&start), "{grid}");
    }
}
