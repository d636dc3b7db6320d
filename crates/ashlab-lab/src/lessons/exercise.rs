//! A step's exercise: what it asks for, and what it says about a wrong or a right answer.

use ashlab_format::Pattern;
use serde::Serialize;

use super::board;
use super::file_format::{self, WantedCell};
use super::placeholders::Placeholders;
use crate::Result;

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Exercise {
    #[serde(flatten)]
    pub goal: Goal,
    pub prompt: String,
    #[serde(skip)]
    pub(super) hint: String,
    #[serde(skip)]
    pub praise: String,
    /// Whether it must be done on each of the step's boards, rather than on one.
    #[serde(skip)]
    pub(super) is_for_each_board: bool,
    /// The only board on which it can be done.
    #[serde(skip)]
    pub(super) board: Option<usize>,
}

/// The page gets only what it needs to offer the exercise.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Goal {
    /// Pick a cell of a certain kind.
    Explain {
        #[serde(skip)]
        cell: WantedCell,
    },
    /// Watch the board as far as a generation.
    Reach { generation: u64 },
    /// Stop at exactly the generation that the prompt describes.
    Find {
        #[serde(skip)]
        generation: u64,
    },
    StillLife {
        #[serde(skip)]
        min_population: usize,
        #[serde(skip)]
        example: Box<Pattern>,
    },
    /// Change the start in Fredkin's rule, and stop where there are four copies of it.
    Copy,
    Choose {
        options: Vec<String>,
        #[serde(skip)]
        answer: usize,
    },
}

impl Exercise {
    pub(super) fn new(
        written: file_format::Task,
        boards: &[file_format::Board],
        placeholders: &mut Placeholders,
    ) -> Result<Self> {
        let goal = Goal::new(written.goal, placeholders)?;
        if written.hint.is_empty() && !matches!(goal, Goal::Reach { .. }) {
            return Err("the task needs a hint".into());
        }
        let index_of = |id: String| {
            boards.iter().position(|board| board.id.as_ref() == Some(&id)).ok_or(format!("there is no board {id}"))
        };
        Ok(Self {
            goal,
            prompt: placeholders.fill(&written.prompt)?,
            hint: placeholders.fill(&written.hint)?,
            praise: placeholders.fill(&written.praise)?,
            is_for_each_board: written.each,
            board: written.board.map(index_of).transpose()?,
        })
    }
}

impl Goal {
    fn new(written: file_format::Goal, placeholders: &mut Placeholders) -> Result<Self> {
        let mut number = |text: &str| -> Result<u64> { Ok(placeholders.numbers(text)?.pop().ok_or("no generation")?) };
        Ok(match written {
            file_format::Goal::Explain { cell } => Self::Explain { cell },
            file_format::Goal::Reach { generation } => Self::Reach { generation: number(&generation)? },
            file_format::Goal::Find { generation } => Self::Find { generation: number(&generation)? },
            file_format::Goal::StillLife { least, example } => {
                Self::StillLife { min_population: least, example: board::read(&example, &Default::default())?.into() }
            }
            file_format::Goal::Copy => Self::Copy,
            file_format::Goal::Choose { options, answer } => {
                let answer = placeholders.fill(&answer)?;
                let place = options.iter().position(|option| *option == answer);
                Self::Choose { answer: place.ok_or(format!("the answer, {answer}, is not an option"))?, options }
            }
        })
    }
}
