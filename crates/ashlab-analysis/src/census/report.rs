//! The result of a census, and its CSV and HTML forms.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use ashlab_base::{Files, Result, with_commas};
use ashlab_format::render::{Page, PatternFigure};
use ashlab_format::{Pattern, escape_csv};
use ashlab_rule::Rule;
use itertools::Itertools;

use super::Symmetry;
use crate::identity_report::Tally;

/// A page shows this many of the commonest objects.
const MAX_SHOWN: usize = 120;

pub(super) const EXTENSIONS: [&str; 2] = [".html", ".csv"];

/// A notable soup: long-lived, unsettled, or the first with a rare object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Find {
    /// Its number in the census, from 0.
    pub number: u64,
    /// Its cells. In a random rule, the same result needs the census's seed.
    pub soup: Pattern,
    /// The generations until it settles, if it is one of the longest-lived.
    pub lifespan: Option<u64>,
    /// The rare object that it has, with the count of the whole census.
    pub object: Option<Tally>,
}

/// What a [`Census`](crate::Census) found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CensusReport {
    /// The rule that the soups ran in.
    pub rule: Rule,
    /// The seed that they were drawn from.
    pub seed: u64,
    /// How many soups were run. This is fewer than asked if the census was cancelled.
    pub soups: u64,
    /// How many of them a checkpoint had already.
    pub resumed: u64,
    /// All objects, the commonest first. A soup that grows steadily counts only its guns and puffers.
    pub objects: Vec<Tally>,
    /// For each apgcode, the numbers of the first ten soups that have it.
    pub samples: BTreeMap<String, Vec<u64>>,
    /// The root of the soups' ids, if they are Catagolue's.
    pub root: Option<String>,
    pub(super) symmetry: Symmetry,
    /// The soups that lived longest, in that order.
    pub longest: Vec<Find>,
    /// The first soup with each of the rarest objects.
    pub rarest: Vec<Find>,
    /// How many soups exploded or outlasted the budget. They add no objects.
    pub unsettled: u64,
    /// The first few of those.
    pub first_unsettled: Vec<Find>,
    /// The soups, in words.
    pub description: String,
}

impl CensusReport {
    /// The number of all objects.
    pub fn total(&self) -> u64 {
        self.objects.iter().map(|tally| tally.count).sum()
    }

    /// The name by which [`Pattern::load`] gives a soup, if they are Catagolue's.
    pub fn soup_id(&self, number: u64) -> Option<String> {
        let rule = if self.rule == Rule::default() { String::new() } else { format!("/{}", self.rule) };
        Some(format!("{}/{}{number}{rule}", self.symmetry, self.root.as_ref()?))
    }

    /// Its id or, without one, its number.
    #[doc(hidden)]
    pub fn soup_name(&self, number: u64) -> String {
        self.soup_id(number).unwrap_or_else(|| with_commas(number))
    }

    /// Rejects a path that [`save`](Self::save) would reject.
    #[doc(hidden)]
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        Files::default().check_output(path.as_ref(), &EXTENSIONS).map(drop)
    }

    /// Writes a page with pictures as `.html`, or the counts as `.csv`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        match Files::default().check_output(path, &EXTENSIONS)? {
            ".csv" => Files::default().write(path, |out| self.write_csv(out)),
            _ => self.to_page()?.save(path),
        }
    }

    #[doc(hidden)]
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let total = self.total() as f64;
        writeln!(out, "apgcode,name,count,share,samples")?;
        for Tally { apgcode, name, count } in &self.objects {
            let name = escape_csv(name.as_deref().unwrap_or_default());
            let samples =
                self.samples[apgcode].iter().map(|&soup| self.soup_id(soup).unwrap_or(soup.to_string())).join(" ");
            writeln!(out, "{},{name},{count},{},{}", escape_csv(apgcode), *count as f64 / total, escape_csv(&samples))?;
        }
        Ok(())
    }

    #[doc(hidden)]
    pub fn to_page(&self) -> Result<Page> {
        let Self { rule, description, seed, .. } = self;
        let total = self.total();
        let mut page = Page::gallery(&format!("Census of {rule}"), *seed);
        let [soups, all, kinds] = [self.soups, total, self.objects.len() as u64].map(with_commas);
        let seeded = if self.root.is_some() { String::new() } else { format!(", from seed {seed},") };
        let summary = format!("{soups} soups of {description}{seeded} left {all} objects of {kinds} kinds.");
        page.paragraph(&summary);
        let picture = |tally: &Tally| ashlab_format::pattern_from_apgcode(&tally.apgcode, rule);
        page.heading("Commonest objects");
        for tally in self.objects.iter().take(MAX_SHOWN) {
            let share = tally.count as f64 / total as f64;
            let odds = if share > 0.01 { format!("{:.1}", share.recip()) } else { with_commas(share.recip().round()) };
            let lines = vec![
                with_commas(tally.count),
                format!("1 in {odds}"),
                format!("first in soup {}", with_commas(self.samples[&tally.apgcode][0])),
            ];
            let pictures = picture(tally).into_iter().collect();
            page.figure(PatternFigure { pictures, title: tally.label(), lines, source: None })?;
        }
        let unsettled = format!("Unsettled soups: {}", with_commas(self.unsettled));
        let headings = ["Rarest objects, each beside its soup", "Longest-lived soups", &unsettled];
        for (heading, finds) in headings.into_iter().zip([&self.rarest, &self.longest, &self.first_unsettled]) {
            if !finds.is_empty() {
                page.heading(heading);
            }
            for Find { number, soup, lifespan, object } in finds {
                let lived = lifespan.map(|lifespan| format!("{} generations", with_commas(lifespan)));
                let title = object.as_ref().map(Tally::to_string).or(lived).unwrap_or("unsettled".into());
                let pictures = object.iter().filter_map(picture).chain([soup.clone()]).collect();
                let lines = vec![format!("soup {}", self.soup_name(*number))];
                page.figure(PatternFigure { pictures, title: &title, lines, source: Some(soup) })?;
            }
        }
        Ok(page)
    }
}
