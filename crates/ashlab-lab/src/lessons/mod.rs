//! The lessons. They are written in `lessons/`, with a placeholder for every number that describes a pattern. Loading
//! fills those in by running the patterns. The result goes to the page as JSON, and to the PDF guide.

pub mod board;
mod file_format;
mod placeholders;
mod reading_list;
#[cfg(test)]
mod tests;

use ashlab_format::Pattern;
use serde::Serialize;

use self::board::Board;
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
    pub task: Option<Task>,
    /// How many pictures the PDF has in a row.
    #[serde(skip)]
    pub across: usize,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "Exercise"))]
pub struct Task {
    #[serde(flatten)]
    pub goal: Goal,
    pub prompt: String,
    pub praise: String,
}

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Goal {
    Explain,
    Reach {
        generation: u64,
    },
    Make {
        wanted: String,
        min_population: u64,
        #[serde(skip)]
        example: Box<Pattern>,
    },
    Choose {
        options: Vec<String>,
        answer: usize,
    },
}

impl Course {
    pub fn load() -> Result<Self> {
        let lesson = |(number, text)| Lesson::read(text).map_err(|error| format!("lesson {number}: {error}"));
        Ok(Self { lessons: (1..).zip(LESSONS).map(lesson).collect::<Result<_, _>>()?, reading: reading_list::load()? })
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
        Ok(Self {
            heading: written.heading,
            paragraphs: written.paragraphs.iter().map(|text| placeholders.fill(text)).collect::<Result<_, _>>()?,
            boards,
            task: written.task.map(|task| Task::of(task, &mut placeholders)).transpose()?,
            across: written.across.get(),
        })
    }
}

impl Task {
    fn of(written: file_format::Task, placeholders: &mut Placeholders) -> Result<Self> {
        let goal = match written.goal {
            file_format::Goal::Explain => Goal::Explain,
            file_format::Goal::Reach { generation } => {
                Goal::Reach { generation: placeholders.numbers(&generation)?.pop().ok_or("no generation to reach")? }
            }
            file_format::Goal::Make { wanted, least, example } => {
                let example = board::read(&example, &Default::default())?.into();
                Goal::Make { wanted, min_population: least, example }
            }
            file_format::Goal::Choose { options, answer } => {
                let answer = placeholders.fill(&answer)?;
                let place = options.iter().position(|option| *option == answer);
                Goal::Choose { answer: place.ok_or(format!("the answer, {answer}, is not an option"))?, options }
            }
        };
        Ok(Self { goal, prompt: placeholders.fill(&written.prompt)?, praise: placeholders.fill(&written.praise)? })
    }
}
