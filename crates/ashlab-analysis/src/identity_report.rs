//! The result of identifying a pattern, and its description in words.

use std::fmt;
use std::str::FromStr;

use ashlab_base::{Error, Result, folded, quoted, with_commas};
use ashlab_format::{Pattern, library_entries};
use ashlab_grid::Grid;
use ashlab_rule::{Definition, Rule, Tiling};
use strum::{Display, EnumIter, IntoEnumIterator, VariantNames};

use crate::cycle_statistics::{Features, speed, steps};
use crate::{Circuit, Growth, RuleRange};

/// What a pattern is.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_analysis::*, ashlab_base::*}; }
/// assert_eq!("Still life".parse::<ashlab_core::Kind>()?.to_string(), "still-life");
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumIter, VariantNames)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// It never changes.
    StillLife,
    /// It recurs in place.
    Oscillator,
    /// It recurs displaced.
    Spaceship,
    /// It stays in place, and sends out spaceships.
    Gun,
    /// It moves, and leaves objects behind. They may be spaceships.
    Puffer,
    /// It grows in another regular way.
    Growing,
    /// It turns into objects that never meet again.
    Settles,
    /// It vanishes.
    Dies,
    /// None of these was seen within the budget.
    #[default]
    Unknown,
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let names = Self::iter().zip(Self::VARIANTS.iter().copied());
        let mut names = names.chain([(Self::Spaceship, "ship"), (Self::Settles, "methuselah")]);
        names.find(|(_, name)| folded(name) == folded(text)).map(|(kind, _)| kind).ok_or_else(|| {
            Error::input(format!("there is no kind of pattern called {}", quoted(text)))
                .help(format!("the kinds are {}", Self::VARIANTS.join(", ")))
        })
    }
}

/// The count of one kind of object. It displays as `4 × beehive`, and a very long code is shortened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The object's canonical code.
    pub apgcode: String,
    /// Its name in the library. In p2life, an object of one colour has that and its name in Life, as in `black boat`.
    pub name: Option<String>,
    /// How many there are.
    pub count: u64,
}

impl Tally {
    /// Sorts the commonest first.
    pub(crate) fn list<C: AsRef<str>>(rule: &Rule, counts: impl IntoIterator<Item = (C, u64)>) -> Vec<Self> {
        let tally = |(code, count): (C, u64)| Self {
            apgcode: code.as_ref().into(),
            name: name_of(rule, code.as_ref()).or_else(|| coloured_name(rule, code.as_ref())),
            count,
        };
        let mut list: Vec<_> = counts.into_iter().map(tally).collect();
        list.sort_by(|a, b| (b.count, a.apgcode.len(), &a.apgcode).cmp(&(a.count, b.apgcode.len(), &b.apgcode)));
        list
    }

    /// Its name or, without one, its code.
    pub fn label(&self) -> &str {
        self.name.as_ref().unwrap_or(&self.apgcode)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_LENGTH: usize = 60;
        let cut = if self.label().len() > MAX_LENGTH { "…" } else { "" };
        write!(f, "{} × {:.MAX_LENGTH$}{cut}", with_commas(self.count), self.label())
    }
}

/// The name of an object in the library. A two-state rule on squares also uses the names of Life.
pub(crate) fn name_of(rule: &Rule, code: &str) -> Option<String> {
    let named = |rule: &str| {
        library_entries().iter().find(|entry| entry.apgcode.as_deref() == Some(code) && entry.rule == rule)
    };
    let in_life =
        || named("B3/S23").filter(|_| rule.states() == 2 && rule.tiling() == Tiling::Square && !rule.has_blocks());
    named(&rule.to_string()).or_else(in_life).map(|entry| entry.name.clone())
}

fn coloured_name(rule: &Rule, code: &str) -> Option<String> {
    let (colour, plain) = if code.contains("_0_") { (1, code.replacen("_0_", "_", 1)) } else { (0, code.into()) };
    let name = (*rule.definition() == Definition::TwoPlayer).then(|| name_of(&Rule::default(), &plain))??;
    Some(format!("{} {name}", rule.state_names()[colour]))
}

/// The commonest few, in one line.
pub(crate) fn listed(objects: &[Tally]) -> String {
    const MAX_LISTED: usize = 6;
    let rest = (objects.len() > MAX_LISTED).then(|| format!("and {} other kinds", objects.len() - MAX_LISTED));
    let line = objects.iter().take(MAX_LISTED).map(Tally::to_string).chain(rest).collect::<Vec<_>>().join(", ");
    if objects.is_empty() { "nothing".into() } else { line }
}

/// As in `xs4_33=2 xp2_7=1`, for a CSV file.
pub(crate) fn codes_and_counts(objects: &[Tally]) -> String {
    objects.iter().map(|tally| format!("{}={}", tally.apgcode, tally.count)).collect::<Vec<_>>().join(" ")
}

pub fn or_empty(value: Option<impl ToString>) -> String {
    value.map_or_else(String::new, |value| value.to_string())
}

