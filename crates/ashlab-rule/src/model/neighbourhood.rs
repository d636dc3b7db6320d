//! A model's neighbourhood: a shape of some radius in any number of dimensions, or a mask that is drawn.

use ashlab_base::{Error, Result, folded, quoted, with_commas};
use strum::{IntoEnumIterator, VariantNames};

use super::toml_item::Item;
use crate::did_you_mean;

const MAX_RADIUS: usize = 50;
const MAX_SIDE: usize = 2 * MAX_RADIUS + 1;

/// The maximum number of cells in the square or cube around a neighbourhood.
const MAX_CELLS: usize = MAX_SIDE.pow(2);

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumIter, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Shape {
    Moore,
    VonNeumann,
    Circle,
    Hexagonal,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Neighbourhood {
    Shaped(Shape, usize),
    /// Rows of weights. Both sides are odd.
    Drawn(Vec<Vec<f32>>),
}

/// A neighbour's offset along each axis, and its weight.
pub(crate) type Tap = (Vec<i64>, f32);

impl Neighbourhood {
    pub fn read(shape: Option<Item<'_>>, radius: Option<Item<'_>>, mask: Option<Item<'_>>) -> Result<Self> {
        if let Some(mask) = mask {
            let error = Error::input("a mask is the whole neighbourhood, so leave this out");
            return shape.or(radius).map_or_else(|| drawn(mask), |item| Err(item.locate_key(error)));
        }
        let named = |item: Item<'_>| {
            let (name, names) = (item.text()?, Shape::VARIANTS);
            Shape::iter().find(|&shape| folded(names[shape as usize]) == folded(name)).ok_or_else(|| {
                let help =
                    did_you_mean(name, names.iter().copied()).unwrap_or(format!("they are {}", names.join(", ")));
                item.place(Error::input(format!("{} is not a neighbourhood", quoted(name))).help(help))
            })
        };
        let whole = |item: Item<'_>| {
            let radius = (1..=MAX_RADIUS).find(|&radius| item.number().is_ok_and(|number| number == radius as f64));
            radius.ok_or_else(|| item.must_be(&format!("a whole number from 1 to {MAX_RADIUS}")))
        };
        Ok(Self::Shaped(shape.map_or(Ok(Shape::Moore), named)?, radius.map_or(Ok(1), whole)?))
    }

    pub fn reach(&self) -> usize {
        match self {
            Self::Shaped(_, radius) => *radius,
            Self::Drawn(rows) => (rows.len().max(rows[0].len()) / 2).max(1),
        }
    }

    pub fn is_hexagonal(&self) -> bool {
        matches!(self, Self::Shaped(Shape::Hexagonal, _))
    }

    /// The neighbours in reading order.
    pub fn taps(&self, dimensions: usize) -> Result<Vec<Tap>> {
        let (reach, side) = (self.reach() as i64, 2 * self.reach() + 1);
        if dimensions > 2 && matches!(self, Self::Drawn(_) | Self::Shaped(Shape::Hexagonal, _)) {
            return Err(Error::unsupported("a drawn or hexagonal neighbourhood needs a grid of two dimensions"));
        }
        let cells = side.checked_pow(dimensions as u32).filter(|&cells| cells <= MAX_CELLS).ok_or_else(|| {
            let max = with_commas(MAX_CELLS);
            Error::limit(format!("the neighbourhood is too large: the cube around it may have {max} cells"))
        })?;
        let offset = |number: usize| {
            (0..dimensions as u32).map(|axis| (number / side.pow(axis) % side) as i64 - reach).collect::<Vec<_>>()
        };
        let weight = |offset: &[i64]| match self {
            Self::Drawn(rows) => {
                let place = |along: i64, length: usize| usize::try_from(along + length as i64 / 2).ok();
                let row = place(offset[1], rows.len()).and_then(|y| rows.get(y));
                row.and_then(|row| row.get(place(offset[0], row.len())?)).copied().unwrap_or(0.0)
            }
            _ if offset.iter().all(|&along| along == 0) => 0.0,
            Self::Shaped(Shape::Moore, _) => 1.0,
            Self::Shaped(Shape::VonNeumann, _) => (offset.iter().map(|along| along.abs()).sum::<i64>() <= reach).into(),
            Self::Shaped(Shape::Circle, _) => {
                (offset.iter().map(|along| along * along).sum::<i64>() <= reach * reach + reach).into()
            }
            Self::Shaped(Shape::Hexagonal, _) => ((offset[0] - offset[1]).abs() <= reach).into(),
        };
        let taps = (0..cells).map(offset).map(|offset| (offset.clone(), weight(&offset)));
        Ok(taps.filter(|(_, weight)| *weight != 0.0).collect())
    }
}

fn drawn(item: Item<'_>) -> Result<Neighbourhood> {
    let source = item.source()?;
    let weight = |word: &str| {
        let start = word.as_ptr().addr() - source.text.as_ptr().addr();
        let weight = if word == "." { Some(0.0) } else { word.parse().ok().filter(|weight: &f32| weight.is_finite()) };
        let error = || Error::input(format!("{} is not a weight", quoted(word)));
        weight.ok_or_else(|| source.place(error(), start..start + word.len()))
    };
    let lines = source.text.split(['\n', '/']).filter(|line| !line.trim().is_empty());
    let rows: Vec<Vec<f32>> = lines.map(|line| line.split_whitespace().map(weight).collect()).collect::<Result<_>>()?;
    let fits = |side: usize| side % 2 == 1 && side <= MAX_SIDE;
    if !fits(rows.len()) || rows.iter().any(|row| row.len() != rows[0].len() || !fits(row.len())) {
        let error = item.must_be(&format!("a rectangle of weights whose sides are odd, and {MAX_SIDE} at most"));
        return Err(error.help("put spaces between the weights, and each row on its own line"));
    }
    Ok(Neighbourhood::Drawn(rows))
}
