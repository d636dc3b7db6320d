//! Threads, started only when some work is large enough to repay them.

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// More bands than threads let a fast core take over from a slow one.
pub(super) const BANDS_PER_THREAD: usize = 2;

pub(crate) struct Workers {
    most: Option<NonZeroUsize>,
    /// Divides the thresholds for threading, so that tests reach the threaded paths with small grids.
    eagerness: usize,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Workers {
    /// One thread for each core, and no more than `most`.
    pub(crate) fn new(most: Option<NonZeroUsize>) -> Self {
        Self { most, eagerness: if cfg!(test) { 1000 } else { 1 }, pool: OnceLock::new() }
    }

    pub(super) fn threshold(&self, usual: usize) -> usize {
        usual / self.eagerness
    }

    /// The threads for a job of size `work`, or none if it is below `threshold` or there is only one thread.
    pub(super) fn pool_for(&self, work: usize, threshold: usize) -> Option<&ThreadPool> {
        if work < self.threshold(threshold) || self.most == Some(NonZeroUsize::MIN) {
            return None;
        }
        let start = || {
            let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
            let threads = self.most.map_or(cores, |most| most.get().min(cores * self.eagerness));
            // If the system refuses threads, the calling thread gives the same result.
            (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok()).flatten()
        };
        self.pool.get_or_init(start).as_ref()
    }
}
