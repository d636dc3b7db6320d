//! Computes two streams of gliders that fly past each other apart, as Adam P. Goucher's StreamLife does.
//!
//! Together they never repeat, since each stretch of one passes each stretch of the other. Alone, each only moves.
//!
//! A *lane* is a diagonal line of cells. Suppose that a node's cells lie in two bands of lanes, and that eight
//! generations only shift each band along itself. Then the bands never widen, and if no cell can see both in eight
//! generations, the node's future is the union of theirs. Unlike StreamLife, this keeps one tree, and joins the two
//! futures at once: that takes time in proportion to their length, where their meeting would take its square.

use ashlab_grid::{LEAF_LEVEL, LEAF_SIDE, Leaf, Quarters};

use super::evolve::{Halt, Walk, between_quarters};
use super::hash_table::mix;
use super::store::{Store, words_of};
use crate::kernel::hashlife_leaf::MAX_GENERATIONS;

/// Smaller nodes recur even with both streams in them. In larger ones, lanes would not fit 32 bits.
const LEVELS: std::ops::RangeInclusive<usize> = 10..=29;

/// The lanes of the cells that one cell depends on after [`MAX_GENERATIONS`] differ by at most this.
const SEEN_LANES: i32 = 4 * MAX_GENERATIONS as i32;

/// A wider band is no stream. This ends the examination of most other patterns after a few small nodes.
const MAX_BAND_LANES: i32 = 128;

/// Streams that are further apart share only large nodes, and those are too few to be worth splitting.
const MAX_GAP_LANES: i32 = 256;

/// Each square that is examined costs a credit. There are some at the start, one is earned for every so many nodes that
/// are computed, and many for each that is split.
const FIRST_CREDITS: u64 = 20_000;
const NODES_PER_CREDIT: u64 = 32;
const SUCCESS_REWARD: u64 = 1024;

/// This many unions take about as long as the future of one node.
const UNIONS_PER_NODE: u64 = 8;

/// A cache has an entry for each so many bytes of the store, or up to twice as many.
const BYTES_PER_ENTRY: usize = 2048;

/// The shift of a glider in [`MAX_GENERATIONS`]: both ways along the first diagonal, and then along the second.
const SHIFTS: [[isize; 2]; 4] = [[2, 2], [-2, -2], [2, -2], [-2, 2]];

/// A node's flags have a bit for each of the [`SHIFTS`] that it makes, and these. The second is for the first
/// diagonal, and the next bit for the second.
const SHIFTS_KNOWN: u8 = 1 << 4;
const HAS_NO_BANDS: u8 = 1 << 5;
const ALL_SHIFTS: u8 = SHIFTS_KNOWN - 1;

/// The cells of a node in lanes `first..=last`, as a node of their own. It is empty if `node` is 0.
#[derive(Clone, Copy, Default)]
struct Band {
    first: i32,
    last: i32,
    node: u32,
}

/// A table that forgets an entry when another needs its place.
#[derive(Default)]
struct Cache<T>(Vec<([u32; 3], T)>);

impl<T: Copy + Default> Cache<T> {
    fn place(&self, [a, b, c]: [u32; 3]) -> usize {
        mix(u64::from(a) << 32 | u64::from(b), c.into()) as usize & self.0.len().wrapping_sub(1)
    }

    fn get(&self, key: [u32; 3]) -> Option<T> {
        self.0.get(self.place(key)).filter(|entry| entry.0 == key).map(|entry| entry.1)
    }

    fn set(&mut self, store: &Store, key: [u32; 3], value: T) -> T {
        if self.0.len() <= store.bytes / BYTES_PER_ENTRY {
            self.0 = vec![Default::default(); (store.bytes / BYTES_PER_ENTRY + 1).next_power_of_two()];
        }
        let place = self.place(key);
        self.0[place] = (key, value);
        value
    }
}

/// What one thread knows of the streams in nodes. It holds for one numbering of the nodes, and one phase of the rule.
#[derive(Default)]
pub(super) struct Streams {
    /// By level and node.
    flags: [Vec<u8>; *LEVELS.end() + 1],
    bands: Cache<[Band; 2]>,
    unions: Cache<u32>,
    unions_made: u64,
    earned: u64,
    spent: u64,
}

impl Streams {
    pub(super) fn forget_nodes(&mut self) {
        *self = Self { earned: self.earned, spent: self.spent, ..Self::default() };
    }

