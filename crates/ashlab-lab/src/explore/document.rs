//! What a tab works on: one or two timelines, the undo history, and the pattern that is being pasted.

use std::sync::Arc;

use ashlab_base::with_commas;
use ashlab_format::{Pattern, Turn};
use ashlab_grid::{Blend, Grid, Region, Size};
use ashlab_rule::Rule;
use ashlab_run::{Settings, Soup, StartSpec};
use num_bigint::BigInt;

use super::Config;
use super::messages::{Answer, Area, Edit, PastePreview, floor, to_float};
use super::plot::Plot;
use super::start::{Changed, Opening, Resolver};
use super::timeline::Timeline;
use crate::BoxError;
use crate::thumbnail::Thumbnail;

const MAX_UNDO_STEPS: usize = 200;
const MAX_UNDO_BYTES: usize = 256 << 20;
const MAX_STROKE_CELLS: usize = 1 << 20;
/// An edit cannot be cancelled, so it must be brief.
const MAX_EDITED_CELLS: u64 = 1 << 28;
const PASTE_PREVIEW_SIDE: u16 = 512;

/// An entry in the undo history.
struct Snapshot {
    start: Arc<Pattern>,
    origin: Arc<Pattern>,
    now: Arc<Pattern>,
    seed: u64,
}

pub(super) struct Document {
    pub(super) config: Arc<Config>,
    /// The second, if there is one, has another rule and starts from the first's origin.
    pub(super) timelines: Vec<Timeline>,
    pub(super) settings: Settings,
    /// As in Golly, an edit during a run does not replace its start.
    start: Arc<Pattern>,
    undo_stack: Vec<Snapshot>,
    redo_stack: Vec<Snapshot>,
    pasting: Option<Pattern>,
    /// Whether a rule or a grid may have changed since the last frame.
    pub(super) is_scene_stale: bool,
}

impl Document {
    pub(super) fn new(config: Arc<Config>) -> Result<Self, BoxError> {
        let timeline = Timeline::new(config.initial.clone().unwrap_or_default(), &config.settings)?;
        Ok(Self {
            start: Arc::clone(timeline.origin()),
            timelines: vec![timeline],
            settings: config.settings.clone(),
            config,
            undo_stack: Vec::new(),
            redo_stack: Vec::new(),
            pasting: None,
            is_scene_stale: true,
        })
    }

    pub(super) fn primary(&self) -> &Timeline {
        &self.timelines[0]
    }

