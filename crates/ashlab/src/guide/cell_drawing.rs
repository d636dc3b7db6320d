//! The engine's cells as shapes, dark on a light ground.

use std::collections::BTreeMap;

use ashlab_core::{GraphLayout, Pattern, Picture, Region, Rule};
use ashlab_lab::Result;
use ashlab_lab::lessons::board::{View, view_of};

use super::block::{Block, Colour, Element, Shape};
use super::page_style::{GROUND, HAIRLINE, INK};

/// Cells with a side of this many points have lines between them.
const MIN_CELL_FOR_GRID_LINES: f32 = 4.0;
const WHITE: Colour = [255; 3];
const SOLID_SIDE: u16 = 240;

/// States whose screen colours would print as the same grey as those beside them.
const NAMED_COLOURS: [(&str, Colour); 4] =
    [("alive", INK), ("fire", [240, 110, 20]), ("burnt", [84, 66, 58]), ("vaccinated", [160, 200, 232])];

/// How each state is printed.
pub(super) struct PrintPalette {
    pub(super) colours: Vec<Colour>,
    /// Whether state 1 is a white disc.
    pub(super) has_discs: bool,
}

impl PrintPalette {
    pub(super) fn of(rule: &Rule) -> Self {
        if rule.state_names() == ["white", "black"] {
            return Self { colours: vec![GROUND, WHITE, INK], has_discs: true };
        }
        let mut colours = Self::for_paper(rule.look().colours.as_slice());
        let names = rule.state_names();
        for (name, colour) in names.iter().zip(colours.iter_mut().skip(1)) {
            let default = if names.len() == 1 && rule.model_text().is_none() { INK } else { *colour };
            *colour = NAMED_COLOURS.iter().find(|(own, _)| own == name).map_or(default, |(_, ink)| *ink);
        }
        // Dying cells darken on a screen, but should fade on paper.
        let dying = names.iter().filter(|name| name.starts_with("dying")).count();
        for (age, colour) in colours.iter_mut().skip(2).take(dying).enumerate() {
            *colour = mixed([232, 140, 84], GROUND, age as f32 / (dying as f32 + 0.5));
        }
        Self { colours, has_discs: false }
    }

    /// Screen colours are made for a dark ground, so each keeps its hue, and light and dark trade places.
    fn for_paper(screen: &[Colour]) -> Vec<Colour> {
        let is_dark = screen.first().is_some_and(|&ground| brightness(ground) < 128.0);
        let turned = |&colour: &Colour| {
            let ends = [colour.iter().min(), colour.iter().max()].map(|end| end.map_or(0, |&end| i16::from(end)));
            let turned = colour.map(|part| (i16::from(part) + 255 - ends[0] - ends[1]) as u8);
            // Strong yellows and greens stay bright, and would be lost.
            let is_too_bright = ends[1] - ends[0] > 120 && brightness(turned) > 150.0;
            if is_dark { mixed(turned, INK, if is_too_bright { 0.2 } else { 0.0 }) } else { colour }
        };
        [GROUND].into_iter().chain(screen.iter().skip(1).map(turned)).collect()
    }

    /// `cells` are in reading order, and count from the corner of a picture with these `sides`.
    pub(super) fn draw(&self, cells: &[([i64; 2], u8)], sides: [i64; 2], width: f32) -> Block {
        let ([across, down], scale) = (sides.map(|side| side as f32), width / sides[0] as f32);
        let mut shapes = BTreeMap::<u8, Vec<Shape>>::new();
        for run in cells.chunk_by(|(a, own), (b, next)| own == next && [a[0] + 1, a[1]] == *b) {
            let (([x, y], state), length) = ((run[0].0.map(|along| along as f32), run[0].1), run.len());
            let (own, each) = (shapes.entry(state).or_default(), (0..length).map(|step| x + step as f32));
            match state {
                0 => {}
                1 if self.has_discs => own.extend(each.map(|x| Shape::Disc([x + 0.5, y + 0.5], 0.37))),
                _ if self.has_discs => own.extend(each.map(|x| Shape::Rectangle([x + 0.11, y + 0.11, 0.78, 0.78]))),
                _ => own.push(Shape::Rectangle([x, y, length as f32, 1.0])),
            }
        }
        let element = |shapes, fill, outline| Element::Shapes { shapes, scale, fill, outline };
        let frame = || vec![Shape::Rectangle([0.0, 0.0, across, down])];
        let mut elements = vec![element(frame(), Some(GROUND), None)];
        for (state, shapes) in shapes {
            let outline = (self.has_discs && state == 1).then_some((INK, (scale * 0.07).min(0.8)));
            elements.push(element(shapes, Some(self.colours.get(usize::from(state)).copied().unwrap_or(INK)), outline));
        }
        if scale >= MIN_CELL_FOR_GRID_LINES {
            let columns = (1..sides[0]).map(|x| Shape::Line([x as f32, 0.0], [x as f32, down]));
            let rows = (1..sides[1]).map(|y| Shape::Line([0.0, y as f32], [across, y as f32]));
            elements.push(element(columns.chain(rows).collect(), None, Some((HAIRLINE, (scale * 0.06).min(0.5)))));
        }
        elements.push(element(frame(), None, Some((HAIRLINE, 0.5))));
        Block::of(down * scale, elements)
    }
}

