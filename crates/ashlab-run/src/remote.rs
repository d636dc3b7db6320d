//! Numbered jobs on other machines. They go out in parcels that need no file, and are taken back in order, so the result
//! is that of a local run. Whoever carries the parcels also schedules them, and runs one again if its worker dies.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroU64;
use std::ops::Range;
use std::time::Duration;

use ashlab_base::{Budget, Control, Decoder, Error, Result, encoded, printable};

const RELEASE: &str = concat!("ashlab ", env!("CARGO_PKG_VERSION"));

/// A parcel should take its worker this long, and longer if it is slow to send.
const PARCEL_SECONDS: f64 = 0.5;
const BYTES_A_SECOND: f64 = 5e6;
const MAX_JOBS: u64 = 1 << 16;

/// Parcels under way: so many for each worker that is seen to be busy, within these bounds.
const PARCELS_PER_WORKER: f64 = 4.0;
const UNDER_WAY: [u64; 2] = [8, 4096];
const MAX_BYTES_UNDER_WAY: usize = 1 << 30;

/// Answers that wait for an earlier one may be so many times as many.
const BACKLOG: u64 = 8;

/// Takes parcels to workers that call `answer`, and brings back what that gives. If it fails, it cancels
/// the [`Control`] of the work.
pub trait Executor {
    /// Starts a parcel on its way.
    fn send(&mut self, ticket: u64, parcel: Vec<u8>);

    /// Waits a fraction of a second at most, and gives the answers that have come, each with its parcel's ticket.
    fn collect(&mut self) -> Vec<(u64, Vec<u8>)>;
}

/// The worker that answers a parcel. Its jobs share one memory budget, as the threads of a local run do.
#[derive(Clone, Copy, Debug)]
pub struct Worker {
    /// How many parcels it may work on at once.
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
    /// One job's share of the budget in a parcel, where 0 stands for the default.
    pub fn memory_for_job(self, asked: u64) -> u64 {
        let usual = || Budget::default().bytes().min(self.memory_limit.unwrap_or(u64::MAX) / 2);
        (if asked > 0 { asked } else { usual() }) / self.threads
    }
}

#[derive(Clone, Copy)]
pub enum JobKind {
    Sweep,
    Census,
}

pub fn unreadable(error: io::Error) -> Error {
    Error::input(format!("a parcel of jobs, or its answer, is damaged: {error}"))
}

/// Sends all of `jobs`, until `control` is cancelled. `pack` gives the content for some jobs, and where it stopped; `take`
/// gets the answers in order.
pub fn spread(
    (kind, jobs): (JobKind, Range<u64>),
    executor: &mut dyn Executor,
    control: &Control,
    mut pack: impl FnMut(Range<u64>) -> Result<(Vec<u8>, u64)>,
    mut take: impl FnMut(Range<u64>, &[u8]) -> Result<()>,
) -> Result<()> {
    // A parcel's ticket is its first job.
    let (mut away, mut back) = (BTreeMap::<u64, (u64, usize)>::new(), BTreeMap::<u64, (u64, Vec<u8>)>::new());
    let (mut sent, mut taken, mut size, mut worked, started) = (jobs.start, jobs.start, 1, 0.0, control.now());
    // As in a local run, the jobs before one that fails are still taken.
    let (mut last, mut outcome) = (jobs.end, Ok(()));
    while taken < last && !control.is_cancelled() {
        let busy = worked / (control.now() - started).as_secs_f64();
        let window = ((PARCELS_PER_WORKER * busy) as u64).clamp(UNDER_WAY[0], UNDER_WAY[1]);
        let mut bytes: usize = away.values().map(|(_, bytes)| bytes).sum();
        while sent < last
            && (away.len() as u64) < window
            && (back.len() as u64) < BACKLOG * window
            && bytes < MAX_BYTES_UNDER_WAY
            && !control.is_cancelled()
        {
            // The last parcels are small, so that all workers end together.
            let (content, end) = match pack(sent..sent + size.min((last - sent).div_ceil(window))) {
                Ok(packed) => packed,
                Err(error) => {
                    (last, outcome) = (sent, Err(error));
                    break;
                }
            };
            let head = encoded(|out| out.bytes(RELEASE.as_bytes()).and(out.numbers([kind as u64, sent, end])));
            away.insert(sent, (end, content.len()));
            bytes += content.len();
            executor.send(std::mem::replace(&mut sent, end), [head, content].concat());
        }
        for (first, answer) in executor.collect() {
            let Some((end, bytes)) = away.remove(&first) else { continue };
            let seconds = Duration::from_nanos(Decoder(&mut &answer[..]).number().map_err(unreadable)?).as_secs_f64();
            let wanted = PARCEL_SECONDS.max(bytes as f64 / BYTES_A_SECOND) / seconds;
            size = (((end - first) as f64 * wanted.min(4.0)) as u64).clamp(1, MAX_JOBS);
            worked += seconds;
            back.insert(first, (end, answer));
        }
        while let Some((end, answer)) = back.remove(&taken) {
            take(std::mem::replace(&mut taken, end)..end, &answer[size_of::<u64>()..])?;
        }
    }
    outcome
}

/// Has `work` do the jobs of a parcel, and notes in the answer how long that took.
pub fn open(
    mut parcel: &[u8],
    control: &Control,
    work: impl FnOnce(JobKind, Range<u64>, &mut Decoder<'_>) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let (input, started) = (&mut Decoder(&mut parcel), control.now());
    let release = input.text().map_err(unreadable)?;
    if release != RELEASE {
        let cause = format!("this worker has {RELEASE}, and its jobs come from {:.40}", printable(&release));
        return Err(Error::unsupported(cause).help("install the same release everywhere"));
    }
    let mut head = || Ok(([JobKind::Sweep, JobKind::Census][input.index(2)?], input.number()?..input.number()?));
    let (kind, jobs) = head().map_err(unreadable)?;
    let content = work(kind, jobs, input)?;
    Ok([&((control.now() - started).as_nanos() as u64).to_le_bytes()[..], &content].concat())
}
