//! Lowering: converts a rule's definition to one of the few forms that kernels run.

mod circuit;
mod history_and_colour_rules;
mod state_circuits;
mod synthesis;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::circuit::Builder;
pub use self::circuit::{BORN, COIN, Circuit, Gate, ODD_X, ODD_Y, Op, STAYS, Wire};
use self::state_circuits::State;
use crate::{Blocks, Counts, Definition, Lookup, Mask, Parity, Rule, Table, Tree, UpdateOrder, Weighted};

#[derive(Debug)]
pub enum Update {
    /// Up to four states in the Moore neighbourhood, of which those above 1 are dying. Bit `n` of each mask says what
    /// happens with `n` live neighbours.
    Totalistic { birth: u16, survival: u16, states: usize },
    /// p2life.
    TwoPlayer,
    /// The phases run in rotation, from generation 0 on.
    Phases(Vec<Phase>),
    /// A rule file that is too large for a circuit.
    Lookup(Arc<Lookup>),
}

#[derive(Debug)]
pub struct Phase {
    /// What gives the circuit its inputs `BORN` and `STAYS`, if it has them.
    pub sums: Option<Sums>,
    /// From the planes of the cells to their next ones.
    pub circuit: Circuit,
}

#[derive(Debug)]
pub struct Sums {
    /// From the planes of the cells to the bits of what each counts for.
    pub values: Circuit,
    pub highest_value: u8,
    /// One mask, or two: for cells whose x + y is even, and odd.
    pub masks: Vec<Mask>,
    pub birth: Counts,
    pub survival: Counts,
}

#[doc(hidden)]
impl Rule {
    /// A tree becomes a circuit only if that takes no more than `max_gates`.
    pub fn lower(&self, max_gates: usize) -> Update {
        if *self.definition() == Definition::TwoPlayer {
            return Update::TwoPlayer;
        }
        let plain = self.table().filter(|table| self.states() <= 4 && !table.get(0));
        if let Some([birth, survival]) = plain.and_then(|table| table.as_totalistic()) {
            return Update::Totalistic { birth, survival, states: self.states() };
        }
        match (self.phases(max_gates), self.definition()) {
            (None, Definition::Lookup(lookup)) => Update::Lookup(Arc::clone(lookup)),
            (phases, _) => Update::Phases(phases.unwrap_or_default()),
        }
    }

    /// A circuit for each of the [`backgrounds`](Self::backgrounds), if gates on the 3×3 block are the whole rule.
    pub fn circuits(&self, max_gates: usize) -> Option<Vec<Circuit>> {
        let is_local = self.model().is_none()
            && self.reach() == 1
            && self.period() == self.backgrounds().len()
            && !self.has_blocks()
            && self.order() == UpdateOrder::Sync;
        let phases = is_local.then(|| self.phases(max_gates))??;
        phases.into_iter().map(|phase| phase.sums.is_none().then_some(phase.circuit)).collect()
    }

    fn table(&self) -> Option<Table> {
        match self.definition() {
            Definition::Births(table) => Some(*table),
            Definition::Weighted(weighted) => weighted.as_table(),
            _ => None,
        }
    }

    fn phases(&self, max_gates: usize) -> Option<Vec<Phase>> {
        let backgrounds = self.backgrounds();
        let phase = |generation: usize| {
            let [now, next] = [0, 1].map(|later| backgrounds[(generation + later) % backgrounds.len()]);
            self.part(generation % 2 == 1).lowered_phase(generation, now, next, max_gates)
        };
        (0..self.period()).map(phase).collect()
    }

    /// A generation in which the background goes from one state to the next. Only a lookup may have no circuit.
    fn lowered_phase(&self, generation: usize, background: u8, next_background: u8, max_gates: usize) -> Option<Phase> {
        let mut builder = Builder::new();
        let stored =
            State { bits: (0..self.planes() as u8).map(|plane| builder.input(plane)).collect(), states: self.states() };
        let state = builder.swapped(&stored, background);
        let mut sums = None;
        let next = match (self.table(), self.definition()) {
            (Some(table), _) => {
                let alive = builder.is(&state, |own| own == 1);
                let lives = builder.table(table, alive);
                builder.age(&state, lives, lives)
            }
            (_, Definition::Weighted(weighted)) => {
                sums = Some(builder.sums(&state, weighted));
                let [born, stays] = [BORN, STAYS].map(|input| builder.input(input));
                builder.age(&state, born, stays)
            }
            (_, Definition::Blocks(blocks)) => {
                State { bits: vec![builder.blocks(state.bits[0], blocks, generation)], ..state }
            }
            (_, Definition::Trails { table, neighbours }) => builder.trails(&state, *table, *neighbours),
            // The general engine runs models, and uses this kernel only to count cells.
            (_, Definition::Model(_)) => stored.clone(),
            (_, Definition::Colours) => builder.colours(&state),
            (_, Definition::TwoPlayer) => builder.two_player(&state),
            (_, Definition::Lookup(lookup)) if let Lookup::Tree(tree) = &**lookup => State {
                bits: builder.branch(&state, tree, 0, tree.root(), &mut FxHashMap::default(), max_gates)?,
                ..state
            },
            _ => return None,
        };
        let stored = builder.swapped(&next, next_background);
        Some(Phase { sums, circuit: builder.finish(&stored.bits) })
    }
}

