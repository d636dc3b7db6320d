//! The state of a simulation: everything that changes from one generation to the next.

use std::sync::Arc;

use ashlab_base::Budget;
use num_bigint::BigUint;

use crate::{CellStates, CellsBuilder, Grid, Size};

/// A value for each cell of a bounded grid in reading order, or for each node of a graph.
pub type FieldValues = Arc<Vec<f32>>;

/// Cells, fields and variables at one generation, on a lattice or a graph. It knows nothing of rules or files.
#[derive(Clone, Debug)]
pub struct World {
    pub grid: Grid,
    pub generation: BigUint,
    /// They lie inside the grid. [`with_states`](Self::with_states) gives them the form that the grid needs.
    pub states: CellStates,
    /// A model's fields. An engine gives the start value to any that is missing.
    pub fields: Vec<Option<FieldValues>>,
    /// A model's variables, or nothing until an engine has given them values.
    pub variables: Vec<f64>,
    /// Whether an engine has yet to run the model's own `start` lines.
    pub needs_start: bool,
}

impl World {
    /// A world with no live cell at generation 0, for states that need so many bit planes.
    pub fn empty(grid: Grid, planes: usize) -> Self {
        let (generation, states) = (BigUint::ZERO, CellStates::Rows(CellsBuilder::new(planes).finish()));
        Self { grid, generation, states, fields: Vec::new(), variables: Vec::new(), needs_start: false }
    }

    /// A copy of all but its cells.
    #[must_use]
    pub fn with_states(&self, states: CellStates) -> Self {
        let mut world = Self {
            grid: self.grid.clone(),
            generation: self.generation.clone(),
            fields: self.fields.clone(),
            variables: self.variables.clone(),
            needs_start: self.needs_start,
            states,
        };
        if self.grid.is_graph() && !matches!(world.states, CellStates::Nodes { .. }) {
            world.states = CellStates::Nodes { planes: world.states.planes(), states: world.state_array() };
        }
        world
    }

    /// The state of each cell of a bounded grid in reading order, or of each node of a graph.
    pub fn state_array(&self) -> Vec<u8> {
        if let CellStates::Nodes { states, .. } = &self.states {
            return states.clone();
        }
        let (Some(rect), Ok(cells)) = (self.grid.size().map(Size::centred), self.states.rows(Budget::default())) else {
            return Vec::new();
        };
        let mut states = vec![0; (rect.width() * rect.height()) as usize];
        let index = |x: i64, y: i64| ((y - rect.top) * rect.width() + x - rect.left) as usize;
        cells.for_each_live_cell(|x, y, state| states[index(x, y)] = state);
        states
    }
}
