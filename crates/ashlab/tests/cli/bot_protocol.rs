//! The line protocol, with ashlab as the referee and as the bot.

use serde_json::json;

use crate::{ASHLAB, Folder};

fn play(folder: &Folder, players: [&str; 2], options: &str) -> serde_json::Value {
    let mut command = assert_cmd::Command::new(ASHLAB);
    command.current_dir(folder.path("")).arg("match").args(players);
    command.args(options.split(' ')).args(["--json", "--seed", "1"]);
    serde_json::from_slice(&command.assert().success().get_output().stdout).unwrap()
}

#[test]
fn a_golad_bot_receives_exactly_the_original_protocol() {
    let folder = Folder::new();
    folder.write(
        "log.sh",
        r#"while read -r line; do echo "$line" >> received; case $line in action*) echo nonsense;; esac; done"#,
    );
    let report = play(&folder, ["medium", "cmd:sh log.sh"], "--game golad --games 1 --turns 2 -o games");
    assert_eq!([&report["draws"], &report["faults"]], [&json!(1), &json!([0, 2])]);
    let (received, record) = (folder.read("received"), folder.read("games/0001.game"));
    let first_move =
        record.lines().find_map(|line| line.strip_prefix("1 white ")).unwrap().split(" = ").next().unwrap();
    let position = folder.json("replay games/0001.game --move 1");
    let letters = position["board"].as_array().unwrap().iter().flat_map(|row| row.as_str().unwrap().chars());
    let field = letters.map(String::from).collect::<Vec<_>>().join(",").replace('O', "0").replace('X', "1");
    let expected = format!(
        "settings player_names player0,player1\nsettings your_bot player1\nsettings timebank 10000\n\
         settings time_per_move 100\nsettings your_botid 1\nsettings field_width 18\nsettings field_height 16\n\
         settings max_rounds 2\n\
         update game round 1\nupdate game field {field}\nupdate player0 living_cells {}\nupdate player0 move {}\n\
         update player1 living_cells {}\naction move 10000\nupdate game round 2\n",
        position["states"]["white"],
        first_move.replace(' ', "_"),
        position["states"]["black"]
    );
    assert!(received.starts_with(&expected) && record.contains("2 black void"), "{received}");
}

#[test]
fn ashlab_bot_plays_as_the_built_in_one_in_every_mode() {
    let folder = Folder::new();
    let external = format!("cmd:'{ASHLAB}' bot --level hard:5000");
    for terms in ["--game golad --turns 8", "--quick --handicap black:3 --budget 3", "--game coexist --grid torus:9x12"]
    {
        let ends = [external.as_str(), "hard:5000"].map(|player| {
            let folder = Folder::new();
            let report = play(&folder, [player, "medium"], &format!("{terms} --games 2 -o games"));
            assert_eq!(report["faults"], json!([0, 0]));
            [1, 2].map(|game| folder.json(&format!("replay games/000{game}.game"))["populations"].clone())
        });
        assert_eq!(ends[0], ends[1], "{terms}");
    }
    let report = play(&folder, [&external, "easy"], "--game golad --start placed --turns 3 --games 2");
    assert_eq!(report["faults"], json!([0, 0]));
}

#[test]
fn ashlab_bot_answers_each_action_and_nothing_else() {
    // Black has a block, and a blinker's death would leave white nothing.
    let mut field = ["."; 288];
    [0, 1, 18, 19].into_iter().for_each(|cell| field[cell] = "1");
    field[100..103].fill("0");
    let mut lines = format!("action move 500\r\nhello\n\nupdate game board {}\r\n", field.join(","));
    lines += "update game round 0\nsettings your_botid 1\naction move 200";
    let output = Folder::new().ashlab("bot --level hard:1e12", lines.as_bytes());
    let answers = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success());
    assert!(["10", "11", "12"].iter().any(|x| answers == format!("pass\nkill {x},5\n")), "{answers}");
}

#[test]
fn a_bad_bot_loses_its_moves_in_golad_and_forfeits_elsewhere() {
    let folder = Folder::new();
    for (script, fault) in [
        ("sleep 600 & echo $! >> pids; echo $$ >> pids; wait", "ran out of time"),
        ("exit 3", "ended without an answer"),
        ("yes what", "not a move"),
        ("yes | tr -d '\\n'", "not a move"),
        ("yes place 99,99", "not on the board"),
    ] {
        folder.write("bad.sh", script);
        _ = std::fs::remove_dir_all(folder.path("duel"));
        let bank = if fault.ends_with("time") { 500 } else { 60_000 };
        let report = play(&folder, ["cmd:sh bad.sh", "pass"], &format!("--games 2 --time-bank {bank} -o duel"));
        assert_eq!(report["wins"], json!([0, 2]), "{script}");
        assert!(folder.json("replay duel/0002.game")["forfeit"].as_str().unwrap().contains(fault), "{script}");
        let report = play(&folder, ["cmd:sh bad.sh", "pass"], "--games 1 --game golad --time-bank 300 --turns 20");
        assert_eq!([&report["draws"], &report["mean_turns"]], [&json!(1), &json!(20.0)], "{script}");
    }
    let is_running =
        |pid: &str| std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
    assert!(!folder.read("pids").lines().any(is_running));
}

#[test]
fn the_example_bot_plays_every_mode() {
    let example = concat!("cmd:python3 '", env!("CARGO_MANIFEST_DIR"), "/../../examples/bot.py'");
    for terms in ["--game duel", "--game golad", "--game coexist --grid torus:12x12 --start placed --tokens 5"] {
        let report = play(&Folder::new(), [example, "pass"], &format!("{terms} --games 2 --turns 4 --time-bank 60000"));
        assert_eq!(report["faults"], json!([0, 0]), "{terms}");
    }
}
