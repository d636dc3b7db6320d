//! What each run of an experiment starts from, in a form whose parts can be varied.

use std::io;

use xxhash_rust::xxh3::Xxh3Default;

use crate::control::Control;
use crate::error::{Error, Result, nearest, printable, quoted};
use crate::format::{ReadOptions, Source};
use crate::grid::{Grid, Size};
use crate::pattern::Pattern;
use crate::rule::{Rule, UpdateOrder, split_suffix};
use crate::soup::Soup;
use crate::universe::{Settings, Universe};
use crate::wire::{Decoder, Encoder};

const OWN_NAMES: [&str; 6] = ["density", "size", "rule", "grid", "update", "alpha"];

/// A run, but for its seed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// The start.
    pub source: Option<Source>,
    /// The start, if there is no source. With neither, it is the model's own, or else a soup of the whole grid.
    pub soup: Option<Soup>,
    /// The rule, the grid, and so on.
    pub options: ReadOptions,
    /// A grid as [`ReadOptions::set_grid`] takes it, in place of that of the options. Each run then draws its own random graph.
    pub grid: Option<String>,
    /// The most generations to run: 1,000 by default.
    pub generations: u64,
    /// Whether a run ends where it settles.
    pub until_settled: bool,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            source: None,
            soup: None,
            options: ReadOptions::default(),
            grid: None,
            generations: 1000,
            until_settled: false,
        }
    }
}

/// A setup with its files read, which serves many seeds unless its graph is drawn from one.
pub(super) struct Stage {
    setup: Setup,
    pub(super) pattern: Pattern,
    is_drawn: bool,
}

impl Setup {
    /// The start of one run, from the seed of `settings`.
    pub fn start(&self, settings: &Settings) -> Result<Pattern> {
        self.clone().read(settings.seed)?.start_on_its_grid(settings)
    }

    /// The same, but with no source and no soup it is empty, unless the rule has a start of its own.
    #[instability::unstable]
    pub fn start_or_blank(&self, settings: &Settings) -> Result<Pattern> {
        let has_start =
            self.source.is_some() || self.soup.is_some() || self.options.rule.as_ref().is_some_and(Rule::has_own_start);
        if has_start { self.start(settings) } else { self.options.blank() }
    }

    /// With each name at its value. A model's parameter goes before a name of ours.
    pub(super) fn with(&self, values: &[(&str, &str)]) -> Result<Self> {
        let (mut setup, mut ordered) = (self.clone(), values.to_vec());
        // The other names mean what they do for a rule and a grid.
        ordered.sort_by_key(|(name, _)| !["rule", "grid"].contains(name));
        for (name, value) in ordered {
            let is_known = OWN_NAMES.contains(&name);
            setup.set(name, value).map_err(|error| {
                if is_known { error.help(format!("this is where {name} is {value}")) } else { error }
            })?;
        }
        Ok(setup)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let parameters = self.options.rule.as_ref().map_or(&[][..], Rule::parameters);
        let number = || value.parse::<f64>().map_err(|_| Error::input(format!("{} is not a number", quoted(value))));
        match name {
            "rule"
                if !value.contains('.')
                    && split_suffix(value).1.is_some()
                    && (self.grid.is_some() || self.options.grid.is_some()) =>
            {
                return Err(Error::input("this rule names a grid, and the runs have another")
                    .help("leave the suffix out, and give --grid"));
            }
            "rule" => self.options.set_rule(value)?,
            "grid" => self.grid = Some(value.into()),
            _ if parameters.iter().any(|parameter| Some(&*parameter.name) == name.split('[').next()) => {
                self.options.parameters.push(format!("{name}={value}"));
            }
            "density" if self.source.is_some() => {
                return Err(Error::input("only a soup has a density").help("leave out the pattern, and give --soup"));
            }
            "density" => self.soup.get_or_insert_default().density = number()?,
            "update" | "alpha" if self.options.update.is_some() => {
                return Err(Error::input("the update order is given twice")
                    .help("give only one of --update, --vary update and --vary alpha"));
            }
            "update" => self.options.update = Some(value.parse()?),
            "alpha" => self.options.update = Some(UpdateOrder::Alpha(number()?).checked()?),
            "size" => self.resize(
                value.parse().map_err(|_| Error::input(format!("{} is not a whole number of cells", quoted(value))))?,
            )?,
            _ => {
                let names: Vec<_> =
                    OWN_NAMES.into_iter().chain(parameters.iter().map(|parameter| &*parameter.name)).collect();
                let help = nearest(name, names.iter().copied()).map(|meant| format!("did you mean {meant}?"));
                return Err(Error::input(format!("{} cannot be varied", quoted(name)))
                    .help(help.unwrap_or(format!("the names are {}", names.join(", ")))));
            }
        }
        Ok(())
    }

    /// Every side of a bounded grid or, on the plane, of the soup.
    fn resize(&mut self, side: u64) -> Result<()> {
        let (size, grid) = (Size::new(side, side)?, self.clone().read(0)?.pattern.grid().clone());
        match &mut self.soup {
            _ if grid.is_graph() => {
                return Err(Error::input("a graph has no side").help("vary grid instead, with ; between the graphs"));
            }
            _ if grid.size().is_some() => {
                let sides = vec![side; grid.lengths().len()];
                (self.grid, self.options.grid) = (None, Some(Grid::solid(grid.surface, &sides)?));
            }
            Some(soup) => soup.size = Some(size),
            None => {
                return Err(
                    Error::input("a pattern on the plane has no size to vary").help("give --soup, or a bounded --grid")
                );
            }
        }
        Ok(())
    }

