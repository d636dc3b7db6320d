//! The notations of a two-state table of range 1 (B/S and MAP), and of Generations on top of one.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use super::isotropic::{self, NEIGHBOURHOODS, Neighbourhood};
use super::{Problem, check_states, compact};
use crate::truth_table::{CENTRE, Table};
use crate::{Definition, Rule};

const BASE64: GeneralPurpose = GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// A table, with the way that it was written.
pub(super) struct Births {
    pub table: Table,
    pub states: usize,
    pub neighbourhood: &'static Neighbourhood,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Lists,
    Map,
}

impl Births {
    /// The rule, if `text` has the shape of one.
    pub(super) fn parse(text: &str) -> Result<Option<Self>, Problem> {
        if let Some(digits) = text.get(3..).filter(|_| text[..3].eq_ignore_ascii_case("MAP")) {
            return Self::parse_map(&digits.split_whitespace().collect::<String>());
        }
        let text = compact(text);
        // The neighbourhood's letter may come before or after the number of states.
        let (rest, last) = without_letter(&text);
        let (rest, states) = without_states(rest);
        let (rest, inner) = if last.is_none() { without_letter(rest) } else { (rest, None) };
        let lists = split_lists(rest).filter(|lists| lists.iter().all(|list| isotropic::is_list(list)));
        let Some([birth, survival]) = lists else { return Ok(None) };
        let neighbourhood = last.or(inner).unwrap_or(&NEIGHBOURHOODS[0]);
        let (table, states) = (neighbourhood.table(birth, survival)?, states.map_or(Ok(2), parse_states)?);
        Ok(Some(Self { table, states, neighbourhood, form: Form::Lists }))
    }

    /// The next state for each arrangement of a neighbourhood and its centre, in base 64, the first in the top bit.
    fn parse_map(text: &str) -> Result<Option<Self>, Problem> {
        let fitting = |known: &'static Neighbourhood| {
            let (digits, rest) = text.split_at_checked((2usize << known.cells.count_ones()).div_ceil(6))?;
            let rest = rest.trim_start_matches('=');
            let states = rest.strip_prefix('/').map(|states| states.trim_start_matches(['C', 'c', 'G', 'g']));
            (rest.is_empty() || states.is_some_and(is_number)).then_some((known, BASE64.decode(digits).ok()?, states))
        };
        let Some((neighbourhood, bytes, states)) = NEIGHBOURHOODS.iter().find_map(fitting) else {
            // A short word is more likely a name, such as that of a file.
            let problem = "MAP must be followed by 86, 22 or 6 digits of base 64";
            return if text.len() > 16 { Err(problem.into()) } else { Ok(None) };
        };
        let table = Table::from_fn(|cells| {
            let index = places(neighbourhood).fold(0, |index, bit| 2 * index + usize::from(cells & bit != 0));
            bytes[index / 8] >> (7 - index % 8) & 1 == 1
        });
        Ok(Some(Self { table, states: states.map_or(Ok(2), parse_states)?, neighbourhood, form: Form::Map }))
    }

    /// A table in the first notation that can hold it.
    pub(super) fn of(table: Table, states: usize) -> Self {
        let holds = |known: &&Neighbourhood| {
            let [birth, survival] = known.lists(&table);
            known.table(&birth, &survival) == Ok(table)
        };
        let fitting = NEIGHBOURHOODS.iter().filter(holds).min_by_key(|known| known.lists(&table).concat().len());
        let form = if fitting.is_some() { Form::Lists } else { Form::Map };
        Self { table, states, neighbourhood: fitting.unwrap_or(&NEIGHBOURHOODS[0]), form }
    }

    pub(super) fn has_lists(&self) -> bool {
        self.form == Form::Lists
    }

    pub(super) fn with_table(&self, table: Table) -> Self {
        Self { table, ..*self }
    }

    pub(super) fn canonical(&self) -> String {
        let (states, letter) = (self.states, self.neighbourhood.suffix);
        match (self.form, self.neighbourhood.lists(&self.table)) {
            (Form::Lists, [birth, survival]) if states == 2 => format!("B{birth}/S{survival}{letter}"),
            (Form::Lists, [birth, survival]) => format!("{survival}/{birth}/{states}{letter}"),
            (Form::Map, _) => {
                let blocks = (0..512).filter(|cells| cells & !(self.neighbourhood.cells | CENTRE) == 0);
                let bits: Vec<u8> = blocks.map(|cells| self.table.get(cells).into()).collect();
                let bytes: Vec<u8> =
                    bits.chunks(8).map(|bits| bits.iter().fold(0, |byte, bit| 2 * byte + bit)).collect();
                format!("MAP{}{}", BASE64.encode(bytes), if states > 2 { format!("/{states}") } else { String::new() })
            }
        }
    }

    pub(super) fn rule(&self) -> Rule {
        Rule::new(Definition::Births(self.table), self.states, self.canonical())
    }
}

/// The bits of a neighbourhood and its centre, in reading order.
fn places(neighbourhood: &Neighbourhood) -> impl Iterator<Item = u16> {
    (0..9).map(|place| 256 >> place).filter(|bit| (neighbourhood.cells | CENTRE) & bit != 0)
}

pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn parse_states(digits: &str) -> Result<usize, Problem> {
    check_states(digits.parse().unwrap_or(usize::MAX))
}

fn without_letter(rule: &str) -> (&str, Option<&'static Neighbourhood>) {
    let stripped =
        |known: &'static Neighbourhood| Some((rule.strip_suffix(&known.suffix.to_ascii_lowercase())?, Some(known)));
    NEIGHBOURHOODS[1..].iter().find_map(stripped).unwrap_or((rule, None))
}

/// A rule without its number of states, and that number: from `345/2/4`, `b2/s345/c4`, `g4/b2/s345` or `g4b2s345`.
pub(super) fn without_states(rule: &str) -> (&str, Option<&str>) {
    if let Some(numbered) = rule.strip_prefix(['g', 'c']) {
        let (states, rest) = numbered.split_at(numbered.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        return if is_number(states) { (rest.trim_start_matches(['/', '_']), Some(states)) } else { (rule, None) };
    }
    let Some((lists, last)) = rule.rsplit_once(['/', '_']) else { return (rule, None) };
    let states = last.strip_prefix(['c', 'g']).unwrap_or(last);
    let has_both = lists.contains(['/', '_']) || (lists.contains('b') && lists.contains('s'));
    if has_both && is_number(states) { (lists, Some(states)) } else { (rule, None) }
}

/// The birth and survival lists of a lower-case rule. Without letters, survival comes first.
pub(super) fn split_lists(rule: &str) -> Option<[&str; 2]> {
    let (first, second) = match rule.split_once(['/', '_']) {
        Some(parts) => parts,
        None if rule.starts_with('b') => rule.split_at(rule.find('s').unwrap_or(rule.len())),
        None if rule.starts_with('s') => rule.split_at(rule.find('b').unwrap_or(rule.len())),
        None => return None,
    };
    let (birth, survival) =
        if first.starts_with('b') || second.starts_with('s') { (first, second) } else { (second, first) };
    Some([birth.strip_prefix('b').unwrap_or(birth), survival.strip_prefix('s').unwrap_or(survival)])
}
