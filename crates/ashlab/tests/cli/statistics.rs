//! What sweeps, ensembles and studies say about their runs.

use serde_json::{Value, json};

use crate::Folder;
use crate::experiments::{is_near, rows};

const WARMTH: &str = include_str!("../fixtures/warmth.toml");

fn has_limits(estimate: &Value, limits: [f64; 2]) -> bool {
    [0, 1].into_iter().all(|end| is_near(&estimate["mean_limits"][end], [limits[end], 1e-6]))
}

#[test]
fn a_model_with_only_fields_is_extinct_only_when_they_are_0() {
    let folder = Folder::new();
    folder.write("warmth.toml", WARMTH);
    let report = folder.json("sweep --rule warmth.toml --vary gain=0,1,-1,1.01 -g 50 --runs 1");
    for (group, (outcome, activity)) in
        [("extinct", 0.0), ("stable", 0.0), ("oscillating", 1.0), ("chaotic", 1.0)].into_iter().enumerate()
    {
        let group = &report["groups"][group];
        assert!(
            group["outcomes"] == json!({ outcome: 1 }) && is_near(&group["means"]["activity"]["mean"], [activity, 0.0]),
            "{group}"
        );
    }
    assert!(folder.stdout("sweep --rule warmth.toml -g 5").contains("total_heat"));
}

#[test]
fn a_stored_sweep_of_such_a_model_is_corrected_as_it_resumes() {
    let (folder, sweep) = (Folder::new(), "sweep --rule warmth.toml --vary gain=1,-1 -g 50 --runs 2");
    folder.write("warmth.toml", WARMTH);
    folder.write("old.csv", include_str!("../fixtures/warmth-v1.csv"));
    folder.write("old.csv.sweep", include_str!("../fixtures/warmth-v1.csv.sweep"));
    assert_eq!(folder.json(&format!("{sweep} -o old.csv"))["resumed"], 0);
    folder.json(&format!("{sweep} --seed 1 -o new.csv"));
    assert!(folder.read("old.csv") == folder.read("new.csv") && !folder.read("old.csv").contains("extinct"));
    assert_eq!(folder.read("old.csv.sweep"), include_str!("../fixtures/warmth-v2.csv.sweep"));
    assert_eq!(folder.json(&format!("{sweep} -o old.csv"))["resumed"], 4);
}

#[test]
fn probabilities_have_wilsons_interval() {
    let (folder, fire) = (Folder::new(), "--rule forest-fire --grid box:8x8 -g 30 --runs 20 --seed 1");
    let sweep = format!("sweep {fire} --vary density=0,0.55,1");
    let report = folder.json(&format!("{sweep} --plot fire.svg"));
    let crossed = |group: usize| &report["groups"][group]["means"]["crossed"];
    // From SciPy's binomtest(k, 20).proportion_ci(method="wilson").
    assert!(has_limits(crossed(0), [0.0, 0.161_125]) && has_limits(crossed(2), [0.838_875, 1.0]), "{report}");
    assert!(crossed(1)["mean"] == 0.3 && has_limits(crossed(1), [0.145_477, 0.518_973]), "{report}");
    assert!(folder.stdout(&sweep).contains("1.000 (0.839 to 1.000)"));
    let series = &folder.run(&format!("{fire} --set density=1"))["series"];
    assert!(has_limits(&series["crossed"], [0.838_875, 1.0]) && has_limits(&series["front"], [8.0, 8.0]), "{series}");
}

#[test]
fn runs_that_did_not_settle_leave_only_a_lower_bound() {
    let (folder, sweep) =
        (Folder::new(), "sweep --grid box:20x20 --vary density=0,0.4 --until settled -g 120 --runs 12 --seed 1");
    let report = folder.json(&format!("{sweep} -o rows.csv --measure settled_at --plot times.svg"));
    let table = folder.read("rows.csv");
    let times: Vec<Option<f64>> = rows(&table)[12..].iter().map(|row| row["settled_at"].parse().ok()).collect();
    let (settled, least) =
        (times.iter().flatten().count(), times.iter().map(|time| time.unwrap_or(120.0)).sum::<f64>() / 12.0);
    let [all, some] = [0, 1].map(|group| &report["groups"][group]["means"]["settled_at"]);
    assert!((1..12).contains(&settled) && is_near(&all["mean"], [0.0, 0.0]), "{table}");
    assert!(some["mean"].is_null() && some["count"] == settled && is_near(&some["at_least"], [least, 1e-9]), "{some}");
    assert!(
        folder.stdout(sweep).contains(&format!("at least {}", least.floor()))
            && folder.read("times.svg").contains("at least")
    );
}

#[test]
fn a_long_period_is_seen_without_until() {
    let group = &Folder::new().json("sweep glider --grid torus:131x131 -g 1000 --runs 1")["groups"][0];
    assert!(
        group["outcomes"] == json!({ "oscillating": 1 }) && is_near(&group["means"]["period"]["mean"], [524.0, 0.0])
    );
}

#[test]
fn an_explosive_run_until_settled_is_rejected() {
    let folder = Folder::new();
    for command in ["sweep --runs 1", "run"] {
        let message = folder.failure(&format!("{command} --rule B2/S --soup 16x16 --until settled --seed 1"));
        assert!(message.contains("B2/S is explosive") && message.contains("--grid"), "{message}");
    }
    assert!(folder.failure("sweep --rule B2/S --soup 9x9 --grid torus:20xinf --until settled").contains("bounded"));
    assert_eq!(
        folder.json("sweep gosper-gun --until settled --runs 1")["groups"][0]["outcomes"],
        json!({ "growing": 1 })
    );
}

#[test]
fn the_header_of_an_ensembles_table_is_quoted() {
    let folder = Folder::new();
    folder.write("Odd.rule", "@RULE Odd\n@NAMES\n1 wet, cold\n2 dry\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n0,1,0,0,0,2");
    folder.run("--soup --grid box:4x4 --rule Odd.rule -g 1 --runs 2 -o odd.cells.csv");
    assert!(folder.read("odd.cells.csv").starts_with("x,y,state,p_dead,\"p_wet,_cold\",p_dry\n"));
}
