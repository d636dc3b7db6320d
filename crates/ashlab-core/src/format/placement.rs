//! Where a file's cells go on their grid: where Golly puts them, except that none is ever dropped.

use super::ReadOptions;
use crate::error::{Error, Result};
use crate::grid::{Cells, Grid, Rect};

/// What a file says about where it lies.
#[derive(Clone, Copy, Default)]
pub(super) struct Stated {
    /// Where its top-left corner is.
    pub(super) position: Option<[i64; 2]>,
    /// Its width and height, which may be wrong.
    pub(super) size: [i64; 2],
}

/// Moves `cells`, which were read with their top-left corner at the origin, to their place.
pub(super) fn place(cells: &mut Cells, stated: Stated, grid: Grid, options: &ReadOptions) -> Result<()> {
    let Some(live) = cells.bounds() else { return Ok(()) };
    let centred = Rect::centred(live.width(), live.height());
    let to_centre = [centred.left - live.left, centred.top - live.top];
    let [dx, dy] = match (grid.rect(), stated.position) {
        (Some(room), _) if !room.contains(centred) => {
            let size = format!("{} by {}", live.width(), live.height());
            return Err(Error::input(format!("the {size} pattern does not fit its grid, {grid}")));
        }
        _ if options.center => to_centre,
        (None, position) => position.unwrap_or_default(),
        (Some(room), Some([x, y])) if !room.contains(live.moved(x, y)) => {
            let span = format!("({}, {}) to ({}, {})", room.left, room.top, room.right - 1, room.bottom - 1);
            let cause =
                format!("at its position ({x}, {y}) the pattern does not fit its grid, {grid}, which spans {span}");
            return Err(Error::input(cause).help("--center puts it in the middle"));
        }
        (Some(_), Some(position)) => position,
        (Some(room), None) => {
            let frame = Rect::centred(stated.size[0], stated.size[1]);
            let corner = if !stated.size.contains(&0) && room.contains(frame) { frame } else { room };
            if room.contains(live.moved(corner.left, corner.top)) { [corner.left, corner.top] } else { to_centre }
        }
    };
    cells.translate(dx, dy);
    Ok(())
}
