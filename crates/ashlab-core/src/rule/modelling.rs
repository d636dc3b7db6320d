//! What a rule has if it is a model, and how other rules become one.

use std::sync::Arc;

use super::model::{MAX_MODEL_BYTES, Model, Parameter, library};
use super::table::{CENTRE, VON_NEUMANN};
use super::{Counts, Definition, MOORE, Rule, Table, UpdateOrder};
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::number::byte_size;

/// The built-in models.
///
/// ```
/// assert!(ashlab_core::models().iter().any(|model| model.to_string() == "stochastic-life"));
/// ```
pub fn models() -> Vec<Rule> {
    library::names().map(|name| name.parse().expect("built-in models are valid")).collect()
}

impl Rule {
    /// Reads the text of a model file, and gives the model a name.
    ///
    /// ```
    /// let text = "version = 1\nstates = ['off', 'on']\nrules = ['off -> on if chance(0.1)']";
    /// assert_eq!(ashlab_core::Rule::from_model("sparks", text)?.state_names(), ["on"]);
    /// # Ok::<(), ashlab_core::Error>(())
    /// ```
    pub fn from_model(name: &str, text: &str) -> Result<Self> {
        if text.len() > MAX_MODEL_BYTES {
            return Err(Error::limit(format!(
                "the model is too large: the limit is {}",
                byte_size(MAX_MODEL_BYTES as u128)
            )));
        }
        let model = Model::parse(text, &[])?;
        let (order, look) = (model.order, model.look.clone());
        Self::with_look(Definition::Model(Arc::new(model)), name.into(), look).with_order(order)
    }

    /// A rule that counts its live neighbours in the Moore neighbourhood of any grid, or on a graph.
    pub(super) fn counting(canonical: String, birth: &Counts, survival: &Counts, grid: &str) -> Result<Self> {
        Self::from_model(&canonical, &library::counting(birth, survival, 2, "moore", grid)).map_err(Error::unplaced)
    }

    pub(crate) fn model(&self) -> Option<&Model> {
        if let Definition::Model(model) = self.definition() { Some(model) } else { None }
    }

    /// The file of a model.
    pub fn model_text(&self) -> Option<&str> {
        self.model().map(|model| &*model.source)
    }

    /// What a model says that it is about.
    pub fn about(&self) -> &str {
        self.model().map_or("", |model| &model.about)
    }

    /// A model's parameters, with the values that they have now.
    pub fn parameters(&self) -> &[Parameter] {
        self.model().map_or(&[], |model| &model.parameters)
    }

    /// The names of a model's fields.
    pub fn field_names(&self) -> Vec<String> {
        self.model().iter().flat_map(|model| &model.fields).map(|field| field.name.clone()).collect()
    }

    /// The same model with a parameter set, by `NAME=VALUE`. A list takes `NAME=0,0.5,1` or `NAME[2]=1`.
    pub fn with_setting(mut self, setting: &str) -> Result<Self> {
        let model = self.model().ok_or_else(|| {
            Error::input(format!("{self} has no parameters")).help("`ashlab models` lists those that do")
        })?;
        let changed = Model::parse(&model.source, &[&model.settings[..], &[setting.into()]].concat())?;
        Arc::make_mut(&mut self.0).definition = Definition::Model(Arc::new(changed));
        Ok(self)
    }

    /// The command-line options that make this rule of the one that its name stands for.
    pub fn options(&self) -> Vec<String> {
        let order = (self.order() != self.model().map_or(UpdateOrder::Sync, |model| model.order))
            .then(|| format!("--update {}", self.order()));
        order
            .into_iter()
            .chain(self.model().iter().flat_map(|model| &model.settings).map(|setting| format!("--set {setting}")))
            .collect()
    }

    /// The rule as it runs on `grid`. On a graph or in more dimensions, that is a model.
    pub(crate) fn fitted_to(&self, grid: &Grid) -> Result<Self> {
        let text = match self.definition() {
            _ if grid.is_flat() => return Ok(self.clone()),
            Definition::Model(_) => return Ok(self.clone()),
            Definition::TwoPlayer => Some(library::TWO_PLAYER.into()),
            Definition::Births(table) => {
                [("moore", MOORE), ("von-neumann", VON_NEUMANN)].into_iter().find_map(|(shape, cells)| {
                    let [birth, survival] = counts_of(table, cells)?;
                    Some(library::counting(&birth, &survival, self.states(), shape, "plane"))
                })
            }
            _ => None,
        };
        let text = text.ok_or_else(|| {
            Error::unsupported(format!(
                "{self} cannot run on {grid}, because it depends on where each neighbour lies in the plane"
            ))
            .help("B/S and Generations rules, p2life and models run there")
        })?;
        let look = self.look().clone();
        let model =
            Model { species: self.species(), start: Vec::new(), ..Model::parse(&text, &[]).map_err(Error::unplaced)? };
        Self::with_look(Definition::Model(Arc::new(model)), self.to_string(), look).with_order(self.order())
    }
}

/// The counts for birth and for survival, if nothing but the count of these `cells` matters.
fn counts_of(table: &Table, cells: u16) -> Option<[Counts; 2]> {
    let count = |block: u16| i64::from((block & cells).count_ones());
    let counts = [0, CENTRE].map(|centre| {
        (0..512)
            .filter(|block| block & CENTRE == centre && table.get(*block))
            .map(|block| count(block)..=count(block))
            .collect::<Counts>()
    });
    (*table == Table::from_fn(|block| counts[usize::from(block & CENTRE != 0)].contains(count(block))))
        .then_some(counts)
}
