//! The report of a study: verdicts first, and then a section for each plot.

use std::path::{Path, PathBuf};

use ashlab_base::{Error, Files, Result};
use ashlab_format::Pattern;
use ashlab_format::render::{Content, Page, Panel, PatternFigure, Plot, Style};
use serde::{Serialize, Serializer};

use crate::statistics::Estimate;
use crate::sweep_file::line;

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub quantity: String,
    pub published: Option<f64>,
    #[serde(flatten, serialize_with = "value_and_interval")]
    pub ours: Estimate,
    /// Whether the two agree, within our interval and the published value's own uncertainty or rounding. None, if
    /// nothing is published or our interval is too wide to tell.
    pub agrees: Option<bool>,
    #[serde(rename = "verdict")]
    pub words: String,
}

fn value_and_interval<S: Serializer>(estimate: &Estimate, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("value", Some(estimate.mean)), ("interval", estimate.interval)])
}

#[derive(Clone, Copy, Default)]
pub(super) struct Published {
    pub value: f64,
    /// Its own error or rounding.
    pub(super) uncertainty: f64,
    /// The widest interval of ours that can confirm it. A wider one would cover figures that differ too.
    pub(super) resolution: f64,
}

impl Verdict {
    pub(super) fn compared(quantity: &str, published: Published, ours: Estimate, remark: &str) -> Self {
        /// A few short runs on small grids are also biased, so a difference must be this many times a wide interval.
        const WIDE_MARGIN: f64 = 2.0;
        let interval = ours.interval.unwrap_or(0.0);
        let gap = (ours.mean - published.value).abs() - published.uncertainty;
        let agrees = if interval <= published.resolution {
            Some(gap <= interval)
        } else {
            (gap > WIDE_MARGIN * interval).then_some(false)
        };
        let verdict = match agrees {
            None => format!("Cannot tell: that needs an interval within ±{}.", published.resolution),
            Some(true) => "Agrees.".into(),
            Some(false) if ours.mean < published.value => "Lower than published.".into(),
            Some(false) => "Higher than published.".into(),
        };
        let words = format!("{verdict} {remark}");
        Self { published: Some(published.value), agrees, ..Self::alone(quantity, ours, words.trim_end()) }
    }

    pub(super) fn alone(quantity: &str, ours: Estimate, words: &str) -> Self {
        Self { quantity: quantity.into(), published: None, ours, agrees: None, words: words.into() }
    }
}

/// A value that has no sampling error.
pub(super) fn exact(value: f64) -> Estimate {
    Estimate::new(value, None, 0)
}

#[derive(Default)]
pub(super) struct Section {
    /// The stem of its files' names.
    pub name: &'static str,
    pub(super) title: String,
    pub(super) panel: Option<Panel>,
    pub(super) paragraphs: Vec<String>,
    /// A header and rows, to show below the paragraphs.
    pub(super) table: Vec<Vec<String>>,
    /// The rows of its CSV file, if they are not the points of its curves.
    pub(super) data: Vec<Vec<String>>,
    /// The commands that repeat its runs, with their seeds.
    pub(super) commands: Vec<String>,
    /// Patterns to show, each with its title.
    pub(super) patterns: Vec<(String, Pattern)>,
}

impl Section {
    pub(super) fn new(name: &'static str, panel: Panel, paragraphs: Vec<String>, commands: Vec<String>) -> Self {
        Self { name, title: panel.title.clone(), panel: Some(panel), paragraphs, commands, ..Self::default() }
    }
}

pub struct StudyReport {
    pub title: String,
    /// What it found, in a few sentences.
    pub conclusion: String,
    pub verdicts: Vec<Verdict>,
    /// The files that were written, the page first.
    pub files: Vec<PathBuf>,
    pub(super) sections: Vec<Section>,
    pub(super) citations: &'static [&'static str],
}

impl StudyReport {
    /// A header, and a row of words for each verdict.
    pub fn table(&self) -> Vec<Vec<String>> {
        let row = |verdict: &Verdict| {
            let published = verdict.published.map_or("–".into(), |value| value.to_string());
            let is_exact = verdict.ours.count == 0;
            let decimals = if verdict.ours.mean.fract() == 0.0 { 0 } else { 5 };
            let ours = if is_exact { format!("{:.decimals$}", verdict.ours.mean) } else { verdict.ours.to_string() };
            vec![verdict.quantity.clone(), published, ours, verdict.words.clone()]
        };
        let header = ["Quantity", "Published", "Ours", "Verdict"].map(String::from).to_vec();
        let mut rows: Vec<_> = [header].into_iter().chain(self.verdicts.iter().map(row)).collect();
        if self.verdicts.iter().all(|verdict| verdict.published.is_none()) {
            rows.iter_mut().for_each(|row| _ = row.remove(1));
        }
        rows
    }

    pub(super) fn save(&mut self, folder: &Path, command: &str) -> Result<()> {
        let mut page = Page::new(&self.title);
        page.paragraph(&self.conclusion);
        page.table(&self.table());
        let version = env!("CARGO_PKG_VERSION");
        let has_intervals = self.verdicts.iter().any(|verdict| verdict.ours.interval.is_some());
        let intervals = if has_intervals { "Every ± is a 95% confidence interval. " } else { "" };
        page.paragraph(&format!("{intervals}This report was made by ashlab {version}, with:"));
        page.code(command);
        for Section { name, title, panel, paragraphs, table, data: rows, commands, patterns } in &self.sections {
            page.heading(title);
            paragraphs.iter().for_each(|paragraph| page.paragraph(paragraph));
            if !table.is_empty() {
                page.table(table);
            }
            for (title, pattern) in patterns {
                page.figure(PatternFigure {
                    pictures: vec![pattern.clone()],
                    title,
                    lines: Vec::new(),
                    source: Some(pattern),
                })?;
            }
            let mut files = String::new();
            if let Some(panel) = panel {
                let [picture, data] = ["svg", "csv"].map(|extension| folder.join(name).with_extension(extension));
                let plot = Plot(vec![panel.clone()]);
                page.plot(&plot.to_svg().map_err(|error| Error::io("write", &picture, &error))?);
                plot.save(&picture)?;
                let text = if rows.is_empty() { csv(panel) } else { rows.iter().map(line).collect() };
                Files::default().write(&data, |out| out.write_all(text.as_bytes()))?;
                self.files.extend([picture, data]);
                files = format!("The plot is also in {name}.svg, and its data in {name}.csv. ");
            }
            page.paragraph(&format!("{files}These commands repeat its runs, with their seeds:"));
            page.code(&commands.join("\n"));
        }
        page.heading("Sources");
        self.citations.iter().for_each(|citation| page.paragraph(citation));
        self.files.insert(0, folder.join("report.html"));
        page.save(&self.files[0])
    }
}

fn csv(panel: &Panel) -> String {
    let header = ["series", &panel.axes[0].label, &panel.axes[1].label, "95% interval", "low", "high"];
    let mut text = line(header);
    let Content::Curves(curves) = &panel.content else { return text };
    for curve in curves.iter().filter(|curve| curve.style != Style::Guide) {
        let row = |&[x, y, low, high]: &[f64; 4]| {
            let interval = [(high - low) / 2.0, low, high].map(|number| (high > low).then(|| number.to_string()));
            let point = [curve.name.clone(), x.to_string(), y.to_string()];
            line([point, interval.map(Option::unwrap_or_default)].concat())
        };
        text.extend(curve.points.iter().map(row));
    }
    text
}
