//! The built-in bots, from random play to search with a network. A bot sees the board, and never the game's seed.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;
use std::time::Duration;

use ashlab_base::{Control, Error, Purpose, Result, Sequence, parse_count, quoted};
use ashlab_engine::Workers;

use crate::candidate_moves::Candidates;
use crate::cooperative_search::best_plan;
use crate::evaluation::{Criterion, Evaluator, Weights};
use crate::ladder::{Effort, LEVELS, combining};
use crate::parallel_search::best_in_parallel;
use crate::random_moves::{block_move, plausible_move, random_cluster, random_move};
use crate::search::{Limit, Search};
use crate::settings::{number_in, one_of};
use crate::strategies::{Aim, LastMove, is_provoked, mirrored};
use crate::{Clock, Game, Mode, Move, Networks, Position};

const DEFAULT_MOVE_TIME: Duration = Duration::from_millis(100);
const MAX_MILLISECONDS: usize = 600_000;

/// The share of its time that a bot searches for. The rest allows for scheduling delays.
const TIME_USED: f32 = 0.94;

const EASY_TRIALS: usize = 12;

const MEDIUM: Effort = combining(12, 12);

/// How a bot plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// Always passes. It is a baseline for comparisons.
    Pass,
    /// Only builds blocks, away from other tokens. It is also a baseline.
    Blocks,
    /// Makes any legal move.
    Random,
    /// Makes the best of a few random moves.
    Easy,
    /// Makes the move that would do best if nobody moved again.
    Medium,
    /// Searches the replies.
    Hard,
    /// Searches the replies, and judges them with a network that was trained by self-play.
    Expert,
    /// A level of the ladder; see [`Bot::ladder`].
    #[strum(serialize = "level")]
    Ladder,
    /// Destroys as many of the opponent's tokens as it can.
    Attack,
    /// Keeps as many tokens as it can still, and out of the opponent's reach.
    Defend,
    /// Grows, and ignores the opponent.
    Build,
    /// Repeats the opponent's last move, rotated by 180°.
    Mirror,
    /// Raises the smaller of the two populations.
    Cooperate,
    /// Attacks after a move that cost it tokens, and otherwise cooperates.
    Retaliate,
}

impl Level {
    /// Whether it takes a time or a number of positions.
    pub fn searches(self) -> bool {
        matches!(self, Self::Hard | Self::Expert)
    }
}

/// A level, and for one that searches perhaps a limit for each move, as in `hard:25ms` or `expert:1e6`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bot {
    level: Level,
    /// Its level on the ladder, from 1.
    number: usize,
    time: Option<Duration>,
    positions: Option<u64>,
    /// Overrides the level's evaluation weights.
    weights: Option<Weights>,
}

/// What a bot may use, apart from the board.
#[doc(hidden)]
pub struct Resources {
    /// For its own random choices. It should differ from the game's.
    seed: u64,
    /// They serve `expert`, if its limit is a time.
    workers: Workers,
    /// In place of the built-in ones.
    pub networks: Option<Networks>,
}

impl Resources {
    /// With one thread for each core, and no more than `threads`.
    pub fn new(seed: u64, threads: Option<NonZeroUsize>) -> Self {
        Self { seed, workers: Workers::new(threads), networks: None }
    }
}

impl FromStr for Bot {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        use Level::*;
        let (name, limit) = text.split_once(':').map_or((text, None), |(name, limit)| (name, Some(limit)));
        let levels = [
            Random, Easy, Medium, Hard, Expert, Ladder, Attack, Defend, Build, Mirror, Cooperate, Retaliate, Pass,
            Blocks,
        ];
        let bot = Self::new(one_of("bot", &levels, name)?);
        match limit.map(|limit| (limit, limit.strip_suffix("ms"))) {
            None if bot.level == Ladder => Err(Error::input("a level needs its number").help("such as level:3")),
            None => Ok(bot),
            Some((number, _)) if bot.level == Ladder => Self::ladder(number_in(1..=LEVELS.len(), "a level", number)?),
            Some(_) if !bot.level.searches() => {
                Err(Error::input(format!("{name} does not search, so it takes no limit")))
            }
            Some((_, Some(time))) => {
                let milliseconds = number_in(1..=MAX_MILLISECONDS, "a move's milliseconds", time)?;
                Ok(bot.or_time(Duration::from_millis(milliseconds as u64)))
            }
            Some((count, None)) => match parse_count(count).map(u64::try_from) {
                Ok(Ok(positions @ Self::MIN_POSITIONS..)) => Ok(bot.or_positions(positions)),
                _ => Err(Error::input(format!("{} is not a time, or 1,000 positions or more", quoted(count)))
                    .help(format!("such as {0}:25ms or {0}:1e6", bot.level))),
            },
        }
    }
}

