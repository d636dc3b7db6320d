//! What the runs of an experiment have in common: a start whose large files are read once, and a length.

use ashlab_base::Result;
use ashlab_format::{Pattern, ReadOptions};
use ashlab_grid::Grid;

use crate::{NoStart, Settings, Soup, Source, Start, StartSpec};

/// Everything about a run except its seed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// The start.
    pub source: Option<Source>,
    /// The start, if there is no source. With neither, it is the model's own, or else a soup of the whole grid.
    pub soup: Option<Soup>,
    /// The rule, the grid, and so on.
    pub options: ReadOptions,
    /// A grid as [`ReadOptions::set_grid`] takes it, in place of that of the options. Each run then draws its own
    /// random graph.
    pub grid: Option<String>,
    /// The most generations to run: 1,000 by default.
    pub generations: u64,
    /// Whether a run ends where it settles.
    pub until_settled: bool,
    /// The spec that `options` were read from. Only [`StartSpec::resolve`] still uses it.
    #[doc(hidden)]
    pub spec: StartSpec,
}

impl Default for Setup {
    fn default() -> Self {
        let options = ReadOptions::default();
        let spec = StartSpec::default();
        Self { source: None, soup: None, options, grid: None, generations: 1000, until_settled: false, spec }
    }
}

impl Setup {
    /// Reads the rule, the graph, the maps and the inputs that `spec` names. Without `generations`, runs last as long
    /// as the model says, or else for `default`.
    #[doc(hidden)]
    pub fn new(mut spec: StartSpec, settings: &Settings, generations: Option<u64>, default: u64) -> Result<Self> {
        let mut options = spec.read_options(&settings.read_options())?;
        // A pattern's own model supplies the parameters to vary, and the default length.
        if let Some(Source::Pattern(pattern)) = &spec.source
            && *pattern.grid() != Grid::PLANE
        {
            options.rule.get_or_insert_with(|| pattern.rule().clone());
        }
        let generations = generations.or_else(|| options.default_generations()).unwrap_or(default);
        let (source, soup) = (spec.source.take(), spec.soup.take());
        let grid = spec.grid.take().filter(|grid| Grid::is_random_graph(grid));
        // `options` now holds these, and they are too large to copy for each run.
        let spec = StartSpec { edges: None, field_arrays: Vec::new(), input_arrays: Vec::new(), ..spec };
        Ok(Self { source, soup, options, grid, generations, until_settled: false, spec })
    }

    /// The start of one run, from the seed of `settings`.
    pub fn start(&self, settings: &Settings) -> Result<Pattern> {
        self.resolve(settings.seed)?.into_pattern(settings)
    }

    /// The start that all runs share. A random graph is drawn from `seed`.
    #[doc(hidden)]
    pub fn resolve(&self, seed: u64) -> Result<Start> {
        let mut options = self.options.clone();
        options.seed = seed;
        let options = StartSpec { grid: self.grid.clone(), ..StartSpec::default() }.read_options(&options)?;
        let (source, grid) = (self.source.clone(), self.grid.clone());
        StartSpec { source, soup: self.soup, grid, ..self.spec.clone() }.resolve_with(options, NoStart::Soup)
    }
}
