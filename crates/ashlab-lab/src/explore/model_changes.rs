//! What a change to a model's parameters or text means for a run that has begun.

use ashlab_format::Pattern;
use ashlab_rule::{Model, Rule, Step};
use ashlab_run::{Attachment, NoStart, StartSpec};

use super::start::Resolver;
use crate::Result;

/// For two settings of one model, the first generation at which their `at` lines do different things.
pub(super) fn first_timed_difference(old: &Rule, new: &Rule) -> Option<u64> {
    let (old, new) = old.model().zip(new.model()).filter(|(old, new)| old.source == new.source)?;
    let first_missing = |model: &Model, other: &Model| {
        let missing = model.steps.iter().filter(|step| !other.steps.contains(step));
        missing.filter_map(|step| if let Step::At(generation, _) = step { Some(*generation) } else { None }).min()
    };
    first_missing(old, new).into_iter().chain(first_missing(new, old)).min()
}

impl Resolver<'_> {
    /// A start for the present model with another text, and warnings about what could not be kept. Whatever the user
    /// has set stays, unless the new text changes the line that it overrode.
    pub(super) fn edited_model(&self, file: &Attachment, start: &Pattern) -> Result<(Pattern, Vec<String>)> {
        let (present, edited) = (self.present.rule(), Rule::from_file(&file.name, &file.content)?);
        let (old, new) = present.model().zip(edited.model()).ok_or("only a model's file can be edited")?;
        let (mut rule, mut warnings) = with_settings_of(present, edited.clone())?;
        if old.order == new.order {
            rule = rule.with_order(present.order())?;
        }
        let grid = match old.grid == new.grid {
            true => self.present.grid().clone(),
            false => self.resolve(StartSpec::default(), self.with_maps(rule.clone()), NoStart::Empty)?.grid().clone(),
        };
        let start_of = |rule: &Rule| rule.model().map(|model| (model.start.clone(), model.fields.clone()));
        if rule.has_own_start() && (start_of(&rule) != start_of(present) || rule.states() != present.states()) {
            return Ok((self.own_start(rule, &grid)?, warnings));
        }
        let changed = self.start_again(start, rule, &grid)?;
        warnings.extend(changed.warning.map(String::from));
        Ok((changed.pattern, warnings))
    }
}

/// `edited` with the parameters, inputs and tracked outputs of `present`, and a warning for each that does not fit.
fn with_settings_of(present: &Rule, edited: Rule) -> Result<(Rule, Vec<String>)> {
    let defaults = Rule::from_file("model.toml", present.model_text().unwrap_or_default().as_bytes())?;
    let (mut rule, mut warnings) = (edited.clone(), Vec::new());
    let mut keep = |name: &str, apply: &dyn Fn(Rule) -> ashlab_base::Result<Rule>| match apply(rule.clone()) {
        Ok(changed) => rule = changed,
        Err(error) => warnings.push(format!("Your setting of {name} is left out: {}.", error.cause())),
    };
    for (parameter, default) in present.parameters().iter().zip(defaults.parameters()) {
        let has_same_default =
            edited.parameters().iter().any(|new| (&new.name, &new.values) == (&default.name, &default.values));
        if parameter.values != default.values && has_same_default {
            keep(&parameter.name, &|rule| rule.with_setting(&setting_of(parameter)));
        }
    }
    let (_, tracked, inputs) = present.extras();
    for (name, values) in &inputs {
        keep(name, &|rule| rule.with_input(name, values));
    }
    for output in tracked {
        keep(output, &|rule| rule.with_output(output));
    }
    Ok((rule, warnings))
}

/// As the start option `set` takes it.
pub(super) fn setting_of(parameter: &ashlab_rule::Parameter) -> String {
    let values: Vec<_> = parameter.values.iter().map(f64::to_string).collect();
    format!("{}={}", parameter.name, values.join(","))
}
