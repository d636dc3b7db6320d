//! A lesson as it is written in its file. `docs/learning.md` describes each key.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Lesson {
    pub(super) id: String,
    pub(super) title: String,
    pub(super) summary: String,
    pub(super) step: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Step {
    pub(super) heading: String,
    pub(super) paragraphs: Vec<String>,
    pub(super) board: Vec<Board>,
    pub(super) task: Option<Task>,
    /// For a model: the reason for each change, `FROM -> TO`, and for staying in each state.
    #[serde(default)]
    pub(super) why: BTreeMap<String, String>,
    /// How many pictures the PDF has in a row.
    pub(super) across: NonZeroUsize,
    /// The margin in cells that the page adds to the printed view, since there the pattern keeps running.
    #[serde(default = "default_room")]
    pub(super) room: i64,
}

fn default_room() -> i64 {
    3
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Board {
    /// What the step's placeholders call it.
    pub(super) id: Option<String>,
    pub(super) label: String,
    pub(super) rule: Option<String>,
    pub(super) grid: Option<String>,
    pub(super) update: Option<String>,
    #[serde(default)]
    pub(super) set: Vec<String>,
    /// A name in the library, or RLE.
    pub(super) cells: Option<String>,
    #[serde(default)]
    pub(super) with: Vec<Part>,
    /// A density.
    pub(super) soup: Option<f64>,
    pub(super) view: Option<[i64; 4]>,
    pub(super) rate: Option<u32>,
    /// The generations that the PDF shows.
    pub(super) shown: Option<String>,
    /// A cell whose transition the PDF shows instead.
    pub(super) explained: Option<[i64; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Part {
    pub(super) cells: String,
    /// Its top-left corner.
    pub(super) at: [i64; 2],
    #[serde(default)]
    pub(super) mirrored: bool,
}

#[derive(Deserialize)]
pub(super) struct Task {
    #[serde(flatten)]
    pub(super) goal: Goal,
    pub(super) prompt: String,
    #[serde(default)]
    pub(super) hint: String,
    pub(super) praise: String,
    #[serde(default)]
    pub(super) each: bool,
    /// The `id` of the board that it is about.
    pub(super) board: Option<String>,
}

/// What must be true of the cell that a learner picks.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WantedCell {
    /// Its place, at generation 0.
    pub(super) at: Option<[i64; 2]>,
    pub(super) alive: Option<bool>,
    pub(super) changes: Option<bool>,
    /// The least and the greatest number of live neighbours.
    pub(super) neighbours: Option<[usize; 2]>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Goal {
    Explain {
        cell: WantedCell,
    },
    Reach {
        generation: String,
    },
    Find {
        generation: String,
    },
    StillLife {
        least: usize,
        example: String,
    },
    Copy,
    /// The answer is the text of an option, so that a placeholder can supply it.
    Choose {
        options: Vec<String>,
        answer: String,
    },
}
