//! Weighted counts over any range, at a cost that follows a neighbourhood's corners rather than its area.
//!
//! Cells are first added up down each column, so that a run of equal weights is the difference of two entries. Along
//! a row, each count is then the one before it plus what changes. A square thus takes four entries, at any range.
//!
//! Counts are integers of B bits, the fewest that hold them, and wrap around. A lane of B cells is spread over B
//! layers, with layer k holding cell k of every lane. So the next cell is the next layer, and bits become integers, and
//! integers bits, by shifts alone.

use std::collections::BTreeMap;

use bytemuck::Pod;
use fearless_simd::{Level, Select, Simd, SimdInt, dispatch};
use num_traits::AsPrimitive;

use super::program::Program;
use super::{NEXT, Sheet, VALUES, reserved};
use crate::error::{Error, Result};
use crate::number::with_commas;
use crate::rule::{BORN, Counts, Mask, STAYS, Sums};

/// The most entries that one count may need.
const MAX_TAPS: usize = 1 << 16;

/// Vectors that are counted at once.
const UNROLLED: usize = 4;

/// How cells are added up down a column.
#[derive(Clone, Copy)]
enum Descent {
    None,
    Sum,
    /// Even and odd rows apart, for a checkerboard.
    Alternate,
    /// The sum of sums, for weights that rise evenly.
    Double,
}

impl Descent {
    const ALL: [Self; 4] = [Self::None, Self::Sum, Self::Alternate, Self::Double];

    /// The weight of an entry, such that the entries give the count that `mask` asks of the cells.
    fn weight(self, mask: &Mask, dx: i64, dy: i64) -> i64 {
        let undoing = match self {
            Self::None => [1, 0, 0],
            Self::Sum => [1, -1, 0],
            Self::Alternate => [1, 0, -1],
            Self::Double => [1, -2, 1],
        };
        (0..).zip(undoing).map(|(rows, factor)| factor * mask.at(dx, dy + rows)).sum()
    }
}

/// The offsets of the entries that have each weight.
#[derive(Clone, Default)]
struct Taps(BTreeMap<i64, Vec<[i64; 2]>>);

impl Taps {
    /// It stops early if there are too many.
    fn from_fn(reach: i64, weight: impl Fn(i64, i64) -> i64) -> Self {
        let offsets = (-reach - 2..=reach).flat_map(|dy| (-reach - 1..=reach).map(move |dx| [dx, dy]));
        let mut taps = Self::default();
        let weighted = offsets.map(|[dx, dy]| (weight(dx, dy), [dx, dy])).filter(|(weight, _)| *weight != 0);
        weighted.take(MAX_TAPS + 1).for_each(|(weight, offset)| taps.0.entry(weight).or_default().push(offset));
        taps
    }

    fn len(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }
}

struct Stencil {
    descent: Descent,
    whole: Taps,
    /// From the count of the cell to the left, where that takes fewer.
    change: Option<Taps>,
}

impl Stencil {
    fn new(mask: &Mask) -> Result<Self> {
        let reach = mask.reach as i64;
        let with = |descent: Descent| {
            let whole = Taps::from_fn(reach, |dx, dy| descent.weight(mask, dx, dy));
            (whole.len() <= MAX_TAPS).then(|| {
                let change =
                    Taps::from_fn(reach, |dx, dy| descent.weight(mask, dx, dy) - descent.weight(mask, dx + 1, dy));
                Self { descent, change: Some(change).filter(|change| change.len() < whole.len()), whole }
            })
        };
        Descent::ALL.into_iter().filter_map(with).min_by_key(Self::taps_per_cell).ok_or_else(|| {
            let most = with_commas(MAX_TAPS);
            Error::limit(format!(
                "the neighbourhood is too irregular: its weight may change {most} times down its columns"
            ))
        })
    }

    fn taps_per_cell(&self) -> usize {
        (self.whole.len() + 7 * self.change.as_ref().unwrap_or(&self.whole).len()) / 8
    }
}

pub(super) struct Counter {
    pub(super) values: Program,
    value_bits: usize,
    count_bits: u32,
    stencils: Vec<Stencil>,
    /// For birth and for survival.
    counts: [Counts; 2],
}

