//! Trains `expert` from nothing, by self-play.
//!
//! Each round plays games with the latest network, and then fits it to their λ-returns (Sutton's TD(λ)). The games are
//! on boards of several sizes. The last rounds also count which cells the best moves use, for the pattern tables.

use std::num::NonZeroUsize;
use std::sync::Arc;

use ashlab_base::{Control, Error, Purpose, Result, Sequence, derived_seed};
use ashlab_engine::Workers;

use crate::candidate_moves::{Breadth, Candidates, near_tokens};
use crate::evaluation::{Criterion, Evaluator, WIN, Weights};
use crate::gradient_descent::{CellSample, Learner, PolicyLearner, Sample};
use crate::network::{DISCOUNT, Network, stage_of};
use crate::networks_file::{MODES, Networks};
use crate::policy::Surroundings;
use crate::rules_and_position::cells_of;
use crate::{Game, Mode, Move, Position, Start, Terms};

const ROUNDS: u64 = 50;
const ROUNDS_FOR_POLICY: u64 = 5;
const MAX_GAMES: u64 = 200_000;

/// The default board comes most often.
const GRIDS: [&str; 8] = ["18x16", "12x12", "18x16", "24x22", "18x16", "torus:16x16", "18x16", "9x8"];

const BREADTH: Breadth = Breadth { beam: 16, singles: 12, kept: 24, cells: usize::MAX };

/// The cells of this many of the best moves are what the pattern tables should choose.
const GOOD_MOVES: usize = 4;

/// How far a return follows the game as it was played, and not the network's own estimate.
const LAMBDA: f32 = 0.7;

/// With 0.9 or 0.97, fewer leads ended in a win.
const GOLAD_DISCOUNT: f32 = 0.99;

/// The share of moves that are a random candidate, so that the network also sees what it would avoid.
const EXPLORATION: f64 = 0.1;

/// How `expert` is trained. The same seed and games give the same networks on any machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Training {
    /// The seed of the games and of the first weights.
    pub seed: u64,
    /// The games of `duel`, and of `coexist`. There are a quarter as many of `golad`, which are longer.
    pub games: u64,
    /// By default there is one for each core.
    pub threads: Option<NonZeroUsize>,
}

/// What one game teaches.
#[derive(Default)]
struct Lessons {
    samples: Vec<Sample>,
    cells: Vec<CellSample>,
}

impl Training {
    /// With the number of games that the built-in networks had.
    pub fn new(seed: u64) -> Self {
        Self { seed, games: 20_000, threads: None }
    }

    /// The number up to which [`run`](Self::run) reports its progress.
    pub fn rounds() -> u64 {
        ROUNDS * MODES.len() as u64
    }

    /// Trains a network for each mode. If `control` is cancelled, it fails.
    pub fn run(&self, control: &Control) -> Result<Networks> {
        if !(4 * ROUNDS..=MAX_GAMES).contains(&self.games) {
            return Err(Error::input(format!("training takes from {} to {MAX_GAMES} games", 4 * ROUNDS)));
        }
        let workers = Workers::new(self.threads);
        let train = |place: usize| self.train(place, &workers, control).map(Arc::new);
        Ok(Networks([train(0)?, train(1)?, train(2)?]))
    }

    /// Trains the network at this place in [`MODES`].
    fn train(&self, place: usize, workers: &Workers, control: &Control) -> Result<Network> {
        let (mode, seed) = (MODES[place], derived_seed(self.seed, place as u64));
        let games = (self.games / ROUNDS / if mode == Mode::Golad { 4 } else { 1 }) as usize;
        let (mut learner, mut policy) = (None::<Learner>, PolicyLearner::default());
        let mut draws = Sequence::new(seed, Purpose::BOT, 0);
        let mut threads: Vec<_> = (0..workers.threads()).map(|_| Candidates::default()).collect();
        for round in 0..ROUNDS {
            let network = learner.as_ref().map(|learner| Arc::new(learner.network(policy.policy())));
            let criterion = network.map_or(Criterion::Populations, Criterion::Network);
            let has_cells = round >= ROUNDS - ROUNDS_FOR_POLICY;
            let played = workers.share(&mut threads, games, |candidates, number| {
                if control.is_cancelled() {
                    return Err(Error::input("the training was interrupted"));
                }
                let number = round * games as u64 + number as u64;
                let mut terms = Terms::new(mode);
                terms.set("grid", GRIDS[number as usize % GRIDS.len()])?;
                let game = Game::new(terms, &Start::default(), derived_seed(seed, number))?;
                self_play(game, criterion.clone(), candidates, has_cells)
            });
            let played = played.into_iter().collect::<Result<Vec<_>>>()?;
            played.iter().for_each(|lessons| policy.fit(&lessons.cells));
            let samples: Vec<_> = played.into_iter().flat_map(|lessons| lessons.samples).collect();
            let remaining = 1.0 - round as f32 / ROUNDS as f32;
            learner
                .get_or_insert_with(|| Learner::new(mode, &samples, &mut draws))
                .fit(&samples, remaining, &mut draws);
            control.report(&(place as u64 * ROUNDS + round + 1).into());
        }
        learner.map(|learner| learner.network(policy.policy())).ok_or_else(|| Error::input("there was no training"))
    }
}