    #[inline(always)]
    fn flags(&mut self, level: usize, node: u32) -> &mut u8 {
        let flags = &mut self.flags[level];
        if flags.len() <= node as usize {
            flags.resize(node as usize + 1, 0);
        }
        &mut flags[node as usize]
    }
}

/// The lane of a cell. On the first diagonal x and y grow together.
fn lane(diagonal: usize, x: i32, y: i32) -> i32 {
    if diagonal == 0 { x - y } else { x + y }
}

impl<const SHARED: bool> Walk<'_, SHARED> {
    #[inline(always)]
    pub(super) fn may_have_streams(&self, level: usize) -> bool {
        let Streams { earned, spent, .. } = self.worker.streams;
        LEVELS.contains(&level)
            && spent < FIRST_CREDITS + earned + self.worker.nodes / NODES_PER_CREDIT
            && (self.store.planes, self.store.leaf_level) == (1, LEAF_LEVEL)
            && self.step_log >= MAX_GENERATIONS.ilog2() as usize
    }

    /// Sets the futures of those `nodes` that are two streams. Moves the others to the front, and returns their number.
    #[inline(never)]
    pub(super) fn advance_streams(&mut self, level: usize, nodes: &mut [u32]) -> Result<usize, Halt> {
        let mut others = 0;
        for place in 0..nodes.len() {
            let Some(streams) = self.two_streams(level, nodes[place])? else {
                self.worker.streams.spent += 1;
                nodes.swap(others, place);
                others += 1;
                continue;
            };
            let mut futures = [0; 2];
            self.futures(level, &streams, &mut futures)?;
            let future = self.union(level - 1, futures).inspect_err(|_| self.hold(level, &streams))?;
            self.store.levels[level].nodes[nodes[place] as usize].set_future(future);
            self.worker.streams.earned += SUCCESS_REWARD;
            self.count_work(1 + self.worker.streams.unions_made / UNIONS_PER_NODE)?;
            self.worker.streams.unions_made = 0;
        }
        Ok(others)
    }

    fn two_streams(&mut self, level: usize, node: u32) -> Result<Option<[u32; 2]>, Halt> {
        for diagonal in 0..2 {
            let Some([a, b]) = self.bands(level, node, diagonal)?.filter(|bands| bands[1].node != 0) else { continue };
            let along = 0b11 << (2 * diagonal);
            let shifts = [self.shifts(level, a.node)? & along, self.shifts(level, b.node)? & along];
            // Streams that fly the same way repeat together as well as apart.
            if !shifts.contains(&0) && shifts[0] & shifts[1] == 0 {
                return Ok(Some([a.node, b.node]));
            }
        }
        Ok(None)
    }

    fn leaf(&self, leaf: u32) -> Leaf {
        bytemuck::cast(words_of(&self.store.levels[LEAF_LEVEL].leaves[leaf as usize]))
    }

    /// Divides a square into at most two narrow bands that cannot see each other, if that can be done.
    fn bands(&mut self, level: usize, node: u32, diagonal: usize) -> Result<Option<[Band; 2]>, Halt> {
        let key = [level as u32, node, diagonal as u32];
        if node == 0 {
            return Ok(Some(Default::default()));
        } else if *self.worker.streams.flags(level, node) & HAS_NO_BANDS << diagonal != 0 {
            return Ok(None);
        } else if let Some(bands) = self.worker.streams.bands.get(key) {
            return Ok(Some(bands));
        }
        self.worker.streams.spent += 1;
        let bands = match level {
            LEAF_LEVEL => Some([self.band_of_leaf(node, diagonal), Band::default()]),
            _ => self.bands_of_quarters(level, node, diagonal)?,
        };
        match bands {
            Some(bands) => _ = self.worker.streams.bands.set(self.store, key, bands),
            None => *self.worker.streams.flags(level, node) |= HAS_NO_BANDS << diagonal,
        }
        Ok(bands)
    }

    fn band_of_leaf(&self, node: u32, diagonal: usize) -> Band {
        let mut band = Band { first: i32::MAX, last: i32::MIN, node };
        for (y, row) in (0..).zip(self.leaf(node)).filter(|&(_, row)| row != 0) {
            band.first = band.first.min(lane(diagonal, row.trailing_zeros() as i32, y));
            band.last = band.last.max(lane(diagonal, row.ilog2() as i32, y));
        }
        band
    }

    fn bands_of_quarters(&mut self, level: usize, node: u32, diagonal: usize) -> Result<Option<[Band; 2]>, Halt> {
        let (mut parts, mut count, half) = ([(Band::default(), 0); 8], 0, 1 << (level - 1));
        for (place, quarter) in self.store.quarters(level, node).into_iter().enumerate() {
            let Some(bands) = self.bands(level - 1, quarter, diagonal)? else { return Ok(None) };
            let offset = lane(diagonal, place as i32 % 2 * half, place as i32 / 2 * half);
            for band in bands.into_iter().filter(|band| band.node != 0) {
                parts[count] = (Band { first: band.first + offset, last: band.last + offset, ..band }, place);
                count += 1;
            }
        }
        parts[..count].sort_unstable_by_key(|(band, _)| band.first);
        let (mut bands, mut quarters, mut side) = ([parts[0].0, Band::default()], [Quarters::default(); 2], 0);
        for &(part, place) in &parts[..count] {
            if part.first > bands[side].last + SEEN_LANES {
                if side == 1 || part.first > bands[0].last + MAX_GAP_LANES {
                    return Ok(None);
                }
                (side, bands[1]) = (1, part);
            }
            bands[side].last = bands[side].last.max(part.last);
            if bands[side].last - bands[side].first > MAX_BAND_LANES {
                return Ok(None);
            }
            quarters[side][place] = self.union(level - 1, [quarters[side][place], part.node])?;
        }
        bands[0].node = if side == 0 { node } else { self.add_node(level, quarters[0])? };
        bands[1].node = if side == 0 { 0 } else { self.add_node(level, quarters[1])? };
        Ok(Some(bands))
    }

    /// A bit for each of the [`SHIFTS`] that a node makes, wherever its own cells determine the result.
    fn shifts(&mut self, level: usize, node: u32) -> Result<u8, Halt> {
        let known = if node == 0 { SHIFTS_KNOWN | ALL_SHIFTS } else { *self.worker.streams.flags(level, node) };
        if known & SHIFTS_KNOWN != 0 {
            return Ok(known & ALL_SHIFTS);
        }
        self.worker.streams.spent += 1;
        let (corners, mut shifts) = (self.store.quarters(level, node), ALL_SHIFTS);
        if level == LEAF_LEVEL + 1 {
            let mut future = [0];
            self.futures(level, &[node], &mut future)?;
            let (future, leaves) = (self.leaf(future[0]), corners.map(|leaf| self.leaf(leaf)));
            for (bit, shift) in SHIFTS.into_iter().enumerate() {
                shifts ^= u8::from(shifted_middle(&leaves, shift) != future) << bit;
            }
        } else {
            let between = between_quarters(corners.map(|corner| self.store.quarters(level - 1, corner)));
            for place in 0..9 {
                let square = if place < 4 { corners[place] } else { self.add_node(level - 1, between[place - 4])? };
                shifts &= self.shifts(level - 1, square)?;
                if shifts == 0 {
                    break;
                }
            }
        }
        *self.worker.streams.flags(level, node) |= SHIFTS_KNOWN | shifts;
        Ok(shifts)
    }

    /// Joins two squares of different bands. A leaf is too small to have cells of both.
    fn union(&mut self, level: usize, [a, b]: [u32; 2]) -> Result<u32, Halt> {
        let key = [level as u32, a, b];
        if a == 0 || b == 0 {
            return Ok(a | b);
        } else if let Some(union) = self.worker.streams.unions.get(key) {
            return Ok(union);
        }
        let (mut quarters, others) = (self.store.quarters(level, a), self.store.quarters(level, b));
        for (quarter, other) in quarters.iter_mut().zip(others) {
            *quarter = self.union(level - 1, [*quarter, other])?;
        }
        self.worker.streams.unions_made += 1;
        self.add_node(level, quarters).map(|union| self.worker.streams.unions.set(self.store, key, union))
    }
}

/// The middle of four leaves after all their cells have moved.
fn shifted_middle(leaves: &[Leaf; 4], [dx, dy]: [isize; 2]) -> Leaf {
    const MARGIN: isize = LEAF_SIDE as isize / 2;
    std::array::from_fn(|row| {
        let y = row + (MARGIN - dy) as usize;
        let [west, east] = [0, 1].map(|side| u32::from(leaves[y / LEAF_SIDE * 2 + side][y % LEAF_SIDE]));
        ((west | east << LEAF_SIDE) >> (MARGIN - dx)) as u16
    })
}
