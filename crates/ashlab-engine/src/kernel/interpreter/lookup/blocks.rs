//! Advances tiles by cached blocks. Rules that need lookups are mostly machines, whose small parts recur constantly. A
//! block of 16×16 cells determines its middle for four generations, and is computed from thirteen blocks of 8×8, which
//! each determine theirs for two.

use ashlab_base::Budget;
use ashlab_grid::MAX_PLANES;

use super::cache::{Cache, hash};
use super::cell::{CellRule, with_next};

/// One plane of 32×32 cells.
pub(super) type Window = [u32; 32];

/// One thread's cached blocks.
pub(super) trait BlockCache: Send {
    /// Advances all but the outer four cells of a window's planes, by up to four generations.
    fn advance(&mut self, rule: &CellRule, window: &mut [Window], generations: usize);
}

pub(super) fn new_cache(planes: usize, budget: Budget) -> Box<dyn BlockCache> {
    fn of<const P: usize>(budget: Budget) -> Box<dyn BlockCache> {
        Box::new(Blocks::<P> { large: Cache::new(budget), small: Cache::new(budget) })
    }
    [of::<2>, of::<2>, of::<3>, of::<4>, of::<5>, of::<6>, of::<8>, of::<8>][planes - 1](budget)
}

/// A block of 8×8 is a word for each of `P` planes, a byte to a row. Its middle keeps its place.
struct Blocks<const P: usize> {
    large: Cache<P, 4>,
    small: Cache<P, 1>,
}

const MIDDLE: u64 = 0x0000_3C3C_3C3C_0000;

/// The block at (4x, 4y) in a square of four blocks.
#[inline(always)]
fn within([nw, ne, sw, se]: [u64; 4], x: usize, y: usize) -> u64 {
    const WEST: u64 = 0x0F0F_0F0F_0F0F_0F0F;
    let across = |west: u64, east: u64| [west, west >> 4 & WEST | (east & WEST) << 4, east][x];
    let (upper, lower) = (across(nw, ne), across(sw, se));
    [upper, upper >> 32 | lower << 32, lower][y]
}

/// The block that the middles of four blocks make.
#[inline(always)]
fn joined([nw, ne, sw, se]: [u64; 4]) -> u64 {
    nw >> 18 | ne >> 14 | sw << 14 | se << 18
}

/// The square of four in a grid of blocks, `side` across, whose north-west one is `first`.
#[inline(always)]
fn square<T>(blocks: &[T], side: usize, first: usize) -> [&T; 4] {
    [&blocks[first], &blocks[first + 1], &blocks[first + side], &blocks[first + side + 1]]
}

#[inline(always)]
fn plane_of<const P: usize>([nw, ne, sw, se]: [&[u64; P]; 4], plane: usize) -> [u64; 4] {
    [nw[plane], ne[plane], sw[plane], se[plane]]
}

impl<const P: usize> BlockCache for Blocks<P> {
    fn advance(&mut self, rule: &CellRule, window: &mut [Window], generations: usize) {
        let mut sixteen = [[0; P]; 16];
        for (plane, rows) in window.iter().enumerate() {
            for (blocks, rows) in sixteen.as_chunks_mut::<4>().0.iter_mut().zip(rows.as_chunks::<8>().0) {
                blocks.iter_mut().zip(side_by_side(rows)).for_each(|(block, cells)| block[plane] = cells);
            }
        }
        store(&self.between(rule, &sixteen, generations), window);
    }
}

/// The four blocks in eight rows. This transposes their bytes, swapping ever smaller corners.
#[inline(always)]
fn side_by_side(rows: &[u32; 8]) -> [u64; 4] {
    let mut words = [0, 1, 2, 3].map(|row| u64::from(rows[row]) | u64::from(rows[row + 4]) << 32);
    let (halves, bytes) = ((16, 0x0000_FFFF_0000_FFFF), (8, 0x00FF_00FF_00FF_00FF));
    for (upper, lower, (shift, mask)) in [(0, 2, halves), (1, 3, halves), (0, 1, bytes), (2, 3, bytes)] {
        let differ = (words[upper] >> shift ^ words[lower]) & mask;
        words[upper] ^= differ << shift;
        words[lower] ^= differ;
    }
    words
}

/// Puts a square of nine blocks in the middle of a window.
#[inline(always)]
fn store<const P: usize>(blocks: &[[u64; P]; 9], window: &mut [Window]) {
    let (side, border) = (3, 4);
    for (plane, rows) in window.iter_mut().enumerate() {
        for (y, row) in rows[border..32 - border].iter_mut().enumerate() {
            let piece =
                |x: usize| u32::from((blocks[y / 8 * side + x][plane] >> (y % 8 * 8)) as u8) << (8 * x + border);
            *row = (0..side).fold(0, |row, x| row | piece(x));
        }
    }
}

