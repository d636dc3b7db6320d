//! What the library needs from the machine that it runs on.
//!
//! Files, the clock, memory and threads are all arguments: see [`Files`], [`Control::with_clock`](crate::Control),
//! [`Budget`](crate::Budget) and the settings of a run. The host only supplies their defaults. A program chooses its
//! host by linking a crate that calls [`register_host`], as `ashlab-core` does. That is how `Pattern::save` and
//! `ReadOptions::default` reach the disk from a crate that also compiles for a browser.

use std::time::Duration;

#[doc(hidden)]
pub use inventory;

use crate::Files;

/// The provided methods describe a host with no files, no clock, one thread and 4 GiB of memory.
pub trait Host: Sync {
    fn files(&self) -> Files {
        Files::none()
    }

    /// The time since some fixed moment.
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    /// The bytes of memory that this process could use.
    fn memory(&self) -> u64 {
        4 << 30
    }

    /// The size beyond which an allocation would end the process, if there is one.
    fn address_space(&self) -> Option<u64> {
        None
    }

    fn cores(&self) -> usize {
        1
    }

    /// What a new worker thread must call to act for the thread that calls this.
    fn thread_setup(&self) -> Box<dyn Fn() + Send + Sync> {
        Box::new(|| ())
    }

    /// The script that plays patterns in a web page, if its WebAssembly has been built.
    fn viewer_script(&self) -> Option<String> {
        None
    }

    /// Turns bytes into text. A browser's host chooses this, so that a module which reads only UTF-8 is linked without
    /// the tables of other encodings.
    #[cfg(target_arch = "wasm32")]
    fn transcode<'a>(&self, bytes: &'a [u8]) -> std::borrow::Cow<'a, str> {
        String::from_utf8_lossy(bytes)
    }
}

#[doc(hidden)]
pub struct Registered(pub &'static dyn Host);

inventory::collect!(Registered);

/// Makes a constant that implements [`Host`] the host of every program that links the calling crate.
#[macro_export]
macro_rules! register_host {
    ($host:expr) => {
        $crate::inventory::submit!($crate::Registered(&$host));
    };
}

/// The registered host, or else one that has nothing.
pub fn host() -> &'static dyn Host {
    struct Bare;
    impl Host for Bare {}
    inventory::iter::<Registered>.into_iter().next().map_or(&Bare, |registered| registered.0)
}
