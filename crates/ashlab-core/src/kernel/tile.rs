//! Several generations of small tiles, for the plane.
//!
//! A tile is 24×24 cells. With a halo of 4 from its neighbours it makes a 32×32 window, which is two vectors of
//! sixteen 32-bit rows. Four generations then run without leaving the registers, each spoiling one ring of the halo.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, SimdBase, SimdCombine, SimdMask, SimdSplit, u32x4, u32x8, u32x16};

use super::logic::Logic;
use super::{Site, toss_coins};

/// Cells along the side of a tile.
pub(crate) const SIDE: usize = 24;

/// The width of the halo, and so the most generations in one visit.
pub(crate) const HALO: usize = 4;

/// The bits of a row that hold the tile's own cells. The others are kept clear.
pub(crate) const OWN_COLUMNS: u32 = ((1 << SIDE) - 1) << HALO;

/// One plane of a tile. Cell x of a row is bit `HALO + x`.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Rows(pub(crate) [u32; SIDE]);

/// The indices of the 3×3 tiles around a tile, in reading order.
pub(crate) type Neighbours = [u32; 9];

/// Which rows of a tile changed: within a halo's width of its left edge, anywhere, and near its right edge.
#[derive(Clone, Copy, Default)]
pub(crate) struct Changes([u32; 3]);

impl Changes {
    /// Any row that is in no halo. Marking it wakes the tile alone.
    const INNER_ROW: u32 = 1 << (SIDE / 2);

    /// The changes that a tile would make by appearing out of nothing.
    pub(crate) fn of_new(planes: &[Rows]) -> Self {
        let rows_with = |columns: u32| {
            let rows = planes.iter().flat_map(|rows| rows.0.iter().enumerate());
            rows.fold(0, |mask, (y, row)| mask | u32::from(row & columns != 0) << y)
        };
        Self(EDGE_COLUMNS.map(rows_with))
    }

    /// Whether the change is inside the window of the tile at `direction` in [`Neighbours`].
    #[inline(always)]
    pub(crate) fn reach(self, direction: usize) -> bool {
        const EDGE: u32 = (1 << HALO) - 1;
        self.0[direction % 3] & [EDGE, !0, EDGE << (SIDE - HALO)][direction / 3] != 0
    }
}

const EDGE_COLUMNS: [u32; 3] = [((1 << HALO) - 1) << HALO, OWN_COLUMNS, ((1 << HALO) - 1) << SIDE];

/// Tiles to visit, and room for what comes of each.
pub(crate) struct Batch<'a> {
    /// The planes of tile 0, then those of tile 1, and so on.
    pub(crate) cells: &'a [Rows],
    pub(crate) neighbours: &'a [Neighbours],
    /// The position of each tile, in tiles.
    pub(crate) places: &'a [[i64; 2]],
    pub(crate) visits: &'a [u32],
    pub(crate) generation: u64,
    /// From 1 to `HALO`.
    pub(crate) generations: usize,
    pub(crate) results: &'a mut [Rows],
    pub(crate) changes: &'a mut [Changes],
}

/// Two halves of `P` planes. Rows wrap around, so the tile's own come first, then the halo below, then that above.
type Window<S, const P: usize> = [[u32x16<S>; P]; 2];

impl Batch<'_> {
    #[inline(always)]
    pub(super) fn advance<S: Simd, L: Logic<u32x16<S>, P, N>, const P: usize, const N: usize>(
        self,
        simd: S,
        logic: L,
        seed: u64,
    ) {
        let tiles = self.cells.as_chunks::<P>().0;
        let outcomes = self.results.as_chunks_mut::<P>().0.iter_mut().zip(self.changes);
        for (&tile, (result, changes)) in self.visits.iter().zip(outcomes) {
            let before = gather(simd, tiles, &self.neighbours[tile as usize]);
            let mut window = before;
            let mut drew = false;
            for done in 0..self.generations {
                window = step(logic, window);
                if L::TOSSES_COINS && has_ties(&window) {
                    let [x, y] = self.places[tile as usize].map(|place| place * SIDE as i64);
                    let site = Site { x, y, generation: self.generation.wrapping_add(done as u64) };
                    drew |= settle_ties(&mut window, self.generations - 1 - done, site, seed);
                }
            }
            *changes = store(simd, &before, &window, result);
            // The same window may come out differently next time, so a tile that drew does not sleep.
            changes.0[1] |= u32::from(drew) * Changes::INNER_ROW;
        }
    }
}

