//! New patterns from old: parts, moves, turns, blends, and the same cells in another rule or grid.

use std::str::FromStr;

use ashlab_base::{Budget, Error, Result, printable, quoted, with_commas};
use ashlab_grid::{Blend, CellStates, Cells, CellsBuilder, Grid, MAX_COORDINATE, Rect, Region, World};
use ashlab_rule::Rule;
use num_bigint::{BigInt, BigUint};

use crate::Pattern;

/// The most cells that are taken one by one, as a turn takes them.
const MAX_LISTED: u64 = 1 << 25;

/// A way to turn or flip a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Turn {
    /// A quarter turn to the right.
    Clockwise,
    /// A quarter turn to the left.
    Anticlockwise,
    /// A half turn.
    Half,
    /// Left and right trade places.
    FlipX,
    /// Top and bottom trade places.
    FlipY,
}

impl FromStr for Turn {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text {
            "clockwise" => Self::Clockwise,
            "anticlockwise" => Self::Anticlockwise,
            "half" => Self::Half,
            "flip-x" => Self::FlipX,
            "flip-y" => Self::FlipY,
            _ => {
                return Err(Error::input(format!("{} is not a turn", quoted(text)))
                    .help("they are clockwise, anticlockwise, half, flip-x and flip-y"));
            }
        })
    }
}

impl Turn {
    /// Where `frame` goes when it is turned about its middle. Four quarter turns bring it back.
    pub fn of(self, frame: &Region) -> Region {
        if !matches!(self, Self::Clockwise | Self::Anticlockwise) {
            return frame.clone();
        }
        let shift = BigInt::from(&frame.width >> 1u8) - BigInt::from(&frame.height >> 1u8);
        Region { x: &frame.x + &shift, y: &frame.y - shift, width: frame.height.clone(), height: frame.width.clone() }
    }

    /// Where a place goes when the plane is turned about the origin.
    fn apply<T: std::ops::Neg<Output = T>>(self, [x, y]: [T; 2]) -> [T; 2] {
        match self {
            Self::Clockwise => [-y, x],
            Self::Anticlockwise => [y, -x],
            Self::Half => [-x, -y],
            Self::FlipX => [-x, y],
            Self::FlipY => [x, -y],
        }
    }
}

/// Of several cells in one place, the last holds.
fn gathered(mut cells: Vec<([i64; 2], u8)>, planes: usize) -> Cells {
    cells.sort_by_key(|&([x, y], _)| (y, x));
    let mut builder = CellsBuilder::new(planes);
    for &([x, y], state) in cells.chunk_by(|a, b| a.0 == b.0).filter_map(<[_]>::last) {
        builder.put_run(x, y, 1, state);
    }
    builder.finish()
}

impl Pattern {
    fn fitting(self) -> Result<Self> {
        match self.grid().room().zip(self.bounds()) {
            Some((room, live)) if !Region::from(room).contains(&live) => {
                Err(Error::input(format!("the cells would lie outside the grid, {}", self.grid())))
            }
            _ => Ok(self),
        }
    }

    fn check_listable(&self) -> Result<()> {
        if self.population() > MAX_LISTED.into() {
            return Err(Error::limit(format!(
                "only up to {} live cells can be turned or listed",
                with_commas(MAX_LISTED)
            )));
        }
        Ok(())
    }

    /// The state of a cell.
    pub fn state_at(&self, cell: [i64; 2]) -> Result<u8> {
        let [left, top] = cell.map(|along| along.min(i64::MAX - 1));
        let alone = self.within(&Rect { left, top, right: left + 1, bottom: top + 1 }.into())?;
        Ok(alone.cells()?.first().map_or(0, |&(_, state)| state))
    }

    /// The place and the state of each live cell, in reading order.
    pub fn cells(&self) -> Result<Vec<([i64; 2], u8)>> {
        self.check_listable()?;
        let mut cells = Vec::new();
        self.world.states.rows(Budget::default())?.for_each_run(|left, y, length, state| {
            cells.extend((left..).take(length as usize).map(|x| ([x, y], state)));
        });
        Ok(cells)
    }

