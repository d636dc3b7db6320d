//! The CSV file of a sweep, and the side file that says which sweep it is.
//!
//! Rows are appended in the order of their jobs, each in one write. So all that a killed sweep can leave is a prefix of the
//! whole file, and to resume is to cut off a last half row and count the others.

use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use ashlab_base::text::MAX_BYTES;
use ashlab_base::{Error, Files, RandomAccessFile, Result, Role, printable};
use ashlab_format::as_text;

const SIGNATURE: &str = "ashlab sweep ";
const VERSION: &str = "2";

/// It has the same layout, but some of its rows are wrong.
const FIRST_VERSION: &str = "1";

/// What the side file says.
pub(crate) struct Saved {
    pub seed: u64,
    terms: String,
    is_first_version: bool,
}

/// What a sweep makes of a row that its file has.
pub(crate) enum Recalled {
    Kept,
    /// Its run is to be done again, and so are those after it.
    Outdated,
    Foreign,
}

pub(crate) struct Rows {
    path: PathBuf,
    file: Box<dyn RandomAccessFile>,
}

fn side_of(path: &Path) -> PathBuf {
    path.with_added_extension("sweep")
}

pub(crate) fn line(fields: &[String]) -> String {
    fields.iter().map(|field| as_text(field)).collect::<Vec<_>>().join(",") + "\n"
}

/// The seed and the terms of the sweep whose rows a file holds. None, if there is no such file or it is empty.
pub(crate) fn saved_terms(path: &Path) -> Result<Option<Saved>> {
    let files = Files::default();
    if !files.is_file(path) || !files.open(path, Role::Replaceable).is_ok_and(|(_, length)| length > 0) {
        return Ok(None);
    }
    let (side, refusal) = (side_of(path), |cause: String| Error::input(cause).in_file(&path.to_string_lossy()));
    let text = files.read(&side, Role::Replaceable, MAX_BYTES).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            refusal(format!("this file has no {} beside it, so it is not a sweep to resume", side.display()))
                .help("give the output another name")
        }
        _ => Error::io("read", &side, &error),
    })?;
    let text = String::from_utf8_lossy(&text).replace("\r\n", "\n");
    let parts = text
        .strip_prefix(SIGNATURE)
        .and_then(|rest| rest.split_once("\nseed "))
        .and_then(|(version, rest)| Some((version, rest.split_once('\n')?)));
    match parts {
        Some((version @ (FIRST_VERSION | VERSION), (seed, terms))) if let Ok(seed) = seed.parse() => {
            Ok(Some(Saved { seed, terms: terms.into(), is_first_version: version == FIRST_VERSION }))
        }
        Some((version, _)) if ![FIRST_VERSION, VERSION].contains(&version) => Err(refusal(format!(
            "this sweep has version {}, and this ashlab reads only up to version {VERSION}",
            printable(version)
        ))),
        _ => Err(refusal(format!("{} is damaged", side.display()))),
    }
}

impl Rows {
    /// Starts the file or, if it holds this very sweep, gives `recall` each row that it has, and whether that is
    /// of the first version.
    pub(crate) fn open(
        path: &Path,
        seed: u64,
        terms: &str,
        header: &[String],
        mut recall: impl FnMut(Vec<String>, bool) -> Recalled,
    ) -> Result<Self> {
        let files = Files::default();
        files.check_output(path, &[".csv"])?;
        files.check_writable(&side_of(path))?;
        let (failed, refusal) = (
            |error: io::Error| Error::io("write", path, &error),
            |cause: String| Error::input(cause).in_file(&path.to_string_lossy()),
        );
        let mut file = files.open_in_place(path).map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock => refusal("another sweep is writing this file".into()),
            _ => failed(error),
        })?;
        let ours = format!("seed {seed}\n{terms}");
        let (saved, write_side) =
            (saved_terms(path)?, || files.write_progress(&side_of(path), &format!("{SIGNATURE}{VERSION}\n{ours}")));
        let is_first_version = saved.as_ref().is_some_and(|saved| saved.is_first_version);
        match saved.map(|Saved { seed, terms, .. }| format!("seed {seed}\n{terms}")) {
            None => write_side()?,
            Some(saved) if saved == ours => {}
            Some(saved) => {
                let [theirs, ours] = saved
                    .lines()
                    .zip(ours.lines())
                    .find(|(theirs, ours)| theirs != ours)
                    .map_or(["", ""], <[_; 2]>::from);
                let cause = match theirs.starts_with("starts ") {
                    true => "this file holds another sweep: its model, start, maps or graph have changed since".into(),
                    false => format!(
                        "this file holds another sweep: it has `{theirs:.200}`, where this command has `{ours:.200}`"
                    ),
                };
                return Err(refusal(cause).help("give the same options, or another file"));
            }
        }
        let (mut reader, mut text, mut length) = (BufReader::new(&mut file), Vec::new(), 0);
        for number in 1.. {
            text.clear();
            if reader.read_until(b'\n', &mut text).map_err(failed)? == 0 || !text.ends_with(b"\n") {
                break;
            }
            let mut record =
                csv::ReaderBuilder::new().has_headers(false).buffer_capacity(256).from_reader(&text[..]).into_records();
            let fields: Vec<String> =
                record.next().and_then(std::result::Result::ok).iter().flatten().map(String::from).collect();
            let recalled = match number {
                1 if line(&fields) == line(header) => Recalled::Kept,
                1 => Recalled::Foreign,
                _ => recall(fields, is_first_version),
            };
            match recalled {
                Recalled::Kept => length += text.len() as u64,
                Recalled::Outdated => break,
                Recalled::Foreign => {
                    return Err(refusal(format!("line {number} is not as this sweep wrote it"))
                        .help("cut the file off before that line, or delete it"));
                }
            }
        }
        file.truncate(length).and_then(|()| file.seek(SeekFrom::End(0))).map_err(failed)?;
        if is_first_version {
            write_side()?;
        }
        let mut rows = Self { path: path.into(), file };
        if length == 0 {
            rows.append(header)?;
        }
        Ok(rows)
    }

    pub(crate) fn append(&mut self, fields: &[String]) -> Result<()> {
        self.file.write_all(line(fields).as_bytes()).map_err(|error| Error::io("write", &self.path, &error))
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        self.file.sync().map_err(|error| Error::io("write", &self.path, &error))
    }
}
