//! `run`: known results, seeds, and running until settled.

use serde_json::{Value, json};

use crate::Folder;

#[test]
fn methuselahs_reach_their_published_populations() {
    let known = [
        ("diehard -g 129", 2),
        ("diehard -g 130", 0),
        ("r-pentomino -g 1103", 116),
        ("acorn -g 5206", 633),
        ("rabbits -g 17,331", 1744),
        ("lidka -g 29_053", 1625),
        ("gosper-gun -g 1e3", 213),
        ("acorn -g 100 --rule B3/S123", 950),
        ("acorn -g 100 --rule B3/S3", 0),
        ("acorn -g 100 --rule 23/4", 0),
        ("pulsar -g 2", 72),
        ("blinker -g 2^100", 3),
    ];
    for (options, population) in known {
        assert_eq!(Folder::new().run(options)["population"], population, "{options}");
    }
}

#[test]
#[ignore = "slow"]
fn slow_every_listed_pattern_runs_by_name() {
    let folder = Folder::new();
    let listing: Value = serde_json::from_str(&folder.stdout("patterns --json")).unwrap();
    let patterns = listing["patterns"].as_array().unwrap();
    assert!(patterns.len() >= 12);
    for pattern in patterns {
        assert_ne!(folder.run(&format!("{} -g 0", pattern["name"].as_str().unwrap()))["population"], 0);
    }
    assert_eq!(folder.run("Gosper_Glider_Gun -g 0")["population"], 36);
    assert_eq!(folder.run("fishhook -g 0")["population"], 7);
}

#[test]
fn a_glider_wraps_around_a_torus() {
    let folder = Folder::new();
    let at = |generation: u32| folder.rle(&format!("glider --grid torus:8x8 -g {generation}"));
    assert_eq!(at(32), at(0).replace("Gen=0", "Gen=32"));
    assert_ne!(at(16), at(0).replace("Gen=0", "Gen=16"));
}

#[test]
fn json_has_the_documented_keys() {
    let folder = Folder::new();
    folder.write(
        "two.rle",
        "#CXRLE Pos=1,2 Gen=99999999999999999999\nx = 6, y = 2, rule = p2life:T20,10\n2A2.2B$2A2.2B!",
    );
    let expected = r#"{"rule": "p2life", "grid": "torus:20x10", "generation": 100000000000000000099, "population": 8,
        "states": {"white": 4, "black": 4}, "bounds": {"x": 1, "y": 2, "width": 6, "height": 2}, "engine": "dense", "update": "sync",
        "seed": 5, "interrupted": false}"#;
    assert_eq!(folder.run("two.rle --seed 5"), serde_json::from_str::<Value>(expected).unwrap());
    assert!(folder.stdout("run glider").contains("100 (the default"));
}

#[test]
fn a_reported_seed_repeats_the_run() {
    let folder = Folder::new();
    let options = "--soup --grid torus:200x100 --rule p2life -g 50";
    let first = folder.run(options);
    assert_eq!(folder.run(&format!("{options} --seed {} --threads 1 --simd scalar", first["seed"])), first);
    assert_ne!(folder.rle(&format!("{options} --seed 1")), folder.rle(&format!("{options} --seed 2")));
}

/// Users keep seeds in place of files, so these results may never change.
#[test]
fn seeded_streams_are_frozen() {
    let folder = Folder::new();
    let soup = folder.rle("--soup 8x2 --density 0.3 --seed 1 -g 0");
    assert_eq!(soup, "#CXRLE Pos=-4,-1 Gen=0\nx = 8, y = 2, rule = B3/S23\nob2obo$obo2bobo!");
    let contest = folder.run("--soup --grid torus:300x300 --rule p2life --seed 1 -g 100");
    assert_eq!(contest["states"], json!({"white": 4237, "black": 5288}));
}

#[test]
fn a_saved_p2life_run_resumes_with_the_same_result() {
    for grid in ["plane", "box:90x70"] {
        let folder = Folder::new();
        let start = format!("--soup 80x60 --grid {grid} --rule p2life --seed 3");
        folder.run(&format!("{start} -g 7 -o half.rle.gz"));
        assert_eq!(folder.rle("half.rle.gz --seed 3 -g 50"), folder.rle(&format!("{start} -g 57")));
    }
}

#[test]
fn settling_reports_the_first_generation_of_the_cycle() {
    let cases = [
        ("block --grid box:9x9", json!([true, 0, 1])),
        ("pulsar --grid torus:20x20", json!([true, 0, 3])),
        ("glider --grid torus:8x8", json!([true, 0, 32])),
        ("glider --grid torus:10x7", json!([true, 0, 280])),
        ("diehard --grid box:99x99", json!([true, 130, 1])),
        ("diehard --grid box:99x99 -g 50", json!([false, 50, null])),
    ];
    for (options, expected) in cases {
        let found = Folder::new().run(&format!("{options} --until settled"));
        assert_eq!(json!([found["settled"], found["generation"], found["period"]]), expected, "{options}");
    }
}

#[test]
fn a_settled_soup_repeats_from_then_and_not_before() {
    let folder = Folder::new();
    for (seed, rule) in (0..8).zip(["Life", "p2life"].into_iter().cycle()) {
        let start = format!("--soup --grid box:40x40 --rule {rule} --seed {seed}");
        let found = folder.run(&format!("{start} --until settled"));
        let [generation, period] = ["generation", "period"].map(|key| found[key].as_u64().unwrap());
        let cells = |at: u64| folder.rle(&format!("{start} -g {at}")).replace(&format!("Gen={at}"), "");
        assert_eq!(cells(generation), cells(generation + period));
        assert_ne!(cells(generation - 1), cells(generation - 1 + period));
    }
}

#[test]
fn a_cycle_that_draws_random_numbers_is_not_settled() {
    // A board this small can repeat by chance. A true cycle continues with any seed.
    let folder = Folder::new();
    for seed in 0..40 {
        let start = format!("--soup --grid torus:4x5 --rule p2life --density 0.6 --seed {seed}");
        let found = folder.run(&format!("{start} --until settled -o end.rle"));
        let period = found["period"].as_u64().unwrap();
        let body = |options: &str| folder.rle(options).split_once('\n').unwrap().1.to_owned();
        assert_eq!(body(&format!("end.rle -g {} --seed 999", 10 * period)), body("end.rle -g 0"));
    }
}
