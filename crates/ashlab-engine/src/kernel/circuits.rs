//! The commonest rules, each as a circuit, which updates as many cells at once as a vector has bits.
//!
//! A circuit has two halves. The first sums each cell with its left and right neighbours, once for each row. The
//! second combines three such rows, so every horizontal sum serves three times.

use super::bit_vector::{Bits, add, gate, select};

/// A circuit on `P` bit planes whose first half gives `N` vectors for a row.
pub(super) trait Logic<V: Bits, const P: usize, const N: usize>: Copy {
    /// Whether a cell may come out with both planes set, which asks for a coin to clear one of them.
    const TOSSES_COINS: bool = false;

    fn row(self, west: [V; P], centre: [V; P], east: [V; P]) -> [V; N];

    fn next(self, above: [V; N], middle: [V; N], below: [V; N]) -> [V; P];
}

/// The count of a 3×3 block, centre included, in binary from the lowest bit.
#[inline(always)]
fn block_count<V: Bits>(above: [V; 2], middle: [V; 2], below: [V; 2]) -> [V; 4] {
    let [ones, carry] = add(above[0], middle[0], below[0]);
    let [twos, fours] = add(above[1], middle[1], below[1]);
    [
        ones,
        carry ^ twos,
        gate!(carry, twos, fours => (carry & twos) ^ fours),
        gate!(carry, twos, fours => carry & twos & fours),
    ]
}

/// B3/S23, in 9 ternary or 19 binary operations.
#[derive(Clone, Copy)]
pub(super) struct Life;

impl<V: Bits> Logic<V, 1, 5> for Life {
    /// The sum of three cells, the sum of the outer two, and the cell. The compiler drops whatever is not read.
    #[inline(always)]
    fn row(self, [west]: [V; 1], [centre]: [V; 1], [east]: [V; 1]) -> [V; 5] {
        let [ones, twos] = add(west, east, centre);
        [ones, twos, west ^ east, west & east, centre]
    }

    #[inline(always)]
    fn next(self, above: [V; 5], middle: [V; 5], below: [V; 5]) -> [V; 1] {
        let alive = middle[4];
        if alive.has_ternary_logic() {
            // The block's count is ones + 2 (carry + twos) + 4 fours. It must be 3, or 4 around a live cell.
            let [ones, carry] = add(above[0], middle[0], below[0]);
            let [twos, fours] = add(above[1], middle[1], below[1]);
            let in_2_3_6_7_8_9 = gate!(carry, twos, fours => (carry ^ twos) | (carry & fours));
            let in_1_3_5 = gate!(ones, fours, in_2_3_6_7_8_9 => ones & !(fours & in_2_3_6_7_8_9));
            // Only 3 is in both sets. Only 0 and 4 are in neither, and a live cell rules out 0.
            let (first, second) = (in_2_3_6_7_8_9, in_1_3_5);
            [gate!(alive, first, second => (first & second) | (alive & !first & !second))]
        } else {
            // The eight neighbours make 2 or 3 when exactly one of the four twos is set.
            let [ones, carry] = add(above[0], below[0], middle[2]);
            let odd = (above[1] ^ below[1]) ^ (middle[3] ^ carry);
            let one_pair_only = (above[1] | below[1]) ^ (middle[3] | carry);
            [(ones | alive) & odd & one_pair_only]
        }
    }
}

/// Any B/S rule, as a polynomial modulo 2 in the cell and the bits of the block's count, with coefficients that are set
/// at run time. Each coefficient then costs one AND and one XOR.
#[derive(Clone, Copy)]
pub(super) struct Totalistic<V> {
    /// Bit 0 of an index says whether the term has the cell in it, and the higher bits do the same for the count's.
    terms: [V; 20],
}

