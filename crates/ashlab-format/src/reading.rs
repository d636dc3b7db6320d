//! How a file of data was read, so that a summary can show what a reader decided.

use std::fmt;

use ashlab_base::{printable, with_commas};

use crate::time_axis::Clock;

/// More columns than this are counted, not named.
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
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// The file's name, as it was given.
    pub file: String,
    /// What it was read for, such as `graph`, `start`, `input rain` or `field slope`.
    pub role: String,
    /// What it was taken to be, such as `edge list` or `GraphML`.
    pub format: String,
    /// How many rows of data were read.
    pub rows: u64,
    /// The columns that were used.
    pub used: Vec<String>,
    /// The other columns.
    pub left_out: Vec<String>,
    /// Whatever else was decided, such as how long a generation is.
    pub notes: Vec<String>,
    /// The times of a series, by which other series are lined up with it.
    pub clock: Option<Clock>,
}

impl Reading {
    pub fn new(format: &str, rows: usize) -> Self {
        Self { format: format.into(), rows: rows as u64, ..Self::default() }
    }

    pub fn of(self, file: &str, role: &str) -> Self {
        Self { file: file.into(), role: role.into(), ..self }
    }
}

/// The first few of some names, and how many more there are.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    // To count just one more would take as long as to name it.
    let named = if names.len() == MAX_NAMED + 1 { names.len() } else { MAX_NAMED };
    let shown = names.iter().take(named).map(|name| format!("{:.60}", name.as_ref())).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(named) {
        0 => shown,
        more => format!("{shown} and {} more", with_commas(more)),
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = format!("{} row{}", with_commas(self.rows), if self.rows == 1 { "" } else { "s" });
        let columns = [("used", &self.used), ("left out", &self.left_out)].into_iter();
        let columns =
            columns.filter(|(_, names)| !names.is_empty()).map(|(verb, names)| format!("{verb} {}", listed(names)));
        let parts: Vec<_> =
            [format!("{}, {rows}", self.format)].into_iter().chain(columns).chain(self.notes.clone()).collect();
        f.write_str(&printable(&format!("{} as {}: {}", self.file, self.role, parts.join("; "))))
    }
}
