//! Writing a pattern as it is, with no engine.

use std::path::{Path, PathBuf};

use super::Plan;
use super::outputs::{Format, Outputs};
use super::records::Records;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::file::PendingFile;
use crate::memory::Budget;
use crate::pattern::Pattern;
use crate::render::{Medium, PictureOptions};

/// Files that show a pattern as it is.
pub(crate) struct Stills(Plan, Outputs);

impl Stills {
    /// Takes those of `paths` that are pictures, maps or tables of cells, and gives back the CSV files of series.
    pub(crate) fn check(paths: &[PathBuf], picture: &PictureOptions, like: &Pattern) -> Result<(Self, Vec<PathBuf>)> {
        let (mut plan, mut series) = (Plan { picture: picture.clone(), ..Plan::default() }, Vec::new());
        for path in paths {
            let format = Outputs::format_of(path)?;
            // The chances of many runs are no later state of their start, and so may not replace it.
            PendingFile::create(path)?;
            match format {
                Format::Csv => series.push(path.clone()),
                Format::Png | Format::Svg | Format::Table | Format::Map(_) if like.grid().size().is_some() => {
                    plan.outputs.push(path.clone())
                }
                Format::Png | Format::Svg | Format::Table | Format::Map(_) => {
                    let error = Error::unsupported(format!(
                        "{} would map many runs, which needs a bounded grid",
                        path.display()
                    ));
                    return Err(error.help("give it one, as in --grid box:256x256"));
                }
                _ => {
                    let help = "many runs give a .csv and, on a bounded grid, .png, .svg, .asc, .tif, .cells.csv and .nodes.csv";
                    return Err(Error::unsupported(format!("{} can hold only one run", path.display())).help(help));
                }
            }
        }
        Outputs::check(&plan, like, Budget::default()).map(|outputs| (Self(plan, outputs), series))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.outputs.is_empty()
    }

    pub(crate) fn write(&self, pattern: &Pattern) -> Result<Vec<String>> {
        self.1.write(pattern, &mut Records::new(&self.0, &self.1)?, None, &Control::default())
    }
}

impl Pattern {
    /// Writes the pattern atomically, in the format of the path's extension: `.rle`, `.mc` or `.cells`, each perhaps
    /// with `.gz`, or a picture in `.png` or `.svg`. Returns warnings about what the file cannot hold.
    ///
    /// ```no_run
    /// ashlab_core::Pattern::parse("xq4_153")?.save("glider.rle")?;
    /// # Ok::<(), ashlab_core::Error>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        let (path, name) = (path.as_ref(), path.as_ref().display());
        let plan = Plan { outputs: vec![path.to_owned()], ..Plan::default() };
        let outputs = Outputs::check(&plan, self, Budget::default())?;
        if outputs.first(Format::Csv).or(outputs.first(Format::Gif)).is_some() {
            return Err(
                Error::unsupported(format!("{name} would record a run, not a pattern")).help("`ashlab run` writes it")
            );
        }
        let mut warnings = outputs.write(self, &mut Records::new(&plan, &outputs)?, None, &Control::default())?;
        let notes = &self.label.notes;
        let has_words = notes.name.is_some() || notes.author.is_some() || !notes.comments.is_empty();
        if outputs.first(Format::Png).or(outputs.first(Format::Svg)).is_some() {
            let is_zoomed_out =
                plan.picture.framing(plan.picture.region(self).as_ref(), Medium::STILL).view.zoom_out > 0;
            let losses = [
                (has_words, "a picture keeps no name, author or comments"),
                (self.rule().carried().is_some(), "a picture keeps only the name of a rule file"),
                (is_zoomed_out, "it has several cells in a pixel, so it cannot be read back"),
            ];
            warnings.extend(losses.iter().filter(|(holds, _)| *holds).map(|(_, loss)| format!("{name}: {loss}")));
        }
        Ok(warnings)
    }
}
