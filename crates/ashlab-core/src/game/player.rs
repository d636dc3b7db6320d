//! Computer players: built-in bots, external programs, and functions supplied by the caller.

use std::str::FromStr;
use std::sync::Arc;

use ashlab_base::{Control, Error, Purpose, Result, Sequence, quoted};
use ashlab_game::{Bot, Clock, Game, Move, Position, Side};

use super::external_bot::ExternalBot;

/// A built-in bot, or `cmd:COMMAND`.
#[derive(Clone, Debug, PartialEq, derive_more::Display)]
#[non_exhaustive]
pub enum Player {
    /// A built-in bot.
    Bot(Bot),
    /// A program and its arguments, which are not passed through a shell.
    #[display("cmd:{}", shell_words::join(_0))]
    Command(Vec<String>),
    /// A function supplied by the caller.
    #[display("{}", _0.0)]
    Function(Strategy),
}

/// A named function that chooses moves. Like a bot, it sees the position and never the seed.
#[derive(Clone, derive_more::Debug)]
#[debug("{_0}")]
pub struct Strategy(String, Arc<dyn Fn(&Position) -> Move + Send + Sync>);

impl Strategy {
    /// An illegal move from `choose` is an error.
    pub fn new(name: &str, choose: impl Fn(&Position) -> Move + Send + Sync + 'static) -> Self {
        Self(name.into(), Arc::new(choose))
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
        let words =
            if cfg!(windows) { split_with_plain_backslashes(command) } else { shell_words::split(command).ok() };
        let words = words.filter(|words| !words.is_empty());
        let words = words.ok_or_else(|| Error::input(format!("{} has no command, or an open quote", quoted(text))))?;
        Ok(Self::Command(words))
    }
}

/// Splits a command as Windows users write it. A backslash is part of a path, and an apostrophe quotes only at the start
/// of a word, since a path may hold one too.
fn split_with_plain_backslashes(command: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for letter in command.chars() {
        match quote {
            Some(closing) if letter == closing => quote = None,
            None if letter.is_whitespace() => words.extend(word.take()),
            None if letter == '"' || (letter == '\'' && word.is_none()) => {
                word.get_or_insert_default();
                quote = Some(letter);
            }
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

enum PlayerKind {
    Bot { bot: Bot, seed: u64 },
    External(ExternalBot),
    Function(Strategy),
}

/// A player that has joined a game. An external program runs until this is dropped.
pub struct ActivePlayer {
    kind: PlayerKind,
    /// How many positions a built-in bot has evaluated.
    pub(super) positions: u64,
}

#[doc(hidden)]
impl Player {
    /// Joins a game. With `shows_errors`, a program inherits standard error; otherwise that is discarded.
    pub fn join(&self, game: &Game, side: Side, clock: Clock, shows_errors: bool) -> Result<ActivePlayer> {
        let kind = match self {
            Self::Bot(bot) => {
                // The generator cannot be inverted without its key, so this seed reveals nothing about the coin tosses.
                let seed = Sequence::new(game.seed(), Purpose::BOT, u64::MAX - side as u64).word();
                PlayerKind::Bot { bot: bot.or_time(clock.per_move), seed }
            }
            Self::Function(strategy) => PlayerKind::Function(strategy.clone()),
            Self::Command(words) if words.is_empty() => return Err(Error::input("an outside bot needs a command")),
            Self::Command(words) => PlayerKind::External(ExternalBot::start(words, game, side, clock, shows_errors)?),
        };
        Ok(ActivePlayer { kind, positions: 0 })
    }
}

impl ActivePlayer {
    /// Makes the next move, unless cancelled. Returns an external program's fault, if it was still running.
    pub fn take_turn(&mut self, game: &mut Game, control: &Control) -> Result<Option<String>> {
        let (chosen, is_new_fault) = match &mut self.kind {
            PlayerKind::Bot { bot, seed } => {
                let (chosen, positions) = bot.choose_counting(game.position(), *seed, control);
                self.positions += positions;
                (Ok(chosen), false)
            }
            PlayerKind::Function(strategy) => (Ok(strategy.1(game.position())), false),
            PlayerKind::External(program) => {
                let is_running = program.is_running();
                (program.ask(game, control), is_running)
            }
        };
        match chosen {
            _ if control.is_cancelled() => Ok(None),
            Ok(chosen) => game.play(chosen).map(|()| None),
            Err(fault) => {
                let fault = format!("{} {fault}", game.position().mover());
                game.fault(&fault).map(|()| is_new_fault.then_some(fault))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_command_keeps_its_backslashes() {
        let words = split_with_plain_backslashes(r#"C:\O'Neil\py.exe  "my bots\a.py" 'b c\' "" --to=\\host\x"#);
        assert_eq!(words.unwrap(), [r"C:\O'Neil\py.exe", r"my bots\a.py", r"b c\", "", r"--to=\\host\x"]);
        assert_eq!(split_with_plain_backslashes(r#"bot "open"#), None);
    }
}
