//! `ashlab tune`.

use std::process::ExitCode;

use ashlab_core::game::{Bot, Level, Match, Player, Tuning};
use serde_json::json;

use super::game::{Rules, described};
use super::options::settings;
use super::values::{count, read};
use super::watching::watched;
use crate::{Failure, console};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ashlab tune --game golad --games 1000 --seed 1")]
pub(crate) struct Args {
    /// How many games; the last fifth check the result
    #[arg(long, value_name = "N", default_value = "5000")]
    games: Option<String>,
    /// The positions that the bot judges for each move
    #[arg(long, value_name = "N", default_value = "20000")]
    nodes: Option<String>,
    /// The most games at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: Rules,
}

pub(crate) fn main(args: &Args) -> Result<ExitCode, Failure> {
    let ((terms, start), settings) = (args.rules.read()?, settings(&args.rules.seed, None, &args.threads)?);
    let mut like = Match::new([(); 2].map(|()| Player::Bot(Bot::new(Level::Hard))), terms, settings.seed);
    (like.start, like.threads) = (start, settings.threads);
    like.games = read("--games", &args.games, count)?.unwrap_or_default();
    let positions = read("--nodes", &args.nodes, count)?.unwrap_or_default();
    let (Tuning { leads, cushion, check, .. }, ending) =
        watched(Some("game"), like.games, |control| Tuning::run(&like, positions, control))?;
    console::print(&if args.json {
        ending.json(json!({ "seed": like.seed, "leads": leads, "cushion": cushion, "games": check.games, "score": check.score()[1] })
        )
    } else {
        let (terms, score) = (described(&terms), super::contest::score(&check));
        format!(
            "game        {terms}\nseed        {}\nleads       {leads:.3?}\ncushion     {cushion:.1}\nscore       {score} against even weights, in {} games\n",
            like.seed, check.games
        )
    })?;
    Ok(ExitCode::SUCCESS)
}
