//! A grid of three dimensions as shaded cubes, seen from any side. Usually x runs down to the right, y down to the left,
//! and z up.

use super::{Canvas, LINES, Paints};
use crate::Pattern;

/// How bright the top, the right and the left of a cube are, and the furthest cube beside the nearest.
const FACES: [f32; 3] = [1.0, 0.74, 0.5];
const FURTHEST: f32 = 0.3;

/// A step along each axis, rightwards and downwards in the picture, and toward the eye.
pub(super) type Steps = [[f32; 3]; 3];

/// They differ a little, so that cubes on a diagonal do not hide each other.
pub(super) const STEPS: Steps = [[0.92, 0.34, 1.0], [-0.68, 0.46, 1.0], [0.0, -1.0, 1.0]];

pub(super) fn steps(around: f32, above: f32) -> Steps {
    let ((sine, cosine), (rise, level)) = (libm::sincosf(around), libm::sincosf(above));
    [[cosine, sine * rise, sine * level], [-sine, cosine * rise, cosine * level], [0.0, -level, rise]]
}

/// A picture that `is_turning` has room for the grid at any angle, so that its scale stays.
pub(super) fn draw(pattern: &Pattern, steps: Steps, side: usize, is_turning: bool) -> (Canvas, Paints) {
    let (sides, look) = (pattern.grid().lengths(), pattern.rule().look());
    let (mut paints, shades) = (Paints::new(look.colours[0]), (252 / look.names.len()).min(48));
    for (name, colour) in look.names.iter().zip(&look.colours[1..]) {
        paints.add(Some(name.clone()), ashlab_rule::gradient(look.colours[0], *colour, shades + 1).skip(1));
    }
    let lines = paints.add(None, [LINES]).start as u8;
    let spans = [0, 1, 2].map(|way| (0..3).map(|axis| steps[axis][way].abs() * sides[axis] as f32).sum::<f32>());
    let diagonal = sides.iter().map(|&side| (side as f32).powi(2)).sum::<f32>().sqrt();
    let scale = (side - 8) as f32 / if is_turning { diagonal } else { spans[0].max(spans[1]) };
    let point = |place: [f32; 3]| {
        [0, 1].map(|way| {
            side as f32 / 2.0
                + scale * (0..3).map(|axis| steps[axis][way] * (place[axis] - sides[axis] as f32 / 2.0)).sum::<f32>()
        })
    };
    let mut canvas = Canvas { width: side, cells: vec![0; side * side] };
    for (axis, corner) in (0..3).flat_map(|axis| (0..4).map(move |corner| (axis, corner))) {
        let end = |along: usize| {
            point(
                [0, 1, 2].map(|other| (sides[other] * [along, corner % 2, corner / 2][(other + 3 - axis) % 3]) as f32),
            )
        };
        canvas.line(end(0), end(1), lines);
    }
    // From the far end of each axis to the near one, no cube hides a later one.
    let (states, samples) = (pattern.world.state_array(), (1.6 * scale).ceil() as usize);
    let is_toward = steps.map(|step| step[2] >= 0.0);
    let ranks = (0..sides[2]).flat_map(|z| (0..sides[1]).map(move |y| (y, z)));
    for rank in ranks.flat_map(|(y, z)| (0..sides[0]).map(move |x| [x, y, z])) {
        let place = [0, 1, 2].map(|axis| if is_toward[axis] { rank[axis] } else { sides[axis] - 1 - rank[axis] });
        let state = states[place[0] + sides[0] * (place[1] + sides[1] * place[2])];
        if state == 0 {
            continue;
        }
        let nearness = (0..3).map(|axis| (rank[axis] + 1) as f32 * steps[axis][2].abs()).sum::<f32>() / spans[2];
        for (axis, face) in [2, 0, 1].into_iter().zip(FACES).rev() {
            let brightness = face * (FURTHEST + (1.0 - FURTHEST) * (1.25 * nearness).min(1.0));
            let paint = 1 + (usize::from(state) - 1) * shades + ((brightness * shades as f32) as usize).min(shades - 1);
            for sample in 0..samples * samples {
                let within = [
                    is_toward[axis].into(),
                    ((sample % samples) as f32 + 0.5) / samples as f32,
                    ((sample / samples) as f32 + 0.5) / samples as f32,
                ];
                canvas.dot(
                    point([0, 1, 2].map(|other| place[other] as f32 + within[(other + 3 - axis) % 3])),
                    paint as u8,
                );
            }
        }
    }
    (canvas, paints)
}

impl Canvas {
    pub(super) fn dot(&mut self, [x, y]: [f32; 2], paint: u8) {
        if let Some(cell) = self.cells.get_mut(y as usize * self.width + (x as usize).min(self.width - 1)) {
            *cell = paint;
        }
    }

    pub(super) fn line(&mut self, from: [f32; 2], to: [f32; 2], paint: u8) {
        let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).ceil().max(1.0);
        (0..=steps as usize).for_each(|step| {
            self.dot([0, 1].map(|way| from[way] + (to[way] - from[way]) * step as f32 / steps), paint)
        });
    }
}
