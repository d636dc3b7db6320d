//! Pattern files. The format is detected from the content, after [`text`] has cleaned up the encoding.

mod library;
mod macrocell;
mod notes;
mod options;
mod placement;
mod plaintext;
mod rle;
mod text;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use library::{LibraryEntry, library};
pub(crate) use macrocell::write as write_macrocell;
pub use options::ReadOptions;
pub(crate) use plaintext::{check_rule as check_plaintext_rule, write as write_plaintext};
pub(crate) use rle::write as write_rle;
pub(crate) use text::{CHECKPOINT_SIGNATURE, MAX_BYTES};

use self::text::Line;
use crate::error::{Error, Result, nearest, quoted};
use crate::memory::Budget;
use crate::pattern::Pattern;
use crate::rule::Rule;

impl Pattern {
    /// Reads a file or, if there is no such file, the built-in pattern of that name.
    pub fn load(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = source.as_ref();
        let name = path.to_string_lossy();
        let is_bare_name = !name.contains(['/', '\\', '.']);
        if let Some(text) = library::find(&name).filter(|_| is_bare_name && !path.is_file()) {
            return read(text.as_bytes(), options).map_err(|error| error.unplaced().in_file(&name));
        }
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let file = File::open(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound if is_bare_name => unknown_source(&name),
            io::ErrorKind::NotFound if library::find(&stem).is_some() => Error::io("read", path, &error)
                .help(format!("the built-in pattern is called {stem}, with no extension")),
            _ => Error::io("read", path, &error),
        })?;
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        read_stream(file, length, path, options)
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
    pub fn to_rle(&self) -> Result<String> {
        let mut bytes = Vec::new();
        write_rle(self, Budget::default(), &mut bytes).map_err(|error| Error::io("write", Path::new("RLE"), &error))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn is_apgcode(word: &[u8]) -> bool {
    matches!(word, [b'x', b's' | b'p' | b'q', b'0'..=b'9', ..]) && word.contains(&b'_')
}

fn unknown_source(name: &str) -> Error {
    if is_apgcode(name.as_bytes()) {
        return Error::unsupported(format!("{} is an apgcode, which ashlab cannot read yet", quoted(name)));
    }
    let error = Error::input(format!("there is no file or built-in pattern called {}", quoted(name)));
    match nearest(name, library::names()) {
        Some(meant) => error.help(format!("did you mean {meant}?")),
        None => error.help("`ashlab patterns` lists the built-in patterns"),
    }
}

fn read_stream(reader: impl Read, length: u64, path: &Path, options: &ReadOptions) -> Result<Pattern> {
    let bytes = text::read_limited(reader, length).map_err(|error| Error::io("read", path, &error))?;
    bytes.and_then(|bytes| read(&bytes, options)).map_err(|error| error.in_file(&path.to_string_lossy()))
}

fn read(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let text = &*text::decode(bytes)?;
    let mut lines = text::lines(text, 0).filter(|line| !line.bytes.is_empty()).peekable();
    let first = *lines.peek().ok_or_else(|| Error::input("the file is empty"))?;
    if first.after(macrocell::SIGNATURE).is_some() {
        return macrocell::read(text, options);
    }
    while let Some(line) = lines.next_if(|line| line.bytes.starts_with(b"#")) {
        refuse_other_format(text, line)?;
    }
    let Some(content) = lines.next() else {
        return Err(Error::input("no pattern found: the file holds only comments"));
    };
    if content.bytes.starts_with(b"!") || (plaintext::is_row(content) && !rle::is_headerless(text, content)) {
        let is_from_life_105 =
            |line: &Line<'_>| ["#P", "#R", "#Life"].iter().any(|marker| line.after_marker(marker).is_some());
        if let Some(line) = text::lines(text, 0).find(is_from_life_105) {
            return Err(unsupported_format("a Life 1.05 file").at(text, line.span()));
        }
        plaintext::read(text, options)
    } else if rle::is_header(content) || rle::is_headerless(text, content) {
        rle::read(text, options)
    } else if is_apgcode(content.bytes) {
        Err(unsupported_format("an apgcode").at(text, content.span()))
    } else if content.bytes.len() > 2 && content.bytes.iter().all(|byte| b"01,;".contains(byte)) {
        Err(unsupported_format("a grid of 0 and 1").at(text, content.span()))
    } else if first.bytes.starts_with(b"<") {
        Err(Error::input("this is an HTML page, not a pattern").at(text, first.span()))
    } else {
        let help =
            "RLE has a header such as `x = 3, y = 3`, plaintext has rows of . and O, and comments start with # or !";
        Err(Error::input("no pattern found: this line is not RLE, plaintext or macrocell")
            .at(text, content.span())
            .help(help))
    }
}

fn refuse_other_format(text: &[u8], line: Line<'_>) -> Result<()> {
    let signatures =
        [("#Life 1.05", "a Life 1.05 file"), ("#Life 1.06", "a Life 1.06 file"), ("#MCell", "an MCell file")];
    match signatures.iter().find(|(signature, _)| line.after(signature).is_some()) {
        Some((_, format)) => Err(unsupported_format(format).at(text, line.span())),
        None => Ok(()),
    }
}

fn unsupported_format(name: &str) -> Error {
    Error::unsupported(format!("this is {name}, which ashlab cannot read yet"))
        .help("it reads RLE, plaintext (.cells) and macrocell")
}

fn check_state(state: usize, rule: &Rule) -> Result<()> {
    if state < rule.states() {
        return Ok(());
    }
    let error =
        Error::input(format!("cell state {state} is out of range: the rule {rule} has {} states", rule.states()));
    Err(if state == 2 { error.help("two species need the rule p2life") } else { error })
}

/// The refusal to write a pattern in a format that would spell out too many cells.
fn too_large_for(format: &str, better: &str) -> io::Error {
    io::Error::other(format!("the pattern is too large for {format}; write it as {better} instead"))
}
