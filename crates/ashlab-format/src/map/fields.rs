//! A map as the start of a model's field. Values that the field cannot mean are refused.

use std::sync::Arc;

use ashlab_base::{Error, Result, nearest, quoted};
use ashlab_rule::Field;

use super::raster::Kind;
use super::recoding::Found;
use super::{Map, crs};
use crate::{Gap, Georeference, Pattern, ReadOptions};

/// A picture whose brightest pixel gives a field less than this has class numbers for levels, more likely than shades.
const NEARLY_BLACK: f32 = 0.05;

/// Programs mark a lack of data with the ends of the floats, and do not always declare that.
const TOO_LARGE: f32 = 3.4e38;

const SAY: &str = "say which values mean what";

/// What a map is read for.
pub(super) struct Purpose<'a> {
    pub field: &'a Field,
    /// Whether all that matters of a value is whether it is above 0.
    pub(super) is_mask: bool,
}

/// A map's values as a field means them.
pub(super) struct Layer {
    /// NaN where there is no data.
    pub values: Vec<f32>,
    /// What that means.
    pub gap: Gap,
    /// Whether it might as well mean "none" as "unknown".
    is_gap_doubtful: bool,
    /// How grey levels were scaled.
    pub(super) scaling: Option<String>,
}

impl Map {
    /// The grey levels of a picture, from 0 to the field's `white`.
    fn shades(&self, purpose: &Purpose<'_>, inverts: bool) -> Result<(Vec<f32>, String)> {
        let (Purpose { field, is_mask }, raster, found) = (purpose, &*self.raster, self.found());
        let Kind::Grey(white) = raster.kind else {
            let (cause, advice) = match raster.kind {
                Kind::Palette(_) => (
                    format!("this image has a palette of colours, and {found} as places in that"),
                    "write other=same if those are the values, or brightness if the colours are; or say which mean what",
                ),
                _ => (
                    format!("this image has {found}, and not greys"),
                    "write brightness, or band=1 for its red; or say which colours mean what",
                ),
            };
            return Err(self.refusal(cause, advice, &found.example()));
        };
        let is_dark = self.choices.dark.unwrap_or(inverts);
        let is_told = inverts || self.choices.dark.is_some();
        // An array of 0 and 1 that was saved as it is looks black. Only where grey levels are meant as such can it be one.
        let is_zero_one = found.most == 1.0 && found.are_whole && field.white < 255.0;
        let is_two_level = is_zero_one || (*is_mask && found.some.iter().filter(|&&level| level > 0.0).count() < 2);
        let is_dim = found.most > 0.0
            && (found.most / white * field.white < NEARLY_BLACK || (white > 255.0 && found.most < white / 2.0));
        if is_dim && !is_two_level && !self.choices.brightness {
            let cause = format!("this image has {found} where white is {white}, so they may be numbers and not shades");
            let advice = format!("write other=same if they are numbers, or brightness if they are shades; or {SAY}");
            return Err(self.refusal(cause, &advice, &found.example()));
        }
        let (top, scale) = if is_zero_one { (1.0, 1.0) } else { (white, field.white) };
        let shade = |(cell, &level): (usize, &f32)| {
            raster.opacity_at(cell) * (if is_dark { 1.0 - level / top } else { level / top }) * scale
        };
        let values: Vec<_> = raster.values.iter().enumerate().map(shade).collect();
        if !is_told && found.most == 0.0 && values.iter().any(|value| value.is_nan()) && self.choices.no_data.is_none()
        {
            let cause = format!("all of this image is black or transparent, so {} would be 0 everywhere", field.name);
            return Err(self.refusal(cause, "say what each means", "0=1,nodata=0"));
        } else if !is_told && *is_mask && 3 * values.iter().filter(|&&value| value > 0.0).count() > 2 * values.len() {
            let cause = format!("most of this image is not black, so {} would be nearly everywhere", field.name);
            return Err(self.refusal(cause, "say whether the light pixels count or the dark ones", "dark"));
        }
        let [none, full] = if is_dark { [top, 0.0] } else { [0.0, top] };
        Ok((values, format!("grey level {none} is 0 and {full} is {scale}")))
    }

