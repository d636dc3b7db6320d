//! Each family of rules on each surface against the naive evaluator, and equivalent rules against each other.

use std::num::NonZeroUsize;

use ashlab_base::{Draws, Purpose};
use ashlab_core::{EngineKind, Grid, Pattern, Rule, Size};
use ashlab_rule::notation::mcell;
use proptest::prelude::*;

use crate::engines::check_engines;
use crate::{CellMap, advanced, library_pattern, live_cells, naive, pattern_of, run, seeded, soup, with_seed};

const RANGE_1: [&str; 19] = [
    "B2o/S2m34H",
    "B13/S012V",
    "B026/S1",
    "B0123478/S01234678",
    "B01e2cei3ei4eit5i6c/S01e2cei3ei4eit5i6c",
    "MAPhhPAmAASJAQAQgAACQCAAAEAAACAABEACAAEAAAAAAAAAQAAEAAAAAwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA",
    "345/2/4",
    "/2/3",
    "2-a3/2ce3/37",
    "1/2/256H",
    "23/03/5",
    "4678/013/3",
    "LifeHistory",
    "B2/S34HSuper",
    "LifeSuper",
    "Immigration",
    "QuadLife",
    "WireWorld",
    "R1,C4,S6-11,B4,NW191202131,0201",
];

const SURFACES: [&str; 13] = [
    "T0,0",
    "T37,21",
    "P37,21",
    "T0,21",
    "P37,0",
    "T37+5,21",
    "T37,21-3",
    "K38*+1,21",
    "K37*,21",
    "K37,21*",
    "K37,22*+1",
    "C37,21",
    "S37",
];

/// A start in which every state is about as common, and half the cells are empty.
pub(crate) fn any_states(rule: &Rule, grid: Grid, size: Size, seed: u64) -> Pattern {
    let (rect, draws) = (size.centred(), Draws { seed, purpose: Purpose::SOUP_LIFE, generation: 9 });
    let state = |y, x| draws.digit(x, y, 0).map(|word| word as usize % (2 * rule.states() - 2) + 1)[0];
    let cells = (rect.top..rect.bottom).flat_map(|y| (rect.left..rect.right).map(move |x| ((y, x), state(y, x))));
    let live = cells.filter(|(_, state)| *state < rule.states()).map(|(cell, state)| (cell, state as u8)).collect();
    pattern_of(&live, Pattern::empty(rule.clone(), grid).at_generation(seed.into()))
}

/// A rule file too large for gates, in which a random tree gives every block an answer.
fn random_tree(states: u64, neighbours: u64, keeps_space_empty: bool) -> Rule {
    const WIDTH: u64 = 12;
    let entry = |depth: u64, node: u64, state: u64| {
        let random =
            Draws { seed: 1, purpose: Purpose::SOUP_LIFE, generation: depth }.digit(node as i64, state as i64, 0)[0];
        let choice = if node + state == 0 { (depth == 1 && !keeps_space_empty).into() } else { random };
        if depth == 1 { choice % states } else { (depth - 2) * WIDTH + choice % WIDTH }
    };
    let line = |number: u64| {
        let depth = number / WIDTH + 1;
        (0..states).fold(depth.to_string(), |line, state| format!("{line} {}", entry(depth, number % WIDTH, state)))
            + "\n"
    };
    let nodes = neighbours * WIDTH + 1;
    let head = format!(
        "x=0,y=0,rule=R:T9,9\n!\n@RULE R\n@TREE\nnum_states={states}\nnum_neighbors={neighbours}\nnum_nodes={nodes}\n"
    );
    Pattern::parse(head + &(0..nodes).map(line).collect::<String>()).unwrap().rule().clone()
}

#[test]
fn every_family_of_range_1_on_every_surface() {
    let trees = [random_tree(9, 4, true), random_tree(200, 8, true)];
    let rules = RANGE_1.map(|rule| rule.parse().unwrap()).into_iter().chain(trees).chain(["p2life".parse().unwrap()]);
    for (seed, rule) in (0..).zip(rules) {
        for surface in SURFACES {
            let start = any_states(&rule, Grid::from_suffix(surface, 0).unwrap(), "37x21".parse().unwrap(), seed);
            check_engines(&start, &[1, 1, 3, 9], seed);
        }
    }
}

