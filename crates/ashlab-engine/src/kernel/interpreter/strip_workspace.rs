//! A strip of a bounded grid, cut into patches whose workspaces fit the cache.
//!
//! A column of lanes with no live cell in reach stays empty, and is left out of the workspace. The columns that this
//! brings together cannot see each other's live cells, or the one between them would have been in reach.

use fearless_simd::dispatch;

use super::{Interpreter, Job, NEXT, WORKSPACE, Workspace};
use crate::kernel::strip::Strip;

/// The maximum number of lanes of cells across a patch, and about how many lanes a patch has in all, at range 1.
const ACROSS: usize = 32;
const LANES: usize = 544;

/// At a longer range, a patch is this many times as wide as its halo, and half as many times as tall.
const CELLS_PER_HALO: usize = 12;

impl Interpreter {
    /// `parity` is that of the strip's first cell.
    pub(in crate::kernel) fn advance_strip(&self, strip: Strip<'_>, parity: [bool; 2]) {
        WORKSPACE
            .with_borrow_mut(|workspace| dispatch!(self.level, _ => self.advance_patches(workspace, strip, parity)));
    }

    #[inline(always)]
    fn advance_patches(&self, workspace: &mut Workspace, strip: Strip<'_>, parity: [bool; 2]) {
        let Strip { layout, source, target, site, .. } = strip;
        let (source, target): (&[u32], &mut [u32]) = (bytemuck::cast_slice(source), bytemuck::cast_slice_mut(target));
        let (line, row_lanes, first_cells) = (2 * layout.stride, 2 * layout.row_words(), 2 * layout.halo_words());
        let (lanes, rows, side) = (layout.width.div_ceil(32), target.len() / row_lanes, self.reach.div_ceil(32));
        let across = lanes.div_ceil(lanes.div_ceil(ACROSS.max(CELLS_PER_HALO * side)));
        let max_rows = (LANES / (across + 2 * side)).max(CELLS_PER_HALO / 2 * self.reach);
        let down = rows.div_ceil(rows.div_ceil(max_rows));
        let (mut live, mut kept) = (Vec::with_capacity(across + 2 * side), Vec::with_capacity(across + 2 * side));
        let mut unchecked_patches = 0;
        for (top, left) in
            (0..rows).step_by(down).flat_map(|top| (0..lanes).step_by(across).map(move |left| (top, left)))
        {
            let (width, height) = (across.min(lanes - left), down.min(rows - top));
            let corner = top * row_lanes + first_cells + left;
            // Each line of the patch in turn, from the left edge of its halo.
            let from = |line_number: usize| &source[corner - side + line_number * line..][..width + 2 * side];
            let is_whole = unchecked_patches > 0 || !self.keeps_space_empty || {
                live.clear();
                live.resize(width + 2 * side, 0);
                for line_number in 0..(height + 2 * self.reach) * self.planes {
                    live.iter_mut().zip(from(line_number)).for_each(|(live, cells)| *live |= cells);
                }
                self.choose_columns(&live, &mut kept);
                // Picking columns out costs more than copying them.
                3 * (kept.len() - 2 * side) > 2 * width
            };
            // At range 1 this check takes a tenth of a patch's time, and a full patch is usually followed by more.
            unchecked_patches = if is_whole && self.reach == 1 { (unchecked_patches + 3) % 4 } else { 0 };
            let pitch = if is_whole { width + 2 * side } else { kept.len() };
            if !is_whole {
                (0..height * self.planes)
                    .for_each(|line_number| target[corner + line_number * line..][..width].fill(0));
            }
            if pitch == 2 * side {
                continue;
            }
            workspace.lay_out(pitch, height, self.reach, self.registers);
            let shape = workspace.shape;
            for plane in 0..self.planes {
                for (row, lanes) in workspace.register(plane)[shape.filled()].chunks_exact_mut(pitch).enumerate() {
                    let from = from(row * self.planes + plane);
                    if is_whole {
                        copy(from, lanes)
                    } else {
                        lanes.iter_mut().zip(&kept).for_each(|(lane, &column)| *lane = from[column])
                    }
                }
            }
            let parity = [parity[0], parity[1] != (top % 2 == 1)];
            self.advance(workspace, Job { generation: site.generation, generations: 1, is_stack: false, parity });
            for plane in 0..self.planes {
                for (row, lanes) in
                    workspace.register(NEXT + plane)[shape.start..].chunks_exact(pitch).take(height).enumerate()
                {
                    let lanes = &lanes[side..pitch - side];
                    let to = &mut target[corner + row * row_lanes + plane * line..][..width];
                    if is_whole {
                        copy(lanes, to)
                    } else {
                        lanes.iter().zip(&kept[side..]).for_each(|(&lane, column)| to[column - side] = lane)
                    }
                }
            }
        }
    }

    /// Lists the columns of halo, and those in reach of a `live` cell.
    #[inline(always)]
    fn choose_columns(&self, live: &[u32], kept: &mut Vec<usize>) {
        let (side, beyond) = (self.reach.div_ceil(32), (self.reach.wrapping_neg() % 32) as u32);
        let is_needed = |&column: &usize| {
            let [first, between @ .., last] =
                column.checked_sub(side).and_then(|first| live.get(first..=column + side)).unwrap_or(&[])
            else {
                return true;
            };
            between.iter().fold(first >> beyond | last << beyond, |any, cells| any | cells) != 0
        };
        kept.clear();
        kept.extend((0..live.len()).filter(is_needed));
    }
}

/// Rows are too short to repay a call of `memcpy`.
#[inline(always)]
fn copy(from: &[u32], to: &mut [u32]) {
    match from.len() {
        8..16 => copy_ends::<8, 8>(from, to),
        16..32 => copy_ends::<16, 16>(from, to),
        32..=40 => copy_ends::<32, 8>(from, to),
        _ => to.copy_from_slice(from),
    }
}

#[inline(always)]
fn copy_ends<const FIRST: usize, const LAST: usize>(from: &[u32], to: &mut [u32]) {
    to[..FIRST].copy_from_slice(&from[..FIRST]);
    to[from.len() - LAST..][..LAST].copy_from_slice(&from[from.len() - LAST..]);
}
