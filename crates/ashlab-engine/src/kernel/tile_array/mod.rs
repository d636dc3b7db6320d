//! Four generations at a time of a fixed array of tiles, for soups in two-state rules.
//!
//! The tiles and windows are those of [`tile`](super::tile). But a neighbour is at a fixed offset, and what is awake
//! is a set of bits. So one loop with no unpredictable branch picks a window, advances it and wakes what it reaches,
//! and its scalar work overlaps with its vector work.
//!
//! Two copies of the array alternate as source and target. What is asleep is the same in both.

mod awake_set;
mod clusters;
mod tile_set;

use std::ops::RangeInclusive;

use fearless_simd::{Simd, SimdBase, SimdMask, SimdSplit, u32x8, u32x16};

use self::awake_set::{AwakeSet, STRIPS_PER_TILE};
pub(crate) use self::clusters::ClusterVisitor;
pub(crate) use self::tile_set::{Place, TileSet, set_bits};
use super::circuits::Logic;
use super::tile::{EDGE_COLUMNS, HALO, OWN_COLUMNS, Rows, SIDE};
use super::tile_window::{from_rows, step, to_rows};

/// Tiles along each side of the array.
pub(crate) const TILES: usize = 64;

/// Steps in a round. In that time, nothing crosses more than one tile.
pub(crate) const ROUND_STEPS: usize = SIDE / HALO;

/// Where live cells may be at the start of a round. They then reach one tile further, wake the next, and that reads one
/// more.
const ROOM: RangeInclusive<usize> = 3..=TILES - 4;

/// Tiles from one column to the next, and in a copy. The extra ones keep columns out of each other's cache sets.
const PITCH: usize = TILES + 3;
const COPY: usize = PITCH * TILES + 7;

/// No larger ship is common.
const MAX_SHIP_CELLS: u16 = 24;

/// For a bit for each strip of a window that changed: the strips that must wake. The outer two are halo.
static WOKEN: [u8; 256] = {
    let (mut table, mut strips) = ([0; 256], 0);
    while strips < 256 {
        let own = strips as u8 & 0x7E;
        table[strips] = own << 1 | own | own >> 1;
        strips += 1;
    }
    table
};

pub(crate) struct TileArray {
    /// Both copies, column by column, so that the rows of a column are contiguous. A round ends in the first.
    cells: Vec<Rows>,
    /// What to advance in each copy.
    awake: Box<[AwakeSet; 2]>,
    /// The tiles that either copy has had cells in.
    used: TileSet,
    /// The tiles whose counts are out of date.
    changed: TileSet,
    counts: Vec<u16>,
    pub(crate) population: u64,
    pub(crate) occupied: TileSet,
    /// The tiles in which the last step changed a few cells and kept their number, as it does to a ship.
    pub(crate) ship_candidates: TileSet,
    /// Whether all live cells have stayed far enough from the edges for another round.
    pub(crate) has_room: bool,
}

#[inline(always)]
fn index_of([x, y]: Place) -> usize {
    x * PITCH + y
}

#[inline(always)]
fn count(rows: &Rows) -> u16 {
    bytemuck::cast_ref::<_, [u64; SIDE / 2]>(rows).iter().map(|pair| pair.count_ones()).sum::<u32>() as u16
}

impl TileArray {
    pub(crate) fn new() -> Self {
        Self {
            cells: bytemuck::zeroed_vec(2 * COPY),
            awake: Box::new([AwakeSet::EMPTY; 2]),
            used: TileSet::EMPTY,
            changed: TileSet::EMPTY,
            counts: vec![0; COPY],
            population: 0,
            occupied: TileSet::EMPTY,
            ship_candidates: TileSet::EMPTY,
            has_room: true,
        }
    }

    pub(crate) fn clear(&mut self) {
        while let Some(place) = self.used.pop() {
            self.clear_tile(place);
        }
        self.awake[0].drain(|_, _| ());
        while self.ship_candidates.pop().is_some() {}
        self.has_room = true;
    }

    pub(crate) fn is_asleep(&self) -> bool {
        self.awake[0].is_empty()
    }

    pub(crate) fn tile(&self, place: Place) -> &Rows {
        &self.cells[index_of(place)]
    }

    /// The tile as it was one step ago.
    pub(crate) fn earlier_tile(&self, place: Place) -> &Rows {
        &self.cells[COPY + index_of(place)]
    }

    /// Empties a tile whose cells affect no others.
    pub(crate) fn clear_tile(&mut self, place: Place) {
        (self.cells[index_of(place)], self.cells[COPY + index_of(place)]) = Default::default();
        self.population -= u64::from(std::mem::take(&mut self.counts[index_of(place)]));
        self.occupied.set(place, false);
    }