#[test]
fn interpreted_rules_on_grids_of_many_patches_and_on_the_smallest() {
    for rule in
        ["345/2/5".parse().unwrap(), "B026/S1".parse().unwrap(), random_tree(5, 8, true), random_tree(5, 4, false)]
    {
        for (size, steps) in
            [("2100x9", [1, 2]), ("40x290", [1, 9]), ("1x1", [1, 3]), ("2x3", [1, 3]), ("64x5", [1, 3])]
        {
            for surface in ["torus", "box", "cross"] {
                let grid = format!("{surface}:{size}").parse().unwrap();
                check_engines(&any_states(&rule, grid, size.parse().unwrap(), 1), &steps, 0);
            }
        }
    }
}

#[test]
fn interpreted_rules_on_the_plane_for_many_generations() {
    let live = live_cells(&library_pattern("r-pentomino"));
    // The last three have birth on no neighbours.
    for rule in ["LifeHistory", "QuadLife", "B0124-a/S1", "B01245678/S56", "B0123478/S01234678"] {
        let start = pattern_of(&live, Pattern::empty(rule.parse().unwrap(), Grid::PLANE));
        check_engines(&start, if rule.starts_with("B0124") { &[3, 1, 32, 1] } else { &[701, 1, 512] }, 0);
    }
}

/// HashLife keeps a lookup's cells in blocks of 2×2, where four of the highest states look like no result.
#[test]
fn lookups_in_hashlife_with_the_highest_states_and_with_collections() {
    let table = "x=0,y=0,rule=T\n!\n@RULE T\n@TABLE\nn_states:256\nneighborhood:Moore\nsymmetries:rotate4\n\
        0,255,254,0,0,0,0,0,0,254\n0,255,255,0,0,0,0,0,0,77\n77,0,0,0,0,255,0,0,0,255\n";
    let block = |left: i64| (0..81).map(move |cell| ((cell / 9, left + cell % 9), 255 - u8::from(cell % 13 == 0)));
    let start = pattern_of(&block(0).chain(block(21)).collect(), Pattern::parse(table).unwrap());
    check_engines(&start, &[1, 2, 16], 0);

    let start = any_states(&random_tree(9, 4, true), Grid::PLANE, Size::square(6), 1);
    let expected = naive::evolve(&start, 70, 0);
    for threads in [1, 3].map(NonZeroUsize::new) {
        let settings = with!(with_seed(0), engine: EngineKind::HashLife, memory: Some(600 << 10), threads);
        assert!(run(&start, &[70], &settings) == expected);
    }
}

#[test]
fn every_shape_of_neighbourhood() {
    let rules = ["M", "N", "C", "2", "+", "X", "*", "#", "B", "D", "H", "A", "3", "L"]
        .map(|shape| format!("R3,C2,S2-3,5-9,B3-4,7,N{shape}"));
    let others = [
        "Bosco",
        "R2,C5,S4-9,B5-7",
        "R2,C2,S3-9,B0-1,5-7",
        "R2,C2,S3-24,B0-1,5-7,NC",
        "R3,C2,S70-130,B60-90,NG",
        "R9,C0,M1,S100..200,B90..140,NM",
        "R2,C2,S2-4,B3,N@891a91L",
        "R2,C3,S2-14,B3,9-12,NW1920304f01001234a00705012,02f",
        "R1,C3,S100-900,B200-700,NW7f10857f007f01ff7f,0f3L",
    ];
    let heavy = format!("R3,C3,S9000-40000,B12000-30000,NW{},0fe", "7f".repeat(49));
    for (seed, rule) in (0..).zip(rules.iter().map(String::as_str).chain(others).chain([&*heavy])) {
        for grid in ["plane", "torus:67x19", "box:64x19"] {
            check_engines(
                &any_states(&rule.parse().unwrap(), grid.parse().unwrap(), "30x19".parse().unwrap(), seed),
                &[1, 2],
                0,
            );
        }
    }
}

