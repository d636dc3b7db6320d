//! The options that the commands which run patterns share.

use ashlab_core::{Rule, Settings, Soup, parse_bytes, random_seed};

use super::parse_values::{expecting, read, whole};
use crate::Result;

pub(super) const DEFAULT_SETTLING_CAP: u32 = 1_000_000;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Until {
    /// A cycle in which no random number is drawn; on the plane, escaping ships are ignored
    Settled,
}

#[derive(Default, clap::Args)]
pub(super) struct SoupOptions {
    /// Start from random cells; without a size, they fill the bounded grid. WxHxD has three dimensions
    #[arg(long, value_name = "WxH", conflicts_with = "source", help_heading = "Start")]
    soup: Option<Option<String>>,
    /// The soup's share of live cells, from 0 to 1 [default: 0.5]
    #[arg(long, value_name = "D", conflicts_with = "source", allow_negative_numbers = true, help_heading = "Start")]
    density: Option<String>,
}

impl SoupOptions {
    pub(super) fn is_given(&self) -> bool {
        self.soup.is_some() || self.density.is_some()
    }

    /// A density alone implies a soup, so it is rejected if it could mean a model's parameter.
    pub(super) fn check_density(&self, rule: Option<&Rule>) -> Result<()> {
        let has_own = |rule: &&Rule| rule.parameters().iter().any(|parameter| parameter.name == "density");
        let (Some(model), Some(density), None) = (rule.filter(has_own), &self.density, &self.soup) else {
            return Ok(());
        };
        let help =
            format!("--set density={density} sets that, and --soup --density {density} replaces the model's start");
        Err(format!("--density: {model} has a parameter of that name\nhelp: {help}").into())
    }

    pub(super) fn soup(&self) -> Result<Option<Soup>> {
        let (mut soup, size) = (Soup::default(), self.soup.clone().flatten());
        let solid = size.as_ref().and_then(|size| size.rsplit_once('x').filter(|(face, _)| face.contains('x')));
        soup.size = read("--soup", &solid.map(|(face, _)| face.into()).or(size.clone()), str::parse)?;
        soup.depth = read("--soup", &solid.map(|(_, depth)| depth.into()), expecting("a depth"))?;
        soup.density = read("--density", &self.density, expecting("a number between 0 and 1"))?.unwrap_or(soup.density);
        Ok(self.is_given().then_some(soup))
    }
}

#[derive(clap::Args)]
pub(super) struct Speed {
    /// auto, general (models), dense (bounded grids, long ranges), tiles or hashlife (the plane)
    #[arg(long, value_name = "E", default_value = "auto", help_heading = "Speed")]
    engine: String,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", help_heading = "Speed")]
    threads: Option<String>,
    /// The most memory for cells and HashLife's tables, as in 512M or 2G [default: half of what there is]
    #[arg(long, value_name = "SIZE", help_heading = "Speed")]
    memory: Option<String>,
    /// auto, scalar, sse2, sse4, avx2, avx512 or neon
    #[arg(long, value_name = "LEVEL", default_value = "auto", help_heading = "Speed")]
    simd: String,
}

impl Speed {
    /// Without a `seed`, it uses the `saved` one or draws a new one.
    pub(super) fn settings(&self, seed: &Option<String>, saved: Option<u64>) -> Result<Settings> {
        let mut settings = settings(seed, saved, &self.threads)?;
        settings.memory = read("--memory", &self.memory, parse_bytes)?;
        (settings.engine, settings.simd) = (self.engine.parse()?, self.simd.parse()?);
        Ok(settings)
    }
}

pub(super) fn settings(seed: &Option<String>, saved: Option<u64>, threads: &Option<String>) -> Result<Settings> {
    let mut settings = Settings::default();
    settings.seed =
        read("--seed", seed, whole("a whole number from 0 to 2^64 - 1"))?.or(saved).unwrap_or_else(random_seed);
    settings.threads = read("--threads", threads, whole("a whole number of 1 or more"))?;
    Ok(settings)
}
