//! The colours and shapes of states. All formats share one palette, so that they look alike.

use std::ops::Range;
use std::sync::Arc;

use ashlab_rule::{Colour, Look};

/// An index into a [`Palette`]: the background, the grid lines, or a live state at some strength.
pub(super) type ColourIndex = u8;

pub(super) const BACKGROUND: ColourIndex = 0;

/// The most strengths of each state's colour, from faint to full.
const STRENGTHS: usize = 32;

/// Cells with at least this many pixels a side show their species' shape.
const MIN_SHAPED_PIXELS: u32 = 4;

/// Cells with at least this many pixels a side have lines between them.
pub(super) const MIN_GRID_LINE_PIXELS: u32 = 8;

/// How the 256 colour indices are shared. More states get fewer strengths each, and 256 leave none for grid lines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PaletteLayout {
    pub(super) grid_line: ColourIndex,
    strengths: u8,
}

impl PaletteLayout {
    pub(crate) fn for_states(states: usize) -> Self {
        Self { grid_line: (states < 256).into(), strengths: (254 / (states - 1)).clamp(1, STRENGTHS) as u8 }
    }

    /// The index of a live state at a strength from 0 to 1. Only a strength near 0 gives the background.
    #[inline]
    pub(super) fn index(self, state: u8, strength: f32) -> ColourIndex {
        let fine = (strength.min(1.0) * STRENGTHS as f32).round() as usize;
        let level = (fine * usize::from(self.strengths)).div_ceil(STRENGTHS) as u8;
        if fine == 0 { BACKGROUND } else { self.grid_line + (state - 1) * self.strengths + level }
    }

    #[inline]
    pub(crate) fn state(self, index: ColourIndex) -> u8 {
        index.saturating_sub(self.grid_line).div_ceil(self.strengths)
    }

    /// The strength of an index: 0 for no state, and then from 1 upwards.
    #[inline]
    pub(super) fn strength(self, index: ColourIndex) -> u8 {
        if index > self.grid_line { (index - self.grid_line - 1) % self.strengths + 1 } else { 0 }
    }
}

/// A label, and the states whose colours are shown before it.
pub(super) type LegendEntry = (String, Range<usize>);

#[derive(Clone, Debug)]
pub(super) struct Palette {
    pub(super) layout: PaletteLayout,
    pub(super) look: Arc<Look>,
    /// The entries below the picture. Their text has the colour of the last state.
    pub(super) legend: Arc<[LegendEntry]>,
}

impl Palette {
    pub(super) fn new(look: Arc<Look>, legend: Vec<LegendEntry>) -> Self {
        Self { layout: PaletteLayout::for_states(look.colours.len()), look, legend: legend.into() }
    }

    pub(super) fn colour(&self, index: ColourIndex) -> Colour {
        let [background, live] = [0, self.layout.state(index)].map(|state| self.look.colours[usize::from(state)]);
        if index != BACKGROUND && index == self.layout.grid_line {
            let is_dark = background.iter().all(|&channel| channel < 100);
            let change = if is_dark { [15, 18, 22] } else { [-8, -11, -11] };
            return std::array::from_fn(|i| background[i].saturating_add_signed(change[i]));
        }
        let (part, whole) = (u16::from(self.layout.strength(index)), u16::from(self.layout.strengths));
        std::array::from_fn(|i| ((u16::from(live[i]) * part + u16::from(background[i]) * (whole - part)) / whole) as u8)
    }

    /// The red, green and blue of every index in turn.
    pub(super) fn bytes(&self) -> Vec<u8> {
        (0..=self.layout.index((self.look.colours.len() - 1) as u8, 1.0)).flat_map(|index| self.colour(index)).collect()
    }

    /// Whether cells in `state` are discs rather than squares when they are `pixels` wide.
    pub(super) fn is_round(&self, state: u8, pixels: u32) -> bool {
        self.look.has_discs && state == 1 && pixels >= MIN_SHAPED_PIXELS
    }
}
