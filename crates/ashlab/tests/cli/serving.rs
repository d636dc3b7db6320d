//! What the server lets in and keeps out, all on loopback. The pages themselves are tested in `tests/browser`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::{ASHLAB, Folder};

const LAB: &str = "/lab/socket?bench=a&own=true";
const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

struct Server {
    process: Child,
    own: String,
    guests: String,
}

impl Server {
    fn new(folder: &Folder) -> Self {
        Self::with(folder, &[])
    }

    fn with(folder: &Folder, start: &[&str]) -> Self {
        let options = "serve --no-open --port 0 --matches . --share=127.0.0.1".split(' ');
        let mut command = Command::new(ASHLAB);
        let mut process = command
            .args(options)
            .args(start)
            .current_dir(folder.path(""))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let [own, guests] = [(); 2].map(|()| lines.next().unwrap().unwrap().split('/').nth(2).unwrap().to_owned());
        Self { process, own, guests }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn connect(address: &str) -> TcpStream {
    TcpStream::connect(address)
        .inspect(|stream| stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap())
        .unwrap()
}

/// The status line and the headers of the answer.
fn head(address: &str, path: &str, host: &str, headers: &str) -> String {
    let mut stream = connect(address);
    write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\n{headers}\r\n").unwrap();
    BufReader::new(stream.take(1 << 16)).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect()
}

fn status(address: &str, path: &str, headers: &str) -> String {
    head(address, path, address, headers)[9..12].into()
}

struct Client {
    socket: WebSocket<TcpStream>,
    /// All that it has been told.
    heard: String,
    seen: Value,
    frames: usize,
}

impl Client {
    fn new(address: &str, path: &str) -> Self {
        let socket = tungstenite::client(format!("ws://{address}{path}"), connect(address)).unwrap().0;
        Self { socket, heard: String::new(), seen: Value::Null, frames: 0 }
    }

    fn player(address: &str, digit: &str) -> Self {
        let mut client = Self::new(address, "/play/socket");
        client.ask(json!({ "hello": { "token": digit.repeat(32), "name": digit } })).unwrap();
        client
    }

    fn ask(&mut self, request: Value) -> Result<Value, String> {
        self.socket.send(Message::text(json!({ "id": 1, "do": request }).to_string())).unwrap();
        loop {
            let Message::Text(text) = self.socket.read().unwrap() else {
                self.frames += 1;
                continue;
            };
            self.heard += &text;
            match serde_json::from_str::<Value>(&text).unwrap() {
                reply if reply["id"] == 1 => {
                    return reply["error"].as_str().map_or(Ok(reply["ok"].clone()), |error| Err(error.into()));
                }
                news => self.seen = news["match"].clone(),
            }
        }
    }

    fn refused(&mut self, request: Value, cause: &str) {
        let error = self.ask(request).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

fn proposal() -> Value {
    json!({ "create": { "mode": "duel", "opponent": "friend", "side": "white", "settings": { "turns": "1" } } })
}

fn pass(number: usize) -> Value {
    json!({ "move": { "cells": [], "number": number } })
}

#[test]
fn a_guest_reaches_the_games_and_nothing_else() {
    let folder = Folder::new();
    let Server { own, guests, .. } = &Server::new(&folder);
    assert_eq!([status(own, LAB, UPGRADE), status(guests, "/play/socket", UPGRADE)], ["101"; 2]);
    assert_eq!(status(guests, LAB, UPGRADE), "404");
    for path in ["/lab/catalogue.json", "/index.html", "/main.js", "/explore/explore.js"] {
        assert_eq!([own, guests].map(|door| status(door, path, "")), ["200", "404"], "{path}");
    }
    for path in ["/play/../index.html", "/common/../main.js", "/../Cargo.toml"] {
        assert_eq!(status(guests, path, ""), "404", "{path}");
    }
    assert!(head(guests, "/", guests, "").contains("content-security-policy: default-src 'none'; script-src 'self';"));
}

#[test]
fn a_foreign_origin_or_host_is_refused() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    for door in [&server.own, &server.guests] {
        assert_eq!(status(door, "/play/socket", &format!("{UPGRADE}Origin: http://{door}\r\n")), "101");
        for origin in
            ["http://example.invalid", "null", "http://127.0.0.1:1", &format!("http://{door}.example.invalid")]
        {
            assert_eq!(status(door, "/play/socket", &format!("{UPGRADE}Origin: {origin}\r\n")), "403", "{origin}");
        }
        for host in ["example.invalid", "localhost.example.invalid", "127.0.0.1.example.invalid:80", ""] {
            assert!(head(door, "/", host, &format!("Origin: http://{host}\r\n")).contains("403"), "{host}");
        }
    }
}

#[test]
fn a_player_moves_only_for_their_own_seat_and_learns_the_seed_only_at_the_end() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let mut host = Client::player(&server.own, "a");
    let [mut guest, mut onlooker] = ["b", "c"].map(|digit| Client::player(&server.guests, digit));
    let id = host.ask(proposal()).unwrap();
    [&mut host, &mut guest, &mut onlooker]
        .into_iter()
        .for_each(|client| _ = client.ask(json!({ "join": id })).unwrap());
    assert_eq!([&guest.seen["own"], &onlooker.seen["own"]], [&json!([false, true]), &json!([false, false])]);

    guest.refused(pass(0), "not your move");
    guest.refused(json!("hint"), "not your move");
    onlooker.refused(pass(0), "no seat");
    host.refused(json!({ "move": { "cells": [[0, 0], [1, 0], [99, 0]], "number": 0 } }), "only 1 cell");
    host.ask(pass(0)).unwrap();
    host.refused(pass(1), "not your move");
    host.refused(json!("undo"), "no other player");
    guest.refused(pass(0), "has changed");
    guest.refused(json!({ "export": "game" }), "until the game is over");
    guest.refused(json!("review"), "until the game is over");
    guest.refused(json!({ "join": "../secret" }), "no such match");
    guest.refused(json!({ "create": { "mode": "duel", "opponent": "cmd:true", "side": "black" } }), "the opponent is");
    guest.ask(pass(1)).unwrap();
    let before_the_end = guest.heard.clone();

    host.ask(pass(2)).unwrap();
    let seed = host.seen["seed"].as_str().unwrap();
    assert!(folder.read(&format!("{}.json", id.as_str().unwrap())).contains(&format!("seed {seed}")));
    assert!(!before_the_end.contains(seed) && !before_the_end.contains(&"a".repeat(32)));
}

#[test]
fn a_player_can_give_up_out_of_turn_and_an_onlooker_cannot() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let [mut host, mut guest, mut onlooker] = ["a", "b", "c"].map(|digit| Client::player(&server.own, digit));
    let join = json!({ "join": host.ask(proposal()).unwrap() });
    [&mut host, &mut guest, &mut onlooker].into_iter().for_each(|client| _ = client.ask(join.clone()).unwrap());
    onlooker.refused(json!("resign"), "no seat");
    guest.ask(json!("resign")).unwrap();
    host.refused(json!("resign"), "over");
    let restarted = Server::new(&folder);
    let mut host = Client::player(&restarted.own, "a");
    host.ask(join).unwrap();
    assert_eq!([&host.seen["outcome"], &host.seen["forfeit"]], ["white wins", "black gave up"]);
}

/// Replaces one value somewhere in a request.
fn mutate(value: &mut Value, draw: &mut impl FnMut(usize) -> usize) {
    let odd = json!([
        0,
        -1,
        255,
        4294967295u32,
        i64::MAX,
        i64::MIN,
        1e308,
        -1e308,
        0.5,
        null,
        true,
        [],
        {},
        "",
        "-1",
        "1e99",
        "2^9999",
        "é\u{0}",
        "p2life",
        "B0/S8",
        "sir",
        "4555",
        "torus:1x1",
        "box:3x3x3",
        "graph:random:9,2"
    ]);
    let parts: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(entries) => entries.values_mut().collect(),
        _ => Vec::new(),
    };
    match (parts.len(), draw(12)) {
        (0, _) | (_, 0) => *value = odd[draw(odd.as_array().unwrap().len())].clone(),
        (count, _) => mutate(parts.into_iter().nth(draw(count)).unwrap(), draw),
    }
}

