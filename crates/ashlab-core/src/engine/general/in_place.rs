//! Passes that take one cell or one block at a time, each of which sees what those before it have become.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Columns, FLOAT_STRIP};
use crate::kernel::columns::{Inputs, Machine, Pass};
use crate::random::{Purpose, Sequence};
use crate::rule::UpdateOrder;

#[derive(Default)]
pub(super) struct Walker {
    /// For each cell that the halo copies, where it does.
    copies: Option<FxHashMap<usize, Vec<usize>>>,
}

impl Walker {
    /// Returns whether chance may have had a say beyond the first cell.
    pub(super) fn run(&mut self, pass: &Pass, inputs: Inputs<'_>, now: &mut Columns) -> bool {
        let (space, mut changes, mut has_changed) = (inputs.space, Vec::new(), false);
        let copies = self.copies.get_or_insert_with(|| space.lattice.copies());
        let (width, height, cells) = (space.width(), space.slice_rows(), space.cells());
        let mut machine = Machine::new(&pass.program, inputs, FLOAT_STRIP);
        let mut update = |columns: Range<usize>, rows: Range<usize>, visit: u64| {
            for row in rows {
                for left in columns.clone().step_by(FLOAT_STRIP) {
                    let mut strip = space.strip(left..columns.end.min(left + FLOAT_STRIP), row..row + 1);
                    strip.visit = visit;
                    let next = (strip.start..)
                        .zip(machine.run(&now.states, &now.fields, strip).output_bytes(0).iter().copied());
                    changes.extend(next.filter(|&(cell, state)| now.states[cell] != state));
                }
            }
            for (cell, state) in changes.drain(..) {
                copies.get(&cell).into_iter().flatten().chain([&cell]).for_each(|&place| now.states[place] = state);
                has_changed = true;
            }
        };
        let mut one =
            |cell: usize, visit: u64| update(cell % width..cell % width + 1, cell / width..cell / width + 1, visit);
        let mut draws = Sequence::new(inputs.kernel.seed(), Purpose::ORDER, inputs.generation);
        match pass.order {
            UpdateOrder::Random => draws.shuffled(cells).into_iter().for_each(|cell| one(cell, 0)),
            UpdateOrder::Poisson => (1..=cells as u64).for_each(|visit| one(draws.below(cells), visit)),
            UpdateOrder::Blocks(side) => {
                let pieces = |start: usize, end: usize| {
                    (start..end).step_by(side as usize).map(move |first| first..end.min(first + side as usize))
                };
                for rows in (0..space.rows()).step_by(height).flat_map(|top| pieces(top, top + height)) {
                    pieces(0, width).for_each(|columns| update(columns, rows.clone(), 0));
                }
            }
            _ => (0..cells).for_each(|cell| one(cell, 0)),
        }
        machine.tossed || (has_changed && pass.doubts.is_some())
    }
}
