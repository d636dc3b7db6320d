//! Edits of a document's cells, and pasting. They act on the document's own selection, so that edits which are sent in
//! quick succession each find the selection that the one before left.

use std::sync::Arc;

use ashlab_analysis::turn_polygons;
use ashlab_base::with_commas;
use ashlab_format::{Notes, Pattern, Turn, library_entries};
use ashlab_grid::{Blend, Grid, Region, Size};
use ashlab_rule::Tiling;
use ashlab_run::{Soup, StartSpec};
use num_bigint::BigInt;

use super::document::Document;
use super::messages::{Answer, Area, Edit, PastePreview, floor, to_float};
use super::run_history::Change;
use crate::Result;
use crate::thumbnail::Thumbnail;

const MAX_STROKE_CELLS: usize = 1 << 20;
/// An edit cannot be cancelled, so it must be brief.
const MAX_EDITED_CELLS: u64 = 1 << 28;
const PASTE_PREVIEW_SIDE: u16 = 512;

impl Document {
    pub(super) fn edit(&mut self, edit: &Edit) -> Result<Answer> {
        let mut state = self.state();
        let mut edited = self.rearranged(&state.now, edit)?;
        match edit {
            Edit::Stroke { cells, state: drawn @ 1.., .. } => {
                edited = edited.with_cells(cells.iter().map(|&cell| (cell, *drawn)))?;
            }
            Edit::Fill(density) => edited = edited.blended(&self.soup(&self.selected()?, *density)?, Blend::Over)?,
            Edit::Place(corner) | Edit::Replace(_, corner) => {
                let placed = self.placed(*corner)?;
                state.selection = placed.bounds().as_ref().map(Area::of);
                edited = edited.blended(&placed, Blend::Over)?;
            }
            Edit::Turn(turn) if state.now.rule().tiling() != Tiling::Square => {
                let region = self.selected()?;
                let live = turned(&state.now.within(&region)?, turn, &region)?.bounds();
                state.selection = Some(Area::of(&live.unwrap_or(region)));
            }
            Edit::Turn(turn) => state.selection = Some(Area::of(&turn.parse::<Turn>()?.of(&self.selected()?))),
            Edit::Move([dx, dy]) => {
                let old = self.selected()?;
                state.selection = Some(Area::of(&Region { x: old.x + floor(*dx), y: old.y + floor(*dy), ..old }));
            }
            _ => {}
        }
        if edited.name().is_some() || edited.comments().next().is_some() {
            let credited = state.credited.filter(|cells| cells.generation() == state.now.generation());
            let left = self.rearranged(credited.as_ref().unwrap_or(&state.now), edit)?;
            // An empty file may come with notes for a drawing that is still to be made.
            let is_blank_file = state.now.bounds().is_none() && Arc::ptr_eq(&state.now, &state.history.start);
            if left.bounds().is_none() && !is_blank_file {
                edited.notes = Notes::default();
            } else if let Some(title) = edited.name().filter(|name| is_built_in(name)) {
                edited.notes = Notes { comments: vec![format!("Edited from: {title}")], ..Notes::default() };
            }
            state.credited = left.bounds().map(|_| Arc::new(left));
        }
        let overwrites = matches!(edit, Edit::Turn(_) | Edit::Move(_)) && edited.population() < state.now.population();
        state.now = Arc::new(edited);
        let change = Change::Pattern { pattern: Arc::clone(&state.now), edits_cells: true };
        let mut warnings = self.record(state, change, matches!(edit, Edit::Stroke { continues: true, .. }))?;
        warnings.extend(overwrites.then(|| "The selection has landed on other cells. Undo parts them again.".into()));
        Ok(Answer::changed(warnings))
    }

    fn selected(&self) -> Result<Region> {
        Ok(self.selection.ok_or("select some cells first")?.region())
    }

