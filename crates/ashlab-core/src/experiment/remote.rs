//! A sweep's side of [`dispatch`]: what its parcels hold, and what a worker does with one.

use std::io;
use std::num::NonZeroUsize;
use std::ops::Range;

use super::setup::Stage;
use super::summary::Summary;
use super::sweep::{SAMPLES, Station, Sweep, seed_of_run};
use crate::analysis::answer_census;
use crate::control::Control;
use crate::dispatch::{self, Courier, Errand, Worker, unreadable};
use crate::error::Result;
use crate::universe::Settings;
use crate::wire::{Decoder, encoded};

/// A parcel that has so many bytes takes no further combination of values.
const FULL_BYTES: usize = 1 << 20;

/// Does the jobs of a parcel from a [`Courier`], on one thread, and gives the answer to take back. If `control` is
/// cancelled, the answer is of no use.
pub fn answer(parcel: &[u8], worker: Worker, control: &Control) -> Result<Vec<u8>> {
    dispatch::open(parcel, |errand, jobs, input| match errand {
        Errand::Sweep => answer_sweep(jobs, input, worker, control),
        Errand::Census => answer_census(jobs, input, worker, control),
    })
}

impl Sweep {
    /// As [`run`](Self::run), with the same rows in the same file, but the runs are done where `courier` takes them.
    #[instability::unstable]
    pub fn run_through(&self, courier: &mut dyn Courier, settings: &Settings, control: &Control) -> Result<Summary> {
        let mut book = self.open_book(settings, |job| seed_of_run(settings.seed, job))?;
        let head = encoded(|out| {
            out.numbers([settings.seed, settings.memory.unwrap_or(0), self.runs])?;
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
                    latest = (point, encoded(|out| stage.save(out)));
                }
                content.extend(&latest.1);
                end = jobs.end.min((point + 1) * self.runs);
            }
            Ok((content, end))
        };
        dispatch::spread(
            (Errand::Sweep, book.summary.runs..self.jobs()),
            courier,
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
    let mut head =
        || io::Result::Ok((input.number()?, input.number()?, input.number()?, input.text()?, input.texts()?));
    let (seed, memory, runs, engine, columns) = head().map_err(unreadable)?;
    let (memory, threads, engine) = (Some(worker.memory_for_job(memory)), Some(NonZeroUsize::MIN), engine.parse()?);
    let (mut station, mut rows) = (None, Vec::new());
    for job in jobs {
        let station = match station.take().filter(|_| !job.is_multiple_of(runs)) {
            Some(known) => station.insert(known),
            None => station.insert(Station::new(Stage::restore(input).map_err(unreadable)?, &columns)),
        };
        let settings = Settings { seed: seed_of_run(seed, job), memory, threads, engine, ..Settings::default() };
        let Some(record) = station.record(job, &settings, SAMPLES, &control.silenced())? else { break };
        rows.extend(encoded(|out| out.texts(&record.fields)));
    }
    Ok(rows)
}
