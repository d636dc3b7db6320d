//! What a tab works on: one or two runs, the pattern in hand, and what can be undone.

use std::sync::Arc;

use ashlab_core::{
    BigInt, Blend, Grid, Pattern, ReadOptions, Region, Rule, Settings, Size, Soup, Turn, random_seed, with_commas,
};
use serde_json::{Value, json};

use super::frame::{corners, thumbnail};
use super::requests::{Edit, whole};
use super::track::{Track, float};
use crate::recipe::{self, Laws, Recipe};
use crate::server::Config;
use crate::server::wire::{Answer, Fault};

const MAX_UNDONE: usize = 200;
const MAX_UNDONE_BYTES: usize = 256 << 20;
const MAX_STROKE_CELLS: usize = 1 << 20;
/// An edit cannot be cancelled, so it must be brief.
const MAX_EDITED_CELLS: u64 = 1 << 28;
const HELD_SIDE: u16 = 512;

struct Moment {
    start: Arc<Pattern>,
    origin: Arc<Pattern>,
    now: Arc<Pattern>,
    seed: u64,
}

pub(super) struct Bench {
    /// The second, if there is one, has another rule and starts from the first's origin.
    pub(super) tracks: Vec<Track>,
    pub(super) settings: Settings,
    options: ReadOptions,
    /// Those of the command line, for its model to start again from the user's data.
    given: ReadOptions,
    /// As in Golly, an edit in the course of a run does not replace its start.
    start: Arc<Pattern>,
    past: Vec<Moment>,
    future: Vec<Moment>,
    held: Option<Pattern>,
    /// Whether a rule or a grid may have changed since the page was last told.
    pub(super) is_scene_stale: bool,
}

impl Bench {
    pub(super) fn new(config: &Config) -> Result<Self, Fault> {
        let (mut options, settings) = (ReadOptions::default(), config.settings.clone());
        (options.rule_folders, options.memory, options.seed) =
            (config.options.rule_folders.clone(), settings.memory, settings.seed);
        let tracks = vec![Track::new(config.given.clone().map_or_else(|| options.blank(), Ok)?, &settings)?];
        let (given, past, future) = (config.options.clone(), Vec::new(), Vec::new());
        let start = Arc::clone(tracks[0].origin());
        Ok(Self { tracks, settings, options, given, start, past, future, held: None, is_scene_stale: true })
    }

    pub(super) fn lead(&self) -> &Track {
        &self.tracks[0]
    }

    fn moment(&self) -> Moment {
        Moment {
            start: Arc::clone(&self.start),
            origin: Arc::clone(self.lead().origin()),
            now: Arc::clone(self.lead().now()),
            seed: self.settings.seed,
        }
    }

    fn has_run(&self) -> bool {
        self.lead().generation() > self.lead().origin().generation()
    }

    pub(super) fn can_undo_and_redo(&self) -> [bool; 2] {
        [self.has_run() || !self.past.is_empty(), !self.future.is_empty()]
    }

    /// Nothing changes unless the pattern can run. A second rule that cannot run it is dropped.
    fn start_from(&mut self, pattern: Pattern, origin: Option<Arc<Pattern>>, seed: u64) -> Result<(), Fault> {
        let mut settings = self.settings.clone();
        settings.seed = seed;
        let mut lead = Track::new(pattern, &settings)?;
        origin.into_iter().for_each(|origin| lead.preceded_by(origin));
        let twin = self.tracks.get(1).and_then(|twin| beside(&lead, twin.universe.rule(), &settings).ok());
        let before = std::mem::replace(&mut self.tracks, [lead].into_iter().chain(twin).collect());
        for (track, old) in self.tracks.iter_mut().zip(&before) {
            if track.universe.rule().series_names() == old.universe.rule().series_names() {
                track.plot = old.plot.before(float(track.generation()));
            }
        }
        self.is_scene_stale |= before.len() != self.tracks.len();
        (self.options.seed, self.settings) = (seed, settings);
        Ok(())
    }

    fn replace(&mut self, pattern: Pattern, seed: u64, continues: bool) -> Result<(), Fault> {
        let before = self.moment();
        self.start_from(pattern, None, seed)?;
        self.start = Arc::clone(self.lead().origin());
        self.past.extend((!continues).then_some(before));
        self.future.clear();
        let bytes =
            |past: &[Moment]| past.iter().map(|moment| moment.origin.bytes() + moment.now.bytes()).sum::<usize>();
        while self.past.len() > MAX_UNDONE || (self.past.len() > 1 && bytes(&self.past) > MAX_UNDONE_BYTES) {
            self.past.remove(0);
        }
        Ok(())
    }

