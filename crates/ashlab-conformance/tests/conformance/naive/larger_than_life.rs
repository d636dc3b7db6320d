//! Larger than Life and HROT, in which a weighted sum over a neighbourhood of any range decides birth and survival.

use std::ops::RangeInclusive;

use super::{Surroundings, generations};

pub(crate) struct LargerThanLife {
    pub(super) states: usize,
    birth: Vec<RangeInclusive<i64>>,
    survival: Vec<RangeInclusive<i64>>,
    /// The (dx, dy, weight) of each cell that counts.
    neighbours: Vec<(i64, i64, i64)>,
    state_weights: Vec<i64>,
    is_triangular: bool,
}

impl LargerThanLife {
    /// Reads `R5,C0,M1,S34..58,B34..45,NM` or `R3,C2,S0,7-12,B8,12,N2`.
    pub(super) fn parse(text: &str) -> Self {
        let (text, neighbourhood) = text.split_once(",N").unwrap_or((text, "M"));
        let (text, birth) = text.split_once(",B").unwrap();
        let (text, survival) = text.split_once(",S").unwrap();
        let (text, middle) = text.split_once(",M").unwrap_or((text, "0"));
        let (range, states) = text[1..].split_once(",C").unwrap();
        let range: i64 = range.parse().unwrap();
        let states = states.parse::<usize>().unwrap().max(2);

        let (shape, digits) = neighbourhood.split_at(1);
        let digits = digits.trim_end_matches(['H', 'L']);
        let (digits, state_weights) = match digits.split_once(',') {
            Some((digits, by_state)) => (digits, hexadecimal(by_state)),
            None => (digits, (0..states).map(|state| i64::from(state == 1)).collect()),
        };
        let digits = hexadecimal(digits);

        let mut neighbours = Vec::new();
        let half_width = if shape == "L" { 2 * range } else { range };
        for dy in -range..=range {
            for dx in -half_width..=half_width {
                let extra = i64::from((dx, dy) == (0, 0) && middle == "1");
                neighbours.push((dx, dy, weight(shape, &digits, range, dx, dy) + extra));
            }
        }
        neighbours.retain(|&(_, _, weight)| weight != 0);
        let is_triangular = neighbourhood.ends_with('L');
        Self { states, birth: sums(birth), survival: sums(survival), neighbours, state_weights, is_triangular }
    }

    pub(super) fn max_offset(&self) -> i64 {
        self.neighbours.iter().map(|(dx, dy, _)| dx.abs().max(dy.abs())).max().unwrap_or(0)
    }

    pub(super) fn next_state(&self, cell: &Surroundings<'_>) -> u8 {
        let down = if self.is_triangular && cell.is_flipped() { -1 } else { 1 };
        let mut sum = 0;
        for &(dx, dy, weight) in &self.neighbours {
            sum += weight * self.state_weights[usize::from((cell.state_at)(dx, down * dy))];
        }
        let state = (cell.state_at)(0, 0);
        let listed = if state == 0 { &self.birth } else { &self.survival };
        generations(state, listed.iter().any(|sums| sums.contains(&sum)), self.states)
    }
}

fn hexadecimal(text: &str) -> Vec<i64> {
    text.chars().map(|digit| digit.to_digit(16).unwrap().into()).collect()
}

/// Reads `34..58` or `0,7-12`.
fn sums(list: &str) -> Vec<RangeInclusive<i64>> {
    let range = |item: &str| {
        let (first, last) = item.split_once("..").or(item.split_once('-')).unwrap_or((item, item));
        first.parse().unwrap()..=last.parse().unwrap()
    };
    list.split_terminator(',').map(range).collect()
}

/// The weight of the cell at an offset, in the neighbourhood of range `r` that is written `N`, `shape` and `digits`.
fn weight(shape: &str, digits: &[i64], r: i64, x: i64, y: i64) -> i64 {
    let cells = ((2 * r + 1) * (2 * r + 1)) as usize;
    let index = ((y + r) * (2 * r + 1) + x + r) as usize;
    // The top bit of a written weight is its sign.
    let signed = |value: i64, sign_bit: i64| if value >= sign_bit { sign_bit - value } else { value };
    match shape {
        "G" => (r + 1 - x.abs()) * (r + 1 - y.abs()),
        "W" if digits.len() == cells => signed(digits[index], 0x8),
        "W" => signed(16 * digits[2 * index] + digits[2 * index + 1], 0x80),
        _ if (x, y) == (0, 0) => 0,
        "@" => {
            let bit = if index < cells / 2 { index } else { index - 1 };
            digits[bit / 4] >> (3 - bit % 4) & 1
        }
        _ => includes(shape, r, x, y).into(),
    }
}

fn includes(shape: &str, r: i64, x: i64, y: i64) -> bool {
    match shape {
        "M" => true,
        "N" => x.abs() + y.abs() <= r,
        "C" => x * x + y * y <= r * r + r,
        "2" => x * x + y * y <= r * r,
        "+" => x == 0 || y == 0,
        "X" => x.abs() == y.abs(),
        "*" => x == 0 || y == 0 || x.abs() == y.abs(),
        "#" => x.abs() == 1 || y.abs() == 1,
        "B" => (x + y) % 2 != 0,
        "D" => (x + y) % 2 == 0,
        "H" => (x - y).abs() <= r,
        "A" => x == 0 || y == 0 || x == y,
        "3" => (x == 0 && y < 0) || (y == 0 && x < 0) || (x == y && x > 0),
        "L" if y < 0 => x.abs() <= 2 * r + 1 + y,
        "L" => x.abs() <= 2 * r - y,
        _ => panic!("the naive evaluator does not know the neighbourhood N{shape}"),
    }
}
