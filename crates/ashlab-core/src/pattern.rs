//! Cells at rest, with everything that a file says about them.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_bigint::BigUint;

use crate::error::Result;
use crate::grid::{Blend, Body, Grid, Region, Size, live_cells};
use crate::memory::Budget;
use crate::number::float_sum;
use crate::reading::Reading;
use crate::rule::{Given, Real, Rule};

/// An immutable set of cells, with its rule, grid, generation and comments.
///
/// ```
/// let glider = ashlab_core::Pattern::parse("#N Glider\nx = 3, y = 3\nbo$2bo$3o!")?;
/// assert_eq!(glider.population(), 5u8.into());
/// assert_eq!(glider.name(), Some("Glider"));
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pattern {
    /// They lie inside the grid, in the rule's states and number of planes.
    pub(crate) body: Body,
    pub(crate) label: Label,
}

/// All that is known of a pattern beside its cells.
#[derive(Clone, Debug, Default)]
pub(crate) struct Label {
    pub(crate) rule: Rule,
    pub(crate) grid: Grid,
    pub(crate) generation: BigUint,
    pub(crate) notes: Notes,
    /// Those of a model's fields that have values. A universe gives the others their start.
    pub(crate) fields: Vec<Option<Field>>,
    /// A model's variables, once a universe has given them values.
    pub(crate) variables: Vec<f64>,
    /// Where on Earth the grid lies, if a map has said so.
    pub(crate) georeference: Option<Arc<Georeference>>,
    /// Whether a universe is yet to put the model's own start on the cells.
    pub(crate) needs_start: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Georeference {
    /// In GDAL's order: x of the top left corner, and its change with a step across and a step down; then the same for y.
    pub(crate) transform: [f64; 6],
    /// The lines of an ESRI header that say the same, as they were written, if it came from one.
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

/// A value for each cell of a bounded grid, in reading order.
pub(crate) type Field = Arc<Vec<f32>>;

/// Words for people. None holds a line break or another control character.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes {
    pub(crate) name: Option<String>,
    pub(crate) author: Option<String>,
    pub(crate) comments: Vec<String>,
    /// How much of a file was read as notes.
    pub(crate) bytes: usize,
    /// Where reading the file may not have given what its author meant.
    pub(crate) warnings: Vec<String>,
    /// How each file of data was read.
    pub(crate) readings: Vec<Reading>,
}

impl Pattern {
    /// The rule that the pattern runs in.
    pub fn rule(&self) -> &Rule {
        &self.label.rule
    }

    /// The grid that the pattern lies on.
    pub fn grid(&self) -> &Grid {
        &self.label.grid
    }

    /// The generation that the pattern is at.
    pub fn generation(&self) -> &BigUint {
        &self.label.generation
    }

    /// The name that its file gave it.
    pub fn name(&self) -> Option<&str> {
        self.label.notes.name.as_deref()
    }

    /// Its author, and the lines of comment in its file.
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.label.notes.author.iter().chain(&self.label.notes.comments).map(String::as_str)
    }

    /// Sentences for people, on where reading the file may not have given what its author meant.
    pub fn warnings(&self) -> &[String] {
        &self.label.notes.warnings
    }

    /// How each file of data that went into it was read: its graph, its maps, its inputs and a table that it starts from.
    pub fn readings(&self) -> &[Reading] {
        &self.label.notes.readings
    }

    /// Whether a map has said where on Earth it lies.
    #[instability::unstable]
    pub fn has_georeference(&self) -> bool {
        self.label.georeference.is_some()
    }

    /// The number of cells that are not in state 0.
    pub fn population(&self) -> BigUint {
        self.state_counts().into_iter().sum()
    }

    /// The number of cells in each of [`Rule::state_names`].
    pub fn state_counts(&self) -> Vec<BigUint> {
        self.body.counts(self.rule().states())
    }

    /// The name of each field that has values, and their sum over the grid.
    #[instability::unstable]
    pub fn field_totals(&self) -> Vec<(String, f64)> {
        let fields = self.rule().field_names().into_iter().zip(&self.label.fields);
        fields.filter_map(|(name, values)| Some((name, float_sum(values.as_ref()?)))).collect()
    }

