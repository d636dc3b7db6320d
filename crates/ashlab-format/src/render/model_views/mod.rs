//! Pictures of models. Fields, slices, solids and graphs are each painted into a flat [`Picture`].

pub(super) mod network;
mod panels;
mod projection;

use std::borrow::Cow;
use std::ops::Range;

use ashlab_base::{Error, Result, quoted};
use ashlab_grid::{CellStates, Grid, Size};
use ashlab_rule::{Colour, Look, Rule};

pub use self::network::GraphLayout;
use super::Picture;
use super::palette::{LegendEntry, Palette};
use crate::Pattern;

const LINES: Colour = [62, 72, 90];
const LIGHT_WORDS: Colour = [214, 220, 230];
const DARK_WORDS: Colour = [30, 34, 42];

/// The side, in cells, of a drawing that has no cells of its own. It fits a GIF once, and a still picture twice.
const DRAWING_SIDE: usize = 600;

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    /// The states and every field.
    All,
    States,
    Field(usize),
    /// The states over one field, or else over those that lie under them.
    Overlay(Option<usize>),
    Slices,
    Projection,
}

fn subject(rule: &Rule, grid: &Grid, show: Option<&str>) -> Result<Subject> {
    let fields = rule.field_names();
    let views: &[_] = match (grid.depths.len(), grid.is_graph()) {
        (1, _) => &[("projection", Subject::Projection), ("slices", Subject::Slices)],
        (2.., _) => &[("slices", Subject::Slices)],
        (0, true) => &[("states", Subject::States)],
        (0, false) => &[("all", Subject::All), ("states", Subject::States)],
    };
    let choices: Vec<_> = views
        .iter()
        .copied()
        .chain(fields.iter().enumerate().map(|(field, name)| (&**name, Subject::Field(field))))
        .collect();
    choices.iter().find(|(name, _)| show.is_none_or(|show| show == *name)).map(|(_, subject)| *subject).ok_or_else(
        || {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            Error::input(format!("there is no {} to show", quoted(show.unwrap_or_default())))
                .suggest_choices("show", names)
        },
    )
}

/// Colours, and what the legend says of them.
struct Paints {
    colours: Vec<Colour>,
    legend: Vec<LegendEntry>,
}

impl Paints {
    fn new(background: Colour) -> Self {
        Self { colours: vec![background], legend: Vec::new() }
    }

    fn add(&mut self, words: Option<String>, colours: impl IntoIterator<Item = Colour>) -> Range<usize> {
        let first = self.colours.len();
        self.colours.extend(colours);
        self.legend.extend(words.map(|words| (words, first..self.colours.len())));
        first..self.colours.len()
    }

    /// The rule's own colours, each under the number of its state.
    fn of_states(rule: &Rule, is_listed: bool) -> Self {
        let mut paints = Self::new(rule.look().colours[0]);
        paints.legend.extend(rule.model().filter(|_| is_listed).map(|model| (model.empty.clone(), 0..1)));
        for (name, &colour) in rule.state_names().into_iter().zip(&rule.look().colours[1..]) {
            paints.add(is_listed.then_some(name), [colour]);
        }
        paints
    }

    /// The paint of each cell in a field, in shades of which there are few enough for `sharing` fields.
    fn field(&mut self, pattern: &Pattern, number: usize, sharing: usize) -> Vec<u8> {
        let Some(field) = pattern.rule().model().map(|model| &model.fields[number]) else { return Vec::new() };
        let ([least, most], count) =
            (field.range, (252usize.saturating_sub(pattern.rule().states()) / sharing).clamp(1, 32));
        let shades = self.add(
            Some(format!("{}, {least} to {most}", field.name)),
            ashlab_rule::gradient(self.colours[0], field.colour, count),
        );
        let shade = |value: &f32| {
            (shades.start + (((value - least) / (most - least) * count as f32) as usize).min(count - 1)) as u8
        };
        pattern
            .world
            .fields
            .get(number)
            .and_then(Option::as_ref)
            .map_or(Vec::new(), |values| values.iter().map(shade).collect())
    }
}

/// A paint for each cell, in reading order.
struct Canvas {
    width: usize,
    cells: Vec<u8>,
}

impl Pattern {
    /// What pictures show. For a model, `show` is as in [`PictureOptions`](super::PictureOptions).
    pub fn picture(&self, show: Option<&str>) -> Result<Picture<'_>> {
        let subject = subject(self.rule(), self.grid(), show)?;
        if self.rule().model().is_none() || self.grid().size().is_none() {
            return Ok(self.cell_picture());
        }
        let drawing = match &self.grid().graph {
            Some(graph) => network::draw(self, graph, subject),
            None if subject == Subject::Projection => projection::draw(self, projection::STEPS, DRAWING_SIDE, false),
            None => panels::draw(self, subject),
        };
        painted(drawing)
    }

    /// A picture with a place for each cell, in which a model's empty cells show a field, or else those that its file
    /// puts under them.
    pub fn overlay(&self, field: Option<&str>) -> Result<Picture<'_>> {
        if !self.grid().is_flat() || self.rule().field_names().is_empty() {
            return Ok(self.cell_picture());
        }
        let field =
            if let Subject::Field(field) = subject(self.rule(), self.grid(), field)? { Some(field) } else { None };
        painted(panels::draw(self, Subject::Overlay(field)))
    }

    /// A picture of three dimensions, `side` cells across, from `around` the z axis and `above` the plane of x and y.
    /// Both are in radians.
    pub fn projection(&self, around: f32, above: f32, side: u16) -> Result<Picture<'static>> {
        subject(self.rule(), self.grid(), Some("projection"))?;
        painted(projection::draw(self, projection::steps(around, above), side.clamp(16, 2048).into(), true))
    }
}

fn painted((canvas, mut paints): (Canvas, Paints)) -> Result<Picture<'static>> {
    let is_on_light = paints.colours[0].into_iter().map(u32::from).sum::<u32>() > 3 * 128;
    paints.add(None, [if is_on_light { DARK_WORDS } else { LIGHT_WORDS }]);
    let grid = Grid::boxed(Size::new(canvas.width as u64, (canvas.cells.len() / canvas.width) as u64)?);
    let pixels = CellStates::from_array(&grid, (paints.colours.len() - 1).ilog2() as usize + 1, &canvas.cells);
    let look = Look { colours: paints.colours, names: Vec::new(), has_discs: false };
    Ok(Picture { pixels: Cow::Owned(pixels), grid, palette: Palette::new(look.into(), paints.legend) })
}

/// Refuses a `show` that pictures of this rule and grid do not have.
pub fn check_show(rule: &Rule, grid: &Grid, show: Option<&str>) -> Result<()> {
    subject(rule, grid, show).map(drop)
}