#[test]
fn long_ranges_on_wide_grids() {
    check_engines(&soup("R2,C2,S6-11,B7-9", "torus:1100x60", "1100x60", 0.4, 1), &[2], 0);
    check_engines(&soup("R33,C2,S1900-2290,B2230-2260", "torus:70x66", "70x66", 0.5, 1), &[1], 0);
    for grid in ["torus:140x140", "box:192x141"] {
        let lines = soup("R70,C2,S1-2,B1,3,N+", grid, "140x140", 0.002, 1);
        assert!(run(&lines, &[1], &with_seed(0)) == naive::evolve(&lines, 1, 0));
    }
}

#[test]
fn distant_groups_separate_and_collide() {
    let glider = live_cells(&library_pattern("glider"));
    let placed = |dx: i64, dy: i64, flip: i64| glider.keys().map(move |&(y, x)| ((y + dy, flip * x + dx), 1));
    let live: CellMap = placed(-150, -150, 1)
        .chain(placed(151, -150, -1))
        .chain(placed(-140, 90, -1))
        .chain(placed(9000, 0, 1))
        .collect();
    let on = |rule: &str, grid: &str| pattern_of(&live, Pattern::empty(rule.parse().unwrap(), grid.parse().unwrap()));
    let expected = run(&on("Life", "plane"), &[900], &with_seed(0));
    // Life again, written with a range of 2.
    assert!(run(&on("R2,C2,S2-3,B3,N@0399c0", "plane"), &[900], &with_seed(0)) == expected);
    assert!(run(&on("Life", "box:infx2000"), &[900], &with_seed(0)) == expected);
    check_engines(&on("Life", "torus:infx310"), &[900], 0);
}

#[test]
fn far_generations_keep_their_phase() {
    for (rule, grid) in [("B026/S1", "torus:9x8"), ("23/03/3", "torus:6x5"), ("Life", "box:infx9")] {
        let start = soup(rule, grid, "5x5", 0.4, 4);
        let steps = [[1000; 100].as_slice(), &[7]].concat();
        assert!(run(&start, &[100_007], &with_seed(0)) == run(&start, &steps, &with_seed(0)), "{rule}");
        advanced(&start, 1u128 << 100, &with_seed(0));
    }
}

/// The cells after a few generations of one soup, whatever their state, and counting only odd states if `odd_only`.
fn outline(rule: &Rule, odd_only: bool) -> Vec<(i64, i64)> {
    let live = live_cells(&soup("Life", "torus:40x30", "40x30", 0.4, 2));
    let start = pattern_of(&live, Pattern::empty(rule.clone(), "torus:40x30".parse().unwrap()));
    run(&start, &[6], &with_seed(0))
        .into_iter()
        .filter(|(_, state)| !odd_only || state % 2 == 1)
        .map(|(cell, _)| cell)
        .collect()
}

