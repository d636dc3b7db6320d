//! A map as the states of cells: the start of a run, or the later map that a fit is to match.

use std::sync::Arc;

use ashlab_base::{Error, Result};
use ashlab_grid::{CellsBuilder, Grid};
use ashlab_rule::{Colour, Field, Rule};

use super::Map;
use super::fields::Purpose;
use super::raster::{Kind, parts};
use super::recoding::Found;
use crate::placement::{self, Stated};
use crate::{Gap, Georeference, Pattern, ReadOptions, Reading};

/// Grey levels that are all below this look black, so they are numbers.
const FIRST_VISIBLE: f32 = 16.0;

/// Those of its states, from state 0 on.
fn state_names(rule: &Rule) -> Vec<String> {
    let empty = rule.model().map_or("dead", |model| &model.empty);
    [empty.into()].into_iter().chain(rule.state_names()).collect()
}

fn are_states(found: &Found, rule: &Rule) -> bool {
    found.are_whole && found.least >= 0.0 && found.most < rule.states() as f32
}

/// Reads a map as the cells of a start.
pub(crate) fn read_start(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    let choices = options.choices.clone().unwrap_or_default();
    let map = Map::read(bytes, options.source.as_deref(), choices, Some("state"), options)?;
    map.check_invert(options)?;
    let (rule, grid) = options.rule_and_grid(b"", None)?;
    let mut pattern = Pattern::empty(rule, grid);
    let ((states, meaning), size) = (map.states(&pattern.rule, options.invert)?, map.size());
    pattern.notes.readings.push(map.reading(meaning, ", left empty"));
    let sides = [size.width(), size.height()].map(|side| side as i64);
    options.frame(&mut pattern, sides)?;
    let is_area = map.raster.kind == Kind::Layer || map.raster.georeference.is_some();
    if is_area && options.grid.is_none() && pattern.rule.model().is_none() {
        pattern.world.grid = Grid::boxed(size);
    }
    if let Some(place) = &map.raster.georeference {
        if options.center {
            return Err(map
                .refusal("centring would move this map's cells".into(), "ignore where it lies", "georeference=none")
                .suggest_unset("center"));
        } else if pattern.world.grid.size().is_some() {
            let sized_by = options.maps.first().filter(|_| options.grid.is_none()).map(|(_, first)| first);
            map.check_fit(&pattern, sized_by)?;
            // Cells may come alive where the start has no data, so those are not hidden.
            let gaps = states.iter().map(|state| if state.is_nan() { Gap::Unmarked } else { Gap::None }).collect();
            pattern.georeference = Some(Arc::new(Georeference { gaps, ..place.clone() }));
        }
    }
    let mut cells = CellsBuilder::new(pattern.rule.planes());
    for (y, row) in (0..).zip(states.chunks(size.width() as usize)) {
        cells.put_bytes(0, y, &row.iter().map(|&state| state as u8).collect::<Vec<_>>());
        options.budget().check_pattern(cells.bytes())?;
    }
    Ok(pattern.with_states(placement::place(
        cells.finish(),
        Stated { position: None, size: sides },
        &pattern,
        options,
    )?))
}

impl Map {
    /// The state of each cell, or NaN where there is no data; and how values became states, unless they are or choices say.
    fn states(&self, rule: &Rule, inverts: bool) -> Result<(Vec<f32>, Option<String>)> {
        let (names, found, raster) = (state_names(rule), self.found(), &*self.raster);
        let is_told = inverts || self.choices.dark.is_some();
        let looks_black = matches!(raster.kind, Kind::Grey(white) if found.most < FIRST_VISIBLE * white / 255.0);
        let has_one_mark = found.least >= 0.0 && found.some.iter().filter(|&&value| value > 0.0).count() == 1;
        let (mut states, meaning) = match self.recoded(&names)? {
            Some(states) => (states, None),
            None if raster.is_picture() && (!looks_black || found.most <= 0.0 || self.choices.dark == Some(true)) => {
                let is_dark = self.choices.dark.unwrap_or(!inverts);
                (
                    self.ink(is_dark, is_told)?,
                    Some(format!("{} pixels are alive", if is_dark { "dark" } else { "light" })),
                )
            }
            None if has_one_mark && !are_states(&found, rule) => {
                let states = raster.values.iter().map(|&value| if value > 0.0 { 1.0 } else { value });
                (states.collect(), Some(format!("{} is state 1", found.spelled(found.most))))
            }
            // Without a 0 or a gap, classes such as 1 for open land and 2 for town could pass for states.
            None if raster.kind == Kind::Layer
                && found.least > 0.0
                && found.most > found.least
                && are_states(&found, rule)
                && !raster.values.iter().any(|value| value.is_nan()) =>
            {
                let cause = format!("this map has {found}, which could be states or classes of land");
                return Err(self.refusal(
                    cause,
                    "write other=same if they are states, or say which are which",
                    &found.example(),
                ));
            }
            None => (raster.values.clone(), raster.is_picture().then(|| "grey levels are states".into())),
        };
        self.fill_gaps(&mut states, &names)?;
        self.check_states(&Found::of(states.iter().copied()), rule).map(|()| (states, meaning))
    }

