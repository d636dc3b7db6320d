//! From what a page says to a pattern, and back. A recipe holds no path, so a page reaches no file.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use ashlab_core::{Blend, Grid, LibraryEntry, Pattern, ReadOptions, Rule, Settings, Size, Soup, UpdateOrder, library};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use serde::{Deserialize, Serialize};

use crate::Fault;

/// That of links, of lab files, and of what a browser keeps.
const VERSION: u32 = 1;

const MAX_LINKED_BYTES: usize = 1 << 20;
const MAX_FILED_BYTES: usize = 32 << 20;
const MAX_PACKED_BYTES: u64 = 64 << 20;
const MAX_CELLS_AS_RLE: u32 = 1 << 22;

/// For a rule that needs a bounded grid, and is given none.
const MIN_SIDE: u64 = 256;

/// A rule with all its options.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Laws {
    /// A spelling or a name; or, with `text`, the name of a model's or a rule's file.
    rule: Option<String>,
    text: Option<String>,
    set: Vec<String>,
    update: Option<String>,
}

/// Where cells come from: a `name` in the library, `text`, a `file`, a `soup`, or else a model's own start.
/// A `packed` pattern has its rule, grid and fields too.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Recipe {
    version: Option<u32>,
    name: Option<String>,
    text: Option<String>,
    /// Deflated, and in base 64.
    packed: Option<String>,
    #[serde(skip_serializing)]
    file: Option<Upload>,
    #[serde(skip_serializing)]
    soup: Option<SoupRecipe>,
    laws: Laws,
    grid: Option<String>,
    /// Whether the grid stays as it is, since one from a file has no name.
    #[serde(skip_serializing)]
    keeps_grid: bool,
    /// Whether even a model has no start.
    #[serde(skip_serializing)]
    is_empty: bool,
    /// The pattern to take from a zip file.
    #[serde(skip_serializing)]
    pick: Option<String>,
    #[serde(skip_serializing)]
    ignores_script: bool,
    pub(crate) seed: Option<String>,
    /// Where to go once it is open.
    pub(crate) generation: Option<String>,
}

#[derive(Deserialize)]
struct Upload {
    name: String,
    /// In base 64.
    data: String,
    /// What follows the name of a map or a graph on the command line.
    choices: Option<String>,
    /// Whether it is a graph, which a table does not show.
    #[serde(default, rename = "isGraph")]
    is_graph: bool,
}

#[derive(Deserialize)]
struct SoupRecipe {
    size: Option<String>,
    density: f64,
}

impl Laws {
    pub(crate) fn of(rule: &Rule) -> Self {
        let name = rule.to_string();
        let is_named = name.parse::<Rule>().is_ok_and(|known| {
            known.to_string() == name && known.model_text().is_none_or(|text| Some(text) == rule.model_text())
        });
        let (name, text) = match (rule.model_text(), rule.carried()) {
            (Some(text), _) if !is_named => (format!("{}.toml", name.trim_end_matches(".toml")), Some(text)),
            (_, Some(text)) => (format!("{name}.rule"), Some(text)),
            _ => (name, None),
        };
        let set = rule.options().into_iter().filter(|(name, _)| *name == "set").map(|(_, value)| value).collect();
        Self { rule: Some(name), text: text.map(String::from), set, update: Some(rule.order().to_string()) }
    }

    pub(crate) fn is_model_file(&self) -> bool {
        self.text.is_some() && self.rule.as_ref().is_some_and(|name| name.ends_with(".toml"))
    }

    /// `base` with these laws, and with `grid` or else that of the rule's suffix.
    pub(crate) fn options(&self, grid: Option<&str>, base: &ReadOptions) -> Result<ReadOptions, Fault> {
        let mut options = base.clone();
        (options.rule, options.grid) = match (&self.rule, &self.text) {
            (Some(name), Some(text)) => (Some(Rule::from_file(name, text.as_bytes())?), None),
            (Some(spelling), None) => base.find_rule(spelling).map(|(rule, suffix)| (Some(rule), suffix))?,
            (None, _) => (None, None),
        };
        options.grid = grid.map(|grid| base.find_grid(grid)).transpose()?.or(options.grid);
        (options.parameters, options.update) = (self.set.clone(), self.update.as_deref().map(str::parse).transpose()?);
        // Sliders stay where they are when other cells are opened, so they count as part of the rule.
        if let Some(rule) = options.rule.take() {
            options.rule =
                Some(options.parameters.drain(..).try_fold(rule, |rule, setting| rule.with_setting(&setting))?);
        }
        Ok(options)
    }
}

impl Recipe {
    pub(crate) fn has_file(&self) -> bool {
        self.file.is_some()
    }