impl<V: Bits> Totalistic<V> {
    #[inline(always)]
    pub(super) fn new(birth: u16, survival: u16, zero: V) -> Self {
        // A live cell counts itself, so its mask moves up by one.
        let mut coefficients = (0..10).fold(0u32, |all, count| {
            all | u32::from(birth >> count & 1 | (survival << 1 >> count & 1) << 1) << (2 * count)
        });
        for (bit, without) in [0x5555_5555, 0x3333_3333, 0x0F0F_0F0F, 0x00FF_00FF, 0x0000_FFFF].into_iter().enumerate()
        {
            coefficients ^= (coefficients & without) << (1 << bit);
        }
        let mut terms = [zero; 20];
        for (index, term) in terms.iter_mut().enumerate() {
            *term = if coefficients >> index & 1 == 1 { !zero } else { zero };
        }
        Self { terms }
    }

    /// The four terms from `first` on, without the count's higher bits.
    #[inline(always)]
    fn four(&self, first: usize, ones: V, alive: V) -> V {
        let terms = &self.terms[first..];
        plus_product(plus_product(terms[0], alive, terms[1]), ones, plus_product(terms[2], alive, terms[3]))
    }
}

#[inline(always)]
fn plus_product<V: Bits>(sum: V, a: V, b: V) -> V {
    gate!(sum, a, b => sum ^ (a & b))
}

impl<V: Bits> Logic<V, 1, 3> for Totalistic<V> {
    #[inline(always)]
    fn row(self, [west]: [V; 1], [centre]: [V; 1], [east]: [V; 1]) -> [V; 3] {
        let [ones, twos] = add(west, east, centre);
        [ones, twos, centre]
    }

    #[inline(always)]
    fn next(self, above: [V; 3], middle: [V; 3], below: [V; 3]) -> [V; 1] {
        let [ones, twos, fours, eights] =
            block_count([above[0], above[1]], [middle[0], middle[1]], [below[0], below[1]]);
        let alive = middle[2];
        let low = plus_product(self.four(0, ones, alive), twos, self.four(4, ones, alive));
        let high = plus_product(self.four(8, ones, alive), twos, self.four(12, ones, alive));
        [plus_product(plus_product(low, fours, high), eights, self.four(16, ones, alive))]
    }
}

/// A B/S rule in which a cell that dies spends one or two generations dying: Generations with three or four states.
#[derive(Clone, Copy)]
pub(super) struct Generations<V> {
    living: Totalistic<V>,
    has_state_3: V,
}

impl<V: Bits> Generations<V> {
    #[inline(always)]
    pub(super) fn new(birth: u16, survival: u16, states: usize, zero: V) -> Self {
        Self { living: Totalistic::new(birth, survival, zero), has_state_3: if states == 4 { !zero } else { zero } }
    }
}

impl<V: Bits> Logic<V, 2, 4> for Generations<V> {
    #[inline(always)]
    fn row(self, west: [V; 2], centre: [V; 2], east: [V; 2]) -> [V; 4] {
        let [ones, twos, _] = self.living.row([west[0] & !west[1]], [centre[0] & !centre[1]], [east[0] & !east[1]]);
        [ones, twos, centre[0], centre[1]]
    }

    #[inline(always)]
    fn next(self, above: [V; 4], middle: [V; 4], below: [V; 4]) -> [V; 2] {
        // A dying cell counts as alive here, but its answer is not used.
        let [lives] = self.living.next(
            [above[0], above[1], above[2]],
            [middle[0], middle[1], middle[2]],
            [below[0], below[1], below[2]],
        );
        let (odd, dying, has_state_3) = (middle[2], middle[3], self.has_state_3);
        let becomes_3 = gate!(odd, dying, has_state_3 => dying & has_state_3 & !odd);
        [select(dying, becomes_3, lives), gate!(odd, dying, lives => odd & !(dying | lives)) | becomes_3]
    }
}

/// Life in two colours, one in each plane. A newborn cell has the colour of two or three of its parents.
#[derive(Clone, Copy)]
pub(super) struct Immigration;

