//! What the commands of the game have in common: its settings, and how its result is told.

use std::path::Path;
use std::time::Duration;

use ashlab_core::game::{Clock, Game, Layout, Mode, Outcome, Player, Start, Terms};
use ashlab_core::{Pattern, ReadOptions};
use serde_json::{Value, json};

use super::values::{read, whole};
use crate::wording::in_flag;
use crate::{Failure, console};

const MAX_MILLISECONDS: u64 = 600_000;

#[derive(clap::Args)]
#[command(next_help_heading = "Game")]
#[group(id = "rules", multiple = true)]
pub(super) struct Rules {
    /// duel, coexist, golad (the Game of Life and Death) or watch [default: duel]
    #[arg(long, value_name = "MODE", alias = "mode")]
    game: Option<String>,
    /// A short game, with three generations after each move
    #[arg(long)]
    quick: bool,
    /// box:WxH (dead edges) or torus:WxH, with sides from 4 to 32 [default: box:18x16]
    #[arg(long, value_name = "G", alias = "board")]
    grid: Option<String>,
    /// The cells that a move may change, from 1 to 8 [default: 2]
    #[arg(long, value_name = "N")]
    budget: Option<String>,
    /// The generations after each move, from 1 to 10 [default: 1]
    #[arg(short, long, value_name = "N")]
    generations: Option<String>,
    /// The most turns for each side [default: 25; 100 in golad; 500 in watch]
    #[arg(long, value_name = "N")]
    turns: Option<String>,
    /// Let a colour change one more cell in each of its first N turns, as in white:10
    #[arg(long, value_name = "COLOUR:N")]
    handicap: Option<String>,
    /// mirrored, scattered, mixed, placed (by the players), or a pattern file in two colours [default: mirrored; scattered in coexist and watch]
    #[arg(long, value_name = "START")]
    start: Option<String>,
    /// Each side's tokens at the start [default: to suit the board]
    #[arg(long, value_name = "N")]
    tokens: Option<String>,
    /// Fix the start, the coins and the bots' whims [default: drawn, and reported]
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<String>,
}

impl Rules {
    pub(super) fn read(&self) -> Result<(Terms, Start), Failure> {
        let terms = Terms::new(read("--game", &self.game, str::parse)?.unwrap_or(Mode::Duel));
        let (mut terms, mut start) = (if self.quick { terms.quick() } else { terms }, Start::default());
        start.tokens = read("--tokens", &self.tokens, whole("a number of tokens"))?;
        start.layout = read("--start", &self.start, layout)?;
        if let (Some(Layout::Pattern(pattern)), None) = (&start.layout, &self.grid)
            && pattern.grid().size().is_some()
        {
            terms.set("grid", &pattern.grid().to_string()).map_err(in_flag("--start"))?;
        }
        for (name, value) in [
            ("grid", &self.grid),
            ("budget", &self.budget),
            ("generations", &self.generations),
            ("turns", &self.turns),
            ("handicap", &self.handicap),
        ] {
            value.iter().try_for_each(|value| terms.set(name, value)).map_err(|error| format!("--{name}: {error}"))?;
        }
        Ok((terms, start))
    }
}

fn layout(text: &str) -> ashlab_core::Result<Layout> {
    text.parse().or_else(|unknown| {
        if !text.contains('.') && !Path::new(text).exists() {
            return Err(unknown);
        }
        let pattern = Pattern::load(text, &ReadOptions::default())?;
        console::warn(pattern.warnings());
        Ok(Layout::Pattern(pattern.into()))
    })
}

#[derive(clap::Args)]
#[command(next_help_heading = "Bots")]
pub(super) struct Thinking {
    /// Milliseconds for each move of `hard`, and of an outside bot [default: 100; 1,000 in play]
    #[arg(long, value_name = "MS")]
    move_time: Option<String>,
    /// Milliseconds that an outside bot starts with, and can save up to [default: 10,000]
    #[arg(long, value_name = "MS")]
    time_bank: Option<String>,
    /// Let `hard` judge this many positions for each move, in place of a time, so that it plays alike on any machine
    #[arg(long, value_name = "N")]
    nodes: Option<String>,
}

impl Thinking {
    pub(super) fn clock(&self, usual_move_time: Option<Duration>) -> Result<Clock, Failure> {
        let time = |text: &str| match super::values::count(text.trim_end_matches("ms"))? {
            milliseconds @ 1..=MAX_MILLISECONDS => Ok(Duration::from_millis(milliseconds)),
            _ => Err(Failure::from("a time is from 1 to 600,000 milliseconds")),
        };
        let mut clock = Clock::default();
        clock.per_move = read("--move-time", &self.move_time, time)?.or(usual_move_time).unwrap_or(clock.per_move);
        clock.bank = read("--time-bank", &self.time_bank, time)?.unwrap_or(clock.bank.max(clock.per_move));
        Ok(clock)
    }

    pub(super) fn player(&self, name: &str) -> Result<Player, Failure> {
        let limited = read("--nodes", &self.nodes, |nodes| format!("hard:{nodes}").parse().map(Player::Bot))?;
        limited.filter(|_| name.eq_ignore_ascii_case("hard")).map_or_else(|| Ok(name.parse()?), Ok)
    }
}

pub(super) fn described(terms: &Terms) -> String {
    terms.settings().iter().fold(terms.mode().to_string(), |words, (name, value)| format!("{words}, {name} {value}"))
}

/// How a game stands, in a sentence.
pub(crate) fn verdict(game: &Game) -> String {
    let (position, [white, black]) = (game.position(), game.position().populations());
    match (game.outcome(), game.forfeit()) {
        (None, _) => format!("unfinished, with {} to move in turn {}", position.mover(), position.turn()),
        (Some(outcome), Some(why)) => format!("{outcome} by forfeit: {why}"),
        (Some(outcome), _) if white.max(black) == 0 => format!("{outcome}: both have died out"),
        (Some(outcome), _) if white.min(black) == 0 => {
            format!("{outcome}: {} has died out", if white == 0 { "white" } else { "black" })
        }
        (Some(outcome), _) => format!("{outcome} at the turn limit, with {white} white tokens and {black} black"),
    }
}

pub(super) fn summary(game: &Game) -> String {
    let ([white, black], position) = (game.names(), game.position());
    let players = if position.terms().mode() == Mode::Watch {
        String::new()
    } else {
        format!("white (O)   {white}\nblack (X)   {black}\n")
    };
    let (terms, seed, moves) = (described(position.terms()), game.seed(), game.moves().len());
    format!("game        {terms}\n{players}seed        {seed}\nmoves       {moves}\nresult      {}\n", verdict(game))
}

pub(super) fn object(game: &Game) -> Value {
    let (position, outcome) = (game.position(), game.outcome());
    let [white, black] = position.populations();
    json!({
        "game": position.terms().mode().to_string(),
        "players": game.names(),
        "seed": game.seed(),
        "moves": game.moves().len(),
        "generation": position.generation(),
        "finished": outcome.is_some(),
        "winner": if let Some(Outcome::Won(side)) = outcome { Some(side.to_string()) } else { None },
        "score": if let Some(Outcome::Shared(score)) = outcome { Some(score) } else { None },
        "forfeit": game.forfeit(),
        "states": { "white": white, "black": black },
        "populations": game.positions().iter().map(|position| position.populations()).collect::<Vec<_>>(),
        "board": position.to_string().lines().collect::<Vec<_>>(),
    })
}
