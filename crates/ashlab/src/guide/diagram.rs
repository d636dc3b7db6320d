//! Pictures with words: rows of generations, one cell's transition, and the key to a rule's states.

use ashlab_core::{Control, Explanation, Pattern, Rule, with_commas};
use ashlab_lab::Result;
use ashlab_lab::lessons::board::{View, after, settings};

use super::block::{Block, Element, Shape};
use super::cell_drawing::{PrintPalette, cells_in, picture, true_state};
use super::line_breaking::plain;
use super::page_style::{ACCENT, CAPTION, GREY, INK, MAIN};

const GAP: f32 = 8.0;
const SWATCH: f32 = 8.0;

/// The width of each of `across` pictures that fill the main column.
pub(super) fn share(across: usize) -> f32 {
    (MAIN + GAP) / across as f32 - GAP
}

pub(super) fn gallery(pictures: Vec<Block>, across: usize) -> Block {
    Block::table(pictures, across, share(across) + GAP, GAP)
}

/// A picture with a bold `label`, a plain `remark`, or both: on one line if they fit.
pub(super) fn captioned(picture: Block, label: &str, remark: &str, width: f32) -> Block {
    let bold = CAPTION.bold().coloured(INK);
    let (name, indent) = (plain(label, bold, width, 2), if label.is_empty() { 0.0 } else { bold.width(label) + 5.0 });
    let caption = match plain(remark, CAPTION, width, 4) {
        words if width > 100.0 && indent + CAPTION.width(remark) <= width => name.with([indent, 0.0], words),
        words => name.above(0.0, words),
    };
    picture.above(3.0, caption)
}

/// In as many words as there is room for.
pub(super) fn generation_of(frame: &Pattern, width: f32) -> String {
    let number = with_commas(frame.generation());
    let in_full = format!("generation {number}");
    if CAPTION.width(&in_full) <= width { in_full } else { format!("gen. {number}") }
}

pub(super) fn generations(frames: &[Pattern], view: View, across: usize) -> Result<Block> {
    let width = share(across);
    let framed = |frame| Ok(captioned(picture(frame, view, width)?, "", &generation_of(frame, width), width));
    Ok(gallery(frames.iter().map(framed).collect::<Result<_>>()?, across))
}

/// A cell among its neighbours, an arrow, and what it becomes. Without a `label`, the change of state is one.
pub(super) fn transition(pattern: &Pattern, cell @ [x, y]: [i64; 2], label: Option<&str>, width: f32) -> Result<Block> {
    let (rule, palette) = (pattern.rule(), PrintPalette::of(pattern.rule()));
    let explanation = Explanation::of(pattern, cell, &settings(), &Control::default())?;
    let (state, next) = (true_state(pattern, explanation.state), true_state(&after(pattern, 1)?, explanation.next));
    let reach = reach(rule);
    let side = 2 * reach + 1;
    let mut cells = cells_in(pattern, [x - reach, y - reach, side, side])?;
    let is_seen = |[i, j]: [i64; 2]| explanation.neighbours.iter().any(|(at, _)| *at == [x - reach + i, y - reach + j]);
    cells.retain(|(place, _)| *place == [reach; 2] || is_seen(*place));

    let large = (width * 0.56).min(54.0);
    let (unit, small, middle) = (large / side as f32, (large / 3.0).min(width * 0.19), large / 2.0);
    let (tail, tip) = (large + 4.0, large + 15.0);
    let arrow =
        [[tail, 0.0], [tip - 3.0, -2.5], [tip - 3.0, 2.5]].map(|[x, dy]| Shape::Line([x, middle + dy], [tip, middle]));
    let ring = |[x, y]: [f32; 2], side: f32| Shape::Rectangle([x, y, side, side]);
    let (own, result) = ([reach as f32 * unit; 2], [tip + 4.0, middle - small / 2.0]);
    let lines = |shapes, outline| Element::Shapes { shapes, scale: 1.0, fill: None, outline: Some(outline) };
    let notes = [lines(arrow.into(), (GREY, 0.7)), lines(vec![ring(own, unit), ring(result, small)], (ACCENT, 1.2))];
    let drawing = palette.draw(&cells, [side; 2], large).with(result, palette.draw(&[([0, 0], next)], [1, 1], small));

    let names = rule.all_state_names();
    let change = format!("{} → {}", names[usize::from(state)], names[usize::from(next)]);
    // The first reason in a rule that fills space is about how it is stored, which these pictures undo.
    let reason = explanation.reasons.get(usize::from(fills_space(rule))).map_or("", String::as_str);
    let sentence = reason.split_inclusive(". ").next().unwrap_or_default();
    let drawing = drawing.with([0.0; 2], Block::of(large, notes));
    Ok(drawing
        .above(4.0, plain(label.unwrap_or(&change), CAPTION.bold().coloured(INK), width, 2))
        .above(0.0, plain(sentence, CAPTION, width, 4)))
}

pub(super) fn fills_space(rule: &Rule) -> bool {
    rule.background(&1u8.into()) != 0
}

/// The radius of the rule's neighbourhood.
pub(super) fn reach(rule: &Rule) -> i64 {
    rule.neighbour_offsets().iter().flatten().map(|along| along.abs()).max().unwrap_or(0).max(1)
}

/// A swatch and a name for each of `states`, in at most `rows` rows.
pub(super) fn key(rule: &Rule, states: &[u8], width: f32, rows: usize) -> Block {
    let (palette, names) = (PrintPalette::of(rule), rule.all_state_names());
    let (mut key, mut x, mut row, pitch) = (Block::default(), 0.0, 0, CAPTION.leading + 3.0);
    for (done, &state) in states.iter().enumerate() {
        let name: String = names[usize::from(state)].replace('_', " ").chars().take(24).collect();
        let wide = SWATCH + 4.0 + CAPTION.width(&name);
        (x, row) = if x + wide > width { (0.0, row + 1) } else { (x, row) };
        if row == rows {
            return key.above(3.0, plain(&format!("and {} more", states.len() - done), CAPTION, width, 1));
        }
        let swatch = Block::default().with([0.0, 0.8], palette.draw(&[([0, 0], state)], [1, 1], SWATCH));
        key = key.with([x, row as f32 * pitch], swatch.with([SWATCH + 4.0, 0.0], plain(&name, CAPTION, width, 1)));
        x += wide + 10.0;
    }
    key
}
