//! What a census found, and the files that show it.

use std::path::Path;

use ashlab_base::{Files, Result, with_commas};
use ashlab_format::Pattern;
use ashlab_format::render::{Card, Page};
use ashlab_rule::Rule;

use crate::identity::Tally;

/// A page shows so many of the commonest objects.
const MAX_SHOWN: usize = 120;

const EXTENSIONS: [&str; 2] = [".html", ".csv"];

/// A soup that is worth a look.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Find {
    /// Its number in the census, from 0.
    pub number: u64,
    /// Its cells. In a rule with a coin, it takes the census's seed to come out the same.
    pub soup: Pattern,
    /// The generations until it settles, if it was kept for those.
    pub lifespan: Option<u64>,
    /// The object that it was kept for, with the count of the whole census.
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
    /// How many were run. They are fewer than asked if the census was cancelled.
    pub soups: u64,
    /// How many of them a checkpoint had already.
    pub resumed: u64,
    /// All objects, the commonest first. A soup that grows steadily counts only as one, with a code such as `yl144`.
    pub objects: Vec<Tally>,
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

    /// Refuses a path that [`save`](Self::save) would.
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        Files::default().check_output(path.as_ref(), &EXTENSIONS).map(drop)
    }

    /// Writes a page with pictures as `.html`, or the counts as `.csv`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, total) = (path.as_ref(), self.total());
        let share = |tally: &Tally| tally.count as f64 / total as f64;
        if Files::default().check_output(path, &EXTENSIONS)? == ".csv" {
            let row = |tally: &Tally| {
                format!(
                    "{},{},{},{}\n",
                    ashlab_format::as_text(&tally.apgcode),
                    ashlab_format::as_text(tally.name.as_deref().unwrap_or_default()),
                    tally.count,
                    share(tally)
                )
            };
            return Files::default().write(path, |out| {
                write!(out, "apgcode,name,count,share\n{}", self.objects.iter().map(row).collect::<String>())
            });
        }
        let mut page = Page::new(&format!("Census of {}", self.rule));
        let [soups, all, kinds] = [self.soups, total, self.objects.len() as u64].map(with_commas);
        page.paragraph(&format!(
            "{soups} soups of {}, from seed {}, left {all} objects of {kinds} kinds.",
            self.description, self.seed
        ));
        let picture = |tally: &Tally| ashlab_format::object(&tally.apgcode, &self.rule);
        page.heading("Commonest objects");
        for tally in self.objects.iter().take(MAX_SHOWN) {
            let lines = vec![
                with_commas(tally.count),
                format!(
                    "1 in {}",
                    if share(tally) > 0.01 {
                        format!("{:.1}", share(tally).recip())
                    } else {
                        with_commas(share(tally).recip().round())
                    }
                ),
            ];
            page.card(Card {
                pictures: picture(tally).into_iter().collect(),
                title: tally.label(),
                lines,
                source: None,
            })?;
        }
        let unsettled = format!("Unsettled soups: {}", with_commas(self.unsettled));
        for (heading, finds) in [
            ("Rarest objects, each beside its soup", &self.rarest),
            ("Longest-lived soups", &self.longest),
            (&unsettled, &self.first_unsettled),
        ] {
            finds.first().into_iter().for_each(|_| page.heading(heading));
            for Find { number, soup, lifespan, object } in finds {
                let lived = lifespan.map(|lifespan| format!("{} generations", with_commas(lifespan)));
                let title = object.as_ref().map(Tally::to_string).or(lived).unwrap_or("unsettled".into());
                let pictures = object.iter().filter_map(picture).chain([soup.clone()]).collect();
                page.card(Card {
                    pictures,
                    title: &title,
                    lines: vec![format!("soup {}", with_commas(number))],
                    source: Some(soup),
                })?;
            }
        }
        page.save(path)
    }
}
