//! Converting a map to the states of cells: for the start of a run, or for the target of a fit.

use std::sync::Arc;

use ashlab_base::{Error, Result};
use ashlab_grid::Grid;
use ashlab_rule::{Colour, Field, Rule};

use super::raster::{Kind, channels};
use super::recoding::ValueSummary;
use super::to_field::TargetField;
use super::{Map, MapFile};
use crate::{Choices, Gap, Georeference, Pattern, ReadOptions, Reading, state_names};

/// Grey levels that are all below this look black, so they are numbers.
const FIRST_VISIBLE: f32 = 16.0;

fn are_states(found: &ValueSummary, rule: &Rule) -> bool {
    found.are_whole && found.min >= 0.0 && found.max < rule.states() as f32
}

pub(crate) fn read_start(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let mut choices = options.choices.clone().unwrap_or_default();
    read_decoded_start(MapFile::decode(bytes, &mut choices)?, choices, options)
}

pub(crate) fn read_decoded_start(file: MapFile<'_>, choices: Choices, options: &ReadOptions) -> Result<Pattern> {
    let map = Map::read(file, options.source.as_deref(), choices, Some("state"), options)?;
    map.check_invert(options)?;
    let (rule, grid) = options.rule_and_grid(b"", None)?;
    let mut pattern = Pattern::empty(rule, grid);
    let ((states, meaning), size) = (map.states(&pattern.rule, options.invert)?, map.size());
    pattern.notes.readings.push(map.reading(meaning, ", left empty"));
    options.fit_model_grid(&mut pattern, [size.width() as i64, size.height() as i64])?;
    let is_area = map.raster.kind == Kind::Layer || map.raster.georeference.is_some();
    if is_area && options.grid.is_none() && pattern.rule.model().is_none() {
        pattern.world.grid = Grid::boxed(size);
    }
    if let Some(geo) = &map.raster.georeference {
        if options.center {
            let cause = "centring would move this map's cells".into();
            return Err(map.value_error(cause, "ignore where it lies", "georeference=none").suggest_unset("center"));
        } else if pattern.world.grid.size().is_some() {
            let sized_by = options.maps.first().filter(|_| options.grid.is_none()).map(|(_, first)| first);
            map.check_fit(&pattern, sized_by)?;
            // Cells may come alive where the start has no data, so output maps do not hide them.
            let gaps = states.iter().map(|state| if state.is_nan() { Gap::Unmarked } else { Gap::None }).collect();
            pattern.georeference = Some(Arc::new(Georeference { gaps, ..geo.clone() }));
        }
    }
    let states: Vec<_> = states.into_iter().map(|state| state as u8).collect();
    pattern.place_array(&states, size, options)
}

impl Map {
    /// The state of each cell, or NaN where there is no data; and a note on any conversion that was inferred.
    fn states(&self, rule: &Rule, inverts: bool) -> Result<(Vec<f32>, Option<String>)> {
        let (names, found, raster) = (state_names(rule), self.found(), &*self.raster);
        let is_explicit = inverts || self.choices.dark.is_some();
        let looks_black = matches!(raster.kind, Kind::Grey(white) if found.max < FIRST_VISIBLE * white / 255.0);
        let has_one_mark = found.min >= 0.0 && found.distinct.iter().filter(|&&value| value > 0.0).count() == 1;
        let has_classes = raster.kind == Kind::Layer && found.min > 0.0 && found.max > found.min;
        let (mut states, meaning) = match self.recoded(&names)? {
            Some(states) => (states, None),
            None if raster.is_picture() && (!looks_black || found.max <= 0.0 || self.choices.dark == Some(true)) => {
                let is_dark = self.choices.dark.unwrap_or(!inverts);
                let note = format!("{} pixels are alive", if is_dark { "dark" } else { "light" });
                (self.threshold(is_dark, is_explicit)?, Some(note))
            }
            None if has_one_mark && !are_states(&found, rule) => {
                let states = raster.values.iter().map(|&value| if value > 0.0 { 1.0 } else { value });
                (states.collect(), Some(format!("{} is state 1", found.format_value(found.max))))
            }
            // Without a 0 or a gap, classes such as 1 for open land and 2 for town could be mistaken for states.
            None if has_classes && are_states(&found, rule) && !raster.values.iter().any(|value| value.is_nan()) => {
                let cause = format!("this map has {found}, which could be states or classes of land");
                let advice = "write other=same if they are states, or say which are which";
                return Err(self.value_error(cause, advice, &found.example()));
            }
            None => (raster.values.clone(), raster.is_picture().then(|| "grey levels are states".into())),
        };
        self.fill_gaps(&mut states, &names)?;
        self.check_states(&ValueSummary::of(states.iter().copied()), rule).map(|()| (states, meaning))
    }

