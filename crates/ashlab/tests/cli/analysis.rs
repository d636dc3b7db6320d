//! `identify`, `census`, `collide` and `patterns`.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::{ASHLAB, Folder};

#[test]
fn identify_has_the_keys_that_scripts_rely_on() {
    let folder = Folder::new();
    let ship = folder.json("identify copperhead");
    let keys = ["kind", "period", "dx", "dy", "apgcode", "name", "heat"].map(|key| ship[key].to_string());
    assert_eq!(keys.join(" "), r#""spaceship" 10 0 -1 "xq10_o5995ozes88sezw33" "copperhead" 26.8"#);
    let ash = folder.json("identify r-pentomino");
    assert_eq!(json!([ash["lifespan"], ash["final_population"], ash["objects"]["xq4_153"]]), json!([1103, 116, 6]));
    assert_eq!(folder.json("identify gosper-gun")["emits"], json!({ "xq4_153": 1 }));
    let unknown = folder.json("identify acorn --budget 1000");
    assert_eq!(json!([unknown["kind"], unknown["looked"], unknown["lifespan"]]), json!(["unknown", 1000, null]));
}

#[test]
fn identify_draws_cycles_and_curves() {
    let folder = Folder::new();
    folder.stdout("identify pulsar -o a.svg -o a.png -o a.gif -o a.csv");
    folder.stdout("identify diehard -o b.svg -o b.png -o b.gif");
    assert_eq!(folder.names().len(), 7);
    let curve = folder.read("b.svg");
    assert!(
        roxmltree::Document::parse(&curve)
            .unwrap()
            .descendants()
            .any(|node| node.text().is_some_and(|text| text.contains("dies at generation 130")))
    );
    assert!(folder.read("a.csv").contains("pulsar,oscillator,pulsar,xp3_"));
}

#[test]
fn folders_are_identified_and_searched() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("mine/deeper")).unwrap();
    folder.write("mine/=ship.rle", "#N My ship\n#C Found on a Tuesday.\nx = 3, y = 3\nbo$2bo$3o!");
    folder.write("mine/deeper/light.cells", "OOO\n");
    folder.write("mine/notes.txt", "not a pattern");
    let rows = folder.json("identify mine")["patterns"].clone();
    assert_eq!(json!([rows[0]["name"], rows[1]["name"], rows[2]]), json!(["glider", "blinker", null]));
    for (query, file) in
        [("tuesday", "=ship.rle"), ("--period 2", "light.cells"), ("--speed diagonal --size 5..", "=ship.rle")]
    {
        let found = folder.json(&format!("patterns --in mine {query}"))["patterns"].clone();
        assert!(found[0]["name"].as_str().unwrap().ends_with(file) && found[1].is_null(), "{query}");
    }
    folder.write("mine/broken.rle", "x = 3, y = 3\nbo$2?o!");
    let output = folder.ashlab("identify mine -o table.csv", b"");
    assert_eq!((output.status.code(), folder.read("table.csv").lines().count()), (Some(1), 4));
    assert!(folder.read("table.csv").contains("broken.rle,error,"));
}

#[test]
fn a_run_on_the_plane_stops_at_the_lifespan() {
    let folder = Folder::new();
    let ended = |options: &str| {
        let found = folder.run(&format!("{options} --until settled"));
        json!([found["settled"], found["generation"], found["population"], found["period"]])
    };
    assert_eq!(ended("r-pentomino -o curve.csv"), json!([true, 1103, 116, 4]));
    assert_eq!(folder.read("curve.csv").lines().count(), 1105);
    assert_eq!(ended("r-pentomino -g 1103"), json!([true, 1103, 116, 4]));
    assert_eq!(ended("r-pentomino -g 1102"), json!([false, 1102, 118, null]));
    assert_eq!(ended("glider"), json!([true, 0, 5, 4]));
    assert_eq!(ended("diehard"), json!([true, 130, 0, 1]));
    assert_eq!(ended("gosper-gun"), json!([false, 1_000_000, 166_713, null]));
}

