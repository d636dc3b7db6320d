//! `ashlab models`: lists the built-in models, or prints one.

use ashlab_core::json::{self, ModelsJson};
use ashlab_core::{Rule, models};

use crate::{Result, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab models
  ashlab models resources > mine.toml
  ashlab run --rule mine.toml -o mine.gif")]
pub(crate) struct Args {
    /// Print this model's file, as a starting point for your own
    name: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let chosen: Option<Rule> = args.name.as_deref().map(str::parse).transpose()?;
    let text = match &chosen {
        Some(rule) if rule.model_text().is_none() => {
            return Err(format!("{rule} is not a model; `ashlab models` lists them").into());
        }
        _ if args.json => json::to_string(&ModelsJson::new(&chosen.map_or_else(models, |rule| vec![rule]))) + "\n",
        Some(rule) => rule.model_text().unwrap_or_default().into(),
        None => models().iter().map(|model| format!("{:<17}{}\n", model.to_string(), model.about())).collect(),
    };
    console::print(&text)
}
