//! Any two-state function of the 3×3 block, as a table.

use std::ops::{BitAnd, BitXor, Not};

/// The bit of the cell itself in a block. The others run in reading order, from 256 in the north-west to 1.
pub(crate) const CENTRE: u16 = 16;

/// The neighbours of each neighbourhood of range 1, as bits of a block.
pub const MOORE: u16 = 0b111_101_111;
pub(crate) const HEXAGONAL: u16 = 0b110_101_011;
pub(crate) const VON_NEUMANN: u16 = 0b010_101_010;

/// A truth value for each of the 512 blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Table([u64; 8]);

impl Table {
    pub(crate) const NONE: Self = Self([0; 8]);

    pub fn from_fn(is_alive: impl Fn(u16) -> bool) -> Self {
        Self(std::array::from_fn(|word| (0..64).map(|bit| u64::from(is_alive(64 * word as u16 + bit)) << bit).sum()))
    }

    /// Bit `n` of each mask says what happens with `n` live neighbours.
    pub(crate) fn totalistic(masks: [u16; 2]) -> Self {
        Self::from_fn(|cells| masks[usize::from(cells & CENTRE != 0)] >> (cells & MOORE).count_ones() & 1 == 1)
    }

    pub(crate) fn life() -> Self {
        Self::totalistic([0b1000, 0b1100])
    }

    #[inline]
    pub fn get(&self, cells: u16) -> bool {
        self.0[usize::from(cells / 64)] >> (cells % 64) & 1 == 1
    }

    /// The birth and survival masks, if only the number of live neighbours matters.
    pub fn as_totalistic(&self) -> Option<[u16; 2]> {
        let mut masks = [0; 2];
        for cells in (0..512).filter(|&cells| self.get(cells)) {
            masks[usize::from(cells & CENTRE != 0)] |= 1 << (cells & MOORE).count_ones();
        }
        (*self == Self::totalistic(masks)).then_some(masks)
    }

    /// The cells other than the centre that ever make a difference.
    pub fn neighbours(&self) -> u16 {
        let matters = |cell: &u16| (0..512).any(|cells| self.get(cells) != self.get(cells ^ cell));
        (0..9).map(|place| 1 << place).filter(matters).sum::<u16>() & MOORE
    }
}

impl BitAnd for Table {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitXor for Table {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] ^ other.0[word]))
    }
}

impl Not for Table {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}
