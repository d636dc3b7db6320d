//! Tiles and HashLife's squares as a workspace. Each is a window of 32×32 cells, and a few windows are stacked.

use ashlab_grid::{LEAF_SIDE, Leaf};
use fearless_simd::dispatch;

use super::{Interpreter, Job, NEXT, WORKSPACE, Workspace};
use crate::kernel::hashlife_leaf::MAX_GENERATIONS;
use crate::kernel::tile::{Batch, Changes, HALO, OWN_COLUMNS, Rows, SIDE};

/// Rows in a window, and the most windows in a workspace.
const WINDOW: usize = 32;
const STACKED: usize = 9;

impl Workspace {
    /// One plane of the window at a place in the stack.
    #[inline(always)]
    pub(super) fn window(&mut self, register: usize, place: usize) -> &mut [u32; WINDOW] {
        let start = self.shape.start + place * WINDOW;
        self.register(register)[start..].first_chunk_mut().expect("the window is in the workspace")
    }
}

impl Interpreter {
    pub(crate) fn advance_tiles(&self, batch: Batch<'_>) {
        WORKSPACE.with_borrow_mut(|workspace| dispatch!(self.level, _ => self.advance_tiles_on(workspace, batch)));
    }

    #[inline(always)]
    fn advance_tiles_on(&self, workspace: &mut Workspace, batch: Batch<'_>) {
        let planes = self.planes;
        let Batch { cells, neighbours, visits, generation, generations, results, changes, .. } = batch;
        let outcomes = results.chunks_mut(STACKED * planes).zip(changes.chunks_mut(STACKED));
        for (visits, (results, changes)) in visits.chunks(STACKED).zip(outcomes) {
            workspace.lay_out(1, visits.len() * WINDOW, 1, self.registers);
            for (place, around) in visits.iter().map(|&tile| &neighbours[tile as usize]).enumerate() {
                for plane in 0..planes {
                    let rows = |direction: usize| &cells[around[direction] as usize * planes + plane].0;
                    let joined = |west: usize, row: usize| {
                        rows(west)[row] >> SIDE | rows(west + 1)[row] | rows(west + 2)[row] << SIDE
                    };
                    let window = workspace.window(plane, place);
                    (0..HALO).for_each(|row| window[row] = joined(0, SIDE - HALO + row));
                    (0..SIDE).for_each(|row| window[HALO + row] = joined(3, row));
                    (0..HALO).for_each(|row| window[HALO + SIDE + row] = joined(6, row));
                }
            }
            self.advance(workspace, Job { generation, generations, is_stack: true, parity: [false; 2] });
            for (place, (result, changes)) in results.chunks_exact_mut(planes).zip(changes).enumerate() {
                let (tile, mut changed) = (visits[place] as usize, Rows::default());
                for (plane, rows) in result.iter_mut().enumerate() {
                    let (window, before) = (workspace.window(NEXT + plane, place), &cells[tile * planes + plane].0);
                    rows.0 = std::array::from_fn(|row| window[HALO + row] & OWN_COLUMNS);
                    (0..SIDE).for_each(|row| changed.0[row] |= rows.0[row] ^ before[row]);
                }
                *changes = Changes::of_new(&[changed]);
            }
        }
    }

    pub(crate) fn advance_squares(&self, quarters: &[Leaf], phase: u64, generations: usize, middles: &mut [Leaf]) {
        const BORDER: usize = MAX_GENERATIONS;
        let planes = self.planes;
        WORKSPACE.with_borrow_mut(|workspace| {
            workspace.lay_out(1, middles.len() / planes * WINDOW, 1, self.registers);
            for (place, quarters) in quarters.chunks_exact(4 * planes).enumerate() {
                for (plane, half) in (0..planes).flat_map(|plane| [(plane, 0), (plane, 1)]) {
                    let west = &quarters[2 * half * planes + plane];
                    let east = &quarters[(2 * half + 1) * planes + plane];
                    let rows = &mut workspace.window(plane, place)[half * LEAF_SIDE..][..LEAF_SIDE];
                    (0..LEAF_SIDE).for_each(|row| rows[row] = u32::from(west[row]) | u32::from(east[row]) << LEAF_SIDE);
                }
            }
            self.advance(workspace, Job { generation: phase, generations, is_stack: true, parity: [false; 2] });
            for (place, middle) in middles.chunks_exact_mut(planes).enumerate() {
                for (plane, leaf) in middle.iter_mut().enumerate() {
                    let window = workspace.window(NEXT + plane, place);
                    *leaf = std::array::from_fn(|row| (window[BORDER + row] >> BORDER) as u16);
                }
            }
        });
    }
}
