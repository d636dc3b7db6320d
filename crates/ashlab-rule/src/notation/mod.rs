//! Rule notations. Each family's parser returns `None` for text that is not in its notation, and an error for text that
//! is but has a mistake.

mod alternating;
mod birth_survival;
mod catagolue;
mod count_lists;
mod elementary;
mod isotropic;
mod larger_than_life;
mod margolus;
pub mod mcell;
mod names;
mod range;
mod ranged_neighbourhood;
mod triangular;

use ashlab_base::{Error, Result, byte_size, folded, quoted};

use self::birth_survival::Births;
pub use self::isotropic::arrangement;
pub use self::names::all as known_names;
use crate::{Definition, MAX_NOTATION_BYTES, MAX_STATES, Rule, Table, did_you_mean};

/// What is wrong with a rule, in words that go before "in the rule".
type Problem = String;

/// The suffixes that add marks and trails to a two-state rule, with their states.
const TRAIL_SUFFIXES: [(&str, usize); 2] = [("History", 7), ("Super", 26)];

/// Parses `text` in any notation. A rule file cannot override these.
pub fn parse(text: &str) -> Result<Option<Rule>> {
    if text.len() > MAX_NOTATION_BYTES {
        let limit = byte_size(MAX_NOTATION_BYTES as u128);
        return Err(Error::limit(format!("the rule is too long: the limit is {limit}")));
    }
    if folded(text) == names::TWO_PLAYER {
        return names::built_in(text).transpose();
    }
    let rule = alternating::parse(text).transpose().or_else(|| in_notation(text).transpose());
    rule.transpose().map_err(|problem| rule_error(text, problem))
}

fn in_notation(text: &str) -> Result<Option<Rule>, Problem> {
    let is_life = |base: &str| base.eq_ignore_ascii_case(names::LIFE);
    let compact_parsers =
        [margolus::parse, elementary::parse, triangular::parse, catagolue::parse, larger_than_life::parse];
    let compacted = compact(text);
    match folded(text) {
        name if name == folded(names::LIFE) => Ok(Some(Rule::default())),
        _ if let Some(counted) = count_lists::parse(text).transpose() => counted.map(Some),
        _ if let Some(rule) = compact_parsers.iter().find_map(|parse| parse(&compacted).transpose()) => rule.map(Some),
        _ if let Some(trails) = with_trails(text, is_life).transpose() => trails.map(Some),
        _ => Births::parse(text).map(|births| births.map(|births| births.rule())),
    }
}

/// The rule that is known by this name.
pub fn named(text: &str) -> Option<Result<Rule>> {
    let alias = || names::alias(text).and_then(|notation| parse(notation).transpose());
    let trails = || with_trails(text, |_| true).map_err(|problem| rule_error(text, problem)).transpose();
    names::built_in(text).or_else(alias).or_else(trails)
}

