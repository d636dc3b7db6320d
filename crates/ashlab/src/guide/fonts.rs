//! The typefaces, which are embedded so that a page is the same everywhere, and the width of text in them.

use std::sync::LazyLock;

use rustybuzz::{Direction, Face, ShapePlan, UnicodeBuffer, script};

use super::block::Colour;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Font {
    Serif,
    SerifBold,
    SerifItalic,
    Sans,
    SansBold,
    Mono,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Style {
    pub(super) font: Font,
    pub(super) size: f32,
    /// From one baseline to the next.
    pub(super) leading: f32,
    pub(super) colour: Colour,
}

/// The file of each [`Font`], in order.
pub(super) fn files() -> [&'static [u8]; 6] {
    use dejavu::{sans_condensed as sans, sans_mono as mono, serif_condensed as serif};
    [serif::regular(), serif::bold(), serif::italic(), sans::regular(), sans::bold(), mono::regular()]
}

static FACES: LazyLock<[Option<(Face<'static>, ShapePlan)>; 6]> = LazyLock::new(|| {
    files().map(|file| {
        let face = Face::from_slice(file, 0)?;
        let plan = ShapePlan::new(&face, Direction::LeftToRight, Some(script::LATIN), None, &[]);
        Some((face, plan))
    })
});

impl Style {
    pub(super) const fn new(font: Font, size: f32, leading: f32, colour: Colour) -> Self {
        Self { font, size, leading, colour }
    }

    pub(super) fn bold(self) -> Self {
        let is_serif = matches!(self.font, Font::Serif | Font::SerifBold | Font::SerifItalic);
        Self { font: if is_serif { Font::SerifBold } else { Font::SansBold }, ..self }
    }

    pub(super) fn coloured(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    /// With a question mark for each character that the font lacks.
    pub(super) fn printable(self, text: &str) -> String {
        let has = |letter| FACES[self.font as usize].iter().any(|(face, _)| face.glyph_index(letter).is_some());
        text.chars().map(|letter| if has(letter) && !letter.is_control() { letter } else { '?' }).collect()
    }

    pub(super) fn width(self, text: &str) -> f32 {
        let Some((face, plan)) = &FACES[self.font as usize] else { return 0.0 };
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(text);
        buffer.set_direction(Direction::LeftToRight);
        buffer.set_script(script::LATIN);
        let shaped = rustybuzz::shape_with_plan(face, plan, buffer);
        let units: f32 = shaped.glyph_positions().iter().map(|glyph| glyph.x_advance as f32).sum();
        units * self.size / face.units_per_em() as f32
    }
}
