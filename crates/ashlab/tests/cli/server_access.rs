//! Who may use the server, and how much of it. All connections are on loopback.

use std::io::{BufRead, BufReader, Read, Write};

use tungstenite::Message;

use crate::Folder;
use crate::server_client::{Address, Client, LAB, Server, connect, proposal};

const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
    Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

/// The status line and the headers of the answer.
fn head(address: &Address, path: &str, host: &str, headers: &str) -> String {
    let mut stream = connect(address);
    let path = address.with_token(path);
    write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\n{headers}\r\n").unwrap();
    BufReader::new(stream.take(1 << 16)).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect()
}

fn status(address: &Address, path: &str, headers: &str) -> String {
    head(address, path, &address.host, headers)[9..12].into()
}

#[test]
fn a_guest_reaches_the_games_and_nothing_else() {
    let folder = Folder::new();
    let Server { own, guests, .. } = &Server::new(&folder);
    assert_eq!([status(own, LAB, UPGRADE), status(guests, "/play/socket", UPGRADE)], ["101"; 2]);
    assert_eq!(status(guests, LAB, UPGRADE), "404");
    // These are built in. A guest gets them only with the WebAssembly that runs them in the guest's own browser.
    let for_guests =
        if std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("web/wasm").is_dir() { "200" } else { "404" };
    for path in ["/lab/catalogue.json", "/index.html", "/main.js", "/explore/explore.js"] {
        assert_eq!([own, guests].map(|address| status(address, path, "")), ["200", for_guests], "{path}");
    }
    for path in ["/play/../index.html", "/common/../main.js", "/../Cargo.toml"] {
        assert_eq!(status(guests, path, ""), "404", "{path}");
    }
    assert!(
        head(guests, "/", &guests.host, "")
            .contains("content-security-policy: default-src 'none'; script-src 'self' 'wasm-")
    );
}

#[test]
fn a_foreign_origin_or_host_is_refused() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    for address in [&server.own, &server.guests] {
        let own = &address.host;
        assert_eq!(status(address, "/play/socket", &format!("{UPGRADE}Origin: http://{own}\r\n")), "101");
        for origin in ["http://example.invalid", "null", "http://127.0.0.1:1", &format!("http://{own}.example.invalid")]
        {
            assert_eq!(status(address, "/play/socket", &format!("{UPGRADE}Origin: {origin}\r\n")), "403", "{origin}");
        }
        for host in ["example.invalid", "localhost.example.invalid", "127.0.0.1.example.invalid:80", ""] {
            assert!(head(address, "/", host, &format!("Origin: http://{host}\r\n")).contains("403"), "{host}");
        }
    }
}

#[test]
fn a_guest_is_limited() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let mut guests: Vec<_> = (0..16).map(|_| Client::player(&server.guests, "b")).collect();
    assert_eq!(status(&server.guests, "/play/socket", UPGRADE), "429");
    let error = (0..100).find_map(|number| guests[number % 16].ask(proposal()).err());
    assert!(error.unwrap().contains("too many new matches"));
    assert!(Client::player(&server.own, "a").ask(proposal()).is_ok());
    let socket = &mut guests[0].socket;
    assert!(socket.send(Message::text(" ".repeat(200_000))).and_then(|()| socket.read()).is_err());
}

#[test]
fn silent_connections_lock_nobody_out_and_are_closed() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let mut player = Client::player(&server.guests, "b");
    let mut silent: Vec<_> = (0..40).map(|_| connect(&server.guests)).collect();
    write!(silent[38], "GET / HTTP/1.1\r\nHo").unwrap();
    write!(silent[39], "GET / HTTP/1.1\r\nHost: {}\r\n\r\n", server.guests.host).unwrap();
    assert_eq!(status(&server.guests, "/", ""), "200");
    let mut without_hello = Client::new(&server.guests, "/play/socket");
    for mut stream in silent.iter().chain([&*without_hello.socket.get_mut()]) {
        stream.read_to_end(&mut Vec::new()).expect("the server closes it");
    }
    player.ask(proposal()).unwrap();
}

#[test]
fn the_owners_sockets_need_the_token() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let token = server.own.token.clone().unwrap();
    assert!(server.guests.token.is_none());
    for token in [None, Some(String::new()), Some("0".repeat(32)), Some(token[..31].into()), Some(format!("{token}0"))]
    {
        let stranger = Address { host: server.own.host.clone(), token };
        assert_eq!([LAB, "/play/socket"].map(|path| status(&stranger, path, UPGRADE)), ["403"; 2]);
        assert_eq!(status(&stranger, "/access-token", ""), "404");
    }
    assert!(!head(&server.own, "/", &server.own.host, "").contains("cookie"));
}

#[cfg(unix)]
#[test]
fn the_token_outlasts_a_restart_unless_others_could_read_it() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new();
    let (path, token) = (folder.path("access-token"), || Server::new(&folder).own.token.clone().unwrap());
    let first = token();
    assert_eq!(token(), first);
    fs::set_permissions(&path, Permissions::from_mode(0o644)).unwrap();
    assert_ne!(token(), first);
    folder.write("access-token", "");
    assert_eq!(token().len(), 32);
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(folder.names(), ["access-token"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_command_that_opens_the_browser_has_no_token() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;
    use std::process::{Command, Stdio};

    let folder = Folder::new();
    folder.write("xdg-open", "#!/bin/sh\necho \"$@\" >arguments\n");
    fs::set_permissions(folder.path("xdg-open"), Permissions::from_mode(0o700)).unwrap();
    let mut process = Command::new(crate::ASHLAB)
        .args("serve --port 0 --matches .".split(' '))
        .envs(["PATH", "HOME", "TMPDIR"].map(|name| (name, folder.path(""))))
        .current_dir(folder.path(""))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let arguments = (0..600).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        fs::read_to_string(folder.path("arguments")).ok().filter(|line| line.ends_with('\n'))
    });
    process.kill().and_then(|()| process.wait()).unwrap();
    let (arguments, token) = (arguments.unwrap(), folder.read("access-token"));
    assert!(!arguments.contains(token.trim()));
    assert!(fs::read_to_string(arguments.trim()).unwrap().contains(token.trim()));
    assert_eq!(fs::metadata(arguments.trim()).unwrap().permissions().mode() & 0o777, 0o600);
}