impl fmt::Display for Bot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.level, self.positions, self.time) {
            (level @ Level::Ladder, ..) => write!(f, "{level}:{}", self.number),
            (level, Some(positions), _) if level.searches() => write!(f, "{level}:{positions}"),
            (level, _, Some(time)) if level.searches() => write!(f, "{level}:{}ms", time.as_millis()),
            (level, ..) => level.fmt(f),
        }
    }
}

impl Bot {
    /// The top level of the ladder, which plays as `hard` does with a million positions.
    pub const TOP_LEVEL: usize = LEVELS.len();

    #[doc(hidden)]
    pub const MIN_POSITIONS: u64 = 1000;

    /// Unless it is given a limit, a bot that searches takes 100 ms.
    pub fn new(level: Level) -> Self {
        Self { level, number: 1, time: None, positions: None, weights: None }
    }

    /// The level of the ladder with this number, from 1 to [`TOP_LEVEL`](Self::TOP_LEVEL).
    pub fn ladder(number: usize) -> Result<Self> {
        let number = number_in(1..=LEVELS.len(), "a level", &number.to_string())?;
        Ok(Self { number, ..Self::new(Level::Ladder) })
    }

    /// How it plays.
    pub fn level(&self) -> Level {
        self.level
    }

    /// Its number, if it is on the ladder.
    pub fn number(&self) -> Option<usize> {
        (self.level == Level::Ladder).then_some(self.number)
    }

    /// The opponent to try after beating this one, if this is on the ladder.
    pub fn next_on_ladder(&self) -> Option<Self> {
        self.number().map(|number| Self::ladder(number + 1).unwrap_or(Self::new(Level::Expert)))
    }

    /// Whether it has a time or a number of positions of its own.
    #[doc(hidden)]
    pub fn has_limit(&self) -> bool {
        self.time.is_some() || self.positions.is_some()
    }

    /// With this time for a move, if it searches and has no limit already.
    #[must_use]
    pub fn or_time(self, time: Duration) -> Self {
        Self { time: self.time.or((self.level.searches() && self.positions.is_none()).then_some(time)), ..self }
    }

    /// With about this many positions for a move, unless it has a limit already. It then plays alike on any machine.
    #[must_use]
    pub fn or_positions(self, positions: u64) -> Self {
        Self { positions: self.positions.or(self.time.is_none().then_some(positions)), ..self }
    }

    #[doc(hidden)]
    pub fn with_weights(self, weights: Weights) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// With the time that its `bank` allows for a move, unless it has a limit already.
    #[doc(hidden)]
    #[must_use]
    pub fn on_clock(self, clock: Clock, bank: Duration) -> Self {
        self.or_time(clock.time_to_spend(bank)).with_max_time(bank)
    }

    /// Caps the time for a move, whatever its own limit.
    pub(crate) fn with_max_time(self, time: Duration) -> Self {
        Self { time: Some(self.time.map_or(time, |own| own.min(time))), ..self }
    }

    /// Returns a legal move. `seed` is for the bot's own random choices, and should differ from the game's. `mirror`
    /// and `retaliate` play as if this were the first move; [`reply`](Self::reply) shows them the last one.
    pub fn choose(&self, position: &Position, seed: u64, control: &Control) -> Move {
        self.choose_after(position, None, &Resources::new(seed, None), control).0
    }

    /// Returns a legal move for the present position of a game.
    pub fn reply(&self, game: &Game, seed: u64, control: &Control) -> Move {
        self.reply_counting(game, &Resources::new(seed, None), control).0
    }

    /// Also returns the number of positions evaluated.
    #[doc(hidden)]
    pub fn reply_counting(&self, game: &Game, resources: &Resources, control: &Control) -> (Move, u64) {
        let last = game.positions().iter().zip(game.moves()).next_back();
        let last = last.map(|(before, played)| (before, played.unwrap_or_default()));
        self.choose_after(game.position(), last, resources, control)
    }

