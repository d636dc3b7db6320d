//! Records a run's series as CSV. The rows are kept in an unnamed temporary file, which a crash cannot leave behind.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use ashlab_base::{Decoder, Encoder, Files, RandomAccessFile};
use ashlab_format::escape_csv;
use ashlab_format::render::{Curve, Plot, Style};
use ashlab_rule::Rule;

use crate::Universe;

pub(crate) struct Series {
    rows: BufWriter<Box<dyn RandomAccessFile>>,
    bytes: u64,
}

impl Series {
    /// The temporary file is on the disk that holds `path`.
    pub(crate) fn create(files: &Files, path: &Path) -> io::Result<Self> {
        Ok(Self { rows: BufWriter::new(files.temporary(path)?), bytes: 0 })
    }

    pub(crate) fn record(&mut self, universe: &Universe) -> io::Result<()> {
        if self.bytes == 0 {
            let names = universe.rule().series_names();
            self.line(["generation".into()].into_iter().chain(names.iter().map(|name| escape_csv(name))))?;
        }
        let counts =
            [universe.generation().clone()].into_iter().chain(universe.listed_counts()).map(|count| count.to_string());
        let outputs =
            universe.outputs().into_iter().map(|value| if value.is_nan() { String::new() } else { value.to_string() });
        self.line(counts.chain(universe.field_totals().iter().map(f64::to_string)).chain(outputs))
    }

    /// Plots the rows so far. A long run is thinned to a few thousand rows.
    pub(crate) fn plot(&mut self, rule: &Rule) -> io::Result<Plot> {
        const MAX_POINTS: usize = 6000;
        let (mut kept, mut spacing) = (Vec::<Vec<f64>>::new(), 1);
        self.rows.rewind()?;
        for (number, row) in BufReader::new(self.rows.get_mut().take(self.bytes)).lines().skip(1).enumerate() {
            if number.is_multiple_of(spacing) {
                kept.push(row?.split(',').map(|field| field.parse().unwrap_or(f64::NAN)).collect());
            }
            if kept.len() > MAX_POINTS {
                kept = kept.into_iter().step_by(2).collect();
                spacing *= 2;
            }
        }
        self.rows.seek(SeekFrom::Start(self.bytes))?;
        let points = |series: usize| {
            let points = kept.iter().filter_map(move |row| Some([row[0], *row.get(1 + series)?]));
            points.filter(|[x, y]| (x + y).is_finite())
        };
        Ok(Plot::of_series(rule, "", |series, name| vec![Curve::new(name, Style::Line, points(series))]))
    }

    fn line(&mut self, fields: impl Iterator<Item = String>) -> io::Result<()> {
        let line = fields.collect::<Vec<_>>().join(",") + "\n";
        self.bytes += line.len() as u64;
        self.rows.write_all(line.as_bytes())
    }

    pub(crate) fn remove_last(&mut self, rows: usize) -> io::Result<()> {
        let (mut block, mut line_ends) = ([0; 4096], rows + 1);
        while line_ends > 0 && self.bytes > 0 {
            let start = self.bytes.saturating_sub(block.len() as u64);
            let block = &mut block[..(self.bytes - start) as usize];
            self.rows.seek(SeekFrom::Start(start))?;
            self.rows.get_mut().read_exact(block)?;
            let kept = block.iter().rposition(|&byte| {
                line_ends -= usize::from(byte == b'\n');
                line_ends == 0
            });
            self.bytes = start + kept.map_or(0, |line_end| line_end as u64 + 1);
        }
        self.rows.seek(SeekFrom::Start(self.bytes)).map(drop)
    }

    pub(crate) fn write(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.rows.rewind()?;
        let copied = io::copy(&mut self.rows.get_mut().take(self.bytes), out);
        self.rows.seek(SeekFrom::Start(self.bytes)).and(copied).map(drop)
    }

    pub(crate) fn save(&mut self, out: &mut Encoder<'_>) -> io::Result<()> {
        out.number(self.bytes)?;
        self.write(out.0)
    }

    pub(crate) fn restore(&mut self, input: &mut Decoder<'_>) -> io::Result<()> {
        input.bytes_into(&mut self.rows).map(|bytes| self.bytes = bytes)
    }
}
