//! The lab's second transport: the sessions of `ashlab-lab` in a browser's worker, in place of a server.
//!
//! A worker has one session. `crates/ashlab/web/worker` passes it the page's messages, and supplies the functions that
//! `host` imports. `scripts/build-web` compiles this crate, which is empty for any other target.

#![cfg(target_arch = "wasm32")]

mod explore;
mod host;
mod play;

pub use explore::Explore;
pub use play::Play;
