//! The shape of the world, which is nothing but what a cell sees beyond each edge.

use super::{MAX_COORDINATE, Rect, Region, Size};

/// The shape of the world: the unbounded plane, a box with dead edges, or a surface whose edges are joined. A box or a
/// torus may be unbounded one way.
///
/// As in Golly, the top-left cell of a bounded grid is at (-(width / 2), -(height / 2)).
///
/// ```
/// let grid: ashlab_core::Grid = "torus:64x48".parse()?;
/// assert_eq!(grid.size().map(|size| size.height()), Some(48));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    /// The width and the height, where they are bounded.
    pub(crate) sides: [Option<u64>; 2],
    pub(crate) surface: Surface,
}

/// How edges are joined. Arrays have one entry for the top and bottom edges, and then one for the left and right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Surface {
    /// They are not.
    #[default]
    Flat,
    /// Each to its opposite, which is perhaps reversed, and then moved along by a shift: a torus, a Klein bottle
    /// or a cross-surface. Only one pair has a shift.
    Joined { shifts: [i64; 2], twists: [bool; 2] },
    /// The top to the left, and the bottom to the right.
    Sphere,
}

impl Surface {
    pub(crate) const TORUS: Self = Self::Joined { shifts: [0; 2], twists: [false; 2] };
    pub(crate) const CROSS: Self = Self::Joined { shifts: [0; 2], twists: [true; 2] };

    /// Whether the edges that run along `axis` are dead, or meet their opposites squarely.
    pub(crate) fn is_plain(self, axis: usize) -> bool {
        match self {
            Self::Flat => true,
            Self::Joined { shifts, twists } => shifts[axis] == 0 && !twists[axis],
            Self::Sphere => false,
        }
    }

    /// The cell that is seen at a place just outside a grid with these sides. Both count from its top-left cell.
    pub(crate) fn cell_seen(self, [width, height]: [i64; 2], [i, j]: [i64; 2]) -> Option<[i64; 2]> {
        let (beyond_side, beyond_end) = (!(0..width).contains(&i), !(0..height).contains(&j));
        let nearest = [i.clamp(0, width - 1), j.clamp(0, height - 1)];
        match self {
            Self::Flat => None,
            Self::CROSS | Self::Sphere if beyond_side && beyond_end => Some(nearest),
            Self::Sphere => Some([nearest[1], nearest[0]]),
            Self::Joined { shifts, twists } => {
                // `crossing` is -1 or 1 for the way that an edge is crossed, and 0 if it is not.
                let along = |axis: usize, place: i64, side: i64, crossing: i64| match twists[axis] && crossing != 0 {
                    true => (side - 1 - shifts[axis] - place).rem_euclid(side),
                    false => (place + crossing * shifts[axis]).rem_euclid(side),
                };
                Some([along(0, i, width, j - nearest[1]), along(1, j, height, i - nearest[0])])
            }
        }
    }
}

impl Grid {
    /// The unbounded plane.
    pub const PLANE: Self = Self { sides: [None; 2], surface: Surface::Flat };

    /// A grid whose opposite edges are joined.
    pub fn torus(size: Size) -> Self {
        Self { surface: Surface::TORUS, ..Self::boxed(size) }
    }

    /// A grid outside which every cell is dead for ever.
    pub fn boxed(size: Size) -> Self {
        Self { sides: [Some(size.width()), Some(size.height())], surface: Surface::Flat }
    }

    /// The size of a grid that is bounded both ways.
    pub fn size(self) -> Option<Size> {
        Size::new(self.sides[0]?, self.sides[1]?).ok()
    }

    /// The cells of a grid that is bounded both ways.
    pub fn region(self) -> Option<Region> {
        self.size().map(|size| size.centred().into())
    }

    /// Where cells may lie, on any grid but the plane. An unbounded side is as long as bit planes allow.
    pub(crate) fn room(self) -> Option<Rect> {
        let [width, height] = self.sides.map(|side| side.map_or(2 * MAX_COORDINATE, |side| side as i64));
        (self != Self::PLANE).then(|| Rect::centred(width, height))
    }

    /// `rect`, but from edge to edge along each bounded side.
    pub(crate) fn spanning(self, rect: Rect) -> Rect {
        let [across, down] = self.sides.map(|side| side.and(self.room()).unwrap_or(rect));
        Rect { left: across.left, right: across.right, top: down.top, bottom: down.bottom }
    }
}
