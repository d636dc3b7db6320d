//! The options that `play`, `match` and `tune` share: the game's settings, and the bots' limits.

use std::path::Path;
use std::time::Duration;

use ashlab_core::game::{Bot, Clock, Layout, Mode, Player, Start, Terms};
use ashlab_core::{Pattern, ReadOptions};

use super::parse_values::{read, whole};
use crate::wording::in_flag;
use crate::{Failure, Result, console};

const MAX_MILLISECONDS: u64 = 600_000;

#[derive(clap::Args)]
#[command(next_help_heading = "Game")]
#[group(id = "rules", multiple = true)]
pub(super) struct GameOptions {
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
    /// mirrored, scattered, mixed, placed (by the players), or a pattern file in two colours [default: mirrored;
    /// scattered in coexist and watch]
    #[arg(long, value_name = "START")]
    start: Option<String>,
    /// Each side's tokens at the start [default: to suit the board]
    #[arg(long, value_name = "N")]
    tokens: Option<String>,
    /// Fix the start, the coin tosses and the bots' random choices [default: drawn, and reported]
    #[arg(long, value_name = "N")]
    pub(super) seed: Option<String>,
}

impl GameOptions {
    pub(super) fn read(&self) -> Result<(Terms, Start)> {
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
            value.iter().try_for_each(|value| terms.set(name, value)).map_err(in_flag(&format!("--{name}")))?;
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
pub(super) struct BotOptions {
    /// Milliseconds for each move of `hard`, `expert` and an outside bot [default: 100; 1,000 in play]
    #[arg(long, value_name = "MS")]
    move_time: Option<String>,
    /// Milliseconds that each bot starts with, and can save up to [default: 10,000 if an outside bot plays, and for
    /// `expert` in play; otherwise none]
    #[arg(long, value_name = "MS")]
    time_bank: Option<String>,
    /// Limit `hard` and `expert` to this many positions for each move instead of a time, so that they play the same on
    /// any machine
    #[arg(long, value_name = "N")]
    nodes: Option<String>,
}

impl BotOptions {
    pub(super) fn clock(&self, default_move_time: Option<Duration>) -> Result<Clock> {
        let time = |text: &str| match super::parse_values::count(text.trim_end_matches("ms"))? {
            milliseconds @ 1..=MAX_MILLISECONDS => Ok(Duration::from_millis(milliseconds)),
            _ => Err(Failure::from("a time is from 1 to 600,000 milliseconds")),
        };
        let mut clock = Clock::default();
        clock.per_move = read("--move-time", &self.move_time, time)?.or(default_move_time).unwrap_or(clock.per_move);
        clock.bank = read("--time-bank", &self.time_bank, time)?.unwrap_or(clock.bank.max(clock.per_move));
        Ok(clock)
    }

    pub(super) fn has_bank(&self) -> bool {
        self.time_bank.is_some()
    }

    pub(super) fn player(&self, name: &str) -> Result<Player> {
        let positions = |nodes: &str| match super::parse_values::count(nodes)? {
            positions @ Bot::MIN_POSITIONS.. => Ok(positions),
            _ => Err(Failure::from("a bot needs 1,000 positions or more")),
        };
        let positions = read("--nodes", &self.nodes, positions)?;
        Ok(positions.into_iter().fold(name.parse()?, Player::or_positions))
    }
}
