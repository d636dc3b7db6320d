//! The tiles that exist, each linked to its neighbours so that stepping never searches for one.

use ashlab_base::{Budget, Result};
use ashlab_grid::{Cells, CellsBuilder, MAX_PLANES, live_cells};
use rustc_hash::FxHashMap;

use crate::kernel::tile::{HALO, Neighbours, OWN_COLUMNS, Rows, SELF, SIDE};

/// The index of an empty tile that stands in for every absent one.
pub(super) const ABSENT: u32 = 0;

#[derive(Default)]
pub(super) struct Store {
    pub planes: usize,
    pub cells: Vec<Rows>,
    pub(super) neighbours: Vec<Neighbours>,
    pub(super) places: Vec<[i64; 2]>,
    index: FxHashMap<[i64; 2], u32>,
    vacant: Vec<u32>,
}

/// The memory for `tiles` tiles at worst: all of them awake, and the map just grown.
pub(super) fn bytes_for(tiles: u128, planes: usize) -> u128 {
    tiles * (2 * planes * size_of::<Rows>() + 192) as u128
}

impl Store {
    pub(super) fn new(planes: usize, cells: &Cells, budget: Budget) -> Result<Self> {
        budget.check_pattern(bytes_for(fewest_tiles(cells).into(), planes))?;
        let mut store = Self { planes, cells: vec![Rows::default(); planes], ..Self::default() };
        store.neighbours.push([ABSENT; 9]);
        store.places.push([0; 2]);
        let mut room = Ok(());
        cells.for_each_word(|x, y, word| {
            if room.is_ok() {
                store.put(x, y, word, |_| ());
                room = store.check_room(0, budget);
            }
        });
        room.map(|()| store)
    }

    /// Replaces all cells. Each is given as x, y and its state.
    pub(super) fn refill(&mut self, cells: impl Iterator<Item = (i64, i64, u8)>, budget: Budget) -> Result<()> {
        self.cells.truncate(self.planes);
        self.neighbours.truncate(1);
        self.places.truncate(1);
        self.vacant.clear();
        self.index.clear();
        // Clearing takes as long as the map has ever been large.
        self.index.shrink_to(256);
        let mut latest = None;
        for (x, y, state) in cells {
            let place = [x, y].map(|along| along.div_euclid(SIDE as i64));
            let tile = match latest {
                Some((known, tile)) if known == place => tile,
                _ => self
                    .check_room(1, budget)
                    .map(|()| self.index.get(&place).copied().unwrap_or_else(|| self.create(place)))?,
            };
            latest = Some((place, tile));
            let [column, row] = [x - place[0] * SIDE as i64, y - place[1] * SIDE as i64].map(|along| along as usize);
            for (plane, rows) in self.cells[tile as usize * self.planes..][..self.planes].iter_mut().enumerate() {
                rows.0[row] |= u32::from(state >> plane & 1) << (HALO + column);
            }
        }
        Ok(())
    }

    /// Adds a word of cells, and calls `touched` with each tile that gains some.
    pub(super) fn put(&mut self, x: i64, y: i64, word: &[u64], mut touched: impl FnMut(u32)) {
        let side = SIDE as i64;
        for column in x.div_euclid(side)..=(x + 63).div_euclid(side) {
            // With a tile's width of room below, the same shift serves a word that starts inside the tile.
            let piece =
                |bits: u64| (u128::from(bits) << (SIDE + HALO) >> (column * side - x + side)) as u32 & OWN_COLUMNS;
            if word.iter().any(|&bits| piece(bits) != 0) {
                let place = [column, y.div_euclid(side)];
                let tile = self.index.get(&place).copied().unwrap_or_else(|| self.create(place));
                for (rows, &bits) in self.cells[tile as usize * self.planes..].iter_mut().zip(word) {
                    rows.0[y.rem_euclid(side) as usize] |= piece(bits);
                }
                touched(tile);
            }
        }
    }

    /// Checks that `more` tiles can be added.
    pub(super) fn check_room(&self, more: usize, budget: Budget) -> Result<()> {
        // Nine links for each tile must have an index of 32 bits.
        const MAX_TILES: usize = (u32::MAX / 9) as usize;
        let tiles = self.places.len().max(self.len() + more);
        let bytes = if tiles < MAX_TILES { bytes_for(tiles as u128, self.planes) } else { u64::MAX.into() };
        if budget.allows(bytes) { Ok(()) } else { Err(budget.exceeded()) }
    }

