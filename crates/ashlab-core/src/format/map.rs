//! A field's values over a grid, from an image or a grid of numbers.

use std::sync::Arc;

use super::{ReadOptions, image, table, text};
use crate::error::{Error, Result, quoted};
use crate::grid::Size;
use crate::pattern::Field;

#[derive(Clone, Debug)]
pub(super) struct Map {
    pub(super) name: String,
    pub(super) size: Size,
    pub(super) values: Field,
}

pub(super) fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Map> {
    let (width, values) = if bytes.starts_with(image::SIGNATURE) {
        image::brightness(bytes, options)
    } else {
        numbers(&text::decode(bytes)?, options)
    }?;
    Ok(Map {
        name: name.into(),
        size: Size::new(width as u64, (values.len() / width) as u64)?,
        values: Arc::new(values),
    })
}

fn numbers(text: &[u8], options: &ReadOptions) -> Result<(usize, Vec<f32>)> {
    let (separator, mut fields, mut values, mut width) =
        (table::separator(table::rows(text)), Vec::new(), Vec::new(), None);
    for row in table::rows(text) {
        let placed = |error: Error| error.at(text, row.span());
        options.budget().check(32 * row.bytes.len() as u128 + 8 * values.len() as u128, || "the map".into())?;
        table::split(row, separator, &mut fields);
        let width = *width.get_or_insert(fields.len());
        if fields.len() != width {
            return Err(placed(Error::input(format!(
                "this row has {} cells, and those above it have {width}",
                fields.len()
            ))));
        }
        for field in &fields {
            let error = || {
                Error::input(format!("{} is not a number", quoted(&text::words(field))))
                    .help("a map has no header, and no empty cell")
            };
            values.push(table::real(field, separator).ok_or_else(error).map_err(placed)?);
        }
    }
    width.filter(|&width| width > 0).map(|width| (width, values)).ok_or_else(|| Error::input("the map has no rows"))
}
