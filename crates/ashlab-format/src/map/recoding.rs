//! Turning a map's values into what the user says they mean, and naming those that it has.

use std::fmt;

use ashlab_base::{Error, Result, quoted};

use super::Map;
use super::choices::{Choices, Meaning, Values};
use super::raster::{Kind, Raster};

/// The most values that a message lists.
const LISTED: usize = 20;

/// The values that a map has: all of them if they are few, and their range.
pub(super) struct Found {
    /// In order. There are more than `LISTED` if some are left out.
    pub(super) some: Vec<f32>,
    pub least: f32,
    pub most: f32,
    pub(super) are_whole: bool,
    are_colours: bool,
}

impl Found {
    pub(super) fn of(values: impl IntoIterator<Item = f32>) -> Self {
        let (least, most) = (f32::INFINITY, f32::NEG_INFINITY);
        let mut found = Self { some: Vec::new(), least, most, are_whole: true, are_colours: false };
        let mut last = f32::NAN;
        for value in values.into_iter().filter(|value| !value.is_nan()) {
            if std::mem::replace(&mut last, value) == value {
                continue;
            }
            (found.least, found.most) = (found.least.min(value), found.most.max(value));
            found.are_whole &= value.fract() == 0.0;
            if found.some.len() <= LISTED && !found.some.contains(&value) {
                found.some.push(value);
            }
        }
        found.some.sort_by(f32::total_cmp);
        found
    }

    /// Some of the values that `raster` stores.
    pub(super) fn among(raster: &Raster, values: impl IntoIterator<Item = f32>) -> Self {
        Self { are_colours: raster.kind == Kind::Colours, ..Self::of(values) }
    }

    pub(super) fn only(&self) -> Option<f32> {
        (self.least == self.most).then_some(self.least)
    }

    /// A value as a choice spells it.
    pub(super) fn spelled(&self, value: f32) -> String {
        match value {
            _ if self.are_colours => format!("#{:06x}", value as u32),
            _ if value != 0.0 && !(1e-6..1e12).contains(&value.abs()) => format!("{value:e}"),
            _ => value.to_string(),
        }
    }

    /// Choices that take one of its values for yes, as an example.
    pub(super) fn example(&self) -> String {
        format!("{}=1,other=0", self.spelled(self.most))
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.are_colours { "colour" } else { "value" };
        let spelled: Vec<_> = self.some.iter().map(|&value| self.spelled(value)).collect();
        match &spelled[..] {
            [] => write!(f, "no {noun}s"),
            [only] => write!(f, "the {noun} {only}"),
            [rest @ .., last] if rest.len() < LISTED => write!(f, "the {noun}s {} and {last}", rest.join(", ")),
            _ if self.are_colours => write!(f, "over {LISTED} colours"),
            _ => write!(f, "values from {} to {}", self.spelled(self.least), self.spelled(self.most)),
        }
    }
}

fn names(values: Values, value: f32, raster: &Raster) -> bool {
    match values {
        Values::Range([from, to]) => raster.kind != Kind::Colours && (from..=to).contains(&value),
        Values::Colour(colour) => raster.colour_of(value) == Some(colour),
        Values::Other => true,
    }
}

/// Where the choices only name values that stand for no data, the others are read as if there were no choices.
pub(super) fn remove_gaps(raster: &mut Raster, choices: &Choices) {
    if !choices.give_values() && !choices.recodings.is_empty() {
        let mut values = std::mem::take(&mut raster.values);
        let is_gap = |value: f32| choices.recodings.iter().any(|&(named, _)| names(named, value, raster));
        values.iter_mut().filter(|value| is_gap(**value)).for_each(|value| *value = f32::NAN);
        raster.values = values;
    }
}

/// A meaning as a line through the stored values: `base + slope * (value - origin)`.
struct Linear {
    origin: f64,
    base: f64,
    slope: f64,
}

impl Linear {
    fn of(values: Values, meaning: &Meaning, states: &[String]) -> Result<Self> {
        let constant = |base: f64| Self { origin: 0.0, base, slope: 0.0 };
        Ok(match (meaning, values) {
            (&Meaning::Scaled(ends), Values::Range(range)) => {
                let ([first, last], [from, to]) = (ends.map(f64::from), range.map(f64::from));
                Self { origin: from, base: first, slope: (last - first) / (to - from) }
            }
            (Meaning::Same | Meaning::Scaled(_), _) => Self { origin: 0.0, base: 0.0, slope: 1.0 },
            (&Meaning::Number(number), _) => constant(number.into()),
            (Meaning::NoData, _) => constant(f64::NAN),
            (Meaning::State(name), _) => {
                let error = || match states {
                    [] => Error::input(format!("{} is not a number, `same` or `nodata`", quoted(name))),
                    _ => Error::input(format!("{} is not a state", quoted(name)))
                        .help(format!("they are {}", states.join(", "))),
                };
                constant(states.iter().position(|state| state == name).ok_or_else(error)? as f64)
            }
        })
    }

    fn at(&self, value: f32) -> f32 {
        let rise = if self.slope == 0.0 { 0.0 } else { self.slope * (f64::from(value) - self.origin) };
        // The far end of a range that falls to 0 must not miss that by a rounding error.
        let sum = self.base + rise;
        if sum.abs() < 1e-12 * self.base.abs() { 0.0 } else { sum as f32 }
    }
}

impl Map {
    /// What the choices make of each value, if they say. `states` are the names that they may use, from state 0 on.
    pub(super) fn recoded(&self, states: &[String]) -> Result<Option<Vec<f32>>> {
        let (raster, recodings) = (&*self.raster, &self.choices.recodings);
        if !self.choices.give_values() {
            return Ok(None);
        } else if raster.kind == Kind::Colours && recodings.iter().any(|(_, meaning)| *meaning == Meaning::Same) {
            return Err(self.refusal(
                "a colour is no number".into(),
                "take its brightness first",
                "brightness,other=same",
            ));
        }
        let lines = recodings.iter().map(|(values, meaning)| Ok((*values, Linear::of(*values, meaning, states)?)));
        let lines = lines.collect::<Result<Vec<_>>>()?;
        let line_for =
            |value: f32| lines.iter().find(|(values, _)| names(*values, value, raster)).map(|(_, line)| line);
        let left_out = Found::among(raster, raster.known().filter(|&value| line_for(value).is_none()));
        if !left_out.some.is_empty() {
            let cause = format!("this map also has {left_out}, which its choices leave out");
            let more = format!("{},other=0", self.choices.spellings.join(","));
            return Err(self.refusal(cause, "say what they mean too, or write other=same to keep them", &more));
        }
        let recoded =
            |&value: &f32| line_for(value).filter(|_| !value.is_nan()).map_or(f32::NAN, |line| line.at(value));
        Ok(Some(raster.values.iter().map(recoded).collect()))
    }

    /// Gives cells without data the value that the choices have for them. Returns whether the choices speak of such cells.
    pub(super) fn fill_gaps(&self, values: &mut [f32], states: &[String]) -> Result<bool> {
        let Some(meaning) = &self.choices.no_data else { return Ok(false) };
        let filler = Linear::of(Values::Other, meaning, states)?.at(f32::NAN);
        values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = filler);
        Ok(true)
    }

    pub(super) fn found(&self) -> Found {
        Found::among(&self.raster, self.raster.known())
    }
}
