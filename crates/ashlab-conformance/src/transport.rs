//! Patterns as arrays and as bytes, and jobs that are done elsewhere.

use ashlab_core::{
    Census, Control, Executor, Inquiry, Pattern, ReadOptions, Setup, Soup, Source, Sweep, Universe, answer, models,
};

use crate::{classic, with_seed};

fn after(pattern: Pattern, generations: u64) -> Pattern {
    let mut universe = Universe::new(pattern, &with_seed(3)).unwrap();
    universe.advance(generations, &Control::default()).unwrap();
    universe.pattern()
}

fn start(rule: &str, grid: Option<&str>) -> Pattern {
    let mut setup = with!(Setup::default(), grid: grid.map(String::from));
    setup.options.set_rule(rule).unwrap();
    setup.start(&with_seed(1)).unwrap()
}

#[test]
fn a_packed_pattern_has_the_same_future() {
    let spelled = [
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
    let starts = spelled.map(|(rule, grid)| start(rule, Some(grid)));
    let far = after(classic("gosper-gun"), 1 << 40);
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
fn damaged_bytes_are_refused() {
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
    let as_tree = |pattern: &Pattern| {
        let body =
            ashlab_grid::CellStates::Tree(pattern.world.states.tree(3, Default::default()).unwrap().into_owned());
        pattern.with_states(body)
    };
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
fn an_array_comes_back_as_it_went_in() {
    for (rule, grid) in [("p2life", "torus:70x5"), ("4555", "box:3x4x5"), ("Life", "graph:random:9,2")] {
        let pattern = after(start(rule, Some(grid)), 0);
        let (shape, states) = pattern.to_array(None).unwrap();
        let mut options = ReadOptions::default();
        (options.rule, options.grid) = (rule.parse().ok(), Some(pattern.grid().clone()));
        assert!(Source::Array(shape, states).read(&options).unwrap() == pattern);
    }
}

/// Answers the latest parcel first.
#[derive(Default)]
struct Backwards(Vec<(u64, Vec<u8>)>);

impl Executor for Backwards {
    fn send(&mut self, ticket: u64, parcel: Vec<u8>) {
        self.0.push((ticket, parcel));
        assert!(self.0.len() <= 8, "one worker never has more under way");
    }

    fn collect(&mut self) -> Vec<(u64, Vec<u8>)> {
        self.0
            .pop()
            .map(|(ticket, parcel)| (ticket, answer(&parcel, Default::default(), &Control::default()).unwrap()))
            .into_iter()
            .collect()
    }
}

#[test]
fn jobs_that_come_back_in_any_order_give_the_local_result() {
    let (folder, control) = (tempfile::tempdir().unwrap(), Control::default());
    let setup = with!(Setup::default(), grid: Some("graph:random:40,5".into()),
        soup: Some(Soup::default()),
        generations: 9);
    let varied = ["rule=p2life,sis", "density=0.1:0.9:0.2"].map(|text| text.parse().unwrap()).into();
    let [here, there] = ["here.csv", "there.csv"].map(|name| folder.path().join(name));
    let sweep = with!(Sweep::default(), setup, varied, runs: 17, output: Some(here.clone()));
    sweep.run(&with_seed(5), &control).unwrap();
    with!(sweep, output: Some(there.clone())).run_through(&mut Backwards::default(), &with_seed(5), &control).unwrap();
    assert_eq!(std::fs::read_to_string(here).unwrap(), std::fs::read_to_string(there).unwrap());

    let [here, there] = ["here", "there"].map(|name| {
        with!(Census::default(), soups: 300,
        checkpoint: Some(folder.path().join(name)))
    });
    Inquiry::default().census(&here, &Default::default(), &control).unwrap();
    Inquiry::default().census_through(&mut Backwards::default(), &there, &Default::default(), &control).unwrap();
    let [here, there] = [here, there].map(|census| std::fs::read_to_string(census.checkpoint.unwrap()).unwrap());
    assert_eq!(here, there);
}
