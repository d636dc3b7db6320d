//! The zoom and position of the view. It follows the pattern until the user pans or zooms.

use ashlab_core::{BigInt, Picture, Region, Viewport};

/// At this zoom a cell is two characters wide. From 0 up, a character is two samples of `2^zoom` cells a side.
const MIN_ZOOM: i32 = -1;
const MAX_ZOOM: i32 = 8192;

pub(super) struct Camera {
    centre: [BigInt; 2],
    zoom: i32,
    /// Whether the camera moves to keep the pattern in view, as it does until the user takes over.
    following: bool,
    /// Characters across and down when the view was last fitted.
    fitted_to: Option<[u16; 2]>,
    /// A region to show instead of the whole pattern, until the user presses the fit key.
    chosen: Option<Region>,
}

impl Camera {
    pub(super) fn new(chosen: Option<Region>) -> Self {
        Self { centre: Default::default(), zoom: MIN_ZOOM, following: true, fitted_to: None, chosen }
    }

    pub(super) fn has_large_cells(&self) -> bool {
        self.zoom == MIN_ZOOM
    }

    pub(super) fn fit(&mut self) {
        self.following = true;
        self.fitted_to = None;
        self.chosen = None;
    }

    pub(super) fn zoom_out(&mut self, steps: i32) {
        self.following = false;
        self.zoom = (self.zoom + steps).clamp(MIN_ZOOM, MAX_ZOOM);
    }

    /// Moves by an eighth of the screen for each step.
    pub(super) fn pan(&mut self, steps: [i32; 2], characters: [u16; 2]) {
        let view = self.view(characters);
        self.following = false;
        for ((centre, steps), samples) in self.centre.iter_mut().zip(steps).zip([view.columns, view.rows]) {
            *centre += BigInt::from(steps * i32::from(samples.div_ceil(8))) << view.zoom_out;
        }
    }

    /// Refits only when the pattern leaves the view, so that the picture does not jitter.
    pub(super) fn follow(&mut self, pattern: &Picture<'_>, characters: [u16; 2]) {
        let subject = || self.chosen.clone().or(pattern.grid().region()).or_else(|| pattern.bounds());
        let Some(subject) = self.following.then(subject).flatten() else { return };
        if self.fitted_to == Some(characters) && self.view(characters).shows(&subject) {
            return;
        }
        let middle = |start: &BigInt, length| start + BigInt::from(length / 2u8);
        self.centre = [middle(&subject.x, &subject.width), middle(&subject.y, &subject.height)];
        // On the plane, room to grow saves refitting at once.
        let room = if pattern.grid().size().is_some() { characters } else { characters.map(|count| count - count / 4) };
        self.zoom = MIN_ZOOM;
        while self.zoom < MAX_ZOOM && !self.view(room).shows(&subject) {
            self.zoom += 1;
        }
        self.fitted_to = Some(characters);
    }

    pub(super) fn view(&self, [columns, lines]: [u16; 2]) -> Viewport {
        let samples = if self.has_large_cells() { [columns / 2, lines] } else { [columns, lines.saturating_mul(2)] };
        let [x, y] = &self.centre;
        Viewport::centred(x, y, self.zoom.max(0) as u32, samples[0].max(1), samples[1].max(1))
    }
}
