//! Changing one value of a setup, as each point of a sweep or a fit does.

use ashlab_base::{Error, Result, nearest, quoted};
use ashlab_grid::{Grid, Size};
use ashlab_rule::{Rule, UpdateOrder, split_suffix};
use ashlab_run::Setup;

const OWN_NAMES: [&str; 6] = ["density", "size", "rule", "grid", "update", "alpha"];

/// With each name at its value. A model's parameter goes before a name of ours.
pub(crate) fn with_values(setup: &Setup, values: &[(&str, &str)]) -> Result<Setup> {
    let (mut setup, mut ordered) = (setup.clone(), values.to_vec());
    // The other names mean what they do for a rule and a grid.
    ordered.sort_by_key(|(name, _)| !["rule", "grid"].contains(name));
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
    match name {
        "rule"
            if !value.contains('.')
                && split_suffix(value).1.is_some()
                && (setup.grid.is_some() || setup.options.grid.is_some()) =>
        {
            return Err(Error::input("this rule names a grid, and the runs have another")
                .help("leave the suffix out")
                .suggest("grid", "sets the grid of all runs"));
        }
        "rule" => setup.options.set_rule(value)?,
        "grid" => setup.grid = Some(value.into()),
        _ if parameters.iter().any(|parameter| Some(&*parameter.name) == name.split('[').next()) => {
            setup.spec.set.push(format!("{name}={value}"));
        }
        "density" if setup.source.is_some() => {
            return Err(Error::input("only a soup has a density").suggest("soup", "takes the place of the pattern"));
        }
        "density" => setup.soup.get_or_insert_default().density = number()?,
        "update" | "alpha" if setup.options.update.is_some() || setup.spec.update.is_some() => {
            return Err(Error::input("the update order is given twice")
                .help("vary only one of update and alpha")
                .suggest_unset("update"));
        }
        "update" => setup.spec.update = Some(value.parse::<UpdateOrder>()?.to_string()),
        "alpha" => setup.spec.update = Some(UpdateOrder::Alpha(number()?).checked()?.to_string()),
        "size" => resize(
            setup,
            value.parse().map_err(|_| Error::input(format!("{} is not a whole number of cells", quoted(value))))?,
        )?,
        _ => {
            let names: Vec<_> =
                OWN_NAMES.into_iter().chain(parameters.iter().map(|parameter| &*parameter.name)).collect();
            let help = nearest(name, names.iter().copied()).map(|meant| format!("did you mean {meant}?"));
            return Err(Error::input(format!("{} cannot be varied", quoted(name)))
                .help(help.unwrap_or(format!("the names are {}", names.join(", ")))));
        }
    }
    Ok(())
}

/// Every side of a bounded grid or, on the plane, of the soup.
fn resize(setup: &mut Setup, side: u64) -> Result<()> {
    let (size, grid) = (Size::new(side, side)?, setup.resolve(0)?.pattern.grid().clone());
    match &mut setup.soup {
        _ if grid.is_graph() => {
            return Err(Error::input("a graph has no side").help("vary grid instead, with ; between the graphs"));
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
