//! Pictures. A [`Picture`] is sampled through a [`Viewport`] into a [`Raster`], which each format then paints.

mod bitmap;
mod caption;
mod counting;
mod framing;
mod inks;
mod legend;
mod model_views;
mod page;
mod palette;
mod picture;
mod plot;
mod raster;
mod svg;
mod tree;
mod viewport;

pub use bitmap::{write_gif, write_png};
pub use caption::Caption;
pub use framing::{Framing, Medium, PictureOptions};
pub use model_views::{GraphLayout, check_show};
pub use page::{Card, Page};
pub use palette::Inks;
pub use picture::Picture;
pub use plot::{Axis, Content, Curve, Panel, Plot, Style};
pub use raster::{Raster, Sample};
pub use svg::{write_graph_svg, write_svg};
pub use viewport::Viewport;
