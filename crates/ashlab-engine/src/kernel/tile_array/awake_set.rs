//! The parts of an array that the next step may change, as a bit for each *strip* of four rows of a column of tiles.
//!
//! A window may start at any strip, so fewer of them cover a patch of activity than if they kept to the tiles.

use super::TILES;
use crate::kernel::tile::{HALO, SIDE};

pub(super) const STRIPS_PER_TILE: usize = SIDE / HALO;

/// A column is cut into bands, each with a word. The word has room for a window that overlaps the next band. A strip
/// may thus be in two words, and is then merely computed twice.
const BAND_STRIPS: usize = 48;

/// A band's first strip is this bit of its word.
const FIRST_BIT: usize = 1;

/// Strips are counted from this far above the array, so that its middle is the middle of a band.
const OFFSET: usize = BAND_STRIPS / 2 - STRIPS_PER_TILE / 2;

/// No fewer than a column has.
const BANDS: usize = 16;

pub(super) struct AwakeSet {
    /// A bit for each band with any strip, and in a band for each column with any.
    bands: u32,
    columns: [u64; BANDS],
    /// Those of column `x` are at `x + 1`, so that every column has two neighbours.
    strips: [[u64; TILES + 2]; BANDS],
}

impl AwakeSet {
    pub(super) const EMPTY: Self = Self { bands: 0, columns: [0; BANDS], strips: [[0; TILES + 2]; BANDS] };

    pub(super) fn is_empty(&self) -> bool {
        self.bands == 0
    }

    /// Adds up to eight strips, from the one above `strip` on, to column `x` and to those on either side. If `x` gets
    /// none, neither may the others.
    #[inline(always)]
    pub(super) fn add(&mut self, x: usize, strip: usize, [west, here, east]: [u64; 3]) {
        let (x, from_top) = (x % TILES, (strip + OFFSET) as u16);
        let (band, bit) = (usize::from(from_top / BAND_STRIPS as u16) % BANDS, from_top % BAND_STRIPS as u16);
        for (word, strips) in self.strips[band][x..x + 3].iter_mut().zip([west, here, east]) {
            *word |= strips << bit;
        }
        let columns = u64::from(west != 0) + 2 * u64::from(here != 0) + 4 * u64::from(east != 0);
        self.columns[band] |= columns << (x.wrapping_sub(1) % TILES);
        self.bands |= u32::from(here != 0) << band;
    }

    /// Empties it. Calls `visit` with the column and the first strip of windows that together cover it.
    #[inline(always)]
    pub(super) fn drain(&mut self, mut visit: impl FnMut(usize, usize)) {
        while self.bands != 0 {
            let band = self.bands.trailing_zeros() as usize % BANDS;
            self.bands &= self.bands - 1;
            let (mut columns, words) = (std::mem::take(&mut self.columns[band]), &mut self.strips[band]);
            // One loop for columns and strips has one end to mispredict.
            while columns != 0 {
                let x = columns.trailing_zeros() as usize;
                let bit = words[x + 1].trailing_zeros() % u64::BITS;
                words[x + 1] &= !(((1 << STRIPS_PER_TILE) - 1) << bit);
                columns ^= u64::from(words[x + 1] == 0) << x;
                visit(x, (band * BAND_STRIPS + bit as usize).wrapping_sub(OFFSET + FIRST_BIT));
            }
        }
    }
}
