//! Takes a small census of each of many rules, and ranks those with spaceships and rare objects first.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::Path;

use ashlab_base::{Control, Error, ErrorKind, Files, Result, ensure, with_commas};
use ashlab_format::render::{Page, PatternFigure};
use ashlab_format::{escape_csv, pattern_from_apgcode};
use ashlab_rule::Rule;
use itertools::Itertools;
use serde::Serialize;

use super::{Census, CensusReport};
use crate::{Inquiry, Tally};

const MAX_RULES: usize = 100_000;

/// An object is rare if fewer than one in this many soups leave one.
const SOUPS_PER_RARE_OBJECT: u64 = 100;

/// A page shows this many of the best rules, each with this many objects.
const SHOWN_RULES: usize = 30;
const SHOWN_OBJECTS: usize = 12;

/// What the soups of one rule left.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RuleScore {
    /// The rule.
    #[serde(serialize_with = "as_text")]
    pub rule: Rule,
    /// Whether so many of its first soups did not settle that no more were run. It then has no objects.
    pub explosive: bool,
    /// The speeds of its spaceships.
    pub speeds: Vec<String>,
    /// The apgcodes of its spaceships, the commonest first.
    pub ships: Vec<String>,
    /// Those of its oscillators, the longest period first.
    pub oscillators: Vec<String>,
    /// Those of its guns and puffers.
    pub growing: Vec<String>,
    /// The number of kinds of object.
    pub kinds: usize,
    /// How many of those are left by fewer than one soup in a hundred.
    pub rare: usize,
    /// How many soups did not settle.
    pub unsettled: u64,
}

fn as_text<S: serde::Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(rule)
}

/// What [`Inquiry::census_of_rules`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RuleRanking {
    /// The seed of the soups, which are the same for each rule.
    pub seed: u64,
    /// The number of soups for each rule.
    pub soups: u64,
    /// First those with the most speeds of spaceship, then the most spaceships, and then the most rare objects.
    pub rules: Vec<RuleScore>,
}

fn period(code: &str) -> u64 {
    code.trim_start_matches("ov_")
        .split('_')
        .next()
        .unwrap_or_default()
        .trim_start_matches(char::is_alphabetic)
        .parse()
        .unwrap_or(0)
}

impl RuleScore {
    /// The longest period of its oscillators, or else 1.
    pub fn longest_period(&self) -> u64 {
        self.oscillators.first().map_or(1, |code| period(code))
    }
}

impl Inquiry {
    /// The rules of a range such as `B3/S23..B368/S238`, or `most` of them at random. It is none if `text` is no range.
    #[doc(hidden)]
    pub fn rules_in(&self, text: &str, most: usize) -> Option<Result<Vec<Rule>>> {
        // Larger than Life has two dots too, and so may a path.
        let (least, greatest) = text.split_once("..").filter(|(least, _)| !least.contains(',') && !least.is_empty())?;
        let least = least.parse::<Rule>().ok()?;
        let rules = || {
            ensure!(
                (1..=MAX_RULES).contains(&most),
                Error::limit(format!("a census takes 1 to {} rules", with_commas(MAX_RULES)))
            );
            Ok(least.rules_up_to(&greatest.parse()?, most, self.settings.seed)?.0)
        };
        Some(rules())
    }

    /// Runs the same soups in each rule, and reports how many rules are done. If `control` is cancelled, the result
    /// covers those.
    pub fn census_of_rules(&self, census: &Census, rules: &[Rule], control: &Control) -> Result<RuleRanking> {
        ensure!(
            census.checkpoint.is_none(),
            Error::unsupported("a census of many rules has no checkpoint").suggest_unset("checkpoint")
        );
        rules.iter().try_for_each(|rule| census.symmetry.check(rule))?;
        let mut scores = Vec::new();
        for rule in rules {
            let report = self.census_or_explosion(None, census, rule, &control.silenced())?.ok();
            if control.is_cancelled() {
                break;
            }
            scores.push(self.score(rule, report.as_ref(), control)?);
            control.report(&scores.len().into());
        }
        scores.sort_by_key(|score| {
            (score.explosive, Reverse((score.speeds.len(), score.ships.len(), score.rare, score.kinds)))
        });
        Ok(RuleRanking { seed: self.settings.seed, soups: census.soups, rules: scores })
    }

