//! A running `ashlab serve`, and a client of its sockets.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::{ASHLAB, Folder};

pub(crate) const LAB: &str = "/lab/socket?session=a&own=true";

pub(crate) struct Server {
    process: Child,
    pub(crate) own: Address,
    pub(crate) guests: Address,
}

/// An address that the server printed.
pub(crate) struct Address {
    pub(crate) host: String,
    pub(crate) token: Option<String>,
}

impl Address {
    pub(crate) fn parse(url: &str) -> Self {
        let token = url.split_once("?token=").map(|(_, token)| token.into());
        Self { host: url.split('/').nth(2).unwrap().into(), token }
    }

    pub(crate) fn with_token(&self, path: &str) -> String {
        let separator = if path.contains('?') { '&' } else { '?' };
        self.token.as_ref().map_or(path.into(), |token| format!("{path}{separator}token={token}"))
    }
}

impl Server {
    pub(crate) fn new(folder: &Folder) -> Self {
        Self::with(folder, &[])
    }

    pub(crate) fn with(folder: &Folder, start: &[&str]) -> Self {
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
        let [own, guests] = [(); 2].map(|()| Address::parse(&lines.next().unwrap().unwrap()));
        Self { process, own, guests }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub(crate) fn connect(address: &Address) -> TcpStream {
    TcpStream::connect(&address.host)
        .inspect(|stream| stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap())
        .unwrap()
}

pub(crate) struct Client {
    pub(crate) socket: WebSocket<TcpStream>,
    /// All text that it has received.
    pub(crate) received: String,
    pub(crate) seen: Value,
    pub(crate) frames: usize,
    pub(crate) acknowledges: bool,
}

impl Client {
    pub(crate) fn new(address: &Address, path: &str) -> Self {
        let url = format!("ws://{}{}", address.host, address.with_token(path));
        let socket = tungstenite::client(url, connect(address)).unwrap().0;
        Self { socket, received: String::new(), seen: Value::Null, frames: 0, acknowledges: false }
    }

    pub(crate) fn player(address: &Address, digit: &str) -> Self {
        let mut client = Self::new(address, "/play/socket");
        client.ask(json!({ "hello": { "token": digit.repeat(32), "name": digit } })).unwrap();
        client
    }

    pub(crate) fn ask(&mut self, request: Value) -> Result<Value, String> {
        self.socket.send(Message::text(json!({ "id": 1, "do": request }).to_string())).unwrap();
        loop {
            let Message::Text(text) = self.socket.read().unwrap() else {
                self.frames += 1;
                if self.acknowledges {
                    self.socket.send(Message::text(r#"{"do":"seen"}"#)).unwrap();
                }
                continue;
            };
            self.received += &text;
            match serde_json::from_str::<Value>(&text).unwrap() {
                reply if reply["id"] == 1 => {
                    return reply["error"].as_str().map_or(Ok(reply["ok"].clone()), |error| Err(error.into()));
                }
                notification => self.seen = notification["match"].clone(),
            }
        }
    }

    pub(crate) fn refused(&mut self, request: Value, cause: &str) {
        let error = self.ask(request).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

pub(crate) fn proposal() -> Value {
    json!({ "create": { "mode": "duel", "opponent": "friend", "side": "white", "settings": { "turns": "1" } } })
}

pub(crate) fn pass(number: usize) -> Value {
    json!({ "move": { "cells": [], "number": number } })
}
