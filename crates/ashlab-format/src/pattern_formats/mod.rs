//! A reader, and for some a writer, for each format of pattern file, and the parts that those formats share.

pub(crate) mod apgcode;
pub(crate) mod catagolue_soup;
pub(crate) mod cell_table;
mod comments;
pub(crate) mod image;
pub(crate) mod life_105_106;
pub(crate) mod lifeviewer_script;
pub(crate) mod macrocell;
pub(crate) mod mcell;
pub(crate) mod number_grid;
pub(crate) mod plaintext;
pub(crate) mod rle;
pub(crate) mod rle_3d;
mod run_builder;
pub(crate) mod saved_settings;

/// The error for a pattern that would have too many cells in a format that lists them all.
fn too_large_for(format: &str) -> std::io::Error {
    std::io::Error::other(format!("the pattern is too large for {format}; write it as .mc instead"))
}
