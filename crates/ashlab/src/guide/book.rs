//! The whole course as a book. Each lesson opens a page; the answers and the reading list follow.

use std::collections::BTreeSet;

use ashlab_core::Rule;
use ashlab_lab::Result;
use ashlab_lab::lessons::board::{Board, around};
use ashlab_lab::lessons::{Course, Exercise, Goal, Reference, Step};

use super::block::{Block, Destination};
use super::cell_drawing::picture;
use super::cover::{Entry, NAME, cover};
use super::diagram::{captioned, gallery, generation_of, key, share, transition};
use super::fonts::{Font, Style};
use super::line_breaking::{plain, prose};
use super::page_style::{
    ACCENT, BODY, CAPTION, GREY, HEIGHT, INDENT, MAIN, NOTE, SECTION_GAP, SIDE, banner, page, section,
};
use super::pdf;

/// Pages as they fill up, each with the title of its chapter.
#[derive(Default)]
struct Pages {
    filled: Vec<(String, Block)>,
    contents: Vec<Entry>,
}

impl Pages {
    fn open(&mut self, number: Option<usize>, title: &str, summary: &str) {
        // The cover comes before them all.
        self.contents.push(Entry { number, title: title.into(), page: self.filled.len() + 1 });
        self.filled
            .push((title.into(), banner(&number.map_or(String::new(), |number| number.to_string()), title, summary)));
    }

    /// A block is never split, so it goes on a new page if this one is too full.
    fn add(&mut self, gap: f32, block: Block) {
        let (title, last) = self.filled.pop().unwrap_or_default();
        if last.height + gap + block.height <= HEIGHT {
            self.filled.push((title, last.above(gap, block)));
        } else {
            self.filled.extend([(title.clone(), last), (title, block)]);
        }
    }
}

pub(crate) fn book(course: &Course) -> Result<Vec<u8>> {
    let (mut pages, mut answers) = (Pages::default(), Vec::new());
    for (number, lesson) in (1..).zip(&course.lessons) {
        pages.open(Some(number), &lesson.title, &lesson.summary);
        for step in &lesson.steps {
            let mut aside = Block::default();
            let has_answer = |task: &&Exercise| matches!(task.goal, Goal::Choose { .. } | Goal::StillLife { .. });
            if let Some(task) = step.task.as_ref().filter(has_answer) {
                aside = exercise(answers.len() + 1, task);
                answers.push(answer(answers.len() + 1, &lesson.title, task)?);
            }
            let text = Block::stack(step.paragraphs.iter().map(|text| prose(text, BODY, MAIN)), 5.0);
            pages.add(SECTION_GAP, section(&step.heading, aside, text.above(9.0, figure(step)?)));
        }
    }
    pages.open(None, "Answers", "To the exercises in the margins.");
    for (index, answer) in answers.into_iter().enumerate() {
        pages.add(if index == 0 { SECTION_GAP } else { 8.0 }, answer);
    }
    pages.open(None, "Further reading", "Books, papers and sites, by topic.");
    for topic in course.reading.chunk_by(|a, b| a.topic == b.topic) {
        pages.add(SECTION_GAP, section(&topic[0].topic, Block::default(), reference(&topic[0])));
        topic[1..].iter().for_each(|source| pages.add(7.0, Block::default().with([INDENT, 0.0], reference(source))));
    }

    let numbered = (2..)
        .zip(pages.filled)
        .map(|(number, (title, content))| page(content, &format!("{NAME}  ·  {title}"), &format!("{number}")));
    let all: Vec<_> = [page(cover(&pages.contents)?, "", "ashlab")].into_iter().chain(numbered).collect();
    let bookmarks: Vec<_> = pages.contents.into_iter().map(|entry| (entry.title, entry.page)).collect();
    pdf::write(NAME, &all, &bookmarks)
}

