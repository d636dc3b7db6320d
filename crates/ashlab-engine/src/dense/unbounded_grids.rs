//! Boards for a grid that is unbounded one way or both.
//!
//! A run is cut into rounds. In one round nothing travels further than a margin, so cells that are two margins apart
//! cannot meet. The cells are cut into islands along such gaps, and each island runs alone, on a board just large
//! enough.

use ashlab_base::{Control, Result};
use ashlab_grid::{Board, CellStates, Cells, CellsBuilder, Grid, Rect, RowLayout, live_cells};
use num_bigint::BigUint;
use xxhash_rust::xxh3::Xxh3Default;

use super::{WORDS_PER_CALL, advance_board, empty_board};
use crate::cycle_skipping::CycleSkipper;
use crate::{Advance, Context, Engine};

/// A margin is at least this many cells, or the largest island's size divided by the second number.
const MIN_MARGIN: i64 = 32;
const SIZE_PER_MARGIN: i64 = 12;

pub(crate) struct Islands {
    grid: Grid,
    words: Words,
    /// The board on which the largest island of the last round ran.
    largest: Rect,
    skipper: CycleSkipper,
}

/// The words that have a live cell, in any order.
struct Words {
    planes: usize,
    places: Vec<Place>,
    bits: Vec<u64>,
}

/// A word that starts with a live cell.
#[derive(Clone, Copy)]
struct Place {
    y: i64,
    x: i64,
    /// The cells up to its last live one.
    length: u32,
    number: u32,
}

impl Place {
    fn rect(&self) -> Rect {
        Rect { left: self.x, top: self.y, right: self.x + i64::from(self.length), bottom: self.y + 1 }
    }

    /// Where it starts and ends along an axis.
    fn extent(&self, axis: usize) -> [i64; 2] {
        if axis == 0 { [self.x, self.x + i64::from(self.length)] } else { [self.y, self.y + 1] }
    }
}

impl Words {
    fn new(planes: usize) -> Self {
        Self { planes, places: Vec::new(), bits: Vec::new() }
    }

    fn push(&mut self, x: i64, y: i64, word: &[u64]) {
        let live = live_cells(word);
        if live != 0 {
            let (skipped, number) = (live.trailing_zeros(), self.places.len() as u32);
            self.places.push(Place { y, x: x + i64::from(skipped), length: live.ilog2() + 1 - skipped, number });
            self.bits.extend(word.iter().map(|bits| bits >> skipped));
        }
    }

    fn word(&self, place: &Place) -> &[u64] {
        &self.bits[place.number as usize * self.planes..][..self.planes]
    }

    fn bytes(&self) -> u128 {
        (size_of_val(&self.places[..]) + size_of_val(&self.bits[..])) as u128
    }

    fn cells(&self) -> Cells {
        let (mut places, mut cells) = (self.places.clone(), CellsBuilder::new(self.planes));
        places.sort_unstable_by_key(|place| (place.y, place.x));
        places.iter().for_each(|place| cells.put(place.x, place.y, self.word(place)));
        cells.finish()
    }
}

/// Cuts `places` wherever a gap of `gap` cells runs right across them along an open axis, and so on within each part.
fn islands_of(places: &mut [Place], open_axes: [bool; 2], gap: i64) -> Vec<&[Place]> {
    // With each part: the axis to try, and whether the other has just failed to cut it.
    let (mut islands, mut parts) = (Vec::new(), vec![(places, 1, false)]);
    while let Some((part, axis, is_last_try)) = parts.pop() {
        let mut lengths = vec![part.len()];
        if open_axes[axis] {
            part.sort_unstable_by_key(|place| place.extent(axis)[0]);
            let (mut reached, mut start) = (part[0].extent(axis)[1], 0);
            lengths.clear();
            for (index, [first, end]) in part.iter().map(|place| place.extent(axis)).enumerate() {
                if first - reached >= gap {
                    lengths.push(index - std::mem::replace(&mut start, index));
                }
                reached = reached.max(end);
            }
            lengths.push(part.len() - start);
        }
        if is_last_try && lengths.len() == 1 {
            islands.push(&*part);
            continue;
        }
        let mut rest = part;
        parts.extend(lengths.into_iter().filter_map(|length| Some((rest.split_off_mut(..length)?, 1 - axis, true))));
    }
    islands
}

