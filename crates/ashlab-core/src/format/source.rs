//! Where the cells of a start come from, before any options are applied.

use std::path::PathBuf;

use super::{ReadOptions, arrays, check_state};
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::pattern::Pattern;

/// Cells that can be read in any rule and on any grid.
///
/// ```
/// use ashlab_core::{ReadOptions, Source};
///
/// let blinker = Source::Array(vec![1, 3], vec![1, 1, 1]).read(&ReadOptions::default())?;
/// assert_eq!(blinker.population(), 3u8.into());
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// A file, a built-in pattern or an apgcode, as [`Pattern::load`] takes it.
    Named(PathBuf),
    /// The content of a file.
    Content(Vec<u8>),
    /// A [shape](Grid::shape), and a state for each cell in reading order.
    Array(Vec<usize>, Vec<u8>),
    /// The x and y of some cells of a flat grid, each with its state.
    Cells(Vec<([i64; 2], u8)>),
    /// A pattern, which keeps what the options do not replace.
    Pattern(Box<Pattern>),
}

impl Source {
    /// The pattern under these options.
    pub fn read(&self, options: &ReadOptions) -> Result<Pattern> {
        match self {
            Self::Named(path) => Pattern::load(path, options),
            Self::Content(bytes) => Pattern::read(&bytes[..], "the text", options),
            Self::Array(shape, states) => arrays::read(shape, states, options),
            Self::Cells(cells) => match options.blank()? {
                blank if blank.grid().is_flat() || cells.is_empty() => blank.with_cells(cells.iter().copied()),
                blank => Err(Error::unsupported(format!("x and y name no cell of {}", blank.grid()))),
            },
            Self::Pattern(pattern) => adapted(pattern, options),
        }
    }
}

fn adapted(pattern: &Pattern, options: &ReadOptions) -> Result<Pattern> {
    let rule = options.rule.as_ref().unwrap_or(pattern.rule());
    let pattern = &pattern.without_trails_for(rule);
    let highest = pattern.state_counts().iter().rposition(|count| count.bits() > 0);
    check_state(highest.map_or(0, |place| place + 1), rule)?;
    let own = options.own_grid(rule, None)?.filter(|_| options.rule.is_some() && *pattern.grid() == Grid::PLANE);
    let mut moved = match options.grid.clone().or(own).filter(|grid| grid != pattern.grid()) {
        Some(grid) if !pattern.grid().is_flat() => {
            return Err(Error::unsupported(format!("cells cannot be taken from {} to {grid}", pattern.grid())));
        }
        Some(grid) if options.center || !grid.is_flat() => options.moved_onto(grid, pattern.lifted())?,
        Some(grid) => pattern.on_grid(&grid)?,
        None if options.center => {
            let body = super::placement::place_fixed(pattern.body.clone(), &pattern.label, options)?;
            Pattern { body, label: pattern.label.clone() }
        }
        None => pattern.clone(),
    };
    moved.label.notes.warnings.clear();
    ReadOptions { grid: Some(moved.grid().clone()), ..options.clone() }.complete(moved.in_rule(rule)?)
}
