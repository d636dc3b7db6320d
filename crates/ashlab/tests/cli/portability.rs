//! What differs between systems: paths, locks, and the commands of outside players. `scripts/check-windows` runs these
//! under Wine too.

use std::fs;
use std::path::MAIN_SEPARATOR_STR;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{ASHLAB, Folder};

fn json_of(folder: &Folder, words: &[&str]) -> Value {
    let mut command = assert_cmd::Command::new(ASHLAB);
    serde_json::from_slice(
        &command.current_dir(folder.path("")).args(words).arg("--json").assert().success().get_output().stdout,
    )
    .unwrap()
}

#[test]
fn absolute_paths_may_hold_spaces_accents_and_choices() {
    let folder = Folder::new();
    fs::create_dir(folder.path("José's données")).unwrap();
    let path = |name: &str| folder.path("José's données").join(name).to_str().unwrap().to_owned();
    fs::write(path("edges.csv"), "from,to\r\na,b\r\nb,c\r\n").unwrap();
    fs::write(path("rain.csv"), "dry,wet\r\n1,2\r\n3,4\r\n").unwrap();
    let model =
        "version = 1\nstates = ['a', 'b']\ngrid = 'box:4x4'\nstart = []\nrules = ['a -> b']\n[inputs]\nrain = 0";
    fs::write(path("model.toml"), model).unwrap();

    json_of(&folder, &["run", "glider", "-g", "4", "-o", &path("glider.rle")]);
    assert_eq!(json_of(&folder, &["run", &path("glider.rle"), "-g", "4", "-o", &path("glider.rle")])["generation"], 8);
    let (graph, rain) = (format!("graph:{}", path("edges.csv")), format!("rain={}:wet", path("rain.csv")));
    let report =
        json_of(&folder, &["run", "--rule", &path("model.toml"), "--grid", &graph, "--input", &rain, "-g", "1"]);
    assert_eq!(report["population"], 3);
}

#[test]
fn no_spelling_of_an_input_is_written_over() {
    let folder = Folder::new();
    folder.write("edges.csv", "a,b\nb,c\n");
    let other_case = cfg!(windows).then(|| "EDGES.CSV".into());
    for output in [[".", "edges.csv"].join(MAIN_SEPARATOR_STR), "./edges.csv".into()].into_iter().chain(other_case) {
        assert!(folder.error(&format!("--rule sis --grid graph:edges.csv -g 1 -o {output}")).contains("also reads"));
        assert_eq!(folder.read("edges.csv"), "a,b\nb,c\n");
    }
}

#[test]
fn a_lock_keeps_a_second_command_out_until_the_first_is_killed() {
    let (folder, start) = (Folder::new(), "--soup --grid torus:99x99 --rule B34/S34 --seed 1 --checkpoint kept");
    let mut command = Command::new(ASHLAB);
    command.args(format!("run {start} -g 1e15 --checkpoint-every 0.05").split(' ')).current_dir(folder.path(""));
    let mut first = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while !folder.path("kept").exists() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(5));
    }
    let second = folder.ashlab(&format!("run {start} -g 0"), b"");
    first.kill().and_then(|()| first.wait()).unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("another command is writing"), "{second:?}");
    assert!(folder.error(&format!("{start} -g 0")).contains("beyond the end"));
    assert_eq!(folder.names(), ["kept"]);
}

#[test]
fn an_outside_player_is_named_by_a_path_as_this_system_writes_it() {
    let folder = Folder::new();
    fs::create_dir(folder.path("my bots")).unwrap();
    let copy = folder.path("my bots").join(format!("bot{}", std::env::consts::EXE_SUFFIX));
    fs::hard_link(ASHLAB, &copy).or_else(|_| fs::copy(ASHLAB, &copy).map(drop)).unwrap();
    let quoted = format!("cmd:\"{}\" bot --level easy", copy.display());
    let bare = format!("cmd:{} bot --level easy", ASHLAB.replace(' ', "\" \""));
    let report = json_of(&folder, &["match", &quoted, &bare, "--games", "2", "--turns", "2", "--time-bank", "60000"]);
    assert_eq!(report["faults"], json!([0, 0]));
}
