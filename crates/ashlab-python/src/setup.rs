//! The options of a start, as `ashlab/_options.py` hands them over.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use ashlab_core::{BigUint, Grid, ReadOptions, Rule, Settings, Setup, Size, Soup, Source, parse_bytes};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::calls::{Result, floats};
use crate::pattern::Pattern;

type Array = (Vec<usize>, PyBackedBytes);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Speed {
    seed: u64,
    threads: Option<NonZeroUsize>,
    memory: Option<String>,
    engine: String,
}

impl Speed {
    pub(crate) fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        (settings.seed, settings.threads, settings.engine) = (self.seed, self.threads, self.engine.parse()?);
        settings.memory = self.memory.as_deref().map(parse_bytes).transpose()?;
        Ok(settings)
    }
}

#[derive(FromPyObject)]
enum Start {
    Pattern(Py<Pattern>),
    Content(PyBackedBytes),
    Named(PathBuf),
    Array(Array),
    Cells(Vec<([i64; 2], u8)>),
}

#[derive(FromPyObject)]
enum Data {
    File(String),
    Array(Array),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Options {
    start: Option<Start>,
    /// Its sides, if it has a size, and its density.
    soup: Option<(Vec<u64>, f64)>,
    rule: Option<String>,
    /// The content of the file that `rule` names.
    rule_text: Option<String>,
    grid: Option<String>,
    /// The number of nodes, their names, and the edges.
    graph: Option<(usize, Vec<String>, PyBackedBytes)>,
    directed: bool,
    params: Vec<String>,
    update: Option<String>,
    fields: Vec<(String, Data)>,
    inputs: Vec<(String, Data)>,
    track: Vec<String>,
    center: bool,
    invert: bool,
    pick: Option<String>,
    ignore_script: bool,
    rules: Vec<PathBuf>,
}

impl Options {
    fn read(&self, settings: &Settings) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        (options.seed, options.memory, options.directed) = (settings.seed, settings.memory, self.directed);
        options.threads = settings.threads;
        (options.center, options.invert) = (self.center, self.invert);
        (options.pick, options.ignore_script) = (self.pick.clone(), self.ignore_script);
        (options.parameters, options.outputs) = (self.params.clone(), self.track.clone());
        options.update = self.update.as_deref().map(str::parse).transpose()?;
        self.grid.iter().try_for_each(|grid| options.set_grid(grid))?;
        if let Some((nodes, names, edges)) = &self.graph {
            let ends: Vec<_> = edges.as_chunks().0.iter().map(|&node| u32::from_ne_bytes(node)).collect();
            options.grid = Some(Grid::of_edges(*nodes, names, ends.as_chunks().0, self.directed)?);
        }
        for (name, data) in &self.fields {
            match data {
                Data::File(path) => options.set_field(name, path)?,
                Data::Array((shape, values)) => options.set_field_values(name, shape, floats(values))?,
            }
        }
        for (name, data) in &self.inputs {
            match data {
                Data::File(place) => options.set_input(name, place)?,
                Data::Array((_, values)) => {
                    let values = values.as_chunks().0.iter().map(|&value| f64::from_ne_bytes(value));
                    options.set_input_values(name, values.collect())?
                }
            }
        }
        let beside = if let Some(Start::Named(path)) = &self.start { path.parent() } else { None };
        options.rule_folders =
            [vec![Path::new(".").join(beside.unwrap_or(Path::new("")))], self.rules.clone()].concat();
        match (&self.rule, &self.rule_text) {
            (Some(name), Some(text)) => options.rule = Some(Rule::from_file(name, text.as_bytes())?),
            (rule, _) => rule.iter().try_for_each(|rule| options.set_rule(rule))?,
        }
        Ok(options)
    }

    /// Its runs are as long as the model says, unless `generations` does.
    pub(crate) fn setup(&self, settings: &Settings, generations: Option<u64>) -> Result<Setup> {
        let mut setup = Setup::default();
        setup.options = self.read(settings)?;
        setup.source = self.start.as_ref().map(|start| match start {
            Start::Pattern(pattern) => Source::Pattern(pattern.get().0.clone().into()),
            Start::Content(bytes) => Source::Content(bytes.to_vec()),
            Start::Named(path) => Source::Named(path.clone()),
            Start::Array((shape, states)) => Source::Array(shape.clone(), states.to_vec()),
            Start::Cells(cells) => Source::Cells(cells.clone()),
        });
        // A pattern's own model has the parameters to vary, and says how long to run.
        if let Some(Source::Pattern(pattern)) = &setup.source
            && *pattern.grid() != Grid::PLANE
        {
            setup.options.rule.get_or_insert_with(|| pattern.rule().clone());
        }
        if let Some((sides, density)) = &self.soup {
            let soup = setup.soup.insert(Soup::default());
            let size = sides.first_chunk().map(|&[width, height]| Size::new(width, height)).transpose()?;
            (soup.size, soup.depth, soup.density) = (size, sides.get(2).copied(), *density);
        }
        setup.generations = generations.or_else(|| setup.options.usual_generations()).unwrap_or(setup.generations);
        Ok(setup)
    }

    /// The grid, if each run is to draw its own.
    pub(crate) fn drawn_grid(&self) -> Option<String> {
        self.grid.clone().filter(|grid| Grid::is_drawn(grid))
    }

    /// With no start, it is a model's own, or else empty.
    pub(crate) fn pattern(&self, settings: &Settings) -> Result<ashlab_core::Pattern> {
        Ok(self.setup(settings, Some(0))?.start_or_blank(settings)?)
    }

    pub(crate) fn rule(&self) -> Result<(Rule, Option<Grid>)> {
        let options = self.read(&Settings::default())?;
        Ok((options.tuned(options.rule.clone().unwrap_or_default())?, options.grid))
    }
}

#[pyfunction]
pub(crate) fn parse_count(text: &str) -> Result<BigUint> {
    Ok(ashlab_core::parse_count(text)?)
}

#[pyfunction]
pub(crate) fn random_seed() -> u64 {
    ashlab_core::random_seed()
}
