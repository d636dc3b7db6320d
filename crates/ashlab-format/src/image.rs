//! Images as patterns. ashlab's own pictures say how they were drawn, and are read back; any other is a [map](crate::map).

use ashlab_base::{Error, Result};
use ashlab_grid::CellsBuilder;
use ashlab_rule::{MAX_STATES, UpdateOrder};
use png::{BitDepth, ColorType};

use crate::map::png::{Png, SIGNATURE};
use crate::placement::{self, Stated};
use crate::render::{Caption, Inks};
use crate::{Pattern, ReadOptions, check_state, map};

pub(crate) fn read(bytes: &[u8], options: &ReadOptions) -> Result<Pattern> {
    if bytes.starts_with(SIGNATURE) {
        let mut png = Png::open(bytes)?;
        let info = png.reader.info();
        // An editor that has kept the caption but changed the pixels has made it someone else's image.
        let is_as_drawn = (info.color_type, info.bit_depth) == (ColorType::Indexed, BitDepth::Eight);
        if let Some(caption) =
            Caption::find(info)?.filter(|caption| is_as_drawn && caption.pixels == [info.width, info.height])
        {
            let (pixels, frame) = png.pixels(options.budget())?;
            return own_picture(pixels.chunks_exact(frame.line_size), caption, options);
        }
    }
    map::read_start(bytes, options)
}

fn own_picture<'a>(rows: impl Iterator<Item = &'a [u8]>, caption: Caption, options: &ReadOptions) -> Result<Pattern> {
    if caption.zoom_out > 0 {
        return Err(Error::input(
            "this picture is of a model or a graph, or has several cells in a pixel, so it does not hold its pattern",
        ));
    }
    let (rule, suffix) = options.rule_and_suffix(&caption.rule, b"")?;
    let rule = if caption.order == UpdateOrder::Sync { rule } else { rule.with_order(caption.order)? };
    let grid = options.flat_grid().or(suffix).unwrap_or_default();
    rule.check_grid(&grid)?;
    let mut pattern = Pattern::empty(rule, grid);
    pattern.world.generation = caption.generation;
    let (inks, side) = (Inks::for_states(caption.states.clamp(2, MAX_STATES)), caption.cell_pixels.max(1) as usize);
    let mut cells = CellsBuilder::new(pattern.rule.planes());
    for (y, row) in (0..).zip(rows.skip((side - 1) / 2).step_by(side)) {
        for (x, &ink) in (0..).zip(row.iter().skip((side - 1) / 2).step_by(side)).filter(|(_, ink)| **ink != 0) {
            check_state(inks.state(ink).into(), &pattern.rule)?;
            cells.put_run(x, y, 1, inks.state(ink));
        }
        options.budget().check_pattern(cells.bytes())?;
    }
    let position = Some(caption.corner);
    Ok(pattern.with_states(placement::place(cells.finish(), Stated { position, size: [0; 2] }, &pattern, options)?))
}
