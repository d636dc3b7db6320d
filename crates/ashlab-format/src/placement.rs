//! Where a file's cells go on their grid: where Golly puts them, except that none is ever dropped.

use ashlab_base::{Error, Result};
use ashlab_grid::{CellStates, Cells, Grid, Rect, Region};
use num_bigint::BigInt;

use crate::{Pattern, ReadOptions};

/// What a file says about where it lies.
#[derive(Clone, Default)]
pub(crate) struct Stated {
    /// Where its top-left corner is.
    pub position: Option<[BigInt; 2]>,
    /// Its width and height, which may be wrong.
    pub size: [i64; 2],
}

/// Places `cells`, which were read with their top-left corner at the origin.
pub(crate) fn place(cells: Cells, stated: Stated, pattern: &Pattern, options: &ReadOptions) -> Result<CellStates> {
    let Some(live) = cells.bounds() else { return Ok(CellStates::Rows(cells)) };
    check_size(&live.into(), &pattern.world.grid)?;
    let centred = Rect::centred(live.width(), live.height());
    let to_centre = [centred.left - live.left, centred.top - live.top];
    let fits = |[dx, dy]: [i64; 2]| pattern.world.grid.room().is_none_or(|room| room.contains(live.moved(dx, dy)));
    let (own, is_centred) = match (pattern.world.grid.room(), stated.position) {
        (Some(room), None) => {
            let frame = Rect::centred(stated.size[0], stated.size[1]);
            let corner = if !stated.size.contains(&0) && room.contains(frame) {
                frame
            } else {
                pattern.world.grid.spanning(Rect::centred(0, 0))
            };
            ([corner.left, corner.top].map(BigInt::from), options.center || !fits([corner.left, corner.top]))
        }
        (_, position) => (position.unwrap_or_default(), options.center),
    };
    let [x, y] = to_centre;
    let offset = if !is_centred {
        own
    } else if pattern.rule.is_triangular() && (&own[0] + &own[1] - x - y).bit(0) {
        // An odd move would turn every triangle over.
        let beside = [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]];
        beside.into_iter().find(|&offset| fits(offset)).unwrap_or(beside[0]).map(BigInt::from)
    } else {
        to_centre.map(BigInt::from)
    };
    check_position(
        &Region { x: &offset[0] + live.left, y: &offset[1] + live.top, ..live.into() },
        &pattern.world.grid,
    )?;
    CellStates::moved(cells, pattern.rule.planes(), offset, options.budget())
}

/// Places cells that came with their own position.
pub(crate) fn place_fixed(body: CellStates, pattern: &Pattern, options: &ReadOptions) -> Result<CellStates> {
    let Some(live) = (options.center || pattern.world.grid != Grid::PLANE).then(|| body.bounds()).flatten() else {
        return Ok(body);
    };
    check_size(&live, &pattern.world.grid)?;
    if options.center {
        let cells = body
            .shape(options.budget())
            .map_err(|error| error.help("centring has to expand the pattern").suggest_unset("center"))?;
        let shift = cells.bounds().map(|shape| [&live.x - shape.left, &live.y - shape.top]);
        return place(cells.into_owned(), Stated { position: shift, size: [0; 2] }, pattern, options);
    }
    check_position(&live, &pattern.world.grid).map(|()| body)
}

fn check_size(live: &Region, grid: &Grid) -> Result<()> {
    if [&live.width, &live.height]
        .into_iter()
        .zip(grid.sides)
        .any(|(length, side)| side.is_some_and(|side| *length > side.into()))
    {
        return Err(Error::input(format!(
            "the {} by {} pattern does not fit its grid, {grid}",
            live.width, live.height
        )));
    }
    Ok(())
}

fn check_position(live: &Region, grid: &Grid) -> Result<()> {
    let Some(room) = grid.room().filter(|&room| !Region::from(room).contains(live)) else { return Ok(()) };
    let span = format!("({}, {}) to ({}, {})", room.left, room.top, room.right - 1, room.bottom - 1);
    let cause = format!(
        "at its position ({}, {}) the pattern does not fit its grid, {grid}, which spans {span}",
        live.x, live.y
    );
    Err(Error::input(cause).suggest("center", "puts it in the middle"))
}
