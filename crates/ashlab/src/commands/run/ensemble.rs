//! `ashlab run --runs N`.

use std::process::ExitCode;

use ashlab_core::{Ensemble, Settings, Spread, with_commas};
use serde_json::{Map, json};

use crate::commands::watching::watched;
use crate::{Failure, console};

pub(super) fn main(ensemble: &Ensemble, settings: &Settings, as_json: bool) -> Result<ExitCode, Failure> {
    let (report, ending) = watched(Some("run"), ensemble.runs, |control| ensemble.run(settings, control))?;
    console::warn(&report.warnings);
    let (rule, grid, generation) = (report.example.rule(), report.example.grid(), report.example.generation());
    console::print(&if as_json {
        let entry = |Spread { name, mean, quantiles: [q05, q25, median, q75, q95], .. }: &Spread| {
            (
                name.clone(),
                json!({ "mean": mean.mean, "interval": mean.interval, "mean_limits": mean.limits(), "q05": q05, "q25": q25, "median": median, "q75": q75, "q95": q95 }),
            )
        };
        let object = json!({
            "rule": rule.to_string(),
            "grid": grid.to_string(),
            "generation": super::summary::exact(generation),
            "seed": settings.seed,
            "runs": report.runs,
            "read": ashlab_core::json::readings(&report.readings),
            "series": report.spreads.iter().map(entry).collect::<Map<_, _>>(),
        });
        ending.json(object)
    } else {
        let row = |spread: &Spread| {
            [
                vec![spread.name.clone(), spread.mean.to_string()],
                [0, 2, 4].map(|place| console::rounded(spread.quantiles[place])).to_vec(),
            ]
            .concat()
        };
        let header = ["series", "mean, with 95% interval", "5%", "median", "95%"].map(String::from).to_vec();
        format!(
            "{}rule        {}\ngrid        {grid}\nseed        {}\nruns        {}, to generation {}\n\n{}",
            console::readings(&report.readings),
            [vec![rule.to_string()], rule.stored_options()].concat().join(" "),
            settings.seed,
            with_commas(report.runs),
            with_commas(generation),
            console::table(&[header].into_iter().chain(report.spreads.iter().map(row)).collect::<Vec<_>>(), &[])
        )
    })?;
    Ok(ExitCode::SUCCESS)
}
