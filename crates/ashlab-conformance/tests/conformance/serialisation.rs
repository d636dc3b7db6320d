//! Patterns as bytes and as arrays, and their equality.

use ashlab_core::{Pattern, ReadOptions, Setup, Source, models};

use crate::{advanced, as_tree, library_pattern, with_seed};

fn after(pattern: Pattern, generations: u64) -> Pattern {
    advanced(&pattern, generations, &with_seed(3)).pattern()
}

fn start(rule: &str, grid: Option<&str>) -> Pattern {
    let mut setup = with!(Setup::default(), grid: grid.map(String::from));
    setup.options.set_rule(rule).unwrap();
    setup.start(&with_seed(1)).unwrap()
}

#[test]
fn a_deserialised_pattern_evolves_in_the_same_way() {
    let cases = [
        ("B3/S23", "klein:12x9"),
        ("p2life", ":T12+3,9"),
        ("Star Wars", "sphere:9"),
        ("WireWorld", "box:9x9"),
        ("Bosco", "torus:30x30"),
        ("LifeHistory", "cross:8x8"),
        ("4555", "torus:6x7x8"),
        ("p2life", "graph:random:50,6"),
        ("B2/S/C3", "box:5x5x5"),
    ];
    let starts = cases.map(|(rule, grid)| start(rule, Some(grid)));
    let far = after(library_pattern("gosper-gun"), 1 << 40);
    for first in starts.into_iter().chain(models().iter().map(|model| start(&model.to_string(), None))).chain([far]) {
        for pattern in [after(first.clone(), 2), first] {
            let copy = Pattern::from_bytes(&pattern.to_bytes()).unwrap();
            assert!(copy == pattern && copy.generation() == pattern.generation(), "{}", pattern.rule());
            assert!(copy.rule().look().colours == pattern.rule().look().colours);
            assert!(after(copy, 3) == after(pattern, 3));
        }
    }
}

#[test]
fn damaged_bytes_are_rejected() {
    let bytes = start("sir", Some("graph:random:9,2")).to_bytes();
    for place in (0..bytes.len()).step_by(37) {
        let mut changed = bytes.clone();
        changed[place] ^= 4;
        assert!(Pattern::from_bytes(&changed).is_err() && Pattern::from_bytes(&bytes[..place]).is_err());
    }
}

#[test]
fn equality_looks_at_every_state_in_either_form() {
    let read = |cells: &str| Pattern::parse(format!("x = 4, y = 1, rule = QuadLife\n{cells}!")).unwrap();
    let (own, hasher) = (read("ABCD"), std::hash::RandomState::new());
    assert!(own == as_tree(&own));
    assert_eq!(
        std::hash::BuildHasher::hash_one(&hasher, &own),
        std::hash::BuildHasher::hash_one(&hasher, as_tree(&own))
    );
    for other in ["BACD", "CBAD", "ABDC", ".ABCD"].map(read) {
        assert!(own != other && own != as_tree(&other) && as_tree(&own) != as_tree(&other));
    }
}

#[test]
fn arrays_round_trip() {
    for (rule, grid) in [("p2life", "torus:70x5"), ("4555", "box:3x4x5"), ("Life", "graph:random:9,2")] {
        let pattern = after(start(rule, Some(grid)), 0);
        let (shape, states) = pattern.to_array(None).unwrap();
        let mut options = ReadOptions::default();
        (options.rule, options.grid) = (rule.parse().ok(), Some(pattern.grid().clone()));
        assert!(Source::Array(shape, states).read(&options).unwrap() == pattern);
    }
}