#[inline(always)]
fn gather<S: Simd, const P: usize>(simd: S, tiles: &[[Rows; P]], around: &Neighbours) -> Window<S, P> {
    macro_rules! joined {
        ($vector:ident, $plane:expr, $west:expr, $rows:expr) => {{
            let west = $vector::from_slice(simd, &tiles[around[$west] as usize][$plane].0[$rows]);
            let centre = $vector::from_slice(simd, &tiles[around[$west + 1] as usize][$plane].0[$rows]);
            let east = $vector::from_slice(simd, &tiles[around[$west + 2] as usize][$plane].0[$rows]);
            (west >> SIDE as u32) | centre | (east << SIDE as u32)
        }};
    }
    let mut window = [[u32x16::splat(simd, 0); P]; 2];
    let [upper, lower] = &mut window;
    for plane in 0..P {
        let halo = joined!(u32x4, plane, 6, ..HALO).combine(joined!(u32x4, plane, 0, SIDE - HALO..));
        upper[plane] = joined!(u32x16, plane, 3, ..16);
        lower[plane] = joined!(u32x8, plane, 3, 16..).combine(halo);
    }
    window
}

#[inline(always)]
fn step<S: Simd, const P: usize, const N: usize>(
    logic: impl Logic<u32x16<S>, P, N>,
    window: Window<S, P>,
) -> Window<S, P> {
    let (upper, lower) = (row_sums(logic, window[0]), row_sums(logic, window[1]));
    let [mut above_upper, mut below_upper, mut above_lower, mut below_lower] = [upper; 4];
    for i in 0..N {
        above_upper[i] = lower[i].slide::<15>(upper[i]);
        below_upper[i] = upper[i].slide::<1>(lower[i]);
        above_lower[i] = upper[i].slide::<15>(lower[i]);
        below_lower[i] = lower[i].slide::<1>(upper[i]);
    }
    [logic.next(above_upper, upper, below_upper), logic.next(above_lower, lower, below_lower)]
}

#[inline(always)]
fn row_sums<S: Simd, const P: usize, const N: usize>(
    logic: impl Logic<u32x16<S>, P, N>,
    centre: [u32x16<S>; P],
) -> [u32x16<S>; N] {
    let (mut west, mut east) = (centre, centre);
    for plane in 0..P {
        west[plane] = centre[plane] << 1;
        east[plane] = centre[plane] >> 1;
    }
    logic.row(west, centre, east)
}

#[inline(always)]
fn has_ties<S: Simd, const P: usize>([upper, lower]: &Window<S, P>) -> bool {
    ((upper[0] & upper[P - 1]) | (lower[0] & lower[P - 1])).simd_ne(0).any_true()
}

/// Settles the ties within `margin` cells of the tile at `site`. Those further out cannot reach it in time.
#[inline(always)]
fn settle_ties<S: Simd, const P: usize>(window: &mut Window<S, P>, margin: usize, site: Site, seed: u64) -> bool {
    let columns = !0u32 >> (2 * (HALO - margin)) << (HALO - margin);
    let rows = columns.rotate_right(HALO as u32);
    let mut drew = false;
    for (half, planes) in window.iter_mut().enumerate() {
        let tied = planes[0] & planes[P - 1] & columns;
        let mut tied_rows = tied.simd_ne(0).to_bitmask() as u32 & rows >> (16 * half);
        drew |= tied_rows != 0;
        let mut to_second = [0; 16];
        while tied_rows != 0 {
            let lane = tied_rows.trailing_zeros() as usize;
            tied_rows &= tied_rows - 1;
            let dy = ((16 * half + lane + HALO) % 32) as i64 - HALO as i64;
            let first_cell = Site { x: site.x - HALO as i64, y: site.y + dy, ..site };
            to_second[lane] = toss_coins(tied[lane].into(), first_cell, seed) as u32;
        }
        let to_second = u32x16::from_slice(tied.simd, &to_second);
        planes[0] ^= to_second;
        planes[P - 1] ^= tied ^ to_second;
    }
    drew
}

#[inline(always)]
fn store<S: Simd, const P: usize>(
    simd: S,
    before: &Window<S, P>,
    after: &Window<S, P>,
    result: &mut [Rows; P],
) -> Changes {
    let [mut upper_change, mut lower_change] = [u32x16::splat(simd, 0); 2];
    for (plane, rows) in result.iter_mut().enumerate() {
        (after[0][plane] & OWN_COLUMNS).store_slice(&mut rows.0[..16]);
        (after[1][plane].split().0 & OWN_COLUMNS).store_slice(&mut rows.0[16..]);
        upper_change |= before[0][plane] ^ after[0][plane];
        lower_change |= before[1][plane] ^ after[1][plane];
    }
    let lower_change = lower_change.split().0;
    let mut changes = Changes::default();
    for (rows, columns) in changes.0.iter_mut().zip(EDGE_COLUMNS) {
        let (upper, lower) = ((upper_change & columns).simd_ne(0), (lower_change & columns).simd_ne(0));
        *rows = (upper.to_bitmask() | lower.to_bitmask() << 16) as u32;
    }
    changes
}
