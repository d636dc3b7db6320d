//! What a user says about a map, after its name and a colon: which part to read, and which values mean what.

use ashlab_base::{Error, Result, quoted};

use crate::place;

const HELP: &str = "a map's choices are such as 2=1, 21..24=1, 0..100=0..1, #ff0000=1, other=0, nodata=0, 255=nodata, \
                    band=2, brightness, dark and light";

#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    /// Counted from 1.
    pub(super) band: Option<usize>,
    pub(super) page: Option<usize>,
    /// That of the values, in a table with a row for each cell.
    pub column: Option<String>,
    pub(super) layout: Option<Layout>,
    /// Whether a table's first row, or its first column, only names the others.
    pub(super) header: Option<bool>,
    pub index: Option<bool>,
    /// Whether its empty rows and last columns are cells without data.
    pub(super) keeps_empty: Option<bool>,
    /// Whether colours count by their brightness.
    pub(super) brightness: bool,
    /// Whether it is the dark pixels of a picture that count, or the light ones.
    pub(super) dark: Option<bool>,
    pub(super) ignores_georeference: bool,
    /// A value takes the first that names it.
    pub(super) recodings: Vec<(Values, Meaning)>,
    pub(super) no_data: Option<Meaning>,
    /// The recodings as they were typed.
    pub spellings: Vec<String>,
}

/// What a row of a table is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layout {
    Rows,
    Points,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Values {
    /// With both ends.
    Range([f32; 2]),
    Colour(u32),
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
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

impl Values {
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

impl Meaning {
    fn read(text: &str, of: Values) -> Option<Self> {
        match (text, text.split_once(".."), of) {
            ("same", ..) => Some(Self::Same),
            ("nodata", ..) => Some(Self::NoData),
            (_, Some((first, last)), Values::Range([from, to])) if from < to && (to - from).is_finite() => {
                Some(Self::Scaled([number(first)?, number(last)?]))
            }
            _ if text.starts_with(char::is_alphabetic) => Some(Self::State(text.into())),
            _ => number(text).map(Self::Number),
        }
    }
}

impl Choices {
    /// Takes the choices that only a table has.
    pub(super) fn of_table(&mut self, given: &mut place::Choices) -> Result<()> {
        self.column = given.take("column");
        self.layout = given.take_one_of("layout", &[("rows", Layout::Rows), ("points", Layout::Points)])?;
        (self.header, self.index) = (given.take_yes_or_no("header")?, given.take_yes_or_no("index")?);
        self.keeps_empty = given.take_one_of("empty", &[("nodata", true), ("skip", false)])?;
        Ok(())
    }

    /// Takes the rest.
    pub(crate) fn finish(&mut self, given: place::Choices) -> Result<()> {
        let pairs = given.pairs.into_iter().map(|(key, value)| format!("{key}={value}"));
        // No name that is left has a comma in it, so one before a space ends a choice too.
        for item in
            given.names.into_iter().chain(pairs).collect::<Vec<_>>().join(",").split_terminator(',').map(str::trim)
        {
            let unknown = || Error::input(format!("{} is no choice for this map", quoted(item))).help(HELP);
            self.take(item).ok_or_else(unknown)?;
        }
        self.recodings.sort_by_key(|(values, _)| *values == Values::Other);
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
                self.no_data = Some(Meaning::read(value, Values::Other)?);
                self.spellings.push(item.into());
            }
            (_, value) => {
                let values = Values::read(key)?;
                self.recodings.push((values, Meaning::read(value?, values)?));
                self.spellings.push(item.into());
            }
        }
        Some(())
    }

    pub(super) fn name_states(&self) -> bool {
        self.recodings.iter().any(|(_, meaning)| matches!(meaning, Meaning::State(_)))
    }

    /// Whether they say what the values are, and not only which of them stand for no data.
    pub(super) fn give_values(&self) -> bool {
        self.recodings.iter().any(|(_, meaning)| *meaning != Meaning::NoData)
    }
}