    /// Refuses classes where the model asks only whether a value is above 0.
    fn check_mask(&self, found: &Found, field: &Field) -> Result<()> {
        let is_classes = found.are_whole && found.some.iter().filter(|&&value| value > 0.0).count() > 1;
        if is_classes || (found.least > 0.0 && found.only().is_none() && !found.some.is_empty()) {
            let cause =
                format!("this map has {found}, but {} is only yes or no, and all above 0 would be yes", field.name);
            return Err(self.refusal(cause, SAY, &found.example()));
        }
        Ok(())
    }

    fn check_limits(&self, values: &[f32], field: &Field) -> Result<()> {
        let [lowest, highest] = field.limits;
        let fits = |value: f32| (lowest..=highest).contains(&value) && value.abs() < TOO_LARGE;
        let is_own = |value: f32| self.shape.is_some() && value == field.missing;
        let stray = Found::of(values.iter().copied().filter(|&value| !fits(value) && !is_own(value)));
        if stray.some.is_empty() {
            return Ok(());
        }
        let expected = match field.limits {
            _ if stray.some.iter().all(|value| value.abs() >= TOO_LARGE) => "a finite number of 32 bits".into(),
            [_, f32::INFINITY] => format!("at least {lowest}"),
            _ => format!("from {lowest} to {highest}"),
        };
        let (found, verb) =
            (Found::of(values.iter().copied()), if self.choices.give_values() { "is recoded to" } else { "has" });
        let cause = format!("it {verb} {found}, and the model expects {} to be {expected}", field.name);
        let (least, most) = (found.spelled(found.least.min(lowest)), found.spelled(found.most));
        Err(match stray.only() {
            _ if self.shape.is_some() || self.choices.give_values() => Error::input(cause),
            Some(only) if !(0.0..TOO_LARGE).contains(&only) => {
                let only = if only.is_finite() {
                    stray.spelled(only)
                } else if only < 0.0 {
                    "..-3e38".into()
                } else {
                    "3e38..".into()
                };
                self.refusal(cause, SAY, &format!("{only}=nodata"))
            }
            _ if highest.is_finite() && found.least >= lowest => {
                let advice = format!("scale them with {least}..{most}={lowest}..{highest}, or {SAY}");
                self.refusal(cause, &advice, &found.example())
            }
            _ => self.refusal(cause, SAY, &format!("..{lowest}={lowest},other=same")),
        })
    }

    pub(super) fn layer(&self, purpose: &Purpose<'_>, inverts: bool) -> Result<Layer> {
        let Purpose { field, is_mask } = purpose;
        let (mut values, scaling) = match self.recoded(&[])? {
            Some(values) => (values, None),
            None if self.raster.is_picture() => {
                self.shades(purpose, inverts).map(|(values, note)| (values, Some(note)))?
            }
            None => (self.raster.values.clone(), None),
        };
        let are_shades = scaling.is_some();
        let found = Found::of(values.iter().copied());
        let is_told = self.fill_gaps(&mut values, &[])? || self.shape.is_some();
        // A model's `white` may lie beyond its limits, so that all bright levels count in full.
        if !are_shades {
            self.check_limits(&values, field)?;
        }
        if *is_mask && !are_shades && !self.choices.give_values() && self.shape.is_none() {
            self.check_mask(&found, field)?;
        }
        if found.some.is_empty() && !is_told {
            return Err(self.refusal("no cell of this map has data".into(), "say what that means", "nodata=0"));
        }
        // A GIS draws features, such as roads, in one value and leaves all else without data.
        let is_features = match found.only() {
            _ if *is_mask => found.least > 0.0 || (field.missing == 0.0 && found.most > 0.0),
            only => only == Some(1.0) && self.raster.kind == Kind::Layer,
        };
        let gap = if is_features && !is_told { Gap::Unmarked } else { Gap::Outside };
        let is_gap_doubtful = !is_told
            && gap == Gap::Outside
            && match found.only() {
                Some(only) => *is_mask || field.missing != 0.0 || only == 0.0,
                None => field.missing != 0.0 && field.limits[1].is_finite() && found.least > 0.0,
            };
        Ok(Layer { values, gap, is_gap_doubtful, scaling })
    }

