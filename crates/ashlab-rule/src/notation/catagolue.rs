//! Catagolue's notations of rules with a longer range: `r5b34t45s34t58` for Larger than Life, and `r2b0001c0s0001f0z`
//! for HROT. Either may start with `g` and a number of states.

use super::birth_survival::is_number;
use super::{Problem, larger_than_life};
use crate::{Counts, Rule};

/// The rule, if `text`, which is compact, has the shape of one.
pub(super) fn parse(text: &str) -> Result<Option<Rule>, Problem> {
    let Some([states, range, birth, survival]) = parts(text) else { return Ok(None) };
    let notation = if let (Some(birth), Some(survival)) = (span(birth), span(survival)) {
        format!("r{range},c{states},m1,s{survival},b{birth},nm")
    } else {
        let (survival, survives_alone) = survival.strip_suffix('z').map_or((survival, false), |rest| (rest, true));
        let (Some(births), Some(survivals)) = (counts(birth, false), counts(survival, survives_alone)) else {
            return Ok(None);
        };
        let digits = range.parse::<usize>().map_or(usize::MAX, |range| range.saturating_mul(range.saturating_add(1)));
        if [birth.len(), survival.len()] != [digits; 2] {
            return Err(format!("at range {range}, birth and survival have {digits} hexadecimal digits each"));
        }
        format!("r{range},c{states},s{survivals},b{births}")
    };
    larger_than_life::parse(&notation)
}

/// The states, the range, birth and survival.
fn parts(text: &str) -> Option<[&str; 4]> {
    let (head, rest) = text.split_once('r')?;
    let states = if head.is_empty() { "2" } else { head.strip_prefix('g')? };
    let (range, lists) = rest.split_once('b')?;
    let (birth, survival) = lists.split_once('s')?;
    (is_number(states) && is_number(range)).then_some([states, range, birth, survival])
}

/// `34t45` as `34..45`.
fn span(text: &str) -> Option<String> {
    let (first, last) = text.split_once('t')?;
    (is_number(first) && is_number(last)).then(|| format!("{first}..{last}"))
}

/// The lowest bit of a hexadecimal number stands for one neighbour, the next for two, and so on.
fn counts(digits: &str, has_zero: bool) -> Option<Counts> {
    let values: Vec<_> = digits.chars().rev().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let bits = values.into_iter().flat_map(|value| (0..4).map(move |place| value >> place & 1 == 1));
    Some((0..).zip([has_zero].into_iter().chain(bits)).filter(|(_, is_set)| *is_set).map(|(n, _)| n..=n).collect())
}
