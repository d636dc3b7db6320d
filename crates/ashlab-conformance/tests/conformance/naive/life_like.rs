//! Rules of range 1 in which one state is alive: B/S with or without Hensel's letters, MAP, Wolfram and Generations.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::{Block, CENTRE, generations};

// The neighbours' indices in a block, clockwise from north.
const MOORE: &[usize] = &[1, 2, 5, 8, 7, 6, 3, 0];
const HEXAGONAL: &[usize] = &[1, 5, 8, 7, 3, 0];
const VON_NEUMANN: &[usize] = &[1, 5, 7, 3];

/// One arrangement for each of Hensel's letters, as the three rows of a block. Its rotations and reflections have the
/// same letter. With more than half of the neighbours alive, the letter is that of the dead ones.
const MOORE_LETTERS: &str = "
    c:o../.../... e:.o./.../...
    c:o.o/.../... e:.o./o../... k:o../..o/... a:oo./.../... i:.o./.../.o. n:o../.../..o
    c:o.o/.../o.. e:.o./o.o/... k:o../..o/.o. a:oo./o../... i:ooo/.../... n:oo./.../o.. y:o.o/.../.o. q:oo./.../..o
    j:oo./..o/... r:oo./.../.o.
    c:o.o/.../o.o e:.o./o.o/.o. k:oo./..o/o.. a:ooo/o../... i:oo./.../oo. n:ooo/.../o.. y:oo./.../o.o q:oo./o../..o
    j:oo./..o/.o. r:oo./o.o/... t:ooo/.../.o. w:oo./..o/..o z:oo./.../.oo";

/// The same for the hexagonal letters: ortho, meta and para.
const HEXAGONAL_LETTERS: &str = "
    o:oo./.../... m:o../..o/... p:o../.../..o
    o:oo./..o/... m:oo./.../..o p:o../..o/.o.";

pub(crate) struct LifeLike {
    pub(super) states: usize,
    pub(super) neighbours: &'static [usize],
    /// Whether the centre is alive next, for each block of live and dead cells, by its `binary` number.
    outcomes: Vec<bool>,
}

/// The number with these binary digits, the most significant first.
fn binary(digits: impl IntoIterator<Item = bool>) -> usize {
    digits.into_iter().fold(0, |number, digit| 2 * number + usize::from(digit))
}

impl LifeLike {
    fn new(states: usize, neighbours: &'static [usize], is_alive_next: impl Fn([bool; 9]) -> bool) -> Self {
        let blocks = (0..512).map(|number| std::array::from_fn(|index| number >> (8 - index) & 1 == 1));
        Self { states, neighbours, outcomes: blocks.map(is_alive_next).collect() }
    }

    pub(super) fn parse(text: &str) -> Self {
        if let Some(rest) = text.strip_prefix("MAP") {
            Self::parse_map(rest)
        } else if let Some(number) = text.strip_prefix('W') {
            let number: u8 = number.parse().unwrap();
            Self::new(2, MOORE, |alive| alive[CENTRE] || number >> binary([alive[0], alive[1], alive[2]]) & 1 == 1)
        } else {
            Self::parse_lists(text)
        }
    }

    /// Base 64 with a bit for each arrangement of the neighbours and the centre, and for Generations `/states`.
    fn parse_map(text: &str) -> Self {
        let (length, neighbours) = match text.len() {
            86.. => (86, MOORE),
            22.. => (22, HEXAGONAL),
            _ => (6, VON_NEUMANN),
        };
        let bytes = BASE64_STANDARD_NO_PAD.decode(&text[..length]).unwrap();
        let states = text[length..].strip_prefix('/').map_or(2, |states| states.parse().unwrap());
        Self::new(states, neighbours, |alive| {
            let cells = (0..9).filter(|index| *index == CENTRE || neighbours.contains(index));
            let bit = binary(cells.map(|index| alive[index]));
            bytes[bit / 8] & 0x80 >> (bit % 8) != 0
        })
    }

    /// `Bbirth/Ssurvival` or `survival/birth/states`, and then perhaps `H` or `V`.
    fn parse_lists(text: &str) -> Self {
        let neighbours = match text.chars().last() {
            Some('H') => HEXAGONAL,
            Some('V') => VON_NEUMANN,
            _ => MOORE,
        };
        let parts: Vec<_> = text.trim_end_matches(['H', 'V']).split('/').collect();
        let (birth, survival, states) = match parts[..] {
            [birth, survival] => (&birth[1..], &survival[1..], 2),
            [survival, birth, states] => (birth, survival, states.parse().unwrap()),
            _ => panic!("the naive evaluator cannot parse {text}"),
        };
        Self::new(states, neighbours, |alive| {
            is_listed(if alive[CENTRE] { survival } else { birth }, neighbours, alive)
        })
    }

    pub(super) fn is_alive_next(&self, alive: [bool; 9]) -> bool {
        self.outcomes[binary(alive)]
    }

    pub(super) fn next_state(&self, block: Block) -> u8 {
        generations(block[CENTRE], self.is_alive_next(block.map(|state| state == 1)), self.states)
    }
}

/// Whether a list such as `2-a34ce` includes this arrangement of live neighbours.
fn is_listed(list: &str, neighbours: &[usize], alive: [bool; 9]) -> bool {
    let count = neighbours.iter().filter(|&&index| alive[index]).count();
    let Some((_, rest)) = list.split_once(&count.to_string()) else { return false };
    let letters = rest.split(|c: char| c.is_ascii_digit()).next().unwrap();
    if letters.is_empty() {
        return true;
    }
    let minority = if 2 * count > neighbours.len() { alive.map(|is_alive| !is_alive) } else { alive };
    letters.contains(letter(neighbours, minority)) != letters.starts_with('-')
}

fn letter(neighbours: &[usize], alive: [bool; 9]) -> &'static str {
    // A quarter turn moves a Moore neighbour two places on. A sixth of a turn moves a hexagonal one to the next.
    let (letters, turn) = if neighbours == MOORE { (MOORE_LETTERS, 2) } else { (HEXAGONAL_LETTERS, 1) };
    let size = neighbours.len();
    for entry in letters.split_whitespace() {
        let (letter, rows) = entry.split_once(':').unwrap();
        let example: Vec<_> = rows.chars().filter(|&c| c != '/').map(|c| c == 'o').collect();
        let matches = |from: usize, to: usize| example[neighbours[from]] == alive[neighbours[to % size]];
        for start in (0..size).step_by(turn) {
            let is_rotation = (0..size).all(|place| matches(place, start + place));
            let is_reflection = (0..size).all(|place| matches(place, start + size - place));
            if is_rotation || is_reflection {
                return letter;
            }
        }
    }
    panic!("{alive:?} has no letter")
}
