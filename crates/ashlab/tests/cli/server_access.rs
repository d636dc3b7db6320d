//! Who may use the server, and how much of it. All connections are on loopback.

use std::io::{BufRead, BufReader, Read, Write};

use tungstenite::Message;

use crate::Folder;
use crate::server_client::{Client, LAB, Server, connect, proposal};

const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
    Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

/// The status line and the headers of the answer.
fn head(address: &str, path: &str, host: &str, headers: &str) -> String {
    let mut stream = connect(address);
    write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\n{headers}\r\n").unwrap();
    BufReader::new(stream.take(1 << 16)).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect()
}

fn status(address: &str, path: &str, headers: &str) -> String {
    head(address, path, address, headers)[9..12].into()
}

#[test]
fn a_guest_reaches_the_games_and_nothing_else() {
    let folder = Folder::new();
    let Server { own, guests, .. } = &Server::new(&folder);
    assert_eq!([status(own, LAB, UPGRADE), status(guests, "/play/socket", UPGRADE)], ["101"; 2]);
    assert_eq!(status(guests, LAB, UPGRADE), "404");
    for path in ["/lab/catalogue.json", "/index.html", "/main.js", "/explore/explore.js"] {
        assert_eq!([own, guests].map(|address| status(address, path, "")), ["200", "404"], "{path}");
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
    for address in [&server.own, &server.guests] {
        assert_eq!(status(address, "/play/socket", &format!("{UPGRADE}Origin: http://{address}\r\n")), "101");
        for origin in
            ["http://example.invalid", "null", "http://127.0.0.1:1", &format!("http://{address}.example.invalid")]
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
fn idle_connections_of_a_guest_are_limited() {
    let folder = Folder::new();
    let server = Server::new(&folder);
    let _idle: Vec<_> = (0..32).map(|_| connect(&server.guests)).collect();
    assert_eq!(connect(&server.guests).read(&mut [0]).unwrap(), 0);
    assert!(status(&server.own, "/", "").contains("200"));
}
