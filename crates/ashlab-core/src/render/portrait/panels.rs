//! The states, the fields or the slices of a grid, side by side.

use super::{Canvas, LINES, Paints, Subject};
use crate::pattern::Pattern;

pub(super) fn draw(pattern: &Pattern, subject: Subject) -> (Canvas, Paints) {
    let (sides, fields) = (pattern.grid().lengths(), pattern.rule().field_names().len());
    let is_stateless = subject == Subject::All && pattern.rule().model().is_some_and(|model| model.has_only_fields());
    let has_states = !is_stateless && !matches!(subject, Subject::Field(_));
    let mut paints = Paints::of_states(pattern.rule(), has_states);
    let cells = match subject {
        Subject::Field(field) => paints.field(pattern, field, 1),
        Subject::All => pattern
            .states()
            .into_iter()
            .filter(|_| has_states)
            .chain((0..fields).flat_map(|field| paints.field(pattern, field, fields)))
            .collect(),
        _ => pattern.states(),
    };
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