    /// The part of an edit that removes or moves cells, without any that it adds.
    fn rearranged(&self, cells: &Pattern, edit: &Edit) -> Result<Pattern> {
        let with_selection = |part: Pattern| Ok(cells.without(&self.selected()?)?.blended(&part, Blend::Over)?);
        match edit {
            Edit::Stroke { cells, .. } if cells.len() > MAX_STROKE_CELLS => Err("the stroke is too long".into()),
            Edit::Stroke { cells: erased, state: 0, .. } => Ok(cells.with_cells(erased.iter().map(|&cell| (cell, 0)))?),
            Edit::Stroke { .. } | Edit::Place(_) => Ok(cells.clone()),
            Edit::Clear | Edit::Fill(_) => Ok(cells.without(&self.selected()?)?),
            Edit::Cut(area) | Edit::Replace(area, _) => Ok(cells.without(&area.region())?),
            Edit::Crop => Ok(cells.within(&self.selected()?)?),
            Edit::Turn(turn) => {
                let region = self.selected()?;
                with_selection(turned(&cells.within(&region)?, turn, &region)?)
            }
            Edit::Move(by) => with_selection(check_movable(cells.within(&self.selected()?)?)?.moved(by.map(floor))?),
        }
    }

    /// The pattern that is being pasted, with its top-left corner here.
    fn placed(&self, corner: [f64; 2]) -> Result<Pattern> {
        let pasting = self.pasting.as_ref().ok_or("there is nothing to paste")?;
        let live = pasting.bounds().ok_or("there is nothing to paste")?;
        let [x, y] = corner.map(floor);
        let placed = pasting.moved([x - live.x, y - live.y])?;
        let grid = self.primary().universe.grid().region();
        if grid.zip(placed.bounds()).is_some_and(|(grid, own)| !grid.contains(&own)) {
            return Err("the pattern would lie outside the grid".into());
        }
        Ok(placed)
    }

    fn soup(&self, region: &Region, density: f64) -> Result<Pattern> {
        let [width, height] = [&region.width, &region.height].map(|side| u64::try_from(side).unwrap_or(u64::MAX));
        if width.saturating_mul(height) > MAX_EDITED_CELLS {
            return Err(format!("a random fill has {} cells at most", with_commas(MAX_EDITED_CELLS)).into());
        }
        let soup = Soup::new(Some(Size::new(width, height)?), density);
        let grid = Grid::torus(Size::new(width.max(1024), height.max(1024))?);
        let settings = self.settings().with_seed((self.config.fresh_seed)());
        let cells = soup.pattern(self.primary().universe.rule().clone(), grid, &settings)?.on_plane();
        Ok(cells.moved([&region.x + BigInt::from(width / 2), &region.y + BigInt::from(height / 2)])?)
    }

    pub(super) fn start_paste(&mut self, spec: StartSpec, ignores_rule: bool) -> Result<Answer> {
        let pattern = self.resolver().paste(spec, ignores_rule)?;
        if !pattern.grid().is_flat() {
            return Err("only a flat pattern can be pasted, so open this one instead".into());
        }
        self.set_pasting(check_movable(pattern.without_trails_for(self.primary().universe.rule()).on_plane())?)
    }

    pub(super) fn turn_paste(&mut self, turn: &str) -> Result<Answer> {
        let pasting = self.pasting.as_ref().ok_or("nothing is being pasted")?;
        let live = pasting.bounds().ok_or("nothing is being pasted")?;
        self.set_pasting(turned(pasting, turn, &live)?)
    }

    fn set_pasting(&mut self, pattern: Pattern) -> Result<Answer> {
        let picture = Thumbnail::new(&pattern, PASTE_PREVIEW_SIDE);
        let (live, picture) = pattern.bounds().zip(picture).ok_or("the pattern has no live cell")?;
        let size = [to_float(&live.width), to_float(&live.height)];
        let preview = PastePreview { size, rule: pattern.rule().to_string(), picture };
        self.pasting = Some(pattern);
        Ok(Answer::Paste(preview))
    }
}

fn turned(cells: &Pattern, turn: &str, frame: &Region) -> Result<Pattern> {
    Ok(match cells.rule().tiling() {
        Tiling::Square => cells.turned(turn.parse()?, frame)?,
        _ => turn_polygons(cells, turn.parse()?)?,
    })
}

/// A built-in pattern's name and discoverer are right only for its exact cells. A user's own notes are theirs to keep.
fn is_built_in(name: &str) -> bool {
    library_entries().iter().any(|entry| entry.title == name)
}

fn check_movable(pattern: Pattern) -> Result<Pattern> {
    // An isolated cell takes whole words of memory.
    let max_cells = MAX_EDITED_CELLS / 16;
    if pattern.population() > max_cells.into() {
        return Err(format!("up to {} live cells can be moved or pasted", with_commas(max_cells)).into());
    }
    Ok(pattern)
}