    /// The same pattern with these cells set. State 0 empties one.
    ///
    /// ```
    /// # mod ashlab_core { pub use {ashlab_base::*, ashlab_format::*}; }
    /// let blinker = ashlab_core::ReadOptions::default().blank()?.with_cells([0, 1, 2].map(|x| ([x, 0], 1)))?;
    /// assert_eq!(blinker.to_rle()?.lines().last(), Some("3o!"));
    /// # Ok::<(), ashlab_core::Error>(())
    /// ```
    pub fn with_cells(&self, cells: impl IntoIterator<Item = ([i64; 2], u8)>) -> Result<Self> {
        let (cells, rule): (Vec<_>, _) = (cells.into_iter().collect(), self.rule());
        for &(place, state) in &cells {
            if usize::from(state) >= rule.states() {
                return Err(Error::input(format!("the rule {rule} has no state {state}")));
            } else if place.iter().any(|along| along.unsigned_abs() > MAX_COORDINATE as u64) {
                return Err(Error::limit("a cell may be set up to 2^60 from the origin"));
            }
        }
        let blend = |body: &CellStates, cells, blend| {
            body.blended(&CellStates::Rows(gathered(cells, rule.planes())), blend, rule.planes(), Budget::default())
        };
        let emptied: Vec<_> = cells.iter().filter(|(_, state)| *state == 0).map(|&(place, _)| (place, 1)).collect();
        let cleared = (!emptied.is_empty()).then(|| blend(&self.world.states, emptied, Blend::Without)).transpose()?;
        self.with_states(blend(cleared.as_ref().unwrap_or(&self.world.states), cells, Blend::Over)?).fitting()
    }

    /// Only the cells inside `region`.
    pub fn within(&self, region: &Region) -> Result<Self> {
        Ok(self.with_states(self.world.states.cut(region, true, self.rule().planes(), Budget::default())?))
    }

    /// Only the cells outside `region`.
    pub fn without(&self, region: &Region) -> Result<Self> {
        Ok(self.with_states(self.world.states.cut(region, false, self.rule().planes(), Budget::default())?))
    }

    /// The cells alone, in the same rule and at the same generation, on the plane. There they can be moved anywhere.
    pub fn lifted(&self) -> Self {
        let (states, generation) = (self.world.states.clone(), self.generation().clone());
        let world = World { states, generation, ..World::empty(Grid::PLANE, 1) };
        Self { georeference: None, ..self.with_world(world) }
    }

    /// The same cells, further right and down.
    pub fn moved(&self, [dx, dy]: [BigInt; 2]) -> Result<Self> {
        let Some(live) = self.bounds().filter(|_| dx.bits() + dy.bits() > 0) else { return Ok(self.clone()) };
        let mut cells = self.world.states.shape(Budget::default())?.into_owned();
        cells.bounds().into_iter().for_each(|shape| cells.translate(-shape.left, -shape.top));
        let body = CellStates::moved(cells, self.rule().planes(), [live.x + dx, live.y + dy], Budget::default())?;
        self.with_states(body).fitting()
    }

    /// The same cells, turned about the middle of `frame`.
    pub fn turned(&self, turn: Turn, frame: &Region) -> Result<Self> {
        let Some(live) = self.bounds() else { return Ok(self.clone()) };
        self.check_listable()?;
        let (shape, mut cells) = (self.world.states.shape(Budget::default())?, Vec::new());
        let corner = shape.bounds().unwrap_or(Rect::centred(0, 0));
        shape.for_each_byte(|x, y, state| cells.push((turn.apply([x - corner.left, y - corner.top]), state)));
        let first = turn.apply([live.x - &frame.x, live.y - &frame.y]);
        let last: [BigInt; 2] = turn.apply([&frame.width, &frame.height].map(|side| BigInt::from(side.clone()) - 1));
        let Region { x, y, .. } = turn.of(frame);
        let offset = [(x, 0), (y, 1)].map(|(edge, axis)| edge + &first[axis] - last[axis].clone().min(BigInt::ZERO));
        let planes = self.rule().planes();
        self.with_states(CellStates::moved(gathered(cells, planes), planes, offset, Budget::default())?).fitting()
    }

