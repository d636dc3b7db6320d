//! Random starts.

use ashlab_base::{BLOCK_CELLS, Draws, Error, Purpose, Result};
use ashlab_format::{Notes, Pattern};
use ashlab_grid::{CellStates, Cells, CellsBuilder, Grid, MAX_PLANES, Size};
use ashlab_rule::Rule;
use serde::{Deserialize, Serialize};
use serde_with::{DisplayFromStr, serde_as};

use crate::Settings;

/// The binary digits of a draw that pick a species.
const SPECIES_DIGITS: u64 = 24;

/// A rectangle of random cells, centred on the origin. Its cells depend on its size, density and seed alone.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_rule::*, ashlab_run::*}; }
/// use ashlab_core::{Rule, Settings, Soup};
///
/// let mut soup = Soup::default();
/// soup.density = 1.0;
/// let full = soup.pattern(Rule::default(), "torus:10x10".parse()?, &Settings::default())?;
/// assert_eq!(full.population(), 100u8.into());
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[serde_as]
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(default)]
#[non_exhaustive]
pub struct Soup {
    /// Without a size, the soup fills a bounded grid.
    #[serde_as(as = "Option<DisplayFromStr>")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<String>"))]
    pub size: Option<Size>,
    /// Its side along each further axis, if it has a size and the grid has more than two dimensions.
    pub depth: Option<u64>,
    /// The chance that a cell is alive; 0.5 by default. Species share it equally.
    pub density: f64,
}

impl Default for Soup {
    fn default() -> Self {
        Self { size: None, depth: None, density: 0.5 }
    }
}

impl Soup {
    #[doc(hidden)]
    pub fn new(size: Option<Size>, density: f64) -> Self {
        Self { size, depth: None, density }
    }

    /// Draws the soup from the seed in `settings`. It fails if the soup exceeds their memory limit.
    pub fn pattern(&self, rule: Rule, grid: Grid, settings: &Settings) -> Result<Pattern> {
        self.fill(Pattern::empty(rule, grid), settings)
    }

    /// Like [`pattern`](Self::pattern), with the rule, grid and fields of a
    /// [`blank`](ashlab_format::ReadOptions::blank) pattern.
    pub fn fill(&self, pattern: Pattern, settings: &Settings) -> Result<Pattern> {
        let (rule, grid) = (pattern.rule.fitted_to(&pattern.world.grid)?, &pattern.world.grid);
        let (size, part) = self.checked_size(grid)?;
        rule.check_grid(grid)?;
        ashlab_engine::check_room(settings.budget(), &rule, grid, size)?;
        let (seed, cells) = (settings.seed, self.cells(&rule, grid, size, part.as_ref(), settings.seed));
        let size = part.as_ref().or(self.size.is_none().then_some(grid)).map_or(size.to_string(), Grid::lengths_text);
        let comment = format!("From a soup of {size} cells at density {}, with seed {seed}.", self.density);
        let notes = Notes { comments: vec![comment], readings: pattern.notes.readings.clone(), ..Notes::default() };
        let mut soup = pattern.with_states(CellStates::Rows(cells));
        (soup.rule, soup.notes) = (rule, notes);
        Ok(soup)
    }

    /// `part` is the soup's own shape, if it is part of a grid of more dimensions.
    #[doc(hidden)]
    pub fn cells(&self, rule: &Rule, grid: &Grid, size: Size, part: Option<&Grid>, seed: u64) -> Cells {
        let rect = size.centred();
        let [life, species] =
            [Purpose::SOUP_LIFE, Purpose::SOUP_SPECIES].map(|purpose| Draws { seed, purpose, generation: 0 });
        let mut cells = CellsBuilder::new(rule.planes());
        for row in 0..rect.height() {
            let y =
                part.and_then(|part| grid.row_at(&part.coordinates(0, rect.top + row)[1..])).unwrap_or(rect.top + row);
            for block in 0..size.width().div_ceil(BLOCK_CELLS) as i64 {
                let alive = life.below(block, row, self.density);
                let states = states_in_block(species, block, row, rule.species());
                for (index, column) in (block * BLOCK_CELLS as i64..rect.width()).step_by(64).take(4).enumerate() {
                    let alive = alive[index] & !0 >> (64 - (rect.width() - column).min(64));
                    cells.put(rect.left + column, y, &states[index].map(|bits| bits & alive)[..rule.planes()]);
                }
            }
        }
        cells.finish()
    }

    /// Also returns the soup's own shape, if it is part of a grid of more than two dimensions.
    fn checked_size(&self, grid: &Grid) -> Result<(Size, Option<Grid>)> {
        if !(0.0..=1.0).contains(&self.density) {
            return Err(Error::input(format!("the density {} is not between 0 and 1", self.density)));
        }
        let size = self.size.or(grid.size()).ok_or_else(|| {
            Error::input("a soup on an unbounded grid needs a size")
                .suggest_value("soup", "256x256", "gives it one")
                .suggest_value("grid", "torus:256x256", "gives it a grid to fill")
        })?;
        if self.size.is_some() && (grid.is_graph() || self.depth.is_some() == grid.is_flat()) {
            return Err(Error::input(format!("the soup has another number of dimensions than its grid, {grid}"))
                .help("without a size, it fills the grid"));
        } else if let Some(depth) = self.depth.filter(|_| self.size.is_some()) {
            let sides = [vec![size.width(), size.height()], vec![depth; grid.depths.len()]].concat();
            let part = Grid::solid(grid.surface, &sides)?;
            if part.lengths().iter().zip(grid.lengths()).any(|(own, room)| *own > room) {
                return Err(Error::input(format!("the {} soup does not fit its grid, {grid}", part.lengths_text())));
            }
            return Ok((part.size().unwrap_or(size), Some(part)));
        } else if grid.room().is_some_and(|rect| !rect.contains(size.centred())) {
            return Err(Error::input(format!("the {size} soup does not fit its grid, {grid}")));
        }
        Ok((size, None))
    }
}

/// The planes of each word of a block, whose cells are in state 1 + ⌊draw × species⌋.
fn states_in_block(draws: Draws, block: i64, row: i64, species: usize) -> [[u64; MAX_PLANES]; 4] {
    /// Adds `number` to the cells of `mask`, and returns what is carried out of the top plane.
    fn add(planes: &mut [u64; MAX_PLANES], number: usize, mask: u64) -> u64 {
        planes.iter_mut().enumerate().fold(0, |carry, (plane, bits)| {
            let (old, added) = (*bits, mask * (number >> plane & 1) as u64);
            *bits ^= added ^ carry;
            (old & added) | (carry & (old ^ added))
        })
    }
    let mut words = [[0; MAX_PLANES]; 4];
    // Long multiplication, from the draw's last digit. A power of two needs only the first few.
    for digit in (0..if species.is_power_of_two() { species.ilog2().into() } else { SPECIES_DIGITS }).rev() {
        for (planes, drawn) in words.iter_mut().zip(draws.digit(block, row, digit)) {
            planes[0] = add(planes, species, drawn);
            planes.rotate_left(1);
        }
    }
    words.iter_mut().for_each(|planes| _ = add(planes, 1, !0));
    words
}
