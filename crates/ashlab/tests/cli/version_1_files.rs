//! Files from 0.1.0 resume if their results were right, and are never mixed with new results if they were not.

use crate::Folder;

macro_rules! stored {
    ($folder:expr, $name:literal) => {
        $folder.write($name, include_bytes!(concat!("../fixtures/", $name)))
    };
}

#[test]
fn a_checkpoint_resumes_without_a_parameter_that_had_no_effect() {
    let (folder, options) = (Folder::new(), "glider --rule sir --grid box:16x16 --seed 1 -g 6");
    stored!(folder, "idle-v1.checkpoint");
    let resumed = folder.ashlab(&format!("run {options} --checkpoint idle-v1.checkpoint -o resumed.rle"), b"");
    assert!(String::from_utf8_lossy(&resumed.stderr).contains("resuming from the checkpoint at generation 3"));
    folder.run(&format!("{options} -o whole.rle"));
    assert_eq!(folder.read("resumed.rle"), folder.read("whole.rle"));
}

#[test]
fn results_that_version_1_got_wrong_are_not_resumed() {
    let folder = Folder::new();
    stored!(folder, "triangles-v1.checkpoint");
    let message = folder
        .error("--soup --rule R1,C0,S2-3,B2,NL --grid torus:18x16 --seed 1 -g 6 --checkpoint triangles-v1.checkpoint");
    assert!(message.contains("upside down"), "{message}");
    stored!(folder, "hexagons-v1.census");
    let message = folder.failure("census --rule B2o/S2m34H --soups 9 --seed 1 --checkpoint hexagons-v1.census");
    assert!(message.contains("turns of squares"), "{message}");
    stored!(folder, "city-v1.csv");
    stored!(folder, "city-v1.csv.sweep");
    let sweep = folder.json("sweep --rule city --grid box:16x16 -g 2 --runs 2 --seed 1 -o city-v1.csv");
    assert_eq!([&sweep["runs"], &sweep["resumed"]], [2, 0]);
}

#[test]
fn a_comment_that_does_not_fit_its_file_is_only_a_comment() {
    let folder = Folder::new();
    for comment in ["Run with --update sweep.", "Run with --set noise=0.01.", "Rule: Conway's Game of Life"] {
        folder.write("blinker.cells", format!("!{comment}\nOOO\n"));
        let run = folder.run("blinker.cells -g 1");
        assert_eq!([&run["rule"], &run["update"]], ["B3/S23", "sync"], "{comment}");
    }
}

#[test]
fn a_saved_pattern_runs_its_model_as_that_is_now() {
    let (folder, model) =
        (Folder::new(), |rules: &str| format!("version = 1\nstates = ['a', 'b']\ngrid = 'box:4x4'\nrules = [{rules}]"));
    folder.write("mine.toml", model(""));
    folder.run("block --rule mine.toml -g 1 -o saved.rle");
    folder.write("mine.toml", model("'b -> a'"));
    assert_eq!(folder.run("saved.rle -g 1")["population"], 0);
}