    pub(super) fn len(&self) -> usize {
        self.index.len()
    }

    /// The indices of the tiles that exist.
    pub(super) fn tiles(&self) -> impl Iterator<Item = u32> {
        self.neighbours.iter().map(|around| around[SELF]).filter(|&tile| tile != ABSENT)
    }

    pub(super) fn planes_of(&self, tile: u32) -> &[Rows] {
        &self.cells[tile as usize * self.planes..][..self.planes]
    }

    #[inline]
    pub(super) fn is_empty(&self, tile: u32) -> bool {
        self.planes_of(tile).iter().all(|rows| rows.0.iter().fold(0, |any, row| any | row) == 0)
    }

    pub(super) fn clear(&mut self, tile: u32) {
        self.cells[tile as usize * self.planes..][..self.planes].fill(Rows::default());
    }

    /// Gives each of `tiles` its planes from `results`.
    pub(super) fn replace(&mut self, tiles: &[u32], results: &[Rows]) {
        let (planes, cells) = (self.planes, &mut self.cells[..]);
        for (&tile, result) in tiles.iter().zip(results.chunks_exact(planes)) {
            // One plane is copied in line, where a slice would cost a call.
            match result {
                [only] => cells[tile as usize] = *only,
                _ => cells[tile as usize * planes..][..planes].copy_from_slice(result),
            }
        }
    }

    /// Adds an empty tile beside `tile`.
    #[cold]
    pub(super) fn create_beside(&mut self, tile: usize, direction: usize) {
        self.create(beside(self.places[tile], direction));
    }

    fn create(&mut self, place: [i64; 2]) -> u32 {
        let tile = self.vacant.pop().unwrap_or_else(|| {
            self.cells.extend(std::iter::repeat_n(Rows::default(), self.planes));
            self.neighbours.push([ABSENT; 9]);
            self.places.push(place);
            self.places.len() as u32 - 1
        });
        self.places[tile as usize] = place;
        self.index.insert(place, tile);
        for direction in 0..9 {
            if let Some(&other) = self.index.get(&beside(place, direction)) {
                self.neighbours[tile as usize][direction] = other;
                self.neighbours[other as usize][8 - direction] = tile;
            }
        }
        tile
    }

    /// Removes a tile, which must be empty.
    pub(super) fn remove(&mut self, tile: u32) {
        let around = std::mem::replace(&mut self.neighbours[tile as usize], [ABSENT; 9]);
        for (direction, other) in around.into_iter().enumerate() {
            self.neighbours[other as usize][8 - direction] = ABSENT;
        }
        self.index.remove(&self.places[tile as usize]);
        self.vacant.push(tile);
    }

    pub(super) fn to_cells(&self) -> Cells {
        let place = |tile: &u32| self.places[*tile as usize];
        let mut tiles: Vec<_> = self.tiles().filter(|&tile| !self.is_empty(tile)).collect();
        tiles.sort_unstable_by_key(|tile| (place(tile)[1], place(tile)[0]));
        let mut builder = CellsBuilder::new(self.planes);
        for level in tiles.chunk_by(|a, b| place(a)[1] == place(b)[1]) {
            for y in 0..SIDE {
                for tile in level {
                    let mut word = [0; MAX_PLANES];
                    for (bits, rows) in word.iter_mut().zip(self.planes_of(*tile)) {
                        *bits = u64::from(rows.0[y] >> HALO);
                    }
                    let [left, top] = place(tile).map(|along| along * SIDE as i64);
                    builder.put(left, top + y as i64, &word[..self.planes]);
                }
            }
        }
        builder.finish()
    }
}

/// A bound from below that needs no memory: each row of tiles must hold its fullest row of cells.
fn fewest_tiles(cells: &Cells) -> u64 {
    let (mut earlier, mut fullest, mut in_row, mut row) = (0, 0, 0, 0i64);
    cells.for_each_word(|_, y, word| {
        if y.div_euclid(SIDE as i64) != row.div_euclid(SIDE as i64) {
            earlier += std::mem::take(&mut fullest);
        }
        let live = live_cells(word).count_ones();
        in_row = u64::from(live) + if std::mem::replace(&mut row, y) == y { in_row } else { 0 };
        fullest = fullest.max(in_row.div_ceil(SIDE as u64));
    });
    earlier + fullest
}

fn beside([x, y]: [i64; 2], direction: usize) -> [i64; 2] {
    [x + (direction % 3) as i64 - 1, y + (direction / 3) as i64 - 1]
}
