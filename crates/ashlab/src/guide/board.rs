//! A lesson's boards: how each starts, the generations that paper shows of it, and the cells in view.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use ashlab_core::{Control, LibraryEntry, Pattern, ReadOptions, Region, Rule, Settings, Soup, Universe, library};
use serde::Serialize;

use super::script;
use crate::Fault;
use crate::recipe::Recipe;

/// The models that only lessons use.
const MODELS: [(&str, &str); 1] = [("busy-beaver.toml", include_str!("../../lessons/busy-beaver.toml"))];

/// Text, paper and screen all use it, so they tell of the same run.
pub(super) const SEED: u64 = 1;
const DEFAULT_RATE: u32 = 4;

/// The left column, the top row, the width and the height.
pub(super) type View = [i64; 4];

#[derive(Serialize)]
pub(super) struct Board {
    pub(super) label: String,
    recipe: Recipe,
    view: View,
    rate: u32,
    #[serde(skip)]
    pub(super) printed_view: View,
    #[serde(skip)]
    pub(super) frames: Vec<Pattern>,
    #[serde(skip)]
    pub(super) explained: Option<[i64; 2]>,
    /// Whether its view follows its cells, rather than being given or being the grid.
    #[serde(skip)]
    is_fitted: bool,
}

impl Board {
    pub(super) fn new(script: &script::Board, start: &Pattern, shown: &[u64]) -> Result<Self, Fault> {
        let frames = frames(start, shown)?;
        let fixed = script.view.or(start.grid().region().as_ref().and_then(view_of));
        let view = fixed.or_else(|| around(&frames)).ok_or("an empty board needs a view")?;
        Ok(Self {
            label: script.label.clone(),
            recipe: Recipe::of(start, SEED)?,
            view,
            rate: script.rate.unwrap_or(DEFAULT_RATE),
            printed_view: view,
            frames,
            explained: script.explained,
            is_fitted: fixed.is_none(),
        })
    }
}

/// Gives fitted views one size, so that their cells are drawn to one scale, and gives the screen its `room`.
pub(super) fn frame_alike(boards: &mut [Board], room: i64) {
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

pub(super) fn widened([x, y, width, height]: View, margin: i64) -> View {
    [x - margin, y - margin, width + 2 * margin, height + 2 * margin]
}

pub(super) fn view_of(Region { x, y, width, height }: &Region) -> Option<View> {
    Some([x.try_into().ok()?, y.try_into().ok()?, width.try_into().ok()?, height.try_into().ok()?])
}

/// All the live cells of `frames`, and a margin.
pub(super) fn around(frames: &[Pattern]) -> Option<View> {
    let union = |a: View, b: View| {
        let (x, y) = (a[0].min(b[0]), a[1].min(b[1]));
        [x, y, (a[0] + a[2]).max(b[0] + b[2]) - x, (a[1] + a[3]).max(b[1] + b[3]) - y]
    };
    frames.iter().filter_map(|frame| view_of(&frame.bounds()?)).reduce(union).map(|view| widened(view, 1))
}

/// Boards are small, so more threads would only cost time.
pub(super) fn settings() -> Settings {
    let mut settings = Settings::default();
    (settings.seed, settings.threads) = (SEED, Some(NonZeroUsize::MIN));
    settings
}

/// `start` after each of these numbers of generations, which must not fall.
pub(super) fn frames(start: &Pattern, generations: &[u64]) -> Result<Vec<Pattern>, Fault> {
    let (mut universe, mut now) = (Universe::new(start.clone(), &settings())?, 0);
    let frame = |&generation: &u64| {
        let further = generation.checked_sub(now).ok_or(format!("generation {generation} comes after {now}"))?;
        universe.advance(further, &Control::default())?;
        now = generation;
        Ok(universe.pattern())
    };
    generations.iter().map(frame).collect()
}

pub(super) fn after(start: &Pattern, generations: u64) -> Result<Pattern, Fault> {
    Ok(frames(start, &[generations])?.swap_remove(0))
}

/// A name in the library, or RLE; never a file, so that the folder one is in changes nothing.
pub(super) fn read(cells: &str, options: &ReadOptions) -> Result<Pattern, Fault> {
    static LIBRARY: LazyLock<Vec<LibraryEntry>> = LazyLock::new(library);
    let named = || LIBRARY.iter().find(|entry| entry.name == cells).map(LibraryEntry::rle);
    let rle = cells.ends_with('!').then_some(cells).or_else(named).ok_or(format!("no pattern is called {cells}"))?;
    Ok(Pattern::read(rle.as_bytes(), cells, options)?)
}

pub(super) fn start(script: &script::Board) -> Result<Pattern, Fault> {
    let rule = |name: &str| match MODELS.iter().find(|(file, _)| *file == name) {
        Some((file, text)) => Rule::from_file(file, text.as_bytes()),
        None => name.parse(),
    };
    let mut options = ReadOptions::default();
    options.rule = Some(script.rule.as_deref().map(rule).transpose()?.unwrap_or_default());
    options.grid = script.grid.as_deref().map(str::parse).transpose()?;
    options.update = script.update.as_deref().map(str::parse).transpose()?;
    options.parameters = script.set.clone();

    if script.soup.is_none() && options.rule.as_ref().is_some_and(Rule::has_own_start) {
        return after(&options.own_start()?, 0);
    }
    let mut pattern = options.blank()?;
    if let Some(density) = script.soup {
        let mut soup = Soup::default();
        soup.density = density;
        return Ok(soup.fill(pattern, &settings())?);
    }
    let first = script.cells.iter().map(|cells| (cells, [0, 0], false));
    for (cells, [left, top], is_mirrored) in
        first.chain(script.with.iter().map(|part| (&part.cells, part.at, part.mirrored)))
    {
        let part = read(cells, &options)?;
        let [x0, y0, width, _] = part.bounds().as_ref().and_then(view_of).ok_or("a part has no cells")?;
        let column = |x: i64| if is_mirrored { x0 + width - 1 - x } else { x - x0 };
        pattern = pattern
            .with_cells(part.cells()?.into_iter().map(|([x, y], state)| ([left + column(x), top + y - y0], state)))?;
    }
    Ok(pattern)
}
