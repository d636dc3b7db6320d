//! Pieces of circuit that several families need. A state or a count is a list of wires, lowest bit first.

use super::circuit::{Builder, Wire};

/// The state of every cell, as wires.
#[derive(Clone)]
pub(super) struct State {
    pub bits: Vec<Wire>,
    /// Higher states never occur.
    pub states: usize,
}

impl Builder {
    pub(super) fn any(&mut self, wires: impl IntoIterator<Item = Wire>) -> Wire {
        wires.into_iter().fold(Wire::NO, |any, wire| self.or(any, wire))
    }

    /// The cells whose state passes a test.
    pub(super) fn is(&mut self, state: &State, test: impl Fn(usize) -> bool) -> Wire {
        let mut answers: Vec<Wire> = (0..state.states).map(|value| Wire::NO.inverted_if(test(value))).collect();
        for &bit in &state.bits {
            answers = answers.chunks(2).map(|pair| self.select(bit, pair[pair.len() - 1], pair[0])).collect();
        }
        answers[0]
    }

    /// Puts the cells of `condition` in state `value`.
    pub(super) fn set(&mut self, state: &mut State, condition: Wire, value: usize) {
        for (place, bit) in state.bits.iter_mut().enumerate() {
            *bit = self.select(condition, Wire::NO.inverted_if(value >> place & 1 == 1), *bit);
        }
    }

    /// `state`, with 0 and `other` trading places.
    pub(super) fn swapped(&mut self, state: &State, other: u8) -> State {
        let either = self.is(state, |value| value == 0 || value == usize::from(other));
        let flip = |(place, &bit): (usize, &Wire)| if other >> place & 1 == 1 { self.xor(bit, either) } else { bit };
        State { bits: state.bits.iter().enumerate().map(flip).collect(), states: state.states }
    }

    /// The next state where state 1 is alive, and a cell that dies goes through all the higher ones. `born` matters
    /// only for state 0, and `stays` only for state 1.
    pub(super) fn age(&mut self, state: &State, born: Wire, stays: Wire) -> State {
        let [empty, alive] = [0, 1].map(|wanted| self.is(state, |value| value == wanted));
        let keeps = self.and(alive, stays);
        let mut carry = self.select(empty, born, !keeps);
        let mut next = state.clone();
        if state.states == 2 {
            next.bits[0] = self.select(alive, stays, born);
            return next;
        }
        for bit in &mut next.bits {
            (*bit, carry) = (self.xor(*bit, carry), self.and(*bit, carry));
        }
        if !state.states.is_power_of_two() {
            // Only the bits of the state after the last need clearing.
            let is_last = self.is(state, |value| value == state.states - 1);
            let beyond = next.bits.iter_mut().enumerate().filter(|(place, _)| state.states >> place & 1 == 1);
            beyond.for_each(|(_, bit)| *bit = self.and(*bit, !is_last));
        }
        next
    }

    /// Whether `wire` is set in any of some `cells` of the block.
    pub(super) fn any_among(&mut self, wire: Wire, cells: u16) -> Wire {
        let rows = [0, 1, 2].map(|row| {
            let in_row = self.row_of(wire, cells, row);
            let any = self.any(in_row);
            self.at(any, 3 * row + 1)
        });
        self.any(rows)
    }

    /// In how many of some `cells` of the block `wire` is set. Rows of the same shape share their sums.
    pub(super) fn count_among(&mut self, wire: Wire, cells: u16) -> [Wire; 4] {
        let sums = [0, 1, 2].map(|row| {
            let in_row = self.row_of(wire, cells, row);
            self.add(in_row).map(|bit| self.at(bit, 3 * row + 1))
        });
        let ([ones, carry], [twos, fours]) = (self.add(sums.map(|sum| sum[0])), self.add(sums.map(|sum| sum[1])));
        let [twos, carry] = self.add([carry, twos, Wire::NO]);
        let [fours, eights] = self.add([carry, fours, Wire::NO]);
        [ones, twos, fours, eights]
    }

    /// `wire` at the columns that `cells` has in one of its rows.
    fn row_of(&mut self, wire: Wire, cells: u16, row: usize) -> [Wire; 3] {
        [0, 1, 2]
            .map(|column| if cells >> (8 - 3 * row - column) & 1 == 1 { self.at(wire, 3 + column) } else { Wire::NO })
    }
}