    /// `present` is what the bench has now.
    pub(crate) fn pattern(&self, base: &ReadOptions, settings: &Settings, present: &Pattern) -> Result<Pattern, Fault> {
        static LIBRARY: LazyLock<Vec<LibraryEntry>> = LazyLock::new(library);
        if self.version.is_some_and(|version| version != VERSION) {
            return Err("this was made by a later ashlab".into());
        } else if let Some(packed) = &self.packed {
            let mut bytes = Vec::new();
            ZlibDecoder::new(&BASE64_STANDARD.decode(packed)?[..]).take(MAX_PACKED_BYTES).read_to_end(&mut bytes)?;
            return Ok(Pattern::from_bytes(&bytes)?);
        }
        let mut options = self.laws.options(self.grid.as_deref(), base)?;
        if let Laws { rule: Some(name), text: Some(text), .. } = Laws::of(present.rule()) {
            options.offer_rule_file(&name, &text);
        }
        // A link or a lab file holds the cells as they were on the board, whatever its comments say.
        (options.pick, options.ignore_script) = (self.pick.clone(), self.ignores_script || self.version.is_some());
        options.grid = self.keeps_grid.then(|| present.grid().clone()).or(options.grid);
        Ok(match (&self.name, &self.text, &self.file, &self.soup) {
            (Some(name), ..) => {
                let entry =
                    LIBRARY.iter().find(|entry| entry.name == *name).ok_or("the library has no such pattern")?;
                Pattern::read(entry.rle().as_bytes(), name, &options)?
            }
            (_, Some(text), ..) => Pattern::read(text.as_bytes(), "the text", &options)?,
            (.., Some(file), _) => file.pattern(options, settings, present)?,
            (.., Some(recipe)) => {
                let mut soup = Soup::default();
                (soup.size, soup.density) = (recipe.size.as_deref().map(str::parse).transpose()?, recipe.density);
                soup.fill(options.blank()?, settings)?
            }
            _ if !self.is_empty && options.rule.as_ref().is_some_and(Rule::has_own_start) => options.own_start()?,
            _ => options.blank()?,
        })
    }

    /// Its text, if that makes sense in this rule.
    pub(crate) fn in_rule(&self, rule: &Rule, base: &ReadOptions) -> Option<Pattern> {
        let mut options = base.clone();
        options.rule = Some(rule.clone());
        Pattern::read(self.text.as_ref()?.as_bytes(), "the text", &options).ok()
    }

    /// Whether it asks for the own start of this model, or of its edited file.
    pub(crate) fn restarts(&self, rule: &Rule) -> bool {
        let has_cells = self.name.is_some() || self.text.is_some() || self.file.is_some();
        let stem = |name: &str| name.trim_end_matches(".toml").to_owned();
        !has_cells && self.laws.rule.as_deref().map(stem) == Some(stem(&rule.to_string()))
    }

    /// What makes `pattern` again, if that fits in a link.
    pub(crate) fn of(pattern: &Pattern, seed: u64) -> Result<Self, Fault> {
        Self::within(MAX_LINKED_BYTES, pattern, seed)?
            .ok_or_else(|| "the pattern is too large for a link, so save it as a file".into())
    }

    /// The content of a lab file.
    pub(crate) fn file_of(pattern: &Pattern, seed: u64) -> Result<String, Fault> {
        let content = Self::within(MAX_FILED_BYTES, pattern, seed)?.as_ref().map(serde_json::to_string).transpose()?;
        content.filter(|content| content.len() <= MAX_FILED_BYTES).ok_or_else(|| {
            format!("a lab file holds up to {} MiB, so save this in another format", MAX_FILED_BYTES >> 20).into()
        })
    }

    /// The pattern in a lab file, and its seed.
    pub(crate) fn load(path: &Path, base: &ReadOptions, settings: &Settings) -> Result<(Pattern, Option<u64>), Fault> {
        let file = BufReader::new(File::open(path)?.take(2 * MAX_FILED_BYTES as u64));
        let recipe = serde_json::from_reader(file).ok().filter(|recipe: &Self| recipe.version.is_some());
        let recipe = recipe.ok_or("this lab file is damaged or cut short")?;
        Ok((recipe.pattern(base, settings, &base.blank()?)?, recipe.seed.and_then(|seed| seed.parse().ok())))
    }

