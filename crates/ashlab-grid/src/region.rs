//! Sizes and rectangles: exact at any scale for callers, and in machine integers for the engines.

use std::str::FromStr;

use ashlab_base::{Error, Result, ensure, parse_count, quoted, with_commas};
use num_bigint::{BigInt, BigUint};

/// Golly's limit on the side of a bounded grid.
const MAX_SIDE: u64 = 2_000_000_000;

/// Cells in bit planes stay within this distance of the origin, so that sums of coordinates cannot overflow.
pub const MAX_COORDINATE: i64 = 1 << 60;

/// A width and a height, each from 1 to 2,000,000,000.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_grid::*}; }
/// use ashlab_core::Size;
///
/// assert_eq!("640x480".parse::<Size>()?, Size::new(640, 480)?);
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{width}x{height}")]
pub struct Size {
    width: u64,
    height: u64,
}

impl Size {
    /// Checks the sides against their limits.
    #[inline]
    pub fn new(width: u64, height: u64) -> Result<Self> {
        ensure!(width > 0 && height > 0, "the size {width}x{height} is empty: each side must be at least 1");
        let cause = || format!("the size is too large: a side may be {} at most", with_commas(MAX_SIDE));
        ensure!(width.max(height) <= MAX_SIDE, Error::limit(cause()));
        Ok(Self { width, height })
    }

    #[doc(hidden)]
    pub const fn square(side: u64) -> Self {
        Self { width: side, height: side }
    }

    /// The number of columns.
    pub fn width(self) -> u64 {
        self.width
    }

    /// The number of rows.
    pub fn height(self) -> u64 {
        self.height
    }

    #[doc(hidden)]
    pub fn centred(self) -> Rect {
        Rect::centred(self.width as i64, self.height as i64)
    }
}

/// Parses digits. Too many give the largest number, so that the caller reports the size as too large.
pub(crate) fn parse_side(text: &str) -> Option<u64> {
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(u64::MAX))
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sides: Vec<_> = text.split(['x', 'X', '×']).map(|side| parse_side(side.trim())).collect();
        match sides[..] {
            [Some(side)] => Self::new(side, side),
            [Some(width), Some(height)] => Self::new(width, height),
            _ => Err(Error::input(format!("{} is not a size", quoted(text))).help("write WxH, as in 512x256")),
        }
    }
}

/// A rectangle of cells, of any size and at any place.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_grid::*}; }
/// let region: ashlab_core::Region = "-10,-10,1e12,20".parse()?;
/// assert_eq!(region.x, (-10).into());
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// The leftmost column.
    pub x: BigInt,
    /// The top row.
    pub y: BigInt,
    /// The number of columns.
    pub width: BigUint,
    /// The number of rows.
    pub height: BigUint,
}

#[doc(hidden)]
impl Region {
    /// The first column beyond the region.
    pub(crate) fn right(&self) -> BigInt {
        &self.x + BigInt::from(self.width.clone())
    }

    /// The first row below the region.
    pub(crate) fn bottom(&self) -> BigInt {
        &self.y + BigInt::from(self.height.clone())
    }

    pub fn union(&self, other: &Self) -> Self {
        let (x, y) = (self.x.clone().min(other.x.clone()), self.y.clone().min(other.y.clone()));
        let width = (self.right().max(other.right()) - &x).into_parts().1;
        let height = (self.bottom().max(other.bottom()) - &y).into_parts().1;
        Self { x, y, width, height }
    }

    /// The cells that lie in both, if any do.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let (x, y) = (self.x.clone().max(other.x.clone()), self.y.clone().max(other.y.clone()));
        let width = (self.right().min(other.right()) - &x).into_parts().1;
        let height = (self.bottom().min(other.bottom()) - &y).into_parts().1;
        self.overlaps(other).then_some(Self { x, y, width, height })
    }

    pub fn contains(&self, inner: &Self) -> bool {
        self.union(inner) == *self
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    pub fn with_margin(&self, cells: BigUint) -> Self {
        let (width, height) = (&self.width + &cells * 2u8, &self.height + &cells * 2u8);
        Self { x: &self.x - BigInt::from(cells.clone()), y: &self.y - BigInt::from(cells), width, height }
    }
}

impl FromStr for Region {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let signed = |text: &str| match text.trim().strip_prefix('-') {
            Some(magnitude) => parse_count(magnitude).map(|count| -BigInt::from(count)),
            None => parse_count(text).map(BigInt::from),
        };
        let [x, y, width, height] = text.split(',').collect::<Vec<_>>()[..] else {
            return Err(Error::input(format!("{} is not a rectangle", quoted(text)))
                .help("write X,Y,W,H: the top-left cell, then the width and height, as in -50,-50,100,100"));
        };
        let region = Self { x: signed(x)?, y: signed(y)?, width: parse_count(width)?, height: parse_count(height)? };
        ensure!(region.width.bits() > 0 && region.height.bits() > 0, "the rectangle {} is empty", quoted(text));
        Ok(region)
    }
}

/// A rectangle near the origin. `right` and `bottom` lie just outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub left: i64,
    pub top: i64,
    pub right: i64,
    pub bottom: i64,
}

impl Rect {
    /// Centred on the origin, rounding as Golly does.
    #[inline]
    pub fn centred(width: i64, height: i64) -> Self {
        let (left, top) = (-(width / 2), -(height / 2));
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn width(self) -> i64 {
        self.right - self.left
    }

    pub fn height(self) -> i64 {
        self.bottom - self.top
    }

    pub fn contains(self, inner: Self) -> bool {
        self.left <= inner.left && self.top <= inner.top && inner.right <= self.right && inner.bottom <= self.bottom
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        Self { left, top, right: self.right.max(other.right), bottom: self.bottom.max(other.bottom) }
    }

    pub fn with_margin(self, cells: i64) -> Self {
        Self { left: self.left - cells, top: self.top - cells, right: self.right + cells, bottom: self.bottom + cells }
    }

    pub fn moved(self, dx: i64, dy: i64) -> Self {
        Self { left: self.left + dx, top: self.top + dy, right: self.right + dx, bottom: self.bottom + dy }
    }
}

impl From<Rect> for Region {
    fn from(rect: Rect) -> Self {
        let (width, height) = (rect.width().unsigned_abs().into(), rect.height().unsigned_abs().into());
        Self { x: rect.left.into(), y: rect.top.into(), width, height }
    }
}
