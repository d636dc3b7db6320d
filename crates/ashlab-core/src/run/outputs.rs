//! The files of a run. They are checked before it starts, and none is replaced unless all have been written.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use flate2::write::GzEncoder;

use super::Plan;
use super::records::Records;
use crate::control::Control;
use crate::engine;
use crate::error::{Error, Result};
use crate::file::{self, PendingFile, Role, allow_update, free_path, is_same, note_diverted};
use crate::format::{self, MapFormat};
use crate::grid::{Grid, Size};
use crate::memory::{Budget, check_extra};
use crate::number::{byte_size, with_commas};
use crate::pattern::Pattern;
use crate::render::{self, Framing, Medium, PictureOptions, Plot};
use crate::rule::Rule;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Rle,
    Macrocell,
    Plaintext,
    Png,
    Svg,
    Gif,
    Csv,
    Table,
    Clusters,
    Map(MapFormat),
    /// That of an ESRI grid, in a file beside it.
    Projection,
    Plot,
}

const EXTENSIONS: [(&str, Format); 16] = [
    (".rle", Format::Rle),
    (".rle.gz", Format::Rle),
    (".mc", Format::Macrocell),
    (".mc.gz", Format::Macrocell),
    (".cells", Format::Plaintext),
    (".cells.gz", Format::Plaintext),
    (".png", Format::Png),
    (".svg", Format::Svg),
    (".gif", Format::Gif),
    (".nodes.csv", Format::Table),
    (".cells.csv", Format::Table),
    (".clusters.csv", Format::Clusters),
    (".csv", Format::Csv),
    (".asc", Format::Map(MapFormat::Esri)),
    (".tif", Format::Map(MapFormat::GeoTiff)),
    (".tiff", Format::Map(MapFormat::GeoTiff)),
];

/// A run that took this long is not left to be done again because its pattern is too large for the format asked for.
const WORTH_KEEPING: Duration = Duration::from_secs(2);

struct Output {
    path: PathBuf,
    extension: &'static str,
    format: Format,
}

impl Output {
    fn new(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy().to_ascii_lowercase();
        let known = EXTENSIONS.iter().find(|(extension, _)| name.ends_with(extension));
        known.map(|&(extension, format)| Self { path: path.to_owned(), extension, format }).ok_or_else(|| {
            let extensions = EXTENSIONS.map(|(extension, _)| extension).join(", ");
            Error::input(format!("cannot tell which format to write to {}", path.display()))
                .help(format!("the formats that ashlab writes end in {extensions}"))
        })
    }

    fn holds_pattern(&self) -> bool {
        matches!(self.format, Format::Rle | Format::Macrocell | Format::Plaintext)
    }

    /// About how much memory it takes beside the pattern, where that may be much.
    fn bytes_to_write(&self, picture: &PictureOptions, grid: &Grid) -> u128 {
        let area = |size: Option<Size>| size.map_or(0, |size| u128::from(size.width()) * u128::from(size.height()));
        match self.format {
            Format::Table => 2 * area(grid.size()),
            Format::Map(_) => 9 * area(grid.size()),
            Format::Clusters => 12 * area(grid.size()),
            Format::Png | Format::Svg => 6 * area(picture.size).min(area(grid.size().or(picture.size))),
            _ => 0,
        }
    }

    fn stem(&self) -> String {
        let name = self.path.to_string_lossy();
        name[..name.len() - self.extension.len()].into()
    }

    fn as_macrocell(&self) -> Self {
        Self { path: (self.stem() + ".mc").into(), extension: ".mc", format: Format::Macrocell }
    }
}

pub(super) struct Outputs {
    files: Vec<Output>,
    picture: PictureOptions,
    pub(super) is_bounded: bool,
    budget: Budget,
    /// From when on the run is worth keeping, unless a checkpoint keeps it anyway.
    precious_from: Option<Instant>,
}

