//! The engine behind `<ashlab-viewer>`: it runs one pattern or model, and draws it.
//!
//! Every page holds a copy, so it has no more than that. It runs on the page's own thread, in short slices.
//! `scripts/build-web` compiles this crate, which is empty for any other target.

#![cfg(target_arch = "wasm32")]

use std::cell::Cell;
use std::time::Duration;

use ashlab_base::{Control, Error, Host, parse_count};
use ashlab_format::Pattern;
use ashlab_format::render::{CellShape, Picture, PictureOptions, Viewport};
use ashlab_run::{Settings, Universe};
use num_bigint::{BigInt, BigUint};
use num_traits::{FromPrimitive, ToPrimitive};
use wasm_bindgen::prelude::wasm_bindgen;

type Result<T> = std::result::Result<T, String>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;
}

struct Page;

ashlab_base::register_host!(Page);

impl Host for Page {
    fn now(&self) -> Duration {
        Duration::from_nanos((milliseconds() * 1e6) as u64)
    }

    /// Half of this is one viewer's budget for cells. All the viewers of a page share one memory.
    fn memory(&self) -> u64 {
        1 << 30
    }
}

thread_local! {
    static DEADLINE: Cell<f64> = const { Cell::new(0.0) };
}

/// Its hints name controls that a viewer does not have.
fn cause_of(error: Error) -> String {
    error.line().map_or_else(|| error.cause().into(), |line| format!("line {line}: {}", error.cause()))
}

/// A parameter of a model that one slider can set.
#[wasm_bindgen(getter_with_clone)]
pub struct Slider {
    #[wasm_bindgen(readonly)]
    pub name: String,
    #[wasm_bindgen(readonly)]
    pub about: String,
    #[wasm_bindgen(readonly)]
    pub value: f64,
    #[wasm_bindgen(readonly)]
    pub min: Option<f64>,
    #[wasm_bindgen(readonly)]
    pub max: Option<f64>,
}

#[wasm_bindgen]
pub struct Player {
    start: Pattern,
    settings: Settings,
    options: PictureOptions,
    universe: Universe,
    /// The present generation, once it has been drawn or measured.
    now: Option<Pattern>,
}

#[wasm_bindgen]
impl Player {
    /// `content` is a packed pattern, or else text. The other arguments are the element's attributes.
    #[wasm_bindgen(constructor)]
    pub fn new(
        content: &[u8],
        rule: Option<String>,
        seed: &str,
        show: Option<String>,
        theme: Option<String>,
    ) -> Result<Self> {
        let start = match content.starts_with(ashlab_format::packed::SIGNATURE.as_bytes()) {
            true => Pattern::from_bytes(content),
            false => Pattern::parse_plain_text(&String::from_utf8_lossy(content), rule.as_deref()),
        };
        let start = start.map_err(cause_of)?;
        let settings = Settings::default().with_seed(seed.parse().map_err(|_| "the seed must be a whole number")?);
        let mut options = PictureOptions::default();
        options.show = show;
        options.theme = theme.as_deref().map(str::parse).transpose().map_err(cause_of)?;
        let universe = Universe::new(start.clone(), &settings).map_err(cause_of)?;
        Ok(Self { start, settings, options, universe, now: None })
    }

    pub fn rewind(&mut self) -> Result<()> {
        self.universe = Universe::new(self.start.clone(), &self.settings).map_err(cause_of)?;
        self.now = None;
        Ok(())
    }

    /// Runs for `count` generations, or for as many as fit in the time.
    pub fn advance(&mut self, count: &str, time_ms: f64) -> Result<()> {
        DEADLINE.set(milliseconds() + time_ms);
        self.now = None;
        let control = Control::default().cancel_when(|| milliseconds() > DEADLINE.get());
        parse_count(count).and_then(|count| self.universe.advance(count, &control)).map_err(cause_of)
    }

    pub fn generation(&self) -> String {
        self.universe.generation().to_string()
    }