    /// Its cells, changed by those of `other`. Any of those that lie outside the grid are left out, and their states
    /// change as in [`in_rule`](Self::in_rule).
    pub fn blended(&self, other: &Self, blend: Blend) -> Result<Self> {
        let (mut theirs, planes) = (other.states_for(self.rule()), self.rule().planes());
        if let Some(room) = self.grid().room() {
            theirs = theirs.cut(&room.into(), true, planes, Budget::default())?;
        }
        Ok(self.with_states(self.world.states.blended(&theirs, blend, planes, Budget::default())?))
    }

    pub(crate) fn states_for(&self, rule: &Rule) -> CellStates {
        self.world.states.recoloured(rule.planes(), |state| self.rule().state_in(rule, state))
    }

    /// The cells of a History or Super pattern that `rule` has a use for, which are mostly just the live ones.
    #[must_use]
    pub fn without_trails_for(&self, rule: &Rule) -> Self {
        if !self.rule().loses_trails_in(rule) {
            return self.clone();
        }
        self.with_states(self.world.states.recoloured(self.rule().planes(), |state| self.rule().state_in(rule, state)))
    }

    /// The same cells in another rule. From History or Super only the live cells are taken, and so from Generations
    /// into two states. Any other state that the rule lacks becomes its last. Fields stay if it has their names.
    pub fn in_rule(&self, rule: &Rule) -> Result<Self> {
        let (rule, own) = (rule.fitted_to(self.grid())?, self.rule());
        rule.check_grid(self.grid())?;
        let kept =
            |name: &String| self.world.fields.get(own.field_names().iter().position(|own| own == name)?)?.clone();
        let fields = rule.field_names().iter().map(kept).collect();
        let variables = if rule.model_text() == own.model_text() { self.world.variables.clone() } else { Vec::new() };
        let world = World { fields, variables, ..self.world.with_states(self.states_for(&rule)) };
        Ok(Self { rule, ..self.with_world(world) })
    }

    /// The same cells on another grid, in its middle unless they fit where they are. Both have two dimensions.
    pub fn on_grid(&self, grid: &Grid) -> Result<Self> {
        if grid == self.grid() {
            return Ok(self.clone());
        } else if !grid.is_flat() || !self.grid().is_flat() {
            return Err(Error::unsupported(format!("cells cannot be taken from {} to {grid}", self.grid())));
        }
        let mut moved = self.lifted();
        if let (Some(room), Some(live)) = (grid.room(), self.bounds())
            && !Region::from(room).contains(&live)
        {
            let to_middle = |first: BigInt, length: BigUint| -first - BigInt::from(length >> 1u8);
            moved = moved.moved([to_middle(live.x, live.width), to_middle(live.y, live.height)])?;
        }
        if let (true, Some(from), Some(to)) = (self.rule().is_triangular(), self.bounds(), moved.bounds())
            && (from.x + from.y - &to.x - &to.y).bit(0) != (self.grid().is_odd([0, 0]) != grid.is_odd([0, 0]))
        {
            // One more step keeps every triangle the same way up.
            let fits = |&[dx, dy]: &[i8; 2]| {
                grid.region().is_none_or(|room| room.contains(&Region { x: &to.x + dx, y: &to.y + dy, ..to.clone() }))
            };
            let step = [[1, 0], [-1, 0], [0, 1], [0, -1]].into_iter().find(fits).unwrap_or([1, 0]);
            moved = moved.moved(step.map(BigInt::from))?;
        }
        moved.world.grid = grid.clone();
        moved.fitting().map_err(|_| Error::input(format!("the pattern does not fit on {grid}")))
    }

    /// The same cells, counted as this generation.
    #[must_use]
    pub fn at_generation(mut self, generation: BigUint) -> Self {
        self.world.generation = generation;
        self
    }

    /// The same pattern with this name, unless it has one.
    #[must_use]
    pub fn or_named(mut self, name: &str) -> Self {
        self.notes.name.get_or_insert_with(|| printable(name));
        self
    }

    /// About how much memory its cells and fields take.
    pub fn bytes(&self) -> usize {
        self.world.states.bytes() + self.world.fields.iter().flatten().map(|field| 4 * field.len()).sum::<usize>()
    }
}
