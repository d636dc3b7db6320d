//! Runs the selection backward, or adds the gliders or catalysts with which it meets a goal.

use ashlab_analysis::{Inquiry, Reaction};
use ashlab_base::{Control, with_commas};
use ashlab_format::{Pattern, ReadOptions};
use itertools::Itertools;
use serde::Deserialize;

use crate::BoxError;

#[derive(Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) enum ReactionRequest {
    /// By this many generations.
    Rewind(u32),
    /// The goal, and the most catalysts.
    Catalysts(String, usize),
    /// The name or apgcode of the one object to leave, and the most gliders.
    Gliders(String, usize),
}

/// What was found in words, and the best result with its own words and whether it lies where the cells did.
pub(super) struct Outcome {
    pub(super) words: String,
    pub(super) best: Option<(Pattern, String, bool)>,
}

impl ReactionRequest {
    pub(super) fn answer(&self, cells: Pattern, inquiry: &Inquiry, control: &Control) -> Result<Outcome, BoxError> {
        let (mut reaction, rule) = (Reaction::default(), cells.rule().clone());
        match self {
            &Self::Rewind(generations) => {
                let earlier = inquiry.rewind(&cells, generations.into(), control)?;
                let summary = format!(
                    "{} generation{} earlier",
                    with_commas(generations),
                    if generations == 1 { "" } else { "s" }
                );
                return Ok(Outcome {
                    words: "Its objects were run backward.".into(),
                    best: Some((earlier, summary, true)),
                });
            }
            Self::Catalysts(goal, most) => (reaction.goal, reaction.catalysts) = (Some(goal.parse()?), Some(*most)),
            Self::Gliders(object, most) => {
                let mut options = ReadOptions::default();
                // A page may name no file of the machine.
                (options.files, options.rule) =
                    (ashlab_base::Files::new(ashlab_base::MemoryFiles::default()), Some(rule));
                let wanted =
                    if object.trim() == "nothing" { options.blank() } else { Pattern::load(object.trim(), &options) };
                (reaction.makes, reaction.only, reaction.gliders) = (vec![wanted?], true, Some(*most));
            }
        }
        reaction.sources.extend(cells.bounds().map(|_| cells.clone()));
        let found = inquiry.react(&reaction, control)?;
        let best = found.list.first().map(|collision| {
            let is_in_place =
                cells.blended(&collision.start, ashlab_grid::Blend::Without).is_ok_and(|rest| rest.bounds().is_none());
            (
                collision.start.clone(),
                format!(
                    "the cheapest, which adds {}",
                    collision
                        .added
                        .iter()
                        .dedup_with_count()
                        .map(|(count, name)| format!("{count} × {name}"))
                        .join(", ")
                ),
                is_in_place && !reaction.sources.is_empty(),
            )
        });
        Ok(Outcome { words: found.summary(), best })
    }
}
