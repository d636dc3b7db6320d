//! Converting a map to the initial values of a model's field. Values that make no sense for the field are rejected.

use std::sync::Arc;

use ashlab_base::{Error, Result, quoted};
use ashlab_rule::Field;

use super::Map;
use super::raster::Kind;
use super::recoding::ValueSummary;
use crate::{Gap, Georeference, Pattern, ReadOptions, did_you_mean};

/// If the brightest pixel would give the field less than this, the levels are more likely classes than shades.
const NEARLY_BLACK: f32 = 0.05;

/// Some programs mark missing data with the extreme floats, and do not always declare that.
const TOO_LARGE: f32 = 3.4e38;

const RECODE_ADVICE: &str = "say which values mean what";

pub(super) struct TargetField<'a> {
    pub(super) field: &'a Field,
    /// Whether the model only tests whether the value is above 0.
    pub(super) is_mask: bool,
}

/// A map's values, converted for a field.
pub(super) struct Layer {
    /// NaN where there is no data.
    pub(super) values: Vec<f32>,
    /// What missing data mean.
    pub(super) gap: Gap,
    /// Whether missing data could equally mean "none" or "unknown".
    is_gap_ambiguous: bool,
    /// How grey levels were scaled.
    pub(super) scaling: Option<String>,
}

impl Map {
    /// The grey levels of a picture, from 0 to the field's `white`.
    fn shades(&self, target: &TargetField<'_>, inverts: bool) -> Result<(Vec<f32>, Option<String>)> {
        let (TargetField { field, is_mask }, raster, found) = (target, &*self.raster, self.found());
        let Kind::Grey(white) = raster.kind else {
            let (cause, advice) = match raster.kind {
                Kind::Palette(_) => (
                    format!("this image has a palette of colours, and {found} as places in that"),
                    "write other=same if those are the values, or brightness if the colours are; \
                     or say which mean what",
                ),
                _ => (
                    format!("this image has {found}, and not greys"),
                    "write brightness, or band=1 for its red; or say which colours mean what",
                ),
            };
            return Err(self.value_error(cause, advice, &found.example()));
        };
        let is_dark = self.choices.dark.unwrap_or(inverts);
        let is_explicit = inverts || self.choices.dark.is_some();
        // An unscaled array of 0 and 1 looks black. It is read as that array unless the field takes raw grey levels.
        let is_zero_one = found.max == 1.0 && found.are_whole && field.white < 255.0;
        let is_two_level = is_zero_one || (*is_mask && found.distinct.iter().filter(|&&level| level > 0.0).count() < 2);
        let is_dim = found.max > 0.0
            && (found.max / white * field.white < NEARLY_BLACK || (white > 255.0 && found.max < white / 2.0));
        if is_dim && !is_two_level && !self.choices.brightness {
            let cause = format!("this image has {found} where white is {white}, so they may be numbers and not shades");
            let advice =
                format!("write other=same if they are numbers, or brightness if they are shades; or {RECODE_ADVICE}");
            return Err(self.value_error(cause, &advice, &found.example()));
        }
        let (top, scale) = if is_zero_one { (1.0, 1.0) } else { (white, field.white) };
        let shade = |(cell, &level): (usize, &f32)| {
            raster.opacity_at(cell) * (if is_dark { 1.0 - level / top } else { level / top }) * scale
        };
        let values: Vec<_> = raster.values.iter().enumerate().map(shade).collect();
        let has_unexplained_gaps = self.choices.no_data.is_none() && values.iter().any(|value| value.is_nan());
        if !is_explicit && found.max == 0.0 && has_unexplained_gaps {
            let cause = format!("all of this image is black or transparent, so {} would be 0 everywhere", field.name);
            return Err(self.value_error(cause, "say what each means", "0=1,nodata=0"));
        } else if !is_explicit && *is_mask && 3 * values.iter().filter(|&&value| value > 0.0).count() > 2 * values.len()
        {
            let cause = format!("most of this image is not black, so {} would be nearly everywhere", field.name);
            return Err(self.value_error(cause, "say whether the light pixels count or the dark ones", "dark"));
        }
        let [none, full] = if is_dark { [top, 0.0] } else { [0.0, top] };
        Ok((values, Some(format!("grey level {none} is 0 and {full} is {scale}"))))
    }

