//! The choices after a map's file name and a colon: which part to read, and what its values mean.

use ashlab_base::{Error, Result, quoted};
use itertools::Itertools;

use crate::Choices;

const HELP: &str = "a map's choices are such as 2=1, 21..24=1, 0..100=0..1, #ff0000=1, other=0, nodata=0, 255=nodata, \
                    band=2, brightness, dark and light";

#[derive(Clone, Debug, Default)]
pub(crate) struct MapChoices {
    /// Counted from 1.
    pub(super) band: Option<usize>,
    pub(super) page: Option<usize>,
    /// The column of the values, in a table with a row for each cell.
    pub(crate) column: Option<String>,
    /// The column to prefer if none is chosen.
    pub(super) preferred_column: Option<String>,
    pub(super) layout: Option<Layout>,
    /// Whether a table's first row, or its first column, holds labels.
    pub(super) header: Option<bool>,
    pub(crate) index: Option<bool>,
    /// Whether its empty rows and last columns are cells without data.
    pub(super) keeps_empty: Option<bool>,
    /// Whether colours are converted to their brightness.
    pub(super) brightness: bool,
    /// Whether the dark pixels of a picture are the marked ones, or the light pixels.
    pub(super) dark: Option<bool>,
    pub(super) ignores_georeference: bool,
    /// The first that matches a value applies.
    pub(super) recodings: Vec<(ValueSet, Replacement)>,
    pub(super) no_data: Option<Replacement>,
    /// The recodings as they were typed.
    pub(crate) recoding_texts: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layout {
    Rows,
    Points,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ValueSet {
    /// Inclusive.
    Range([f32; 2]),
    Colour(u32),
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Replacement {
    Number(f32),
    /// What the two ends of a range become.
    Scaled([f32; 2]),
    Same,
    NoData,
    State(String),
}

fn number(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite())
}

impl ValueSet {
    fn read(text: &str) -> Option<Self> {
        let end = |text: &str, open: f32| if text.trim().is_empty() { Some(open) } else { number(text) };
        if text == "other" {
            Some(Self::Other)
        } else if let Some(digits) = text.strip_prefix('#').filter(|digits| digits.len() == 6) {
            u32::from_str_radix(digits, 16).ok().map(Self::Colour)
        } else if let Some((from, to)) = text.split_once("..") {
            let (from, to) = (end(from, f32::NEG_INFINITY)?, end(to, f32::INFINITY)?);
            (from <= to).then_some(Self::Range([from, to]))
        } else {
            number(text).map(|value| Self::Range([value; 2]))
        }
    }
}

impl Replacement {
    fn read(text: &str, of: ValueSet) -> Option<Self> {
        match (text, text.split_once(".."), of) {
            ("same", ..) => Some(Self::Same),
            ("nodata", ..) => Some(Self::NoData),
            (_, Some((first, last)), ValueSet::Range([from, to])) if from < to && (to - from).is_finite() => {
                Some(Self::Scaled([number(first)?, number(last)?]))
            }
            _ if text.starts_with(char::is_alphabetic) => Some(Self::State(text.into())),
            _ => number(text).map(Self::Number),
        }
    }
}

impl MapChoices {
    /// Parses and removes the choices that only a table has.
    pub(super) fn take_table_choices(&mut self, given: &mut Choices) -> Result<()> {
        self.column = given.take("column");
        self.layout = given.take_one_of("layout", &[("rows", Layout::Rows), ("points", Layout::Points)])?;
        self.header = given.take_yes_or_no("header")?;
        self.index = given.take_yes_or_no("index")?;
        self.keeps_empty = given.take_one_of("empty", &[("nodata", true), ("skip", false)])?;
        Ok(())
    }

    pub(crate) fn finish(&mut self, given: Choices) -> Result<()> {
        let pairs = given.pairs.into_iter().map(|(key, value)| format!("{key}={value}"));
        // No remaining name contains a comma, so here a comma before a space also ends a choice.
        let items = given.names.into_iter().chain(pairs).join(",");
        for item in items.split_terminator(',').map(str::trim) {
            let unknown = || Error::input(format!("{} is no choice for this map", quoted(item))).help(HELP);
            self.take(item).ok_or_else(unknown)?;
        }
        self.recodings.sort_by_key(|(values, _)| *values == ValueSet::Other);
        Ok(())
    }

    fn take(&mut self, item: &str) -> Option<()> {
        let (key, value) = item.split_once('=').map_or((item, None), |(key, value)| (key.trim(), Some(value.trim())));
        match (key, value) {
            ("band", Some(value)) => self.band = Some(value.parse().ok()?),
            ("page", Some(value)) => self.page = Some(value.parse().ok()?),
            ("georeference", Some("none")) => self.ignores_georeference = true,
            ("brightness", None) => self.brightness = true,
            ("dark" | "light", None) => self.dark = Some(key == "dark"),
            ("nodata", Some(value)) => {
                self.no_data = Some(Replacement::read(value, ValueSet::Other)?);
                self.recoding_texts.push(item.into());
            }
            (_, value) => {
                let values = ValueSet::read(key)?;
                self.recodings.push((values, Replacement::read(value?, values)?));
                self.recoding_texts.push(item.into());
            }
        }
        Some(())
    }

    pub(super) fn use_state_names(&self) -> bool {
        self.recodings.iter().any(|(_, meaning)| matches!(meaning, Replacement::State(_)))
    }

    /// Whether the recodings assign values, rather than only marking some as missing.
    pub(super) fn assign_values(&self) -> bool {
        self.recodings.iter().any(|(_, meaning)| *meaning != Replacement::NoData)
    }
}
