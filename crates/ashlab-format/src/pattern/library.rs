//! Classic patterns, built in and found by name. They are in the `patterns` folder, and their facts are checked by a test.

use std::sync::LazyLock;

use ashlab_base::folded;
use serde::{Serialize, Serializer};
use toml::de::{DeTable, DeValue};

/// A built-in pattern, or the description of a pattern file that a search found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct LibraryEntry {
    /// The name that [`Pattern::load`](crate::Pattern::load) accepts.
    pub name: String,
    /// The full name. A built-in pattern can also be loaded by it.
    #[serde(serialize_with = "null_if_empty")]
    pub title: String,
    /// Other names that load it.
    pub aliases: Vec<String>,
    /// What it is used as or known as, such as `catalyst`, `reflector`, `synthesis` or `breeder`.
    pub tags: Vec<String>,
    /// Its rule, in canonical form.
    pub rule: String,
    /// The kind of object, in the words that `Kind` displays.
    pub kind: String,
    /// The period of an oscillator, a spaceship, a gun or a puffer.
    pub period: Option<u64>,
    /// The speed of a spaceship or a puffer.
    pub speed: Option<String>,
    /// The generations until it settles or dies.
    pub lifespan: Option<u64>,
    /// The number of live cells in the stored phase.
    pub population: u64,
    /// The apgcode of a still life, an oscillator or a spaceship.
    pub apgcode: Option<String>,
    /// Who found it.
    pub discoverer: Option<String>,
    /// When it was found.
    pub year: Option<u64>,
    /// What it does.
    pub description: String,
    #[serde(skip)]
    #[doc(hidden)]
    pub text: String,
}

fn null_if_empty<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    (!text.is_empty()).then_some(text).serialize(serializer)
}

impl LibraryEntry {
    /// The RLE of a built-in pattern.
    pub fn rle(&self) -> &str {
        &self.text
    }
}

/// The built-in patterns.
///
/// ```
/// # mod ashlab_core { pub use ashlab_format::*; }
/// assert!(ashlab_core::library().iter().any(|entry| entry.name == "glider" && entry.period == Some(4)));
/// ```
pub fn library() -> Vec<LibraryEntry> {
    entries().to_vec()
}

pub fn entries() -> &'static [LibraryEntry] {
    macro_rules! files {
        ($($name:literal),*) => { [$(include_str!(concat!("../../patterns/", $name, ".toml"))),*] };
    }
    static ENTRIES: LazyLock<Vec<LibraryEntry>> = LazyLock::new(|| {
        let files = files!(
            "still-lifes",
            "oscillators",
            "spaceships",
            "guns",
            "puffers",
            "methuselahs",
            "circuits",
            "syntheses"
        );
        let entries = |text| {
            let file = DeTable::parse(text).expect("the library is valid");
            let patterns = file.get_ref().get("pattern").and_then(|list| list.get_ref().as_array());
            patterns.into_iter().flatten().map(|pattern| entry(pattern.get_ref())).collect::<Vec<_>>()
        };
        files.into_iter().flat_map(entries).collect()
    });
    &ENTRIES
}

fn entry(pattern: &DeValue<'_>) -> LibraryEntry {
    let value = |key: &str| pattern.get(key).map(toml::Spanned::get_ref);
    let string = |key: &str| value(key)?.as_str().map(str::to_owned);
    let number = |key: &str| value(key)?.as_integer()?.as_str().parse().ok();
    let [name, title, kind, description, rle] =
        ["name", "title", "kind", "about", "rle"].map(|key| string(key).unwrap_or_default());
    let strings = |key: &str| {
        let list = value(key).and_then(DeValue::as_array).into_iter().flatten();
        list.filter_map(|item| Some(item.get_ref().as_str()?.to_owned())).collect()
    };
    let (header, body) = rle.split_once('\n').unwrap_or_default();
    let run_length = |item: &str| item.trim_end_matches(char::is_alphabetic).parse().unwrap_or(1);
    let items = body.lines().flat_map(|line| line.split_inclusive(|letter: char| !letter.is_ascii_digit()));
    let is_live = |item: &&str| item.ends_with(|letter: char| letter == 'o' || letter.is_ascii_uppercase());
    let (discoverer, year) = (string("discoverer"), number("year"));
    let credit = discoverer.iter().cloned().chain(year.iter().map(u64::to_string)).collect::<Vec<_>>().join(", ");
    let credit = if credit.is_empty() { credit } else { format!("#O {credit}\n") };
    LibraryEntry {
        aliases: strings("aliases"),
        tags: strings("tags"),
        rule: header.rsplit(' ').next().unwrap_or_default().into(),
        period: number("period"),
        speed: string("speed"),
        lifespan: number("lifespan"),
        population: items.filter(is_live).map(run_length).sum(),
        apgcode: string("apgcode"),
        text: format!("#N {title}\n{credit}#C {description}\n{rle}\n"),
        name,
        title,
        kind,
        discoverer,
        year,
        description,
    }
}

/// The RLE of the pattern with this name, title or alias, in any letter case and punctuation.
pub(crate) fn find(name: &str) -> Option<&'static str> {
    let wanted = folded(name);
    let has_name = |entry: &&LibraryEntry| {
        [&entry.name, &entry.title].into_iter().chain(&entry.aliases).any(|known| folded(known) == wanted)
    };
    entries().iter().find(has_name).map(|entry| &*entry.text)
}
