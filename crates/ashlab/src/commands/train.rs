//! `ashlab train`: trains the networks of `expert` by self-play.

use std::path::PathBuf;

use ashlab_core::Settings;
use ashlab_core::game::{Networks, Training};
use serde_json::json;

use super::parse_values::{count, read};
use super::progress::with_progress;
use super::run_options::settings;
use crate::{Result, console};

#[derive(clap::Args)]
#[command(after_help = "Example:
  ashlab train --seed 2 -o my.network
  ashlab match expert@my.network expert --nodes 1e4")]
pub(crate) struct Args {
    /// The .network file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The games of duel, and of coexist; golad has a quarter as many [default: 20,000]
    #[arg(long, value_name = "N")]
    games: Option<String>,
    /// Fix the games and the first weights [default: drawn, and reported]
    #[arg(long, value_name = "N")]
    seed: Option<String>,
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let Settings { seed, threads, .. } = settings(&args.seed, None, &args.threads)?;
    let mut training = Training::new(seed);
    training.games = read("--games", &args.games, count)?.unwrap_or(training.games);
    training.threads = threads;
    Networks::check_path(&args.output)?;
    let (networks, interruption) = with_progress(Some("round"), Training::rounds(), |control| training.run(control))?;
    networks.save(&args.output)?;
    let (games, path) = (training.games, args.output.display().to_string());
    console::print(&if args.json {
        interruption.json(json!({ "seed": seed, "games": games, "player": format!("expert@{path}") }))
    } else {
        format!("seed        {seed}\ngames       {games}\nplayer      expert@{path}\n")
    })
}
