//! Page elements, and blocks of them that can be put side by side or one below another. Lengths are in points, and y
//! grows downwards.

use itertools::Itertools;

use super::fonts::Style;

pub(super) type Colour = [u8; 3];

#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// Left, top, width and height.
    Rectangle([f32; 4]),
    /// The centre and the radius.
    Disc([f32; 2], f32),
    Line([f32; 2], [f32; 2]),
}

pub(super) enum Destination {
    Page(usize),
    Address(String),
}

pub(super) enum Element {
    /// It starts at the element's place, on its baseline.
    Text(Style, String),
    /// The shapes are in units of `scale` points, so that cells have short, whole coordinates.
    Shapes { shapes: Vec<Shape>, scale: f32, fill: Option<Colour>, outline: Option<(Colour, f32)> },
    /// The width and height of an area to click.
    Link([f32; 2], Destination),
}

#[derive(Default)]
pub(super) struct Block {
    pub(super) height: f32,
    pub(super) elements: Vec<([f32; 2], Element)>,
}

impl Block {
    pub(super) fn of(height: f32, elements: impl IntoIterator<Item = Element>) -> Self {
        Self { height, elements: elements.into_iter().map(|element| ([0.0; 2], element)).collect() }
    }

    pub(super) fn bar(width: f32, height: f32, colour: Colour) -> Self {
        let shapes = vec![Shape::Rectangle([0.0, 0.0, width, height])];
        Self::of(height, [Element::Shapes { shapes, scale: 1.0, fill: Some(colour), outline: None }])
    }

    pub(super) fn stack(blocks: impl IntoIterator<Item = Self>, gap: f32) -> Self {
        blocks.into_iter().fold(Self::default(), |stack, block| stack.above(gap, block))
    }

    /// Rows of `across` blocks, whose left edges are `pitch` apart.
    pub(super) fn table(blocks: impl IntoIterator<Item = Self>, across: usize, pitch: f32, gap: f32) -> Self {
        let beside = |row: Self, (column, block): (usize, Self)| row.with([column as f32 * pitch, 0.0], block);
        let rows = blocks.into_iter().chunks(across.max(1));
        Self::stack(rows.into_iter().map(|row| row.enumerate().fold(Self::default(), beside)), gap)
    }

    /// With `other` put at a place, on top of what is there.
    pub(super) fn with(mut self, [left, top]: [f32; 2], other: Self) -> Self {
        self.height = self.height.max(top + other.height);
        self.elements.extend(other.elements.into_iter().map(|([x, y], element)| ([left + x, top + y], element)));
        self
    }

    /// With `other` below it. An empty block needs no gap.
    pub(super) fn above(self, gap: f32, other: Self) -> Self {
        let top = self.height + if self.elements.is_empty() || other.elements.is_empty() { 0.0 } else { gap };
        self.with([0.0, top], other)
    }

    pub(super) fn linked(mut self, width: f32, destination: Destination) -> Self {
        self.elements.push(([0.0; 2], Element::Link([width, self.height], destination)));
        self
    }
}
