//! Counter-based randomness: a cell's draw is a function of seed, purpose, generation and position.
//!
//! No generator state exists, so engines and threads may visit cells in any order. Draws are bit-sliced: one call of
//! Philox4x64-10 (Salmon, Moraes, Dror and Shaw, 2011) gives binary digit `k` of the draws of a block of 256 cells in
//! a row. Seeded results depend on every detail here, and the tests freeze them.

/// Cells in a block. Block `n` of a row starts at x = 256 n.
pub(crate) const BLOCK_CELLS: u64 = 256;

/// One bit for each cell of a block, the leftmost cell lowest.
pub(crate) type Block = [u64; 4];

/// Separates the streams of one seed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Purpose {
    SoupLife = 1,
    SoupSpecies = 2,
    Coin = 3,
}

/// The draws of all cells for one purpose in one generation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Draws {
    pub(crate) seed: u64,
    pub(crate) purpose: Purpose,
    pub(crate) generation: u64,
}

impl Draws {
    /// Binary digit `k` after the point, counted from 0, of the draws of a block.
    #[inline]
    pub(crate) fn digit(self, block: i64, y: i64, k: u64) -> Block {
        philox([block as u64, y as u64, self.generation, k], [self.seed, self.purpose as u64])
    }

    /// A fair coin for one cell: the first digit of its draw.
    #[inline]
    pub(crate) fn coin(self, x: i64, y: i64) -> bool {
        let cell = x.rem_euclid(BLOCK_CELLS as i64) as usize;
        self.digit(x.div_euclid(BLOCK_CELLS as i64), y, 0)[cell / 64] >> (cell % 64) & 1 == 1
    }

    /// The cells of a block whose draw is below `probability`. Each digit decides half of those left.
    pub(crate) fn below(self, block: i64, y: i64, probability: f64) -> Block {
        if probability >= 1.0 {
            return [!0; 4];
        }
        let mut digits_left = (probability * 2f64.powi(64)) as u64;
        let (mut below, mut undecided) = ([0; 4], [!0u64; 4]);
        let mut k = 0;
        while digits_left != 0 && undecided != [0; 4] {
            let wanted = if digits_left >> 63 == 1 { !0 } else { 0 };
            for (i, drawn) in self.digit(block, y, k).into_iter().enumerate() {
                below[i] |= undecided[i] & wanted & !drawn;
                undecided[i] &= !(wanted ^ drawn);
            }
            digits_left <<= 1;
            k += 1;
        }
        below
    }
}

#[inline]
fn philox(mut counter: [u64; 4], mut key: [u64; 2]) -> Block {
    for _ in 0..10 {
        let left = u128::from(counter[0]) * 0xD2E7_470E_E14C_6C93;
        let right = u128::from(counter[2]) * 0xCA5A_8263_9512_1157;
        let mixed = [(right >> 64) as u64 ^ counter[1] ^ key[0], (left >> 64) as u64 ^ counter[3] ^ key[1]];
        counter = [mixed[0], right as u64, mixed[1], left as u64];
        key = [key[0].wrapping_add(0x9E37_79B9_7F4A_7C15), key[1].wrapping_add(0xBB67_AE85_84CA_A73B)];
    }
    counter
}

/// A fresh seed from the operating system, short enough to retype.
///
/// ```
/// assert!(ashlab_core::random_seed() < 1 << 32);
/// ```
pub fn random_seed() -> u64 {
    let from_clock = |_| std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.subsec_nanos());
    getrandom::u32().unwrap_or_else(from_clock).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn philox_agrees_with_numpy() {
        let from_numpy = [0xa39b5519339fe354, 0xaceb1228efc25196, 0xa0a2e3c25aa5f4fc, 0x08d0cfa9332720df];
        assert_eq!(philox([1, 2, 3, 4], [5, 6]), from_numpy);
    }

    #[test]
    fn sliced_comparison_equals_comparing_whole_draws() {
        let draws = Draws { seed: 9, purpose: Purpose::SoupLife, generation: 3 };
        for probability in [0.0, 1e-3, 0.3, 0.5, 0.999, 1.0] {
            let sliced = draws.below(-2, 7, probability);
            for cell in 0..256 {
                let bit = |block: Block| block[cell / 64] >> (cell % 64) & 1;
                let draw: f64 = (0..50).map(|k| bit(draws.digit(-2, 7, k)) as f64 / 2f64.powi(k as i32 + 1)).sum();
                assert_eq!(bit(sliced) == 1, draw < probability);
            }
        }
    }
}
