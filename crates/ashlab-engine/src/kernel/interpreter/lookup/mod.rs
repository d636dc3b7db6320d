//! Rules that are too large for gates, and are looked up one cell at a time.

mod blocks;
mod cache;
mod cell;
mod flat_table;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ashlab_base::Budget;
use ashlab_grid::{MAX_PLANES, Quarters};
use ashlab_rule::Lookup;
use fearless_simd::{Level, Select, Simd, SimdBase, SimdMask, dispatch, mask8x32, u8x32};

use self::blocks::BlockCache;
use self::cell::{CellRule, with_next};
use self::flat_table::FlatTable;
use super::{Job, NEXT, Workspace, reserved};

/// A flat table computes every cell of a patch. That is quicker than computing only some, if there are more than this
/// many live cells for each lane.
const MAX_SPARSE_CELLS: usize = 1;

pub(in crate::kernel) struct LookupKernel {
    lookup: Arc<Lookup>,
    rule: CellRule,
    /// It is built when a strip first needs it.
    flat_table: OnceLock<Option<FlatTable>>,
    keeps_space_empty: bool,
    budget: Budget,
    /// Those that no thread is using.
    caches: Mutex<Vec<Box<dyn BlockCache>>>,
}

impl LookupKernel {
    pub(super) fn new(lookup: &Arc<Lookup>, budget: Budget) -> Self {
        let keeps_space_empty = lookup.next([0; 9]) == 0;
        Self {
            lookup: Arc::clone(lookup),
            rule: CellRule::new(lookup),
            flat_table: OnceLock::new(),
            keeps_space_empty,
            budget,
            caches: Mutex::default(),
        }
    }

    pub(super) fn advance(&self, level: Level, workspace: &mut Workspace, planes: usize, job: Job) {
        if !job.is_stack {
            return dispatch!(level, simd => self.advance_patch(simd, workspace, planes));
        }
        let caches = || self.caches.lock().unwrap_or_else(PoisonError::into_inner);
        let mut cache = caches().pop().unwrap_or_else(|| blocks::new_cache(planes, self.budget));
        let window = &mut [[0; 32]; MAX_PLANES][..planes];
        for place in 0..workspace.shape.rows / 32 {
            window.iter_mut().enumerate().for_each(|(plane, rows)| *rows = *workspace.window(plane, place));
            cache.advance(&self.rule, window, job.generations);
            window.iter().enumerate().for_each(|(plane, rows)| *workspace.window(NEXT + plane, place) = *rows);
        }
        caches().push(cache);
    }

    /// See [`Kernel::advance_blocks`](crate::kernel::Kernel::advance_blocks).
    pub(in crate::kernel) fn advance_blocks(&self, [nw, ne, sw, se]: Quarters) -> u32 {
        let upper = |west: u32, east: u32| west & 0xFFFF | east << 16;
        let lower = |west: u32, east: u32| west >> 16 | east & 0xFFFF_0000;
        let rows = [upper(nw, ne), lower(nw, ne), upper(sw, se), lower(sw, se), 0].map(u32::to_le_bytes);
        with_next!(&self.rule, 4, next => u32::from_le_bytes([5, 6, 9, 10].map(|cell| next(rows.as_flattened(), cell))))
    }

    /// One generation, in which only the cells beside a live one are looked up.
    #[inline(always)]
    fn advance_patch<S: Simd>(&self, simd: S, workspace: &mut Workspace, planes: usize) {
        let (shape, filled, pitch) = (workspace.shape, workspace.shape.filled(), workspace.shape.pitch);
        let registers: &mut [u32] = bytemuck::cast_slice_mut(&mut workspace.registers);
        // A byte for each cell, a bit for each, and for one row an index and a byte for each.
        let scratch = reserved::<u32>(&mut workspace.scratch, (8 + 1) * filled.len() + (16 + 8) * pitch);
        let (bytes, rest) = scratch.split_at_mut(8 * filled.len());
        let (row_scratch, live) = rest.split_at_mut((16 + 8) * pitch);
        let (indices, next_states) = row_scratch.split_at_mut(16 * pitch);
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(bytes);
        live.fill(if self.keeps_space_empty { 0 } else { !0 });
        for plane in 0..planes {
            let cells = &registers[plane * shape.stride + filled.start..];
            live.iter_mut().zip(cells).for_each(|(live, cells)| *live |= cells);
            registers[(NEXT + plane) * shape.stride..][shape.inner()].fill(0);
        }
        for ((lane, bytes), live) in filled.clone().zip(bytes.chunks_exact_mut(32)).zip(&*live) {
            let mut states = u8x32::splat(simd, 0);
            for plane in 0..if *live == 0 { 0 } else { planes } {
                let cells = mask8x32::from_bitmask(simd, registers[plane * shape.stride + lane].into());
                states |= cells.select(u8x32::splat(simd, 1 << plane), u8x32::splat(simd, 0));
            }
            states.store_slice(bytes);
        }
        macro_rules! store {
            ($lane:expr, $states:expr) => {
                for plane in 0..planes {
                    let cells = (u8x32::from_slice(simd, $states) & (1u8 << plane)).simd_ne(0).to_bitmask();
                    registers[(NEXT + plane) * shape.stride + filled.start + $lane] = cells as u32;
                }
            };
        }
        let is_dense =
            live.iter().map(|cells| cells.count_ones() as usize).sum::<usize>() > MAX_SPARSE_CELLS * live.len();
        let rows = (1..=shape.rows).map(|row| row * pitch + 1..(row + 1) * pitch - 1);
        if is_dense && let Some(table) = self.flat_table.get_or_init(|| FlatTable::new(&self.lookup)) {
            let indices = &mut bytemuck::cast_slice_mut(indices)[..32 * (pitch - 2)];
            let next_states: &mut [u8] = bytemuck::cast_slice_mut(next_states);
            for lanes in rows {
                table.advance(bytes, 32 * lanes.start, 32 * pitch, indices, next_states);
                for (lane, states) in lanes.zip(next_states.chunks_exact(32)) {
                    store!(lane, states);
                }
            }
            return;
        }
        let column = |lane: usize| live[lane - pitch] | live[lane] | live[lane + pitch];
        with_next!(&self.rule, 32 * pitch, next => for lane in rows.flatten() {
            let own = column(lane);
            let mut due = own | own << 1 | own >> 1 | column(lane - 1) >> 31 | column(lane + 1) << 31;
            let mut states = [0; 32];
            if due == 0 {
                continue;
            }
            while due != 0 {
                let cell = due.trailing_zeros() as usize;
                states[cell] = next(bytes, 32 * lane + cell);
                due &= due - 1;
            }
            store!(lane, &states);
        });
    }
}
