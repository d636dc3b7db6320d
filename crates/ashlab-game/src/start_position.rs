//! Lays out the tokens before the first move, and converts between positions and patterns.

use std::str::FromStr;

use ashlab_base::{Budget, Error, Purpose, Result, Sequence};
use ashlab_engine::kernel::game_boards::Tokens;
use ashlab_format::Pattern;
use ashlab_grid::{CellStates, CellsBuilder, Grid, Size};

use crate::rules_and_position::{Cell, Position};
use crate::settings::{DEFAULT_CELLS, Mode, Terms, one_of};

const DEFAULT_PLACED: usize = 20;

/// A way to lay out the start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Layout {
    /// Each side scatters its tokens over the whole board, and those that coincide are removed from both.
    Scattered,
    /// White scatters its tokens over the top half. Black's are the same, rotated by 180°.
    Mirrored,
    /// The same, but each pair of tokens may trade colours.
    Mixed,
    /// The players take turns to place them.
    Placed,
    /// State 1 is white and state 2 is black. The pattern is put in the middle of the board, unless it has that grid.
    Pattern(Box<Pattern>),
}

impl FromStr for Layout {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = one_of("start", &["scattered", "mirrored", "mixed", "placed"], text);
        Ok(match name.map_err(|error| error.help("a pattern file is a start too"))? {
            "scattered" => Self::Scattered,
            "mirrored" => Self::Mirrored,
            "mixed" => Self::Mixed,
            _ => Self::Placed,
        })
    }
}

/// How a game begins. Anything left out takes the default for its mode and board.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Start {
    /// By default, mirrored in modes that have a winner, and otherwise scattered.
    pub layout: Option<Layout>,
    /// How many each side has.
    pub tokens: Option<usize>,
}

impl Start {
    pub(crate) fn position(&self, mut terms: Terms, seed: u64) -> Result<Position> {
        let default = if matches!(terms.mode, Mode::Duel | Mode::Golad) { Layout::Mirrored } else { Layout::Scattered };
        let (layout, [width, height]) = (self.layout.as_ref().unwrap_or(&default), terms.size);
        let cells = width * height;
        // The same density as on the default board.
        let scaled = |tokens: usize| (tokens * cells).div_ceil(DEFAULT_CELLS);
        let (default, max) = match (layout, terms.mode) {
            (Layout::Pattern(_), _) if self.tokens.is_some() => {
                return Err(Error::input("a start from a file has its own number of tokens"));
            }
            (Layout::Pattern(pattern), _) => return Ok(Position::new(terms, tokens_of(pattern, &terms)?)),
            (Layout::Placed, Mode::Watch) => {
                return Err(Error::input("in watch nobody moves, so nobody can place a start"));
            }
            (Layout::Placed, _) => (DEFAULT_PLACED.min(cells / 4), cells / 2),
            (Layout::Scattered, _) => (scaled(64), cells - 1),
            (_, Mode::Golad) => (scaled(40), cells / 2),
            _ => (scaled(60), cells / 2),
        };
        let count = self.tokens.unwrap_or(default);
        if !(1..=max).contains(&count) {
            return Err(Error::input(format!("each side can have 1 to {max} tokens on this board, not {count}")));
        }
        let (mut tokens, mut draws) = (Tokens::default(), Sequence::new(seed, Purpose::GAME_START, 0));
        let mut put = |cell: usize, colour: usize| tokens[cell / width][colour] |= 1 << (cell % width);
        match layout {
            Layout::Placed => terms.placed = count,
            Layout::Scattered => {
                (0..2).for_each(|colour| draws.shuffled(cells)[..count].iter().for_each(|&cell| put(cell, colour)))
            }
            _ => {
                for cell in draws.shuffled(cells / 2).into_iter().take(count) {
                    let colour = if matches!(layout, Layout::Mixed) { draws.below(2) } else { 0 };
                    put(cell, colour);
                    put(cells - 1 - cell, 1 - colour);
                }
            }
        }
        Ok(Position::new(terms, tokens.map(|[white, black]| [white & !black, black & !white])))
    }
}

fn tokens_of(pattern: &Pattern, terms: &Terms) -> Result<Tokens> {
    let ([width, height], counts) = (terms.size, pattern.world.states.counts(pattern.rule().states()));
    let used: Vec<_> = counts.iter().map(|count| count.bits() > 0).collect();
    if !pattern.grid().is_flat() {
        return Err(Error::input("a game's start must be flat"));
    } else if !used.starts_with(&[true, true]) || used[2..].contains(&true) {
        return Err(Error::input("a game's start needs tokens of two colours, white and black, and of no others")
            .help("in RLE with `rule = p2life`, A is white and B is black"));
    }
    let has_board =
        pattern.grid().size().is_some_and(|size| [size.width(), size.height()] == terms.size.map(|side| side as u64));
    let region = if has_board { pattern.grid().region() } else { pattern.bounds() };
    let fitting = region.as_ref().and_then(|region| {
        let corner = |start: &num_bigint::BigInt, length: &num_bigint::BigUint, side: usize| {
            Some(i64::try_from(start).ok()? - (side.checked_sub(length.try_into().ok()?)? / 2) as i64)
        };
        Some([corner(&region.x, &region.width, width)?, corner(&region.y, &region.height, height)?])
    });
    let [left, top] = fitting.ok_or_else(|| {
        Error::input(format!("this start does not fit a board of {width}x{height}"))
            .help("a game's grid may be up to 32x32")
    })?;
    let mut tokens = Tokens::default();
    pattern.world.states.rows(Budget::default())?.for_each_run(|x, y, length, state| {
        tokens[(y - top) as usize][usize::from(state) - 1] |= (((1u64 << length) - 1) << (x - left)) as u32;
    });
    Ok(tokens)
}

impl Terms {
    /// Where a cell lies on a grid, whose middle is 0,0.
    pub(crate) fn on_grid(&self, cell: [usize; 2]) -> [i64; 2] {
        [0, 1].map(|axis| cell[axis] as i64 - self.size[axis] as i64 / 2)
    }
}

impl Position {
    /// The board as a pattern in the game's rule.
    pub fn pattern(&self) -> Result<Pattern> {
        self.pattern_in(if self.terms.mode == Mode::Golad { "Immigration" } else { "p2life" })
    }

    pub(crate) fn pattern_in(&self, rule: &str) -> Result<Pattern> {
        let ([width, height], mut cells) = (self.terms.size, CellsBuilder::new(2));
        for cell in (0..height).flat_map(|y| (0..width).map(move |x| [x, y])) {
            if let (Cell::Token(side), [x, y]) = (self.cell(cell), self.terms.on_grid(cell)) {
                cells.put_run(x, y, 1, side as u8 + 1);
            }
        }
        let size = Size::new(width as u64, height as u64)?;
        let grid = if self.terms.wraps { Grid::torus(size) } else { Grid::boxed(size) };
        let mut pattern = Pattern::empty(rule.parse()?, grid);
        pattern.world.generation = self.generation().into();
        pattern.world.states = CellStates::Rows(cells.finish());
        Ok(pattern)
    }
}
