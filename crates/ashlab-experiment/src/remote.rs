//! A sweep's side of [`remote`]: what its parcels hold, and what a worker does with one.

use std::io;
use std::ops::Range;

use ashlab_analysis::answer_census;
use ashlab_base::{Control, Decoder, Files, Result, encoded};
use ashlab_run::remote::{self, Executor, JobKind, Worker, unreadable};
use ashlab_run::{NoStart, Settings, StartSpec};

use crate::summary::Summary;
use crate::sweep::{SAMPLES, Station, Sweep, seed_of_run};

/// A parcel that has so many bytes takes no further combination of values.
const FULL_BYTES: usize = 1 << 20;

/// Does the jobs of a parcel from a [`Executor`], on one thread, and gives the answer to take back. If `control` is
/// cancelled, the answer is of no use.
pub fn answer(parcel: &[u8], worker: Worker, control: &Control) -> Result<Vec<u8>> {
    remote::open(parcel, control, |kind, jobs, input| match kind {
        JobKind::Sweep => answer_sweep(jobs, input, worker, control),
        JobKind::Census => answer_census(jobs, input, worker, control),
    })
}

impl Sweep {
    /// As [`run`](Self::run), with the same rows in the same file, but the runs are done where `executor` takes them.
    pub fn run_through(&self, executor: &mut dyn Executor, settings: &Settings, control: &Control) -> Result<Summary> {
        let mut book = self.open_book(settings, |job| seed_of_run(settings.seed, job))?;
        let head = encoded(|out| {
            out.numbers([settings.seed, settings.memory.unwrap_or(0), self.runs])?;
            out.numbers([self.setup.generations, self.setup.until_settled.into()])?;
            out.bytes(settings.engine.to_string().as_bytes()).and(out.texts(&book.summary.columns))
        });
        let mut latest = (u64::MAX, Vec::new());
        let pack = |jobs: Range<u64>| {
            let (mut content, mut end) = (head.clone(), jobs.start);
            while end < jobs.end && (end == jobs.start || content.len() < FULL_BYTES) {
                let point = end / self.runs;
                if latest.0 != point {
                    let stage = match self.stage(point, settings.seed) {
                        Err(_) if end > jobs.start => break,
                        stage => stage?,
                    };
                    latest = (point, encoded(|out| out.bytes(&serde_json::to_vec(&stage.to_spec())?)));
                }
                content.extend(&latest.1);
                end = jobs.end.min((point + 1) * self.runs);
            }
            Ok((content, end))
        };
        remote::spread(
            (JobKind::Sweep, book.summary.runs..self.jobs()),
            executor,
            control,
            pack,
            |mut jobs, mut rows| {
                jobs.try_for_each(|_| book.enter(&Decoder(&mut rows).texts().map_err(unreadable)?, control))
            },
        )?;
        book.close()
    }
}

fn answer_sweep(jobs: Range<u64>, input: &mut Decoder<'_>, worker: Worker, control: &Control) -> Result<Vec<u8>> {
    let mut numbers = || (0..5).map(|_| input.number()).collect::<io::Result<Vec<_>>>();
    let [seed, memory, runs, generations, stops] = numbers().map_err(unreadable)?[..] else { unreachable!() };
    let (mut settings, length) = (Settings::default(), (generations, stops == 1));
    settings.engine = input.text().map_err(unreadable)?.parse()?;
    let (memory, columns) = (Some(worker.memory_for_job(memory)), input.texts().map_err(unreadable)?);
    let (mut station, mut rows) = (None, Vec::new());
    for job in jobs {
        let station = match station.take().filter(|_| !job.is_multiple_of(runs)) {
            Some(known) => station.insert(known),
            None => {
                let spec = input.bytes().and_then(|json| Ok(serde_json::from_slice::<StartSpec>(&json)?));
                let mut options = settings.read_options();
                options.files = Files::none();
                station.insert(Station::new(
                    spec.map_err(unreadable)?.resolve(&options, NoStart::Error)?,
                    length,
                    &columns,
                ))
            }
        };
        let settings = settings.for_job(seed_of_run(seed, job), memory);
        let Some(record) = station.record(job, &settings, SAMPLES, &control.silenced())? else { break };
        rows.extend(encoded(|out| out.texts(&record.fields)));
    }
    Ok(rows)
}
