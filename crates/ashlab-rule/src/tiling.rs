//! The shape of the cells that a rule is made for, and the rotations and reflections that leave the rule the same.
//!
//! Hexagons and triangles are stored as squares. A hexagon has no neighbour in the north-east or the south-west, and
//! triangles point down and up in turn.

use crate::truth_table::HEXAGONAL;
use crate::{Definition, Mask, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiling {
    Square,
    Hexagonal,
    Triangular,
}

/// A rotation or reflection: the factors of x and y in the new x, and then in the new y.
type Matrix = [i64; 4];

const THIRD_OF_A_TURN: Matrix = [0, -1, 1, -1];

fn image([a, b, c, d]: Matrix, [x, y]: [i64; 2]) -> [i64; 2] {
    [a * x + b * y, c * x + d * y]
}

fn offsets(reach: usize) -> impl Iterator<Item = [i64; 2]> {
    let along = move || -(reach as i64)..=reach as i64;
    along().flat_map(move |y| along().map(move |x| [x, y]))
}

/// The bit of an offset in a 3×3 block, or 0 if it lies outside.
fn bit([x, y]: [i64; 2]) -> u16 {
    if x.abs().max(y.abs()) > 1 { 0 } else { 256 >> (3 * y + x + 4) }
}

/// The image of some cells of a block, without any that leave it.
fn moved(cells: u16, matrix: Matrix) -> u16 {
    offsets(1).filter(|&offset| cells & bit(offset) != 0).map(|offset| bit(image(matrix, offset))).sum()
}

fn is_symmetric(mask: &Mask, matrix: Matrix) -> bool {
    offsets(mask.reach).all(|[x, y]| {
        let [to_x, to_y] = image(matrix, [x, y]);
        mask.at(x, y) == mask.at(to_x, to_y)
    })
}

#[doc(hidden)]
impl Rule {
    pub fn tiling(&self) -> Tiling {
        let is_hexagonal = match self.definition() {
            Definition::Weighted(rule) if rule.is_triangular => return Tiling::Triangular,
            Definition::Weighted(rule) => self.0.canonical.ends_with('H') || is_symmetric(&rule.mask, THIRD_OF_A_TURN),
            Definition::Births(table) | Definition::Trails { table, .. } => table.neighbours() == HEXAGONAL,
            Definition::Lookup(lookup) => lookup.neighbours() == HEXAGONAL,
            Definition::Alternating(parts) if parts[0].tiling() == parts[1].tiling() => return parts[0].tiling(),
            _ => false,
        };
        if is_hexagonal { Tiling::Hexagonal } else { Tiling::Square }
    }

    /// Whether a cell of a hexagonal or triangular rule looks at this offset. `is_odd` says whether it points up.
    pub fn looks_at(&self, [x, y]: [i64; 2], is_odd: bool) -> bool {
        match self.definition() {
            Definition::Weighted(rule) => rule.mask.at(x, if rule.is_triangular && is_odd { -y } else { y }) != 0,
            Definition::Alternating(parts) => parts.iter().any(|part| part.looks_at([x, y], is_odd)),
            _ => bit([x, y]) & HEXAGONAL != 0,
        }
    }

    /// Whether the rule is invariant under `matrix`. For a rule file, only the neighbourhood is checked. On triangles,
    /// a map that reverses y must also take each cell to one that points the other way.
    pub fn has_symmetry(&self, matrix: Matrix) -> bool {
        match self.definition() {
            Definition::Weighted(rule) if rule.is_triangular => {
                matches!(matrix, [across, 0, 0, _] if is_symmetric(&rule.mask, [across, 0, 0, 1]))
            }
            Definition::Weighted(rule) => is_symmetric(&rule.mask, matrix),
            Definition::Births(table) | Definition::Trails { table, .. } => {
                (0..512).all(|cells| table.get(cells) == table.get(moved(cells, matrix)))
            }
            Definition::Lookup(lookup) => moved(lookup.neighbours(), matrix) == lookup.neighbours(),
            Definition::Alternating(parts) => parts.iter().all(|part| part.has_symmetry(matrix)),
            // A turn about a cell takes blocks to the blocks of the other generations, or to none.
            Definition::Blocks(_) => matrix == [1, 0, 0, 1],
            Definition::Colours | Definition::TwoPlayer | Definition::Model(_) => true,
        }
    }
}
