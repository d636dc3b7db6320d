//! The ladder, `expert` and its training, the coach, the puzzles, and the study of strategies.

use serde_json::{Value, json};

use crate::{ASHLAB, Folder};

const NETWORKS: &[u8] = include_bytes!("../fixtures/expert-v1.network");

fn number(report: &Value, key: &str) -> f64 {
    report[key].as_f64().unwrap()
}

#[test]
fn the_named_bots_keep_their_play() {
    for (game, options, last_line) in [
        ("duel", "--white hard:5000 --black medium", "end white wins #08312183"),
        ("duel", "--white easy --black hard:2000 --start placed", "end black wins #d6680a3c"),
        ("coexist", "--white hard:5000 --black medium", "end both score 3023 #00f7d6e0"),
        ("golad", "--white hard:5000 --black medium", "end white wins #baf4eb60"),
    ] {
        let folder = Folder::new();
        folder.stdout(&format!("play --game {game} {options} --seed 1 -o one.game"));
        assert_eq!(folder.read("one.game").lines().last(), Some(last_line));
    }
}

#[test]
fn the_lower_steps_of_the_ladder_hold() {
    let folder = Folder::new();
    for level in 2..=9 {
        let report = folder.json(&format!("match level:{level} level:{} --games 400 --seed 1", level - 1));
        assert!((0.65..=0.85).contains(&number(&report, "score")), "{report}");
    }
    assert!((0.4..0.65).contains(&number(&folder.json("match level:1 random --games 400 --seed 1"), "score")));
    assert!(folder.failure("match level:20 easy").contains("from 1 to 19"));
    assert!(folder.failure("match level easy").contains("level:3"));
}

#[test]
fn expert_is_stronger_than_hard() {
    let folder = Folder::new();
    let report = folder.json("match expert hard --nodes 3000 --games 20 --seed 1");
    assert!(number(&report, "score") >= 0.7 && report["players"] == json!(["expert:3000", "hard:3000"]), "{report}");
    let shared = |bot| folder.json(&format!("match {bot} {bot} --game coexist --nodes 5000 --games 6 --seed 1"));
    assert!(number(&shared("expert"), "mean_shared_score") > number(&shared("hard"), "mean_shared_score"));
}

#[test]
fn training_repeats_on_any_threads_and_its_file_plays() {
    let folder = Folder::new();
    let files = [1, 2].map(|threads| {
        folder.json(&format!("train --games 200 --seed 1 --threads {threads} -o {threads}.network"));
        std::fs::read(folder.path(&format!("{threads}.network"))).unwrap()
    });
    assert!(files[0] == files[1] && files[0] != NETWORKS);
    let report = folder.json("match expert@1.network easy --nodes 1000 --games 10 --seed 1");
    assert!(number(&report, "score") > 0.8 && report["players"][0] == "expert:1000@1.network", "{report}");
    let stored = "match expert@1.network easy --nodes 1000 --games 2 --seed 1 -o games";
    folder.json(stored);
    folder.write("1.network", NETWORKS);
    assert!(folder.failure(stored).contains("first"));
    assert!(folder.failure("train --games 5 -o few.network").contains("from 200"));
    assert!(folder.failure("match hard@1.network easy").contains("only expert"));
    folder.write("cut.network", &files[0][..5000]);
    assert!(folder.failure("match expert@cut.network easy").contains("cut short"));
}

#[test]
fn a_network_file_of_version_1_plays() {
    let folder = Folder::new();
    folder.write("old.network", NETWORKS);
    assert_eq!(folder.json("match expert@old.network medium --nodes 1000 --games 6 --seed 1")["wins"], json!([6, 0]));
}

#[test]
fn the_coach_counts_what_a_replay_shows() {
    let folder = Folder::new();
    folder.json("play --white level:3 --black level:3 --turns 3 --seed 2 -o my.game");
    let populations = &folder.json("replay my.game")["populations"];
    // The last move is followed by one generation, which a run of the board before it gives for a pass.
    let coach = &folder.json("replay my.game --coach 7")["coach"];
    folder.json("replay my.game --move 6 -o before.rle");
    let passed = &folder.run("before.rle -g 1 --seed 2")["states"];
    for (side, name) in ["white", "black"].into_iter().enumerate() {
        let change = populations[7][side].as_i64().unwrap() - passed[name].as_i64().unwrap();
        assert_eq!(coach["effect"]["tokens"][name], change, "{coach}");
    }
    assert!(coach["reply"].is_null() && coach["text"].as_str().unwrap().contains("It ends the game"));
    let text = folder.stdout("replay my.game --coach 2");
    assert!(
        ["Move 2, black's place", "The risk: white can then", "Better: "].iter().all(|part| text.contains(part)),
        "{text}"
    );
    assert!(folder.failure("replay my.game --coach 8").contains("this game has 7 moves"));
}

#[test]
fn puzzles_are_listed_and_answers_judged() {
    let folder = Folder::new();
    let listed = folder.json("puzzle --list")["puzzles"].as_array().unwrap().len();
    assert!(listed >= 60 && folder.stdout("puzzle --list").contains("Turn a glider"));
    let solved = folder.json("puzzle 10 --solution");
    let moves = [0, 2].map(|step| solved["attempt"]["moves"][step].as_str().unwrap());
    let judge = |answers: &[&str]| {
        let mut command = assert_cmd::Command::new(ASHLAB);
        let output =
            command.args(["puzzle", "10"]).args(answers.iter().map(|answer| format!("--answer={answer}"))).output();
        output.map(|output| String::from_utf8([output.stdout, output.stderr].concat()).unwrap()).unwrap()
    };
    assert!(judge(&moves[..1]).ends_with("Your move.\n"));
    assert!(judge(&moves).contains("after black's") && judge(&moves).ends_with("Solved!\n"));
    assert!(judge(&["place 20,0"]).contains("not on the board"));
    assert_eq!(folder.json("puzzle 10 --answer pass")["attempt"]["progress"], "failed");
    assert!(folder.failure("puzzle 0").contains(&format!("from 1 to {listed}")));
}

#[test]
fn the_study_of_strategies_has_the_payoffs_of_match() {
    let folder = Folder::new();
    folder.json("reproduce strategies --quick --seed 1 -o study");
    let page = folder.read("study/report.html");
    let command = page.split_once("ashlab match attack defend --game coexist").unwrap().1.split('<').next().unwrap();
    let shared = number(&folder.json(&format!("match attack defend --game coexist {command}")), "mean_shared_score");
    assert!(folder.read("study/coexist.csv").contains(&format!("attack,defend,{shared},")));
    assert_eq!(folder.read("study/shapes.csv").lines().count(), 15);
}

#[test]
fn retaliate_cooperates_until_it_is_attacked() {
    let folder = Folder::new();
    let moves = |white: &str, black: &str| {
        folder.json(&format!("play --game coexist --white {white} --black {black} --turns 3 --seed 1"))["board"].clone()
    };
    assert_eq!(moves("pass", "retaliate"), moves("pass", "cooperate"));
    assert_eq!(moves("attack", "retaliate"), moves("attack", "attack"));
    assert!(folder.failure("bot --level mirror").contains("a referee does not send"));
}

#[test]
fn a_strategy_keeps_to_its_aim_in_the_last_move() {
    let folder = Folder::new();
    let white_after = |black| {
        folder.json(&format!("play --game coexist --white pass --black {black} --turns 1 --seed 3"))["states"]["white"]
            .as_u64()
    };
    assert!(white_after("attack") < white_after("cooperate"));
}
