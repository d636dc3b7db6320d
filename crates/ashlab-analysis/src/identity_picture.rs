//! An identity as a picture: the phases of its cycle, an animation of them, or its population over time.

use std::io::{self, Write};
use std::path::Path;

use ashlab_base::{Control, Files, Result};
use ashlab_format::Pattern;
use ashlab_format::render::{self, Curve, Panel, PictureOptions, Plot};
use ashlab_run::{CycleAnimation, Settings};

use crate::Inquiry;
use crate::cycle::Cycle;
use crate::identity_report::Identity;
use crate::object_runner::Analyzer;
use crate::shape::union;

/// A longer cycle is shown at even steps.
const MAX_PHASES: usize = 64;

/// The fewest cells between two phases, and the longest side of a phase that is still shown beside others.
const SPACING: i32 = 4;
const MAX_SIDE: u32 = 10_000;

/// The limits of the quick look that decides whether an animation can loop.
const MAX_ANIMATED_CELLS: u32 = 20_000;
const MAX_BOUNDED_PERIOD: u64 = 4000;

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

/// An animation that loops, if a quick look shows that `pattern` repeats.
pub fn animate_cycle(
    pattern: &Pattern,
    options: &PictureOptions,
    settings: &Settings,
    control: &Control,
) -> Result<Option<CycleAnimation>> {
    if pattern.rule().model().is_some() || pattern.population() > MAX_ANIMATED_CELLS.into() {
        return Ok(None);
    }
    let budget = if pattern.grid().size().is_some() { MAX_BOUNDED_PERIOD } else { Inquiry::default().budget };
    let identity =
        Inquiry { budget, settings: settings.clone(), ..Inquiry::default() }.quick().identify(pattern, control);
    let Some(cycle) = identity.ok().and_then(|identity| identity.cycle()) else { return Ok(None) };
    CycleAnimation::record(pattern, cycle, options, settings, control)
}

impl Identity {
    /// Rejects a path that [`draw`](Self::draw) would reject.
    #[doc(hidden)]
    pub fn check_picture(path: impl AsRef<Path>) -> Result<()> {
        Files::default().check_output(path.as_ref(), &[".png", ".svg"]).map(drop)
    }

    /// Writes a `.png` or an `.svg` of the phases of the cycle or, for any other kind, of the population over time.
    pub fn draw(&self, path: impl AsRef<Path>) -> Result<()> {
        self.draw_with(path.as_ref(), &PictureOptions::default())
    }

    /// The options apply to the phases of a cycle.
    #[doc(hidden)]
    pub fn draw_with(&self, path: &Path, options: &PictureOptions) -> Result<()> {
        let extension = Files::default().check_output(path, &[".png", ".svg"])?;
        Files::default().write(path, |out| self.write_picture(extension, options, out))
    }

    fn write_picture(&self, extension: &str, options: &PictureOptions, out: &mut dyn Write) -> io::Result<()> {
        if let Some(phase_picture) = &self.phase_picture {
            let picture = &options.themed(phase_picture.cell_picture());
            let framing = options.still_framing(picture);
            return match extension {
                ".png" => render::write_png(phase_picture, picture, &framing, &[], out),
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