impl Islands {
    pub(crate) fn new(context: &Context, grid: Grid, cells: &Cells) -> Result<Self> {
        let mut words = Words::new(context.kernel.planes());
        cells.for_each_word(|x, y, word| words.push(x, y, word));
        context.budget.check_pattern(2 * words.bytes())?;
        Ok(Self { grid, words, largest: Rect::centred(0, 0), skipper: CycleSkipper::default() })
    }

    /// The generations in the next round: enough to repay making boards, and few enough to take only a moment.
    fn round_length(&self, context: &Context) -> usize {
        let open_sides = [self.largest.width(), self.largest.height()].into_iter().zip(self.grid.sides);
        let size = open_sides.filter(|(_, side)| side.is_none()).map(|(length, _)| length).min().unwrap_or(0);
        let words = (self.largest.width() as usize / 64 * self.largest.height() as usize).max(self.words.places.len());
        let affordable = 4 * WORDS_PER_CALL / (words * self.words.planes * context.kernel.effort());
        (MIN_MARGIN.max(size / SIZE_PER_MARGIN) as usize / context.kernel.reach).min(affordable).max(1)
    }

    fn digest(&self) -> u128 {
        let mut hasher = Xxh3Default::new();
        self.words.cells().for_each_run(|x, y, length, state| {
            hasher.update(bytemuck::bytes_of(&[x, y, length as i64, state.into()]));
        });
        hasher.digest128()
    }
}

impl Engine for Islands {
    fn advance(&mut self, context: &Context, generation: &BigUint, limit: &BigUint, _: &Control) -> Result<Advance> {
        let while_empty = || self.words.places.is_empty().then(|| limit.clone());
        if let Some(skipped) = self.skipper.skippable(limit).or_else(while_empty) {
            return Ok(Advance::certain(skipped));
        }
        let (kernel, round_length) = (&context.kernel, self.round_length(context));
        let total = usize::try_from(limit).map_or(round_length, |limit| limit.min(round_length));
        let (margin, mut places) = ((total * kernel.reach) as i64, self.words.places.clone());
        let (mut next, mut largest, mut drew) = (Words::new(kernel.planes()), Rect::centred(0, 0), false);
        for island in islands_of(&mut places, self.grid.sides.map(|side| side.is_none()), 2 * margin) {
            let live = island.iter().map(Place::rect).fold(island[0].rect(), Rect::union);
            // Along an open axis of a torus the board's ends are joined too, but nothing reaches them in time.
            let rect = self.grid.spanning(live.with_margin(margin));
            let layout = RowLayout::new(rect.width() as usize, self.grid.surface, kernel.planes(), kernel.reach);
            let bytes = 2 * (Board::bytes(&layout, rect.height() as u64) + self.words.bytes()) + next.bytes();
            context.budget.check_pattern(bytes)?;

            let mut board = empty_board(kernel, self.grid.surface, rect)?;
            island.iter().for_each(|place| board.put(place.x, place.y, self.words.word(place)));
            board.fill_sides();
            drew |=
                advance_board(context, &mut board, &mut Board::empty(layout, rect)?, kernel.clock(generation), total);
            board.for_each_word(|x, y, word| next.push(x, y, word));
            largest = std::cmp::max_by_key(largest, rect, |rect| rect.width() * rect.height());
        }
        (self.words, self.largest) = (next, largest);
        let seeks_cycle = self.skipper.is_worth_seeking(limit) && !drew;
        let digest = seeks_cycle.then(|| Self::digest(self) ^ u128::from(kernel.phase(&(generation + total))));
        self.skipper.note(digest, total as u64);
        Ok(Advance { drew, ..Advance::certain(total.into()) })
    }

    fn counts(&self, context: &Context) -> Vec<BigUint> {
        let mut counts = vec![0; context.kernel.states() - 1];
        // With one plane, all words together are one long line.
        let length = if self.words.planes == 1 { self.words.bits.len().max(1) } else { self.words.planes };
        self.words.bits.chunks_exact(length).for_each(|lines| context.kernel.count(lines, &mut counts));
        counts.into_iter().map(BigUint::from).collect()
    }

    fn states(&self) -> CellStates {
        CellStates::Rows(self.words.cells())
    }
}
