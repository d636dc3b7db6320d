//! `ashlab collide`: lists the collisions of two objects.

use std::path::{Path, PathBuf};

use ashlab_core::json::CollisionsJson;
use ashlab_core::{Collision, Collisions, Control, Inquiry, Kind, ReadOptions, Tally, with_commas};

use super::analysis_options::AnalysisOptions;
use super::progress::with_progress;
use super::start_flags::{self, RuleFolders};
use crate::wording::in_flag;
use crate::{Result, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab collide glider glider -o gallery.html
  ashlab collide glider lwss --makes beehive")]
pub(crate) struct Args {
    /// A spaceship: a pattern file, a name from `ashlab patterns`, or an apgcode
    first: PathBuf,
    /// A spaceship, a still life or an oscillator
    second: PathBuf,
    /// List only the collisions that leave what this pattern is or settles into, or `nothing`; may be repeated
    #[arg(long, value_name = "OBJECT")]
    makes: Vec<PathBuf>,
    /// ...and that leave nothing else
    #[arg(long, requires = "makes")]
    only: bool,
    /// Write a gallery as .html, or a table as .csv; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    analysis: AnalysisOptions,
    /// B3/S23, HighLife, p2life, a .rule file... [default: the files', or Life]
    #[arg(short, long, value_name = "R", help_heading = "Start")]
    rule: Option<String>,
    /// It must be the plane: `plane` removes the edges that a file gives
    #[arg(long, value_name = "G", help_heading = "Start")]
    grid: Option<String>,
    #[command(flatten)]
    rules: RuleFolders,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let inquiry = args.analysis.inquiry(None)?;
    let mut options = args.rules.options(args.rule.as_ref(), Some(&args.first))?;
    args.grid.iter().try_for_each(|grid| options.set_grid(grid)).map_err(in_flag("--grid"))?;
    args.output.iter().try_for_each(Collisions::check_output)?;
    let (first, second) = (start_flags::load(&args.first, &options)?, start_flags::load(&args.second, &options)?);
    options.rule = Some(first.rule().clone());
    let products = args.makes.iter().map(|source| product(source, &options, &inquiry)).collect::<Result<Vec<_>, _>>();
    let products = products.map_err(in_flag("--makes"))?;
    let (mut collisions, interruption) =
        with_progress(None, 1000, |control| inquiry.collide(&first, &second, control))?;
    let total = collisions.list.len();
    let unsettled = collisions.list.iter().filter(|collision| collision.outcome.objects.is_none()).count();
    if !products.is_empty() {
        collisions.keep_making(&products.concat(), args.only || products.iter().any(Vec::is_empty));
    }
    args.output.iter().try_for_each(|path| collisions.save(path))?;
    let seed = (!collisions.rule.is_deterministic()).then_some(inquiry.settings.seed);
    console::print(&match args.json {
        true => interruption.json(CollisionsJson::new(&collisions, seed, total, unsettled)?),
        false => text(&collisions, seed, total, unsettled)?,
    })
}

fn product(source: &Path, options: &ReadOptions, inquiry: &Inquiry) -> Result<Vec<Tally>> {
    if source == Path::new("nothing") {
        return Ok(Vec::new());
    }
    let identity = inquiry.identify(&start_flags::load(source, options)?, &Control::default())?;
    let unsettled = || format!("{} does not settle into objects\nhelp: what it is: {identity}", source.display());
    Ok(identity.objects.clone().ok_or_else(unsettled)?)
}

fn text(collisions: &Collisions, seed: Option<u64>, total: usize, unsettled: usize) -> Result<String> {
    let mut rows = vec![["lifespan", "start", "leaves"].map(String::from).to_vec()];
    for Collision { start, outcome, .. } in &collisions.list {
        let leaves = match &outcome.objects {
            Some(objects) if objects.is_empty() => "nothing".into(),
            Some(objects) => objects.iter().map(Tally::to_string).collect::<Vec<_>>().join(", "),
            None => outcome.to_string(),
        };
        rows.push(vec![outcome.lifespan.map(with_commas).unwrap_or_default(), start.to_bare_rle()?, leaves]);
    }
    let ([first, second], shown) = (&collisions.names, collisions.list.len());
    let vanishing = collisions.list.iter().filter(|collision| collision.outcome.kind == Kind::Dies).count();
    let (count, verb) = if shown == total { (vanishing, "leave nothing") } else { (shown, "fit") };
    let [total, count] = [total, count].map(with_commas);
    let mut text = if shown == 0 { String::new() } else { console::table(&rows, &[0]) + "\n" };
    text += &format!("In {}, {first} meets {second} in {total} ways, of which {count} {verb}.", collisions.rule);
    if unsettled > 0 {
        text += &format!(" {} of all are not known to settle; a larger --budget may tell.", with_commas(unsettled));
    }
    text.extend(seed.map(|seed| format!(" The seed is {seed}.")));
    Ok(text + "\n")
}
