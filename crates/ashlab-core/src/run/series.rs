//! The population of each generation, streamed to a CSV file.

use std::collections::VecDeque;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use num_bigint::BigUint;

use super::cycle::MAX_PERIOD;
use super::file::PendingFile;
use crate::error::Result;
use crate::universe::Universe;

pub(super) struct Series {
    pub(super) file: PendingFile,
    bytes: u64,
    /// Where the latest rows start, if they may have to be taken back.
    row_starts: Option<VecDeque<u64>>,
}

impl Series {
    pub(super) fn create(path: &Path, universe: &Universe, may_rewind: bool) -> Result<Self> {
        let mut series = Self { file: PendingFile::create(path)?, bytes: 0, row_starts: None };
        series.line("generation", "population", &universe.rule().state_names())?;
        series.row_starts = may_rewind.then(VecDeque::new);
        Ok(series)
    }

    pub(super) fn record(&mut self, universe: &Universe) -> Result<()> {
        if let Some(starts) = &mut self.row_starts {
            starts.push_back(self.bytes);
            starts.drain(..starts.len().saturating_sub(MAX_PERIOD + 1));
        }
        let counts = universe.state_counts();
        self.line(universe.generation(), counts.iter().sum::<BigUint>(), &counts)
    }

    /// A single live state has no column of its own, since it equals the population.
    fn line(&mut self, first: impl ToString, second: impl ToString, states: &[impl ToString]) -> Result<()> {
        let mut fields = vec![first.to_string(), second.to_string()];
        fields.extend(states.iter().filter(|_| states.len() > 1).map(ToString::to_string));
        let line = fields.join(",") + "\n";
        self.bytes += line.len() as u64;
        self.file.write(|out| out.write_all(line.as_bytes()))
    }

    pub(super) fn take_back(&mut self, rows: usize) -> Result<()> {
        let Some(starts) = &mut self.row_starts else { return Ok(()) };
        self.bytes = starts.drain(starts.len().saturating_sub(rows)..).next().unwrap_or(self.bytes);
        self.file.write(|out| {
            out.seek(SeekFrom::Start(self.bytes))?;
            out.get_ref().as_file().set_len(self.bytes)
        })
    }
}
