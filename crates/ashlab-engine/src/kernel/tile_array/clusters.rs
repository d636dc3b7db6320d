//! Divides the ash in an array into clusters, by flood fill in a window of 32×32 cells.

use fearless_simd::{Simd, SimdBase, SimdMask, u32x16};

use super::{COPY, PITCH, TileArray, index_of};
use crate::kernel::circuits::Logic;
use crate::kernel::tile::{HALO, OWN_COLUMNS, SIDE};
use crate::kernel::tile_window::{dilated, from_rows, step, to_rows};

/// Takes a cluster's top-left corner, and its rows with the leftmost cell in bit 0.
pub(crate) type ClusterVisitor<'a> = dyn FnMut([usize; 2], &[u32]) + 'a;

/// Where a cluster's first cell is put in the window. Most of the others are to its right and below.
const FIRST_CELL: [usize; 2] = [14, 9];

/// A cluster in the outer three rows or columns of the window may go on beyond it.
const EDGES: u32 = 0b111 << 29 | 0b111;

impl TileArray {
    /// Calls `visit` with each group of cells that, in this generation and the next, are more than two cells from all
    /// others. Stops, and returns false, at one that is too large. All tiles must be asleep, and have room.
    #[inline(always)]
    pub(in crate::kernel) fn for_each_cluster<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        logic: impl Logic<u32x16<S>, 1, N>,
        visit: &mut ClusterVisitor<'_>,
    ) -> bool {
        // Clusters are erased from the second copy as they are found.
        let (first, second) = self.cells.split_at_mut(COPY);
        let (rest, mut is_whole) = (bytemuck::cast_slice_mut::<_, u32>(second), true);
        for place @ [column, row] in self.occupied.iter() {
            while is_whole {
                let rows = &rest[index_of(place) * SIDE..][..SIDE];
                let filled =
                    filled_rows([u32x16::from_slice(simd, &rows[..16]), u32x16::from_slice(simd, &rows[8..])], 8);
                if filled == 0 {
                    break;
                }
                let y = filled.trailing_zeros() as usize;
                let cell = [column * SIDE + rows[y].trailing_zeros() as usize - HALO, row * SIDE + y];
                is_whole = take_cluster(simd, logic, rest, cell, visit);
            }
        }
        self.occupied.iter().for_each(|place| second[index_of(place)] = first[index_of(place)]);
        is_whole
    }
}

/// A bit for each row that has a cell. The second vector starts at row `offset`.
#[inline(always)]
fn filled_rows<S: Simd>([upper, lower]: [u32x16<S>; 2], offset: usize) -> u32 {
    (upper.simd_ne(0).to_bitmask() | lower.simd_ne(0).to_bitmask() << offset) as u32
}

/// Visits the cluster of `cell`, and erases it from `cells`. Returns false if it is too large.
#[inline(always)]
fn take_cluster<S: Simd, const N: usize>(
    simd: S,
    logic: impl Logic<u32x16<S>, 1, N>,
    cells: &mut [u32],
    cell: [usize; 2],
    visit: &mut ClusterVisitor<'_>,
) -> bool {
    // The window spans three columns of tiles, and starts `skipped` cells into the first.
    let [left, top] = [0, 1].map(|axis| cell[axis] - FIRST_CELL[axis]);
    let (start, skipped) = (left / SIDE * PITCH * SIDE + top, (left % SIDE) as u32);
    let (halo, side, zero) = (HALO as u32, SIDE as u32, u32x16::splat(simd, 0));
    let lines = |half: usize, column: usize| {
        let first = start + column * PITCH * SIDE + 16 * half;
        first..first + 16
    };
    let mut halves = [zero; 2];
    for (half, rows) in halves.iter_mut().enumerate() {
        let west = u32x16::from_slice(simd, &cells[lines(half, 0)]) >> halo;
        let middle = u32x16::from_slice(simd, &cells[lines(half, 1)]) >> halo;
        let east = u32x16::from_slice(simd, &cells[lines(half, 2)]) >> halo;
        *rows = west >> skipped | (middle | east << side) << (side - skipped);
    }

    let now = from_rows(halves);
    let next = step(logic, [[now[0]], [now[1]]]);
    let mut seed = [0; 16];
    seed[FIRST_CELL[1]] = 1 << FIRST_CELL[0];
    let (either, mut cluster) =
        ([now[0] | next[0][0], now[1] | next[1][0]], from_rows([u32x16::from_slice(simd, &seed), zero]));
    loop {
        let near = dilated(dilated(cluster));
        let before = std::mem::replace(&mut cluster, [near[0] & either[0], near[1] & either[1]]);
        if !((before[0] ^ cluster[0]) | (before[1] ^ cluster[1])).simd_ne(0).any_true() {
            break;
        }
    }

    let [upper, lower] = to_rows(cluster);
    let own = [upper & halves[0], lower & halves[1]];
    let (columns, rows) = ((own[0] | own[1]).as_slice().iter().fold(0, |any, row| any | row), filled_rows(own, 16));
    if (columns | rows) & EDGES != 0 {
        return false;
    }
    let mut shifted = [0; 32];
    for (half, own) in own.into_iter().enumerate() {
        (own >> columns.trailing_zeros()).store_slice(&mut shifted[16 * half..][..16]);
        let beyond = own >> (side - skipped);
        for (column, part) in [own << skipped, beyond, beyond >> side].into_iter().enumerate() {
            let rows = &mut cells[lines(half, column)];
            (u32x16::from_slice(simd, rows) ^ (part << halo & OWN_COLUMNS)).store_slice(rows);
        }
    }
    let first_row = rows.trailing_zeros() as usize;
    visit([left + columns.trailing_zeros() as usize, top + first_row], &shifted[first_row..=rows.ilog2() as usize]);
    true
}
