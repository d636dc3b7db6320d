//! Fast paths for turning rows of cells into a byte for each sample. An animation of millions of cells needs them.
//!
//! They are in this crate because a browser's build optimises it for speed, and the crate of pictures for size.

use crate::{Cells, MAX_PLANES, for_each_state};

/// The byte for a sample, given its majority state, its live cells, and those of the densest sample.
type Shade<'a> = &'a dyn Fn(u8, u16, u16) -> u8;

/// More than the cells of the largest sample.
const COUNTS: usize = 2048;

/// The low half of each field of 2, 4, 8... bits.
const LOW_HALVES: [u64; 6] = [
    0x5555_5555_5555_5555,
    0x3333_3333_3333_3333,
    0x0F0F_0F0F_0F0F_0F0F,
    0x00FF_00FF_00FF_00FF,
    0x0000_FFFF_0000_FFFF,
    0x0000_0000_FFFF_FFFF,
];

impl Cells {
    /// The samples of `2^zoom_out` cells a side from `corner` on, in reading order. An empty one is 0. `None` if they are
    /// too large, or have too many states, for a fast path.
    pub fn sample(
        &self,
        states: usize,
        corner: [i64; 2],
        size: [usize; 2],
        zoom_out: u32,
        shade: Shade<'_>,
    ) -> Option<Vec<u8>> {
        let count = match zoom_out {
            0 => return Some(one_to_one(self, corner, size, states, shade)),
            _ if states > 3 => return None,
            zoom => *[counts::<1>, counts::<2>, counts::<3>, counts::<4>, counts::<5>].get(zoom as usize - 1)?,
        };
        Some(shaded(&count(self, states - 1, corner, size), states - 1, shade))
    }
}

/// A byte of 0 or 1 for each of eight bits.
fn spread(bits: u8) -> u64 {
    let own = (u64::from(bits) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
    (own + 0x7F7F_7F7F_7F7F_7F7F) >> 7 & 0x0101_0101_0101_0101
}

fn one_to_one(
    cells: &Cells,
    [left, top]: [i64; 2],
    [columns, rows]: [usize; 2],
    states: usize,
    shade: Shade<'_>,
) -> Vec<u8> {
    let shades: [u8; 256] =
        std::array::from_fn(|state| if (1..states).contains(&state) { shade(state as u8, 1, 1) } else { 0 });
    // A word that is partly in view has room on either side of the row.
    let (mut samples, mut row) = (vec![0; columns * rows], vec![0; columns + 128]);
    for (x, y, planes) in cells.stretches(usize::MAX >> 1).filter(|(_, y, _)| (top..top + rows as i64).contains(y)) {
        let own = &mut samples[(y - top) as usize * columns..][..columns];
        let first = ((left - x) >> 6).max(0);
        let end = ((left + columns as i64 - x + 63) >> 6).min(planes[0].len() as i64);
        for index in first..end {
            let (word, place) = (&mut [0; MAX_PLANES][..planes.len()], (x + 64 * index - left + 64) as usize);
            word.iter_mut().zip(&planes).for_each(|(bits, plane)| *bits = plane[index as usize]);
            row[place..place + 64].fill(0);
            for_each_state(word, |state, cells| {
                let colour = u64::from(shades[usize::from(state)]);
                for (eight, bits) in row[place..place + 64].as_chunks_mut().0.iter_mut().zip(cells.to_le_bytes()) {
                    *eight = (u64::from_le_bytes(*eight) | (spread(bits) * colour)).to_le_bytes();
                }
            });
        }
        if first < end {
            let [from, to] = [first, end].map(|index| (x + 64 * index - left).clamp(0, columns as i64) as usize);
            own[from..to].copy_from_slice(&row[from + 64..to + 64]);
        }
    }
    samples
}

/// Counts the cells of each plane in each sample, in parallel within a word, one row of samples at a time.
fn counts<const ZOOM: usize>(
    cells: &Cells,
    planes: usize,
    [left, top]: [i64; 2],
    [columns, rows]: [usize; 2],
) -> Vec<u16> {
    let (words, mut counts) = ((columns << ZOOM).div_ceil(64), vec![0u16; planes * rows * columns]);
    // For each word, the counts of its even samples and of its odd ones, in fields twice as wide as a sample.
    let mut sums = vec![[0u64; 2]; planes * words];
    let halves = |bits: u64, level: usize| [bits & LOW_HALVES[level], bits >> (1 << level) & LOW_HALVES[level]];
    let mut stretches =
        cells.stretches(usize::MAX >> 1).filter(|(_, y, _)| (0..rows as i64).contains(&((y - top) >> ZOOM))).peekable();
    while let Some((x, y, own)) = stretches.next() {
        let (start, shift, row) = ((x - left) >> 6, ((x - left) & 63) as u32, (y - top) >> ZOOM);
        let [first, end] = [start, start + own[0].len() as i64 + 1].map(|index| index.clamp(0, words as i64));
        for (bits, sums) in own.iter().zip(sums.chunks_mut(words)) {
            let at = |index: i64| bits.get((index - start) as usize).copied().unwrap_or(0);
            for (index, sum) in (first..end).zip(&mut sums[first as usize..]) {
                let bits = at(index) << shift | at(index - 1).unbounded_shr(64 - shift);
                let [even, odd] = halves((0..ZOOM).fold(bits, |bits, level| halves(bits, level).iter().sum()), ZOOM);
                *sum = [sum[0] + even, sum[1] + odd];
            }
        }
        if stretches.peek().is_some_and(|(_, y, _)| (y - top) >> ZOOM == row) {
            continue;
        }
        for (plane, sums) in sums.chunks_mut(words).enumerate() {
            let counts = &mut counts[(plane * rows + row as usize) * columns..][..columns];
            for (counts, sum) in counts.chunks_mut(64 >> ZOOM).zip(sums).filter(|(_, sum)| **sum != [0; 2]) {
                let (sum, mut all) = (std::mem::take(sum), [0; 32]);
                for (sample, count) in all.iter_mut().enumerate().take(64 >> ZOOM) {
                    *count = (sum[sample & 1] >> ((sample & !1) << ZOOM) & !0 >> (64 - (2 << ZOOM))) as u16;
                }
                counts.copy_from_slice(&all[..counts.len()]);
            }
        }
    }
    counts
}

/// With up to two live states, each plane is a state.
fn shaded(counts: &[u16], planes: usize, shade: Shade<'_>) -> Vec<u8> {
    let (first, second) = counts.split_at(counts.len() / planes);
    let both = || first.iter().zip(second);
    let densest = if planes == 1 { first.iter().copied().max() } else { both().map(|(a, b)| a + b).max() }.unwrap_or(0);
    // A table that is large enough for any masked count needs no bounds check.
    let shades = |state: u8| {
        let mut shades = [0; COUNTS];
        (1..=densest).for_each(|total| shades[usize::from(total)] = shade(state, total, densest));
        shades
    };
    let shades = [shades(1), shades(planes as u8)];
    if planes == 1 {
        return first.iter().map(|&count| shades[0][usize::from(count) % COUNTS]).collect();
    }
    both().map(|(a, b)| shades[usize::from(b >= a)][usize::from(a + b) % COUNTS]).collect()
}
