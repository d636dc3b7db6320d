//! The flags for the colours and the speed of pictures, which every command that draws cells takes.

use std::path::PathBuf;

use ashlab_core::PictureOptions;

use super::parse_values::{has_extension, read};
use crate::Result;

pub(crate) const PICTURES: [&str; 4] = ["png", "svg", "gif", "html"];

#[derive(clap::Args)]
pub(crate) struct PictureStyle {
    /// The colours of cells in pictures: dark, light, or those of the background and each state, as in ffffff,000080
    #[arg(long, value_name = "THEME", help_heading = "Output")]
    theme: Option<String>,
    /// Frames a second in a GIF or a page, from 0.1 to 50
    #[arg(long, value_name = "N", help_heading = "Output")]
    fps: Option<String>,
}

impl PictureStyle {
    /// Fails if a flag would affect none of the `outputs`.
    pub(crate) fn options(&self, outputs: &[PathBuf]) -> Result<PictureOptions> {
        let flags = [("--theme", &self.theme, &PICTURES[..]), ("--fps", &self.fps, &["gif", "html"])];
        for (flag, value, kinds) in flags {
            let is_affected = |path: &PathBuf| kinds.iter().any(|kind| has_extension(path, kind));
            if value.is_some() && !outputs.iter().any(is_affected) {
                return Err(format!("{flag} needs an output that ends in .{}", kinds.join(", .")).into());
            }
        }
        let rate = |text: &str| text.trim().parse().map_err(|_| format!("{text:?} is not a number"));
        let mut options = PictureOptions::default();
        options.theme = read("--theme", &self.theme, str::parse)?;
        options.frame_rate = read("--fps", &self.fps, rate)?;
        options.check()?;
        Ok(options)
    }
}

/// Applies the value of `--view`.
pub(crate) fn set_view(options: &mut PictureOptions, view: &Option<String>) -> Result<()> {
    options.shows_all = view.as_deref() == Some("all");
    options.view = if options.shows_all { None } else { read("--view", view, str::parse)? };
    Ok(())
}
