//! The native host: the real file system, clock, memory and cores.

mod atomic_file;
mod file_lock;
mod file_system;
mod memory;
mod overwrite_guard;

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::time::{Duration, Instant, UNIX_EPOCH};

use ashlab_base::{Files, Host};

pub use self::atomic_file::{is_same_file, remove_leftovers};
pub use self::file_lock::FileLock;
pub use self::file_system::find_pattern_files;
pub use self::overwrite_guard::FileGuard;

struct Native;

ashlab_base::register_host!(Native);

impl Host for Native {
    fn files(&self) -> Files {
        Files::new(Self)
    }

    fn now(&self) -> Duration {
        static FIRST_CALL: LazyLock<Instant> = LazyLock::new(Instant::now);
        FIRST_CALL.elapsed()
    }

    fn memory(&self) -> u64 {
        *memory::AVAILABLE
    }

    fn address_space(&self) -> Option<u64> {
        *memory::ADDRESS_SPACE
    }

    fn cores(&self) -> usize {
        std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
    }

    fn thread_setup(&self) -> Box<dyn Fn() + Send + Sync> {
        Box::new(FileGuard::inherited())
    }

    fn viewer_script(&self) -> Option<String> {
        viewer_script()
    }
}

/// The script that defines `<ashlab-viewer>`, if its engine was built before this library.
pub fn viewer_script() -> Option<String> {
    let engine = include_str!(concat!(env!("OUT_DIR"), "/viewer-engine.js"));
    engine.lines().next().map(|_| ashlab_format::render::viewer_script(engine))
}

/// A fresh seed from the operating system, short enough to retype.
pub fn random_seed() -> u64 {
    let from_clock = |_| UNIX_EPOCH.elapsed().map_or(0, |since| since.subsec_nanos());
    getrandom::u32().unwrap_or_else(from_clock).into()
}
