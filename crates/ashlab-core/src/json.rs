//! The JSON form of every result, so that the command line, the lab and Python have the same keys.

pub use ashlab_analysis::json::*;
pub use ashlab_experiment::json::*;
use ashlab_format::render::{Axis, Content, Curve, Panel, Plot, curve_colours};
use serde::Serialize;
use serde_json::{Value, json};

pub use crate::game::json::*;
use crate::game::{Match, MatchReport, Mode};
use crate::{Parameter, Rule};

pub fn to_string(result: &impl Serialize) -> String {
    serde_json::to_string(result).expect("all keys are strings")
}

pub fn to_value(result: &impl Serialize) -> Value {
    serde_json::to_value(result).expect("all keys are strings")
}

/// The panels of a plot, for another program to draw.
pub fn plot(plot: &Plot) -> Value {
    let axis = |axis: &Axis| json!({ "label": axis.label, "names": axis.names });
    let curves = |curves: &[Curve]| -> Vec<_> {
        let colours = curve_colours(curves).map(|own| format!("#{:02x}{:02x}{:02x}", own.0, own.1, own.2));
        let one = |(curve, colour): (&Curve, String)| {
            let style = format!("{:?}", curve.style).to_lowercase();
            json!({ "name": curve.name, "points": curve.points, "style": style, "dots": curve.has_dots(), "colour": colour })
        };
        curves.iter().zip(colours).map(one).collect()
    };
    let panel = |Panel { title, axes, content }: &Panel| {
        let (curves, heat) = match content {
            Content::Curves(own) => (curves(own), None),
            Content::Heat(label, values) => (Vec::new(), Some((label, values))),
        };
        json!({ "title": title, "axes": axes.each_ref().map(axis), "curves": curves, "heat": heat })
    };
    plot.0.iter().map(panel).collect()
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum ParameterValue<'a> {
    Number(f64),
    List(&'a [f64]),
}

impl<'a> ParameterValue<'a> {
    pub fn new(parameter: &'a Parameter) -> Self {
        if parameter.is_list { Self::List(&parameter.values) } else { Self::Number(parameter.values[0]) }
    }
}

#[derive(Serialize)]
pub struct ModelsJson<'a> {
    models: Vec<ModelJson<'a>>,
}

#[derive(Serialize)]
struct ModelJson<'a> {
    name: String,
    about: &'a str,
    states: Vec<String>,
    fields: Vec<String>,
    inputs: &'a [String],
    outputs: Vec<String>,
    parameters: Vec<ParameterJson<'a>>,
    file: Option<&'a str>,
}

#[derive(Serialize)]
struct ParameterJson<'a> {
    name: &'a str,
    default: ParameterValue<'a>,
    min: Option<f64>,
    max: Option<f64>,
    about: &'a str,
}

impl<'a> ModelsJson<'a> {
    pub fn new(models: &'a [Rule]) -> Self {
        let parameter = |own: &'a Parameter| {
            let default = ParameterValue::new(own);
            ParameterJson { name: &own.name, default, min: own.min, max: own.max, about: &own.about }
        };
        let model = |model: &'a Rule| ModelJson {
            name: model.to_string(),
            about: model.about(),
            states: model.state_names(),
            fields: model.field_names(),
            inputs: model.input_names(),
            outputs: model.output_names(),
            parameters: model.parameters().iter().map(parameter).collect(),
            file: model.model_text(),
        };
        Self { models: models.iter().map(model).collect() }
    }
}

/// The result of a match. Each pair has a value for each player, except for the limits.
#[derive(Serialize)]
struct MatchJson {
    game: String,
    players: [String; 2],
    seed: u64,
    games: u64,
    distinct_games: u64,
    resumed: u64,
    wins: [u64; 2],
    draws: u64,
    first_player_wins: u64,
    score: f64,
    score_limits: [f64; 2],
    elo: f64,
    elo_limits: [f64; 2],
    mean_turns: f64,
    mean_shared_score: Option<f64>,
    faults: [u64; 2],
    positions: [u64; 2],
    thinking_seconds: [f64; 2],
    longest_move_seconds: [f64; 2],
}

pub fn contest(contest: &Match, report: &MatchReport) -> Value {
    let (mode, players) = (contest.terms.mode(), report.players.each_ref());
    let (score, elo) = (report.score(), report.elo());
    to_value(&MatchJson {
        game: mode.to_string(),
        players: contest.players.each_ref().map(ToString::to_string),
        seed: contest.seed,
        games: report.games,
        distinct_games: report.distinct_games,
        resumed: report.resumed,
        wins: players.map(|player| player.wins),
        draws: report.draws,
        first_player_wins: report.first_player_wins,
        score: score[1],
        score_limits: [score[0], score[2]],
        elo: elo[1],
        elo_limits: [elo[0], elo[2]],
        mean_turns: report.turns as f64 / report.games as f64,
        mean_shared_score: (mode == Mode::Coexist).then(|| report.shared_score as f64 / report.games as f64),
        faults: players.map(|player| player.faults),
        positions: players.map(|player| player.positions),
        thinking_seconds: players.map(|player| player.time.as_secs_f64()),
        longest_move_seconds: players.map(|player| player.longest_move.as_secs_f64()),
    })
}
