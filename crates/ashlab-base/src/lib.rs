//! What every other crate of ashlab uses: errors, numbers, random draws, cancellation, and the interface to the host.
//!
//! No library crate but `ashlab-core` touches a file, a clock or the environment. They ask a [`Host`].

mod binary;
mod cancel_and_progress;
pub mod clean_pasted_text;
mod error;
mod files;
mod hint;
mod host_interface;
mod memory_budget;
mod memory_files;
mod number;
mod quoting;
mod random;
pub mod text;

pub use self::binary::*;
pub use self::cancel_and_progress::*;
pub use self::error::*;
pub use self::files::*;
pub use self::hint::*;
pub use self::host_interface::*;
pub use self::memory_budget::*;
pub use self::memory_files::*;
pub use self::number::*;
pub use self::quoting::*;
pub use self::random::*;
