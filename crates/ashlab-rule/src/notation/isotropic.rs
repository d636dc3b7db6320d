//! Lists of neighbour counts, in which letters after a count pick among its arrangements: Hensel's letters in the Moore
//! neighbourhood, as in `B2-a/S12`, and Callahan's in the hexagonal one, as in `B2o/S2m34H`.

use ashlab_base::ensure;

use crate::truth_table::{CENTRE, HEXAGONAL, MOORE, Table, VON_NEUMANN};

pub(super) struct Neighbourhood {
    pub cells: u16,
    pub(super) suffix: &'static str,
    /// The places of the neighbours in the block, clockwise, and how many of them make one turn.
    ring: &'static [u16],
    turn: usize,
    /// Each letter, with one arrangement of it for each count from 1 to half the neighbours, or 0 where it has none. An
    /// arrangement is a block's bits in reading order. Those of the higher counts are the complements of the lower.
    letters: &'static [(char, [u16; 4])],
}

/// In the order in which they are tried for a table's notation.
pub(super) const NEIGHBOURHOODS: [Neighbourhood; 3] = [
    Neighbourhood {
        cells: MOORE,
        suffix: "",
        ring: &[1, 2, 5, 8, 7, 6, 3, 0],
        turn: 2,
        letters: &[
            ('a', [0, 0b110_000_000, 0b110_100_000, 0b111_100_000]),
            ('c', [0b100_000_000, 0b101_000_000, 0b101_000_100, 0b101_000_101]),
            ('e', [0b010_000_000, 0b010_100_000, 0b010_101_000, 0b010_101_010]),
            ('i', [0, 0b010_000_010, 0b111_000_000, 0b110_000_110]),
            ('j', [0, 0, 0b110_001_000, 0b110_001_010]),
            ('k', [0, 0b100_001_000, 0b100_001_010, 0b110_001_100]),
            ('n', [0, 0b100_000_001, 0b110_000_100, 0b111_000_100]),
            ('q', [0, 0, 0b110_000_001, 0b110_100_001]),
            ('r', [0, 0, 0b110_000_010, 0b110_101_000]),
            ('t', [0, 0, 0, 0b111_000_010]),
            ('w', [0, 0, 0, 0b110_001_001]),
            ('y', [0, 0, 0b101_000_010, 0b110_000_101]),
            ('z', [0, 0, 0, 0b110_000_011]),
        ],
    },
    Neighbourhood {
        cells: HEXAGONAL,
        suffix: "H",
        ring: &[1, 5, 8, 7, 3, 0],
        turn: 1,
        // Ortho, meta and para, as on a benzene ring.
        letters: &[
            ('o', [0, 0b110_000_000, 0b110_100_000, 0]),
            ('m', [0, 0b010_100_000, 0b110_000_001, 0]),
            ('p', [0, 0b010_000_010, 0b010_100_001, 0]),
        ],
    },
    Neighbourhood { cells: VON_NEUMANN, suffix: "V", ring: &[1, 5, 7, 3], turn: 1, letters: &[] },
];

/// The letter for some live neighbours, if the table can be written with letters.
pub fn arrangement(table: &Table, cells: u16) -> Option<char> {
    let neighbourhood = NEIGHBOURHOODS.iter().find(|known| known.cells == table.neighbours())?;
    let [birth, survival] = neighbourhood.lists(table);
    neighbourhood.letter_of_each()[usize::from(cells)].filter(|_| neighbourhood.table(&birth, &survival) == Ok(*table))
}

/// Whether `list` is digits, each perhaps followed by letters of some neighbourhood.
pub(super) fn is_list(list: &str) -> bool {
    let is_letter =
        |c: char| c == '-' || NEIGHBOURHOODS.iter().flat_map(|known| known.letters).any(|(letter, _)| *letter == c);
    !list.starts_with(is_letter) && list.chars().all(|c| c.is_ascii_digit() || is_letter(c))
}

