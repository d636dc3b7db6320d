//! Where on Earth a grid lies, as the maps that it was read from say.

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Georeference {
    /// In GDAL's order: x of the top left corner, and its change with a step across and a step down; then the same for y.
    pub(crate) transform: [f64; 6],
    /// The lines of an ESRI header that say the same, as they were written, if it came from one.
    pub lines: Vec<String>,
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
    pub text: Vec<u8>,
}

impl Georeference {
    pub(crate) fn new(transform: [f64; 6]) -> Self {
        Self { transform, lines: Vec::new(), gaps: Vec::new(), projection: None, keys: None }
    }

    pub(crate) fn is_rotated(&self) -> bool {
        self.transform[2] != 0.0 || self.transform[4] != 0.0
    }

    /// The coordinates of the point that lies so many cells across and down from the top left corner.
    pub(crate) fn point(&self, [across, down]: [f64; 2]) -> [f64; 2] {
        [0, 3].map(|axis| self.transform[axis] + across * self.transform[axis + 1] + down * self.transform[axis + 2])
    }
}

/// What the maps' lack of data in a cell means. Of several maps, the greatest holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    /// The map only marks features, such as roads, and has none here.
    Unmarked,
    None,
    Outside,
}
