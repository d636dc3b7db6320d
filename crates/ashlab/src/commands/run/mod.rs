//! `ashlab run`: runs one start, and writes its outputs.

mod args;
mod ensemble;
mod summary;

use std::sync::Arc;
use std::time::Instant;

pub(crate) use args::Args;
use ashlab_core::{Checkpoint, Control, FileGuard, Plan, Run, with_commas};
use clap::error::ErrorKind;

use self::summary::Summary;
use super::parse_values::has_extension;
use crate::console::{self, Progress};
use crate::{Failure, Result, signals, watch};

pub(crate) fn main(args: &Args) -> Result<()> {
    if args.json && args.prints_rle() {
        clap::Error::raw(ErrorKind::ArgumentConflict, "--json and -o - cannot both have standard output\n").exit();
    }
    if args.watch {
        watch::check_terminal()?;
    }
    let mut plan = args.plan()?;
    let saved_seed = plan.checkpoint.as_ref().map(Checkpoint::saved_seed).transpose()?.flatten();
    let settings = args.speed.settings(&args.seed, saved_seed)?;
    plan.outputs.iter().chain(&plan.plot).for_each(|path| ashlab_core::remove_leftovers(path));
    if args.runs.is_some() {
        return ensemble::main(&args.ensemble(plan, &settings)?, &settings, args.json);
    }
    let pattern = args.start.pattern(args.source.as_deref(), &args.soup, &settings)?;
    plan.generations = args.length_of(pattern.rule()).map(Into::into).or(plan.generations);
    let start = pattern.generation().clone();
    let progress = Arc::new(Progress::new(start.clone(), plan.generations.clone().filter(|_| !args.watch)));
    let control = control(&progress, args.verbose && !args.watch);
    signals::catch(&control)?;
    let readings = pattern.readings().to_vec();
    let mut run = Run::new(pattern, &settings, &plan)?;
    let universe = run.universe();
    if *universe.generation() != start {
        console::tell(&format!("resuming from the checkpoint at generation {}", with_commas(universe.generation())));
    }
    if args.verbose {
        let (engine, simd, reason) = (universe.engine(), universe.simd(), universe.engine_reason());
        console::tell(&format!("engine: {engine} with {simd} kernels, because {reason}"));
    }
    warn_of_endless_csv(&plan, &progress);

    let started = Instant::now();
    let outcome = if args.watch {
        watch::watch(&mut run, &plan.picture, &control)
    } else {
        run.advance(None, &control).map_err(Failure::from)
    };
    progress.clear();
    match outcome.map_err(|failure| failure.downcast::<ashlab_core::Error>()) {
        Ok(()) => {}
        Err(Ok(error)) => return Err(run.salvage(*error, &control).into()),
        Err(Err(from_terminal)) => console::tell(&format!("warning: the terminal failed: {from_terminal}")),
    }
    let interrupted = !run.is_done() && control.is_cancelled();
    // Quitting `--watch` before the goal leaves a partial result, like an interruption.
    let is_partial = interrupted || (!run.is_done() && plan.generations.is_some());
    FileGuard::set_partial(Arc::new(is_partial.into()));
    let universe = run.universe();
    let (counts, engine) = (universe.state_counts(), universe.engine());
    let (seed, seconds) = (settings.seed, started.elapsed().as_secs_f64());
    let report =
        if plan.outputs.is_empty() { run.finish(&control) } else { console::while_writing(|| run.finish(&control)) }?;
    console::warn(&[progress.held_warnings(), report.warnings.clone()].concat());
    if let Some(period) = report.looped.map(with_commas) {
        console::tell(&format!("the GIF loops through one period of {period}; -g animates the run instead"));
    }
    let summary = Summary { args, plan: &plan, report, readings, start, counts, engine, seed, seconds, interrupted };
    if args.prints_rle() {
        console::stream(|out| summary.report.pattern.write_rle(out))?;
        console::tell(summary.text().trim_end());
        return Ok(());
    }
    console::print(&if args.json { summary.json() } else { summary.text() })
}

fn control(progress: &Arc<Progress>, verbose: bool) -> Control {
    let [for_generations, for_notes, for_warnings] = [(); 3].map(|()| Arc::clone(progress));
    let control = Control::default().on_progress(move |generation| for_generations.show(generation));
    let control = control.on_warning(move |warning| for_warnings.warn(warning));
    if verbose { control.on_note(move |note| for_notes.tell(note)) } else { control }
}

fn warn_of_endless_csv(plan: &Plan, progress: &Progress) {
    const MANY_ROWS: u32 = 1_000_000_000;
    let has_csv = plan.outputs.iter().any(|path| has_extension(path, "csv"));
    let rows = plan.generations.as_ref().map(|total| total / plan.every.as_ref().unwrap_or(&1u8.into()));
    if let Some(rows) = rows.filter(|rows| has_csv && !plan.until_settled && *rows > MANY_ROWS.into()) {
        progress.warn(&format!("the CSV would have {} rows; --every spaces them out", console::briefly(&rows)));
    }
}
