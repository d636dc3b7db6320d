//! Filters the library, or a set of identified files, by words, kind, period, population, rule and speed.

use std::ops::RangeInclusive;

use ashlab_base::{Error, Result, folded, quoted};
use ashlab_format::LibraryEntry;
use ashlab_rule::Rule;
use strum::VariantNames;

use crate::cycle_statistics::speed;
use crate::identity_report::Kind;

/// The conditions that a pattern must meet. The default matches all.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// Each must be part of its names, kind, code, discoverer, year or description, ignoring case and punctuation.
    pub words: Vec<String>,
    pub kind: Option<Kind>,
    /// The bounds of its period. That of a still life is 1.
    pub period: Option<RangeInclusive<u64>>,
    pub population: Option<RangeInclusive<u64>>,
    pub rule: Option<Rule>,
    speed: Vec<String>,
}

impl Query {
    /// Takes a speed such as `c/4` or `(2,1)c/6`, a direction (`orthogonal`, `diagonal` or `oblique`), or both.
    pub fn set_speed(&mut self, text: &str) -> Result<()> {
        let word = |word: &str| {
            if ["orthogonal", "diagonal", "oblique"].contains(&word) {
                return Some(word.into());
            }
            let (cells, time) = word.split_once('c')?;
            let orthogonal = (if cells.is_empty() { "1" } else { cells }, "0");
            let (major, minor) = cells.trim_matches(['(', ')']).split_once(',').unwrap_or(orthogonal);
            let time =
                if time.is_empty() { 1 } else { time.strip_prefix('/')?.parse().ok().filter(|&time| time > 0)? };
            let written = speed([major.parse().ok()?, minor.parse().ok()?], time)?;
            Some(if cells.contains(',') { written } else { written.replace(" orthogonal", "") })
        };
        let words: Option<Vec<String>> = text.to_lowercase().replace(", ", ",").split_whitespace().map(word).collect();
        let words = words.filter(|words| !words.is_empty()).ok_or_else(|| {
            Error::input(format!("{} is not a speed", quoted(text)))
                .help("write it like c/4, 2c/5 orthogonal, (2,1)c/6 or diagonal")
        })?;
        self.speed = words.iter().flat_map(|word| word.split(' ')).map(String::from).collect();
        Ok(())
    }

    /// Whether a file could match once identified. Only a small pattern can gain a name or be found by apgcode.
    pub(crate) fn may_fit(&self, unidentified: &LibraryEntry) -> bool {
        const MAX_NAMED_CELLS: u64 = 500;
        let kinds = Kind::VARIANTS.iter().copied().chain(["methuselah"]).map(folded).collect::<Vec<_>>();
        let is_open = |word: &&str| {
            unidentified.population <= MAX_NAMED_CELLS || kinds.iter().any(|kind| kind.contains(&folded(word)))
        };
        let words = self.words.iter().flat_map(|words| words.split_whitespace()).filter(|word| !is_open(word));
        Self { words: words.map(String::from).collect(), population: self.population.clone(), ..Self::default() }
            .fits(unidentified)
    }

    pub fn fits(&self, entry: &LibraryEntry) -> bool {
        let long_lived = entry.lifespan.filter(|&lifespan| lifespan > 100).map(|_| "methuselah".into());
        let year = entry.year.map(|year| year.to_string());
        let texts = [&entry.name, &entry.title, &entry.kind].into_iter().chain(&entry.aliases).chain(&entry.tags);
        let texts = texts.chain([&entry.discoverer, &year, &long_lived].into_iter().flatten()).map(|text| folded(text));
        let texts: Vec<_> = texts.chain(entry.description.split_whitespace().map(folded)).collect();
        let has_word = |word: &str| {
            texts.iter().any(|text| text.contains(&folded(word)))
                || entry.apgcode.as_ref().is_some_and(|code| code.starts_with(word) && word.len() > 2)
        };
        let own_speed = entry.speed.as_deref().unwrap_or_default();
        let has_speed = |word: &String| {
            own_speed.split(' ').any(|own| own == word) || (word == "oblique" && own_speed.starts_with('('))
        };
        let period = entry.period.or((entry.kind == Kind::StillLife.to_string()).then_some(1));
        self.words.iter().flat_map(|words| words.split_whitespace()).all(has_word)
            && self.speed.iter().all(has_speed)
            && self.kind.is_none_or(|kind| kind.to_string() == entry.kind)
            && self.period.as_ref().is_none_or(|bounds| period.is_some_and(|period| bounds.contains(&period)))
            && self.population.as_ref().is_none_or(|bounds| bounds.contains(&entry.population))
            && self.rule.as_ref().is_none_or(|rule| rule.to_string() == entry.rule)
    }
}
