//! The frames of an animation.
//!
//! How far a pattern will spread is not known until the run ends, so each frame is sampled around its own cells and
//! all are brought into one view when the file is written. A methuselah's frames are kept as patterns too, and are
//! drawn again around its ash.

use std::io::{self, Write};

use ashlab_base::{Budget, Decoder, Encoder, damaged};
use ashlab_format::Pattern;
use ashlab_format::render::{Ash, CellShape, Framing, Picture, PictureOptions, Raster, SizeLimits, padded, write_gif};
use ashlab_grid::Region;
use num_bigint::BigUint;

/// The most frames after the first, unless their interval is given.
pub(crate) const DEFAULT_FRAMES: usize = 200;

/// The most frames after the first in any case.
pub(crate) const MAX_FRAMES: usize = 2000;

/// The most samples in all frames together, unless a quarter of the machine's memory is less.
const MAX_SAMPLES: usize = 1 << 30;

/// Hundredths of a second for which each frame is shown.
const FRAME_DELAY: u16 = 6;

/// A frame that takes more memory than this is not of a methuselah.
const MAX_KEPT_BYTES: usize = 1 << 18;

pub(crate) struct Animation {
    keeps_patterns: bool,
    frames: Vec<Frame>,
    max_frames: usize,
    picture: PictureOptions,
}

struct Frame {
    generation: BigUint,
    region: Option<Region>,
    raster: Raster,
    shape: Option<CellShape>,
    pattern: Option<Pattern>,
}

impl Animation {
    pub(crate) fn new(picture: PictureOptions, max_frames: usize, keeps_patterns: bool) -> Self {
        Self { keeps_patterns, frames: Vec::new(), max_frames, picture }
    }

    /// The choice of what to show was checked before the run.
    fn picture_of<'a>(&self, pattern: &'a Pattern) -> Picture<'a> {
        self.picture.picture_of(pattern).unwrap_or_else(|_| pattern.cell_picture())
    }

    pub(crate) fn record(&mut self, pattern: &Pattern) {
        let picture = self.picture_of(pattern);
        let region = self.picture.region(&picture);
        let view = self.picture.framing(region.as_ref(), None, SizeLimits::ANIMATION).view;
        self.keeps_patterns &= pattern.bytes() <= MAX_KEPT_BYTES;
        let (generation, raster) = (pattern.generation().clone(), picture.draw(&view));
        self.frames.push(Frame {
            generation,
            region,
            raster,
            shape: picture.shape,
            pattern: self.keeps_patterns.then(|| pattern.clone()),
        });
    }

    /// Drops every other frame if there are too many, and returns whether it did.
    pub(crate) fn thin(&mut self) -> bool {
        let samples: usize = self.frames.iter().map(|frame| frame.raster.indices().len()).sum();
        let too_many = self.frames.len() > self.max_frames + 1
            || samples > MAX_SAMPLES
            || !Budget::default().allows(2 * samples as u128);
        if too_many {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
        }
        too_many
    }

    /// Makes `last` the last frame.
    pub(crate) fn end_with(&mut self, last: &Pattern) {
        self.frames.retain(|frame| frame.generation < *last.generation());
        self.record(last);
    }

    fn framing(&self) -> Framing {
        let region = self.frames.iter().filter_map(|frame| frame.region.clone()).reduce(|a, b| a.union(&b));
        self.picture.framing(region.as_ref(), self.frames.last().and_then(|frame| frame.shape), SizeLimits::ANIMATION)
    }

    /// The options that affect the frames, as checkpoints store them.
    pub(crate) fn describe(&self) -> String {
        let PictureOptions { view, size, cell_size, show, .. } = &self.picture;
        let parts = [
            view.as_ref().map(|Region { x, y, width, height }| format!(" of {x},{y},{width},{height}")),
            size.map(|size| format!(" within {size}")),
            cell_size.map(|pixels| format!(" at {pixels} pixels a cell")),
            show.as_ref().map(|show| format!(" showing {show}")),
        ];
        parts.into_iter().flatten().collect()
    }

    pub(crate) fn save(&self, out: &mut Encoder<'_>) -> io::Result<()> {
        out.number(self.frames.len() as u64)?;
        self.frames.iter().try_for_each(|Frame { generation, region, raster, .. }| {
            out.integer(generation.clone())?;
            out.number(region.is_some().into())?;
            if let Some(Region { x, y, width, height }) = region.clone() {
                [x, y, width.into(), height.into()].into_iter().try_for_each(|integer| out.integer(integer))?;
            }
            out.bytes(raster.indices())
        })
    }

    pub(crate) fn restore(&mut self, input: &mut Decoder<'_>, last: &Pattern) -> io::Result<()> {
        let picture = self.picture_of(last);
        for _ in 0..input.index(MAX_FRAMES + 2)? {
            let generation = input.count()?;
            let has_region = input.index(2)? == 1;
            let mut read_region = || -> io::Result<_> {
                Ok(Region { x: input.integer()?, y: input.integer()?, width: input.count()?, height: input.count()? })
            };
            let region = has_region.then(&mut read_region).transpose()?;
            let view = self.picture.framing(region.as_ref(), None, SizeLimits::ANIMATION).view;
            let raster = Raster::from_indices(view, &picture, input.bytes()?).ok_or_else(damaged)?;
            self.frames.push(Frame { generation, region, raster, shape: picture.shape, pattern: None });
        }
        Ok(())
    }

    /// The frames without the space out to escaped spaceships, if the last has any.
    fn around_ash(&self) -> Option<(Vec<Raster>, Framing)> {
        let patterns: Vec<_> = self.frames.iter().map(|frame| frame.pattern.as_ref()).collect::<Option<_>>()?;
        self.picture.ash_region(patterns.last()?)?;
        let regions = patterns.iter().filter_map(|pattern| Ash::of(pattern).map(|ash| ash.region).or(pattern.bounds()));
        let framing = self.picture.framing(
            Some(&padded(&regions.reduce(|a, b| a.union(&b))?)),
            self.frames.last()?.shape,
            SizeLimits::ANIMATION,
        );
        Some((patterns.iter().map(|pattern| self.picture_of(pattern).draw(&framing.view)).collect(), framing))
    }

    pub(crate) fn write(&self, out: &mut dyn Write) -> io::Result<Framing> {
        let redrawn = self.around_ash();
        let (rasters, framing): (Vec<_>, _) = match &redrawn {
            Some((rasters, framing)) => (rasters.iter().collect(), framing.clone()),
            None => (self.frames.iter().map(|frame| &frame.raster).collect(), self.framing()),
        };
        write_gif(&rasters, &framing, self.picture.frame_delay(FRAME_DELAY), out).map(|()| framing)
    }
}
