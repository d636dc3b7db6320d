//! The options with which `compose` and `collide` read their patterns, each of which may have a place after an `@`.

use ashlab_core::{Pattern, Placement, ReadOptions};

use super::start_flags::{self, RuleFolders};
use crate::Result;
use crate::wording::in_flag;

#[derive(clap::Args)]
pub(super) struct PlacedSources {
    /// B3/S23, HighLife, p2life, a .rule file... [default: the files', or Life]
    #[arg(short, long, value_name = "R", help_heading = "Start")]
    rule: Option<String>,
    /// `plane` removes the edges that a file gives
    #[arg(long, value_name = "G", help_heading = "Start")]
    grid: Option<String>,
    #[command(flatten)]
    rules: RuleFolders,
}

impl PlacedSources {
    /// A rule file is also looked for beside the `first` source.
    pub(super) fn options(&self, first: Option<&String>) -> Result<ReadOptions> {
        let first = first.map(|text| Placement::split(text)).transpose()?.map(|(source, _)| source.as_ref());
        let mut options = self.rules.options(self.rule.as_ref(), first)?;
        self.grid.iter().try_for_each(|grid| options.set_grid(grid)).map_err(in_flag("--grid"))?;
        Ok(options)
    }

    pub(super) fn load(text: &str, options: &ReadOptions) -> Result<(Pattern, Placement)> {
        let (source, placement) = Placement::split(text)?;
        Ok((start_flags::load(source.as_ref(), options)?, placement))
    }
}
