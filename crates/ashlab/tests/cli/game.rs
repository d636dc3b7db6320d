//! Matches between the built-in bots, and game records.

use serde_json::json;

use crate::Folder;

const STORED: &str = include_str!("../fixtures/duel-v1.game");

#[test]
fn each_level_beats_the_one_below() {
    let folder = Folder::new();
    for (game, pairs) in [
        ("duel", &["easy random", "medium easy", "hard medium", "medium pass", "medium blocks"][..]),
        ("golad", &["easy random", "medium easy", "hard medium"]),
    ] {
        for pair in pairs {
            let report = folder.json(&format!("match {pair} --game {game} --games 20 --nodes 5e4 --seed 1"));
            assert!(report["score"].as_f64() >= Some(0.75), "{report}");
            assert!(report["elo"].as_f64().is_none_or(|elo| elo > 0.0), "{report}");
        }
    }
    let shared = |pair| {
        folder.json(&format!("match {pair} --game coexist --games 4 --nodes 3e4 --seed 1"))["mean_shared_score"]
            .as_f64()
    };
    assert!(["random random", "easy easy", "medium medium", "hard hard"].map(shared).is_sorted());
}

#[test]
#[ignore = "slow"]
fn slow_the_default_duel_is_fair_and_seldom_drawn() {
    for level in ["random", "easy", "medium"] {
        let report = Folder::new().json(&format!("match {level} {level} --games 3000 --seed 1"));
        let [white, draws, turns] =
            ["first_player_wins", "draws", "mean_turns"].map(|key| report[key].as_f64().unwrap());
        assert!((0.45..0.55).contains(&(white / (3000.0 - draws))) && draws < 300.0 && turns > 15.0, "{report}");
    }
}

#[test]
fn a_match_swaps_colours_on_the_same_starts_and_repeats_on_any_threads() {
    let folder = Folder::new();
    let reports = [1, 2].map(|threads| {
        folder.json(&format!("match hard:5000 medium --games 5 --quick --seed 3 --threads {threads} -o {threads}"))
    });
    let [a, b] = [0, 1].map(|player| reports[0]["wins"][player].as_u64().unwrap());
    assert_eq!(a + b + reports[0]["draws"].as_u64().unwrap(), 5);
    assert!((1..=5).all(|game| folder.read(&format!("1/000{game}.game")) == folder.read(&format!("2/000{game}.game"))));
    let [first, second, third] = [1, 2, 3].map(|game| folder.json(&format!("replay 1/000{game}.game --move 0")));
    assert!(first["board"] == second["board"] && first["board"] != third["board"]);
    assert_eq!(first["players"], json!(["hard:5000", "medium"]));
    assert_eq!(second["players"], json!(["medium", "hard:5000"]));
}

#[test]
fn watching_is_a_run_of_p2life() {
    let folder = Folder::new();
    let watched = folder.json("play --game watch --grid torus:32x31 --turns 60 --seed 5 -o watched.game");
    folder.json("replay watched.game --move 0 -o start.rle");
    assert_eq!(folder.run("start.rle -g 60 --seed 5")["states"], watched["states"]);
    assert_eq!(folder.json("play --game watch --start start.rle --turns 60 --seed 5")["board"], watched["board"]);
}

#[test]
fn a_stored_record_opens_and_a_game_is_reviewed() {
    let folder = Folder::new();
    folder.write("stored.game", STORED);
    let report = folder.json("replay stored.game -o copy.game");
    assert_eq!(folder.read("copy.game"), STORED);
    assert_eq!([&report["winner"], &report["states"]["black"]], [&json!("black"), &json!(12)]);
    folder.json("play --white random --black medium --seed 1 -o uneven.game");
    let report = folder.json("replay uneven.game --review -o animation.gif");
    let review = report["review"].as_array().unwrap();
    let cost = |side: &str| -> f64 {
        review.iter().filter(|entry| entry["side"] == side).map(|entry| entry["loss"].as_f64().unwrap()).sum()
    };
    assert!(cost("white") > 2.0 * cost("black") && report["turned_at"].is_u64(), "{report}");
    let animation = gif::Decoder::new(std::fs::File::open(folder.path("animation.gif")).unwrap()).unwrap();
    assert!(animation.width() == 360 && animation.into_iter().count() > 2 * report["moves"].as_u64().unwrap() as usize);
}