    /// Takes up the start again if edits have been made since, which can be undone.
    pub(super) fn rewind(&mut self) -> Result<(), Fault> {
        if self.start.generation() < self.lead().origin().generation() {
            self.replace(Pattern::clone(&self.start), self.settings.seed, false)?;
        }
        Ok(())
    }

    pub(super) fn forget_undone(&mut self) {
        self.future.clear();
    }

    /// As in Golly, a run is undone before the edit that it started from.
    pub(super) fn undo(&mut self) -> Result<(), Fault> {
        let present = self.moment();
        let earlier = match self.has_run() {
            true => Moment { now: Arc::clone(&present.origin), ..self.moment() },
            false => self.past.pop().ok_or("there is nothing to undo")?,
        };
        self.future.push(present);
        self.return_to(earlier)
    }

    pub(super) fn redo(&mut self) -> Result<(), Fault> {
        let (later, present) = (self.future.pop().ok_or("there is nothing to redo")?, self.moment());
        let is_only_a_run =
            later.origin.generation() < later.now.generation() && Arc::ptr_eq(&later.origin, &present.origin);
        self.past.extend((!is_only_a_run).then_some(present));
        self.return_to(later)
    }

    fn return_to(&mut self, Moment { start, origin, now, seed }: Moment) -> Result<(), Fault> {
        (self.is_scene_stale, self.start) = (true, start);
        self.start_from(Pattern::clone(&now), Some(origin), seed)
    }

    pub(super) fn open(&mut self, recipe: &Recipe, is_first: bool) -> Answer {
        let is_given = self.given.rule.as_ref().is_some_and(|rule| recipe.restarts(rule));
        let (mut options, mut settings) =
            (if is_given { &self.given } else { &self.options }.clone(), self.settings.clone());
        let seed = recipe.seed.as_deref().map(|seed| seed.trim().parse()).transpose();
        settings.seed = seed.map_err(|_| "a seed is a whole number from 0 to 2^64 - 1")?.unwrap_or_else(random_seed);
        options.seed = settings.seed;
        let pattern = recipe.pattern(&options, &settings, self.lead().now())?;
        let readings = pattern.readings().iter().filter(|_| recipe.has_file()).map(ToString::to_string);
        let warnings = json!(readings.chain(pattern.warnings().iter().cloned()).collect::<Vec<_>>());
        self.replace(pattern, settings.seed, is_first)?;
        self.tracks.iter_mut().for_each(|track| track.plot = Default::default());
        self.is_scene_stale = true;
        Ok(json!({ "warnings": warnings }))
    }

    pub(super) fn change(&mut self, laws: &Laws, grid: Option<&str>, continues: bool) -> Answer {
        let (pattern, note) = recipe::changed(self.lead().now(), &laws.options(grid, &self.options)?, &self.settings)?;
        if pattern.check_parameters(self.lead().universe.rule()).is_err() {
            return self.restart(laws, pattern.grid(), continues);
        }
        self.replace(pattern, self.settings.seed, continues)?;
        self.is_scene_stale = true;
        Ok(json!({ "warnings": note.as_slice() }))
    }

    /// Takes the model's own start again, for a parameter that shapes nothing else.
    fn restart(&mut self, laws: &Laws, grid: &Grid, continues: bool) -> Answer {
        let present = self.lead().universe.rule();
        let is_given = self.given.rule.as_ref().is_some_and(|rule| rule.model_text() == present.model_text());
        let mut options = laws.options(None, if is_given { &self.given } else { &self.options })?;
        options.grid = Some(grid.clone());
        let start = options.own_start()?;
        start.check_parameters(present)?;
        self.replace(start, self.settings.seed, continues)?;
        self.is_scene_stale = true;
        let note = "This shapes only the start, so the model has started again. Undo brings the old cells back.";
        Ok(json!({ "warnings": (!continues).then_some(note).as_slice() }))
    }

    pub(super) fn set_twin(&mut self, laws: Option<&Laws>) -> Result<(), Fault> {
        let twin = laws.map(|laws| {
            let options = laws.options(None, &self.options)?;
            beside(self.lead(), &options.tuned(options.rule.clone().unwrap_or_default())?, &self.settings)
        });
        let twin = twin.transpose()?;
        self.tracks.splice(1.., twin);
        self.is_scene_stale = true;
        Ok(())
    }