/// The weight of the future, and what is earned by reaching a position, for the side that has just moved. A duel has
/// only its end. In `golad` a lead is rewarded while it lasts, and is largest when the opponent has few tokens.
fn discount_and_reward(after: &Position) -> (f32, f32) {
    let (populations, mover) = (after.populations(), after.mover().other() as usize);
    let [own, other] = [populations[mover] as f32, populations[1 - mover] as f32];
    match after.terms.mode {
        Mode::Coexist => (DISCOUNT, own.min(other)),
        Mode::Golad => (GOLAD_DISCOUNT, (own - other) / (own + other + Weights::tuned(Mode::Golad).cushion)),
        _ => (1.0, 0.0),
    }
}

/// A move of a game of self-play.
struct Step {
    /// None if the move ended the game.
    sample: Option<Sample>,
    after: Position,
    /// The value of the best move, whether or not that was played.
    best: f32,
    is_best: bool,
}

fn self_play(mut game: Game, criterion: Criterion, candidates: &mut Candidates, has_cells: bool) -> Result<Lessons> {
    let terms = game.position().terms;
    let mut evaluator = Evaluator::new(&terms, Weights::tuned(terms.mode), criterion);
    let (mut draws, is_shared) = (Sequence::new(game.seed(), Purpose::BOT, 0), terms.mode == Mode::Coexist);
    let (mut steps, mut lessons) = (Vec::new(), Lessons::default());
    while game.outcome().is_none() {
        let position = *game.position();
        let found = candidates.find(&mut evaluator, &position, BREADTH);
        if has_cells {
            let good: Vec<_> = found.iter().take(GOOD_MOVES).map(|scored| scored.played).collect();
            lessons.cells.extend(cell_samples(&position, &good));
        }
        let rank = if draws.fraction() < EXPLORATION { draws.below(found.len()) } else { 0 };
        let (played, best) = (found[rank].played, found[0].value);
        game.play(played)?;
        let inputs = evaluator.inputs(&position, played).filter(|_| game.outcome().is_none());
        let sample = inputs.map(|(inputs, unit)| Sample { inputs, unit, stage: stage_of(&position), target: 0.0 });
        // The network learns the lead at the end, without the bonus for a win.
        let best = if !is_shared && best.abs() >= WIN { best - WIN.copysign(best) } else { best };
        steps.push(Step { sample, after: *game.position(), best, is_best: rank == 0 });
    }
    // The return of the position after a move, for the player who is then to move.
    let mut ahead = 0.0;
    for Step { sample, after, best, is_best } in steps.into_iter().rev() {
        let (discount, reward) = discount_and_reward(&after);
        let target = (1.0 - discount) * reward + discount * if is_shared { ahead } else { -ahead };
        ahead = if is_best && sample.is_some() { best + LAMBDA * (target - best) } else { best };
        lessons.samples.extend(sample.map(|sample| Sample { target, ..sample }));
    }
    Ok(lessons)
}

fn cell_samples(position: &Position, good: &[Move]) -> impl Iterator<Item = CellSample> {
    let surroundings = Surroundings::new(&position.terms.game_boards(), position);
    cells_of(near_tokens(position)).map(move |cell| CellSample {
        entries: surroundings.entries(cell).map(|entry| entry as u16),
        is_good: good.iter().any(|played| played.touches(cell)),
    })
}