#[test]
fn every_mutated_message_gets_an_answer() {
    let (area, laws) = (json!([0, 0, 9, 9]), json!({ "rule": "Life", "set": [], "update": "sync" }));
    let lab = json!([
        { "open": { "name": "glider", "grid": "plane", "laws": laws, "seed": "1", "generation": "2" } },
        { "open": { "soup": { "size": "9x9", "density": 0.5 }, "grid": "torus:9x9", "laws": laws } },
        { "change": { "laws": laws, "grid": "box:32x32", "continues": false } }, { "twin": laws },
        { "view": { "centre": [0, 0], "zoom": 0, "samples": [9, 9], "show": "states", "slice": 0 } },
        { "advance": "2" }, { "back": "1" }, { "goTo": "3" }, { "run": { "stride": "1", "pause": 0 } }, "stop", "undo", "redo", "rewind",
        { "edit": { "stroke": { "cells": [[1, 1]], "state": 1, "continues": false } } }, { "edit": { "crop": area } },
        { "edit": { "clear": area } }, { "edit": { "fill": { "area": area, "density": 0.5 } } }, { "edit": { "place": [2, 2] } },
        { "edit": { "turn": { "area": area, "turn": "clockwise" } } }, { "edit": { "move": { "area": area, "by": [1, 1] } } },
        { "hold": { "text": "3o!" } }, { "turnHeld": "clockwise" }, { "task": { "explain": { "cell": [0, 0], "track": 0 } } },
        { "task": { "copy": area } }, { "task": { "export": { "area": area, "extension": "png" } } }, { "task": "share" },
    ]);
    let game = json!([
        proposal(), pass(0), pass(1), { "move": { "cells": [[1, 1]], "number": 0 } }, { "preview": [[0, 0], [1, 1]] },
        { "create": { "mode": "golad", "opponent": "screen", "side": "black", "start": "placed", "settings": { "grid": "box:4x4" } } },
        { "load": "ashlab game 1" }, { "export": "game" }, { "hello": { "token": "a".repeat(32), "name": "a" } }, "undo", "resign", "rematch", "code",
    ]);
    let rounds = std::env::var("MUTATIONS").map_or(600, |count| count.parse().unwrap());
    let (folder, mut state) = (Folder::new(), 1u64);
    let mut draw = |count: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 33) as usize % count
    };
    let server = Server::new(&folder);
    let mut clients = [Client::new(&server.own, LAB), Client::player(&server.own, "a")];
    for round in 0..rounds {
        // A game takes only 40 messages a second.
        let (client, requests) = if round % 8 == 0 { (&mut clients[1], &game) } else { (&mut clients[0], &lab) };
        let mut request = requests[draw(requests.as_array().unwrap().len())].clone();
        (0..draw(3)).for_each(|_| mutate(&mut request, &mut draw));
        println!("{request}");
        match client.ask(request.clone()) {
            Ok(id) if request.get("create").is_some() => drop(client.ask(json!({ "join": id })).unwrap()),
            Ok(_) => {}
            Err(error) => assert!(!error.is_empty() && !error.contains("panic"), "{request}: {error}"),
        }
    }
    clients[0].ask(json!({ "open": { "name": "glider" } })).unwrap();
}