    /// Gives the area that the edited cells now have, if that is new.
    pub(super) fn edit(&mut self, edit: &Edit) -> Answer {
        let now = Arc::clone(self.lead().now());
        let put_back = |region: &Region, part: Pattern| now.without(region)?.blended(&part, Blend::Over);
        let (mut area, mut continues) = (None, false);
        let edited = match edit {
            Edit::Stroke { cells, .. } if cells.len() > MAX_STROKE_CELLS => {
                return Err("the stroke is too long".into());
            }
            Edit::Stroke { cells, state, continues: goes_on } => {
                continues = *goes_on;
                now.with_cells(cells.iter().map(|&cell| (cell, *state)))?
            }
            Edit::Clear(area) => now.without(&area.region())?,
            Edit::Crop(area) => now.within(&area.region())?,
            Edit::Fill { area, density } => put_back(&area.region(), self.soup(&area.region(), *density)?)?,
            Edit::Turn { area: own, turn } => {
                let (region, turn) = (own.region(), turn.parse::<Turn>()?);
                let part = now.within(&region)?.turned(turn, &region)?;
                area = Some(turn.of(&region));
                put_back(&region, part)?
            }
            Edit::Move { area, by } => {
                put_back(&area.region(), movable(now.within(&area.region())?)?.moved(by.map(whole))?)?
            }
            Edit::Place(corner) => {
                let held = self.held.as_ref().ok_or("there is nothing to paste")?;
                let (live, [x, y]) = (held.bounds().ok_or("there is nothing to paste")?, corner.map(whole));
                let placed = held.moved([x - live.x, y - live.y])?;
                area = placed.bounds();
                if now.grid().region().zip(area.clone()).is_some_and(|(grid, own)| grid.intersection(&own) != Some(own))
                {
                    return Err("the pattern would lie outside the grid".into());
                }
                now.blended(&placed, Blend::Over)?
            }
        };
        let start = Arc::clone(&self.start);
        self.replace(edited, self.settings.seed, continues)?;
        if start.generation() < now.generation() {
            self.start = start;
        }
        Ok(json!(area.as_ref().map(corners)))
    }

    fn soup(&self, region: &Region, density: f64) -> Result<Pattern, Fault> {
        let (mut soup, mut settings) = (Soup::default(), self.settings.clone());
        let [width, height] = [&region.width, &region.height].map(|side| u64::try_from(side).unwrap_or(u64::MAX));
        if width.saturating_mul(height) > MAX_EDITED_CELLS {
            return Err(format!("a random fill has {} cells at most", with_commas(MAX_EDITED_CELLS)).into());
        }
        let size = Size::new(width, height)?;
        (soup.size, soup.density, settings.seed) = (Some(size), density, random_seed());
        let (rule, spare) = (self.lead().universe.rule().clone(), Size::new(width.max(1024), height.max(1024))?);
        let cells = soup.pattern(rule, ashlab_core::Grid::torus(spare), &settings)?.lifted();
        Ok(cells.moved([&region.x + BigInt::from(width / 2), &region.y + BigInt::from(height / 2)])?)
    }

    pub(super) fn hold(&mut self, recipe: &Recipe) -> Answer {
        let read = recipe.pattern(&self.options, &self.settings, self.lead().now());
        // Cells with no header are in the rule at hand.
        let pattern = read.or_else(|fault| recipe.in_rule(self.lead().universe.rule(), &self.options).ok_or(fault))?;
        if !pattern.grid().is_flat() {
            return Err("only a flat pattern can be pasted, so open this one instead".into());
        }
        self.take_up(movable(pattern.without_trails_for(self.lead().universe.rule()).lifted())?)
    }

    pub(super) fn turn_held(&mut self, turn: &str) -> Answer {
        let held = self.held.as_ref().and_then(|held| Some((held, held.bounds()?))).ok_or("nothing is being pasted")?;
        self.take_up(held.0.turned(turn.parse()?, &held.1)?)
    }

    fn take_up(&mut self, pattern: Pattern) -> Answer {
        let live = pattern.bounds().ok_or("the pattern has no live cell")?;
        let preview: Value = json!({ "size": corners(&live)[2..], "rule": pattern.rule().to_string(), "picture": thumbnail(&pattern, HELD_SIDE) });
        self.held = Some(pattern);
        Ok(preview)
    }
}

fn movable(pattern: Pattern) -> Result<Pattern, Fault> {
    // Each lone cell takes words of its own.
    let most = MAX_EDITED_CELLS / 16;
    if pattern.population() > most.into() {
        return Err(format!("up to {} live cells can be moved or pasted", with_commas(most)).into());
    }
    Ok(pattern)
}

fn beside(lead: &Track, rule: &Rule, settings: &Settings) -> Result<Track, Fault> {
    if !lead.universe.grid().is_flat() {
        return Err("two rules can be compared only on a flat grid".into());
    }
    let start = lead.origin().in_rule(rule)?;
    start.check_parameters(lead.origin().rule())?;
    Ok(Track::new(start, settings)?)
}
