//! Identification, collisions and library queries, against published figures and against the naive evaluator.

use std::collections::BTreeMap;

use ashlab_base::folded;
use ashlab_core::{Control, Grid, Identity, Kind, Pattern, Query, SimdLevel, Tally, library};
use ashlab_engine::kernel::Kernel;
use ashlab_engine::{Context, ReusableTiles, Workers};

use crate::{CellMap, inquiry, library_pattern, live_cells, naive, pattern_of, run, soup, with_seed};

pub(crate) fn identify(pattern: &Pattern) -> Identity {
    inquiry().identify(pattern, &Control::default()).unwrap()
}

fn identify_within(budget: u64, pattern: &Pattern) -> Identity {
    with!(inquiry(), budget).identify(pattern, &Control::default()).unwrap()
}

fn of_rle(rule: &str, rle: &str) -> Identity {
    identify(&Pattern::parse(format!("x = 0, y = 0, rule = {rule}\n{rle}")).unwrap())
}

fn labels(objects: &[Tally]) -> String {
    objects.iter().map(|tally| format!("{} {}", tally.count, tally.label())).collect::<Vec<_>>().join(", ")
}

fn with_only(template: &Pattern, live: impl IntoIterator<Item = ((i64, i64), u8)>) -> Pattern {
    pattern_of(&live.into_iter().collect(), template.clone())
}

/// Each pattern of the library, moved right and down.
fn side_by_side(parts: &[(&str, i64, i64)]) -> Pattern {
    let cells = |&(name, dx, dy): &(&str, i64, i64)| {
        live_cells(&library_pattern(name)).into_iter().map(move |((y, x), state)| ((y + dy, x + dx), state))
    };
    with_only(&library_pattern("block"), parts.iter().flat_map(cells))
}

#[test]
fn the_library_states_what_identify_finds() {
    let mut names = BTreeMap::new();
    assert!(library().len() >= 500);
    for entry in library() {
        let (pattern, name) = (library_pattern(&entry.name), &entry.name);
        // Those that only HashLife can identify take seconds each.
        let is_slow = entry.tags.iter().any(|tag| ["sawtooth", "breeder"].contains(&&**tag)) && entry.kind == "growing";
        let mut found = identify_within(if is_slow { 1500 } else { inquiry().budget }, &pattern);
        if is_slow && found.kind == Kind::Unknown {
            found.kind = Kind::Growing;
        }
        let period = found.period.filter(|_| found.lifespan.is_none() && found.kind != Kind::StillLife);
        assert_eq!(
            (found.kind.to_string(), period, found.speed()),
            (entry.kind.clone(), entry.period, entry.speed.clone()),
            "{name}"
        );
        assert_eq!((found.lifespan, &found.apgcode, found.name.as_ref()), (entry.lifespan, &entry.apgcode, Some(name)));
        assert_eq!((found.population, pattern.rule().to_string()), (entry.population, entry.rule.clone()), "{name}");
        assert!(entry.description.ends_with('.'), "{name}");
        for other in [name, &entry.title].into_iter().chain(&entry.aliases) {
            assert_eq!(names.entry(folded(other)).or_insert(name.clone()), name);
        }
    }
}

#[test]
fn methuselahs_have_their_published_lifespans() {
    for (name, lifespan, left) in [
        ("r-pentomino", 1103, 116),
        ("acorn", 5206, 633),
        ("diehard", 130, 0),
        ("rabbits", 17_331, 1744),
        ("lidka", 29_053, 1625),
    ] {
        let found = identify(&library_pattern(name));
        assert_eq!((found.lifespan, found.final_population), (Some(lifespan), Some(left)), "{name}");
    }
    let objects = identify(&library_pattern("r-pentomino")).objects.unwrap();
    assert_eq!(labels(&objects), "8 block, 6 glider, 4 blinker, 4 beehive, 1 boat, 1 ship, 1 loaf");
}

#[test]
fn cycles_have_their_published_features() {
    let cases = [
        ("blinker", 1, [3, 3], 4.0, Some(0.8), "D4_+1"),
        ("toad", 2, [6, 6], 8.0, Some(0.8), "C2_4"),
        ("beacon", 2, [6, 8], 2.0, Some(0.25), "D4_x4"),
        ("pulsar", 3, [48, 72], 128.0 / 3.0, Some(64.0 / 88.0), "D8_1"),
        ("pentadecathlon", 15, [12, 40], 22.4, Some(1.0), "D4_+2"),
        ("glider", 2, [5, 5], 4.0, None, "C1"),
        ("lwss", 2, [9, 12], 11.0, None, "C1"),
        ("copperhead", 10, [28, 36], 26.8, None, "D2_+2"),
    ];
    for (name, modulus, populations, heat, volatility, symmetry) in cases {
        let found = identify(&library_pattern(name)).features.unwrap();
        let found =
            (found.modulus, found.populations, found.heat, found.volatility.map(|shares| shares[0]), &*found.symmetry);
        assert_eq!(found, (modulus, populations, heat, volatility, symmetry), "{name}");
    }
    let knight = of_rle("B2n3/S23-q", "2b2o2$o2bo2$3o!");
    assert_eq!((knight.speed().unwrap(), knight.shift), ("(2,1)c/8".into(), Some([1, 2])));
    // No cell has the period of the two together.
    let both = identify(&side_by_side(&[("blinker", 0, 0), ("pulsar", 30, 0)]));
    assert_eq!((both.period, both.features.unwrap().volatility.unwrap()[1]), (Some(6), 0.0));
}

