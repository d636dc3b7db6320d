//! Pattern files. The format is detected from the content, after [`text`] has cleaned up the encoding.

mod library;
mod placement;
mod plaintext;
mod rle;
mod text;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use library::{LibraryEntry, library};
pub(crate) use plaintext::{check_rule as check_plaintext_rule, write as write_plaintext};
pub(crate) use rle::write as write_rle;

use self::text::Line;
use crate::error::{Error, Result, nearest, quoted};
use crate::grid::Grid;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// What to use in place of what a file says.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The rule to run in. The file's grid stays.
    pub rule: Option<Rule>,
    /// The grid to lie on.
    pub grid: Option<Grid>,
    /// Whether to ignore the file's position, and centre the live cells on the origin.
    pub center: bool,
    /// Folders in which to look for the `.rule` file of a rule that is not built in.
    pub rule_folders: Vec<PathBuf>,
}

impl Pattern {
    /// Reads a file or, if there is no such file, the built-in pattern of that name.
    pub fn load(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = source.as_ref();
        let name = path.to_string_lossy();
        let is_bare_name = !name.contains(['/', '\\', '.']);
        if let Some(text) = library::find(&name).filter(|_| is_bare_name && !path.is_file()) {
            return read(text.as_bytes(), options).map_err(|error| error.in_file(&name));
        }
        let file = File::open(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound if is_bare_name => unknown_source(&name),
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

    /// The pattern as extended RLE, which keeps its position and generation.
    pub fn to_rle(&self) -> Result<String> {
        let mut bytes = Vec::new();
        write_rle(self, &mut bytes).map_err(|error| Error::io("write", Path::new("RLE"), &error))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn unknown_source(name: &str) -> Error {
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
    while let Some(line) = lines.next_if(|line| line.bytes.starts_with(b"#") || line.bytes.starts_with(b"[M2]")) {
        refuse_other_format(text, line)?;
    }
    let Some(content) = lines.next() else {
        return Err(Error::input("no pattern found: the file holds only comments"));
    };
    if content.bytes.starts_with(b"!") || (plaintext::is_row(content) && !rle::is_headerless(text, content)) {
        if let Some(block) = text::lines(text, 0).find(|line| line.after("#P ").is_some() || line.bytes == b"#P") {
            return Err(unsupported_format("Life 1.05").at(text, block.span()));
        }
        plaintext::read(text, options)
    } else if rle::is_header(content) || rle::is_headerless(text, content) {
        rle::read(text, options)
    } else if first.bytes.starts_with(b"<") {
        Err(Error::input("this is an HTML page, not a pattern").at(text, first.span()))
    } else {
        let help =
            "RLE has a header such as `x = 3, y = 3`, plaintext has rows of . and O, and comments start with # or !";
        Err(Error::input("no pattern found: this line is neither RLE nor plaintext")
            .at(text, content.span())
            .help(help))
    }
}

fn refuse_other_format(text: &[u8], line: Line<'_>) -> Result<()> {
    let signatures =
        [("[M2]", "macrocell"), ("#Life 1.05", "Life 1.05"), ("#Life 1.06", "Life 1.06"), ("#MCell", "MCell")];
    match signatures.iter().find(|(signature, _)| line.after(signature).is_some()) {
        Some((_, format)) => Err(unsupported_format(format).at(text, line.span())),
        None => Ok(()),
    }
}

fn unsupported_format(name: &str) -> Error {
    Error::unsupported(format!("this is a {name} file, which ashlab cannot read yet")).help("Golly can save it as RLE")
}