#[test]
fn a_damaged_record_gets_an_error_at_the_move() {
    let (folder, lines) = (Folder::new(), STORED.lines().collect::<Vec<_>>());
    let third = lines.iter().position(|line| line.starts_with("3 white")).unwrap();
    let with = |line: &str| [&lines[..third], &[line], &lines[third + 1..]].concat().join("\n");
    let ending = lines[third].split_once(" = ").unwrap().1;
    for (text, cause) in [
        (with(&format!("3 white pass = {ending}")), "move 3 does not match"),
        (with(&format!("3 white place 31,0 = {ending}")), "move 3 is not legal"),
        (with(""), "move 3 should be"),
        (lines[..third].join("\n"), "cut short after move 2"),
        (lines[..third].join("\n") + "\n3 white pla", "move 3 is cut short"),
        (lines[..third].join("\n") + "\n" + lines[lines.len() - 1], "does not follow move 2"),
        (STORED.replace("seed ", "seed 1"), "were changed"),
        (STORED.replace("game 1", "game 3"), "later ashlab"),
        ("bo$2bo$3o!".into(), "not a game record"),
    ] {
        folder.write("bad.game", text);
        let message = folder.failure("replay bad.game");
        assert!(message.contains("bad.game, line") && message.contains(cause), "{cause}: {message}");
    }
    folder.write("cut.game", with("# my note\n3 white pla"));
    folder.json("replay cut.game --move 2 -o kept.game");
    assert_eq!(folder.json("play kept.game --white easy")["finished"], true);
    assert!(folder.read("kept.game").contains("\n# my note\n3 white "));
}

#[test]
fn bad_settings_are_rejected() {
    let folder = Folder::new();
    folder.write("life.rle", "bo$2bo$3o!");
    folder.write("wide.rle", "x = 40, y = 1, rule = p2life\nA38.B!");
    folder.write("old.game", STORED);
    for (line, cause) in [
        ("match easy hardest", "random, easy, medium, hard"),
        ("match easy easy --grid 33x8", "from 4 to 32"),
        ("match easy easy --grid plane", "box:WxH"),
        ("match easy easy --game golad --budget 2", "no budget"),
        ("match easy easy --tokens 500", "1 to 144"),
        ("match easy easy --games 0", "at least one"),
        ("match easy easy --start life.rle", "two colours"),
        ("match easy easy --start wide.rle", "does not fit"),
        ("match easy cmd:./absent", "cannot start the bot"),
        ("play", "needs a terminal"),
        ("play hard", "--black hard"),
        ("play --white easy -o old.game", "exists already"),
        ("replay old.game --move 2 -o old.game", "exists already"),
        ("match easy easy -o .", "has games in it"),
        ("run old.game", "ashlab replay"),
    ] {
        assert!(folder.failure(line).contains(cause), "{line}");
    }
}

#[test]
fn tuning_moves_the_weights_and_repeats() {
    let tuned = [1, 2].map(|threads| {
        Folder::new().json(&format!("tune --games 60 --nodes 1000 --turns 6 --seed 1 --threads {threads}"))
    });
    let leads: Vec<_> = tuned[0]["leads"].as_array().unwrap().iter().map(|lead| lead.as_f64().unwrap()).collect();
    assert_eq!(tuned[0], tuned[1]);
    assert!((leads.iter().sum::<f64>() - 1.0).abs() < 1e-5 && leads.iter().any(|&lead| lead != leads[0]));
}
