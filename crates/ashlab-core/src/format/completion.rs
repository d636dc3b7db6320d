//! What is settled once a file is read: the rule's options, a model's own grid, and its fields.

use super::placement::{self, Stated};
use super::{ReadOptions, map};
use crate::error::{Error, Result};
use crate::grid::{Body, CellsBuilder, Grid, Size};
use crate::pattern::{Label, Pattern};
use crate::rule::{Rule, UpdateOrder};

impl ReadOptions {
    /// The start of the model that is set as the rule. It is drawn when a [`Universe`](crate::Universe) is made of it.
    ///
    /// ```
    /// use ashlab_core::{ReadOptions, Settings, Universe};
    ///
    /// let mut options = ReadOptions::default();
    /// options.set_rule("resources")?;
    /// assert!(Universe::new(options.own_start()?, &Settings::default())?.population() > 0u8.into());
    /// # Ok::<(), ashlab_core::Error>(())
    /// ```
    pub fn own_start(&self) -> Result<Pattern> {
        let pattern = self.without_cells(true)?;
        if !pattern.rule().has_own_start() {
            return Err(Error::input(format!("{} has no start of its own", pattern.rule()))
                .help("name a pattern, or give --soup"));
        }
        Ok(pattern)
    }

    /// A pattern with no live cell, and all that these options say.
    pub fn blank(&self) -> Result<Pattern> {
        self.without_cells(false)
    }

    fn without_cells(&self, needs_start: bool) -> Result<Pattern> {
        let rule = self.rule.clone().unwrap_or_default();
        let body = Body::Rows(CellsBuilder::new(rule.planes()).finish());
        self.complete(Pattern {
            body,
            label: Label { rule, grid: self.flat_grid().unwrap_or_default(), needs_start, ..Label::default() },
        })
    }

    /// The grid that is asked for, if a file of two dimensions can be read straight onto it.
    pub(super) fn flat_grid(&self) -> Option<Grid> {
        self.grid.clone().filter(Grid::is_flat)
    }

    /// The grid of a model that is given no other. If it is flat, it takes the size of any map.
    pub(super) fn own_grid(&self, rule: &Rule, map: Option<Size>) -> Result<Option<Grid>> {
        let Some(model) = rule.model().filter(|_| self.grid.is_none()) else { return Ok(None) };
        let grid = self.find_grid(&model.grid)?;
        Ok(Some(match self.maps.first().map(|(_, map)| map.size()).or(map).filter(|_| grid.is_flat()) {
            Some(size) if grid.surface == Default::default() => Grid::boxed(size),
            Some(size) => Grid::torus(size),
            None => grid,
        }))
    }

    /// Gives a model the size of the image or the grid of numbers that it starts from.
    pub(super) fn frame(&self, label: &mut Label, [width, height]: [i64; 2]) -> Result<()> {
        let own = self.own_grid(&label.rule, Size::new(width as u64, height as u64).ok())?;
        own.filter(Grid::is_flat).into_iter().for_each(|grid| label.grid = grid);
        Ok(())
    }

    /// `rule` with the parameters, inputs, outputs and order of these options.
    #[instability::unstable]
    pub fn tuned(&self, rule: Rule) -> Result<Rule> {
        let rule = self.parameters.iter().try_fold(rule, |rule, setting| rule.with_setting(setting))?;
        let rule = self.inputs.iter().try_fold(rule, |rule, (name, values)| rule.with_shared_input(name, values))?;
        let rule = self.outputs.iter().try_fold(rule, |rule, spelling| rule.with_output(spelling))?;
        self.update.into_iter().try_fold(rule, Rule::with_order)
    }

    pub(super) fn complete(&self, mut pattern: Pattern) -> Result<Pattern> {
        if let Some(rule) = self.rule.as_ref().filter(|rule| pattern.rule().loses_trails_in(rule)) {
            let order = Some(pattern.rule().order()).filter(|&order| order != UpdateOrder::Sync);
            pattern.body = pattern.body_for(rule);
            pattern.label.rule = order.into_iter().try_fold(rule.clone(), Rule::with_order)?;
        }
        if *pattern.grid() == Grid::PLANE
            && let Some(grid) =
                self.own_grid(pattern.rule(), None)?.or(self.grid.clone()).filter(|grid| *grid != Grid::PLANE)
        {
            pattern = self.moved_onto(grid, pattern)?;
        }
        let (untuned, label) = (pattern.rule().clone(), &mut pattern.label);
        label.rule = self.tuned(label.rule.clone())?.fitted_to(&label.grid)?;
        label.notes.readings.retain(|older| self.readings.iter().all(|own| own.role != older.role));
        label.notes.readings.extend(self.readings.iter().cloned());
        map::lay_fields(self, label)?;
        label.rule.check_grid(&label.grid)?;
        pattern.check_parameters(&untuned).map(|()| pattern)
    }

    /// Centres a pattern of the plane on a grid, or on its middle slice.
    pub(super) fn moved_onto(&self, grid: Grid, Pattern { body, label }: Pattern) -> Result<Pattern> {
        let cells = body.shape(self.budget())?.into_owned();
        let Some(live) = cells.bounds() else { return Ok(Pattern { body, label: Label { grid, ..label } }) };
        if grid.is_graph() {
            return Err(Error::input("a pattern of cells cannot lie on a graph")
                .help("start from --soup, or from a list of live nodes"));
        }
        let slice = if grid.is_flat() {
            grid.clone()
        } else {
            Grid::boxed(Size::new(grid.lengths()[0] as u64, grid.lengths()[1] as u64)?)
        };
        // Centring keeps each triangle the way up that it would be at this position.
        let position = self.center.then(|| [u8::from(slice.is_odd([0, 0])).into(), 0.into()]);
        let (stated, label) = (Stated { position, size: [live.right, live.bottom] }, Label { grid: slice, ..label });
        let placed =
            placement::place(cells, stated, &label, self).map_err(|error| error.help("--grid gives a larger one"))?;
        let mut cells = placed.rows(self.budget())?.into_owned();
        cells.translate(0, grid.row_at(&vec![0; grid.depths.len() + 1]).unwrap_or(0));
        Ok(Pattern { body: Body::Rows(cells), label: Label { grid, ..label } })
    }
}