fn figure(step: &Step) -> Result<Block> {
    let (width, mut pictures) = (share(step.across), Vec::new());
    let is_all_generation_zero =
        step.boards.iter().flat_map(|board| &board.frames).all(|frame| *frame.generation() == 0u8.into());
    for board in &step.boards {
        for frame in &board.frames {
            // The text has already named a board that stands alone.
            let label = if step.boards.len() > 1 { &*board.label } else { "" };
            let when = if is_all_generation_zero { String::new() } else { generation_of(frame, width) };
            pictures.push(match board.explained {
                Some(cell) => transition(frame, cell, Some(label), width)?,
                None => captioned(picture(frame, board.printed_view, width)?, label, &when, width),
            });
        }
    }
    Ok(gallery(pictures, step.across).above(6.0, legend_for(&step.boards)?))
}

/// The states that a model's pictures show. Other rules' cells are explained by the text.
fn legend_for(boards: &[Board]) -> Result<Block> {
    let frames: Vec<_> = boards.iter().flat_map(|board| &board.frames).collect();
    let needs_key = |rule: &&Rule| rule.model_text().is_some() && rule.state_names().len() > 1;
    let Some(rule) = frames.iter().map(|frame| frame.rule()).find(needs_key) else { return Ok(Block::default()) };
    let mut states = BTreeSet::from([0]);
    for frame in &frames {
        states.extend(frame.cells()?.into_iter().map(|(_, state)| state));
    }
    Ok(key(rule, &Vec::from_iter(states), MAIN, 3))
}

fn letter(option: usize) -> char {
    ('a'..='z').nth(option).unwrap_or('?')
}

fn exercise(number: usize, task: &Exercise) -> Block {
    let options = if let Goal::Choose { options, .. } = &task.goal { &options[..] } else { &[] };
    let options = options.iter().enumerate().map(|(index, option)| {
        prose(&letter(index).to_string(), NOTE.bold().coloured(ACCENT), SIDE)
            .with([11.0, 0.0], prose(option, NOTE, SIDE - 11.0))
    });
    prose(&format!("Exercise {number}"), NOTE.bold().coloured(ACCENT), SIDE)
        .above(1.0, prose(&task.prompt, NOTE, SIDE))
        .above(3.0, Block::stack(options, 1.0))
}

fn answer(number: usize, lesson: &str, task: &Exercise) -> Result<Block> {
    const EXAMPLE_WIDTH: f32 = 36.0;
    let solution = match &task.goal {
        Goal::Choose { options, answer } => {
            prose(&format!("**({}) {}.** {}", letter(*answer), options[*answer], task.praise), BODY, MAIN)
        }
        Goal::StillLife { example, .. } => {
            let view = around(std::slice::from_ref(example)).ok_or("an example has no cells")?;
            let words = prose(&format!("**Here is one of many.** {}", task.praise), BODY, MAIN - EXAMPLE_WIDTH - 12.0);
            words.with([MAIN - EXAMPLE_WIDTH, 0.0], picture(example, view, EXAMPLE_WIDTH)?)
        }
        Goal::Explain { .. } | Goal::Reach { .. } | Goal::Find { .. } | Goal::Copy => Block::default(),
    };
    let lesson =
        Block::default().with([20.0, 0.0], prose(lesson, Style { leading: BODY.leading, ..NOTE.coloured(GREY) }, SIDE));
    Ok(section(&number.to_string(), Block::default(), solution).with([0.0, 9.2], lesson))
}

fn reference(source: &Reference) -> Block {
    let title = prose(&source.title, Style { font: Font::SerifBold, size: 8.6, leading: 11.5, ..BODY }, MAIN);
    let details = [&source.authors, &source.place, &source.year.to_string()].map(String::clone);
    let details: Vec<_> = details.into_iter().filter(|detail| !detail.is_empty()).collect();
    let small = Style { size: 7.8, leading: 10.5, ..NOTE };
    let link = source.link.as_ref().map(|link| {
        plain(link.trim_start_matches("https://"), CAPTION.coloured(ACCENT), MAIN, 2)
            .linked(MAIN, Destination::Address(link.clone()))
    });
    let words =
        [prose(&format!("{}.", details.join(". ")), small, MAIN), prose(&source.note, small.coloured(GREY), MAIN)];
    Block::stack([title].into_iter().chain(words).chain(link), 0.0)
}
