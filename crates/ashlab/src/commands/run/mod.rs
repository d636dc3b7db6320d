//! `ashlab run`.

mod args;
mod summary;

use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Instant;

pub(crate) use args::Args;
use ashlab_core::{Control, Plan, Run, Universe};
use clap::error::ErrorKind;

use self::summary::Summary;
use crate::console::{self, Interruption, Progress};
use crate::{Failure, watch};

pub(crate) fn main(args: &Args) -> Result<ExitCode, Failure> {
    if args.json && args.prints_rle() {
        clap::Error::raw(ErrorKind::ArgumentConflict, "--json and -o - cannot both have standard output\n").exit();
    }
    if args.watch {
        watch::check_terminal()?;
    }
    let (settings, plan) = (args.settings()?, args.plan()?);
    let universe = Universe::new(args.start(&settings)?, &settings)?;
    if args.verbose {
        let (engine, simd, reason) = (universe.engine(), universe.simd(), universe.engine_reason());
        console::tell(&format!("engine: {engine} with {simd} kernels, because {reason}"));
    }

    let control = Control::default();
    let interruption = Interruption::catch(&control)?;
    let cancelled = control.cancel_flag();
    let mut run = Run::new(universe, &plan)?;
    let (start, started) = (run.universe().generation().clone(), Instant::now());
    if args.watch {
        watch::watch(&mut run, &control)?;
    } else {
        advance_with_progress(&mut run, &plan, control)?;
    }
    let interrupted = !run.is_done() && cancelled.load(Ordering::Relaxed);

    let universe = run.universe();
    let (counts, engine, seconds) = (universe.state_counts(), universe.engine(), started.elapsed().as_secs_f64());
    let report = run.finish()?;
    for warning in &report.warnings {
        console::tell(&format!("warning: {warning}"));
    }
    let summary =
        Summary { args, plan: &plan, report, start, counts, engine, seed: settings.seed, seconds, interrupted };
    if args.prints_rle() {
        console::print(&summary.report.pattern.to_rle()?)?;
        console::tell(summary.text().trim_end());
    } else {
        console::print(&if args.json { summary.json() } else { summary.text() })?;
    }
    Ok(if interrupted { interruption.status().into() } else { ExitCode::SUCCESS })
}

/// Dropping `control` on return takes the bar off the screen.
fn advance_with_progress(run: &mut Run, plan: &Plan, mut control: Control) -> Result<(), Failure> {
    let start = run.universe().generation().clone();
    if let Some(progress) = plan.generations.clone().and_then(|total| Progress::on_terminal(start, total)) {
        control = control.on_progress(move |generation| progress.show(generation));
    }
    Ok(run.advance(None, &control)?)
}
