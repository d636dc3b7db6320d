//! The rules of MCell's families that no other program writes: Vote for Life, Weighted Life and Weighted Generations.

use ashlab_base::{Result, ensure, quoted};

use super::birth_survival::Births;
use super::{Problem, check_states, compact, larger_than_life, rule_error};
use crate::{Counts, Mask, Rule, Table, Weighted};

/// Weighted Life's keys for the cells of the block, in reading order.
const PLACES: [&str; 9] = ["nw", "nn", "ne", "ww", "me", "ee", "sw", "ss", "se"];

/// The counts of the whole block, centre included, that make a cell alive: `46789`.
pub fn vote(text: &str) -> Result<Rule> {
    let digit = |c: char| c.to_digit(10).ok_or_else(|| rule_error(text, format!("`{c}` is not a count")));
    let counts = text.chars().filter(|c| !c.is_whitespace()).map(digit).collect::<Result<Vec<_>>>()?;
    Ok(Births::of(Table::from_fn(|cells| counts.contains(&cells.count_ones())), 2).rule())
}

/// A weight for each place, the states, and the sums for survival and birth: `NW1,NN2,...,HI0,RS2,RS3,RB3`.
pub fn weighted_life(text: &str) -> Result<Rule> {
    let read = || {
        let (mut weights, mut states, mut survival, mut birth) = ([0; 9], 2, Vec::new(), Vec::new());
        for item in compact(text).split(',').filter(|item| !item.is_empty()) {
            match item.split_at_checked(2) {
                Some(("hi", value)) => states = check_states(number(value)?.max(2) as usize)?,
                Some(("rs", value)) => survival.push(number(value)?),
                Some(("rb", value)) => birth.push(number(value)?),
                Some((key, value)) if let Some(place) = PLACES.iter().position(|known| *known == key) => {
                    weights[place] = number(value)?;
                }
                _ => return Err(stray(item)),
            }
        }
        ensure!(survival.len() + birth.len() > 0, "there is no sum for survival (RS) or birth (RB)".into());
        let weighted = Weighted {
            mask: Mask::from_fn(1, |x, y| weights[(3 * y + x + 4) as usize]),
            is_triangular: false,
            state_weights: Weighted::live_state_weights(states),
            birth: counts(&birth),
            survival: counts(&survival),
        };
        Ok(Births::of(weighted.as_table().unwrap_or_default(), states).rule())
    };
    read().map_err(|problem| rule_error(text, problem))
}

/// The states, the weights of states and neighbours, and the sums: `WeightedGen,C4,SW0;2;0;1,PW1;...;1,RS6;7,RB4`.
pub fn weighted_generations(text: &str) -> Result<Rule> {
    let read = || {
        let (mut states, mut lists) = (2, [const { Vec::new() }; 4]);
        for item in compact(text).split(',').filter(|item| !["", "weightedgen"].contains(item)) {
            if let Some(list) = ["sw", "pw", "rs", "rb"].iter().position(|key| item.starts_with(key)) {
                lists[list] =
                    item[2..].split(';').filter(|value| !value.is_empty()).map(number).collect::<Result<_, _>>()?;
            } else {
                states = check_states(number(item.strip_prefix('c').ok_or_else(|| stray(item))?)?.max(0) as usize)?;
            }
        }
        let [by_state, mut by_place, survival, birth] = lists;
        ensure!(by_state.len() == states && by_place.len() == 8, format!("SW must have {states} weights, and PW 8"));
        if by_state.iter().any(|weight| !(0..16).contains(weight))
            || by_place.iter().any(|weight| weight.unsigned_abs() > 127)
        {
            return Err("a state's weight must be from 0 to 15, and a neighbour's from -127 to 127".into());
        } else if survival.iter().chain(&birth).any(|&sum| sum < 0) {
            return Err("the sums for survival and birth must not be negative".into());
        }
        by_place.insert(4, 0);
        let signed = |weight: &i16| format!("{:02x}", if *weight < 0 { 128 - weight } else { *weight });
        let (by_place, by_state): (String, String) =
            (by_place.iter().map(signed).collect(), by_state.iter().map(|weight| format!("{weight:x}")).collect());
        let hrot = format!("r1,c{states},s{},b{},nw{by_place},{by_state}", counts(&survival), counts(&birth));
        larger_than_life::parse(&hrot)?.ok_or_else(|| stray(text))
    };
    read().map_err(|problem| rule_error(text, problem))
}

fn number(text: &str) -> Result<i16, Problem> {
    text.parse().map_err(|_| format!("{} is not a whole number below 32,768", quoted(text)))
}

fn counts(sums: &[i16]) -> Counts {
    sums.iter().map(|&sum| sum.into()..=sum.into()).collect()
}

fn stray(item: &str) -> Problem {
    format!("{} has no meaning in this family", quoted(item))
}
