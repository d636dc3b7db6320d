//! A hash of a quadtree's cells that does not depend on where they are.
//!
//! It is the sum of state × a^x × b^y over all cells, modulo a prime, with x and y counted from the bounding box. That
//! of a square follows from those of its quarters, so it takes time for each distinct square and not for each cell.

use ashlab_grid::{LEAF_LEVEL, LEAF_SIDE, Leaf, Quadtree};
use num_bigint::BigInt;
use num_integer::Integer;

const PRIME: u64 = (1 << 61) - 1;

/// Two choices of a and b, so that the hash has 122 bits.
const BASES: [[u64; 2]; 2] =
    [[0x043F_6A88_85A3_08D3, 0x1319_8A2E_0370_7344], [0x0409_3822_299F_31D0, 0x082E_FA98_EC4E_6C89]];

pub(super) struct Fingerprint {
    pub(super) cells: [u64; 2],
    pub(super) corner: [BigInt; 2],
    pub(super) population: f64,
}

fn times(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    plus(product as u64 & PRIME, (product >> 61) as u64)
}

fn plus(a: u64, b: u64) -> u64 {
    if a + b >= PRIME { a + b - PRIME } else { a + b }
}

fn power(base: u64, exponent: &BigInt) -> u64 {
    let exponent = u64::try_from(exponent.mod_floor(&(PRIME - 1).into())).unwrap_or(0);
    (0..u64::BITS)
        .rev()
        .fold(1, |result, bit| times(times(result, result), if exponent >> bit & 1 == 1 { base } else { 1 }))
}

/// The sum with x and y counted from the tree's corner.
fn sum(tree: &Quadtree, bases: [u64; 2]) -> u64 {
    let [across, down] = bases.map(|base| std::array::from_fn::<_, LEAF_SIDE, _>(|step| power(base, &step.into())));
    let of_row = |row: u16| (0..LEAF_SIDE).filter(|x| row >> x & 1 == 1).fold(0, |total, x| plus(total, across[x]));
    let of_plane = |rows: &Leaf| {
        rows.iter()
            .zip(down)
            .filter(|(row, _)| **row != 0)
            .fold(0, |total, (&row, factor)| plus(total, times(of_row(row), factor)))
    };
    let of_leaf = |planes: &[Leaf]| planes.iter().rfold(0, |total, rows| plus(plus(total, total), of_plane(rows)));
    let mut sums: Vec<_> = tree.leaves().map(of_leaf).collect();
    let mut half = bases.map(|base| power(base, &LEAF_SIDE.into()));
    for level in LEAF_LEVEL + 1..=tree.level() {
        let of_node = |quarters: &[u32; 4]| {
            let [nw, ne, sw, se] = quarters.map(|quarter| sums[quarter as usize]);
            plus(plus(nw, times(ne, half[0])), times(plus(sw, times(se, half[0])), half[1]))
        };
        sums = tree.nodes(level).iter().map(of_node).collect();
        half = half.map(|factor| times(factor, factor));
    }
    sums[tree.root() as usize]
}

impl Fingerprint {
    pub(super) fn of(tree: &Quadtree) -> Self {
        let (corner, [left, top]) = (tree.bounds().map(|live| [live.x, live.y]).unwrap_or_default(), tree.corner());
        let back = [left - &corner[0], top - &corner[1]];
        let cells = BASES.map(|[a, b]| times(sum(tree, [a, b]), times(power(a, &back[0]), power(b, &back[1]))));
        let live = |planes: &[Leaf]| {
            (0..LEAF_SIDE).map(|y| planes.iter().fold(0, |row, rows| row | rows[y]).count_ones() as u16).sum()
        };
        Self { cells, corner, population: u128::try_from(tree.total(live)).unwrap_or(u128::MAX) as f64 }
    }
}
