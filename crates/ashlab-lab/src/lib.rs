//! The logic of ashlab's browser interface, as state machines that take a request or a tick and return messages.
//!
//! Nothing here has a socket, a thread, a file or a clock. A transport supplies those, and runs the long jobs that a
//! session returns. The messages are private to the pages that come with the same release.

mod allowed_files;
pub mod catalogue;
pub mod explore;
pub mod lessons;
pub mod matches;
pub mod protocol;
mod saved_pattern;
mod thumbnail;
#[cfg(feature = "typescript")]
pub mod typescript;
mod wording;

pub use explore::SavedDocument;

/// Any error. Those of the library keep their type, so that their hints can be worded for the page.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

pub type Result<T, E = BoxError> = std::result::Result<T, E>;
