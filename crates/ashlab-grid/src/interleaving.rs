//! Converts lines of cells between reading order and the parts that [`RowLayout::ways`] describes.
//!
//! In reading order, a cell's neighbour is a shift away. In parts, it is the same bit of the next part.
//!
//! Take `ways` words in a row. The low six binary digits of a cell's x pick its bit, and the others pick its word.
//! Dealing the cells rotates those digits. That takes six exchanges, each of a digit of the bit with one of the word.

use crate::RowLayout;

/// For each digit of a bit's number, the bits in which that digit is 0.
const DIGIT_IS_CLEAR: [u64; 6] =
    [u64::MAX / 3, u64::MAX / 5, u64::MAX / 17, u64::MAX / 257, u64::MAX / 65_537, u32::MAX as u64];

pub(crate) fn interleave(layout: &RowLayout, lines: &mut [u64]) {
    for_each_line(layout, lines, |cells, copy| {
        copy.copy_from_slice(cells);
        for (part, words) in cells.rchunks_exact_mut(copy.len() / layout.ways).enumerate() {
            let place = place_in_group(part, layout.ways);
            words.iter_mut().zip(copy.chunks_exact(layout.ways)).for_each(|(word, group)| *word = group[place]);
        }
        (0..6).rev().for_each(|digit| exchange(cells, layout.ways, digit));
    });
}

pub(crate) fn deinterleave(layout: &RowLayout, lines: &mut [u64]) {
    for_each_line(layout, lines, |cells, copy| {
        (0..6).for_each(|digit| exchange(cells, layout.ways, digit));
        copy.copy_from_slice(cells);
        for (part, words) in copy.rchunks_exact(copy.len() / layout.ways).enumerate() {
            let place = place_in_group(part, layout.ways);
            words.iter().zip(cells.chunks_exact_mut(layout.ways)).for_each(|(word, group)| group[place] = *word);
        }
    });
}

/// Which of `ways` words in a row a part holds before the exchanges. They rotate the digits of its number by six.
fn place_in_group(part: usize, ways: usize) -> usize {
    let twice = part * ways + part;
    twice >> (6 % ways.ilog2()) & (ways - 1)
}

/// Calls `convert` with the cells of each line, and with room for a copy.
fn for_each_line(layout: &RowLayout, lines: &mut [u64], convert: impl Fn(&mut [u64], &mut [u64])) {
    if layout.ways > 1 {
        let mut copy = vec![0; layout.padded_words()];
        lines.chunks_exact_mut(layout.stride).for_each(|line| convert(&mut line[1..=copy.len()], &mut copy));
    }
}

/// Exchanges `digit` of the bit's number with the digit of the part's number that is due.
fn exchange(cells: &mut [u64], ways: usize, digit: u32) {
    let (apart, shift) = ((cells.len() / ways) << (digit % ways.ilog2()), 1 << digit);
    for both in cells.chunks_exact_mut(2 * apart) {
        let (set, clear) = both.split_at_mut(apart);
        for (set, clear) in set.iter_mut().zip(clear) {
            let differ = (*clear >> shift ^ *set) & DIGIT_IS_CLEAR[digit as usize];
            *set ^= differ;
            *clear ^= differ << shift;
        }
    }
}
