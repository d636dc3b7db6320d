//! The states, the fields or the slices of a grid, side by side.

use ashlab_rule::Shown;

use super::{Canvas, LINES, Paints, Subject};
use crate::Pattern;

pub(super) fn draw(pattern: &Pattern, subject: Subject) -> (Canvas, Paints) {
    let (sides, model) = (pattern.grid().lengths(), pattern.rule().model());
    let shown = |shown: Shown| {
        (0..)
            .zip(model.iter().flat_map(|model| &model.fields))
            .filter(move |(_, field)| field.shown == shown)
            .map(|(number, _)| number)
    };
    let has_only_fields = model.is_some_and(|model| model.has_only_fields());
    let subject = match subject {
        Subject::Overlay(field) if has_only_fields => Subject::Field(field.unwrap_or(0)),
        subject => subject,
    };
    let sharing = shown(Shown::Beside).chain(shown(Shown::Under)).count();
    let is_stateless = subject == Subject::All && shown(Shown::Under).count() < sharing && has_only_fields;
    let has_states = !is_stateless && !matches!(subject, Subject::Field(_));
    let mut paints = Paints::of_states(pattern.rule(), has_states);
    let mut cells = if has_states { pattern.world.state_array() } else { Vec::new() };
    match subject {
        Subject::Field(field) => cells = paints.field(pattern, field, 1),
        Subject::Overlay(Some(field)) => {
            let shades = paints.field(pattern, field, 1);
            cells.iter_mut().zip(shades).filter(|(cell, _)| **cell == 0).for_each(|(cell, shade)| *cell = shade);
        }
        Subject::All | Subject::Overlay(None) => {
            let is_empty: Vec<_> = cells.iter().map(|&state| state == 0).collect();
            for field in shown(Shown::Under).filter(|_| has_states) {
                let darkest = paints.colours.len() as u8;
                let lit = cells.iter_mut().zip(paints.field(pattern, field, sharing)).zip(&is_empty);
                lit.filter(|((_, shade), is_empty)| **is_empty && *shade != darkest)
                    .for_each(|((cell, shade), _)| *cell = shade);
            }
            cells.extend(
                shown(Shown::Beside)
                    .filter(|_| subject == Subject::All)
                    .flat_map(|field| paints.field(pattern, field, sharing)),
            );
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
    let (pitch, lines) = (across * (width + gap) - gap, paints.add(None, [LINES]).start as u8);
    let mut canvas =
        Canvas { width: pitch, cells: vec![lines; pitch * (panels.div_ceil(across) * (height + gap) - gap)] };
    for (row, cells) in cells.chunks(width).enumerate() {
        let (left, top) = (row / height % across * (width + gap), row / height / across * (height + gap));
        canvas.cells[(top + row % height) * pitch + left..][..width].copy_from_slice(cells);
    }
    (canvas, paints)
}
