//! Reading a pattern from a path, a stream or bytes.
//!
//! The format is detected from the content, after `ashlab_base::text` has decoded it. If no format fits, `pasted_text`
//! removes any text around the pattern, and detection is tried again.

mod apply_options;
mod detect;
pub(crate) mod options;
pub(crate) mod options_in_path;
mod pasted_text;
pub(crate) mod placement;
pub(crate) mod report;
mod rule_search;
mod zip_archive;

use std::io::{self, Read};
use std::path::Path;

use ashlab_base::text::{self, Line};
use ashlab_base::{Error, Files, MAX_BITS, Result, Role, nearest, quoted};
use ashlab_engine::kernel::prefer_huge_pages;
use ashlab_grid::Grid;
use ashlab_rule::Rule;
use num_bigint::BigInt;

use crate::map::MapFile;
use crate::pattern::library;
use crate::pattern_formats::{apgcode, catagolue_soup, cell_table, image, lifeviewer_script, saved_settings};
use crate::{Pattern, ReadOptions, map, table};

/// The extensions of the files in a folder that count as patterns. Each may be followed by `.gz`.
pub const EXTENSIONS: [&str; 8] = [".rle", ".mc", ".cells", ".lif", ".life", ".l", ".mcl", ".zip"];

/// The first bytes of a checkpoint. Its version follows.
pub const CHECKPOINT_SIGNATURE: &str = "ashlab checkpoint ";

/// The first bytes of a game record. Its version follows.
pub const GAME_SIGNATURE: &str = "ashlab game ";

impl Pattern {
    /// Reads a file or, if there is no such file, the built-in pattern, the apgcode or the soup of Catagolue that
    /// `source` names. A map may be given as `FILE:CHOICES`, as in [`ReadOptions::set_field`].
    pub fn load(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let (path, choices) = options_in_path::split(&options.files, source.as_ref());
        let path = &*path;
        let name = path.to_string_lossy();
        let is_bare_name = !name.contains(['/', '\\', '.']);
        if is_bare_name
            && !options.files.is_file(path)
            && let Some(text) = library::find(&name).or(apgcode::is_code(name.as_bytes()).then_some(&*name))
        {
            return read(text.as_bytes(), options).map_err(|error| error.without_place().in_file(&name));
        } else if !options.files.is_file(path)
            && let Some(soup) = catagolue_soup::read(&name, options)
        {
            return soup;
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let (file, length) = options.files.open(path, Role::Start).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound if is_bare_name => unknown_source(&name),
            io::ErrorKind::NotFound if library::find(&stem).is_some() => Error::io("read", path, &error)
                .help(format!("the built-in pattern is called {stem}, with no extension")),
            _ => Error::io("read", path, &error),
        })?;
        let add_hint = |error: Error| match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("toml") => error.suggest("rule", "takes this file, if it is a model"),
            Some("lua" | "py") => error.help("if this is a Golly script, run it there and save the pattern"),
            _ => error,
        };
        // Without choices, small coordinates would be read as a narrow grid of states.
        let is_xyz = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xyz"));
        let choices = choices.or(options.choices.clone()).or(is_xyz.then(Default::default));
        let options = ReadOptions { source: Some(path.into()), choices, ..options.clone() };
        read_stream(file, length, path, &options).map_err(add_hint)
    }

    /// Reads a pattern from a stream. Errors give `name` as its file.
    pub fn read(reader: impl Read, name: &str, options: &ReadOptions) -> Result<Self> {
        read_stream(reader, 0, Path::new(name), options)
    }

    /// Reads a pattern from the content of a file.
    pub fn parse(content: impl AsRef<[u8]>) -> Result<Self> {
        read(content.as_ref(), &ReadOptions::default())
    }

    /// Reads RLE, macrocell, plaintext or an apgcode, as pasted into a web page. A module that calls no other reader is
    /// linked without those of tables, graphs and maps.
    #[doc(hidden)]
    pub fn parse_plain_text(text: &str, rule: Option<&str>) -> Result<Self> {
        let mut options = ReadOptions::default();
        rule.into_iter().try_for_each(|rule| options.set_rule(rule))?;
        let mut pattern =
            read_text(text.as_bytes(), &options, |text, options| detect::plain_reader_for(text)?(text, options))?;
        pattern.rule = pattern.rule.fitted_to(&pattern.world.grid)?;
        pattern.rule.check_grid(&pattern.world.grid).map(|()| pattern)
    }
}

pub fn pattern_from_apgcode(code: &str, rule: &Rule) -> Option<Pattern> {
    apgcode::read(code.as_bytes(), &ReadOptions { rule: Some(rule.clone()), ..ReadOptions::default() }).ok()
}

fn unknown_source(name: &str) -> Error {
    let error = Error::input(format!("there is no file or built-in pattern called {}", quoted(name)));
    match nearest(name, library::entries().iter().map(|entry| &*entry.name)) {
        _ if name.contains(['$', '!']) => error.suggest_function("read", "takes RLE text"),
        _ if name.parse::<Rule>().is_ok() => {
            error.help("that is a rule or a model").suggest_value("rule", name, "runs it")
        }
        Some(suggestion) => error.help(format!("did you mean {suggestion}?")),
        None => error.suggest_function("patterns", "lists the built-in patterns"),
    }
}

