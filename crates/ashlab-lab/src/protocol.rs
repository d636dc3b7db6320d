//! What all messages have in common. A request is `{"id": N, "do": {NAME: ARGUMENTS}}`, and its reply has the same
//! `id`, with `ok` or `error`.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::{Result, wording};

/// The size of the largest file that is sent to or from a page.
pub const MAX_FILE_BYTES: usize = 48 << 20;

/// A parsed message from a page.
pub struct Incoming<R> {
    /// Without it, no reply is sent unless there is an error.
    pub(crate) id: Option<u32>,
    pub(crate) request: Result<R>,
}

impl<R: DeserializeOwned> Incoming<R> {
    pub fn parse(text: &str) -> Self {
        #[derive(Deserialize)]
        struct Envelope<R> {
            id: Option<u32>,
            r#do: R,
        }
        match serde_json::from_str::<Envelope<R>>(text) {
            Ok(envelope) => Self { id: envelope.id, request: Ok(envelope.r#do) },
            Err(error) => Self {
                id: serde_json::from_str::<Envelope<IgnoredAny>>(text).ok().and_then(|envelope| envelope.id),
                request: Err(format!("the request is malformed: {:.200}", error.to_string()).into()),
            },
        }
    }
}

/// What a session asks its transport to do.
pub enum Output<J> {
    Text(String),
    Binary(Vec<u8>),
    /// Run this without blocking the session.
    Job(J),
}

#[derive(Serialize)]
struct Reply<A> {
    id: u32,
    ok: A,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct ErrorReply {
    id: Option<u32>,
    error: String,
    /// The line of the user's text that has the error.
    line: Option<usize>,
}

pub(crate) fn reply(id: Option<u32>, answer: Result<impl Serialize>) -> Option<String> {
    match answer {
        Ok(ok) => id.map(|id| to_json(&Reply { id, ok })),
        Err(error) => Some(to_json(&match error.downcast_ref::<ashlab_base::Error>() {
            Some(error) => ErrorReply { id, error: wording::message(error), line: error.line() },
            None => ErrorReply { id, error: error.to_string(), line: None },
        })),
    }
}

pub(crate) fn to_json(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("the keys of every message are strings")
}

/// A file for the page to save.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(crate) struct Download {
    /// In base 64.
    data: String,
    pub(crate) warnings: Vec<String>,
}

impl Download {
    /// `write` returns any warnings. It is stopped when the file gets too large to send.
    pub(crate) fn new(write: impl FnOnce(&mut dyn Write) -> Result<Vec<String>>) -> Result<Self> {
        let mut buffer = LimitedBuffer(Vec::new());
        let warnings = write(&mut buffer)?;
        Ok(Self { data: BASE64_STANDARD.encode(buffer.0), warnings })
    }

    pub(crate) fn of_text(text: &str) -> Result<Self> {
        Self::new(|out| Ok(out.write_all(text.as_bytes()).map(|()| Vec::new())?))
    }
}

struct LimitedBuffer(Vec<u8>);

impl Write for LimitedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 20;
            return Err(io::Error::other(format!("the file passes {limit} MiB; .mc.gz is the smallest format")));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