    fn resolver(&self) -> Resolver<'_> {
        Resolver { config: &self.config, settings: &self.settings, present: self.primary().now() }
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot {
            start: Arc::clone(&self.start),
            origin: Arc::clone(self.primary().origin()),
            now: Arc::clone(self.primary().now()),
            seed: self.settings.seed,
        }
    }

    fn has_run(&self) -> bool {
        self.primary().generation() > self.primary().origin().generation()
    }

    pub(super) fn can_undo(&self) -> bool {
        self.has_run() || !self.undo_stack.is_empty()
    }

    pub(super) fn can_redo(&self) -> bool {
        !self.redo_stack.is_empty()
    }

    /// Nothing changes unless the pattern can run. A second rule that cannot run it is dropped.
    fn start_from(&mut self, pattern: Pattern, origin: Option<Arc<Pattern>>, seed: u64) -> Result<(), BoxError> {
        let settings = self.settings.with_seed(seed);
        let mut primary = Timeline::new(pattern, &settings)?;
        if let Some(origin) = origin {
            primary.set_origin(origin);
        }
        let second = self.timelines.get(1).and_then(|old| comparison(&primary, old.universe.rule(), &settings).ok());
        let before = std::mem::replace(&mut self.timelines, [primary].into_iter().chain(second).collect());
        for (timeline, old) in self.timelines.iter_mut().zip(&before) {
            if timeline.universe.rule().series_names() == old.universe.rule().series_names() {
                timeline.plot = old.plot.before(to_float(timeline.generation()));
            }
        }
        self.is_scene_stale |= before.len() != self.timelines.len();
        self.settings = settings;
        Ok(())
    }

    /// If it `continues` the last change, both are undone together.
    fn replace(&mut self, pattern: Pattern, seed: u64, continues: bool) -> Result<(), BoxError> {
        let before = self.snapshot();
        self.start_from(pattern, None, seed)?;
        self.start = Arc::clone(self.primary().origin());
        self.undo_stack.extend((!continues).then_some(before));
        self.redo_stack.clear();
        let bytes = |stack: &[Snapshot]| stack.iter().map(|step| step.origin.bytes() + step.now.bytes()).sum::<usize>();
        while self.undo_stack.len() > MAX_UNDO_STEPS
            || (self.undo_stack.len() > 1 && bytes(&self.undo_stack) > MAX_UNDO_BYTES)
        {
            self.undo_stack.remove(0);
        }
        Ok(())
    }

    /// Restores the start if there have been edits since. That can be undone.
    pub(super) fn rewind(&mut self) -> Result<(), BoxError> {
        if self.start.generation() < self.primary().origin().generation() {
            self.replace(Pattern::clone(&self.start), self.settings.seed, false)?;
        }
        Ok(())
    }

    pub(super) fn clear_redo(&mut self) {
        self.redo_stack.clear();
    }

    /// As in Golly, a run is undone before the edit that it started from.
    pub(super) fn undo(&mut self) -> Result<Answer, BoxError> {
        let present = self.snapshot();
        let earlier = match self.has_run() {
            true => Snapshot { now: Arc::clone(&present.origin), ..self.snapshot() },
            false => self.undo_stack.pop().ok_or("there is nothing to undo")?,
        };
        self.redo_stack.push(present);
        self.restore(earlier)
    }

    pub(super) fn redo(&mut self) -> Result<Answer, BoxError> {
        let later = self.redo_stack.pop().ok_or("there is nothing to redo")?;
        let present = self.snapshot();
        let is_only_a_run =
            later.origin.generation() < later.now.generation() && Arc::ptr_eq(&later.origin, &present.origin);
        self.undo_stack.extend((!is_only_a_run).then_some(present));
        self.restore(later)
    }

    fn restore(&mut self, Snapshot { start, origin, now, seed }: Snapshot) -> Result<Answer, BoxError> {
        self.is_scene_stale = true;
        self.start = start;
        self.start_from(Pattern::clone(&now), Some(origin), seed).map(|()| Answer::Done)
    }

    /// The first pattern of a session leaves nothing to undo.
    pub(super) fn open(&mut self, opening: Opening, is_first: bool) -> Result<Answer, BoxError> {
        let settings = self.settings.with_seed(opening.seed()?.unwrap_or_else(self.config.fresh_seed));
        let is_upload = opening.is_upload();
        let pattern = Resolver { settings: &settings, ..self.resolver() }.open(opening)?;
        let readings = pattern.readings().iter().filter(|_| is_upload).map(ToString::to_string);
        let warnings = readings.chain(pattern.warnings().iter().cloned()).collect();
        self.replace(pattern, settings.seed, is_first)?;
        self.timelines.iter_mut().for_each(|timeline| timeline.plot = Plot::default());
        self.is_scene_stale = true;
        Ok(Answer::Changed { warnings })
    }

    /// A parameter that affects only the model's own start restarts the model.
    pub(super) fn change(&mut self, spec: StartSpec, continues: bool) -> Result<Answer, BoxError> {
        const RESTARTED: &str =
            "This shapes only the start, so the model has started again. Undo brings the old cells back.";
        let resolver = self.resolver();
        let Changed { mut pattern, mut warning } = resolver.change(spec)?;
        if pattern.check_parameters(resolver.present.rule()).is_err() {
            pattern = resolver.restart(&pattern)?;
            pattern.check_parameters(resolver.present.rule())?;
            warning = (!continues).then_some(RESTARTED);
        }
        self.replace(pattern, self.settings.seed, continues)?;
        self.is_scene_stale = true;
        Ok(Answer::Changed { warnings: Vec::from_iter(warning.map(String::from)) })
    }

    pub(super) fn compare(&mut self, spec: Option<StartSpec>) -> Result<(), BoxError> {
        let second = spec.map(|spec| {
            let (rule, _) = self.resolver().rule_and_options(spec)?;
            comparison(self.primary(), &rule, &self.settings)
        });
        self.timelines.splice(1.., second.transpose()?);
        self.is_scene_stale = true;
        Ok(())
    }

    /// Returns the area that the edited cells now have, if that is new.
    pub(super) fn edit(&mut self, edit: &Edit) -> Result<Answer, BoxError> {
        let now = Arc::clone(self.primary().now());
        let put_back = |region: &Region, part: Pattern| now.without(region)?.blended(&part, Blend::Over);
        let mut area = None;
        let continues = matches!(edit, Edit::Stroke { continues: true, .. });
        let edited = match edit {
            Edit::Stroke { cells, .. } if cells.len() > MAX_STROKE_CELLS => return Err("the stroke is too long".into()),
            Edit::Stroke { cells, state, .. } => now.with_cells(cells.iter().map(|&cell| (cell, *state)))?,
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
                put_back(&area.region(), check_movable(now.within(&area.region())?)?.moved(by.map(floor))?)?
            }
            Edit::Place(corner) => {
                let pasting = self.pasting.as_ref().ok_or("there is nothing to paste")?;
                let live = pasting.bounds().ok_or("there is nothing to paste")?;
                let [x, y] = corner.map(floor);
                let placed = pasting.moved([x - live.x, y - live.y])?;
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
        Ok(area.map_or(Answer::Done, |area| Answer::Area(Area::of(&area))))
    }

    fn soup(&self, region: &Region, density: f64) -> Result<Pattern, BoxError> {
        let [width, height] = [&region.width, &region.height].map(|side| u64::try_from(side).unwrap_or(u64::MAX));
        if width.saturating_mul(height) > MAX_EDITED_CELLS {
            return Err(format!("a random fill has {} cells at most", with_commas(MAX_EDITED_CELLS)).into());
        }
        let soup = Soup::new(Some(Size::new(width, height)?), density);
        let grid = Grid::torus(Size::new(width.max(1024), height.max(1024))?);
        let settings = self.settings.with_seed((self.config.fresh_seed)());
        let cells = soup.pattern(self.primary().universe.rule().clone(), grid, &settings)?.on_plane();
        Ok(cells.moved([&region.x + BigInt::from(width / 2), &region.y + BigInt::from(height / 2)])?)
    }

    pub(super) fn start_paste(&mut self, spec: StartSpec) -> Result<Answer, BoxError> {
        let pattern = self.resolver().paste(spec)?;
        if !pattern.grid().is_flat() {
            return Err("only a flat pattern can be pasted, so open this one instead".into());
        }
        self.set_pasting(check_movable(pattern.without_trails_for(self.primary().universe.rule()).on_plane())?)
    }

    pub(super) fn turn_paste(&mut self, turn: &str) -> Result<Answer, BoxError> {
        let pasting = self.pasting.as_ref().ok_or("nothing is being pasted")?;
        let live = pasting.bounds().ok_or("nothing is being pasted")?;
        self.set_pasting(pasting.turned(turn.parse()?, &live)?)
    }

    fn set_pasting(&mut self, pattern: Pattern) -> Result<Answer, BoxError> {
        let picture = Thumbnail::new(&pattern, PASTE_PREVIEW_SIDE);
        let (live, picture) = pattern.bounds().zip(picture).ok_or("the pattern has no live cell")?;
        let size = [to_float(&live.width), to_float(&live.height)];
        let preview = PastePreview { size, rule: pattern.rule().to_string(), picture };
        self.pasting = Some(pattern);
        Ok(Answer::Paste(preview))
    }
}

fn check_movable(pattern: Pattern) -> Result<Pattern, BoxError> {
    // An isolated cell takes whole words of memory.
    let max_cells = MAX_EDITED_CELLS / 16;
    if pattern.population() > max_cells.into() {
        return Err(format!("up to {} live cells can be moved or pasted", with_commas(max_cells)).into());
    }
    Ok(pattern)
}

/// A timeline that runs another rule from the origin of `primary`.
fn comparison(primary: &Timeline, rule: &Rule, settings: &Settings) -> Result<Timeline, BoxError> {
    if !primary.universe.grid().is_flat() {
        return Err("two rules can be compared only on a flat grid".into());
    }
    let start = primary.origin().in_rule(rule)?;
    start.check_parameters(primary.origin().rule())?;
    Ok(Timeline::new(start, settings)?)
}