#[test]
fn a_match_of_version_1_goes_on() {
    let (folder, id) = (Folder::new(), "1".repeat(32));
    folder.write(&format!("{id}.json"), include_str!("../fixtures/match-v1.json"));
    folder.write(
        &format!("{}.json", "2".repeat(32)),
        include_str!("../fixtures/match-v1.json").replace("seed ", "seed 1"),
    );
    let server = Server::new(&folder);
    let mut guest = Client::player(&server.guests, "b");
    guest.refused(json!({ "join": "2".repeat(32) }), "damaged");
    guest.ask(json!({ "join": id })).unwrap();
    assert_eq!((&guest.seen["names"], guest.seen["stages"].as_array().unwrap().len()), (&json!(["a", "b"]), 2));
    guest.ask(pass(1)).unwrap();
}

#[test]
fn a_guest_is_limited() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let mut guests: Vec<_> = (0..16).map(|_| Client::player(&server.guests, "b")).collect();
    assert_eq!(status(&server.guests, "/play/socket", UPGRADE), "429");
    let refusal = (0..100).find_map(|number| guests[number % 16].ask(proposal()).err());
    assert!(refusal.unwrap().contains("too many new matches"));
    assert!(Client::player(&server.own, "a").ask(proposal()).is_ok());
    let socket = &mut guests[0].socket;
    assert!(socket.send(Message::text(" ".repeat(200_000))).and_then(|()| socket.read()).is_err());
}

#[test]
fn idle_connections_of_a_guest_are_limited() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let _idle: Vec<_> = (0..32).map(|_| connect(&server.guests)).collect();
    assert_eq!(connect(&server.guests).read(&mut [0]).unwrap(), 0);
    assert!(status(&server.own, "/", "").contains("200"));
}

