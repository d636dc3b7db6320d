//! Two-player matches. The [`MatchStore`] holds each match and a [`Session`] checks each move; a page only shows them.

mod by_link;
mod match_state;
mod messages;
mod puzzles;
mod rematch;
mod session;
mod store;
mod view;

#[cfg(feature = "typescript")]
pub(crate) use self::messages::{Answer, Notification, Request};
pub use self::session::{Job, JobResult, Session};
pub use self::store::{Client, MatchStore, Storage};

/// Takes constant time, so that it reveals nothing about a secret.
pub fn is_same_token(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().zip(b.bytes()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
}

/// Whether `text` has the form of a token or a match's id: 128 bits in hexadecimal.
pub fn is_token(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}
