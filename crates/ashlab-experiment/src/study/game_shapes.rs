//! Counts the local shapes in the middle of a game, and estimates how much each foretells a win.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use ashlab_game::{Cell, Position, Side};
use itertools::Itertools;

use super::game_pairings::Played;
use crate::least_squares::{Symmetric, add_scaled, dot};
use crate::statistics::{Estimate, normal_score};

/// The position after this many moves is surveyed, when each side has five turns left.
pub(super) const SURVEYED_MOVE: usize = 40;

/// What is counted for each token, or for each group.
const GENERAL: [&str; 4] = ["token", "token beside a foe", "token on the edge", "group of 1 or 2"];

/// Groups of tokens that touch no others, in any orientation. Each has its phases, as rows.
const SHAPES: [(&str, &[&str]); 10] = [
    ("block", &["OO/OO"]),
    ("blinker", &["OOO"]),
    ("beehive", &[".OO./O..O/.OO."]),
    ("boat", &["OO./O.O/.O."]),
    ("loaf", &[".OO./O..O/.O.O/..O."]),
    ("glider", &[".O./..O/OOO", "O.O/.OO/.O."]),
    ("corner of 3", &["OO/O."]),
    ("T-tetromino", &["OOO/.O."]),
    ("R-pentomino", &[".OO/OO./.O."]),
    ("pi-heptomino", &["OOO/O.O/O.O"]),
];

type Group = Vec<[i32; 2]>;

/// The place in [`SHAPES`] of each orientation of each phase.
static KNOWN: LazyLock<HashMap<Group, usize>> = LazyLock::new(|| {
    let phases =
        SHAPES.iter().enumerate().flat_map(|(place, (_, phases))| phases.iter().map(move |rows| (place, rows)));
    let turned = |((place, rows), turn): ((usize, &&str), i32)| {
        let rows = (0..).zip(rows.split('/'));
        let cells = rows.flat_map(|(y, row)| row.bytes().positions(|cell| cell == b'O').map(move |x| [x as i32, y]));
        let flipped = cells.map(|[x, y]| [if turn & 1 == 0 { x } else { -x }, if turn & 2 == 0 { y } else { -y }]);
        (at_origin(flipped.map(|[x, y]| if turn & 4 == 0 { [x, y] } else { [y, x] }).collect()), place)
    };
    phases.cartesian_product(0..8).map(turned).collect()
});

pub(super) fn shape_names() -> impl Iterator<Item = &'static str> {
    GENERAL.into_iter().chain(SHAPES.map(|(name, _)| name))
}

fn at_origin(cells: Group) -> Group {
    let [left, top] = [0, 1].map(|axis| cells.iter().map(|cell| cell[axis]).min().unwrap_or(0));
    cells.into_iter().map(|[x, y]| [x - left, y - top]).sorted().collect()
}

fn around([x, y]: [i32; 2]) -> impl Iterator<Item = [i32; 2]> {
    (0..9).map(move |place| [x + place % 3 - 1, y + place / 3 - 1])
}

/// For each of the [`shape_names`], white's count less black's.
pub(super) fn shape_differences(position: &Position) -> Vec<f64> {
    let [width, height] = position.terms().size().map(|side| side as i32);
    let holds = |[x, y]: [i32; 2], side| position.cell([x as usize, y as usize]) == Cell::Token(side);
    let mut counts = vec![0.0; GENERAL.len() + SHAPES.len()];
    for (side, sign) in Side::BOTH.into_iter().zip([1.0, -1.0]) {
        let cells = (0..width).cartesian_product(0..height).map(|(x, y)| [x, y]);
        let mut tokens: BTreeSet<_> = cells.filter(|&cell| holds(cell, side)).collect();
        while let Some(first) = tokens.pop_first() {
            let (mut group, mut reached) = (vec![first], 0);
            while let Some(&cell) = group.get(reached) {
                group.extend(around(cell).filter(|near| tokens.remove(near)));
                reached += 1;
            }
            let beside_foe = group.iter().filter(|&&cell| around(cell).any(|near| holds(near, side.other()))).count();
            let on_edge = group.iter().filter(|&&[x, y]| x == 0 || y == 0 || x == width - 1 || y == height - 1).count();
            let general = [group.len(), beside_foe, on_edge, usize::from(group.len() <= 2)];
            counts.iter_mut().zip(general).for_each(|(count, found)| *count += sign * found as f64);
            if let Some(place) = KNOWN.get(&at_origin(group)).filter(|_| beside_foe == 0) {
                counts[GENERAL.len() + place] += sign;
            }
        }
    }
    counts
}

/// The points of percentage that one more of each shape adds to the chance of a win, with all the other counts equal.
/// It is a linear probability model, and its intervals are from White's robust errors.
pub(super) fn shape_effects(games: &[Played]) -> Vec<Estimate> {
    /// Keeps the fit solvable if a shape never occurs.
    const RIDGE: f64 = 1e-6;
    let surveyed = games.iter().filter(|game| !game.shapes.is_empty());
    let rows: Vec<_> = surveyed.map(|game| ([&game.shapes[..], &[1.0]].concat(), 100.0 * game.score)).collect();
    let size = shape_names().count() + 1;
    let (mut moments, mut sums, mut variances) = (Symmetric::zero(size), vec![0.0; size], vec![0.0; size]);
    for (counts, score) in &rows {
        moments.add_square(1.0, counts);
        add_scaled(&mut sums, *score, counts);
    }
    let factor = moments.factor(RIDGE);
    let effects = factor.solve(&sums);
    for (counts, score) in &rows {
        let squares: Vec<_> = factor.solve(counts).iter().map(|influence| influence * influence).collect();
        add_scaled(&mut variances, (score - dot(&effects, counts)).powi(2), &squares);
    }
    let estimate = |(&effect, variance): (&f64, f64)| {
        Estimate::new(effect, Some(normal_score(0.975) * variance.sqrt()), rows.len() as u64)
    };
    effects.iter().zip(variances).take(size - 1).map(estimate).collect()
}

#[cfg(test)]
mod tests {
    use ashlab_format::Pattern;
    use ashlab_game::{Game, Layout, Mode, Start, Terms};

    use super::*;

    #[test]
    fn shapes_are_counted_in_any_orientation_unless_a_foe_touches_them() {
        let rle = "x = 18, y = 16, rule = p2life:P18,16\n2A5.B$2A5.B$7.B3$3.3A$3.A$4.A6.2A$11.2AB!";
        let mut start = Start::default();
        start.layout = Some(Layout::Pattern(Pattern::parse(rle).unwrap().into()));
        let game = Game::new(Terms::new(Mode::Duel), &start, 0).unwrap();
        let found: Vec<_> =
            shape_names().zip(shape_differences(game.position())).filter(|found| found.1 != 0.0).collect();
        let expected = [
            ("token", 9.0),
            ("token beside a foe", 1.0),
            ("token on the edge", 2.0),
            ("group of 1 or 2", -1.0),
            ("block", 1.0),
            ("blinker", -1.0),
            ("glider", 1.0),
        ];
        assert_eq!(found, expected);
    }
}
