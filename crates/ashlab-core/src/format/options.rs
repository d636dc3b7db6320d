//! What a caller may put in place of what a file says.

use std::path::PathBuf;

use super::text::{self, Line};
use crate::error::{Error, Result, quoted};
use crate::grid::Grid;
use crate::memory::Budget;
use crate::rule::{Rule, split_suffix};

/// What to use in place of what a file says.
///
/// ```
/// let mut options = ashlab_core::ReadOptions::default();
/// options.set_rule("HighLife:T64,64")?;
/// assert_eq!(options.grid, Some("torus:64x64".parse()?));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The rule to run in. The file's grid stays.
    pub rule: Option<Rule>,
    /// The grid to lie on.
    pub grid: Option<Grid>,
    /// Whether to ignore the file's position, and centre the live cells on the origin.
    pub center: bool,
    /// Folders in which to look for the `.rule` file of a rule that is not built in.
    pub rule_folders: Vec<PathBuf>,
    /// The most bytes that the cells may take, as in [`Settings`](crate::Settings).
    pub memory: Option<u64>,
}

impl ReadOptions {
    /// Sets the rule from its spelling, and the grid from a suffix such as `:T64,64` unless the grid is already set.
    pub fn set_rule(&mut self, spelling: &str) -> Result<()> {
        let (name, suffix) = split_suffix(spelling);
        (self.rule, self.grid) = (Some(self.find_rule(name)?), self.grid_or(suffix)?);
        Ok(())
    }

    pub(super) fn budget(&self) -> Budget {
        Budget(self.memory)
    }

    /// Only the parts of the rule on `line` that these options do not replace have to make sense.
    pub(super) fn rule_and_grid(&self, text: &[u8], line: Option<Line<'_>>) -> Result<(Rule, Grid)> {
        let spelling = line.map(|line| text::words(line.bytes)).filter(|spelling| !spelling.is_empty());
        let (name, suffix) = spelling.as_deref().map_or(("Life", None), split_suffix);
        let rule = self.rule.clone().map_or_else(|| self.find_rule(name), Ok);
        let both = rule.and_then(|rule| Ok((rule, self.grid_or(suffix)?.unwrap_or_default())));
        both.map_err(|error| error.at(text, line.map_or(0..0, Line::span)))
    }

    fn grid_or(&self, suffix: Option<&str>) -> Result<Option<Grid>> {
        self.grid.map(Ok).or_else(|| suffix.map(Grid::from_suffix)).transpose()
    }

    fn find_rule(&self, name: &str) -> Result<Rule> {
        name.parse().map_err(|error| {
            let file =
                self.rule_folders.iter().map(|folder| folder.join(format!("{name}.rule"))).find(|file| file.is_file());
            file.map_or(error, |file| {
                let (name, file) = (quoted(name), file.display());
                Error::unsupported(format!(
                    "the rule {name} is defined in {file}, and ashlab cannot run rule files yet"
                ))
            })
        })
    }
}
