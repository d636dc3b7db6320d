//! SVG, in units of one sample, with one path for each ink.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use super::framing::Framing;
use super::palette::{BACKGROUND, Ink, MIN_RULED_PIXELS};
use crate::pattern::Pattern;

pub(crate) fn write_svg(pattern: &Pattern, framing: &Framing, out: &mut dyn Write) -> io::Result<()> {
    let raster = pattern.draw(&framing.view);
    let ([width, height], columns, rows) = (framing.pixels(), framing.view.columns, framing.view.rows);
    let hex = |ink| raster.palette.colour(ink).map(|channel| format!("{channel:02x}")).concat();
    let is_round = |ink| raster.palette.is_round(raster.palette.inks.state(ink), framing.sample_pixels);
    let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {columns} {rows}""#);
    writeln!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" {size}>"#)?;
    let name = pattern.name().map_or_else(String::new, |name| format!("{name}, "));
    writeln!(
        out,
        "<title>{}, generation {}</title>",
        escaped(&format!("{name}{}", pattern.rule())),
        pattern.generation()
    )?;
    writeln!(out, r##"<rect width="{columns}" height="{rows}" fill="#{}"/>"##, hex(BACKGROUND))?;

    let mut shapes: BTreeMap<Ink, String> = BTreeMap::new();
    for (y, row) in raster.rows().enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b && !is_round(*a)) {
            // Writing to a string cannot fail.
            let _ = match (run[0], run.len()) {
                (BACKGROUND, _) => Ok(()),
                (ink, _) if is_round(ink) => {
                    writeln!(shapes.entry(ink).or_default(), r#"<circle cx="{x}.5" cy="{y}.5" r=".46"/>"#)
                }
                (ink, length) => writeln!(shapes.entry(ink).or_default(), "M{x} {y}h{length}v1h-{length}z"),
            };
            x += run.len();
        }
    }
    for (ink, shapes) in shapes {
        if is_round(ink) {
            writeln!(out, "<g fill=\"#{}\">\n{shapes}</g>", hex(ink))?;
        } else {
            writeln!(out, r##"<path fill="#{}" shape-rendering="crispEdges" d="{shapes}"/>"##, hex(ink))?;
        }
    }
    if framing.sample_pixels >= MIN_RULED_PIXELS {
        let lines =
            (1..columns).map(|x| format!("M{x} 0V{rows}")).chain((1..rows).map(|y| format!("M0 {y}H{columns}")));
        let (lines, thickness) = (lines.collect::<String>(), 1.0 / framing.sample_pixels as f32);
        writeln!(
            out,
            r##"<path stroke="#{}" stroke-width="{thickness:.4}" d="{lines}"/>"##,
            hex(raster.palette.inks.grid_line)
        )?;
    }
    writeln!(out, "</svg>")
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
