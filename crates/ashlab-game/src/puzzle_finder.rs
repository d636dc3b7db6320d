//! Finds puzzles among the positions of games between bots on small boards.
//!
//! A position is kept if passing fails, few moves succeed, and no simpler kind of move does. The grade follows from how
//! far the player must look: the cells in a move, the generations to foresee, and black's replies.

use ashlab_base::{Control, Result, derived_seed};

use crate::puzzle::{Puzzle, puzzle_position};
use crate::puzzle_goal::{Goal, Heading, gliders};
use crate::puzzle_proof::{Prover, all_moves};
use crate::{Bot, Game, Mode, Move, Position, Start, Terms};

/// For each grade. With more, a position is hard to read.
const MAX_TOKENS: [u32; 5] = [12, 16, 20, 20, 20];

const MIN_TOKENS_OF_COLOUR: u32 = 3;
const MAX_ANSWERS: usize = 3;

/// A threat must be real: black must outlive this many generations of passes, or a colour must die within them.
const LONG_RUN: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    WipeOut,
    Save,
    Turn,
    LiveTogether,
}

/// What the answers must have in common.
#[derive(Clone, Copy, PartialEq)]
enum Idea {
    Any,
    Placing,
    Removing,
    /// Some other move succeeds only with luck.
    Coin,
}

/// A kind, a grade, the budget, the moves and the generations.
type Design = (Kind, usize, usize, usize, usize);

/// In the order of the course's lessons.
const COURSE: [(Design, Idea); 10] = [
    ((Kind::Save, 1, 1, 1, 1), Idea::Placing),
    ((Kind::WipeOut, 1, 1, 1, 1), Idea::Placing),
    ((Kind::Save, 2, 1, 1, 3), Idea::Removing),
    ((Kind::WipeOut, 2, 1, 1, 2), Idea::Placing),
    ((Kind::LiveTogether, 1, 1, 1, 1), Idea::Any),
    ((Kind::WipeOut, 2, 2, 1, 1), Idea::Placing),
    ((Kind::WipeOut, 3, 1, 1, 3), Idea::Coin),
    ((Kind::Turn, 2, 2, 1, 1), Idea::Any),
    ((Kind::Save, 4, 1, 2, 3), Idea::Any),
    ((Kind::WipeOut, 5, 1, 3, 3), Idea::Any),
];

/// There are this many puzzles of each of the other designs.
const OF_EACH: usize = 3;

const DESIGNS: [Design; 20] = [
    (Kind::WipeOut, 1, 1, 1, 1),
    (Kind::Save, 1, 1, 1, 2),
    (Kind::LiveTogether, 1, 1, 1, 1),
    (Kind::WipeOut, 2, 1, 1, 2),
    (Kind::WipeOut, 2, 2, 1, 1),
    (Kind::Save, 2, 1, 1, 3),
    (Kind::Turn, 2, 2, 1, 1),
    (Kind::LiveTogether, 2, 1, 1, 2),
    (Kind::WipeOut, 3, 2, 1, 2),
    (Kind::Save, 3, 2, 1, 3),
    (Kind::Turn, 3, 2, 1, 2),
    (Kind::LiveTogether, 3, 2, 1, 2),
    (Kind::WipeOut, 4, 2, 1, 4),
    (Kind::Save, 4, 1, 2, 3),
    (Kind::Turn, 4, 2, 1, 3),
    (Kind::LiveTogether, 4, 2, 1, 4),
    (Kind::WipeOut, 5, 1, 3, 3),
    (Kind::WipeOut, 5, 1, 3, 4),
    (Kind::Save, 5, 1, 3, 4),
    (Kind::Turn, 5, 2, 1, 4),
];

/// The whole collection, in its order. Each puzzle is from another game.
pub fn find_puzzles(seed: u64) -> Result<Vec<Puzzle>> {
    let others = DESIGNS.into_iter().flat_map(|design| [(design, Idea::Any); OF_EACH]);
    let (mut puzzles, mut games) = (Vec::<Puzzle>::new(), 0..);
    for (design, idea) in COURSE.into_iter().chain(others) {
        for game in &mut games {
            let positions = self_play(design.0, derived_seed(seed, game))?;
            let is_new = |puzzle: &Puzzle| puzzles.iter().all(|known| known.start.tokens != puzzle.start.tokens);
            if let Some(puzzle) = positions.iter().find_map(|position| puzzle_at(position, design, idea)).filter(is_new)
            {
                puzzles.push(Puzzle { number: puzzles.len() + 1, ..puzzle });
                break;
            }
        }
    }
    Ok(puzzles)
}