impl Counter {
    pub(super) fn new(sums: &Sums) -> Result<Self> {
        let possible = sums.masks[0].counts(sums.highest_value);
        Ok(Self {
            values: Program::new(&sums.values, VALUES, true),
            value_bits: sums.values.outputs.len(),
            count_bits: [8, 16].into_iter().find(|bits| possible.end() - possible.start() < 1 << bits).unwrap_or(32),
            stencils: sums.masks.iter().map(Stencil::new).collect::<Result<_>>()?,
            counts: [sums.birth.clone(), sums.survival.clone()],
        })
    }

    pub(super) fn effort(&self) -> usize {
        let tests: usize = self.counts.iter().map(|counts| counts.ranges().len()).sum();
        self.stencils
            .iter()
            .map(|stencil| (stencil.taps_per_cell() + 2 * tests + 4) * self.count_bits as usize / 8)
            .sum()
    }

    /// Fills the registers `BORN` and `STAYS`.
    pub(super) fn count(&self, level: Level, sheet: &mut Sheet, starts_odd: bool) {
        self.values.run(level, sheet);
        // The registers for the next planes are free until the circuit runs.
        let targets = [[BORN.into(), STAYS.into()], [NEXT, NEXT + 1]];
        for (stencil, targets) in self.stencils.iter().zip(targets) {
            dispatch!(level, simd => self.count_at_level(simd, sheet, stencil, targets));
        }
        if self.stencils.len() == 1 {
            return;
        }
        let (shape, lanes) = (sheet.shape, bytemuck::cast_slice_mut::<_, u32>(&mut sheet.registers));
        for ([even, odd], row) in [0, 1]
            .map(|test| targets.map(|pair| pair[test]))
            .into_iter()
            .flat_map(|pair| (0..shape.rows).map(move |row| (pair, row)))
        {
            let odd_cells = if (row % 2 == 1) == starts_odd { 0xAAAA_AAAA } else { 0x5555_5555 };
            for lane in shape.start + row * shape.pitch..shape.start + (row + 1) * shape.pitch {
                let (even, odd) = (even * shape.stride + lane, odd * shape.stride + lane);
                lanes[even] ^= (lanes[even] ^ lanes[odd]) & odd_cells;
            }
        }
    }

    #[inline(always)]
    fn count_at_level<S: Simd>(&self, simd: S, sheet: &mut Sheet, stencil: &Stencil, targets: [usize; 2]) {
        match self.count_bits {
            8 => self.count_in::<S, S::u8s>(simd, sheet, stencil, targets),
            16 => self.count_in::<S, S::u16s>(simd, sheet, stencil, targets),
            _ => self.count_in::<S, S::u32s>(simd, sheet, stencil, targets),
        }
    }