impl<const P: usize> Blocks<P> {
    /// The nine blocks that lie between a square of sixteen, some generations on.
    #[inline(always)]
    fn between(&mut self, rule: &CellRule, blocks: &[[u64; P]; 16], generations: usize) -> [[u64; P]; 9] {
        let (side, mut hashes, mut tags, mut middles) = (3, [0; 16], [0; 9], [[0; P]; 9]);
        hashes.iter_mut().zip(blocks).for_each(|(place, block)| *place = hash(block));
        for (place, tag) in tags.iter_mut().enumerate() {
            let [a, b, c, d] = square(&hashes, side + 1, place + place / side);
            *tag = self.large.tag([*a, *b, *c, *d], generations);
        }
        tags.iter().filter(|&&tag| tag != 0).for_each(|&tag| self.large.expect(tag));
        for (place, (middle, &tag)) in middles.iter_mut().zip(&tags).enumerate() {
            let large = square(blocks, side + 1, place + place / side);
            if tag != 0 {
                *middle = self.large.find(tag, large).unwrap_or_else(|| self.compute(rule, tag, large, generations));
            }
        }
        middles
    }

    #[inline(never)]
    fn compute(&mut self, rule: &CellRule, tag: u32, large: [&[u64; P]; 4], generations: usize) -> [u64; P] {
        let mut nine = [[0; P]; 9];
        (0..P).for_each(|plane| {
            (0..9).for_each(|place| nine[place][plane] = within(plane_of(large, plane), place % 3, place / 3));
        });
        self.take_middles(rule, &mut nine, generations.saturating_sub(2));
        let join = |middles: [&[u64; P]; 4]| std::array::from_fn(|plane| joined(plane_of(middles, plane)));
        let mut four = [0, 1, 3, 4].map(|first| join(square(&nine, 3, first)));
        self.take_middles(rule, &mut four, generations.min(2));
        let middle = join(four.each_ref());
        self.large.add(tag, &large.map(|block| *block), middle);
        middle
    }

    /// Replaces blocks with their middles, up to two generations on.
    #[inline(always)]
    fn take_middles<const N: usize>(&mut self, rule: &CellRule, blocks: &mut [[u64; P]; N], generations: usize) {
        let mut tags = [0; N];
        tags.iter_mut().zip(&*blocks).for_each(|(tag, block)| *tag = self.small.tag([hash(block)], generations));
        tags.iter().for_each(|&tag| self.small.expect(tag));
        for (block, tag) in blocks.iter_mut().zip(tags) {
            let known =
                if tag == 0 { Some(block.map(|cells| cells & MIDDLE)) } else { self.small.find(tag, [&*block]) };
            *block = known.unwrap_or_else(|| {
                let middle = *evolve(rule, block, generations).first_chunk().expect("no more planes than the most");
                self.small.add(tag, &[*block], middle);
                middle
            });
        }
    }
}

/// The middle of a block, one cell at a time.
#[inline(never)]
fn evolve(rule: &CellRule, block: &[u64], generations: usize) -> [u64; MAX_PLANES] {
    const LOW_BITS: u64 = 0x0101_0101_0101_0101;
    // A byte of cells becomes eight bytes, each 0 or 1; and the other multiplication gathers them again.
    let spread =
        |row: u8| (((u64::from(row) * LOW_BITS) & 0x8040_2010_0804_0201) + 0x7F7F_7F7F_7F7F_7F7F) >> 7 & LOW_BITS;
    let mut rows = [0u64; 9];
    for (plane, cells) in block.iter().enumerate() {
        rows.iter_mut().zip(cells.to_le_bytes()).for_each(|(row, cells)| *row |= spread(cells) << plane);
    }
    let mut bytes: [u8; 72] = bytemuck::cast(rows);
    with_next!(rule, 8, next => for border in 3 - generations..3 {
        let before = bytes;
        for y in border..8 - border {
            (8 * y + border..8 * y + 8 - border).for_each(|cell| bytes[cell] = next(&before, cell));
        }
    });
    let (rows, mut middle): ([u64; 9], _) = (bytemuck::cast(bytes), [0; MAX_PLANES]);
    for (plane, cells) in middle[..block.len()].iter_mut().enumerate() {
        let row = |y: usize| (rows[y] >> plane & LOW_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * y);
        *cells = (2..6).map(row).sum::<u64>() & MIDDLE;
    }
    middle
}