/// A History or Super rule. Its base is in a notation, or is a name that `may_be_named` allows.
pub(crate) fn with_trails(text: &str, may_be_named: fn(&str) -> bool) -> Result<Option<Rule>, Problem> {
    let stripped = |(suffix, states): (&'static str, usize)| {
        let (base, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then(|| (base.trim_end(), suffix, states))
    };
    let Some((base, suffix, states)) = TRAIL_SUFFIXES.into_iter().find_map(stripped) else { return Ok(None) };
    let notation = names::alias(base).filter(|_| may_be_named(base)).unwrap_or(base);
    let is_plain = |births: &Births| births.states == 2 && !births.table.get(0);
    let births = Births::parse(notation)?;
    if births.is_none() && !matches!(in_notation(notation), Ok(Some(_))) {
        return Ok(None);
    }
    let births = births.filter(is_plain);
    let births =
        births.ok_or_else(|| format!("{suffix} needs a two-state B/S or MAP rule of range 1 that is not B0"))?;
    let (table, neighbours) = (births.table, births.neighbourhood.cells);
    let base = if table == Table::life() { names::LIFE.into() } else { births.canonical() };
    Ok(Some(Rule::new(Definition::Trails { table, neighbours }, states, base + suffix)))
}

/// A rule of range 1 in the notation for tables.
pub(crate) fn of_table(table: Table, states: usize) -> String {
    Births::of(table, states).canonical()
}

/// The error for an unknown name. `files` are the names of the available rule files.
pub fn unknown(text: &str, files: &[String]) -> Error {
    if folded(text).ends_with("investigator") {
        let family = "one of Golly's Investigator rules";
        return Error::unsupported(format!("the rule {} is {family}, which ashlab cannot run", quoted(text)));
    }
    let error = Error::input(format!("unknown rule {}", quoted(text)));
    if let Some(Ok(number)) = folded(text).strip_prefix("rule").map(str::parse::<u8>) {
        return error.help(format!("did you mean W{number}?"));
    }
    let examples = "rules look like B3/S23, B2-a/S12, 345/2/4 or R5,C2,S33-57,B34-45";
    match did_you_mean(text, names::all().map(|name| -> &str { name }).chain(files.iter().map(String::as_str))) {
        Some(help) => error.help(help),
        None if text.contains(['/', ',']) => error.help(examples),
        None => error
            .help("if it is a Golly rule file, put that file beside the pattern, or open the two together")
            .suggest("rules", "adds a folder of rule files"),
    }
}

fn rule_error(text: &str, problem: Problem) -> Error {
    Error::input(format!("{problem}, in the rule {}", quoted(text)))
}

fn check_states(states: usize) -> Result<usize, Problem> {
    if (2..=MAX_STATES).contains(&states) { Ok(states) } else { Err(format!("there must be 2 to {MAX_STATES} states")) }
}

/// In lower case and without spaces. One between two digits stays, since what follows may not be part of the rule.
fn compact(text: &str) -> String {
    text.split_whitespace().fold(String::new(), |joined, word| {
        let parts_digits =
            joined.ends_with(|c: char| c.is_ascii_digit()) && word.starts_with(|c: char| c.is_ascii_digit());
        joined + if parts_digits { " " } else { "" } + &word.to_ascii_lowercase().replace(['–', '−', '‑'], "-")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_notation_has_one_canonical_form() {
        let cases: &[(&[&str], &str)] = &[
            (
                &["b36s23", "S23/B36", "s23b36", "23/36", "B63 / S32", "B36_S23", "B36/23", "highlife", "23/36/2"],
                "B36/S23",
            ),
            (&["/2"], "B2/S"),
            (&["B234"], "B234/S"),
            (&["8/"], "B/S8"),
            (&["P2Life"], "p2life"),
            (&["w22"], "W22"),
            (&["w 45"], "W45"),
            (&["conway++"], "B3/S234c"),
            (&["conway"], "B3/S23"),
            (&["jvn-29"], "JvN29"),
            (&["b654s4x3l", "34X/456L"], "B456/S34XL"),
            (&["B2/S1/C4LE", "B2/S1LE/4", "g4b2s1le"], "1/2/4LE"),
            (&["life | highlife", "23/3|23/36"], "B3/S23|B36/S23"),
            (&["Life|B3/S23"], "B3/S23"),
            (&["MS,D0;8;4;3;2;5;9;7;1;6;10;11;12;13;14;15", "BBM"], "M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15"),
            (&["43/2h", "B2omp/S34H"], "B2/S34H"),
            (&["b31s0v"], "B13/S0V"),
            (&["b2cekin/s3EA2"], "B2-a/S23ae"),
            (&["B3/S1ce", "B3/S1-"], "B3/S1"),
            (&["b2-mps2m34h"], "B2o/S2m34H"),
            (&["B2/S345/C4", "B2/S345/4", "g4b2s345", "G4/B2/S345", "345_2_4", "b2s345/g4", "Star Wars"], "345/2/4"),
            (&["brians brain", "B2/S/C3", "g3b2s"], "/2/3"),
            (&["B2/S34H/C5", "g5b2s34h"], "34/2/5H"),
            (&["mapAAAAAA==", "MAPAAAAAB", "MAPAAAAAA/2"], "MAPAAAAAA"),
            (&["MAPAP/+AA/C9"], "MAPAP/+AA/9"),
            (&["5,34,45,34,58", "r5, c2, m1, s34..58, b34..45, nm", "Bosco"], "R5,C0,M1,S34..58,B34..45,NM"),
            (&["r5b34t45s34t58"], "R5,C0,M1,S34..58,B34..45,NM"),
            (&["G4R2B7T9S6T11"], "R2,C4,M1,S6..11,B7..9,NM"),
            (&["r2b0001c0s8001f0z"], "R2,C2,S0,5-9,24,B7-9"),
            (&["g3r2b000b00s000001"], "R2,C3,S1,B9-10,12"),
            (&["R2,C0,M1,S0..5,B3..25,NM"], "R2,C0,M1,S1..5,B3..25,NM"),
            (&["R2,C0,M1,S0,3-5,9,B3,25,NM"], "R2,C2,S2-4,8,B3"),
            (&["R2,C0,M1,S0..0,B3..4,NN"], "R2,C2,S,B3-4,NN"),
            (&["R2,C0,M0,S2..4,B,NN"], "R2,C0,M1,S3..5,B13..13,NN"),
            (&["R1,C0,M1,S0..4,B3..3,NW111101111"], "R1,C0,M0,S0..4,B3..3,NW111101111"),
            (&["R2,C0,S7,4-6,12-99,B,NM"], "R2,C2,S4-7,12-24,B"),
            (&["r1,c3,s2,b3,nW111101111,01Al"], "R1,C3,S2,B3,NW111101111,01aL"),
            (&["B3/S23History", "life history", "23/3history"], "LifeHistory"),
            (&["HighLifeSuper"], "B36/S23Super"),
            (&["b2s34hhistory"], "B2/S34HHistory"),
            (&["wireworld"], "WireWorld"),
        ];
        for (notations, canonical) in cases {
            for text in notations.iter().chain([canonical]) {
                assert_eq!(text.parse::<Rule>().unwrap().to_string(), *canonical, "{text}");
            }
        }
    }

    #[test]
    fn every_name_is_a_rule() {
        names::all().for_each(|name| assert!(name.parse::<Rule>().is_ok(), "{name}"));
    }

    #[test]
    fn errors_name_their_cause() {
        let errors = [
            ("B39/S23", "9 is not a possible"),
            ("345/2/257", "2 to 256 states"),
            ("345/2/1", "2 to 256 states"),
            ("B1a/S12", "1a is not an arrangement"),
            ("B3/S23 1", "unknown rule"),
            ("W256", "255 at most"),
            ("W30History", "B/S or MAP"),
            ("M0,1,2", "16 numbers, not 3"),
            ("M0,16,2,3,4,5,6,7,8,9,10,11,12,13,14,15", "0 to 15"),
            ("B4/S3LE", "4 is not a possible"),
            ("B3/S23|B2/S|B3/S", "only two"),
            ("B3/S23|/2/3", "same number of states"),
            ("B3/S23|B3/S23L", "same family"),
            ("B3/S23|B0/S2", "fills empty space"),
            ("B3/S23|", "no rule"),
            ("B2a/S34H", "2a is not an arrangement"),
            ("B2a/S3V", "2a is not an arrangement"),
            ("B5/SV", "5 is not a possible"),
            ("MAPAAAAAAAAAAAAAAAAAAAAAAAAAAAA", "86, 22 or 6"),
            ("B0/S8History", "not B0"),
            ("345/2/4Super", "two-state"),
            ("R501,C2,S1,B1", "1 to 500"),
            ("R51,C2,S1,B1,NG", "1 to 50"),
            ("R2,C2,S25,B1", "the most is 24"),
            ("R2,C2,S5-3,B1", "backwards"),
            ("R2,C2,S5,B1,NQ", "not a neighbourhood"),
            ("R2,C2,S5,B1,N@891", "6 hexadecimal digits"),
            ("R1,C3,S5,B1,NW111101111,01", "one for each"),
            ("R2,C3,S5,B0", "needs two states"),
            ("R2,C2,S5", "needs R, S and B"),
            ("R2,C2,S5,S6,B3", "S comes twice"),
            ("5,34,45,34", "five numbers"),
            ("r2b1c0s1f0", "6 hexadecimal digits each"),
            ("r2b9t7s6t11", "backwards"),
            ("B3/S23Investigator", "Investigator"),
            ("HihgLife", "did you mean HighLife"),
            ("B3/B3", "unknown rule"),
            ("", "unknown rule"),
        ];
        for (text, cause) in errors {
            let message = text.parse::<Rule>().unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
