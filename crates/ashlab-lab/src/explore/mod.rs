//! One tab of Explore. A [`Session`] applies requests to a document, advances its timelines and returns frames.

mod camera;
mod document;
mod frame;
mod messages;
mod plot;
mod scene;
mod session;
mod start;
mod tasks;
mod timeline;

use ashlab_format::{Pattern, ReadOptions};
use ashlab_run::Settings;

pub use self::messages::Request;
pub use self::session::Session;
pub use self::tasks::Job;
#[cfg(feature = "typescript")]
pub(crate) use self::{
    frame::FrameHeader,
    messages::{Answer, Notification},
};

/// What all sessions share.
pub struct Config {
    pub settings: Settings,
    /// The options that the lab was started with: its files and rule folders, and a model with its maps and series.
    pub options: ReadOptions,
    /// What a new session opens.
    pub initial: Option<Pattern>,
    /// It differs after a restart, so that a page can tell that its session was lost.
    pub instance: String,
    pub fresh_seed: fn() -> u64,
}
