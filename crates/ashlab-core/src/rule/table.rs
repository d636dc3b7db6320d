//! Any two-state rule of the 3×3 neighbourhood: as a table, and as the decision diagram that kernels run.

use rustc_hash::FxHashMap;

/// The bit of the cell itself in a neighbourhood. The others run in reading order, from 256 in the north-west to 1.
pub(super) const CENTRE: u16 = 16;

/// The next state for each of the 512 neighbourhoods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Table([u64; 8]);

/// One test in a decision diagram. Values 0 and 1 are dead and alive, and test `n` makes value `n + 2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Test {
    /// The cell's place in reading order.
    pub(crate) cell: u8,
    pub(crate) if_alive: u8,
    pub(crate) if_dead: u8,
}

impl Table {
    pub(super) fn from_fn(is_alive: impl Fn(u16) -> bool) -> Self {
        let mut table = Self::default();
        (0..512).filter(|&cells| is_alive(cells)).for_each(|cells| table.set(cells));
        table
    }

    pub(crate) fn get(&self, cells: u16) -> bool {
        self.0[usize::from(cells / 64)] >> (cells % 64) & 1 == 1
    }

    pub(super) fn set(&mut self, cells: u16) {
        self.0[usize::from(cells / 64)] |= 1 << (cells % 64);
    }

    /// The birth and survival masks, if only the number of live neighbours matters.
    pub(super) fn as_totalistic(&self) -> Option<[u16; 2]> {
        let place = |cells: u16| (usize::from(cells & CENTRE != 0), (cells & !CENTRE).count_ones());
        let mut masks = [0; 2];
        (0..512).filter(|&cells| self.get(cells)).map(place).for_each(|(alive, count)| masks[alive] |= 1 << count);
        (*self == Self::from_fn(|cells| masks[place(cells).0] >> place(cells).1 & 1 == 1)).then_some(masks)
    }

    /// The tests, each after those that it uses; the last gives the next state. Nine cells never need over 141.
    pub(crate) fn diagram(&self) -> Vec<Test> {
        let (mut tests, mut known) = (Vec::new(), FxHashMap::default());
        let mut values: Vec<u8> = (0..512).map(|cells| self.get(cells).into()).collect();
        for cell in (0..9).rev() {
            let value = |pair: &[u8]| {
                let test = Test { cell, if_dead: pair[0], if_alive: pair[1] };
                if test.if_dead == test.if_alive && cell > 0 {
                    return test.if_dead;
                }
                *known.entry(test).or_insert_with(|| {
                    tests.push(test);
                    tests.len() as u8 + 1
                })
            };
            values = values.chunks(2).map(value).collect();
        }
        tests
    }
}
