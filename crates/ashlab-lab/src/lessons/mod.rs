//! The lessons. They are written in `lessons/`, with a placeholder for every number that describes a pattern. Loading
//! fills those in by running the patterns. The result goes to the page as JSON, and to the PDF guide.

mod attempt;
pub mod board;
mod exercise;
mod file_format;
mod judge;
#[cfg(test)]
mod judge_tests;
mod placeholders;
mod reading_list;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Serialize;

pub(crate) use self::attempt::Attempt;
#[cfg(feature = "typescript")]
pub(crate) use self::attempt::Feedback;
use self::board::Board;
pub use self::exercise::{Exercise, Goal};
use self::placeholders::Placeholders;
pub use self::reading_list::Reference;
use crate::Result;

const LESSONS: [&str; 12] = [
    include_str!("../../lessons/01-history.toml"),
    include_str!("../../lessons/02-rules.toml"),
    include_str!("../../lessons/03-still-lifes.toml"),
    include_str!("../../lessons/04-oscillators.toml"),
    include_str!("../../lessons/05-spaceships.toml"),
    include_str!("../../lessons/06-guns.toml"),
    include_str!("../../lessons/07-collisions.toml"),
    include_str!("../../lessons/08-computation.toml"),
    include_str!("../../lessons/09-self-replication.toml"),
    include_str!("../../lessons/10-variations.toml"),
    include_str!("../../lessons/11-applications.toml"),
    include_str!("../../lessons/12-p2life.toml"),
];

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Course {
    pub lessons: Vec<Lesson>,
    pub reading: Vec<Reference>,
    /// What goes before any entries in BibTeX.
    preamble: &'static str,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Lesson {
    pub id: String,
    pub title: String,
    pub summary: String,
    pub steps: Vec<Step>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Step {
    pub heading: String,
    /// `**bold**` is their only markup.
    pub paragraphs: Vec<String>,
    pub boards: Vec<Board>,
    pub task: Option<Exercise>,
    /// For a model: the reason for each change, `FROM -> TO`, and for staying in each state.
    #[serde(skip)]
    why: BTreeMap<String, String>,
    /// For a model: the states that occur on these boards, which are all that the legend needs.
    states: Vec<String>,
    /// How many pictures the PDF has in a row.
    #[serde(skip)]
    pub across: usize,
}

impl Course {
    /// It is worked out on first use, which takes a moment.
    pub fn shared() -> Result<&'static Self, String> {
        static COURSE: LazyLock<Result<Course, String>> =
            LazyLock::new(|| Course::load().map_err(|error| error.to_string()));
        COURSE.as_ref().map_err(String::clone)
    }

    pub fn load() -> Result<Self> {
        let lesson = |(number, text)| Lesson::read(text).map_err(|error| format!("lesson {number}: {error}"));
        let lessons = (1..).zip(LESSONS).map(lesson).collect::<Result<_, _>>()?;
        Ok(Self { lessons, reading: reading_list::load()?, preamble: reading_list::PREAMBLE })
    }
}

impl Lesson {
    fn read(text: &str) -> Result<Self> {
        let file_format::Lesson { id, title, summary, step } = toml::from_str(text)?;
        Ok(Self { id, title, summary, steps: step.into_iter().map(Step::of).collect::<Result<_, _>>()? })
    }
}

impl Step {
    fn of(written: file_format::Step) -> Result<Self> {
        let starts = written.board.iter().map(board::start).collect::<Result<Vec<_>, _>>()?;
        let named = written.board.iter().zip(&starts).filter_map(|(board, start)| Some((board.id.clone()?, start)));
        let mut placeholders = Placeholders::new(named);
        let boards = written.board.iter().zip(&starts).map(|(board, start)| {
            Board::new(board, start, &placeholders.numbers(board.shown.as_deref().unwrap_or("0"))?)
        });
        let mut boards = boards.collect::<Result<Vec<_>, _>>()?;
        board::align_views(&mut boards, written.room);
        let states: BTreeSet<_> = written.why.keys().flat_map(|change| change.split(" -> ")).collect();
        Ok(Self {
            heading: written.heading,
            paragraphs: written.paragraphs.iter().map(|text| placeholders.fill(text)).collect::<Result<_, _>>()?,
            boards,
            task: written.task.map(|task| Exercise::new(task, &written.board, &mut placeholders)).transpose()?,
            states: Vec::from_iter(states.into_iter().map(String::from)),
            why: written.why,
            across: written.across.get(),
        })
    }
}
