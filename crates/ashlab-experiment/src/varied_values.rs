//! What a sweep or a fit varies: how the values are parsed, and how each one changes a setup.

use std::str::FromStr;

use ashlab_base::{Error, Result, nearest, quoted, with_commas};
use ashlab_grid::{Grid, Size};
use ashlab_rule::{Rule, UpdateOrder, decimal, split_suffix};
use ashlab_run::{Setup, Start};
use itertools::Itertools;
use num_traits::{Signed, ToPrimitive};

pub(crate) const MAX_POINTS: u64 = 100_000;

/// A name and its values, from `NAME=FROM:TO:STEP`, which includes TO, or from a list such as `NAME=0.2,0.5`.
/// Semicolons separate values that have commas of their own.
///
/// ```
/// # mod ashlab_core { pub use {ashlab_base::*, ashlab_experiment::*}; }
/// let variation: ashlab_core::Variation = "density=0.1:0.3:0.1".parse()?;
/// assert_eq!(variation.values, ["0.1", "0.2", "0.3"]);
/// # Ok::<(), ashlab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variation {
    /// `density`, `size`, `rule`, `grid`, `update`, `alpha`, or a parameter of the model.
    pub name: String,
    /// Each as its option takes it.
    pub values: Vec<String>,
    /// Whether each value goes with the previous name's value in the same place, as in the rows of a table.
    #[doc(hidden)]
    pub is_paired: bool,
}

impl Variation {
    pub(crate) fn new(name: &str, values: Vec<String>) -> Self {
        Self { name: name.into(), values, is_paired: false }
    }

    /// Whether the values are numbers, and not so uneven that a linear scale would crowd half of them together.
    pub(crate) fn suits_linear_axis(&self) -> bool {
        self.numbers().is_some_and(|mut numbers| {
            numbers.sort_unstable_by(f64::total_cmp);
            let [min, middle, max] = [0, numbers.len() / 2, numbers.len() - 1].map(|place| numbers[place]);
            30.0 * (middle - min) >= max - min
        })
    }

    pub(crate) fn numbers(&self) -> Option<Vec<f64>> {
        self.values.iter().map(|value| value.parse().ok().filter(|number: &f64| number.is_finite())).collect()
    }
}

impl FromStr for Variation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let help = "write NAME=FROM:TO:STEP, or a list such as density=0.2,0.5";
        let malformed = |cause: &str| Error::input(format!("{} {cause}", quoted(text))).help(help);
        let (name, rest) = text.split_once('=').ok_or_else(|| malformed("is not NAME=VALUES"))?;
        if name.trim().is_empty() {
            return Err(malformed("has no name"));
        }
        let numbers: Option<Vec<f64>> =
            rest.split(':').map(|part| part.trim().parse().ok().filter(|number: &f64| number.is_finite())).collect();
        let values: Vec<String> = match numbers.as_deref() {
            // Exact fractions keep 0.1 + 0.2 from becoming 0.30000000000000004.
            Some(&[from, to, step]) if step != 0.0 && (to - from) * step >= 0.0 => {
                let [from, to, step] = [from, to, step].map(decimal);
                let steps = ((to - &from) / &step).abs().floor().to_u64().filter(|&steps| steps < MAX_POINTS);
                let too_many = || Error::limit(format!("a name may have {} values at most", with_commas(MAX_POINTS)));
                let steps = steps.ok_or_else(too_many)?;
                let value = |count| (&from + &step * decimal(count)).to_f64().unwrap_or_default().to_string();
                (0..=steps).map(value).collect()
            }
            Some([_, _, _]) => return Err(malformed("has a step that does not lead from FROM to TO")),
            Some([_, _, ..]) => return Err(malformed("is no range of three numbers")),
            _ => {
                let separator = if rest.contains(';') { ';' } else { ',' };
                rest.trim_end_matches(';').split(separator).map(|value| value.trim().into()).collect()
            }
        };
        if values.iter().any(|value| value.is_empty() || value.contains(char::is_control)) {
            Err(malformed("has an empty value, or one of several lines"))
        } else if !values.iter().all_unique() {
            Err(malformed("has a value twice"))
        } else {
            Ok(Self::new(name.trim(), values))
        }
    }
}

const COMPLETE: &str = "graph:complete:";

pub(crate) const OWN_NAMES: [&str; 6] = ["density", "size", "rule", "grid", "update", "alpha"];

/// Sets each name to its value. A model's parameter takes precedence over a built-in name.
pub(crate) fn with_values(setup: &Setup, values: &[(&str, &str)]) -> Result<Setup> {
    let (mut setup, mut ordered) = (setup.clone(), values.to_vec());
    // The meaning of the other names depends on the rule and the grid.
    ordered.sort_by_key(|(name, _)| !["rule", "grid"].contains(name));
    if let Some(twice) = values.iter().map(|(name, _)| name).duplicates().next() {
        return Err(Error::input(format!("{} is varied twice", quoted(twice))));
    }
    for (name, value) in ordered {
        let is_known = OWN_NAMES.contains(&name);
        set(&mut setup, name, value)
            .map_err(|error| if is_known { error.help(format!("this is where {name} is {value}")) } else { error })?;
    }
    Ok(setup)
}

