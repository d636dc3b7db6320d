//! `ashlab play`: sets up or resumes one game, and plays it in the terminal or between two bots.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use ashlab_core::Control;
use ashlab_core::game::{Game, Level, Mode, Player, Seat, Side, Terms};

use super::game_options::{BotOptions, GameOptions};
use super::game_summary::{GameJson, summary};
use super::progress::Interruption;
use super::run_options::settings;
use crate::play::{Session, on_screen};
use crate::{Result, console, signals, wording};

const HUMAN: &str = "human";
const DEFAULT_PLAYERS: [&str; 2] = [HUMAN, "easy"];
const DEFAULT_MOVE_TIME: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab play                          # you are white, against the easy bot
  ashlab play --black level:1          # the first of 19 levels, for a beginner
  ashlab play --black hard -o my.game  # saved after every move
  ashlab play my.game                  # resume it, or step through it
  ashlab play --black human --quick    # two people
  ashlab play --game watch --grid torus:32x16")]
pub(crate) struct Args {
    /// A saved game to resume
    #[arg(conflicts_with = "rules")]
    record: Option<PathBuf>,
    /// Who moves first: human, level:1 to level:19, random, easy, medium, hard, expert, or cmd:COMMAND [default: human]
    #[arg(long, value_name = "PLAYER")]
    white: Option<String>,
    /// Who moves second [default: easy]
    #[arg(long, value_name = "PLAYER", visible_alias = "against")]
    black: Option<String>,
    /// Save the game to this .game file after every move
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print one JSON object at the end
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: GameOptions,
    #[command(flatten)]
    bots: BotOptions,
}

impl Args {
    fn game(&self) -> Result<Game> {
        let Some(record) = &self.record else {
            let (terms, start) = self.rules.read()?;
            let mut game = Game::new(terms, &start, settings(&self.rules.seed, None, &None)?.seed)?;
            Side::BOTH.into_iter().zip(DEFAULT_PLAYERS).for_each(|(side, name)| game.set_name(side, name));
            return Ok(game);
        };
        let name = record.to_string_lossy();
        if !record.exists() && (name == HUMAN || name.parse::<Player>().is_ok()) {
            let help = format!("--black {name} picks your opponent");
            return Err(format!("there is no saved game called {name}\nhelp: {help}").into());
        }
        Ok(Game::load(record)?)
    }

    /// `None` for a human.
    fn player(&self, game: &mut Game, side: Side) -> Result<Option<Player>> {
        let (given, saved) = ([&self.white, &self.black][side as usize], &game.names()[side as usize]);
        let player = match given.as_ref().unwrap_or(saved) {
            _ if game.outcome().is_some() => return Ok(None),
            _ if game.position().terms().mode() == Mode::Watch => Some("pass".parse()?),
            // A record is untrusted input.
            name if given.is_none() && name.starts_with("cmd:") => {
                let cause = format!("{side} was the program {name:?}, and a record may not start a program");
                return Err(format!("{cause}\nhelp: name its player with --{side}").into());
            }
            name if given.is_none() && Player::names_file(name) => {
                let cause = format!("{side} was {name:?}, and a record may not open another file");
                return Err(format!("{cause}\nhelp: name its player with --{side}").into());
            }
            name if name.eq_ignore_ascii_case(HUMAN) => None,
            name if given.is_none() => self.bots.player(name).ok(),
            name => match self.bots.player(name) {
                Ok(player) => Some(player),
                Err(error) => Err(format!("--{side}: {}\nhelp: a person is {HUMAN}", wording::message(&*error)))?,
            },
        };
        if given.is_some() || player.is_some() {
            game.set_name(side, &player.as_ref().map_or(HUMAN.into(), Player::to_string));
        }
        Ok(player)
    }
}

/// The flags for the settings that differ from the default.
fn flags_of(terms: &Terms) -> String {
    let (mode, usual) = (terms.mode(), Terms::new(terms.mode()).settings());
    let flag = |(name, value)| {
        if name == "placed" { format!(" --start placed --tokens {value}") } else { format!(" --{name} {value}") }
    };
    let game = (mode != Mode::Duel).then(|| format!(" --game {mode}"));
    game.into_iter().chain(terms.settings().into_iter().filter(|setting| !usual.contains(setting)).map(flag)).collect()
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let (mut game, clock) = (args.game()?, args.bots.clock(Some(DEFAULT_MOVE_TIME))?);
    // This rejects a bad --nodes, even if no player uses it.
    args.bots.player("hard")?;
    let players = [args.player(&mut game, Side::White)?, args.player(&mut game, Side::Black)?];
    if let Some(path) = args.output.as_ref().filter(|&path| Some(path) != args.record.as_ref()) {
        Game::check_path(path)?;
        if path.exists() {
            return Err(format!("{0} exists already\nhelp: `ashlab play {0}` resumes it", path.display()).into());
        }
    }
    let has_terminal = io::stderr().is_terminal() && io::stdin().is_terminal();
    if !has_terminal && players.contains(&None) && game.outcome().is_none() {
        return Err("a person needs a terminal to play\nhelp: --white and --black may both be bots".into());
    }
    let control = Control::default();
    signals::catch(&control)?;
    let path = args.output.clone().or(args.record.clone());
    let _lock = path.as_deref().filter(|_| game.outcome().is_none()).map(Game::lock).transpose()?;
    let bots = || players.iter().flatten();
    let is_expert = |player: &Player| player.bot().is_some_and(|bot| bot.level() == Level::Expert);
    let uses_bank = args.bots.has_bank() || bots().any(|player| player.is_external() || is_expert(player));
    let mut session = Session::new(game, players, Seat { clock, uses_bank, ..Seat::default() }, path)?;
    let played = if has_terminal { on_screen(&mut session, &control) } else { session.play_without_screen(&control) };
    if session.is_unsaved && (control.is_cancelled() || played.is_err()) {
        session.save()?;
    }
    played?;
    let saved = session.path.as_ref().filter(|path| path.exists());
    console::print(&if args.json {
        Interruption(control.is_cancelled()).json(GameJson::new(&session.game))
    } else {
        let saved = saved.map_or(String::new(), |path| format!("record      {}\n", path.display()));
        let next = session.next_opponent().map(|(side, bot)| {
            let you = if side == Side::White { " --black human" } else { "" };
            format!("next        ashlab play --{side} {bot}{you}{}\n", flags_of(session.game.position().terms()))
        });
        summary(&session.game) + &saved + &next.unwrap_or_default()
    })
}
