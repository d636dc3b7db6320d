//! What a page is looking at.

use ashlab_core::{BigInt, Pattern, Picture, Region, Result, Viewport};
use serde::Deserialize;

use super::requests::whole;

/// Enough for a sample in each pixel of a 4K screen.
const MAX_SAMPLES: [u16; 2] = [4100, 2400];
const MAX_ZOOM: u32 = 1000;
const PROJECTION_SIDE: u16 = 800;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct View {
    /// The cell in the middle, at generation 0 if the view drifts.
    centre: [f64; 2],
    /// In cells a generation.
    drift: [f64; 2],
    zoom: u32,
    samples: [u16; 2],
    /// One of [`shows`].
    pub(super) show: String,
    /// Around and above, for a projection.
    angles: [f32; 2],
    slice: usize,
}

/// A flat pattern to draw.
pub(super) struct Subject<'a> {
    pub(super) pattern: Picture<'a>,
    /// The part of it that is shown, unless that has no end.
    pub(super) room: Option<Region>,
    pub(super) show: String,
    /// Whether its cells are those of the run, and so can be pointed at.
    pub(super) has_cells: bool,
}

/// The ways in which a pattern can be shown. The first is the usual one.
pub(super) fn shows(pattern: &Pattern) -> Vec<String> {
    let (grid, fields) = (pattern.grid(), pattern.rule().field_names());
    let own: &[&str] = match grid.lengths().len() {
        _ if grid.graph_size().is_some() => &["nodes"],
        3 => &["projection", "slice", "slices"],
        4.. => &["slices", "slice"],
        _ if fields.is_empty() => &["cells"],
        _ => &["cells", "panels"],
    };
    own.iter().map(|&show| show.into()).chain(fields.iter().map(|field| format!("field:{field}"))).collect()
}

impl View {
    pub(super) fn subject<'a>(&self, whole: &'a Pattern, has_layout: bool) -> Result<Subject<'a>> {
        let (shows, grid) = (shows(whole), whole.grid());
        let show = shows.iter().find(|show| **show == self.show).unwrap_or(&shows[0]).clone();
        let field = show.strip_prefix("field:");
        let (pattern, has_cells) = match &*show {
            "slice" => (whole.cell_picture(), true),
            "nodes" if has_layout => (whole.cell_picture(), true),
            "projection" => (whole.projection(self.angles[0], self.angles[1], PROJECTION_SIDE)?, false),
            "slices" => (whole.picture(Some("slices"))?, false),
            _ if show == "panels" || !grid.is_flat() => (whole.picture(field)?, false),
            _ => (whole.overlay(field)?, true),
        };
        let mut room = pattern.grid().region();
        if let Some(room) = room.as_mut().filter(|_| show == "slice") {
            let (height, slices) = (grid.lengths()[1], grid.lengths()[2..].iter().product::<usize>());
            (room.y, room.height) = (&room.y + self.slice.min(slices - 1) * height, height.into());
        }
        Ok(Subject { pattern, room, show, has_cells })
    }

    /// The samples that are both in view and in `wanted`. They lie at multiples of their size, so panning changes none.
    pub(super) fn viewport(&self, wanted: &Region, generation: f64) -> Option<Viewport> {
        let zoom = self.zoom.min(MAX_ZOOM);
        let along = |axis: usize, first: &BigInt, length: BigInt| {
            let samples = self.samples[axis].min(MAX_SAMPLES[axis]);
            let own = (whole(self.centre[axis] + self.drift[axis] * generation) >> zoom) - samples / 2;
            let (start, end): (BigInt, BigInt) =
                ((first >> zoom).max(own.clone()), (own + samples).min(((first + length - 1) >> zoom) + 1));
            Some((u16::try_from(end - &start).ok().filter(|&count| count > 0)?, start << zoom))
        };
        let (columns, x) = along(0, &wanted.x, wanted.width.clone().into())?;
        let (rows, y) = along(1, &wanted.y, wanted.height.clone().into())?;
        Some(viewport(x, y, zoom, [columns, rows]))
    }
}

pub(super) fn viewport(x: BigInt, y: BigInt, zoom: u32, [columns, rows]: [u16; 2]) -> Viewport {
    let mut viewport = Viewport::centred(&x, &y, zoom, columns, rows);
    (viewport.x, viewport.y) = (x, y);
    viewport
}