impl Outputs {
    pub(super) fn check(plan: &Plan, pattern: &Pattern, budget: Budget) -> Result<Self> {
        let (rule, grid) = (pattern.rule(), pattern.grid());
        render::check_show(rule, grid, plan.picture.show.as_deref())?;
        plan.picture.check()?;
        let mut files: Vec<_> = plan.outputs.iter().map(|path| Output::new(path)).collect::<Result<_>>()?;
        if let Some(path) = &plan.plot {
            if files.iter().any(|file| is_same(&file.path, path)) {
                return Err(Error::input(format!("{} cannot be both a picture and the plot", path.display())));
            }
            files.push(Output { path: path.clone(), extension: Plot::check_path(path)?, format: Format::Plot });
        }
        let mut projections = Vec::new();
        for file in &files {
            if let Format::Map(format) = file.format
                && format.check(pattern, &file.path)?
            {
                projections.push(Output {
                    path: (file.stem() + ".prj").into(),
                    extension: ".prj",
                    format: Format::Projection,
                });
            }
        }
        files.extend(projections);
        for file in &files {
            let refusal = match file.format {
                Format::Table | Format::Clusters if grid.size().is_none() => {
                    Some("a table of cells or clusters needs a bounded grid")
                }
                Format::Map(_) if grid.size().is_none() || !grid.is_flat() => {
                    Some("a map is bounded, and has two dimensions")
                }
                _ if file.holds_pattern() && grid.is_graph() => {
                    Some("write the nodes of a graph to a name that ends in .nodes.csv")
                }
                Format::Macrocell | Format::Plaintext if !grid.is_flat() => Some("write .rle instead"),
                _ => None,
            };
            if let Some(help) = refusal {
                return Err(
                    Error::unsupported(format!("{} cannot hold a pattern on {grid}", file.path.display())).help(help)
                );
            } else if file.format == Format::Plaintext {
                format::check_plaintext_rule(rule)?;
            }
            if plan.checkpoint.as_ref().is_some_and(|checkpoint| is_same(&checkpoint.path, &file.path)) {
                return Err(Error::input(format!(
                    "{} cannot be both an output and the checkpoint",
                    file.path.display()
                )));
            }
            check_extra(file.bytes_to_write(&plan.picture, grid), || format!("writing {}", file.path.display()))?;
            if file.holds_pattern() || file.format == Format::Table {
                allow_update(&file.path, Role::Start, file.extension);
            }
            // Only a trial: a file left open for the whole run would be left behind if the process were killed.
            PendingFile::create(&file.path)?;
        }
        let precious_from = plan.checkpoint.is_none().then(|| Instant::now() + WORTH_KEEPING);
        Ok(Self { files, picture: plan.picture.clone(), is_bounded: grid.size().is_some(), budget, precious_from })
    }

    pub(super) fn format_of(path: &Path) -> Result<Format> {
        Output::new(path).map(|output| output.format)
    }

    pub(super) fn first(&self, format: Format) -> Option<&Path> {
        self.files.iter().find(|file| file.format == format).map(|file| &*file.path)
    }

    /// Writes every file, and returns warnings about what they lack. If the run had a `failure`, or a file has one,
    /// no existing file is replaced: the others are kept under free names, which the error lists.
    pub(super) fn write(
        &self,
        last: &Pattern,
        records: &mut Records,
        mut failure: Option<Error>,
        control: &Control,
    ) -> Result<Vec<String>> {
        let (mut written, mut warnings) = (Vec::new(), last.warnings().to_vec());
        let unbounded = last.field_totals().into_iter().filter(|(_, total)| !total.is_finite());
        warnings.extend(unbounded.map(|(name, _)| format!("the field {name} is no longer a finite number everywhere: look for a division by 0, or a rate that is too high")));
        for output in &self.files {
            let outcome = self.prepare(output, last, records, control).map(|(file, warning)| {
                warnings.extend(warning.map(|warning| format!("{}: {warning}", output.path.display())));
                written.push((output, file));
            });
            failure = failure.or(outcome.err());
        }
        let Some(failure) = failure else {
            if !file::is_partial() {
                return written.into_iter().try_for_each(|(_, file)| file.replace()).map(|()| warnings);
            }
            for (output, path) in keep_beside(written) {
                let path = path?;
                if path != output.path {
                    note_diverted(&output.path, &path);
                }
            }
            return Ok(warnings);
        };
        let has_pattern = written.iter().any(|(output, _)| output.holds_pattern());
        let wanted = self.files.iter().find(|output| output.holds_pattern());
        let is_precious = self.precious_from.is_some_and(|from| Instant::now() >= from);
        let stand_in = wanted.filter(|_| is_precious && !has_pattern).map(Output::as_macrocell);
        if let Some(output) = &stand_in
            && let Ok((file, _)) = self.prepare(output, last, records, control)
        {
            written.push((output, file));
        }
        let kept = keep_beside(written).into_iter().filter_map(|(_, path)| Some(path.ok()?.display().to_string()));
        let kept: Vec<_> = kept.collect();
        let note = format!("generation {} was written to {}", with_commas(last.generation()), kept.join(", "));
        Err(if kept.is_empty() { failure } else { failure.help(note) })
    }

    /// One file, whole and on the disk but not yet in its place, with a warning if it lacks something.
    fn prepare(
        &self,
        output: &Output,
        last: &Pattern,
        records: &mut Records,
        control: &Control,
    ) -> Result<(PendingFile, Option<String>)> {
        let mut file = PendingFile::create(&output.path)?;
        let warning = file.write(|out| self.write_one(output, last, records, out, control))?;
        file.sync().map(|()| (file, warning))
    }

    fn write_one(
        &self,
        output: &Output,
        last: &Pattern,
        records: &mut Records,
        out: &mut dyn Write,
        control: &Control,
    ) -> io::Result<Option<String>> {
        if !output.extension.ends_with(".gz") {
            return self.write_format(output, last, records, &mut Watched { out, control, bytes: 0 });
        }
        let mut packer = BufWriter::new(GzEncoder::new(out, flate2::Compression::default()));
        let warning = self.write_format(output, last, records, &mut Watched { out: &mut packer, control, bytes: 0 })?;
        packer.into_inner()?.finish().map(|_| warning)
    }

