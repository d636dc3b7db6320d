//! `ashlab match`.

use std::path::PathBuf;
use std::process::ExitCode;

use ashlab_core::game::{Match, MatchReport, Mode};

use super::game::{Rules, Thinking, described};
use super::options::settings;
use super::values::{count, read};
use super::watching::watched;
use crate::{Failure, console};

const EXAMPLES: &str = "Examples:
  ashlab match medium easy --games 200
  ashlab match hard hard:25ms --game golad --games 20 -o games
  ashlab match medium 'cmd:python3 examples/bot.py'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// random, easy, medium, hard, hard:25ms, hard:1e6 (positions), pass, blocks, or cmd:COMMAND
    #[arg(value_name = "A")]
    first: String,
    /// Its opponent
    #[arg(value_name = "B")]
    second: String,
    /// How many games; each start is played twice, with the colours swapped [default: 100]
    #[arg(long, value_name = "N")]
    games: Option<String>,
    /// The most games at once [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<String>,
    /// Save a record of each game in this folder; the same command then finishes an interrupted match, also with more games
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Let outside bots write to standard error
    #[arg(short, long)]
    verbose: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    thinking: Thinking,
}

pub(crate) fn main(args: &Args) -> Result<ExitCode, Failure> {
    let ((terms, start), settings) = (args.rules.read()?, settings(&args.rules.seed, None, &args.threads)?);
    let players = [args.thinking.player(&args.first)?, args.thinking.player(&args.second)?];
    let mut contest = Match::new(players, terms, settings.seed);
    (contest.start, contest.clock, contest.threads) = (start, args.thinking.clock(None)?, settings.threads);
    (contest.records, contest.shows_errors) = (args.output.clone(), args.verbose);
    contest.seed = contest.saved_seed()?.filter(|_| args.rules.seed.is_none()).unwrap_or(contest.seed);
    contest.games = read("--games", &args.games, count)?.unwrap_or(contest.games);
    let (report, ending) = watched(Some("game"), contest.games, |control| contest.play(control))?;
    if report.games == 0 {
        return Err("it was interrupted before any game was over".into());
    } else if report.games % 2 == 1 {
        console::warn(&["the number of games is odd, so the first player had white once more".into()]);
    }
    for (player, showing) in contest.players.iter().zip(&report.players) {
        let warning = |first| {
            format!(
                "{player} made {} faults; the first was in {first} (--verbose shows its own errors)",
                showing.faults
            )
        };
        console::warn(showing.first_fault.as_ref().map(warning).as_slice());
    }
    console::print(&if args.json {
        ending.json(ashlab_core::json::contest(&contest, &report))
    } else {
        text(&contest, &report)
    })?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn score(report: &MatchReport) -> String {
    let [low, score, high] = report.score().map(|share| 100.0 * share);
    format!("{score:.1}% ({low:.1} to {high:.1})")
}

fn text(contest: &Match, report: &MatchReport) -> String {
    let ([first, second], games) = (&contest.players, report.games.max(1) as f64);
    let remarks = [
        (report.resumed > 0).then(|| format!("; {} were in the folder", report.resumed)),
        (report.distinct_games < report.games)
            .then(|| format!("; {} distinct, and repeats do not narrow the intervals", report.distinct_games)),
    ];
    let remarks: String = remarks.into_iter().flatten().collect();
    let mut rows = vec![
        ("game", described(&contest.terms)),
        ("seed", contest.seed.to_string()),
        ("games", format!("{}, of {:.1} turns on average{remarks}", report.games, report.turns as f64 / games)),
    ];
    if contest.terms.mode() == Mode::Coexist {
        rows.push((
            "score",
            format!("{:.1} on average, shared by {first} and {second}", report.shared_score as f64 / games),
        ));
    } else {
        let ([wins, losses], draws) = (report.players.each_ref().map(|player| player.wins), report.draws);
        let [least, elo, most] = report.elo().map(|points| format!("{points:+.0}").replace("inf", "∞"));
        rows.extend([
            ("wins", format!("{wins} for {first}, {losses} for {second}, and {draws} drawn")),
            ("white wins", format!("{} of the {} that were decided", report.first_player_wins, wins + losses)),
            ("score", format!("{} for {first}", score(report))),
            ("Elo", format!("{elo} ({least} to {most}); the intervals are 95%")),
        ]);
    }
    rows.iter().map(|(name, value)| format!("{name:12}{}\n", value.replace(char::is_control, "\u{fffd}"))).collect()
}
