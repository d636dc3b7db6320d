//! Loading a SOURCE, and the options that every command takes for it.

use std::io;
use std::path::{Path, PathBuf};

use ashlab_core::{Pattern, ReadOptions};

use crate::Failure;

#[derive(clap::Args)]
pub(super) struct Overrides {
    /// B3/S23, 23/3, HighLife, p2life..., with or without a suffix such as :T64,64 [default: the file's, or Life]
    #[arg(short, long, value_name = "R", help_heading = "Start")]
    rule: Option<String>,
    /// plane, torus:WxH or box:WxH (dead edges) [default: the rule's suffix, or plane]
    #[arg(long, value_name = "G", help_heading = "Start")]
    grid: Option<String>,
    /// Put the pattern in the middle of the grid, whatever position its file gives
    #[arg(long, alias = "centre", help_heading = "Start")]
    center: bool,
    /// A folder of Golly .rule files; a rule found there is named as one that cannot run yet
    #[arg(long, value_name = "DIR", help_heading = "Start")]
    rules: Vec<PathBuf>,
}

impl Overrides {
    pub(super) fn options(&self) -> Result<ReadOptions, Failure> {
        let mut options = ReadOptions::default();
        options.grid = self.grid.as_deref().map(str::parse).transpose().map_err(|error| format!("--grid: {error}"))?;
        options.center = self.center;
        options.rule_folders.clone_from(&self.rules);
        if let Some(missing) = self.rules.iter().find(|folder| !folder.is_dir()) {
            return Err(format!("--rules: {} is not a folder", missing.display()).into());
        }
        if let Some(rule) = &self.rule {
            options.set_rule(rule).map_err(|error| format!("--rule: {error}"))?;
        }
        Ok(options)
    }
}

pub(super) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(super) fn load(source: &Path, options: &ReadOptions) -> ashlab_core::Result<Pattern> {
    if is_standard_stream(source) {
        Pattern::read(io::stdin().lock(), "standard input", options)
    } else {
        Pattern::load(source, options)
    }
}