    fn write_format(
        &self,
        output: &Output,
        last: &Pattern,
        records: &mut Records,
        out: &mut Watched<'_>,
    ) -> io::Result<Option<String>> {
        let unreadable = |out: &Watched<'_>| {
            (out.bytes > format::MAX_BYTES)
                .then(|| format!("ashlab cannot read it back, as it passes {}", byte_size(format::MAX_BYTES.into())))
        };
        let format = output.format;
        match (format, records.film()) {
            (Format::Rle, _) => format::write_rle(last, self.budget, out).map(|()| unreadable(out)),
            (Format::Macrocell, _) => format::write_macrocell(last, self.budget, out).map(|()| unreadable(out)),
            (Format::Plaintext, _) => {
                let is_special = *last.rule() != Rule::default() || *last.grid() != Grid::PLANE;
                let warning = is_special.then(|| {
                    "plaintext has its rule and grid only in a comment, so Golly opens it as Life on the plane".into()
                });
                format::write_plaintext(last, self.budget, out).map(|()| warning)
            }
            (Format::Png | Format::Svg, _) => {
                let portrait = &*last.portrait(self.picture.show.as_deref()).map_err(io::Error::other)?;
                let framing = self.picture.framing(self.picture.region(portrait).as_ref(), Medium::STILL);
                match &last.grid().graph {
                    _ if format == Format::Png => render::write_png(portrait, &framing, out),
                    Some(graph) if self.picture.show.is_none() && self.picture.view.is_none() => {
                        render::write_graph_svg(last, graph, portrait, framing.pixels()[0], out)
                    }
                    _ => render::write_svg(portrait, &framing, out),
                }
                .map(|()| self.missed(portrait).or(self.reduced(&framing)))
            }
            (Format::Table, _) => format::write_nodes(last, out).map(|()| None),
            (Format::Clusters, _) => {
                let rect =
                    last.grid().size().map(Size::centred).ok_or_else(|| io::Error::other("the grid is not bounded"))?;
                let sizes =
                    last.body.rows(self.budget).and_then(|cells| engine::cluster_sizes(&last.label, rect, &cells));
                format::write_clusters(last.rule(), sizes.map_err(io::Error::other)?, out).map(|()| None)
            }
            (Format::Map(format), _) => format.write(last, self.picture.show.as_deref(), out).map(|()| None),
            (Format::Projection, _) => format::write_projection(last, out).map(|()| None),
            (Format::Plot, _) => records.plot(last.rule())?.write(output.extension, out).map(|()| None),
            (Format::Gif, Some(film)) => film.write(out).map(|()| self.reduced(&film.framing())),
            _ => records.write_series(out).map(|()| None),
        }
    }

    fn reduced(&self, framing: &Framing) -> Option<String> {
        let reduced =
            self.picture.cell_size.is_some_and(|asked| framing.sample_pixels < asked || framing.view.zoom_out > 0);
        reduced.then(|| "cells are smaller than asked, to keep the picture within its size limit".into())
    }

    fn missed(&self, last: &Pattern) -> Option<String> {
        let (view, live) = (self.picture.view.as_ref()?, last.bounds()?);
        (!view.overlaps(&live)).then(|| {
            format!("the view misses the pattern, which is at {},{},{},{}", live.x, live.y, live.width, live.height)
        })
    }
}

/// Gives files names that are free, and says which. A projection goes with its grid, or nowhere.
fn keep_beside(written: Vec<(&Output, PendingFile)>) -> Vec<(&Output, Result<PathBuf>)> {
    let mut kept: Vec<(&Output, Result<PathBuf>)> = Vec::new();
    for (output, file) in written {
        let path = if output.format == Format::Projection {
            let grid = kept
                .iter()
                .find(|(grid, _)| grid.format == Format::Map(MapFormat::Esri) && grid.stem() == output.stem());
            let Some((_, Ok(grid))) = grid else { continue };
            grid.with_extension("prj")
        } else {
            free_path(&output.path)
        };
        kept.push((output, file.commit_as(&path).map(|()| path)));
    }
    kept
}

/// Counts what is written, and fails once the caller has given up.
struct Watched<'a> {
    out: &'a mut dyn Write,
    control: &'a Control,
    bytes: u64,
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.control.is_abandoned() {
            return Err(io::Error::other("interrupted"));
        }
        self.out.write(bytes).inspect(|&length| self.bytes += length as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_too_large_for_rle_is_kept_as_macrocell() {
        let folder = tempfile::tempdir().unwrap();
        let plan = Plan { outputs: vec![folder.path().join("huge.rle")], ..Plan::default() };
        let full: String = (4..40).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
        let huge = Pattern::parse(format!("[M2]\n*$\n{full}")).unwrap();
        let outputs = Outputs::check(&plan, &huge, Budget::default()).unwrap();
        let outputs = Outputs { precious_from: Some(Instant::now()), ..outputs };
        let error =
            outputs.write(&huge, &mut Records::new(&plan, &outputs).unwrap(), None, &Control::default()).unwrap_err();
        assert!(error.to_string().contains("huge.mc") && !plan.outputs[0].exists(), "{error}");
        let kept = Pattern::load(folder.path().join("huge.mc"), &Default::default()).unwrap();
        assert_eq!(kept.population(), (1u128 << 72).into());
    }
}
