//! Several generations of a totalistic rule in three dimensions, during which the cells are packed into slabs.

use ashlab_base::Result;

use super::synchronous::{THREADED_CELLS, each};
use crate::Context;
use crate::kernel::model_vm::{Slabs, Space};
use crate::workers::band_count;

/// How many times faster a packed cell is than one in a column.
pub(super) const SPEEDUP: usize = 64;

pub(super) struct Packed3d {
    slabs: Slabs,
    boards: [Vec<u8>; 2],
}

impl Packed3d {
    pub(super) fn new(slabs: Slabs) -> Result<Self> {
        Ok(Self { boards: [super::zeroed(slabs.len())?, super::zeroed(slabs.len())?], slabs })
    }

    pub(super) fn advance(&mut self, context: &Context, space: &Space, states: &mut [u8], generations: usize) {
        let (Self { slabs, boards: [now, next] }, kernel) = (self, &context.kernel);
        let pool = context.workers.pool_for(space.cells() / 8, THREADED_CELLS);
        let share = slabs.thickness().div_ceil(band_count(pool));
        slabs.pack(kernel, states, now);
        for _ in 0..generations {
            let bands = next[slabs.slice()..][..slabs.thickness() * slabs.slice()].chunks_mut(share * slabs.slice());
            each(context, bands.enumerate().collect(), |(band, target)| {
                slabs.advance(kernel, now, band * share, target)
            });
            slabs.fill_halo(kernel, next);
            std::mem::swap(now, next);
        }
        slabs.unpack(kernel, now, states);
        space.lattice.fill_state_halo(states);
    }
}