#[test]
fn a_page_reads_no_file_and_gets_only_the_frames_that_it_takes() {
    let folder = Folder::new();
    folder.write("secret.toml", "version = 1\nstates = ['a', 'b']\nrules = []");
    folder.write("secret.txt", "a b\n");
    folder.write("glider", "x = 1, y = 1\no!");
    let server = Server::new(&folder);
    let mut page = Client::new(&server.own, LAB);
    for recipe in [
        json!({ "laws": { "rule": "secret.toml" } }),
        json!({ "laws": { "rule": folder.path("secret.toml") } }),
        json!({ "text": "x = 1, y = 1, rule = secret\no!" }),
        json!({ "grid": "graph:secret.txt" }),
        json!({ "laws": { "rule": "m.toml", "text": "version = 1\nstates = ['a', 'b']\nrules = []\ngrid = 'graph:secret.txt'" } }),
        json!({ "name": "secret.txt" }),
        json!({ "soup": { "size": "1000000x1000000", "density": 0.5 } }),
    ] {
        assert!(page.ask(json!({ "open": recipe })).is_err(), "{recipe}");
    }
    page.refused(json!({ "task": { "export": { "extension": "rle/../../x" } } }), "no such format");
    page.refused(json!({ "advance": 7 }), "malformed");
    page.ask(json!({ "open": { "name": "glider" } })).unwrap();
    page.ask(json!({ "view": { "samples": [99, 99] } })).unwrap();
    page.ask(json!({ "run": { "stride": "4", "pause": 0 } })).unwrap();
    for _ in 0..50 {
        assert!(page.ask(json!({ "task": { "copy": null } })).unwrap().as_str().unwrap().contains("x = 3, y = 3"));
    }
    assert!((1..=2).contains(&page.frames));
}

#[test]
fn a_bad_start_is_refused_before_listening() {
    let folder = Folder::new();
    assert!(folder.failure("serve no-such-pattern --no-open").contains("no file or built-in pattern"));
    assert!(folder.failure("serve --port 70000 --no-open").contains("--port"));
    let server = Server::new(&folder);
    let port = server.own.rsplit(':').next().unwrap();
    assert!(folder.failure(&format!("serve --port {port} --no-open --matches .")).contains("cannot listen"));
}

#[test]
fn a_lab_file_is_opened_from_the_command_line() {
    let folder = Folder::new();
    folder.write("work.ashlab", include_str!("../fixtures/sir-v1.ashlab"));
    let server = Server::with(&folder, &["work.ashlab"]);
    let rle = Client::new(&server.own, LAB).ask(json!({ "task": { "copy": null } })).unwrap();
    assert!(rle.as_str().is_some_and(|rle| rle.contains("Gen=3") && rle.contains("rule = sir")), "{rle}");
}

#[test]
fn a_pattern_may_name_the_rule_that_was_dropped() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let mut page = Client::new(&server.own, LAB);
    let open = |recipe: Value| json!({ "open": recipe });
    for (name, rule) in [
        ("a.rule", "@RULE mine\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n0,1,1,1\n"),
        ("yours.toml", "version = 1\nstates = ['x', 'y', 'z']\nrules = ['y -> x']"),
    ] {
        let text = format!("x = 1, y = 1, rule = {}:T8,8\nB!", if name == "a.rule" { "mine" } else { "yours" });
        page.refused(open(json!({ "text": text })), "unknown rule");
        page.ask(open(json!({ "file": { "name": name, "data": BASE64_STANDARD.encode(rule) } }))).unwrap();
        page.ask(open(json!({ "text": text }))).unwrap();
    }
}

#[test]
fn a_lab_file_holds_more_than_a_link() {
    let folder = Folder::new();
    folder.write("noise.toml", "version = 1\nstates = ['x', 'y']\nrules = ['y -> x']\n[fields]\nheat = 'random()'");
    let server = Server::with(&folder, &["--rule", "noise.toml", "--grid", "box:600x600"]);
    let mut page = Client::new(&server.own, LAB);
    page.refused(json!({ "task": "share" }), "too large for a link");
    let file = page.ask(json!({ "task": { "export": { "area": null, "extension": "ashlab" } } })).unwrap();
    let recipe: Value =
        serde_json::from_slice(&BASE64_STANDARD.decode(file["data"].as_str().unwrap()).unwrap()).unwrap();
    page.ask(json!({ "open": recipe })).unwrap();
}

