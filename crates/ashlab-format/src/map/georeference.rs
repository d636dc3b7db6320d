//! The position of a grid on Earth, taken from the maps that it was read from.

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Georeference {
    /// In GDAL's order: x of the top left corner, its change per column and per row, and then the same for y.
    pub(crate) transform: [f64; 6],
    /// The original header lines, if the transform came from an ESRI grid.
    pub(crate) lines: Vec<String>,
    /// For each cell in reading order.
    pub(crate) gaps: Vec<Gap>,
    /// The content of a `.prj` file beside the map.
    pub(crate) projection: Option<Vec<u8>>,
    pub(crate) keys: Option<GeoKeys>,
}

/// The three tags in which a GeoTIFF gives its coordinate system.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GeoKeys {
    pub(crate) directory: Vec<u16>,
    pub(crate) reals: Vec<f64>,
    pub(crate) text: Vec<u8>,
}

impl Georeference {
    pub(crate) fn new(transform: [f64; 6]) -> Self {
        Self { transform, ..Self::default() }
    }

    pub(crate) fn is_rotated(&self) -> bool {
        self.transform[2] != 0.0 || self.transform[4] != 0.0
    }

    /// The coordinates of a point, given in cells from the top left corner.
    pub(crate) fn point(&self, [across, down]: [f64; 2]) -> [f64; 2] {
        [0, 3].map(|axis| self.transform[axis] + across * self.transform[axis + 1] + down * self.transform[axis + 2])
    }
}

/// What missing data in a cell mean. With several maps, the greatest value applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    /// The map only marks features, such as roads, and has none here.
    Unmarked,
    None,
    Outside,
}