impl Builder {
    /// Each cell computes the outcome for all four places in a block, and keeps that of its own.
    fn blocks(&mut self, alive: Wire, blocks: &Blocks, generation: usize) -> Wire {
        let [[even, odd_x], [odd_y, odd_both]] = [false, true].map(|y| {
            [false, true].map(|x| {
                let place = Blocks::place(Parity::new([x, y], generation as u64));
                let bits = Blocks::offsets(place).map(|[x, y]| self.at(alive, (3 * y + x + 4) as usize));
                self.is(&State { bits: bits.into(), states: 16 }, |block| blocks.0[block] >> place & 1 == 1)
            })
        });
        let [is_x_odd, is_y_odd] = [ODD_X, ODD_Y].map(|input| self.input(input));
        let [in_even_row, in_odd_row] = [self.select(is_x_odd, odd_x, even), self.select(is_x_odd, odd_both, odd_y)];
        self.select(is_y_odd, in_odd_row, in_even_row)
    }

    fn sums(&mut self, state: &State, weighted: &Weighted) -> Sums {
        let highest_value = weighted.state_weights.iter().copied().fold(1, u8::max);
        let bit = |place: u32| self.is(state, |own| weighted.state_weights[own] >> place & 1 == 1);
        let bits: Vec<_> = (0..=highest_value.ilog2()).map(bit).collect();
        // A hole in the middle would cost two more corners, so it is filled, and the counts are raised to match.
        let (own, around) = (weighted.mask.at(0, 0), weighted.mask.at(0, 1).min(weighted.mask.at(0, -1)));
        let added = (around - own).max(0);
        let weight = |x, y| weighted.mask.at(x, y) + if (x, y) == (0, 0) { added } else { 0 };
        let mask = Mask::from_fn(weighted.mask.reach, |x, y| weight(x, y) as i16);
        let highest = *mask.counts(highest_value).end();
        let raised = |counts: &Counts, state: usize| {
            let by = added * i64::from(weighted.state_weights[state]);
            counts.ranges().iter().map(|range| range.start() + by..=highest.min(range.end() + by)).collect()
        };
        let flipped = weighted.is_triangular.then(|| Mask::from_fn(mask.reach, |x, y| weight(x, -y) as i16));
        Sums {
            values: self.finish(&bits),
            highest_value,
            masks: [mask].into_iter().chain(flipped).collect(),
            birth: raised(&weighted.birth, 0),
            survival: raised(&weighted.survival, 1),
        }
    }

    /// The next state that an entry of a tree gives, unless the gates become too many.
    fn branch(
        &mut self,
        state: &State,
        tree: &Tree,
        level: usize,
        entry: u32,
        known: &mut FxHashMap<u32, Vec<Wire>>,
        max_gates: usize,
    ) -> Option<Vec<Wire>> {
        let Some(&place) = tree.places.get(level) else {
            return Some((0..state.bits.len()).map(|bit| Wire::NO.inverted_if(entry >> bit & 1 == 1)).collect());
        };
        if let Some(bits) = known.get(&entry) {
            return Some(bits.clone());
        }
        let entries = tree.node(entry);
        let mut bits = self.branch(state, tree, level + 1, entries[0], known, max_gates)?;
        for (_, &child) in entries.iter().enumerate().skip(1).filter(|(at, child)| !entries[..*at].contains(child)) {
            let leads_there = self.is(state, |own| entries[own] == child);
            let condition = self.at(leads_there, place);
            let there = self.branch(state, tree, level + 1, child, known, max_gates)?;
            bits.iter_mut().zip(there).for_each(|(bit, there)| *bit = self.select(condition, there, *bit));
            if self.len() > max_gates {
                return None;
            }
        }
        known.insert(entry, bits.clone());
        Some(bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_that_are_nearly_totalistic_need_few_gates() {
        for (rule, max) in [("B3/S2-i34q", 31), ("B026/S1", 18), ("WireWorld", 28), ("LifeHistory", 56)] {
            let Update::Phases(phases) = rule.parse::<Rule>().unwrap().lower(80) else {
                panic!("{rule} has no circuit")
            };
            assert!(phases[0].circuit.gates.len() <= max, "{rule}");
        }
    }
}
