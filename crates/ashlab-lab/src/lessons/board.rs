//! A lesson's boards: how each starts, the generations that the PDF shows of it, and the cells in view.

use std::num::NonZeroUsize;

use ashlab_base::{Control, Files};
use ashlab_format::{Pattern, ReadOptions};
use ashlab_grid::Region;
use ashlab_run::{Attachment, NoStart, Settings, Soup, Source, StartSpec, Universe};
use serde::Serialize;

use super::file_format;
use crate::{Result, SavedDocument};

/// The models that only lessons use.
const MODELS: [(&str, &str); 1] = [("busy-beaver.toml", include_str!("../../lessons/busy-beaver.toml"))];

/// The text, the PDF and the page all use it, so that they describe the same run.
const SEED: u64 = 1;
const DEFAULT_RATE: u32 = 4;

/// The left column, the top row, the width and the height.
pub type View = [i64; 4];

#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Board {
    pub label: String,
    start: SavedDocument,
    view: View,
    rate: u32,
    /// The start, as the judge runs it.
    #[serde(skip)]
    pub(super) pattern: Pattern,
    #[serde(skip)]
    pub printed_view: View,
    #[serde(skip)]
    pub frames: Vec<Pattern>,
    #[serde(skip)]
    pub explained: Option<[i64; 2]>,
    /// Whether its view follows its cells, rather than being given or being the grid.
    #[serde(skip)]
    is_fitted: bool,
}

impl Board {
    pub(super) fn new(written: &file_format::Board, start: &Pattern, shown: &[u64]) -> Result<Self> {
        let frames = frames(start, shown)?;
        let fixed = written.view.or(start.grid().region().as_ref().and_then(view_of));
        let view = fixed.or_else(|| around(&frames)).ok_or("an empty board needs a view")?;
        Ok(Self {
            label: written.label.clone(),
            start: SavedDocument::of_pattern(start, SEED)?,
            view,
            rate: written.rate.unwrap_or(DEFAULT_RATE),
            pattern: start.clone(),
            printed_view: view,
            frames,
            explained: written.explained,
            is_fitted: fixed.is_none(),
        })
    }
}

/// Gives fitted views one size, so that their cells are drawn to one scale, and adds a margin of `room` on the page.
pub(super) fn align_views(boards: &mut [Board], room: i64) {
    let longest = |side: usize| boards.iter().filter(|board| board.is_fitted).map(|board| board.view[side]).max();
    let (wide, high) = (longest(2).unwrap_or(0), longest(3).unwrap_or(0));
    for board in boards {
        if board.is_fitted {
            let [x, y, width, height] = board.view;
            board.printed_view = [x - (wide - width) / 2, y - (high - height) / 2, wide, high];
        }
        let is_bounded = board.frames.iter().any(|frame| frame.grid().size().is_some());
        board.view = widened(board.printed_view, if is_bounded { 0 } else { room });
    }
}

fn widened([x, y, width, height]: View, margin: i64) -> View {
    [x - margin, y - margin, width + 2 * margin, height + 2 * margin]
}

pub fn view_of(Region { x, y, width, height }: &Region) -> Option<View> {
    Some([x.try_into().ok()?, y.try_into().ok()?, width.try_into().ok()?, height.try_into().ok()?])
}

/// All the live cells of `frames`, and a margin.
pub fn around(frames: &[Pattern]) -> Option<View> {
    let union = |a: View, b: View| {
        let (x, y) = (a[0].min(b[0]), a[1].min(b[1]));
        [x, y, (a[0] + a[2]).max(b[0] + b[2]) - x, (a[1] + a[3]).max(b[1] + b[3]) - y]
    };
    frames.iter().filter_map(|frame| view_of(&frame.bounds()?)).reduce(union).map(|view| widened(view, 1))
}

/// Boards are small, so more threads would only cost time.
pub fn settings() -> Settings {
    let mut settings = Settings::default();
    settings.seed = SEED;
    settings.threads = Some(NonZeroUsize::MIN);
    settings
}

/// `start` after each of these numbers of generations, which must not decrease.
pub fn frames(start: &Pattern, generations: &[u64]) -> Result<Vec<Pattern>> {
    let (mut universe, mut now) = (Universe::new(start.clone(), &settings())?, 0);
    let frame = |&generation: &u64| {
        let further = generation.checked_sub(now).ok_or(format!("generation {generation} comes after {now}"))?;
        universe.advance(further, &Control::default())?;
        now = generation;
        Ok(universe.pattern())
    };
    generations.iter().map(frame).collect()
}

pub fn after(start: &Pattern, generations: u64) -> Result<Pattern> {
    Ok(frames(start, &[generations])?.swap_remove(0))
}

/// Reads RLE or a pattern of the library. It reads no file, so the current folder cannot affect a lesson.
pub fn read(cells: &str, options: &ReadOptions) -> Result<Pattern> {
    let mut options = options.clone();
    options.files = Files::none();
    let source = if cells.ends_with('!') { Source::Content(cells.into()) } else { Source::Named(cells.into()) };
    Ok(source.read(&options)?)
}

pub(super) fn start(written: &file_format::Board) -> Result<Pattern> {
    let attachment = |(name, text): (&str, &str)| Attachment { name: name.into(), content: Vec::from(text).into() };
    let spec = StartSpec {
        attachments: MODELS.map(attachment).into(),
        rule: written.rule.clone().or_else(|| Some("Life".into())),
        grid: written.grid.clone(),
        update: written.update.clone(),
        set: written.set.clone(),
        soup: written.soup.map(|density| Soup::new(None, density)),
        ..StartSpec::default()
    };
    let mut base = ReadOptions::default();
    base.files = Files::none();
    let start = spec.resolve(&base, NoStart::Empty)?;
    let mut pattern = start.pattern(&settings())?;
    if pattern.world.needs_start {
        return after(&pattern, 0);
    }
    let first = written.cells.iter().map(|cells| (cells, [0, 0], false));
    let others = written.with.iter().map(|part| (&part.cells, part.at, part.mirrored));
    for (cells, [left, top], is_mirrored) in first.chain(others) {
        let part = read(cells, &start.options)?;
        let [x0, y0, width, _] = part.bounds().as_ref().and_then(view_of).ok_or("a part has no cells")?;
        let column = |x: i64| if is_mirrored { x0 + width - 1 - x } else { x - x0 };
        let placed = part.cells()?.into_iter().map(|([x, y], state)| ([left + column(x), top + y - y0], state));
        pattern = pattern.with_cells(placed)?;
    }
    Ok(pattern)
}