    pub(crate) fn choose_after(
        &self,
        position: &Position,
        last: Option<LastMove<'_>>,
        resources: &Resources,
        control: &Control,
    ) -> (Move, u64) {
        let deadline = self.or_time(DEFAULT_MOVE_TIME).time.map(|time| control.now() + time.mul_f32(TIME_USED));
        let limit = Limit { deadline, positions: self.positions };
        let mut evaluator = self.evaluator(position, last, resources);
        let mut draws = Sequence::new(resources.seed, Purpose::BOT, position.moves_made as u64);
        let mut best_of = |count: usize, draw: fn(&Position, &mut Sequence) -> Move| {
            let trials: Vec<_> = (0..count).map(|_| draw(position, &mut draws)).collect();
            let scored = evaluator.score_each(position, &trials);
            scored.into_iter().max_by(|a, b| a.value.total_cmp(&b.value)).unwrap_or_default().played
        };
        let chosen = match (self.level, self.effort()) {
            _ if position.terms.mode == Mode::Watch || position.outcome().is_some() => Move::default(),
            (Level::Pass, _) => Move::default(),
            (Level::Blocks, _) => block_move(position),
            _ if position.is_placing() => best_of(self.placing_trials(), random_cluster),
            (Level::Random, _) => random_move(position, &mut draws),
            (Level::Easy, _) => best_of(EASY_TRIALS, random_move),
            (Level::Mirror, _) => last.map_or(Move::default(), |(_, played)| mirrored(position, played)),
            (Level::Hard, _) => Search::new(&mut evaluator, limit, control).best(position).played,
            (Level::Expert, _) => expert_move(position, &mut evaluator, &resources.workers, limit, control),
            (_, Effort::Sample(count)) => {
                let chance = Sequence::new(!resources.seed, Purpose::BOT, position.moves_made as u64).fraction();
                best_of((count + chance as f32) as usize, plausible_move)
            }
            (_, Effort::Combine(breadth)) => Candidates::default().find(&mut evaluator, position, breadth)[0].played,
            (_, Effort::Search(positions)) => {
                let limit = Limit { positions: Some(positions), ..limit };
                Search::new(&mut evaluator, limit, control).best(position).played
            }
        };
        (chosen.sorted(), evaluator.positions)
    }

    /// That of a level of the ladder, or else that of `medium` and the strategies.
    fn effort(&self) -> Effort {
        if self.level == Level::Ladder { LEVELS[self.number - 1].0 } else { MEDIUM }
    }

    fn placing_trials(&self) -> usize {
        match (self.level, self.effort()) {
            (Level::Random, _) => 1,
            (Level::Easy, _) => 10,
            (Level::Hard | Level::Expert, _) | (_, Effort::Search(_)) => 1000,
            (_, Effort::Sample(count)) => (count as usize).min(100),
            (_, Effort::Combine(_)) => 100,
        }
    }

    fn evaluator(&self, position: &Position, last: Option<LastMove<'_>>, resources: &Resources) -> Evaluator {
        let (terms, tuned) = (&position.terms, Weights::tuned(position.terms.mode));
        let weights = match self.level {
            Level::Hard | Level::Expert => self.weights.unwrap_or(tuned),
            Level::Ladder => LEVELS[self.number - 1].1.map_or(tuned, Weights::with_last),
            _ => Weights::GREEDY,
        };
        let networks = || resources.networks.as_ref().unwrap_or_else(|| Networks::built_in());
        let criterion = match self.level {
            Level::Expert => Criterion::Network(networks().of(terms.mode)),
            Level::Attack => Criterion::Aim(Aim::Attack),
            Level::Defend => Criterion::Aim(Aim::Defend),
            Level::Build => Criterion::Aim(Aim::Build),
            Level::Retaliate if last.is_some_and(is_provoked) => Criterion::Aim(Aim::Attack),
            Level::Cooperate | Level::Retaliate => Criterion::Aim(Aim::Cooperate),
            _ => Criterion::Populations,
        };
        Evaluator::new(terms, weights, criterion)
    }
}

/// A search that is limited by positions runs on one thread, so that its result does not depend on their timing.
fn expert_move(
    position: &Position,
    evaluator: &mut Evaluator,
    workers: &Workers,
    limit: Limit,
    control: &Control,
) -> Move {
    let threads = if limit.positions.is_some() { 1 } else { workers.threads() };
    let mut evaluators = vec![evaluator.clone(); threads];
    let best = match &mut evaluators[..] {
        all if position.terms.mode == Mode::Coexist => best_plan(position, all, workers, limit, control),
        [one] => Search::new(one, limit, control).best(position),
        all => best_in_parallel(position, all, workers, limit, control),
    };
    evaluator.positions = evaluators.iter().map(|evaluator| evaluator.positions).sum();
    best.played
}