    /// Rejects a map of classes where the model only tests whether a value is above 0.
    fn check_mask(&self, found: &ValueSummary, field: &Field) -> Result<()> {
        let is_classes = found.are_whole && found.distinct.iter().filter(|&&value| value > 0.0).count() > 1;
        if is_classes || (found.min > 0.0 && found.only().is_none() && !found.distinct.is_empty()) {
            let cause =
                format!("this map has {found}, but {} is only yes or no, and all above 0 would be yes", field.name);
            return Err(self.value_error(cause, RECODE_ADVICE, &found.example()));
        }
        Ok(())
    }

    fn check_limits(&self, values: &[f32], field: &Field) -> Result<()> {
        let [lowest, highest] = field.limits;
        let fits = |value: f32| (lowest..=highest).contains(&value) && value.abs() < TOO_LARGE;
        let is_gap_marker = |value: f32| self.shape.is_some() && value == field.missing;
        let invalid = ValueSummary::of(values.iter().copied().filter(|&value| !fits(value) && !is_gap_marker(value)));
        if invalid.distinct.is_empty() {
            return Ok(());
        }
        let expected = match field.limits {
            _ if invalid.distinct.iter().all(|value| value.abs() >= TOO_LARGE) => "a finite number of 32 bits".into(),
            [_, f32::INFINITY] => format!("at least {lowest}"),
            _ => format!("from {lowest} to {highest}"),
        };
        let found = ValueSummary::of(values.iter().copied());
        let verb = if self.choices.assign_values() { "is recoded to" } else { "has" };
        let cause = format!("it {verb} {found}, and the model expects {} to be {expected}", field.name);
        let (min, max) = (found.format_value(found.min.min(lowest)), found.format_value(found.max));
        Err(match invalid.only() {
            _ if self.shape.is_some() || self.choices.assign_values() => Error::input(cause),
            Some(only) if !(0.0..TOO_LARGE).contains(&only) => {
                let infinite = if only < 0.0 { "..-3e38" } else { "3e38.." };
                let only = if only.is_finite() { invalid.format_value(only) } else { infinite.into() };
                self.value_error(cause, RECODE_ADVICE, &format!("{only}=nodata"))
            }
            _ if highest.is_finite() && found.min >= lowest => {
                let advice = format!("scale them with {min}..{max}={lowest}..{highest}, or {RECODE_ADVICE}");
                self.value_error(cause, &advice, &found.example())
            }
            _ => self.value_error(cause, RECODE_ADVICE, &format!("..{lowest}={lowest},other=same")),
        })
    }

    pub(super) fn layer(&self, target: &TargetField<'_>, inverts: bool) -> Result<Layer> {
        let TargetField { field, is_mask } = target;
        let (mut values, scaling) = match self.recoded(&[])? {
            Some(values) => (values, None),
            None if self.raster.is_picture() => self.shades(target, inverts)?,
            None => (self.raster.values.clone(), None),
        };
        let are_shades = scaling.is_some();
        let found = ValueSummary::of(values.iter().copied());
        let is_explicit = self.fill_gaps(&mut values, &[])? || self.shape.is_some();
        // A model's `white` may be beyond its limits, so that all bright levels give the maximum.
        if !are_shades {
            self.check_limits(&values, field)?;
        }
        if *is_mask && !are_shades && !self.choices.assign_values() && self.shape.is_none() {
            self.check_mask(&found, field)?;
        }
        if found.distinct.is_empty() && !is_explicit {
            return Err(self.value_error("no cell of this map has data".into(), "say what that means", "nodata=0"));
        }
        // A GIS draws features, such as roads, in one value and leaves all else without data.
        let is_features = match found.only() {
            _ if *is_mask => found.min > 0.0 || (field.missing == 0.0 && found.max > 0.0),
            only => only == Some(1.0) && self.raster.kind == Kind::Layer,
        };
        let gap = if is_features && !is_explicit { Gap::Unmarked } else { Gap::Outside };
        let is_gap_ambiguous = !is_explicit
            && gap == Gap::Outside
            && match found.only() {
                Some(only) => *is_mask || field.missing != 0.0 || only == 0.0,
                None => field.missing != 0.0 && field.limits[1].is_finite() && found.min > 0.0,
            };
        Ok(Layer { values, gap, is_gap_ambiguous, scaling })
    }

