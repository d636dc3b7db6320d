//! A strip of a bounded grid, cut into patches whose sheets fit the cache.

use fearless_simd::dispatch;

use super::{Interpreter, Job, NEXT, SHEET, Sheet};
use crate::kernel::strip::Strip;

/// The most lanes of cells across a patch, and about how many lanes a patch has in all, at range 1.
const ACROSS: usize = 32;
const LANES: usize = 288;

/// At a longer range, a patch must be this many times as large as its halo, each way.
const CELLS_PER_HALO: usize = 12;

/// Lanes that are copied at once.
const PIECE: usize = 8;

impl Interpreter {
    pub(in crate::kernel) fn advance_strip(&self, strip: Strip<'_>) {
        SHEET.with_borrow_mut(|sheet| dispatch!(self.level, _ => self.advance_patches(sheet, strip)));
    }

    #[inline(always)]
    fn advance_patches(&self, sheet: &mut Sheet, Strip { layout, source, target, site, .. }: Strip<'_>) {
        let (source, target): (&[u32], &mut [u32]) = (bytemuck::cast_slice(source), bytemuck::cast_slice_mut(target));
        let (line, row_lanes, first_cells) = (2 * layout.stride, 2 * layout.row_words(), 2 * layout.halo_words());
        let (lanes, rows, side) = (layout.width.div_ceil(32), target.len() / row_lanes, self.reach.div_ceil(32));
        let across = lanes.div_ceil(lanes.div_ceil(ACROSS.max(CELLS_PER_HALO * side)));
        let most_down = (LANES / (across + 2 * side)).max(if self.reach > 1 { CELLS_PER_HALO * self.reach } else { 1 });
        let down = rows.div_ceil(rows.div_ceil(most_down));
        for (top, left) in
            (0..rows).step_by(down).flat_map(|top| (0..lanes).step_by(across).map(move |left| (top, left)))
        {
            let (width, height) = (across.min(lanes - left), down.min(rows - top));
            let (pitch, corner) = (width + 2 * side, top * row_lanes + first_cells + left);
            sheet.lay_out(pitch, height, self.reach, self.registers);
            let shape = sheet.shape;
            let mut live = u32::from(!self.keeps_space_empty);
            for plane in 0..self.planes {
                let filled = &mut sheet.register(plane)[shape.filled()];
                for (row, lanes) in filled.chunks_exact_mut(pitch).enumerate() {
                    copy(&source[corner - side + row * row_lanes + plane * line..][..pitch], lanes);
                }
                live |= filled.iter().fold(0, |live, cells| live | cells);
            }
            if live != 0 {
                let starts_odd = (site.x ^ site.y ^ top as i64) & 1 == 1;
                self.advance(sheet, Job { generation: site.generation, generations: 1, border: None, starts_odd });
            }
            for plane in 0..self.planes {
                let next = &sheet.register(if live == 0 { plane } else { NEXT + plane })[shape.start + side..];
                for row in 0..height {
                    copy(
                        &next[row * pitch..][..width],
                        &mut target[corner + row * row_lanes + plane * line..][..width],
                    );
                }
            }
        }
    }
}

/// Rows are too short to repay a call of `memcpy`.
#[inline(always)]
fn copy(from: &[u32], to: &mut [u32]) {
    let (Some(&last), Some(end)) = (from.last_chunk::<PIECE>(), to.last_chunk_mut()) else {
        return to.copy_from_slice(from);
    };
    *end = last;
    for piece in 0..(ACROSS / PIECE).min(from.len() / PIECE) {
        to[PIECE * piece..][..PIECE].copy_from_slice(&from[PIECE * piece..][..PIECE]);
    }
    if from.len() > ACROSS + PIECE {
        to[ACROSS..].copy_from_slice(&from[ACROSS..]);
    }
}
