//! SVG, in units of one sample, with one path for each ink.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use ashlab_grid::Graph;
use ashlab_rule::Colour;

use super::Picture;
use super::framing::Framing;
use super::legend::{Entry, Legend, SWATCH};
use super::model_views::network;
use super::palette::{BACKGROUND, Ink, MIN_RULED_PIXELS, Palette};
use crate::Pattern;

pub fn write_svg(pattern: &Pattern, picture: &Picture<'_>, framing: &Framing, out: &mut dyn Write) -> io::Result<()> {
    let raster = picture.draw(&framing.view);
    let ([width, height], columns, rows) = (framing.pixels(), framing.view.columns, framing.view.rows);
    let hex = |ink| hex(raster.palette.colour(ink));
    let is_round = |ink| raster.palette.is_round(raster.palette.inks.state(ink), framing.sample_pixels);
    let (legend, unit) = (Legend::new(&raster.palette, width), framing.sample_pixels as f32);
    let size = format!(
        r#"width="{width}" height="{}" viewBox="0 0 {columns} {}""#,
        height + legend.height,
        f32::from(rows) + legend.height as f32 / unit
    );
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
    write_legend(&legend, &raster.palette, [width, height], unit, out)?;
    writeln!(out, "</svg>")
}

/// A graph's states in lines and circles, with the name of each node. `picture` gives the legend.
pub fn write_graph_svg(
    pattern: &Pattern,
    graph: &Graph,
    picture: &Picture<'_>,
    side: u32,
    out: &mut dyn Write,
) -> io::Result<()> {
    const MAX_LABELLED: usize = 100;
    let (palette, radius) = (picture.palette.clone(), network::radius(graph) * side as f32);
    let (legend, colours) = (Legend::new(&palette, side), &pattern.rule().look().colours);
    let (height, point) =
        (side + legend.height, |node: usize| network::layout(graph)[node].map(|share| share * side as f32));
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{side}" height="{height}" viewBox="0 0 {side} {height}">"#
    )?;
    writeln!(out, "<title>{}, generation {}</title>", escaped(&pattern.rule().to_string()), pattern.generation())?;
    writeln!(out, r##"<rect width="{side}" height="{side}" fill="#{}"/>"##, hex(colours[0]))?;
    let line = |(node, other)| {
        format!("M{:.1} {:.1}L{:.1} {:.1}", point(node)[0], point(node)[1], point(other)[0], point(other)[1])
    };
    writeln!(out, r##"<path stroke="#3e485a" d="{}"/>"##, network::edges(graph).map(line).collect::<String>())?;
    for (node, state) in pattern.world.state_array().into_iter().enumerate() {
        let ([x, y], name, fill) = (
            point(node),
            escaped(&ashlab_base::printable(&graph.name(node).replace('\n', " "))),
            hex(colours[usize::from(state)]),
        );
        writeln!(
            out,
            r##"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="#{fill}" stroke="#808ca0"><title>{name}</title></circle>"##
        )?;
        if graph.nodes() <= MAX_LABELLED {
            writeln!(
                out,
                r##"<text x="{x:.1}" y="{:.1}" text-anchor="middle" font-family="sans-serif" font-size="18" fill="#d6dce6">{name}</text>"##,
                y - radius - 5.0
            )?;
        }
    }
    write_legend(&legend, &palette, [side; 2], 1.0, out)?;
    writeln!(out, "</svg>")
}

/// Below a picture of so many pixels, `unit` of which make one of the SVG's units.
fn write_legend(
    legend: &Legend<'_>,
    palette: &Palette,
    [width, height]: [u32; 2],
    unit: f32,
    out: &mut dyn Write,
) -> io::Result<()> {
    if legend.height == 0 {
        return Ok(());
    }
    let [background, ink] = [BACKGROUND, legend.words_ink()].map(|ink| hex(palette.colour(ink)));
    writeln!(
        out,
        r#"<g transform="scale({}) translate(0 {height})" font-family="monospace" font-size="15">"#,
        1.0 / unit
    )?;
    writeln!(out, r##"<rect width="{width}" height="{}" fill="#{background}"/>"##, legend.height)?;
    for &Entry { swatch: [left, top], swatch_width, ref states, words_left, words } in &legend.entries {
        for (step, state) in (0..).zip(states.clone()) {
            let (start, fill) = (swatch_width * step / states.len() as u32, hex(palette.colour(legend.ink(state))));
            writeln!(
                out,
                r##"<rect x="{}" y="{top}" width="{}" height="{SWATCH}" fill="#{fill}"/>"##,
                left + start,
                swatch_width - start
            )?;
        }
        writeln!(
            out,
            r##"<rect x="{left}" y="{top}" width="{swatch_width}" height="{SWATCH}" fill="none" stroke="#{ink}"/>"##
        )?;
        writeln!(out, r##"<text x="{words_left}" y="{}" fill="#{ink}">{}</text>"##, top + SWATCH - 2, escaped(words))?;
    }
    writeln!(out, "</g>")
}

fn hex(colour: Colour) -> String {
    colour.map(|channel| format!("{channel:02x}")).concat()
}

pub(crate) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
