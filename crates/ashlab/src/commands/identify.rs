//! `ashlab identify`: classifies one pattern, or each file of some folders.

use std::path::{Path, PathBuf};

use ashlab_core::json::IdentityJson;
use ashlab_core::{
    Control, Identity, Inquiry, Kind, Plan, Run, Setup, Source, Survey, find_pattern_files, save_identity, with_commas,
};
use serde::Serialize;

use super::analysis_options::{AnalysisOptions, PatternsJson, within};
use super::parse_values::has_extension;
use super::picture_style::PictureStyle;
use super::progress::with_progress;
use super::start_flags::StartFlags;
use crate::wording::message;
use crate::{Result, console};

/// The text shows this many of the ways in which a pattern handles gliders.
const MAX_CIRCUITS: usize = 4;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ashlab identify copperhead -o phases.png
  ashlab identify gosper-gun -o loop.gif
  ashlab identify acorn -o population.svg
  ashlab identify my-patterns -o table.csv")]
pub(crate) struct Args {
    /// Pattern files, folders of them, names from `ashlab patterns`, apgcodes, or - for standard input
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// Draw the cycle or the population curve as .png or .svg, animate it as .gif, play it in a page as .html, or write
    /// a table as .csv; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print a LifeWiki infobox
    #[arg(long, conflicts_with = "json")]
    infobox: bool,
    #[command(flatten)]
    style: PictureStyle,
    #[command(flatten)]
    analysis: AnalysisOptions,
    #[command(flatten)]
    start: StartFlags,
}

pub(crate) fn main(args: &Args) -> Result<()> {
    let inquiry = args.analysis.inquiry(None)?;
    let is_known = |path: &Path| ["png", "svg", "gif", "html", "csv"].iter().any(|known| has_extension(path, known));
    if let Some(path) = args.output.iter().find(|path| !is_known(path)) {
        let help = "the formats here end in .png, .svg, .gif, .html, .csv";
        return Err(format!("cannot tell which format to write to {}\nhelp: {help}", path.display()).into());
    }
    let options = args.style.options(&args.output)?;
    let (tables, pictures): (Vec<_>, Vec<_>) = args.output.iter().partition(|path| has_extension(path, "csv"));
    tables.iter().try_for_each(Survey::check_output)?;
    if let [source] = &args.sources[..]
        && !source.is_dir()
    {
        let pattern = args.start.pattern(Some(source), &Default::default(), &inquiry.settings)?;
        let (animations, stills): (Vec<_>, Vec<_>) =
            pictures.into_iter().cloned().partition(|path| has_extension(path, "gif") || has_extension(path, "html"));
        stills.iter().try_for_each(Identity::check_picture)?;
        let mut plan = Plan::default();
        plan.outputs = animations;
        if !plan.outputs.is_empty() {
            Run::new(pattern.clone(), &inquiry.settings, &plan)?;
        }
        let (identity, interruption) = with_progress(None, 0, |control| {
            let identity = inquiry.describe(&pattern, control)?;
            for path in plan.outputs.iter().filter(|_| !control.is_cancelled()).chain(&stills) {
                let warnings = save_identity((&pattern, &identity), path, &options, &inquiry.settings, control)?;
                warnings.iter().filter(|own| !pattern.warnings().contains(own)).for_each(|own| control.warn(own));
            }
            Ok(identity)
        })?;
        tables.iter().try_for_each(|path| Survey::of_one(source, identity.clone()).save(path))?;
        console::warn(pattern.warnings());
        let json = || interruption.json(IdentityJson::new(&identity, inquiry.settings.seed));
        let words = || if args.infobox { identity.infobox(pattern.name()) } else { text(&identity, &inquiry) };
        return console::print(&if args.json { json() } else { words() });
    }
    if args.infobox {
        return Err("--infobox takes one pattern".into());
    } else if let Some(path) = pictures.first().map(|path| path.display()) {
        return Err(format!("{path} cannot show several patterns\nhelp: a table of them ends in .csv").into());
    }
    let (sources, mut spec) = (find_pattern_files(&args.sources)?, args.start.0.clone());
    spec.source = args.sources.first().cloned().map(Source::Named);
    let setup = Setup::new(spec, &inquiry.settings, None, 0)?;
    let search = |control: &Control| inquiry.search_files(&sources, &setup, &Default::default(), control);
    let (survey, interruption) = with_progress(Some("file"), sources.len() as u64, search)?;
    tables.iter().try_for_each(|path| survey.save(path))?;
    let json = || interruption.json(survey_json(&survey, inquiry.settings.seed));
    console::print(&if args.json { json() } else { table(&survey, &args.sources) })?;
    let failed = survey.rows.iter().filter(|(_, identity)| identity.is_err()).count();
    if failed > 0 {
        let [failed, all] = [failed, survey.rows.len()].map(with_commas);
        return Err(format!("{failed} of {all} could not be identified; the table says why").into());
    }
    Ok(())
}

#[derive(Serialize)]
struct RowJson {
    #[serde(flatten)]
    identity: Option<IdentityJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    source: String,
}

