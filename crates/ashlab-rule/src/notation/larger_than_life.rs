//! Larger than Life (`R5,C0,M1,S34..58,B34..45,NM`, or Evans's `5,34,45,34,58`) and HROT (`R5,C2,S33-57,B34-45`).

use std::ops::RangeInclusive;

use ashlab_base::{ensure, quoted, with_commas};

use super::ranged_neighbourhood::Shape;
use super::{Problem, check_states};
use crate::{Counts, Definition, Rule, Weighted};

/// The fields of a rule, in any of the notations.
#[derive(Default)]
struct Fields<'a> {
    range: Option<i64>,
    states: Option<i64>,
    /// Only Larger than Life has this.
    counts_centre: Option<i64>,
    survival: Option<Vec<RangeInclusive<i64>>>,
    birth: Option<Vec<RangeInclusive<i64>>>,
    shape: Option<&'a str>,
}

/// The rule, if `text`, which is compact, has the shape of one.
pub(super) fn parse(text: &str) -> Result<Option<Rule>, Problem> {
    if !text.contains(',') || !text.trim_start_matches('r').starts_with(|c: char| c.is_ascii_digit()) {
        return Ok(None);
    }
    let fields = if text.starts_with('r') {
        parse_fields(text)?
    } else {
        let numbers = text.split(',').take(6).map(number).collect::<Result<Vec<_>, _>>()?;
        let [range, b_min, b_max, s_min, s_max] = numbers[..] else {
            return Err("Evans's notation is five numbers: the range, then two for birth and two for survival".into());
        };
        let (birth, survival) = (Some(vec![b_min..=b_max]), Some(vec![s_min..=s_max]));
        Fields { range: Some(range), counts_centre: Some(1), birth, survival, ..Fields::default() }
    };
    assemble(fields).map(Some)
}

fn number(text: &str) -> Result<i64, Problem> {
    let parsed = text.parse::<u32>().ok().filter(|_| !text.starts_with('+'));
    parsed.map(i64::from).ok_or_else(|| format!("{} is not a whole number below 2^32", quoted(text)))
}

/// `7`, `7-12` or `7..12`.
pub(super) fn range(text: &str) -> Result<RangeInclusive<i64>, Problem> {
    let (first, last) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
    Ok(number(first)?..=number(last)?)
}

fn parse_fields(text: &str) -> Result<Fields<'_>, Problem> {
    // The neighbourhood comes last, and may hold a comma of its own.
    let (head, shape) = text.split_once(",n").map_or((text, None), |(head, shape)| (head, Some(shape)));
    let (mut fields, mut letter) = (Fields { shape, ..Fields::default() }, 'r');
    for item in head.split(',').filter(|item| !item.is_empty()) {
        let value = item.strip_prefix(|c: char| c.is_ascii_alphabetic());
        letter = value.and(item.chars().next()).unwrap_or(letter);
        let is_repeated = match (letter, value) {
            ('r', Some(value)) => fields.range.replace(number(value)?).is_some(),
            ('c', Some(value)) => fields.states.replace(number(value)?).is_some(),
            ('m', Some(value)) => fields.counts_centre.replace(number(value)?).is_some(),
            ('s' | 'b', _) => {
                let list = if letter == 's' { &mut fields.survival } else { &mut fields.birth };
                let is_repeated = value.is_some() && list.is_some();
                let counts = Some(value.unwrap_or(item)).filter(|counts| !counts.is_empty());
                list.get_or_insert_default().extend(counts.map(range).transpose()?);
                is_repeated
            }
            _ => return Err(format!("{} is not one of the fields R, C, M, S, B and N", quoted(item))),
        };
        ensure!(!is_repeated, format!("{} comes twice", letter.to_ascii_uppercase()));
    }
    Ok(fields)
}

