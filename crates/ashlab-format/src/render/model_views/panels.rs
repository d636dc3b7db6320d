//! Drawing the states, the fields or the slices of a grid side by side.

use ashlab_rule::Shown;

use super::{Canvas, LINES, PaletteBuilder, View};
use crate::Pattern;

pub(super) fn draw(pattern: &Pattern, view: View) -> (Canvas, PaletteBuilder) {
    let (sides, model) = (pattern.grid().lengths(), pattern.rule().model());
    let fields = model.map_or(&[][..], |model| &model.fields);
    let shown = |shown: Shown| (0..fields.len()).filter(move |&number| fields[number].shown == shown);
    let has_only_fields = model.is_some_and(|model| model.has_only_fields());
    let view = match view {
        View::Overlay(field) if has_only_fields => View::Field(field.unwrap_or(0)),
        view => view,
    };
    let sharing = shown(Shown::Beside).chain(shown(Shown::Under)).count();
    let is_stateless = view == View::All && shown(Shown::Under).count() < sharing && has_only_fields;
    let has_states = !is_stateless && !matches!(view, View::Field(_));
    let mut palette = PaletteBuilder::of_states(pattern.rule(), has_states);
    let mut cells = if has_states { pattern.world.state_array() } else { Vec::new() };
    match view {
        View::Field(field) => cells = palette.field(pattern, field, 1),
        View::Overlay(Some(field)) => {
            let shades = palette.field(pattern, field, 1);
            cells.iter_mut().zip(shades).filter(|(cell, _)| **cell == 0).for_each(|(cell, shade)| *cell = shade);
        }
        View::All | View::Overlay(None) => {
            let is_empty: Vec<_> = cells.iter().map(|&state| state == 0).collect();
            for field in shown(Shown::Under).filter(|_| has_states) {
                let darkest = palette.colours.len() as u8;
                let lit = cells.iter_mut().zip(palette.field(pattern, field, sharing)).zip(&is_empty);
                lit.filter(|((_, shade), is_empty)| **is_empty && *shade != darkest)
                    .for_each(|((cell, shade), _)| *cell = shade);
            }
            for field in shown(Shown::Beside).filter(|_| view == View::All) {
                cells.extend(palette.field(pattern, field, sharing));
            }
        }
        _ => {}
    }
    let (width, height) = (sides[0], sides[1]);
    let panels = (cells.len() / (width * height)).max(1);
    let across = match sides[2..] {
        [depth, _, ..] => depth,
        _ if panels <= 3 => panels,
        _ => (1..=panels).find(|across| across * width >= panels.div_ceil(*across) * height).unwrap_or(panels),
    };
    let gap = if panels == 1 { 0 } else { width.div_ceil(48) };
    let (pitch, lines) = (across * (width + gap) - gap, palette.add(None, [LINES]).start as u8);
    let mut canvas =
        Canvas { width: pitch, cells: vec![lines; pitch * (panels.div_ceil(across) * (height + gap) - gap)] };
    for (row, cells) in cells.chunks(width).enumerate() {
        let (left, top) = (row / height % across * (width + gap), row / height / across * (height + gap));
        canvas.cells[(top + row % height) * pitch + left..][..width].copy_from_slice(cells);
    }
    (canvas, palette)
}
