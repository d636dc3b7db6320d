//! Where hexagons and triangles lie in a picture. Every drawing of them, also in the browser, uses these numbers.

use ashlab_grid::Grid;
use ashlab_rule::Tiling;
use itertools::{Itertools, iproduct};
use num_bigint::BigInt;

type Point = [f64; 2];

/// The distance between rows of hexagons that are 1 wide, and half the length of a hexagon's side.
const HEXAGON_ROW: f64 = 0.866_025_403_784_438_6;
const HALF_SIDE: f64 = HEXAGON_ROW / 3.0;
const HEXAGON: &[Point] = &[
    [0.0, -2.0 * HALF_SIDE],
    [0.5, -HALF_SIDE],
    [0.5, HALF_SIDE],
    [0.0, 2.0 * HALF_SIDE],
    [-0.5, HALF_SIDE],
    [-0.5, -HALF_SIDE],
];

/// Half the width and half the height of a triangle whose area is nearly 1.
const HALF_BASE: f64 = 0.75;
const HALF_HEIGHT: f64 = HALF_BASE * HEXAGON_ROW;
const POINTING_DOWN: &[Point] = &[[-HALF_BASE, -HALF_HEIGHT], [HALF_BASE, -HALF_HEIGHT], [0.0, HALF_HEIGHT]];
const POINTING_UP: &[Point] = &[[0.0, -HALF_HEIGHT], [HALF_BASE, HALF_HEIGHT], [-HALF_BASE, HALF_HEIGHT]];

/// The geometry of cells that are not squares. A unit is the side that a square cell would have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellShape {
    /// With `[a, b, d]`, the place (x, y) of the grid is drawn at (ax + by, dy). A cell's middle is at (x + ½, y + ½).
    pub axes: [f64; 3],
    /// The corners, clockwise around the middle, of a cell with an even x + y and of one with an odd.
    pub outlines: [&'static [Point]; 2],
}

impl CellShape {
    pub(crate) fn of(tiling: Tiling, grid: &Grid) -> Option<Self> {
        match tiling {
            _ if !grid.is_flat() => None,
            Tiling::Square => None,
            Tiling::Hexagonal => Some(Self { axes: [1.0, -0.5, HEXAGON_ROW], outlines: [HEXAGON; 2] }),
            Tiling::Triangular => {
                let [x, y] = grid.parity([0, 0]).map(|is_odd| BigInt::from(u8::from(is_odd)));
                let axes = [HALF_BASE, 0.0, 2.0 * HALF_HEIGHT];
                Some(Self { axes, outlines: [POINTING_DOWN, POINTING_UP] }.counted_from(&x, &y))
            }
        }
    }

    /// The same cells, with the one at (x, y) called (0, 0).
    pub fn counted_from(mut self, x: &BigInt, y: &BigInt) -> Self {
        self.outlines.rotate_left(usize::from(x.bit(0) != y.bit(0)));
        self
    }

    fn project(&self, [x, y]: Point) -> Point {
        let [a, b, d] = self.axes;
        [a * x + b * y, d * y]
    }
}

/// Columns and rows of cells, placed so that they just fit in a picture. All lengths are in units.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct CellLayout {
    shape: CellShape,
    /// Where the place (0, 0) of the grid is drawn.
    origin: Point,
    pub(super) size: Point,
}

impl CellLayout {
    pub(crate) fn new(shape: CellShape, [columns, rows]: [u16; 2]) -> Self {
        let unplaced = Self { shape, origin: [0.0; 2], size: [0.0; 2] };
        let ends = iproduct!([0, i32::from(columns) - 1], [0, i32::from(rows) - 1]);
        let corners: Vec<_> = ends.flat_map(|cell| unplaced.corners(cell.into())).collect();
        let [least, most] = [f64::min, f64::max]
            .map(|pick| [0, 1].map(|axis| corners.iter().map(|corner| corner[axis]).reduce(pick).unwrap_or(0.0)));
        Self { shape, origin: least.map(|along| -along), size: [most[0] - least[0], most[1] - least[1]] }
    }

    /// The layout after the view has moved by this many columns and rows.
    pub(super) fn scrolled(self, by: Point) -> Self {
        let [dx, dy] = self.shape.project(by);
        Self { origin: [self.origin[0] - dx, self.origin[1] - dy], ..self }
    }

    pub(super) fn place(&self, place: Point) -> Point {
        let [x, y] = self.shape.project(place);
        [self.origin[0] + x, self.origin[1] + y]
    }

    pub(crate) fn middle(&self, cell: [i32; 2]) -> Point {
        self.place(cell.map(|along| f64::from(along) + 0.5))
    }

    pub(super) fn corners(&self, cell: [i32; 2]) -> impl ExactSizeIterator<Item = Point> + Clone + use<> {
        let [x, y] = self.middle(cell);
        self.shape.outlines[((cell[0] + cell[1]) & 1) as usize].iter().map(move |[dx, dy]| [x + dx, y + dy])
    }

    pub(super) fn cell_at(&self, [x, y]: Point) -> [i32; 2] {
        let [a, b, d] = self.shape.axes;
        let row = (y - self.origin[1]) / d;
        let near = [(x - self.origin[0] - b * row) / a, row].map(|along| along.floor() as i32);
        let contains = |cell: &[i32; 2]| {
            let mut sides = self.corners(*cell).circular_tuple_windows();
            sides.all(|([x0, y0], [x1, y1])| (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) >= -1e-9)
        };
        iproduct!([0, -1, 1], [0, -1, 1]).map(|(dy, dx)| [near[0] + dx, near[1] + dy]).find(contains).unwrap_or(near)
    }
}
