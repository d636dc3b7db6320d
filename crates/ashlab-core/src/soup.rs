//! Random starts.

use crate::engine;
use crate::error::{Error, Result};
use crate::grid::{Body, CellsBuilder, Grid, Size};
use crate::pattern::{Label, Notes, Pattern};
use crate::random::{BLOCK_CELLS, Draws, Purpose};
use crate::rule::Rule;
use crate::universe::Settings;

/// A rectangle of random cells, centred on the origin. Its cells depend on its size, density and seed alone.
///
/// ```
/// use ashlab_core::{Rule, Settings, Soup};
///
/// let mut soup = Soup::default();
/// soup.density = 1.0;
/// let full = soup.pattern(Rule::default(), "torus:10x10".parse()?, &Settings::default())?;
/// assert_eq!(full.population(), 100u8.into());
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Soup {
    /// Without a size, the soup fills a bounded grid.
    pub size: Option<Size>,
    /// The chance that a cell is alive; 0.5 by default. Species share it equally.
    pub density: f64,
}

impl Default for Soup {
    fn default() -> Self {
        Self { size: None, density: 0.5 }
    }
}

impl Soup {
    /// Draws the soup from the seed in `settings`, unless it is too large to run with them.
    pub fn pattern(&self, rule: Rule, grid: Grid, settings: &Settings) -> Result<Pattern> {
        let size = self.checked_size(grid)?;
        engine::check_room(settings.budget(), grid, size, rule.planes())?;
        let (rect, seed) = (size.centred(), settings.seed);
        let [life, species] =
            [Purpose::SoupLife, Purpose::SoupSpecies].map(|purpose| Draws { seed, purpose, generation: 0 });
        let mut cells = CellsBuilder::new(rule.planes());
        for row in 0..rect.height() {
            for block in 0..size.width().div_ceil(BLOCK_CELLS) as i64 {
                let alive = life.below(block, row, self.density);
                let second = if rule.states() > 2 { species.digit(block, row, 0) } else { [0; 4] };
                let columns = (block * BLOCK_CELLS as i64..rect.width()).step_by(64);
                for (column, (alive, second)) in columns.zip(alive.into_iter().zip(second)) {
                    let alive = alive & !0 >> (64 - (rect.width() - column).min(64));
                    cells.put(rect.left + column, rect.top + row, &[alive & !second, alive & second]);
                }
            }
        }
        let comment = format!("From a soup of {size} cells at density {}, with seed {seed}.", self.density);
        let notes = Notes { comments: vec![comment], ..Notes::default() };
        Ok(Pattern { body: Body::Rows(cells.finish()), label: Label { rule, grid, notes, ..Label::default() } })
    }

    fn checked_size(&self, grid: Grid) -> Result<Size> {
        if !(0.0..=1.0).contains(&self.density) {
            return Err(Error::input(format!("the density {} is not between 0 and 1", self.density)));
        }
        let size = self.size.or(grid.size()).ok_or_else(|| {
            Error::input("a soup on the unbounded plane needs a size")
                .help("give one, as in --soup 256x256, or fill a grid, as in --soup --grid torus:256x256")
        })?;
        if grid.rect().is_some_and(|rect| !rect.contains(size.centred())) {
            return Err(Error::input(format!("the {size} soup does not fit its grid, {grid}")));
        }
        Ok(size)
    }
}
