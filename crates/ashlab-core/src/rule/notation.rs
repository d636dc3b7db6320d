//! The spellings of rules: names, B/S and S/B in any neighbourhood of range 1, MAP, and Wolfram's numbers. Other
//! families are recognised so that they can be refused by name.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::table::{CENTRE, Table};
use super::{Rule, Update, isotropic};
use crate::error::{Error, Result, folded, nearest, quoted};

const TWO_PLAYER_NAME: &str = "p2life";

const ALIASES: [(&str, &str); 13] = [
    ("Life", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Day & Night", "B3678/S34678"),
    ("Day and Night", "B3678/S34678"),
    ("Seeds", "B2/S"),
    ("Life without Death", "B3/S012345678"),
    ("Replicator", "B1357/S1357"),
    ("Diamoeba", "B35678/S5678"),
    ("Morley", "B368/S245"),
    ("Maze", "B3/S12345"),
    ("2x2", "B36/S125"),
    ("34 Life", "B34/S34"),
];

/// The last letters of von Neumann and hexagonal rules, and their neighbours in the 3×3 block.
const SMALL_NEIGHBOURHOODS: [(char, u16); 2] = [('v', 0b010_101_010), ('h', 0b110_101_011)];

const WHAT_RUNS: &str =
    "ashlab runs B/S rules without B0, such as B3/S23, 23/3 or B2-a/S12, Wolfram's rules such as W30, and p2life";

pub(super) fn parse(text: &str) -> Result<Rule> {
    let name = folded(text);
    if name == TWO_PLAYER_NAME {
        return Ok(Rule { update: Update::TwoPlayer, canonical: name });
    }
    let spelling = ALIASES.iter().find(|(alias, _)| folded(alias) == name).map_or(text, |(_, spelling)| spelling);
    let (table, canonical) = match map_table(spelling) {
        Some(table) => (table, format!("MAP{}", spelling[3..].trim_end_matches('='))),
        None => counted_table(text, &without_spaces(spelling).to_ascii_lowercase())?,
    };
    if table.get(0) {
        return Err(unsupported(text, "a B0 rule"));
    }
    let update =
        table.as_totalistic().map_or(Update::Table(table), |[birth, survival]| Update::Totalistic { birth, survival });
    Ok(Rule { update, canonical })
}

/// `MAP`, then the 512 next states in base 64, the first in the top bit.
fn map_table(text: &str) -> Option<Table> {
    let digits = text.get(3..).filter(|_| text[..3].eq_ignore_ascii_case("MAP"))?;
    let bytes: [u8; 64] = STANDARD_NO_PAD.decode(digits.trim_end_matches('=')).ok()?.try_into().ok()?;
    Some(Table::from_fn(|cells| bytes[usize::from(cells / 8)] >> (7 - cells % 8) & 1 == 1))
}

/// The table and canonical spelling of a rule that is written in numbers. `compact` is `text` in lower case.
fn counted_table(text: &str, compact: &str) -> Result<(Table, String)> {
    let faulty = |fault: String| Error::input(format!("{fault}, in the rule {}", quoted(text)));
    if let Some(number) = compact.strip_prefix('w').and_then(|digits| digits.parse::<u8>().ok()) {
        // Live cells stay, and each row grows from the three cells above it.
        return Ok((
            Table::from_fn(|cells| cells & CENTRE != 0 || number >> (cells >> 6) & 1 == 1),
            format!("W{number}"),
        ));
    }
    let Some(&(letter, neighbours)) = SMALL_NEIGHBOURHOODS.iter().find(|(letter, _)| compact.ends_with(*letter)) else {
        let (birth, survival) = count_lists(compact).ok_or_else(|| not_birth_survival(text, compact))?;
        return isotropic::table(birth, survival).map(|table| (table, isotropic::spelling(&table))).map_err(faulty);
    };
    let lists = count_lists(&compact[..compact.len() - 1]).ok_or_else(|| not_birth_survival(text, compact))?;
    let most = neighbours.count_ones();
    match lists.0.chars().chain(lists.1.chars()).find(|c| c.to_digit(10).is_none_or(|count| count > most)) {
        Some(count @ '0'..='9') => return Err(faulty(format!("{count} is not a possible neighbour count"))),
        Some(_) => return Err(unsupported(text, "an isotropic rule outside the Moore neighbourhood")),
        None => {}
    }
    let has = |list: &str, count: u32| list.chars().any(|c| c.to_digit(10) == Some(count));
    let table = Table::from_fn(|cells| {
        has(if cells & CENTRE == 0 { lists.0 } else { lists.1 }, (cells & neighbours).count_ones())
    });
    let sorted = |list| (0..=most).filter(|&count| has(list, count)).map(|count| count.to_string()).collect::<String>();
    Ok((table, format!("B{}/S{}{}", sorted(lists.0), sorted(lists.1), letter.to_ascii_uppercase())))
}

/// A space between two digits stays, since what follows it may be something other than the rule.
fn without_spaces(text: &str) -> String {
    text.split_whitespace().fold(String::new(), |joined, word| {
        let parts_digits =
            joined.ends_with(|c: char| c.is_ascii_digit()) && word.starts_with(|c: char| c.is_ascii_digit());
        joined + if parts_digits { " " } else { "" } + word
    })
}

/// The birth and survival lists of a lower-case rule. Without letters, survival comes first.
fn count_lists(rule: &str) -> Option<(&str, &str)> {
    let (first, second) = match rule.split_once(['/', '_']) {
        Some(parts) => parts,
        None if rule.starts_with('b') => rule.split_at(rule.find('s').unwrap_or(rule.len())),
        None if rule.starts_with('s') => rule.split_at(rule.find('b').unwrap_or(rule.len())),
        None => return None,
    };
    let (birth, survival) =
        if first.starts_with('b') || second.starts_with('s') { (first, second) } else { (second, first) };
    let lists = (birth.strip_prefix('b').unwrap_or(birth), survival.strip_prefix('s').unwrap_or(survival));
    (isotropic::is_list(lists.0) && isotropic::is_list(lists.1)).then_some(lists)
}

fn unsupported(rule: &str, family: &str) -> Error {
    Error::unsupported(format!("the rule {} is {family}, which ashlab cannot run yet", quoted(rule))).help(WHAT_RUNS)
}

fn not_birth_survival(text: &str, compact: &str) -> Error {
    if let Some(family) = other_family(compact) {
        return unsupported(text, family);
    }
    let unknown = Error::input(format!("unknown rule {}", quoted(text)));
    match nearest(text, ALIASES.iter().map(|(alias, _)| *alias).chain([TWO_PLAYER_NAME])) {
        Some(name) => unknown.help(format!("did you mean {name}?")),
        None => unknown.help(WHAT_RUNS),
    }
}

fn other_family(rule: &str) -> Option<&'static str> {
    let numbered =
        |letter| rule.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    Some(match rule {
        _ if rule.ends_with(".rule") => "a Golly rule file",
        _ if rule.ends_with(".toml") => "a model file",
        _ if rule.ends_with("history") => "a History rule",
        _ if rule.ends_with("super") => "a Super rule",
        _ if rule.ends_with("investigator") => "an Investigator rule",
        _ if rule.starts_with("map") && rule.len() > 8 => "a short, damaged or multi-state MAP rule",
        _ if numbered('r') && rule.contains(',') => "a Larger than Life rule",
        _ if rule.matches('/').count() == 2 || numbered('g') => "a Generations rule",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use crate::Rule;

    #[test]
    fn every_spelling_has_one_canonical_form() {
        let spellings =
            ["B36/S23", "b36s23", "S23/B36", "s23b36", "23/36", "B63 / S32", "B36_S23", "B36/23", "highlife"];
        for text in spellings {
            assert_eq!(text.parse::<Rule>().unwrap().to_string(), "B36/S23", "{text}");
        }
        for (text, canonical) in [
            ("/2", "B2/S"),
            ("B234", "B234/S"),
            ("8/", "B/S8"),
            ("P2Life", "p2life"),
            ("w22", "W22"),
            ("43/2h", "B2/S34H"),
            ("b31s0v", "B13/S0V"),
            ("b2cekin/s3EA2", "B2-a/S23ae"),
            ("B3/S1ce", "B3/S1"),
        ] {
            assert_eq!(text.parse::<Rule>().unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn refusals_name_their_cause() {
        let refusals = [
            ("B39/S23", "9 is not a possible"),
            ("B03/S23", "B0"),
            ("345/2/4", "Generations"),
            ("B1a/S12", "1a is not an arrangement"),
            ("B3/S23 1", "unknown rule"),
            ("W31", "B0"),
            ("B2o/S34H", "unknown rule"),
            ("B2a/S3V", "isotropic"),
            ("B5/SV", "5 is not a possible"),
            ("MAPAAAAAA", "MAP"),
            ("LifeHistory", "History"),
            ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
            ("HihgLife", "did you mean HighLife"),
            ("B3/B3", "unknown rule"),
            ("", "unknown rule"),
        ];
        for (text, cause) in refusals {
            let message = text.parse::<Rule>().unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