/// The positions of a game, with the colours chosen so that white is to move in each.
fn self_play(kind: Kind, seed: u64) -> Result<Vec<Position>> {
    let mut terms = Terms::new(Mode::Duel);
    // A glider needs room, which a larger and emptier board has.
    let (grid, tokens, levels) = if kind == Kind::Turn { ("12x11", Some(14), 2) } else { ("9x8", None, 6) };
    terms.set("grid", grid)?;
    let (mut game, bot) =
        (Game::new(terms, &Start { layout: None, tokens }, seed)?, Bot::ladder(2 + (seed % levels) as usize)?);
    while game.outcome().is_none() {
        game.play(bot.choose(game.position(), !seed, &Control::default()))?;
    }
    let with_white_to_move = |position: &Position| {
        let mover = position.mover() as usize;
        puzzle_position(terms.size, 1, position.tokens.map(|row| [row[mover], row[1 - mover]]))
    };
    Ok(game.positions().iter().map(with_white_to_move).collect())
}

fn puzzle_at(position: &Position, (kind, grade, budget, moves, generations): Design, idea: Idea) -> Option<Puzzle> {
    let (start, pass) = (puzzle_position(position.terms.size, budget, position.tokens), Move::default());
    let [white, black] = start.populations();
    if white + black > MAX_TOKENS[grade - 1] || white.min(black) < MIN_TOKENS_OF_COLOUR {
        return None;
    }
    let left_alone = |generations: usize| Some(start.unattended(&pass).nth(generations - 1)?.populations());
    let goals = match (kind, &gliders(&start)[..]) {
        (Kind::WipeOut, _) if left_alone(LONG_RUN)?[1] > 0 && black > 3 => vec![Goal::WipeOut],
        // The most that can be saved is the goal.
        (Kind::Save, _) if left_alone(generations)?[0] == 0 => {
            (3..=MAX_TOKENS[grade - 1]).rev().map(Goal::Save).collect()
        }
        (Kind::Turn, &[now]) if flies_on(&start, &pass, now) => {
            Heading::ALL.into_iter().filter(|&heading| heading != now).map(Goal::Turn).collect()
        }
        (Kind::LiveTogether, _) if left_alone(LONG_RUN)?.contains(&0) => vec![Goal::LiveTogether],
        _ => return None,
    };
    let puzzles = goals.into_iter().map(|goal| Puzzle { number: 0, grade, goal, moves, generations, start });
    let solvable = puzzles.filter(|puzzle| puzzle.prover().is_won(&start));
    solvable.take(if kind == Kind::Save { 1 } else { usize::MAX }).find(|puzzle| is_instructive(puzzle, kind, idea))
}

/// A glider that is about to hit something neither needs turning nor looks turned.
fn flies_on(start: &Position, played: &Move, heading: Heading) -> bool {
    start.unattended(played).nth(4).is_some_and(|later| gliders(&later) == [heading])
}

fn is_instructive(puzzle: &Puzzle, kind: Kind, idea: Idea) -> bool {
    let (&Puzzle { start, moves, generations, .. }, prover, pass) = (puzzle, puzzle.prover(), Move::default());
    let answers: Vec<_> = prover.answers(&start).take(MAX_ANSWERS + 1).collect();
    let is_needed = answers.iter().all(|answer| answer.length() == start.terms.budget);
    let is_won_sooner = match (kind, moves) {
        (Kind::Save, 1) => false,
        // Black's reply must matter, so some move must fail only because of it.
        (Kind::Save, 2) => Prover { moves: 1, ..prover }.answers(&start).all(|played| answers.contains(&played)),
        (Kind::Save, _) => Prover { moves: 2, ..prover }.is_won(&start),
        (_, 1) => generations > 1 && Prover { generations: generations - 1, ..prover }.is_won(&start),
        _ => Prover { moves: 2, ..prover }.is_won(&start),
    };
    let places = || answers.iter().flat_map(Move::cells).map(|(_, places)| places);
    let shows_idea = match idea {
        Idea::Any => true,
        Idea::Placing => places().all(|places| places),
        Idea::Removing => places().all(|places| !places),
        Idea::Coin => {
            all_moves(&start).iter().any(|played| prover.is_won_with_luck(&start, played) && !answers.contains(played))
        }
    };
    let matters = |answer: &Move| match (puzzle.goal, moves) {
        (Goal::Turn(heading), _) => flies_on(&start, answer, heading),
        // The second move must be needed too.
        (_, 3) => puzzle.answers(&[*answer]).is_ok_and(|seconds| !seconds.is_empty() && !seconds.contains(&pass)),
        _ => true,
    };
    answers.len() <= MAX_ANSWERS && is_needed && !is_won_sooner && shows_idea && answers.iter().all(matters)
}
