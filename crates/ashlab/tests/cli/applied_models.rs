//! The built-in applied models, against figures that were published or computed independently.

use serde_json::Value;

use crate::Folder;
use crate::experiments::{is_near, rows};

/// The mean of a column in each group of a sweep.
fn means(options: &str, column: &str) -> Vec<f64> {
    let found = Folder::new().json(&format!("sweep {options} --seed 1"));
    found["groups"].as_array().unwrap().iter().map(|group| group["means"][column]["mean"].as_f64().unwrap()).collect()
}

/// Some series of one run, from a generation on.
fn series<const N: usize>(options: &str, first: usize, names: [&str; N]) -> [Vec<f64>; N] {
    let folder = Folder::new();
    folder.run(&format!("{options} -o run.csv"));
    let table = folder.read("run.csv");
    let rows = rows(&table);
    names.map(|name| rows[first..].iter().map(|row| row[name].parse().unwrap()).collect())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let product = |a: &[f64], b: &[f64]| {
        let means = [mean(a), mean(b)];
        a.iter().zip(b).map(|(a, b)| (a - means[0]) * (b - means[1])).sum::<f64>()
    };
    product(a, b) / (product(a, a) * product(b, b)).sqrt()
}

#[track_caller]
fn check(found: &[f64], expected: &[[f64; 2]]) {
    assert!(
        found.len() == expected.len()
            && found.iter().zip(expected).all(|(found, expected)| is_near(&Value::from(*found), *expected)),
        "{found:?}"
    );
}

#[test]
fn outbreaks_on_a_lattice_grow_large_below_tome_and_ziffs_threshold() {
    for (share, expected) in [(0.15, [0.755, 0.13]), (0.1765, [0.53, 0.155]), (0.2, [0.046, 0.07])] {
        // Short steps, in which a case infects a neighbour with the same chance in all as in continuous time.
        let (transmission, recovery) = ((1.0 - share) / (1.0 + 3.0 * share), 0.1);
        let infection = transmission * recovery / (1.0 - transmission * (1.0 - recovery));
        let settings = format!("--set first_cases=1 --set recovery={recovery} --set infection={infection}");
        let options = format!(
            "--rule sir --grid torus:128x128 {settings} --track large=total(recovered)+total(infected)>=2000 --until settled -g 1200 --runs 100"
        );
        check(&means(&options, "large"), &[expected]);
    }
}

#[test]
fn vaccination_happens_on_its_day_and_stops_an_epidemic() {
    let [vaccinated] =
        series("--rule sir --set vaccination=0.5 --set vaccination_day=7 --seed 1 -g 10", 7, ["vaccinated"]);
    check(&vaccinated, &[[0.0; 2], [20_000.0, 500.0], [vaccinated[1], 0.0], [vaccinated[1], 0.0]]);
    assert_eq!(
        series("--rule sir --update poisson --set vaccination=1 --set first_cases=0 -g 1", 1, ["vaccinated"]),
        [[40_000.0]]
    );
    check(
        &means("--rule sir --vary vaccination=0,0.4 --until settled --runs 4", "attack_rate"),
        &[[0.98, 0.02], [0.0, 0.02]],
    );
}

#[test]
fn a_virus_lasts_on_a_network_only_above_its_threshold() {
    let infections = [0.8, 1.5, 2.0].map(|strength| (strength * 0.1 / 9.13).to_string()).join(",");
    let options = format!(
        "--rule sis --grid graph:random:2000,8 --set first_cases=2000 --vary infection={infections} -g 1500 --runs 10"
    );
    check(&means(&options, "prevalence"), &[[0.0, 0.0], [0.211, 0.03], [0.383, 0.02]]);
}

#[test]
fn predators_coexist_with_prey_or_die_out() {
    for (death, expected) in [
        (0.1, [[0.341, 0.006], [0.284, 0.005]]),
        (0.15, [[0.607, 0.013], [0.188, 0.006]]),
        (0.25, [[1.0, 0.001], [0.0, 0.0]]),
    ] {
        let counts =
            series(&format!("--rule predator-prey --set death={death} -g 1000 --seed 1"), 501, ["prey", "predator"]);
        check(&counts.map(|counts| mean(&counts) / 16_384.0), &expected);
    }
}

