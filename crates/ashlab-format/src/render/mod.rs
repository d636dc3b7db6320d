//! Pictures and plots. A [`Picture`] is sampled through a [`Viewport`] into a [`Raster`], which is then written.

mod ash;
mod curve_colours;
mod framing;
mod html_page;
mod legend;
mod model_views;
mod palette;
mod picture;
mod plot;
mod png_gif;
mod png_metadata;
mod raster;
mod sample_quadtree;
mod svg;
mod theme;
mod viewer;
mod viewport;

pub use ash::Ash;
pub use framing::{Framing, PictureOptions, SizeLimits, padded};
pub use html_page::{Page, PatternFigure};
pub use model_views::{GraphLayout, check_show};
pub(crate) use palette::PaletteLayout;
pub use picture::Picture;
pub use plot::{Axis, Content, Curve, Panel, Plot, Style};
pub use png_gif::{GifWriter, write_gif, write_png};
pub(crate) use png_metadata::PngMetadata;
pub use raster::{Raster, Sample};
pub(crate) use svg::write_graph_svg;
pub use svg::write_svg;
pub use theme::Theme;
pub(crate) use viewer::check_viewer;
pub use viewer::{NO_WEB_ASSEMBLY_HELP, Playback, Recording, viewer_script};
pub use viewport::Viewport;
