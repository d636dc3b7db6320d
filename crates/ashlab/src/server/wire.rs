//! What the lab's and the games' sockets have in common. A request is `{"id": N, "do": {NAME: ARGUMENTS}}`, and its
//! reply has the same `id`, with `ok` or `error`. These messages are private to the pages that come with the program.

use std::path::Path;

use axum::extract::ws::Message;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(super) use crate::Fault;

/// The most that a file may have on its way to or from a page.
pub(super) const MAX_FILE_BYTES: usize = 48 << 20;

pub(super) type Answer = Result<Value, Fault>;

/// A request's number, if it wants a reply, and what it asks for.
pub(super) fn request<T: DeserializeOwned>(text: &str) -> (Option<u32>, Result<T, Fault>) {
    #[derive(Deserialize)]
    struct Envelope<T> {
        id: Option<u32>,
        r#do: T,
    }
    match serde_json::from_str::<Envelope<T>>(text) {
        Ok(envelope) => (envelope.id, Ok(envelope.r#do)),
        Err(error) => {
            let id =
                serde_json::from_str::<Envelope<serde::de::IgnoredAny>>(text).ok().and_then(|envelope| envelope.id);
            (id, Err(format!("the request is malformed: {:.200}", error.to_string()).into()))
        }
    }
}

/// An error is told even to one who asked for no reply.
pub(super) fn reply(id: Option<u32>, answer: Answer) -> Option<Message> {
    let fault = match answer {
        Ok(value) => return id.map(|id| text(&json!({ "id": id, "ok": value }))),
        Err(fault) => fault,
    };
    let (whole, line) =
        (fault.to_string(), fault.downcast_ref::<ashlab_core::Error>().and_then(ashlab_core::Error::line));
    let is_for_terminals =
        |line: &&str| line.starts_with("help:") && (line.contains(" --") || line.contains("`ashlab "));
    let words: Vec<_> = whole.lines().filter(|line| !is_for_terminals(line)).collect();
    Some(text(&json!({ "id": id, "error": words.join("\n"), "line": line })))
}

pub(super) fn text(value: &Value) -> Message {
    Message::Text(value.to_string().into())
}

/// Has `write` make a file in a folder of its own, and gives its content and the warnings.
pub(super) fn download(name: &str, write: impl FnOnce(&Path) -> ashlab_core::Result<Vec<String>>) -> Answer {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join(name);
    let unplaced = |words: &str| words.replace(&*path.to_string_lossy(), name);
    let warnings = write(&path).map_err(|error| unplaced(&error.to_string()))?;
    if path.metadata()?.len() > MAX_FILE_BYTES as u64 {
        return Err(format!("the file passes {} MiB; .mc.gz is the smallest format", MAX_FILE_BYTES >> 20).into());
    }
    let warnings: Vec<_> = warnings.iter().map(|warning| unplaced(warning)).collect();
    Ok(json!({ "data": BASE64_STANDARD.encode(std::fs::read(&path)?), "warnings": warnings }))
}

/// Whether `text` has the form of a secret or of a match's name: 128 bits in hexadecimal.
pub(super) fn is_token(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}