    /// On a grid of three or more dimensions: the least coordinate of a live cell along each axis, and the length that
    /// live cells span.
    #[instability::unstable]
    pub fn extent(&self) -> Option<Vec<(i64, u64)>> {
        let cells = (!self.grid().depths.is_empty()).then(|| self.body.rows(Budget::default()))?.ok()?;
        let live = cells.bounds()?;
        let (mut spans, mut row) = (vec![[i64::MAX, i64::MIN]; self.grid().depths.len() + 2], None);
        cells.for_each_word(|_, y, word| {
            if live_cells(word) != 0 && row.replace(y) != Some(y) {
                for (span, along) in spans.iter_mut().zip(self.grid().coordinates(0, y)) {
                    *span = [span[0].min(along), span[1].max(along)];
                }
            }
        });
        spans[0] = [live.left, live.right - 1];
        Some(spans.into_iter().map(|[first, last]| (first, (last - first + 1) as u64)).collect())
    }

    /// The state of each cell of a bounded grid, in reading order.
    pub(crate) fn states(&self) -> Vec<u8> {
        let (Some(rect), Ok(cells)) = (self.grid().size().map(Size::centred), self.body.rows(Budget::default())) else {
            return Vec::new();
        };
        let mut states = vec![0; (rect.width() * rect.height()) as usize];
        cells.for_each_byte(|x, y, state| states[((y - rect.top) * rect.width() + x - rect.left) as usize] = state);
        states
    }

    /// Refuses a parameter that has another value than in an `earlier` form of its model, if that cannot affect its runs.
    #[instability::unstable]
    pub fn check_parameters(&self, earlier: &Rule) -> Result<()> {
        let (rule, given) = (self.rule(), self.given());
        let Some(model) = rule.model().filter(|_| rule.model_text() == earlier.model_text()) else { return Ok(()) };
        let mut changed = rule.parameters().iter().zip(earlier.parameters()).filter(|(now, then)| now != then);
        changed.try_for_each(|(parameter, _)| model.check_effect(&parameter.name, &given))
    }

    /// The parameters that cannot affect its runs.
    pub(crate) fn idle_parameters(&self) -> Vec<String> {
        let is_idle =
            |name: &String| self.rule().model().is_some_and(|model| model.check_effect(name, &self.given()).is_err());
        self.rule().parameters().iter().map(|parameter| parameter.name.clone()).filter(is_idle).collect()
    }

    fn given(&self) -> Given {
        let Label { fields, variables, needs_start, .. } = &self.label;
        Given {
            cells: !needs_start,
            variables: !variables.is_empty(),
            fields: fields.iter().map(Option::is_some).collect(),
        }
    }

    /// The smallest rectangle around the live cells, if there are any.
    pub fn bounds(&self) -> Option<Region> {
        self.body.bounds()
    }
}

/// Patterns are equal if they have the same rule, grid, fields, and cells in the same places. The generation and the
/// comments do not count.
impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        let label = &self.label;
        let bits = |values: &[f32]| values.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
        let has_same_field = |name: &String| self.field(name).map(bits) == other.field(name).map(bits);
        // The counts are equal, so it is enough that one has no bit that the other lacks.
        let is_covered = |plane: usize| {
            let [own, theirs] = [self, other].map(|pattern| pattern.body.recoloured(1, |state| state >> plane & 1));
            own.blended(&theirs, Blend::Without, 1, Budget(Some(u64::MAX))).is_ok_and(|rest| rest.bounds().is_none())
        };
        (self.rule() == other.rule() || self.rule().identity() == other.rule().identity())
            && (&label.grid, label.needs_start) == (other.grid(), other.label.needs_start)
            && self.state_counts() == other.state_counts()
            && self.rule().background(self.generation()) == other.rule().background(other.generation())
            && label.variables.iter().copied().map(Real).eq(other.label.variables.iter().copied().map(Real))
            && self.rule().field_names().iter().all(has_same_field)
            && (0..self.rule().planes()).all(is_covered)
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.state_counts().hash(hasher);
        let Some(live) = self.bounds() else { return };
        (&live.x, &live.y, &live.width, &live.height).hash(hasher);
        // These tell most soups apart, and are quick in either form of the cells.
        let halves =
            [Region { width: &live.width >> 1u8, ..live.clone() }, Region { height: &live.height >> 1u8, ..live }];
        for half in halves {
            let part = self.body.cut(&half, true, self.rule().planes(), Budget(Some(u64::MAX)));
            part.ok().map(|part| part.counts(self.rule().states())).hash(hasher);
        }
    }
}
