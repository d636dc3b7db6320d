//! A player that is not a person, and its seat at one game.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use ashlab_base::{Control, Error, Purpose, Result, Sequence, quoted};
use ashlab_game::{Bot, Clock, Game, Move, Position, Side};

use super::external_bot::Outside;

/// A built-in bot, or `cmd:COMMAND`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Player {
    /// One of ours.
    Bot(Bot),
    /// A program and its arguments. No shell reads them.
    Command(Vec<String>),
    /// A function of the caller's.
    Function(Strategy),
}

/// A named function that chooses moves. Like a bot, it sees the position and never the seed.
#[derive(Clone)]
pub struct Strategy(String, Arc<dyn Fn(&Position) -> Move + Send + Sync>);

impl Strategy {
    /// An illegal move from `choose` is an error.
    pub fn new(name: &str, choose: impl Fn(&Position) -> Move + Send + Sync + 'static) -> Self {
        Self(name.into(), Arc::new(choose))
    }
}

impl fmt::Debug for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl PartialEq for Strategy {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.1, &other.1)
    }
}

impl FromStr for Player {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some(command) = text.strip_prefix("cmd:") else {
            return text.parse().map(Self::Bot).map_err(|error: Error| error.help("cmd:COMMAND is an outside program"));
        };
        let words = shell_words::split(command).ok().filter(|words| !words.is_empty());
        words
            .map(Self::Command)
            .ok_or_else(|| Error::input(format!("{} has no command, or an open quote", quoted(text))))
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bot(bot) => bot.fmt(f),
            Self::Command(words) => write!(f, "cmd:{}", shell_words::join(words)),
            Self::Function(strategy) => f.write_str(&strategy.0),
        }
    }
}

enum Mind {
    Bot { bot: Bot, seed: u64 },
    Outside(Outside),
    Function(Strategy),
}

/// A player that has joined a game. An outside program lives as long as this does.
pub struct Contender {
    mind: Mind,
    /// How many positions a built-in bot has judged.
    pub(super) positions: u64,
}

impl Player {
    /// Takes a side. With `shows_errors`, a program's standard error is ours; otherwise it is dropped.
    pub fn join(&self, game: &Game, side: Side, clock: Clock, shows_errors: bool) -> Result<Contender> {
        let mind = match self {
            Self::Bot(bot) => {
                // The generator cannot be run backwards without its key, so this tells nothing of the coins.
                let seed = Sequence::new(game.seed, Purpose::BOT, u64::MAX - side as u64).word();
                Mind::Bot { bot: bot.or_time(clock.per_move), seed }
            }
            Self::Function(strategy) => Mind::Function(strategy.clone()),
            Self::Command(words) if words.is_empty() => return Err(Error::input("an outside bot needs a command")),
            Self::Command(words) => Mind::Outside(Outside::start(words, game, side, clock, shows_errors)?),
        };
        Ok(Contender { mind, positions: 0 })
    }
}

impl Contender {
    /// Makes the next move, unless `control` is cancelled first. Says what an outside program did wrong, if anything new.
    pub fn take_turn(&mut self, game: &mut Game, control: &Control) -> Result<Option<String>> {
        let (chosen, is_news) = match &mut self.mind {
            Mind::Bot { bot, seed } => {
                let (chosen, positions) = bot.choose_counting(game.position(), *seed, control);
                self.positions += positions;
                (Ok(chosen), false)
            }
            Mind::Function(strategy) => (Ok(strategy.1(game.position())), false),
            Mind::Outside(outside) => {
                let is_running = !outside.is_shut_down();
                (outside.ask(game, control), is_running)
            }
        };
        match chosen {
            _ if control.is_cancelled() => Ok(None),
            Ok(chosen) => game.play(chosen).map(|()| None),
            Err(fault) => {
                let fault = format!("{} {fault}", game.position().mover());
                game.fault(&fault).map(|()| is_news.then_some(fault))
            }
        }
    }
}
