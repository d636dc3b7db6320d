//! `ashlab identify`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ashlab_core::{
    Control, Identity, Inquiry, Kind, Pattern, Plan, Run, Setup, Source, Survey, Tally, find_pattern_files, json,
    with_commas,
};
use serde_json::{Value, json};

use super::inquiry::{Effort, within};
use super::start::StartFlags;
use super::watching::watched;
use crate::wording::message;
use crate::{Failure, console};

const EXAMPLES: &str = "Examples:
  ashlab identify copperhead -o phases.png
  ashlab identify acorn -o population.svg
  ashlab identify my-patterns -o table.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Pattern files, folders of them, names from `ashlab patterns`, apgcodes, or - for standard input
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// Draw the cycle or the population curve as .png or .svg, animate it as .gif, or write a table as .csv; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    start: StartFlags,
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub(crate) fn main(args: &Args) -> Result<ExitCode, Failure> {
    let inquiry = args.effort.inquiry(None)?;
    if let Some(path) =
        args.output.iter().find(|path| !["png", "svg", "gif", "csv"].iter().any(|known| has_extension(path, known)))
    {
        return Err(format!(
            "cannot tell which format to write to {}\nhelp: the formats here end in .png, .svg, .gif, .csv",
            path.display()
        )
        .into());
    }
    let (tables, pictures): (Vec<_>, Vec<_>) = args.output.iter().partition(|path| has_extension(path, "csv"));
    tables.iter().try_for_each(Survey::check_output)?;
    if let [source] = &args.sources[..]
        && !source.is_dir()
    {
        let pattern = args.start.pattern(Some(source), None, &inquiry.settings)?;
        let (films, stills): (Vec<_>, Vec<_>) =
            pictures.into_iter().cloned().partition(|path| has_extension(path, "gif"));
        stills.iter().try_for_each(Identity::check_picture)?;
        let mut plan = Plan::default();
        plan.outputs = films;
        if !plan.outputs.is_empty() {
            Run::new(pattern.clone(), &inquiry.settings, &plan)?;
        }
        let (identity, ending) = watched(None, 0, |control| {
            let identity = inquiry.identify(&pattern, control)?;
            animate(&pattern, &identity, &inquiry, plan, control).map(|()| identity)
        })?;
        stills.iter().try_for_each(|path| identity.draw(path))?;
        tables.iter().try_for_each(|path| Survey::of_one(source, identity.clone()).save(path))?;
        console::warn(pattern.warnings());
        console::print(&if args.json {
            ending.json(json::identity(&identity, &inquiry))
        } else {
            text(&identity, &inquiry)
        })?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(path) = pictures.first() {
        return Err(
            format!("{} cannot show several patterns\nhelp: a table of them ends in .csv", path.display()).into()
        );
    }
    let (sources, mut spec) = (find_pattern_files(&args.sources)?, args.start.0.clone());
    spec.source = args.sources.first().cloned().map(Source::Named);
    let setup = Setup::new(spec, &inquiry.settings, None, 0)?;
    let (survey, ending) =
        watched(Some("file"), sources.len() as u64, |control| inquiry.survey(&sources, &setup, control))?;
    tables.iter().try_for_each(|path| survey.save(path))?;
    console::print(&if args.json { ending.json(objects(&survey, &inquiry)) } else { table(&survey, &args.sources) })?;
    match survey.rows.iter().filter(|(_, identity)| identity.is_err()).count() {
        0 => Ok(ExitCode::SUCCESS),
        failed => Err(format!(
            "{} of {} could not be identified; the table says why",
            with_commas(failed),
            with_commas(survey.rows.len())
        )
        .into()),
    }
}

/// One turn of a cycle, the whole of a lifespan, or a few periods of an engine.
fn animate(
    pattern: &Pattern,
    identity: &Identity,
    inquiry: &Inquiry,
    mut plan: Plan,
    control: &Control,
) -> ashlab_core::Result<()> {
    if plan.outputs.is_empty() || control.is_cancelled() {
        return Ok(());
    }
    let period = identity.period.unwrap_or(identity.looked);
    let generations = match identity.kind {
        Kind::StillLife | Kind::Oscillator => period - 1,
        Kind::Spaceship | Kind::Gun | Kind::Puffer => period.saturating_mul(4),
        _ => identity.lifespan.unwrap_or(identity.looked),
    };
    plan.generations = Some(generations.into());
    let mut run = Run::new(pattern.clone(), &inquiry.settings, &plan)?;
    run.advance(None, control)?;
    run.finish(control).map(drop)
}

fn objects(survey: &Survey, inquiry: &Inquiry) -> Value {
    let row = |(source, identity): &(PathBuf, ashlab_core::Result<Identity>)| {
        let mut row = identity
            .as_ref()
            .map_or_else(|error| json!({ "error": message(error) }), |identity| json::identity(identity, inquiry));
        row["source"] = source.to_string_lossy().into();
        row
    };
    json!({ "patterns": survey.rows.iter().map(row).collect::<Vec<_>>() })
}

fn text(identity: &Identity, inquiry: &Inquiry) -> String {
    let line = identity.to_string();
    let gist = if identity.kind == Kind::Unknown { &line } else { line.split([':']).next().unwrap_or_default() };
    let features = identity.features.as_ref();
    let changing = features.filter(|_| identity.kind != Kind::StillLife);
    let populations = match features.map_or([identity.population; 2], |features| features.populations) {
        [least, most] if least == most => with_commas(least),
        [least, most] => format!("{} to {}", with_commas(least), with_commas(most)),
    };
    let rounded = |number: f64| ((number * 100.0).round() / 100.0).to_string();
    let rows = [
        ("kind", Some(gist.split(", which").next().unwrap_or_default().into())),
        ("name", identity.name.clone()),
        ("rule", Some(identity.rule.to_string())),
        ("seed", (!identity.rule.is_deterministic()).then(|| inquiry.settings.seed.to_string())),
        (
            "apgcode",
            identity
                .apgcode
                .clone()
                .map(|code| if code.len() > 400 { format!("{code:.60}… (--json has all of it)") } else { code }),
        ),
        ("mod", changing.map(|features| with_commas(features.modulus))),
        (
            "moves",
            identity.shift.filter(|&shift| shift != [0, 0]).map(|[dx, dy]| format!("by ({dx},{dy}) in a period")),
        ),
        (if features.is_some() { "population" } else { "starts with" }, Some(populations + " cells")),
        ("box", features.map(|features| format!("{}x{}", features.size[0], features.size[1]))),
        ("heat", changing.map(|features| rounded(features.heat))),
        (
            "volatility",
            features
                .and_then(|features| features.volatility)
                .map(|[all, strict]| format!("{} (strict {})", rounded(all), rounded(strict))),
        ),
        ("symmetry", features.map(|features| features.symmetry.clone())),
        (
            "ends with",
            identity
                .period
                .filter(|_| identity.kind == Kind::Settles)
                .map(|period| format!("period {}", with_commas(period))),
        ),
        ("checked", identity.order.map(|_| format!("up to generation {}", with_commas(identity.looked)))),
        (
            "advice",
            identity
                .reason
                .as_ref()
                .filter(|reason| reason.contains("budget"))
                .map(|_| format!("--budget {} looks ten times as far", inquiry.budget.saturating_mul(10))),
        ),
    ];
    let mut text: String =
        rows.into_iter().filter_map(|(label, value)| Some(format!("{label:<12}{}\n", value?))).collect();
    let objects =
        identity.objects.as_deref().filter(|_| identity.form.as_deref() != Some("strict")).unwrap_or_default();
    for (label, tallies) in [("objects", objects), ("emits", &identity.emits)] {
        let line = |(number, tally): (usize, &Tally)| {
            format!(
                "{:<12}{tally}{}\n",
                if number == 0 { label } else { "" },
                if label == "emits" { " in a period" } else { "" }
            )
        };
        text.extend(tallies.iter().enumerate().map(line));
    }
    text
}

fn table(survey: &Survey, given: &[PathBuf]) -> String {
    let row = |(source, identity): &(PathBuf, ashlab_core::Result<Identity>)| {
        let rest = match identity {
            Ok(identity) => [
                with_commas(identity.population),
                identity.rule.to_string(),
                identity.name.clone().unwrap_or_default(),
                identity.to_string(),
            ],
            Err(error) => [
                String::new(),
                String::new(),
                String::new(),
                format!("error: {}", message(error).lines().next().unwrap_or_default()),
            ],
        };
        [within(source, given)].into_iter().chain(rest).collect()
    };
    let header = ["source", "cells", "rule", "name", "what it is"].map(String::from).to_vec();
    console::table(&[header].into_iter().chain(survey.rows.iter().map(row)).collect::<Vec<_>>(), &[1])
}
