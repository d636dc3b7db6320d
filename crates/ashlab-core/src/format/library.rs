//! Classic patterns, built in and found by name.

use super::ReadOptions;
use crate::error::folded;
use crate::pattern::Notes;

macro_rules! classics {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../patterns/", $name, ".rle")))),*]
    };
}

const CLASSICS: [(&str, &str); 16] = classics![
    "block",
    "beehive",
    "blinker",
    "toad",
    "beacon",
    "pulsar",
    "pentadecathlon",
    "glider",
    "lwss",
    "copperhead",
    "gosper-gun",
    "diehard",
    "r-pentomino",
    "acorn",
    "rabbits",
    "lidka"
];

/// A built-in pattern.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LibraryEntry {
    /// What [`Pattern::load`](crate::Pattern::load) takes.
    pub name: String,
    /// The name in full, which it takes too.
    pub title: String,
    /// Who found it, and when.
    pub discoverer: Option<String>,
    /// What it does.
    pub description: String,
}

/// The built-in patterns.
///
/// ```
/// assert!(ashlab_core::library().iter().any(|entry| entry.name == "glider"));
/// ```
pub fn library() -> Vec<LibraryEntry> {
    let entry = |(name, text): (&str, &str)| {
        let pattern = super::read(text.as_bytes(), &ReadOptions::default()).expect("built-in patterns are valid");
        let Notes { name: title, author, comments, .. } = pattern.label.notes;
        let title = title.unwrap_or_default();
        LibraryEntry { name: name.into(), title, discoverer: author, description: comments.join(" ") }
    };
    CLASSICS.map(entry).into()
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    CLASSICS.iter().map(|(name, _)| *name)
}

/// The RLE of the pattern with this name or title, in any letter case and punctuation.
pub(super) fn find(name: &str) -> Option<&'static str> {
    let wanted = folded(name);
    let title = |text: &'static str| text.lines().next().unwrap_or_default().trim_start_matches("#N");
    CLASSICS.iter().find(|(name, text)| folded(name) == wanted || folded(title(text)) == wanted).map(|(_, text)| *text)
}
