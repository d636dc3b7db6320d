//! Four generations at a time of a fixed array of tiles, for soups in two-state rules.
//!
//! The tiles are those of [`tile`](super::tile), and sleep in the same way. But a neighbour is at a fixed offset, and a
//! set of tiles is a word for each column. So one loop with no unpredictable branch picks a tile, advances it and wakes
//! its neighbours, and its scalar work overlaps with its vector work.
//!
//! Two copies of the array alternate as source and target. A sleeping tile is the same in both.

mod clusters;
mod tile_set;

use std::ops::RangeInclusive;

use fearless_simd::{Simd, SimdBase, SimdMask, SimdSplit, u32x8, u32x16};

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

/// For a bit for each four rows of a window: whether the tile above sees any of them, the tile itself, and that below.
static WOKEN: [u8; 256] = {
    let (mut table, mut rows) = ([0; 256], 0);
    while rows < 256 {
        table[rows] = (rows >> 1 & 1 | ((rows & 0x7E != 0) as usize) << 1 | (rows >> 6 & 1) << 2) as u8;
        rows += 1;
    }
    table
};

pub(crate) struct TileArray {
    /// Both copies, column by column, so that the rows of a column are contiguous. A round ends in the first.
    cells: Vec<Rows>,
    /// The tiles to visit in each copy.
    awake: [TileSet; 2],
    /// The tiles whose counts are out of date.
    visited: TileSet,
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
            awake: [TileSet::EMPTY; 2],
            visited: TileSet::EMPTY,
            counts: vec![0; COPY],
            population: 0,
            occupied: TileSet::EMPTY,
            ship_candidates: TileSet::EMPTY,
            has_room: true,
        }
    }

    pub(crate) fn clear(&mut self) {
        while let Some(place) = self.occupied.pop().or_else(|| self.awake[0].pop()) {
            self.clear_tile(place);
            self.cells[COPY + index_of(place)] = Rows::default();
        }
        while self.ship_candidates.pop().is_some() {}
        self.has_room = true;
    }

    pub(crate) fn is_asleep(&self) -> bool {
        self.awake[0].columns == 0
    }

    pub(crate) fn tile(&self, place: Place) -> &Rows {
        &self.cells[index_of(place)]
    }

    /// The tile as it was one step ago.
    pub(crate) fn earlier_tile(&self, place: Place) -> &Rows {
        &self.cells[COPY + index_of(place)]
    }

    /// Empties a tile that is awake, and whose cells affect no others.
    pub(crate) fn clear_tile(&mut self, place: Place) {
        self.cells[index_of(place)] = Rows::default();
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
                self.has_room &= place.iter().all(|along| ROOM.contains(along));
                // What is woken beyond the room is never visited.
                (0..3).for_each(|x| {
                    self.awake[0].add(place[0] + TILES + x - 1, 0b111u64.rotate_left(place[1] as u32).rotate_right(1))
                });
            }
        }
    }

    /// Takes a round, for which it must have room. Returns the number of visits to tiles.
    #[inline(always)]
    pub(super) fn advance<S: Simd, const N: usize>(&mut self, simd: S, logic: impl Logic<u32x16<S>, 1, N>) -> u64 {
        let ([first, second], []) = bytemuck::cast_slice_mut(&mut self.cells).as_chunks_mut::<{ COPY * SIDE }>() else {
            unreachable!("there are two copies")
        };
        let ((mut source, mut target), [mut awake, mut woken]) = ((first, second), self.awake.each_mut());
        let mut visits = 0;
        for _ in 0..ROUND_STEPS {
            let (mut columns, mut woken_columns) = (std::mem::take(&mut awake.columns), 0);
            self.visited.columns |= columns;
            while columns != 0 {
                let x = columns.trailing_zeros() as usize;
                let rows = awake.rows[x];
                let (above, rest) = ((rows >> 1).trailing_zeros() % 64, rows & rows.wrapping_sub(1));
                (awake.rows[x], self.visited.rows[x]) = (rest, self.visited.rows[x] | rows);
                columns ^= u64::from(rest == 0) << x;
                let (west, visited) = (x.wrapping_sub(1) % TILES, index_of([x, above as usize + 1]) * SIDE);
                let around = &source[visited - PITCH * SIDE - HALO..][..2 * PITCH * SIDE + 32];
                let [to_west, here, to_east] = visit(simd, logic, around, &mut target[visited..][..SIDE]);
                woken.rows[west] |= to_west << above;
                woken.rows[x] |= here << above;
                woken.rows[(x + 1) % TILES] |= to_east << above;
                woken_columns |= ((to_west & 2) / 2 + (here & 2) + (to_east & 2) * 2) << west;
                visits += 1;
            }
            woken.columns = woken_columns;
            (source, target, awake, woken) = (target, source, woken, awake);
        }
        while let Some(place) = self.visited.pop() {
            let (index, [x, y]) = (index_of(place), place);
            let (now, earlier) = (&self.cells[index], &self.cells[COPY + index]);
            let cells = count(now);
            self.population += u64::from(cells);
            self.population -= u64::from(std::mem::replace(&mut self.counts[index], cells));
            self.occupied.set(place, cells > 0);
            self.has_room &= ROOM.contains(&x) & ROOM.contains(&y);
            let is_candidate =
                self.awake[0].has(place) & (1..=MAX_SHIP_CELLS).contains(&cells) & (count(earlier) == cells);
            self.ship_candidates.add(x, u64::from(is_candidate) << y);
        }
        visits
    }
}

/// Advances the window whose western third starts `around`. For the columns of tiles to the west, here and to the east,
/// returns a bit for each of three tiles whose window holds a change.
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
    let mut window = [[before[0]], [before[1]]];
    for _ in 0..HALO {
        window = step(logic, window);
    }
    let [[even], [odd]] = window;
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