    #[inline(always)]
    fn count_in<S: Simd, V: SimdInt<S, Element: Pod>>(
        &self,
        simd: S,
        sheet: &mut Sheet,
        stencil: &Stencil,
        targets: [usize; 2],
    ) where
        i64: AsPrimitive<V::Element>,
    {
        let (shape, layers, per_lane) = (sheet.shape, 8 * size_of::<V::Element>(), 4 / size_of::<V::Element>());
        let (pitch, rows) = (shape.pitch * per_lane, shape.rows + 2 * shape.halo);
        // A layer has room for two rows of zeros above the cells, and for reading past both ends.
        let slack = pitch + UNROLLED * V::LEN;
        let (top, length) = (slack + 2 * pitch, (2 * slack + (rows + 2) * pitch).next_multiple_of(2 * V::LEN) + V::LEN);
        let table: &mut [V::Element] = reserved(&mut sheet.scratch, layers * length);
        let registers: &mut [V::Element] = bytemuck::cast_slice_mut(&mut sheet.registers);
        let values = &registers[(VALUES * shape.stride + shape.filled().start) * per_lane..];
        for (cell, layer) in (0..).zip(table.chunks_exact_mut(length)) {
            layer[slack..top].fill(0i64.as_());
            let columns = Columns::<S, V> { simd, values, value_stride: shape.stride * per_lane, pitch, rows, cell };
            columns.descend(self.value_bits, stencil.descent, &mut layer[top..]);
        }

        let starts = |taps: &Taps, cell: i64| -> Vec<(i64, Vec<usize>)> {
            let start = |&[dx, dy]: &[i64; 2]| {
                let (lanes, layer) = ((cell + dx).div_euclid(layers as i64), (cell + dx).rem_euclid(layers as i64));
                (layer * length as i64 + top as i64 + (shape.halo as i64 + dy) * pitch as i64 + lanes) as usize
            };
            taps.0.iter().map(|(&weight, offsets)| (weight, offsets.iter().map(start).collect())).collect()
        };
        let taps = |cell| starts(stencil.change.as_ref().filter(|_| cell > 0).unwrap_or(&stencil.whole), cell);
        let taps: Vec<_> = (0..layers as i64).map(taps).collect();
        let splat = |number: i64| V::splat(simd, number.as_());
        let tests = self.counts.each_ref().map(|counts| {
            counts
                .ranges()
                .iter()
                .map(|range| [*range.start(), range.end() - range.start()].map(splat))
                .collect::<Vec<_>>()
        });

        let (zero, table) = (V::splat(simd, 0i64.as_()), &*table);
        for first in (0..shape.rows * pitch).step_by(UNROLLED * V::LEN) {
            let (mut counts, mut passed, mut bit) =
                ([zero; UNROLLED], [[zero; UNROLLED]; 2], V::splat(simd, 1i64.as_()));
            for taps in &taps {
                if stencil.change.is_none() {
                    counts = [zero; UNROLLED];
                }
                for (weight, starts) in taps {
                    macro_rules! add {
                        ($count:ident, $entry:ident => $sum:expr) => {
                            for start in starts {
                                let entries = &table[start + first..][..UNROLLED * V::LEN];
                                for at in 0..UNROLLED {
                                    let ($count, $entry) =
                                        (counts[at], V::from_slice(simd, &entries[at * V::LEN..][..V::LEN]));
                                    counts[at] = $sum;
                                }
                            }
                        };
                    }
                    match weight {
                        1 => add!(count, entry => count + entry),
                        -1 => add!(count, entry => count - entry),
                        _ => add!(count, entry => count + entry * V::splat(simd, weight.as_())),
                    }
                }
                for test in 0..2 {
                    for &[least, span] in &tests[test] {
                        for at in 0..UNROLLED {
                            passed[test][at] |= (counts[at] - least).simd_le(span).select(bit, zero);
                        }
                    }
                }
                bit = bit + bit;
            }
            for test in 0..2 {
                let target = &mut registers[(targets[test] * shape.stride + shape.start) * per_lane + first..];
                for at in 0..UNROLLED {
                    passed[test][at].store_slice(&mut target[at * V::LEN..][..V::LEN]);
                }
            }
        }
    }
}

/// One cell of every lane of a sheet.
struct Columns<'a, S: Simd, V: SimdInt<S>> {
    /// The lowest bit of each cell's value. The next bit's plane is `value_stride` on.
    values: &'a [V::Element],
    value_stride: usize,
    pitch: usize,
    rows: usize,
    cell: u32,
    simd: S,
}

impl<S: Simd, V: SimdInt<S>> Columns<'_, S, V>
where
    i64: AsPrimitive<V::Element>,
{
    #[inline(always)]
    fn descend(&self, value_bits: usize, descent: Descent, layer: &mut [V::Element]) {
        let simd = self.simd;
        let [zero, one] = [V::splat(simd, 0i64.as_()), V::splat(simd, 1i64.as_())];
        // From right to left, so that a vector that runs into the next row is written over.
        for column in (0..self.pitch).step_by(V::LEN).rev() {
            let (mut last, mut other) = (zero, zero);
            macro_rules! walk {
                ($bits:expr) => {
                    for row in 0..self.rows {
                        let (at, mut value) = (row * self.pitch + column, zero);
                        for bit in (0..$bits).rev() {
                            let cells = V::from_slice(simd, &self.values[bit * self.value_stride + at..][..V::LEN]);
                            value = value + value + ((cells >> self.cell) & one);
                        }
                        (last, other) = match descent {
                            Descent::None => (value, zero),
                            Descent::Sum => (last + value, zero),
                            Descent::Alternate => (other + value, last),
                            Descent::Double => (last + other + value, other + value),
                        };
                        last.store_slice(&mut layer[at..][..V::LEN]);
                    }
                };
            }
            // By far the commonest case gets a loop with no choices in it.
            if value_bits == 1 && matches!(descent, Descent::Sum) { walk!(1) } else { walk!(value_bits) }
        }
    }
}
