//! The reactions that were found, and their CSV and HTML forms.

use std::io::{self, Write};
use std::path::Path;

use ashlab_base::{Error, Files, Result, with_commas};
use ashlab_format::Pattern;
use ashlab_format::render::{Page, PatternFigure};
use ashlab_rule::Rule;

use crate::identity_report::{Identity, Kind, codes_and_counts, listed, or_empty};

const EXTENSIONS: [&str; 3] = [".html", ".csv", ".rle"];

/// One way in which some objects meet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collision {
    /// The objects, shortly before they meet.
    pub start: Pattern,
    /// What becomes of that start.
    pub outcome: Identity,
    /// The names of the gliders or catalysts that were added.
    pub added: Vec<String>,
    /// The start at the end of its lifespan, if it has one.
    pub(super) end: Option<Pattern>,
}

/// The ways in which some objects meet.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_analysis::*, ashlab_base::*, ashlab_format::*}; }
/// use ashlab_core::{Control, Inquiry, Pattern};
///
/// let [glider, block] = ["glider", "block"].map(|name| Pattern::load(name, &Default::default()));
/// let collisions = Inquiry::default().collide(&glider?, &block?, &Control::default())?;
/// assert_eq!(collisions.list.len(), 6);
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collisions {
    /// The rule that they meet in.
    pub rule: Rule,
    /// The names of the first two patterns or, without one, their codes.
    pub names: [String; 2],
    /// Those that add the fewest cells come first, and then those that leave the fewest.
    pub list: Vec<Collision>,
    /// How many reactions were run.
    pub total: u64,
    /// How many of those are not known to settle.
    pub unsettled: u64,
    /// How many of them fit, whether or not they are listed.
    pub matching: u64,
    /// False if the budget, the limit or an interruption left some untried.
    pub is_complete: bool,
    pub(super) title: String,
    pub(super) has_target: bool,
    pub(super) has_additions: bool,
    pub(super) seed: u64,
}

impl Collisions {
    /// Writes a gallery as `.html`, a table as `.csv`, or the first reaction as `.rle`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        match Files::default().check_output(path, &EXTENSIONS)? {
            ".csv" => Files::default().write(path, |out| self.write_csv(out)),
            ".rle" => self
                .list
                .first()
                .ok_or_else(|| Error::input(format!("there is no reaction to write to {}", path.display())))?
                .start
                .save(path)
                .map(drop),
            _ => self.to_page()?.save(path),
        }
    }
}

#[doc(hidden)]
impl Collisions {
    /// What was tried and found, in a few sentences.
    pub fn summary(&self) -> String {
        let Self { rule, title, .. } = self;
        let [total, matching, listed, unsettled] =
            [self.total, self.matching, self.list.len() as u64, self.unsettled].map(with_commas);
        let vanishing = with_commas(self.list.iter().filter(|collision| collision.outcome.kind == Kind::Dies).count());
        let mut text = match (self.has_additions, self.has_target, self.matching > self.list.len() as u64) {
            (true, ..) => format!("In {rule}, {total} reactions of {title} were tried, of which {matching} worked."),
            (_, true, _) => format!("In {rule}, {title} in {total} ways, of which {matching} fit."),
            (_, _, true) => format!("In {rule}, {title} in {total} ways."),
            _ => format!("In {rule}, {title} in {total} ways, of which {vanishing} leave nothing."),
        };
        text.extend((self.matching > self.list.len() as u64).then(|| format!(" The cheapest {listed} are listed.")));
        text.extend((self.unsettled > 0).then(|| format!(" Of those tried, {unsettled} are not known to settle.")));
        text.extend((!self.is_complete).then_some(" Not all were tried."));
        text.extend(self.seed().map(|seed| format!(" The seed is {seed}.")));
        text
    }

    /// The seed, if the rule is random.
    pub fn seed(&self) -> Option<u64> {
        (!self.rule.is_deterministic()).then_some(self.seed)
    }

    /// Rejects a path that [`save`](Self::save) would reject.
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        Files::default().check_output(path.as_ref(), &EXTENSIONS).map(drop)
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "kind,lifespan,final_population,objects,rle,added")?;
        for Collision { start, outcome, added, .. } in &self.list {
            let [lifespan, left] = [outcome.lifespan, outcome.final_population].map(or_empty);
            let objects = codes_and_counts(outcome.objects.as_deref().unwrap_or_default());
            let rle = start.to_bare_rle().map_err(io::Error::other)?;
            writeln!(out, "{},{lifespan},{left},{objects},{rle},{}", outcome.kind, added.join(" "))?;
        }
        Ok(())
    }

    pub fn to_page(&self) -> Result<Page> {
        let mut page = Page::gallery(&self.title, self.seed);
        let heading = self.summary();
        page.paragraph(&format!("{heading} Each is shown a little before it happens, and once it has settled."));
        for Collision { start, outcome, added, end } in &self.list {
            let title = outcome.objects.as_deref().map_or_else(|| outcome.to_string(), listed);
            let added = (!added.is_empty()).then(|| format!("with {}", added.join(", ")));
            let lines = outcome
                .lifespan
                .iter()
                .map(|age| format!("after {} generations", with_commas(age)))
                .chain(added)
                .collect();
            let pictures = [start].into_iter().chain(end).cloned().collect();
            page.figure(PatternFigure { pictures, title: &title, lines, source: Some(start) })?;
        }
        Ok(page)
    }
}
