//! The judge's weights, by self-play. In each round the weights are nudged at random one way and the other, the two
//! versions play each other, and the weights move toward the winner: Spall's simultaneous perturbation.

use ashlab_base::{Control, Error, Purpose, Result, Sequence};
use ashlab_game::{Bot, HORIZON, Level, Mode, Weights};

use super::matches::{Match, MatchReport};
use super::player::Player;

const GAMES_IN_ROUND: u64 = 8;

/// The final weights then play the even ones in this share of the games.
const SHARE_TO_CHECK: u64 = 5;

/// The weights are searched as logarithms. A nudge changes each by this much.
const NUDGE: f32 = 0.7;

/// A round that one version sweeps moves each by this much at first, and by nothing at the end.
const STEP: f32 = 0.25;

const EVEN: Weights = Weights { leads: [1.0 / HORIZON as f32; HORIZON], cushion: 10.0 };

/// What self-play found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// The weight of the lead in each generation to come.
    pub leads: Vec<f32>,
    /// What is added to the populations that a lead is divided by.
    pub cushion: f32,
    /// A match of these weights against the even ones that the search began with, on fresh starts.
    pub check: MatchReport,
}

fn weights(logarithms: [f32; HORIZON + 1]) -> Weights {
    let [leads @ .., cushion] = logarithms.map(libm::expf);
    Weights { leads: leads.map(|lead| lead / leads.iter().sum::<f32>()), cushion: EVEN.cushion * cushion }
}

impl Tuning {
    /// Plays as many games as `like` has, with its terms and seed. The bot judges `positions` for each move.
    pub fn run(like: &Match, positions: u64, control: &Control) -> Result<Self> {
        if !matches!(like.terms.mode, Mode::Duel | Mode::Golad) {
            return Err(Error::input("tuning needs a game with a winner: duel or golad"));
        }
        if like.games < 2 * GAMES_IN_ROUND {
            return Err(Error::input(format!("tuning needs at least {} games", 2 * GAMES_IN_ROUND)));
        }
        let mut draws = Sequence::new(like.seed, Purpose::MATCH, u64::MAX);
        let play = |rivals: [Weights; 2], games, seed| {
            let players =
                rivals.map(|weights| Player::Bot(Bot::new(Level::Hard).or_positions(positions).weighing(weights)));
            Match { players, games, seed, ..like.clone() }.play(&control.silenced())
        };
        let (checks, mut found) = (like.games.div_ceil(SHARE_TO_CHECK), [0.0; HORIZON + 1]);
        let rounds = (like.games - checks) / GAMES_IN_ROUND;
        for round in (0..rounds).take_while(|_| !control.is_cancelled()) {
            let signs = found.map(|_| [-1.0, 1.0][draws.below(2)]);
            let nudged = |by: f32| std::array::from_fn(|place| found[place] + by * signs[place]);
            let [_, share, _] = play([NUDGE, -NUDGE].map(nudged).map(weights), GAMES_IN_ROUND, draws.word())?.score();
            found = nudged(STEP * (2.0 * share as f32 - 1.0) * (1.0 - round as f32 / rounds as f32));
            control.report(&((round + 1) * GAMES_IN_ROUND).into());
        }
        let found = weights(found);
        let check = play([found, EVEN], checks, draws.word())?;
        if check.games == 0 {
            return Err(Error::limit("the tuning was interrupted"));
        }
        Ok(Self { leads: found.leads.into(), cushion: found.cushion, check })
    }
}
