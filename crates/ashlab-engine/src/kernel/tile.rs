//! Several generations of small tiles, for the plane.
//!
//! A tile is 24×24 cells. With a halo of 4 from its neighbours it makes a 32×32 window, which is two vectors of sixteen
//! 32-bit rows. Four generations then run without leaving the registers, each invalidating one ring of the halo.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, SimdBase, SimdCombine, SimdMask, SimdSplit, u32x4, u32x8, u32x16};

use super::circuits::Logic;
use super::tile_window::{Window, from_rows, row_of, step, to_rows};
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

/// The place of a tile itself in its [`Neighbours`].
pub(crate) const SELF: usize = 4;

/// What a visit changed: bit `4 * row + column` for each of the 3×3 tiles whose window holds a change.
#[derive(Clone, Copy, Default)]
pub(crate) struct Changes(u16);

/// For each value of [`Changes`], its places in [`Neighbours`], other than [`SELF`], and how many they are.
static WOKEN: [([u8; 8], u8); 1 << 11] = {
    let mut table = [([0; 8], 0); 1 << 11];
    let mut index = 0;
    while index < 9 << 11 {
        let (changes, direction) = (index / 9, index % 9);
        if direction != SELF && changes >> Changes::bit(direction) & 1 == 1 {
            let (directions, count) = &mut table[changes];
            directions[*count as usize] = direction as u8;
            *count += 1;
        }
        index += 1;
    }
    table
};

impl Changes {
    pub(crate) const EVERYWHERE: Self = Self(0x777);
    const DREW: u16 = 1 << 15;

    const fn bit(direction: usize) -> usize {
        direction / 3 * 4 + direction % 3
    }

    /// The changes that a tile would make by appearing out of nothing.
    #[inline]
    pub(crate) fn of_new(planes: &[Rows]) -> Self {
        let columns =
            |rows: Range<usize>| planes.iter().flat_map(|plane| &plane.0[rows.clone()]).fold(0, |any, row| any | row);
        let bands = [0..HALO, 0..SIDE, SIDE - HALO..SIDE].map(columns);
        let reached = (0..9).filter(|direction| bands[direction / 3] & EDGE_COLUMNS[direction % 3] != 0);
        Self(reached.fold(0, |bits, direction| bits | 1 << Self::bit(direction)))
    }

    #[inline(always)]
    pub(crate) fn wakes_itself(self) -> bool {
        self.0 >> Self::bit(SELF) & 1 == 1
    }

    /// The places in [`Neighbours`] of the other tiles that must be visited next, and how many of them count.
    #[inline(always)]
    pub(crate) fn wakes_others(self) -> ([u8; 8], u8) {
        WOKEN[usize::from(self.0) % WOKEN.len()]
    }

    pub(crate) fn drew(self) -> bool {
        self.0 & Self::DREW != 0
    }
}

/// The columns of a tile that its western neighbour sees, that it has, and that its eastern neighbour sees.
pub(super) const EDGE_COLUMNS: [u32; 3] = [((1 << HALO) - 1) << HALO, OWN_COLUMNS, ((1 << HALO) - 1) << SIDE];

/// Tiles to visit, and buffers for the results.
pub(crate) struct Batch<'a> {
    /// The planes of tile 0, then those of tile 1, and so on.
    pub cells: &'a [Rows],
    pub(crate) neighbours: &'a [Neighbours],
    /// The position of each tile, in tiles.
    pub(crate) places: &'a [[i64; 2]],
    pub(crate) visits: &'a [u32],
    pub generation: u64,
    /// From 1 to `HALO`.
    pub generations: usize,
    pub(crate) results: &'a mut [Rows],
    pub(crate) changes: &'a mut [Changes],
}

/// The upper and the lower sixteen rows of a window's planes.
type Halves<S, const P: usize> = [[u32x16<S>; P]; 2];

