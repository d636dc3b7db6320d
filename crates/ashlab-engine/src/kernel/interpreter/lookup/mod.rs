//! Rules that are too large for gates, and are looked up one cell at a time.

mod blocks;
mod cache;
mod cell;

use std::sync::{Arc, Mutex, PoisonError};

use ashlab_base::Budget;
use ashlab_grid::MAX_PLANES;
use ashlab_rule::Lookup;
use fearless_simd::{Level, Select, Simd, SimdBase, SimdMask, dispatch, mask8x32, u8x32};

use self::blocks::BlockCache;
use self::cell::{CellRule, with_next};
use super::{Job, NEXT, Workspace, reserved};

pub(super) struct LookupKernel {
    rule: CellRule,
    keeps_space_empty: bool,
    budget: Budget,
    /// Those that no thread is using.
    caches: Mutex<Vec<Box<dyn BlockCache>>>,
}

impl LookupKernel {
    pub(super) fn new(lookup: &Arc<Lookup>, budget: Budget) -> Self {
        let keeps_space_empty = lookup.next([0; 9]) == 0;
        Self { rule: CellRule::new(lookup), keeps_space_empty, budget, caches: Mutex::default() }
    }

    pub(super) fn advance(&self, level: Level, workspace: &mut Workspace, planes: usize, job: Job) {
        let Some(border) = job.border else {
            return dispatch!(level, simd => self.advance_patch(simd, workspace, planes));
        };
        let caches = || self.caches.lock().unwrap_or_else(PoisonError::into_inner);
        let mut cache = caches().pop().unwrap_or_else(|| blocks::new_cache(planes, self.budget));
        let window = &mut [[0; 32]; MAX_PLANES][..planes];
        for place in 0..workspace.shape.rows / 32 {
            window.iter_mut().enumerate().for_each(|(plane, rows)| *rows = *workspace.window(plane, place));
            cache.advance(&self.rule, window, job.generations, border);
            window.iter().enumerate().for_each(|(plane, rows)| *workspace.window(NEXT + plane, place) = *rows);
        }
        caches().push(cache);
    }

    /// One generation, in which only the cells beside a live one are looked up.
    #[inline(always)]
    fn advance_patch<S: Simd>(&self, simd: S, workspace: &mut Workspace, planes: usize) {
        let (shape, filled, pitch) = (workspace.shape, workspace.shape.filled(), workspace.shape.pitch);
        let registers: &mut [u32] = bytemuck::cast_slice_mut(&mut workspace.registers);
        let (bytes, live) =
            reserved::<u32>(&mut workspace.scratch, (8 + 1) * filled.len()).split_at_mut(8 * filled.len());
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
        let column = |lane: usize| live[lane - pitch] | live[lane] | live[lane + pitch];
        let lanes = (1..=shape.rows).flat_map(|row| row * pitch + 1..(row + 1) * pitch - 1);
        with_next!(&self.rule, 32 * pitch, next => for lane in lanes {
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
            for plane in 0..planes {
                let cells = (u8x32::from_slice(simd, &states) & (1u8 << plane)).simd_ne(0).to_bitmask();
                registers[(NEXT + plane) * shape.stride + filled.start + lane] = cells as u32;
            }
        });
    }
}
