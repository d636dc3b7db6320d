//! A set of the tiles of an array, as a word for each column.

use super::TILES;

/// The column and the row of a tile.
pub(crate) type Place = [usize; 2];

pub(crate) struct TileSet {
    /// A bit for each column that has any tile.
    pub(super) columns: u64,
    pub(super) rows: [u64; TILES],
}

/// The numbers of the bits that are set.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

impl TileSet {
    pub(super) const EMPTY: Self = Self { columns: 0, rows: [0; TILES] };

    #[inline(always)]
    pub(super) fn add(&mut self, x: usize, rows: u64) {
        self.rows[x % TILES] |= rows;
        self.columns |= u64::from(rows != 0) << (x % TILES);
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, [x, y]: Place, is_in: bool) {
        self.rows[x] = self.rows[x] & !(1 << y) | u64::from(is_in) << y;
        self.columns = self.columns & !(1 << x) | u64::from(self.rows[x] != 0) << x;
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<Place> {
        if self.columns == 0 {
            return None;
        }
        let x = self.columns.trailing_zeros() as usize;
        let rows = self.rows[x];
        self.rows[x] = rows & rows.wrapping_sub(1);
        self.columns ^= u64::from(self.rows[x] == 0) << x;
        Some([x, rows.trailing_zeros() as usize % TILES])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Place> {
        set_bits(self.columns).flat_map(|x| set_bits(self.rows[x]).map(move |y| [x, y]))
    }

    #[inline]
    pub(crate) fn has(&self, [x, y]: Place) -> bool {
        self.rows[x] >> y & 1 == 1
    }

    /// Its tiles from one corner to another. The corners may lie outside the array.
    #[inline]
    pub(crate) fn between(&self, first: [i64; 2], last: [i64; 2]) -> impl Iterator<Item = Place> {
        let from = |start: i64| (!0u64).unbounded_shl(start.clamp(0, TILES as i64) as u32);
        let [columns, rows] = [from(first[0]) & !from(last[0] + 1), from(first[1]) & !from(last[1] + 1)];
        set_bits(self.columns & columns).flat_map(move |x| set_bits(self.rows[x] & rows).map(move |y| [x, y]))
    }
}
