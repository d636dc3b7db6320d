//! Placeholders such as `{glider period}`, which the engine fills in by running the pattern.

use std::collections::{BTreeSet, HashMap};

use ashlab_analysis::{Collisions, Identity, Inquiry, Kind};
use ashlab_base::{Control, with_commas};
use ashlab_format::Pattern;
use ashlab_run::Universe;

use super::board::{self, after, settings};
use crate::Result;

/// How far a pattern is run in search of the generation that a placeholder asks for.
const MAX_GENERATIONS: u64 = 1000;

/// One step's patterns, and the cached results of analysing them.
#[derive(Default)]
pub(super) struct Placeholders {
    boards: HashMap<String, Pattern>,
    identities: HashMap<String, Identity>,
    collisions: HashMap<[String; 2], Collisions>,
}

impl Placeholders {
    pub(super) fn new<'a>(boards: impl Iterator<Item = (String, &'a Pattern)>) -> Self {
        Self { boards: boards.map(|(id, start)| (id, start.clone())).collect(), ..Self::default() }
    }

    pub(super) fn fill(&mut self, text: &str) -> Result<String> {
        let mut pieces = text.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            let (placeholder, rest) = piece.split_once('}').ok_or(format!("{{{piece} is not closed"))?;
            filled += &self.value(placeholder).map_err(|error| format!("{{{placeholder}}}: {error}"))?;
            filled += rest;
        }
        Ok(filled)
    }

    /// Numbers and placeholders, with spaces between.
    pub(super) fn numbers(&mut self, text: &str) -> Result<Vec<u64>> {
        Ok(self.fill(text)?.replace(',', "").split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
    }

    fn value(&mut self, placeholder: &str) -> Result<String> {
        let words: Vec<_> = placeholder.split_whitespace().collect();
        let (&name, question) = words.split_first().ok_or("it is empty")?;
        let pattern = self.pattern(name)?;
        let value = match *question {
            ["population"] => Some(with_commas(pattern.population())),
            ["population", generation] => Some(with_commas(after(&pattern, generation.parse()?)?.population())),
            ["count", state, generation] => {
                let state = pattern.rule().all_state_names().iter().position(|name| name == state);
                let cells = after(&pattern, generation.parse()?)?.cells()?;
                state.map(|state| with_commas(cells.iter().filter(|(_, own)| usize::from(*own) == state).count()))
            }
            ["period"] => self.identity(name)?.period.map(with_commas),
            ["speed"] => self.identity(name)?.speed().and_then(|words| words.split(' ').next().map(String::from)),
            ["lifespan"] => self.identity(name)?.lifespan.map(with_commas),
            ["remains"] => self.identity(name)?.final_population.map(with_commas),
            ["distance", generations] => {
                let ends = pattern.bounds().zip(after(&pattern, generations.parse()?)?.bounds());
                ends.map(|(from, to)| with_commas((to.x - from.x).magnitude().max((to.y - from.y).magnitude())))
            }
            ["stop"] => first_when(&pattern, |now, next| now == next)?.map(with_commas),
            ["copies", count] => {
                let (shape, count) = (pattern.cells()?, count.parse()?);
                first_when(&pattern, |now, _| copies(&shape, now) == Some(count))?.map(with_commas)
            }
            ["collisions", other] => Some(with_commas(self.collisions(name, other)?.list.len())),
            ["vanishings", other] => {
                let list = &self.collisions(name, other)?.list;
                Some(with_commas(list.iter().filter(|collision| collision.outcome.kind == Kind::Dies).count()))
            }
            _ => return Err("there is no such value".into()),
        };
        Ok(value.ok_or("the pattern has none")?)
    }

    fn pattern(&self, name: &str) -> Result<Pattern> {
        self.boards.get(name).cloned().map_or_else(|| board::read(name, &Default::default()), Ok)
    }

    fn identity(&mut self, name: &str) -> Result<&Identity> {
        if !self.identities.contains_key(name) {
            self.identities.insert(name.into(), inquiry().identify(&self.pattern(name)?, &Control::default())?);
        }
        Ok(&self.identities[name])
    }

    fn collisions(&mut self, first: &str, second: &str) -> Result<&Collisions> {
        let pair = [first, second].map(String::from);
        if !self.collisions.contains_key(&pair) {
            let found = inquiry().collide(&self.pattern(first)?, &self.pattern(second)?, &Control::default())?;
            self.collisions.insert(pair.clone(), found);
        }
        Ok(&self.collisions[&pair])
    }
}

fn inquiry() -> Inquiry {
    let mut inquiry = Inquiry::default();
    inquiry.settings = settings();
    inquiry
}

type Cells = [([i64; 2], u8)];

/// The first generation whose cells, with those of the next, pass `test`.
fn first_when(start: &Pattern, test: impl Fn(&Cells, &Cells) -> bool) -> Result<Option<u64>> {
    let (mut universe, mut now) = (Universe::new(start.clone(), &settings())?, start.cells()?);
    for generation in 0..MAX_GENERATIONS {
        universe.advance(1u8, &Control::default())?;
        let next = universe.pattern().cells()?;
        if test(&now, &next) {
            return Ok(Some(generation));
        }
        now = next;
    }
    Ok(None)
}

/// How many copies of `shape` make up `cells`, if nothing else does. The first cell left must be the first of a copy.
fn copies(shape: &Cells, cells: &Cells) -> Option<usize> {
    let ([first_x, first_y], _) = *shape.first()?;
    let mut left: BTreeSet<_> = cells.iter().map(|&([x, y], _)| (y, x)).collect();
    while let Some(&(top, along)) = left.first() {
        shape.iter().all(|([x, y], _)| left.remove(&(top + y - first_y, along + x - first_x))).then_some(())?;
    }
    Some(cells.len() / shape.len())
}