    pub(super) fn read(mut self, seed: u64) -> Result<Stage> {
        self.options.seed = seed;
        if let Some(grid) = &self.grid {
            self.options.set_grid(grid)?;
        }
        if self.source.is_none() && !self.options.rule.as_ref().is_some_and(Rule::has_own_start) {
            self.soup.get_or_insert_default();
        }
        let pattern = match (&self.source, &self.soup) {
            (Some(source), _) => source.read(&self.options)?,
            (None, Some(_)) => self.options.blank()?,
            (None, None) => self.options.own_start()?,
        };
        let own = pattern
            .rule()
            .model()
            .filter(|_| self.grid.is_none() && self.options.grid.is_none())
            .map(|model| &model.grid);
        let is_drawn = self.grid.as_ref().or(own).is_some_and(|grid| !grid.contains(",seed="))
            && pattern.grid().graph.as_ref().is_some_and(|graph| graph.spelling.ends_with(&format!(",seed={seed}")));
        Ok(Stage { setup: self, pattern, is_drawn })
    }
}

impl Stage {
    pub(super) fn setup(&self) -> &Setup {
        &self.setup
    }

    pub(super) fn start(&mut self, settings: &Settings) -> Result<Pattern> {
        if self.is_drawn {
            self.setup.options.seed = settings.seed;
            self.pattern.label.grid = self.setup.options.find_grid(&self.grid_name())?;
        }
        self.start_on_its_grid(settings)
    }

    /// Without the seed, if each run draws its own graph.
    fn grid_name(&self) -> String {
        let name = self.pattern.grid().to_string();
        name.split_once(",seed=").filter(|_| self.is_drawn).map_or(name.clone(), |(kind, _)| kind.into())
    }

    /// All that its runs need.
    pub(super) fn save(&self, out: &mut Encoder<'_>) -> io::Result<()> {
        let (Setup { generations, until_settled, .. }, soup) = (&self.setup, self.soup());
        out.bytes(&self.pattern.to_bytes())?;
        out.numbers([*generations, (*until_settled).into(), self.is_drawn.into(), soup.is_some().into()])?;
        soup.iter().try_for_each(|soup| soup.save(out))
    }

    pub(super) fn restore(input: &mut Decoder<'_>) -> io::Result<Self> {
        let pattern = Pattern::from_bytes(&input.bytes()?).map_err(io::Error::other)?;
        let (generations, until_settled, is_drawn) = (input.number()?, input.index(2)? == 1, input.index(2)? == 1);
        let soup = (input.index(2)? == 1).then(|| Soup::restore(input)).transpose()?;
        Ok(Self { setup: Setup { soup, generations, until_settled, ..Setup::default() }, pattern, is_drawn })
    }

    fn soup(&self) -> Option<Soup> {
        self.setup.soup.filter(|_| self.setup.source.is_none())
    }

    /// Runs on the very grid of this stage, and gives the series at each of some generations, and the last pattern.
    pub(super) fn trace(
        &self,
        generations: &[u64],
        settings: &Settings,
        control: &Control,
    ) -> Result<(Vec<Vec<f64>>, Pattern)> {
        let (mut universe, mut age) = (Universe::new(self.start_on_its_grid(settings)?, settings)?, 0);
        let sample = |&generation: &u64| {
            universe.advance(generation - std::mem::replace(&mut age, generation), control).map(|()| universe.series())
        };
        let wanted = generations.iter().enumerate().take_while(|(number, _)| *number == 0 || !control.is_cancelled());
        Ok((wanted.map(|(_, generation)| generation).map(sample).collect::<Result<_>>()?, universe.pattern()))
    }

    fn start_on_its_grid(&self, settings: &Settings) -> Result<Pattern> {
        match self.soup() {
            Some(soup) => soup.fill(self.pattern.clone(), settings),
            None => Ok(self.pattern.clone()),
        }
    }

    /// What its runs are, in parts that a sweep may or may not share: the rule, its options, the grid, and the start.
    pub(super) fn described(&self) -> Vec<String> {
        let (rule, grid) = (self.pattern.rule(), self.grid_name());
        let start = match (&self.setup.source, self.setup.soup) {
            (Some(Source::Named(source)), _) => {
                vec![format!("from {}", printable(&source.file_name().unwrap_or_default().to_string_lossy()))]
            }
            (Some(_), _) => vec!["from the given cells".into()],
            (_, Some(soup)) => soup
                .size
                .map(|size| format!("--soup {size}"))
                .into_iter()
                .chain([format!("--density {}", soup.density)])
                .collect(),
            _ => Vec::new(),
        };
        let kind = grid.split_once(':').map(|(kind, _)| format!("on a {kind}"));
        [vec![rule.stored_name().into(), format!("on {grid}")], kind.into_iter().collect(), rule.options(), start]
            .concat()
    }

    /// Takes in all that decides its runs, the contents of files included.
    pub(super) fn digest(&self, hasher: &mut Xxh3Default) -> Result<()> {
        let Pattern { body, label } = &self.pattern;
        let soup = self.setup.soup.map(|Soup { size, depth, density }| {
            format!("{} {} {density}", size.map_or(String::new(), |size| size.to_string()), depth.unwrap_or(0))
        });
        let graph = label.grid.graph.as_ref().map_or(0, |graph| graph.digest());
        let words = format!(
            "{} {} {graph} {} {} {}",
            label.rule.identity(),
            label.grid,
            label.generation,
            label.needs_start,
            soup.unwrap_or_default()
        );
        hasher.update(words.as_bytes());
        hasher.update(&[self.is_drawn.into()]);
        body.rows(Default::default())?
            .for_each_run(|x, y, length, state| hasher.update(format!("{x} {y} {length} {state};").as_bytes()));
        label
            .fields
            .iter()
            .flatten()
            .flat_map(|values| values.iter())
            .for_each(|value| hasher.update(&value.to_le_bytes()));
        Ok(())
    }
}
