//! The files of a run. They are checked before it starts, and none is replaced until all have been written.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use num_bigint::BigUint;
use num_integer::Integer;

use super::Plan;
use super::file::PendingFile;
use super::film::{Film, MAX_FRAMES, USUAL_FRAMES};
use super::series::Series;
use crate::error::{Error, Result};
use crate::format;
use crate::grid::Grid;
use crate::pattern::Pattern;
use crate::render::{self, Framing, PictureOptions};
use crate::rule::Rule;
use crate::universe::Universe;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Rle,
    Plaintext,
    Png,
    Svg,
    Gif,
    Csv,
}

const EXTENSIONS: [(&str, Format); 8] = [
    (".rle", Format::Rle),
    (".rle.gz", Format::Rle),
    (".cells", Format::Plaintext),
    (".cells.gz", Format::Plaintext),
    (".png", Format::Png),
    (".svg", Format::Svg),
    (".gif", Format::Gif),
    (".csv", Format::Csv),
];

fn ends_in(path: &Path, extension: &str) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(extension)
}

fn format_of(path: &Path) -> Result<Format> {
    EXTENSIONS.iter().find(|(extension, _)| ends_in(path, extension)).map(|(_, format)| *format).ok_or_else(|| {
        let extensions = EXTENSIONS.map(|(extension, _)| extension).join(", ");
        Error::input(format!("cannot tell which format to write to {}", path.display()))
            .help(format!("end its name in one of {extensions}"))
    })
}

/// Something that takes a record every `interval` generations from the start.
struct Periodic<T> {
    interval: BigUint,
    recorder: T,
}

pub(super) struct Outputs {
    /// The files that are written at the end.
    files: Vec<(PathBuf, Format)>,
    picture: PictureOptions,
    series: Vec<Periodic<Series>>,
    film: Option<Periodic<Film>>,
}

impl Outputs {
    pub(super) fn open(plan: &Plan, universe: &Universe) -> Result<Self> {
        plan.picture.check()?;
        let mut outputs = Self { files: Vec::new(), picture: plan.picture.clone(), series: Vec::new(), film: None };
        for path in &plan.outputs {
            let format = format_of(path)?;
            match format {
                Format::Csv => {
                    let recorder = Series::create(path, universe, plan.until_settled)?;
                    outputs.series.push(Periodic { interval: plan.every.clone().unwrap_or(1u8.into()), recorder });
                    continue;
                }
                Format::Plaintext => format::check_plaintext_rule(universe.rule())?,
                Format::Gif => outputs.film = Some(film(plan)),
                _ => {}
            }
            // Only a trial: a file left open for the whole run would be left behind if the process were killed.
            PendingFile::create(path)?;
            outputs.files.push((path.clone(), format));
        }
        Ok(outputs)
    }

    /// Generations from `elapsed` to the next record.
    pub(super) fn until_next(&self, elapsed: &BigUint) -> Option<BigUint> {
        let intervals =
            self.series.iter().map(|series| &series.interval).chain(self.film.iter().map(|film| &film.interval));
        intervals.map(|interval| interval - elapsed % interval).min()
    }

    pub(super) fn record(&mut self, universe: &Universe, elapsed: &BigUint) -> Result<()> {
        if let Some(film) = self.film.as_mut().filter(|film| elapsed.is_multiple_of(&film.interval)) {
            film.recorder.record(&universe.pattern());
            if film.recorder.thin() {
                film.interval *= 2u8;
            }
        }
        let mut due = self.series.iter_mut().filter(|series| elapsed.is_multiple_of(&series.interval));
        due.try_for_each(|series| series.recorder.record(universe))
    }

    /// Forgets the records of the `period` generations that followed `elapsed`.
    pub(super) fn rewind(&mut self, elapsed: &BigUint, period: u64) -> Result<()> {
        self.series.iter_mut().try_for_each(|Periodic { interval, recorder }| {
            let rows = (elapsed + period) / &*interval - elapsed / &*interval;
            recorder.take_back(usize::try_from(rows).unwrap_or(usize::MAX))
        })
    }

    /// Writes every file for the generation that `last` holds, and returns warnings about what they lack.
    pub(super) fn finish(mut self, universe: &Universe, last: &Pattern, elapsed: &BigUint) -> Result<Vec<String>> {
        let (mut pending, mut warnings) = (Vec::new(), Vec::new());
        if let Some(film) = &mut self.film {
            film.recorder.end_with(last);
        }
        for (path, format) in &self.files {
            let mut file = PendingFile::create(path)?;
            let warning =
                file.write(|out| packed_if(ends_in(path, ".gz"), out, |out| self.write(*format, last, out)))?;
            warnings.extend(warning.map(|warning| format!("{}: {warning}", path.display())));
            pending.push(file);
        }
        for Periodic { interval, mut recorder } in self.series {
            if !elapsed.is_multiple_of(&interval) {
                recorder.record(universe)?;
            }
            pending.push(recorder.file);
        }
        pending.iter_mut().try_for_each(PendingFile::sync)?;
        pending.into_iter().try_for_each(PendingFile::commit)?;
        Ok(warnings)
    }

    fn write(&self, format: Format, last: &Pattern, out: &mut dyn Write) -> io::Result<Option<String>> {
        let still = || self.picture.framing(self.picture.region(last).as_ref(), Framing::STILL_SIDE);
        let framing = match (format, &self.film) {
            (Format::Plaintext, _) => {
                format::write_plaintext(last, out)?;
                let lost = *last.rule() != Rule::default() || last.grid() != Grid::PLANE;
                return Ok(
                    lost.then(|| "plaintext keeps no rule or grid, so it reads back as Life on the plane".into())
                );
            }
            (Format::Png, _) => render::write_png(last, &still(), out).map(|()| still())?,
            (Format::Svg, _) => render::write_svg(last, &still(), out).map(|()| still())?,
            (Format::Gif, Some(film)) => film.recorder.write(out).map(|()| film.recorder.framing())?,
            _ => return format::write_rle(last, out).map(|()| None),
        };
        let reduced =
            self.picture.cell_size.is_some_and(|asked| framing.sample_pixels < asked || framing.view.zoom_out > 0);
        Ok(reduced.then(|| "cells are smaller than asked, to keep the picture within its size limit".into()))
    }
}

fn film(plan: &Plan) -> Periodic<Film> {
    // A run that may end early starts with every generation, and thins its frames as it goes.
    let planned = plan.generations.as_ref().filter(|_| !plan.until_settled);
    let spread = planned.map_or(BigUint::ZERO, |total| total.div_ceil(&USUAL_FRAMES.into())).max(1u8.into());
    let (interval, most_frames) = plan.every.clone().map_or((spread, USUAL_FRAMES), |every| (every, MAX_FRAMES));
    Periodic { interval, recorder: Film::new(plan.picture.clone(), most_frames) }
}

fn packed_if<T>(pack: bool, out: &mut dyn Write, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
    if !pack {
        return write(out);
    }
    let mut packer = io::BufWriter::new(GzEncoder::new(out, flate2::Compression::default()));
    let result = write(&mut packer)?;
    packer.into_inner()?.finish().map(|_| result)
}
