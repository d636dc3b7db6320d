//! The `ashlab` program. Each command turns its arguments into calls of `ashlab_core`, and prints what comes back.

mod commands;
mod console;
mod signals;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Run Conway's Game of Life and its variations, fast.
#[derive(Parser)]
#[command(
    name = "ashlab",
    version,
    after_help = "Start with:\n  ashlab run r-pentomino -g 1103 -o ash.png\n  ashlab run gosper-gun --watch"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a pattern or a random soup, and show the result
    Run(Box<commands::run::Args>),
    /// Write a pattern in another format
    Convert(commands::convert::Args),
    /// List the built-in models, or print one as a starting point
    Models(commands::models::Args),
    /// List the built-in patterns
    Patterns(commands::patterns::Args),
}

/// Anything that ends a command with status 1.
type Failure = Box<dyn std::error::Error>;

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => commands::run::main(&args),
        Command::Convert(args) => commands::convert::main(&args),
        Command::Models(args) => commands::models::main(&args),
        Command::Patterns(args) => commands::patterns::main(&args),
    };
    outcome.unwrap_or_else(|failure| {
        console::tell(&format!("error: {failure}"));
        ExitCode::FAILURE
    })
}
