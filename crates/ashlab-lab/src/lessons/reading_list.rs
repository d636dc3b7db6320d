//! The reading list, from `lessons/reading.toml`, as lines for people and as BibTeX.

use serde::{Deserialize, Serialize};

use crate::Result;

/// Styles that print a DOI or an address fail at an underscore, unless the document loads `url` or `hyperref`. Escaping
/// it would break the link in those that do, so the two commands get safe defaults instead.
pub(super) const PREAMBLE: &str = concat!(
    r"@preamble{{\providecommand{\url}[1]{\texttt{\detokenize{#1}}}",
    r" \providecommand{\doi}[1]{doi: \texttt{\detokenize{#1}}}}}",
);

#[derive(Deserialize)]
struct List {
    source: Vec<Source>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    key: String,
    topic: String,
    /// BibTeX's type of entry.
    kind: String,
    /// Each as "Family, Given", or the name of a group.
    #[serde(default)]
    authors: Vec<String>,
    #[serde(default)]
    editors: Vec<String>,
    title: String,
    year: u32,
    note: String,
    venue: Option<String>,
    publisher: Option<String>,
    volume: Option<String>,
    number: Option<String>,
    pages: Option<String>,
    doi: Option<String>,
    url: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Reference {
    key: String,
    pub topic: String,
    pub authors: String,
    pub title: String,
    pub year: u32,
    #[serde(rename = "where")]
    pub place: String,
    pub link: Option<String>,
    pub note: String,
    pub bibtex: String,
}

pub(super) fn load() -> Result<Vec<Reference>> {
    let list: List = toml::from_str(include_str!("../../lessons/reading.toml"))?;
    Ok(list.source.into_iter().map(Source::into_reference).collect())
}

impl Source {
    fn into_reference(self) -> Reference {
        Reference {
            authors: self.byline(),
            place: self.place(),
            bibtex: self.bibtex(),
            // A source's own address is likelier to be free to read.
            link: self.url.or(self.doi.map(|doi| format!("https://doi.org/{doi}"))),
            key: self.key,
            topic: self.topic,
            title: self.title,
            year: self.year,
            note: self.note,
        }
    }

    fn byline(&self) -> String {
        let (people, role) = match self.editors.len() {
            _ if !self.authors.is_empty() => (&self.authors, ""),
            1 => (&self.editors, " (editor)"),
            _ => (&self.editors, " (editors)"),
        };
        let in_order =
            |name: &String| name.split_once(", ").map_or(name.clone(), |(family, given)| format!("{given} {family}"));
        match &people.iter().map(in_order).collect::<Vec<_>>()[..] {
            [others @ .., last] if !others.is_empty() => format!("{} and {last}{role}", others.join(", ")),
            names => names.concat() + role,
        }
    }

    fn place(&self) -> String {
        let issue = self.number.as_ref().map_or(String::new(), |number| format!("({})", number.replace('-', "–")));
        let series = match (&self.venue, &self.volume) {
            (Some(venue), Some(volume)) => Some(format!("{venue} {volume}{issue}")),
            (None, Some(volume)) => Some(format!("Volume {volume}")),
            (venue, None) => venue.clone(),
        };
        let pages = self.pages.as_ref().map(|pages| pages.replace('-', "–"));
        [series, self.publisher.clone(), pages].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn bibtex(&self) -> String {
        // Braces keep a group's name whole, and a title's capitals.
        let name = |name: &String| if name.contains(',') { escaped(name) } else { format!("{{{}}}", escaped(name)) };
        let people = |all: &[String]| (!all.is_empty()).then(|| all.iter().map(name).collect::<Vec<_>>().join(" and "));
        let text = |field: &Option<String>| field.as_deref().map(escaped);
        let range = |field: &Option<String>| text(field).map(|range| range.replace('-', "--"));
        let venue = match &*self.kind {
            "article" => "journal",
            "incollection" | "inproceedings" => "booktitle",
            "book" => "series",
            _ => "howpublished",
        };
        let fields = [
            ("author", people(&self.authors)),
            ("editor", people(&self.editors)),
            ("title", Some(format!("{{{}}}", escaped(&self.title)))),
            (venue, text(&self.venue)),
            ("publisher", text(&self.publisher)),
            ("volume", text(&self.volume)),
            ("number", range(&self.number)),
            ("pages", range(&self.pages)),
            ("year", Some(self.year.to_string())),
            ("doi", self.doi.clone()),
            ("url", self.url.clone()),
        ];
        let lines = fields.into_iter().filter_map(|(name, value)| Some(format!("  {name} = {{{}}},\n", value?)));
        format!("@{}{{{},\n{}}}", self.kind, self.key, lines.collect::<String>())
    }
}

/// Each accent as LaTeX writes it, the letters that have it, and the same without it.
const ACCENTS: [(char, &str, &str); 5] = [
    ('\'', "áéíóú", "aeiou"),
    ('`', "àèìòù", "aeiou"),
    ('^', "âêîôû", "aeiou"),
    ('"', "äëïöü", "aeiou"),
    ('~', "ãñõ", "ano"),
];

/// As LaTeX reads it.
pub(super) fn escaped(text: &str) -> String {
    let accented = |letter: char| {
        ACCENTS.iter().find_map(|(accent, with, without)| {
            let (_, plain) = with.chars().zip(without.chars()).find(|(own, _)| *own == letter)?;
            Some(format!("{{\\{accent}{plain}}}"))
        })
    };
    let mut is_quoted = false;
    let escape = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".into(),
        '~' | '^' => format!("\\{letter}{{}}"),
        '"' => {
            is_quoted = !is_quoted;
            if is_quoted { "``" } else { "''" }.into()
        }
        _ => accented(letter).unwrap_or(letter.into()),
    };
    text.chars().map(escape).collect()
}
