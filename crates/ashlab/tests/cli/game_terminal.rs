//! Games in a real terminal.

use crate::Folder;
use crate::terminal::Terminal;

fn click(x: usize, y: usize) -> String {
    format!("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m", 4 + 2 * x, 4 + y)
}

/// The rows of the left board.
fn board(screen: &str) -> Vec<String> {
    screen.lines().skip(3).take(16).map(|line| line.chars().skip(3).step_by(2).take(18).collect()).collect()
}

fn take_hints(terminal: &mut Terminal, turns: std::ops::RangeInclusive<u32>) {
    for turn in turns {
        terminal.wait_until(|screen| screen.contains(&format!("turn {turn} of")) && screen.contains("white to move:"));
        terminal.press("h");
        terminal.wait_for("Hint: ");
        terminal.press("\r");
    }
}

#[test]
fn a_whole_game_is_played_saved_resumed_and_replayed() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "play --black easy --turns 5 --seed 1");
    take_hints(&mut terminal, 1..=2);
    let left = terminal.wait_until(|screen| {
        screen.contains("turn 3 of") && screen.contains("white to move") && screen.contains("q: quit")
    });
    terminal.press("q");
    terminal.wait_for("not saved");
    terminal.press("sq");
    assert_eq!(terminal.finish(), 0);
    assert_eq!(folder.json("replay ashlab-1.game")["moves"], 4);

    let mut terminal = Terminal::start(&folder, "play ashlab-1.game");
    assert_eq!(board(&terminal.wait_for("q: quit")), board(&left));
    take_hints(&mut terminal, 3..=5);
    terminal.wait_for("for the last time");
    terminal.press("\r");
    terminal.wait_for("Enter again passes");
    terminal.press("\r");
    let end = terminal.wait_for("Game over");
    terminal.press("[[");
    terminal.wait_for("Before move 10 of 11");
    terminal.press("q");
    assert_eq!(terminal.finish(), 0);

    let mut terminal = Terminal::start(&folder, "play ashlab-1.game");
    terminal.wait_for("Game over");
    terminal.press("u");
    terminal.wait_for("not changed");
    terminal.press("q");
    assert_eq!(terminal.finish(), 0);

    let replayed = folder.json("replay ashlab-1.game -o game.gif");
    let rows = board(&end).into_iter().map(|row| row.replace('·', ".").replace('●', "O").replace('■', "X"));
    assert_eq!(replayed["board"], rows.collect::<serde_json::Value>());
    assert!(end.contains(&format!("{} wins", replayed["winner"].as_str().unwrap())));
    assert!(folder.path("game.gif").exists());
}

#[test]
fn two_people_click_preview_and_undo() {
    let folder = Folder::new();
    folder.write("tie.rle", "#CXRLE Pos=-9,-8\nx = 3, y = 3, rule = p2life:P18,16\n2A2$3B!");
    let mut terminal = Terminal::start(&folder, "play --black human --start tie.rle -o two.game");
    terminal.wait_for("0 of 1 cells");
    terminal.press(&click(0, 2));
    terminal.wait_for("you may remove only your own");
    terminal.press(&click(2, 0));
    let screen = terminal.wait_for("1 of 1 cells");
    assert!(board(&screen)[0].starts_with("●●○·") && screen.lines().nth(4).unwrap().contains('?'), "{screen}");
    terminal.press("\x1b[C ");
    terminal.wait_for("only 1 cell");
    terminal.press("\r");
    terminal.wait_for("black to move");
    assert!(folder.read("two.game").contains("1 white place 2,0"));
    terminal.press("u");
    terminal.wait_for("white to move");
    terminal.press("?");
    terminal.wait_for("a coin decides");
    terminal.press("\x03");
    assert_eq!(terminal.finish(), 130);
    assert_eq!(folder.json("replay two.game")["moves"], 0);
}

#[test]
fn an_interrupted_game_is_kept() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "play --black human --game golad --grid 32x32");
    terminal.wait_for("larger than this window");
    terminal.press("\r\r");
    terminal.wait_for("black to move");
    terminal.press("\x03");
    assert_eq!(terminal.finish(), 130);
    assert_eq!(folder.json("replay ashlab-1.game")["moves"], 1);
}

#[test]
fn quitting_does_not_wait_for_a_bot() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "play --white hard --black human --move-time 600000 -o slow.game");
    terminal.wait_for("white is thinking");
    std::thread::sleep(std::time::Duration::from_millis(600));
    terminal.press("q");
    assert_eq!(terminal.finish(), 0);
    assert_eq!(folder.json("replay slow.game")["moves"], 0);
}

#[test]
fn a_human_can_resign() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "play -o lost.game");
    for keys in ["", "u"] {
        terminal.press(keys);
        terminal.wait_for("white to move");
        terminal.press("g");
        terminal.wait_for("g again");
        terminal.press("g");
        terminal.wait_for("white gave up");
    }
    terminal.press("q");
    assert_eq!(terminal.finish(), 0);
    assert_eq!(folder.json("replay lost.game")["winner"], "black");
}

#[test]
fn the_coach_judges_a_move_before_and_after_it_is_played() {
    let folder = Folder::new();
    let mut terminal = Terminal::start(&folder, "play --black level:1 --turns 2 --seed 1");
    terminal.wait_for("0 of 1 cells");
    terminal.press("c");
    terminal.wait_for("the coach will judge");
    terminal.press(&(click(11, 7) + "c"));
    terminal.wait_for("Green cells");
    terminal.wait_until(|screen| screen.contains("The risk:") && board(screen).concat().contains('!'));
    terminal.press("\r");
    terminal.wait_until(|screen| screen.contains("turn 2 of") && screen.contains("white to move:"));
    terminal.press("c");
    terminal.wait_until(|screen| screen.contains("Before move 1 of 2") && screen.contains("Green cells"));
    terminal.press("\x1b[F");
    terminal.wait_for("turn 2 of");
    terminal.press(&(click(15, 4) + &click(6, 2) + "\r"));
    terminal.wait_for("for the last time");
    terminal.press(&(click(12, 7) + "\r"));
    terminal.wait_for("white wins");
    terminal.press("qq");
    terminal.wait_for("ashlab play --black level:2 --turns 2");
    assert_eq!(terminal.finish(), 0);
}

#[test]
fn a_puzzle_is_failed_and_then_solved() {
    let folder = Folder::new();
    let answer = folder.json("puzzle 2 --solution")["answers"][0].as_str().unwrap().replace("place ", "");
    let (x, y) = answer.split_once(',').unwrap();
    let mut terminal = Terminal::start(&folder, "puzzle");
    terminal.wait_for("Three make a birth");
    terminal.press("\r");
    terminal.wait_for("No cell is chosen");
    terminal.press("h\r");
    terminal.wait_for("Solved!");
    terminal.press("n");
    terminal.wait_for("puzzle 2 of");
    terminal.press(&click(8, 0));
    terminal.press("\r");
    terminal.wait_for("Black still has");
    terminal.press("r");
    terminal.press(&click(x.parse().unwrap(), y.parse().unwrap()));
    terminal.press("\r");
    terminal.wait_for("Solved!");
    terminal.press("q");
    terminal.wait_until(|screen| screen.contains("solved      1") && screen.contains("ashlab puzzle 3"));
    assert_eq!(terminal.finish(), 0);
}
