//! The record of how a data file was read, so that a summary can show what the reader inferred.

use std::fmt;

use ashlab_base::{nearest, printable, with_commas};
use itertools::Itertools;
use serde::Serialize;

use crate::time_axis::TimeAxis;

/// A list names this many items, and counts the rest.
const MAX_NAMED: usize = 8;

/// How one file of data was read. It displays as one line.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_format::*}; }
/// let mut options = ashlab_core::ReadOptions::default();
/// options.set_graph("contacts.txt", "", b"t i j\n20 a b\n40 b c\n")?;
/// let start = options.blank()?;
/// assert_eq!(start.readings()[0].used, ["i", "j"]);
/// assert_eq!(start.readings()[0].left_out, ["t"]);
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// The file's name, as it was given.
    pub file: String,
    /// What it was read for, such as `graph`, `start`, `input rain` or `field slope`.
    pub role: String,
    /// The format that was detected, such as `edge list` or `GraphML`.
    pub format: String,
    /// How many rows of data were read.
    pub rows: u64,
    /// The columns that were used.
    pub used: Vec<String>,
    /// The other columns.
    pub left_out: Vec<String>,
    /// Anything else that was inferred, such as the length of a generation.
    pub notes: Vec<String>,
    /// The time axis of a series, used to align other series with it.
    #[serde(skip)]
    #[doc(hidden)]
    pub time_axis: Option<TimeAxis>,
}

impl Reading {
    pub(crate) fn new(format: &str, rows: usize) -> Self {
        Self { format: format.into(), rows: rows as u64, ..Self::default() }
    }

    pub(crate) fn with_source(self, file: &str, role: &str) -> Self {
        Self { file: file.into(), role: role.into(), ..self }
    }
}

/// The first few names, and how many more there are.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    // "and 1 more" would be about as long as the name itself.
    let named = if names.len() == MAX_NAMED + 1 { names.len() } else { MAX_NAMED };
    let shown = names.iter().take(named).map(|name| format!("{:.60}", name.as_ref())).join(", ");
    if names.len() > named { format!("{shown} and {} more", with_commas(names.len() - named)) } else { shown }
}

/// Help that suggests the nearest of the `known` names, if one is near.
pub(crate) fn did_you_mean(name: &str, known: &[impl AsRef<str>]) -> Option<String> {
    nearest(name, known.iter().map(AsRef::as_ref)).map(|meant| format!("did you mean {meant}?"))
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.rows == 1 { "" } else { "s" };
        let mut parts = vec![format!("{}, {} row{plural}", self.format, with_commas(self.rows))];
        for (verb, names) in [("used", &self.used), ("left out", &self.left_out)] {
            parts.extend((!names.is_empty()).then(|| format!("{verb} {}", listed(names))));
        }
        parts.extend_from_slice(&self.notes);
        f.write_str(&printable(&format!("{} as {}: {}", self.file, self.role, parts.join("; "))))
    }
}
