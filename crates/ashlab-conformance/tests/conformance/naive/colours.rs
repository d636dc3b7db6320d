//! Life with coloured cells: QuadLife, which includes Immigration, and Levene and Roussos's p2life.

use super::{Block, CENTRE};

/// The number of neighbours in a state.
fn count(block: Block, state: u8) -> i32 {
    (0..9).filter(|&index| index != CENTRE && block[index] == state).count() as i32
}

pub(super) fn quadlife(block: Block) -> u8 {
    match (block[CENTRE], 8 - count(block, 0)) {
        (0, 3) => {
            let majority = (1..=4).find(|&colour| count(block, colour) >= 2);
            let missing = (1..=4).find(|&colour| count(block, colour) == 0);
            majority.or(missing).unwrap()
        }
        (state, 2 | 3) => state,
        _ => 0,
    }
}

pub(super) fn p2life(block: Block, black_wins_tie: &dyn Fn() -> bool) -> u8 {
    const WHITE: u8 = 1;
    const BLACK: u8 = 2;
    let white = count(block, WHITE);
    let black = count(block, BLACK);
    let survives = |own: i32, other: i32| matches!(own - other, 2 | 3) || (own - other == 1 && own >= 2);
    match block[CENTRE] {
        0 if white == 3 && black == 3 && black_wins_tie() => BLACK,
        0 if white == 3 => WHITE,
        0 if black == 3 => BLACK,
        WHITE if survives(white, black) => WHITE,
        BLACK if survives(black, white) => BLACK,
        _ => 0,
    }
}
