//! The book's first page: a long exposure of the R-pentomino, the title and the contents.

use std::collections::BTreeMap;

use ashlab_lab::Result;
use ashlab_lab::lessons::board::{View, frames, read};

use super::block::{Block, Destination};
use super::cell_drawing::{PrintPalette, mixed};
use super::fonts::Style;
use super::line_breaking::{plain, prose, right_aligned};
use super::page_style::{
    ACCENT, BODY, CAPTION, GREY, GROUND, HAIRLINE, HEADING, INDENT, INK, MAIN, NOTE, SIDE, SUBTITLE, TITLE, WIDTH,
};

pub(super) const NAME: &str = "The Game of Life";

const VIEW: View = [-56, -36, 128, 80];
const EXPOSURE: u64 = 500;
const TINTS: u8 = 24;

/// A line of the contents.
pub(super) struct Entry {
    pub(super) number: Option<usize>,
    pub(super) title: String,
    /// Counting from 0.
    pub(super) page: usize,
}

pub(super) fn cover(contents: &[Entry]) -> Result<Block> {
    let subtitle = "A guide to its rules, its creatures and its relatives";
    let title = prose(NAME, Style { size: 42.0, leading: 52.0, ..TITLE }, WIDTH)
        .above(0.0, prose(subtitle, Style { size: 14.0, leading: 20.0, ..SUBTITLE }, WIDTH));
    let caption = format!("The R-pentomino at generation {EXPOSURE}. The warmer a cell, the more lately it was alive.");
    let about = "Every picture here was drawn, and every figure about a pattern worked out, by running the rules.";
    let invitation = "To try the same lessons on a screen, run **ashlab serve**.";
    let aside = Block::stack([about, invitation].map(|text| prose(text, NOTE.coloured(GREY), SIDE)), 6.0);
    let listing = prose("Contents", Style { leading: 19.0, ..HEADING }, SIDE)
        .above(6.0, aside)
        .with([INDENT, 0.0], Block::stack(contents.iter().map(line), 0.0));
    Ok(title.above(22.0, exposure()?).above(4.0, plain(&caption, CAPTION, WIDTH, 1)).above(24.0, listing))
}

fn line(Entry { number, title, page }: &Entry) -> Block {
    let style = Style { size: 10.5, leading: 19.5, ..BODY };
    let number = number.map_or(String::new(), |number| number.to_string());
    right_aligned(&number, style.coloured(ACCENT), 12.0)
        .with([24.0, 0.0], prose(title, style, MAIN))
        .with([0.0; 2], right_aligned(&(page + 1).to_string(), style.coloured(GREY), MAIN))
        .above(0.0, Block::bar(MAIN, 0.4, HAIRLINE))
        .linked(MAIN, Destination::Page(*page))
}

fn exposure() -> Result<Block> {
    let generations: Vec<_> = (0..=EXPOSURE).collect();
    let mut latest = BTreeMap::new();
    for (generation, frame) in (0..).zip(frames(&read("r-pentomino", &Default::default())?, &generations)?) {
        // The last tint, which is the ink, is only for the last generation.
        let tint = 1 + ((generation as f32 / EXPOSURE as f32).powi(4) * f32::from(TINTS)) as u8;
        latest.extend(frame.cells()?.into_iter().map(|([x, y], _)| ((y - VIEW[1], x - VIEW[0]), tint)));
    }
    let is_in_view = |([x, y], _): &([i64; 2], u8)| (0..VIEW[2]).contains(x) && (0..VIEW[3]).contains(y);
    let cells: Vec<_> = latest.into_iter().map(|((y, x), tint)| ([x, y], tint)).filter(is_in_view).collect();
    let tints = (0..TINTS).map(|tint| mixed([243, 226, 196], [226, 124, 52], f32::from(tint) / f32::from(TINTS)));
    let palette = PrintPalette { colours: [GROUND].into_iter().chain(tints).chain([INK]).collect(), has_discs: false };
    Ok(palette.draw(&cells, [VIEW[2], VIEW[3]], WIDTH))
}
