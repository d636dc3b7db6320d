//! `ashlab completions` and `ashlab man`, which are generated from the definitions of the commands.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ashlab_core::game::Mode;
use ashlab_core::{EngineKind, Files, Study, models};
use clap::Command;
use clap_complete::Shell;

use crate::{Result, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab completions bash > ~/.local/share/bash-completion/completions/ashlab
  ashlab completions fish > ~/.config/fish/completions/ashlab.fish")]
pub(crate) struct Completions {
    /// The shell to write them for
    shell: Shell,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ashlab man | man -l -\n  ashlab man -o ~/.local/share/man/man1")]
pub(crate) struct Man {
    /// Write a page for each command into this folder, rather than print the main one
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub(crate) fn completions(args: &Completions, program: Command) -> Result<()> {
    let mut program = program.mut_subcommands(with_choices);
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "ashlab", &mut script);
    console::print(&String::from_utf8(script)?)
}

/// Commands read their own values, so clap does not know which ones to offer.
fn with_choices(command: Command) -> Command {
    let name = command.get_name().to_owned();
    command.mut_args(|arg| {
        let choices: Vec<String> = match (&*name, arg.get_id().as_str()) {
            ("models", "name") => models().iter().map(ToString::to_string).collect(),
            ("reproduce", "name") => Study::NAMES.iter().map(ToString::to_string).collect(),
            (_, "engine") => EngineKind::names().map(String::from).into(),
            (_, "game") => Mode::all().iter().map(ToString::to_string).collect(),
            _ => return arg,
        };
        arg.value_parser(choices.into_iter().map(|choice| &*choice.leak()).collect::<Vec<_>>())
    })
}

pub(crate) fn man(args: &Man, program: Command) -> Result<()> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let Some(folder) = &args.output else { return console::stream(|out| render(&clap_mangen::Man::new(program), out)) };
    std::fs::create_dir_all(folder).map_err(|error| format!("cannot write to {}: {error}", folder.display()))?;
    write_page(&program, folder)?;
    Ok(program.get_subcommands().try_for_each(|command| write_page(command, folder))?)
}

fn write_page(command: &Command, folder: &Path) -> ashlab_core::Result<()> {
    let page = clap_mangen::Man::new(command.clone()).source(concat!("ashlab ", env!("CARGO_PKG_VERSION")));
    Files::default().write(&folder.join(page.get_filename()), |out| render(&page, out))
}

fn render(page: &clap_mangen::Man, out: &mut dyn Write) -> io::Result<()> {
    let mut roff = Vec::new();
    page.render(&mut roff)?;
    let roff = String::from_utf8_lossy(&roff).replace("\nExamples:\n", "\n").replace("\nExample:\n", "\n");
    let roff = roff.replace("\n.SH VERSION\n", "\n.fi\n.SH VERSION\n");
    out.write_all(roff.replace("\n.SH EXTRA\n", "\n.SH EXAMPLES\n.nf\n").as_bytes())
}
