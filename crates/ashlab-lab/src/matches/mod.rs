//! Two-player matches. The [`MatchStore`] holds each match and a [`Session`] checks each move; a page only shows them.

mod match_state;
mod messages;
mod session;
mod store;

#[cfg(feature = "typescript")]
pub(crate) use self::messages::{Answer, Notification, Request};
pub use self::session::{Job, JobResult, Session};
pub use self::store::{Client, MatchStore, Storage};

/// Whether `text` has the form of a player's token or a match's id: 128 bits in hexadecimal.
fn is_token(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}
