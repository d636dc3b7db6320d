//! Logic synthesis: finds a small circuit for a table of 512 blocks.
//!
//! Every wire so far is a function of the block, and so is a table too. A wanted function is taken from those, or from
//! one gate on two of them, wherever they agree with it on the blocks that matter. Failing that, the blocks are split
//! by one wire and each half is tried. Splitting by the neighbour count first suits the rules that are nearly
//! totalistic, as most in use are; splitting cell by cell gives the decision diagram, which suits the rest.

use rustc_hash::FxHashMap;

use super::circuit::{Builder, Wire};
use crate::Table;
use crate::truth_table::CENTRE;

#[derive(Clone, Copy, derive_more::Not)]
struct Signal {
    wire: Wire,
    table: Table,
}

impl Builder {
    /// The cells for which `table` is true, given those that are `alive`.
    pub(super) fn table(&mut self, table: Table, alive: Wire) -> Wire {
        let neighbours = table.neighbours();
        let attempts = [Some(neighbours | CENTRE), Some(neighbours), None].map(|counted| {
            let mut builder = self.clone();
            let wire = Search::new(&mut builder, alive, counted).make(table, !Table::NONE).wire;
            (builder.finish(&[wire]).gates.len(), builder, wire)
        });
        let (_, builder, wire) = attempts.into_iter().min_by_key(|attempt| attempt.0).expect("three attempts");
        *self = builder;
        wire
    }
}

struct Search<'a> {
    builder: &'a mut Builder,
    /// The wires to split by, in order.
    splits: Vec<Signal>,
    known: Vec<Signal>,
}

impl<'a> Search<'a> {
    /// `counted` are the cells whose count is split by first.
    fn new(builder: &'a mut Builder, alive: Wire, counted: Option<u16>) -> Self {
        let mut splits = Vec::new();
        if let Some(counted) = counted {
            let bits = builder.count_among(alive, counted);
            let table = |bit: usize| Table::from_fn(|cells| (cells & counted).count_ones() >> bit & 1 == 1);
            splits.extend([2, 1, 0, 3].map(|bit| Signal { wire: bits[bit], table: table(bit) }));
        }
        let order = if counted.is_some() { [4, 1, 7, 3, 5, 0, 8, 2, 6] } else { [4, 0, 1, 2, 5, 8, 7, 6, 3] };
        let table = |place: usize| Table::from_fn(|cells| cells >> (8 - place) & 1 == 1);
        splits.extend(order.map(|place| Signal { wire: builder.at(alive, place), table: table(place) }));
        let known = [Signal { wire: Wire::NO, table: Table::NONE }].into_iter().chain(splits.iter().copied()).collect();
        Self { builder, splits, known }
    }

    /// A signal that equals `wanted` on the blocks in `care`.
    fn make(&mut self, wanted: Table, care: Table) -> Signal {
        let agrees = |signal: &Signal| (signal.table ^ wanted) & care == Table::NONE;
        if let Some(signal) = self.known.iter().flat_map(|&signal| [signal, !signal]).find(agrees) {
            return signal;
        }
        let one_gate = self.conjunction(wanted, care).or_else(|| self.conjunction(!wanted, care).map(|signal| !signal));
        let made = one_gate.or_else(|| self.difference(wanted, care)).unwrap_or_else(|| self.split(wanted, care));
        self.known.push(made);
        made
    }

    fn conjunction(&mut self, wanted: Table, care: Table) -> Option<Signal> {
        let covers = |signal: &Signal| wanted & care & !signal.table == Table::NONE;
        let covering: Vec<_> = self.known.iter().flat_map(|&signal| [signal, !signal]).filter(covers).collect();
        let mut pairs = covering.iter().enumerate().flat_map(|(at, a)| covering[..at].iter().map(move |b| (a, b)));
        let (a, b) = pairs.find(|(a, b)| a.table & b.table & care & !wanted == Table::NONE)?;
        Some(Signal { wire: self.builder.and(a.wire, b.wire), table: a.table & b.table })
    }

    fn difference(&mut self, wanted: Table, care: Table) -> Option<Signal> {
        let by_table: FxHashMap<_, _> = self.known.iter().map(|&signal| (signal.table & care, signal)).collect();
        let completed = |a: Signal| Some((a, *by_table.get(&((a.table ^ wanted) & care))?));
        let (a, b) = self.known.iter().flat_map(|&signal| [signal, !signal]).find_map(completed)?;
        Some(Signal { wire: self.builder.xor(a.wire, b.wire), table: a.table ^ b.table })
    }

    fn split(&mut self, wanted: Table, care: Table) -> Signal {
        let divides = |by: &&Signal| by.table & care != Table::NONE && !by.table & care != Table::NONE;
        let by = *self.splits.iter().find(divides).expect("blocks that want different answers differ in some cell");
        let (otherwise, then) = (self.make(wanted, care & !by.table), self.make(wanted, care & by.table));
        let table = otherwise.table ^ (by.table & (then.table ^ otherwise.table));
        Signal { wire: self.builder.select(by.wire, then.wire, otherwise.wire), table }
    }
}
