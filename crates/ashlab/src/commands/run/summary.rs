//! What `ashlab run` prints, for people and for scripts.

use ashlab_core::{BigUint, EngineKind, FileGuard, Parameter, Plan, Reading, Region, Report, with_commas};
use serde_json::{Map, Value, json};

use super::Args;
use crate::console;

pub(super) struct Summary<'a> {
    pub(super) args: &'a Args,
    pub(super) plan: &'a Plan,
    pub(super) report: Report,
    pub(super) readings: Vec<Reading>,
    /// The generation that the run began at.
    pub(super) start: BigUint,
    /// The cells in each live state.
    pub(super) counts: Vec<BigUint>,
    pub(super) engine: EngineKind,
    pub(super) seed: u64,
    pub(super) seconds: f64,
    pub(super) interrupted: bool,
}

/// A number of any size as a plain JSON number, or null if it is none.
pub(super) fn exact(integer: impl ToString) -> Value {
    integer.to_string().parse().map_or(Value::Null, Value::Number)
}

impl Summary<'_> {
    fn population(&self) -> BigUint {
        self.counts.iter().sum()
    }

    fn states(&self) -> impl Iterator<Item = (String, &BigUint)> {
        self.report.pattern.rule().state_names().into_iter().zip(&self.counts)
    }

    /// The state of empty space, in a rule where that is not always 0.
    fn background(&self) -> Option<u8> {
        let pattern = &self.report.pattern;
        (pattern.rule().background(&1u8.into()) != 0).then(|| pattern.rule().background(pattern.generation()))
    }

    pub(super) fn json(&self) -> String {
        let pattern = &self.report.pattern;
        let bounds = |Region { x, y, width, height }| json!({ "x": exact(x), "y": exact(y), "width": exact(width), "height": exact(height) });
        let mut object = json!({
            "rule": pattern.rule().to_string(),
            "grid": pattern.grid().to_string(),
            "generation": exact(pattern.generation()),
            "population": exact(self.population()),
            "states": self.states().map(|(name, count)| (name, exact(count))).collect::<Map<_, _>>(),
            "bounds": pattern.bounds().filter(|_| pattern.grid().is_flat()).map(bounds),
            "update": pattern.rule().order().to_string(),
            "engine": self.engine.to_string(),
            "seed": self.seed,
            "interrupted": self.interrupted,
        });
        if let Some((nodes, edges)) = pattern.grid().graph_size() {
            (object["nodes"], object["edges"]) = (nodes.into(), edges.into());
        }
        if let Some(extent) = pattern.extent() {
            let keys = [["x", "width"], ["y", "height"], ["z", "depth"]].into_iter().zip(extent);
            object["bounds"] = keys
                .flat_map(|([start, side], (first, length))| [(start, json!(first)), (side, json!(length))])
                .collect();
        }
        if !pattern.field_totals().is_empty() {
            object["fields"] = pattern.field_totals().into_iter().collect();
        }
        if !self.report.outputs.is_empty() {
            object["outputs"] =
                pattern.rule().output_names().into_iter().zip(self.report.outputs.iter().map(exact)).collect();
        }
        if !pattern.rule().parameters().is_empty() {
            let value = |parameter: &Parameter| {
                if parameter.is_list { json!(parameter.values) } else { json!(parameter.values[0]) }
            };
            object["parameters"] =
                pattern.rule().parameters().iter().map(|parameter| (&*parameter.name, value(parameter))).collect();
        }
        if !self.readings.is_empty() {
            object["read"] = ashlab_core::json::readings(&self.readings);
        }
        if let Some(background) = self.background() {
            object["background"] = background.into();
        }
        if self.plan.until_settled {
            object["settled"] = self.report.settled.into();
            object["period"] = self.report.period.into();
        }
        format!("{object}\n")
    }

    pub(super) fn text(&self) -> String {
        let pattern = &self.report.pattern;
        let bounds = |Region { x, y, width, height }| {
            format!("{} x {}, top left at ({x}, {y})", with_commas(width), with_commas(height))
        };
        let solid = |extent: Vec<(i64, u64)>| {
            let (firsts, lengths): (Vec<_>, Vec<_>) =
                extent.iter().map(|(first, length)| (first.to_string(), with_commas(length))).unzip();
            format!("{}, from ({})", lengths.join(" x "), firsts.join(", "))
        };
        // A field's own digits end where those of a 32-bit float do, but a total of whole numbers is exact.
        let briefly = |total: f64| if total.fract() == 0.0 { total.to_string() } else { (total as f32).to_string() };
        let totals: Vec<_> =
            pattern.field_totals().iter().map(|(name, total)| format!("{name}: {} in all", briefly(*total))).collect();
        let graph = pattern
            .grid()
            .graph_size()
            .map(|(nodes, edges)| format!("{} nodes, {} edges", with_commas(nodes), with_commas(edges)));
        let is_random = self.args.is_soup() || !pattern.rule().is_deterministic();
        let diverted = FileGuard::diverted();
        let placed = |path| diverted.iter().find(|[kept, _]| kept == path).map_or(path, |[_, partial]| partial);
        let written = self.plan.outputs.iter().chain(&self.plan.plot).map(placed);
        let written: Vec<_> = written.map(|path| path.display().to_string()).collect();
        let outputs = pattern.rule().output_names().into_iter().zip(&self.report.outputs);
        let outputs: Vec<_> = outputs.map(|(name, &value)| format!("{name}: {}", console::rounded(value))).collect();
        let rows = [
            ("pattern", pattern.name().map(String::from)),
            ("rule", Some(with_remarks(pattern.rule().to_string(), &pattern.rule().stored_options().join(" ")))),
            ("grid", Some(with_remarks(pattern.grid().to_string(), &graph.unwrap_or_default()))),
            ("seed", is_random.then(|| self.seed.to_string())),
            ("generation", Some(self.generation_text())),
            ("settled", self.plan.until_settled.then(|| self.settling_text())),
            ("population", Some(self.population_text())),
            ("background", self.background().map(|state| self.background_text(state))),
            ("outputs", (!outputs.is_empty()).then(|| outputs.join("; "))),
            ("fields", (!totals.is_empty()).then(|| totals.join("; "))),
            (
                "bounds",
                pattern.bounds().filter(|_| pattern.grid().is_flat()).map(bounds).or(pattern.extent().map(solid)),
            ),
            ("time", Some(format!("{:.3} s on the {} engine", self.seconds, self.engine))),
            ("wrote", (!written.is_empty()).then(|| written.join(", "))),
        ];
        let rows = rows.into_iter().filter_map(|(label, value)| Some(format!("{label:<12}{}\n", value?)));
        console::readings(&self.readings) + &rows.collect::<String>()
    }

    fn generation_text(&self) -> String {
        let generation = self.report.pattern.generation();
        let mut remarks = Vec::new();
        if self.start != BigUint::ZERO {
            remarks.push(format!(
                "{} after the file's {}",
                with_commas(generation - &self.start),
                with_commas(&self.start)
            ));
        }
        if self.interrupted {
            remarks.push("interrupted".into());
        } else if self.args.has_usual_length() && !self.report.settled {
            let whose = if self.args.length_of(self.report.pattern.rule()).is_some() { "model's" } else { "default" };
            remarks.push(format!("the {whose} length; -g sets another"));
        }
        with_remarks(with_commas(generation), &remarks.join("; "))
    }

    fn settling_text(&self) -> String {
        match self.report.period {
            Some(period) => format!("yes, from this generation on, with period {}", with_commas(period)),
            None if self.report.settled => "yes, from this generation on".into(),
            None => "no, not yet".into(),
        }
    }

    fn background_text(&self, state: u8) -> String {
        match (state, self.counts.len()) {
            (0, _) => "dead in this generation, so cells are counted and drawn as they are".into(),
            (_, 1) => "alive, so the dead cells are the ones counted and drawn".into(),
            _ => format!("in state {state}, which trades places with state 0 in all that is counted and drawn"),
        }
    }

    /// A rule with many states has its commonest named.
    fn population_text(&self) -> String {
        const MAX_NAMED: usize = 6;
        let mut states: Vec<_> = self.states().filter(|_| self.counts.len() > 1).collect();
        if states.len() > MAX_NAMED {
            states.retain(|(_, count)| **count != BigUint::ZERO);
            states.sort_by(|a, b| b.1.cmp(a.1));
        }
        let named = states.iter().take(MAX_NAMED).map(|(name, count)| format!("{name}: {}", with_commas(count)));
        let rest = (states.len() > MAX_NAMED).then(|| format!("{} more states", states.len() - MAX_NAMED));
        with_remarks(with_commas(self.population()), &named.chain(rest).collect::<Vec<_>>().join("; "))
    }
}

fn with_remarks(value: String, remarks: &str) -> String {
    if remarks.is_empty() { value } else { format!("{value} ({remarks})") }
}