fn survey_json(survey: &Survey, seed: u64) -> PatternsJson<RowJson> {
    let row = |(source, identity): &(PathBuf, ashlab_core::Result<Identity>)| RowJson {
        identity: identity.as_ref().ok().map(|identity| IdentityJson::new(identity, seed)),
        error: identity.as_ref().err().map(|error| message(error)),
        source: source.to_string_lossy().into(),
    };
    PatternsJson { patterns: survey.rows.iter().map(row).collect() }
}

fn text(identity: &Identity, inquiry: &Inquiry) -> String {
    let line = identity.to_string();
    let summary = if identity.kind == Kind::Unknown { &line } else { line.split([':']).next().unwrap_or_default() };
    let features = identity.features.as_ref();
    let changing = features.filter(|_| identity.kind != Kind::StillLife);
    let populations = match features.map_or([identity.population; 2], |features| features.populations) {
        [min, max] if min == max => with_commas(min),
        [min, max] => format!("{} to {}", with_commas(min), with_commas(max)),
    };
    let rounded = |number: f64| ((number * 100.0).round() / 100.0).to_string();
    let shortened =
        |code: String| if code.len() > 400 { format!("{code:.60}… (--json has all of it)") } else { code };
    let shift = identity.shift.filter(|&shift| shift != [0, 0]);
    let volatility = features.and_then(|features| features.volatility);
    let final_period = identity.period.filter(|_| identity.kind == Kind::Settles);
    let ran_out = identity.reason.as_ref().is_some_and(|reason| reason.contains("budget"));
    let rows = [
        ("kind", Some(summary.split(", which").next().unwrap_or_default().into())),
        ("name", identity.name.clone()),
        ("rule", Some(identity.rule.to_string())),
        ("seed", (!identity.rule.is_deterministic()).then(|| inquiry.settings.seed.to_string())),
        ("apgcode", identity.apgcode.clone().map(shortened)),
        ("mod", changing.map(|features| with_commas(features.modulus))),
        ("moves", shift.map(|[dx, dy]| format!("by ({dx},{dy}) in a period"))),
        (if features.is_some() { "population" } else { "starts with" }, Some(populations + " cells")),
        ("box", features.map(|features| format!("{}x{}", features.size[0], features.size[1]))),
        ("heat", changing.map(|features| rounded(features.heat))),
        ("volatility", volatility.map(|[all, strict]| format!("{} (strict {})", rounded(all), rounded(strict)))),
        ("symmetry", features.map(|features| features.symmetry.clone())),
        ("ends with", final_period.map(|period| format!("period {}", with_commas(period)))),
        (
            "checked",
            (identity.order.is_some() || identity.growth.is_some())
                .then(|| format!("up to generation {}", with_commas(identity.looked))),
        ),
        ("rules", identity.rules.as_ref().map(|rules| format!("{} to {}", rules.isotropic[0], rules.isotropic[1]))),
        ("advice", ran_out.then(|| format!("--budget {} looks ten times as far", inquiry.budget.saturating_mul(10)))),
    ];
    let mut text: String =
        rows.into_iter().filter_map(|(label, value)| Some(format!("{label:<12}{}\n", value?))).collect();
    let objects = identity.objects.as_deref().filter(|_| identity.form.as_deref() != Some("strict"));
    let lists = [("objects", objects.unwrap_or_default(), ""), ("emits", &identity.emits, " in a period")];
    for (label, tallies, suffix) in lists {
        for (index, tally) in tallies.iter().enumerate() {
            text += &format!("{:<12}{tally}{suffix}\n", if index == 0 { label } else { "" });
        }
    }
    for circuit in identity.circuits.iter().take(MAX_CIRCUITS) {
        text += &format!("circuit     {circuit}\n");
        let ports = [("in", &circuit.inputs), ("out", &circuit.outputs)];
        text.extend(
            ports.iter().flat_map(|(label, ports)| ports.iter().map(move |port| format!("  {label:<10}{port}\n"))),
        );
    }
    let others = identity.circuits.len().saturating_sub(MAX_CIRCUITS);
    text.extend((others > 0).then(|| format!("circuit     {others} more, which --json lists\n")));
    text
}

fn table(survey: &Survey, given: &[PathBuf]) -> String {
    let row = |(source, identity): &(PathBuf, ashlab_core::Result<Identity>)| match identity {
        Ok(identity @ Identity { population, rule, name, .. }) => {
            let name = name.clone().unwrap_or_default();
            vec![within(source, given), with_commas(population), rule.to_string(), name, identity.to_string()]
        }
        Err(error) => {
            let cause = format!("error: {}", message(error).lines().next().unwrap_or_default());
            vec![within(source, given), String::new(), String::new(), String::new(), cause]
        }
    };
    let header = ["source", "cells", "rule", "name", "what it is"].map(String::from).to_vec();
    console::table(&[header].into_iter().chain(survey.rows.iter().map(row)).collect::<Vec<_>>(), &[1])
}
