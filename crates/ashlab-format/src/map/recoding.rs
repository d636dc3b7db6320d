//! Recoding a map's values as the user's choices say, and describing the values that a map has.

use std::fmt;

use ashlab_base::{Error, Result, quoted};

use super::Map;
use super::options_in_map_path::{MapChoices, Replacement, ValueSet};
use super::raster::{Kind, Raster};

const MAX_LISTED: usize = 20;

/// A summary of a map's values: their range, and all of them if they are few.
pub(super) struct ValueSummary {
    /// Sorted. There are more than `MAX_LISTED` if some are left out.
    pub(super) distinct: Vec<f32>,
    pub(super) min: f32,
    pub(super) max: f32,
    pub(super) are_whole: bool,
    are_colours: bool,
}

impl ValueSummary {
    pub(super) fn of(values: impl IntoIterator<Item = f32>) -> Self {
        let (min, max) = (f32::INFINITY, f32::NEG_INFINITY);
        let mut found = Self { distinct: Vec::new(), min, max, are_whole: true, are_colours: false };
        let mut last = f32::NAN;
        for value in values.into_iter().filter(|value| !value.is_nan()) {
            if std::mem::replace(&mut last, value) == value {
                continue;
            }
            (found.min, found.max) = (found.min.min(value), found.max.max(value));
            found.are_whole &= value.fract() == 0.0;
            if found.distinct.len() <= MAX_LISTED && !found.distinct.contains(&value) {
                found.distinct.push(value);
            }
        }
        found.distinct.sort_by(f32::total_cmp);
        found
    }

    /// Some of the values that `raster` stores.
    pub(super) fn among(raster: &Raster, values: impl IntoIterator<Item = f32>) -> Self {
        Self { are_colours: raster.kind == Kind::Colours, ..Self::of(values) }
    }

    pub(super) fn only(&self) -> Option<f32> {
        (self.min == self.max).then_some(self.min)
    }

    /// A value as it is written in a choice.
    pub(super) fn format_value(&self, value: f32) -> String {
        match value {
            _ if self.are_colours => format!("#{:06x}", value as u32),
            _ if value != 0.0 && !(1e-6..1e12).contains(&value.abs()) => format!("{value:e}"),
            _ => value.to_string(),
        }
    }

    /// Example choices that recode one of its values to 1 and the rest to 0.
    pub(super) fn example(&self) -> String {
        format!("{}=1,other=0", self.format_value(self.max))
    }
}

impl fmt::Display for ValueSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.are_colours { "colour" } else { "value" };
        let shown: Vec<_> = self.distinct.iter().map(|&value| self.format_value(value)).collect();
        match &shown[..] {
            [] => write!(f, "no {noun}s"),
            [only] => write!(f, "the {noun} {only}"),
            [rest @ .., last] if rest.len() < MAX_LISTED => write!(f, "the {noun}s {} and {last}", rest.join(", ")),
            _ if self.are_colours => write!(f, "over {MAX_LISTED} colours"),
            _ => write!(f, "values from {} to {}", self.format_value(self.min), self.format_value(self.max)),
        }
    }
}

fn covers(values: ValueSet, value: f32, raster: &Raster) -> bool {
    match values {
        ValueSet::Range([from, to]) => raster.kind != Kind::Colours && (from..=to).contains(&value),
        ValueSet::Colour(colour) => raster.colour_of(value) == Some(colour),
        ValueSet::Other => true,
    }
}

/// If the choices only mark values as missing, removes those. The others are read as if there were no choices.
pub(super) fn remove_gaps(raster: &mut Raster, choices: &MapChoices) {
    if !choices.assign_values() && !choices.recodings.is_empty() {
        let mut values = std::mem::take(&mut raster.values);
        let is_gap = |value: f32| choices.recodings.iter().any(|&(named, _)| covers(named, value, raster));
        values.iter_mut().filter(|value| is_gap(**value)).for_each(|value| *value = f32::NAN);
        raster.values = values;
    }
}

/// A recoding as a linear function of the stored value: `base + slope * (value - origin)`.
struct Linear {
    origin: f64,
    base: f64,
    slope: f64,
}

impl Linear {
    fn of(values: ValueSet, meaning: &Replacement, states: &[String]) -> Result<Self> {
        let constant = |base: f64| Self { origin: 0.0, base, slope: 0.0 };
        Ok(match (meaning, values) {
            (&Replacement::Scaled(ends), ValueSet::Range(range)) => {
                let ([first, last], [from, to]) = (ends.map(f64::from), range.map(f64::from));
                Self { origin: from, base: first, slope: (last - first) / (to - from) }
            }
            (Replacement::Same | Replacement::Scaled(_), _) => Self { origin: 0.0, base: 0.0, slope: 1.0 },
            (&Replacement::Number(number), _) => constant(number.into()),
            (Replacement::NoData, _) => constant(f64::NAN),
            (Replacement::State(name), _) => {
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
    /// The recoded values, if the choices assign any. `states` holds the names that they may use, from state 0 on.
    pub(super) fn recoded(&self, states: &[String]) -> Result<Option<Vec<f32>>> {
        let (raster, recodings) = (&*self.raster, &self.choices.recodings);
        if !self.choices.assign_values() {
            return Ok(None);
        } else if raster.kind == Kind::Colours && recodings.iter().any(|(_, meaning)| *meaning == Replacement::Same) {
            let cause = "a colour is no number".into();
            return Err(self.value_error(cause, "take its brightness first", "brightness,other=same"));
        }
        let lines = recodings.iter().map(|(values, meaning)| Ok((*values, Linear::of(*values, meaning, states)?)));
        let lines = lines.collect::<Result<Vec<_>>>()?;
        let line_for = |value: f32| lines.iter().find(|(set, _)| covers(*set, value, raster)).map(|(_, line)| line);
        let left_out = ValueSummary::among(raster, raster.known().filter(|&value| line_for(value).is_none()));
        if !left_out.distinct.is_empty() {
            let cause = format!("this map also has {left_out}, which its choices leave out");
            let more = format!("{},other=0", self.choices.recoding_texts.join(","));
            return Err(self.value_error(cause, "say what they mean too, or write other=same to keep them", &more));
        }
        let recode = |&value: &f32| line_for(value).filter(|_| !value.is_nan()).map_or(f32::NAN, |line| line.at(value));
        Ok(Some(raster.values.iter().map(recode).collect()))
    }

    /// Applies the `nodata` choice to the cells without data. Returns whether there is such a choice.
    pub(super) fn fill_gaps(&self, values: &mut [f32], states: &[String]) -> Result<bool> {
        let Some(meaning) = &self.choices.no_data else { return Ok(false) };
        let fill_value = Linear::of(ValueSet::Other, meaning, states)?.at(f32::NAN);
        values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = fill_value);
        Ok(true)
    }

    pub(super) fn found(&self) -> ValueSummary {
        ValueSummary::among(&self.raster, self.raster.known())
    }
}
