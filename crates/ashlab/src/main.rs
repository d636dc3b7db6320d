//! The `ashlab` program. Each command turns its arguments into calls of `ashlab_core`, and prints the result.

mod commands;
mod console;
mod guide;
mod play;
mod screen;
mod server;
mod signals;
mod watch;
mod web_files;
mod wording;

use std::process::ExitCode;

use ashlab_core::FileGuard;
use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "Start with:
  ashlab serve
  ashlab run r-pentomino -g 1103 -o ash.png
  ashlab identify acorn
  ashlab run gosper-gun --watch
  ashlab play";

/// Run Conway's Game of Life and its variations, fast.
#[derive(Parser)]
#[command(name = "ashlab", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Building the arguments of every command would slow the start of each run.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Explore, play and learn in the browser
    Serve(Box<commands::serve::Args>),
    /// Write the lab as a static site, which runs in any browser with no server
    Site(commands::site::Args),
    /// Run a pattern or a random soup, and show the result
    Run(Box<commands::run::Args>),
    /// Say what a pattern is, or each in a folder
    Identify(commands::identify::Args),
    /// Count the objects that random soups turn into
    Census(commands::census::Args),
    /// List collisions, or find the gliders or catalysts that make a reaction work
    Collide(Box<commands::collide::Args>),
    /// Put patterns together, crop them, or run them backward
    Compose(commands::compose::Args),
    /// Find still lifes, oscillators, spaceships and parents, or prove that there are none
    Search(Box<commands::search::Args>),
    /// Repeat runs over a range of densities, sizes, rules or parameters, and give means with intervals
    Sweep(Box<commands::sweep::Args>),
    /// Run several rules from the same starts
    Compare(Box<commands::compare::Args>),
    /// Infer a model's parameters from a series or a later map, forecast, and compare scenarios
    Fit(Box<commands::inference::Fit>),
    /// Say which parameters a result depends on, by Sobol indices or Morris's screening
    Sensitivity(Box<commands::inference::Sensitivity>),
    /// Find a critical value from runs at several sizes
    Threshold(Box<commands::inference::Threshold>),
    /// Derive a rule's mean-field map and its fixed points
    Meanfield(commands::meanfield::Args),
    /// Work out a published result again, and write a report
    Reproduce(commands::reproduce::Args),
    /// Play the two-player game in the terminal, against a person or a bot
    Play(Box<commands::play::Args>),
    /// Solve puzzles that teach the game
    Puzzle(commands::puzzle::Args),
    /// Check a saved game, review it, or make it a GIF
    Replay(commands::replay::Args),
    /// Play many games between two bots, and rate them
    Match(Box<commands::game_match::Args>),
    /// Be a bot for a referee that speaks the protocol of the Game of Life and Death
    Bot(commands::bot::Args),
    /// Find the weights of the bots' evaluation by self-play
    Tune(Box<commands::tune::Args>),
    /// Train the networks of the expert bot by self-play
    Train(commands::train::Args),
    /// Write a pattern in another format
    Convert(commands::convert::Args),
    /// List the built-in models, or print one as a starting point
    Models(commands::models::Args),
    /// Search the built-in patterns, or your own folders
    Patterns(commands::patterns::Args),
    /// Write the lessons, or a sheet on any rule, as a PDF
    Guide(commands::guide::Args),
    /// Print a script with which a shell completes these commands
    Completions(commands::completions_and_man::Completions),
    /// Print the man page
    Man(commands::completions_and_man::Man),
}

/// Anything that ends a command with status 1.
type Failure = Box<dyn std::error::Error>;

type Result<T, E = Failure> = std::result::Result<T, E>;

/// The command with the arguments of all its subcommands.
fn whole_command() -> clap::Command {
    let mut command = Cli::command();
    command.build();
    command
}

/// Examples go into the help's template, where they are not wrapped, so a long one can still be pasted.
fn parse_arguments() -> Cli {
    let unwrapped = |command: clap::Command| {
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        command
            .help_template(format!("{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{{all-args}}\n\n{examples}"))
    };
    // Help is an error to clap, and is printed by the second parse.
    Cli::try_parse().unwrap_or_else(|error| {
        whole_command().mut_subcommands(unwrapped).try_get_matches().err().unwrap_or(error).exit()
    })
}

fn main() -> ExitCode {
    signals::ignore_file_size_signal();
    let status = FileGuard::default().run(|| {
        let status = run_command(parse_arguments().command).map(|()| ExitCode::SUCCESS).unwrap_or_else(|failure| {
            console::tell(&format!("error: {}", wording::message(&*failure)));
            ExitCode::FAILURE
        });
        for [kept, partial] in FileGuard::diverted() {
            let (kept, partial) = (kept.display(), partial.display());
            console::tell(&format!("warning: {kept} was left as it is, and the part that was done is in {partial}"));
        }
        status
    });
    signals::end_if_interrupted().map_or(status, ExitCode::from)
}

fn run_command(command: Command) -> Result<()> {
    match command {
        Command::Serve(args) => commands::serve::main(&args),
        Command::Site(args) => commands::site::main(&args),
        Command::Guide(args) => commands::guide::main(&args),
        Command::Run(args) => commands::run::main(&args),
        Command::Identify(args) => commands::identify::main(&args),
        Command::Census(args) => commands::census::main(&args),
        Command::Collide(args) => commands::collide::main(&args),
        Command::Compose(args) => commands::compose::main(&args),
        Command::Search(args) => commands::search::main(&args),
        Command::Sweep(args) => commands::sweep::main(&args),
        Command::Compare(args) => commands::compare::main(&args),
        Command::Fit(args) => commands::inference::main(&args),
        Command::Sensitivity(args) => commands::inference::main(&args),
        Command::Threshold(args) => commands::inference::main(&args),
        Command::Meanfield(args) => commands::meanfield::main(&args),
        Command::Reproduce(args) => commands::reproduce::main(&args),
        Command::Play(args) => commands::play::main(&args),
        Command::Puzzle(args) => commands::puzzle::main(&args),
        Command::Replay(args) => commands::replay::main(&args),
        Command::Match(args) => commands::game_match::main(&args),
        Command::Bot(args) => commands::bot::main(&args),
        Command::Tune(args) => commands::tune::main(&args),
        Command::Train(args) => commands::train::main(&args),
        Command::Convert(args) => commands::convert::main(&args),
        Command::Models(args) => commands::models::main(&args),
        Command::Patterns(args) => commands::patterns::main(&args),
        Command::Completions(args) => commands::completions_and_man::completions(&args, whole_command()),
        Command::Man(args) => commands::completions_and_man::man(&args, Cli::command()),
    }
}