/// What [`Inquiry::identify`](crate::Inquiry::identify) found. It displays as one line for people.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Identity {
    /// What the pattern is.
    pub kind: Kind,
    /// The rule that it was run in. For History and Super, that is the rule beneath the trails.
    pub rule: Rule,
    /// The grid that it was run on.
    pub grid: Grid,
    /// The period of its cycle or its engine, or the least common period of the objects that it settles into.
    pub period: Option<u64>,
    /// How far its cycle or its engine moves in a period: right, and down.
    pub shift: Option<[i64; 2]>,
    /// The canonical code of its cycle.
    pub apgcode: Option<String>,
    /// Its name in the library.
    pub name: Option<String>,
    /// The statistics of its cycle, unless that is too large.
    pub features: Option<Features>,
    /// For a cycle: `strict` if it is one object, `pseudo` if it is several that overcrowded cells tie together, and
    /// otherwise `constellation`.
    pub form: Option<String>,
    /// The generations until only objects are left that never meet again.
    pub lifespan: Option<u64>,
    /// The population at the start.
    pub population: u64,
    /// The population at the end of its lifespan.
    pub final_population: Option<u64>,
    /// What it settles into or, for a cycle, consists of. None, if that was not worked out.
    pub objects: Option<Vec<Tally>>,
    /// What a gun or a puffer adds in each period.
    pub emits: Vec<Tally>,
    /// The power of time with which the population grows.
    pub order: Option<u32>,
    /// How it grows, if its kind is `growing`.
    pub growth: Option<Growth>,
    /// The rules in which it behaves the same, if its own is isotropic.
    pub rules: Option<RuleRange>,
    /// What it does with signals. Only [`Inquiry::describe`](crate::Inquiry::describe) finds these.
    pub circuits: Vec<Circuit>,
    /// The generations that were run.
    pub looked: u64,
    /// Why the kind is unknown.
    pub reason: Option<String>,
    /// The population of each generation that was run.
    #[doc(hidden)]
    pub populations: Vec<u64>,
    /// The width and height of the start.
    pub(crate) size: Option<[u64; 2]>,
    /// The phases of its cycle, side by side.
    pub(crate) phase_picture: Option<Pattern>,
}

impl Identity {
    /// The speed in lowest terms: `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6`.
    pub fn speed(&self) -> Option<String> {
        speed(steps(self.rule.tiling(), self.shift?), self.period?)
    }

    /// Its lifespan and the period of what is then left, if it settles or is settled already.
    #[doc(hidden)]
    pub fn settling(&self) -> Option<(u64, Option<u64>)> {
        (!matches!(self.kind, Kind::Gun | Kind::Puffer | Kind::Growing | Kind::Unknown))
            .then(|| (self.lifespan.unwrap_or(0), self.period))
    }

    /// How it repeats, if it does from its start.
    #[doc(hidden)]
    pub fn cycle(&self) -> Option<ashlab_run::Cycle> {
        let emits = matches!(self.kind, Kind::Gun | Kind::Puffer);
        let period = self
            .period
            .filter(|_| emits || matches!(self.kind, Kind::StillLife | Kind::Oscillator | Kind::Spaceship))?;
        Some(ashlab_run::Cycle { period, shift: self.shift.unwrap_or_default(), emits })
    }

    /// Drops the data that only [`draw`](Self::draw) needs.
    pub(crate) fn without_picture(self) -> Self {
        Self { populations: Vec::new(), phase_picture: None, ..self }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [period, lifespan, left] =
            [self.period, self.lifespan, self.final_population].map(|count| with_commas(count.unwrap_or(0)));
        let (speed, emits) = (self.speed().unwrap_or_default(), listed(&self.emits));
        let parts = self.objects.as_ref().filter(|_| self.form.as_deref() != Some("strict"));
        let parts = parts.map_or_else(String::new, |objects| format!(": {}", listed(objects)));
        match self.kind {
            Kind::StillLife => match self.form.as_deref() {
                Some("constellation") => write!(f, "still life of separate objects{parts}"),
                Some(form) => write!(f, "{form} still life{parts}"),
                None => write!(f, "still life"),
            },
            Kind::Oscillator => write!(f, "oscillator of period {period}{parts}"),
            Kind::Spaceship => write!(f, "{speed} spaceship of period {period}{parts}"),
            Kind::Gun => write!(f, "gun of period {period}, which emits {emits} in each"),
            Kind::Puffer => write!(f, "{speed} puffer of period {period}, which leaves {emits} in each"),
            Kind::Growing => match self.growth {
                Some(Growth::Sawtooth { expansion }) => write!(f, "sawtooth with an expansion factor of {expansion}"),
                Some(Growth::Linear) | None => write!(f, "growing linearly"),
                Some(growth) => write!(f, "growing quadratically, as a {growth}"),
            },
            Kind::Settles => write!(f, "settles at generation {lifespan} with {left} cells{parts}"),
            Kind::Dies => write!(f, "dies at generation {lifespan}"),
            Kind::Unknown => {
                let reason = self.reason.as_deref().unwrap_or_default();
                write!(f, "unknown after {} generations: {reason}", with_commas(self.looked))
            }
        }
    }
}