    fn score(&self, rule: &Rule, report: Option<&CensusReport>, control: &Control) -> Result<RuleScore> {
        let (objects, soups) = report.map_or((&[][..], 0), |report| (&report.objects, report.soups));
        let codes = |prefixes: &[&str]| -> Vec<_> {
            let fits = |tally: &&Tally| prefixes.iter().any(|prefix| tally.apgcode.starts_with(prefix));
            objects.iter().filter(fits).map(|tally| tally.apgcode.clone()).collect()
        };
        let (ships, mut speeds) = (codes(&["xq", "ov_q"]), Vec::new());
        for ship in ships.iter().filter_map(|code| pattern_from_apgcode(code, rule)) {
            match self.clone().quick().identify(&ship, control) {
                Err(error) if error.kind() != ErrorKind::Limit => return Err(error),
                identity => speeds.extend(identity.ok().and_then(|identity| identity.speed())),
            }
        }
        Ok(RuleScore {
            rule: rule.clone(),
            explosive: report.is_none(),
            speeds: speeds.into_iter().unique().collect(),
            ships,
            oscillators: codes(&["xp", "ov_p"]).into_iter().sorted_by_key(|code| Reverse(period(code))).collect(),
            growing: codes(&["yl"]),
            kinds: objects.len(),
            rare: objects.iter().filter(|tally| tally.count * SOUPS_PER_RARE_OBJECT < soups).count(),
            unsettled: report.map_or(0, |report| report.unsettled),
        })
    }
}

impl RuleRanking {
    /// The soups for each rule, and the rules from a range, that the front ends take by default.
    #[doc(hidden)]
    pub const DEFAULT_SOUPS: u64 = 1000;
    #[doc(hidden)]
    pub const DEFAULT_SAMPLE: usize = 100;

    /// Writes a page with the spaceships and oscillators of the best rules as `.html`, or all rules as `.csv`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        match Files::default().check_output(path, &super::report::EXTENSIONS)? {
            ".csv" => Files::default().write(path, |out| self.write_csv(out)),
            _ => self.to_page()?.save(path),
        }
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "rule,explosive,speeds,ships,oscillators,longest_period,growing,kinds,rare,unsettled")?;
        for score @ RuleScore { explosive, kinds, rare, unsettled, .. } in &self.rules {
            let [rule, speeds] = [score.rule.to_string(), score.speeds.join("; ")].map(|text| escape_csv(&text));
            let [ships, oscillators, growing] = [&score.ships, &score.oscillators, &score.growing].map(Vec::len);
            let period = score.longest_period();
            writeln!(
                out,
                "{rule},{explosive},{speeds},{ships},{oscillators},{period},{growing},{kinds},{rare},{unsettled}"
            )?;
        }
        Ok(())
    }

    fn to_page(&self) -> Result<Page> {
        let mut page = Page::gallery("Census of many rules", self.seed);
        let [rules, soups] = [self.rules.len() as u64, self.soups].map(with_commas);
        page.paragraph(&format!(
            "Each of {rules} rules ran {soups} soups from seed {}. These are the best.",
            self.seed
        ));
        for score in self.rules.iter().take(SHOWN_RULES).filter(|score| !score.explosive) {
            page.heading(&score.rule.to_string());
            let speeds = if score.speeds.is_empty() { "none".into() } else { score.speeds.join(", ") };
            page.paragraph(&format!(
                "Speeds: {speeds}. Kinds of object: {}, of which {} are rare.",
                score.kinds, score.rare
            ));
            for code in score.ships.iter().chain(&score.oscillators).take(SHOWN_OBJECTS) {
                let Some(pattern) = pattern_from_apgcode(code, &score.rule) else { continue };
                let title = format!(
                    "{} of period {}",
                    if score.ships.contains(code) { "spaceship" } else { "oscillator" },
                    period(code)
                );
                page.figure(PatternFigure {
                    pictures: vec![pattern.clone()],
                    title: &title,
                    lines: Vec::new(),
                    source: Some(&pattern),
                })?;
            }
        }
        Ok(page)
    }
}
