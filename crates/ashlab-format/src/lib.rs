//! Patterns, and the files that hold them or their data: bytes in, bytes out.
//!
//! A format is detected from the content, after `text` has decoded it and `pasted` has removed whatever surrounds a
//! pasted pattern.

mod apgcode;
mod archive;
mod arrays;
mod completion;
mod detect;
mod edit;
mod georeference;
mod graph;
mod image;
mod library;
mod life;
mod macrocell;
mod map;
mod mcell;
mod names;
mod nodes;
mod notes;
mod numbers;
mod options;
mod output;
mod output_set;
pub mod packed;
mod pasted;
mod pattern;
pub(crate) mod place;
mod placement;
mod plaintext;
mod reading;
pub mod render;
mod rle;
mod rule_search;
mod runs;
mod saved;
mod script;
mod series;
mod slices;
mod start_table;
mod table;
pub mod time_axis;

use std::io::{self, Read};
use std::path::Path;

pub use arrays::read as read_array;
use ashlab_base::text::{self, MAX_BYTES};
use ashlab_base::{Budget, Error, Files, Result, Role, nearest, quoted};
use ashlab_engine::kernel::prefer_huge_pages;
use ashlab_grid::Grid;
use ashlab_rule::{Rule, rule_file};
pub use edit::Turn;
pub(crate) use georeference::{Gap, GeoKeys, Georeference};
pub use library::{LibraryEntry, entries as library_entries, library};
pub use map::Map;
pub use options::ReadOptions;
pub use output::{Content, Format, Output, Recordings};
pub use output_set::OutputSet;
pub use pattern::{Notes, Pattern};
pub use reading::Reading;
pub(crate) use reading::listed;
pub use series::Series;
pub use table::as_text;

/// The files of a folder that are taken for patterns end in one of these, and then perhaps in `.gz`.
pub const EXTENSIONS: [&str; 8] = [".rle", ".mc", ".cells", ".lif", ".life", ".l", ".mcl", ".zip"];

/// How a checkpoint starts. Its version follows.
pub const CHECKPOINT_SIGNATURE: &str = "ashlab checkpoint ";

/// How a game record starts. Its version follows.
pub const GAME_SIGNATURE: &str = "ashlab game ";

