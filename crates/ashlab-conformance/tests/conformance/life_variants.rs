//! Asynchronous, stochastic, three-dimensional and rewired Life, against published densities and periods.

use ashlab_base::{Purpose, Sequence};
use ashlab_core::{Control, Pattern, Rule, Soup};
use ashlab_grid::{Graph, Grid};

use crate::models::start;
use crate::{advanced, live_cells, run, with_seed};

/// The mean over the generations after `skipped`, up to `last`.
fn density_of(start: Pattern, skipped: u32, last: u32) -> f64 {
    let cells = start.world.state_array().len() as f64;
    let mut universe = advanced(&start, skipped, &with_seed(1));
    let mut total = 0.0;
    for _ in skipped..last {
        universe.advance(1u8, &Control::default()).unwrap();
        total += f64::from(u32::try_from(universe.population()).unwrap());
    }
    total / f64::from(last - skipped) / cells
}

fn assert_density(rule: &Rule, order: &str, [skipped, last]: [u32; 2], expected: f64, tolerance: f64) {
    let found = density_of(start(rule, "torus:128x128", order, 0.5, 1), skipped, last);
    assert!((found - expected).abs() <= tolerance, "{rule} {:?} in {order}: {found}", rule.options());
}

#[test]
fn asynchronous_life_has_its_known_densities() {
    for (order, expected, tolerance) in [
        ("alpha:0.2", 0.4244, 0.002),
        ("alpha:0.5", 0.385, 0.003),
        ("alpha:0.8", 0.21, 0.025),
        ("alpha:0.95", 0.029, 0.021),
    ] {
        assert_density(&Rule::default(), order, [2000, 3000], expected, tolerance);
    }
    assert_density(&Rule::default(), "poisson", [200, 400], 0.4322, 0.003);
    assert_density(&Rule::default(), "random", [200, 400], 0.4218, 0.003);
}

#[test]
fn monetti_and_albanos_life_has_its_known_densities() {
    for (stays, born, expected, tolerance) in
        [(1.0, 0.1, 0.278, 0.004), (0.5, 0.3, 0.3005, 0.003), (0.5, 0.2, 0.168, 0.016), (0.5, 0.1, 0.0, 0.0)]
    {
        let rule = "stochastic-life".parse::<Rule>().and_then(|rule| {
            rule.with_setting(&format!("survival[3]={stays}"))?.with_setting(&format!("birth[2]={born}"))
        });
        assert_density(&rule.unwrap(), "sync", [1000, 1500], expected, tolerance);
    }
}

#[test]
fn life_at_a_temperature_has_its_known_densities() {
    let text = "version = 1\nstates = ['dead', 'alive']\n\
                rules = ['any -> alive if chance((lives + mean(alive) * t) / (1 + t))', 'any -> dead']\n\
                [parameters]\nt = 0\n[terms]\nlives = 'count(alive) == 3 or alive and count(alive) == 2'";
    for (temperature, expected, tolerance) in [(0.2, 0.0, 0.0), (0.5, 0.3256, 0.003), (1.0, 0.3507, 0.002)] {
        let rule = Rule::from_model("warm", text).unwrap().with_setting(&format!("t={temperature}")).unwrap();
        assert_density(&rule, "sync", [1000, 1500], expected, tolerance);
    }
}

#[test]
fn bays_gliders_glide() {
    for (rule, cells) in [
        ("4555", "x=3 y=2 z=4 rule=4555\n2o/2bo$2o/2bo$2o/2o!"),
        ("5766", "x=3 y=3 z=2 rule=5766\nbo$2bo$3o/bo$2bo$3o!"),
    ] {
        let glider = Pattern::parse(format!("3D version=1 size=20\n{cells}")).unwrap();
        let moved = live_cells(&glider).into_iter().map(|((y, x), state)| ((y + 3, x + 3), state)).collect();
        assert!(glider.population() == 10u8.into() && run(&glider, &[12], &with_seed(0)) == moved, "{rule}");
    }
}

#[test]
fn bosco_as_a_model_has_period_166() {
    let text = "version = 1\nstates = ['dead', 'alive']\nradius = 5\n\
                rules = ['dead -> alive if count(alive) in [34..45]', \
                'alive -> dead if count(alive) not in [33..57]']";
    let mut bosco = Pattern::parse(
        "x = 12, y = 11, rule = Bosco:T128,128\n6bo$4b5o$2b5ob2o$b5o3b2o$b4o5bo$4o5b3o$b4o3b3o$b5ob4o$2b8o$3b7o$4b5o!",
    )
    .unwrap();
    bosco.rule = Rule::from_model("bosco", text).unwrap();
    let [first, halfway, again] = [0, 83, 166].map(|generations| run(&bosco, &[generations], &with_seed(0)));
    assert!(first == again && first != halfway);
}

/// A torus in which each cell reads eight others, each of which is moved with some probability.
fn rewired(side: usize, moved: f64) -> Grid {
    let (mut draws, mut edges) = (Sequence::new(1, Purpose::GRAPH, 0), Vec::new());
    for node in 0..side * side {
        let around = (0..9)
            .map(|place| (node / side + side + place / 3 - 1) % side * side + (node + side + place % 3 - 1) % side);
        let mut seen: Vec<_> = around.collect();
        for place in (0..9).filter(|&place| place != 4) {
            if draws.fraction() < moved {
                seen[place] =
                    std::iter::repeat_with(|| draws.below(side * side)).find(|other| !seen.contains(other)).unwrap();
            }
        }
        edges.extend(seen.into_iter().filter(|&other| other != node).map(|other| [other as u32, node as u32]));
    }
    Grid::of_graph(Graph::new("rewired".into(), side * side, Vec::new(), &edges, true).unwrap())
}

#[test]
fn rewiring_makes_life_dense() {
    for (moved, expected, tolerance) in [(0.1, 0.015, 0.007), (0.3, 0.362, 0.002), (1.0, 0.374, 0.002)] {
        let soup = with!(Soup::default(), density: 0.35).pattern(Rule::default(), rewired(128, moved), &with_seed(1));
        let found = density_of(soup.unwrap(), 500, 1000);
        assert!((found - expected).abs() <= tolerance, "{moved}: {found}");
    }
}
