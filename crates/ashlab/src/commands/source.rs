//! Loading a SOURCE, and the options that every command takes for it.

use std::io;
use std::path::{Path, PathBuf};

use ashlab_core::{Grid, Pattern, ReadOptions, Settings, Setup, Source};

use super::options::SoupOptions;
use super::values::{count, read};
use crate::Failure;

#[derive(clap::Args)]
pub(super) struct Overrides {
    /// B3/S23, 345/2/4, HighLife, p2life, a model, a .rule or .toml file..., perhaps with a suffix such as :T64,64 [default: the file's, or Life]
    #[arg(short, long, value_name = "R", help_heading = "Start")]
    rule: Option<String>,
    /// plane, torus:WxH, box:WxH (dead edges), klein:WxH, cross:WxH, sphere:N, torus:Wxinf (a cylinder), torus:WxHxD, box:WxHxD, graph:FILE, graph:positions:FILE,RANGE, graph:random:N,K, graph:small-world:N,K,P or graph:scale-free:N,M [default: the rule's own, or plane]
    #[arg(long, value_name = "G", help_heading = "Start")]
    grid: Option<String>,
    /// Take each edge of a list one way: its second node sees its first
    #[arg(long, requires = "grid", help_heading = "Start")]
    directed: bool,
    /// Set a model's parameter; a list takes NAME=0,0.5,1 or NAME[2]=1; may be repeated
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Start")]
    set: Vec<String>,
    /// Start a model's field from a GeoTIFF, an ESRI or GRASS grid, a table or an image; FILE:2=1,other=0 says which values mean what; may be repeated
    #[arg(long, value_name = "NAME=FILE", help_heading = "Start")]
    field: Vec<String>,
    /// Take a model's input from the column of that name in a CSV file, or from NAME=FILE:COLUMN; may be repeated
    #[arg(long, value_name = "NAME=FILE", help_heading = "Start")]
    input: Vec<String>,
    /// Give a model one more output, as in 'clusters(tree)' or 'share=mean(fire)'; may be repeated
    #[arg(long, value_name = "[NAME=]EXPRESSION", help_heading = "Output")]
    track: Vec<String>,
    /// sync, alpha:P, random, poisson, sweep, checkerboard or blocks:N [default: the file's, the model's, or sync]
    #[arg(long, value_name = "U", help_heading = "Start")]
    update: Option<String>,
    /// Put the pattern in the middle of the grid, whatever position its file gives
    #[arg(long, alias = "centre", help_heading = "Start")]
    center: bool,
    /// Take the light pixels of an image as alive, rather than the dark ones, and black as 1 in a map
    #[arg(long, help_heading = "Start")]
    invert: bool,
    /// The pattern to read from a zip file that holds several
    #[arg(long, value_name = "NAME", help_heading = "Start")]
    pick: Option<String>,
    /// Read a file's cells without its LifeViewer script or MCell diversities, which would change them
    #[arg(long, help_heading = "Start")]
    ignore_script: bool,
    #[command(flatten)]
    rules: RuleFolders,
}

#[derive(clap::Args)]
pub(super) struct RuleFolders {
    /// One more folder in which to look for Golly .rule, .table and .tree files; may be repeated
    #[arg(long = "rules", value_name = "DIR", help_heading = "Start")]
    rule_folders: Vec<PathBuf>,
}

impl RuleFolders {
    /// Options with these folders and with `rule`, which is looked for beside `source` too or, without one, in the current folder.
    pub(super) fn options(&self, rule: Option<&String>, source: Option<&Path>) -> Result<ReadOptions, Failure> {
        let mut options = ReadOptions::default();
        self.apply(rule, source, &mut options).map(|()| options)
    }

    fn apply(&self, rule: Option<&String>, source: Option<&Path>, options: &mut ReadOptions) -> Result<(), Failure> {
        options.rule_folders.clone_from(&self.rule_folders);
        if let Some(missing) = self.rule_folders.iter().find(|folder| !folder.is_dir()) {
            return Err(format!("--rules: {} is not a folder", missing.display()).into());
        }
        if let Some(rule) = rule {
            options.rule_folders.insert(0, Path::new(".").join(source.and_then(Path::parent).unwrap_or(Path::new(""))));
            options.set_rule(rule).map_err(|error| format!("--rule: {error}"))?;
        }
        Ok(())
    }
}

impl Overrides {
    /// The grid, if it is a graph that may be drawn from a seed.
    pub(super) fn drawn_grid(&self) -> Option<String> {
        self.grid.clone().filter(|grid| Grid::is_drawn(grid))
    }

    /// What many runs start from. Without `generations`, they take as long as the model says, or else `usual`.
    pub(super) fn setup(
        &self,
        source: Option<&Path>,
        soup: &SoupOptions,
        generations: &Option<String>,
        usual: u64,
        settings: &Settings,
    ) -> Result<Setup, Failure> {
        if source.is_some_and(is_standard_stream) {
            return Err("many runs read their start many times, so that must be a file".into());
        }
        let mut setup = Setup::default();
        (setup.options, setup.source) =
            (self.options(source, settings)?, source.map(|path| Source::Named(path.into())));
        setup.soup = soup.soup_in(setup.options.rule.as_ref())?;
        setup.generations =
            read("-g", generations, count)?.or_else(|| setup.options.usual_generations()).unwrap_or(usual);
        Ok(setup)
    }

    /// Whether any option would replace a part of what a source says.
    pub(super) fn changes_the_start(&self) -> bool {
        [&self.rule, &self.grid, &self.update].iter().any(|option| option.is_some())
            || [&self.set, &self.field, &self.input, &self.track].iter().any(|values| !values.is_empty())
            || self.center
    }

    /// Whether an input's series sets an end to the run.
    pub(super) fn has_inputs(&self) -> bool {
        !self.input.is_empty()
    }

    pub(super) fn options(&self, source: Option<&Path>, settings: &Settings) -> Result<ReadOptions, Failure> {
        let mut options = ReadOptions::default();
        (options.seed, options.memory, options.directed) = (settings.seed, settings.memory, self.directed);
        options.threads = settings.threads;
        self.grid.iter().try_for_each(|grid| options.set_grid(grid)).map_err(|error| format!("--grid: {error}"))?;
        options.update =
            self.update.as_deref().map(str::parse).transpose().map_err(|error| format!("--update: {error}"))?;
        options.parameters.clone_from(&self.set);
        (options.pick, options.ignore_script) = (self.pick.clone(), self.ignore_script);
        (options.center, options.invert, options.outputs) = (self.center, self.invert, self.track.clone());
        for (name, file) in named("--field", &self.field)? {
            options.set_field(&name, file).map_err(|error| format!("--field: {error}"))?;
        }
        for (name, place) in named("--input", &self.input)? {
            options.set_input(&name, &place).map_err(|error| format!("--input: {error}"))?;
        }
        self.rules.apply(self.rule.as_ref(), source, &mut options).map(|()| options)
    }
}

/// The two parts of each `NAME=FILE`.
pub(super) fn named(option: &str, values: &[String]) -> Result<Vec<(String, String)>, Failure> {
    let parts = |value: &String| {
        value
            .split_once('=')
            .map(|(name, file)| (name.trim().into(), file.into()))
            .ok_or_else(|| format!("{option}: {value:?} is not NAME=FILE").into())
    };
    values.iter().map(parts).collect()
}

pub(super) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(super) fn load(source: &Path, options: &ReadOptions) -> ashlab_core::Result<Pattern> {
    if is_standard_stream(source) {
        Pattern::read(io::stdin().lock(), "standard input", options)
    } else {
        Pattern::load(source, options)
    }
}