impl Neighbourhood {
    /// The letters of a count, each with one of its arrangements.
    fn arrangements(&self, count: usize) -> impl Iterator<Item = (char, u16)> {
        let (fewer, flip) =
            if 2 * count > self.ring.len() { (self.ring.len() - count, self.cells) } else { (count, 0) };
        let defined = self.letters.iter().filter(move |(_, cells)| fewer > 0 && cells[fewer - 1] != 0);
        defined.map(move |(letter, cells)| (*letter, cells[fewer - 1] ^ flip))
    }

    /// The letter of each arrangement of the neighbours that has one.
    pub(super) fn letter_of_each(&self) -> [Option<char>; 512] {
        let (mut letters, length) = ([None; 512], self.ring.len());
        for (letter, cells) in (0..length).flat_map(|count| self.arrangements(count)) {
            for (first, step) in (0..length).step_by(self.turn).flat_map(|first| [(first, 1), (first, length - 1)]) {
                let moved =
                    |at: usize| (cells >> (8 - self.ring[at]) & 1) << (8 - self.ring[(first + step * at) % length]);
                letters[usize::from((0..length).map(moved).sum::<u16>())] = Some(letter);
            }
        }
        letters
    }

    /// The table of two lists that pass [`is_list`], or what is wrong with them.
    pub(super) fn table(&self, birth: &str, survival: &str) -> Result<Table, String> {
        // For each centre and count, the letters named and whether they are the ones wanted.
        let mut items: [[Vec<(&str, bool)>; 9]; 2] = Default::default();
        for (list, items) in [birth, survival].into_iter().zip(&mut items) {
            for (start, digit) in list.match_indices(|c: char| c.is_ascii_digit()) {
                let count = usize::from(digit.as_bytes()[0] - b'0');
                ensure!(count <= self.ring.len(), format!("{count} is not a possible neighbour count"));
                let letters = list[start + 1..].split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
                let (named, wanted) =
                    letters.strip_prefix('-').map_or((letters, !letters.is_empty()), |rest| (rest, false));
                if let Some(stray) = named.chars().find(|&c| !self.arrangements(count).any(|(letter, _)| letter == c)) {
                    return Err(format!("{count}{stray} is not an arrangement of neighbours"));
                }
                items[count].push((named, wanted));
            }
        }
        let letters = self.letter_of_each();
        Ok(Table::from_fn(|cells| {
            let around = cells & self.cells;
            let is_named = |named: &str| letters[usize::from(around)].is_some_and(|letter| named.contains(letter));
            let items = &items[usize::from(cells & CENTRE != 0)][around.count_ones() as usize];
            items.iter().any(|(named, wanted)| is_named(named) == *wanted)
        }))
    }

    /// The canonical lists for birth and survival: letters in order, and the `-` form only where it is shorter. They
    /// give the table back if any lists do.
    pub(super) fn lists(&self, table: &Table) -> [String; 2] {
        [0, CENTRE].map(|centre| {
            let item = |count: usize| {
                let (on, off): (Vec<_>, Vec<_>) =
                    self.arrangements(count).partition(|(_, cells)| table.get(cells | centre));
                let letters = |chosen: &[(char, u16)]| chosen.iter().map(|(letter, _)| letter).collect::<String>();
                let sample: u16 = self.ring[..count].iter().map(|place| 256 >> place).sum();
                match (on.len(), off.len()) {
                    (0, _) | (_, 0) if table.get(sample | centre) => count.to_string(),
                    (0, _) | (_, 0) => String::new(),
                    (kept, dropped) if dropped + 1 < kept => format!("{count}-{}", letters(&off)),
                    _ => format!("{count}{}", letters(&on)),
                }
            };
            (0..=self.ring.len()).map(item).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_letters_share_out_every_arrangement_once() {
        for (known, lettered) in [(&NEIGHBOURHOODS[0], 1..=7), (&NEIGHBOURHOODS[1], 2..=4)] {
            let letters = known.letter_of_each();
            for cells in (0..512u16).filter(|cells| cells & !known.cells == 0) {
                assert_eq!(letters[usize::from(cells)].is_some(), lettered.contains(&cells.count_ones()));
            }
            for count in lettered {
                for (letter, cells) in known.arrangements(count as usize) {
                    assert_eq!((cells.count_ones(), letters[usize::from(cells)]), (count, Some(letter)));
                }
            }
        }
    }
}
