//! Runs numbered jobs on other machines. Jobs are sent in self-contained batches, and their results are used in order,
//! so the outcome is that of a local run. The [`Executor`] schedules the batches, and retries one whose worker dies.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroU64;
use std::ops::Range;
use std::time::Duration;

use ashlab_base::{Budget, Control, Decoder, Error, Result, encoded, printable};

const RELEASE: &str = concat!("ashlab ", env!("CARGO_PKG_VERSION"));

/// The target duration of a batch. It is longer if the batch is slow to send.
const BATCH_SECONDS: f64 = 0.5;
const BYTES_A_SECOND: f64 = 5e6;
const MAX_JOBS: u64 = 1 << 16;

/// The batches in flight: this many for each busy worker, within these bounds.
const BATCHES_PER_WORKER: f64 = 4.0;
const IN_FLIGHT: [u64; 2] = [8, 4096];
const MAX_BYTES_IN_FLIGHT: usize = 1 << 30;

/// This many times as many results may wait for an earlier one.
const BACKLOG: u64 = 8;

/// Sends batches to workers that call `answer`, and returns the results. On failure it cancels the [`Control`].
pub trait Executor {
    fn send(&mut self, id: u64, batch: Vec<u8>);

    /// Waits a fraction of a second at most, and returns the results that have arrived, each with its batch's id.
    fn collect(&mut self) -> Vec<(u64, Vec<u8>)>;
}

/// The worker that runs a batch. Its jobs share one memory budget, as the threads of a local run do.
#[derive(Clone, Copy, Debug)]
pub struct Worker {
    /// How many batches it may run at once.
    pub threads: NonZeroU64,
    /// The most bytes that it may use, if it has a limit of its own.
    pub memory_limit: Option<u64>,
}

impl Default for Worker {
    fn default() -> Self {
        Self { threads: NonZeroU64::MIN, memory_limit: None }
    }
}

impl Worker {
    /// One job's share of the budget that a batch asks for, where 0 stands for the default.
    pub fn memory_for_job(self, asked: u64) -> u64 {
        let default = || Budget::default().bytes().min(self.memory_limit.unwrap_or(u64::MAX) / 2);
        (if asked > 0 { asked } else { default() }) / self.threads
    }
}

#[derive(Clone, Copy)]
pub enum JobKind {
    Runs,
    Census,
    Reactions,
    Games,
    Pairings,
}

pub fn unreadable(error: io::Error) -> Error {
    Error::input(format!("a batch of jobs, or its result, is damaged: {error}"))
}

/// Runs all `jobs`, unless `control` is cancelled. `pack` encodes some of a range of jobs, and returns where it
/// stopped. `take` receives the results in order.
pub fn distribute(
    (kind, jobs): (JobKind, Range<u64>),
    executor: &mut dyn Executor,
    control: &Control,
    mut pack: impl FnMut(Range<u64>) -> Result<(Vec<u8>, u64)>,
    mut take: impl FnMut(Range<u64>, &[u8]) -> Result<()>,
) -> Result<()> {
    // Both are keyed by a batch's id, which is its first job. They hold its end, and its size or its result.
    let mut in_flight = BTreeMap::<u64, (u64, usize)>::new();
    let mut finished = BTreeMap::<u64, (u64, Vec<u8>)>::new();
    let (mut sent, mut taken) = (jobs.start, jobs.start);
    let (mut size, mut worked, started) = (1, 0.0, control.now());
    // As in a local run, the jobs before one that fails still count.
    let (mut last, mut outcome) = (jobs.end, Ok(()));
    while taken < last && !control.is_cancelled() {
        let busy = worked / (control.now() - started).as_secs_f64();
        let window = ((BATCHES_PER_WORKER * busy) as u64).clamp(IN_FLIGHT[0], IN_FLIGHT[1]);
        let mut bytes: usize = in_flight.values().map(|(_, bytes)| bytes).sum();
        while sent < last
            && (in_flight.len() as u64) < window
            && (finished.len() as u64) < BACKLOG * window
            && bytes < MAX_BYTES_IN_FLIGHT
            && !control.is_cancelled()
        {
            // The last batches are small, so that all workers finish together.
            let (content, end) = match pack(sent..sent + size.min((last - sent).div_ceil(window))) {
                Ok(packed) => packed,
                Err(error) => {
                    (last, outcome) = (sent, Err(error));
                    break;
                }
            };
            let head = encoded(|out| out.bytes(RELEASE.as_bytes()).and(out.numbers([kind as u64, sent, end])));
            in_flight.insert(sent, (end, content.len()));
            bytes += content.len();
            executor.send(std::mem::replace(&mut sent, end), [head, content].concat());
        }
        for (first, result) in executor.collect() {
            let Some((end, bytes)) = in_flight.remove(&first) else { continue };
            let seconds = Duration::from_nanos(Decoder(&mut &result[..]).number().map_err(unreadable)?).as_secs_f64();
            let wanted = BATCH_SECONDS.max(bytes as f64 / BYTES_A_SECOND) / seconds;
            size = (((end - first) as f64 * wanted.min(4.0)) as u64).clamp(1, MAX_JOBS);
            worked += seconds;
            finished.insert(first, (end, result));
        }
        while let Some((end, result)) = finished.remove(&taken) {
            take(std::mem::replace(&mut taken, end)..end, &result[size_of::<u64>()..])?;
        }
    }
    outcome
}

/// Decodes a batch, calls `work` on its jobs, and prefixes the result with the time taken.
pub fn open(
    mut batch: &[u8],
    control: &Control,
    work: impl FnOnce(JobKind, Range<u64>, &mut Decoder<'_>) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let (input, started) = (&mut Decoder(&mut batch), control.now());
    let release = input.text().map_err(unreadable)?;
    if release != RELEASE {
        let cause = format!("this worker has {RELEASE}, and its jobs come from {:.40}", printable(&release));
        return Err(Error::unsupported(cause).help("install the same release everywhere"));
    }
    let kinds = [JobKind::Runs, JobKind::Census, JobKind::Reactions, JobKind::Games, JobKind::Pairings];
    let mut head = || Ok((kinds[input.index(kinds.len())?], input.number()?..input.number()?));
    let (kind, jobs) = head().map_err(unreadable)?;
    let content = work(kind, jobs, input)?;
    Ok([&((control.now() - started).as_nanos() as u64).to_le_bytes()[..], &content].concat())
}