    /// Text is shorter, but has no room for a model's fields, a graph or a georeference.
    fn within(most_bytes: usize, pattern: &Pattern, seed: u64) -> Result<Option<Self>, Fault> {
        let recipe = Self { version: Some(VERSION), seed: Some(seed.to_string()), ..Self::default() };
        let (nodes, edges) = pattern.grid().graph_size().unwrap_or_default();
        if nodes > 0 || pattern.rule().model_text().is_some() || pattern.has_georeference() {
            if (pattern.bytes() + 32 * nodes + 8 * edges) as u64 > (MAX_PACKED_BYTES / 2).min(8 * most_bytes as u64) {
                return Ok(None);
            }
            let mut bytes = Vec::new();
            ZlibEncoder::new(&pattern.to_bytes()[..], Compression::fast()).read_to_end(&mut bytes)?;
            let packed = BASE64_STANDARD.encode(bytes);
            return Ok((packed.len() <= most_bytes).then_some(Self { packed: Some(packed), ..recipe }));
        }
        let text = match pattern.population() {
            _ if pattern.bytes() > most_bytes => return Ok(None),
            cells if cells > MAX_CELLS_AS_RLE.into() => pattern.to_macrocell()?,
            _ => pattern.to_rle().or_else(|_| pattern.to_macrocell())?,
        };
        let grid = Some(pattern.grid().to_string());
        Ok(Some(Self { laws: Laws::of(pattern.rule()), grid, text: Some(text), ..recipe }))
    }
}

impl Upload {
    /// A rule is put on the cells that are there, and a graph gets a new start in the rule that is there.
    fn pattern(&self, mut options: ReadOptions, settings: &Settings, present: &Pattern) -> Result<Pattern, Fault> {
        let (content, lower) = (BASE64_STANDARD.decode(&self.data)?, self.name.to_ascii_lowercase());
        let ends_in = |extensions: &[&str]| extensions.iter().any(|extension| lower.ends_with(extension));
        let is_map = self.choices.is_some() || ends_in(&[".tif", ".tiff", ".asc", ".xyz"]);
        if ends_in(&[".rule", ".table", ".tree", ".toml"]) {
            let rule = options.rule.insert(Rule::from_file(&self.name, &content)?);
            return Ok(if rule.has_own_start() {
                options.own_start()?
            } else {
                changed(present, &options, settings)?.0
            });
        } else if self.is_graph || ReadOptions::is_graph_file(&self.name, &content) {
            options.set_graph(&self.name, self.choices.as_deref().unwrap_or_default(), &content)?;
            options.rule = Some(present.rule().clone());
            return Ok(fresh(&options, settings)?);
        } else if ends_in(&[".nodes.csv"]) {
            (options.grid, options.rule) = (Some(present.grid().clone()), Some(present.rule().clone()));
        } else if ends_in(&[".cells.csv"]) || (is_map && present.grid().is_flat()) {
            options.rule = Some(present.rule().clone());
        }
        let choices = self.choices.as_deref().or(ends_in(&[".xyz"]).then_some(""));
        choices.into_iter().for_each(|choices| options.set_choices(choices));
        Ok(Pattern::read(&content[..], &self.name, &options)?.or_named(&self.name))
    }
}

fn fresh(options: &ReadOptions, settings: &Settings) -> ashlab_core::Result<Pattern> {
    if options.rule.as_ref().is_some_and(Rule::has_own_start) {
        return options.own_start();
    }
    match options.blank()? {
        blank if blank.grid().size().is_some() => Soup::default().fill(blank, settings),
        blank => Ok(blank),
    }
}

/// The cells of `present` under other options, as far as that can be, and a word for the user if it cannot.
pub(crate) fn changed(
    present: &Pattern,
    options: &ReadOptions,
    settings: &Settings,
) -> Result<(Pattern, Option<&'static str>), Fault> {
    let (rule, mut options) = (options.tuned(options.rule.clone().unwrap_or_default())?, options.clone());
    let present = &present.without_trails_for(&rule);
    let needs_bounds =
        rule.model_text().is_some() || !matches!(rule.order(), UpdateOrder::Sync | UpdateOrder::Alpha(_));
    let (mut grid, mut note) = (options.grid.clone().unwrap_or_else(|| present.grid().clone()), None);
    if needs_bounds && grid.size().is_none() {
        let span =
            present.bounds().map_or(Ok(0), |live| u32::try_from(live.width.max(live.height))).unwrap_or(u32::MAX);
        let side = MIN_SIDE.max(2 * u64::from(span));
        (grid, note) =
            (Grid::torus(Size::new(side, side)?), Some("This rule needs a bounded grid, so it is on a torus."));
    }
    options.grid = Some(grid.clone());
    Ok(match present.on_grid(&grid) {
        Ok(moved) => (moved.in_rule(&rule)?, note),
        Err(_) if grid.is_flat() && present.grid().is_flat() => {
            let cropped = options.blank()?.blended(present, Blend::Over)?.at_generation(present.generation().clone());
            (cropped, Some("The cells beyond the new grid are left out. Undo brings them back."))
        }
        Err(_) => (fresh(&options, settings)?, Some("Such a grid needs a new start. Undo brings the old one back.")),
    })
}