    /// Notes where the grid lies, if this map is the first to say so.
    fn share_georeference(&self, pattern: &mut Pattern) {
        let Some(own) = &self.raster.georeference else { return };
        let first = || Arc::new(Georeference { gaps: vec![Gap::Unmarked; self.raster.values.len()], ..own.clone() });
        let known = pattern.georeference.get_or_insert_with(first);
        if !crs::is_known(known) && crs::is_known(own) {
            let known = Arc::make_mut(known);
            (known.projection, known.keys) = (own.projection.clone(), own.keys.clone());
        }
    }
}

impl Layer {
    fn gap_at(&self, cell: usize) -> Gap {
        if self.values[cell].is_nan() { self.gap } else { Gap::None }
    }

    /// Refuses a lack of data that could be read both ways, if it covers most of the area that the `others` have data for.
    fn check_gaps<'a>(&self, map: &Map, name: &str, others: impl Iterator<Item = &'a Self> + Clone) -> Result<()> {
        if !self.is_gap_doubtful {
            return Ok(());
        }
        let area =
            (0..self.values.len()).filter(|&cell| others.clone().all(|other| other.gap_at(cell) != Gap::Outside));
        let (cells, gaps) =
            area.fold((0, 0), |(cells, gaps), cell| (cells + 1, gaps + usize::from(self.values[cell].is_nan())));
        if 2 * gaps <= cells {
            return Ok(());
        }
        let found = map.found();
        let cause = format!(
            "this map has {found}, and no data in {}% of the area, which could mean that {name} is 0 there or unknown",
            100 * gaps / cells
        );
        let example = if found.only().is_some() {
            format!("{}=1,nodata=0", found.spelled(found.most))
        } else {
            "nodata=0".into()
        };
        Err(map.refusal(cause, &format!("write nodata=nodata if it is unknown, or {SAY}"), &example))
    }
}

/// Starts the fields that `options` has maps for.
pub(crate) fn lay_fields(options: &ReadOptions, pattern: &mut Pattern) -> Result<()> {
    let (rule, mut layers) = (pattern.rule.clone(), Vec::new());
    let sized_by = options.maps.first().map(|(_, first)| first);
    let sized_by = sized_by.filter(|first| options.grid.is_none() && pattern.world.grid.size() == Some(first.size()));
    for (name, map) in &options.maps {
        let found =
            rule.model().and_then(|model| Some((model, model.fields.iter().position(|field| field.name == *name)?)));
        let (model, number) = found.ok_or_else(|| {
            let names = rule.field_names();
            let help = nearest(name, names.iter().map(String::as_str)).map(|meant| format!("did you mean {meant}?"));
            let listed = if names.is_empty() { "it has none".into() } else { format!("it has {}", names.join(", ")) };
            Error::input(format!("{rule} has no field {}", quoted(name))).help(help.unwrap_or(listed))
        })?;
        if pattern.world.needs_start {
            map.check_invert(options).map_err(|error| error.in_file(&map.file))?;
        }
        let purpose = Purpose { field: &model.fields[number], is_mask: model.is_mask(number) };
        let layer = map.check_fit(pattern, sized_by).and_then(|()| map.layer(&purpose, options.invert));
        layers.push((number, purpose.field, map, layer.map_err(|error| error.in_file(&map.file))?));
        map.share_georeference(pattern);
        pattern.world.fields.resize(model.fields.len(), None);
    }
    for (number, field, map, layer) in &layers {
        let others = layers.iter().filter(|(other, ..)| other != number).map(|(.., layer)| layer);
        layer.check_gaps(map, &field.name, others).map_err(|error| error.in_file(&map.file))?;
    }
    for (number, field, map, mut layer) in layers {
        if let Some(place) = pattern.georeference.as_mut().filter(|_| map.shape.is_none()) {
            let gaps = Arc::make_mut(place).gaps.iter_mut().enumerate();
            gaps.for_each(|(cell, gap)| *gap = layer.gap_at(cell).max(*gap));
        }
        let filler = if layer.gap == Gap::Unmarked { 0.0 } else { field.missing };
        let role = format!("field {}", field.name);
        pattern.notes.readings.retain(|older| older.role != role);
        let reading = || map.reading(layer.scaling, &format!(", taken as {filler}")).of(&map.file, &role);
        pattern.notes.readings.extend(map.shape.is_none().then(reading));
        layer.values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = filler);
        pattern.world.fields[number] = Some(Arc::new(layer.values));
    }
    Ok(())
}