    /// Empty for a model, whose legend counts each state.
    pub fn population(&self) -> String {
        if self.start.rule().model().is_some() { String::new() } else { self.universe.population().to_string() }
    }

    pub fn title(&self) -> String {
        self.start.name().map_or_else(|| self.start.rule().to_string(), String::from)
    }

    fn picture(&mut self) -> Result<Picture<'_>> {
        self.options.picture_of(self.now.get_or_insert_with(|| self.universe.pattern())).map_err(cause_of)
    }

    /// The x, y, width and height of the grid, or else of the live cells.
    pub fn extent(&mut self) -> Result<Vec<f64>> {
        let picture = self.picture()?;
        let Some(region) = picture.grid().region().or_else(|| picture.bounds()) else { return Ok(Vec::new()) };
        let [width, height] = [region.width, region.height].map(BigInt::from);
        Ok([region.x, region.y, width, height].map(|number| number.to_f64().unwrap_or_default()).into())
    }

    /// Nothing for squares. Otherwise the three axes of a `CellShape`, and then the corners of its two outlines.
    pub fn shape(&mut self) -> Result<Vec<f64>> {
        let numbers = |shape: CellShape| [&shape.axes, shape.outlines.concat().as_flattened()].concat();
        Ok(self.picture()?.shape.map_or(Vec::new(), numbers))
    }

    #[wasm_bindgen(js_name = isBounded)]
    pub fn is_bounded(&self) -> bool {
        self.start.grid().size().is_some()
    }

    /// The pixels of samples of `2^zoom_out` cells a side, as `ImageData` has them. Then comes the background.
    pub fn draw(&mut self, x: f64, y: f64, zoom_out: u32, columns: u16, rows: u16) -> Result<Vec<u32>> {
        let [x, y] = [x, y].map(|along| BigInt::from_f64(along).unwrap_or_default());
        let raster = self.picture()?.draw(&Viewport { x, y, zoom_out, columns, rows });
        let mut palette = [0; 256];
        for (entry, sample) in palette.iter_mut().zip(raster.palette()) {
            *entry = u32::from_le_bytes([sample.colour[0], sample.colour[1], sample.colour[2], 255]);
        }
        Ok(raster.indices().iter().chain(&[0]).map(|&index| palette[usize::from(index)]).collect())
    }

    /// For each entry, its label, its count if it is a state, and its colours, with tabs between them.
    pub fn legend(&mut self) -> Result<Vec<String>> {
        let (names, mut counts) = (self.start.rule().all_state_names(), self.universe.state_counts());
        let cells = self.start.grid().size().map_or(0, |size| size.width() * size.height());
        let live: BigUint = counts.iter().sum();
        counts.insert(0, BigUint::from(cells).max(live.clone()) - live);
        let picture = self.picture()?;
        let entry = |(label, colours): (String, &[[u8; 3]])| {
            let count =
                names.iter().position(|name| *name == label).map_or(String::new(), |state| counts[state].to_string());
            colours.iter().fold(format!("{label}\t{count}"), |text, [red, green, blue]| {
                format!("{text}\trgb({red} {green} {blue})")
            })
        };
        Ok(picture.legend().into_iter().map(entry).collect())
    }

    pub fn sliders(&self) -> Vec<Slider> {
        let idle = self.start.ineffective_parameters();
        let parameters = self.start.rule().parameters().iter().filter(|one| !one.is_list && !idle.contains(&one.name));
        parameters
            .map(|one| Slider {
                name: one.name.clone(),
                about: one.about.clone(),
                value: one.values[0],
                min: one.min,
                max: one.max,
            })
            .collect()
    }

    /// Starts again with a parameter changed, so that what is shown is always one run of the model.
    pub fn set(&mut self, setting: &str) -> Result<()> {
        let mut start = self.start.clone();
        start.rule = start.rule.with_setting(setting).map_err(cause_of)?;
        self.universe = Universe::new(start.clone(), &self.settings).map_err(cause_of)?;
        (self.start, self.now) = (start, None);
        Ok(())
    }
}