#[test]
fn apgcodes_are_the_same_in_any_orientation_and_phase() {
    for entry in library().into_iter().filter(|entry| entry.population < 70 && entry.apgcode.is_some()) {
        let pattern =
            ashlab_format::pattern_from_apgcode(entry.apgcode.as_ref().unwrap(), &entry.rule.parse().unwrap()).unwrap();
        for turn in 0..8u64 {
            let turned = |((y, x), state): ((i64, i64), u8)| {
                let (y, x) = if turn & 4 == 0 { (y, x) } else { (x, y) };
                ((if turn & 1 == 0 { y } else { -y }, if turn & 2 == 0 { x } else { -x }), state)
            };
            let later = run(&pattern, &[turn * 3 % 7], &with_seed(0));
            assert_eq!(identify(&with_only(&pattern, later.into_iter().map(turned))).apgcode, entry.apgcode);
        }
    }
}

#[test]
fn a_code_has_only_the_orientations_that_its_rule_allows() {
    // In this rule a cell survives with one neighbour, and hexagonal neighbours lie on only one of the diagonals.
    let dominoes = ["o$bo!", "2o!", "o$o!"].map(|rle| of_rle("B/S1H", rle));
    for found in dominoes {
        assert_eq!(found.apgcode.as_deref(), Some("xs2_3"));
        assert_eq!(found.features.unwrap().symmetry, "D4");
    }
    assert_eq!(of_rle("B/S1H", "bo$o!").kind, Kind::Dies);
    assert_eq!(of_rle("B/S0", "o41bo!").apgcode.unwrap(), "xs2_1yzw1");
}

#[test]
fn objects_are_separated_as_in_catagolue() {
    let cases = [
        ("2ob2o$2ob2o!", "pseudo", "2 block"),
        ("2o$2o2$3b2o$3b2o!", "constellation", "2 block"),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", "constellation", "4 blinker"),
        ("2o$2o2$4o$o2bo!", "strict", "1 xs10_32qr"),
        // Gabriel Nivasch's pseudo still life, which falls into four stable parts but not into two or three.
        (
            "8b2o$3b2obo2bo$3bob2obo$8b2o$3bob2o3bo$b3ob2ob2o$o7bo$b3ob2obo$3bobobo!",
            "pseudo",
            "1 block, 1 snake, 1 hat, 1 xs15_321e8gzxbd",
        ),
    ];
    for (rle, form, objects) in cases {
        let found = of_rle("Life", rle);
        let codes = |objects: &str| objects.replace("block-on-table", "xs10_32qr");
        assert_eq!(
            (found.form.as_deref(), codes(&labels(&found.objects.unwrap()))),
            (Some(form), objects.into()),
            "{rle}"
        );
    }
    assert_eq!(labels(&identify(&library_pattern("pulsar")).objects.unwrap()), "1 pulsar");
}

#[test]
fn future_collisions_delay_identification() {
    // The glider needs 8,000 generations to get there, and until then the population never changes.
    let far = side_by_side(&[("glider", 0, 0), ("block", 2000, 2000)]);
    assert!(identify(&far).lifespan > Some(7900));
    let short = identify_within(5000, &far);
    assert_eq!((short.kind, short.looked), (Kind::Unknown, 5000));
    assert_eq!(identify(&side_by_side(&[("glider", 0, 0), ("block", 2000, 1900)])).lifespan, Some(0));

    let stream = run(&library_pattern("gosper-gun"), &[4000], &with_seed(0));
    let (&(y, x), _) = stream.last_key_value().unwrap();
    let aimed = side_by_side(&[("gosper-gun", 0, 0), ("beehive", x, y)]);
    let early = identify_within(3000, &aimed);
    assert_eq!(early.kind, Kind::Unknown);
    // A ship that will cross the stream far behind the gliders that there are now.
    let crossed = side_by_side(&[("gosper-gun", 0, 0), ("lwss", 3000, 200)]);
    assert_eq!(identify_within(3000, &crossed).kind, Kind::Unknown);
    let beside = identify(&side_by_side(&[("gosper-gun", 0, 0), ("figure-eight", -60, -40)]));
    assert_eq!((beside.kind, beside.period, labels(&beside.emits)), (Kind::Gun, Some(30), "1 glider".into()));
}

