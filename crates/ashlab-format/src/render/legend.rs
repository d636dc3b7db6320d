//! The strip below a model's picture that says what its colours mean.

use std::convert::Infallible;
use std::ops::Range;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_9X18;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Size};
use embedded_graphics::text::{Baseline, Text};

use super::palette::{BACKGROUND, ColourIndex, Palette};

const LINE_HEIGHT: u32 = 26;
const LETTER_WIDTH: u32 = 9;
pub(super) const SWATCH: u32 = 14;
const GAP: u32 = 8;

/// A swatch of one or more colours, and a label after it. Positions are those of top-left corners.
pub(super) struct Entry<'a> {
    pub(super) swatch: [u32; 2],
    pub(super) swatch_width: u32,
    pub(super) states: Range<usize>,
    pub(super) label_left: u32,
    pub(super) label: &'a str,
}

pub(super) struct Legend<'a> {
    pub(super) palette: &'a Palette,
    pub(super) entries: Vec<Entry<'a>>,
    width: u32,
    pub(super) height: u32,
}

impl<'a> Legend<'a> {
    pub(super) fn new(palette: &'a Palette, width: u32) -> Self {
        let (mut left, mut top, mut entries) = (GAP, GAP, Vec::new());
        for (label, states) in &*palette.legend {
            let swatch_width = if states.len() > 1 { 4 * SWATCH } else { SWATCH };
            let length = swatch_width + GAP + LETTER_WIDTH * label.chars().count() as u32;
            if left > GAP && left + length > width {
                (left, top) = (GAP, top + LINE_HEIGHT);
            }
            let label_left = left + swatch_width + GAP;
            entries.push(Entry { swatch: [left, top], swatch_width, states: states.clone(), label_left, label });
            left += length + 3 * GAP;
        }
        Self { palette, height: if entries.is_empty() { 0 } else { top + SWATCH + GAP }, entries, width }
    }

    pub(super) fn index(&self, state: usize) -> ColourIndex {
        if state == 0 { BACKGROUND } else { self.palette.layout.index(state as u8, 1.0) }
    }

    pub(super) fn text_colour(&self) -> ColourIndex {
        self.index(self.palette.look.colours.len() - 1)
    }

    pub(super) fn pixels(&self) -> Vec<ColourIndex> {
        let pixels = vec![BACKGROUND; (self.width * self.height) as usize];
        let mut canvas = LegendCanvas { width: self.width, pixels, text_colour: self.text_colour() };
        canvas.pixels.iter_mut().take(self.width as usize).for_each(|pixel| *pixel = self.palette.layout.grid_line);
        for &Entry { swatch: [left, top], swatch_width, ref states, label_left, label } in &self.entries {
            for (x, y) in (0..swatch_width).flat_map(|x| (0..SWATCH).map(move |y| (x, y))) {
                let is_border = x % (swatch_width - 1) == 0 || y % (SWATCH - 1) == 0;
                let state = states.start + x as usize * states.len() / swatch_width as usize;
                canvas.put(left + x, top + y, if is_border { canvas.text_colour } else { self.index(state) });
            }
            let corner = Point::new(label_left as i32, top as i32 - 3);
            let style = MonoTextStyle::new(&FONT_9X18, BinaryColor::On);
            let Ok(_) = Text::with_baseline(label, corner, style, Baseline::Top).draw(&mut canvas);
        }
        canvas.pixels
    }
}

struct LegendCanvas {
    width: u32,
    pixels: Vec<ColourIndex>,
    text_colour: ColourIndex,
}

impl LegendCanvas {
    fn put(&mut self, x: u32, y: u32, index: ColourIndex) {
        let offset = y as usize * self.width as usize + x as usize;
        if let Some(pixel) = self.pixels.get_mut(offset).filter(|_| x < self.width) {
            *pixel = index;
        }
    }
}

impl OriginDimensions for LegendCanvas {
    fn size(&self) -> Size {
        Size::new(self.width, self.pixels.len() as u32 / self.width)
    }
}

impl DrawTarget for LegendCanvas {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        pixels.into_iter().for_each(|Pixel(point, _)| self.put(point.x as u32, point.y as u32, self.text_colour));
        Ok(())
    }
}