fn read_stream(reader: impl Read, length: u64, path: &Path, options: &ReadOptions) -> Result<Pattern> {
    let bytes = read_limited(reader, length).map_err(|error| Error::io("read", path, &error))?;
    let file = path.to_string_lossy();
    let mut pattern = bytes.and_then(|bytes| read(&bytes, options)).map_err(|error| error.in_file(&file))?;
    for reading in pattern.notes.readings.iter_mut().filter(|reading| reading.file.is_empty()) {
        *reading = std::mem::take(reading).with_source(&file, "start");
    }
    Ok(pattern)
}

fn read(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    if options.pick.is_some() && !zip_archive::is_archive(bytes) {
        return Err(Error::input("only a zip file has patterns to pick from, and this is none").suggest_unset("pick"));
    }
    options.apply(read_content(bytes, options)?)
}

/// The pattern as its file holds it, before the options are applied.
fn read_content(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    if bytes.starts_with(GAME_SIGNATURE.as_bytes()) {
        return Err(Error::input("this is a game, not a pattern").suggest_function("replay", "reads it"));
    }
    let model_grid = options.rule.as_ref().map(|rule| options.model_grid(rule, None)).transpose()?.flatten();
    if let Some(grid @ Grid { graph: Some(graph), .. }) = options.grid.as_ref().or(model_grid.as_ref()) {
        cell_table::read_nodes(bytes, grid, graph, options)
    } else if let Some(mut choices) = options.choices.clone() {
        match MapFile::decode(bytes, &mut choices)? {
            MapFile::Table(table) if choices.is_empty() && cell_table::is_cell_table(&table) => {
                cell_table::read_cells(table, options)
            }
            file => map::read_decoded_start(file, choices, options),
        }
    } else if table::is_workbook(bytes) {
        detect::read_table(table::Table::read(bytes, &mut Default::default())?, options)
    } else if map::is_image(bytes) {
        image::read(bytes, options)
    } else if bytes.starts_with(table::ZIP_SIGNATURE) {
        zip_archive::read(bytes, options)
    } else {
        read_text(bytes, options, parse_text)
    }
}

/// Reads a whole file and calls `parse` on it. Any error names the file.
pub fn read_file<T>(files: &Files, path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let bytes = files.open(path, Role::Data).and_then(|(file, length)| read_limited(file, length));
    let bytes = bytes.map_err(|error| Error::io("read", path, &error))?;
    bytes.and_then(|bytes| parse(&bytes)).map_err(|error| error.in_file(&path.to_string_lossy()))
}

/// [`text::read_limited`], which also rejects a checkpoint, and binary data of an unknown format.
fn read_limited(reader: impl Read, expected: u64) -> io::Result<Result<Vec<u8>>> {
    text::read_limited(reader, expected, |start| {
        let binary_formats = [&text::GZIP_MAGIC, table::ZIP_SIGNATURE, table::XLS_SIGNATURE];
        prefer_huge_pages(start);
        if start.starts_with(CHECKPOINT_SIGNATURE.as_bytes()) {
            let error = Error::input("this is a checkpoint, not a pattern");
            Err(error.suggest("checkpoint", "resumes from it, if the rest of the command is as before"))
        } else if map::is_image(start) || binary_formats.iter().any(|magic| start.starts_with(magic)) {
            Ok(())
        } else {
            text::check_is_text(start)
        }
    })
}

fn read_text(
    bytes: &[u8],
    options: &ReadOptions,
    parse: impl FnOnce(&[u8], &ReadOptions) -> Result<Pattern>,
) -> Result<Pattern> {
    let text = &*text::decode(bytes)?;
    let mut options = ReadOptions { memory: options.budget().beside(text.len() as u64).0, ..options.clone() };
    let saved = saved_settings::find(text, &options)?;
    options.saved_rule = saved.as_ref().map(|saved| saved.rule().clone());
    let mut pattern = parse(text, &options)?;
    lifeviewer_script::check(text, &mut pattern, &options)?;
    saved_settings::restore(&mut pattern, saved, &options).map(|()| pattern)
}

fn parse_text(text: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let unknown_format = match detect::reader_for(text)? {
        Ok(reader) => return reader(text, options),
        Err(line) => detect::no_pattern(text, line),
    };
    let Some(pasted_text) = pasted_text::extract_pattern(text)? else { return Err(unknown_format) };
    match detect::reader_for(&pasted_text) {
        Ok(Ok(reader)) => reader(&pasted_text, options),
        Ok(Err(line)) => Err(detect::no_pattern(&pasted_text, line)),
        Err(_) => Err(unknown_format),
    }
}

pub(crate) fn nonblank_lines(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    text::lines(text, 0).filter(|line| !line.bytes.is_empty())
}

/// Parses a coordinate or a generation of up to [`MAX_BITS`] bits.
pub(crate) fn parse_big_integer(digits: &str) -> Option<BigInt> {
    let number: BigInt = Some(digits).filter(|digits| digits.len() as u64 <= MAX_BITS)?.parse().ok()?;
    (number.bits() <= MAX_BITS).then_some(number)
}
