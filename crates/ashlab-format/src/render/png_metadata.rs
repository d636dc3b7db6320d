//! The text chunk in a PNG picture that records how it was drawn, so that it can be read back as a pattern.

use ashlab_base::{Error, Result};
use ashlab_grid::Grid;
use ashlab_rule::{Tiling, UpdateOrder};
use itertools::Itertools;
use num_bigint::{BigInt, BigUint};

use super::ash::Cell;
use super::{CellShape, Framing, Picture};
use crate::{Pattern, parse_big_integer};

pub(super) const KEYWORD: &str = "ashlab picture";
const VERSION: &str = "2";

/// Version 3 adds a line of the cells that are outside the picture. It is written only if there are any.
const VERSION_WITH_CELLS: &str = "3";

/// Version 4 is for hexagons and triangles. It has that line, perhaps empty, and a third that describes them.
const VERSION_WITH_POLYGONS: &str = "4";

/// Version 1 has no update order.
const FIRST_VERSION: &str = "1";

pub(crate) struct PngMetadata {
    pub(crate) pixels: [u32; 2],
    pub(crate) cell_pixels: u32,
    pub(crate) zoom_out: u32,
    pub(crate) states: usize,
    /// The cell in the top-left corner.
    pub(crate) corner: [BigInt; 2],
    pub(crate) generation: BigUint,
    pub(crate) order: UpdateOrder,
    /// With the grid's suffix.
    pub(crate) rule: String,
    pub(crate) outside: Vec<Cell>,
    /// The shape, columns and rows, if the cells are not drawn as squares.
    pub(crate) polygons: Option<(CellShape, [u16; 2])>,
}

impl PngMetadata {
    pub(crate) fn text(
        pattern: &Pattern,
        picture: &Picture<'_>,
        framing: &Framing,
        legend_height: u32,
        outside: &[Cell],
    ) -> String {
        let ([width, height], Framing { view, sample_pixels, .. }) = (framing.pixels(), framing);
        let (rule, generation, suffix) = (pattern.rule(), pattern.generation(), picture.grid().suffix());
        // A picture with a legend cannot be read back either.
        let (height, zoom_out) = (height + legend_height, view.zoom_out.max((legend_height > 0).into()));
        let (states, x, y) = (picture.colours().len(), &view.x, &view.y);
        let (drawing, order) = (format!("{width} {height} {sample_pixels} {zoom_out} {states}"), rule.order());
        let line = format!("{drawing} {x} {y} {generation} {order} {rule}{suffix}");
        let cells: Vec<_> = outside.iter().map(|([x, y], state)| format!("{x},{y},{state}")).collect();
        if framing.layout(view).is_some() {
            let shape = if rule.tiling() == Tiling::Hexagonal { "hexagons" } else { "triangles" };
            format!("{VERSION_WITH_POLYGONS} {line}\n{}\n{shape} {} {}", cells.join(" "), view.columns, view.rows)
        } else if cells.is_empty() {
            format!("{VERSION} {line}")
        } else {
            format!("{VERSION_WITH_CELLS} {line}\n{}", cells.join(" "))
        }
    }

    pub(crate) fn find(info: &png::Info<'_>) -> Result<Option<Self>> {
        let chunk = info.utf8_text.iter().find(|chunk| chunk.keyword == KEYWORD && !chunk.compressed);
        let Some(text) = chunk.and_then(|chunk| chunk.get_text().ok()) else { return Ok(None) };
        let unreadable = || Error::input("this picture is from a later ashlab, or its caption is damaged");
        Self::parse(&text).map(Some).ok_or_else(unreadable)
    }

    fn parse(text: &str) -> Option<Self> {
        let (text, outside) = text.split_once('\n').unwrap_or((text, ""));
        let (outside, polygons) = outside.split_once('\n').unwrap_or((outside, ""));
        let cell = |text: &str| {
            let (x, y, state) = text.split(',').collect_tuple()?;
            Some(([x.parse().ok()?, y.parse().ok()?], state.parse().ok()?))
        };
        let fields: Vec<_> = text.splitn(10, ' ').collect();
        let [version, width, height, cell_pixels, zoom_out, states, x, y, generation, rest] = fields[..] else {
            return None;
        };
        let (order, rule) = match version {
            FIRST_VERSION => ("sync", rest),
            VERSION | VERSION_WITH_CELLS | VERSION_WITH_POLYGONS => rest.split_once(' ')?,
            _ => return None,
        };

        let zoom_out = zoom_out.parse().ok()?;
        Some(Self {
            pixels: [width.parse().ok()?, height.parse().ok()?],
            cell_pixels: cell_pixels.parse().ok()?,
            zoom_out,
            states: states.parse().ok()?,
            corner: if zoom_out == 0 { [parse_big_integer(x)?, parse_big_integer(y)?] } else { Default::default() },
            generation: parse_big_integer(generation)?.to_biguint()?,
            order: order.parse().ok()?,
            rule: rule.into(),
            outside: outside.split_whitespace().map(cell).collect::<Option<_>>()?,
            polygons: match version {
                VERSION_WITH_POLYGONS => Some(parse_polygons(polygons)?),
                _ => None,
            },
        })
    }
}

fn parse_polygons(line: &str) -> Option<(CellShape, [u16; 2])> {
    let (name, columns, rows) = line.split(' ').collect_tuple()?;
    let (_, tiling) =
        [("hexagons", Tiling::Hexagonal), ("triangles", Tiling::Triangular)].into_iter().find(|own| own.0 == name)?;
    Some((CellShape::of(tiling, &Grid::PLANE)?, [columns.parse().ok()?, rows.parse().ok()?]))
}
