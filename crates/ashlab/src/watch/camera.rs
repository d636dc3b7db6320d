//! Which cells the terminal shows.

use ashlab_core::{BigInt, Picture, Region, Viewport};

/// At this zoom a cell is two characters wide. From 0 up, a character is two samples of `2^zoom` cells a side.
const CLOSEST: i32 = -1;
const FARTHEST: i32 = 8192;

pub(super) struct Camera {
    centre: [BigInt; 2],
    zoom: i32,
    /// Whether the camera moves to keep the pattern in view, as it does until the user takes over.
    following: bool,
    /// Characters across and down when the view was last fitted.
    fitted_to: Option<[u16; 2]>,
    /// What to follow in place of the whole pattern, until the user asks for that.
    chosen: Option<Region>,
}

impl Camera {
    pub(super) fn new(chosen: Option<Region>) -> Self {
        Self { centre: Default::default(), zoom: CLOSEST, following: true, fitted_to: None, chosen }
    }

    pub(super) fn has_large_cells(&self) -> bool {
        self.zoom == CLOSEST
    }

    pub(super) fn fit(&mut self) {
        (self.following, self.fitted_to, self.chosen) = (true, None, None);
    }

    pub(super) fn zoom_out(&mut self, steps: i32) {
        (self.following, self.zoom) = (false, (self.zoom + steps).clamp(CLOSEST, FARTHEST));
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
        let subject = self
            .following
            .then(|| self.chosen.clone().or(pattern.grid().region()).or_else(|| pattern.bounds()))
            .flatten();
        let Some(subject) = subject else { return };
        if self.fitted_to == Some(characters) && self.view(characters).shows(&subject) {
            return;
        }
        let middle = |start: &BigInt, length| start + BigInt::from(length / 2u8);
        self.centre = [middle(&subject.x, &subject.width), middle(&subject.y, &subject.height)];
        // On the plane, room to grow saves refitting at once.
        let room = if pattern.grid().size().is_some() { characters } else { characters.map(|count| count - count / 4) };
        self.zoom = CLOSEST;
        while self.zoom < FARTHEST && !self.view(room).shows(&subject) {
            self.zoom += 1;
        }
        self.fitted_to = Some(characters);
    }

    pub(super) fn view(&self, [columns, lines]: [u16; 2]) -> Viewport {
        let samples = if self.has_large_cells() { [columns / 2, lines] } else { [columns, lines.saturating_mul(2)] };
        Viewport::centred(
            &self.centre[0],
            &self.centre[1],
            self.zoom.max(0) as u32,
            samples[0].max(1),
            samples[1].max(1),
        )
    }
}
