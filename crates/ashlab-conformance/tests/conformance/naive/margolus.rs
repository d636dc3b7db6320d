//! Margolus rules, after Toffoli and Margolus, *Cellular Automata Machines* (1987), in MCell's numbering of blocks.

use super::Surroundings;

pub(crate) struct Margolus(Vec<u8>);

impl Margolus {
    pub(super) fn parse(list: &str) -> Self {
        Self(list.split(',').map(|number| number.parse().unwrap()).collect())
    }

    pub(super) fn next_state(&self, cell: &Surroundings<'_>) -> u8 {
        let shift = (cell.generation % 2) as i64;
        let [column, row] = cell.from_corner.map(|along| (along - shift).rem_euclid(2));
        let at = |x: i64, y: i64| (cell.state_at)(x - column, y - row);
        let block = at(0, 0) + 2 * at(1, 0) + 4 * at(0, 1) + 8 * at(1, 1);
        self.0[usize::from(block)] >> (2 * row + column) & 1
    }

    /// The state of empty space, if the rule keeps that uniform.
    pub(super) fn background(&self, generation: u128) -> u8 {
        match (self.0[0], self.0[15]) {
            (15, 15) => 1,
            (15, 0) => (generation % 2) as u8,
            _ => 0,
        }
    }
}
