//! `ashlab bot`: a built-in bot that speaks the bot protocol on the standard streams.

use std::io::{self, BufRead, IsTerminal, Read};

use ashlab_core::game::BotClient;

use super::run_options::settings;
use crate::{Result, console, wording};

/// Far more than the largest field takes.
const MAX_LINE_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ashlab match 'cmd:ashlab bot --level medium' easy --game golad")]
pub(crate) struct Args {
    /// level:1 to level:19, random, easy, medium, hard or expert. The last two spend what their time bank allows, unless
    /// they have a limit such as hard:25ms or expert:1e6 (positions)
    #[arg(long, value_name = "L", default_value = "hard")]
    level: String,
    /// Fix the bot's random choices [default: drawn]
    #[arg(long, value_name = "N")]
    seed: Option<String>,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let mut client = BotClient::new(args.level.parse()?, settings(&args.seed, None, &None)?.seed)?;
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    if input.is_terminal() {
        console::tell("This waits for a referee's lines, until Ctrl-D. To play against a bot, use `ashlab play`.");
    }
    while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        let answer =
            client.receive(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}')).unwrap_or_else(|error| {
                console::tell(&format!("warning: passing, since {}", wording::message(&error)));
                Some("pass".into())
            });
        answer.iter().try_for_each(|answer| console::print(&format!("{answer}\n")))?;
        line.clear();
    }
    Ok(())
}
