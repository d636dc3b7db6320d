//! Margolus rules: the grid is cut into blocks of 2×2 cells, and each is replaced as a whole. The cuts move one cell
//! right and down in odd generations.

use crate::Parity;

/// What replaces each block. A block's bits are its cells in reading order, from the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks(pub(crate) [u8; 16]);

impl Blocks {
    /// The cell's place in its block, from 0 to 3.
    pub(crate) fn place(parity: Parity) -> usize {
        usize::from(parity.x != parity.generation) + 2 * usize::from(parity.y != parity.generation)
    }

    /// The offsets of the four cells of a block from the one at `place`.
    pub(crate) fn offsets(place: usize) -> [[i64; 2]; 4] {
        [0, 1, 2, 3].map(|other| [other % 2 - place as i64 % 2, other / 2 - place as i64 / 2])
    }

    pub(crate) fn block(place: usize, is_alive: impl Fn([i64; 2]) -> bool) -> u8 {
        Self::offsets(place).into_iter().rfold(0, |block, offset| 2 * block + u8::from(is_alive(offset)))
    }

    pub(crate) fn lives(&self, place: usize, is_alive: impl Fn([i64; 2]) -> bool) -> bool {
        self.0[usize::from(Self::block(place, is_alive))] >> place & 1 == 1
    }

    /// Whether empty space comes alive and whether live space stays so, if both stay uniform or the first stays empty.
    pub(crate) fn uniform_space(&self) -> Option<(bool, bool)> {
        matches!([self.0[0], self.0[15]], [0, _] | [15, 0 | 15]).then_some((self.0[0] == 15, self.0[15] == 15))
    }
}
