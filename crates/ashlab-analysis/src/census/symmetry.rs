//! The symmetries that soups can have.

use std::str::FromStr;

use ashlab_base::{Error, Result, quoted};
use ashlab_rule::{Rule, Tiling};

use crate::shape::{Cell, Orientation, Shape};

const ACROSS: Orientation = Orientation::LEFT_RIGHT;
const DOWN: Orientation = Orientation::UP_DOWN;
const HALF: Orientation = Orientation::HALF_TURN;
const QUARTER: Orientation = Orientation::QUARTER_TURN;
const DIAGONAL: Orientation = Orientation::DIAGONAL;
const OTHER_DIAGONAL: Orientation = Orientation::OTHER_DIAGONAL;
const THIRD: Orientation = Orientation::HEXAGONAL[4];

type Row = (&'static str, &'static [Orientation], Option<[u64; 2]>);

/// Each name, the generators of its group, and its effect on a soup's width and height: 0 keeps a side, 1 doubles it
/// about a cell, and 2 doubles it about the edge of a cell. Those without an effect have only Catagolue's shapes.
const SYMMETRIES: [Row; 29] = [
    ("C1", &[], Some([0, 0])),
    ("C2_1", &[HALF], Some([1, 1])),
    ("C2_2", &[HALF], Some([1, 2])),
    ("C2_4", &[HALF], Some([2, 2])),
    ("C4_1", &[QUARTER], Some([1, 1])),
    ("C4_4", &[QUARTER], Some([2, 2])),
    ("D2_+1", &[DOWN], Some([0, 1])),
    ("D2_+2", &[DOWN], Some([0, 2])),
    ("D2_x", &[DIAGONAL], Some([0, 0])),
    ("D4_+1", &[ACROSS, DOWN], Some([1, 1])),
    ("D4_+2", &[ACROSS, DOWN], Some([1, 2])),
    ("D4_+4", &[ACROSS, DOWN], Some([2, 2])),
    ("D4_x1", &[DIAGONAL, OTHER_DIAGONAL], Some([1, 1])),
    ("D4_x4", &[DIAGONAL, OTHER_DIAGONAL], Some([2, 2])),
    ("D8_1", &[DIAGONAL, ACROSS], Some([1, 1])),
    ("D8_4", &[DIAGONAL, ACROSS], Some([2, 2])),
    ("D2_xo", &[DIAGONAL], None),
    ("C3_1", &[THIRD], None),
    ("C6", &[THIRD, HALF], None),
    ("D6_1", &[THIRD, OTHER_DIAGONAL], None),
    ("D6_1o", &[THIRD, DIAGONAL], None),
    ("D12", &[THIRD, HALF, DIAGONAL], None),
    ("D2_+1_gO1s0", &[DOWN], None),
    ("D2_+1_gO1s1", &[DOWN], None),
    ("D2_+1_gO1s2", &[DOWN], None),
    ("8x32", &[], None),
    ("4x64", &[], None),
    ("2x128", &[], None),
    ("1x256", &[], None),
];

/// A symmetry of soups, by Catagolue's name for it. The default is `C1`, which is none.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_analysis::*, ashlab_base::*}; }
/// assert_eq!("d4_+2".parse::<ashlab_core::Symmetry>()?.to_string(), "D4_+2");
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, derive_more::Display)]
#[display("{}", self.name())]
pub struct Symmetry(usize);

#[doc(hidden)]
impl Symmetry {
    pub(super) fn name(self) -> &'static str {
        SYMMETRIES[self.0].0
    }

    pub(super) fn needs_a_square(self) -> bool {
        SYMMETRIES[self.0].1.iter().any(|&orientation| orientation == QUARTER || orientation == DIAGONAL)
    }

    /// Rejects a symmetry that the rule does not preserve.
    pub fn check(self, rule: &Rule) -> Result<()> {
        if self.is_kept_by(rule) {
            return Ok(());
        }
        let cells = match rule.tiling() {
            Tiling::Square => "",
            Tiling::Hexagonal => ", whose cells are hexagons,",
            Tiling::Triangular => ", whose cells are triangles,",
        };
        let kept = (0..SYMMETRIES.len()).map(Self).filter(|symmetry| symmetry.is_kept_by(rule));
        let names: Vec<_> = kept.map(|symmetry| symmetry.to_string()).collect();
        Err(Error::input(format!("{rule}{cells} does not have the symmetry {self}")).suggest_choices("symmetry", names))
    }

    fn is_kept_by(self, rule: &Rule) -> bool {
        let (_, generators, centre) = SYMMETRIES[self.0];
        generators.iter().all(|generator| {
            let ([across, .., down], centre) = (generator.matrix, centre.unwrap_or_default());
            // A mirror on the edge of a cell takes each triangle to one that points the other way.
            let turns_over = (across < 0 && centre[0] == 2) != (down < 0 && centre[1] == 2);
            rule.has_symmetry(generator.matrix.map(i64::from))
                && (!rule.is_triangular() || turns_over == (down < 0))
                && (*generator != THIRD || rule.tiling() == Tiling::Hexagonal)
        })
    }

    /// The sides of a whole soup whose random part has `sides`, if soups of any size can have this symmetry.
    pub(super) fn whole_sides(self, sides: [u64; 2]) -> Option<[u64; 2]> {
        let centre = SYMMETRIES[self.0].2?;
        Some([0, 1].map(|axis| if centre[axis] == 0 { sides[axis] } else { 2 * sides[axis] + centre[axis] - 2 }))
    }

    /// Copies the first cell of each orbit to the rest of that orbit. The cells lie within `sides`, from the origin.
    pub(super) fn impose(self, soup: Shape, sides: [u64; 2]) -> Shape {
        let (generators, far) = (SYMMETRIES[self.0].1, sides.map(|side| side as i32 - 1));
        if generators.is_empty() {
            return soup;
        }
        // An element of the group is known by what it does to a point that is on no axis.
        let (mut points, mut done) = (vec![[1, 2]], 0);
        while let Some(&point) = points.get(done) {
            for image in generators.iter().map(|generator| generator.of(point)) {
                points.extend((!points.contains(&image)).then_some(image));
            }
            done += 1;
        }
        let group: Vec<_> =
            Orientation::SQUARE.into_iter().filter(|element| points.contains(&element.of([1, 2]))).collect();
        let orbit = |&Cell { x, y, state }: &Cell| {
            // Doubled coordinates have the centre at the origin.
            let images = group.iter().map(move |element| element.of([2 * x - far[0], 2 * y - far[1]]));
            images.map(move |[x, y]| Cell { x: (x + far[0]) / 2, y: (y + far[1]) / 2, state })
        };
        soup.iter().filter(|&cell| orbit(cell).all(|image| image >= *cell)).flat_map(orbit).collect()
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        SYMMETRIES.iter().position(|(name, ..)| name.eq_ignore_ascii_case(text.trim())).map(Self).ok_or_else(|| {
            let names = SYMMETRIES.map(|(name, ..)| name).join(", ");
            Error::input(format!("there is no symmetry called {}", quoted(text)))
                .help(format!("the choices are {names}"))
        })
    }
}
