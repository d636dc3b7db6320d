//! The colours and shapes of states. All formats share one palette, so that they look alike.

use crate::rule::Rule;

pub(super) type Colour = [u8; 3];

/// An index into a [`Palette`]: the background, the grid lines, or a live state at some strength.
pub(super) type Ink = u8;

pub(super) const BACKGROUND: Ink = 0;
pub(super) const GRID_LINE: Ink = 1;

/// Strengths of each state's colour, from faint to full.
const STRENGTHS: u8 = 32;

/// Cells with at least this many pixels a side show their species' shape.
const MIN_SHAPED_PIXELS: u32 = 4;

/// Cells with at least this many pixels a side have lines between them.
pub(super) const MIN_RULED_PIXELS: u32 = 8;

#[derive(Clone, Debug)]
pub(super) struct Palette {
    background: Colour,
    grid_line: Colour,
    live: Vec<Colour>,
}

impl Palette {
    pub(super) fn of(rule: &Rule) -> Self {
        match rule.states() {
            2 => Self { background: [16, 21, 30], grid_line: [31, 39, 52], live: vec![[255, 214, 140]] },
            // White and black both need a background between them, as on a Go board.
            _ => Self { background: [84, 134, 150], grid_line: [76, 123, 139], live: vec![[255; 3], [12, 14, 18]] },
        }
    }

    pub(super) fn colour(&self, ink: Ink) -> Colour {
        let Some(live) = usize::from(state(ink)).checked_sub(1).map(|index| self.live[index]) else {
            return if ink == GRID_LINE { self.grid_line } else { self.background };
        };
        let (part, whole) = (u16::from(strength(ink)), u16::from(STRENGTHS));
        std::array::from_fn(|i| {
            ((u16::from(live[i]) * part + u16::from(self.background[i]) * (whole - part)) / whole) as u8
        })
    }

    /// The red, green and blue of every ink in turn.
    pub(super) fn bytes(&self) -> Vec<u8> {
        (0..=ink(self.live.len() as u8, 1.0)).flat_map(|ink| self.colour(ink)).collect()
    }

    /// Whether cells in `state` are discs rather than squares when they are `pixels` wide.
    pub(super) fn is_round(&self, state: u8, pixels: u32) -> bool {
        self.live.len() > 1 && state == 1 && pixels >= MIN_SHAPED_PIXELS
    }
}

/// The ink of a live state at a strength from 0 to 1.
pub(super) fn ink(state: u8, strength: f32) -> Ink {
    match (strength.min(1.0) * f32::from(STRENGTHS)).round() as u8 {
        0 => BACKGROUND,
        strength => GRID_LINE + (state - 1) * STRENGTHS + strength,
    }
}

pub(super) fn state(ink: Ink) -> u8 {
    ink.saturating_sub(GRID_LINE).div_ceil(STRENGTHS)
}

/// From 0, for no state, to `STRENGTHS`.
pub(super) fn strength(ink: Ink) -> u8 {
    if ink > GRID_LINE { (ink - GRID_LINE - 1) % STRENGTHS + 1 } else { 0 }
}
