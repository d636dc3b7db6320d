//! The run that a rule's sheet shows, and single cells from it that change in different ways.

use std::collections::BTreeMap;

use ashlab_core::{Grid, Pattern, ReadOptions, Size, Soup};
use ashlab_lab::Result;
use ashlab_lab::lessons::board::{View, after, frames, settings, view_of};

use super::cell_drawing::cells_in;
use super::diagram::reach;

/// Cells times generations, so that a sheet on a huge model is quick too.
const MAX_CELL_UPDATES: u64 = 200_000_000;
const MAX_GENERATIONS: u64 = 3000;
const DEFAULT_GENERATIONS: u64 = 256;
const MAX_SIDE_SHOWN: i64 = 400;
/// A wider neighbourhood is too fine to read in a small picture.
const MAX_REACH_EXPLAINED: i64 = 10;

pub(super) struct ExampleRun {
    /// Six generations, or fewer of a short run.
    pub(super) frames: Vec<Pattern>,
    pub(super) view: View,
    /// What the run is, in a sentence or two.
    pub(super) about: String,
}

impl ExampleRun {
    pub(super) fn of(options: &ReadOptions) -> Result<Self> {
        let (mut options, rule) = (options.clone(), options.rule.clone().unwrap_or_default());
        if options.blank()?.grid().size().is_none() {
            let reach = reach(&rule).unsigned_abs();
            let side =
                if rule.state_names() == ["white", "black"] { 36 } else { (24 * reach).clamp(64, 200).max(4 * reach) };
            options.grid = Some(Grid::torus(Size::new(side, side)?));
        }
        let mut is_elementary = false;
        let (start, source) = if rule.has_own_start() {
            (options.own_start()?, "The model's own start")
        } else if rule.to_string().strip_prefix('W').is_some_and(|number| number.parse::<u8>().is_ok()) {
            (options.grid, is_elementary) = (Some(Grid::boxed(Size::new(63, 32)?)), true);
            (options.blank()?.with_cells([([0, -16], 1)])?, "One cell")
        } else {
            (Soup::default().fill(options.blank()?, &settings())?, "A random start, half full,")
        };
        let whole = start.grid().region().as_ref().and_then(view_of).ok_or("the grid has no edges")?;
        let cells = whole[2].unsigned_abs().saturating_mul(whole[3].unsigned_abs());
        let work = cells.saturating_mul(reach(&rule).unsigned_abs().div_ceil(4).max(1));
        let max_generations = (MAX_CELL_UPDATES / work).clamp(1, MAX_GENERATIONS);
        let mut generations = match rule.default_generations().or(is_elementary.then_some(31)) {
            Some(default) => [0, 1, 2, 4, 7, 12].map(|part| default.min(max_generations) * part / 12).to_vec(),
            None => [0, 1, 4, 16, 64, 256].map(|part| DEFAULT_GENERATIONS.min(max_generations) * part / 256).to_vec(),
        };
        generations.dedup();

        let (mut view, mut about) = (whole, format!("{source} on the grid {}.", start.grid()));
        if start.grid().is_flat() && whole[2].max(whole[3]) > MAX_SIDE_SHOWN {
            let side = whole[2].min(whole[3]).min(MAX_SIDE_SHOWN);
            (view, about) = ([-side / 2, -side / 2, side, side], about + " Only its middle is shown.");
        } else if start.grid().is_flat() && whole[3] > whole[2] {
            (view, about) = ([whole[0], -whole[2] / 2, whole[2], whole[2]], about + " Only its middle is shown.");
        }
        Ok(Self { frames: frames(&start, &generations)?, view, about })
    }

    /// At most `count` cells, each with the frame that it is in. No two go from and to the same states.
    pub(super) fn cases(&self, count: usize) -> Result<Vec<(&Pattern, [i64; 2])>> {
        let mut found = BTreeMap::new();
        for frame in &self.frames {
            let (reach, [left, top, width, height]) = (reach(frame.rule()), self.view);
            if !frame.grid().is_flat() || reach > MAX_REACH_EXPLAINED {
                break;
            }
            let (now, next) = (cells_in(frame, self.view)?, cells_in(&after(frame, 1)?, self.view)?);
            for (&([x, y], from), &(_, to)) in now.iter().zip(&next) {
                let is_inside = (reach..width - reach).contains(&x) && (reach..height - reach).contains(&y);
                if is_inside {
                    // Births, deaths and survival come before other cells that stay the same.
                    let is_unchanged = from == to && from != 1;
                    found.entry((is_unchanged, from, to)).or_insert((frame, [left + x, top + y]));
                }
            }
        }
        Ok(found.into_values().take(count).collect())
    }
}
