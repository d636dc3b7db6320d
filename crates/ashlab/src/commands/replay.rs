//! `ashlab replay`: checks a saved game, and reviews or converts it.

use std::path::{Path, PathBuf};

use ashlab_core::PictureOptions;
use ashlab_core::game::{Advice, Annotation, Game, Mode, Outcome, Review};
use serde::Serialize;

use super::game_summary::{GameJson, numbered, summary};
use super::parse_values::{read, whole};
use super::picture_style::PictureStyle;
use super::progress::with_progress;
use crate::wording::in_flag;
use crate::{Result, console};

const COSTLIEST_SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab replay mine.game --review
  ashlab replay mine.game --coach 7
  ashlab replay mine.game -o mine.gif
  ashlab replay mine.game --move 12 -o position.rle")]
pub(crate) struct Args {
    /// A game that `play` or `match` saved. `ashlab play RECORD` steps through it on the screen
    record: PathBuf,
    /// Stop after this many moves
    #[arg(long = "move", value_name = "N")]
    moves: Option<String>,
    /// Say where the game turned, and which moves cost the most
    #[arg(long)]
    review: bool,
    /// Say what the move with this number gained and risked, and what was better
    #[arg(long, value_name = "N")]
    coach: Option<String>,
    /// Write the game as .gif, .html or .game, or its last board as .png, .svg or .rle; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    style: PictureStyle,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct ReplayJson<'a> {
    #[serde(flatten)]
    game: GameJson<'a>,
    #[serde(flatten)]
    review: Option<ReviewJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coach: Option<serde_json::Value>,
}

#[derive(Serialize)]
struct ReviewJson {
    turned_at: Option<usize>,
    review: Vec<MoveJson>,
}

#[derive(Serialize)]
struct MoveJson {
    r#move: usize,
    side: String,
    played: String,
    best: String,
    outlook: f32,
    loss: f32,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let wanted = read("--move", &args.moves, whole("a number of moves"))?;
    let game = Game::load_until(&args.record, wanted.unwrap_or(usize::MAX))?;
    if wanted > Some(game.moves().len()) {
        return Err(format!("--move: this game has only {} moves", game.moves().len()).into());
    }
    let coached = read("--coach", &args.coach, whole("the number of a move"))?;
    let advice =
        coached.map(|number| game.advice(number, &Default::default())).transpose().map_err(in_flag("--coach"))?;
    let options = args.style.options(&args.output)?;
    args.output.iter().try_for_each(|path| write(&game, path, &options))?;
    let (review, interruption) = with_progress(Some("move"), game.moves().len() as u64, |control| {
        Ok(args.review.then(|| game.review(control)))
    })?;
    console::print(&if args.json {
        let review = review.map(|review| review_json(&game, &review));
        let coach = advice.map(|advice| ashlab_core::json::advice(&advice, game.position().terms().mode()));
        interruption.json(serde_json::to_value(ReplayJson { game: GameJson::new(&game), review, coach })?)
    } else {
        let review = review.map_or(String::new(), |review| review_text(&game, &review));
        let advice = coached.zip(advice).map_or(String::new(), |(number, advice)| advice_text(&game, number, &advice));
        let board = if advice.is_empty() { format!("\n{}", game.position()) } else { String::new() };
        format!("{}{board}{review}{advice}", summary(&game))
    })
}

fn write(game: &Game, path: &Path, options: &PictureOptions) -> Result<()> {
    match path.extension().map(|extension| extension.to_ascii_lowercase()).as_ref().and_then(|lower| lower.to_str()) {
        Some("game" | "txt") if path.exists() => return Err(format!("{} exists already", path.display()).into()),
        Some("gif" | "html") => game.save_animation(path, options, &Default::default())?,
        Some("game" | "txt") => game.save(path)?,
        _ => console::warn(&game.position().pattern()?.save_with(path, options)?),
    }
    Ok(())
}

fn advice_text(game: &Game, number: usize, advice: &Advice) -> String {
    let before = &game.positions()[number - 1];
    let (side, played) = (before.mover(), advice.effect.played.text(before.terms().mode()));
    format!(
        "\nMove {number}, {side}'s {played}, on this board:\n{}\n{}\n",
        numbered(before),
        advice.sentences.join("\n")
    )
}

/// The move that was played, and the best one that the search found.
fn moves(game: &Game, annotation: &Annotation) -> [String; 2] {
    [game.moves()[annotation.number - 1].unwrap_or_default(), annotation.best]
        .map(|one| one.text(game.position().terms().mode()))
}

fn review_json(game: &Game, review: &Review) -> ReviewJson {
    let entry = |annotation @ &Annotation { number, side, outlook, loss, .. }: &Annotation| {
        let [played, best] = moves(game, annotation);
        MoveJson { r#move: number, side: side.to_string(), played, best, outlook, loss }
    };
    ReviewJson { turned_at: review.turned_at, review: review.annotations.iter().map(entry).collect() }
}

fn review_text(game: &Game, review: &Review) -> String {
    let is_shared = game.position().terms().mode() == Mode::Coexist;
    let figure = |value: f32| if is_shared { format!("{value:.1}") } else { format!("{:.0}%", 100.0 * value) };
    let outlooks: Vec<_> = review.annotations.iter().map(|annotation| annotation.outlook).collect();
    let max = outlooks.iter().fold(0.1, |max: f32, outlook| max.max(outlook.abs()));
    let (title, min) = if is_shared { ("The smaller population", 0.0) } else { ("White's lead", -max) };
    let chart = console::sparkline(&outlooks, [min, max], 72);
    let mut text = format!("\n{title}, move by move, from {} to {}:\n{chart}\n", figure(min), figure(max));
    if let (Some(number), Some(Outcome::Won(winner))) = (review.turned_at, game.outcome()) {
        text += &format!("\nThe game turned at move {number}: from then on, {winner} stayed clearly ahead.\n");
    }
    let mut costly: Vec<_> = review.annotations.iter().filter(|annotation| annotation.loss > 0.01).collect();
    costly.sort_by(|a, b| b.loss.total_cmp(&a.loss));
    let row = |annotation: &&Annotation| {
        let [played, best] = moves(game, annotation);
        vec![annotation.number.to_string(), annotation.side.to_string(), played, best, figure(annotation.loss)]
    };
    let heading = ["move", "by", "played", "better", "cost"].map(String::from).to_vec();
    let rows: Vec<_> = [heading].into_iter().chain(costly.iter().take(COSTLIEST_SHOWN).map(row)).collect();
    if !costly.is_empty() {
        text += "\nThe costliest moves, by the lead that they gave away; a sure win counts as 100%:\n";
        text += &console::table(&rows, &[0, 4]);
    }
    text
}
