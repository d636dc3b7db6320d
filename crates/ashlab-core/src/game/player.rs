//! Computer players: built-in bots, external programs, and functions supplied by the caller.

use std::num::NonZeroUsize;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use ashlab_base::{Control, Error, Result, quoted};
use ashlab_game::{Bot, Clock, Game, Level, Move, Networks, Position, Resources, Side};
use xxhash_rust::xxh3::xxh3_64;

use super::external_bot::ExternalBot;

/// A built-in bot, `expert@FILE`, or `cmd:COMMAND`.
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
    /// `expert`, with the networks from a file.
    #[display("{}@{}", _0.bot, _0.path)]
    Trained(Trained),
}

/// `expert`, and a file of [`Networks`] that has been read.
#[derive(Clone, Debug, PartialEq)]
pub struct Trained {
    bot: Bot,
    path: String,
    networks: Networks,
}

impl Trained {
    fn load(name: &str, path: &str) -> Result<Self> {
        let bot: Bot = name.parse()?;
        if bot.level() != Level::Expert {
            return Err(Error::input(format!("{bot} has no network; only expert does")));
        }
        Ok(Self { bot, path: path.into(), networks: Networks::load(path)? })
    }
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
            if let Some((name, path)) = text.split_once('@') {
                return Trained::load(name, path).map(Self::Trained);
            }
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
    /// It has a bank only if it is to use one.
    Bot {
        bot: Bot,
        resources: Resources,
        clock: Clock,
        bank: Option<Duration>,
    },
    External(ExternalBot),
    Function(Strategy),
}

/// The conditions on which a player joins a game.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seat {
    /// Its time control.
    pub clock: Clock,
    /// Whether a built-in bot spends the bank too, as an external one may, and not only the time for each move.
    pub uses_bank: bool,
    /// The most that a built-in bot may use.
    pub threads: Option<NonZeroUsize>,
    /// Whether a program inherits standard error. Otherwise that is discarded.
    pub shows_errors: bool,
}

/// A player that has joined a game. An external program runs until this is dropped.
pub struct ActivePlayer {
    kind: PlayerKind,
    /// How many positions a built-in bot has evaluated.
    pub(super) positions: u64,
}

#[doc(hidden)]
impl Player {
    pub fn is_external(&self) -> bool {
        matches!(self, Self::Command(_))
    }

    /// Whether a player with this name reads a file, which a name from a record must not be allowed to do.
    pub fn names_file(name: &str) -> bool {
        name.split_once('@').is_some_and(|(bot, _)| bot.parse::<Bot>().is_ok())
    }

    /// Its name, with a hash of any networks, whose file may have changed since an earlier game.
    pub(super) fn identity(&self) -> String {
        match self {
            Self::Trained(trained) => format!("{self} {:016x}", xxh3_64(&trained.networks.to_bytes())),
            _ => self.to_string(),
        }
    }

    pub fn bot(&self) -> Option<Bot> {
        if let Self::Bot(bot) | Self::Trained(Trained { bot, .. }) = self { Some(*bot) } else { None }
    }

    /// A built-in bot gets this many positions for a move, unless it has a limit already.
    #[must_use]
    pub fn or_positions(mut self, positions: u64) -> Self {
        if let Self::Bot(bot) | Self::Trained(Trained { bot, .. }) = &mut self {
            *bot = bot.or_positions(positions);
        }
        self
    }

    pub fn join(&self, game: &Game, side: Side, seat: Seat) -> Result<ActivePlayer> {
        let Seat { clock, uses_bank, threads, shows_errors } = seat;
        let built_in = |bot: Bot, networks: Option<Networks>| {
            let mut resources = Resources::new(game.seed_of_bot(side), threads);
            resources.networks = networks;
            PlayerKind::Bot { bot, resources, clock, bank: (uses_bank && !bot.has_limit()).then_some(clock.bank) }
        };
        let kind = match self {
            Self::Bot(bot) => built_in(*bot, None),
            Self::Trained(trained) => built_in(trained.bot, Some(trained.networks.clone())),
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
            PlayerKind::Bot { bot, resources, clock, bank } => {
                let asked = control.now();
                let bot = bank.map_or(bot.or_time(clock.per_move), |bank| bot.on_clock(*clock, bank));
                let (chosen, positions) = bot.reply_counting(game, resources, control);
                *bank = bank.map(|bank| clock.bank_after(bank, control.now() - asked));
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
