//! The `<ashlab-viewer>` element, which plays a pattern, a model or a game in a web page.
//!
//! Its source is the modules beside this file. The engine that it runs is the crate `ashlab-viewer`, which the host
//! supplies once `scripts/build-web` has compiled it. A recording needs no engine.

use std::io::{self, Write};
use std::path::Path;

use ashlab_base::{Error, Result, host};
use ashlab_rule::{Colour, UpdateOrder};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::write::GzEncoder;
use itertools::Itertools;
use num_bigint::BigUint;

use super::svg::escaped;
use super::{Page, PictureOptions, Theme};
use crate::Pattern;

/// Each comes after those that it imports.
const MODULES: [&str; 7] = [
    include_str!("style.js"),
    include_str!("camera.js"),
    include_str!("engine.js"),
    include_str!("recording.js"),
    include_str!("controls.js"),
    include_str!("board.js"),
    include_str!("element.js"),
];

/// A pattern with more cells is packed, which is smaller than RLE.
const MAX_RLE_CELLS: u32 = 10_000;

/// The height of a notebook's frame, and of each row of sliders in it.
const FRAME_PIXELS: usize = 480;
const SLIDER_PIXELS: usize = 56;

pub const NO_WEB_ASSEMBLY_HELP: &str =
    "use a prebuilt ashlab or, in its source folder, run scripts/build-web and then build it again";

/// One script that defines the element. `engine` is the text that `scripts/build-web` writes, or is empty.
///
/// The modules share one scope, so their imports are dropped. A classic script runs from the disk, and a module does not.
pub fn viewer_script(engine: &str) -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines()).map(str::trim_start);
    let is_code =
        |line: &&str| !line.is_empty() && !["import ", "//", "/**", "*"].iter().any(|start| line.starts_with(start));
    let code = lines.filter(is_code).map(|line| line.trim_start_matches("export ")).join("\n");
    format!(
        "// ashlab's viewer, version {}. MIT licence.\n(() => {{\n\"use strict\";\n{engine}\n{code}\n}})();\n",
        env!("CARGO_PKG_VERSION")
    )
}

pub(crate) fn check_viewer() -> Result<String> {
    host().viewer_script().ok_or_else(|| {
        Error::unsupported("this ashlab was built without the WebAssembly that a page needs").help(NO_WEB_ASSEMBLY_HELP)
    })
}

/// How a viewer plays its pattern.
#[derive(Clone, Default)]
pub struct Playback {
    /// Without it, the page draws one.
    pub seed: Option<u64>,
    /// The generations after which it pauses.
    pub pause_after: Option<BigUint>,
    /// The generations in a frame.
    pub step: Option<BigUint>,
    pub picture: PictureOptions,
}

impl Playback {
    pub(super) fn element(&self, pattern: &Pattern) -> String {
        let PictureOptions { view, show, theme, frame_rate, .. } = &self.picture;
        let rule = pattern.rule();
        let is_plain = rule.model().is_none() && rule.file().is_none() && rule.order() == UpdateOrder::Sync;
        let rle = (is_plain && pattern.population() <= MAX_RLE_CELLS.into()).then(|| pattern.to_rle().ok()).flatten();
        let attributes = [
            ("seed", self.seed.map(|seed| seed.to_string())),
            ("pause-after", self.pause_after.as_ref().map(BigUint::to_string)),
            ("step", self.step.as_ref().map(BigUint::to_string)),
            ("fps", frame_rate.map(|rate| rate.to_string())),
            ("view", view.as_ref().map(|view| format!("{},{},{},{}", view.x, view.y, view.width, view.height))),
            ("show", show.clone()),
            ("theme", theme.as_ref().map(theme_text)),
            ("format", rle.is_none().then(|| "packed".into())),
        ];
        let attributes =
            attributes.iter().filter_map(|(name, value)| Some(format!(" {name}=\"{}\"", escaped(value.as_ref()?))));
        let content = rle.map_or_else(|| packed(&pattern.to_bytes()), |rle| escaped(&rle));
        format!("<ashlab-viewer autoplay{}>\n{content}</ashlab-viewer>\n", attributes.format(""))
    }

    /// A page that plays `pattern`, with its name, its comments and `summary`. One with no name is called after its
    /// model, or else after the page's `path`.
    pub fn page(&self, pattern: &Pattern, path: Option<&Path>, summary: Option<&str>) -> Result<Page> {
        let rule = pattern.rule();
        let stem = path.and_then(Path::file_stem).filter(|_| rule.model().is_none());
        let name = pattern.name().map(String::from).or(stem.map(|stem| format!("{} ({rule})", stem.display())));
        let mut page = Page::new(&name.unwrap_or_else(|| rule.to_string()));
        page.script = Some(check_viewer()?);
        page.html += &self.element(pattern);
        let about = Some(rule.about()).filter(|about| !about.is_empty());
        summary.into_iter().chain(about).for_each(|text| page.paragraph(text));
        page.lines(pattern.comments());
        Ok(page)
    }

    /// A frame that holds only the viewer, for a notebook's output.
    pub fn notebook_frame(&self, pattern: &Pattern) -> Result<String> {
        self.picture.check()?;
        let page = format!("<body style=\"margin: 0\">{}<script>{}</script>", self.element(pattern), check_viewer()?);
        let height = FRAME_PIXELS + SLIDER_PIXELS * pattern.rule().parameters().len().div_ceil(2);
        let page = page.replace('&', "&amp;").replace('"', "&quot;");
        Ok(format!(
            r#"<iframe title="ashlab viewer" style="border: 0; width: 100%; height: {height}px" srcdoc="{page}"></iframe>"#
        ))
    }
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn theme_text(theme: &Theme) -> String {
    match theme {
        Theme::Dark => "dark".into(),
        Theme::Light => "light".into(),
        Theme::Colours(list) => list.iter().copied().map(hex).join(","),
    }
}

/// Gzipped, and in base 64.
fn packed(bytes: &[u8]) -> String {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    let gzipped: io::Result<_> = encoder.write_all(bytes).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(gzipped.expect("writing to memory cannot fail"))
}

/// Boards of one small grid, each with a caption, that a viewer shows in turn.
pub struct Recording {
    pub frames: Vec<(Pattern, String)>,
    /// The name of each live state.
    pub names: Vec<String>,
    pub picture: PictureOptions,
}

impl Recording {
    /// The element holds a line of the width and each state's colour, a line of their names, and then for each frame
    /// a digit for each cell, and the caption.
    pub fn page(&self, title: &str) -> Page {
        let mut lines = Vec::new();
        if let Some((first, _)) = self.frames.first() {
            let colours = self.picture.themed(first.cell_picture()).colours().iter().copied().map(hex).join("\t");
            lines.extend([format!("{}\t{colours}", first.grid().lengths()[0]), self.names.join("\t")]);
        }
        for (board, caption) in &self.frames {
            lines.push(format!("{}\t{caption}", board.world.state_array().iter().format("")));
        }
        let (rate, content) = (self.picture.frame_rate.unwrap_or(3.0), packed(lines.join("\n").as_bytes()));
        let mut page = Page::new(title);
        page.script = Some(viewer_script(""));
        page.html +=
            &format!("<ashlab-viewer autoplay fps=\"{rate}\" format=\"recording\">\n{content}</ashlab-viewer>\n");
        page
    }
}
