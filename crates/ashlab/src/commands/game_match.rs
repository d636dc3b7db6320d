//! `ashlab match`: plays many games between two bots, and rates them.

use std::path::PathBuf;

use ashlab_core::game::{Match, MatchReport, Mode, Showing};

use super::game_options::{BotOptions, GameOptions};
use super::game_summary::settings_text;
use super::parse_values::{count, read};
use super::progress::with_progress;
use super::run_options::settings;
use crate::{Result, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab match medium easy --games 200
  ashlab match hard hard:25ms --game golad --games 20 -o games
  ashlab match medium 'cmd:python3 examples/bot.py'")]
pub(crate) struct Args {
    /// level:1 to level:19, random, easy, medium, hard, expert, hard:25ms, expert:1e6 (positions), expert@FILE.network,
    /// attack, defend, build, mirror, cooperate, retaliate, pass, blocks, or cmd:COMMAND
    #[arg(value_name = "A")]
    first: String,
    /// Its opponent
    #[arg(value_name = "B")]
    second: String,
    /// How many games; each start is played twice, with the colours swapped [default: 100]
    #[arg(long, value_name = "N")]
    games: Option<String>,
    /// The most threads; each plays a game, and any that are left help `expert` [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<String>,
    /// Save a record of each game in this folder; the same command then finishes an interrupted match, also with more
    /// games
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Let outside bots write to standard error
    #[arg(short, long)]
    verbose: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: GameOptions,
    #[command(flatten)]
    bots: BotOptions,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let (terms, start) = args.rules.read()?;
    let settings = settings(&args.rules.seed, None, &args.threads)?;
    let players = [args.bots.player(&args.first)?, args.bots.player(&args.second)?];
    let mut contest = Match::new(players, terms, settings.seed);
    contest.start = start;
    contest.clock = args.bots.clock(None)?;
    contest.uses_bank = args.bots.has_bank();
    contest.threads = settings.threads;
    contest.records = args.output.clone();
    contest.shows_errors = args.verbose;
    contest.seed = contest.saved_seed()?.filter(|_| args.rules.seed.is_none()).unwrap_or(contest.seed);
    contest.games = read("--games", &args.games, count)?.unwrap_or(contest.games);
    let (report, interruption) = with_progress(Some("game"), contest.games, |control| contest.play(control))?;
    if report.games == 0 {
        return Err("it was interrupted before any game was over".into());
    } else if report.games % 2 == 1 {
        console::warn(&["the number of games is odd, so the first player had white once more".into()]);
    }
    for (player, Showing { faults, first_fault, .. }) in contest.players.iter().zip(&report.players) {
        let warning =
            |first| format!("{player} made {faults} faults; the first was in {first} (--verbose shows its own errors)");
        console::warn(first_fault.as_ref().map(warning).as_slice());
    }
    let json = || interruption.json(ashlab_core::json::contest(&contest, &report));
    console::print(&if args.json { json() } else { text(&contest, &report) })
}

pub(super) fn score(report: &MatchReport) -> String {
    let [low, score, high] = report.score().map(|share| 100.0 * share);
    format!("{score:.1}% ({low:.1} to {high:.1})")
}

fn text(contest: &Match, report: &MatchReport) -> String {
    let ([first, second], games) = (&contest.players, report.games.max(1) as f64);
    let mut remarks = String::new();
    remarks.extend((report.resumed > 0).then(|| format!("; {} were in the folder", report.resumed)));
    if report.distinct_games < report.games {
        remarks += &format!("; {} distinct, and repeats do not narrow the intervals", report.distinct_games);
    }
    let mut rows = vec![
        ("game", settings_text(&contest.terms)),
        ("seed", contest.seed.to_string()),
        ("games", format!("{}, of {:.1} turns on average{remarks}", report.games, report.turns as f64 / games)),
    ];
    if contest.terms.mode() == Mode::Coexist {
        let mean = report.shared_score as f64 / games;
        rows.push(("score", format!("{mean:.1} on average, shared by {first} and {second}")));
    } else {
        let ([wins, losses], draws) = (report.players.each_ref().map(|player| player.wins), report.draws);
        let [low, elo, high] = report.elo().map(|points| format!("{points:+.0}").replace("inf", "∞"));
        rows.extend([
            ("wins", format!("{wins} for {first}, {losses} for {second}, and {draws} drawn")),
            ("white wins", format!("{} of the {} that were decided", report.first_player_wins, wins + losses)),
            ("score", format!("{} for {first}", score(report))),
            ("Elo", format!("{elo} ({low} to {high}); the intervals are 95%")),
        ]);
    }
    rows.iter().map(|(name, value)| format!("{name:12}{}\n", value.replace(char::is_control, "\u{fffd}"))).collect()
}
