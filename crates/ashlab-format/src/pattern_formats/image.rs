//! Images as patterns. ashlab's own PNG files are restored from their metadata. Any other is a [map](crate::map).

use ashlab_base::{Error, Result};
use ashlab_grid::{Blend, CellStates, CellsBuilder, Grid};
use ashlab_rule::{MAX_STATES, UpdateOrder};
use png::{BitDepth, ColorType};

use crate::map::png::{Png, SIGNATURE};
use crate::render::{CellLayout, PaletteLayout, PngMetadata};
use crate::{DeclaredBounds, Pattern, ReadOptions, check_state, map};

pub(crate) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    if bytes.starts_with(SIGNATURE) {
        let mut png = Png::open(bytes)?;
        let info = png.reader.info();
        // An image editor may have kept the metadata but changed the pixel format or the size.
        let is_indexed = (info.color_type, info.bit_depth) == (ColorType::Indexed, BitDepth::Eight);
        let is_unchanged = |metadata: &PngMetadata| is_indexed && metadata.pixels == [info.width, info.height];
        if let Some(metadata) = PngMetadata::find(info)?.filter(is_unchanged) {
            return restore_pattern(&mut png, metadata, options);
        }
    }
    map::read_start(bytes, options)
}

fn restore_pattern(png: &mut Png<'_>, mut metadata: PngMetadata, options: &ReadOptions) -> Result<Pattern> {
    let (pixels, frame) = png.pixels(options.budget())?;
    if metadata.zoom_out > 0 {
        let cause = "this picture is of a model or a graph, or has several cells in a pixel, \
                     so it does not hold its pattern";
        return Err(Error::input(cause));
    }
    let (rule, suffix) = options.rule_and_suffix(&metadata.rule, b"")?;
    let rule = if metadata.order == UpdateOrder::Sync { rule } else { rule.with_order(metadata.order)? };
    let grid = options.flat_grid().or(suffix).unwrap_or_default();
    rule.check_grid(&grid)?;
    let mut pattern = Pattern::empty(rule, grid);
    pattern.world.generation = metadata.generation;
    let layout = PaletteLayout::for_states(metadata.states.clamp(2, MAX_STATES));
    let side = metadata.cell_pixels.max(1) as usize;
    let mut cells = CellsBuilder::new(pattern.rule.planes());
    let squares = metadata.pixels.map(|pixels| ((pixels as usize + side / 2) / side) as i32);
    let [columns, rows] = metadata.polygons.map_or(squares, |(_, size)| size.map(i32::from));
    let polygons = metadata.polygons.map(|(shape, size)| CellLayout::new(shape, size));
    let damaged = || Error::input("this picture's caption is damaged");
    for y in 0..rows {
        for x in 0..columns {
            let [across, down] = match &polygons {
                Some(polygons) => polygons.middle([x, y]).map(|units| (units * side as f64) as usize),
                None => [x, y].map(|along| along as usize * side + (side - 1) / 2),
            };
            let index =
                *pixels.chunks_exact(frame.line_size).nth(down).and_then(|row| row.get(across)).ok_or_else(damaged)?;
            if index == 0 {
                continue;
            }
            check_state(layout.state(index).into(), &pattern.rule)?;
            cells.put_run(x.into(), y.into(), 1, layout.state(index));
        }
        options.budget().check_pattern(cells.bytes())?;
    }
    let mut cells = cells.finish();
    if !metadata.outside.is_empty() {
        let [left, top] = metadata.corner.clone();
        let outside = Pattern::empty(pattern.rule.clone(), Grid::PLANE).with_cells(metadata.outside)?;
        let inside = outside.with_states(CellStates::Rows(cells));
        let all = inside.blended(&outside.moved([-left, -top])?, Blend::Over)?;
        let live = all.bounds().ok_or_else(damaged)?;
        cells = all.moved([-&live.x, -&live.y])?.world.states.rows(options.budget())?.into_owned();
        metadata.corner = [&metadata.corner[0] + live.x, &metadata.corner[1] + live.y];
    }
    pattern.place(cells, DeclaredBounds { position: Some(metadata.corner), size: [0; 2] }, options)
}
