//! An identity as a picture: the phases of its cycle, or its population over time.

use std::io::{self, Write};
use std::path::Path;

use ashlab_base::{Files, Result};
use ashlab_format::Pattern;
use ashlab_format::render::{self, Curve, Panel, PictureOptions, Plot, SizeLimits};

use crate::cycle::Cycle;
use crate::identity_report::Identity;
use crate::object_runner::Analyzer;
use crate::shape::union;

/// A longer cycle is shown at even steps.
const MAX_PHASES: usize = 64;

/// The fewest cells between two phases, and the longest side of a phase that is still shown beside others.
const SPACING: i32 = 4;
const MAX_SIDE: u32 = 10_000;

/// Lays the phases out in reading order, each at its position within their common bounding box.
pub(crate) fn phase_picture(analyzer: &Analyzer, cycle: &Cycle) -> Option<Pattern> {
    let shown: Vec<_> = cycle.phases.iter().step_by(cycle.phases.len().div_ceil(MAX_PHASES)).collect();
    let size = Some(union(shown.iter().copied()).size()).filter(|size| size[0].max(size[1]) <= MAX_SIDE)?;
    // An even pitch keeps triangles the right way up.
    let [across, down] = size.map(|side| (side as i32 + SPACING.max(size[0].max(size[1]) as i32 / 3) + 1) & !1);
    let columns = ((shown.len() as f64 * 2.0 * f64::from(down) / f64::from(across)).sqrt().ceil() as i32).max(1);
    let positions = (0..).map(|index| [index % columns * across, index / columns * down]);
    let placed = shown.into_iter().zip(positions).map(|(phase, position)| phase.clone().moved(position));
    Some(analyzer.pattern(&union(placed), cycle.start))
}

impl Identity {
    /// Rejects a path that [`draw`](Self::draw) would reject.
    #[doc(hidden)]
    pub fn check_picture(path: impl AsRef<Path>) -> Result<()> {
        Files::default().check_output(path.as_ref(), &[".png", ".svg"]).map(drop)
    }

    /// Writes a `.png` or an `.svg` of the phases of the cycle or, for any other kind, of the population over time.
    pub fn draw(&self, path: impl AsRef<Path>) -> Result<()> {
        let extension = Files::default().check_output(path.as_ref(), &[".png", ".svg"])?;
        Files::default().write(path.as_ref(), |out| self.write_picture(extension, out))
    }

    /// Writes the same picture to a stream. `extension` is `.png` or `.svg`.
    #[doc(hidden)]
    pub fn write_picture(&self, extension: &str, out: &mut dyn Write) -> io::Result<()> {
        if let Some(phase_picture) = &self.phase_picture {
            let (picture, options) = (&phase_picture.cell_picture(), PictureOptions::default());
            let framing = options.framing(options.region(picture).as_ref(), SizeLimits::STILL);
            return match extension {
                ".png" => render::write_png(phase_picture, picture, &framing, out),
                _ => render::write_svg(phase_picture, picture, &framing, out),
            };
        }
        let line = self.to_string();
        let summary = line.split([':']).next().and_then(|summary| summary.split(", which").next()).unwrap_or_default();
        let title = self.name.as_ref().map_or_else(|| summary.into(), |name| format!("{name}: {summary}"));
        let curves = vec![Curve::of_series(&self.populations)];
        Plot(vec![Panel::of_curves(&title, ["generation", "population"], curves)]).write(extension, out)
    }
}