fn assemble(fields: Fields<'_>) -> Result<Rule, Problem> {
    let (Some(range), Some(survival), Some(birth)) = (fields.range, fields.survival, fields.birth) else {
        return Err("it needs R, S and B".into());
    };
    let states = check_states(fields.states.unwrap_or(0).max(2) as usize)?;
    ensure!(fields.counts_centre <= Some(1), "M must be 0 or 1".into());
    let shape_with = |centre| Shape::parse(fields.shape.unwrap_or("m"), range, centre == Some(1), states);
    let shape = shape_with(fields.counts_centre)?;
    let max_count = *shape.mask.counts(shape.state_weights.iter().copied().fold(0, u8::max)).end();
    for counts in survival.iter().chain(&birth) {
        ensure!(!counts.is_empty(), format!("the counts from {} to {} run backwards", counts.start(), counts.end()));
        if *counts.start() > max_count {
            return Err(format!("{} is not a possible count: the most is {}", counts.start(), with_commas(max_count)));
        }
    }
    // Many rules in use name a range that ends beyond the highest count.
    let (survival, birth) = (adjusted(&survival, 0, 0..=max_count), adjusted(&birth, 0, 0..=max_count));
    let given = Conditions { counts_centre: fields.counts_centre, survival, birth };
    let accepted = given.for_golly(max_count, shape.canonical.starts_with('W'));
    let [given_name, canonical] = [&given, &accepted].map(|form| form.notation(range, states, &shape.canonical));

    let Conditions { counts_centre, survival, birth } = accepted;
    let Shape { mask, is_triangular, state_weights, .. } =
        if counts_centre == fields.counts_centre { shape } else { shape_with(counts_centre)? };
    let weighted = Weighted { mask, is_triangular, state_weights, birth, survival };
    ensure!(states == 2 || !weighted.is_alive_in_uniform_space(0), "birth in empty space (B0) needs two states".into());
    Ok(Rule::new(Definition::Weighted(weighted), states, canonical).stored_as(given_name))
}

/// Each count plus `change`, as far as it is then among the `possible`.
fn adjusted(ranges: &[RangeInclusive<i64>], change: i64, possible: RangeInclusive<i64>) -> Counts {
    let (min_count, max_count) = possible.into_inner();
    ranges.iter().map(|counts| min_count.max(counts.start() + change)..=max_count.min(counts.end() + change)).collect()
}

/// The M, S and B of a rule. HROT has no M.
struct Conditions {
    counts_centre: Option<i64>,
    survival: Counts,
    birth: Counts,
}

impl Conditions {
    /// The same rule as Golly takes it: M goes only with one range for survival and one for birth, and with M1
    /// survival starts at 1. `max_count` is the highest count. M has no effect on a mask of weights.
    fn for_golly(&self, max_count: i64, has_weights: bool) -> Self {
        let (survival, birth) = (self.survival.ranges(), self.birth.ranges());
        let centre = if has_weights { 0 } else { self.counts_centre.unwrap_or(0) };
        let neighbours = max_count - centre;
        let (alive, dead) = (adjusted(survival, -centre, 0..=neighbours), adjusted(birth, 0, 0..=neighbours));
        let with_centre = |birth: Counts| {
            let survival = adjusted(alive.ranges(), (!has_weights).into(), 0..=neighbours + 1);
            Self { counts_centre: Some(1), survival, birth }
        };
        match (self.counts_centre, alive.ranges(), dead.ranges()) {
            // A dead cell never reaches the count of the whole neighbourhood.
            (Some(_), [_], []) if !has_weights => with_centre([neighbours + 1..=neighbours + 1].into_iter().collect()),
            (Some(1), [_], [_]) if !(has_weights && alive.contains(0)) => {
                with_centre(if birth.len() == 1 { self.birth.clone() } else { dead })
            }
            (Some(_), [_], [_]) => Self { counts_centre: Some(0), survival: alive, birth: dead },
            _ => Self { counts_centre: None, survival: alive, birth: dead },
        }
    }

    fn notation(&self, range: i64, states: usize, shape: &str) -> String {
        let Self { counts_centre, survival, birth } = self;
        match (counts_centre, survival.ranges(), birth.ranges()) {
            (Some(centre), [s], [b]) => {
                let [s, b] = [s, b].map(|counts| format!("{}..{}", counts.start(), counts.end()));
                format!("R{range},C{},M{centre},S{s},B{b},N{shape}", if states == 2 { 0 } else { states })
            }
            (Some(1), ..) => format!("R{range},C{states},M1,S{survival},B{birth},N{shape}"),
            _ if shape == "M" => format!("R{range},C{states},S{survival},B{birth}"),
            _ => format!("R{range},C{states},S{survival},B{birth},N{shape}"),
        }
    }
}
