//! The strip below a model's picture that says what its colours mean.

use std::convert::Infallible;
use std::ops::Range;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_9X18;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Size};
use embedded_graphics::text::{Baseline, Text};

use super::palette::{BACKGROUND, Ink, Palette};

const LINE: u32 = 26;
const LETTER: u32 = 9;
pub(super) const SWATCH: u32 = 14;
const GAP: u32 = 8;

/// Colours side by side, and words after them. Each has its top-left corner.
pub(super) struct Entry<'a> {
    pub(super) swatch: [u32; 2],
    pub(super) swatch_width: u32,
    pub states: Range<usize>,
    pub(super) words_left: u32,
    pub words: &'a str,
}

pub(super) struct Legend<'a> {
    palette: &'a Palette,
    pub(super) entries: Vec<Entry<'a>>,
    width: u32,
    pub height: u32,
}

impl<'a> Legend<'a> {
    pub(super) fn new(palette: &'a Palette, width: u32) -> Self {
        let (mut left, mut top, mut entries) = (GAP, GAP, Vec::new());
        for (words, states) in &*palette.legend {
            let swatch_width = if states.len() > 1 { 4 * SWATCH } else { SWATCH };
            let length = swatch_width + GAP + LETTER * words.chars().count() as u32;
            if left > GAP && left + length > width {
                (left, top) = (GAP, top + LINE);
            }
            entries.push(Entry {
                swatch: [left, top],
                swatch_width,
                states: states.clone(),
                words_left: left + swatch_width + GAP,
                words,
            });
            left += length + 3 * GAP;
        }
        Self { palette, height: if entries.is_empty() { 0 } else { top + SWATCH + GAP }, entries, width }
    }

    pub(super) fn ink(&self, state: usize) -> Ink {
        if state == 0 { BACKGROUND } else { self.palette.inks.ink(state as u8, 1.0) }
    }

    pub(super) fn words_ink(&self) -> Ink {
        self.ink(self.palette.look.colours.len() - 1)
    }

    pub(super) fn pixels(&self) -> Vec<Ink> {
        let mut sheet = Sheet {
            width: self.width,
            pixels: vec![BACKGROUND; (self.width * self.height) as usize],
            ink: self.words_ink(),
        };
        sheet.pixels.iter_mut().take(self.width as usize).for_each(|pixel| *pixel = self.palette.inks.grid_line);
        for &Entry { swatch: [left, top], swatch_width, ref states, words_left, words } in &self.entries {
            for (x, y) in (0..swatch_width).flat_map(|x| (0..SWATCH).map(move |y| (x, y))) {
                let is_rim = x % (swatch_width - 1) == 0 || y % (SWATCH - 1) == 0;
                let ink = if is_rim {
                    sheet.ink
                } else {
                    self.ink(states.start + x as usize * states.len() / swatch_width as usize)
                };
                sheet.put(left + x, top + y, ink);
            }
            let (corner, style) =
                (Point::new(words_left as i32, top as i32 - 3), MonoTextStyle::new(&FONT_9X18, BinaryColor::On));
            let Ok(_) = Text::with_baseline(words, corner, style, Baseline::Top).draw(&mut sheet);
        }
        sheet.pixels
    }
}

struct Sheet {
    width: u32,
    pixels: Vec<Ink>,
    ink: Ink,
}

impl Sheet {
    fn put(&mut self, x: u32, y: u32, ink: Ink) {
        if let Some(pixel) =
            self.pixels.get_mut(y as usize * self.width as usize + x as usize).filter(|_| x < self.width)
        {
            *pixel = ink;
        }
    }
}

impl OriginDimensions for Sheet {
    fn size(&self) -> Size {
        Size::new(self.width, self.pixels.len() as u32 / self.width)
    }
}

impl DrawTarget for Sheet {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        pixels.into_iter().for_each(|Pixel(point, _)| self.put(point.x as u32, point.y as u32, self.ink));
        Ok(())
    }
}
