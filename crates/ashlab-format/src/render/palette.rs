//! The colours and shapes of states. All formats share one palette, so that they look alike.

use std::ops::Range;
use std::sync::Arc;

use ashlab_rule::{Colour, Look};

/// An index into a [`Palette`]: the background, the grid lines, or a live state at some strength.
pub(super) type Ink = u8;

pub(super) const BACKGROUND: Ink = 0;

/// The most strengths of each state's colour, from faint to full.
const STRENGTHS: usize = 32;

/// Cells with at least this many pixels a side show their species' shape.
const MIN_SHAPED_PIXELS: u32 = 4;

/// Cells with at least this many pixels a side have lines between them.
pub(super) const MIN_RULED_PIXELS: u32 = 8;

/// How 256 inks are shared out. The more states, the fewer strengths; and 256 states leave none for grid lines.
#[derive(Clone, Copy, Debug)]
pub struct Inks {
    pub(super) grid_line: Ink,
    strengths: u8,
}

impl Inks {
    pub(crate) fn for_states(states: usize) -> Self {
        Self { grid_line: (states < 256).into(), strengths: (254 / (states - 1)).clamp(1, STRENGTHS) as u8 }
    }

    /// The ink of a live state at a strength from 0 to 1. Only a strength of next to nothing is the background.
    pub(super) fn ink(self, state: u8, strength: f32) -> Ink {
        match (strength.min(1.0) * STRENGTHS as f32).round() as usize {
            0 => BACKGROUND,
            fine => {
                self.grid_line
                    + (state - 1) * self.strengths
                    + (fine * usize::from(self.strengths)).div_ceil(STRENGTHS) as u8
            }
        }
    }

    pub(crate) fn state(self, ink: Ink) -> u8 {
        ink.saturating_sub(self.grid_line).div_ceil(self.strengths)
    }

    /// From 0, for no state, upwards.
    pub(super) fn strength(self, ink: Ink) -> u8 {
        if ink > self.grid_line { (ink - self.grid_line - 1) % self.strengths + 1 } else { 0 }
    }
}

/// Words, and the states whose colours stand before them.
pub(super) type LegendEntry = (String, Range<usize>);

#[derive(Clone, Debug)]
pub(super) struct Palette {
    pub(super) inks: Inks,
    pub(super) look: Arc<Look>,
    /// What a picture lists below its cells, in the colour of the last state.
    pub(super) legend: Arc<[LegendEntry]>,
}

impl Palette {
    pub(super) fn new(look: Arc<Look>, legend: Vec<LegendEntry>) -> Self {
        Self { inks: Inks::for_states(look.colours.len()), look, legend: legend.into() }
    }

    pub(super) fn colour(&self, ink: Ink) -> Colour {
        let [background, live] = [0, self.inks.state(ink)].map(|state| self.look.colours[usize::from(state)]);
        if ink != BACKGROUND && ink == self.inks.grid_line {
            let is_dark = background.iter().all(|&channel| channel < 100);
            let change = if is_dark { [15, 18, 22] } else { [-8, -11, -11] };
            return std::array::from_fn(|i| background[i].saturating_add_signed(change[i]));
        }
        let (part, whole) = (u16::from(self.inks.strength(ink)), u16::from(self.inks.strengths));
        std::array::from_fn(|i| ((u16::from(live[i]) * part + u16::from(background[i]) * (whole - part)) / whole) as u8)
    }

    /// The red, green and blue of every ink in turn.
    pub(super) fn bytes(&self) -> Vec<u8> {
        (0..=self.inks.ink((self.look.colours.len() - 1) as u8, 1.0)).flat_map(|ink| self.colour(ink)).collect()
    }

    /// Whether cells in `state` are discs rather than squares when they are `pixels` wide.
    pub(super) fn is_round(&self, state: u8, pixels: u32) -> bool {
        self.look.has_discs && state == 1 && pixels >= MIN_SHAPED_PIXELS
    }
}
