//! Threads, started only when some work is large enough to repay them.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, OnceLock};

use ashlab_base::{Result, host};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// With more bands than threads, a fast core can take work from a slow one.
pub(crate) const BANDS_PER_THREAD: usize = 2;

/// The number of bands to cut a grid into.
pub(crate) fn band_count(pool: Option<&ThreadPool>) -> usize {
    pool.map_or(1, |pool| BANDS_PER_THREAD * pool.current_num_threads())
}

pub struct Workers {
    max_threads: Option<NonZeroUsize>,
    /// Divides the thresholds for threading, so that tests reach the threaded paths with small grids.
    threshold_divisor: usize,
    /// The pool and the process that started it. After a fork, such as Python's, the child has none of its threads.
    pool: OnceLock<Option<(ThreadPool, u32)>>,
}

impl Workers {
    /// One thread for each core, and no more than `max_threads`.
    pub fn new(max_threads: Option<NonZeroUsize>) -> Self {
        Self { max_threads, threshold_divisor: 1, pool: OnceLock::new() }
    }

    /// If `is_eager`, it uses threads even for tiny jobs, and more of them than there are cores.
    #[must_use]
    pub fn eager(self, is_eager: bool) -> Self {
        Self { threshold_divisor: if is_eager { 1000 } else { 1 }, ..self }
    }

    pub(crate) fn threshold(&self, default: usize) -> usize {
        default / self.threshold_divisor
    }

    pub fn threads(&self) -> usize {
        self.pool_for(1, 0).map_or(1, ThreadPool::current_num_threads)
    }

    /// The results of the jobs numbered below `jobs`, in order. Each of `states` is the state of one thread, which
    /// takes the next job when it is free.
    pub fn share<H: Send, R: Send>(
        &self,
        states: &mut [H],
        jobs: usize,
        work: impl Fn(&mut H, usize) -> R + Sync,
    ) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let take_jobs = |state: &mut H| {
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&job| job < jobs);
            taken.map(|job| (job, work(state, job))).collect::<Vec<_>>()
        };
        let mut results: Vec<_> = match self.pool_for(jobs, 2) {
            Some(pool) => pool.install(|| states.par_iter_mut().with_max_len(1).flat_map_iter(take_jobs).collect()),
            None => states.iter_mut().flat_map(take_jobs).collect(),
        };
        results.sort_unstable_by_key(|(job, _)| *job);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Passes the results of `jobs` to `take` in order, until one fails or `work` returns none. Each thread has its own
    /// state. Threads wait if they get far ahead, so memory does not grow with the number of jobs.
    pub fn stream<S: Default, R: Send>(
        &self,
        jobs: Range<u64>,
        work: impl Fn(&mut S, u64) -> Result<Option<R>> + Sync,
        take: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<()> {
        self.stream_within(4096, jobs, work, take)
    }

    /// The same, for results that are large.
    pub fn stream_large<S: Default, R: Send>(
        &self,
        jobs: Range<u64>,
        work: impl Fn(&mut S, u64) -> Result<Option<R>> + Sync,
        take: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<()> {
        self.stream_within(2 * self.threads() as u64, jobs, work, take)
    }

    fn stream_within<S: Default, R: Send>(
        &self,
        max_waiting: u64,
        jobs: Range<u64>,
        work: impl Fn(&mut S, u64) -> Result<Option<R>> + Sync,
        take: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<()> {
        struct Queue<R, T> {
            next_to_start: u64,
            next_to_take: u64,
            waiting: BTreeMap<u64, Result<Option<R>>>,
            take: T,
            ended: Option<Result<()>>,
        }
        let first = jobs.start;
        let queue = Queue { next_to_start: first, next_to_take: first, waiting: BTreeMap::new(), take, ended: None };
        let queue = Mutex::new(queue);
        let has_moved = Condvar::new();
        let serve = || {
            let (mut state, mut held) = (S::default(), queue.lock().ok()?);
            loop {
                let is_ahead = |queue: &mut Queue<R, _>| {
                    queue.ended.is_none() && queue.next_to_start - queue.next_to_take > max_waiting
                };
                held = has_moved.wait_while(held, is_ahead).ok()?;
                let job = Some(held.next_to_start).filter(|&job| job < jobs.end && held.ended.is_none())?;
                held.next_to_start += 1;
                drop(held);
                // After a panic, the other threads must not wait for this job.
                let result = catch_unwind(AssertUnwindSafe(|| work(&mut state, job))).unwrap_or_else(|panic| {
                    queue.lock().into_iter().for_each(|mut queue| queue.ended = Some(Ok(())));
                    has_moved.notify_all();
                    resume_unwind(panic)
                });
                held = queue.lock().ok()?;
                held.waiting.insert(job, result);
                let Queue { next_to_take, waiting, take, ended, .. } = &mut *held;
                while let (None, Some(result)) = (&ended, waiting.remove(next_to_take)) {
                    *next_to_take += 1;
                    *ended = match result {
                        Ok(Some(result)) => take(result).err().map(Err),
                        other => Some(other.map(drop)),
                    };
                }
                has_moved.notify_all();
            }
        };
        match self.pool_for(1, 0) {
            Some(pool) => drop::<Vec<Option<()>>>(pool.broadcast(|_| serve())),
            None => _ = serve(),
        }
        queue.into_inner().ok().and_then(|queue| queue.ended).unwrap_or(Ok(()))
    }

    /// The threads for a job of size `work`, or none if it is below `threshold` or there is only one thread.
    pub(crate) fn pool_for(&self, work: usize, threshold: usize) -> Option<&ThreadPool> {
        if work < self.threshold(threshold) || self.max_threads == Some(NonZeroUsize::MIN) {
            return None;
        }
        let start = || {
            let cores = host().cores();
            let threads =
                self.max_threads.map_or(cores, |max_threads| max_threads.get().min(cores * self.threshold_divisor));
            let set_up = host().thread_setup();
            // If the system refuses threads, the calling thread gives the same result.
            let build = || ThreadPoolBuilder::new().num_threads(threads).start_handler(move |_| set_up()).build().ok();
            (threads > 1).then(build).flatten().map(|pool| (pool, process::id()))
        };
        self.pool.get_or_init(start).as_ref().filter(|(_, owner)| *owner == process::id()).map(|(pool, _)| pool)
    }
}
