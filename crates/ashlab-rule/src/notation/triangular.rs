//! Rules on triangles, as LifeViewer writes them: `B456/S34L`, or `34/456/3L` with dying states.

use ashlab_base::ensure;

use super::Problem;
use super::birth_survival::{parse_states, split_lists, without_states};
use crate::{Counts, Definition, Mask, Rule, Weighted};

/// The digits of the counts from 0 to 12.
const DIGITS: &str = "0123456789xyz";

/// The three rings of neighbours around a triangle that points down: those across an edge, the six at the sides of its
/// corners, and the three opposite its corners. Each row of the array is a row of cells.
const RINGS: [&[u8; 5]; 3] = [b"oseso", b"se.es", b".sos."];

/// Each suffix, with the rings that it counts.
const NEIGHBOURHOODS: [(&str, &str); 7] =
    [("L", "eso"), ("LE", "e"), ("LV", "so"), ("LI", "eo"), ("LO", "s"), ("LB", "es"), ("LR", "o")];

/// The rule, if `text`, which is compact, has the shape of one.
pub(super) fn parse(text: &str) -> Result<Option<Rule>, Problem> {
    // The suffix may come before or after the number of states.
    let (rest, last) = without_suffix(text);
    let (rest, states) = without_states(rest);
    let (rest, inner) = if last.is_none() { without_suffix(rest) } else { (rest, None) };
    let is_list = |list: &str| list.chars().all(|digit| DIGITS.contains(digit));
    let lists = split_lists(rest).filter(|lists| lists.iter().all(|list| is_list(list)));
    let (Some((suffix, rings)), Some(lists)) = (last.or(inner), lists) else { return Ok(None) };

    let ring = |x: i64, y: i64| RINGS.get((y + 1) as usize).map_or('.', |row| row[(x + 2) as usize].into());
    let mask = Mask::from_fn(2, |x, y| rings.contains(ring(x, y)).into());
    let most = *mask.counts(1).end() as usize;
    if let Some(digit) = lists.concat().chars().find(|&digit| !DIGITS[..=most].contains(digit)) {
        return Err(format!("{} is not a possible neighbour count", digit.to_ascii_uppercase()));
    }
    let listed =
        |list: &'_ str| (0..).zip(DIGITS.chars()).filter(|(_, digit)| list.contains(*digit)).collect::<Vec<_>>();
    let [birth, survival] = lists.map(|list| listed(list).iter().map(|&(count, _)| count..=count).collect::<Counts>());
    let [b, s] = lists.map(|list| listed(list).iter().map(|(_, digit)| digit.to_ascii_uppercase()).collect::<String>());
    let states = states.map_or(Ok(2), parse_states)?;
    ensure!(states == 2 || !birth.contains(0), "birth in empty space (B0) needs two states".into());
    let name = if states == 2 { format!("B{b}/S{s}{suffix}") } else { format!("{s}/{b}/{states}{suffix}") };
    let state_weights = Weighted::live_state_weights(states);
    let weighted = Weighted { mask, is_triangular: true, state_weights, birth, survival };
    Ok(Some(Rule::new(Definition::Weighted(weighted), states, name)))
}

fn without_suffix(rule: &str) -> (&str, Option<(&'static str, &'static str)>) {
    let stripped = |known: (&'static str, _)| Some((rule.strip_suffix(&known.0.to_ascii_lowercase())?, Some(known)));
    NEIGHBOURHOODS.into_iter().find_map(stripped).unwrap_or((rule, None))
}