    fn check_states(&self, found: &ValueSummary, rule: &Rule) -> Result<()> {
        if are_states(found, rule) {
            return Ok(());
        }
        let verb = if self.choices.assign_values() { "is recoded to" } else { "has" };
        let cause = format!("this map {verb} {found}, and {rule} has the states 0 to {}", rule.states() - 1);
        Err(self.value_error(cause, "say which values are which states", &self.found().example()))
    }

    /// 1 where a picture is opaque and coloured or dark (or light, unless `is_dark`), and 0 elsewhere.
    fn threshold(&self, is_dark: bool, is_explicit: bool) -> Result<Vec<f32>> {
        let raster = &*self.raster;
        let state = |(cell, &value): (usize, &f32)| {
            let is_marked = channels(raster.colour_of(value).unwrap_or(0)).iter().any(|&part| (part < 128) == is_dark);
            if value.is_nan() { value } else { f32::from(is_marked && raster.opacity_at(cell) >= 0.5) }
        };
        let states: Vec<_> = raster.values.iter().enumerate().map(state).collect();
        if !is_explicit && 3 * states.iter().filter(|&&state| state == 1.0).count() > 2 * states.len() {
            let found = self.found();
            let cause = format!("most of this image is dark or coloured, and would be alive; it has {found}");
            let advice = "write dark if that is meant, or light for the other pixels; or say which mean what";
            let error = self.value_error(cause, advice, &found.example());
            return Err(error.suggest("invert", "takes the light pixels as alive"));
        }
        Ok(states)
    }

    /// Reads the map as the target of a fit. For each cell of the grid of `start`, it gives whether the cell is in one
    /// of the `mapped` states, or `None` if the map has no data there.
    pub fn fit_target(&self, start: &Pattern, mapped: &[bool], inverts: bool) -> Result<(Vec<Option<bool>>, Reading)> {
        let read = || {
            self.check_fit(start, None)?;
            let (rule, names) = (start.rule(), state_names(start.rule()));
            let recoded = self.recoded(&names)?;
            let is_explicit = recoded.is_some();
            let mut values = recoded.unwrap_or_else(|| self.raster.values.clone());
            let is_filled = self.fill_gaps(&mut values, &names)?;
            let found = ValueSummary::of(values.iter().copied());
            // Without a 0, classes such as 1 for open land and 2 for town could be mistaken for states.
            let is_full = || start.population() == (values.len() as u64).into();
            let is_plain = !self.raster.is_picture() && are_states(&found, rule) && (found.min == 0.0 || is_full());
            let has_states = self.choices.use_state_names() || (found.max > 1.0 && (is_explicit || is_plain));
            if has_states {
                self.check_states(&found, rule)?;
            } else if !is_explicit {
                let field = Field::new("a later map".into(), Colour::default(), [0.0, 1.0]);
                let layer = self.layer(&TargetField { field: &field, is_mask: true }, inverts)?;
                values = layer.values;
            }
            let is_features = !is_filled && values.iter().all(|&value| value.is_nan() || value > 0.0) && !has_states;
            let is_mapped = |value: f32| match value {
                _ if value.is_nan() => is_features.then_some(false),
                _ if has_states => Some(mapped[value as usize]),
                _ => Some(value > 0.0),
            };
            let meaning = if has_states { "values are states" } else { "all above 0 is mapped" };
            let reading = self.reading(Some(meaning.into()), if is_features { ", taken as 0" } else { ", left out" });
            Ok((values.into_iter().map(is_mapped).collect(), reading.with_source(&self.file, "later map")))
        };
        read().map_err(|error: Error| error.in_file(&self.file))
    }
}