#[test]
fn a_killed_census_resumes_to_the_same_counts() {
    let folder = Folder::new();
    let mut command = Command::new(ASHLAB);
    command.args("census --soups 1e9 --soup 8x8 --seed 3 --checkpoint saved".split(' ')).current_dir(folder.path(""));
    let (mut child, deadline) =
        (command.stdout(Stdio::null()).spawn().unwrap(), Instant::now() + Duration::from_secs(60));
    while !folder.path("saved").exists() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    let done: u64 = folder.read("saved").lines().nth(3).unwrap().split(' ').nth(1).unwrap().parse().unwrap();
    let census = format!("census --soups {} --soup 8x8", done + 500);
    let [resumed, whole] = ["--checkpoint saved", "--seed 3"].map(|option| folder.json(&format!("{census} {option}")));
    assert!(["soups", "objects", "longest", "rarest", "seed"].iter().all(|key| resumed[key] == whole[key]));
}

#[test]
fn a_stored_census_resumes_and_a_damaged_one_is_refused() {
    let (folder, stored) = (Folder::new(), include_str!("../fixtures/counts-v1.census"));
    folder.write("saved", stored);
    assert_eq!(
        folder.json("census --soups 60 --checkpoint saved")["objects"],
        folder.json("census --soups 60 --seed 1")["objects"]
    );
    for (content, cause) in [
        (&stored[..200], "damaged"),
        (&stored.replace("census 1", "census 9"), "version 9"),
        ("x = 1, y = 1\no!", "not the checkpoint"),
    ] {
        folder.write("saved", content);
        assert!(folder.failure("census --checkpoint saved").contains(cause) && folder.read("saved") == content);
    }
}

#[test]
fn pages_show_all_that_was_found() {
    let folder = Folder::new();
    let found = folder.json("collide glider glider --makes beehive -o gallery.html -o table.csv")["collisions"].clone();
    let found = found.as_array().unwrap();
    assert!(found.len() > 5 && found.iter().all(|collision| collision["objects"]["xs6_696"].is_u64()));
    assert_eq!(
        [folder.read("gallery.html").matches("<figure>").count(), folder.read("table.csv").lines().count() - 1],
        [found.len(); 2]
    );
    let kinds = folder.json("census --soups 50 -o census.html -o census.csv")["objects"].as_object().unwrap().len();
    assert!(
        folder.read("census.html").matches("<svg").count() > kinds
            && folder.read("census.csv").lines().count() == kinds + 1
    );
}

#[test]
fn bad_requests_say_why() {
    let cases = [
        ("identify nothing-like-this", "no file or built-in pattern"),
        ("identify glider --budget 0", "budget must be"),
        ("identify glider -o a.bmp", "format"),
        ("identify glider block -o a.png", "several patterns"),
        ("identify glider --update alpha:0.5", "all cells update at once"),
        ("identify .", "no pattern file"),
        ("census --rule B2/S", "explosive"),
        ("census --soups 0", "at least one"),
        ("census --soup 1000", "--soups 1000"),
        ("census --symmetry C3", "the choices are"),
        ("census --symmetry C4_1 --soup 8x9", "square"),
        ("census --density 2", "between 0 and 1"),
        ("census --rule Life:T9,9", "on the plane"),
        ("census --rule resources", "no model"),
        ("census -o nowhere/a.html", "cannot write"),
        ("collide block blinker", "neither"),
        ("collide glider acorn", "only the first pattern"),
        ("collide glider glider --makes gosper-gun", "must settle"),
        ("patterns --kind animal", "the kinds are"),
        ("patterns --period 9..3", "ends before"),
        ("patterns --in nowhere", "not a folder"),
    ];
    let folder = Folder::new();
    for (line, cause) in cases {
        let message = folder.failure(line);
        assert!(message.contains(cause), "{line}: {message}");
    }
}