fn brightness([red, green, blue]: Colour) -> f32 {
    0.3 * f32::from(red) + 0.59 * f32::from(green) + 0.11 * f32::from(blue)
}

pub(super) fn mixed(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|part| (f32::from(from[part]) * (1.0 - share) + f32::from(to[part]) * share) as u8)
}

/// The actual state of a stored one. A rule that fills empty space stores only what differs from that.
pub(super) fn true_state(pattern: &Pattern, stored: u8) -> u8 {
    swap_background(pattern.rule().background(pattern.generation()), stored)
}

fn swap_background(background: u8, stored: u8) -> u8 {
    if stored == 0 { background } else { stored * u8::from(stored != background) }
}

/// The true state of every cell in view, in reading order and counting from its corner.
pub(super) fn cells_in(pattern: &Pattern, view: View) -> Result<Vec<([i64; 2], u8)>> {
    pixels_in(&pattern.cell_picture(), true_state(pattern, 0), view)
}

fn pixels_in(picture: &Picture<'_>, background: u8, [left, top, width, height]: View) -> Result<Vec<([i64; 2], u8)>> {
    let region: Region = format!("{left},{top},{width},{height}").parse()?;
    let mut all: Vec<_> = (0..height).flat_map(|y| (0..width).map(move |x| ([x, y], background))).collect();
    for ([x, y], state) in picture.pixels_in(&region)? {
        all[((y - top) * width + x - left) as usize].1 = swap_background(background, state);
    }
    Ok(all)
}

/// The part of a flat pattern that is in `view`, or the whole of a solid or a graph.
pub(super) fn picture(pattern: &Pattern, view: View, width: f32) -> Result<Block> {
    let mut palette = PrintPalette::of(pattern.rule());
    if let Some(layout) = GraphLayout::of(pattern.grid()) {
        return graph_picture(pattern, &layout, &palette, width);
    }
    let (shown, view) = if pattern.grid().is_flat() {
        let shown = pattern.overlay(None)?;
        // The shades of fields follow the states.
        palette.colours.extend(PrintPalette::for_paper(shown.colours()).into_iter().skip(palette.colours.len()));
        (shown, view)
    } else {
        let shown = match pattern.grid().lengths().len() {
            3 => pattern.projection(0.6, 0.45, SOLID_SIDE)?,
            _ => pattern.picture(None)?,
        };
        palette = PrintPalette { colours: PrintPalette::for_paper(shown.colours()), has_discs: false };
        let whole = shown.grid().region().as_ref().and_then(view_of).unwrap_or(view);
        (shown, whole)
    };
    Ok(palette.draw(&pixels_in(&shown, true_state(pattern, 0), view)?, [view[2], view[3]], width))
}

fn graph_picture(pattern: &Pattern, layout: &GraphLayout, palette: &PrintPalette, width: f32) -> Result<Block> {
    let row = pattern.grid().region().as_ref().and_then(view_of).ok_or("the graph has no nodes")?;
    let mut nodes = BTreeMap::<u8, Vec<Shape>>::new();
    for ((_, state), &place) in cells_in(pattern, row)?.into_iter().zip(&layout.places) {
        nodes.entry(state).or_default().push(Shape::Disc(place, layout.radius * 1.3));
    }
    let edges = layout.edges.iter().map(|&(from, to)| Shape::Line(layout.places[from], layout.places[to])).collect();
    let element = |shapes, fill, outline| Element::Shapes { shapes, scale: width, fill, outline: Some(outline) };
    let discs = nodes
        .into_iter()
        .map(|(state, discs)| element(discs, palette.colours.get(usize::from(state)).copied(), (INK, 0.15)));
    let ground = palette.draw(&[], [1, 1], width);
    Ok(ground.with([0.0; 2], Block::of(width, [element(edges, None, (HAIRLINE, 0.2))].into_iter().chain(discs))))
}
