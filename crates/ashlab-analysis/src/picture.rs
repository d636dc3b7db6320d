//! An identity as a picture: the phases of its cycle, or its population over time.

use std::path::Path;

use ashlab_base::{Files, Result};
use ashlab_format::Pattern;
use ashlab_format::render::{self, Curve, Medium, Panel, PictureOptions, Plot};

use crate::cycle::Cycle;
use crate::identity::Identity;
use crate::lab::Lab;
use crate::shape::union;

/// A longer cycle is shown at even steps.
const MAX_PHASES: usize = 64;

/// The fewest cells between two phases, and the longest side of one that is still worth showing beside others.
const SPACING: i32 = 4;
const LONGEST_SIDE: u32 = 10_000;

/// The phases in reading order, each where it is within the box of all.
pub(crate) fn sheet(lab: &Lab, cycle: &Cycle) -> Option<Pattern> {
    let shown: Vec<_> = cycle.phases.iter().step_by(cycle.phases.len().div_ceil(MAX_PHASES)).collect();
    let size = Some(union(shown.iter().copied()).size()).filter(|size| size[0].max(size[1]) <= LONGEST_SIDE)?;
    // An even pitch keeps triangles the right way up.
    let [across, down] = size.map(|side| (side as i32 + SPACING.max(size[0].max(size[1]) as i32 / 3) + 1) & !1);
    let columns = ((shown.len() as f64 * 2.0 * f64::from(down) / f64::from(across)).sqrt().ceil() as i32).max(1);
    let placed = shown
        .into_iter()
        .zip(0..)
        .map(|(phase, place)| phase.clone().moved([place % columns * across, place / columns * down]));
    Some(lab.pattern(&union(placed), cycle.start))
}

impl Identity {
    /// Refuses a path that [`draw`](Self::draw) would.
    pub fn check_picture(path: impl AsRef<Path>) -> Result<()> {
        Files::default().check_output(path.as_ref(), &[".png", ".svg"]).map(drop)
    }

    /// Writes a `.png` or an `.svg` of the phases of the cycle or, for any other kind, of the population over time.
    pub fn draw(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, options) = (path.as_ref(), PictureOptions::default());
        let is_png = Files::default().check_output(path, &[".png", ".svg"])? == ".png";
        if let Some(sheet) = &self.sheet {
            let picture = &sheet.cell_picture();
            let framing = options.framing(options.region(picture).as_ref(), Medium::STILL);
            return Files::default().write(path, |out| {
                if is_png {
                    render::write_png(sheet, picture, &framing, out)
                } else {
                    render::write_svg(sheet, picture, &framing, out)
                }
            });
        }
        let line = self.to_string();
        let gist = line.split([':']).next().and_then(|gist| gist.split(", which").next()).unwrap_or_default();
        let title = self.name.as_ref().map_or_else(|| gist.into(), |name| format!("{name}: {gist}"));
        Plot(vec![Panel::of_curves(&title, ["generation", "population"], vec![Curve::of_series(&self.populations)])])
            .save(path)
    }
}
