//! Weighted counts over any range, at a cost that follows a neighbourhood's corners rather than its area.
//!
//! Cells are first added up down each column, so that a run of equal weights is the difference of two entries. Along
//! a row, each count is then the one before it plus what changes. A square thus takes two entries, at any range.
//!
//! Counts are integers of B bits, the fewest that hold them, and wrap around. A lane of B cells is spread over B
//! layers, with layer k holding cell k of every lane. So the next cell is the next layer, and bits become integers, and
//! integers bits, by shifts alone.

use ashlab_base::Result;
use ashlab_rule::{BORN, Counts, STAYS, Sums};
use bytemuck::Pod;
use fearless_simd::{Level, Select, Simd, SimdInt, dispatch};
use num_traits::AsPrimitive;

use super::program::Program;
use super::stencil::{ColumnSum, Stencil, Table};
use super::{NEXT, VALUES, Workspace, reserved};

/// Vectors that are counted at once.
const UNROLLED: usize = 4;

/// Layers that are filled at once, each from its own register.
const GROUP: usize = 8;

pub(super) struct Counter {
    pub values: Program,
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
        let effort = |stencil: &Stencil| (stencil.taps_per_cell() + 2 * tests + 4) * self.count_bits as usize / 8;
        self.stencils.iter().map(effort).sum()
    }

    /// Fills the registers `BORN` and `STAYS`.
    pub(super) fn count(&self, level: Level, workspace: &mut Workspace, starts_odd: bool) {
        self.values.run(level, workspace);
        // The registers for the next planes are free until the circuit runs.
        let targets = [[BORN.into(), STAYS.into()], [NEXT, NEXT + 1]];
        for (stencil, targets) in self.stencils.iter().zip(targets) {
            dispatch!(level, simd => self.count_at_level(simd, workspace, stencil, targets));
        }
        if self.stencils.len() == 1 {
            return;
        }
        let (shape, lanes) = (workspace.shape, bytemuck::cast_slice_mut::<_, u32>(&mut workspace.registers));
        let pairs = [0, 1].map(|test| targets.map(|pair| pair[test]));
        for ([even, odd], row) in pairs.into_iter().flat_map(|pair| (0..shape.rows).map(move |row| (pair, row))) {
            let odd_cells = if (row % 2 == 1) == starts_odd { 0xAAAA_AAAA } else { 0x5555_5555 };
            for lane in shape.start + row * shape.pitch..shape.start + (row + 1) * shape.pitch {
                let (even, odd) = (even * shape.stride + lane, odd * shape.stride + lane);
                lanes[even] ^= (lanes[even] ^ lanes[odd]) & odd_cells;
            }
        }
    }

    #[inline(always)]
    fn count_at_level<S: Simd>(&self, simd: S, workspace: &mut Workspace, stencil: &Stencil, targets: [usize; 2]) {
        match self.count_bits {
            8 => self.count_in::<S, S::u8s>(simd, workspace, stencil, targets),
            16 => self.count_in::<S, S::u16s>(simd, workspace, stencil, targets),
            _ => self.count_in::<S, S::u32s>(simd, workspace, stencil, targets),
        }
    }

    #[inline(always)]
    fn count_in<S: Simd, V: SimdInt<S, Element: Pod>>(
        &self,
        simd: S,
        workspace: &mut Workspace,
        stencil: &Stencil,
        targets: [usize; 2],
    ) where
        i64: AsPrimitive<V::Element>,
    {
        let (shape, layers, per_lane) = (workspace.shape, 8 * size_of::<V::Element>(), 4 / size_of::<V::Element>());
        let halo = if matches!(stencil.column_sum, ColumnSum::Window) { 0 } else { shape.halo };
        let (pitch, rows) = (shape.pitch * per_lane, shape.rows + 2 * halo);
        // A layer has room for two rows of zeros above the cells, and for reading past both ends.
        let slack = pitch + UNROLLED * V::LEN;
        let (top, length) = (slack + 2 * pitch, (2 * slack + (rows + 2) * pitch).next_multiple_of(2 * V::LEN) + V::LEN);
        let table: &mut [V::Element] = reserved(&mut workspace.scratch, (layers + 1) * length);
        let registers: &mut [V::Element] = bytemuck::cast_slice_mut(&mut workspace.registers);
        let values = &registers[(VALUES * shape.stride + shape.filled().start) * per_lane..];
        let (cells, totals) = table.split_at_mut(layers * length);
        let value_stride = shape.stride * per_lane;
        let columns = Columns::<S, V> { simd, values, value_stride, pitch, rows, reach: shape.halo, length };
        for (first_cell, layers) in (0..).step_by(GROUP).zip(cells.chunks_exact_mut(GROUP * length)) {
            layers.chunks_exact_mut(length).filter(|_| halo > 0).for_each(|layer| layer[slack..top].fill(0i64.as_()));
            columns.add_up(self.value_bits, stencil.column_sum, first_cell, &mut layers[top..]);
        }
        // At a long range, one more layer holds the total of each lane, and stands for all its entries.
        let has_totals = shape.halo >= 2 * layers;
        for at in (0..length).step_by(V::LEN).filter(|_| has_totals) {
            let mut total = V::splat(simd, 0i64.as_());
            (0..layers).for_each(|layer| total += V::from_slice(simd, &cells[layer * length + at..][..V::LEN]));
            total.store_slice(&mut totals[at..][..V::LEN]);
        }

        let plan = stencil.plan(Table { layers, length, pitch, first_row: top + halo * pitch, has_totals });
        let reached = (shape.rows * pitch).next_multiple_of(UNROLLED * V::LEN);
        assert!(plan.last_start <= table.len() && reached <= table.len() - plan.last_start);
        let splat = |number: i64| V::splat(simd, number.as_());
        let tests = self.counts.each_ref().map(|counts| {
            let ranges = counts.ranges().iter();
            ranges.map(|range| [*range.start(), range.end() - range.start()].map(splat)).collect::<Vec<_>>()
        });

        let (zero, table) = (V::splat(simd, 0i64.as_()), &*table);
        for first in (0..shape.rows * pitch).step_by(UNROLLED * V::LEN) {
            let mut counts = [zero; UNROLLED];
            let mut passed = [[zero; UNROLLED]; 2];
            let mut bit = V::splat(simd, 1i64.as_());
            for taps in &plan.starts {
                if !stencil.is_incremental() {
                    counts = [zero; UNROLLED];
                }
                for &(weight, ref starts) in taps {
                    macro_rules! add {
                        ($count:ident, $entry:ident => $sum:expr) => {
                            for start in starts {
                                let range = start + first..start + first + UNROLLED * V::LEN;
                                // SAFETY: by the assertion, the table has `reached` entries from every start.
                                let entries = unsafe { table.get_unchecked(range) };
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
                    for &[min, span] in &tests[test] {
                        for at in 0..UNROLLED {
                            passed[test][at] |= (counts[at] - min).simd_le(span).select(bit, zero);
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

/// The values of a workspace's cells, and the shape of the layers that they are added up in.
struct Columns<'a, S: Simd, V: SimdInt<S>> {
    simd: S,
    /// The lowest bit of each cell's value. The next bit's plane is `value_stride` on.
    values: &'a [V::Element],
    value_stride: usize,
    pitch: usize,
    rows: usize,
    reach: usize,
    /// From one layer to the next.
    length: usize,
}

impl<S: Simd, V: SimdInt<S>> Columns<'_, S, V>
where
    i64: AsPrimitive<V::Element>,
{
    /// Fills a group of layers, from that of `first_cell` on.
    #[inline(always)]
    fn add_up(&self, value_bits: usize, column_sum: ColumnSum, first_cell: u32, layers: &mut [V::Element]) {
        let [zero, one] = [V::splat(self.simd, 0i64.as_()), V::splat(self.simd, 1i64.as_())];
        assert!((GROUP - 1) * self.length + self.rows * self.pitch + V::LEN <= layers.len());
        // From right to left, so that a vector that runs into the next row is written over.
        for column in (0..self.pitch).step_by(V::LEN).rev() {
            let (mut last, mut other) = ([zero; GROUP], [zero; GROUP]);
            macro_rules! values {
                ($bits:expr, $row:expr) => {{
                    let mut values = [zero; GROUP];
                    for bit in (0..$bits).rev() {
                        let at = bit * self.value_stride + $row * self.pitch + column;
                        let cells = V::from_slice(self.simd, &self.values[at..at + V::LEN]) >> first_cell;
                        for cell in 0..GROUP {
                            values[cell] = values[cell] + values[cell] + ((cells >> cell as u32) & one);
                        }
                    }
                    values
                }};
            }
            macro_rules! walk {
                ($bits:expr, $column_sum:expr) => {{
                    let ahead = if matches!($column_sum, ColumnSum::Window) { 2 * self.reach } else { 0 };
                    for row in 0..ahead {
                        let values = values!($bits, row);
                        for cell in 0..GROUP {
                            other[cell] += values[cell];
                        }
                    }
                    for row in 0..self.rows {
                        let (values, leaving) = (values!($bits, row + ahead), values!($bits, row));
                        for cell in 0..GROUP {
                            let (value, sum) = (values[cell], other[cell] + values[cell]);
                            (last[cell], other[cell]) = match $column_sum {
                                ColumnSum::None => (value, zero),
                                ColumnSum::Sum => (sum, sum),
                                ColumnSum::Alternate => (sum, last[cell]),
                                ColumnSum::Double => (last[cell] + sum, sum),
                                ColumnSum::Window => (sum, sum - leaving[cell]),
                            };
                            let at = cell * self.length + row * self.pitch + column;
                            // SAFETY: by the assertion, as `column` is below the pitch.
                            last[cell].store_slice(unsafe { layers.get_unchecked_mut(at..at + V::LEN) });
                        }
                    }
                }};
            }
            // The commonest cases get loops with no choices in them.
            match (value_bits, column_sum) {
                (1, ColumnSum::Window) => walk!(1, ColumnSum::Window),
                (1, ColumnSum::Sum) => walk!(1, ColumnSum::Sum),
                _ => walk!(value_bits, column_sum),
            }
        }
    }
}