#[test]
fn a_map_keeps_its_place_in_the_lab_and_in_its_files() {
    let folder = Folder::new();
    folder.write("old.ashlab", include_str!("../fixtures/georeference-v1.ashlab"));
    let server = Server::with(&folder, &["old.ashlab"]);
    let mut page = Client::new(&server.own, LAB);
    let export = |page: &mut Client, extension: &str| {
        let file = page.ask(json!({ "task": { "export": { "area": null, "extension": extension } } })).unwrap();
        BASE64_STANDARD.decode(file["data"].as_str().unwrap()).unwrap()
    };
    let header = "ncols 3\nnrows 2\nxllcorner 378923.125\nyllcorner 4072345\ncellsize 30\nNODATA_value -9999\n";
    assert_eq!(export(&mut page, "asc"), format!("{header}1 0 0\n0 1 -9999\n").as_bytes());
    let data = BASE64_STANDARD.encode(export(&mut page, "tif"));
    page.ask(json!({ "open": { "file": { "name": "a.tif", "data": data, "choices": "0=built,1=open" } } })).unwrap();
    assert_eq!(export(&mut page, "asc"), format!("{header}0 2 2\n2 0 -9999\n").as_bytes());
    page.ask(json!({ "open": { "file": { "name": "a.tif", "data": data } } })).unwrap();
    let kept: Value = serde_json::from_slice(&export(&mut page, "ashlab")).unwrap();
    page.ask(json!({ "open": kept })).unwrap();
    assert_eq!(export(&mut page, "asc"), format!("{header}1 0 0\n0 1 -9999\n").as_bytes());
}

#[test]
fn a_lab_file_holds_the_whole_board_whatever_is_selected() {
    let folder = Folder::new();
    let server = Server::with(&folder, &["--soup", "--grid", "torus:16x16", "--update", "sweep"]);
    let mut page = Client::new(&server.own, LAB);
    let [all, selected] = [Value::Null, json!([0, 0, 4, 4])]
        .map(|area| page.ask(json!({ "task": { "export": { "area": area, "extension": "ashlab" } } })).unwrap());
    assert_eq!(all, selected);
}

#[test]
fn a_slider_that_shapes_only_the_start_restarts_the_model_or_is_refused() {
    let folder = Folder::new();
    folder.write("fuel.csv", "1,0.5\n0.5,1\n");
    let server = Server::with(&folder, &["--rule", "forest-fire", "--field", "fuel=fuel.csv"]);
    let mut page = Client::new(&server.own, LAB);
    let laws = |rule: &str, setting: &str| json!({ "rule": rule, "set": [setting] });
    let change = |laws: Value| json!({ "change": { "laws": laws, "continues": false } });
    page.refused(change(laws("forest-fire", "density=0.3")), "the field `fuel`");
    page.ask(
        json!({ "open": { "text": "x = 1, y = 1\nA!", "laws": laws("sir", "first_cases=5"), "grid": "box:90x90" } }),
    )
    .unwrap();
    page.refused(json!({ "twin": laws("sir", "first_cases=2") }), "own start");
    for (setting, cases) in [("first_cases=5", 1), ("first_cases=2", 2)] {
        page.ask(change(laws("sir", setting))).unwrap();
        let rle = page.ask(json!({ "task": { "copy": null } })).unwrap();
        let pattern = ashlab_core::Pattern::parse(rle.as_str().unwrap()).unwrap();
        assert_eq!(pattern.population(), ashlab_core::BigUint::from(cases as u8));
    }
}

#[test]
fn only_live_cells_are_kept_when_the_rule_changes_or_a_pattern_is_pasted() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let mut page = Client::new(&server.own, LAB);
    let mut cells_after = |requests: &[Value]| {
        requests.iter().for_each(|request| drop(page.ask(request.clone()).unwrap()));
        let copied = page.ask(json!({ "task": { "copy": null } })).unwrap();
        copied.as_str().unwrap().lines().last().unwrap().to_owned()
    };
    let to_life = json!({ "change": { "laws": { "rule": "Life" }, "grid": null, "continues": false } });
    for header in ["LifeHistory\n3B$BAB$2BA$3A!", "LifeSuper\nDFH$JCB$2BG$3I!", "345/2/4\nBC$BAC$2BA$3A!"] {
        let text = json!({ "text": format!("x = 3, y = 4, rule = {header}") });
        assert_eq!(cells_after(&[json!({ "open": text }), to_life.clone()]), "bo$2bo$3o!");
        let paste = [json!({ "open": {} }), json!({ "hold": text }), json!({ "edit": { "place": [2, 2] } })];
        assert_eq!(cells_after(&paste), "bo$2bo$3o!");
    }
    let text = "#C [[ PASTE o! 9 9 ]]\n3o!";
    assert_eq!(cells_after(&[json!({ "open": { "text": text, "ignoresScript": true } })]), "3o!");
    page.refused(json!({ "open": { "text": text } }), "LifeViewer");
}