#[test]
fn an_invasion_has_a_constant_speed_and_stops_at_a_barrier() {
    let fronts = [100, 200, 300, 400].map(|generations| {
        means(
            &format!("--rule invasion --grid box:300x200 --set spread=1 --set relief=0 -g {generations} --runs 20"),
            "front",
        )[0]
    });
    let speed = (fronts[3] - fronts[0]) / 300.0;
    assert!((0.25..1.0).contains(&speed));
    check(&[0, 1, 2].map(|leg| (fronts[leg + 1] - fronts[leg]) / 100.0), &[[speed, 0.04 * speed]; 3]);
    let folder = Folder::new();
    folder.write("habitat.csv", "1,1,1,0,1,1\n".repeat(5));
    let run = folder.run("--rule invasion --field habitat=habitat.csv --until settled");
    assert!(run["population"] == 15 && run["outputs"]["front"] == 3 && run["settled"] == true);
}

#[test]
fn a_colony_is_compact_when_fed_and_branched_when_starved() {
    let radii =
        means("--rule colony --set most_cells=2000 --vary richness=0.5,0.3,0.1 --until settled --runs 1", "gyration");
    check(&radii, &[[26.0, 3.0], [33.0, 4.0], [41.0, 7.0]]);
}

#[test]
#[ignore = "slow"]
fn slow_a_tree_has_the_dimension_of_diffusion_limited_aggregation() {
    let [small, large] =
        [25, 250].map(|generations| means(&format!("--rule tree -g {generations} --runs 10"), "gyration")[0]);
    check(&[large, 10f64.ln() / (large / small).ln()], &[[70.0, 5.0], [1.71, 0.07]]);
    check(&means("--rule tree --runs 6", "dimension"), &[[1.71, 0.1]]);
}

#[test]
fn measures_are_those_of_known_shapes() {
    let folder = Folder::new();
    let measure = |shape: &str, name: &str| {
        folder.write("shape.toml", format!("version = 1\nstates = ['off', 'on']\ngrid = 'box:201x201'\nrules = []\nstart = ['off -> on if {shape}']"));
        folder.run(&format!("--rule shape.toml -g 0 --track {name}(on) -o shape.clusters.csv"))["outputs"]
            [format!("{name}_on")]
        .clone()
    };
    assert!(
        is_near(&measure("x^2 + y^2 < 6400", "dimension"), [2.0, 0.03])
            && is_near(&measure("y == 3", "dimension"), [1.0, 0.05])
    );
    assert!(
        is_near(&measure("x^2 + y^2 < 6400", "gyration"), [80.0 / 2f64.sqrt(), 0.1])
            && measure("false", "gyration").is_null()
    );
    assert_eq!(measure("x in [-100..-98, 4, 6] and y > 90", "front"), 107);
    assert_eq!(folder.read("shape.clusters.csv"), "state,size,clusters\non,10,2\non,30,1\n");
}

#[test]
#[ignore = "slow"]
fn slow_fire_crosses_at_the_percolation_threshold() {
    let crossed = means(
        "--rule forest-fire --grid box:128x128 --vary density=0.55,0.5927,0.63 --until settled --runs 500",
        "crossed",
    );
    check(&crossed, &[[0.0, 0.02], [0.5, 0.09], [1.0, 0.03]]);
}

#[test]
fn a_city_grows_as_sleuths_does_and_never_on_excluded_land() {
    let folder = Folder::new();
    let map = |value: &dyn Fn(i32, i32) -> bool| {
        (0..100)
            .map(|y| (0..100).map(|x| u8::from(value(x, y)).to_string()).collect::<Vec<_>>().join(",") + "\n")
            .collect::<String>()
    };
    folder.write("town.csv", map(&|x, y| (48..52).contains(&x) && (48..52).contains(&y)));
    let city = "--rule city --field urban=town.csv --set spread=50 -g 30 --runs 25 --seed 1";
    let size =
        |options: &str| folder.run(&format!("{city} {options}"))["series"]["population"]["mean"].as_f64().unwrap();
    check(&[size("--set dispersion=10 --set breed=50")], &[[4520.0, 270.0]]);
    let edges_only = folder.stdout("models city").replace("\"do spontaneous", "# \"do spontaneous");
    folder.write("edges.toml", edges_only);
    let found = folder.run(&city.replace("--rule city", "--rule edges.toml"));
    check(&[found["series"]["population"]["mean"].as_f64().unwrap()], &[[259.0, 25.0]]);

    let is_barred = |x: i32, y: i32| (x / 7 + y / 5) % 3 == 0 && !(48..52).contains(&x);
    folder.write("barred.csv", map(&is_barred));
    folder.write("road.csv", map(&|x, y| x == 50 || y % 20 == 0));
    size("--set dispersion=60 --set breed=90 --field excluded=barred.csv --field road=road.csv -o chances.cells.csv");
    let table = folder.read("chances.cells.csv");
    let (barred, open): (Vec<_>, Vec<_>) = rows(&table).into_iter().partition(|row| row["excluded"] == "1");
    assert!(
        barred.len() > 3000
            && barred.iter().all(|row| row["p_open"] == "1")
            && open.iter().filter(|row| row["p_open"] != "1").count() > 6000
    );
}

