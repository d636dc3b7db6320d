//! The look of a page: a narrow column for headings and exercises, and a wide one for text and pictures.

use super::block::{Block, Colour};
use super::fonts::{Font, Style};
use super::line_breaking::{plain, prose, right_aligned};

/// A4.
pub(super) const PAPER: [f32; 2] = [595.28, 841.89];
pub(super) const MARGIN: f32 = 48.0;
pub(super) const WIDTH: f32 = PAPER[0] - 2.0 * MARGIN;
pub(super) const HEIGHT: f32 = PAPER[1] - 2.0 * MARGIN - 10.0;
pub(super) const SIDE: f32 = 116.0;
pub(super) const INDENT: f32 = SIDE + 20.0;
pub(super) const MAIN: f32 = WIDTH - INDENT;
pub(super) const SECTION_GAP: f32 = 18.0;

pub(super) const INK: Colour = [26, 32, 44];
pub(super) const GREY: Colour = [98, 106, 120];
pub(super) const ACCENT: Colour = [184, 82, 24];
pub(super) const HAIRLINE: Colour = [216, 212, 203];
pub(super) const GROUND: Colour = [246, 244, 238];

pub(super) const TITLE: Style = Style::new(Font::SerifBold, 24.0, 30.0, INK);
pub(super) const SUBTITLE: Style = Style::new(Font::SerifItalic, 11.0, 16.0, GREY);
pub(super) const HEADING: Style = Style::new(Font::SansBold, 10.5, 14.8, INK);
pub(super) const BODY: Style = Style::new(Font::Serif, 10.0, 14.8, INK);
pub(super) const NOTE: Style = Style::new(Font::Sans, 8.2, 11.5, INK);
pub(super) const CAPTION: Style = Style::new(Font::Sans, 7.2, 9.6, GREY);
pub(super) const CODE: Style = Style::new(Font::Mono, 7.2, 10.4, INK);

/// What opens a lesson or a sheet. `tag` is a number or a few words.
pub(super) fn banner(tag: &str, title: &str, summary: &str) -> Block {
    let tag_style =
        if tag.len() <= 2 { Style { font: Font::Serif, ..TITLE } } else { Style { leading: 39.0, ..HEADING } };
    let size = (TITLE.size * MAIN / TITLE.width(title).max(1.0) - 0.1).clamp(13.0, TITLE.size);
    let words = plain(title, Style { size, ..TITLE }, MAIN, 1).above(1.0, plain(summary, SUBTITLE, MAIN, 3));
    prose(tag, tag_style.coloured(ACCENT), SIDE).with([INDENT, 0.0], words)
}

/// A rule across the page, and below it the two columns.
pub(super) fn section(heading: &str, aside: Block, main: Block) -> Block {
    let columns = prose(heading, HEADING, SIDE).above(10.0, aside).with([INDENT, 0.0], main);
    Block::bar(WIDTH, 0.5, HAIRLINE).above(8.0, columns)
}

/// `content` within the margins, with a line at the foot.
pub(super) fn page(content: Block, footer: &str, corner: &str) -> Block {
    let foot = plain(footer, CAPTION, WIDTH - 40.0, 1)
        .with([0.0; 2], right_aligned(corner, CAPTION.bold().coloured(INK), WIDTH));
    Block::default().with([MARGIN; 2], content).with([MARGIN, PAPER[1] - MARGIN + 6.0], foot)
}