    /// Makes dead cells live. They must lie in the array.
    pub(crate) fn add_cells(&mut self, cells: impl Iterator<Item = [usize; 2]>) {
        let mut latest = None;
        for [x, y] in cells {
            let place = [x / SIDE, y / SIDE];
            self.cells[index_of(place)].0[y % SIDE] |= 1 << (HALO + x % SIDE);
            self.counts[index_of(place)] += 1;
            self.population += 1;
            if latest.replace(place) != Some(place) {
                self.occupied.set(place, true);
                self.used.set(place, true);
                self.has_room &= place.iter().all(|along| ROOM.contains(along));
                if self.has_room {
                    self.awake[0].add(place[0], place[1] * STRIPS_PER_TILE, [0xFF; 3]);
                }
            }
        }
    }

    /// Takes a round, for which it must have room. Returns the number of windows that it advanced.
    #[inline(always)]
    pub(super) fn advance<S: Simd, const N: usize>(&mut self, simd: S, logic: impl Logic<u32x16<S>, 1, N>) -> u64 {
        let ([first, second], []) = bytemuck::cast_slice_mut(&mut self.cells).as_chunks_mut::<{ COPY * SIDE }>() else {
            unreachable!("there are two copies")
        };
        let ((mut source, mut target), [mut awake, mut woken]) = ((first, second), self.awake.each_mut());
        let mut visits = 0;
        for _ in 0..ROUND_STEPS {
            awake.drain(
                #[inline(always)]
                |x, strip| {
                    let first = x * PITCH * SIDE + strip * HALO;
                    let around = &source[first - PITCH * SIDE - HALO..][..2 * PITCH * SIDE + 32];
                    let reached = visit(simd, logic, around, &mut target[first..][..SIDE]);
                    woken.add(x, strip, reached);
                    let upper_tile = usize::from(strip as u16 / STRIPS_PER_TILE as u16) % TILES;
                    let both_tiles = 0b11 * u64::from(reached[1] != 0);
                    self.changed.add(x, both_tiles << upper_tile);
                    visits += 1;
                },
            );
            (source, target, awake, woken) = (target, source, woken, awake);
        }
        while let Some(place) = self.changed.pop() {
            let (index, [x, y]) = (index_of(place), place);
            let (now, earlier) = (&self.cells[index], &self.cells[COPY + index]);
            let cells = count(now);
            let has_changed = now.0.iter().zip(earlier.0).fold(0, |any, (now, earlier)| any | (now ^ earlier)) != 0;
            self.population += u64::from(cells);
            self.population -= u64::from(std::mem::replace(&mut self.counts[index], cells));
            self.occupied.set(place, cells > 0);
            self.used.add(x, 1 << y);
            self.has_room &= (ROOM.contains(&x) & ROOM.contains(&y)) | (cells == 0);
            let is_candidate = has_changed & (1..=MAX_SHIP_CELLS).contains(&cells) & (count(earlier) == cells);
            self.ship_candidates.add(x, u64::from(is_candidate) << y);
        }
        visits
    }
}

/// Advances the window whose western third starts `around`. For the columns of tiles to the west, here and to the east,
/// returns a bit for each strip of the window that a change may reach in the next step.
#[inline(always)]
fn visit<S: Simd, const N: usize>(
    simd: S,
    logic: impl Logic<u32x16<S>, 1, N>,
    around: &[u32],
    result: &mut [u32],
) -> [u64; 3] {
    macro_rules! joined {
        ($first:expr) => {{
            let west = u32x16::from_slice(simd, &around[$first..][..16]);
            let centre = u32x16::from_slice(simd, &around[PITCH * SIDE + $first..][..16]);
            let east = u32x16::from_slice(simd, &around[2 * PITCH * SIDE + $first..][..16]);
            (west >> SIDE as u32) | centre | (east << SIDE as u32)
        }};
    }
    let before = from_rows([joined!(0), joined!(16)]);
    // A loop would not be unrolled without ternary logic, and would move its registers about.
    const { assert!(HALO == 4) };
    let [[even], [odd]] = step(logic, step(logic, step(logic, step(logic, [[before[0]], [before[1]]]))));
    let [upper, lower] = to_rows([even & OWN_COLUMNS, odd & OWN_COLUMNS]);
    upper.slide::<HALO>(lower).store_slice(&mut result[..16]);
    lower.slide::<HALO>(lower).split().0.store_slice(&mut result[16..]);
    let (some, others) = ((before[0] ^ even) | (before[1] ^ odd)).split();
    let changes: u32x8<S> = some | others;
    let mut reached = [0; 3];
    for (reached, columns) in reached.iter_mut().zip(EDGE_COLUMNS) {
        *reached = WOKEN[usize::from((changes & columns).simd_ne(0).to_bitmask() as u8)].into();
    }
    reached
}