    fn check_states(&self, found: &Found, rule: &Rule) -> Result<()> {
        if are_states(found, rule) {
            return Ok(());
        }
        let verb = if self.choices.give_values() { "is recoded to" } else { "has" };
        let cause = format!("this map {verb} {found}, and {rule} has the states 0 to {}", rule.states() - 1);
        Err(self.refusal(cause, "say which values are which states", &self.found().example()))
    }

    /// 1 where a picture is opaque and dark or coloured; or else light or coloured.
    fn ink(&self, is_dark: bool, is_told: bool) -> Result<Vec<f32>> {
        let raster = &*self.raster;
        let state = |(cell, &value): (usize, &f32)| {
            let is_ink = parts(raster.colour_of(value).unwrap_or(0)).iter().any(|&part| (part < 128) == is_dark);
            if value.is_nan() { value } else { f32::from(is_ink && raster.opacity_at(cell) >= 0.5) }
        };
        let states: Vec<_> = raster.values.iter().enumerate().map(state).collect();
        if !is_told && 3 * states.iter().filter(|&&state| state == 1.0).count() > 2 * states.len() {
            let found = self.found();
            let cause = format!("most of this image is dark or coloured, and would be alive; it has {found}");
            let advice = "write dark if that is meant, or light for the other pixels; or say which mean what";
            return Err(self
                .refusal(cause, advice, &found.example())
                .suggest("invert", "takes the light pixels as alive"));
        }
        Ok(states)
    }

    /// For each cell of the grid of `start`, whether the map has it in one of the states that are `mapped`, if it says.
    pub fn later(&self, start: &Pattern, mapped: &[bool], inverts: bool) -> Result<(Vec<Option<bool>>, Reading)> {
        let read = || {
            self.check_fit(start, None)?;
            let (rule, names) = (start.rule(), state_names(start.rule()));
            let recoded = self.recoded(&names)?;
            let is_told = recoded.is_some();
            let mut values = recoded.unwrap_or_else(|| self.raster.values.clone());
            let has_gaps_told = self.fill_gaps(&mut values, &names)?;
            let found = Found::of(values.iter().copied());
            // Without a 0, classes such as 1 for open land and 2 for town could pass for states.
            let is_full = || start.population() == (values.len() as u64).into();
            let is_plain = !self.raster.is_picture() && are_states(&found, rule) && (found.least == 0.0 || is_full());
            let has_states = self.choices.name_states() || (found.most > 1.0 && (is_told || is_plain));
            if has_states {
                self.check_states(&found, rule)?;
            } else if !is_told {
                let field = Field::new("a later map".into(), Colour::default(), [0.0, 1.0]);
                let layer = self.layer(&Purpose { field: &field, is_mask: true }, inverts)?;
                values = layer.values;
            }
            let is_features =
                !has_gaps_told && values.iter().all(|&value| value.is_nan() || value > 0.0) && !has_states;
            let is_mapped = |value: f32| match value {
                _ if value.is_nan() => is_features.then_some(false),
                _ if has_states => Some(mapped[value as usize]),
                _ => Some(value > 0.0),
            };
            let meaning = if has_states { "values are states" } else { "all above 0 is mapped" };
            let reading = self.reading(Some(meaning.into()), if is_features { ", taken as 0" } else { ", left out" });
            Ok((values.into_iter().map(is_mapped).collect(), reading.of(&self.file, "later map")))
        };
        read().map_err(|error: Error| error.in_file(&self.file))
    }
}