macro_rules! convert_planes {
    ($convert:ident, $window:expr) => {{
        let mut converted = $window;
        for plane in 0..P {
            [converted[0][plane], converted[1][plane]] = $convert([$window[0][plane], $window[1][plane]]);
        }
        converted
    }};
}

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
            let mut window = convert_planes!(from_rows, before);
            let mut drew = false;
            // A loop of fixed length is unrolled.
            for done in (0..HALO).take_while(|&done| done < self.generations) {
                window = step(logic, window);
                if L::TOSSES_COINS && has_ties(&window) {
                    let [x, y] = self.places[tile as usize].map(|place| place * SIDE as i64);
                    let site = Site { x, y, generation: self.generation.wrapping_add(done as u64) };
                    drew |= settle_ties(&mut window, self.generations - 1 - done, site, seed);
                }
            }
            *changes = store(simd, &before, &convert_planes!(to_rows, window), result);
            // The same window may come out differently next time, so a tile that drew does not sleep.
            changes.0 |= u16::from(drew) * (Changes::DREW | 1 << Changes::bit(SELF));
        }
    }
}

/// The window's rows wrap around, so the tile's own come first, then the halo below, then that above.
#[inline(always)]
fn gather<S: Simd, const P: usize>(simd: S, tiles: &[[Rows; P]], around: &Neighbours) -> Halves<S, P> {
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
fn has_ties<S: Simd, const P: usize>([even, odd]: &Window<S, P>) -> bool {
    ((even[0] & even[P - 1]) | (odd[0] & odd[P - 1])).simd_ne(0).any_true()
}

/// Settles the ties within `margin` cells of the tile at `site`. Those further out cannot reach it in time.
#[inline(always)]
fn settle_ties<S: Simd, const P: usize>(window: &mut Window<S, P>, margin: usize, site: Site, seed: u64) -> bool {
    let columns = !0u32 >> (2 * (HALO - margin)) << (HALO - margin);
    let mut drew = false;
    for (vector, planes) in window.iter_mut().enumerate() {
        let tied = planes[0] & planes[P - 1] & columns;
        let (mut tied_lanes, mut to_second) = (tied.simd_ne(0).to_bitmask(), [0; 16]);
        while tied_lanes != 0 {
            let lane = tied_lanes.trailing_zeros() as usize;
            tied_lanes &= tied_lanes - 1;
            let row = (row_of(vector, lane) + HALO) % 32;
            // The margin is the same along both axes.
            if columns >> row & 1 == 1 {
                let first_cell = Site { x: site.x - HALO as i64, y: site.y + row as i64 - HALO as i64, ..site };
                (to_second[lane], drew) = (toss_coins(tied[lane].into(), 1, first_cell, seed) as u32, true);
            }
        }
        let to_second = u32x16::from_slice(tied.simd, &to_second);
        planes[0] ^= to_second;
        planes[P - 1] ^= tied ^ to_second;
    }
    drew
}

#[inline(always)]
fn store<S: Simd, const P: usize>(simd: S, old: &Halves<S, P>, new: &Halves<S, P>, result: &mut [Rows; P]) -> Changes {
    let [mut upper_change, mut lower_change] = [u32x16::splat(simd, 0); 2];
    for (plane, rows) in result.iter_mut().enumerate() {
        (new[0][plane] & OWN_COLUMNS).store_slice(&mut rows.0[..16]);
        (new[1][plane].split().0 & OWN_COLUMNS).store_slice(&mut rows.0[16..]);
        upper_change |= old[0][plane] ^ new[0][plane];
        lower_change |= old[1][plane] ^ new[1][plane];
    }
    // Fold the top four rows, all rows, and the bottom four, each into one row, and test its three sets of columns.
    let ((first, second), third) = (upper_change.split(), lower_change.split().0);
    let all = first | second | third;
    let bands =
        first.split().0.combine(all.split().0 | all.split().1).combine(third.split().1.combine(u32x4::splat(simd, 0)));
    let pairs = bands | bands.slide_within_blocks::<2>(bands);
    let folded = pairs | pairs.slide_within_blocks::<1>(pairs);
    let columns = u32x4::from_slice(simd, &[EDGE_COLUMNS[0], EDGE_COLUMNS[1], EDGE_COLUMNS[2], 0]);
    Changes((folded & u32x16::block_splat(columns)).simd_ne(0).to_bitmask() as u16)
}
