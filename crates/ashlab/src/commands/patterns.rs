//! `ashlab patterns`.

use std::process::ExitCode;

use ashlab_core::{LibraryEntry, library};
use serde_json::json;

use crate::{Failure, console};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ashlab patterns oscillator")]
pub(crate) struct Args {
    /// List only the patterns whose name or description has all of these words
    words: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn main(args: &Args) -> Result<ExitCode, Failure> {
    let matches = |entry: &LibraryEntry| {
        let text = format!("{} {}", line(entry), entry.title).to_lowercase();
        args.words.iter().all(|word| text.contains(&word.to_lowercase()))
    };
    let found: Vec<_> = library().into_iter().filter(matches).collect();
    if args.json {
        let object = |entry: &LibraryEntry| {
            let LibraryEntry { name, title, discoverer, description, .. } = entry;
            json!({ "name": name, "title": title, "discoverer": discoverer, "description": description })
        };
        console::print(&format!("{}\n", json!({ "patterns": found.iter().map(object).collect::<Vec<_>>() })))?;
    } else if found.is_empty() {
        console::tell("no built-in pattern matches");
    } else {
        console::print(&found.iter().map(line).collect::<String>())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn line(entry: &LibraryEntry) -> String {
    let credit = entry.discoverer.as_ref().map_or_else(String::new, |discoverer| format!(" ({discoverer})"));
    format!("{:<16}{}{credit}\n", entry.name, entry.description)
}
