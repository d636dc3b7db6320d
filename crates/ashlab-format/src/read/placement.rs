//! Positioning a file's cells on their grid. They go where Golly puts them, except that no cell is ever dropped.

use ashlab_base::{Error, Result, ensure};
use ashlab_grid::{CellStates, Cells, CellsBuilder, Grid, Rect, Region, Size};
use num_bigint::{BigInt, BigUint};

use crate::{Pattern, ReadOptions};

#[derive(Clone, Default)]
pub(crate) struct DeclaredBounds {
    /// The position of the top-left corner.
    pub(crate) position: Option<[BigInt; 2]>,
    /// The width and height, which may be wrong.
    pub(crate) size: [i64; 2],
}

impl DeclaredBounds {
    pub(crate) fn sized(size: [i64; 2]) -> Self {
        Self { position: None, size }
    }
}

impl Pattern {
    /// This pattern with `cells`, which were read with their top-left corner at the origin.
    pub(crate) fn place(&self, cells: Cells, declared: DeclaredBounds, options: &ReadOptions) -> Result<Self> {
        let Some(live) = cells.bounds() else { return Ok(self.with_states(CellStates::Rows(cells))) };
        let grid = self.grid();
        check_size(&live.into(), grid)?;
        let fits = |[dx, dy]: [i64; 2]| grid.room().is_none_or(|area| area.contains(live.moved(dx, dy)));
        let (corner, is_centred) = match (grid.room(), declared.position) {
            (Some(area), None) => {
                let frame = Rect::centred(declared.size[0], declared.size[1]);
                let is_usable = !declared.size.contains(&0) && area.contains(frame);
                let Rect { left, top, .. } = if is_usable { frame } else { grid.spanning(Rect::centred(0, 0)) };
                // As in LifeViewer, the frame of a Margolus pattern starts with a whole block.
                let [left, top] = match (self.rule.has_blocks(), grid.parity([left, top])) {
                    (true, [is_x_odd, is_y_odd]) => [left - i64::from(is_x_odd), top - i64::from(is_y_odd)],
                    _ => [left, top],
                };
                ([left, top].map(BigInt::from), options.center || !fits([left, top]))
            }
            (_, position) => (position.unwrap_or_default(), options.center),
        };
        let centred = Rect::centred(live.width(), live.height());
        let [x, y] = [centred.left - live.left, centred.top - live.top];
        let offset = if !is_centred {
            corner
        } else {
            // An odd move would turn every triangle over, or change the blocks of a Margolus rule.
            let parity = [(&corner[0] - x).bit(0), (&corner[1] - y).bit(0)];
            let near = || self.rule.corrections(parity).map(|[dx, dy]| [x + dx, y + dy]);
            near().find(|&offset| fits(offset)).or(near().next()).unwrap_or([x, y]).map(BigInt::from)
        };
        check_position(&Region { x: &offset[0] + live.left, y: &offset[1] + live.top, ..live.into() }, grid)?;
        Ok(self.with_states(CellStates::moved(cells, self.rule.planes(), offset, options.budget())?))
    }

    /// This pattern with a rectangle of states in reading order, which may be smaller than the grid.
    pub(crate) fn place_array(&self, states: &[u8], size: Size, options: &ReadOptions) -> Result<Self> {
        let mut cells = CellsBuilder::new(self.rule.planes());
        for (y, row) in (0..).zip(states.chunks(size.width() as usize)) {
            cells.put_bytes(0, y, row);
            options.budget().check_pattern(cells.bytes())?;
        }
        self.place(cells.finish(), DeclaredBounds::sized([size.width() as i64, size.height() as i64]), options)
    }

    /// This pattern with cells that already have absolute positions.
    pub(crate) fn place_fixed(&self, states: CellStates, options: &ReadOptions) -> Result<Self> {
        let needs_bounds = options.center || *self.grid() != Grid::PLANE;
        if let Some(live) = needs_bounds.then(|| states.bounds()).flatten() {
            check_size(&live, self.grid())?;
            if options.center {
                let add_hint = |error: Error| error.help("centring has to expand the pattern").suggest_unset("center");
                let cells = states.shape(options.budget()).map_err(add_hint)?;
                let position = cells.bounds().map(|shape| [&live.x - shape.left, &live.y - shape.top]);
                return self.place(cells.into_owned(), DeclaredBounds { position, size: [0; 2] }, options);
            }
            check_position(&live, self.grid())?;
        }
        Ok(self.with_states(states))
    }
}

fn check_size(Region { width, height, .. }: &Region, grid: &Grid) -> Result<()> {
    let fits = |(length, side): (&BigUint, Option<u64>)| side.is_none_or(|side| *length <= side.into());
    let mut axes = [width, height].into_iter().zip(grid.sides);
    ensure!(axes.all(fits), "the {width} by {height} pattern does not fit its grid, {grid}");
    Ok(())
}

fn check_position(live: &Region, grid: &Grid) -> Result<()> {
    let Some(area) = grid.room().filter(|&area| !Region::from(area).contains(live)) else { return Ok(()) };
    let span = format!("({}, {}) to ({}, {})", area.left, area.top, area.right - 1, area.bottom - 1);
    let Region { x, y, .. } = live;
    let cause = format!("at its position ({x}, {y}) the pattern does not fit its grid, {grid}, which spans {span}");
    Err(Error::input(cause).suggest("center", "puts it in the middle"))
}