fn set(setup: &mut Setup, name: &str, value: &str) -> Result<()> {
    let parameters = setup.options.rule.as_ref().map_or(&[][..], Rule::parameters);
    let number = || value.parse::<f64>().map_err(|_| Error::input(format!("{} is not a number", quoted(value))));
    let has_grid = setup.grid.is_some() || setup.options.grid.is_some();
    match name {
        "rule" if has_grid && !value.contains('.') && split_suffix(value).1.is_some() => {
            return Err(Error::input("this rule names a grid, and the runs have another")
                .help("leave the suffix out")
                .suggest("grid", "sets the grid of all runs"));
        }
        "rule" => setup.options.set_rule(value)?,
        "grid" => setup.grid = Some(value.into()),
        _ if parameters.iter().any(|parameter| Some(&*parameter.name) == name.split('[').next()) => {
            setup.options.parameters.push(format!("{name}={value}"));
        }
        "density" if setup.source.is_some() => {
            return Err(Error::input("only a soup has a density").suggest("soup", "takes the place of the pattern"));
        }
        "density" => setup.soup.get_or_insert_default().density = number()?,
        "update" | "alpha" if setup.options.update.is_some() => {
            return Err(Error::input("the update order is given twice")
                .help("vary only one of update and alpha")
                .suggest_unset("update"));
        }
        "update" => setup.options.update = Some(value.parse()?),
        "alpha" => setup.options.update = Some(UpdateOrder::Alpha(number()?).checked()?),
        "size" if let Ok(side) = value.parse() => resize(setup, side)?,
        "size" => return Err(Error::input(format!("{} is not a whole number of cells", quoted(value)))),
        _ => {
            let names = OWN_NAMES.into_iter().chain(parameters.iter().map(|parameter| &*parameter.name)).collect_vec();
            let help = nearest(name, names.iter().copied()).map(|meant| format!("did you mean {meant}?"));
            return Err(Error::input(format!("{} cannot be varied", quoted(name)))
                .help(help.unwrap_or(format!("the names are {}", names.join(", ")))));
        }
    }
    Ok(())
}

/// Sets every side of a bounded grid, the nodes of a generated graph or, on the plane, every side of the soup.
fn resize(setup: &mut Setup, side: u64) -> Result<()> {
    let models_own = setup.options.rule.as_ref().and_then(Rule::model).filter(|_| setup.options.grid.is_none());
    let name = setup.grid.as_ref().or(models_own.map(|model| &model.grid));
    if let Some((kind, numbers)) =
        name.filter(|name| Grid::is_random_graph(name)).and_then(|name| name.rsplit_once(':'))
    {
        setup.grid = Some(format!("{kind}:{side}{}", numbers.find(',').map_or("", |comma| &numbers[comma..])));
        return Ok(());
    }
    if setup.options.grid.as_ref().map(Grid::to_string).or(name.cloned()).is_some_and(|name| name.starts_with(COMPLETE))
    {
        return setup.options.set_grid(&format!("{COMPLETE}{side}"));
    }
    let grid = match &setup.options.grid {
        Some(grid) if setup.grid.is_none() => grid.clone(),
        _ => setup.resolve(0)?.pattern.grid().clone(),
    };
    let size = Size::new(side, side)?;
    match &mut setup.soup {
        _ if grid.is_graph() => {
            return Err(
                Error::input("a graph from a file has only one size").help("vary grid, with ; between the graphs")
            );
        }
        _ if grid.size().is_some() => {
            let sides = vec![side; grid.lengths().len()];
            (setup.grid, setup.options.grid) = (None, Some(Grid::solid(grid.surface, &sides)?));
        }
        Some(soup) => soup.size = Some(size),
        None => {
            return Err(Error::input("a pattern on the plane has no size to vary")
                .suggest("soup", "has a size")
                .suggest_value("grid", "torus:64x64", "has one too"));
        }
    }
    Ok(())
}

/// Rejects a name that is varied although it was given a value.
pub(crate) fn check_not_set<'a>(setup: &Setup, mut names: impl Iterator<Item = &'a str>) -> Result<()> {
    let is_set =
        |name: &&str| setup.options.parameters.iter().any(|own| own.split('=').next().map(str::trim) == Some(name));
    names.find(is_set).map_or(Ok(()), |name| Err(Error::input(format!("{name} is both set and varied"))))
}

/// The start with these values. A random graph is drawn from `seed`.
pub(crate) fn start_with(setup: &Setup, values: &[(&str, &str)], seed: u64) -> Result<Start> {
    with_values(setup, values)?.resolve(seed).map_err(|error| at_values(error, values))
}

pub(crate) fn at_values(error: Error, values: &[(&str, &str)]) -> Error {
    values.iter().fold(error, |error, (name, value)| error.help(format!("this is where {name} is {value}")))
}