    /// Gives the pattern this map's georeference, unless it has one already.
    fn share_georeference(&self, pattern: &mut Pattern) {
        let Some(own) = &self.raster.georeference else { return };
        let first = || Arc::new(Georeference { gaps: vec![Gap::Unmarked; self.raster.values.len()], ..own.clone() });
        let known = pattern.georeference.get_or_insert_with(first);
        if !known.has_crs() && own.has_crs() {
            let known = Arc::make_mut(known);
            known.projection = own.projection.clone();
            known.keys = own.keys.clone();
        }
    }
}

impl Layer {
    fn gap_at(&self, cell: usize) -> Gap {
        if self.values[cell].is_nan() { self.gap } else { Gap::None }
    }

    /// Rejects ambiguous missing data, if they cover most of the area that the `others` have data for.
    fn check_gaps<'a>(&self, map: &Map, name: &str, others: impl Iterator<Item = &'a Self> + Clone) -> Result<()> {
        if !self.is_gap_ambiguous {
            return Ok(());
        }
        let area = (0..self.values.len()).filter(|&at| others.clone().all(|other| other.gap_at(at) != Gap::Outside));
        let cells = area.clone().count();
        let gaps = area.filter(|&cell| self.values[cell].is_nan()).count();
        if 2 * gaps <= cells {
            return Ok(());
        }
        let found = map.found();
        let extent = format!("no data in {}% of the area", 100 * gaps / cells);
        let cause = format!("this map has {found}, and {extent}, which could mean that {name} is 0 there or unknown");
        let feature = found.only().map_or(String::new(), |only| format!("{}=1,", found.format_value(only)));
        let advice = format!("write nodata=nodata if it is unknown, or {RECODE_ADVICE}");
        Err(map.value_error(cause, &advice, &(feature + "nodata=0")))
    }
}

/// Sets the fields that `options` has maps for.
pub(crate) fn load_fields(options: &ReadOptions, pattern: &mut Pattern) -> Result<()> {
    let (rule, mut layers) = (pattern.rule.clone(), Vec::new());
    let sized_by = options.maps.first().map(|(_, first)| first);
    let sized_by = sized_by.filter(|first| options.grid.is_none() && pattern.world.grid.size() == Some(first.size()));
    for (name, map) in &options.maps {
        let found =
            rule.model().and_then(|model| Some((model, model.fields.iter().position(|field| field.name == *name)?)));
        let (model, number) = found.ok_or_else(|| {
            let names = rule.field_names();
            let help = did_you_mean(name, &names);
            let listed = if names.is_empty() { "it has none".into() } else { format!("it has {}", names.join(", ")) };
            Error::input(format!("{rule} has no field {}", quoted(name))).help(help.unwrap_or(listed))
        })?;
        if pattern.world.needs_start {
            map.check_invert(options).map_err(|error| error.in_file(&map.file))?;
        }
        let target = TargetField { field: &model.fields[number], is_mask: model.is_mask(number) };
        let layer = map.check_fit(pattern, sized_by).and_then(|()| map.layer(&target, options.invert));
        layers.push((number, target.field, map, layer.map_err(|error| error.in_file(&map.file))?));
        map.share_georeference(pattern);
        pattern.world.fields.resize(model.fields.len(), None);
    }
    for (number, field, map, layer) in &layers {
        let others = layers.iter().filter(|(other, ..)| other != number).map(|(.., layer)| layer);
        layer.check_gaps(map, &field.name, others).map_err(|error| error.in_file(&map.file))?;
    }
    for (number, field, map, mut layer) in layers {
        if let Some(georeference) = pattern.georeference.as_mut().filter(|_| map.shape.is_none()) {
            let gaps = Arc::make_mut(georeference).gaps.iter_mut().enumerate();
            gaps.for_each(|(cell, gap)| *gap = layer.gap_at(cell).max(*gap));
        }
        let fill_value = if layer.gap == Gap::Unmarked { 0.0 } else { field.missing };
        let role = format!("field {}", field.name);
        pattern.notes.readings.retain(|older| older.role != role);
        let reading = || map.reading(layer.scaling, &format!(", taken as {fill_value}")).with_source(&map.file, &role);
        pattern.notes.readings.extend(map.shape.is_none().then(reading));
        layer.values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = fill_value);
        pattern.world.fields[number] = Some(Arc::new(layer.values));
    }
    Ok(())
}
