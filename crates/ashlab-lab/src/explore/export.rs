//! Files for a page to save: the present generation, or an animation or a series of the whole run so far.

use ashlab_analysis::animate_cycle;
use ashlab_base::{Control, Files, with_commas};
use ashlab_format::render::Playback;
use ashlab_format::{Content, Conversion, Format, Output, Pattern};
use ashlab_run::{Plan, Settings, export};
use num_bigint::BigUint;

use super::messages::{Area, PictureStyle};
use super::run_history::{Replay, RunHistory};
use super::undo_history::State;
use crate::Result;
use crate::protocol::Download;

/// The length of an animation of a pattern that has not run yet.
const DEFAULT_GENERATIONS: u64 = 100;
const MAX_CSV_ROWS: u32 = 10_000;

/// In place of an extension, this asks for one period as a GIF.
pub(super) const LOOP: &str = "loop.gif";

/// `part` has the cells of `area`, or all of them.
/// It is not inlined, so that the static site can fetch it later.
#[inline(never)]
pub(super) fn export_file(
    state: &State,
    (part, area): (&Pattern, Option<Area>),
    (extension, style): (&str, &PictureStyle),
    settings: &Settings,
    control: &Control,
) -> Result<Download> {
    let mut plan = Plan::default();
    plan.picture.theme = style.theme.as_deref().map(str::parse).transpose()?;
    plan.picture.frame_rate = style.fps;
    plan.picture.check()?;
    if extension == LOOP {
        let animation = animate_cycle(part, &plan.picture, settings, control)?;
        let animation = animation.ok_or("only an oscillator, a spaceship, a gun or a puffer can loop")?;
        return Download::new(|out| Ok(animation.write(out).map(|_| Vec::new())?));
    }
    let output = Output::new(format!("export.{extension}").as_ref()).ok();
    let output = output.filter(|output| output.extension[1..] == *extension).ok_or("the lab writes no such format")?;
    if output.format == Format::Html {
        let page = Playback { seed: Some(settings.seed), picture: plan.picture, ..Playback::default() }
            .page(part, None, None)?;
        return Download::new(|out| Ok(page.write(out).map(|()| Vec::new())?));
    }
    if !matches!(output.format, Format::Gif | Format::Csv) {
        output.check(part, &plan.picture, &Files::none())?;
        let budget = settings.budget();
        let mut content = Content { last: part, recordings: &mut Conversion, picture: &plan.picture, budget, control };
        return Download::new(|out| Ok(output.write(&mut content, out)?));
    }
    let (history, mut warnings) = (uniform_history(state, output.format), Vec::new());
    if history.first_generation() > state.history.first_generation() {
        let first = with_commas(history.first_generation());
        warnings.push(format!("It begins at generation {first}, where the states or the grid changed."));
    }
    let mut generations = state.now.generation() - history.first_generation();
    if generations == BigUint::ZERO && output.format == Format::Gif {
        let length = state.now.rule().default_generations().unwrap_or(DEFAULT_GENERATIONS).min(DEFAULT_GENERATIONS);
        warnings.push(format!("The run has not begun, so this shows its first {length} generations."));
        generations = length.into();
    } else if output.format == Format::Csv && generations > MAX_CSV_ROWS.into() {
        let every = (&generations - 1u8) / MAX_CSV_ROWS + 1u8;
        warnings.push(format!("The run is long, so this has a row for every {} generations.", with_commas(&every)));
        plan.every = Some(every);
    }
    plan.generations = Some(generations);
    plan.picture.view = area.map(Area::region);
    let start = Pattern::clone(&history.start);
    let mut replay = Replay { history, settings: settings.clone(), other_rule: None };
    let mut download =
        Download::new(|out| Ok(export((start, &mut replay), settings, (&plan, &output), control, out)?))?;
    download.warnings.extend(warnings);
    Ok(download)
}

/// The longest part of the run so far that has one set of columns or, for an animation, one palette and one grid.
fn uniform_history(state: &State, format: Format) -> RunHistory {
    let (now, rule) = (&state.now, state.now.rule());
    let fits = |pattern: &Pattern| {
        pattern.rule().series_names() == rule.series_names()
            && (format == Format::Csv || (pattern.rule().look() == rule.look() && pattern.grid() == now.grid()))
    };
    let past = state.history.patterns().rev().skip_while(|pattern| pattern.generation() > now.generation());
    state.history.since(past.take_while(|pattern| fits(pattern)).last().unwrap_or(now))
}
