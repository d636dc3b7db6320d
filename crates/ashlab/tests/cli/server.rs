//! The protocol of Explore, and malformed messages. The pages themselves are tested in `tests/browser`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tungstenite::Message;

use crate::Folder;
use crate::server_client::{Client, LAB, Server, pass, proposal};

impl Client {
    fn export(&mut self, extension: &str) -> Vec<u8> {
        let export = json!({ "task": { "export": { "scope": "all", "extension": extension } } });
        let file = self.ask(if extension == "ashlab" { save("file") } else { export }).unwrap();
        BASE64_STANDARD.decode(file["data"].as_str().unwrap()).unwrap()
    }

    fn rle(&mut self) -> String {
        self.ask(json!({ "task": { "copy": "all" } })).unwrap()["text"].as_str().unwrap().into()
    }

    /// The header of a frame that shows the last request, with its scenes.
    fn frame(&mut self) -> Value {
        self.acknowledges = true;
        // A new display mode makes the server send the scenes.
        let view = json!({ "id": 2 + self.frames, "do": { "view": { "show": self.frames.to_string() } } });
        self.socket.send(Message::text(view.to_string())).unwrap();
        loop {
            let Message::Binary(bytes) = self.socket.read().unwrap() else { continue };
            self.frames += 1;
            self.socket.send(Message::text(r#"{"do":"seen"}"#)).unwrap();
            let header: Value = serde_json::Deserializer::from_slice(&bytes[4..]).into_iter().next().unwrap().unwrap();
            if header["lastRequest"] == view["id"] {
                return header;
            }
        }
    }
}

fn text(rle: &str) -> Value {
    json!({ "source": { "content": BASE64_STANDARD.encode(rle) } })
}

fn open(spec: Value) -> Value {
    json!({ "open": { "spec": spec } })
}

fn save(destination: &str) -> Value {
    json!({ "task": { "save": { "destination": destination } } })
}

fn paste(spec: &Value) -> Value {
    json!({ "startPaste": { "spec": spec, "ignoresRule": false } })
}

fn change(spec: Value) -> Value {
    json!({ "change": { "spec": spec, "continues": false } })
}

fn upload(name: &str, content: impl AsRef<[u8]>, choices: Option<&str>) -> Value {
    let spec = json!({ "attachments": [{ "name": name, "content": BASE64_STANDARD.encode(content) }] });
    json!({ "open": { "spec": spec, "upload": { "choices": choices } } })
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
    let (area, rule) = (json!([0, 0, 9, 9]), json!({ "rule": "Life", "set": [], "update": "sync" }));
    let lab = json!([
        { "open": { "spec": { "source": { "named": "glider" }, "grid": "plane", "rule": "Life" }, "seed": "1" } },
        { "open": { "spec": { "soup": { "size": "9x9", "density": 0.5 }, "grid": "torus:9x9" }, "keepsRule": true } },
        { "open": { "saved": { "version": 1, "text": "3o!", "laws": rule } } }, upload("a.rle", "3o!", None),
        change(json!({ "rule": "Life", "update": "sync", "grid": "box:32x32" })), { "compare": rule },
        { "view": { "centre": [0, 0], "zoom": 0, "samples": [9, 9], "show": "states", "slice": 0 } },
        { "advance": "2" }, { "back": "1" }, { "goTo": "3" }, { "run": { "stride": "1", "pause": 0 } },
        "stop", "undo", "redo", "rewind",
        { "edit": { "stroke": { "cells": [[1, 1]], "state": 1, "continues": false } } }, { "edit": "crop" },
        { "select": area }, { "edit": "clear" }, { "edit": { "cut": area } }, { "edit": { "fill": 0.5 } },
        { "edit": { "place": [2, 2] } }, { "edit": { "turn": "clockwise" } }, { "edit": { "move": [1, 1] } },
        { "open": { "saved": { "version": 2, "text": "#CXRLE Gen=4\n3o!", "patterns": [{ "text": "2o!" }], "state": {
            "start": 1, "second": 0, "selection": area,
            "changes": [{ "parameters": { "generation": "2", "set": ["a=1"] } }, { "cells": 0 }] } } } },
        paste(&text("3o!")), { "turnPaste": "clockwise" },
        { "task": { "explain": { "cell": [0, 0], "timeline": 0 } } },
        { "task": { "copy": "selection" } }, { "task": { "export": { "scope": "selection", "extension": "png" } } },
        save("link"), save("browser"),
    ]);
    let game = json!([
        proposal(), pass(0), pass(1), { "move": { "cells": [[1, 1]], "number": 0 } }, { "preview": [[0, 0], [1, 1]] },
        { "create": { "mode": "golad", "opponent": "screen", "side": "black", "start": "placed",
            "settings": { "grid": "box:4x4" } } },
        { "load": "ashlab game 1" }, { "export": "game" }, { "hello": { "token": "a".repeat(32), "name": "a" } },
        "undo", "resign", "rematch", { "code": "x" }, { "openLink": { "text": "AQ", "accepts": true } }, "list", "sit", "freeSeat", { "delete": "1".repeat(32) }, { "join": "1/1" },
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
    clients[0].ask(open(json!({ "source": { "named": "glider" } }))).unwrap();
}

#[test]
fn a_page_reads_no_file_and_gets_only_the_frames_that_it_takes() {
    let folder = Folder::new();
    let model = "version = 1\nstates = ['a', 'b']\nrules = []";
    std::fs::create_dir(folder.path("rules")).unwrap();
    folder.write("secret.toml", model);
    folder.write("rules/mine.toml", model);
    for name in ["secret.txt", "rules/secret.txt", "rules/numbers.toml"] {
        folder.write(name, "1 0\n0 1\n");
    }
    folder.write("glider", "x = 1, y = 1\no!");
    let server = Server::with(&folder, &["--rules", "rules"]);
    let mut page = Client::new(&server.own, LAB);
    page.ask(open(json!({ "rule": "mine" }))).unwrap();
    let mut specs = vec![
        json!({ "rule": "secret" }),
        json!({ "rule": "secret.toml" }),
        json!({ "rule": "rules/../secret.toml" }),
        json!({ "rule": folder.path("secret.toml") }),
        json!({ "rule": "secret", "rules": ["."] }),
        json!({ "rule": "secret", "rules": ["."], "attachments": [{ "name": "a", "content": "" }] }),
    ];
    for file in ["secret.txt", "rules/secret.txt", "rules/numbers.toml"] {
        page.refused(open(json!({ "source": { "named": file } })), "cannot read");
        for spec in [
            json!({ "grid": format!("graph:{file}") }),
            json!({ "rule": "forest-fire", "field": [format!("fuel={file}")] }),
            json!({ "rule": "market", "input": [format!("news={file}")] }),
        ] {
            page.refused(open(spec.clone()), "cannot read");
            specs.push(spec);
        }
    }
    for spec in specs {
        for request in [json!({ "compare": spec }), paste(&spec), change(spec.clone()), open(spec)] {
            assert!(page.ask(request.clone()).is_err(), "{request}");
        }
    }
    for request in [
        open(text("x = 1, y = 1, rule = secret\no!")),
        upload("m.toml", format!("{model}\ngrid = 'graph:secret.txt'\nstart = ['a -> b']"), None),
        json!({ "open": { "saved": { "version": 1, "text": "o!", "laws": { "rule": "secret.toml" } } } }),
        open(json!({ "soup": { "size": "1000000x1000000", "density": 0.5 } })),
    ] {
        assert!(page.ask(request.clone()).is_err(), "{request}");
    }
    page.refused(json!({ "task": { "export": { "scope": "all", "extension": "rle/../../x" } } }), "no such format");
    page.refused(json!({ "advance": 7 }), "malformed");
    page.ask(open(json!({ "source": { "named": "glider" } }))).unwrap();
    page.ask(json!({ "view": { "samples": [99, 99] } })).unwrap();
    page.ask(json!({ "run": { "stride": "4", "pause": 0 } })).unwrap();
    for _ in 0..50 {
        assert!(page.rle().contains("x = 3, y = 3"));
    }
    assert!((1..=2).contains(&page.frames));
}

#[test]
fn a_bad_start_is_refused_before_listening() {
    let folder = Folder::new();
    assert!(folder.failure("serve no-such-pattern --no-open").contains("no file or built-in pattern"));
    assert!(folder.failure("serve --port 70000 --no-open").contains("--port"));
    let server = Server::new(&folder);
    let port = server.own.host.rsplit(':').next().unwrap();
    assert!(folder.failure(&format!("serve --port {port} --no-open --matches .")).contains("cannot listen"));
}

#[test]
fn a_lab_file_is_opened_from_the_command_line() {
    let folder = Folder::new();
    folder.write("work.ashlab", include_str!("../fixtures/sir-v1.ashlab"));
    let server = Server::with(&folder, &["work.ashlab"]);
    let rle = Client::new(&server.own, LAB).rle();
    assert!(rle.contains("Gen=3") && rle.contains("rule = sir"), "{rle}");
}

#[test]
fn a_pattern_may_name_the_rule_that_was_dropped() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let mut page = Client::new(&server.own, LAB);
    for (name, rule) in [
        ("a.rule", "@RULE mine\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n0,1,1,1\n"),
        ("yours.toml", "version = 1\nstates = ['x', 'y', 'z']\nrules = ['y -> x']"),
    ] {
        let rle = format!("x = 1, y = 1, rule = {}:T8,8\nB!", if name == "a.rule" { "mine" } else { "yours" });
        page.refused(open(text(&rle)), "unknown rule");
        page.ask(upload(name, rule, None)).unwrap();
        page.ask(open(text(&rle))).unwrap();
    }
}

#[test]
fn a_lab_file_holds_more_than_a_link() {
    let folder = Folder::new();
    folder.write("noise.toml", "version = 1\nstates = ['x', 'y']\nrules = ['y -> x']\n[fields]\nheat = 'random()'");
    let server = Server::with(&folder, &["--rule", "noise.toml", "--grid", "box:600x600"]);
    let mut page = Client::new(&server.own, LAB);
    page.refused(save("link"), "too large for a link");
    let saved: Value = serde_json::from_slice(&page.export("ashlab")).unwrap();
    page.ask(json!({ "open": { "saved": saved } })).unwrap();
}

#[test]
fn a_map_keeps_its_place_in_the_lab_and_in_its_files() {
    let folder = Folder::new();
    folder.write("old.ashlab", include_str!("../fixtures/georeference-v1.ashlab"));
    let server = Server::with(&folder, &["old.ashlab"]);
    let mut page = Client::new(&server.own, LAB);
    let header = "ncols 3\nnrows 2\nxllcorner 378923.125\nyllcorner 4072345\ncellsize 30\nNODATA_value -9999\n";
    assert_eq!(page.export("asc"), format!("{header}1 0 0\n0 1 -9999\n").as_bytes());
    let tiff = page.export("tif");
    page.ask(upload("a.tif", &tiff, Some("0=built,1=open"))).unwrap();
    assert_eq!(page.export("asc"), format!("{header}0 2 2\n2 0 -9999\n").as_bytes());
    page.ask(upload("a.tif", &tiff, None)).unwrap();
    let kept: Value = serde_json::from_slice(&page.export("ashlab")).unwrap();
    page.ask(json!({ "open": { "saved": kept } })).unwrap();
    assert_eq!(page.export("asc"), format!("{header}1 0 0\n0 1 -9999\n").as_bytes());
}

#[test]
fn a_lab_file_holds_the_whole_board_whatever_is_selected() {
    let folder = Folder::new();
    let server = Server::with(&folder, &["--soup", "--grid", "torus:16x16", "--update", "sweep"]);
    let mut page = Client::new(&server.own, LAB);
    let all = page.rle();
    page.ask(json!({ "select": [0, 0, 4, 4] })).unwrap();
    let saved: Value = serde_json::from_slice(&page.export("ashlab")).unwrap();
    page.ask(json!({ "open": { "saved": saved } })).unwrap();
    assert_eq!(page.rle(), all);
}

#[test]
fn a_slider_that_shapes_only_the_start_restarts_the_model_or_is_refused() {
    let folder = Folder::new();
    folder.write("fuel.csv", "1,0.5\n0.5,1\n");
    let server = Server::with(&folder, &["--rule", "forest-fire", "--field", "fuel=fuel.csv"]);
    let mut page = Client::new(&server.own, LAB);
    page.refused(change(json!({ "set": ["density=0.3"] })), "the field `fuel`");
    page.ask(open(json!({ "source": { "cells": [[[0, 0], 1]] }, "rule": "sir", "grid": "box:90x90" }))).unwrap();
    page.refused(json!({ "compare": { "set": ["first_cases=2"] } }), "own start");
    for (setting, cases) in [("infection=0.5", 1), ("first_cases=2", 2)] {
        page.ask(change(json!({ "set": [setting] }))).unwrap();
        let pattern = ashlab_core::Pattern::parse(page.rle()).unwrap();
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
        page.rle().lines().last().unwrap().to_owned()
    };
    let to_life = change(json!({ "rule": "Life" }));
    for header in ["LifeHistory\n3B$BAB$2BA$3A!", "LifeSuper\nDFH$JCB$2BG$3I!", "345/2/4\nBC$BAC$2BA$3A!"] {
        let spec = text(&format!("x = 3, y = 4, rule = {header}"));
        assert_eq!(cells_after(&[open(spec.clone()), to_life.clone()]), "bo$2bo$3o!");
        let pasting = [open(json!({})), paste(&spec), json!({ "edit": { "place": [2, 2] } })];
        assert_eq!(cells_after(&pasting), "bo$2bo$3o!");
    }
    let mut spec = text("#C [[ PASTE o! 9 9 ]]\n3o!");
    let with_script = open(spec.clone());
    spec["ignore_script"] = true.into();
    assert_eq!(cells_after(&[open(spec)]), "3o!");
    page.refused(with_script, "“Ignore a script” in the File panel");
}

#[test]
fn a_model_keeps_its_inputs_tracked_outputs_and_maps() {
    let folder = Folder::new();
    let model = "version = 1\nstates = ['off', 'on']\nstart = ['off -> on if chance(share)']\n\
        rules = ['on -> off if chance(rate * rain * soil)']\n\
        [parameters]\nrate = 0.1\nshare = 0.5\n[fields]\nsoil = 0\n[inputs]\nrain = '0'";
    folder.write("wet.toml", model);
    folder.write("rain.csv", "rain\n0.25\n0.25\n0.25\n");
    folder.write("soil.csv", "0.5,0.5,0.5,0.5\n".repeat(4));
    let start = "--rule wet.toml --input rain=rain.csv --field soil=soil.csv --track data=rain+total(soil)";
    let server = Server::with(&folder, &Vec::from_iter(start.split(' ')));
    let mut page = Client::new(&server.own, LAB);
    let check = |page: &mut Client, request: Value| {
        page.ask(request.clone()).unwrap();
        page.ask(json!({ "goTo": "1" })).unwrap();
        let header = std::iter::repeat_with(|| page.frame()).find(|header| header["goal"].is_null()).unwrap();
        for timeline in header["timelines"].as_array().unwrap() {
            let column = timeline["scene"]["series"].as_array().unwrap().iter().position(|name| name == "data");
            assert_eq!(column.and_then(|column| timeline["values"][column].as_f64()), Some(8.25), "{request}");
        }
    };
    for request in [
        change(json!({ "set": ["rate=0.2"] })),
        change(json!({ "set": ["share=0.9"] })),
        json!({ "compare": { "set": ["rate=0.3"] } }),
        change(json!({ "set": ["rate=0.4"] })),
        change(json!({ "update": "sweep" })),
        change(json!({ "grid": "box:4x4" })),
        change(json!({ "grid": "torus:4x4" })),
        change(json!({ "rule": "wet" })),
        json!({ "compare": { "rule": "wet" } }),
        json!({ "open": { "spec": { "soup": {} }, "keepsRule": true, "keepsGrid": true } }),
        json!({ "open": { "keepsRule": true, "keepsGrid": true } }),
        open(json!({ "rule": "wet" })),
    ] {
        check(&mut page, request);
    }
    let link = page.ask(save("link")).unwrap();
    let elsewhere = Server::new(&folder);
    let mut page = Client::new(&elsewhere.own, LAB);
    check(&mut page, json!({ "open": { "saved": link } }));
    check(&mut page, change(json!({ "set": ["rate=0.5"] })));
}

#[test]
fn generated_typescript_types_are_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/web/protocol.d.ts");
    let text = ashlab_lab::typescript::declarations();
    if std::env::var_os("ASHLAB_GENERATE").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), text, "run scripts/generate-types");
}