#[test]
fn walkers_meet_as_often_as_independent_ones_should() {
    let [meetings, people] = series(
        "--rule encounters --set town=0 --grid torus:40x40 --set walkers=100 -g 20000 --seed 1",
        1,
        ["meetings", "people"],
    );
    check(&[mean(&meetings), mean(&people)], &[[100.0 * 99.0 / 2.0 / 1600.0, 0.15], [100.0, 0.0]]);
}

#[test]
#[ignore = "slow"]
fn slow_a_market_has_fat_tails_and_clustered_volatility_unless_it_is_hot() {
    let cases = [
        ("--set noise=0", [[3.75, 1.75], [0.25, 0.05], [0.11, 0.05], [0.0, 0.04]], None),
        ("", [[4.45, 2.05], [0.29, 0.06], [0.11, 0.05], [0.0, 0.04]], Some([0.41, 0.03])),
        (
            "--set noise=0 --set contrarian=4 --set resolve=0.25",
            [[0.0, 0.15], [0.01, 0.03], [0.0, 0.03], [0.0, 0.04]],
            None,
        ),
    ];
    for (settings, expected, with_news) in cases {
        let [returns, news] = series(&format!("--rule market {settings} -g 22000 --seed 1"), 2001, ["returns", "news"]);
        let (sizes, moment) = (returns.iter().map(|value| value.abs()).collect::<Vec<_>>(), |power| {
            mean(&returns.iter().map(|value| value.powi(power)).collect::<Vec<_>>())
        });
        let lagged = |values: &[f64], lag: usize| correlation(&values[lag..], &values[..values.len() - lag]);
        check(
            &[moment(4) / moment(2).powi(2) - 3.0, lagged(&sizes, 1), lagged(&sizes, 50), lagged(&returns, 50)],
            &expected,
        );
        with_news.into_iter().for_each(|expected| check(&[correlation(&returns, &news)], &[expected]));
    }
}

#[test]
fn sensors_that_sleep_outlast_those_that_are_always_on() {
    let [awake, coverage] = series("--rule sensors -g 30 --seed 1", 30, ["awake", "coverage"]);
    check(&[awake[0] / 1e4, coverage[0]], &[[0.2865, 0.005], [1.0, 0.001]]);
    check(&means("--rule sensors --vary needed=2,9 -g 250 --runs 1", "lifetime"), &[[192.0, 5.0], [48.0, 0.0]]);
}

#[test]
#[ignore = "slow"]
fn slow_the_thresholds_are_studies() {
    let folder = Folder::new();
    for (study, place, expected) in [
        ("sir", 0, [0.1765, 0.01]),
        ("sis", 1, [1.1, 0.15]),
        ("predator-prey", 0, [0.2, 0.03]),
        ("forest-fire", 0, [0.5927, 0.005]),
    ] {
        let report = folder.json(&format!("reproduce {study} --quick --seed 1"));
        assert!(is_near(&report["results"][place]["value"], expected), "{report}");
    }
}

#[test]
fn the_pages_name_every_parameter() {
    let pages = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/world")).unwrap();
    let text: String = pages.map(|page| std::fs::read_to_string(page.unwrap().path()).unwrap()).collect();
    for parameter in ashlab_core::models()
        .iter()
        .filter(|model| model.default_generations().is_some())
        .flat_map(|model| model.parameters().to_vec())
    {
        assert!(text.contains(&format!("`{}`", parameter.name)), "{}", parameter.name);
    }
}
