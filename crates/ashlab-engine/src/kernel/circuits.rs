//! The commonest rules, each as a circuit, which updates as many cells at once as a vector has bits.
//!
//! A circuit has two halves. The first sums each cell with its left and right neighbours, once for each row. The
//! second combines three such rows, so every horizontal sum serves three times.
//!
//! Each half starts with gates that read only two of its three inputs. Two adjacent cells, or rows, have those two in
//! common, so a kernel that computes both gets those gates once: the compiler merges them.

use super::bit_vector::{Bits, add, gate, select};
use super::minimised_circuits;

/// A circuit on `P` bit planes whose first half gives `N` vectors for a row.
pub(super) trait Logic<V: Bits, const P: usize, const N: usize>: Copy {
    /// Whether a cell may come out with both planes set, which asks for a coin to clear one of them.
    const TOSSES_COINS: bool = false;

    /// `outer` and `partner` are the neighbours of `centre`, in either order.
    fn row(self, outer: [V; P], centre: [V; P], partner: [V; P]) -> [V; N];

    /// The next cells of `own`, which is one of a `pair` of adjacent rows. `third` is on its other side.
    fn next_in_pair(self, pair: [[V; N]; 2], own: [V; N], third: [V; N]) -> [V; P];

    #[inline(always)]
    fn next(self, above: [V; N], middle: [V; N], below: [V; N]) -> [V; P] {
        self.next_in_pair([middle, below], middle, above)
    }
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

/// Three vectors of a row, which are a row of a two-state rule.
#[inline(always)]
fn part<V: Bits, const N: usize>(row: [V; N], first: usize) -> [V; 3] {
    [row[first], row[first + 1], row[first + 2]]
}

/// B3/S23. A cell takes 9 ternary or 20 binary operations alone, and 7.5 or 16 in a block of four.
#[derive(Clone, Copy)]
pub(super) struct Life;

impl<V: Bits> Logic<V, 1, 3> for Life {
    /// The sum of three cells, and the cell.
    #[inline(always)]
    fn row(self, [outer]: [V; 1], [centre]: [V; 1], [partner]: [V; 1]) -> [V; 3] {
        let [ones, twos] = add(centre, partner, outer);
        [ones, twos, centre]
    }

    #[inline(always)]
    fn next_in_pair(self, [a, b]: [[V; 3]; 2], own: [V; 3], third: [V; 3]) -> [V; 1] {
        minimised_circuits::life([a[0], a[1], b[0], b[1], third[0], third[1], own[2]])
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
    fn row(self, outer: [V; 1], centre: [V; 1], partner: [V; 1]) -> [V; 3] {
        Life.row(outer, centre, partner)
    }

    #[inline(always)]
    fn next_in_pair(self, [a, b]: [[V; 3]; 2], own: [V; 3], third: [V; 3]) -> [V; 1] {
        let [ones, twos, fours, eights] = block_count([a[0], a[1]], [b[0], b[1]], [third[0], third[1]]);
        let alive = own[2];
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
    fn next_in_pair(self, [a, b]: [[V; 4]; 2], own: [V; 4], third: [V; 4]) -> [V; 2] {
        // A dying cell counts as alive here, but its answer is not used.
        let [lives] = self.living.next_in_pair([part(a, 0), part(b, 0)], part(own, 0), part(third, 0));
        let (odd, dying, has_state_3) = (own[2], own[3], self.has_state_3);
        let becomes_3 = gate!(odd, dying, has_state_3 => dying & has_state_3 & !odd);
        [select(dying, becomes_3, lives), gate!(odd, dying, lives => odd & !(dying | lives)) | becomes_3]
    }
}

/// Life in two colours, one in each plane. A newborn cell has the colour of two or three of its parents.
#[derive(Clone, Copy)]
pub(super) struct Immigration;

impl<V: Bits> Logic<V, 2, 6> for Immigration {
    /// Life's row for all cells, and then for the first colour.
    #[inline(always)]
    fn row(self, west: [V; 2], centre: [V; 2], east: [V; 2]) -> [V; 6] {
        let [a, b, alive] = Life.row([west[0] | west[1]], [centre[0] | centre[1]], [east[0] | east[1]]);
        let [ones, twos, first] = Life.row([west[0]], [centre[0]], [east[0]]);
        [a, b, alive, ones, twos, first]
    }

    #[inline(always)]
    fn next_in_pair(self, [a, b]: [[V; 6]; 2], own: [V; 6], third: [V; 6]) -> [V; 2] {
        let [lives] = Life.next_in_pair([part(a, 0), part(b, 0)], part(own, 0), part(third, 0));
        let [_, in_two_rows] = add(a[3], b[3], third[3]);
        let (a, b, c) = (a[4], b[4], third[4]);
        let is_first = select(own[2], own[5], in_two_rows | gate!(a, b, c => a | b | c));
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

    /// Life's row for each colour.
    #[inline(always)]
    fn row(self, outer: [V; 2], centre: [V; 2], partner: [V; 2]) -> [V; 6] {
        let white = Life.row([outer[0]], [centre[0]], [partner[0]]);
        let black = Life.row([outer[1]], [centre[1]], [partner[1]]);
        [white[0], white[1], white[2], black[0], black[1], black[2]]
    }

    #[inline(always)]
    fn next_in_pair(self, [a, b]: [[V; 6]; 2], own: [V; 6], third: [V; 6]) -> [V; 2] {
        let white = [a[0], a[1], b[0], b[1], third[0], third[1], own[2]];
        minimised_circuits::two_player(white, [a[3], a[4], b[3], b[4], third[3], third[4], own[5]])
    }
}
