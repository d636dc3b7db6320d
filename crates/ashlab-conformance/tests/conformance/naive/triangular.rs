//! Rules on triangles, after Carter Bays, "Cellular automata in the triangular tessellation" (1994). The neighbours are
//! found from the corners that triangles share.

use super::{Surroundings, generations};

pub(crate) struct Triangular {
    pub(super) states: usize,
    birth: String,
    survival: String,
    suffix: String,
}

/// The corners of the triangle at (x, y), in half sides across and rows down.
fn corners(x: i64, y: i64, points_up: bool) -> [[i64; 2]; 3] {
    let (base, tip) = if points_up { (y + 1, y) } else { (y, y + 1) };
    [[x - 1, base], [x + 1, base], [x, tip]]
}

impl Triangular {
    pub(super) fn parse(text: &str) -> Self {
        let (lists, suffix) = text.split_once('L').unwrap();
        let (birth, survival, states) = match lists.split('/').collect::<Vec<_>>()[..] {
            [birth, survival] => (&birth[1..], &survival[1..], 2),
            [survival, birth, states] => (birth, survival, states.parse().unwrap()),
            _ => panic!("the naive evaluator cannot parse {text}"),
        };
        Self { states, birth: birth.into(), survival: survival.into(), suffix: suffix.into() }
    }

    fn counts(&self, dx: i64, dy: i64, points_up: bool) -> bool {
        let is_alike = (dx + dy) % 2 == 0;
        let other = corners(dx, dy, points_up == is_alike);
        let shared = corners(0, 0, points_up).iter().filter(|corner| other.contains(corner)).count();
        match (&*self.suffix, shared) {
            (_, 0 | 3) => false,
            ("", _) => true,
            ("E", _) => shared == 2,
            ("V", _) => shared == 1,
            ("I", _) => !is_alike,
            ("O", _) => is_alike,
            ("B", _) => is_alike || shared == 2,
            _ => !is_alike && shared == 1,
        }
    }

    pub(super) fn next_state(&self, cell: &Surroundings<'_>) -> u8 {
        let offsets = (-1..=1).flat_map(|dy| (-2..=2).map(move |dx| (dx, dy)));
        let count = offsets.filter(|&(dx, dy)| self.counts(dx, dy, cell.is_flipped()) && (cell.state_at)(dx, dy) == 1);
        let (digit, own) = (char::from(b"0123456789XYZ"[count.count()]), (cell.state_at)(0, 0));
        generations(own, if own == 0 { &self.birth } else { &self.survival }.contains(digit), self.states)
    }
}
