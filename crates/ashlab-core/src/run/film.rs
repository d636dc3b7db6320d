//! The frames of an animation.
//!
//! How far a pattern will spread is not known until the run ends, so each frame is sampled around its own cells and
//! all are brought into one view when the file is written.

use std::io::{self, Write};

use num_bigint::BigUint;

use crate::grid::Region;
use crate::pattern::Pattern;
use crate::render::{Framing, PictureOptions, Raster, write_gif};

/// The most frames after the first, unless their spacing is given.
pub(super) const USUAL_FRAMES: usize = 200;

/// The most frames after the first in any case.
pub(super) const MAX_FRAMES: usize = 2000;

/// The most samples in all frames together.
const MAX_SAMPLES: usize = 1 << 30;

pub(super) struct Film {
    frames: Vec<Frame>,
    most_frames: usize,
    picture: PictureOptions,
}

struct Frame {
    generation: BigUint,
    region: Option<Region>,
    raster: Raster,
    samples: usize,
}

impl Film {
    pub(super) fn new(picture: PictureOptions, most_frames: usize) -> Self {
        Self { frames: Vec::new(), most_frames, picture }
    }

    pub(super) fn record(&mut self, pattern: &Pattern) {
        let region = self.picture.region(pattern);
        let view = self.picture.framing(region.as_ref(), Framing::ANIMATION_SIDE).view;
        let samples = usize::from(view.columns) * usize::from(view.rows);
        self.frames.push(Frame {
            generation: pattern.generation().clone(),
            region,
            raster: pattern.draw(&view),
            samples,
        });
    }

    /// Drops every other frame if there are too many, and says whether it did.
    pub(super) fn thin(&mut self) -> bool {
        let samples: usize = self.frames.iter().map(|frame| frame.samples).sum();
        let too_many = self.frames.len() > self.most_frames + 1 || samples > MAX_SAMPLES;
        if too_many {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
        }
        too_many
    }

    /// Makes `last` the last frame.
    pub(super) fn end_with(&mut self, last: &Pattern) {
        self.frames.retain(|frame| frame.generation < *last.generation());
        self.record(last);
    }

    pub(super) fn framing(&self) -> Framing {
        let region = self.frames.iter().filter_map(|frame| frame.region.clone()).reduce(|a, b| a.union(&b));
        self.picture.framing(region.as_ref(), Framing::ANIMATION_SIDE)
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write_gif(&self.frames.iter().map(|frame| &frame.raster).collect::<Vec<_>>(), &self.framing(), out)
    }
}
