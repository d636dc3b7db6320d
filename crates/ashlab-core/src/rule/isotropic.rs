//! Hensel's notation for isotropic rules, as in `B2-a/S12`: letters after a count pick among its arrangements.

use super::table::{CENTRE, Table};

/// Each letter, with one arrangement of it for each count from 1 to 4, or 0 where it has none. An arrangement is a
/// neighbourhood's bits in reading order. Those of counts 5 to 7 are the complements of 3 to 1.
const LETTERS: [(char, [u16; 4]); 13] = [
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
];

const NEIGHBOURS: u16 = 0b111_101_111;

/// The letters of a count, each with an arrangement. Counts 0 and 8 have one arrangement and no letter.
fn arrangements(count: u8) -> Vec<(Option<char>, u16)> {
    let (fewer, flip) = if count > 4 { (8 - count, NEIGHBOURS) } else { (count, 0) };
    let Some(column) = usize::from(fewer).checked_sub(1) else { return vec![(None, flip)] };
    let defined = LETTERS.iter().filter(|(_, cells)| cells[column] != 0);
    defined.map(|(letter, cells)| (Some(*letter), cells[column] ^ flip)).collect()
}

/// An arrangement's rotations and reflections.
fn images(cells: u16) -> impl Iterator<Item = u16> {
    let moved = |cells: u16, to: fn(u16, u16) -> u16| {
        (0..9).fold(0, |image, bit| image | (cells >> bit & 1) << to(bit / 3, bit % 3))
    };
    let rotations = std::iter::successors(Some(cells), move |&cells| Some(moved(cells, |y, x| 3 * x + 2 - y))).take(4);
    rotations.flat_map(move |cells| [cells, moved(cells, |y, x| 3 * y + 2 - x)])
}

/// Whether `list` is digits, each perhaps followed by letters.
pub(super) fn is_list(list: &str) -> bool {
    let is_letter = |c: char| c == '-' || LETTERS.iter().any(|(letter, _)| *letter == c);
    !list.starts_with(is_letter) && list.chars().all(|c| c.is_ascii_digit() || is_letter(c))
}

/// The table of two lists that pass [`is_list`], or what is wrong with them.
pub(super) fn table(birth: &str, survival: &str) -> Result<Table, String> {
    let mut table = Table::default();
    for (list, centre) in [(birth, 0), (survival, CENTRE)] {
        for (start, digit) in list.match_indices(|c: char| c.is_ascii_digit()) {
            let count = digit.as_bytes()[0] - b'0';
            if count > 8 {
                return Err("9 is not a possible neighbour count".into());
            }
            let letters = list[start + 1..].split(|c: char| c.is_ascii_digit()).next().unwrap_or_default();
            let (named, wanted) = letters
                .strip_prefix('-')
                .filter(|rest| !rest.is_empty())
                .map_or((letters, !letters.is_empty()), |rest| (rest, false));
            let known = arrangements(count);
            if let Some(stray) = named.chars().find(|&c| !known.iter().any(|(letter, _)| *letter == Some(c))) {
                return Err(format!("{count}{stray} is not an arrangement of neighbours"));
            }
            let chosen =
                known.into_iter().filter(|(letter, _)| letter.is_some_and(|letter| named.contains(letter)) == wanted);
            chosen.flat_map(|(_, cells)| images(cells)).for_each(|cells| table.set(cells | centre));
        }
    }
    Ok(table)
}

/// The canonical spelling: letters in order, and the `-` form only where it is shorter.
pub(super) fn spelling(table: &Table) -> String {
    let list = |centre: u16| -> String {
        let item = |count: u8| {
            let (on, off): (Vec<_>, Vec<_>) =
                arrangements(count).into_iter().partition(|(_, cells)| table.get(cells | centre));
            let letters =
                |chosen: &[(Option<char>, u16)]| chosen.iter().filter_map(|(letter, _)| *letter).collect::<String>();
            match (on.len(), off.len()) {
                (0, _) => String::new(),
                (_, 0) => count.to_string(),
                (kept, dropped) if dropped + 1 < kept => format!("{count}-{}", letters(&off)),
                _ => format!("{count}{}", letters(&on)),
            }
        };
        (0..=8).map(item).collect()
    };
    format!("B{}/S{}", list(0), list(CENTRE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_letters_share_out_every_arrangement_once() {
        let mut owners = [0; 512];
        for (count, (_, cells)) in
            (0..=8).flat_map(|count| arrangements(count).into_iter().map(move |found| (count, found)))
        {
            assert_eq!(cells.count_ones(), u32::from(count));
            images(cells)
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .for_each(|image| owners[usize::from(image)] += 1);
        }
        assert!((0..512).all(|cells| owners[usize::from(cells)] == i32::from(cells & CENTRE == 0)));
    }
}
