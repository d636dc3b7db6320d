//! `ashlab run --runs N`: repeats a run, and prints the distribution of each series.

use ashlab_core::json::EnsembleJson;
use ashlab_core::{Distribution, Ensemble, Settings, with_commas};

use crate::commands::progress::with_progress;
use crate::{Result, console};

pub(super) fn main(ensemble: &Ensemble, settings: &Settings, as_json: bool) -> Result<()> {
    let (report, interruption) = with_progress(Some("run"), ensemble.runs, |control| ensemble.run(settings, control))?;
    console::warn(&report.warnings);
    let (rule, grid, generation) = (report.example.rule(), report.example.grid(), report.example.generation());
    console::print(&if as_json {
        interruption.json(EnsembleJson::new(&report, settings.seed))
    } else {
        let row = |distribution: &Distribution| {
            let [low, _, median, _, high] = distribution.quantiles.map(console::rounded);
            vec![distribution.name.clone(), distribution.mean.to_string(), low, median, high]
        };
        let header = ["series", "mean, with 95% interval", "5%", "median", "95%"].map(String::from).to_vec();
        let rows: Vec<_> = [header].into_iter().chain(report.distributions.iter().map(row)).collect();
        let rule = [vec![rule.to_string()], rule.stored_options()].concat().join(" ");
        let runs = format!("{}, to generation {}", with_commas(report.runs), with_commas(generation));
        let head = format!("rule        {rule}\ngrid        {grid}\nseed        {}\nruns        {runs}", settings.seed);
        format!("{}{head}\n\n{}", console::readings(&report.readings), console::table(&rows, &[]))
    })
}
