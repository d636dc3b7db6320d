//! A model's parameters: numbers, or lists of them, that a user may set within their ranges.

use ashlab_base::{Error, Result, bail, ensure, printable, quoted};
use itertools::Itertools;

use super::parse_expr::{Scope, Symbol};
use super::toml_item::Item;
use super::{Expr, Extras};
use crate::{did_you_mean, input_values};

const MAX_ENTRIES: usize = 1000;

/// A parameter of a model, with the value that it has now.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in the model's rules.
    pub name: String,
    /// One number, unless it is a list.
    pub values: Vec<f64>,
    /// Whether it is a list.
    pub is_list: bool,
    /// The minimum of each number.
    pub min: Option<f64>,
    /// The maximum of each number.
    pub max: Option<f64>,
    /// What it means.
    pub about: String,
}

impl Parameter {
    /// A value, or a table with a default and a range.
    fn read(item: Item<'_>) -> Result<Self> {
        let keys = ["default", "min", "max", "about"];
        let [default, min, max, about] =
            if item.is_table() { item.pick(keys)? } else { [Some(item), None, None, None] };
        let default = default.ok_or_else(|| item.must_be("a number, a list, or a table with a `default`"))?;
        let parameter = Self {
            name: item.key.into(),
            values: if default.is_list() { default.numbers()? } else { vec![default.number()?] },
            is_list: default.is_list(),
            min: min.map(Item::number).transpose()?,
            max: max.map(Item::number).transpose()?,
            about: printable(about.map_or(Ok(""), Item::text)?),
        };
        parameter.check().map(|()| parameter).map_err(|error| default.place(error))
    }

    fn check(&self) -> Result<()> {
        let allowed = self.min.unwrap_or(f64::MIN)..=self.max.unwrap_or(f64::MAX);
        let range = match (self.min, self.max) {
            (Some(min), Some(max)) => format!("from {min} to {max}"),
            (Some(min), None) => format!("at least {min}"),
            (None, max) => format!("at most {}", max.unwrap_or_default()),
        };
        for value in &self.values {
            ensure!(allowed.contains(value), "{} must be {range}, and not {value}", self.name);
        }
        let cause = || format!("a list may have {MAX_ENTRIES} entries at most");
        if self.values.len() > MAX_ENTRIES { Err(Error::limit(cause())) } else { Ok(()) }
    }

    /// As the start option `set` takes it.
    fn setting(&self) -> String {
        format!("{}={}", self.name, self.values.iter().join(","))
    }
}

/// Reads the parameters, applies the user's settings and defines the names. Afterwards `extras` has one setting for
/// each parameter that differs from its default.
pub(super) fn define_all(items: Vec<Item<'_>>, extras: &mut Extras, scope: &mut Scope) -> Result<Vec<Parameter>> {
    let defaults = items.iter().copied().map(Parameter::read).collect::<Result<Vec<_>>>()?;
    let mut parameters = defaults.clone();
    extras.settings.iter().try_for_each(|setting| set(&mut parameters, setting))?;
    for (item, parameter) in items.into_iter().zip(&parameters) {
        let list = input_values(parameter.values.clone());
        let symbol = if parameter.is_list { Symbol::List(list) } else { Symbol::Value(Expr::Number(list[0]).into()) };
        scope.define_key(item, symbol)?;
    }
    let changed = parameters.iter().zip(&defaults).filter(|(now, default)| now != default);
    extras.settings = changed.map(|(now, _)| now.setting()).collect();
    Ok(parameters)
}

/// Applies `NAME=VALUE`, `NAME=VALUE,VALUE...` or `NAME[INDEX]=VALUE`.
fn set(parameters: &mut [Parameter], setting: &str) -> Result<()> {
    let Some((target, values)) = setting.split_once('=') else { bail!("{} is not NAME=VALUE", quoted(setting)) };
    let indexed = target.trim().strip_suffix(']').and_then(|rest| rest.split_once('['));
    let (name, index) = indexed.map_or((target.trim(), None), |(name, index)| (name, Some(index)));
    let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.clone()).collect();
    let parameter = parameters.iter_mut().find(|parameter| parameter.name == name).ok_or_else(|| {
        let help = did_you_mean(name, names.iter().map(String::as_str));
        let listed = if names.is_empty() { "it has none".into() } else { format!("it has {}", names.join(", ")) };
        Error::input(format!("the model has no parameter {}", quoted(name))).help(help.unwrap_or(listed))
    })?;
    let number = |text: &str| {
        let number = text.trim().parse::<f64>().ok().filter(|number| (*number as f32).is_finite());
        number.ok_or_else(|| Error::input(format!("{} is not a number, for {name}", quoted(text))))
    };
    let values = values.trim().trim_start_matches('[').trim_end_matches(']');
    match (parameter.is_list, index) {
        (false, None) => parameter.values = vec![number(values)?],
        (true, None) => parameter.values = values.split_terminator(',').map(number).collect::<Result<_>>()?,
        (is_list, Some(index)) => {
            let number_in_list = index.trim().parse::<usize>().ok().filter(|_| is_list);
            let entry = number_in_list.and_then(|index| parameter.values.get_mut(index));
            *entry.ok_or_else(|| Error::input(format!("{name} has no entry {}", quoted(index))))? = number(values)?;
        }
    }
    parameter.check()
}
