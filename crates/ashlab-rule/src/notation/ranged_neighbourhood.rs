//! The neighbourhoods of Larger than Life and HROT: what follows the `N`.

use ashlab_base::{ensure, quoted};

use super::Problem;
use crate::{Mask, Weighted};

const MAX_RANGE: i64 = 500;
const MAX_GAUSSIAN_RANGE: i64 = 50;

pub(super) struct Shape {
    pub(super) mask: Mask,
    pub(super) is_triangular: bool,
    pub(super) state_weights: Vec<u8>,
    pub(super) canonical: String,
}

impl Shape {
    /// `text` is in lower case.
    pub(super) fn parse(text: &str, range: i64, counts_centre: bool, states: usize) -> Result<Self, Problem> {
        let max_range = match text {
            "l" => MAX_RANGE / 2,
            "g" => MAX_GAUSSIAN_RANGE,
            _ => MAX_RANGE,
        };
        ensure!((1..=max_range).contains(&range), format!("the range must be from 1 to {max_range}"));
        let mut state_weights = Weighted::live_state_weights(states);
        let centre = i16::from(counts_centre);
        let Some(drawing) = text.strip_prefix(['@', 'w']) else {
            let mask = named(text, range, centre)?;
            return Ok(Self { mask, is_triangular: text == "l", state_weights, canonical: text.to_ascii_uppercase() });
        };

        let (drawing, tiling) = drawing.split_at(drawing.strip_suffix(['h', 'l']).unwrap_or(drawing).len());
        let (cells, by_state) = drawing.split_once(',').map_or((drawing, None), |(cells, rest)| (cells, Some(rest)));
        let mask =
            if text.starts_with('@') { custom(&hex(drawing)?, range, centre)? } else { weighted(&hex(cells)?, range)? };
        if let Some(by_state) = by_state {
            state_weights = Some(hex(by_state)?).filter(|weights| weights.len() == states).ok_or_else(|| {
                format!("the weights of the states must be {states} hexadecimal digits, one for each")
            })?;
        }
        let canonical = format!("{}{drawing}{}", text[..1].to_ascii_uppercase(), tiling.to_ascii_uppercase());
        Ok(Self { mask, is_triangular: tiling == "l", state_weights, canonical })
    }
}

fn named(letter: &str, r: i64, centre: i16) -> Result<Mask, Problem> {
    let includes: fn(i64, i64, i64) -> bool = match letter {
        "m" => |_, _, _| true,
        "n" => |x, y, r| x.abs() + y.abs() <= r,
        "c" => |x, y, r| x * x + y * y <= r * r + r,
        "2" => |x, y, r| x * x + y * y <= r * r,
        "+" => |x, y, _| x == 0 || y == 0,
        "x" => |x, y, _| x.abs() == y.abs(),
        "*" => |x, y, _| x == 0 || y == 0 || x.abs() == y.abs(),
        "#" => |x, y, _| x.abs() == 1 || y.abs() == 1,
        "b" => |x, y, _| (x + y) % 2 != 0,
        "d" => |x, y, _| (x + y) % 2 == 0,
        "h" => |x, y, r| (x - y).abs() <= r,
        "a" => |x, y, _| x == 0 || y == 0 || x == y,
        "3" => |x, y, _| (x == 0 && y < 0) || (y == 0 && x < 0) || (x == y && x > 0),
        "l" => |x, y, r| y.abs() <= r && x.abs() <= 2 * r - y.abs() + i64::from(y < 0),
        "g" => {
            // As in Golly, the centre always has its weight, and M1 adds one more.
            let weight = |x: i64, y: i64| ((r + 1 - x.abs()) * (r + 1 - y.abs())) as i16;
            return Ok(Mask::from_fn(r as usize, |x, y| weight(x, y) + if (x, y) == (0, 0) { centre } else { 0 }));
        }
        _ => {
            let name = quoted(&format!("N{}", letter.to_ascii_uppercase()));
            let known = "M N C 2 + X * # B D H A 3 L G @ W";
            return Err(format!("{name} is not a neighbourhood: N takes one of {known}"));
        }
    };
    let reach = if letter == "l" { 2 * r } else { r };
    Ok(Mask::from_fn(reach as usize, |x, y| if (x, y) == (0, 0) { centre } else { includes(x, y, r).into() }))
}

fn hex(digits: &str) -> Result<Vec<u8>, Problem> {
    let value = |digit: char| digit.to_digit(16).ok_or_else(|| format!("`{digit}` is not a hexadecimal digit"));
    digits.chars().map(|digit| value(digit).map(|value| value as u8)).collect()
}

/// The number of a cell in reading order.
fn place(x: i64, y: i64, range: i64) -> usize {
    ((y + range) * (2 * range + 1) + x + range) as usize
}

/// One bit for each cell but the centre.
fn custom(digits: &[u8], range: i64, centre: i16) -> Result<Mask, Problem> {
    let middle = place(0, 0, range);
    let wanted = middle / 2;
    ensure!(digits.len() == wanted, format!("a custom neighbourhood of range {range} has {wanted} hexadecimal digits"));
    Ok(Mask::from_fn(range as usize, |x, y| {
        let bit = place(x, y, range) - usize::from(place(x, y, range) > middle);
        if (x, y) == (0, 0) { centre } else { (digits[bit / 4] >> (3 - bit % 4) & 1).into() }
    }))
}

/// One or two digits for each cell, of which the top bit is a minus sign.
fn weighted(digits: &[u8], range: i64) -> Result<Mask, Problem> {
    let cells = place(range, range, range) + 1;
    let width = [1, 2].into_iter().find(|width| width * cells == digits.len()).ok_or_else(|| {
        format!("a weighted neighbourhood of range {range} has {cells} or {} hexadecimal digits", 2 * cells)
    })?;
    let sign = 1 << (4 * width - 1);
    Ok(Mask::from_fn(range as usize, |x, y| {
        let value =
            digits[width * place(x, y, range)..][..width].iter().fold(0, |value, &digit| 16 * value + i16::from(digit));
        if value >= sign { sign - value } else { value }
    }))
}
