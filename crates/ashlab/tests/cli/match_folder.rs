//! Resuming a match from its folder, and the confidence intervals of its score.

use std::fs;

use serde_json::Value;

use crate::Folder;
use crate::experiments::is_near;

const MATCH: &str = "match medium easy --quick";

fn results(report: &Value) -> [&Value; 6] {
    ["seed", "wins", "draws", "score_limits", "mean_turns", "positions"].map(|key| &report[key])
}

#[test]
fn a_match_resumes_to_the_result_of_an_unbroken_one() {
    let folder = Folder::new();
    folder.json(&format!("{MATCH} --games 4 --seed 5 -o broken"));
    fs::remove_file(folder.path("broken/0002.game")).unwrap();
    folder.write("broken/match.log", folder.read("broken/match.log") + "played 5 1 0 1");
    let resumed = folder.json(&format!("{MATCH} --games 6 -o broken"));
    let whole = folder.json(&format!("{MATCH} --games 6 --seed 5 -o whole"));
    assert!(resumed["resumed"] == 3 && results(&resumed) == results(&whole), "{resumed} {whole}");
    let record = |name: &str, game: u32| folder.read(&format!("{name}/000{game}.game"));
    assert!((1..=6).all(|game| record("broken", game) == record("whole", game)));
    for other in ["--seed 6", "--turns 3", "--tokens 30", "--move-time 7"] {
        assert!(folder.failure(&format!("{MATCH} {other} -o broken")).contains("another match"), "{other}");
    }
    fs::copy(folder.path("whole/0003.game"), folder.path("broken/0001.game")).unwrap();
    assert!(folder.failure(&format!("{MATCH} -o broken")).contains("not a finished game of this match"));
}

#[test]
fn a_stored_match_resumes() {
    let (folder, log) = (Folder::new(), include_str!("../fixtures/match-folder-v1/match.log"));
    folder.write("0001.game", include_str!("../fixtures/match-folder-v1/0001.game"));
    let line = "match medium easy --grid box:8x6 --turns 3 --games 2";
    for (log, cause) in [
        (&*log.replace("match 1", "match 9"), "version 9"),
        ("notes\n", "not the log"),
        (&format!("{log}?\n"), "damaged"),
    ] {
        folder.write("match.log", log);
        assert!(folder.failure(&format!("{line} -o .")).contains(cause) && folder.read("match.log") == log, "{cause}");
    }
    folder.write("match.log", log);
    let resumed = folder.json(&format!("{line} -o ."));
    assert!(resumed["resumed"] == 1 && results(&resumed) == results(&folder.json(&format!("{line} --seed 1"))));
}

#[test]
fn a_match_checks_its_folder_before_it_starts_a_bot() {
    let folder = Folder::new();
    fs::create_dir_all(folder.path("games/match.log")).unwrap();
    assert!(folder.failure("match easy cmd:./absent -o games").contains("match.log"));
}

#[test]
fn repeats_of_a_game_do_not_narrow_the_interval() {
    let folder = Folder::new();
    folder.write("still.rle", "x = 12, y = 2, rule = p2life\n2A3.2A3.2B$2A3.2A3.2B!");
    // White wins each time, in the one game that there is. These are Wilson's limits for half a success in one trial.
    let report = folder.json("match pass pass --start still.rle --games 100");
    assert!(report["distinct_games"] == 1 && report["first_player_wins"] == 100, "{report}");
    assert!(is_near(&report["score_limits"][0], [0.054_621, 1e-6]));
    assert!(is_near(&report["score_limits"][1], [0.945_379, 1e-6]));
    // The two games of a start are the same between equals: 10 successes in 20 trials.
    let report = folder.json("match easy easy --quick --games 40 --seed 1");
    assert!(report["distinct_games"] == 20 && is_near(&report["score_limits"][0], [0.299_298, 1e-6]), "{report}");
}