impl<V: Bits> Logic<V, 2, 8> for Immigration {
    /// Life's row, then the sum of the first colour, and that colour's cell.
    #[inline(always)]
    fn row(self, west: [V; 2], centre: [V; 2], east: [V; 2]) -> [V; 8] {
        let [a, b, c, d, alive] = Life.row([west[0] | west[1]], [centre[0] | centre[1]], [east[0] | east[1]]);
        let [ones, twos] = add(west[0], east[0], centre[0]);
        [a, b, c, d, alive, ones, twos, centre[0]]
    }

    #[inline(always)]
    fn next(self, above: [V; 8], middle: [V; 8], below: [V; 8]) -> [V; 2] {
        let life = |[a, b, c, d, alive, ..]: [V; 8]| [a, b, c, d, alive];
        let [lives] = Life.next(life(above), life(middle), life(below));
        let [_, in_two_rows] = add(above[5], middle[5], below[5]);
        let (a, b, c) = (above[6], middle[6], below[6]);
        let is_first = select(middle[4], middle[7], in_two_rows | gate!(a, b, c => a | b | c));
        [lives & is_first, lives & !is_first]
    }
}

/// p2life, with white in plane 0 and black in plane 1.
///
/// Let W and B count the 3×3 block, centre included. A white token stays when W - B is 3 or 4, or is 2 with B above 0;
/// black likewise. An empty cell takes each colour that counts 3, so a tie comes out as both.
#[derive(Clone, Copy)]
pub(super) struct TwoPlayer;

impl<V: Bits> Logic<V, 2, 6> for TwoPlayer {
    const TOSSES_COINS: bool = true;

    #[inline(always)]
    fn row(self, west: [V; 2], centre: [V; 2], east: [V; 2]) -> [V; 6] {
        let (white, black) = (add(west[0], east[0], centre[0]), add(west[1], east[1], centre[1]));
        [white[0], white[1], black[0], black[1], centre[0], centre[1]]
    }

    #[inline(always)]
    fn next(self, above: [V; 6], middle: [V; 6], below: [V; 6]) -> [V; 2] {
        let [w1, w2, w4, w8] = block_count([above[0], above[1]], [middle[0], middle[1]], [below[0], below[1]]);
        let [b1, b2, b4, b8] = block_count([above[2], above[3]], [middle[2], middle[3]], [below[2], below[3]]);
        let (white, black) = (middle[4], middle[5]);

        // The token's own count minus the other colour's. Swapping the two only changes which way borrows go.
        let (d1, differ2, differ4) = (w1 ^ b1, w2 ^ b2, w4 ^ b4);
        let borrow2 = gate!(d1, w1, black => d1 & !(w1 ^ black));
        let borrow4 = select(differ2, b2 ^ black, borrow2);
        let negative = select(differ4, b4 ^ black, borrow4);
        let (d2, d4) = (differ2 ^ borrow2, differ4 ^ borrow4);
        // A count of 8 or 9 leaves at most one cell to the other colour, and a lead that is too large.
        let excluded = gate!(negative, w8, b8 => negative | w8 | b8);

        // With a lead of 2, the other colour is absent only if the counts are 2 and 0.
        let rival_present = gate!(w1, w4, b4 => w1 | w4 | b4);
        let leads_by_3_or_holds_2 = gate!(d1, d2, rival_present => d2 & (d1 | rival_present));
        let leads_by_4 = gate!(d1, d2, d4 => d4 & !(d1 | d2));
        let (low, four) = (leads_by_3_or_holds_2, leads_by_4);
        let lead_fits = gate!(low, d4, four => (low & !d4) | four);

        let empty = !(white | black);
        let white_stays = gate!(white, lead_fits, excluded => white & lead_fits & !excluded);
        let black_stays = gate!(black, lead_fits, excluded => black & lead_fits & !excluded);
        let three_white = gate!(w1, w2, w4 => w1 & w2 & !w4);
        let three_black = gate!(b1, b2, b4 => b1 & b2 & !b4);
        [
            gate!(white_stays, empty, three_white => white_stays | (empty & three_white)),
            gate!(black_stays, empty, three_black => black_stays | (empty & three_black)),
        ]
    }
}