impl Pattern {
    /// Reads a file or, if there is no such file, the built-in pattern or the apgcode that `source` spells. A map may be
    /// `FILE:CHOICES`, as in [`ReadOptions::set_field`].
    pub fn load(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let (path, choices) = map::split_place(&options.files, source.as_ref());
        let path = &*path;
        let name = path.to_string_lossy();
        let is_bare_name = !name.contains(['/', '\\', '.']);
        if is_bare_name
            && !options.files.is_file(path)
            && let Some(text) = library::find(&name).or(apgcode::is_code(name.as_bytes()).then_some(&*name))
        {
            return read(text.as_bytes(), options).map_err(|error| error.unplaced().in_file(&name));
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let (file, length) = options.files.open(path, Role::Start).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound if is_bare_name => unknown_source(&name),
            io::ErrorKind::NotFound if library::find(&stem).is_some() => Error::io("read", path, &error)
                .help(format!("the built-in pattern is called {stem}, with no extension")),
            _ => Error::io("read", path, &error),
        })?;
        let advise = |error: Error| match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") => error.suggest("rule", "takes this file, if it is a model"),
            Some("lua" | "py") => error.help("if this is a Golly script, run it there and save the pattern"),
            _ => error,
        };
        // Small coordinates would pass for a narrow grid of states.
        let is_xyz = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xyz"));
        let choices = choices.or(options.choices.clone()).or(is_xyz.then(Default::default));
        let options = ReadOptions { source: Some(path.into()), choices, ..options.clone() };
        read_stream(file, length, path, &options).map_err(advise)
    }

    /// Reads a pattern from a stream. Errors call it `name`.
    pub fn read(reader: impl Read, name: &str, options: &ReadOptions) -> Result<Self> {
        read_stream(reader, 0, Path::new(name), options)
    }

    /// Reads a pattern from the content of a file.
    pub fn parse(content: impl AsRef<[u8]>) -> Result<Self> {
        read(content.as_ref(), &ReadOptions::default())
    }

    /// The pattern as extended RLE, which keeps its position and generation. A pattern too large for that is refused.
    /// On a graph it is the table of nodes instead.
    pub fn to_rle(&self) -> Result<String> {
        let mut bytes = Vec::new();
        self.write_rle(&mut bytes).map_err(|error| Error::io("write", Path::new("RLE"), &error))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The same, to a stream.
    pub fn write_rle(&self, out: &mut dyn io::Write) -> io::Result<()> {
        rle::write(self, Budget::default(), out)
    }

    /// The pattern as a macrocell file, which holds one of any size.
    pub fn to_macrocell(&self) -> Result<String> {
        let mut bytes = Vec::new();
        let written = macrocell::write(self, Budget::default(), &mut bytes);
        written.map_err(|error| Error::io("write", Path::new("macrocell"), &error))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Only the cells of [`to_rle`](Self::to_rle), on one line.
    pub fn to_bare_rle(&self) -> Result<String> {
        let rle = self.to_rle()?;
        let body: String = rle.lines().skip_while(|line| line.starts_with('#')).skip(1).collect();
        Ok(body.split_inclusive('!').next().unwrap_or_default().into())
    }
}

/// The object that an apgcode spells, if it holds a picture.
pub fn object(code: &str, rule: &Rule) -> Option<Pattern> {
    apgcode::read(code.as_bytes(), &ReadOptions { rule: Some(rule.clone()), ..ReadOptions::default() }).ok()
}

fn unknown_source(name: &str) -> Error {
    let error = Error::input(format!("there is no file or built-in pattern called {}", quoted(name)));
    match nearest(name, library::names()) {
        _ if name.contains(['$', '!']) => error.suggest_function("read", "takes RLE text"),
        _ if name.parse::<Rule>().is_ok() => {
            error.help("that is a rule or a model").suggest_value("rule", name, "runs it")
        }
        Some(meant) => error.help(format!("did you mean {meant}?")),
        None => error.suggest_function("patterns", "lists the built-in patterns"),
    }
}

fn read_stream(reader: impl Read, length: u64, path: &Path, options: &ReadOptions) -> Result<Pattern> {
    let bytes = read_limited(reader, length).map_err(|error| Error::io("read", path, &error))?;
    let file = path.to_string_lossy();
    let mut pattern = bytes.and_then(|bytes| read(&bytes, options)).map_err(|error| error.in_file(&file))?;
    let own = pattern.notes.readings.iter_mut().filter(|reading| reading.file.is_empty());
    own.for_each(|reading| *reading = std::mem::take(reading).of(&file, "start"));
    Ok(pattern)
}

fn read(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    if options.pick.is_some() && !archive::is_archive(bytes) {
        return Err(Error::input("only a zip file has patterns to pick from, and this is none").suggest_unset("pick"));
    }
    options.complete(read_content(bytes, options)?)
}

/// A pattern as its file has it, before the options complete it.
fn read_content(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    if bytes.starts_with(GAME_SIGNATURE.as_bytes()) {
        return Err(Error::input("this is a game, not a pattern").suggest_function("replay", "reads it"));
    }
    let own = options.rule.as_ref().map(|rule| options.own_grid(rule, None)).transpose()?.flatten();
    if let Some(grid @ Grid { graph: Some(graph), .. }) = options.grid.as_ref().or(own.as_ref()) {
        start_table::read_nodes(bytes, grid, graph, options)
    } else if let Some(table) = start_table::chosen_cells(bytes, options) {
        start_table::read_cells(table, options)
    } else if options.choices.is_some() {
        map::read_start(bytes, options)
    } else if table::is_workbook(bytes) {
        let table = table::Table::read(bytes, &mut Default::default())?;
        if start_table::is_of_cells(&table) {
            start_table::read_cells(table, options)
        } else {
            numbers::read(table, options)
        }
    } else if map::is_image(bytes) {
        image::read(bytes, options)
    } else if bytes.starts_with(archive::SIGNATURE) {
        archive::read(bytes, options)
    } else {
        read_text(bytes, options)
    }
}

/// Gives all of a file to `parse`, and names the file in any error.
pub fn read_file<T>(files: &Files, path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let bytes = files.open(path, Role::Data).and_then(|(file, length)| read_limited(file, length));
    let bytes = bytes.map_err(|error| Error::io("read", path, &error))?;
    bytes.and_then(|bytes| parse(&bytes)).map_err(|error| error.in_file(&path.to_string_lossy()))
}

/// All of `reader`, unless it starts as binary data of no known kind, or is too long. `expected` is its length, if known.
fn read_limited(reader: impl Read, expected: u64) -> io::Result<Result<Vec<u8>>> {
    text::read_limited(reader, expected, |start| {
        let packed = [&text::GZIP_MAGIC, archive::SIGNATURE, table::XLS_SIGNATURE];
        prefer_huge_pages(start);
        if start.starts_with(CHECKPOINT_SIGNATURE.as_bytes()) {
            let error = Error::input("this is a checkpoint, not a pattern");
            Err(error.suggest("checkpoint", "resumes from it, if the rest of the command is as before"))
        } else if map::is_image(start) || packed.iter().any(|magic| start.starts_with(magic)) {
            Ok(())
        } else {
            text::check_is_text(start)
        }
    })
}

fn read_model(files: &Files, path: &Path) -> Result<Rule> {
    read_file(files, path, |bytes| Rule::from_model(&rule_file::model_name(path), &text::decode_str(bytes)?))
}

fn read_text(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let text = &*text::decode(bytes)?;
    let mut options = ReadOptions { memory: options.budget().beside(text.len() as u64).0, ..options.clone() };
    let saved = saved::find(text, &options)?;
    options.saved_rule = saved.as_ref().map(|saved| saved.rule().clone());
    let mut pattern = parse_text(text, &options)?;
    script::check(text, &mut pattern, &options)?;
    saved::restore(&mut pattern, saved, &options).map(|()| pattern)
}

fn parse_text(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let unexplained = match detect::reader_for(text)? {
        Ok(reader) => return reader(text, options),
        Err(line) => detect::no_pattern(text, line),
    };
    let Some(pasted) = pasted::unwrapped(text)? else { return Err(unexplained) };
    match detect::reader_for(&pasted) {
        Ok(Ok(reader)) => reader(&pasted, options),
        Ok(Err(line)) => Err(detect::no_pattern(&pasted, line)),
        Err(_) => Err(unexplained),
    }
}

fn check_state(state: usize, rule: &Rule) -> Result<()> {
    if state < rule.states() {
        return Ok(());
    }
    let error =
        Error::input(format!("cell state {state} is out of range: the rule {rule} has {} states", rule.states()));
    Err(if rule.states() == 2 {
        error.suggest("rule", "chooses a rule with more, such as p2life or LifeHistory")
    } else {
        error
    })
}

/// The refusal to write a pattern in a format that would spell out too many cells.
fn too_large_for(format: &str) -> io::Error {
    io::Error::other(format!("the pattern is too large for {format}; write it as .mc instead"))
}
