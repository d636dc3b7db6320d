//! The engine for bounded grids: two boards that alternate as source and target. [`unbounded_grids`] uses the same
//! boards for the unbounded grids that tiles cannot run.

mod pass;
pub(crate) mod unbounded_grids;

use ashlab_base::{Budget, Control, Result};
use ashlab_grid::{Board, CellStates, Cells, Rect, RowLayout, Surface};
use num_bigint::BigUint;
use xxhash_rust::xxh3::Xxh3Default;

use self::pass::Pass;
use crate::cycle_skipping::{CycleSkipper, MAX_GENERATIONS_PER_HASH};
use crate::kernel::{Kernel, Site};
use crate::{Advance, Context, Engine};

/// The maximum number of generations in a pass.
const PASS_GENERATIONS: usize = 64;

/// Words of Life updated between two checks of the caller's `Control`.
const WORDS_PER_CALL: usize = 1 << 25;

/// Fewer generations do not repay interleaving a board and putting it back.
const MIN_INTERLEAVED_GENERATIONS: u32 = 48;

/// Words of Life updated in a pass, below which one thread is faster.
const THREADED_WORDS: usize = 1 << 17;

pub(crate) struct Dense {
    /// Its plain sides are always filled; the rest of its halo is filled before each use.
    board: Board,
    spare: Option<Board>,
    skipper: CycleSkipper,
}

/// Refuses boards for `rect` that would pass the budget.
pub(crate) fn check_room(budget: Budget, rect: Rect, planes: usize, reach: usize) -> Result<()> {
    let layout = RowLayout::new(rect.width() as usize, Surface::Flat, planes, reach);
    let what = || format!("a grid of {}x{}", rect.width(), rect.height());
    budget.check(2 * Board::bytes(&layout, rect.height() as u64), what)
}

fn empty_board(kernel: &Kernel, surface: Surface, rect: Rect) -> Result<Board> {
    Board::empty(RowLayout::new(rect.width() as usize, surface, kernel.planes(), kernel.reach), rect)
}

/// The work in one generation of a board, in words of Life.
fn work(kernel: &Kernel, board: &Board) -> usize {
    board.layout.row_words() * board.height() * kernel.effort()
}

/// The generations that one pass takes on a board.
fn pass_generations(kernel: &Kernel, board: &Board) -> usize {
    if board.layout.reach > 1 || !board.layout.has_plain_sides() {
        return 1;
    }
    PASS_GENERATIONS.min(board.height() / 4).clamp(1, (8 * WORDS_PER_CALL / work(kernel, board)).max(1))
}

/// Advances `board` from `generation`, and returns whether a random number was drawn.
fn advance_board(context: &Context, board: &mut Board, spare: &mut Board, generation: u64, total: usize) -> bool {
    let (kernel, mut drew) = (&context.kernel, false);
    let (words, max_generations) = (work(kernel, board), pass_generations(kernel, board));
    let corner = Site { x: board.rect.left, y: board.rect.top, generation };
    if let Some(drew) = kernel.advance_small_board(board, corner, total) {
        return drew;
    }
    for done in (0..total).step_by(max_generations) {
        let corner = Site { generation: generation.wrapping_add(done as u64), ..corner };
        let pass = Pass { kernel, layout: board.layout, corner, generations: max_generations.min(total - done) };
        drew |= pass.run(board, spare, context.workers.pool_for(words * pass.generations, THREADED_WORDS));
    }
    drew
}

impl Dense {
    pub(crate) fn new(context: &Context, surface: Surface, rect: Rect, cells: &Cells) -> Result<Self> {
        let mut board = empty_board(&context.kernel, surface, rect)?;
        cells.for_each_word(|x, y, word| board.put(x, y, word));
        board.fill_sides();
        Ok(Self { board, spare: None, skipper: CycleSkipper::default() })
    }
}

impl Engine for Dense {
    fn advance(&mut self, context: &Context, generation: &BigUint, limit: &BigUint, _: &Control) -> Result<Advance> {
        if let Some(cycles) = self.skipper.skippable(limit) {
            return Ok(Advance::certain(cycles));
        }
        let (kernel, seeks_cycle, board) = (&context.kernel, self.skipper.is_worth_seeking(limit), &mut self.board);
        let spare = match &mut self.spare {
            Some(spare) => spare,
            empty => empty.insert(Board::empty(board.layout, board.rect)?),
        };
        board.set_ways(if *limit >= MIN_INTERLEAVED_GENERATIONS.into() { kernel.best_ways(board) } else { 1 });
        spare.layout = board.layout;
        let share = (WORDS_PER_CALL / (work(kernel, board) + 64)).max(1);
        let wanted = if seeks_cycle { share.min(MAX_GENERATIONS_PER_HASH) } else { share };
        let wanted = wanted.next_multiple_of(pass_generations(kernel, board));
        let total = usize::try_from(limit).map_or(wanted, |limit| limit.min(wanted));

        let drew = advance_board(context, board, spare, kernel.clock(generation), total);
        let digest = (seeks_cycle && !drew).then(|| digest(board) ^ u128::from(kernel.phase(&(generation + total))));
        self.skipper.note(digest, total as u64);
        Ok(Advance { drew, ..Advance::certain(total.into()) })
    }

    fn counts(&self, context: &Context) -> Vec<BigUint> {
        let mut counts = vec![0; context.kernel.states() - 1];
        self.board.for_each_block(true, |lines| context.kernel.count(lines, &mut counts));
        counts.into_iter().map(BigUint::from).collect()
    }

    fn states(&self) -> CellStates {
        CellStates::Rows(self.board.cells())
    }

    fn digest(&self) -> Option<u128> {
        Some(digest(&self.board))
    }

    fn save_snapshot(&self, mark: &mut Vec<u8>) {
        mark.extend(bytemuck::cast_slice(self.board.rows()));
        mark.push(self.board.layout.ways as u8);
    }

    fn restore_snapshot(&mut self, mark: &[u8]) {
        let (&ways, rows) = mark.split_last().expect("a snapshot ends with its number of ways");
        bytemuck::cast_slice_mut(self.board.rows_mut()).copy_from_slice(rows);
        self.board.layout.ways = ways.into();
        self.skipper = CycleSkipper::default();
    }

    fn release_scratch(&mut self) {
        self.spare = None;
    }
}

fn digest(board: &Board) -> u128 {
    let mut hasher = Xxh3Default::new();
    board.for_each_block(false, |lines| hasher.update(bytemuck::cast_slice(lines)));
    hasher.digest128()
}