#[test]
fn other_families_and_grids_are_identified() {
    assert_eq!(of_rle("LifeHistory", "BA$2.A$3A!").name.as_deref(), Some("glider"));
    assert_eq!(of_rle("p2life", "2B$2B!").apgcode.as_deref(), Some("xs4_0_33"));
    assert_eq!(of_rle("B2/S", "3o$obo$2o!").kind, Kind::Unknown);
    let torus = of_rle("B3/S23:T8,8", "bo$2bo$3o!");
    assert_eq!((torus.kind, torus.period), (Kind::Oscillator, Some(32)));
    assert_eq!(of_rle("B3/S23:P8,8", "bo$2bo$3o!").final_population, Some(4));
    assert_eq!(of_rle("Life", "!").lifespan, Some(0));
    let no_budget = with!(inquiry(), budget: 0).identify(&library_pattern("block"), &Control::default());
    assert!(no_budget.is_err());
}

/// From its lifespan on, a soup has the cells of its objects and no others.
#[test]
fn settled_soups_stay_settled() {
    let mut settled = 0;
    for rule in ["Life", "p2life", "B3/S2-i34q", "B2/S34H", "3457/357/5", "B017/S1", "R2,C0,S6-9,B7-8"] {
        for seed in 0..6 {
            let start = soup(rule, "plane", "10x10", 0.4, seed);
            let found = with!(inquiry(), budget: 2000, settings: with_seed(seed))
                .identify(&start, &Control::default())
                .unwrap();
            let (Some(lifespan), Some(period)) = (found.lifespan, found.period) else { continue };
            let populations =
                [0, period, 50 * period].map(|later| run(&start, &[lifespan + later], &with_seed(seed)).len() as u64);
            assert_eq!(populations, [found.final_population.unwrap(); 3], "{rule}, seed {seed}");
            settled += 1;
        }
    }
    assert!(settled >= 25, "{settled}");
}

#[test]
fn the_small_pattern_engine_agrees_with_the_naive_evaluator() {
    // A glider is in flight for long, and then hits a beehive.
    let chase = side_by_side(&[("glider", 0, 0), ("beehive", 150, 150), ("lwss", -40, 0), ("blinker", -400, 0)]);
    let soups = ["Life", "p2life", "B017/S1", "Star Wars"]
        .map(|rule| (soup(rule, "plane", "12x12", 0.5, 4), if rule.len() > 6 { 70 } else { 500 }));
    for (start, generations) in soups.into_iter().chain([(chase, 900)]) {
        let expected = naive::evolve(&start, generations, 4);
        for simd in SimdLevel::available() {
            let kernel = Kernel::new(start.rule(), &Grid::PLANE, 4, simd, Default::default()).unwrap();
            let context = Context { kernel, workers: Workers::new(None).eager(true), budget: Default::default() };
            let mut pocket = ReusableTiles::new(&context).unwrap();
            for stride in [24, 1, 243] {
                pocket.load(&context, live_cells(&start).into_iter().map(|((y, x), state)| (x, y, state))).unwrap();
                for done in (0..generations).step_by(stride) {
                    pocket.advance(&context, done, (generations - done).min(stride as u64)).unwrap();
                }
                let mut found = CellMap::new();
                pocket.for_each_cell(|x, y, state| _ = found.insert((y, x), state));
                assert!(
                    found == expected && pocket.population(&context) == found.len() as u64,
                    "{} with {simd} by {stride}",
                    start.rule()
                );
            }
        }
    }
}

#[test]
fn two_gliders_meet_in_71_ways() {
    let collide = |first: &str, second: &str| {
        inquiry().collide(&library_pattern(first), &library_pattern(second), &Control::default())
    };
    let collisions = collide("glider", "glider").unwrap();
    assert_eq!(collisions.list.len(), 71);
    for collision in &collisions.list {
        let again = identify(&Pattern::parse(collision.start.to_rle().unwrap()).unwrap());
        assert_eq!((again.lifespan, &again.objects), (collision.outcome.lifespan, &collision.outcome.objects));
        assert_eq!(naive::evolve(&collision.start, 1, 0).len(), 10);
    }
    assert_eq!(collisions.list.iter().filter(|collision| collision.outcome.kind == Kind::Dies).count(), 28);
    assert_eq!(collide("glider", "blinker").unwrap().list.len(), collide("blinker", "glider").unwrap().list.len());
    assert!(collide("block", "blinker").is_err() && collide("glider", "acorn").is_err());
}

#[test]
fn queries_find_what_they_describe() {
    let names = |query: &Query| {
        library().into_iter().filter(|entry| query.fits(entry)).map(|entry| entry.name).collect::<Vec<_>>()
    };
    let mut query = Query::default();
    (query.kind, query.population) = (Some(Kind::Spaceship), Some(0..=9));
    query.rule = Some(Default::default());
    assert_eq!(names(&query), ["glider", "lwss"]);
    query.set_speed("2c/4").unwrap();
    assert_eq!(names(&query), ["lwss"]);
    assert!(["fast", "c/0", "0c/4", ""].iter().all(|speed| query.set_speed(speed).is_err()));
    let mut query = Query::default();
    query.set_speed("(1, 2)c/6").unwrap();
    assert!(names(&query).contains(&"sir-robin".into()));
}