#[test]
fn different_notations_for_one_rule_agree() {
    let parsed = |rule: &str| rule.parse::<Rule>().unwrap();
    let ones = "NW1,NN1,NE1,WW1,EE1,SW1,SS1,SE1";
    for (rule, same) in [
        (parsed("R1,C2,S2-3,B3"), "Life"),
        (parsed("1,3,3,3,4"), "Life"),
        (parsed("R1,C2,S3-4,B3,NW111111111"), "Life"),
        (parsed("B0123478/S01234678"), "Life"),
        (parsed("R2,C2,S0-3,6-8,B0-4,7-8,N@0399c0"), "B0123478/S0123678"),
        (parsed("R1,C4,S3-5,B2"), "Star Wars"),
        (parsed("R1,C2,S3-4,B2,NH"), "B2/S34H"),
        (parsed("R2,C2,S4-7,B5-6,N@ffffff"), "R2,C2,S4-7,B5-6"),
        (parsed("R2,C2,S2-3,B3,N@8a8151"), "R2,C2,S2-3,B3,NW1000101010000000101010001"),
        (parsed("R1,C2,S6-9,B4-6,NG"), "R1,C2,S6-9,B4-6,NW121242121"),
        (mcell::vote("46789").unwrap(), "B4678/S35678"),
        (mcell::weighted_life(&format!("{ones},ME9,HI0,RS11,RS12,RB3")).unwrap(), "Life"),
        (mcell::weighted_life(&format!("{ones},ME0,HI4,RS3,RS4,RS5,RB2")).unwrap(), "Star Wars"),
        // Weights that are powers of two, around the hexagon, identify each arrangement.
        (
            mcell::weighted_life("NW1,NN2,EE4,SE8,SS16,WW32,RB3,RB6,RB12,RB24,RB48,RB33,RS9,RS18,RS36,RS21,RS42,RS0")
                .unwrap(),
            "B2o/S02p3pH",
        ),
        (mcell::weighted_generations("WeightedGen,C4,SW0;1;0;0,PW1;1;1;1;1;1;1;1,RS3;4;5,RB2").unwrap(), "Star Wars"),
        (mcell::weighted_generations("WeightedGen,C3,SW0;2;0,PW1;1;1;1;1;1;1;1,RS,RB4").unwrap(), "Brian's Brain"),
    ] {
        assert!(
            outline(&rule, false) == outline(&parsed(same), false) && !outline(&rule, false).is_empty(),
            "{rule} and {same}"
        );
    }
    for (rule, base) in [("LifeHistory", "Life"), ("LifeSuper", "Life"), ("B2/S34HSuper", "B2/S34H")] {
        assert_eq!(outline(&parsed(rule), true), outline(&parsed(base), false));
    }
}

#[test]
fn colours_and_marks_leave_life_as_it_is() {
    let (grid, size) = ("torus:50x40".parse::<Grid>().unwrap(), "50x40".parse().unwrap());
    for (rule, is_alive) in
        [("Immigration", (|_| true) as fn(u8) -> bool), ("QuadLife", |_| true), ("LifeSuper", |state| state % 2 == 1)]
    {
        let mut live = live_cells(&any_states(&rule.parse().unwrap(), grid.clone(), size, 4));
        live.retain(|_, state| *state != 6);
        let plain = |live: &CellMap| {
            live.iter().filter(|(_, state)| is_alive(**state)).map(|(&cell, _)| (cell, 1)).collect::<CellMap>()
        };
        let after = |live: &CellMap, rule: &str| {
            run(&pattern_of(live, Pattern::empty(rule.parse().unwrap(), grid.clone())), &[30], &with_seed(0))
        };
        assert!(plain(&after(&live, rule)) == after(&plain(&live), "Life"), "{rule}");
    }
}

#[test]
fn species_share_a_soup_equally() {
    for rule in ["WireWorld".parse().unwrap(), "QuadLife".parse().unwrap(), random_tree(256, 4, true)] {
        let soup = with!(ashlab_core::Soup::default(), size: Some(Size::square(500)), density: 0.6);
        let counts = soup.pattern(rule.clone(), Grid::PLANE, &with_seed(1)).unwrap().world.states.counts(rule.states());
        let expected = 150_000.0 / counts.len() as f64;
        let deviation = |count| (u32::try_from(count).map(f64::from).unwrap() - expected).abs() / expected.sqrt();
        assert!(counts.into_iter().all(|count| deviation(count) < 4.5), "{rule}");
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn random_tables_become_the_right_gates(bytes: [[u8; 32]; 2], sparse: bool, states in 2..7usize, seed: u64) {
        let thinned = |byte: &u8| if sparse { byte & byte >> 3 & byte << 2 } else { *byte };
        let bytes: Vec<_> = bytes.as_flattened().iter().map(thinned).collect();
        let digits = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytes);
        let rule: Rule = format!("MAP{digits}/{states}").parse().unwrap();
        prop_assert_eq!(&rule.to_string().parse::<Rule>().unwrap(), &rule);
        let start = any_states(&rule, "torus:90x60".parse().unwrap(), "90x60".parse().unwrap(), seed);
        prop_assert!(run(&start, &[2], &with_seed(0)) == naive::evolve(&start, 2, 0));
    }
}
